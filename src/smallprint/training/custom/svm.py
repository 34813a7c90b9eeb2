"""Fits two support vector machines per output: an RBF one on embeddings, and a linear one on words."""

from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_matrix, vstack
from sklearn import config_context
from sklearn.svm import SVC

from smallprint.encoder.types import HIDDEN_SIZE, Floats
from smallprint.models.detector import EncodedPassages, PassageProjection
from smallprint.models.kernel import KernelClassifier, compute_kernel, normalize_rows
from smallprint.models.lexical import LexicalModel
from smallprint.training.lexical import create_lexical_svm, vectorize_texts

type Mask = NDArray[np.bool_]

_KERNEL_C = 4
_LEXICAL_C = 0.3
_SMALL_CORPUS_SIZE = 2000  # Sentences. Below this, every word counts, and each sentence weighs more.
_KERNEL_SIZE_RANGE = (4000, 7000)  # The kernel's time and memory grow with the square of this.
_OUTLIER_WEIGHT = 30  # The sample weight of the synthetic out-of-distribution negative.
_DUPLICATE_THRESHOLD = 0.7  # A kernel value.
_HARD_NEGATIVE_SHARE = 0.75
_BATCH_SIZE = 4096


class SvmTrainer:
    """Precomputes the kernel matrix and the lexical features, for fitting on several subsets of the rows."""

    def __init__(self, encoded: EncodedPassages, targets: Floats) -> None:
        """`targets` has 0 or 1 for each passage and output, or NaN where the output is masked."""
        self.projection, self._targets = _fit_projection(encoded.states), targets
        chunks = np.array_split(np.arange(len(targets)), 1 + len(targets) // _BATCH_SIZE)
        self._points = np.vstack([self.projection.project_passages(encoded[rows]) for rows in chunks])
        self._kernel_rows = _select_kernel_rows(self._points[:, :HIDDEN_SIZE], targets == 1)
        points = self._points[self._kernel_rows]
        self._support = np.round(127 * points / np.abs(points).max(1, keepdims=True).clip(1e-9)).astype(
            np.int8
        )
        directions = normalize_rows(self._support.astype(np.float32))
        self._kernel = compute_kernel(directions, directions)
        self._feature_hashes, self._idf, self._lexical_features = vectorize_texts(
            encoded.passages, 1 if len(targets) < _SMALL_CORPUS_SIZE else 2, normalize_first=True
        )

    def fit(self, rows: Mask) -> tuple[KernelClassifier, LexicalModel]:
        return self._fit_kernel(rows), self._fit_lexical(rows)

    def compute_held_out_margins(self, training_mask: Mask) -> tuple[Floats, Floats]:
        """Fit on the rows of `training_mask`, and return the kernel and lexical margins of the other rows."""
        kernel, lexical = self.fit(training_mask)
        lexical_margins = (
            self._lexical_features[~training_mask] @ lexical.weights.astype(np.float32) + lexical.bias
        )
        return kernel.compute_margins(self._points[~training_mask]), lexical_margins

    def find_duplicates(self, rows: Mask) -> Mask:
        """Return which of `rows` nearly duplicate a row outside them. These inflate a small
        corpus's scores.
        """
        if len(rows) >= _SMALL_CORPUS_SIZE:
            return np.zeros_like(rows)
        return np.asarray(rows & (self._kernel[:, ~rows].max(1) >= _DUPLICATE_THRESHOLD))

    def _fit_kernel(self, rows: Mask) -> KernelClassifier:
        indices = np.flatnonzero(rows[self._kernel_rows])
        kernel = self._kernel[np.ix_(indices, indices)].astype(np.float64)
        origin = np.zeros((1, 1), np.float32)
        outlier_similarity = compute_kernel(origin, origin).item()
        kernel = np.pad(kernel, (0, 1), constant_values=outlier_similarity)

        def fit(is_annotated: Mask, labels: Mask, sample_weights: Floats) -> tuple[Any, float]:
            with config_context(assume_finite=True):
                part = kernel if is_annotated.all() else kernel[np.ix_(is_annotated, is_annotated)]
                svm = SVC(C=_KERNEL_C, kernel="precomputed", tol=0.01).fit(part, labels, sample_weights)
            weights = np.zeros(len(kernel))
            weights[np.flatnonzero(is_annotated)[svm.support_]] = svm.dual_coef_[0]
            return weights[:-1], svm.intercept_[0] + weights[-1] * outlier_similarity

        weights, bias = _fit_each_output(fit, self._targets[self._kernel_rows[indices]], len(indices))
        used = weights.any(1) if weights.any() else np.arange(len(indices)) == 0
        return KernelClassifier(self._support[indices[used]], weights[used], bias)

    def _fit_lexical(self, rows: Mask) -> LexicalModel:
        features = vstack([self._lexical_features[rows], csr_matrix((1, len(self._feature_hashes)))], "csr")
        penalty = _LEXICAL_C * max(_SMALL_CORPUS_SIZE / rows.sum(), 1) ** 0.5

        def fit(is_annotated: Mask, labels: Mask, sample_weights: Floats) -> tuple[Any, float]:
            svm = create_lexical_svm(penalty).fit(
                features if is_annotated.all() else features[is_annotated], labels, sample_weights
            )
            return svm.coef_[0], svm.intercept_[0]

        weights, bias = _fit_each_output(fit, self._targets[rows], len(self._feature_hashes))
        return LexicalModel(self._feature_hashes, self._idf, weights, bias)


def _fit_each_output(
    fit: Callable[[Mask, Mask, Floats], tuple[Any, float]], targets: Floats, size: int
) -> tuple[NDArray[np.float16], Floats]:
    """Call `fit` for each distinct column of `targets`. A column with one class gives a constant.

    `fit` gets one more row, an out-of-distribution negative. Without it, a small corpus with many positives
    would have all unfamiliar text flagged.
    """
    sample_weights = np.append(np.ones(len(targets)), _OUTLIER_WEIGHT)
    targets = np.vstack([targets, targets.sum(0) * 0])
    fitted: dict[bytes, tuple[Any, float]] = {}
    for column in targets.T:
        is_annotated = ~np.isnan(column)
        labels = column[is_annotated] == 1
        if column.tobytes() not in fitted:
            is_mixed = labels.any() and not labels.all()
            constant = np.zeros(size), 1 if labels.any() else -1
            fitted[column.tobytes()] = (
                fit(is_annotated, labels, sample_weights[is_annotated]) if is_mixed else constant
            )
    weights, bias = zip(*(fitted[column.tobytes()] for column in targets.T), strict=True)
    return np.array(weights, np.float16).T, np.array(bias, np.float32)


def _fit_projection(states: Floats) -> PassageProjection:
    """Fit the whitening, with more shrinkage of the covariance the fewer `states` there are."""
    mean = states.mean(0)
    means = states[:, :HIDDEN_SIZE] - mean[:HIDDEN_SIZE]
    variances, axes = np.linalg.eigh(means.T @ means / len(means))
    shrinkage = variances.mean() * (0.1 + _SMALL_CORPUS_SIZE / len(states)) + 1e-6
    return PassageProjection(mean, (axes * (variances + shrinkage) ** -0.25).astype(np.float16))


def _select_kernel_rows(points: Floats, tagged: Mask) -> NDArray[np.intp]:
    """Return the rows for the kernel: the positives, the hard negatives, and a sample of the
    other negatives.
    """
    generator, is_tagged = np.random.default_rng(0), tagged.any(1)
    size = int(np.clip(3 * is_tagged.sum(), *_KERNEL_SIZE_RANGE))
    weighted = tagged / np.sqrt(tagged.sum(0).clip(1), dtype=np.float32)
    # If there are too many tagged rows, those of rare labels come first.
    rarest = np.argsort(-weighted.max(1) * generator.random(len(tagged)))[: is_tagged.sum()]
    positives = rarest[: size - min(int((~is_tagged).sum()), size // 3)]
    ridge = np.linalg.solve(points.T @ points + np.eye(HIDDEN_SIZE, dtype=np.float32), points.T @ weighted)
    negatives = np.flatnonzero(~is_tagged)
    negatives = negatives[np.argsort(-(points[negatives] @ ridge).max(1))]
    hard_count = int(_HARD_NEGATIVE_SHARE * (size - len(positives)))
    return np.sort(
        np.concatenate([positives, negatives[:hard_count], generator.permutation(negatives[hard_count:])])[
            :size
        ]
    )
