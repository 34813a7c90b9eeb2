"""Stacks a detector's scores by logistic regression with a Gaussian prior, which a tiny corpus needs."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, field

import numpy as np
from scipy.optimize import minimize

from smallprint.encoder.types import Floats
from smallprint.models.calibration import sigmoid

# Prior weights of the kernel, lexical, fine-tuned and base scores, and the intercept.
_KERNEL_PRIOR, _LEXICAL_PRIOR = (3.2, 0, 0, 0, 0.6), (1.8, 2.2, 0, 0, 0.8)
_BASE_PRIOR = (0.4, 0.4, 0, 0.8, 0.1)
_LEVEL_3_WEIGHTS, _LEVEL_3_BASE_WEIGHTS = (1.5, 1.5, 0.3, 0, 0), (0.5, 0.5, 0.3, 1, 0)
_PRIOR_STD = np.array([0.5, 0.5, 0.3, 0.3, 0.5])
_OUTLIER_SCORES = np.array([-1, -1, -3, -6])  # The scores of an out-of-distribution text.
_MAX_OUTLIER_LOGIT = -2
_SHIFT_STD = 0.4
_SCARCITY_OFFSET = 3.0  # An SVM with few positives gives a new positive a low margin.


@dataclass(frozen=True)
class StackingRegression:
    weights: Floats
    shifts: dict[str, float] = field(default_factory=dict)
    """The intercept's shift by output, which in effect gives each output its own threshold."""

    @classmethod
    def fit(
        cls,
        prior: Sequence[float],
        features: Floats,
        targets: Floats,
        outputs: Sequence[str],
        offsets: Floats,
    ) -> StackingRegression:
        """Return the maximum a posteriori weights, given out-of-fold `features`. NaN in `targets`
        is masked.
        """
        rows, columns = np.nonzero(~np.isnan(targets))
        design_matrix, labels = features[rows, columns].astype(np.float64), targets[rows, columns]
        prior_mean = np.concatenate([prior, np.zeros(len(outputs))])
        prior_std = np.concatenate([_PRIOR_STD, np.full(len(outputs), _SHIFT_STD)])

        def compute_loss(z_scores: Floats) -> tuple[float, Floats]:
            weights, shifts = np.split(prior_mean + prior_std * z_scores, [len(prior)])
            logits = design_matrix @ weights + (shifts + offsets)[columns]
            errors = sigmoid(logits) - labels
            gradient = np.concatenate([errors @ design_matrix, np.bincount(columns, errors, len(outputs))])
            return (
                np.logaddexp(0, logits) - labels * logits
            ).sum() + z_scores @ z_scores / 2, prior_std * gradient + z_scores

        z_scores = minimize(compute_loss, np.zeros(len(prior_mean)), jac=True, method="L-BFGS-B", tol=1e-6).x
        weights, shifts = np.split(prior_mean + prior_std * z_scores, [len(prior)])
        return cls(weights, dict(zip(outputs, shifts.tolist(), strict=True)))

    def get_weights(self, output: str, offset: float) -> Floats:
        """Return the weights for `output`, with the intercept capped so that unfamiliar text stays
        improbable.
        """
        intercept = self.weights[-1] + self.shifts.get(output, 0) + offset
        return np.append(
            self.weights[:-1], min(intercept, _MAX_OUTLIER_LOGIT - self.weights[:-1] @ _OUTLIER_SCORES)
        )


@dataclass(frozen=True)
class Stacker:
    kernel_only: StackingRegression
    with_lexical: StackingRegression
    with_base: StackingRegression

    @classmethod
    def fit(
        cls,
        features: Floats,
        targets: Floats,
        outputs: Sequence[str],
        overridden: Collection[str],
        counts: Floats,
    ) -> Stacker:
        """`overridden` are the outputs that the base model also has; `counts` are the positives
        per output.
        """
        is_overridden = np.array([output in overridden for output in outputs])
        is_level = np.array([output.endswith(".clearly") for output in outputs])
        new_targets, base_targets = (
            np.where(kind & ~is_level, targets, np.nan) for kind in (~is_overridden, is_overridden)
        )
        offsets = _compute_offsets(counts)
        return cls(
            StackingRegression.fit(
                _KERNEL_PRIOR, features * np.array([1, 0, 1, 0, 1], np.float32), new_targets, outputs, offsets
            ),
            StackingRegression.fit(
                _LEXICAL_PRIOR,
                features * np.array([1, 1, 1, 0, 1], np.float32),
                new_targets,
                outputs,
                offsets,
            ),
            StackingRegression.fit(_BASE_PRIOR, features, base_targets, outputs, offsets * 0),
        )

    def build_weights(self, outputs: Sequence[str], overridden: Collection[str], counts: Floats) -> Floats:
        """Return the array for `Detector.stacking_weights`."""

        def select_weights(regression: StackingRegression, output: str, offset: float) -> Floats:
            if output.endswith(".clearly"):
                return np.array(_LEVEL_3_BASE_WEIGHTS if output in overridden else _LEVEL_3_WEIGHTS)
            return (
                self.with_base.get_weights(output, 0)
                if output in overridden
                else regression.get_weights(output, offset)
            )

        pairs = list(zip(outputs, _compute_offsets(counts), strict=True))
        return np.array(
            [
                [select_weights(regression, *pair) for pair in pairs]
                for regression in (self.kernel_only, self.with_lexical)
            ],
            np.float32,
        )


def select_threshold(probabilities: Floats, labels: Floats) -> float:
    """Return half the best F1: the optimal threshold for calibrated scores, and steadier than a search."""
    flagged = probabilities[:, None] >= np.linspace(0.2, 0.6, 41, dtype=np.float32)
    max_f1 = np.max(2 * flagged[labels == 1].sum(0) / (flagged.sum(0) + labels.sum()).clip(1))
    return round(float(max_f1) / 2, 2)


def _compute_offsets(counts: Floats) -> Floats:
    return np.asarray(_SCARCITY_OFFSET / np.sqrt(counts.clip(1)), np.float32)
