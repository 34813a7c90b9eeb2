"""Positioned text. Lengths are in points; x increases along the text, and y down the page."""

import re
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Literal

Fault = Literal["scanned", "garbled", "gaps", "damaged", "right_to_left"]
"""Why wording that a page may show was not read."""
Omission = Literal["struck", "invisible"]
"""Why text was left out on purpose."""
Box = tuple[float, float, float, float]
"""(left, bottom, right, top) in PDF's coordinates, or (left, top, right, bottom) after `transform_box`."""

CHECKED, UNCHECKED = "☒", "☐"
BULLETS = "•◦▪▫■□●○‣⁃∙·►▶➢➤✓✔❖◆"
_COUNTER = r"(?:\d{1,3}|[a-zA-Z]|[ivx]{2,5}|[IVX]{2,5}|aa|bb|cc|dd)"
_SYMBOL = rf"[{BULLETS}{CHECKED}{UNCHECKED}*–—-]"
MARKER = rf"(?:{_SYMBOL}|[(\[]?{_COUNTER}[)\]]|{_COUNTER}\.|(?:[A-Z]\.?)?\d{{1,3}}(?:\.\d{{1,3}})+\.?)"
"""A bullet or number that can open a paragraph."""
LABEL = re.compile(rf"{MARKER}|{_COUNTER}|(?:§|Art\w{{0,5}}\.?) ?\d[\w.]{{0,6}}")
"""What counts as one when it stands apart from the text."""
MAX_CELL_LINES = 8
"""The maximum line count of a table cell. Taller text is a column."""


@dataclass(slots=True)
class TextRun:
    """Words on one baseline, with no more than a space between them."""

    text: str
    left: float
    right: float
    y: float
    size: float
    is_bold: bool
    order: int
    """Its place in the order of drawing."""
    starts_bold: bool = False


@dataclass(slots=True)
class PageLayout:
    number: int
    height: float = 0
    runs: list[TextRun] = field(default_factory=list)
    rotated_runs: list[list[TextRun]] = field(default_factory=list)
    """Text that runs in other directions than most of the page, by direction."""
    fault: Fault | None = None
    omissions: set[Omission] = field(default_factory=set)
    notes: list[str] = field(default_factory=list)
    """Comments, and sentences from its running header and footer. They follow the document's body."""
    borders: list[Box] = field(default_factory=list)
    """Horizontal lines, which may separate the rows of a table."""


@dataclass(slots=True, kw_only=True)
class PdfLine:
    text: str
    left: float
    right: float
    y: float
    size: float
    is_bold: bool
    starts_bold: bool
    page: int
    column: int
    """Which column or table cell of its page."""
    trailing_space: float
    """The space left over at its end."""
    has_hanging_label: bool
    """It opens with a label that stands apart."""
    is_tabular: bool
    """Its end stands apart, as in a price list or a table of contents."""
    is_rotated: bool
    table_row: int | None = None
    """Which table row of its page."""
    flow: int = 0
    """Which of the parallel columns in different languages."""


def group_rows(runs: Iterable[TextRun]) -> list[list[TextRun]]:
    """Group `runs` by baseline, sorted from top to bottom and left to right."""
    rows: list[list[TextRun]] = []
    for run in sorted(runs, key=lambda run: run.y):
        if rows and run.y - rows[-1][0].y <= 0.45 * min(max(run.size, rows[-1][0].size), 12):
            rows[-1].append(run)
        else:
            rows.append([run])
    return [sorted(row, key=lambda run: run.left) for row in rows]


def get_dominant_font_size(texts: Iterable[TextRun | PdfLine]) -> float:
    """Return the font size of most of the text in `texts`."""
    sizes: Counter[float] = Counter()
    for text in texts:
        sizes[text.size] += len(text.text)
    return max(sizes, key=sizes.__getitem__, default=10.0)


def estimate_first_word_width(text: TextRun | PdfLine) -> float:
    """Return the width of the first word of `text` and one space, from the mean character width."""
    return (text.right - text.left) * (len(text.text.split()[0]) + 1) / len(text.text)


def ends_sentence(text: str) -> bool:
    return text.rstrip("\"'”“’»«)] ").endswith((".", "!", "?", ":", ";", "。"))
