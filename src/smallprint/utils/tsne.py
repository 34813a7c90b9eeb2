"""Two-dimensional layouts of vectors, for maps."""

import numpy as np
from numpy.typing import NDArray
from threadpoolctl import threadpool_limits

_MIN_TSNE_POINT_COUNT = 4


def compute_tsne(vectors: NDArray[np.float32], *, perplexity: float, seed: int = 0) -> NDArray[np.float32]:
    """Return x and y for each row of `vectors`. Equal rows get equal points.

    Up to three distinct rows get their first two columns, which is exact for principal components.
    """
    distinct, inverse = np.unique(vectors, axis=0, return_inverse=True)
    if len(distinct) < _MIN_TSNE_POINT_COUNT:
        return np.pad(vectors, ((0, 0), (0, 1)))[:, :2]
    from sklearn.manifold import TSNE

    perplexity = min(perplexity, (len(distinct) - 1) / 3)
    tsne = TSNE(perplexity=perplexity, max_iter=500, angle=0.7, random_state=seed)
    with threadpool_limits(1):  # The order of floating-point sums would depend on the thread count.
        return np.asarray(tsne.fit_transform(distinct))[inverse.ravel()]


def scale_to_unit_square(points: NDArray[np.float32], *, margin: float = 0.0) -> NDArray[np.float32]:
    """Scale each axis of `points` to span `margin` to 1 - `margin`. A constant axis becomes 0.5."""
    low, high = points.min(0), points.max(0)
    return np.asarray(0.5 + (1 - 2 * margin) * (points - (low + high) / 2) / (high - low + 1e-6))
