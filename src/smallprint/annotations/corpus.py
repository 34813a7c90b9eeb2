"""A user's annotated documents, independent of their file format."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from smallprint.segmentation.labels import strip_labels

type Task = Literal["unfair", "topics"]

DEFAULT_LEVEL = 2
"""The level at which a tag without one is learnt and reported."""

_TAG_WITH_LEVEL = re.compile(r"(.*[^\W\d_])[ _:-]?([123])")


@dataclass(frozen=True, slots=True, kw_only=True)
class AnnotatedUnit:
    """A sentence or, for topics, a clause."""

    text: str
    passage: str
    """The model input: the text without numbering, after its lead-in or heading."""
    tags: tuple[str, ...]
    line: int
    heading: str = ""
    is_heading: bool = False


@dataclass(frozen=True, slots=True, kw_only=True)
class AnnotatedDocument:
    name: str
    """The document's path within its corpus."""
    file: Path
    language: str
    company: str
    """The same for all versions and languages of a document. Empty for a table's row that names none."""
    units: tuple[AnnotatedUnit, ...]
    tag_file: Path | None = None

    @property
    def group(self) -> str:
        """The key by which documents are held out, and resampled by the bootstrap, together."""
        return self.company or self.units[0].text.casefold()


@dataclass(frozen=True, slots=True, kw_only=True)
class Corpus:
    task: Task
    documents: tuple[AnnotatedDocument, ...]
    notes: tuple[str, ...] = ()
    """Messages on what was skipped or assumed while reading."""

    def get_levels(self, unit: AnnotatedUnit) -> dict[str, int]:
        """Return the level of each category of `unit`. Of two levels, the higher wins."""
        if self.task == "topics":
            return dict.fromkeys(unit.tags, DEFAULT_LEVEL)
        return dict(sorted((name, level or DEFAULT_LEVEL) for name, level in map(split_tag, unit.tags)))

    def count_categories(self, documents: Sequence[AnnotatedDocument] | None = None) -> Counter[str]:
        """Return the number of units that have each category, at any level."""
        selected = self.documents if documents is None else documents
        return Counter(
            name for document in selected for unit in document.units for name in self.get_levels(unit)
        )


def split_tag(tag: str) -> tuple[str, int | None]:
    """Return the name and level: `fee2` is `fee` at level 2; `fee`, `fee4` and `art13` have no level."""
    match = _TAG_WITH_LEVEL.fullmatch(tag)
    return (match[1], int(match[2])) if match else (tag, None)


def build_clause_passage(heading: str | None, text: str) -> str:
    """Return the model input for a clause: its `heading`, then its `text`, both without numbering."""
    title, words = (strip_labels(" ".join(part.split()), bare=True) for part in (heading or "", text))
    return words or text if words.startswith(title) else f"{title.rstrip(':. ')}: {words}"
