"""Selects a clause's topics from its scores."""

from collections.abc import Mapping

from smallprint.taxonomy.topics import SUBTOPICS, TOPICS, Topic, get_parent_topic

NO_TOPIC = "-"

# The minimum score, and the score that always suffices. Between them, a score must be near the maximum.
_TOPIC_THRESHOLDS = (0.16, 0.35)
_SUBTOPIC_THRESHOLDS = (0.2, 0.4)
_RELATIVE_THRESHOLD = 0.8
_CHILDREN = {topic: [label for label in SUBTOPICS if get_parent_topic(label) == topic] for topic in TOPICS}


def select_topics(scores: Mapping[str, float]) -> tuple[Topic, ...]:
    """Return the topics, highest score first. A subtopic's score is a fraction of its parent's."""
    topics = _apply_thresholds({label: scores.get(label, 0.0) for label in TOPICS}, *_TOPIC_THRESHOLDS)
    if max(topics.values(), default=0) < scores[NO_TOPIC]:
        return ()
    selected = dict(topics)
    for topic, score in topics.items():
        subtopics = _apply_thresholds(
            {label: scores[label] for label in _CHILDREN[topic]}, *_SUBTOPIC_THRESHOLDS
        )
        selected |= {label: score * share for label, share in subtopics.items()}
    ranked = sorted(selected, key=lambda label: -selected[label])
    return tuple(Topic(label=label, score=round(selected[label], 3)) for label in ranked)


def _apply_thresholds(
    scores: Mapping[str, float], min_score: float, sufficient_score: float
) -> dict[str, float]:
    threshold = min(max(min_score, _RELATIVE_THRESHOLD * max(scores.values(), default=0)), sufficient_score)
    return {label: min(score, 1.0) for label, score in scores.items() if score >= threshold}
