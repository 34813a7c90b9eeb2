"""A row per finding and per unusual sentence, for spreadsheets."""

import csv
import re
from collections.abc import Iterable, Iterator
from typing import TextIO

from smallprint.errors import Failure
from smallprint.i18n import _
from smallprint.pipeline.results import Review, ReviewedSentence, get_severity_key
from smallprint.reports import business, messages, outline, unusual
from smallprint.reports.failures import translate_read_error
from smallprint.taxonomy.categories import LEVELS
from smallprint.text.sanitization import sanitize_text

COLUMNS = (
    *("source", "status", "clause", "heading", "page", "category", "category_name", "level", "score"),
    *("sentence", "reason", "basis", "softened_by", "language", "coverage", "warnings", "notice"),
    *("topics", "unusual_score", "unusual_words", "narrowed", "sha256", "model", "citation"),
)

# Much of Europe's spreadsheet software splits at semicolons, so a formula can start after one too.
_FORMULA = re.compile(r"""(^|;)(?=[\s"]*[-=+@＝＋－＠])""")


def write_csv(results: Iterable[Review | Failure], stream: TextIO, *, several: bool) -> None:
    """Write a header and the rows of `results`, which are the same whatever `several` is."""
    # A text stream turns "\n" into the platform's line ending; "\r\n" would be doubled on Windows.
    writer = csv.DictWriter(stream, COLUMNS, lineterminator="\n")
    writer.writeheader()
    for result in results:
        for row in _build_rows(result):
            writer.writerow({column: escape_cell(value) for column, value in row.items()})
        stream.flush()


def escape_cell(value: object) -> object:
    """Return `value` escaped, so that no spreadsheet evaluates it as a formula."""
    return _FORMULA.sub(r"\1'", sanitize_text(value)) if isinstance(value, str) else value


def _build_rows(result: Review | Failure) -> Iterator[dict[str, object]]:
    file: dict[str, object] = {"source": result.source, "sha256": result.sha256, "model": result.model}
    if isinstance(result, Failure):
        yield file | {"status": _("not reviewed"), "reason": translate_read_error(result.error)}
        return
    # On every row, so that no sorting or filtering parts a finding from its caveats.
    document: dict[str, object] = file | {
        "language": result.language,
        "coverage": result.coverage,
        "warnings": " ".join(result.warnings),
        "notice": result.notice,
        "narrowed": messages.format_topic_filter(result),
    }
    for build_rows in (_build_unfair_rows, _build_business_rows, _build_unusual_rows, _build_topic_rows):
        yield from (document | row for row in build_rows(result))


def _build_unfair_rows(result: Review) -> Iterator[dict[str, object]]:
    if not result.flagged:
        is_unreliable = messages.is_unreliable(result) or not result.sentences
        status = _("no conclusion") if is_unreliable else _("nothing flagged")
        yield {"status": status, "reason": messages.format_verdict(result)}
    findings = [(sentence, finding) for sentence in result.sentences for finding in sentence.unfair]
    for sentence, finding in sorted(findings, key=lambda pair: get_severity_key(pair[1])):
        yield _build_sentence_cells(result, sentence) | {
            "status": LEVELS[finding.level],
            "category": finding.category,
            "category_name": messages.get_category_name(finding.category),
            "level": finding.level,
            "score": round(finding.score, 3),
            "reason": finding.reason,
            "basis": finding.basis,
            "softened_by": " ".join(
                messages.format_quotation(result, result.sentences[i]) for i in finding.softened_by
            ),
        }


def _build_business_rows(result: Review) -> Iterator[dict[str, object]]:
    """The level is only in `status`, so that a filter on the `level` column excludes these rows."""
    for sentence in result.business_only:
        for finding in sentence.business_only:
            yield _build_sentence_cells(result, sentence) | {
                "status": messages.add_label(business.format_title(), LEVELS[finding.level]),
                "category": finding.category,
                "category_name": messages.get_category_name(finding.category),
                "score": round(finding.score, 3),
                "reason": finding.reason,
                "basis": business.format_caveat(),
            }


def _build_unusual_rows(result: Review) -> Iterator[dict[str, object]]:
    for sentence in result.unusual:
        yield _build_sentence_cells(result, sentence) | {
            "status": unusual.format_status(sentence),
            "reason": unusual.format_reason(sentence),
            "basis": unusual.format_caveat(result),
            "unusual_score": round(sentence.unusual.score, 3),
            "unusual_words": " | ".join(unusual.get_unusual_words(result, sentence)),
        }


def _build_topic_rows(result: Review) -> Iterator[dict[str, object]]:
    """Yield a row for each clause that a topic filter selected, flagged or not."""
    for entry in outline.build_entries(result) if result.narrowed else ():
        yield _build_sentence_cells(result, entry.sentences[0]) | {
            "status": _("on topic"),
            "sentence": entry.text,
        }


def _build_sentence_cells(result: Review, sentence: ReviewedSentence) -> dict[str, object]:
    clause = result.clauses[sentence.clause]
    return {
        "clause": clause.number,
        "citation": messages.format_citation(result, sentence),
        "heading": clause.heading,
        "page": sentence.page,
        "topics": " ".join(topic.label for topic in clause.topics),
        "sentence": messages.format_quotation(result, sentence),
    }
