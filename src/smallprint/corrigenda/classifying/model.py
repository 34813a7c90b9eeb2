"""A user-trained classifier: a linear SVM that revises the signature classes and adds custom ones."""

from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np

from smallprint.corrigenda.results import Correction
from smallprint.encoder.types import Floats
from smallprint.errors import ModelError
from smallprint.models.serialization import open_model_file, save_parts
from smallprint.text.diff import tokenize_words

MODEL_FILE_NAME = "classes.safetensors"
FORMAT_VERSION = 1
_STEM_LENGTH = 6  # Truncation maps inflected forms to one feature.
_MAX_FEATURE_CHARACTERS = 5_000  # A whole reprinted act would outweigh every other row.
L2_PENALTY = 0.1


@dataclass(frozen=True)
class CorrectionClassifier:
    classes: tuple[str, ...]
    """The learned classes. All others follow the signatures."""
    vocabulary: tuple[str, ...]
    weights: Floats
    """A row for each feature of the vocabulary, and a column for each class."""

    def predict_classes(self, correction: Correction, rule_classes: Collection[str]) -> set[str]:
        feature_values = {
            self._feature_indices[name]: value
            for name, value in _extract_features(correction, rule_classes).items()
            if name in self._feature_indices
        }
        scores = (
            compute_priors([rule_classes], self.classes)[0]
            + np.array([*feature_values.values()]) @ self.weights[[*feature_values]]
        )
        predicted = (name for name, score in zip(self.classes, scores, strict=True) if score > 0)
        return set(rule_classes).difference(self.classes).union(predicted)

    def save(self, directory: Path) -> None:
        directory.mkdir(parents=True, exist_ok=True)
        metadata = {"format": FORMAT_VERSION, "classes": self.classes, "vocabulary": self.vocabulary}
        save_parts(directory / MODEL_FILE_NAME, {"linear": {"weights": self.weights}}, metadata)

    @classmethod
    def load(cls, directory: Path) -> CorrectionClassifier:
        with open_model_file(
            directory / MODEL_FILE_NAME, f"{directory} holds no usable model from 'corrigenda train'"
        ) as file:
            if file.metadata["format"] != FORMAT_VERSION:
                raise ModelError(
                    f"The model in {directory} is from another version of smallprint. Train it again."
                )
            classes, vocabulary = tuple(file.metadata["classes"]), tuple(file.metadata["vocabulary"])
            return cls(
                classes,
                vocabulary,
                file.read_part("linear")["weights"].reshape(len(vocabulary), len(classes)),
            )

    @cached_property
    def _feature_indices(self) -> dict[str, int]:
        return {name: row for row, name in enumerate(self.vocabulary)}


def binarize_labels(rows: Sequence[Collection[str]], classes: Sequence[str]) -> Floats:
    return np.array([[name in row for name in classes] for row in rows], np.float32)


def compute_priors(rule_classes: Sequence[Collection[str]], classes: Sequence[str]) -> Floats:
    """Return the prior scores: 1 for each class in `rule_classes`, otherwise -1."""
    return np.asarray(2 * binarize_labels(rule_classes, classes) - 1)


def _extract_features(correction: Correction, rule_classes: Iterable[str]) -> dict[str, float]:
    """Return the sparse features of `correction`. Each feature group has unit norm.

    The group names are stored in model files.
    """
    changes = correction.changes
    removed, added = (
        _extract_stems(" ".join(change.old for change in changes)),
        _extract_stems(" ".join(change.new for change in changes)),
    )
    groups: dict[str, set[str]] = {
        "any": {""},
        "signed": set(rule_classes),
        "place": {correction.action, *correction.target.kinds},
        "location": _extract_stems(correction.location),
        "removed": removed,
        "added": added,
        "changed": removed | added,
        "text": _extract_stems(correction.old or "") | _extract_stems(correction.new or ""),
    }
    return {f"{group}:{name}": len(names) ** -0.5 for group, names in groups.items() for name in names}


def _extract_stems(text: str) -> set[str]:
    return {word.key[:_STEM_LENGTH] for word in tokenize_words(text[:_MAX_FEATURE_CHARACTERS])}


def fit_classifier(
    labelled: Sequence[Correction], rule_classes: Sequence[Collection[str]], penalty: float = L2_PENALTY
) -> CorrectionClassifier:
    """Fit a linear SVM with the signatures as priors. Labels that agree with them change no weight.

    A class on which `labelled` and `rule_classes` always agree is left to the signatures.
    """
    from sklearn.feature_extraction import DictVectorizer

    labels = [correction.classes for correction in labelled]
    classes = sorted(set().union(*(set(a) ^ set(b) for a, b in zip(labels, rule_classes, strict=True))))
    if not classes:
        return CorrectionClassifier((), (), np.zeros((0, 0), np.float32))
    vectorizer = DictVectorizer()
    rows = vectorizer.fit_transform(map(_extract_features, labelled, rule_classes, strict=False))
    weights = fit_linear_svm(
        rows, binarize_labels(labels, classes), compute_priors(rule_classes, classes), penalty
    )
    return CorrectionClassifier(tuple(classes), tuple(vectorizer.feature_names_), weights)


def fit_linear_svm(rows: Any, targets: Floats, offsets: Floats, penalty: float) -> Floats:
    """Return one weight column per class for dense or sparse `rows`. scikit-learn's SVM takes no offsets."""
    from scipy.optimize import minimize

    def compute_loss(weights: Floats, target: Floats, offset: Floats) -> tuple[float, Floats]:
        sign = 2 * target - 1
        hinge = np.maximum(1 - sign * (offset + rows @ weights), 0)
        gradient = penalty * weights - rows.T @ (sign * hinge)
        return (hinge @ hinge + penalty * weights @ weights) / 2, gradient

    initial_weights = np.zeros(rows.shape[1])
    columns = zip(targets.T, offsets.T, strict=True)
    solutions = [
        minimize(compute_loss, initial_weights, column, "L-BFGS-B", jac=True, tol=1e-5).x
        for column in columns
    ]
    return np.array(solutions, np.float32).T
