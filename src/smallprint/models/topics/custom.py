"""A topic model trained on the user's corpus."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from smallprint.annotations.corpus import build_clause_passage
from smallprint.document import Document
from smallprint.encoder.encoder import Encoder
from smallprint.encoder.types import Floats
from smallprint.models.detector import Detector, EncodedPassages
from smallprint.models.network import score_passages
from smallprint.models.outputs import convert_to_rows
from smallprint.models.topics import predict_topics
from smallprint.taxonomy.topics import TOPIC_NAMES, Topic, get_parent_topic


@dataclass(frozen=True)
class CustomTopicModel:
    encoder: Encoder
    detector: Detector
    extends_shipped: bool
    """Whether the shipped model's topics are predicted too."""

    def predict_topics(
        self, document: Document, passages: Sequence[str], vectors: Floats
    ) -> list[tuple[Topic, ...]]:
        """Return the topics of each clause, highest score first. `passages` and `vectors` are
        per sentence.
        """
        texts = [
            build_clause_passage(clause.heading, document.get_text(clause)) for clause in document.clauses
        ]
        encoded = EncodedPassages.from_scores(score_passages(self.encoder, None, texts, extremes=True), {})
        shipped = predict_topics(document, passages, vectors) if self.extends_shipped else [()] * len(texts)
        return self.select_topics(encoded, document.language, shipped)

    def select_topics(
        self, encoded: EncodedPassages, language: str, shipped: Sequence[tuple[Topic, ...]]
    ) -> list[tuple[Topic, ...]]:
        """Merge the detector's topics into `shipped`, whose labels it may add only in the
        corpus's languages.
        """
        excluded_labels = (
            TOPIC_NAMES if self.extends_shipped and language not in self.detector.languages else ()
        )
        labels = [label for label in self.detector.levels if label not in excluded_labels]
        rows = convert_to_rows(self.detector.predict_probabilities(self.encoder, encoded, language))
        threshold, topics = self.detector.threshold, []
        for row, shipped_topics in zip(rows, shipped, strict=True):
            # Most clauses have a topic, so one that would get none takes its best at half the threshold.
            max_probability = max((row[label] for label in labels), default=0)
            clause_threshold = (
                threshold if shipped_topics else min(threshold, max(max_probability, threshold / 2))
            )
            topics.append(
                _merge_topics(
                    {label: row[label] for label in labels if row[label] >= clause_threshold}, shipped_topics
                )
            )
        return topics


def _merge_topics(custom_scores: Mapping[str, float], shipped: Sequence[Topic]) -> tuple[Topic, ...]:
    """Merge the topics and sort them by descending score, each subtopic after its parent."""
    scores = {topic.label: topic.score for topic in shipped}
    for label, score in custom_scores.items():
        for name in (get_parent_topic(label), label):
            scores[name] = max(round(score, 3), scores.get(name, 0))
    ranked = sorted(scores, key=lambda label: (-scores[label], label))
    return tuple(Topic(label=label, score=scores[label]) for label in ranked)
