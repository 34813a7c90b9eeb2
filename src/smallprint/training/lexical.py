"""Fits the lexical models."""

from collections.abc import Collection, Iterable, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_matrix
from sklearn.preprocessing import normalize
from sklearn.svm import LinearSVC

from smallprint.errors import ReadError
from smallprint.models.lexical import LexicalModel, hash_features
from smallprint.training.corpora import EXPERT_LANGUAGES
from smallprint.training.examples import Example

_MIN_FEATURE_COUNT = 4


def fit_lexical(examples: Sequence[Example], categories: Collection[str], penalty: float) -> LexicalModel:
    """Fit a linear SVM per category, on the examples that annotate it. Only `EXPERT_LANGUAGES` have enough
    text.
    """
    examples = [example for example in examples if example.language in EXPERT_LANGUAGES]
    texts = (text for example in examples for text in (example.text, *example.translations))
    feature_hashes, idf, matrix = vectorize_texts(texts, _MIN_FEATURE_COUNT)
    version_counts = np.array([1 + len(example.translations) for example in examples])
    sample_weights = np.repeat(version_counts**-0.5, version_counts)
    fitted = []
    for category in categories:
        mask = np.repeat([category in example.annotated_categories for example in examples], version_counts)
        labels = np.repeat([example.levels.get(category, 0) >= 2 for example in examples], version_counts)
        fitted.append(create_lexical_svm(penalty).fit(matrix[mask], labels[mask], sample_weights[mask]))
    return LexicalModel(
        feature_hashes=feature_hashes,
        idf=idf,
        weights=np.array([svm.coef_[0] for svm in fitted], np.float16).T,
        bias=np.array([svm.intercept_[0] for svm in fitted], np.float32),
    )


def vectorize_texts(
    texts: Iterable[str], min_count: int, *, normalize_first: bool = False
) -> tuple[NDArray[np.uint32], NDArray[np.float16], Any]:
    """Return the hashes of the features in at least `min_count` texts, their IDF, and a sparse row per text.

    With `normalize_first`, rarer features count towards a row's norm, as in `LexicalModel.compute_margins`.
    """
    rows = [hash_features(text)[0] for text in texts]
    hashes, columns, counts = np.unique(np.concatenate(rows), return_inverse=True, return_counts=True)
    idf, kept = 1 + np.log(len(rows) / counts), counts >= min_count
    if not kept.any():
        raise ReadError("The corpus holds no words to learn from.")
    matrix = csr_matrix((idf[columns], columns, np.cumsum([0, *map(len, rows)])))
    matrix = normalize(matrix)[:, kept] if normalize_first else normalize(matrix[:, kept])
    return hashes[kept], idf[kept].astype(np.float16), matrix


def create_lexical_svm(penalty: float) -> Any:
    return LinearSVC(C=penalty, class_weight={False: 1, True: 3}, dual=True, tol=0.05, random_state=0)
