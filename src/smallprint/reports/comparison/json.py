"""A comparison as JSON."""

from dataclasses import asdict
from typing import Any, TextIO

from smallprint.comparing.results import Comparison, Version
from smallprint.reports.comparison import messages
from smallprint.reports.json import SCHEMA, serialize_finding
from smallprint.text.sanitization import dump_safe_json


def to_dict(result: Comparison) -> dict[str, Any]:
    return {
        "schema": SCHEMA,
        "mode": result.mode,
        "verdict": result.verdict,
        "summary": messages.format_verdict(result),
        "warnings": messages.format_warnings(result),
        "notice": result.notice,
        "correspondence": result.correspondence,
        "model": result.model,
        "differences": [
            asdict(difference) | {"findings": list(map(serialize_finding, difference.findings))}
            for difference in result.differences
        ],
        "links": [asdict(link) for link in result.links],
        "a": _serialize_version(result.a),
        "b": _serialize_version(result.b),
    }


def write_json(result: Comparison, stream: TextIO) -> None:
    stream.write(dump_safe_json(to_dict(result)) + "\n")


def _serialize_version(version: Version) -> dict[str, Any]:
    fields = asdict(version)
    judged = fields.pop("judged")
    for index, sentence in enumerate(fields["sentences"]):
        sentence["unfair"] = list(map(serialize_finding, version.sentences[index].unfair))
        sentence["judged"] = index in judged
        del sentence["unusual"], sentence["point"]  # Only a review computes them.
    return fields
