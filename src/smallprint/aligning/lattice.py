"""The alignment lattice: Viterbi decoding and forward-backward posteriors in a band.

Cell (i, j) is the state after i sentences of one text and j of the other. A path consists of links and gaps.
A gap has a constant score whatever it skips on either side, so a missing section is cheap.
"""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from smallprint.aligning.features import IndexArray
from smallprint.encoder.types import Floats

type Float64Array = NDArray[np.float64]

SHAPES = np.array([(p, q) for p in range(1, 6) for q in range(1, 6) if p + q <= 6])
"""The sentence counts that a link can have on each side."""

_BAND_RADIUS, _BAND_PADDING, _MAX_WRONG_ANCHORS = 14, 3, 2


class Band:
    """The searched cells, numbered in row-major order: row i has the columns in range(low[i], high[i])."""

    def __init__(self, low: IndexArray, high: IndexArray) -> None:
        self.low, self.high = low, high
        self.starts = np.concatenate([[0], np.cumsum(high - low)])
        self.size = int(self.starts[-1])
        self.rows = np.repeat(np.arange(len(low)), high - low)
        self.columns = np.arange(self.size) - (self.starts[:-1] - low)[self.rows]
        self.origins = np.empty((self.size, len(SHAPES)), np.int32)
        """The start cell of each link, by end cell and shape; `size` if outside the band."""
        for shape, (size_a, size_b) in enumerate(SHAPES):
            i, j = np.maximum(self.rows - size_a, 0), self.columns - size_b
            inside = (self.rows >= size_a) & (low[i] <= j) & (j < high[i])
            self.origins[:, shape] = np.where(inside, self.starts[i] + j - low[i], self.size)

    @classmethod
    def from_anchors(cls, rows: IndexArray, columns: IndexArray, height: int, width: int) -> Band:
        """Return a band of linear size around a monotonic anchor chain, tolerating a few wrong anchors."""
        row_centres, column_centres = np.r_[0, rows + 0.5, height], np.r_[0, columns + 0.5, width]
        i = np.arange(height + 1)
        following = np.searchsorted(row_centres, i)
        low = np.maximum(
            column_centres.take(following - 1 - _MAX_WRONG_ANCHORS, mode="clip"),
            np.interp(i - _BAND_RADIUS, row_centres, column_centres) - _BAND_RADIUS,
        )
        high = np.minimum(
            column_centres.take(following + _MAX_WRONG_ANCHORS, mode="clip"),
            np.interp(i + _BAND_RADIUS, row_centres, column_centres) + _BAND_RADIUS,
        )
        return cls(
            np.maximum(low.astype(int) - _BAND_PADDING, 0),
            np.minimum(high.astype(int) + _BAND_PADDING, width) + 1,
        )

    def reverse_axes(self) -> Band:
        return Band(self.high[-1] - self.high[::-1], self.high[-1] - self.low[::-1])


@dataclass(frozen=True)
class ForwardScores:
    """Scores of the paths from the first cell to each cell."""

    after_link: Float64Array
    """Paths that end in a link."""
    total: Float64Array
    """Paths that end in a link or a gap."""


def run_forward_pass(band: Band, scores: Floats, gap_score: float, combine: np.ufunc) -> ForwardScores:
    """Accumulate path scores. `combine` is `maximum` for Viterbi, `logaddexp` for the forward algorithm."""
    after_link, total = np.full((2, band.size + 1), -np.inf)
    # By column, the paths that ended in a link above and to the left: a gap can start at any of them.
    gap_sources, filled_count = np.full(band.high[-1], -np.inf), 1
    starts = band.starts.tolist()
    for i, (low, high) in enumerate(zip(band.low.tolist(), band.high.tolist(), strict=True)):
        row = slice(starts[i], starts[i + 1])
        after_link[row] = combine.reduce(total[band.origins[row]] + scores[row], axis=1)
        after_link[0] = 0
        gap_sources[filled_count:high], filled_count = gap_sources[filled_count - 1], high
        combine(gap_sources[low:high], combine.accumulate(after_link[row]), out=gap_sources[low:high])
        total[row] = combine(after_link[row], gap_sources[low:high] + gap_score)
    return ForwardScores(after_link[:-1], total[:-1])


def compute_posteriors(band: Band, scores: Floats, gap_score: float) -> tuple[Floats, float]:
    """Return link posteriors and the log partition function for `scores`, by forward-backward."""
    forward = np.append(run_forward_pass(band, scores, gap_score, np.logaddexp).total, -np.inf)
    mirrored = np.full((band.size + 1, len(SHAPES)), -np.inf, np.float32)
    np.put_along_axis(mirrored, band.origins, scores, axis=0)
    backward = run_forward_pass(band.reverse_axes(), mirrored[-2::-1], gap_score, np.logaddexp).total[::-1]
    log_partition, posteriors = float(backward[0]), mirrored[:-1]
    for shape in range(len(SHAPES)):
        posteriors[:, shape] = np.exp(
            forward[band.origins[:, shape]] + scores[:, shape] + backward - log_partition
        )
    return posteriors, log_partition


def decode_viterbi(band: Band, scores: Floats, gap_score: float) -> Iterator[tuple[int, int]]:
    """Yield the links of the best path from last to first, each as (end cell, shape)."""
    viterbi = run_forward_pass(band, scores, gap_score, np.maximum)
    total = np.append(viterbi.total, -np.inf)
    cell = band.size - 1
    while cell:
        if viterbi.after_link[cell] < total[cell]:
            cell = _find_gap_start(band, viterbi, cell, gap_score)
        if cell:
            shape = int(np.argmax(total[band.origins[cell]] + scores[cell]))
            yield cell, shape
            cell = int(band.origins[cell, shape])


def _find_gap_start(band: Band, viterbi: ForwardScores, end: int, gap_score: float) -> int:
    """Return the best cell above and to the left of `end`, searching backwards in doubling windows."""
    window_size = 256
    while True:
        cells = slice(max(end - window_size, 0), end)
        matches = (viterbi.after_link[cells] + gap_score == viterbi.total[end]) & (
            band.columns[cells] <= band.columns[end]
        )
        if matches.any():
            return int(cells.start + np.flatnonzero(matches)[-1])
        window_size *= 2
