"""The registry of reports: the writer of each type of result in each format.

A writer is imported on first use, since Rich, Jinja2 and lxml are slow to load. `--help` imports this module.
"""

from collections.abc import Iterable
from io import StringIO
from typing import TYPE_CHECKING, Any, Literal, NamedTuple, TextIO

if TYPE_CHECKING:
    from smallprint.errors import Failure
    from smallprint.pipeline.results import Review


class Writer(NamedTuple):
    target: str
    """`module:function`, relative to the `smallprint` package."""
    protocol: Literal["stream", "batch", "return"] = "stream"
    """`stream` is `write(result, stream)`, `batch` is `write(results, stream, several=...)`, and `return` is
    `render(result)`, which returns text or bytes."""

    def __call__(self, *arguments: object, **options: object) -> Any:
        from pkgutil import resolve_name

        return resolve_name(f"smallprint.{self.target}")(*arguments, **options)


# By class name, so that listing the formats imports no feature. `--format` shows them in this order.
_WRITERS: dict[str, dict[str, Writer]] = {
    "Review": {
        "text": Writer("reports.terminal:write_text", "batch"),
        "json": Writer("reports.registry:_write_review_json", "batch"),
        "jsonl": Writer("reports.registry:_write_review_json_lines", "batch"),
        "csv": Writer("reports.csv:write_csv", "batch"),
        "html": Writer("reports.html:write_html", "batch"),
        "docx": Writer("reports.word:review_docx", "return"),
        "tagged": Writer("reports.tagged:as_tagged", "return"),
    },
    "Comparison": {
        "text": Writer("reports.comparison.terminal:write_text"),
        "json": Writer("reports.comparison.json:write_json"),
        "html": Writer("reports.comparison.html:write_html"),
        "docx": Writer("reports.word:comparison_docx", "return"),
    },
    "Projection": {
        "inline": Writer("projecting.results:Projection.inline", "return"),
        "lines": Writer("projecting.results:Projection.tag_lines", "return"),
        "sentences": Writer("projecting.results:Projection.sentence_lines", "return"),
        "json": Writer("reports.projection:to_json", "return"),
        "html": Writer("reports.projection:write_html"),
    },
    "Evaluation": {
        "text": Writer("reports.evaluation:write_evaluation"),
        "json": Writer("reports.evaluation:write_json"),
    },
    "Training": {
        "text": Writer("reports.evaluation:write_training"),
        "json": Writer("reports.evaluation:write_json"),
    },
    "Corrigendum": {
        "text": Writer("reports.corrigenda.corrigendum:write_text"),
        "json": Writer("reports.corrigenda.corrigendum:write_json"),
    },
    "Analysis": {
        "text": Writer("reports.corrigenda.analysis.terminal:write_text"),
        "json": Writer("reports.corrigenda.analysis.json:write_json"),
        "csv": Writer("reports.corrigenda.analysis.csv:write_csv"),
        "html": Writer("reports.corrigenda.analysis.html:write_html"),
    },
    "Application": {
        "text": Writer("reports.corrigenda.application:write_text"),
        "json": Writer("reports.corrigenda.application:write_json"),
        "html": Writer("reports.corrigenda.application:write_html"),
    },
    "Draft": {
        "text": Writer("reports.corrigenda.draft:write_text"),
        "json": Writer("reports.corrigenda.draft:write_json"),
    },
}


def list_formats(result_type: str) -> list[str]:
    """Return the formats of the result class named `result_type`."""
    return list(_WRITERS[result_type])


def get_writer(result_type: str, format: str) -> Writer:
    """Raise `ValueError` if the result class named `result_type` has no writer for `format`."""
    if format not in _WRITERS[result_type]:
        raise ValueError(f"{result_type} has no format '{format}': use {', '.join(_WRITERS[result_type])}.")
    return _WRITERS[result_type][format]


def write_report(result: object, format: str, stream: TextIO, **options: object) -> None:
    """Write `result` in a text `format` to `stream`, which should encode UTF-8. The writer gets `options`."""
    writer = get_writer(type(result).__name__, format)
    match writer.protocol:
        case "stream":
            writer(result, stream, **options)
        case "batch":
            writer([result], stream, several=False, **options)
        case "return":
            stream.write(writer(result, **options))


def render_report(result: object, format: str, **options: object) -> Any:
    """Return `result` in `format`: `bytes` for `docx`, otherwise `str`. The writer gets `options`."""
    writer = get_writer(type(result).__name__, format)
    if writer.protocol == "return":
        return writer(result, **options)
    write_report(result, format, stream := StringIO(newline=""), **options)
    return stream.getvalue()


def _write_review_json(results: Iterable[Review | Failure], stream: TextIO, *, several: bool) -> None:
    from smallprint.reports.json import write_array, write_lines

    (write_array if several else write_lines)(results, stream)


def _write_review_json_lines(results: Iterable[Review | Failure], stream: TextIO, *, several: bool) -> None:
    _write_review_json(results, stream, several=False)
