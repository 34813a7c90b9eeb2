"""What a text is about: its clauses, grouped by topic."""

from collections import Counter
from dataclasses import dataclass, field

from smallprint.i18n import _
from smallprint.pipeline.results import Review, ReviewedClause, ReviewedSentence
from smallprint.taxonomy.topics import TOPIC_NAMES, get_parent_topic


@dataclass(slots=True)
class OutlineEntry:
    """A clause of the outline."""

    clause: ReviewedClause
    first: int
    """The index of its first sentence."""
    sentences: list[ReviewedSentence] = field(default_factory=list)

    @property
    def text(self) -> str:
        return " ".join(sentence.text for sentence in self.sentences)


@dataclass(slots=True)
class OutlineSection:
    label: str
    entries: list[OutlineEntry] = field(default_factory=list)

    @property
    def name(self) -> str:
        return get_topic_name(self.label)

    def get_subtopic_names(self, entry: OutlineEntry) -> list[str]:
        return [get_topic_name(t.label) for t in entry.clause.topics if t.label.startswith(f"{self.label}:")]


def get_topic_name(label: str) -> str:
    return _(TOPIC_NAMES[label]) if label in TOPIC_NAMES else label


def build_entries(review: Review) -> list[OutlineEntry]:
    """In reading order. Clauses kept only as context are left out, and so are headings with no finding."""
    entry_by_clause: dict[int, OutlineEntry] = {}
    for index, sentence in enumerate(review.sentences):
        clause = review.clauses[sentence.clause]
        if not clause.is_context:
            entry_by_clause.setdefault(sentence.clause, OutlineEntry(clause, index)).sentences.append(
                sentence
            )
    return [
        e
        for e in entry_by_clause.values()
        if any(not s.is_heading or s.level >= 2 or s.business_only for s in e.sentences)
    ]


def build_sections(review: Review) -> list[OutlineSection]:
    """The topics in the order in which the text comes to them. A clause is under each of its topics."""
    requested_labels = set(map(get_parent_topic, review.narrowed.topics)) if review.narrowed else None
    section_by_label: dict[str, OutlineSection] = {}
    for entry in build_entries(review):
        for label in (topic.label for topic in entry.clause.topics):
            if label == get_parent_topic(label) and (requested_labels is None or label in requested_labels):
                section_by_label.setdefault(label, OutlineSection(label)).entries.append(entry)
    return list(section_by_label.values())


def count_flags(*entries: OutlineEntry) -> Counter[int | str]:
    """How many of their sentences have each level as their worst, and how many are `unusual`."""
    sentences = [sentence for entry in entries for sentence in entry.sentences]
    counts: Counter[int | str] = Counter(sentence.level for sentence in sentences)
    counts["unusual"] = sum(sentence.unusual.flagged for sentence in sentences)
    return counts
