"""Computes the labels of list items as a browser does."""

import re

from selectolax.lexbor import LexborNode

from smallprint.text.numerals import format_roman

_STYLES = {
    "lower-alpha": "a",
    "lower-latin": "a",
    "upper-alpha": "A",
    "upper-latin": "A",
    "lower-roman": "i",
    "upper-roman": "I",
    "decimal": "1",
    **dict.fromkeys(["none", "disc", "circle", "square"], ""),
}
_STYLE = re.compile(rf"list-style(?:-type)?\s*:[^;]{{0,40}}?({'|'.join(_STYLES)})")


class ListCounter:
    """The state of one `<ol>` or `<ul>`."""

    def __init__(self, node: LexborNode) -> None:
        self._type = _get_list_type(node, "1" if node.tag == "ol" else "")
        self._step = -1 if "reversed" in node.attributes else 1
        first = sum(child.tag == "li" for child in node.iter()) if self._step < 0 else 1
        self._next = parse_integer(node, "start", first)

    def assign_label(self, item: LexborNode) -> str:
        """Advance the counter, and return the label of `item`: "3.", "b.", "IV.", or "" for a bullet."""
        value = parse_integer(item, "value", self._next)
        self._next = value + self._step
        if not (kind := _get_list_type(item, self._type)):
            return ""
        if kind == "1" or not 0 < value < 400:
            numeral = str(value)
        else:
            numeral = _format_letters(value) if kind in "aA" else format_roman(value)
        delimiter = ")" if item.attributes.get("data-delimiter") == ")" else "."
        return (numeral.upper() if kind.isupper() else numeral) + delimiter


def _get_list_type(node: LexborNode, default: str) -> str:
    attributes = node.attributes
    if style_match := _STYLE.search((attributes.get("style") or "").lower()):
        return _STYLES[style_match[1]]
    kind = attributes.get("type") or ""
    return kind if kind in ("1", "a", "A", "i", "I") else default


def parse_integer(node: LexborNode, attribute: str, default: int) -> int:
    match = re.match(r"\s*(-?[0-9]{1,9})", node.attributes.get(attribute) or "")
    return int(match[1]) if match else default


def _format_letters(value: int) -> str:
    return _format_letters((value - 1) // 26) + chr(ord("a") + (value - 1) % 26) if value else ""
