"""Pictures, charts, SmartArt and embedded objects: their text, or the reason why it is unread."""

import re
from typing import NamedTuple

from smallprint.ooxml.elements import Element, W, get_attribute, parse_integer
from smallprint.ooxml.package import Package
from smallprint.readers.word.omissions import UnreadKind

GRAPHIC_TAGS = frozenset({W + "drawing", W + "pict", W + "object"})

_EMU_PER_CM = 360_000
_CM_PER_UNIT = {"pt": 2.54 / 72, "px": 2.54 / 96, "in": 2.54, "cm": 1.0, "mm": 0.1}
_VML_DIMENSION = re.compile(r"(?<![\w-])(width|height):\s*(\d{1,6}(?:\.\d+)?|\.\d+)(pt|px|in|cm|mm)")
_LOGO_OR_SIGNATURE = re.compile(
    r"logo(?:s|typ\w*|tipo)?(?![a-z])|\b(?:signature|unterschrift|firma|podpis|handtekening)(?![a-z])", re.I
)
# Lengths are in cm and areas in cm².
_MAX_ICON_SIZE = 1.2
_MAX_SIGNATURE_AREA = 45
_MAX_LOGO_AREA = 120
_MIN_TEXT_LINE_WIDTH, _MIN_TEXT_LINE_HEIGHT = 9.5, 0.35


class Graphic(NamedTuple):
    inline_text: str = ""
    """An icon's alternative text."""
    paragraphs: tuple[str, ...] = ()
    unread_kind: UnreadKind | None = None


def read_graphic(element: Element, package: Package, *, is_letterhead: bool) -> Graphic:
    """Read `element`, except its text boxes. `is_letterhead`: it is in a margin or precedes all text."""
    if _find_descendant(element, "OLEObject", "objectEmbed", "objectLink", "control") is not None:
        return Graphic(unread_kind="object")
    if _find_descendant(element, "chart") is not None:
        return Graphic(unread_kind="chart")
    source = element
    if (diagram := _find_descendant(element, "relIds")) is not None:
        source = package.get_related_part(element, get_attribute(diagram, "dm"))
        if source is None:
            return Graphic(unread_kind="chart")
    paragraphs = (
        *_read_drawing_text(source),
        *(path.get("string", "") for path in element.iter("{*}textpath")),
    )
    is_shape = element.tag != W + "drawing" or _find_descendant(element, "graphicData") is not None
    if is_shape and _find_descendant(element, "blip", "imagedata") is None:
        return Graphic(paragraphs=paragraphs)
    if (size := _get_size(element)) is None:
        return Graphic(paragraphs=paragraphs, unread_kind="picture")
    width, height = size
    properties = _find_descendant(element, "docPr", "shape")
    attributes = {} if properties is None else properties.attrib
    description = attributes.get("descr") or attributes.get("alt") or ""
    if is_letterhead or _LOGO_OR_SIGNATURE.search(f"{description} {attributes.get('name', '')}"):
        is_unread = width * height > _MAX_LOGO_AREA
    elif max(size) <= _MAX_ICON_SIZE:
        return Graphic(description, paragraphs)
    else:
        is_text_line = width >= _MIN_TEXT_LINE_WIDTH and height >= _MIN_TEXT_LINE_HEIGHT
        is_unread = is_text_line or width * height > _MAX_SIGNATURE_AREA
    return Graphic(paragraphs=paragraphs, unread_kind="picture" if is_unread else None)


def _find_descendant(element: Element, *names: str) -> Element | None:
    """Return the first descendant with one of the local `names` that is not in a text box of `element`."""
    outer_box = next(element.iterancestors(W + "txbxContent"), None)
    descendants = element.iter(*("{*}" + name for name in names))
    return next((d for d in descendants if next(d.iterancestors(W + "txbxContent"), None) is outer_box), None)


def _read_drawing_text(root: Element) -> list[str]:
    """Return the DrawingML paragraphs in `root`."""
    return [
        "".join(node.text or " " for node in paragraph.iter("{*}t", "{*}br"))
        for paragraph in root.iter("{*}p")
        if paragraph.tag != W + "p"
    ]


def _get_size(element: Element) -> tuple[float, float] | None:
    """Return the displayed width and height in cm, or None if `element` does not state them."""
    if (extent := _find_descendant(element, "extent")) is not None:
        return parse_integer(extent.get("cx"), 0) / _EMU_PER_CM, parse_integer(
            extent.get("cy"), 0
        ) / _EMU_PER_CM
    for shape in element:
        dimensions = _VML_DIMENSION.findall(shape.get("style", ""))
        size = {name: float(number) * _CM_PER_UNIT[unit] for name, number, unit in dimensions}
        if len(size) == 2:
            return size["width"], size["height"]
    return None
