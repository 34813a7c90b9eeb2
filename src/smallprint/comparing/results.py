"""The result types of a comparison."""

from dataclasses import dataclass
from typing import Literal

from smallprint.document import Clause
from smallprint.pipeline.results import Coverage, Finding, ReviewedSentence

# Not a `type` statement, which would turn the inline enum in the OpenAPI schema into a reference.
Mode = Literal["dates", "languages"]
type Side = Literal["a", "b"]
type Status = Literal["same", "changed", "moved", "removed", "added"]
type Verdict = Literal[
    "unchanged",
    "worse",
    "better",
    "changed",
    "close_translation",
    "drafted_apart",
    "unrelated",
    "inconclusive",
]
type Defect = Literal["error_page", "truncated", "incomplete"]
type DifferenceKind = Literal[
    # Two dates
    "appeared",
    "worsened",
    "safeguard_went",
    "reworded",
    "eased",
    "went",
    "context",
    # Two languages
    "one_sided",
    "missing",
    "extra",
    "dropped_part",
    "unlike",
    "split",
    "merged",
    # Both
    "number",
    "negation",
]


@dataclass(frozen=True, slots=True, kw_only=True)
class Version:
    """One of the two texts."""

    source: str
    language: str
    coverage: Coverage
    country: str | None
    warnings: tuple[str, ...]
    text: str
    clauses: tuple[Clause, ...]
    sentences: tuple[ReviewedSentence, ...]
    judged: frozenset[int]
    """Indices of the classified sentences. The others have no findings, whatever their content."""
    defect: Defect | None = None
    """Why this text may not be the whole document: the cause of an `inconclusive` verdict."""


@dataclass(frozen=True, slots=True, kw_only=True)
class ComparedLink:
    """Corresponding sentences of A and B. Every sentence is in exactly one link."""

    a: tuple[int, ...]
    b: tuple[int, ...]
    status: Status
    """Between languages, `same` means that no discrepancy was found. Moved and reworded is `changed`."""
    confidence: float = 1.0
    moved: bool = False
    a_marks: tuple[tuple[int, int], ...] = ()
    b_marks: tuple[tuple[int, int], ...] = ()
    """The words that differ, as offsets into each text."""


@dataclass(frozen=True, slots=True, kw_only=True)
class Difference:
    """A reportable difference in one link, or in a run of links."""

    kind: DifferenceKind
    summary: str
    links: tuple[int, ...]
    """Indices into `Comparison.links`."""
    findings: tuple[Finding, ...] = ()
    """The findings concerned, most severe first."""
    side: Side | None = None
    """The text that has those findings."""
    alarm: bool = True
    """False for a difference that is listed, but needs no attention."""


@dataclass(frozen=True, slots=True, kw_only=True)
class Comparison:
    mode: Mode
    verdict: Verdict
    """`changed` means that the text is neither known to be worse nor better, not that it is harmless."""
    a: Version
    b: Version
    links: tuple[ComparedLink, ...]
    """In the order of B."""
    differences: tuple[Difference, ...]
    """Sorted by descending importance to a consumer."""
    correspondence: float
    """The fraction of the two texts that has a counterpart in the other."""
    model: str | None
    """The version of the trained weights, or None if no sentence was classified."""
    notice: str

    @property
    def alarms(self) -> list[Difference]:
        return [difference for difference in self.differences if difference.alarm]
