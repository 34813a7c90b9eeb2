"""A row for each correction, which `corrigenda train` reads back, and one for each thing not read."""

import csv
from collections.abc import Iterator
from typing import TextIO

from smallprint.corrigenda.analysing.results import Analysis
from smallprint.corrigenda.classifying import spreadsheet
from smallprint.reports.corrigenda.analysis import json, messages
from smallprint.reports.csv import escape_cell

COLUMNS = (
    *("source", "index", "location", "action", "change", "classes", "old", "new", "cluster", "cluster_name"),
    *("language", "year", "act", "act_type", "act_year", "provision", "parts", "instruction"),
    *("similarity", "quoted_words", "changed_words", "x", "y", "problem"),
)
_MAX_CELL_LENGTH = 32_000  # Excel spills a longer cell into the rows below it.


def write_csv(analysis: Analysis, stream: TextIO) -> None:
    writer = csv.DictWriter(stream, COLUMNS, lineterminator="\n")
    writer.writeheader()
    writer.writerows(
        {column: escape_cell(_truncate_cell(value)) for column, value in row.items()}
        for row in _build_rows(analysis)
    )


def _build_rows(analysis: Analysis) -> Iterator[dict[str, object]]:
    for entry in analysis.entries:
        changes = entry.correction.changes if entry.similarity is not None else ()
        yield {
            **json.serialize_entry(entry),
            **spreadsheet.serialize_correction(entry.correction),
            "change": " | ".join(f"{change.old or '∅'} → {change.new or '∅'}" for change in changes),
            "cluster_name": analysis.clusters[entry.cluster - 1].name,
        }
    for source, problem in messages.iter_problems(analysis):
        yield {"source": source, "problem": problem}


def _truncate_cell(value: object) -> object:
    return (
        f"{value[:_MAX_CELL_LENGTH]} […]"
        if isinstance(value, str) and len(value) > _MAX_CELL_LENGTH
        else value
    )
