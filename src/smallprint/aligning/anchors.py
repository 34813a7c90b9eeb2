"""Anchors (identical sentences and mutual nearest neighbours), which limit the search and reveal moves."""

from collections import Counter, defaultdict, deque
from collections.abc import Iterable, Sequence
from typing import NamedTuple

import numpy as np
from rapidfuzz.distance import LCSseq

from smallprint.aligning.features import SentenceFeatures

_MIN_SIMILARITY = 0.3
_BATCH_SIZE = 256
_MAX_RUN_STEP = 4


_MIN_DISTINCTIVE_LETTERS = 60
"""Translations share numbers, names and addresses, in any order. A match this long is not accidental."""


class Anchor(NamedTuple):
    a: int
    b: int
    weight: float


def find_anchors(a: SentenceFeatures, b: SentenceFeatures) -> list[Anchor]:
    """Return the mutual nearest neighbours of `a` and `b`.

    All pairs are compared, in batches, which takes a few percent of the embedding time.
    """
    nearest = np.zeros(len(a), np.intp)
    row_maxima, column_maxima = np.zeros(len(a), np.float32), np.full(len(b), -np.inf, np.float32)
    offsets_a, offsets_b = (np.linspace(0, 0.05, len(side), dtype=np.float32) for side in (a, b))
    for start in range(0, len(a), _BATCH_SIZE):
        rows = slice(start, start + _BATCH_SIZE)
        similarity = a.embeddings[rows] @ b.embeddings.T
        similarity -= np.abs(offsets_a[rows, None] - offsets_b)  # Breaks ties between duplicates.
        nearest[rows], row_maxima[rows] = similarity.argmax(1), similarity.max(1)
        np.maximum(column_maxima, similarity.max(0), out=column_maxima)
    mutual = np.flatnonzero(
        (row_maxima >= column_maxima[nearest]) & (row_maxima > _MIN_SIMILARITY) & ~a.is_label
    )
    # Short sentences, such as headings, match by chance.
    weights = row_maxima**2 * np.minimum(np.minimum(a.lengths, b.lengths[nearest]) / 40, 1)
    return [Anchor(int(a.indices[i]), int(b.indices[nearest[i]]), float(weights[i])) for i in mutual]


def find_max_weight_chain(anchors: Sequence[Anchor]) -> list[Anchor]:
    """Return the maximum-weight subset of `anchors` that increases on both sides, by a Fenwick tree.

    The `a` indices of `anchors` must be distinct.
    """
    anchors = sorted(anchors)
    size = max((anchor.b for anchor in anchors), default=0) + 1
    tree = [(0.0, -1)] * (size + 1)

    def query_prefix_max(b: int) -> tuple[float, int]:
        best = (0.0, -1)
        while b:
            best, b = max(best, tree[b]), b & (b - 1)
        return best

    predecessors = []
    for index, anchor in enumerate(anchors):
        weight, last = query_prefix_max(anchor.b)
        predecessors.append(last)
        node = anchor.b + 1
        while node <= size:
            tree[node] = max(tree[node], (weight + anchor.weight, index))
            node += node & -node
    chain, last = [], query_prefix_max(size)[1]
    while last >= 0:
        chain.append(anchors[last])
        last = predecessors[last]
    return chain[::-1]


def group_runs(anchors: Iterable[Anchor]) -> list[list[Anchor]]:
    """Group `anchors` that are nearly consecutive on both sides. Runs are sorted by descending weight."""
    runs: list[list[Anchor]] = []
    for anchor in sorted(anchors):
        for run in reversed(runs[-_MAX_RUN_STEP:]):
            if anchor.a - run[-1].a <= _MAX_RUN_STEP and 0 < anchor.b - run[-1].b <= _MAX_RUN_STEP:
                run.append(anchor)
                break
        else:
            runs.append([anchor])
    return sorted(runs, key=sum_weights, reverse=True)


def sum_weights(run: Sequence[Anchor]) -> float:
    return sum(anchor.weight for anchor in run)


def are_revisions(a: Sequence[str], b: Sequence[str]) -> bool:
    """Return whether `a` and `b` share more than translations do: some prose, or most of their text."""
    shared = list((Counter(a) & Counter(b)).elements())
    prose = [text for text in shared if _count_letters(text) >= 10 and not text.istitle()]
    min_length = min(sum(map(len, a)), sum(map(len, b)))
    return sum(map(len, prose)) > 0.2 * min_length or sum(map(len, shared)) > 0.6 * min_length


def pair_identical(a: Sequence[str], b: Sequence[str], *, is_revision: bool) -> dict[int, int]:
    """Map indices in `a` to those of identical sentences in `b`, without the encoder.

    A bare number is paired only next to another pair.
    """
    pairs: dict[int, int] = {}
    paired: set[int] = set()

    def extend_match(i: int, j: int, step: int) -> None:
        while 0 <= i < len(a) and 0 <= j < len(b) and i not in pairs and j not in paired and a[i] == b[j]:
            pairs[i] = j
            paired.add(j)
            i, j = i + step, j + step

    min_letters = 1 if is_revision else _MIN_DISTINCTIVE_LETTERS
    shared = set(a) & set(b)
    text_ids = {
        text: n
        for n, text in enumerate(dict.fromkeys(a))
        if text in shared and _count_letters(text) >= min_letters
    }
    rows, columns = ([n for n, text in enumerate(side) if text in text_ids] for side in (a, b))
    edit_operations = LCSseq.editops([text_ids[a[i]] for i in rows], [text_ids[b[j]] for j in columns])
    for block in edit_operations.as_matching_blocks():
        pairs.update((rows[block.a + n], columns[block.b + n]) for n in range(block.size))
    paired.update(pairs.values())
    for i, j in [*pairs.items(), *([(-1, -1), (len(a), len(b))] if is_revision else [])]:
        extend_match(i + 1, j + 1, 1)
        extend_match(i - 1, j - 1, -1)

    # The remainder has moved. Rare sentences are paired first, and extend to their repeated neighbours.
    columns_by_text: defaultdict[str, deque[int]] = defaultdict(deque)
    for j in columns:
        columns_by_text[b[j]].append(j)
    for i in sorted(rows, key=lambda i: len(columns_by_text[a[i]])):
        candidates = columns_by_text[a[i]]
        while candidates and candidates[0] in paired:
            candidates.popleft()
        if candidates and i not in pairs:
            extend_match(i, candidates[0], 1)
            extend_match(i - 1, candidates[0] - 1, -1)
    return pairs


def _count_letters(text: str) -> int:
    return sum(map(str.isalpha, text))
