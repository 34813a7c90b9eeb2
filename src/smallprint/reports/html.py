"""The HTML report of one or more reviews."""

from collections.abc import Iterable
from dataclasses import replace
from itertools import groupby
from typing import TextIO

from smallprint.errors import Failure
from smallprint.pipeline.results import Review
from smallprint.reports import business, layout, messages, outline, unusual
from smallprint.reports.failures import translate_read_error
from smallprint.reports.page import write_page
from smallprint.taxonomy.categories import LEVELS
from smallprint.utils.files import get_file_name


def write_html(
    results: Iterable[Review | Failure], stream: TextIO, *, several: bool, link_all: bool = False
) -> None:
    """With `link_all` every sentence has an element of its own, so that the web page can let it be picked."""
    if several or len(results := list(results)) != 1:
        from smallprint.reports.sweep import write_sweep

        write_sweep(results, stream)
        return
    document = ReviewView(1, strip_directory(next(iter(results))), link_all)
    write_reviews(stream, [document], {code: tally.name for code, tally in document.tallies.items()})


def write_reviews(
    stream: TextIO,
    documents: Iterable[ReviewView],
    categories: dict[str, str],
    template: str = "review",
    **context: object,
) -> None:
    """Another `template` extends the review's to several documents, with a style and script of its name."""
    others = [] if template == "review" else [template]
    write_page(
        stream,
        f"{template}.html",
        styles=[f"{name}.css" for name in ("review", "review-outline", "review-unusual", *others)],
        scripts=[f"{name}.js" for name in ("review", "review-map", *others)],
        documents=documents,
        several=bool(others),
        categories=categories,
        business=business,
        outline=outline,
        unusual=unusual,
        messages=messages,
        LEVELS=LEVELS,
        **context,
    )


class ReviewView:
    """What the templates show of one result."""

    def __init__(self, number: int, result: Review | Failure, link_all: bool = False) -> None:
        self.number = number
        self.name = result.source
        self.error = translate_read_error(result.error) if isinstance(result, Failure) else None
        self.review = review = result if isinstance(result, Review) else None
        self.tallies = messages.count_by_category(review) if review else {}
        if review is None:
            return
        self.levels = messages.count_levels(review)
        # Flagged sentences are numbered in reading order, to tie each highlight to its note.
        flagged = [index for index, sentence in enumerate(review.sentences) if sentence.level >= 2]
        self.labels = {index: label for label, index in enumerate(flagged, 1)}
        index_at = {sentence.start: index for index, sentence in enumerate(review.sentences)}
        self.worst_first = [index_at[sentence.start] for sentence in review.flagged]
        self.business_only = [index for index, s in enumerate(review.sentences) if s.business_only]
        # Unusual sentences are numbered by rank, in the list, the text and the map alike.
        self.ranks = {index_at[sentence.start]: rank for rank, sentence in enumerate(review.unusual, 1)}
        self.unusual = {index for index, sentence in enumerate(review.sentences) if sentence.unusual.flagged}
        self.noted = self.unusual | set(self.ranks)
        self.sections = outline.build_sections(review)
        self.mapped = [i for i, sentence in enumerate(review.sentences) if sentence.point]
        self.linked = {
            *messages.get_softener_indices(f for s in review.sentences for f in s.unfair),
            *(entry.first for section in self.sections for entry in section.entries),
            *self.noted,
            *self.business_only,
            *(range(len(review.sentences)) if link_all else self.mapped),
        }
        runs = groupby(layout.build_rows(review), key=lambda row: row.kind == "item")
        self.runs = [(is_list, list(rows)) for is_list, rows in runs]


def strip_directory(result: Review | Failure) -> Review | Failure:
    name = get_file_name(result.source)
    if isinstance(result, Failure):
        return replace(result, source=name, error=result.error.replace(result.source, name))
    warnings = tuple(warning.replace(result.source, name) for warning in result.warnings)
    return replace(result, source=name, warnings=warnings)
