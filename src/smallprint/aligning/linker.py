"""Alignment of the non-identical sentences: first the monotonic segments, then the moved ones."""

from bisect import bisect_left
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import pairwise
from statistics import median

import numpy as np

from smallprint.aligning.anchors import Anchor, find_anchors, find_max_weight_chain, group_runs, sum_weights
from smallprint.aligning.features import IndexArray, SentenceFeatures
from smallprint.aligning.lattice import SHAPES, Band, Float64Array, compute_posteriors, decode_viterbi
from smallprint.aligning.links import Link
from smallprint.aligning.scoring import get_settings, rescore_merges, score_links
from smallprint.encoder.types import Floats

_MOVED_SECTION_WEIGHT = 1.2
"""An out-of-order anchor run of this weight is a moved section, whatever else its sentences match."""
_MIN_MOVED_WEIGHT = 0.4
"""Lighter runs, down to this weight, are moved only if the monotonic pass leaves them unaligned."""
_MOVED_SECTION_PADDING = 4
"""The number of sentences by which a moved section may extend beyond its anchors."""
_RESCORING_WEIGHT = 15


class _SentencePool:
    """The sentences of one text that are not yet linked."""

    def __init__(self, side: SentenceFeatures, unaligned_probabilities: Float64Array) -> None:
        self._side, self._unaligned_probabilities = side, unaligned_probabilities
        self.available = np.zeros(len(unaligned_probabilities), bool)
        self.available[side.indices] = True

    def select_between(self, before: int, after: int) -> SentenceFeatures:
        return self._side[
            self._side.find_rows(before + 1 + np.flatnonzero(self.available[before + 1 : after]))
        ]

    def select_around(self, first: int, last: int) -> SentenceFeatures:
        before, after = first - 1, last + 1
        while before >= max(first - _MOVED_SECTION_PADDING, 0) and self.available[before]:
            before -= 1
        while after < min(last + 1 + _MOVED_SECTION_PADDING, len(self.available)) and self.available[after]:
            after += 1
        return self.select_between(before, after)

    def apply_posteriors(
        self, segment: SentenceFeatures, ends: IndexArray, sizes: IndexArray, posteriors: Floats
    ) -> None:
        linked = np.zeros(len(segment))
        for shape, size in enumerate(sizes):
            end_posteriors = np.bincount(ends, posteriors[:, shape], len(segment) + 1)
            linked += np.convolve(end_posteriors, np.ones(size))[size:]
        self._unaligned_probabilities[segment.indices] *= np.clip(1 - linked, 0, 1)


class Linker:
    def __init__(
        self,
        a: SentenceFeatures,
        b: SentenceFeatures,
        unaligned_probabilities: tuple[Float64Array, Float64Array],
        *,
        is_revision: bool,
    ) -> None:
        """`unaligned_probabilities` is updated in place: P(no counterpart) for each sentence of each text."""
        self._anchors = find_anchors(a, b)
        self._nearest = {(anchor.a, anchor.b) for anchor in self._anchors}
        self._a, self._b = (
            _SentencePool(a, unaligned_probabilities[0]),
            _SentencePool(rescale_lengths(a, b, self._anchors), unaligned_probabilities[1]),
        )
        self._settings = get_settings(dimension=a.embeddings.shape[1])
        self._is_revision = is_revision

    def find_links(self, identical: Sequence[Anchor]) -> Iterator[Link]:
        a, b, fixed = self._a, self._b, set(identical)
        chain = find_max_weight_chain([*fixed, *self._anchors])
        off_chain = fixed.union(self._anchors).difference(chain)

        reserved_a, reserved_b = np.zeros_like(a.available), np.zeros_like(b.available)
        for run in group_runs(off_chain):
            if sum_weights(run) >= _MOVED_SECTION_WEIGHT:
                reserved_a[run[0].a : run[-1].a + 1] = reserved_b[run[0].b : run[-1].b + 1] = True
        for anchor in chain:
            reserved_a[anchor.a] = reserved_b[anchor.b] = False
        reserved_a &= a.available
        reserved_b &= b.available

        a.available[reserved_a] = b.available[reserved_b] = False
        boundaries = [
            Anchor(-1, -1, 0),
            *filter(fixed.__contains__, chain),
            Anchor(len(a.available), len(b.available), 0),
        ]
        for first, last in pairwise(boundaries):
            if last.a > first.a + 1 and last.b > first.b + 1:
                anchors = chain[bisect_left(chain, (first.a + 1,)) : bisect_left(chain, (last.a,))]
                yield from self._align_segment(
                    a.select_between(first.a, last.a), b.select_between(first.b, last.b), anchors
                )
        a.available[reserved_a] = b.available[reserved_b] = True

        unused = {anchor for anchor in self._anchors if a.available[anchor.a] and b.available[anchor.b]}
        for run in group_runs(unused | (off_chain & fixed)):
            run = [
                anchor
                for anchor in run
                if anchor in fixed or (a.available[anchor.a] and b.available[anchor.b])
            ]
            if sum_weights(run) >= _MIN_MOVED_WEIGHT:
                segments = a.select_around(run[0].a, run[-1].a), b.select_around(run[0].b, run[-1].b)
                yield from self._align_segment(*segments, run, moved=True)

    def _align_segment(
        self, a: SentenceFeatures, b: SentenceFeatures, anchors: Sequence[Anchor], *, moved: bool = False
    ) -> Iterator[Link]:
        if not (len(a) and len(b)):
            return
        settings = self._settings
        # Between revisions, a sentence is about as often added or removed as reworded.
        gap_score = settings.weights["gap"] * (0.6 if self._is_revision else 1)
        if self._is_revision or moved:
            min_similarity = settings.min_revision_similarity
        else:
            is_translation = sum_weights(anchors) > 1 + 0.05 * min(len(a), len(b))
            min_similarity = (
                settings.min_translation_similarity if is_translation else settings.min_similarity
            )
        band = build_band(a, b, anchors)
        scores = score_links(a, b, band, {**settings.weights, "gap": gap_score}, min_similarity)
        posteriors, _ = compute_posteriors(band, scores, gap_score)
        if gains := rescore_merges(a, b, band, posteriors, settings.rescoring_budget):
            for link, gain in gains.items():
                scores[link] += _RESCORING_WEIGHT * gain
            posteriors, _ = compute_posteriors(band, scores, gap_score)
        self._a.apply_posteriors(a, band.rows, SHAPES[:, 0], posteriors)
        self._b.apply_posteriors(b, band.columns, SHAPES[:, 1], posteriors)
        for cell, shape in decode_viterbi(band, scores, gap_score):
            (size_a, size_b), i, j = SHAPES[shape], band.rows[cell], band.columns[cell]
            rows, columns = a.indices[i - size_a : i], b.indices[j - size_b : j]
            self._a.available[rows] = self._b.available[columns] = False
            confidence = round(float(posteriors[cell, shape]), 3)
            yield from self._split_transposition(
                Link(tuple(rows.tolist()), tuple(columns.tolist()), confidence)
            )

    def _split_transposition(self, link: Link) -> list[Link]:
        """Split a 2-2 `link` into two 1-1 links if it is a pair of transposed neighbours."""
        if len(link.a) == len(link.b) == 2:
            transposed = list(zip(link.a, reversed(link.b), strict=True))
            if self._nearest.issuperset(transposed):
                return [Link((i,), (j,), link.confidence) for i, j in transposed]
        return [link]


def build_band(a: SentenceFeatures, b: SentenceFeatures, chain: Sequence[Anchor]) -> Band:
    rows, columns = _find_anchor_rows(a, b, chain)
    inside = (rows < len(a)) & (columns < len(b))
    return Band.from_anchors(rows[inside], columns[inside], len(a), len(b))


def rescale_lengths(a: SentenceFeatures, b: SentenceFeatures, anchors: Sequence[Anchor]) -> SentenceFeatures:
    """Return `b` with its lengths on the scale of `a`, since languages differ in character count."""
    rows, columns = _find_anchor_rows(a, b, anchors)
    ratio = median([*(a.lengths[rows] / b.lengths[columns]).tolist(), 1, 1, 1])
    return replace(b, lengths=b.lengths * np.float32(ratio))


def _find_anchor_rows(
    a: SentenceFeatures, b: SentenceFeatures, anchors: Sequence[Anchor]
) -> tuple[IndexArray, IndexArray]:
    return a.find_rows([anchor.a for anchor in anchors]), b.find_rows([anchor.b for anchor in anchors])
