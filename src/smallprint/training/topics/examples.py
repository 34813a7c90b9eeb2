"""Converts labelled documents to the topic model's training examples."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from smallprint.annotations.clauses import LabelledDocument, Labels
from smallprint.encoder.types import HIDDEN_SIZE, Floats
from smallprint.models.topics.clauses import ClauseInput, build_clause_inputs
from smallprint.training.topics.corpora import (
    read_model_labelled,
    read_model_written,
    read_other_texts,
    read_sector_contracts,
)

Encode = Callable[[Sequence[str]], Floats]


@dataclass(frozen=True)
class TopicExample:
    reading: ClauseInput
    labels: Labels
    owner: str
    shop_only: bool
    is_sector_contract: bool


def read_project_documents(data: Path, labels: Path) -> list[LabelledDocument]:
    """All that is trained on besides AGB-DE."""
    return [
        *read_model_labelled(data, labels / "topics/training.jsonl"),
        *read_model_written(labels / "topics/written.tsv"),
        *read_other_texts(labels / "kinds/other.tsv"),
        *read_sector_contracts(data, labels / "contracts/train.jsonl"),
    ]


def build_topic_examples(documents: Iterable[LabelledDocument], encode: Encode) -> list[TopicExample]:
    examples = []
    for labelled in documents:
        document, rows = labelled.document, select_needed_sentences(labelled)
        vectors = np.zeros((len(document.sentences), HIDDEN_SIZE), np.float32)
        vectors[rows] = encode([labelled.passages[row] for row in rows])
        inputs = build_clause_inputs(document, labelled.passages, vectors)
        examples += [
            TopicExample(
                inputs[index], labels, labelled.owner, labelled.shop_only, labelled.is_sector_contract
            )
            for index, labels in labelled.labels.items()
        ]
    return examples


def select_needed_sentences(labelled: LabelledDocument) -> list[int]:
    """Those of the labelled clauses and their headings: most of a document need not be encoded."""
    clauses = labelled.document.clauses
    first_clause_by_heading = {clause.heading: index for index, clause in reversed(list(enumerate(clauses)))}
    needed_clauses = {
        *labelled.labels,
        *(first_clause_by_heading[clauses[index].heading] for index in labelled.labels),
    }
    return [
        row for row, sentence in enumerate(labelled.document.sentences) if sentence.clause in needed_clauses
    ]
