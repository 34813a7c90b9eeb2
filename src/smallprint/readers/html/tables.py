"""The rows of a table, each as one line, so that a cell keeps its row and column."""

from dataclasses import dataclass, replace

from selectolax.lexbor import LexborNode

from smallprint.errors import ReadError
from smallprint.readers.html.lists import parse_integer
from smallprint.readers.html.page import HtmlLine
from smallprint.readers.table_rows import format_leading_cells
from smallprint.readers.text_wrapping import has_label, has_terminal_punctuation

MAX_COLUMNS = 1_000
MAX_REPEATED_CHARACTERS = 1_000_000
"""The limit on the text that one table's spanning cells repeat."""

_MAX_CELL_LENGTH = 600
"""A cell of several paragraphs that is longer keeps them, with their lead-ins and lists."""
_MAX_HEADERLESS_CELL_LENGTH = 200


@dataclass(frozen=True, slots=True)
class _Cell:
    lines: list[HtmlLine]
    last_row: int
    column_count: int
    is_header: bool


class Table:
    """The state of one `<table>`."""

    def __init__(self) -> None:
        self.has_nested_table = False
        self._has_header = False
        self._row = 0
        self._column = 0
        self._cells: dict[int, _Cell] = {}  # By first column, including those that span from rows above.
        self._used_columns: set[int] = set()
        self._repeated_characters = 0

    def add_cell(self, node: LexborNode, lines: list[HtmlLine]) -> None:
        while self._column in self._cells:
            self._column += self._cells[self._column].column_count
        row_count = parse_integer(node, "rowspan", 1)
        row_count = max(1, row_count) if row_count else 65_534  # 0 spans the rest of the row group.
        column_count = min(max(1, parse_integer(node, "colspan", 1)), MAX_COLUMNS)
        self._cells[self._column] = _Cell(lines, self._row + row_count - 1, column_count, node.tag == "th")
        self._has_header |= node.tag == "th"
        if len(self._cells) > MAX_COLUMNS:
            raise ReadError(f"A table has more than {MAX_COLUMNS:,} columns.")

    def end_row_group(self) -> None:
        self._cells = {}

    def end_row(self, row_lines: list[HtmlLine]) -> HtmlLine | None:
        """Return the row as one line, or None for a layout row, whose `row_lines` stay unchanged."""
        cells = dict(sorted(self._cells.items()))
        self._cells = {column: cell for column, cell in cells.items() if cell.last_row > self._row}
        self._row, self._column = self._row + 1, 0
        filled = [cell.lines for cell in cells.values() if cell.lines]
        filled_columns = [column for column, cell in cells.items() if cell.lines]
        self._used_columns.update(filled_columns)
        empty_columns = self._used_columns.intersection(range(min(filled_columns, default=0)))
        prefix = (
            format_leading_cells(len(empty_columns), list(map(_join_lines, filled))) if empty_columns else ""
        )
        is_data = bool(row_lines) and self._is_data(filled, min_cell_count=1 if prefix else 2)
        self.has_nested_table = False
        if not is_data:
            return None
        texts: list[str] = []
        for column, cell in cells.items():
            if cell.lines or (texts and column in self._used_columns):  # Other empty cells are spacers.
                is_value = self._has_header and texts and not cell.is_header
                columns = range(column, column + cell.column_count if is_value else column + 1)
                texts += [_join_lines(cell.lines)] * len(self._used_columns.intersection(columns))
        while not texts[-1]:
            texts.pop()
        self._repeated_characters += sum(map(len, texts)) - sum(
            len(line.block.text) + 2 for line in row_lines
        )
        if self._repeated_characters > MAX_REPEATED_CHARACTERS:
            raise ReadError(f"A table's spanning cells repeat over {MAX_REPEATED_CHARACTERS:,} characters.")
        block = replace(row_lines[0].block, text=prefix + _join_cells(texts), kind="paragraph")
        return HtmlLine(block, min(line.link_ratio for line in row_lines))

    def _is_data(self, cells: list[list[HtmlLine]], min_cell_count: int) -> bool:
        """False for a row whose cells are columns of running text."""
        if len(cells) < min_cell_count:
            return False
        if all(len(lines) == 1 and lines[0].block.kind == "paragraph" for lines in cells):
            return True
        if self.has_nested_table or _is_label(cells[0][0].block.text):
            return False
        if any(line.block.kind == "heading" and len(lines) > 1 for lines in cells for line in lines):
            return False
        max_length = _MAX_CELL_LENGTH if self._has_header else _MAX_HEADERLESS_CELL_LENGTH
        return all(len(lines) == 1 or len(_join_lines(lines)) <= max_length for lines in cells)


def _is_label(text: str) -> bool:
    return len(text) < 9 and has_label(text + " ")


def _join_lines(lines: list[HtmlLine]) -> str:
    parts = [line.block.text for line in lines[:1]]
    for line in lines[1:]:
        continues = parts[-1].endswith(",") or (line.block.kind != "item" and line.block.text[0].islower())
        parts += [" " if continues or has_terminal_punctuation(parts[-1]) else "; ", line.block.text]
    return "".join(parts)


def _join_cells(texts: list[str]) -> str:
    parts = [texts[0]]
    for text in texts[1:]:
        is_bare = text and (has_terminal_punctuation(parts[-1]) or (len(parts) == 1 and _is_label(parts[0])))
        parts += [" " if is_bare else " | " if text else " |", text]
    return "".join(parts)
