"""A user's own documents as the reference for what is usual."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from smallprint.encoder.types import Floats
from smallprint.models.unusual.evidence import SentenceFeatures
from smallprint.models.unusual.model import load_unusual_model
from smallprint.models.unusual.neighbours import compute_max_similarity
from smallprint.models.unusual.words import Vocabulary, find_words, hash_stems

# Similarities, and the log-odds taken off at each. Only a near copy is let off: "we may sell" and
# "we will never sell" can be 0.9 alike.
_SIMILARITY_KNOTS = (0.5, 0.92, 0.98)
_ALLOWANCE = (0, 1, 20)
_UNMATCHED_MARGIN = (
    0.3  # This much less like the standard than three quarters of the document, a sentence is flagged.
)
_STEEPNESS = 12


@dataclass(frozen=True, eq=False)
class Standard:
    points: Floats
    vocabulary: Vocabulary

    @classmethod
    def from_passages(cls, passages: Sequence[str], vectors: Floats) -> Standard:
        """From the passages of all the documents, and their `Scores.vectors`."""
        rows = {passage: row for row, passage in enumerate(passages)}
        points = load_unusual_model().projection.project_vectors(vectors[list(rows.values())])
        return cls(
            points, Vocabulary.from_stems(hash_stems(find_words(passage, capitals=True)) for passage in rows)
        )

    def compute_logit_adjustments(self, points: Floats, evidence: SentenceFeatures) -> tuple[Floats, Floats]:
        """Return the log-odds to subtract for resembling the standard, and those of having no match in it."""
        similarity = compute_max_similarity(points, self.points)
        prose_similarity = similarity[evidence.prose > 0.5]
        lower_quartile = np.quantile(prose_similarity, 0.25, method="higher") if len(prose_similarity) else 0
        allowance = np.interp(similarity, _SIMILARITY_KNOTS, _ALLOWANCE).astype(np.float32)
        return allowance, evidence.penalize_non_prose(
            _STEEPNESS * (lower_quartile - similarity - _UNMATCHED_MARGIN)
        )
