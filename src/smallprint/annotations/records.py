"""Parses CSV, JSON and JSON Lines into rows, and flattens the records of annotation tools.

The tools are Label Studio, doccano, spaCy and Prodigy.
"""

import csv
import io
import json
import re
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from itertools import islice
from typing import Any, NamedTuple

from smallprint.errors import ReadError
from smallprint.tags.positions import split_lines

_DELIMITERS = ",;\t|"
_MAX_HEADER_LINE = 20  # A title and notes may precede the header.


class Record(NamedTuple):
    line: int
    """In a JSON array, the record's number."""
    cells: dict[str, Any]


def normalize_column_name(name: str) -> str:
    return re.sub(r"[\s_-]+", "_", name.strip().casefold())


def parse_csv_records(text: str, is_header: Callable[[Collection[str]], bool]) -> Iterator[Record]:
    """Yield the rows below the first line for which `is_header` holds. That line determines the delimiter."""
    lines = io.StringIO(text.removesuffix("\x1a"), newline="").readlines()
    start, delimiter, names = _find_header(lines, is_header)
    csv.field_size_limit(max(csv.field_size_limit(), len(text)))
    reader = csv.reader(islice(lines, start, None), delimiter=delimiter, strict=True)
    line = start + 1
    try:
        for cells in reader:
            if any(cell.strip() for cell in cells[len(names) :]):
                raise ReadError(
                    f"Line {line} has {len(cells)} cells, but the header has {len(names)}. "
                    f"Put quotation marks around a cell that holds {delimiter!r}."
                )
            if any(map(str.strip, cells)) and [*map(normalize_column_name, cells)] != names:
                yield Record(line, dict(zip(names, cells, strict=False)))
            line = start + reader.line_num + 1
    except csv.Error as error:
        raise ReadError(f"Line {line}: check this row's quotation marks ({error}).") from error


def parse_json_records(text: str) -> Iterator[Record]:
    """Yield the records of one JSON array or object, or of JSON Lines, whatever the file's suffix."""
    lines = [(n, line) for n, line in enumerate(split_lines(text), 1) if line.strip("\x1a \t")]
    try:
        is_json_lines = len(lines) > 1 and json.loads(lines[0][1]) is not None
    except ValueError, RecursionError:
        is_json_lines = False
    if is_json_lines or not lines:
        records = [(number, _parse_json(line, number)) for number, line in lines]
    else:
        value = _parse_json(text.removesuffix("\x1a"), 1)
        is_array = isinstance(value, list) and not (value and isinstance(value[0], str))
        records = list(enumerate(value if is_array else [value], 1))
    for number, record in records:
        match record:
            case [str(sentence), dict(annotations)]:  # spaCy's training tuple.
                record = annotations | {"text": sentence}
        if not isinstance(record, dict):
            raise ReadError(f'Line {number} is not an object such as {{"text": "...", "labels": ["fee2"]}}.')
        yield Record(number, {normalize_column_name(key): value for key, value in record.items()})


def _parse_json(text: str, first_line: int) -> Any:
    try:
        return json.loads(text)
    except (ValueError, RecursionError) as error:
        line = first_line + getattr(error, "lineno", 1) - 1
        raise ReadError(f"Line {line} is not JSON ({getattr(error, 'msg', error)}).") from error


def _find_header(
    lines: list[str], is_header: Callable[[Collection[str]], bool]
) -> tuple[int, str, list[str]]:
    for number, line in enumerate(lines[:_MAX_HEADER_LINE], 1):
        for delimiter in _DELIMITERS:
            names = [normalize_column_name(cell.strip().strip('"')) for cell in line.split(delimiter)]
            if is_header(names):
                if duplicates := [name for name in names if name and names.count(name) > 1]:
                    raise ReadError(f'Line {number}: two columns are named "{duplicates[0]}".')
                return number, delimiter, names
    first = next((line.strip() for line in lines if line.strip()), "")
    raise ReadError(
        f'Line 1: no header names a column of text and one of labels ("{first[:60]}"). '
        'Name them "text" and "labels", or give the labels\' column with --labels.'
    )


TEXT_COLUMNS = ("text", "sentence", "clause", "passage")
LABEL_COLUMNS = ("labels", "label", "tags", "tag", "categories", "category")

_TOOL_KEYS = ("cats", "entities", "ents", "spans")
_LABEL_RESULTS = frozenset({"choices", "labels", "taxonomy"})


def flatten_record(row: Record) -> Record | None:
    """Return `row` with its text and labels in top-level cells, or None if it was not annotated."""
    cells = row.cells
    for key in ("meta", "metadata"):
        if isinstance(metadata := cells.get(key), dict):
            cells = _normalize_keys(metadata) | cells
    data = None if cells.keys() & TEXT_COLUMNS else cells.get("data")
    if isinstance(data, dict):
        return _flatten_task(row.line, cells, _normalize_keys(data))
    if isinstance(data, str) and "id" in cells and any(map(str.isalpha, data)):
        cells = cells | {"text": data}  # doccano. Elsewhere a "data" column may hold dates.
    if {"id", "annotation_id", "annotator"} <= cells.keys() and cells["annotation_id"] in ("", None):
        return None  # Label Studio's CSV
    if "_input_hash" in cells and "answer" in cells:  # Prodigy
        if cells["answer"] == "ignore" or (cells["answer"] == "reject" and not cells.get("label")):
            return None
        accepted = (
            _concatenate_cells(cells, ("accept", "label", "spans")) if cells["answer"] == "accept" else []
        )
        cells = cells | {"labels": accepted}
    elif (
        any(isinstance(cells.get(key), list | dict) for key in _TOOL_KEYS)
        and not cells.keys() & LABEL_COLUMNS
    ):
        cells = cells | {"labels": _concatenate_cells(cells, _TOOL_KEYS)}
    return Record(row.line, cells)


def keep_latest_annotations(rows: Sequence[Record]) -> list[Record]:
    """Keep one row per task: Label Studio's CSV and JSON-MIN repeat its `id` for each annotation."""
    if not all({"id", "annotation_id"} <= row.cells.keys() for row in rows):
        return list(rows)
    by_update = sorted(rows, key=lambda row: str(row.cells.get("updated_at", "")))
    latest = {(str(row.cells["id"]), str(row.cells.get("text"))): row for row in by_update}
    return sorted(latest.values(), key=lambda row: row.line)


def _flatten_task(line: int, task: Mapping[str, Any], data: dict[str, Any]) -> Record | None:
    """Flatten a task of Label Studio's full JSON, using its ground truth or else its latest annotation."""
    strings = [value for value in data.values() if isinstance(value, str)]
    if not data.keys() & TEXT_COLUMNS and len(strings) == 1:
        data["text"] = strings[0]
    try:
        annotations = task.get("annotations") or task.get("completions") or []
        submitted = [annotation for annotation in annotations if not annotation.get("was_cancelled")]
        if not submitted:
            return None
        selected = max(
            reversed(submitted),
            key=lambda annotation: (
                bool(annotation.get("ground_truth")),
                str(annotation.get("updated_at", "")),
            ),
        )
        results = [result for result in selected["result"] if result.get("value", {}).keys() & _LABEL_RESULTS]
        by_control: dict[str, list[object]] = {}
        for result in results:
            by_control.setdefault(normalize_column_name(result.get("from_name", "")), []).append(
                result["value"]
            )
    except (AttributeError, KeyError, TypeError) as error:
        raise ReadError(f'Line {line}: "annotations" is not a list of objects with a "result".') from error
    return Record(line, data | by_control | {"labels": [result["value"] for result in results]})


def _concatenate_cells(cells: Mapping[str, Any], keys: Sequence[str]) -> list[object]:
    values = (cells[key] for key in keys if cells.get(key))
    return [item for value in values for item in (value if isinstance(value, list) else [value])]


def _normalize_keys(record: Mapping[str, Any]) -> dict[str, Any]:
    return {normalize_column_name(key): value for key, value in record.items()}
