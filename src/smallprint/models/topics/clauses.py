"""Pools sentence vectors into the topic model's input for each clause."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import groupby

import numpy as np

from smallprint.document import Document
from smallprint.encoder.types import HIDDEN_SIZE, Floats


@dataclass(frozen=True)
class ClauseInput:
    text: str
    heading: str
    vector: Floats
    heading_vector: Floats
    """Zero without a heading."""
    is_heading: bool


def build_clause_inputs(document: Document, passages: Sequence[str], vectors: Floats) -> list[ClauseInput]:
    """Return one input per clause of `document`."""
    inputs = []
    headings = {"": np.zeros(HIDDEN_SIZE, np.float32)}
    sentences = document.sentences
    for index, group in groupby(range(len(sentences)), lambda row: sentences[row].clause):
        clause, rows = document.clauses[index], list(group)
        heading = clause.heading or ""
        if heading not in headings:  # The first clause under a heading is the one that holds it.
            headings[heading] = vectors[next((row for row in rows if heading in passages[row]), rows[0])]
        lengths = np.array([1 + len(passages[row]) for row in rows], np.float32)
        inputs.append(
            ClauseInput(
                text=document.get_text(clause),
                heading=heading,
                vector=lengths @ vectors[rows] / lengths.sum(),
                heading_vector=headings[heading],
                is_heading=all(sentences[row].is_heading for row in rows),
            )
        )
    return inputs


def iter_sections(clauses: Sequence[ClauseInput]) -> Iterator[list[int]]:
    """The indices of each run of clauses under one heading, without the heading itself."""
    runs = groupby(range(len(clauses)), lambda row: "" if clauses[row].is_heading else clauses[row].heading)
    return (list(rows) for heading, rows in runs if heading)
