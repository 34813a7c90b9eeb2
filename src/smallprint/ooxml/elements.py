"""Reading WordprocessingML elements and their properties."""

from collections.abc import Iterator
from typing import Any, NamedTuple

type Element = Any
W = "{http://schemas.openxmlformats.org/wordprocessingml/2006/main}"
REMOVED_TAGS = (W + "del", W + "moveFrom")
_SKIPPED_TAGS = {
    *REMOVED_TAGS,
    *(W + name for name in ("pPr", "rPr", "sdtPr", "tblPr", "tcPr", "trPr", "rt")),
}
_ALTERNATE_CONTENT = "{http://schemas.openxmlformats.org/markup-compatibility/2006}AlternateContent"


def iter_children(parent: Element) -> Iterator[Element]:
    """Yield the content of `parent`, without properties and tracked deletions."""
    for element in parent:
        if element.tag == _ALTERNATE_CONTENT:
            # The same content, once for each generation of Word.
            readable = (choice for choice in element if next(choice.iter("{*}t"), None) is not None)
            yield from iter_children(next(readable, next(iter(element), ())))
        elif element.tag not in _SKIPPED_TAGS:
            yield element


def iter_elements(parent: Element, *tags: str) -> Iterator[Element]:
    """Yield the outermost descendants with one of `tags`, through wrappers such as content controls."""
    for element in iter_children(parent):
        if element.tag in tags:
            yield element
        else:
            yield from iter_elements(element, *tags)


def get_local_name(element: Element) -> str:
    return str(element.tag).rpartition("}")[2]


def get_attribute(element: Element, local_name: str, default: str = "") -> str:
    """Return an attribute in any namespace: those of Strict and Transitional files differ."""
    return next((text for key, text in element.items() if key.rpartition("}")[2] == local_name), default)


def find_child(element: Element | None, *path: str) -> Element | None:
    for name in path:
        if element is not None:
            element = next(element.iterchildren(W + name), None)
    return element


def get_value(element: Element | None, *path: str) -> str | None:
    """Return the `w:val` of the property at the given path. A property without a value counts as on."""
    child = find_child(element, *path)
    return None if child is None else str(child.get(W + "val", "1"))


def parse_integer(text: str | None, default: int) -> int:
    return int(text) if text and text.isdecimal() and len(text) < 10 else default


def is_on(text: str | None) -> bool:
    return text in ("1", "true", "on")


NOTE_KINDS = {W + "footnoteReference": "footnote", W + "endnoteReference": "endnote"}


BULLET = "•"


class TextFragment(NamedTuple):
    text: str
    bold: bool = False
    element: Element = None
    """Where the text is in the file. An automatic number is nowhere."""
