"""Splits a paragraph at manual line breaks, except those that only wrap a sentence."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from smallprint.ooxml.elements import BULLET, TextFragment
from smallprint.segmentation.blocks import Block

_PRIVATE_USE_CHARACTER = re.compile("[\ue000-\uf8ff]")
_LEADING_LABEL = re.compile(r"[•–*-] |\(?\w{1,3}[.)] |\d+(?:\.\d+)+ |§")


class WordLine(NamedTuple):
    block: Block
    """Its text is empty if the line only anchors `asides`."""
    fragments: list[TextFragment]
    asides: tuple[WordLine, ...] = ()
    """The lines of the text boxes and notes anchored in it."""


def split_at_breaks(fragments: list[TextFragment]) -> Iterator[tuple[str, bool, list[TextFragment]]]:
    """Yield (text, is all bold, fragments) for each line. A break within a sentence becomes a space."""
    lines: list[list[TextFragment]] = [[]]
    for fragment in fragments:
        if fragment.text == "\n":
            lines.append([])
        else:
            lines[-1].append(fragment)
    parts: list[str] = []
    line_fragments: list[TextFragment] = []
    was_bold = False
    for line in lines:
        text = " ".join("".join(fragment.text for fragment in line).replace("\xad", "").split())
        # The glyph of a private-use character is unknown; at the start of a line it is a bullet.
        text = _PRIVATE_USE_CHARACTER.sub(
            "\ufffd", BULLET + text[1:] if _PRIVATE_USE_CHARACTER.match(text) else text
        )
        bold = all(fragment.bold for fragment in line if any(map(str.isalpha, fragment.text)))
        if parts and not (text and bold == was_bold and _is_wrapped(parts[-1], text)):
            yield " ".join(parts), was_bold, line_fragments
            parts, line_fragments = [], []
        if text:
            parts.append(text)
            line_fragments += line
            was_bold = bold and any(map(str.isalpha, text))
    if parts:
        yield " ".join(parts), was_bold, line_fragments


def _is_wrapped(line: str, following: str) -> bool:
    if line.endswith((".", ":", ";", "!", "?")) or _LEADING_LABEL.match(following):
        return False
    return following[0].islower() or line.endswith(",") or line.count(" ") > 6
