"""Extracts a page's words and their positions, with few PDFium calls per word."""

import ctypes
import math
import re
import unicodedata
from bisect import bisect_left, bisect_right
from collections import Counter, defaultdict
from dataclasses import dataclass, field
from itertools import pairwise
from typing import Any, NamedTuple

import pypdfium2 as pdfium
import pypdfium2.raw as raw

from smallprint.readers.pdf.drawings import Raster, get_color, get_contrast, merge_boxes
from smallprint.readers.pdf.layout import LABEL, Box, Omission, TextRun, get_dominant_font_size
from smallprint.readers.pdf.typography import join_drop_capitals, remove_duplicates
from smallprint.readers.pdf.visibility import has_changes

_REMOVED = "\u200b"
"""Replaces a character without shifting the indexes of the others."""
# PDFium writes a line-end hyphen as U+FFFE or U+0002, and leaves out the line break after it.
_WORD = re.compile(r"[^\s\ufffe\x02\u200b][^\s\ufffe\x02]*[\ufffe\x02]?")
_ACCENTS = dict(
    zip(
        "`´ˆ^˜~¯˘˙¨˚˝ˇ¸˛",
        "\u0300\u0301\u0302\u0302\u0303\u0303\u0304\u0306\u0307\u0308\u030a\u030b\u030c\u0327\u0328",
        strict=True,
    )
)
_ACCENT = re.compile(f"[{''.join(_ACCENTS)}]")
_DIGIT = re.compile("[0-9]")
_SUPERSCRIPTS = dict(zip("0123456789", "⁰¹²³⁴⁵⁶⁷⁸⁹", strict=True))
_LETTER_MARKS = dict(zip("abcdfghi", "ᵃᵇᶜᵈᶠᵍʰⁱ", strict=True))
"""Without "e", which is more often the ending of an ordinal."""
_NOTE_MARK = re.compile(r"[0-9]{1,3}(?:,[0-9]{1,3})*\)?[.,;:]?")
_MAX_DETACHED_ACCENTS, _MAX_LINE_CHARACTERS = 500, 150
_MAX_SKEW = 8
"""In degrees, against most of the page's text."""
_BOLD = re.compile(rb"bold|black|heavy|demi|[-.]bd|-medi$|cmbx|sfbx", re.IGNORECASE)
_UNKNOWN = re.compile(r"[\x00-\x1f\x7f-\x9f\ue000-\uf8ff\uffff]")
_LETTERS = str.maketrans(
    {chr(code): unicodedata.normalize("NFKC", chr(code)) for code in range(0xFB00, 0xFB07)}
    | dict.fromkeys("\ufffe\x02\u2010\u2011", "-")
    | dict.fromkeys("\u200b\ufeff", "")
)


class _FontStyle(NamedTuple):
    size: float
    is_bold: bool
    quarter_turns: int
    """Quarter turns anticlockwise."""
    angle: float
    """In degrees, beyond `quarter_turns`."""
    is_faint: bool
    is_unmapped: bool


@dataclass(slots=True)
class _Word:
    run: TextRun
    characters: str
    """As PDFium gives them, from the index `run.order`."""
    style: _FontStyle
    origin: tuple[float, float]


@dataclass(slots=True)
class PageWords:
    directions: dict[int, list[TextRun]] = field(default_factory=dict)
    """By quarter turn, in the order of drawing. A struck word has no text, but keeps its space."""
    slanted: list[TextRun] = field(default_factory=list)
    origins: list[tuple[float, float]] = field(default_factory=list)
    """In PDF's coordinates."""
    unmapped_count: int = 0
    """The number of words without a Unicode mapping."""
    omissions: set[Omission] = field(default_factory=set)


def read_words(
    page: pdfium.PdfTextPage,
    bounds: Box,
    rules: list[Box],
    strike_outs: list[Box],
    partly_visible: dict[bytes, Raster],
) -> PageWords:
    """`rules` are thin lines that may strike text through; `strike_outs` are areas annotated as struck."""
    handle = page.raw
    x, y, last = ctypes.c_double(), ctypes.c_double(), raw.FS_RECTF()
    styles: dict[bytes, _FontStyle] = {}
    result = PageWords()
    words: list[_Word] = []
    off_page_count = 0
    text = _compose_accents(handle, _extract_characters(page))
    spans = [match.span() for match in _WORD.finditer(text)][::-1]
    while spans:
        start, end = spans.pop()
        characters = text[start:end]
        text_object = raw.FPDFText_GetTextObject(handle, start)
        style = styles.get(key := bytes(text_object)) or styles.setdefault(
            key, _read_font_style(handle, start, text_object)
        )
        raw.FPDFText_GetCharOrigin(handle, start, x, y)
        raw.FPDFText_GetLooseCharBox(handle, end - 1, last)
        left, baseline, _, _ = transform_box(
            (x.value, y.value, x.value, y.value), bounds, style.quarter_turns
        )
        _, top, right, bottom = transform_box(
            (last.left, last.bottom, last.right, last.top), bounds, style.quarter_turns
        )
        if not (top - style.size / 2 < baseline < bottom + style.size / 2 or style.angle):
            # PDFium joins characters that stand one below the other, such as line numbers.
            split = _find_next_line(handle, start, end, style)
            if split < end:
                spans.append((split, end))
                spans.append((start, split))
                continue
        if not (bounds[0] - 2 <= x.value <= bounds[2] and bounds[1] - 2 <= y.value <= bounds[3] + 2):
            off_page_count += characters.isalpha()
            continue
        if (
            key in partly_visible
            and characters[0].isalnum()
            and bytes(raw.FPDFText_GetTextObject(handle, end - 1)) == key
        ):
            box = merge_boxes(page.get_charbox(index) for index in (start, (start + end) // 2, end - 1))
            if not has_changes(partly_visible[key], box):
                result.omissions.add("invisible")
                characters = _REMOVED * len(characters)
        run = TextRun("", left, max(left, right), baseline, style.size, style.is_bold, start)
        word = _Word(run, characters, style, (x.value, y.value))
        if not characters.isalpha() and _DIGIT.search(characters):
            _mark_superscripts(handle, word, words[-1] if words else None, bounds)
        words.append(word)
    if off_page_count > 3:  # Fewer are a printer's marks.
        result.omissions.add("invisible")

    words, slanted = _separate_overlays(words)
    result.slanted = [word.run for word in slanted]
    directions: dict[int, list[_Word]] = defaultdict(list)
    for word in words:
        directions[word.style.quarter_turns].append(word)
    for quarter_turns, group in directions.items():
        if (rules or strike_outs) and _remove_struck(
            handle, group, rules, strike_outs, bounds, quarter_turns
        ):
            result.omissions.add("struck")
    for word in words + slanted:
        word.run.text = _normalize_word(word.characters)
    result.directions = {
        quarter_turns: [word.run for word in group] for quarter_turns, group in directions.items()
    }
    result.origins = [word.origin for word in words]
    result.unmapped_count = sum(word.style.is_unmapped for word in words)
    return result


def _find_next_line(handle: Any, start: int, end: int, style: _FontStyle) -> int:
    """The index of the first character that is on another line than that at `start`, or else `end`."""
    x, y = ctypes.c_double(), ctypes.c_double()
    cross_axis = x if style.quarter_turns % 2 else y
    raw.FPDFText_GetCharOrigin(handle, start, x, y)
    baseline = cross_axis.value
    for index in range(start + 1, end):
        raw.FPDFText_GetCharOrigin(handle, index, x, y)
        if abs(cross_axis.value - baseline) > 0.95 * style.size:
            return index
    return end


def _get_character_box(handle: Any, index: int, bounds: Box, quarter_turns: int) -> Box:
    raw.FPDFText_GetLooseCharBox(handle, index, box := raw.FS_RECTF())
    return transform_box((box.left, box.bottom, box.right, box.top), bounds, quarter_turns)


def _compose_accents(handle: Any, text: str) -> str:
    """TeX draws an accent as a character of its own, over its letter. The length of `text` is kept."""
    if not (accents := list(_ACCENT.finditer(text))):
        return text
    characters = list(text)
    for count, accent in enumerate(accents):
        index = accent.start()
        left, bottom, right, top = _get_character_box(handle, index, (0, 0, 0, 0), 0)
        # PDFium may put a space between the two, and sorts a raised accent after the rest of its line.
        is_detached = not text[index + 1 : index + 2].strip() and count < _MAX_DETACHED_ACCENTS
        for step in (1, -1, 2, -2, 3, *range(-3, -_MAX_LINE_CHARACTERS if is_detached else -4, -1)):
            if not 0 <= (neighbor := index + step) < len(text):
                continue
            letter = characters[neighbor].replace("ı", "i")
            composed = unicodedata.normalize("NFC", letter + _ACCENTS[accent[0]])
            if not letter.isalpha() or len(composed) > 1:
                continue
            box = _get_character_box(handle, neighbor, (0, 0, 0, 0), 0)
            overlap = min(right, box[2]) - max(left, box[0])
            is_level = abs(top + bottom - box[1] - box[3]) / 2 < 0.45 * (box[3] - box[1])
            if is_level and overlap > 0.6 * min(right - left, box[2] - box[0]):
                first, last = sorted((index, neighbor))
                if not text[first + 1 : last].strip():
                    characters[first : last + 1] = _REMOVED * (last + 1 - first)
                characters[index] = _REMOVED
                characters[neighbor] = composed
                break
    return "".join(characters)


def _mark_superscripts(handle: Any, word: _Word, previous: _Word | None, bounds: Box) -> None:
    """Writes raised digits as superscripts, so that "50" with footnote 1 is not "501"."""
    run, text = word.run, word.characters
    if (
        previous
        and _NOTE_MARK.fullmatch(text)
        and run.size < 0.9 * previous.run.size
        and 0.15 < (previous.run.y - run.y) / previous.run.size < 0.7
        and -0.2 < (run.left - previous.run.right) / previous.run.size < 0.5
        and not previous.characters.endswith("(")
    ):
        word.characters = "".join(_SUPERSCRIPTS.get(character, character) for character in text)
        run.y = previous.run.y
        return
    x, y = ctypes.c_double(), ctypes.c_double()
    baselines = []
    for index in range(run.order, run.order + len(text)):
        raw.FPDFText_GetCharOrigin(handle, index, x, y)
        baselines.append(
            transform_box((x.value, y.value, x.value, y.value), bounds, word.style.quarter_turns)[1]
        )
    lowest = max(baselines)
    if lowest - min(baselines) < 0.15 * run.size or abs(word.style.angle) > 1:
        return
    sizes = [_read_font_style(handle, run.order + index, None).size for index in range(len(text))]
    size = max(sizes)
    # A subscript lies lower than the baseline, but is smaller.
    baseline = max(y for y, other in zip(baselines, sizes, strict=True) if other == size)
    raised = [0.15 < (baseline - y) / size < 0.8 for y in baselines]
    # Parentheses already separate a mark, as in the Official Journal's "(1)".
    if any(raised) and not text[: raised.index(True)].endswith("(") and text[raised.index(True)] != "(":
        marks = _SUPERSCRIPTS | _LETTER_MARKS if sum(raised) == 1 else _SUPERSCRIPTS
        word.characters = "".join(
            marks.get(character, character) if is_raised else character
            for character, is_raised in zip(text, raised, strict=True)
        )
        run.y, run.size = baseline, size


def _separate_overlays(words: list[_Word]) -> tuple[list[_Word], list[_Word]]:
    """Return the horizontal and the slanted `words`, without watermarks."""
    if not words:
        return [], []
    angle = Counter(round(word.style.angle) for word in words).most_common(1)[0][0]
    size = Counter(word.style.size for word in words).most_common(1)[0][0]
    level, slanted, large = [], [], []
    for word in words:
        if abs(word.style.angle - angle) > _MAX_SKEW or (abs(angle) > _MAX_SKEW and word.style.size > 20):
            slanted.append(word)
        elif word.style.is_faint and word.style.size > 1.5 * size:
            large.append(word)
        else:
            level.append(word)

    def crosses_text(group: list[_Word]) -> bool:
        left, bottom, right, top = merge_boxes(word.origin * 2 for word in group)
        right = max(right, max(word.origin[0] + word.run.right - word.run.left for word in group))
        top += 0.7 * group[-1].style.size
        return any(left < word.origin[0] < right and bottom < word.origin[1] < top for word in level)

    lines: dict[int, list[_Word]] = defaultdict(list)
    for word in large:
        lines[round(word.run.y)].append(word)
    headings = [word for line in lines.values() if not crosses_text(line) for word in line]
    # A stamp in full color beside the text may be wording.
    stamps = [word for word in slanted if word.style.size <= 20 and not word.style.is_faint]
    if stamps and crosses_text(stamps):
        stamps = []
    return sorted(level + headings, key=lambda word: word.run.order) if headings else level, stamps


def _remove_struck(
    handle: Any, words: list[_Word], rules: list[Box], strike_outs: list[Box], bounds: Box, quarter_turns: int
) -> bool:
    """Removes the characters that are struck through, and returns whether there were any."""
    words = sorted(words, key=lambda word: word.run.y)
    baselines = [word.run.y for word in words]
    max_size = max(word.run.size for word in words)
    has_struck = False
    for index, box in enumerate([*strike_outs, *dict.fromkeys(rules)]):
        left, top, right, bottom = transform_box(box, bounds, quarter_turns)
        is_annotation = index < len(strike_outs)
        if not is_annotation and right - left < bottom - top:
            continue
        y = (top + bottom) / 2
        nearby = words[bisect_left(baselines, top) : bisect_right(baselines, bottom + max_size)]
        crossed = [
            word
            for word in nearby
            if word.run.left < right
            and word.run.right > left
            and (
                top < word.run.y - 0.3 * word.run.size < bottom
                if is_annotation
                else 0.14 < (word.run.y - y) / word.run.size < 0.52 and bottom - top < 0.45 * word.run.size
            )
        ]
        if not crossed:
            continue
        # A border that happens to cross text is much longer than the text.
        overhang = max(min(w.run.left for w in crossed) - left, right - max(w.run.right for w in crossed))
        if not is_annotation and overhang > 1.5 * crossed[0].run.size:
            continue
        inset = 0 if is_annotation else (bottom - top) / 2
        for word in crossed:
            characters = list(word.characters)
            for offset in range(len(characters)):
                if characters[offset] == _REMOVED:
                    continue
                edges = _get_character_box(handle, word.run.order + offset, bounds, quarter_turns)
                if left + inset <= (edges[0] + edges[2]) / 2 <= right - inset:
                    has_struck |= characters[offset].isalnum()
                    characters[offset] = _REMOVED
            word.characters = "".join(characters)
    return has_struck


def transform_box(box: Box, page: Box, quarter_turns: int) -> Box:
    """Convert a PDF `box` to (left, top, right, bottom) on `page` rotated by `quarter_turns`."""
    left, bottom, right, top = box
    if quarter_turns == 0:
        return left - page[0], page[3] - top, right - page[0], page[3] - bottom
    if quarter_turns == 1:
        return bottom - page[1], left - page[0], top - page[1], right - page[0]
    if quarter_turns == 2:
        return page[2] - right, bottom - page[1], page[2] - left, top - page[1]
    return page[3] - top, page[2] - right, page[3] - bottom, page[2] - left


def merge_into_runs(words: list[TextRun]) -> list[TextRun]:
    """Joins words up to each gap that might be a gutter or a tab."""
    words = sorted(join_drop_capitals(remove_duplicates(words)), key=lambda word: word.order)
    gaps = [math.inf]
    for a, b in pairwise(words):
        size = max(a.size, b.size)
        level = abs(a.y - b.y) < 0.5 * size and b.left > a.left
        gaps.append((b.left - a.right) / size if level else math.inf)
    gaps.append(math.inf)
    groups: list[list[TextRun]] = []
    for word, before, gap, after in zip(words, [math.inf, *gaps], gaps, gaps[1:], strict=False):
        # Justified text has wide spaces too, but all of a line's are equally wide.
        justified = gap < 3 and min(abs(gap - before), abs(gap - after)) < 0.04
        tab = 0.45 < gap < math.inf and len(groups[-1]) == 1 and LABEL.fullmatch(groups[-1][0].text)
        if justified or (gap < 0.7 and not tab):
            groups[-1].append(word)
        else:
            groups.append([word])
    return [_merge_words(group) for group in groups if any(word.text for word in group)]


def _is_attached(a: TextRun, b: TextRun) -> bool:
    """PDFium breaks the line around a superscript, and a struck word may leave its punctuation."""
    if b.text[:1].isalpha():  # The ending of an ordinal.
        is_raised = b.size < 0.9 * a.size and a.y - b.y > 0.15 * a.size
        return is_raised and len(b.text) > 1 and a.text[-1:].isdigit() and b.left - a.right < 0.1 * a.size
    if not b.text or (not b.text.strip(".,;:") and b.right - b.left > b.size * len(b.text) / 2):
        return True
    is_touching = b.left - a.right < 0.1 * max(a.size, b.size)
    return is_touching and (b.text[0] in ".,;:)" or b.text[0] in _SUPERSCRIPTS.values())


def _merge_words(words: list[TextRun]) -> TextRun:
    size = get_dominant_font_size(words)
    y = next(word.y for word in words if word.size == size)
    bold = all(word.is_bold or not any(map(str.isalpha, word.text)) for word in words) and any(
        w.is_bold for w in words
    )
    text = words[0].text
    for a, b in pairwise(words):
        text += b.text if not text or _is_attached(a, b) else f" {b.text}"
    return TextRun(text, words[0].left, words[-1].right, y, size, bold, words[0].order, words[0].is_bold)


def _extract_characters(page: pdfium.PdfTextPage) -> str:
    """Return the text of `page`, with one character per PDFium character index."""
    count = page.count_chars()
    text: str = page.get_text_range() if count else ""
    if len(text) == count:
        return text
    # PDFium left out unknown characters or merged surrogates, so ask for each.
    return "".join(chr(min(raw.FPDFText_GetUnicode(page.raw, index), 0x10FFFF)) for index in range(count))


def _normalize_word(word: str) -> str:
    if word.isascii() and word.isprintable():
        return word
    word = word.translate(_LETTERS).encode("utf-16", "surrogatepass").decode("utf-16", "replace")
    if _UNKNOWN.fullmatch(word):  # Symbol fonts have no Unicode for their bullets.
        return "•"
    return unicodedata.normalize("NFC", _UNKNOWN.sub("\ufffd", word))


def _read_font_style(page: Any, index: int, text_object: Any) -> _FontStyle:
    matrix = raw.FS_MATRIX()
    raw.FPDFText_GetMatrix(page, index, matrix)
    scale = abs(matrix.a * matrix.d - matrix.b * matrix.c) / (math.hypot(matrix.a, matrix.b) or 1)
    size = abs(raw.FPDFText_GetFontSize(page, index)) * scale
    if not 1.5 <= size < 1e4:  # Bitmap fonts carry their size in their glyphs.
        box = raw.FS_RECTF()
        raw.FPDFText_GetLooseCharBox(page, index, box)
        size = box.top - box.bottom if 4 < box.top - box.bottom < 100 else 10
    turns = math.atan2(matrix.b, matrix.a) / (math.pi / 2) if math.isfinite(scale) else 0
    name = ctypes.create_string_buffer(256)
    raw.FPDFText_GetFontInfo(page, index, name, len(name), None)
    # A font's stated weight is too often wrong; its name is not.
    outlined = raw.FPDFTextObj_GetTextRenderMode(text_object) == raw.FPDF_TEXTRENDERMODE_FILL_STROKE
    may_be_watermark = bool(text_object) and (size > 14 or turns != round(turns))
    return _FontStyle(
        size=round(size, 1),
        is_bold=outlined or bool(_BOLD.search(name.value)),
        quarter_turns=round(turns) % 4,
        angle=90 * (turns - round(turns)),
        is_faint=may_be_watermark and get_contrast(get_color(text_object)) < 0.45,
        is_unmapped=raw.FPDFText_HasUnicodeMapError(page, index) == 1,
    )
