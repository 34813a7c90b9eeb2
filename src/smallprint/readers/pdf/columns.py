"""Reading order: splits a page recursively at its gutters until each part is one column."""

import math
from bisect import bisect_left
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import accumulate, groupby, pairwise, zip_longest

from smallprint.readers.pdf.layout import (
    LABEL,
    MAX_CELL_LINES,
    Box,
    PageLayout,
    PdfLine,
    TextRun,
    ends_sentence,
    estimate_first_word_width,
    get_dominant_font_size,
    group_rows,
)

# These two keep the time for a page linear in its text.
_MAX_SPLIT_DEPTH = 24
_MAX_GUTTER_CANDIDATES = 24
_MIN_JUSTIFIED_LINES = 3

Rows = list[list[TextRun]]


@dataclass(frozen=True, slots=True)
class _Gutter:
    """An empty strip just left of `x`, through `rows[start:end]`."""

    x: float
    start: int
    end: int
    score: tuple[int, float]


def order_page_lines(page: PageLayout) -> Iterator[PdfLine]:
    parts = [(rows, row_id, False) for rows, row_id in _split_columns(page.runs, page.borders)]
    parts += [(rows, None, True) for runs in page.rotated_runs for rows, _ in _split_columns(runs, [])]
    stretched_row_ids = _find_stretched_row_ids([row for rows, _, _ in parts for row in rows])
    for column, (rows, row_id, is_rotated) in enumerate(parts):
        edge = max(row[-1].right for row in rows)
        for row in rows:
            longest_run = max(row, key=lambda run: len(run.text))
            has_tab = len(row) > 1 and id(row) not in stretched_row_ids
            # A word may have been drawn in pieces.
            rest = (("" if abs(b.left - a.right) < 0.1 * b.size else " ") + b.text for a, b in pairwise(row))
            yield PdfLine(
                text=row[0].text + "".join(rest),
                left=row[0].left,
                right=row[-1].right,
                y=longest_run.y,
                size=longest_run.size,
                is_bold=longest_run.is_bold and all(run.is_bold or _is_label(run) for run in row),
                starts_bold=row[0].starts_bold,
                page=page.number,
                column=column,
                trailing_space=edge - row[-1].right,
                has_hanging_label=has_tab
                and _is_label(row[0])
                and row[1].left - row[0].right > 0.4 * longest_run.size,
                is_tabular=has_tab
                and row[-1].left - row[-2].right > (2 if _is_numeric(row[-1]) else 8) * longest_run.size,
                is_rotated=is_rotated,
                table_row=row_id,
            )


def _find_stretched_row_ids(rows: Rows) -> set[int]:
    """Return the `id` of each row whose gaps are spaces widened by justification, not tabs.

    Such a row has one word per run and equal gaps, ends at the right margin of justified lines,
    and has no space for the first word of the next row. `rows` is one page in reading order.
    """
    margins = sorted(row[0].right for row in rows if len(row) == 1 and " " in row[0].text)
    row_ids = set()
    for row, next_row in zip_longest(rows, rows[1:]):
        if len(row) == 1 or any(" " in run.text for run in row):
            continue
        size, right = row[-1].size, row[-1].right
        gaps = [b.left - a.right for a, b in pairwise(row)]
        aligned_count = bisect_left(margins, right + 0.05 * size) - bisect_left(margins, right - 0.05 * size)
        # After the last row of the page, assume a long word.
        next_word_width = estimate_first_word_width(next_row[0]) if next_row else 8 * size
        if (
            aligned_count >= _MIN_JUSTIFIED_LINES
            and max(gaps) - min(gaps) < 0.04 * size
            and sum(gaps) < next_word_width + 1.5 * size
        ):
            row_ids.add(id(row))
    return row_ids


def _split_columns(
    runs: list[TextRun], borders: list[Box], depth: int = 0
) -> Iterator[tuple[Rows, int | None]]:
    """Yield the rows of each column or cell, with a row id if it may be in a table."""
    if not runs:
        return
    rows = group_rows(runs)
    gutter = (
        max(_find_gutters(rows), key=lambda g: g.score, default=None) if depth < _MAX_SPLIT_DEPTH else None
    )
    if gutter is None:
        yield rows, None
        return
    # Bands with one side only stay with their neighbours, so that a paragraph is measured as a whole.
    pending = _flatten_rows(rows[: gutter.start])
    inside = rows[gutter.start : gutter.end]
    cuts = _find_border_cuts(inside, gutter.x, borders) if borders else []
    is_ruled = len(cuts) >= max(len(inside) / MAX_CELL_LINES - 1, 1)
    cuts = cuts if is_ruled else _find_cuts(rows, gutter)
    bands = [inside[start:end] for start, end in pairwise([0, *cuts, len(inside)])]
    is_table = is_ruled or sum(all(_partition_runs(band, gutter.x)) for band in bands) > 1
    for band in bands:
        left, right = _partition_runs(band, gutter.x)
        if left and right and not (len(band) == 1 and all(map(_is_numeric, right))):
            yield from _split_columns(pending, borders, depth + 1)
            is_label = len(bands) > 1 and len(left) == 1 and not ends_sentence(left[0].text)
            is_table_row = (is_table or is_label) and len(group_rows(left)) <= MAX_CELL_LINES
            for part in (left, right):
                for cell, row_id in _split_columns(part, borders, depth + 1):
                    yield cell, left[0].order if is_table_row and row_id is None else row_id
            pending = []
        else:
            pending += left + right
    pending += _flatten_rows(rows[gutter.end :])
    yield from _split_columns(pending, borders, depth + 1) if len(pending) < len(runs) else [(rows, None)]


def _find_gutters(rows: Rows) -> Iterator[_Gutter]:
    if all(len(row) == 1 for row in rows) and all(
        a[0].left < b[0].right and b[0].left < a[0].right for a, b in pairwise(rows)
    ):
        return
    runs = _flatten_rows(rows)
    size = get_dominant_font_size(runs)
    margin = min(run.left for run in runs)
    starts = Counter(math.floor(run.left) for run in runs if run.left > margin + size)
    for x, _ in starts.most_common(_MAX_GUTTER_CANDIDATES):
        start = 0
        for crossed, group in groupby(
            any(r.left < x - 0.3 * size and r.right > x - 0.6 * size for r in row) for row in rows
        ):
            end = start + len(list(group))
            if (
                not crossed
                and end - start > 1
                and (gutter := _evaluate_gutter(rows, x - 0.3 * size, start, end, size))
            ):
                yield gutter
            start = end


def _evaluate_gutter(rows: Rows, x: float, start: int, end: int, size: float) -> _Gutter | None:
    """Return the gutter at `x`, or None if the gap follows labels, precedes numbers or is coincidental."""
    left, right = _partition_runs(rows[start:end], x)
    words = [run for run in left if not _is_label(run)]
    if not words or sum(map(_is_numeric, right)) >= 0.8 * len(right):
        return None
    aligned_count = sum(run.left < x + 0.6 * size for run in right)
    edge = max(run.right for run in words)
    # Labels that hang in the gutter belong to the column on their right.
    hanging_labels = [run for run in left if run.left > max(edge, x - 6 * size)]
    if hanging_labels:
        x = min(run.left for run in hanging_labels) - 0.1
        left, right = _partition_runs(rows[start:end], x)
    if min(run.y for run in right) > max(run.y for run in left) + size:
        return None
    if min(run.y for run in left) > max(run.y for run in right) + size:
        return None
    width = (min(run.left for run in right) - max(run.right for run in left)) / size
    first = min(right, key=lambda run: run.order)
    is_drawn_separately = any(run.order < first.order and run.y > first.y + size / 2 for run in words)
    # In a narrow justified column, the last words of a few loose lines can line up.
    has_phrases = any(" " in run.text for run in right)
    if (
        aligned_count >= 4
        or (aligned_count >= 2 and width > 1.2 and has_phrases)
        or (aligned_count and is_drawn_separately)
    ):
        return _Gutter(x, start, end, (end - start, width))
    return None


def _find_cuts(rows: Rows, gutter: _Gutter) -> list[int]:
    """Return the indices that split the rows along `gutter` into table rows or stacked sections."""
    inside = rows[gutter.start : gutter.end]
    if _is_interleaved(inside, gutter.x):
        return _find_whitespace_cuts(rows, gutter)
    # Most programs draw a cell or a column whole, so the order of drawing shows where a band ends.
    latest = list(accumulate((max(run.order for run in row) for row in inside), max))
    earliest = list(accumulate((min(run.order for run in row) for row in inside[::-1]), min))[::-1]
    cuts = [i for i in range(1, len(inside)) if latest[i - 1] < earliest[i]]
    # But a column's first or last line may be drawn on its own.
    return [i for i in cuts if not _is_continuation(inside[max(i - 2, 0) : i], inside[i], gutter.x)]


def _find_border_cuts(rows: Rows, x: float, borders: list[Box]) -> list[int]:
    """The indexes of the rows that have a border above them on both sides of `x`."""
    left, right = _partition_runs(rows, x)
    probes = min(run.left for run in left) + 2, min(run.left for run in right) + 2
    sides = [sorted(y for start, y, end, _ in borders if start < probe < end) for probe in probes]
    cuts = []
    for index, (above, row) in enumerate(pairwise(rows), 1):
        # An underline lies closer to the baseline above.
        top, bottom = above[0].y + 0.22 * above[0].size, row[0].y - 0.6 * row[0].size
        if all(bisect_left(ys, top) < bisect_left(ys, bottom) for ys in sides):
            cuts.append(index)
    return cuts


def _is_continuation(above: Rows, row: list[TextRun], x: float) -> bool:
    """Return whether `row` continues the line above it on the same side of `x`."""
    run = row[0]
    side = _partition_runs(above, x)[run.left >= x]
    if row[-1].left < x and run.y - above[-1][0].y < 1.45 * run.size and run.is_bold == above[-1][0].is_bold:
        return True
    if not side or run.y - side[-1].y > 1.6 * run.size or _is_label(run):
        return False
    return run.text[0].islower() and side[-1].text.count(" ") > 2 and not ends_sentence(side[-1].text)


def _is_interleaved(rows: Rows, x: float) -> bool:
    """Return whether two columns of running text were drawn in alternating lines."""
    left, right = _partition_runs(rows, x)
    top = max(left[0].y, right[0].y) - left[0].size
    bottom = min(left[-1].y, right[-1].y) + 2 * left[0].size
    drawn = sorted((run for run in left + right if top <= run.y <= bottom), key=lambda run: run.order)
    steps = [(a, b) for a, b in pairwise(drawn) if not _is_label(a)]
    returns = [b for a, b in steps if b.left < x <= a.left]
    # A sentence on the left that the right side interrupts; table cells are drawn whole.
    mid_sentence = {
        b.order
        for a, b in pairwise(run for run in left if not _is_label(run))
        if b.text[0].islower() and " " in a.text and not ends_sentence(a.text)
    }
    if sum(run.order in mid_sentence for run in returns) > min(len(returns) / 3, 3):
        return True
    is_term_list = all(run.text.count(" ") < 4 and not run.text.endswith(".") for run in left)
    return (
        not is_term_list
        and bool(returns)
        and sum((a.left < x) != (b.left < x) for a, b in steps) > 0.7 * len(steps)
    )


def _find_whitespace_cuts(rows: Rows, gutter: _Gutter) -> list[int]:
    """Return the row indices at which a heading or a wide gap interrupts both columns."""
    size = get_dominant_font_size(_flatten_rows(rows[gutter.start : gutter.end]))
    last_right = max(i for i in range(gutter.start, gutter.end) if rows[i][-1].left >= gutter.x)
    gaps = [0.0, *(b[0].y - a[0].y for a, b in pairwise(rows)), math.inf]
    pitch = sorted(gaps[gutter.start + 1 : gutter.end])[(gutter.end - gutter.start - 1) // 2]
    cuts = []
    for i in range(gutter.start + 1, gutter.end):
        is_left_only = rows[i][-1].left < gutter.x
        starts_next_section = i > last_right and i >= gutter.end - 2 and gaps[i] > 1.2 * gaps[gutter.end]
        is_title = (
            is_left_only
            and i < last_right
            and rows[i][0].size > 1.15 * size
            and gaps[i] > 2 * max(pitch, size)
        )
        if starts_next_section or is_title or (i <= last_right and gaps[i] > 4 * max(pitch, size)):
            cuts.append(i - gutter.start)
    return cuts


def _partition_runs(rows: Rows, x: float) -> tuple[list[TextRun], list[TextRun]]:
    runs = _flatten_rows(rows)
    return [run for run in runs if run.left < x], [run for run in runs if run.left >= x]


def _flatten_rows(rows: Rows) -> list[TextRun]:
    return [run for row in rows for run in row]


def _is_label(run: TextRun) -> bool:
    return LABEL.fullmatch(run.text) is not None


def _is_numeric(run: TextRun) -> bool:
    return (
        len(run.text) < 16
        and run.text.count(" ") < 3
        and any(map(str.isdigit, run.text))
        and sum(map(str.isalpha, run.text)) < 5
    )
