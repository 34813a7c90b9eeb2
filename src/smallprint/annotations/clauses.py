"""Builds a document from a table of labelled clauses, keeping the table's clause boundaries."""

from collections.abc import Iterable
from dataclasses import dataclass
from itertools import groupby

from smallprint.document import Clause, Document, Sentence
from smallprint.segmentation.blocks import Block, Content
from smallprint.segmentation.builder import build_document, build_passages

type Labels = tuple[str, ...]


@dataclass(frozen=True)
class LabelledDocument:
    owner: str
    """The company, or AGB-DE's number of the contract."""
    document: Document
    passages: list[str]
    labels: dict[int, Labels]
    """By clause, the main topic first. Empty if no topic fits; absent if the clause was not labelled."""
    shop_only: bool = False
    """As in AGB-DE: platform topics were not asked for, and subtopics were not always given."""
    is_sector_contract: bool = False
    """As in `data/contracts`: the sector topics are annotated, and no subtopics are."""


def assemble_document(owner: str, language: str, rows: Iterable[tuple[str, str, Labels]]) -> LabelledDocument:
    """Return a document with exactly one clause per row of (title, text, labels), plus the titles."""
    text, passages, labels = "", [], {}
    clauses: list[Clause] = []
    sentences: list[Sentence] = []

    def append_clause(clause_text: str, heading: str | None, *, is_heading: bool) -> None:
        nonlocal text
        blocks = [Block(line) for line in clause_text.splitlines() if line.strip()]
        part = build_document(Content(blocks), source=owner, language=language, lines=is_heading)
        offset = len(text)
        passages.extend(build_passages(part))
        sentences.extend(
            Sentence(
                start=offset + sentence.start,
                end=offset + sentence.end,
                clause=len(clauses),
                is_heading=is_heading,
            )
            for sentence in part.sentences
        )
        heading = passages[-1] if is_heading else heading
        clauses.append(Clause(start=offset, end=offset + len(part.text), heading=heading))
        text += f"{part.text}\n"

    for title, section in groupby(rows, lambda row: " ".join(row[0].split())):
        if title:
            append_clause(title, None, is_heading=True)
        heading = clauses[-1].heading if title else None
        for _, clause_text, topics in section:
            labels[len(clauses)] = topics
            append_clause(clause_text, heading, is_heading=False)
    document = Document(
        source=owner, language=language, text=text, clauses=tuple(clauses), sentences=tuple(sentences)
    )
    return LabelledDocument(owner, document, passages, labels)
