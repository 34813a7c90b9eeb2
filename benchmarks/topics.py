"""Clause topics: micro-F1 on AGB-DE, and the shipped model on model-labelled clauses and contracts.

    python -m benchmarks.topics DATA [--only ours|baselines|shipped] [--full] [--weights FILE]

AGB-DE is split into five folds, by clause and by contract. Each fold trains the whole shipped pipeline, and
scores the output of a review. Level 1 is over all clauses, and level 2 over those that have a subtopic.
Labels that AGB-DE does not use are ignored. The settings were chosen on the contracts whose number divides
by three, so the others are also scored on their own. Without --full, networks run on the first fold only.
"""

import argparse
from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from functools import cache
from pathlib import Path

import numpy as np
from sklearn.model_selection import GroupKFold, KFold

from smallprint.annotations.clauses import LabelledDocument
from smallprint.encoder.encoder import load_encoder
from smallprint.encoder.types import Floats
from smallprint.evaluation.scores import compute_scores
from smallprint.models.network import compute_shared_vectors
from smallprint.models.topics.clauses import build_clause_inputs
from smallprint.models.topics.model import TopicModel, load_topic_model
from smallprint.taxonomy.topics import SUBTOPICS, TOPICS
from smallprint.training.topics.corpora import (
    SECTOR_TOPICS,
    read_agb_de,
    read_model_labelled,
    read_sector_contracts,
)
from smallprint.training.topics.examples import TopicExample, build_topic_examples, read_project_documents
from smallprint.training.topics.fit import fit_topics

LABELS_DIRECTORY = Path(__file__).parent.parent / "data"

type Rows = Sequence[int]
type Predict = Callable[[Rows, Rows], list[set[str]]]
"""Maps training and test row indices of AGB-DE to the predicted labels of the test rows."""


@cache
def _encode_cached(passages: tuple[str, ...]) -> Floats:
    return compute_shared_vectors(load_encoder(), passages)


def encode_passages(passages: Sequence[str]) -> Floats:
    return _encode_cached(tuple(passages))


def compute_micro_f1(pairs: Sequence[tuple[set[str], set[str]]], labels: Iterable[str]) -> float:
    return compute_scores(
        [expected for _, expected in pairs], [predicted for predicted, _ in pairs], sorted(labels)
    ).micro.f1


@dataclass
class CrossValidation:
    examples: list[TopicExample]

    def report_scores(self, name: str, predict: Predict, fold_count: int = 5) -> None:
        owners = [example.owner for example in self.examples]
        splits = {
            "clause": KFold(5, shuffle=True, random_state=0).split(owners),
            "contract": GroupKFold(5, shuffle=True, random_state=0).split(owners, groups=owners),
        }
        for split_unit, split in splits.items():
            folds = [
                dict(zip(test, predict(train, test), strict=True)) for train, test in [*split][:fold_count]
            ]
            line = f"{name:30} by {split_unit:9} first fold {self._format_level_scores(folds[0])}"
            if fold_count > 1:
                pooled = {row: labels for fold in folds for row, labels in fold.items()}
                untuned = {row: labels for row, labels in pooled.items() if int(owners[row]) % 3}
                line += f"   five folds {self._format_level_scores(pooled)}"
                line += f"   not tuned on {self._format_level_scores(untuned)}"
            print(line, flush=True)

    def _format_level_scores(self, predicted: dict[int, set[str]]) -> str:
        used = {label for example in self.examples for label in example.labels}
        pairs = [(labels, set(self.examples[row].labels)) for row, labels in predicted.items()]
        subtopic_pairs = [pair for pair in pairs if pair[1] & SUBTOPICS.keys()]
        topic_f1 = compute_micro_f1(pairs, used & TOPICS.keys())
        subtopic_f1 = compute_micro_f1(subtopic_pairs, used & SUBTOPICS.keys())
        return f"{topic_f1:.3f} {subtopic_f1:.3f}"


def build_predictor(
    contracts: Sequence[LabelledDocument],
    examples: Sequence[TopicExample],
    project_examples: Sequence[TopicExample],
) -> Predict:
    documents = [
        (build_clause_inputs(c.document, c.passages, encode_passages(c.passages)), c.labels)
        for c in contracts
    ]

    def predict(train: Rows, test: Rows) -> list[set[str]]:
        model = fit_topics([*(examples[row] for row in train), *project_examples])
        predictions = [(model.predict_topics(clauses), labelled) for clauses, labelled in documents]
        predicted = [topics[index] for topics, labelled in predictions for index in labelled]
        return [{topic.label for topic in predicted[row]} for row in test]

    return predict


def predict_labels(model: TopicModel, labelled: LabelledDocument) -> list[list[str]]:
    """Return the labels of each clause of `labelled`, highest score first."""
    inputs = build_clause_inputs(labelled.document, labelled.passages, encode_passages(labelled.passages))
    return [[topic.label for topic in topics] for topics in model.predict_topics(inputs)]


def report_contracts(model: TopicModel, contracts: Iterable[LabelledDocument]) -> None:
    """Print the level 1 micro-F1 by clause: overall, by language and for the sector topics."""
    by_language = defaultdict(list)
    for contract in contracts:
        predicted = predict_labels(model, contract)
        by_language[contract.document.language] += [
            (set(predicted[index]), set(expected)) for index, expected in contract.labels.items()
        ]
    all_pairs = [pair for pairs in by_language.values() for pair in pairs]
    for language, pairs in [("all", all_pairs), *sorted(by_language.items())]:
        print(f"contracts, {language:14} {compute_micro_f1(pairs, TOPICS):.3f} on {len(pairs)} clauses")
    label_groups = {"other topics": TOPICS.keys() - SECTOR_TOPICS, "sector topics": set(SECTOR_TOPICS)}
    for name, labels in (label_groups | {label: {label} for label in sorted(SECTOR_TOPICS)}).items():
        positive_count = sum(bool(expected & labels) for _, expected in all_pairs)
        print(f"contracts, {name:14} {compute_micro_f1(all_pairs, labels):.3f} on {positive_count} positives")


def report_sampled_clauses(model: TopicModel, data: Path) -> None:
    """Print the scores on `data/topics`. No prediction for a clause with a topic counts as an error."""
    rows = []
    for test in read_model_labelled(data, LABELS_DIRECTORY / "topics/test.jsonl"):
        predicted = predict_labels(model, test)
        rows += [(test.document.language, predicted[i], {*expected}) for i, expected in test.labels.items()]
    for languages in (["en"], ["fr"], ["en", "fr"]):
        clauses = [(predicted, expected) for language, predicted, expected in rows if language in languages]
        top_hits = [bool(expected.intersection(predicted[:1])) for predicted, expected in clauses if expected]
        abstentions = [not predicted for predicted, expected in clauses if not expected]
        pairs = [(set(predicted), expected) for predicted, expected in clauses]
        print(
            f"{'+'.join(languages):6} best topic right {sum(top_hits)}/{len(top_hits)} "
            f"= {np.mean(top_hits):.3f}"
            f"   none given: {sum(not predicted for predicted, expected in clauses if expected)} of these,"
            f" {sum(abstentions)}/{len(abstentions)} without a topic"
            f"   micro-F1 {compute_micro_f1(pairs, TOPICS):.3f} {compute_micro_f1(pairs, SUBTOPICS):.3f}"
        )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--only", choices=["ours", "baselines", "shipped"])
    parser.add_argument("--full", action="store_true", help="five folds and longer inputs for the networks")
    parser.add_argument("--weights", type=Path, help="a topic model file to score instead of the shipped one")
    options = parser.parse_args()
    print("Each pair of figures is level 1, then level 2.")
    if options.only in (None, "shipped"):
        model = load_topic_model(options.weights) if options.weights else load_topic_model()
        report_sampled_clauses(model, options.data)
        report_contracts(
            model, read_sector_contracts(options.data, LABELS_DIRECTORY / "contracts/test.jsonl")
        )
    if options.only == "shipped":
        return
    contracts = read_agb_de(options.data)
    folds = CrossValidation(build_topic_examples(contracts, encode_passages))
    if options.only != "baselines":
        project_examples = build_topic_examples(
            read_project_documents(options.data, LABELS_DIRECTORY), encode_passages
        )
        folds.report_scores("smallprint", build_predictor(contracts, folds.examples, project_examples))
    if options.only != "ours":
        from benchmarks.topics_baselines import iter_baselines

        for name, predict, is_network in iter_baselines(folds.examples, full=options.full):
            folds.report_scores(name, predict, 1 if is_network and not options.full else 5)


if __name__ == "__main__":
    main()
