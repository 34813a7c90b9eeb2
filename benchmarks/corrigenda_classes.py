"""Classes of corrections: signatures, the paper's supervised recipe and both, in four folds split by act.

python -m benchmarks.corrigenda_classes DATA
"""

import csv
import sys
import warnings
from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import cache, partial
from hashlib import sha256
from pathlib import Path

import numpy as np
from sklearn.exceptions import ConvergenceWarning
from sklearn.neural_network import MLPClassifier

from smallprint.corrigenda import Correction, parse
from smallprint.corrigenda.classifying.classes import CLASSES
from smallprint.corrigenda.classifying.embeddings import (
    compute_keyword_flags,
    embed_differences,
    vectorize_corrections,
)
from smallprint.corrigenda.classifying.model import (
    binarize_labels,
    compute_priors,
    fit_classifier,
    fit_linear_svm,
)
from smallprint.corrigenda.classifying.signatures import classify_by_rules
from smallprint.evaluation.scores import compute_scores

LABELS_PATH = Path(__file__).parent.parent / "data/corrigenda/labels.tsv"
# The signatures were written while reading folds 0 (all other acts) and 1. Folds 2 and 3 were held out,
# by size alone, from the acts of which nothing had been read.
FOLDS = {
    1: "32013R0575",
    2: "32018L2001 32024L1760 32026R0351 32019L2121 32021D2326 32010D0075 32005R1259 22012D0154 32015B0339",
    3: "32016R0679 32014L0065 32022R2065 32008R0593 32020R0740 32009D0870 32004R0139",
}
HELD_OUT_FOLDS = (2, 3)
CLASS_NAMES = list(CLASSES)


@dataclass(frozen=True)
class LabelledCorrection:
    correction: Correction
    """Its `classes` are the reference labels."""
    language: str
    fold: int


type Method = Callable[[list[int], list[int]], list[set[str]]]
"""Maps training and test indices to the predicted classes of the test examples."""


def hash_correction(correction: Correction) -> str:
    sides = ("".join(filter(str.isalnum, text or "")) for text in (correction.old, correction.new))
    return sha256("|".join(sides).encode()).hexdigest()[:12]


def load_examples(data: Path) -> tuple[list[LabelledCorrection], list[str]]:
    """Return the examples and the unmatched labels. A label matches the nearest correction with
    its digest.
    """
    parse_cached = cache(lambda file: parse(data / "eu" / file))
    examples, unmatched = [], []
    for row in csv.DictReader(LABELS_PATH.read_text(encoding="utf-8").splitlines(), delimiter="\t"):
        corrigendum, act = parse_cached(row["file"]), Path(row["file"]).name[:10]
        matches = [
            i
            for i, candidate in enumerate(corrigendum.corrections)
            if hash_correction(candidate) == row["digest"]
        ]
        if not matches:
            unmatched.append(f"{row['file']} #{row['index']}")
            continue
        correction = corrigendum.corrections[min(matches, key=lambda i: abs(i - int(row["index"])))]
        fold = next((fold for fold, acts in FOLDS.items() if act in acts), 0)
        examples.append(
            LabelledCorrection(
                replace(correction, classes=tuple(row["classes"].split())), corrigendum.language, fold
            )
        )
    return examples, unmatched


def cross_validate(
    method: Method, examples: Sequence[LabelledCorrection], indices: Sequence[int]
) -> list[set[str]]:
    """Return a prediction for each of `indices`, from `method` trained on the other folds."""
    predicted = {}
    for fold in {examples[i].fold for i in indices}:
        test = [i for i in indices if examples[i].fold == fold]
        predicted |= zip(test, method([i for i in indices if examples[i].fold != fold], test), strict=True)
    return [predicted[i] for i in indices]


def build_model_search(candidates: Sequence[Method], examples: Sequence[LabelledCorrection]) -> Method:
    """Return a method that selects a candidate by macro-F1, as in the paper, but within the
    training folds.
    """

    def fit_best(train: list[int], test: list[int]) -> list[set[str]]:
        expected = [examples[i].correction.classes for i in train]
        best = max(
            candidates,
            key=lambda candidate: (
                compute_scores(expected, cross_validate(candidate, examples, train)).macro.f1
            ),
        )
        return best(train, test)

    return fit_best


def build_methods(examples: Sequence[LabelledCorrection]) -> dict[str, Method]:
    rows = [(example.correction, example.language) for example in examples]
    signature_classes = [classify_by_rules(*row) for row in rows]
    expected = binarize_labels([correction.classes for correction, _ in rows], CLASS_NAMES)
    full_text_differences = embed_differences([((c.old or "")[:5000], (c.new or "")[:5000]) for c, _ in rows])
    # The paper embeds whole texts. The search may also take the changed passages, as `analyse` does.
    feature_sets = [
        np.hstack([full_text_differences, [compute_keyword_flags(*row) for row in rows]]),
        vectorize_corrections(rows),
    ]

    def decode_labels(indicator_rows):
        return [{CLASS_NAMES[column] for column in np.flatnonzero(row)} for row in indicator_rows]

    def predict_with_svm(features, offsets, penalty, train, test):
        features = np.hstack([features, np.ones((len(features), 1))])
        return decode_labels(
            offsets[test]
            + features[test] @ fit_linear_svm(features[train], expected[train], offsets[train], penalty)
            > 0
        )

    def predict_with_mlp(features, units, activation, train, test):
        network = MLPClassifier(
            (units,), activation, solver="lbfgs", alpha=0.01, max_iter=100, random_state=0
        )
        return decode_labels(
            network.fit(features[train], expected[train].astype(int)).predict(features[test])
        )

    def predict_from_words(signature_classes, train, test):
        model = fit_classifier([rows[i][0] for i in train], [signature_classes[i] for i in train])
        return [model.predict_classes(rows[i][0], signature_classes[i]) for i in test]

    paper = [
        *(
            partial(predict_with_svm, features, 0 * expected, penalty)
            for features in feature_sets
            for penalty in (0.01, 0.1, 1)
        ),
        *(
            partial(predict_with_mlp, features, *shape)
            for features in feature_sets
            for shape in ((4, "identity"), (12, "tanh"))
        ),
    ]
    offsets = compute_priors(signature_classes, CLASS_NAMES)
    # A tie goes to the first, which deviates least from the signatures.
    combined = [
        partial(predict_with_svm, features, offsets, penalty)
        for penalty in (10, 1, 0.1)
        for features in feature_sets
    ]
    return {
        "Signatures": lambda train, test: [signature_classes[i] for i in test],
        "The paper's recipe": build_model_search(paper, examples),
        "Both combined": build_model_search(combined, examples),
        "Signatures and words (`train`)": partial(predict_from_words, signature_classes),
        "Words alone, as for a new class": partial(predict_from_words, [set()] * len(rows)),
    }


def format_scores(expected: Sequence[Sequence[str]], predicted: Sequence[set[str]]) -> str:
    common = [name for name, count in Counter(n for names in expected for n in names).items() if count >= 10]
    scores = compute_scores(expected, predicted)
    frequent = compute_scores(expected, predicted, common).macro.f1
    return f"{frequent:.3f} ({len(common)}) | {scores.weighted.f1:.3f} | {scores.macro.f1:.3f}"


def main(data: Path) -> None:
    warnings.simplefilter("ignore", ConvergenceWarning)
    examples, unmatched = load_examples(data)
    print(f"Folds: {sorted(Counter(e.fold for e in examples).items())}. Unmatched labels: {unmatched}")
    expected = [example.correction.classes for example in examples]

    def select_held_out(values):
        return [
            value for value, example in zip(values, examples, strict=True) if example.fold in HELD_OUT_FOLDS
        ]

    print("Macro-F1 over classes of ten or more (how many) | weighted | macro: clean folds, then all four")
    results = {
        name: cross_validate(item, examples, range(len(examples)))
        for name, item in build_methods(examples).items()
    }
    for name, predicted in results.items():
        print(
            f"| {name} | {format_scores(select_held_out(expected), select_held_out(predicted))} "
            f"| {format_scores(expected, predicted)} |"
        )
    print("Signatures by class: examples and F1 in the clean folds, then in all four")
    predicted = results["Signatures"]
    label_scores = [
        compute_scores(select_held_out(expected), select_held_out(predicted), CLASS_NAMES).by_label,
        compute_scores(expected, predicted, CLASS_NAMES).by_label,
    ]
    for name in CLASS_NAMES:
        print(f"| {name} |", *(f"{item[name].support} | {item[name].f1:.2f} |" for item in label_scores))


if __name__ == "__main__":
    main(Path(sys.argv[1]))
