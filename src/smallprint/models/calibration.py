"""Platt scaling of the network's logits."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from smallprint.encoder.types import Floats


@dataclass(frozen=True, kw_only=True)
class Calibration:
    """Two logistic regressions, fitted on companies that were held out of training."""

    logit_coefficients: tuple[float, float]
    """The weight of a logit, and the intercept."""
    combined_coefficients: tuple[float, float, float]
    """The weights of a logit and of the lexical score, and the intercept."""
    threshold: float
    """The minimum probability at which a sentence is flagged."""
    gate_threshold: float
    """The gate logit below which a sentence exits after the branch's first layer."""
    recall: float
    """The fraction of held-out unfair sentences that were flagged."""
    unfair_weight: float = 0.0
    """How far the output "unfair" replaces the highest category logit as the evidence of unfairness."""

    def adjust_logits(self, logits: Floats, unfair_logits: Floats) -> Floats:
        """Shift each row of category `logits` so that its maximum moves towards `unfair_logits`."""
        shifts: Floats = self.unfair_weight * (unfair_logits - logits.max(1))
        return logits + shifts[:, None]

    def compute_probabilities(self, logits: Floats, lexical_scores: Floats) -> Floats:
        """Return the probability of level 2 or 3 per category. `lexical_scores` is NaN for unknown
        vocabulary.
        """
        network_logits = self.logit_coefficients[0] * logits + self.logit_coefficients[1]
        combined_logits = (
            self.combined_coefficients[0] * logits
            + self.combined_coefficients[1] * lexical_scores
            + self.combined_coefficients[2]
        )
        return sigmoid(np.where(np.isnan(lexical_scores), network_logits, combined_logits))

    def serialize(self) -> dict[str, Any]:
        return {
            "alone": self.logit_coefficients,
            "with_wording": self.combined_coefficients,
            "threshold": self.threshold,
            "gate": self.gate_threshold,
            "recall": self.recall,
            "unfair_weight": self.unfair_weight,
        }

    @classmethod
    def deserialize(cls, data: Mapping[str, Any]) -> Calibration:
        return cls(
            logit_coefficients=data["alone"],
            combined_coefficients=data["with_wording"],
            threshold=data["threshold"],
            gate_threshold=data["gate"],
            recall=data["recall"],
            unfair_weight=data.get("unfair_weight", 0.0),
        )


def sigmoid(logits: ArrayLike) -> Floats:
    return np.asarray((1 + np.tanh(np.asarray(logits) / 2)) / 2, np.float32)
