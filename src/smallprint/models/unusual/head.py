"""Scores a sentence's vector alone, by kernel regression over a few thousand anchor vectors."""

from dataclasses import dataclass

import numpy as np

from smallprint.encoder.types import Floats
from smallprint.models.unusual.neighbours import iter_blocks
from smallprint.utils.arrays import compute_rbf_kernel, normalize_l2

KINDS = ("irrelevant", "absurd", "predatory")
_GAMMA = 2


@dataclass(frozen=True)
class WhiteningProjection:
    """Shared vectors, centred on standard terms and partly whitened."""

    centre: Floats
    axes: Floats

    def project_vectors(self, vectors: Floats) -> Floats:
        return normalize_l2((vectors - self.centre) @ self.axes)


@dataclass(frozen=True)
class KernelHead:
    anchors: Floats
    weights: Floats
    """A row for each anchor. Columns: odd among real terms, odd among written sentences, then `KINDS`."""

    def __call__(self, points: Floats) -> Floats:
        return np.concatenate(
            [compute_anchor_kernel(points[b], self.anchors) @ self.weights for b in iter_blocks(len(points))]
        )


def compute_anchor_kernel(points: Floats, anchors: Floats) -> Floats:
    return compute_rbf_kernel(points, anchors, _GAMMA)
