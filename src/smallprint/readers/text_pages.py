"""Text exported or copied from a PDF -> lines in reading order, without headers, footers and page numbers."""

import math
import re
import textwrap
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from itertools import pairwise

from smallprint.readers.text_wrapping import has_label, has_terminal_punctuation, starts_lower

_MARGIN_LINES = 4  # Non-blank lines at each end of a page that may be a header or footer.
_MIN_PAGE_LINES = 15
_MAX_LINE_LENGTH = 400  # A longer line is a paragraph.
_MIN_COLUMN_LINES = 4
_MIN_COLUMN_WIDTH = 20
_GUTTER_TOLERANCE = 6  # Characters by which a line may be out of alignment with its column.
_NUMBER = re.compile(r"\d{1,4}")
# "- 1 -" and "Page 1 of 9" need not recur to be page numbers.
_PAGE_NUMBER = re.compile(r"[-–—] ?# ?[-–—]|[^\W\d]{4,6} #(?: ?/ ?| [^\W\d]{1,3} )\d{1,4}")
_GAP = re.compile(r"(?<=\S) {2,}(?=\S)")

type _LineKey = tuple[str, int | None]


def join_pages(lines: list[str]) -> list[str]:
    """Return `lines` in reading order. Without page breaks, only trailing whitespace is removed."""
    pages = _split_at_form_feeds(lines)
    if len(pages) > 1:
        pages, notices = _remove_margins([page for page in pages if any(page)])
    else:
        pages, notices = _split_at_running_lines(pages[0]), []
        if len(pages) == 1:
            return pages[0]
    joined: list[str] = []
    for page in pages:
        for column in _split_columns(page):
            column_lines = textwrap.dedent("\n".join(column)).strip("\n").split("\n")
            if joined and has_terminal_punctuation(joined[-1]) and not starts_lower(column_lines[0]):
                joined.append("")
            joined += column_lines
    return [
        *_mark_soft_hyphens(_rewrap_long_lines(joined)),
        *(line for notice in notices for line in ("", notice)),
    ]


def _split_at_form_feeds(lines: Sequence[str]) -> list[list[str]]:
    return [[line.rstrip() for line in page.split("\n")] for page in "\n".join(lines).split("\f")]


def _make_keys(line: str, page_index: int) -> Iterator[_LineKey]:
    """Yield keys that match `line` on other pages, even if it includes the page number."""
    text = " ".join(line.split())
    if len(text) > _MAX_LINE_LENGTH:
        return
    if any(map(str.isalpha, text)):
        yield text, None
    numbers = list(_NUMBER.finditer(text))
    for number in numbers[:1] + numbers[1:][-2:]:
        template = f"{text[: number.start()]}#{text[number.end() :]}"
        if text == number[0] or not has_label(text):
            yield template, int(number[0]) - page_index


def _remove_margins(pages: list[list[str]]) -> tuple[list[list[str]], list[str]]:
    """Return `pages` without running lines, and each distinct header or footer with a sentence."""
    notices: dict[str, None] = {}
    for step in (1, -1):
        margins = [
            [index for index, line in enumerate(page) if line][::step][:_MARGIN_LINES] for page in pages
        ]
        counts = Counter(
            key
            for page_index, (page, margin) in enumerate(zip(pages, margins, strict=True))
            for key in {key for index in margin for key in _make_keys(page[index], page_index)}
        )
        for page_index, (page, margin) in enumerate(zip(pages, margins, strict=True)):
            depth = 0
            for line_count, index in enumerate(margin, 1):
                keys = [
                    k for k in _make_keys(page[index], page_index) if _is_running(k, counts[k], len(pages))
                ]
                if not keys:
                    break
                # A line of the body may recur by chance, but then it adjoins the rest of the body.
                is_separate = 0 <= index + step < len(page) and not page[index + step]
                if is_separate or (max(counts[key] for key in keys) > 2 and not starts_lower(page[index])):
                    depth = line_count
            running = [page[index].strip() for index in sorted(margin[:depth])]
            for index in margin[:depth]:
                page[index] = ""
            if any(map(_is_sentence, running)):
                wording = (
                    line for line in running if counts[" ".join(line.split()), None] > 1 or _is_sentence(line)
                )
                notices[" ".join(wording)] = None
    return pages, list(notices)


def _is_running(key: _LineKey, repeat_count: int, page_count: int) -> bool:
    template, offset = key
    if offset == 1 and _PAGE_NUMBER.fullmatch(template):
        return True
    # Odd and even pages may have different headers, and the title page none.
    return repeat_count >= max(2, (page_count - 1) // 2 if offset is None else page_count // 4)


def _is_sentence(line: str) -> bool:
    return line.endswith((".", "!")) and len(line.split()) >= 3


def _split_at_running_lines(lines: list[str]) -> list[list[str]]:
    """Pages without form feeds end at a line that recurs at page intervals and interrupts a sentence.

    The running lines are omitted.
    """
    nonblank_lines = [line for line in lines if line]
    positions: dict[str, list[int]] = defaultdict(list)
    for position, line in enumerate(nonblank_lines):
        if not (
            len(line) > _MAX_LINE_LENGTH
            or has_terminal_punctuation(line)
            or starts_lower(line)
            or has_label(line)
        ):
            positions[_NUMBER.sub("#", line.strip())].append(position)
    series = [
        series_positions
        for series_positions in positions.values()
        if _is_page_series(nonblank_lines, series_positions)
    ]
    candidates = {position for series_positions in series for position in series_positions}
    running = {
        position
        for series_positions in series
        if _interrupts_text(nonblank_lines, series_positions, candidates)
        for position in series_positions
    }
    pages: list[list[str]] = [[]]
    position = -1
    for line in lines:
        position += bool(line)
        if line and position in running:
            pages.append([])
        else:
            pages[-1].append(line)
    return pages


def _is_page_series(lines: Sequence[str], positions: Sequence[int]) -> bool:
    """Whether the lines at `positions` are a page apart, and differ at most by a consecutive number."""
    gaps = sorted(later - position for position, later in pairwise(positions))
    if len(gaps) < 2 or gaps[0] < _MIN_PAGE_LINES // 2 or gaps[len(gaps) // 2] < _MIN_PAGE_LINES:
        return False
    if gaps[-1] > 2 * gaps[len(gaps) // 2]:
        return False
    keys = (set(_make_keys(lines[position], page_index)) for page_index, position in enumerate(positions))
    return bool(set.intersection(*keys))


def _interrupts_text(lines: Sequence[str], positions: Sequence[int], candidates: set[int]) -> bool:
    """Whether the lines at `positions` interrupt a sentence, and are no part of a repeated passage."""

    def find_neighbour(position: int, step: int) -> str:
        nearby = range(position + step, position + 2 * _MARGIN_LINES * step, step)
        return next((lines[i] for i in nearby if 0 <= i < len(lines) and i not in candidates), "")

    above, below = ([find_neighbour(position, step) for position in positions] for step in (-1, 1))
    if any(2 * len(set(neighbours)) <= len(positions) + 1 for neighbours in (above, below)):
        return False
    return any(
        a and not has_terminal_punctuation(a) and starts_lower(b) for a, b in zip(above, below, strict=True)
    )


def _split_columns(page: list[str]) -> Iterator[list[str]]:
    """Yield the non-empty columns of `page`, left first. A line across the gutter ends both."""
    gutter = _find_gutter(page)
    if gutter is None:
        if any(page):
            yield page
        return
    left: list[str] = []
    right: list[str] = []
    for line in page:
        if cells := _split_at_gutter(line, gutter):
            left.append(cells[0])
            right.append(cells[1])
        else:
            yield from filter(any, (left, right, [line]))
            left, right = [], []
    yield from _split_columns(left)
    yield from _split_columns(right)


def _find_gutter(page: Sequence[str]) -> int | None:
    """Return the offset of a second column of running text, or None."""
    starts = Counter(
        gap.end()
        for line in page
        if len(line) <= _MAX_LINE_LENGTH
        for gap in _GAP.finditer(line)
        if min(len(line[: gap.start()].lstrip()), len(line) - gap.end()) >= _MIN_COLUMN_WIDTH
    )
    if starts.total() < _MIN_COLUMN_LINES:
        return None
    gutter = min(start for start, count in starts.items() if 3 * count >= max(starts.values()))
    rows = [cells for line in page if (cells := _split_at_gutter(line, gutter))]
    # In a table, the cells of a column do not continue each other's sentences.
    for column in zip(*rows, strict=True):
        if (
            sum(bool(a) and not has_terminal_punctuation(a) and starts_lower(b) for a, b in pairwise(column))
            < 2
        ):
            return None
    return gutter if 2 * len(rows) > len(page) else None


def _split_at_gutter(line: str, gutter: int) -> tuple[str, str] | None:
    if len(line) < gutter or line[gutter - 2 : gutter] == "  ":
        return line[:gutter].rstrip(), line[gutter:]
    if len(line) - len(line.lstrip()) >= gutter - _GUTTER_TOLERANCE:
        return "", line.lstrip()
    for gap in _GAP.finditer(line):
        if gap.start() - _GUTTER_TOLERANCE <= gutter <= gap.end() + _GUTTER_TOLERANCE:
            return line[: gap.start()], line[gap.end() :]
    return (line, "") if len(line) <= gutter + _GUTTER_TOLERANCE else None


def _rewrap_long_lines(lines: list[str]) -> list[str]:
    """Wrap the overlong lines that pdftotext makes by joining two lines at a hyphen."""
    lengths = sorted(
        len(a) for a, b in pairwise(lines) if a and not has_terminal_punctuation(a) and starts_lower(b)
    )
    if len(lengths) < 3 or lengths[len(lengths) // 2] < _MIN_COLUMN_WIDTH:
        return lines
    width = lengths[len(lengths) // 2]
    ratios = [length / width for length in lengths if length > 1.5 * width]
    if 2 * sum(1.75 < ratio < 2.25 for ratio in ratios) < len(ratios):
        return lines  # The long lines are a wider column, not pairs of lines.
    return [part for line in lines for part in _wrap_line(line, width)]


def _wrap_line(line: str, width: int) -> list[str]:
    if len(line) <= 1.25 * width or _GAP.search(line):
        return [line]
    line_count = math.ceil(len(line) / width - 0.2)  # In a proportional font, a line may exceed `width`.
    limit = max(width, len(line) // line_count) + width // 12
    return textwrap.wrap(line, limit, break_long_words=False, break_on_hyphens=False)


def _mark_soft_hyphens(lines: list[str]) -> list[str]:
    """Replace each line-end hyphen that is no part of its word with U+00AD."""
    from smallprint.readers.pdf.hyphens import Dehyphenator  # The PDF reader is imported on use.

    hyphens = Dehyphenator([line.strip() for line in lines])
    return [
        f"{line[:-1]}\xad"
        if below and line.endswith("-") and hyphens.resolve_line_end(line, below.lstrip()) == line[:-1]
        else line
        for line, below in pairwise([*lines, ""])
    ]
