"""Joins lines into paragraphs, across columns and pages, and finds the headings."""

import math
import re
from collections import defaultdict
from itertools import groupby, pairwise

from smallprint.readers.pdf.hyphens import Dehyphenator, ends_in_hyphen
from smallprint.readers.pdf.layout import (
    BULLETS,
    CHECKED,
    LABEL,
    MARKER,
    MAX_CELL_LINES,
    UNCHECKED,
    PdfLine,
    ends_sentence,
    estimate_first_word_width,
    get_dominant_font_size,
)
from smallprint.segmentation.blocks import Block

_LEADING_MARKER = re.compile(rf"[{BULLETS}]|(?:{MARKER}|§ ?\d+\w?) ")
_PENULTIMATE_ITEM_END = re.compile(r"[;,] \w{1,5}(?:/\w{1,4})?$")  # "…; and"
_ITEM_END = re.compile(r";(?: \w{1,5}(?:/\w{1,4})?)?$")
_LEADERS = re.compile(r"(?:\. ?){5} ?\d{1,3}$")
_MAX_HEADING_WORDS = 20
_MAX_FOOTNOTES = 12
_CELL_SEPARATOR = " | "


def build_paragraph_blocks(lines: list[PdfLine]) -> list[Block]:
    size = get_dominant_font_size(lines)
    pitches = _compute_line_pitches(lines)
    paragraphs: list[list[PdfLine]] = []
    for line in lines:
        paragraph = _find_open_paragraph(paragraphs, line)
        if paragraph and _is_continuation(paragraph, line, pitches.get(line.size, 1.3 * line.size)):
            paragraph.append(line)
        else:
            paragraphs.append([line])
    paragraphs = [item for paragraph in paragraphs for item in _split_unmarked_items(paragraph, pitches)]

    hyphens = Dehyphenator([line.text for line in lines])
    mostly_bold = sum(line.is_bold for line in lines) > 0.7 * len(lines)
    headings = [_is_heading(paragraph, size, mostly_bold) for paragraph in paragraphs]
    sizes = {round(p[0].size) for p, heading in zip(paragraphs, headings, strict=True) if heading}
    ranks = {size: rank for rank, size in enumerate(sorted(sizes, reverse=True), 1)}
    blocks = []
    pairs = zip(paragraphs, headings, strict=True)
    for (_page, row_id), group in groupby(pairs, lambda pair: (pair[0][0].page, pair[0][0].table_row)):
        members = list(group)
        cells = [paragraph for paragraph, _ in members]
        if row_id is not None and _is_table_row(cells):
            text, pages = _join_cells(cells, hyphens)
            blocks.append(Block(text, "paragraph", 0, pages))
            continue
        for paragraph, heading in members:
            text, pages = _join_lines(paragraph, hyphens)
            if heading:
                blocks.append(Block(text, "heading", ranks[round(paragraph[0].size)], pages))
            elif text:
                blocks.append(Block(text, "item" if text[0] in BULLETS else "paragraph", 0, pages))
    return blocks


def _is_table_row(paragraphs: list[list[PdfLine]]) -> bool:
    """Whether each is a whole cell. Numbered clauses and lists beside a heading keep their structure."""
    return (
        len(paragraphs) > 1
        and all(a[0].right <= b[0].left for a, b in pairwise(paragraphs))
        and not any(_LEADING_MARKER.match(paragraph[0].text) for paragraph in paragraphs[1:])
    )


def _join_cells(cells: list[list[PdfLine]], hyphens: Dehyphenator) -> tuple[str, tuple[tuple[int, int], ...]]:
    text = ""
    pages: list[tuple[int, int]] = []
    for cell in cells:
        if text:
            text += " " if ends_sentence(text) else _CELL_SEPARATOR
        cell_text, cell_pages = _join_lines(cell, hyphens)
        for offset, page in cell_pages:
            if not pages or page > pages[-1][1]:
                pages.append((len(text) + offset, page))
        text += cell_text
    return text, tuple(pages)


def _split_unmarked_items(paragraph: list[PdfLine], pitches: dict[float, float]) -> list[list[PdfLine]]:
    """Splits off the items of a list that has no bullets: they begin in lower case, but after extra space."""
    steps = [b.y - a.y if _is_same_column(a, b) else 0 for a, b in pairwise(paragraph)]
    paragraph_pitch = min(filter(None, steps), default=math.inf)
    pitch = min(paragraph_pitch, pitches.get(paragraph[0].size, math.inf))
    starts = [
        index
        for index, (above, step) in enumerate(zip(paragraph, steps, strict=False), 1)
        if step > 1.3 * (pitch if above.trailing_space > 8 * above.size else paragraph_pitch)
        or (
            _ITEM_END.search(above.text[-14:])
            and (step > 1.3 * pitch or above.trailing_space > 8 * above.size)
        )
    ]
    items = [paragraph[: starts[0]] if starts else paragraph]
    for start, end in pairwise([*starts, len(paragraph)]):
        above, last = paragraph[start - 1], paragraph[end - 1]
        is_item = _ITEM_END.search(above.text[-14:]) or _ITEM_END.search(last.text[-14:])
        is_short = above.trailing_space > 0.5 * (above.right - above.left) + 8 * above.size
        if (is_item or is_short) and paragraph[start].text[0].islower() and not ends_in_hyphen(above.text):
            items.append([])
        items[-1] += paragraph[start:end]
    return items


def _compute_line_pitches(lines: list[PdfLine]) -> dict[float, float]:
    """Return the median baseline distance within sentences for each font size."""
    steps = defaultdict(list)
    for a, b in pairwise(lines):
        if _is_same_column(a, b) and a.size == b.size and not ends_sentence(a.text) and b.text[0].islower():
            steps[a.size].append(b.y - a.y)
    return {size: sorted(distances)[len(distances) // 2] for size, distances in steps.items()}


def _find_open_paragraph(paragraphs: list[list[PdfLine]], line: PdfLine) -> list[PdfLine] | None:
    """Return the paragraph that `line` may continue: the last, or the last before footnotes."""
    if not paragraphs:
        return None
    last = paragraphs[-1][-1]
    if not _is_same_column(last, line) and line.text[0].islower():
        # Each cell of a table row that a page break cuts continues in its own column.
        for paragraph in paragraphs[: -_MAX_FOOTNOTES - 1 : -1]:
            start, end = paragraph[0], paragraph[-1]
            if start.table_row is None or start.table_row != paragraphs[-1][0].table_row:
                break
            is_open = end.page == line.page - 1 and not ends_sentence(end.text)
            if is_open and abs(end.left - line.left) < 2 and line.table_row is not None:
                return paragraph
    if not _is_same_column(last, line):
        for paragraph in paragraphs[: -_MAX_FOOTNOTES - 1 : -1]:
            end = paragraph[-1]
            if end.is_rotated == line.is_rotated and end.size > 0.93 * line.size:
                if end is last or (line.text[0].islower() and end.page >= line.page - 1):
                    return paragraph
                break
    # An undetected header must not split a sentence either.
    if len(paragraphs) > 1 and line.text[0].islower() and last.size < 0.93 * line.size:
        before = paragraphs[-2]
        if before[-1].page < last.page == line.page:
            return before
    return paragraphs[-1]


def _is_continuation(paragraph: list[PdfLine], b: PdfLine, pitch: float) -> bool:
    a = paragraph[-1]
    if a.flow != b.flow or b.page < a.page:
        return False
    # A sentence does not run from one table row into the next, nor a short cell into its neighbor.
    if a.page == b.page and a.column != b.column and a.table_row is not None and b.table_row is not None:
        is_continued = a.text.count(" ") > 2 and b.text[0].islower() and len(paragraph) > 1
        if not is_continued:
            return False
    if a.is_rotated != b.is_rotated or abs(a.size - b.size) > 0.12 * a.size or b.page > a.page + 1:
        return False
    if LABEL.fullmatch(a.text) and len(paragraph) == 1 and not _LEADING_MARKER.match(b.text):
        return _is_same_column(a, b) and not a.text[0].isalpha() and not b.has_hanging_label
    if (
        b.has_hanging_label
        or b.text[0] in BULLETS + CHECKED + UNCHECKED
        or a.is_tabular
        or _LEADERS.search(a.text[-20:])
    ):
        return False
    is_below = a.page == b.page and b.y > a.y and b.left < a.right and a.left < b.right
    has_gap = is_below and b.y - a.y > 1.2 * pitch + 0.5
    is_sentence_end = ends_sentence(a.text)
    is_full = a.trailing_space < estimate_first_word_width(b) + 1.5 * a.size
    is_nearly_full = is_full or a.trailing_space < (0.25 if len(paragraph) == 1 else 0.4) * (a.right - a.left)

    if _LEADING_MARKER.match(b.text + " "):
        # Not every number opens a clause: "as set out in clause / 9.1 below".
        is_in_list = _LEADING_MARKER.match(paragraph[0].text) and abs(b.left - paragraph[0].left) < 1
        outdented = _is_same_column(a, b) and b.left < a.left - 1
        next_item = is_in_list and (len(paragraph) == 1 or outdented or not is_below)
        starts_item = is_sentence_end or has_gap or next_item or outdented or a.is_bold != b.is_bold
        return is_nearly_full and not starts_item and not _PENULTIMATE_ITEM_END.search(a.text[-14:])
    if is_sentence_end and a.page == b.page and b.y > a.y and not is_below:  # A table's next row.
        return False
    if ends_in_hyphen(a.text):
        return True
    if b.text.lstrip("(\"'“„‘«")[:1].islower():
        if a.text.endswith((":", ";")):
            return is_full and not has_gap
        return (is_nearly_full and not has_gap) or not is_sentence_end

    if a.is_bold != b.is_bold and (
        is_sentence_end or not is_full or all(line.is_bold for line in paragraph) or has_gap
    ):
        return False
    if abs(a.size - b.size) > 0.05 * a.size:
        return False
    if is_sentence_end:
        if b.starts_bold and not a.is_bold:  # A run-in heading or a defined term.
            return False
        indented = (
            b.left - a.left > 0.8 * b.size and not _LEADING_MARKER.match(a.text) and not a.has_hanging_label
        )
        return (
            is_below
            and is_full
            and not has_gap
            and not indented
            and b.left > a.left - (4 if len(paragraph) == 1 else 0.8) * b.size
        )
    if not is_below:
        # A full line of a narrow column has few words, so a column break counts the previous line too.
        is_column_break = is_full and a.y - b.y > MAX_CELL_LINES * pitch
        word_count = sum(len(line.text.split()) for line in paragraph[-2 if is_column_break else -1 :])
        return is_nearly_full and word_count >= (3 if a.page < b.page else 4) and not a.is_bold
    if has_gap:
        # Widely spaced lines, with a capital or a figure next.
        return is_full and a.text.count(" ") >= 3 and not a.is_bold and b.y - a.y < 3.2 * a.size
    return is_nearly_full or a.text.endswith(",") or (a.is_bold and _is_centred_on(a, b))


def _is_same_column(a: PdfLine, b: PdfLine) -> bool:
    return (a.page, a.column) == (b.page, b.column)


def _is_centred_on(a: PdfLine, b: PdfLine) -> bool:
    return abs(a.left + a.right - b.left - b.right) < 2


def _is_heading(paragraph: list[PdfLine], size: float, mostly_bold: bool) -> bool:
    """Return whether `paragraph` is short, large or bold, and no sentence: clauses may be bold too."""
    text = " ".join(line.text for line in paragraph)
    is_larger = paragraph[0].size > 1.12 * size
    is_bolder = not mostly_bold and all(line.is_bold for line in paragraph) and paragraph[0].size > 0.9 * size
    return (
        (is_larger or is_bolder)
        and len(text.split()) <= _MAX_HEADING_WORDS
        and not text.endswith((".", ",", ";", ":", "!"))
        and text[0] not in BULLETS
        and any(map(str.isalpha, text))
    )


def _join_lines(paragraph: list[PdfLine], hyphens: Dehyphenator) -> tuple[str, tuple[tuple[int, int], ...]]:
    parts = [hyphens.resolve_line_end(a.text, b.text) for a, b in pairwise(paragraph)] + [paragraph[-1].text]
    parts = [part.replace("\xad", "") for part in parts]
    pages: list[tuple[int, int]] = []
    offset = 0
    for line, part in zip(paragraph, parts, strict=True):
        if not pages or pages[-1][1] != line.page:
            pages.append((offset, line.page))
        offset += len(part)
    return "".join(parts), tuple(pages)
