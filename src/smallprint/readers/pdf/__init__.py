"""PDF -> blocks. A PDF holds only positioned letters, so the text is rebuilt from the layout.

pages (the visible words and their positions) -> margins (without headers and footers) -> columns (in reading
order) -> parallel (language by language) -> paragraphs (lines joined, with hyphens) -> attachments.
"""

from collections.abc import Callable
from itertools import groupby
from typing import TYPE_CHECKING

from smallprint.errors import NoTextError
from smallprint.i18n import N_, _, ngettext
from smallprint.readers.pdf.attachments import read_attachments
from smallprint.readers.pdf.columns import order_page_lines
from smallprint.readers.pdf.layout import Fault, Omission, PageLayout, PdfLine
from smallprint.readers.pdf.margins import strip_margins
from smallprint.readers.pdf.paragraphs import build_paragraph_blocks
from smallprint.readers.pdf.parallel import separate_languages
from smallprint.readers.pdf.tables import remove_repeated_headers
from smallprint.readers.pdf.typography import remove_line_numbers
from smallprint.segmentation.blocks import Block, Content

if TYPE_CHECKING:
    from smallprint.readers.pdf.pages import ResourceUsage

_FAULT_WARNINGS: dict[Fault, str] = {
    "scanned": N_(
        "A scan or picture was not read on {pages}. If it shows text: "
        "Run OCR on the file (for example with ocrmypdf) and try again."
    ),
    "garbled": N_(
        "Garbled text was not read on {pages}: the fonts do not say which letters they show. "
        "Run OCR on the file (for example with ocrmypdf) and try again."
    ),
    "gaps": N_("Some letters could not be read on {pages}; they are shown as \ufffd."),
    "damaged": N_("The file is damaged, and nothing was read on {pages}."),
    "right_to_left": N_("Right-to-left text on {pages} may have been read in the wrong order."),
}
_OMISSION_WARNINGS: dict[Omission, str] = {
    "struck": N_("Struck-through text was left out on {pages}."),
    "invisible": N_("Text that the PDF does not show was left out on {pages}."),
}
_DYNAMIC_FORM = N_("The PDF is a dynamic (XFA) form, which was not read. Print it to PDF and try again.")
_FAULT_ERRORS: dict[Fault, str] = {
    "scanned": N_(
        "the PDF is scanned: its pages are pictures, with no text layer. "
        "Run OCR on the file (for example with ocrmypdf) and try again."
    ),
    "garbled": N_(
        "the PDF's text is garbled: its fonts do not say which letters they show. "
        "Run OCR on the file (for example with ocrmypdf) and try again."
    ),
    "damaged": N_("the PDF's pages are damaged. Download or export it again."),
}
_ALL_OMITTED = N_("all of the PDF's text is struck through or invisible.")
_MAX_STAMP_WORDS = 30
_NO_TEXT = N_(
    "the PDF has no text layer: its pages are scanned, blank or damaged. If they show text: "
    "Run OCR on the file (for example with ocrmypdf) and try again."
)


def parse_pdf(data: bytes, order_lines: Callable[[list[PageLayout]], list[PdfLine]] | None = None) -> Content:
    """`order_lines` replaces the search for columns, tables and notes with the caller's own reading order."""
    from smallprint.readers.pdf.pages import ResourceUsage  # Loads PDFium.

    return _parse_file(data, order_lines, ResourceUsage(), depth=0)


def _parse_file(
    data: bytes,
    order_lines: Callable[[list[PageLayout]], list[PdfLine]] | None,
    usage: ResourceUsage,
    depth: int,
) -> Content:
    from smallprint.readers.pdf.pages import read_file

    file = read_file(data, usage)
    pages = file.pages
    blocks = build_paragraph_blocks(order_lines(pages)) if order_lines else _build_blocks(pages)
    attachments = list(
        read_attachments(
            file.attachments.files,
            lambda attached: _parse_file(attached, order_lines, usage, depth + 1),
            depth,
        )
    )
    # A scanner's stamp is no text worth reviewing.
    is_unread = all(
        not (page.runs or page.notes)
        or (page.fault in _FAULT_ERRORS and _count_words(page) < _MAX_STAMP_WORDS)
        for page in pages
    )
    if (is_unread or not blocks) and not any(attachment.blocks for attachment in attachments):
        causes = [_FAULT_ERRORS[page.fault] for page in pages if page.fault in _FAULT_ERRORS]
        causes += [_ALL_OMITTED for page in pages if page.omissions]
        raise NoTextError(next(iter(causes), _NO_TEXT))
    warnings = [
        _(warning, pages=_format_page_ranges(faulty))
        for fault, warning in _FAULT_WARNINGS.items()
        if (faulty := [page for page in pages if page.fault == fault])
    ]
    if file.is_dynamic_form:
        warnings.append(_(_DYNAMIC_FORM))
    is_incomplete = bool(warnings)
    warnings += (
        _(warning, pages=_format_page_ranges(affected))
        for omission, warning in _OMISSION_WARNINGS.items()
        if (affected := [page for page in pages if omission in page.omissions])
    )
    for attachment in attachments:
        blocks += attachment.blocks
        warnings += attachment.warnings
        is_incomplete |= attachment.is_incomplete
    return Content(blocks, tuple(warnings), is_incomplete)


def _build_blocks(pages: list[PageLayout]) -> list[Block]:
    pages = remove_repeated_headers(strip_margins(remove_line_numbers(pages)))
    blocks = build_paragraph_blocks(
        separate_languages([line for page in pages for line in order_page_lines(page)])
    )
    first_pages: dict[str, int] = {}
    for page in pages:
        for note in page.notes:
            first_pages.setdefault(note, page.number)
    texts = {block.text for block in blocks}
    return blocks + [
        Block(note, pages=((0, page),), is_detached=True)
        for note, page in first_pages.items()
        if note not in texts
    ]


def _count_words(page: PageLayout) -> int:
    return sum(len(run.text.split()) for run in page.runs)


def _format_page_ranges(pages: list[PageLayout]) -> str:
    """Return the numbers of `pages` in the form "pages 2-4, 7"."""
    spans = []
    for _gap, group in groupby(enumerate(pages), lambda pair: pair[1].number - pair[0]):
        first, *rest = (page.number for _, page in group)
        spans.append(f"{first}-{rest[-1]}" if rest else str(first))
    return ngettext("page {numbers}", "pages {numbers}", len(pages), numbers=", ".join(spans))
