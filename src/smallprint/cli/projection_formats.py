"""The forms in which `smallprint project` writes its result."""

from enum import StrEnum


class ProjectionFormat(StrEnum):
    text = "text"
    inline = "inline"
    lines = "lines"
    json = "json"
    html = "html"


SUFFIXES = {
    ProjectionFormat.inline: ".xml",
    ProjectionFormat.lines: ".tags",
    ProjectionFormat.json: ".json",
    ProjectionFormat.html: ".html",
}
FORMAT_BY_SUFFIX = {
    ".txt": ProjectionFormat.text,
    ".md": ProjectionFormat.inline,
    **{suffix: form for form, suffix in SUFFIXES.items()},
}
