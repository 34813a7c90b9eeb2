"""Link scoring: a linear model over cheap features of two sentence windows, and optional rescoring.

A window's vector is the sum of its sentence vectors, so the dot product of two windows is a rectangle sum
over the sentence dot products. Only rescoring embeds whole windows.
"""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from smallprint.aligning.features import COLON, NO_TERMINATOR, IndexArray, SentenceFeatures
from smallprint.aligning.lattice import SHAPES, Band, Float64Array
from smallprint.encoder.types import Floats
from smallprint.utils.arrays import normalize_l2

type LinkFeatures = dict[str, NDArray[Any]]

_CHUNK_SIZE = 2048
_SIZES_A, _SIZES_B = SHAPES.T
_MAX_WINDOW_SIZE = int(SHAPES.max())


_MIN_UNCERTAINTY = 0.02
type _WindowRange = tuple[int, int]


def score_links(
    a: SentenceFeatures, b: SentenceFeatures, band: Band, weights: Mapping[str, float], min_similarity: float
) -> Floats:
    """Return the log odds of each link against no link, indexed by end cell and shape.

    `weights` are fitted on translations, where position is most of the evidence. For other texts, a link also
    needs a similarity above `min_similarity`.
    """
    scores = np.empty((band.size, len(SHAPES)), np.float32)
    for cells, features, is_valid in iter_link_features(a, b, band):
        score = sum(weights[name] * feature for name, feature in features.items())
        margin = (
            features["embedding_cosine"]
            + features["ngram_overlap"] / 2
            + features["both_labels"]
            - min_similarity
        )
        score = np.where(margin < 0.15, np.minimum(score, weights["gap"] + 25 * margin), score)
        scores[cells] = np.where(is_valid, score, -np.inf)
    return scores


def iter_link_features(
    a: SentenceFeatures, b: SentenceFeatures, band: Band
) -> Iterator[tuple[slice, LinkFeatures, NDArray[np.bool_]]]:
    """Yield chunks of `band`: the cells, each feature by cell and shape, and a mask of valid links."""
    for start in range(0, band.size, _CHUNK_SIZE):
        cells = slice(start, start + _CHUNK_SIZE)
        first, second = (
            _SentenceWindows(a, band.rows[cells], _SIZES_A),
            _SentenceWindows(b, band.columns[cells], _SIZES_B),
        )
        yield cells, _compute_link_features(first, second), first.is_contiguous & second.is_contiguous


class _SentenceWindows:
    """The sentence windows of `side` that end at `ends`: one row per end, one column per shape."""

    def __init__(self, side: SentenceFeatures, ends: IndexArray, sizes: IndexArray) -> None:
        offset = max(int(ends.min()) - _MAX_WINDOW_SIZE, 0)
        self.side = side[offset : max(int(ends.max()), 1)]
        self.end = np.maximum(ends - offset, 1)[:, None]
        self.start = np.maximum(self.end - sizes, 0)
        self.is_contiguous = self.side.indices[self.end - 1] - self.side.indices[self.start] == sizes - 1

    def sum_values(self, values: ArrayLike, skip_first: int = 0, skip_last: int = 0) -> Float64Array:
        prefix_sums: Float64Array = np.r_[0.0, np.cumsum(values, dtype=float)]
        return np.asarray(prefix_sums[self.end - skip_last] - prefix_sums[self.start + skip_first])


class _WindowSimilarity(NamedTuple):
    product: Float64Array
    cosine: Float64Array
    distance: Float64Array
    """The log of one plus the squared Euclidean distance."""


def _compare_windows(
    a: _SentenceWindows,
    b: _SentenceWindows,
    get_vectors: Callable[[SentenceFeatures], Floats],
    smoothing: float,
) -> _WindowSimilarity:
    """Compare the windows' summed vectors. `smoothing` lowers the cosine of nearly empty windows."""
    first, second = get_vectors(a.side), get_vectors(b.side)
    prefix_sums = np.zeros((len(first) + 1, len(second) + 1))
    prefix_sums[1:, 1:] = (first @ second.T).cumsum(0, dtype=float).cumsum(1)
    product = (
        prefix_sums[a.end, b.end]
        - prefix_sums[a.start, b.end]
        - prefix_sums[a.end, b.start]
        + prefix_sums[a.start, b.start]
    )
    squared_norms_a, squared_norms_b = (
        _compute_squared_norms(first)[a.end, _SIZES_A],
        _compute_squared_norms(second)[b.end, _SIZES_B],
    )
    return _WindowSimilarity(
        product=product,
        cosine=product / np.sqrt((squared_norms_a + smoothing) * (squared_norms_b + smoothing)),
        distance=np.log1p(np.maximum(squared_norms_a + squared_norms_b - 2 * product, 0)),
    )


def _compute_squared_norms(vectors: Floats) -> Float64Array:
    """Return the squared norm of each window sum of `vectors`, indexed by end and size."""
    table, window = np.zeros((len(vectors) + 1, _MAX_WINDOW_SIZE + 1)), vectors.copy()
    for size in range(1, _MAX_WINDOW_SIZE + 1):
        table[1:, size] = np.einsum("ij,ij->i", window, window)
        window[size:] += vectors[:-size]
    return table


def _compute_link_features(a: _SentenceWindows, b: _SentenceWindows) -> LinkFeatures:
    semantic = _compare_windows(a, b, lambda side: side.weighted_embeddings, 1e-6)
    ngrams = _compare_windows(a, b, lambda side: side.ngrams, 2.0)
    symbols = _compare_windows(a, b, lambda side: side.symbols, 0.5)
    length_a, length_b = a.sum_values(a.side.lengths), b.sum_values(b.side.lengths)
    extra_count = _SIZES_A + _SIZES_B - 2
    terminator_a, terminator_b = a.side.terminators[a.end - 1], b.side.terminators[b.end - 1]

    def sum_both_sides(
        get_values: Callable[[SentenceFeatures], ArrayLike], skip_first: int = 0, skip_last: int = 0
    ) -> Float64Array:
        return a.sum_values(get_values(a.side), skip_first, skip_last) + b.sum_values(
            get_values(b.side), skip_first, skip_last
        )

    return {
        "bias": np.ones(1),
        "merged": extra_count > 0,
        "extra_sentences": extra_count,
        "many_to_many": np.minimum(_SIZES_A, _SIZES_B) - 1,
        "log_length": np.log((length_a + length_b) / 160),
        "embedding_cosine": semantic.cosine,
        "ngram_overlap": ngrams.product / np.sqrt(length_a * length_b),
        "ngram_distance": ngrams.distance,
        "symbol_cosine": symbols.cosine,
        "symbol_distance": symbols.distance,
        "length_difference": np.log1p((length_a - length_b) ** 2 / (length_a + length_b) / 2),
        "same_terminator": terminator_a == terminator_b,
        "one_unterminated": (terminator_a == NO_TERMINATOR) != (terminator_b == NO_TERMINATOR),
        "merge_at_colon_or_comma": sum_both_sides(lambda side: side.terminators >= COLON, skip_last=1),
        "merge_unterminated": sum_both_sides(
            lambda side: (side.terminators == NO_TERMINATOR) & ~side.is_label, skip_last=1
        ),
        "merge_fragments": sum_both_sides(lambda side: np.exp(-side.lengths / 15) * ~side.is_label)
        * (extra_count > 0),
        "both_labels": a.side.is_label[a.end - 1] & b.side.is_label[b.end - 1] & (extra_count == 0),
        "merge_label": sum_both_sides(lambda side: side.is_label, skip_last=1),
        "ends_with_label": (a.side.is_label[a.end - 1] | b.side.is_label[b.end - 1]) & (extra_count > 0),
    }


def rescore_merges(
    a: SentenceFeatures, b: SentenceFeatures, band: Band, posteriors: Floats, budget: float
) -> dict[tuple[int, int], float]:
    """Return, by (cell, shape), the similarity that a merge gains when each side is embedded as one text.

    The most uncertain links go first, until `budget` times the length of both texts has been embedded.
    """
    cells, shapes = np.nonzero((posteriors > _MIN_UNCERTAINTY) & (posteriors < 1 - _MIN_UNCERTAINTY))
    order = np.argsort(np.abs(posteriors[cells, shapes] - 0.5), kind="stable")
    remaining_budget = budget * float(a.lengths.sum() + b.lengths.sum())
    selected: dict[tuple[int, int], tuple[_WindowRange, _WindowRange]] = {}
    for cell, shape in zip(cells[order].tolist(), shapes[order].tolist(), strict=True):
        (size_a, size_b), i, j = SHAPES[shape], band.rows[cell], band.columns[cell]
        remaining_budget -= (size_a > 1) * a.lengths[i - size_a : i].sum() + (size_b > 1) * b.lengths[
            j - size_b : j
        ].sum()
        if remaining_budget < 0:
            break
        if size_a + size_b > 2:
            selected[cell, shape] = (i - size_a, i), (j - size_b, j)
    if not selected:
        return {}
    windows_a, windows_b = zip(*selected.values(), strict=True)
    (joined_a, summed_a), (joined_b, summed_b) = _embed_windows(a, windows_a), _embed_windows(b, windows_b)
    return dict(zip(selected, (joined_a * joined_b - summed_a * summed_b).sum(1).tolist(), strict=True))


def _embed_windows(side: SentenceFeatures, windows: tuple[_WindowRange, ...]) -> tuple[Floats, Floats]:
    """Return two vectors per window: the embedding of its joined text, and the sum of its sentences'."""
    segments = [side[start:end] for start, end in windows]
    summed = normalize_l2(np.array([segment.weighted_embeddings.sum(0) for segment in segments]))
    joined = summed.copy()
    if merged := [n for n, segment in enumerate(segments) if len(segment) > 1]:
        joined[merged] = side.embed([" ".join(segments[n].texts) for n in merged])
    return joined, summed


@dataclass(frozen=True)
class AlignerSettings:
    weights: Mapping[str, float]
    """The weight of each link feature, and the gap score. `benchmarks.align_fit` prints them."""
    min_translation_similarity: float
    """For links in a translation, where position is strong evidence."""
    min_similarity: float
    """For links in texts too short or too different for position to be evidence."""
    min_revision_similarity: float
    """For reworded or moved sentences."""
    rescoring_budget: float
    """The extra text to embed for uncertain merges, as a fraction of the total length."""


# Each weight for the default encoder, and for LaBSE.
_WEIGHTS = {
    "bias": (3.1, 2.03),
    "merged": (-1.43, -1.12),
    "extra_sentences": (-0.73, -0.73),
    "many_to_many": (-0.06, 0.32),
    "log_length": (2.74, 2.35),
    "embedding_cosine": (8.35, 9.95),
    "ngram_overlap": (-1.65, -1.24),
    "ngram_distance": (-2.7, -2.58),
    "symbol_cosine": (1.83, 1.89),
    "symbol_distance": (-2.54, -2.35),
    "length_difference": (-1.63, -1.66),
    "same_terminator": (0.95, 1.01),
    "one_unterminated": (-2.35, -2.28),
    "merge_at_colon_or_comma": (1.22, 1.41),
    "merge_unterminated": (-1.97, -1.87),
    "merge_fragments": (-2.27, -2.59),
    "both_labels": (6.0, 6.0),
    "merge_label": (2.0, 2.0),
    "ends_with_label": (-4.0, -4.0),
    "gap": (-4.15, -4.11),
}
# Rescoring gains nothing with the default encoder.
_DEFAULT_SETTINGS = AlignerSettings(
    {name: pair[0] for name, pair in _WEIGHTS.items()},
    min_translation_similarity=0.1,
    min_similarity=0.22,
    min_revision_similarity=0.42,
    rescoring_budget=0,
)
_LABSE_SETTINGS = AlignerSettings(
    {name: pair[1] for name, pair in _WEIGHTS.items()},
    min_translation_similarity=0.15,
    min_similarity=0.35,
    min_revision_similarity=0.5,
    rescoring_budget=0.4,
)


def get_settings(*, dimension: int) -> AlignerSettings:
    """Return the settings of the encoder whose embeddings have `dimension`, which identifies it."""
    return _LABSE_SETTINGS if dimension == 768 else _DEFAULT_SETTINGS
