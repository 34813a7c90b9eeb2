"""Builders for WordprocessingML elements."""

import re
from collections.abc import Iterator

from lxml import etree

from smallprint.ooxml.elements import Element, W, find_child

AUTHOR = "smallprint"
HIGHLIGHT_RSID = "00535052"
"""The revision identifier (`w:rsidRPr`) that distinguishes our highlights from the user's."""
_NAMESPACES = {"w": W[1:-1]}
_INVALID_CHARACTER = re.compile("[\x00-\x08\n-\x1f\ud800-\udfff\ufffe\uffff]")
# Word refuses a run's properties in any order but the schema's. These come before `highlight`.
_BEFORE_HIGHLIGHT = frozenset(
    W + name
    for names in (
        "rStyle rFonts b bCs i iCs caps smallCaps strike dstrike outline shadow emboss imprint noProof",
        "snapToGrid vanish webHidden color spacing w kern position sz szCs",
    )
    for name in names.split()
)


def w(tag: str, /, *children: Element, **attributes: object) -> Element:
    """Return a `w:` element. Named after the namespace prefix, so that nested calls read like the XML."""
    element = etree.Element(W + tag, {W + key: str(value) for key, value in attributes.items()}, _NAMESPACES)
    element.extend(children)
    return element


def sanitize_xml_text(text: str) -> str:
    """Return `text` at the same length, with line breaks and invalid XML characters replaced."""
    return _INVALID_CHARACTER.sub(lambda match: " " if match[0].isspace() else "\ufffd", text)


def build_text_element(text: str, tag: str = "t") -> Element:
    element = w(tag)
    element.set("{http://www.w3.org/XML/1998/namespace}space", "preserve")
    element.text = text
    return element


def build_run(text: str, *properties: Element, tag: str = "t") -> Element:
    return w(
        "r",
        *([w("rPr", *properties)] if properties else []),
        *_build_run_content(sanitize_xml_text(text), tag),
    )


def _build_run_content(text: str, tag: str) -> Iterator[Element]:
    for part in filter(None, re.split("(\t)", text)):
        yield w("tab") if part == "\t" else build_text_element(part, tag)


def highlight_run(run: Element, color: str) -> None:
    """Highlight `run` in `color`, unless it has a highlight of the user's."""
    if (properties := find_child(run, "rPr")) is None:
        run.insert(0, properties := w("rPr"))
    if (existing := find_child(properties, "highlight")) is None:
        index = sum(element.tag in _BEFORE_HIGHLIGHT for element in properties)
        properties.insert(index, w("highlight", val=color))
    elif existing.get(W + "val") == "none":
        existing.set(W + "val", color)
    else:
        return
    run.set(W + "rsidRPr", HIGHLIGHT_RSID)
