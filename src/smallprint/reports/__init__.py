"""Results as terminal text, JSON, CSV, HTML or Word."""

from collections.abc import Iterable
from enum import StrEnum
from typing import TYPE_CHECKING, TextIO

from smallprint.reports.registry import get_writer

if TYPE_CHECKING:
    from smallprint.errors import Failure
    from smallprint.pipeline.results import Review

__all__ = ["TEXT_FORMATS", "Format", "write"]


class Format(StrEnum):
    text = "text"
    json = "json"
    jsonl = "jsonl"
    csv = "csv"
    html = "html"
    docx = "docx"


TEXT_FORMATS = tuple(format for format in Format if format is not Format.docx)
"""Those that `write` takes. `reports.word` gives Word files, as bytes."""


def write(results: Iterable[Review | Failure], format: Format, stream: TextIO, *, several: bool) -> None:
    """Write each result as it arrives; HTML, which opens with an index, waits for the last.

    `several` says that the call named more than one file or a folder: JSON is then an array, and text
    and HTML list the files. `stream` should encode UTF-8.
    """
    if Format(format) is Format.docx:
        raise ValueError("A Word file is not text: use smallprint.reports.word.review_docx.")
    get_writer("Review", format)(results, stream, several=several)
