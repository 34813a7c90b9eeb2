"""The results of evaluation and training. Their field names are public."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

from smallprint.annotations.corpus import Task
from smallprint.evaluation.scores import Score, Scores


@dataclass(frozen=True, slots=True, kw_only=True)
class CorpusCounts:
    """A corpus's size in one language."""

    documents: int
    sentences: int
    """Or clauses, for topics."""
    tags: dict[str, int]

    def serialize(self) -> dict[str, Any]:
        return {"documents": self.documents, "sentences": self.sentences, "tags": self.tags}


@dataclass(frozen=True, slots=True, kw_only=True)
class Metrics:
    flagged: Score
    """Whether a sentence is unfair, or a clause has a topic, at all."""
    categories: Scores
    """Unfair (level 2 or 3) in each category, or each topic."""
    tags: Scores | None
    """With the level, if the corpus gives levels."""

    def serialize(self) -> dict[str, Any]:
        return {
            "flagged": self.flagged.serialize(),
            "categories": self.categories.serialize(),
            "tags": self.tags.serialize() if self.tags else None,
        }


@dataclass(frozen=True, slots=True, kw_only=True)
class Miss:
    """A sentence whose predicted tags are not the corpus's."""

    file: str
    line: int
    text: str
    missed: tuple[str, ...]
    extra: tuple[str, ...]


@dataclass(frozen=True, slots=True, kw_only=True)
class Evaluation:
    task: Task
    model: str | None
    """The model's version, or None for a cross-validation or a comparison of two sets of annotations."""
    counts: dict[str, CorpusCounts]
    """Of the whole corpus, by language."""
    documents: tuple[str, ...]
    """The names of the scored documents."""
    overall: Metrics
    languages: dict[str, Metrics]
    misses: tuple[Miss, ...]
    seen: tuple[str, ...] = ()
    """The documents that the model was trained on, whether scored or not."""
    warnings: tuple[str, ...] = ()
    """Reasons why the scores may be biased."""
    notes: tuple[str, ...] = ()


@dataclass(frozen=True, slots=True, kw_only=True)
class Training:
    folder: Path
    task: Task
    model: str
    """The version of the weights."""
    counts: dict[str, CorpusCounts]
    threshold: float
    scarce: dict[str, int]
    """The labels with too few examples to be reliable, each with its example count."""
    held_out: Evaluation | None
    """The scores of the same recipe on held-out documents, or None if none could be held out."""
    notes: tuple[str, ...]
