"""Removes the header that a table repeats on each page, which would split the sentence of a cell."""

from dataclasses import replace

from smallprint.readers.pdf.layout import LABEL, PageLayout, TextRun, ends_sentence, group_rows

_MAX_HEADER_ROWS = 4


def remove_repeated_headers(pages: list[PageLayout]) -> list[PageLayout]:
    cleaned = []
    previous_rows: list[list[TextRun]] = []
    for page in pages:
        rows = group_rows(page.runs)
        header = {id(run) for row in rows[: _count_repeated_rows(rows, previous_rows)] for run in row}
        cleaned.append(replace(page, runs=[run for run in page.runs if id(run) not in header]))
        previous_rows = rows
    return cleaned


def _count_repeated_rows(rows: list[list[TextRun]], previous_rows: list[list[TextRun]]) -> int:
    """How many of the first `rows` repeat the first rows of a table in `previous_rows`."""
    if len(rows) < 2 or len(rows[0]) < 2 or (LABEL.fullmatch(rows[0][0].text) and len(rows[0]) == 2):
        return 0
    for start, row in enumerate(previous_rows):
        if not _is_same_row(row, rows[0]):
            continue
        above = previous_rows[start - 1] if start else []
        is_first = not any(abs(run.left - row[-1].left) < 1 for run in above)
        if not (is_first or all(run.is_bold for run in row)):
            return 0
        count = 0
        for a, b in zip(previous_rows[start:], rows[:_MAX_HEADER_ROWS], strict=False):
            is_wording = any(ends_sentence(run.text) and run.text.count(" ") > 2 for run in b)
            is_next_row = count and (
                b[0].is_bold != row[0].is_bold or b[0].y - rows[count - 1][0].y > 1.5 * b[0].size
            )
            if is_wording or is_next_row or not _is_same_row(a, b):
                break
            count += 1
        return count
    return 0


def _is_same_row(a: list[TextRun], b: list[TextRun]) -> bool:
    return [run.text for run in a] == [run.text for run in b]
