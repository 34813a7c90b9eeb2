"""Fits the head that selects a finding's reasons."""

from collections.abc import Sequence

import numpy as np
from sklearn.linear_model import LogisticRegression

from smallprint.encoder.encoder import Encoder
from smallprint.encoder.types import Weights
from smallprint.models.network import compute_shared_vectors
from smallprint.training.examples import Example

_LOGISTIC_ALPHA = 20


def fit_reasons(encoder: Encoder, examples: Sequence[Example], reasons: Sequence[str]) -> Weights:
    """Fit on the shared layers' vectors: the fine-tuned branch loses the details that separate reasons."""
    examples = [
        example
        for example in examples
        if any(
            example.levels.get(reason.partition(":")[0], 0) >= 2 and reason not in example.masked_outputs
            for reason in reasons
        )
    ]
    vectors = compute_shared_vectors(encoder, [example.text for example in examples])
    std = vectors.std(0)
    weights, biases = [], []
    for reason in reasons:
        category = reason.partition(":")[0]
        is_annotated = np.array(
            [
                example.levels.get(category, 0) >= 2 and reason not in example.masked_outputs
                for example in examples
            ]
        )
        labels = np.array([reason in example.reasons for example in examples])
        fitted = LogisticRegression(alpha=_LOGISTIC_ALPHA, max_iter=1000).fit(
            vectors[is_annotated] / std, labels[is_annotated]
        )
        weights.append(fitted.coef_[0] / std)
        biases.append(fitted.intercept_[0])
    return {"weight": np.array(weights, np.float32), "bias": np.array(biases, np.float32)}
