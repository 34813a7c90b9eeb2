"""Fitting the space and the head."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray
from scipy.linalg import solve

from smallprint.encoder.types import Floats
from smallprint.models.unusual.head import KINDS, KernelHead, WhiteningProjection, compute_anchor_kernel

_WHITENING = 0.25
_REAL_ANCHORS = 1000
_PENALTY = 0.7

# What a sentence weighs in each of the two regressions. The second leaves real sentences out: with only
# written ones on both sides, it cannot profit from the writer's style.
_WEIGHTS = {
    "real": (0.5, 0),
    "ordinary": (10, 3),
    "odd": (3, 2),
    "spliced ordinary": (3, 2),
    "spliced odd": (1.5, 1.5),
    "clause": (1, 0.3),
}


def fit_projection(vectors: Floats) -> WhiteningProjection:
    variances, axes = np.linalg.eigh(np.cov(vectors.T))
    scales = (variances + 0.02 * variances.mean()) ** -_WHITENING
    return WhiteningProjection(vectors.mean(0), (axes * scales).astype(np.float32))


def fit_heads(
    real: Floats,
    clauses: Floats,
    written: Floats,
    kinds: Sequence[str],
    is_spliced: NDArray[np.bool_],
    left_out: Sequence[NDArray[np.bool_]],
) -> list[KernelHead]:
    """Kernel ridge regressions on points of the space: a head for each mask of written ones to leave out."""
    sampled = real[:: max(len(real) // _REAL_ANCHORS, 1)]
    anchors = np.vstack([sampled, written[~is_spliced]]).astype(np.float16).astype(np.float32)  # As stored.
    penalty = _PENALTY * compute_anchor_kernel(anchors, anchors) + 1e-3 * np.eye(len(anchors))
    on_real, on_clauses = (
        _compute_gram_matrix(compute_anchor_kernel(real, anchors)),
        _compute_gram_matrix(compute_anchor_kernel(clauses, anchors)),
    )
    rows, by_kind = compute_anchor_kernel(written, anchors), np.array(kinds)[:, None] == np.array(KINDS)
    odd = by_kind.any(1)
    groups = np.where(is_spliced, "spliced ", "") + np.where(odd, "odd", "ordinary")
    weights = np.array([_WEIGHTS[group] for group in groups], np.float32)
    heads = []
    for out in left_out:
        kept = np.concatenate([np.ones(len(sampled), bool), ~out[~is_spliced]])
        columns = []
        for regression_index, targets in enumerate([odd[:, None], np.column_stack([odd, by_kind])]):
            weight = (weights[:, regression_index] * ~out)[:, None]
            gram = (
                penalty
                + _WEIGHTS["real"][regression_index] * on_real
                + _WEIGHTS["clause"][regression_index] * on_clauses
            )
            gram += _compute_gram_matrix(rows * weight**0.5)
            moments = rows.T @ (weight * targets)
            columns.append(solve(gram[np.ix_(kept, kept)], moments[kept], assume_a="pos"))
        heads.append(KernelHead(anchors[kept], np.hstack(columns).astype(np.float32)))
    return heads


def _compute_gram_matrix(rows: Floats) -> Floats:
    return np.asarray(rows.T @ rows)
