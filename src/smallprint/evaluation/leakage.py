"""Detects the documents that a model was trained on, by company or by sentence hashes."""

from collections.abc import Iterable, Sequence
from pathlib import Path
from zlib import crc32

import numpy as np
from numpy.typing import NDArray

from smallprint.annotations.companies import matches_company
from smallprint.annotations.corpus import AnnotatedDocument, Task
from smallprint.models.model import list_tasks, open_model, open_shipped_model

_OVERLAP_THRESHOLD = 0.8


def hash_units(documents: Iterable[AnnotatedDocument]) -> NDArray[np.uint32]:
    """Return the sorted hashes of all units, by which a model recognizes its corpus without storing text."""
    return np.unique(
        np.array([_hash_text(unit.text) for document in documents for unit in document.units], np.uint32)
    )


def find_seen_documents(
    directory: Path | None, task: Task, documents: Sequence[AnnotatedDocument]
) -> list[AnnotatedDocument]:
    """Return the `documents` seen by the model in `directory`, or by the shipped one if it has none for
    `task`.
    """
    if directory and task in list_tasks(directory):
        with open_model(directory, task) as file:
            companies, training_hashes = (
                set(file.metadata["companies"]),
                set(file.read_part("corpus").get("sentences", [])),
            )
    else:
        companies, training_hashes = set(open_shipped_model(task).metadata["companies"]), set()

    def is_seen(document: AnnotatedDocument) -> bool:
        overlap_length = sum(
            len(unit.text) for unit in document.units if _hash_text(unit.text) in training_hashes
        )
        if overlap_length >= _OVERLAP_THRESHOLD * sum(len(unit.text) for unit in document.units):
            return True
        return bool(document.company) and any(
            matches_company(name, companies) for name in (document.company, document.name)
        )

    groups = {document.group for document in documents if is_seen(document)}
    return [document for document in documents if document.group in groups]


def _hash_text(text: str) -> int:
    return crc32("".join(filter(str.isalpha, text.casefold())).encode())
