"""Table cells -> lines. A data row is one line, and a multilingual table is read column by column."""

from collections import defaultdict
from collections.abc import Callable, Iterator
from dataclasses import replace

from smallprint.lang import UNDETERMINED, detect_language
from smallprint.ooxml.elements import (
    Element,
    TextFragment,
    W,
    find_child,
    get_value,
    iter_elements,
    parse_integer,
)
from smallprint.readers.files import check_text_length
from smallprint.readers.table_rows import MAX_VALUE_LENGTH, format_leading_cells
from smallprint.readers.text_wrapping import has_label, has_terminal_punctuation
from smallprint.readers.word.lines import WordLine
from smallprint.segmentation.blocks import Block

type Cell = list[WordLine]
type Row = dict[int, Cell]
"""Cells by the index of their first grid column."""

_QUOTATION_MARKS = frozenset("\"'‘’‚“”„«»")
_MAX_LABEL_LENGTH = 8
_MAX_DATA_CELL_LINES, _MAX_DATA_CELL_LENGTH = 3, 200  # For a cell with several paragraphs.
_MIN_PROSE_LENGTH = 60
_MIN_PROSE_LINE_WORDS = 4
_MIN_TRANSLATION_LENGTH_RATIO = 0.4


class TableReader:
    def __init__(self, read_cell: Callable[[Element, str | None], Cell]) -> None:
        """`read_cell` takes a `w:tc` element and the identifier of its table's style."""
        self._read_cell = read_cell
        self._copied_length = 0

    def read_table(self, table: Element) -> list[WordLine]:
        rows = list(self._read_rows(table))
        if not (columns := _find_language_columns(rows)):
            # A column that is empty in every row is a spacer.
            used_columns = {index for row in rows for index, cell in row.items() if _get_text(cell)}
            cell_rows = ([c for index, c in row.items() if c or index in used_columns] for row in rows)
            return [
                line
                for index, cells in enumerate(cell_rows)
                for line in _format_row(cells, keep_leading_cells=index > 0)
            ]
        lines = []
        for column in columns:
            for row in rows:
                # Other columns, such as clause numbers or prices, belong to every language.
                cells = [
                    cell if index == column or column == columns[0] else self._copy_cell(cell)
                    for index, cell in row.items()
                    if index == column or index not in columns
                ]
                lines += _format_row(cells)
        return lines

    def _read_rows(self, table: Element) -> Iterator[Row]:
        style = get_value(table, "tblPr", "tblStyle")
        merge_origins: Row = {}
        for row_element in iter_elements(table, W + "tr"):
            if find_child(row_element, "trPr", "del") is not None:
                continue
            row: Row = {}
            merged_columns = []
            column = parse_integer(get_value(row_element, "trPr", "gridBefore"), 0)
            for element in iter_elements(row_element, W + "tc"):
                is_merged = get_value(element, "tcPr", "vMerge") not in (None, "restart")
                if is_merged and not any(element.itertext(W + "t")):
                    row[column] = []
                    merged_columns.append(column)
                elif find_child(element, "tcPr", "cellDel") is None:
                    row[column] = merge_origins[column] = self._read_cell(element, style)
                column += max(1, parse_integer(get_value(element, "tcPr", "gridSpan"), 1))
            if merged_columns and any(map(_get_text, row.values())):
                for index in merged_columns:
                    if _is_data_cell(origin := merge_origins.get(index, [])):
                        row[index] = self._copy_cell(origin)
            yield row

    def _copy_cell(self, cell: Cell) -> Cell:
        """Return the text of `cell` without its elements and notes, which belong to the first occurrence."""
        self._copied_length += len(_get_text(cell))
        check_text_length(self._copied_length)
        return [WordLine(line.block, [TextFragment(line.block.text)]) for line in cell if line.block.text]


def _get_text(cell: Cell) -> str:
    return " ".join(line.block.text for line in cell if line.block.text)


def _is_data_cell(cell: Cell, *, has_value: bool = False) -> bool:
    """Return False for page layout: a list, or several long paragraphs unless the row `has_value`."""
    blocks = [line.block for line in cell if line.block.text]
    is_short = len(blocks) <= _MAX_DATA_CELL_LINES and len(_get_text(cell)) <= _MAX_DATA_CELL_LENGTH
    return len(blocks) <= 1 or (
        (is_short or has_value) and not any(block.depth or has_label(block.text) for block in blocks)
    )


def _format_row(cells: list[Cell], *, keep_leading_cells: bool = False) -> list[WordLine]:
    lines = [line for cell in cells for line in cell]
    texts = [text for cell in cells if (text := _get_text(cell))]
    has_value = any(len(text) <= MAX_VALUE_LENGTH for text in texts[1:])
    leading_cell_count = next((index for index, cell in enumerate(cells) if _get_text(cell)), 0)
    prefix = format_leading_cells(leading_cell_count, texts) if keep_leading_cells else ""
    if (len(texts) < 2 and not prefix) or not all(_is_data_cell(cell, has_value=has_value) for cell in cells):
        return lines
    blocks = [line.block for line in lines if line.block.text]
    is_labelled = len(texts[0]) <= _MAX_LABEL_LENGTH and has_label(texts[0] + " ")
    # A heading style marks a section. Bold type in a row only marks a row header or a column header.
    has_heading = any(block.kind == "heading" and block.depth for block in blocks)
    if (is_labelled and len(texts) == 2) or (has_heading and has_terminal_punctuation(texts[-1])):
        return lines
    fragments = [TextFragment(prefix)] if prefix else []
    parts: list[str] = []
    empty_cell_count = 0
    for cell in cells:
        cell_lines = [line for line in cell if line.block.text]
        empty_cell_count += not cell_lines
        for index, line in enumerate(cell_lines):
            if parts:
                if index:
                    separator = (
                        " " if has_terminal_punctuation(parts[-1]) or parts[-1].endswith(",") else "; "
                    )
                elif empty_cell_count:  # Each keeps its border, so that a value keeps its column.
                    separator = " |" * empty_cell_count + " | "
                else:
                    is_bare = (is_labelled and len(parts) == 1) or _is_delimited(parts[-1], line.block.text)
                    separator = " " if is_bare else " | "
                parts.append(separator)
                fragments.append(TextFragment(separator))
            parts.append(line.block.text)
            fragments += line.fragments
            empty_cell_count = 0
    text = prefix + "".join(parts)
    block = replace(blocks[0], text=text) if blocks[0].kind == "item" else Block(text)
    return [WordLine(block, fragments, tuple(aside for line in lines for aside in line.asides))]


def _is_delimited(left: str, right: str) -> bool:
    """Return True if punctuation already separates the cell texts `left` and `right`."""
    return (
        has_terminal_punctuation(left)
        or right[0] in _QUOTATION_MARKS
        or left.rstrip(",")[-1:] in _QUOTATION_MARKS
    )


def _find_language_columns(rows: list[Row]) -> list[int]:
    """Return the columns that hold one text in different languages, or an empty list."""
    columns: dict[int, Cell] = defaultdict(list)
    for row in rows:
        for index, cell in row.items():
            columns[index] += (line for line in cell if line.block.text)
    texts = {index: _get_text(lines) for index, lines in columns.items() if _is_prose(lines)}
    min_length = _MIN_TRANSLATION_LENGTH_RATIO * max(map(len, texts.values()), default=0)
    texts = {index: text for index, text in texts.items() if len(text) >= min_length}
    if len(texts) < 2:
        return []
    languages = set(map(detect_language, texts.values())) - {UNDETERMINED}
    return sorted(texts) if len(languages) == len(texts) else []


def _is_prose(lines: list[WordLine]) -> bool:
    text = _get_text(lines)
    return (
        len(text) >= _MIN_PROSE_LENGTH
        and len(text.split()) >= _MIN_PROSE_LINE_WORDS * len(lines)
        and any(has_terminal_punctuation(line.block.text) for line in lines)
    )
