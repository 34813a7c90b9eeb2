"""Unfair clauses: the model against the authors' SVM on their folds, and on model-labelled French terms.

    python -m benchmarks.unfair DATA RUNS [FOLD...]

RUNS holds the models `fold0` to `fold4`, each trained without its fold. The first scores the French terms.
"""

import sys
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from sklearn.feature_extraction.text import CountVectorizer
from sklearn.pipeline import make_pipeline
from sklearn.svm import LinearSVC

import smallprint
from smallprint.evaluation.metrics import list_unfair_categories
from smallprint.evaluation.scores import Scores, binarize_labels, compute_gain, compute_scores
from smallprint.models.model import read_model_metadata
from smallprint.taxonomy.reasons import SPECIFIC_REASONS
from smallprint.training import corpora
from smallprint.training.corpora import CORPUS_CATEGORIES
from smallprint.training.examples import Example

FRENCH_LABELS_PATH = Path(__file__).parent.parent / "data/labels/french-test.jsonl"


@dataclass
class SentenceResult:
    expected: Example
    predicted: smallprint.ReviewedSentence
    svm_prediction: bool = False

    @property
    def levels(self) -> dict[str, int]:
        return {
            finding.category: finding.level
            for finding in self.predicted.all_findings
            if finding.category in CORPUS_CATEGORIES
        }


def check_held_out(model: Path | None, companies: Iterable[str]) -> None:
    """Exit if `model` was trained on any of `companies`."""
    if leaked := set(companies) & set(read_model_metadata(model)["companies"]):
        sys.exit(f"{model} was trained on {', '.join(sorted(leaked))}.")


def predict_expert_corpus(
    documents: dict[Path, list[Example]], model: Path, companies: set[str]
) -> list[SentenceResult]:
    check_held_out(model, companies)
    rows = []
    lines = {path: path.read_text("utf-8").removesuffix("\n").split("\n") for path in documents}
    for language in corpora.EXPERT_LANGUAGES:
        paths = [path for path, examples in documents.items() if examples[0].language == language]
        test = [path for path in paths if documents[path][0].company in companies]
        train = [path for path in paths if path not in test]
        svm = make_pipeline(
            CountVectorizer(ngram_range=(1, 2)), LinearSVC(C=2**-7, class_weight={False: 1, True: 11.6})
        ).fit([line for p in train for line in lines[p]], [e.is_unfair for p in train for e in documents[p]])
        for path in test:
            review = smallprint.review(path, lines=True, model=model)
            rows += [
                SentenceResult(*row)
                for row in zip(documents[path], review.sentences, svm.predict(lines[path]), strict=True)
            ]
    return rows


def predict_french_corpus(data: Path, model: Path) -> list[SentenceResult]:
    rows, labelled = [], corpora.read_model_labelled(data, FRENCH_LABELS_PATH)
    check_held_out(model, (examples[0].company for examples in labelled.values()))
    for record, sentences, _ in corpora.read_labelled_sentences(data, FRENCH_LABELS_PATH):
        review = smallprint.review(smallprint.read_text("\n".join(sentences), lines=True), model=model)
        rows += [SentenceResult(*row) for row in zip(labelled[record["file"]], review.sentences, strict=True)]
    return rows


def binarize_rows(rows: Sequence[SentenceResult]) -> list[list[list[str]]]:
    """Return the binary labels of `rows`: expected, predicted by the model, and predicted by the SVM."""
    decisions = [
        (row.expected.is_unfair, bool(list_unfair_categories(row.levels)), row.svm_prediction) for row in rows
    ]
    return [binarize_labels(column) for column in zip(*decisions, strict=True)]


def score_categories(rows: Sequence[SentenceResult]) -> Scores:
    expected, predicted = (
        [list_unfair_categories(row.expected.levels) for row in rows],
        [list_unfair_categories(row.levels) for row in rows],
    )
    return compute_scores(expected, predicted, list(CORPUS_CATEGORIES))


def print_language_scores(groups: dict[str, list[SentenceResult]]) -> None:
    print("| Language | Unfair | SVM F1 | F1 | Precision | Recall | Micro-F1 | Macro-F1 | Level right |")
    print("|---|---|---|---|---|---|---|---|---|")
    for name, rows in groups.items():
        expected, predicted, svm = binarize_rows(rows)
        flagged, categories = compute_scores(expected, predicted).micro, score_categories(rows)
        # Over the categories that both the labels and the model give a sentence, at any level.
        level_accuracy = np.mean(
            [r.levels[c] == n for r in rows for c, n in r.expected.levels.items() if c in r.levels]
        )
        metrics = (
            flagged.f1,
            flagged.precision,
            flagged.recall,
            categories.micro.f1,
            categories.macro.f1,
            level_accuracy,
        )
        baseline = f"{compute_scores(expected, svm).micro.f1:.3f}" if any(svm) else ""
        print(f"| {name} | {flagged.support} | {baseline} | {' | '.join(f'{f:.3f}' for f in metrics)} |")


def print_category_scores(groups: dict[str, list[SentenceResult]]) -> None:
    print(
        f"\n| F1 (unfair sentences) | {' | '.join(CORPUS_CATEGORIES)} |\n"
        f"|---|{'---|' * len(CORPUS_CATEGORIES)}"
    )
    for name, rows in groups.items():
        cells = (
            f"{s.f1:.2f} ({s.support})" if s.support else "none"
            for s in score_categories(rows).by_label.values()
        )
        print(f"| {name} | {' | '.join(cells)} |")


def format_with_interval(value: float, interval: tuple[float, float]) -> str:
    return "{:.3f} ({:.3f} to {:.3f})".format(value, *interval)


def print_fold_scores(folds: dict[str, list[SentenceResult]]) -> None:
    """Print each fold's F1, with intervals from a bootstrap over companies."""
    print("| Fold | Unfair | SVM F1 | F1 | Gain |\n|---|---|---|---|---|")
    for name, rows in folds.items():
        (expected, predicted, svm), companies = binarize_rows(rows), [row.expected.company for row in rows]
        svm_score, model_score = (
            compute_scores(expected, decisions, groups=companies).micro for decisions in (svm, predicted)
        )
        f1_gain = compute_gain(expected, predicted, svm, groups=companies)
        cells = [format_with_interval(s.f1, s.f1_interval) for s in (svm_score, model_score)]
        print(
            f"| {name} | {model_score.support} | {' | '.join(cells)} "
            f"| {format_with_interval(f1_gain.f1, f1_gain.interval)} |"
        )
    print()


def print_calibration(rows: Sequence[SentenceResult]) -> None:
    pairs = [
        (f.score, r.expected.levels.get(f.category, 0) >= 2)
        for r in rows
        for f in r.predicted.unfair
        if f.level >= 2
    ]
    scores, is_correct = np.array(pairs).T
    print("\n| Score | Findings | Mean score | Experts agree |\n|---|---|---|---|")
    for low, high in ((0, 0.5), (0.5, 0.7), (0.7, 0.9), (0.9, 1)):
        in_bin = (scores > low) & (scores <= high)
        print(
            f"| {low} to {high} | {in_bin.sum()} "
            f"| {scores[in_bin].mean():.2f} | {is_correct[in_bin].mean():.2f} |"
        )


def print_reason_scores(name: str, rows: Sequence[SentenceResult]) -> None:
    true_positives = [
        (r.expected, f)
        for r in rows
        for f in r.predicted.unfair
        if f.level >= 2 <= r.expected.levels.get(f.category, 0)
    ]
    matches_by_finding = [
        [
            key in expected.reasons
            for key, words in SPECIFIC_REASONS.items()
            if words in f.reason and key not in expected.masked_outputs
        ]
        for expected, f in true_positives
        if f.category not in ("j", "law")
    ]
    matches = [is_match for reasons in matches_by_finding for is_match in reasons]
    print(
        f"{name}: {np.mean([bool(g) for g in matches_by_finding]):.2f} "
        f"of {len(matches_by_finding)} findings get a specific reason; ",
        end="",
    )
    print(f"{np.mean(matches):.2f} of those reasons are among the labelled ones.")


def predict_rationale_corpus(data: Path, model: Path, companies: set[str]) -> list[SentenceResult]:
    examples = [example for example in corpora.read_rationales(data) if example.company in companies]
    reviews = [smallprint.review(smallprint.read_text(e.text, lines=True), model=model) for e in examples]
    return [
        SentenceResult(example, review.sentences[0])
        for example, review in zip(examples, reviews, strict=True)
    ]


def main(data: Path, runs: Path, folds: Sequence[int]) -> None:
    documents, by_fold, rationale_results = corpora.read_multilingual_corpus(data), {}, []
    for fold in folds:
        model, companies = runs / f"fold{fold}", corpora.read_fold_companies(data, fold)
        by_fold[str(fold)] = predict_expert_corpus(documents, model, companies)
        rationale_results += predict_rationale_corpus(data, model, companies)
    experts = [row for rows in by_fold.values() for row in rows]
    french = predict_french_corpus(data, runs / f"fold{folds[0]}")
    untuned = [row for name, rows in by_fold.items() if name != "0" for row in rows] or experts
    print_fold_scores(by_fold | {"All": experts, "All but 0": untuned})
    groups = {
        code: [row for row in experts if row.truth.language == code] for code in corpora.EXPERT_LANGUAGES
    }
    groups |= {"All four": experts, "fr, model-labelled": french}
    print_language_scores(groups)
    print_category_scores(groups)
    print_calibration(untuned)
    print()
    print_reason_scores("Experts' rationales", rationale_results)
    print_reason_scores("French, model-labelled", french)


if __name__ == "__main__":
    main(Path(sys.argv[1]), Path(sys.argv[2]), list(map(int, sys.argv[3:])) or range(5))
