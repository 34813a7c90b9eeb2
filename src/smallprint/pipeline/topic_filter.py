"""Filtering of a review by topic."""

from collections.abc import Collection, Iterable
from dataclasses import replace

from smallprint.errors import SmallprintError
from smallprint.pipeline.results import Finding, Narrowing, Review, ReviewedSentence, Unusual
from smallprint.taxonomy.categories import CATEGORIES
from smallprint.taxonomy.topics import TOPIC_NAMES, TOPICS, get_parent_topic


def resolve_topics(
    names: str | Iterable[str], known_labels: Collection[str] = TOPIC_NAMES
) -> tuple[str, ...]:
    """Return the distinct labels for `names`, each a label or a topic name, matched case-insensitively."""
    labels = {name.casefold(): label for label, name in TOPICS.items() if label in known_labels}
    labels |= {label.casefold(): label for label in known_labels}
    resolved = []
    for name in [names] if isinstance(names, str) else names:
        key = name.strip().casefold()
        if key not in labels:
            raise SmallprintError(
                f'Unknown topic "{name}". {_format_choices(labels.get(get_parent_topic(key)), known_labels)}'
            )
        resolved.append(labels[key])
    return tuple(dict.fromkeys(resolved))


def _format_choices(parent: str | None, known_labels: Collection[str]) -> str:
    if subtopics := [label for label in known_labels if label != parent == get_parent_topic(label)]:
        return f"The subtopics of {parent} are: {', '.join(sorted(subtopics))}."
    return f"The topics are: {', '.join(sorted(set(map(get_parent_topic, known_labels))))}."


def filter_by_topics(review: Review, topics: tuple[str, ...]) -> Review:
    """Return `review` with only the clauses on `topics` and their context.

    The text is unchanged, so offsets stay valid; clause and sentence indices are renumbered.
    """
    # A clause with a subtopic also has the parent label, so a parent matches its subtopics.
    selected = {i for i, c in enumerate(review.clauses) if any(topic.label in topics for topic in c.topics)}
    categories = {code for code, category in CATEGORIES.items() if category.topic in topics}
    selected |= {s.clause for s in review.sentences if any(f.category in categories for f in s.all_findings)}
    clause_index_map = {old: new for new, old in enumerate(sorted(_add_context_clauses(review, selected)))}
    retained_indices = (
        index for index, sentence in enumerate(review.sentences) if sentence.clause in clause_index_map
    )
    sentence_index_map = {old: new for new, old in enumerate(retained_indices)}

    def reindex_findings(findings: tuple[Finding, ...]) -> tuple[Finding, ...]:
        return tuple(
            replace(finding, softened_by=tuple(sentence_index_map[index] for index in finding.softened_by))
            for finding in findings
        )

    def reindex_sentence(sentence: ReviewedSentence) -> ReviewedSentence:
        if sentence.clause not in selected:
            sentence = replace(sentence, unfair=(), business_only=(), unusual=Unusual(), point=None)
        return replace(
            sentence,
            clause=clause_index_map[sentence.clause],
            lead_in=None if sentence.lead_in is None else sentence_index_map[sentence.lead_in],
            unfair=reindex_findings(sentence.unfair),
            business_only=reindex_findings(sentence.business_only),
        )

    unselected = [sentence for sentence in review.sentences if sentence.clause not in selected]
    return replace(
        review,
        clauses=tuple(
            replace(review.clauses[index], is_context=index not in selected) for index in clause_index_map
        ),
        sentences=tuple(reindex_sentence(review.sentences[index]) for index in sentence_index_map),
        narrowed=Narrowing(
            topics=topics,
            unfair_elsewhere=sum(sentence.level >= 2 for sentence in unselected),
            unusual_elsewhere=sum(sentence.unusual.flagged for sentence in unselected),
            business_only_elsewhere=sum(bool(sentence.business_only) for sentence in unselected),
        ),
    )


def _add_context_clauses(review: Review, selected: set[int]) -> set[int]:
    """Return `selected`, plus the clauses that soften their findings or introduce their list items."""
    sentences = review.sentences
    findings = (finding for s in sentences if s.clause in selected for finding in s.all_findings)
    retained = selected | {sentences[index].clause for finding in findings for index in finding.softened_by}
    for sentence in reversed(sentences):  # A lead-in precedes its items, and may itself have a lead-in.
        if sentence.clause in retained and sentence.lead_in is not None:
            retained.add(sentences[sentence.lead_in].clause)
    return retained
