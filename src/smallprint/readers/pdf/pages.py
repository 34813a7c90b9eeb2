"""Opens a PDF and reads its pages, noting those that cannot be read."""

import re
import threading
import time
from collections import Counter
from collections.abc import Iterator
from contextlib import closing, contextmanager
from dataclasses import dataclass
from typing import Any

import pypdfium2 as pdfium
import pypdfium2.raw as raw

from smallprint.errors import ReadError
from smallprint.i18n import N_
from smallprint.readers.files import MAX_CHARACTERS
from smallprint.readers.pdf.annotations import Annotations, Attachments, insert_values, read_annotations
from smallprint.readers.pdf.drawings import Drawing, discard_texts, find_rules, is_filled, list_drawings
from smallprint.readers.pdf.layout import Box, Fault, PageLayout, TextRun
from smallprint.readers.pdf.scans import has_unread_wording
from smallprint.readers.pdf.streams import check_streams
from smallprint.readers.pdf.visibility import check_visibility
from smallprint.readers.pdf.words import merge_into_runs, read_words, transform_box

MAX_PAGES = 2_000
MAX_PAGE_CHARACTERS = 100_000
BASE_CPU_SECONDS, LOAD_SECONDS_PER_PAGE = 10, 0.05
"""CPU time for loading pages. They can share one huge drawing, so a small file could take hours."""
ANALYSIS_SECONDS_PER_PAGE = 1
"""CPU time, beyond `BASE_CPU_SECONDS`, for extracting words and rendering possibly hidden text."""
MAX_PAGE_FIELDS = 2_000

_LOCK = threading.Lock()  # PDFium is not thread-safe, even across documents.
_LOST_LETTER = re.compile(r"[^\W\d]\ufffd|\ufffd[^\W\d]")
_PLAUSIBLE_WORD = re.compile(r"\W?(?=[a-zA-Z]*[aeiouyAEIOUY])(?:[A-Z]?[a-z]+|[A-Z]+)\W?")
_TOKEN = re.compile(r"\w{2,}")
_PRODUCER_CREDIT = re.compile(r"(?:Powered|Generated|Created) (?:by|with) \S*PDF\S*(?: \(\S+\))?", re.I)
_RIGHT_TO_LEFT = re.compile(r"[\u0590-\u07bf\ufb1d-\ufdff\ufe70-\ufefc]{2}")


@dataclass(slots=True)
class ResourceUsage:
    """The consumption of the limits that a PDF shares with its attachments."""

    page_count: int = 0
    character_count: int = 0
    unpacked_bytes: int = 0
    loading_seconds: float = 0
    total_seconds: float = 0


@dataclass(slots=True)
class PdfFile:
    pages: list[PageLayout]
    attachments: Attachments
    is_dynamic_form: bool
    """An XFA form, whose pages are only a placeholder for other viewers."""


def read_file(data: bytes, usage: ResourceUsage) -> PdfFile:
    # The catalog may be compressed in an object stream.
    may_have_layers = b"/OCProperties" in data or b"/ObjStm" in data
    seen_fields: set[tuple[str, str]] = set()
    with _LOCK, closing(_open_document(data, usage)) as document, _open_form(document) as form:
        if usage.page_count + len(document) > MAX_PAGES:
            raise ReadError(f"The PDF has more than {MAX_PAGES:,} pages. Split it into parts.")
        file = PdfFile([], Attachments(), document.get_formtype() == raw.FORMTYPE_XFA_FULL)
        for index in range(len(document)):
            if (
                usage.loading_seconds > BASE_CPU_SECONDS + usage.page_count * LOAD_SECONDS_PER_PAGE
                or usage.total_seconds > BASE_CPU_SECONDS + usage.page_count * ANALYSIS_SECONDS_PER_PAGE
            ):
                raise ReadError(
                    f"The PDF's pages take too long to read; it was given up at page {index + 1:,}. "
                    "Export only the pages of text."
                )
            start_time = time.thread_time()
            try:
                with (
                    _load_page(document, index, form, seen_fields, file.attachments) as (page, annotations),
                    closing(page.get_textpage()) as text,
                ):
                    usage.loading_seconds += time.thread_time() - start_time
                    _count_characters(text.count_chars(), annotations, usage)
                    file.pages.append(_read_page(page, text, annotations, index + 1, may_have_layers))
            except pdfium.PdfiumError:
                file.pages.append(PageLayout(index + 1, fault="damaged"))
            usage.page_count += 1
            usage.total_seconds += time.thread_time() - start_time
        for index in range(document.count_attachments()):
            file.attachments.add_file(raw.FPDFDoc_GetAttachment(document, index))
    return file


def _count_characters(count: int, annotations: Annotations, usage: ResourceUsage) -> None:
    count += sum(len(value) for _, value in annotations.values) + sum(map(len, annotations.comments))
    usage.character_count += count
    if count > MAX_PAGE_CHARACTERS or usage.character_count > MAX_CHARACTERS:
        raise ReadError(
            f"The PDF holds too much text: the limit is {MAX_CHARACTERS:,} characters, "
            f"and {MAX_PAGE_CHARACTERS:,} on a page."
        )
    if len(annotations.values) > MAX_PAGE_FIELDS:
        raise ReadError(f"A page of the PDF has more than {MAX_PAGE_FIELDS:,} form fields.")


@contextmanager
def _open_form(document: pdfium.PdfDocument) -> Iterator[Any]:
    """The handle that form fields are read through. It has no JavaScript platform, so no script runs."""
    configuration = raw.FPDF_FORMFILLINFO(version=2)
    form = raw.FPDFDOC_InitFormFillEnvironment(document, configuration)
    try:
        yield form
    finally:
        raw.FPDFDOC_ExitFormFillEnvironment(form)


@contextmanager
def _load_page(
    document: pdfium.PdfDocument,
    index: int,
    form: Any,
    seen_fields: set[tuple[str, str]],
    attachments: Attachments,
) -> Iterator[tuple[pdfium.PdfPage, Annotations]]:
    with closing(document[index]) as page:
        annotations = read_annotations(page, form, seen_fields, attachments)
        if not annotations.needs_flattening:
            yield page, annotations
            return
        raw.FPDFPage_Flatten(page, raw.FLAT_NORMALDISPLAY)
    with closing(document[index]) as page:
        yield page, annotations


def _open_document(data: bytes, usage: ResourceUsage) -> pdfium.PdfDocument:
    if b"%PDF-" not in data[:1024]:
        raise ReadError(N_("This is not a PDF file, whatever its name says."))
    # PDFium would open what is left of some files, and pages would be missing unnoticed.
    if data.rfind(b"%%EOF") <= data.rfind(b" obj"):
        raise ReadError(N_("The PDF is truncated: its end is missing. Download or export it again."))
    usage.unpacked_bytes = check_streams(data, usage.unpacked_bytes)
    try:
        return pdfium.PdfDocument(data)
    except pdfium.PdfiumError as error:
        if error.err_code in (raw.FPDF_ERR_PASSWORD, raw.FPDF_ERR_SECURITY):
            raise ReadError(
                N_("The PDF is encrypted. Open it with its password and save a copy without.")
            ) from None
        raise ReadError(N_("The PDF is damaged and cannot be opened. Download or export it again.")) from None


def _read_page(
    page: pdfium.PdfPage,
    text: pdfium.PdfTextPage,
    annotations: Annotations,
    number: int,
    may_have_layers: bool,
) -> PageLayout:
    bounds = page.get_bbox()
    rotation = page.get_rotation()
    drawings = list_drawings(page, may_have_layers)
    page.set_rotation(0)
    visibility = check_visibility(page, drawings, may_have_layers)
    rules = find_rules(drawings.shapes)
    arguments = bounds, rules, annotations.strike_outs, visibility.partly_visible
    if visibility.invisible:
        # Extracted again without it: PDFium would merge it into visible lines, or drop a visible copy.
        discard_texts(visibility.invisible)
        page.set_rotation(rotation)
        with closing(page.get_textpage()) as visible_text:
            words = read_words(visible_text, *arguments)
            is_wording = _has_extra_wording(text, visible_text)
        page.set_rotation(0)
        if is_wording or visibility.has_zero_size_text:
            words.omissions.add("invisible")
    else:
        words = read_words(text, *arguments)
    if annotations.has_hidden_text:
        words.omissions.add("invisible")
    directions = words.directions
    texts = [word.text for direction in directions.values() for word in direction if word.text]
    if _is_garbled(texts, words.unmapped_count):
        return PageLayout(number, fault="garbled")

    fault: Fault | None = None
    if has_unread_wording(page, drawings, words.origins, visibility.has_ocr_layer):
        fault = "scanned"
    elif _LOST_LETTER.search(joined := " ".join(texts)):
        fault = "gaps"
    elif len(_RIGHT_TO_LEFT.findall(joined)) > 20:
        fault = "right_to_left"

    main_rotation = max(
        directions,
        key=lambda quarter_turns: sum(len(word.text) for word in directions[quarter_turns]),
        default=0,
    )
    values = [(transform_box(box, bounds, main_rotation), value) for box, value in annotations.values]
    main_words = directions.pop(main_rotation, [])
    runs = merge_into_runs(insert_values(main_words, values) if values else main_words)
    _add_bullets(runs, [transform_box(shape.box, bounds, main_rotation) for shape in drawings.shapes])
    notes = [" ".join(word.text for word in words.slanted), *annotations.comments]
    return PageLayout(
        number,
        height=transform_box(bounds, bounds, main_rotation)[3],
        runs=runs,
        rotated_runs=list(filter(None, map(merge_into_runs, directions.values()))),
        fault=fault,
        omissions=words.omissions,
        notes=[" ".join(note.split()) for note in notes if note.strip()],
        borders=_find_borders(rules, drawings.shapes, bounds, main_rotation),
    )


def _has_extra_wording(text: pdfium.PdfTextPage, visible_text: pdfium.PdfTextPage) -> bool:
    """Whether `text` adds more to `visible_text` than a copy of a few words, or a PDF library's credit."""
    all_words, visible_words = (
        Counter(_TOKEN.findall(_PRODUCER_CREDIT.sub("", page.get_text_range() if page.count_chars() else "")))
        for page in (text, visible_text)
    )
    extra_words = all_words - visible_words
    is_copy = extra_words.keys() <= visible_words.keys() and extra_words.total() <= 10
    return not is_copy


def _find_borders(rules: list[Box], shapes: list[Drawing], bounds: Box, quarter_turns: int) -> list[Box]:
    """The horizontal rules, and the upper and lower edges of stroked rectangles."""
    frames = [s.box for s in shapes if raw.FPDFPath_CountSegments(s.handle) == 5 and not is_filled(s)]
    boxes = (transform_box(box, bounds, quarter_turns) for box in rules + frames)
    return [
        (left, y, right, y) for left, top, right, bottom in boxes if right - left > 20 for y in (top, bottom)
    ]


def _is_garbled(words: list[str], unmapped_count: int) -> bool:
    text = "".join(word for word in words if len(word) > 1)
    if text.count("\ufffd") > 0.2 * len(text):
        return True
    # Without a map to Unicode, PDFium gives the font's own codes, which may happen to be right.
    return (
        unmapped_count > len(words) / 2
        and sum(map(bool, map(_PLAUSIBLE_WORD.fullmatch, words))) < len(words) / 2
    )


def _add_bullets(runs: list[TextRun], shapes: list[Box]) -> None:
    """Browsers draw bullets as small shapes; without them, a list would read as one sentence."""
    dots = [
        (left, (top + bottom) / 2)
        for left, top, right, bottom in shapes
        if 1.5 < right - left < 8 and abs((right - left) - (bottom - top)) < 0.5
    ]
    if len(dots) > 200:  # A pattern, not a list.
        return
    for x, y in dots:
        adjacent_runs = [
            run for run in runs if 0.1 < (run.y - y) / run.size < 0.6 and run.right > x - run.size / 2
        ]
        run = min(adjacent_runs, key=lambda run: run.left, default=None)
        if run and 0.4 < (run.left - x) / run.size < 2.5:
            run.text, run.left = f"• {run.text}", x
