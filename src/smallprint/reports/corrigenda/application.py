"""A corrected act as text, JSON or an HTML redline."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import PurePath
from typing import TextIO

from smallprint.corrigenda.acts.labels import parse_worded_label
from smallprint.corrigenda.applying.results import (
    Application,
    AppliedCorrection,
    RedlineSegment,
    UnappliedCorrection,
)
from smallprint.i18n import _
from smallprint.text.sanitization import dump_safe_json, sanitize_text


def write_text(result: Application, stream: TextIO) -> None:
    """Write the corrected act alone. `iter_application_messages` must be shown with it."""
    if result.text:
        stream.writelines(f"{sanitize_text(line)}\n" for line in result.text.split("\n"))


def write_json(result: Application, stream: TextIO) -> None:
    print(dump_safe_json(to_dict(result)), file=stream)


def write_html(result: Application, stream: TextIO) -> None:
    from smallprint.reports.page import write_page  # Jinja2 is slow to load.

    write_page(
        stream,
        "redline.html",
        styles=["changes.css", "redline.css"],
        scripts=[],
        result=result,
        lines=_split_lines(result.redline),
        name=_get_file_name,
        is_heading=_is_heading,
    )


def iter_application_messages(result: Application) -> Iterator[str]:
    yield from result.warnings
    for applied in result.applied:
        yield from (
            f"{_get_file_name(applied)}: {applied.correction.location}: {remark}"
            for remark in applied.remarks
        )
    for unapplied in result.unapplied:
        location = unapplied.correction.location if unapplied.correction else unapplied.instruction
        yield _(
            "Not applied: {file}: {place}: {reason}",
            file=_get_file_name(unapplied),
            place=location,
            reason=unapplied.reason,
        )
    yield _(
        "Applied: {applied}. Not applied: {left}.", applied=len(result.applied), left=len(result.unapplied)
    )


def to_dict(result: Application) -> dict[str, object]:
    spans: list[list[dict[str, object]]] = [[] for _each in result.applied]
    offset = 0
    for segment in result.redline:
        length = 0 if segment.status == "removed" else len(segment.text)
        if segment.by is not None:
            spans[segment.by].append({"start": offset, "end": offset + length, segment.status: segment.text})
        offset += length
    act = result.original
    return {
        "schema": 1,
        "source": act.source,
        "language": act.language,
        "celex": act.identity.celex,
        "text": result.text,
        "applied": [
            _serialize_outcome(applied)
            | {
                "changes": changes,
                "remarks": applied.remarks,
                "unverified": applied.unverified_deletion is not None,
            }
            for applied, changes in zip(result.applied, spans, strict=True)
        ],
        "unapplied": [
            _serialize_outcome(unapplied) | {"cause": unapplied.cause, "reason": unapplied.reason}
            for unapplied in result.unapplied
        ],
        "warnings": result.warnings,
    }


def _serialize_outcome(outcome: AppliedCorrection | UnappliedCorrection) -> dict[str, object]:
    keys = ("location", "action", "old", "new", "instruction")
    fields = {"corrigendum": outcome.corrigendum.source} | {
        key: getattr(outcome.correction, key, None) for key in keys
    }
    return fields | {"instruction": getattr(outcome, "instruction", "") or fields["instruction"]}


def _split_lines(redline: Sequence[RedlineSegment]) -> list[list[RedlineSegment]]:
    lines: list[list[RedlineSegment]] = [[]]
    for segment in redline:
        for index, text in enumerate(segment.text.split("\n")):
            if index:
                lines.append([])
            if text:
                lines[-1].append(replace(segment, text=text))
    return [line for line in lines if line]


def _is_heading(line: Sequence[RedlineSegment]) -> bool:
    label = parse_worded_label("".join(segment.text for segment in line if segment.status != "removed"))
    return bool(label and not label[2])


def _get_file_name(outcome: AppliedCorrection | UnappliedCorrection) -> str:
    return PurePath(outcome.corrigendum.source).name
