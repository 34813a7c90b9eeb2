"""Removes running headers, footers and page numbers; their sentences become notes. Ambiguous text is kept."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import replace
from itertools import compress

from smallprint.readers.pdf.layout import (
    LABEL,
    PageLayout,
    TextRun,
    ends_sentence,
    get_dominant_font_size,
    group_rows,
)

_MAX_MARGIN_ROWS = 5
# Fractions of the page height: never body text, rarely body text, and the limit for headers.
_OUTER_MARGIN_RATIO, _MARGIN_RATIO, _MAX_HEADER_RATIO = 0.06, 0.12, 0.2

_NUMBER = re.compile(r"\d{1,6}")
_PAGE = r"(?:page|seite|p[aá]gina|strona|strana|sida|side|sivu|blad|pag\.?|blz\.?|str\.|p\.|s\.)"
_OF = r"(?: ?[/|] ?| [^\W\d]{1,3} )\d{1,4}"
_PAGE_NUMBER = re.compile(rf"[-–—\[| ]*(?:{_PAGE} ?)?(\d{{1,4}}|[ivx]{{1,4}})(?:{_OF})?[-–—\]| ]*", re.I)
_ENDS_IN_PAGE = re.compile(rf"\b{_PAGE} (\d{{1,4}})(?:{_OF})?$", re.I)
_NUMBERED = re.compile(rf"(?:{LABEL.pattern}|\w+ \d{{1,3}}[.:]?)(?: |$)")
_TRAILING_PAGE = re.compile(rf"[-–—| ]*\b(?:{_PAGE} ?\d{{1,4}}(?:{_OF})?|(?<=[.|–—-] )\d{{1,4}})$", re.I)
_COPYRIGHT = re.compile(
    r"(?:©|\(c\) \d|copyright (?:©|\d)).*?(?:\.\s+(?=[A-Z])|$)|all rights reserved\.?", re.I
)


def strip_margins(pages: list[PageLayout]) -> list[PageLayout]:
    margins = _MarginDetector(pages)
    rotated_counts = Counter(
        text for page in pages for text in {_join_text(runs) for runs in page.rotated_runs}
    )
    stripped_pages = []
    for page in pages:
        body = margins.select_body_runs(page)
        body_ids = set(map(id, body))
        removed = [run for run in page.runs if id(run) not in body_ids]
        is_running = [
            rotated_counts[_join_text(runs)] >= max(2, len(pages) / 2) for runs in page.rotated_runs
        ]
        groups = [[run for run in removed if (run.y < page.height / 2) == top] for top in (True, False)]
        groups += compress(page.rotated_runs, is_running)
        notes = [note for runs in groups for note in _find_wording(runs, page.number)]
        rotated_body = [
            runs for runs, running in zip(page.rotated_runs, is_running, strict=True) if not running
        ]
        stripped_pages.append(replace(page, runs=body, rotated_runs=rotated_body, notes=page.notes + notes))
    # Pages that are all alike have no margins to tell from their body.
    return stripped_pages if any(page.runs for page in stripped_pages) else pages


def _find_wording(runs: list[TextRun], page_number: int) -> Iterator[str]:
    """Yield the passages in `runs` that are sentences, unlike a title, an address or a date."""
    passages: list[tuple[TextRun, str]] = []
    for run in (run for row in group_rows(runs) for run in row if not _PAGE_NUMBER.fullmatch(run.text)):
        text = _TRAILING_PAGE.sub("", run.text) if str(page_number) in run.text[-14:] else run.text
        for index, (above, passage) in enumerate(passages):
            is_below = (
                0 < run.y - above.y < 1.7 * run.size and run.left < above.right and above.left < run.right
            )
            if (
                is_below
                and above.size == run.size
                and not ends_sentence(passage)
                and above.text.count(" ") > 4
            ):
                passages[index] = run, f"{passage} {text}"
                break
        else:
            passages.append((run, text))
    for _, passage in passages:
        text = _COPYRIGHT.sub("", passage).strip()
        words = [word.strip(".,;:!()") for word in text.split()]
        plain_count = sum(word.isalpha() and (word.islower() or text.isupper()) for word in words)
        is_sentence = text.endswith((".", "!")) or ". " in text[20:]
        if plain_count >= (2 if is_sentence else 7) and plain_count >= (0.3 if is_sentence else 0.6) * len(
            words
        ):
            yield text


class _MarginDetector:
    def __init__(self, pages: list[PageLayout]) -> None:
        self._page_count = len(pages)
        self._body_size = get_dominant_font_size(run for page in pages for run in page.runs)
        self._rows = {page.number: group_rows(page.runs) for page in pages}
        outer = [
            (run, page)
            for page in pages
            for row in self._rows[page.number][:_MAX_MARGIN_ROWS]
            + self._rows[page.number][_MAX_MARGIN_ROWS:][-_MAX_MARGIN_ROWS:]
            for run in row
        ]
        self._pages_by_key: dict[tuple[str, int | None, int], set[int]] = defaultdict(set)
        for run, page in outer:
            for key in _make_keys(run, page):
                self._pages_by_key[key].add(page.number)
        self._body_pages_by_y: dict[int, set[int]] = defaultdict(set)
        """The pages that have non-repeating text in each y bucket."""
        for run, page in outer:
            if self._count_repeats(run, page) < 2:
                self._body_pages_by_y[_compute_y_bucket(run, page)].add(page.number)

    def select_body_runs(self, page: PageLayout) -> list[TextRun]:
        rows = self._rows[page.number]
        rows = rows[
            self._count_margin_rows(rows, page) : len(rows) - self._count_margin_rows(rows[::-1], page)
        ]
        # A page number may share its line with a footnote.
        numbers = [
            self._find_page_number(row, page)
            for row in rows[-1:]
            if _compute_edge_ratio(row[0], page) < _OUTER_MARGIN_RATIO
        ]
        runs = (run for row in rows for run in row if not any(run is number for number in numbers))
        # Text in the outer margin of most pages is running text, even where the body comes close to it.
        repeat_threshold = max(self._page_count / 2, 3)
        return [
            run
            for run in runs
            if _compute_edge_ratio(run, page) > _OUTER_MARGIN_RATIO
            or self._count_repeats(run, page) < repeat_threshold
        ]

    def _count_margin_rows(self, rows_from_edge: list[list[TextRun]], page: PageLayout) -> int:
        """Return the number of leading rows that are running text and set apart from the body."""
        depth = 0
        for index, row in enumerate(rows_from_edge[:_MAX_MARGIN_ROWS], 1):
            # Past a header, text in the body's size is the body, such as a table's repeated first row.
            is_body = (
                depth
                and row[0].size >= self._body_size
                and _compute_edge_ratio(row[0], page) > _OUTER_MARGIN_RATIO
            )
            if is_body or not self._is_running(row, page):
                break
            space = (1.7 if row[0].size == self._body_size else 1.2) * self._body_size
            if index == len(rows_from_edge) or abs(rows_from_edge[index][0].y - row[0].y) > space:
                depth = index
        return depth

    def _is_running(self, row: list[TextRun], page: PageLayout) -> bool:
        edge_ratio = _compute_edge_ratio(row[0], page)
        if edge_ratio > _MAX_HEADER_RATIO:
            return False
        number = self._find_page_number(row, page)
        runs = [run for run in row if run is not number]
        if not runs:
            return True
        text = _join_text(runs)
        is_small = max(run.size for run in runs) < 0.95 * self._body_size
        repeat_count = min(self._count_repeats(run, page) for run in runs)
        if number and (is_small or edge_ratio < _OUTER_MARGIN_RATIO):
            # Beside a page number, the words may change from chapter to chapter.
            return repeat_count > 1 or not ends_sentence(text)
        y_bucket = _compute_y_bucket(row[0], page)
        body_page_count = max(len(self._body_pages_by_y.get(y_bucket + step, ())) for step in range(-2, 3))
        if repeat_count < 2 or (edge_ratio > _OUTER_MARGIN_RATIO and body_page_count >= repeat_count):
            return False
        # In the body's size, a sentence or a numbered heading may head two pages by chance.
        if not is_small and (ends_sentence(text) or text[0].islower() or _NUMBERED.match(text)):
            return edge_ratio < _OUTER_MARGIN_RATIO or (
                edge_ratio < _MARGIN_RATIO and bool(number or "©" in text)
            )
        return edge_ratio < _MARGIN_RATIO or repeat_count >= max(self._page_count / 2, 3)

    def _find_page_number(self, row: list[TextRun], page: PageLayout) -> TextRun | None:
        for run in (row[-1], row[0]):
            number = _PAGE_NUMBER.fullmatch(run.text)
            # A clause's number hangs close to its text.
            is_hanging = run is row[0] and len(row) > 1 and row[1].left - run.right < 5 * run.size
            if is_hanging and _compute_edge_ratio(run, page) > _OUTER_MARGIN_RATIO:
                continue
            if not number and (
                run.size < self._body_size or _compute_edge_ratio(run, page) < _OUTER_MARGIN_RATIO
            ):
                number = _ENDS_IN_PAGE.search(run.text)
            if number and (
                number[1] == str(page.number) or number[1].islower() or self._count_repeats(run, page) > 1
            ):
                return run
        return None

    def _count_repeats(self, run: TextRun, page: PageLayout) -> int:
        """Return the number of pages with the text of `run` at the same height."""
        return max(
            sum(len(self._pages_by_key.get((text, offset, y_bucket + step), ())) for step in (-1, 0, 1))
            for text, offset, y_bucket in _make_keys(run, page)
        )


def _make_keys(run: TextRun, page: PageLayout) -> Iterator[tuple[str, int | None, int]]:
    """Yield (text, page number offset, y bucket) for `run`, verbatim and with each number masked."""
    y_bucket = _compute_y_bucket(run, page)
    yield run.text, None, y_bucket
    numbers = list(_NUMBER.finditer(run.text))
    for number in numbers[:1] + numbers[-2:]:
        yield (
            f"{run.text[: number.start()]}#{run.text[number.end() :]}",
            int(number[0]) - page.number,
            y_bucket,
        )


def _compute_y_bucket(run: TextRun, page: PageLayout) -> int:
    """Return `run.y` in 2-point buckets from the nearer edge, since pages may differ in size."""
    return round((run.y if run.y < page.height / 2 else run.y - page.height) / 2)


def _compute_edge_ratio(run: TextRun, page: PageLayout) -> float:
    return min(run.y, page.height - run.y) / max(page.height, 1)


def _join_text(runs: list[TextRun]) -> str:
    return " ".join(run.text for run in runs)
