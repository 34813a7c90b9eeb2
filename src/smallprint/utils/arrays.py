"""Arithmetic that several models share."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

type _Floats = NDArray[np.float32]


def normalize_l2(vectors: _Floats) -> _Floats:
    """Scale each row of `vectors` to length 1. A zero vector stays zero."""
    return np.asarray(vectors / (np.linalg.norm(vectors, axis=-1, keepdims=True) + 1e-9))


def compute_rbf_kernel(points: _Floats, others: _Floats, gamma: float) -> _Floats:
    """Return `exp(gamma * (cosine - 1))` for each pair of unit vectors in `points` and `others`."""
    kernel: NDArray[np.float32] = (gamma * points) @ others.T
    kernel -= gamma
    np.exp(kernel, out=kernel)
    return kernel


def lookup_hashes(
    sorted_hashes: NDArray[Any], queries: NDArray[Any]
) -> tuple[NDArray[np.intp], NDArray[np.bool_]]:
    """Return each query's index in `sorted_hashes`, and whether the hash at that index equals it."""
    rows = sorted_hashes.searchsorted(queries) % len(sorted_hashes)
    return rows, sorted_hashes[rows] == queries


def compute_centroid(vectors: _Floats) -> _Floats:
    """Return the shrunk mean of a text's sentence `vectors`: its language and subject.

    The mean of a few sentences is mostly their own content, so it is shrunk more strongly.
    """
    return np.asarray(vectors.sum(0) * (0.8 / (len(vectors) + 20)))
