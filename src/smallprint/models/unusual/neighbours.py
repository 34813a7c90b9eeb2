"""Nearest-neighbour features of a document's sentences. Vectors here have unit length."""

from collections.abc import Iterator
from itertools import product

import numpy as np

from smallprint.encoder.types import Floats

_BLOCK_SIZE = 512
_WINDOW_SIZE = 512  # Sentences compared with on each side of a block: a fixed number keeps the time linear.
_NEIGHBOUR_COUNT = 10
_ADJACENT_COUNT = 3
_DUPLICATE_THRESHOLD = 0.97


def iter_blocks(count: int) -> Iterator[slice]:
    return (slice(start, min(start + _BLOCK_SIZE, count)) for start in range(0, count, _BLOCK_SIZE))


def compute_max_similarity(vectors: Floats, others: Floats) -> Floats:
    """Each vector's similarity to the most similar of `others`."""
    best = np.full(len(vectors), -1, np.float32)
    for rows, columns in product(iter_blocks(len(vectors)), iter_blocks(len(others))):
        best[rows] = np.maximum(best[rows], (vectors[rows] @ others[columns].T).max(1))
    return best


def compute_isolation_features(vectors: Floats) -> Floats:
    """Columns: similarity to the nearest sentence, to the nearest ten, to those beside it, and to all.

    The last column is how much denser it is around those ten, as in the local outlier factor.
    """
    count = len(vectors)
    nearest = np.zeros((count, _NEIGHBOUR_COUNT), np.intp)
    similarity = np.zeros((count, _NEIGHBOUR_COUNT), np.float32)
    adjacent = np.zeros(count, np.float32)
    for block in iter_blocks(count):
        first = max(block.start - _WINDOW_SIZE, 0)
        similarities = vectors[block] @ vectors[first : block.stop + _WINDOW_SIZE].T
        similarities[similarities > _DUPLICATE_THRESHOLD] = (
            0  # Saying an odd thing twice does not make it usual.
        )
        rows = np.arange(len(similarities))[:, None]
        adjacent_columns = rows + block.start - first + np.arange(-_ADJACENT_COUNT, _ADJACENT_COUNT + 1)
        adjacent[block] = similarities[rows, adjacent_columns.clip(0, similarities.shape[1] - 1)].max(1)
        kept = min(_NEIGHBOUR_COUNT, similarities.shape[1])
        columns = np.argpartition(similarities, -kept)[:, -kept:]
        nearest[block, :kept], similarity[block, :kept] = columns + first, similarities[rows, columns]
    density = similarity.mean(1)
    return np.column_stack(
        [similarity.max(1), density, adjacent, vectors @ vectors.mean(0), density[nearest].mean(1) - density]
    )
