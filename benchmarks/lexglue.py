"""LexGLUE's UNFAIR-ToS test, with its scoring: eight categories, and a ninth class for no category.

python -m benchmarks.lexglue DATA MODEL
"""

import sys
from pathlib import Path

import smallprint
from benchmarks.unfair import check_held_out, format_with_interval
from smallprint.annotations.companies import normalize_company
from smallprint.evaluation.scores import compute_scores
from smallprint.training.corpora import LEXGLUE_HELD_OUT, LEXGLUE_TEST, detokenize_text

CATEGORIES = ("a", "ch", "cr", "j", "law", "ltd", "ter", "use")


def read_labels(root: Path, name: str) -> list[set[str]]:
    columns = [(root / f"Labels_{category.upper()}" / name).read_text().split() for category in CATEGORIES]
    return [
        {category for category, mark in zip(CATEGORIES, row, strict=True) if mark == "1"}
        for row in zip(*columns, strict=True)
    ]


def predict_labels(path: Path, model: Path) -> list[set[str]]:
    review = smallprint.review(
        smallprint.read_text(detokenize_text(path.read_text("utf-8")), lines=True), model=model
    )
    return [{f.category for f in s.all_findings if f.level >= 2} & {*CATEGORIES} for s in review.sentences]


def main(data: Path, model: Path) -> None:
    check_held_out(model, LEXGLUE_HELD_OUT)
    root, rows = data / "unfair-english", []
    for path in sorted((root / "Sentences").iterdir()):
        if normalize_company(path.stem) in LEXGLUE_TEST:
            pairs = zip(read_labels(root, path.name), predict_labels(path, model), strict=True)
            rows += [
                (path.stem, expected or {"none"}, predicted or {"none"}) for expected, predicted in pairs
            ]
    companies, expected, predicted = zip(*rows, strict=True)
    print(f"| {len(rows)} sentences | Micro-F1 | Macro-F1 |\n|---|---|---|")
    for name, labels in ("LexGLUE's nine classes", (*CATEGORIES, "none")), ("The eight alone", CATEGORIES):
        scores = compute_scores(expected, predicted, labels, groups=companies)
        cells = (format_with_interval(s.f1, s.f1_interval) for s in (scores.micro, scores.macro))
        print(f"| {name} | {' | '.join(cells)} |")
    print(", ".join(f"{label} {s.f1:.2f} ({s.support})" for label, s in scores.by_label.items()))


if __name__ == "__main__":
    main(*map(Path, sys.argv[1:]))
