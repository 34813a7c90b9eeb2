"""Convert a table with a "for" column and a "read" column into the lines of its pairs."""

import re
from collections.abc import Callable, Iterator, Sequence

from smallprint.corrigenda.parsing.lines import SourceLine
from smallprint.corrigenda.parsing.quotations import parse_quotation
from smallprint.corrigenda.quotation_marks import OPENING
from smallprint.lang.corrigenda import GRAMMAR_LANGUAGES, CorrigendumGrammar, load_grammar
from smallprint.text.normalization import normalize_line

type Row = Sequence[str]

_MAX_HEADER_LENGTH = 60
_ROW_NUMBER_HEADER = re.compile(r"|#|n[or°º.]*|item", re.IGNORECASE)
_BARE_LABEL = re.compile(r"\(?\d|\([a-z]+\)|[IVX]+\b")


def read_table_pairs[Cell](
    rows: Sequence[Sequence[Cell]],
    get_header_text: Callable[[Cell], str],
    get_cell_text: Callable[[Cell], str],
) -> list[SourceLine]:
    """Return the lines of a for/read table, or [] for any other table.

    `get_header_text` returns a cell's text quickly, and `get_cell_text` with its line breaks.
    """
    header = [get_header_text(cell) for cell in rows[0]] if len(rows) > 1 else []
    if not (grammar := _detect_grammar(header)):
        return []
    return list(
        _iter_pair_lines(header, [[get_cell_text(cell) for cell in row] for row in rows[1:]], grammar)
    )


def _detect_grammar(header: Row) -> CorrigendumGrammar | None:
    """Return the grammar in which `header` names adjacent columns of old and new text, if any."""
    if len(header) < 2 or any(len(cell) > _MAX_HEADER_LENGTH for cell in header):
        return None
    return next(
        (
            candidate
            for candidate in map(load_grammar, GRAMMAR_LANGUAGES)
            if _find_old_column(header, candidate) is not None
        ),
        None,
    )


def _iter_pair_lines(header: Row, rows: Sequence[Row], grammar: CorrigendumGrammar) -> Iterator[SourceLine]:
    """Yield each row's location, from the other columns, and its pair. An incomplete row is
    reported later.
    """
    old_column = _find_old_column(header, grammar) or 0
    previous_cells = [""] * len(header)
    for row in rows:
        missing_count = len(header) - len(row)
        if len(row) < 2 or missing_count < 0 or (missing_count and old_column != len(header) - 2):
            yield SourceLine(normalize_line(" ".join(row)), "instruction")
            continue
        cells = [""] * missing_count + list(row)
        blank_count = next((column for column, cell in enumerate(cells[:old_column]) if cell), old_column)
        previous_cells = cells = [
            *previous_cells[:blank_count],
            *cells[blank_count:],
        ]  # Blank or merged cells inherit from the previous row.
        location_parts = (
            _format_location_cell(header[column], cell, grammar)
            for column, cell in enumerate(cells)
            if column not in (old_column, old_column + 1)
        )
        if location := ", ".join(filter(None, location_parts)):
            yield SourceLine(f"{location}:", "instruction")
        old, new = (
            parse_quotation(cell).text if re.match(OPENING, cell) else cell
            for cell in cells[old_column : old_column + 2]
        )
        if old or new:
            yield SourceLine(grammar.writing["old"], "for")
        if old:
            yield SourceLine(old, "verbatim")
        if new:
            yield from (SourceLine(grammar.writing["new"], "read"), SourceLine(new, "verbatim"))


def _find_old_column(header: Row, grammar: CorrigendumGrammar) -> int | None:
    old, new = (grammar.compile_phrase(side) for side in ("old", "new"))
    names = [normalize_line(cell).rstrip(" :") for cell in header]
    for index in range(len(names) - 1):
        if old.fullmatch(names[index]) and new.fullmatch(names[index + 1]):
            return index
    return None


def _format_location_cell(name: str, cell: str, grammar: CorrigendumGrammar) -> str:
    """Return a cell as location text: "3" under "Page" is page 3, and under "No" it is only a row number."""
    name, cell = normalize_line(name).rstrip(" :"), normalize_line(cell).rstrip(" ,:")
    if _ROW_NUMBER_HEADER.fullmatch(name) and cell.strip("().").isdecimal():
        return ""
    return f"{name} {cell}".strip() if _BARE_LABEL.match(cell) else cell
