"""The English names of the topics and subtopics, by label, and the type of a predicted topic."""

from dataclasses import dataclass

from smallprint.taxonomy import load_tables

_TABLES = load_tables("topics.toml")

TOPICS: dict[str, str] = {label: table["name"] for label, table in _TABLES.items()}
SUBTOPICS: dict[str, str] = {
    f"{label}:{key}": name
    for label, table in _TABLES.items()
    for key, name in table.get("subtopics", {}).items()
}
TOPIC_NAMES = TOPICS | SUBTOPICS


def get_parent_topic(label: str) -> str:
    """Return the topic of the subtopic `label`, or `label` itself if it is a topic."""
    return label.partition(":")[0]


@dataclass(frozen=True, slots=True, kw_only=True)
class Topic:
    label: str
    """A topic such as `delivery`, or a subtopic such as `delivery:costs`."""
    score: float
