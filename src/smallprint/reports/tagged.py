"""A review as an annotated text."""

import re

from smallprint.errors import SmallprintError
from smallprint.pipeline.results import Finding, Review
from smallprint.tags.formats import format_tagged_text


def as_tagged(review: Review) -> str:
    """The text with each finding as an inline tag, which `train` and `project` read."""
    if review.narrowed:
        raise SmallprintError("A tagged file needs the whole review: what is left out would count as fair.")
    passages = (
        (s.start, s.end, list(filter(None, map(_format_tag, s.all_findings)))) for s in review.sentences
    )
    return format_tagged_text(review.text, (passage for passage in passages if passage[2]))


def _format_tag(finding: Finding) -> str | None:
    """A table's labels may hold spaces. After a name such as `art13`, a level would be read as part of it."""
    name = re.sub(r"[^\w.:+-]+", "_", finding.category)[:99].strip("_.:+-") or "_"
    if name[-1].isalpha():
        return f"{name}{finding.level}"
    return name if finding.level >= 2 else None
