"""A review's text as rows of a page, each to be shown beside its findings."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from itertools import groupby
from typing import Literal

from smallprint.pipeline.results import Review
from smallprint.reports import messages

# A longer paragraph is broken beside a flagged sentence, or its reasons would be out of sight.
_MAX_NOTE_DISTANCE = 700
_LABEL = re.compile(r"[-–—•·*▪◦●■]|\(?\w{1,5}[.)](?!\w)|\d+\.\d")


@dataclass(slots=True)
class LayoutRow:
    kind: Literal["paragraph", "heading", "item", "excerpt"] = "paragraph"
    depth: int = 0
    """An item's nesting, from 1."""
    bullet: bool = False
    """An item with no label of its own."""
    continued: bool = False
    """The rest of the long paragraph above."""
    pieces: list[int | str] = field(default_factory=list)
    """Indices of sentences, and the text between them."""

    @property
    def sentences(self) -> list[int]:
        return [piece for piece in self.pieces if isinstance(piece, int)]


def build_rows(review: Review) -> list[LayoutRow]:
    """Every word of the text, in order. In a narrowed review, a row says where each excerpt is from."""
    if not review.narrowed:
        return _build_span_rows(review, range(len(review.sentences)), 0, len(review.text))
    result = []
    # Neighbours in the document have lost the same number of clauses before them.
    skipped = [review.clauses[s.clause].position - s.clause for s in review.sentences]
    for _, run in groupby(range(len(skipped)), key=skipped.__getitem__):
        indices = list(run)
        first, last = review.sentences[indices[0]], review.sentences[indices[-1]]
        result.append(LayoutRow("excerpt", pieces=[messages.format_citation(review, first)]))
        result += _build_span_rows(
            review, indices, review.clauses[first.clause].start, review.clauses[last.clause].end
        )
    return result


def _build_span_rows(review: Review, indices: Sequence[int], start: int, end: int) -> list[LayoutRow]:
    result: list[LayoutRow] = []
    for line in _split_lines(review, indices, start, end):
        row = LayoutRow(pieces=line)
        _classify_row(review, row)
        result += _split_long_row(review, row)
    return result


def _split_lines(review: Review, indices: Sequence[int], start: int, end: int) -> list[list[int | str]]:
    lines: list[list[int | str]] = [[]]

    def add_gap(gap: str) -> None:
        first, *rest = gap.split("\n")
        lines[-1].append(first)
        lines.extend([part] for part in rest)

    position = start
    for index in indices:
        sentence = review.sentences[index]
        add_gap(review.text[position : sentence.start])
        lines[-1].append(index)
        position = sentence.end
    add_gap(review.text[position:end])
    return [line for line in lines if any(isinstance(piece, int) or piece.strip() for piece in line)]


def _classify_row(review: Review, row: LayoutRow) -> None:
    sentences = [review.sentences[index] for index in row.sentences]
    if not sentences:
        return
    if all(sentence.is_heading for sentence in sentences):
        row.kind = "heading"
    elif depth := len(messages.get_lead_ins(review, sentences[0])):
        start = review.text.rfind("\n", 0, sentences[0].start) + 1
        row.kind, row.depth, row.bullet = "item", depth, not _LABEL.match(review.text, start)


def _split_long_row(review: Review, row: LayoutRow) -> list[LayoutRow]:
    parts = [LayoutRow(row.kind, row.depth, row.bullet)]
    start, flagged = None, False
    for piece in row.pieces:
        if isinstance(piece, int):
            sentence = review.sentences[piece]
            has_note = sentence.level >= 2 or sentence.unusual.flagged
            if start is None:
                start = sentence.start
            elif has_note and sentence.start - start > _MAX_NOTE_DISTANCE:
                parts.append(LayoutRow(row.kind, row.depth, continued=True))
                start = sentence.start
            elif flagged and sentence.start - start > 2 * _MAX_NOTE_DISTANCE:
                # On a phone the reasons come after the row, so it must not run on either.
                parts.append(LayoutRow(row.kind, row.depth, continued=True))
                start, flagged = sentence.start, False
            flagged |= has_note
        parts[-1].pieces.append(piece)
    return parts
