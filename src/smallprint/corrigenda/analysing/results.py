"""Result types of the analysis of corrigenda."""

from collections import Counter
from dataclasses import dataclass
from typing import Literal

from smallprint.corrigenda.results import Correction, Corrigendum
from smallprint.errors import Failure

Facet = Literal["year", "act_type", "provision"]


@dataclass(frozen=True, slots=True, kw_only=True)
class AnalysisEntry:
    """One correction, measured."""

    corrigendum: Corrigendum
    index: int
    """The index in `corrigendum.corrections`."""
    provision: str
    """The type of provision that it corrects: a key of `metrics.PROVISIONS`."""
    similarity: float | None
    """Levenshtein, from 0 to 1 for identical texts. None unless both old and new text are quoted."""
    quoted_words: int
    changed_words: int
    """Both count the old and the new text together."""
    cluster: int
    point: tuple[float, float]
    """The position on the map, in the unit square."""

    @property
    def correction(self) -> Correction:
        return self.corrigendum.corrections[self.index]

    @property
    def year(self) -> int | None:
        """The corrigendum's year of publication."""
        return self.corrigendum.date.year if self.corrigendum.date else None

    @property
    def act_type(self) -> str | None:
        return self.corrigendum.act.type


@dataclass(frozen=True, slots=True, kw_only=True)
class Cluster:
    number: int
    """The rank by size, 1 for the largest."""
    name: str
    size: int
    examples: tuple[int, ...]
    """Indices of its most typical entries."""


@dataclass(frozen=True, slots=True, kw_only=True)
class QuotingStatistics:
    """How much more was quoted than changed, in corrections that give both old and new text."""

    pairs: int
    similarity: float
    """The mean Levenshtein similarity."""
    excess: float
    """The share with a similarity of 0.6 or more, which is the paper's measure."""
    quoted_words: int
    changed_words: int

    @property
    def ratio(self) -> float | None:
        return self.quoted_words / self.changed_words if self.changed_words else None


@dataclass(frozen=True, slots=True, kw_only=True)
class Advice:
    error: str
    """A class, or `repeated` for one replacement made in several places of an act."""
    text: str
    corrections: int
    corrigenda: int
    example: int
    """The index of an entry."""


@dataclass(frozen=True, slots=True, kw_only=True)
class Analysis:
    corrigenda: tuple[Corrigendum, ...]
    failures: tuple[Failure, ...]
    entries: tuple[AnalysisEntry, ...]
    clusters: tuple[Cluster, ...]
    quoting: QuotingStatistics | None
    quoting_by_provision: dict[str, QuotingStatistics]
    advice: tuple[Advice, ...]
    """The commonest error first."""

    @property
    def classes(self) -> Counter[str]:
        return Counter(name for entry in self.entries for name in entry.correction.classes)

    def classes_by(self, facet: Facet) -> Counter[tuple[str, int | str | None]]:
        return Counter(
            (name, getattr(entry, facet)) for entry in self.entries for name in entry.correction.classes
        )

    def clusters_by(self, facet: Facet) -> Counter[tuple[int, int | str | None]]:
        return Counter((entry.cluster, getattr(entry, facet)) for entry in self.entries)
