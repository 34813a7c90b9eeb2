"""Projected tags against experts' tags: the fast trainer, from scratch, on the authors' five folds.

    python -m benchmarks.transfer DATA [--languages de it pl] [--folds 0 1 2 3 4]

Every detector is scored on the experts' tags of the companies held out from its training. Vectors and
predictions are cached in `runs/`, so a run resumes. Delete `runs/transfer` if the trainer or aligner changes.
"""

import argparse
import json
from collections.abc import Sequence
from dataclasses import replace
from functools import cache
from pathlib import Path

import smallprint
from benchmarks import projection_corpus
from benchmarks.memo import RUNS_DIRECTORY, DiskCachedEncoder, DiskEncodingCache
from smallprint.annotations.companies import normalize_company
from smallprint.annotations.corpus import AnnotatedDocument, Corpus
from smallprint.evaluation.metrics import list_unfair_categories
from smallprint.evaluation.predictions import predict_with_detector
from smallprint.evaluation.scores import Rows, binarize_labels, compute_gain, compute_scores
from smallprint.models.detector import Detector
from smallprint.training.annotations import read_corpus
from smallprint.training.corpora import read_fold_companies
from smallprint.training.custom.detector import fit_detector
from smallprint.training.examples import build_examples

SOURCES = {
    "expert": "Experts' tags",
    "projected": "Tags projected from English",
    "translated": "English, machine-translated",
    "english": "English alone",
}
COLUMNS = ("Precision", "Recall", "F1", "Difference", "Micro-F1", "Difference")


class Experiment:
    def __init__(self, data: Path) -> None:
        self._data, self._files = data, projection_corpus.ProjectionCorpus.from_data_directory(data)
        self._encoding_cache = DiskEncodingCache(DiskCachedEncoder())
        self._get_corpus, self._get_detector = cache(self._read_corpus), cache(self._fit_detector)

    def list_test_documents(self, language: str, fold: int) -> list[AnnotatedDocument]:
        companies = read_fold_companies(self._data, fold)
        return [
            d
            for d in self._get_corpus("expert", language).documents
            if normalize_company(d.name) in companies
        ]

    def get_expected_labels(self, language: str, document: AnnotatedDocument) -> Rows:
        return [
            list_unfair_categories(self._get_corpus("expert", language).get_levels(unit))
            for unit in document.units
        ]

    def predict_labels(self, source: str, language: str, fold: int) -> Rows:
        """Return the predicted unfair categories of each sentence in the test documents of `fold`."""
        cache_path = RUNS_DIRECTORY / "transfer" / f"{source}-{language}-{fold}.json"
        if not cache_path.exists():
            training_source = ("expert", "en") if source == "english" else (source, language)
            predictions = predict_with_detector(
                self._get_detector(*training_source, fold),
                self.list_test_documents(language, fold),
                self._encoding_cache,
            )
            cache_path.parent.mkdir(exist_ok=True)
            cache_path.write_text(
                json.dumps([list_unfair_categories(levels) for _, rows in predictions for levels in rows])
            )
        return list(json.loads(cache_path.read_text()))

    def _fit_detector(self, source: str, language: str, fold: int) -> Detector:
        """Fit binary labels per category: levels are not scored, and they slow the fit."""
        corpus, test_companies = self._get_corpus(source, language), read_fold_companies(self._data, fold)
        examples = build_examples(
            corpus, (d for d in corpus.documents if normalize_company(d.name) not in test_companies)
        )
        binary_examples = [
            replace(e, levels=dict.fromkeys(list_unfair_categories(e.levels), 2)) for e in examples
        ]
        return fit_detector(binary_examples, self._encoding_cache)

    def _read_corpus(self, source: str, language: str) -> Corpus:
        sentences, tags = self._files.root / "sentences" / language, self._files.root / "tags"
        if source == "translated":
            sentences, tags = sentences / "translated_from_en_google", tags / "en/original"
        else:
            sentences = sentences / "original"
            tags = self._project_tags(language) if source == "projected" else tags / language / "original"
        return read_corpus(sentences, tags=tags, ignore=["countrym"])

    def _project_tags(self, language: str) -> Path:
        """Return a directory of tag files projected from English, without manual corrections."""
        directory, get_path = RUNS_DIRECTORY / "transfer" / f"projected-{language}", self._files.get_path
        directory.mkdir(parents=True, exist_ok=True)
        for company in (*self._files.list_companies("paper"), *self._files.list_companies("tuning")):
            if not (path := directory / f"{company}.txt").exists():
                projection = smallprint.project(
                    get_path("sentences", "en", company),
                    get_path("sentences", language, company),
                    tags=get_path("tags", "en", company),
                    lines=True,
                    encoder=self._encoding_cache.encoder,
                )
                path.write_text(projection.tag_lines(), "utf-8")
        return directory


def format_comparison(expected: Rows, predictions: Rows, baseline: Rows, groups: Sequence[str]) -> str:
    """Format table cells: binary F1, then micro-F1 by category, each with its paired gain over `baseline`."""

    def format_cells(expected: Rows, predicted: Rows, other: Rows) -> str:
        f1_gain = compute_gain(expected, predicted, other, groups=groups)
        difference = "{:+.3f} ({:+.3f} to {:+.3f})".format(f1_gain.f1, *f1_gain.interval)
        f1 = compute_scores(expected, predicted).micro.f1
        return f"{f1:.3f} | {'' if predictions is baseline else difference}"

    flags = [binarize_labels(rows) for rows in (expected, predictions, baseline)]
    flagged = compute_scores(*flags[:2]).micro
    cells = format_cells(*flags), format_cells(expected, predictions, baseline)
    return f"{flagged.precision:.3f} | {flagged.recall:.3f} | {' | '.join(cells)}"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("data", type=Path)
    parser.add_argument("--languages", nargs="+", default=projection_corpus.LANGUAGES)
    parser.add_argument("--folds", nargs="+", type=int, default=range(5))
    options = parser.parse_args()
    experiment = Experiment(options.data)
    print(f"| Language | Trained on | {' | '.join(COLUMNS)} |\n|---|---|{'---|' * len(COLUMNS)}")
    for name, languages in {**{code: [code] for code in options.languages}, "All": options.languages}.items():
        parts = [(language, fold) for language in languages for fold in options.folds]
        documents = [
            (language, d) for language, fold in parts for d in experiment.list_test_documents(language, fold)
        ]
        expected = [row for pair in documents for row in experiment.get_expected_labels(*pair)]
        companies = [document.company for _, document in documents for _ in document.units]
        predictions = {
            s: [row for part in parts for row in experiment.predict_labels(s, *part)] for s in SOURCES
        }
        for source, title in SOURCES.items():
            print(
                f"| {name} | {title} "
                f"| {format_comparison(expected, predictions[source], predictions['expert'], companies)} |"
            )


if __name__ == "__main__":
    main()
