"""Sentence vectors -> points in a plane, with similar sentences close together."""

import numpy as np

from smallprint.encoder.types import Floats
from smallprint.utils.arrays import normalize_l2
from smallprint.utils.tsne import compute_tsne, scale_to_unit_square

# Bounds the time of t-SNE. The other sentences are interpolated between their nearest landmarks.
_MAX_LANDMARK_COUNT = 600
_PERPLEXITY = 15
_INVERSE_TEMPERATURE = 20


def compute_map_points(vectors: Floats) -> list[tuple[float, float]]:
    """Return a point in the unit square for each row of `vectors`. The result is deterministic."""
    if len(vectors) < 2:
        return [(0.5, 0.5)] * len(vectors)
    centred = normalize_l2(vectors - vectors.mean(0))
    indices = np.linspace(0, len(centred) - 1, min(len(centred), _MAX_LANDMARK_COUNT)).round().astype(int)
    landmark_points = compute_tsne(centred[indices], perplexity=_PERPLEXITY)
    points = _interpolate_points(centred, centred[indices], landmark_points)
    points[indices] = landmark_points
    return [(round(x, 4), round(y, 4)) for x, y in scale_to_unit_square(points).clip(0, 1).tolist()]


def _interpolate_points(vectors: Floats, landmarks: Floats, landmark_points: Floats) -> Floats:
    """Return the mean of `landmark_points` for each vector, weighted by a softmax of cosine similarity."""
    batches = []
    for start in range(0, len(vectors), len(landmarks)):
        weights = np.exp(_INVERSE_TEMPERATURE * vectors[start : start + len(landmarks)] @ landmarks.T)
        batches.append(weights @ landmark_points / weights.sum(1, keepdims=True))
    return np.concatenate(batches)
