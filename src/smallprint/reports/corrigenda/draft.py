"""A drafted corrigendum as text or JSON."""

import re
from collections.abc import Iterator
from dataclasses import asdict
from typing import TextIO

from smallprint.corrigenda.drafting.results import Draft
from smallprint.i18n import _
from smallprint.text.sanitization import dump_safe_json, sanitize_text


def write_text(result: Draft, stream: TextIO) -> None:
    """Write the corrigendum alone, so that it can be applied. See also `iter_draft_messages`."""
    # The line breaks and tabs are the draft's own: an act's text has none inside a line.
    stream.write(re.sub(r"[^\n\t]+", lambda match: sanitize_text(match[0]), result.text))


def write_json(result: Draft, stream: TextIO) -> None:
    print(dump_safe_json(to_dict(result)), file=stream)


def iter_draft_messages(result: Draft) -> Iterator[str]:
    yield from result.warnings
    if result.complete and not result.items:
        yield _("The two versions have the same text, so there is nothing to correct.")
    for item in result.items:
        if item.concerns:
            yield _(
                "{place}: this looks substantive, and may need an amending act. {reasons}",
                place=item.correction.location,
                reasons=" ".join(concern.summary for concern in item.concerns),
            )


def to_dict(result: Draft) -> dict[str, object]:
    return {
        "schema": 1,
        "language": result.corrigendum.language,
        "text": result.text,
        "corrections": [
            {key: getattr(item.correction, key) for key in ("location", "action", "old", "new")}
            | {"substantive": bool(item.concerns), "concerns": [asdict(concern) for concern in item.concerns]}
            for item in result.items
        ],
        "complete": result.complete,
        "warnings": result.warnings,
    }
