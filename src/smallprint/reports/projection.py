"""A projection as JSON or HTML, and what a person should check in it."""

import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import replace
from itertools import groupby
from typing import Any, TextIO

from smallprint.i18n import _, get_machine_translation_note
from smallprint.projecting.results import Projection
from smallprint.reports.json import SCHEMA
from smallprint.reports.messages import add_quotes
from smallprint.taxonomy.categories import CATEGORIES, LEVELS
from smallprint.text.sanitization import dump_safe_json
from smallprint.utils.files import get_file_name


def to_dict(result: Projection) -> dict[str, Any]:
    return {
        "schema": SCHEMA,
        "source": result.source,
        "target": result.target,
        "language": result.language,
        "warnings": list(result.warnings),
        "text": result.text,
        "sentences": [
            {
                "start": sentence.start,
                "end": sentence.end,
                "line": sentence.line,
                "text": sentence.text,
                "tags": list(sentence.tags),
                "from": list(sentence.sources),
                "confidence": sentence.confidence,
            }
            for sentence in result.sentences
        ],
        "unplaced": [
            {
                "from": unplaced.sentence,
                "line": unplaced.line,
                "text": unplaced.text,
                "tags": list(unplaced.tags),
            }
            for unplaced in result.unplaced
        ],
        "doubtful": [
            {
                "from": list(link.sources),
                "to": list(link.targets),
                "confidence": link.confidence,
                "tags": list(link.tags),
                "line": link.source_line,
                "text": link.source_text,
            }
            for link in result.doubtful
        ],
    }


def to_json(result: Projection) -> str:
    return dump_safe_json(to_dict(result)) + "\n"


def iter_projection_messages(result: Projection) -> Iterator[str]:
    """Messages for a person, a line each. Doubtful links that carried no tag are left to the JSON."""
    yield from result.warnings
    for unplaced in result.unplaced:
        message = _(
            "no home for {tags}: {text}", tags=" ".join(unplaced.tags), text=_quote_excerpt(unplaced.text)
        )
        yield f"{result.source}:{unplaced.line}: {message}"
    doubtful = [link for link in result.doubtful if link.tags]
    for link in doubtful:
        targets = [result.sentences[index] for index in link.targets]
        message = _(
            "check {tags} (confidence {confidence:.2f}): {text} for source line {line}, {source}",
            tags=" ".join(link.tags),
            confidence=link.confidence,
            text=_quote_excerpt(" ".join(target.text for target in targets)),
            line=link.source_line,
            source=_quote_excerpt(link.source_text),
        )
        yield f"{result.target}:{targets[0].line}: {message}"
    tagged = sum(bool(sentence.tags) for sentence in result.sentences)
    unplaced_count = sum(len(unplaced.tags) for unplaced in result.unplaced)
    unaligned_count = sum(not sentence.sources for sentence in result.sentences)
    yield _(
        "{file}: tagged {tagged} of {total} sentences; {alone} with no counterpart, "
        "{homeless} tag(s) with no home, {doubtful} link(s) to check.",
        file=result.target,
        tagged=tagged,
        total=len(result.sentences),
        alone=unaligned_count,
        homeless=unplaced_count,
        doubtful=len(doubtful),
    )
    if note := get_machine_translation_note():
        yield note


def _quote_excerpt(text: str) -> str:
    return add_quotes(text if len(text) <= 70 else text[:69] + "…")


_FINDING = re.compile(r"(.+)([123])")


def write_html(result: Projection, stream: TextIO) -> None:
    from smallprint.reports.page import write_page  # Jinja2 is slow to load.

    doubtful = [link for link in result.doubtful if link.tags]
    sentences = result.sentences
    write_page(
        stream,
        "projection.html",
        styles=["review.css", "projection.css"],
        scripts=[],
        result=replace(result, warnings=tuple(_strip_directories(text, result) for text in result.warnings)),
        name=get_file_name,
        counts=Counter(tag for sentence in sentences for tag in sentence.tags).most_common(),
        tagged=sum(bool(sentence.tags) for sentence in sentences),
        doubtful=doubtful,
        to_check={index for link in doubtful for index in link.targets},
        paragraphs=[list(run) for _, run in groupby(range(len(sentences)), lambda i: sentences[i].line)],
        meaning=_parse_tag,
        level=lambda tags: max((_parse_tag(tag)[1] for tag in tags), default=0),
        LEVELS=LEVELS,
    )


def _strip_directories(warning: str, result: Projection) -> str:
    """A warning opens with its file, which may also be the translation."""
    for path in sorted((result.source, result.target), key=len, reverse=True):
        warning = warning.replace(path, get_file_name(path))
    path, colon, rest = warning.partition(": ")
    return get_file_name(path) + colon + rest


def _parse_tag(tag: str) -> tuple[str, int]:
    """The category's name and the level of a tag such as `ch2`. Other tag sets have neither."""
    match = _FINDING.fullmatch(tag)
    return (CATEGORIES[match[1]].name, int(match[2])) if match and match[1] in CATEGORIES else ("", 0)
