"""Reviews of model-labelled real contracts, and of the clauses that Polish courts prohibited.

    python -m benchmarks.contracts DATA [--model DIR] [--split dev]

The model must not have been trained on the split's companies. The default is the shipped model.
"""

import argparse
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import smallprint
from benchmarks.unfair import check_held_out, format_with_interval
from smallprint.evaluation.metrics import list_unfair_categories
from smallprint.evaluation.scores import binarize_labels, compute_scores
from smallprint.taxonomy.categories import CATEGORIES
from smallprint.training.contracts import read_contracts, read_court_clauses
from smallprint.training.corpora import parse_example
from smallprint.training.examples import Example

LABELS_DIRECTORY = Path(__file__).parent.parent / "data/contracts"
UNUSUAL_COUNT = 5


@dataclass
class SentenceResult:
    expected: Example
    predicted: smallprint.ReviewedSentence
    is_top_unusual: bool

    @property
    def levels(self) -> dict[str, int]:
        """Includes the findings that are reported apart, because the labels tag those too."""
        return {f.category: f.level for f in self.predicted.all_findings}

    @property
    def is_flagged(self) -> bool:
        return bool(list_unfair_categories(self.levels))


def review_contracts(data: Path, model: Path | None, split: str) -> list[SentenceResult]:
    contracts = list(read_contracts(data, LABELS_DIRECTORY / f"{split}.jsonl"))
    check_held_out(model, (contract.company for contract in contracts))
    rows = []
    for contract in contracts:
        review = smallprint.review(contract.document, model=model, top=UNUSUAL_COUNT)
        top_starts = {sentence.start for sentence in review.unusual}
        for index, tags in contract.tags.items():
            sentence = review.sentences[index]
            expected = parse_example(sentence.text, tags, review.language, contract.company)
            rows.append(SentenceResult(expected, sentence, sentence.start in top_starts))
    return rows


def format_share(outcomes: Sequence[bool]) -> str:
    return f"{sum(outcomes)} of {len(outcomes)} ({sum(outcomes) / len(outcomes):.0%})" if outcomes else "none"


def print_language_scores(rows: Sequence[SentenceResult]) -> None:
    print("| Language | Contracts | Unfair | F1 | Precision | Recall | Serious found |\n|---|" + "---|" * 6)
    languages = sorted({row.expected.language for row in rows})
    for name in (*languages, "All"):
        group = [row for row in rows if name in ("All", row.expected.language)]
        companies = [row.expected.company for row in group]
        result = compute_scores(
            binarize_labels(row.expected.is_unfair for row in group),
            binarize_labels(row.is_flagged for row in group),
            groups=companies,
        ).micro
        f1 = format_with_interval(result.f1, result.f1_interval) if name == "All" else f"{result.f1:.3f}"
        serious = format_share([row.is_flagged for row in group if "serious" in row.expected.marks])
        print(
            f"| {name} | {len(set(companies))} | {result.support} | {f1} "
            f"| {result.precision:.3f} | {result.recall:.3f} | {serious} |"
        )


def print_category_scores(rows: Sequence[SentenceResult]) -> None:
    scores = compute_scores(
        [list_unfair_categories(row.expected.levels) for row in rows],
        [list_unfair_categories(row.levels) for row in rows],
        list(CATEGORIES),
    )
    print(f"\nBy category: micro-F1 {scores.micro.f1:.3f}, macro-F1 {scores.macro.f1:.3f}")
    print(", ".join(f"`{name}` {s.f1:.2f} ({s.support})" for name, s in scores.by_label.items()))


def print_other_scores(rows: Sequence[SentenceResult]) -> None:
    fair = [row.expected.is_unfair for row in rows if row.predicted.level == 1]
    surprises = [row.is_top_unusual for row in rows if "surprise" in row.expected.marks]
    flagged = [row.expected for row in rows if row.predicted.unusual.flagged]
    print(f"\nClearly fair sentences that are labelled unfair: {format_share(fair)}")
    print(f"Surprises among the {UNUSUAL_COUNT} most unusual sentences: {format_share(surprises)}")
    print(f"Unusual flags on a surprise: {format_share(['surprise' in e.marks for e in flagged])}")
    print(f"Unusual flags on an unfair sentence: {format_share([e.is_unfair for e in flagged])}")


def print_court_scores(data: Path, model: Path | None) -> None:
    reviews = (
        smallprint.review(smallprint.read_text(clause, lang="pl"), model=model)
        for _, clause in read_court_clauses(data, is_test=True)
    )
    outcomes = [bool(review.flagged) for review in reviews]
    print(f"Court clauses of unseen traders that are flagged: {format_share(outcomes)}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--model", type=Path)
    parser.add_argument("--split", choices=("dev", "test"), default="test")
    arguments = parser.parse_args()
    rows = review_contracts(arguments.data, arguments.model, arguments.split)
    print_language_scores(rows)
    print_category_scores(rows)
    print_other_scores(rows)
    if arguments.split == "test":
        print_court_scores(arguments.data, arguments.model)


if __name__ == "__main__":
    main()
