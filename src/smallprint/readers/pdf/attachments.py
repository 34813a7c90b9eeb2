"""The files in a portfolio or attached to a PDF. Each is read after the pages, under its name."""

from collections.abc import Callable, Iterator
from pathlib import PurePath

from smallprint.errors import NoTextError, ReadError
from smallprint.i18n import _
from smallprint.readers.registry import PDF, find_declared_reader
from smallprint.readers.text import decode_text
from smallprint.segmentation.blocks import Block, Content

MAX_ATTACHMENTS = 100
MAX_ATTACHMENT_DEPTH = 2

_MACHINE_DATA = frozenset({".xml", ".json", ".joboptions", ".c2pa", ".swf", ".p7s", ".icc"})
"""Electronic invoices, print settings, signatures and a portfolio's viewer hold no wording for a reader."""


def read_attachments(
    files: list[tuple[str, bytes]], parse_pdf: Callable[[bytes], Content], depth: int
) -> Iterator[Content]:
    """`depth` is 0 for the attachments of the outermost PDF."""
    for index, (name, data) in enumerate(dict.fromkeys(files)):
        if PurePath(name).suffix.lower() in _MACHINE_DATA:
            continue
        is_within_limits = index < MAX_ATTACHMENTS and depth < MAX_ATTACHMENT_DEPTH
        try:
            content = _parse_file(name, data, parse_pdf) if is_within_limits else None
        except ReadError, NoTextError:
            content = None
        if content and content.blocks:
            warnings = tuple(f"{name}: {warning}" for warning in content.warnings)
            heading = [Block(name, "heading", 1)] if name else []
            yield Content([*heading, *content.blocks], warnings, content.is_incomplete)
        else:
            warning = _("The attached file {name} was not read. Save it and review it on its own.", name=name)
            yield Content([], (warning,), is_incomplete=True)


def _parse_file(name: str, data: bytes, parse_pdf: Callable[[bytes], Content]) -> Content | None:
    reader = find_declared_reader(data, name)
    if reader is PDF:
        return parse_pdf(data)
    content = reader.parse(data if reader.signature else decode_text(data)) if reader else None
    return content if isinstance(content, Content) else None
