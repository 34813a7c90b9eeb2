"""Topic classification of clauses. Importing this package loads no NumPy."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

from smallprint.document import Document
from smallprint.taxonomy.topics import Topic

if TYPE_CHECKING:
    from smallprint.encoder.types import Floats


def predict_topics(document: Document, passages: Sequence[str], vectors: Floats) -> list[tuple[Topic, ...]]:
    """Return each clause's topics, highest score first. `passages` and `vectors` are per sentence."""
    from smallprint.models.topics.clauses import build_clause_inputs
    from smallprint.models.topics.model import load_topic_model

    return load_topic_model().predict_topics(build_clause_inputs(document, passages, vectors))
