"""Spans of an act, and the paragraphs, sentences, tables, rows and columns that a citation counts."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

from smallprint.corrigenda.acts.labels import parse_label_number
from smallprint.corrigenda.acts.tree import Act, Provision
from smallprint.corrigenda.results import Step

_SENTENCE_END = re.compile(r"(?<!\b\w)(?<!\bNo)(?<!\bArt)[.?!][’”»)]? (?=[‘“«(]?([^\W\d_]))|\.\n")
_MAX_HEADER_ROWS = 3
_MAX_COLUMNS = 1_000


@dataclass(frozen=True, slots=True)
class ProvisionSpan:
    provision: Provision
    """The innermost provision cited; of a range, the first."""
    start: int
    end: int
    """In `Act.text`. The span is shorter than `provision` for a sentence or introduction, longer for
    a range.
    """
    unresolved: tuple[Step, ...] = ()
    """Steps that narrow the span but have no counterpart in the tree, such as "fourth line"."""


def iter_paragraph_sequences(provision: Provision) -> Iterator[list[ProvisionSpan]]:
    """Yield each sequence in which a citation may count the paragraphs or subparagraphs of `provision`."""
    inner = [node for node in provision.children if node.kind in ("paragraph", "subparagraph")]
    units = [get_span(node) for node in inner]
    if provision.text:
        units.insert(
            0, ProvisionSpan(provision, provision.start, inner[0].start - 1 if inner else provision.end)
        )
    yield units
    if len(inner) == 1 and inner[0].label:
        yield from iter_paragraph_sequences(inner[0])
    for parent in (provision, *(node for node in inner if len(inner) == 1)):
        for quotation in filter(is_quotation, parent.children):
            yield from iter_paragraph_sequences(quotation)
    if provision.kind == "quotation" and len(provision.children) == 1 and not inner:
        yield from iter_paragraph_sequences(provision.children[0])


def select_by_position(items: Sequence[ProvisionSpan], step: Step) -> list[ProvisionSpan]:
    first = step.position or 1
    last = int(step.until) if step.until and step.until.lstrip("-").isdecimal() else first
    if not last or max(abs(first), abs(last)) > len(items):
        return []
    return [replace(items[first - (first > 0)], end=items[last - (last > 0)].end)]


def find_sentences(act: Act, span: ProvisionSpan) -> list[ProvisionSpan]:
    start = max(span.start, next((node.text_start for node in span.provision.walk() if has_prose(node)), 0))
    breaks = _SENTENCE_END.finditer(act.text, start, span.end)
    starts = [start, *(match.end() for match in breaks if not match[1] or match[1].isupper())]
    ends = [*(start - 1 for start in starts[1:]), span.end]
    return [ProvisionSpan(span.provision, start, end) for start, end in zip(starts, ends, strict=True)]


def has_prose(provision: Provision) -> bool:
    return bool(provision.text) and provision.kind != "heading"


def is_quotation(provision: Provision) -> bool:
    return provision.kind == "quotation" and bool(provision.children)


def get_span(provision: Provision) -> ProvisionSpan:
    return ProvisionSpan(provision, provision.start, provision.end)


def find_table_parts(act: Act, scope: Provision, step: Step) -> list[Provision]:
    """Return the tables, rows or column cells in `scope` that `step` cites; none if it is unresolvable."""
    tables = [node for node in scope.walk() if node.kind == "table"]
    if step.kind == "table":
        return _select_at(tables, step.position) if step.position else tables
    if step.kind == "column":
        row = scope if scope.kind == "row" else None
        candidate_tables = (
            [node for node in act.root.find_path(scope.start) if node.kind == "table"][-1:] if row else tables
        )
        cells = (cell for table in candidate_tables for cell in _find_column_cells(act, table, step))
        return [cell for cell in cells if scope.start <= cell.start <= scope.end]
    rows = [[row for row in table.children if row.kind == "row"] for table in tables]
    if step.position:  # The header row may or may not be counted.
        return [row for table in rows for skip in (0, 1) for row in _select_at(table[skip:], step.position)]
    name = (step.name or "").casefold()
    return [
        row
        for table in rows
        for row in table
        if (name and name in act.get_text(row).casefold())
        or (step.number and row.children and parse_label_number(row.children[0].text) == step.number)
    ]


def _find_column_cells(act: Act, table: Provision, step: Step) -> list[Provision]:
    cells = list(_iter_cells(table))
    if position := step.position or (
        int(step.number) if (step.number or "").isdecimal() and step.number else 0
    ):
        width = max((column + 1 for _, column, _ in cells), default=0)
        selected_columns = {position - 1 if position > 0 else width + position}
    else:
        name = (step.name or step.number or "").casefold()
        header_cells = [(column, cell) for row, column, cell in cells if row < _MAX_HEADER_ROWS]
        named = [(column, cell) for column, cell in header_cells if act.get_text(cell).casefold() == name]
        selected_columns = {
            column + n for column, cell in named for n in range(min(cell.spans[1], _MAX_COLUMNS))
        }
    return [cell for _, column, cell in cells if column in selected_columns]


def _iter_cells(table: Provision) -> Iterator[tuple[int, int, Provision]]:
    """Yield the row index, column index and cell for each cell of `table`."""
    next_free_row: dict[int, int] = {}
    for index, row in enumerate(node for node in table.children if node.kind == "row"):
        column = 0
        for cell in row.children:
            while next_free_row.get(column, 0) > index:
                column += 1
            yield index, column, cell
            end = min(column + cell.spans[1], _MAX_COLUMNS)
            next_free_row.update(dict.fromkeys(range(column, end), index + cell.spans[0]))
            column = end


def _select_at(items: Sequence[Provision], position: int) -> list[Provision]:
    return [items[position - (position > 0)]] if abs(position) <= len(items) else []
