"""Training examples and their target vectors."""

from collections.abc import Collection, Iterable
from dataclasses import dataclass

import numpy as np

from smallprint.annotations.corpus import AnnotatedDocument, Corpus
from smallprint.encoder.types import Floats
from smallprint.models.outputs import list_categories


@dataclass(frozen=True, slots=True, kw_only=True)
class Example:
    text: str
    language: str
    company: str
    levels: dict[str, int]
    """The level of each category that the sentence is tagged with."""
    annotated_categories: frozenset[str]
    """The categories that its corpus annotates. Only for these is a missing tag a negative."""
    reasons: frozenset[str] = frozenset()
    softens: bool = False
    marks: frozenset[str] = frozenset()
    annotated_marks: frozenset[str] = frozenset()
    masked_outputs: frozenset[str] = frozenset()
    """The reasons and auxiliary outputs that its corpus does not annotate."""
    translations: tuple[str, ...] = ()
    is_synthetic: bool = False
    """Whether it was written for training, and not taken from a real document."""

    @property
    def is_unfair(self) -> bool:
        return any(level >= 2 for level in self.levels.values())

    def build_targets(self, outputs: Collection[str]) -> Floats:
        """Return 0 or 1 for each of `outputs`, or NaN to mask the output in the loss."""
        marks = self.annotated_marks - (set() if self.is_unfair else {"serious"})
        targets = {"softens": self.softens} | {mark: mark in self.marks for mark in marks}
        if self.is_unfair or self.annotated_categories.issuperset(list_categories(outputs)):
            targets["unfair"] = self.is_unfair
        for category in self.annotated_categories:
            level = self.levels.get(category, 0)
            targets |= {category: level >= 2, f"{category}.any": level >= 1}
            if level >= 2:
                targets[f"{category}.clearly"] = level == 3
        values = [
            np.nan if output in self.masked_outputs else targets.get(output, np.nan) for output in outputs
        ]
        return np.array(values, np.float32)


def build_examples(corpus: Corpus, documents: Iterable[AnnotatedDocument] | None = None) -> list[Example]:
    """Return an example per unit of `documents` (default: all). `corpus` annotates the categories it uses."""
    categories = frozenset(corpus.count_categories())
    return [
        Example(
            text=unit.passage,
            language=document.language,
            company=document.group,
            levels=corpus.get_levels(unit),
            annotated_categories=categories,
        )
        for document in (corpus.documents if documents is None else documents)
        for unit in document.units
    ]
