"""Serialize corrections to spreadsheet cells, and read labelled corrections back from CSV."""

import csv
import io
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any, get_args

from smallprint.corrigenda.classifying.classes import CLASSES
from smallprint.corrigenda.results import Action, Correction, Location, Place, Step, UnitKind
from smallprint.errors import ReadError
from smallprint.readers import load_bytes
from smallprint.readers.text import decode_text
from smallprint.text.normalization import normalize_line

_REQUIRED_COLUMNS = ("location", "old", "new", "classes")
_MAX_HEADER_LINE = 50
_QUOTED_SEPARATOR, _LINE_BREAK = ">", " ¶ "
# Excel would turn "(5)" into -5, and "15 March 2021" into a date.
_CONVERTIBLE = re.compile(r"(?=.*\d)(?:[^a-z]*(?:(?<=[\d\s-])[^\W\d]+[^a-z]*)?|[^\W\d]+ \d{4})", re.I)
_FORMULA_ESCAPE = re.compile(r"""^'(?=[\s"]*[-=+@＝＋－＠])|(?<=;)'(?=[\s"]*[-=+@＝＋－＠])""")
_STEPS = {kind: Step(kind) for kind in get_args(UnitKind)}
_SHORT_CELL_LENGTH = 40


def serialize_correction(correction: Correction) -> dict[str, str]:
    """Return the cells of `correction` other than its location text, action and language."""
    parts = (
        (
            *(step.kind for step in place.steps),
            *([_QUOTED_SEPARATOR] if place.quoted else []),
            *(step.kind for step in place.quoted),
        )
        for place in correction.target.places
    )
    return {
        "old": _escape_cell(correction.old or ""),
        "new": _escape_cell(correction.new or ""),
        "classes": "; ".join(correction.classes),
        "parts": " | ".join(dict.fromkeys(map(" ".join, parts))),
        "instruction": correction.instruction,
    }


def read_labelled_corrections(path: Path) -> list[tuple[Correction, str]]:
    """Return each correction in the CSV file at `path` that has classes, with its language."""
    try:
        labelled = [
            (_deserialize_correction(row, line_number), row.get("language", "").lower())
            for line_number, row in _iter_labelled_rows(path)
        ]
        if not labelled:
            raise ReadError("No correction has anything in the column 'classes'.")
    except (ReadError, csv.Error) as error:
        raise ReadError(f"{path}: {error}") from error
    return labelled


def _iter_labelled_rows(path: Path) -> Iterator[tuple[int, dict[str, str]]]:
    data = load_bytes(path)
    if data.startswith((b"PK\x03\x04", b"\xd0\xcf\x11\xe0")):
        raise ReadError("This is a workbook. Save it as 'CSV UTF-8' first.")
    text = decode_text(data)
    csv.field_size_limit(max(csv.field_size_limit(), len(text)))
    for delimiter in ",;\t|":
        reader = csv.reader(io.StringIO(text, newline=""), delimiter=delimiter, skipinitialspace=True)
        for row in reader:
            header = [normalize_line(name).lower() for name in row]
            if set(_REQUIRED_COLUMNS) <= set(header):
                for values in reader:
                    if labelled := _parse_row(header, list(map(normalize_line, values)), reader.line_num):
                        yield reader.line_num, labelled
                return
            if reader.line_num > _MAX_HEADER_LINE:
                break
    raise ReadError(
        f"No row names the columns {', '.join(_REQUIRED_COLUMNS)}. Use the CSV of 'corrigenda analyse'."
    )


def _parse_row(header: list[str], values: list[str], line_number: int) -> dict[str, str] | None:
    row = dict(zip(header, values, strict=False))
    if any(values[len(header) :]) or ("classes" not in row and len("".join(values)) > 2 * _SHORT_CELL_LENGTH):
        raise ReadError(
            f"Line {line_number} does not have the columns of the header. If Excel shows all in one "
            "column, open the file with Data > From Text/CSV."
        )
    return row if _parse_classes(row.get("classes", "")) and row["classes"].lower() != "classes" else None


def _deserialize_correction(row: dict[str, str], line_number: int) -> Correction:
    old, new = _unescape_cell(row.get("old", "")), _unescape_cell(row.get("new", ""))
    action: Any = row.get("action", "").lower() or "substitution"
    if action not in get_args(Action):
        raise ReadError(
            f"Line {line_number}: the action '{action}' is not one of {', '.join(get_args(Action))}."
        )
    places = (part.partition(_QUOTED_SEPARATOR) for part in row.get("parts", "").lower().split("|") if part)
    return Correction(
        location=row.get("location", ""),
        target=Location(tuple(Place(_parse_steps(outer), _parse_steps(inner)) for outer, _, inner in places)),
        action=action,
        old=old or None,
        new=new or None,
        instruction=row.get("instruction", ""),
        classes=_parse_classes(row["classes"]),
    )


def _parse_steps(kinds: str) -> tuple[Step, ...]:
    return tuple(_STEPS[kind] for kind in kinds.split() if kind in _STEPS)


def _parse_classes(cell: str) -> tuple[str, ...]:
    """Parse the class names in `cell`. A custom name may contain spaces; built-in names need no separator."""
    names: list[str] = []
    for part in re.split(r"[;,|]", cell.lower()):
        words = part.split()
        if (joined := "-".join(words)) in CLASSES:
            words = [joined]
        names += words if set(words) <= set(CLASSES) else [" ".join(words)]
    return tuple(dict.fromkeys(names))


def _escape_cell(text: str) -> str:
    text = text.replace("\n", _LINE_BREAK)
    return f"'{text}" if _is_convertible(text) else text


def _unescape_cell(cell: str) -> str:
    text = cell[1:] if cell.startswith("'") and _is_convertible(cell[1:]) else cell
    return _FORMULA_ESCAPE.sub("", text).replace(_LINE_BREAK, "\n")


def _is_convertible(text: str) -> bool:
    return len(text) < _SHORT_CELL_LENGTH and bool(_CONVERTIBLE.fullmatch(text))
