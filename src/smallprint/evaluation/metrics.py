"""Computes the metrics of predictions for a corpus, overall and by language."""

from collections import Counter
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass

from smallprint.annotations.corpus import AnnotatedDocument, AnnotatedUnit, Corpus, split_tag
from smallprint.evaluation.results import CorpusCounts, Evaluation, Metrics, Miss
from smallprint.evaluation.scores import binarize_labels, compute_scores

type Levels = Mapping[str, int]
"""The level of each category that a sentence has."""
type Predictions = list[tuple[AnnotatedDocument, Sequence[Levels]]]


@dataclass(frozen=True, slots=True)
class _ScoredUnit:
    document: AnnotatedDocument
    unit: AnnotatedUnit
    expected: Levels
    predicted: Levels


def score_predictions(corpus: Corpus, predictions: Predictions, categories: Collection[str]) -> Evaluation:
    """Score `predicted` against the tags of `corpus`, ignoring any category outside `categories`."""

    def filter_categories(levels: Levels) -> Levels:
        return {name: level for name, level in levels.items() if name in categories}

    scored_units = [
        _ScoredUnit(document, unit, filter_categories(corpus.get_levels(unit)), filter_categories(predicted))
        for document, rows in predictions
        for unit, predicted in zip(document.units, rows, strict=True)
    ]
    corpus_tags = {tag for document in corpus.documents for unit in document.units for tag in unit.tags}
    graded_categories = {
        name for name, level in map(split_tag, corpus_tags) if level and corpus.task == "unfair"
    }
    if graded_categories:
        graded_categories |= {*categories} - corpus_tags
    languages = sorted({scored.document.language for scored in scored_units})
    overall = _compute_metrics(scored_units, graded_categories)
    return Evaluation(
        task=corpus.task,
        model=None,
        counts=count_corpus(corpus),
        documents=tuple(document.name for document, _ in predictions),
        overall=overall,
        languages={
            language: _compute_metrics(
                [scored for scored in scored_units if scored.document.language == language], graded_categories
            )
            if languages[1:]
            else overall
            for language in languages
        },
        misses=tuple(_find_misses(scored_units, graded_categories)),
        notes=corpus.notes,
    )


def count_corpus(corpus: Corpus) -> dict[str, CorpusCounts]:
    """Return the document, unit and tag counts of `corpus` by language."""
    counts = {}
    for language in sorted({document.language for document in corpus.documents}):
        documents = [document for document in corpus.documents if document.language == language]
        units = [unit for document in documents for unit in document.units]
        tags = Counter(tag for unit in units for tag in unit.tags)
        counts[language] = CorpusCounts(
            documents=len(documents), sentences=len(units), tags=dict(sorted(tags.items()))
        )
    return counts


def list_unfair_categories(levels: Levels) -> list[str]:
    return [name for name, level in levels.items() if level >= 2]


def _compute_metrics(scored_units: Sequence[_ScoredUnit], graded_categories: Collection[str]) -> Metrics:
    groups = [scored.document.group for scored in scored_units]
    expected, predicted = (
        [list_unfair_categories(scored.expected) for scored in scored_units],
        [list_unfair_categories(scored.predicted) for scored in scored_units],
    )
    tags = (
        [_format_tags(scored.expected, graded_categories) for scored in scored_units],
        [_format_tags(scored.predicted, graded_categories) for scored in scored_units],
    )
    return Metrics(
        flagged=compute_scores(binarize_labels(expected), binarize_labels(predicted), groups=groups).micro,
        categories=compute_scores(expected, predicted, groups=groups),
        tags=compute_scores(*tags, groups=groups) if graded_categories else None,
    )


def _find_misses(scored_units: Iterable[_ScoredUnit], graded_categories: Collection[str]) -> Iterable[Miss]:
    for scored in scored_units:
        expected, predicted = (
            _format_tags(scored.expected, graded_categories),
            _format_tags(scored.predicted, graded_categories),
        )
        if expected != predicted:
            yield Miss(
                file=str(scored.document.file),
                line=scored.unit.line,
                text=scored.unit.text,
                missed=tuple(sorted(expected - predicted)),
                extra=tuple(sorted(predicted - expected)),
            )


def _format_tags(levels: Levels, graded_categories: Collection[str]) -> set[str]:
    """Return `levels` as the corpus's tags. A category without levels in the corpus has no tag at level 1."""
    return {
        f"{name}{level}" if name in graded_categories else name
        for name, level in levels.items()
        if name in graded_categories or level >= 2
    }
