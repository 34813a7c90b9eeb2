"""The result of a review. `reports.json` serializes it."""

from dataclasses import dataclass, field, replace
from typing import Literal

from smallprint.document import Clause, DocumentKind, Sentence
from smallprint.errors import Failure
from smallprint.taxonomy.provisions import (
    Citation,
    Effect,
    build_citation,
    format_citations,
    get_provision,
    get_strongest_effect,
)
from smallprint.taxonomy.reasons import Reason, format_reasons
from smallprint.taxonomy.topics import Topic

Coverage = Literal["measured", "trained", "transfer", "none"]


@dataclass(frozen=True, slots=True, kw_only=True)
class Finding:
    category: str
    level: int
    """1 clearly fair, 2 potentially unfair, 3 clearly unfair."""
    score: float
    """The calibrated probability that the training labels would tag it so: as unfair, or at level 1 as fair.

    For a choice of law or courts that a rule raised to level 2, the probability of a tag at any level.
    """
    reasons: tuple[Reason, ...] = ()
    provision_ids: tuple[str, ...] = ()
    softened_by: tuple[int, ...] = ()
    """Indices of nearby sentences that preserve the consumer's rights."""
    citations: tuple[Citation, ...] = ()
    """How each provision applies. The default cites `provision_ids` with no values."""
    effect: Effect | None = field(init=False)
    """The strongest effect among the `citations`."""

    def __post_init__(self) -> None:
        if not self.citations:
            citations = [build_citation(p) for p in map(get_provision, self.provision_ids) if p]
            if self.level < 2:
                citations = [replace(citation, effect=None) for citation in citations]
            object.__setattr__(self, "citations", tuple(citations))
        object.__setattr__(self, "effect", get_strongest_effect(self.citations))

    @property
    def reason(self) -> str:
        """The `reasons`, in the active report language."""
        return format_reasons(self.reasons)

    @property
    def basis(self) -> str:
        """The `citations` with their effects, dates and thresholds, in the active report language."""
        return format_citations(self.citations)


def get_severity_key(finding: Finding) -> tuple[int, float]:
    """Return a sort key: highest level first, then highest score."""
    return -finding.level, -finding.score


@dataclass(frozen=True, slots=True, kw_only=True)
class Unusual:
    """How little a reader who knows standard terms would expect a sentence. It says nothing of fairness."""

    score: float = 0.0
    flagged: bool = False
    reasons: tuple[Reason, ...] = ()
    words: tuple[tuple[int, int], ...] = ()
    """The start and end, in the document's text, of the words that stand out."""

    @property
    def reason(self) -> str | None:
        """The `reasons`, in the active report language. None for a low score."""
        return format_reasons(self.reasons) or None


@dataclass(frozen=True, slots=True, kw_only=True)
class ReviewedClause(Clause):
    position: int = 0
    """Its index among the clauses of the whole document, which narrowing does not change."""
    topics: tuple[Topic, ...] = ()
    """Best first. A subtopic always comes with its parent."""
    is_context: bool = False
    """In a narrowed review: off the topic, and kept without its findings because another refers to it."""


@dataclass(frozen=True, slots=True, kw_only=True)
class ReviewedSentence(Sentence):
    text: str
    unfair: tuple[Finding, ...] = ()
    """Worst first. Includes clearly fair clauses (level 1)."""
    business_only: tuple[Finding, ...] = ()
    """If it applies only to business customers: its level 2 and 3 findings, which `unfair` then omits."""
    unusual: Unusual = Unusual()
    point: tuple[float, float] | None = None
    """Its coordinates on the map, if one was requested: x and y, from 0 to 1."""

    @property
    def all_findings(self) -> tuple[Finding, ...]:
        """The findings of `unfair` and `business_only`, worst first."""
        return tuple(sorted((*self.unfair, *self.business_only), key=get_severity_key))

    @property
    def level(self) -> int:
        """The worst level in `unfair`, or 0."""
        return max((finding.level for finding in self.unfair), default=0)


@dataclass(frozen=True, slots=True, kw_only=True)
class Narrowing:
    """The topics that a review was narrowed to, and how many flagged sentences that left out."""

    topics: tuple[str, ...]
    unfair_elsewhere: int
    unusual_elsewhere: int
    business_only_elsewhere: int = 0


@dataclass(frozen=True, slots=True, kw_only=True)
class StandardUsed:
    """How many of the user's own documents a text was compared with, and the files that were not."""

    documents: int
    unread: tuple[Failure, ...] = ()


@dataclass(frozen=True, slots=True, kw_only=True)
class Review:
    source: str
    language: str
    coverage: Coverage
    """Whether accuracy here was measured, was only trained for, rests on transfer, or is absent."""
    kind: DocumentKind
    country: str | None
    likely_country: str | None = None
    """Without `country`: the country that the text clearly points to. No finding depends on it."""
    model: str
    """The version of the trained weights."""
    warnings: tuple[str, ...]
    """Why this result must not be relied on as it stands: unread pages, not terms, unknown language."""
    notice: str
    """What was checked, how much the model misses, and that this is not legal advice."""
    text: str
    clauses: tuple[ReviewedClause, ...]
    sentences: tuple[ReviewedSentence, ...]
    narrowed: Narrowing | None = None
    standard: StandardUsed | None = None
    top: int | None = None
    """How many sentences `unusual` lists, flagged or not."""
    categories: tuple[str, ...] = ()
    """The ids of the categories that were checked."""
    excluded_categories: tuple[str, ...] = ()
    """The ids of the model's other categories, which the `categories` option left out."""
    sha256: str | None = field(default=None, compare=False)
    """The digest of the file's bytes."""

    @property
    def flagged(self) -> list[ReviewedSentence]:
        """The sentences with an unfair finding (level 2 or 3), by descending level and score."""
        unfair = (sentence for sentence in self.sentences if sentence.level >= 2)
        return sorted(unfair, key=lambda sentence: get_severity_key(sentence.unfair[0]))

    @property
    def business_only(self) -> list[ReviewedSentence]:
        """The sentences with `business_only` findings, in reading order. They are not `flagged`."""
        return [sentence for sentence in self.sentences if sentence.business_only]

    @property
    def unusual(self) -> list[ReviewedSentence]:
        """The sentences flagged as unusual or, with `top`, that many in any case. The highest come first."""
        listed = (s for s in self.sentences if s.unusual.flagged or (self.top and s.unusual.score > 0))
        return sorted(listed, key=lambda sentence: -sentence.unusual.score)[: self.top]
