"""Refits the gate, which fine-tuning leaves too weak for rare outputs such as "softens"."""

from collections.abc import Sequence
from random import Random

import numpy as np
from sklearn.linear_model import LogisticRegression

from smallprint.encoder.encoder import Encoder
from smallprint.encoder.runtime import LayerStack, map_parallel
from smallprint.encoder.types import Floats, Tokens, Weights
from smallprint.models.model import compute_model_version
from smallprint.models.network import tokenize_passages
from smallprint.training.examples import Example

_GROUP_SIZE = 4000  # Of tagged and of untagged examples.
_SOFTENING_WEIGHT = 4
_LOGISTIC_ALPHA = 10


def fit_gate(encoder: Encoder, first_layer: Weights, examples: Sequence[Example]) -> Weights:
    """Fit a logistic regression of "has any tag" on the mean states of the quantized `first_layer`."""
    examples = Random(0).sample(examples, len(examples))
    tagged = [e for e in examples if (e.levels or "surprise" in e.marks) and not e.softens][:_GROUP_SIZE]
    untagged = [e for e in examples if not (e.levels or e.marks or e.softens)][:_GROUP_SIZE]
    sample = [*untagged, *tagged, *(example for example in examples if example.softens)]
    stack = LayerStack.from_cache(compute_model_version({"layer": first_layer}, {}), lambda: [first_layer])

    def compute_features(windows: list[Tokens]) -> Floats:
        return np.asarray(stack(encoder.compute_shared_states(windows[0])).mean(0))

    windows = tokenize_passages(encoder, [example.text for example in sample])
    features = np.array(map_parallel(compute_features, windows))
    std = features.std(0)
    fitted = LogisticRegression(alpha=_LOGISTIC_ALPHA, max_iter=1000).fit(
        features / std,
        np.arange(len(sample)) >= len(untagged),
        [_SOFTENING_WEIGHT if example.softens else 1 for example in sample],
    )
    return {"weight": (fitted.coef_ / std).astype(np.float32), "bias": fitted.intercept_.astype(np.float32)}
