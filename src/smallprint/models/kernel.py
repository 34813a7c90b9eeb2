"""An RBF kernel classifier over embeddings. It works in all the encoder's languages."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from smallprint.encoder.types import Floats, Weights
from smallprint.models.topics.clauses import ClauseInput
from smallprint.utils.arrays import compute_rbf_kernel

_HEADING_WEIGHT = 0.55
_GAMMA = 1.5
_BATCH_SIZE = 256  # Bounds the size of the kernel matrix.


@dataclass(frozen=True)
class ClauseProjection:
    """The principal axes of clause and heading embeddings. The first row of each array is the mean."""

    clause: NDArray[np.float16]
    heading: NDArray[np.float16]

    def project_clauses(self, inputs: Sequence[ClauseInput]) -> Floats:
        clauses = _project_vectors(np.array([clause.vector for clause in inputs]), self.clause)
        headings = _project_vectors(np.array([clause.heading_vector for clause in inputs]), self.heading)
        weights = np.array([[_HEADING_WEIGHT * bool(clause.heading)] for clause in inputs], np.float32)
        return normalize_rows(np.hstack([clauses, weights * headings]))

    def serialize(self) -> Weights:
        return {"clause": self.clause, "heading": self.heading}

    @classmethod
    def deserialize(cls, tensors: Weights) -> ClauseProjection:
        return cls(tensors["clause"], tensors["heading"])


@dataclass(frozen=True)
class KernelClassifier:
    support_vectors: NDArray[np.int8]
    """The support vectors, quantized. Only their directions count."""
    weights: NDArray[np.float16]
    """A row per support vector and a column per output. They nearly cancel, so int8 is too coarse."""
    bias: Floats

    def compute_margins(self, points: Floats) -> Floats:
        support, weights = (
            normalize_rows(self.support_vectors.astype(np.float32)),
            self.weights.astype(np.float32),
        )
        batches = (points[start : start + _BATCH_SIZE] for start in range(0, len(points), _BATCH_SIZE))
        scores: Floats = (
            np.vstack([compute_kernel(batch, support) @ weights for batch in batches]) + self.bias
        )
        return scores

    def serialize(self) -> Weights:
        return {"support": self.support_vectors, "weights": self.weights, "bias": self.bias}

    @classmethod
    def deserialize(cls, tensors: Weights) -> KernelClassifier:
        return cls(tensors["support"], tensors["weights"], tensors["bias"])


def compute_kernel(points: Floats, others: Floats) -> Floats:
    return compute_rbf_kernel(points, others, _GAMMA)


def normalize_rows(rows: Floats) -> Floats:
    """As `normalize_l2` up to rounding, but without a squared copy of `rows`, which may be large."""
    scaled: Floats = rows / np.sqrt(np.einsum("ij,ij->i", rows, rows) + 1e-12)[:, None]
    return scaled


def _project_vectors(vectors: Floats, axes: NDArray[np.float16]) -> Floats:
    return normalize_rows((vectors - axes[0]) @ axes[1:].astype(np.float32).T)
