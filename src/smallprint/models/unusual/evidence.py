"""Extracts the features by which a document's sentences are ranked."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from smallprint.document import Document
from smallprint.encoder.types import Floats
from smallprint.models.unusual.head import KINDS, KernelHead
from smallprint.models.unusual.neighbours import compute_isolation_features
from smallprint.models.unusual.prose import compute_prose_weight
from smallprint.models.unusual.words import Vocabulary, WordRarity

WORD_FEATURES = 2
_DAMPING = 3
_SHRINKAGE_COUNT = 10  # With this many sentences, the document-relative features are halved.


@dataclass(frozen=True)
class SentenceFeatures:
    """A row for each sentence."""

    features: Floats
    """The last `WORD_FEATURES` columns only hold if `rarity.is_reliable`."""
    prose: Floats
    """0 for a heading."""
    rarity: WordRarity

    def penalize_non_prose(self, logits: Floats) -> Floats:
        """Return `logits` with a penalty for text that is not prose."""
        with np.errstate(divide="ignore"):
            return np.asarray(logits + _DAMPING * np.log(self.prose), np.float32)


def extract_features(
    document: Document, points: Floats, head: KernelHead, vocabularies: Sequence[Vocabulary]
) -> SentenceFeatures:
    texts = [document.get_text(sentence) for sentence in document.sentences]
    prose = np.array(
        [
            0 if s.is_heading else compute_prose_weight(text)
            for s, text in zip(document.sentences, texts, strict=True)
        ],
        np.float32,
    )
    rarity = WordRarity(texts, document.language, vocabularies)
    anomaly_scores = head(points)
    measures = np.column_stack(
        [anomaly_scores[:, : -len(KINDS)], compute_isolation_features(points), rarity.summarize_sentences()]
    )
    # Centred on the document's median, so that its language and domain do not count as anomalies.
    return SentenceFeatures(
        np.column_stack([anomaly_scores, _center_on_median(measures, prose)]), prose, rarity
    )


def _center_on_median(measures: Floats, prose: Floats) -> Floats:
    """Subtract the median of the prose rows from `measures`, and shrink towards 0 if those are few."""
    prose_rows = measures[prose > 0.5]
    if not len(prose_rows):
        return np.zeros_like(measures)
    # As np.median, which imports all of numpy.ma.
    median = np.sort(prose_rows, axis=0)[[(len(prose_rows) - 1) // 2, len(prose_rows) // 2]].mean(axis=0)
    return np.asarray((measures - median) * len(prose_rows) / (len(prose_rows) + _SHRINKAGE_COUNT))
