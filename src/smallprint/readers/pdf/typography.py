"""Reverses typographic effects: overprinting, drop capitals and line numbers."""

import re
from collections import defaultdict
from dataclasses import replace
from itertools import pairwise
from statistics import median

from smallprint.readers.pdf.layout import (
    PageLayout,
    TextRun,
    ends_sentence,
    get_dominant_font_size,
    group_rows,
)

_INITIAL = re.compile(r"[\"“„«‘¿¡]?[^\W\d_]['’]?")
_ONE_LETTER_WORDS = "AÀEÈÉIOUVWYZ"
_LINE_NUMBER = re.compile(r"[0-9]{1,5}")
_MAX_INITIALS = 50
_CELL_SIZE = 16


def remove_duplicates(words: list[TextRun]) -> list[TextRun]:
    """Text may be drawn twice with a small offset, for a shadow or to look bold."""
    unique_words = []
    cells: dict[tuple[str, float], list[TextRun]] = defaultdict(list)
    for word in words:
        diagonal = word.y + word.left
        cell = diagonal // _CELL_SIZE
        tolerance = 0.25 * word.size
        tolerance_x = min(tolerance, (word.right - word.left) / 2)
        for other in cells[word.text, cell]:
            if abs(other.y - word.y) < tolerance and abs(other.left - word.left) <= tolerance_x:
                break
        else:
            unique_words.append(word)
            # A copy may fall into the next cell.
            cells[word.text, cell].append(word)
            cells[word.text, cell + (1 if diagonal % _CELL_SIZE > _CELL_SIZE / 2 else -1)].append(word)
    return unique_words


def join_drop_capitals(words: list[TextRun]) -> list[TextRun]:
    """Moves an initial that is several lines high to the start of the first of those lines."""
    initials = [w for w in words if w.size > 14 and _INITIAL.fullmatch(w.text) and w.text.isupper()]
    for initial in initials[:_MAX_INITIALS]:
        beside = [
            word
            for word in words
            if word.text
            and word.size < initial.size / 1.7
            and -0.6 < (word.left - initial.right) / word.size < 1.2
            and initial.y - 0.8 * initial.size < word.y < initial.y + word.size / 2
        ]
        rows = group_rows(beside)
        first = rows[0][0] if rows else None
        if not first or not (first.text[0].islower() or (first.text.isupper() and len(rows) > 1)):
            continue
        vocabulary = {word.text.lower().strip(".,;:") for word in words if word is not first}
        rest = first.text.lower().strip(".,;:")
        is_indented = len(rows) > 1 and first.left - rows[1][0].left > 0.15 * first.size
        is_word = (
            initial.text[-1] in _ONE_LETTER_WORDS
            and initial.text[-1].lower() + rest not in vocabulary
            and (is_indented or rest in vocabulary)
        )
        first.text = initial.text + " " * is_word + first.text
        words = [word for word in words if word is not initial]
    return words


def remove_line_numbers(pages: list[PageLayout]) -> list[PageLayout]:
    """Removes a column of numbers that count lines. Numbers of clauses and of table rows stay."""
    columns = {page.number: _find_number_columns(page.runs) for page in pages}
    # A page with few lines cannot show what its numbers are, so one page decides for all.
    positions = {
        round(column[0].right)
        for page in pages
        for column in columns[page.number]
        if _counts_lines(column, page.runs)
    }
    if not positions:
        return pages
    cleaned = []
    for page in pages:
        numbers = {
            id(run)
            for column in columns[page.number]
            if any(abs(column[0].right - x) < 1.5 * column[0].size for x in positions)
            for run in column
        }
        cleaned.append(replace(page, runs=[run for run in page.runs if id(run) not in numbers]))
    return cleaned


def _find_number_columns(runs: list[TextRun]) -> list[list[TextRun]]:
    """The integers to the left of all other text, and those to its right, each from top to bottom."""
    numbers = sorted((run for run in runs if _LINE_NUMBER.fullmatch(run.text)), key=lambda run: run.y)
    if not numbers:
        return []
    # Headers and footers may reach into the margin.
    texts = [run for run in runs if not _LINE_NUMBER.fullmatch(run.text)]
    texts = [run for run in texts if sum(abs(run.y - n.y) < run.size for n in numbers[:200]) > 0]
    left = min((run.left for run in texts), default=0)
    right = max((run.right for run in texts), default=0)
    columns = []
    for side in ([n for n in numbers if n.right < left], [n for n in numbers if n.left > right]):
        if side:
            x = sorted(run.right for run in side)[len(side) // 2]
            columns.append([run for run in side if abs(run.right - x) < 1.5 * run.size])
    return columns


def _counts_lines(numbers: list[TextRun], runs: list[TextRun]) -> bool:
    steps = [int(b.text) - int(a.text) for a, b in pairwise(numbers)]
    if len(steps) < 2 or (step := median(steps)) <= 0 or steps.count(int(step)) < 0.8 * len(steps):
        return False
    size = get_dominant_font_size(runs)
    pitch = median(b.y - a.y for a, b in pairwise(numbers)) / step
    if not 0.9 * size < pitch < 2.7 * size:
        return False
    if step > 1:
        return True
    # Unlike the number of a clause, that of a line also stands in the middle of a sentence.
    number_ids = set(map(id, numbers))
    rows = group_rows(run for run in runs if id(run) not in number_ids)
    width = max((row[-1].right - row[0].left for row in rows), default=0)
    wrapped_count = sum(
        len(above) == 1
        and above[0].right - above[0].left > 0.7 * width
        and above[0].text.count(" ") > 3
        and not (ends_sentence(above[0].text) or above[0].text.endswith((",", " or", " and")))
        and (row[0].text[0].islower() or above[0].text.isupper())
        and any(abs(number.y - row[0].y) < 0.6 * size for number in numbers)
        for above, row in pairwise(rows)
    )
    return wrapped_count >= max(len(numbers) / 10, 1)
