"""Parses a table cell or JSON value into labels, as spreadsheets and annotation tools write them."""

import ast
import json
import re
import reprlib
from collections.abc import Iterator, Mapping
from contextlib import suppress
from typing import Any, NamedTuple

from smallprint.errors import ReadError
from smallprint.text.normalization import normalize_line

FALSE_VALUES = frozenset(
    {"", "-", "0", "0.0", "-1", "false", "no", "none", "null", "nan", "n/a", "o", "fair"}
)
TRUE_VALUES = frozenset({"1", "1.0", "true", "yes", "x"})

_SEPARATOR = re.compile(r"[,;|\n]|(?<=\w)#(?=\w)")  # doccano's CSV joins labels with "#".
_MAX_LABEL_LENGTH = 100
_MAX_DEPTH = 8
_MIN_SCORE = 0.5


class LabelledSpan(NamedTuple):
    """Offsets count code points, end exclusive."""

    start: int
    end: int
    label: str
    text: str | None
    """The covered text, if the export repeats it."""


def parse_labels(cell: object) -> list[str | LabelledSpan]:
    """Return the labels in `cell`, including negative ones such as "none"."""
    if isinstance(cell, str):
        cell = _deserialize_cell(cell.strip())
    if isinstance(cell, str):
        cell = [label.strip().strip("[]'\" ") for label in _SEPARATOR.split(cell)]
    return list(_parse_value(cell, 0))


def _deserialize_cell(cell: str) -> object:
    """Return the value of a `cell` that holds JSON or a Python literal (pandas), or else `cell` itself."""
    if cell.startswith(("[", "{", '"')):
        with suppress(ValueError, RecursionError):
            return json.loads(cell)
    if cell.startswith(("[", "{")):
        with suppress(ValueError, SyntaxError, TypeError, RecursionError, MemoryError):
            return ast.literal_eval(re.sub(r"'\s+'", "', '", cell))  # NumPy writes no commas.
    return cell


def _parse_value(value: object, depth: int) -> Iterator[str | LabelledSpan]:
    match value:
        case None:
            pass
        case str() | int() | float():
            label = normalize_line(str(value))
            if label.startswith(("[", "{")) or len(label) > _MAX_LABEL_LENGTH:
                raise _build_label_error(label)
            yield from filter(None, [label])
        case _ if depth > _MAX_DEPTH:
            raise ReadError(f"the labels are nested more than {_MAX_DEPTH} levels deep.")
        case [int(start), int(end), str(label)]:  # doccano, spaCy
            yield from _parse_span(start, end, label, None, depth)
        case list() | tuple() | set():
            for item in value:
                if isinstance(item, list | tuple) and [*map(type, item)] != [int, int, str]:
                    raise _build_label_error(item)
                yield from _parse_value(item, depth + 1)
        case dict():
            yield from _parse_object(value, depth)
        case _:
            raise _build_label_error(value)


def _parse_object(value: Mapping[Any, Any], depth: int) -> Iterator[str | LabelledSpan]:
    match value:
        case {"start_offset": int(start), "end_offset": int(end), "label": str(label)}:  # doccano
            yield from _parse_span(start, end, label, None, depth)
        case {"start": int(start), "end": int(end)} if names := value.keys() & {
            "label",
            "labels",
            "taxonomy",
        }:
            labels = {"taxonomy": value["taxonomy"]} if "taxonomy" in names else value[min(names)]
            yield from _parse_span(start, end, labels, value.get("text"), depth)
        case {"choices": list(choices)}:  # Label Studio
            yield from _parse_value(choices, depth + 1)
        case {"taxonomy": list(paths)} if all(isinstance(path, list) for path in paths):
            yield from _parse_value([":".join(map(str, path)) for path in paths], depth + 1)
        case _ if all(
            isinstance(score, int | float) and 0 <= score <= 1 for score in value.values()
        ):  # spaCy
            yield from _parse_value([name for name in value if value[name] >= _MIN_SCORE], depth + 1)
        case _ if all(isinstance(group, list) for group in value.values()) and "sc" in value:
            yield from _parse_value(value["sc"], depth + 1)  # spaCy's default span group.
        case _:
            raise _build_label_error(value)


def _parse_span(start: int, end: int, labels: object, text: object, depth: int) -> Iterator[LabelledSpan]:
    for label in _parse_value(labels, depth + 1):
        if not isinstance(label, str):
            raise _build_label_error(labels)
        yield LabelledSpan(start, end, label, text if isinstance(text, str) else None)


def _build_label_error(value: object) -> ReadError:
    excerpt = value[:40] if isinstance(value, str) else reprlib.repr(value)
    return ReadError(f'"{excerpt}" is not a label.')
