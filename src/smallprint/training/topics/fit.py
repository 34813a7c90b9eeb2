"""Fitting the topic model: two ridge regressions."""

from collections import Counter
from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy.linalg import cho_factor, cho_solve
from scipy.sparse import csr_matrix
from sklearn.linear_model import Ridge
from sklearn.preprocessing import normalize

from smallprint.annotations.clauses import Labels
from smallprint.encoder.types import Floats
from smallprint.models.kernel import ClauseProjection, KernelClassifier, compute_kernel, normalize_rows
from smallprint.models.topics.model import LEVEL_1, OUTPUTS, TopicModel
from smallprint.models.topics.ngrams import NgramModel, hash_ngrams
from smallprint.models.topics.selection import NO_TOPIC
from smallprint.taxonomy.topics import SUBTOPICS, TOPICS, get_parent_topic
from smallprint.training.topics.corpora import SECTOR_TOPICS
from smallprint.training.topics.examples import TopicExample

_CLAUSE_AXES = 176
_HEADING_AXES = 64
_KERNEL_ALPHA = 0.3
_NGRAM_ALPHA = 0.7
_MAX_NGRAM_COUNT = 36_000
_MIN_CLAUSE_COUNT = 3
_SMOOTHING = 5
_MAX_SECTOR_SUPPORT_COUNT = 5_000
_SECTOR_OVERSAMPLING = 4
_PARENT_TOPICS = frozenset(map(get_parent_topic, SUBTOPICS))


def fit_topics(examples: Sequence[TopicExample]) -> TopicModel:
    """Fit the n-gram model on all `examples`, and the kernel on a sample of them."""
    support = select_support_examples(examples, _MAX_SECTOR_SUPPORT_COUNT)
    inputs = [example.reading for example in support]
    projection = ClauseProjection(
        clause=_fit_axes([clause.vector for clause in inputs], _CLAUSE_AXES),
        heading=_fit_axes([clause.heading_vector for clause in inputs if clause.heading], _HEADING_AXES),
    )
    classifier = _fit_kernel(support, projection.project_clauses(inputs), _build_targets(support))
    return TopicModel(projection, classifier, _fit_ngram_model(examples, _build_targets(examples)))


def select_support_examples(examples: Sequence[TopicExample], max_sector_count: int) -> list[TopicExample]:
    """Return at most `max_sector_count` clauses of the sector contracts, and all other `examples`.

    The model file and the inference time grow with each support vector. The sample is drawn in rounds of one
    clause per company and label set, so that rare topics and short contracts are kept.
    """
    rows = [row for row, example in enumerate(examples) if example.is_sector_contract]
    stratum_sizes: Counter[tuple[str, Labels]] = Counter()
    ranks = {}
    for row in np.random.default_rng(0).permutation(rows).tolist():
        stratum = (examples[row].owner, examples[row].labels)
        stratum_sizes[stratum] += 1
        is_sector_topic = not SECTOR_TOPICS.isdisjoint(examples[row].labels)
        ranks[row] = stratum_sizes[stratum] / (_SECTOR_OVERSAMPLING if is_sector_topic else 1)
    excluded_rows = set(sorted(ranks, key=ranks.__getitem__)[max_sector_count:])
    return [example for row, example in enumerate(examples) if row not in excluded_rows]


def iter_annotated_blocks(examples: Sequence[TopicExample]) -> Iterator[tuple[list[int], list[int]]]:
    """Yield the indices into `examples` and into `OUTPUTS` of each block of annotated targets.

    Targets outside the blocks are unknown, not negative. A block without examples is skipped.
    """
    blocks = [
        (range(len(examples)), {NO_TOPIC, *TOPICS} - SECTOR_TOPICS),
        ([row for row, example in enumerate(examples) if example.is_sector_contract], SECTOR_TOPICS),
        ([row for row, example in enumerate(examples) if _has_annotated_subtopics(example)], SUBTOPICS),
    ]
    for rows, labels in blocks:
        if rows:
            yield list(rows), [column for column, label in enumerate(OUTPUTS) if label in labels]


def _has_annotated_subtopics(example: TopicExample) -> bool:
    """AGB-DE omits some subtopics, so its clauses count only if they have one."""
    required_labels = SUBTOPICS if example.shop_only else _PARENT_TOPICS
    return not example.is_sector_contract and any(label in required_labels for label in example.labels)


def _build_targets(examples: Sequence[TopicExample]) -> Floats:
    return np.array([[o in (e.labels or [NO_TOPIC]) for o in OUTPUTS] for e in examples], np.float32)


def _fit_axes(vectors: Sequence[Floats], count: int) -> NDArray[np.float16]:
    """Principal axes, half whitened so that the few largest do not drown the rest."""
    variances, axes = np.linalg.eigh(np.cov(vectors, rowvar=False))
    scaled = axes[:, -count:] * np.maximum(variances[-count:], 1e-6) ** -0.25
    return np.vstack([np.mean(vectors, axis=0), scaled.T]).astype(np.float16)


def _fit_kernel(examples: Sequence[TopicExample], points: Floats, targets: Floats) -> KernelClassifier:
    support = _quantize_columns(points.T)[0].T
    points = normalize_rows(support.astype(np.float32))
    weights, bias = np.zeros_like(targets), np.zeros(len(OUTPUTS), np.float32)
    for rows, columns in iter_annotated_blocks(examples):
        block = np.ix_(rows, columns)
        kernel = compute_kernel(points[rows], points[rows])
        kernel[np.diag_indices(len(rows))] += _KERNEL_ALPHA
        bias[columns] = targets[block].mean(0)
        factor = cho_factor(kernel.T, overwrite_a=True)
        weights[block] = cho_solve(factor, targets[block] - bias[columns])
    return KernelClassifier(support, weights.astype(np.float16), bias)


def _fit_ngram_model(examples: Sequence[TopicExample], targets: Floats) -> NgramModel:
    ngrams = [hash_ngrams(example.reading) for example in examples]
    seen, indices, counts = np.unique(np.concatenate(ngrams), return_inverse=True, return_counts=True)
    present = csr_matrix((np.ones(len(indices), np.float32), indices, np.cumsum([0, *map(len, ngrams)])))
    common = np.flatnonzero(counts >= _MIN_CLAUSE_COUNT)
    divergence = _compute_divergence(present[:, common], targets[:, LEVEL_1])
    best = np.sort(np.argsort(-divergence * counts[common], kind="stable")[:_MAX_NGRAM_COUNT])
    kept = common[best]
    importance = ((1 + np.log(len(ngrams) / counts[kept])) * np.sqrt(divergence[best])).astype(np.float16)
    matrix = normalize(present[:, kept].multiply(importance.astype(np.float32)).tocsr())

    weights, bias = np.zeros((len(kept), len(OUTPUTS)), np.float32), np.zeros(len(OUTPUTS), np.float32)
    for rows, columns in iter_annotated_blocks(examples):
        ridge = Ridge(_NGRAM_ALPHA, solver="sparse_cg", tol=0.01).fit(
            matrix[rows], targets[np.ix_(rows, columns)]
        )
        weights[:, columns], bias[columns] = ridge.coef_.T, ridge.intercept_
    return NgramModel(seen[kept], importance, *_quantize_columns(weights), bias)


def _compute_divergence(present: Any, targets: Floats) -> Floats:
    """For each run, how far the topics of its clauses are from those of all clauses (Kullback-Leibler)."""
    overall = (targets.sum(0) + 1) / (targets.sum(0) + 1).sum()
    shares = normalize(present.T @ targets + _SMOOTHING * overall, "l1")
    divergence: Floats = np.maximum((shares * np.log(shares / overall)).sum(1), 1e-4)
    return divergence


def _quantize_columns(table: Floats) -> tuple[NDArray[np.int8], Floats]:
    """With a scale for each column."""
    scale = np.maximum(np.abs(table).max(0), 1e-9) / 127
    return np.round(table / scale).astype(np.int8), scale
