"""Reading a tagged file into sentences and their tags."""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

from smallprint.document import Document
from smallprint.errors import ReadError
from smallprint.i18n import _
from smallprint.readers import get_declared_format, load_bytes, read_bytes, read_text
from smallprint.readers.text import decode_text
from smallprint.tags.formats import (
    TagSpan,
    find_ambiguous_tags,
    find_tags,
    parse_inline_tags,
    parse_line_file,
)
from smallprint.tags.positions import LineIndex, split_lines
from smallprint.tags.texts import (
    RICH_FORMATS,
    LocatedText,
    add_warnings,
    decode_with_bom,
    read_plain_text,
    read_untagged,
)
from smallprint.utils.files import AnyFile, File, as_file, get_file_name, prefix_errors_with_path

_WORD = re.compile(r"\w")
_JSON_START = re.compile(r'\ufeff?\s*+(?:\[\s*+)*+\{\s*+"')
_FULL_COVERAGE_THRESHOLD = 0.8
_LINE_BREAKS = ("\r", "\n")


@dataclass(frozen=True, slots=True, kw_only=True)
class TaggedText(LocatedText):
    tags: tuple[tuple[str, ...], ...]
    """The tag names of each sentence, in opening order."""
    parts: Mapping[tuple[int, str], str] = field(default_factory=dict)
    """The covered text by (sentence index, tag), for tags that cover only part of a sentence."""


def read_tagged(
    path: AnyFile,
    *,
    tags: AnyFile | None = None,
    lang: str | None = None,
    lines: bool = False,
) -> TaggedText:
    """Read a file with inline tags, or one whose tags are in the line file `tags`.

    A sentence has every inline tag that covers any of its words. Errors name the file and the line.
    """
    file = as_file(path)
    if tags is not None:
        return _read_with_line_file(file, as_file(tags), lang, lines)
    with prefix_errors_with_path(file):
        data = load_bytes(file)
        format = get_declared_format(data, str(file))
        if format in RICH_FORMATS:
            return _read_rich_format(file, data, lang, lines, is_html=format == "html")
        raw_text, is_markdown = decode_with_bom(data), format == "markdown"
        if _JSON_START.match(raw_text):
            raise ReadError(
                "This is JSON, not a text with inline tags. Name a corpus in JSON .json or .jsonl."
            )
        text, spans = parse_inline_tags(raw_text, skip_html=is_markdown)
        document = read_plain_text(text, file, lang=lang, lines=lines)
    for match in [] if is_markdown else find_ambiguous_tags(raw_text):
        line = LineIndex(raw_text).get_line_number(match.start())
        warning = _("Line {line}: {tag} is never closed, and was read as text.", line=line, tag=match[0])
        document = add_warnings(document, warning)
    return _assign_tags(document, text, spans)


def tag_spans(text: str, spans: Sequence[TagSpan], lang: str | None) -> TaggedText:
    """Split plain `text` into sentences, each with the names of the `spans` that cover any of its words."""
    return _assign_tags(read_plain_text(text, Path("plain.txt"), lang=lang, lines=False), text, spans)


def _read_rich_format(file: File, data: bytes, lang: str | None, lines: bool, *, is_html: bool) -> TaggedText:
    """Read tags typed into the text of a Word, PDF or HTML file. In HTML they may also be elements."""
    if is_html:
        html = decode_text(data)
        parse_inline_tags(html, skip_html=True)  # Validates, so that errors cite lines of the HTML source.
        tag_offsets = [match.start() for match in find_tags(html, skip_html=True)]
        fragments = (
            html[start + 1 : end]
            for start, end in zip([-1, *tag_offsets], [*tag_offsets, len(html)], strict=True)
        )
        extracted = read_text("&lt;".join(fragments), source=str(file), lang=lang, lines=lines)
    else:
        extracted = read_bytes(data, source=str(file), lang=lang, lines=lines)
    text, spans = parse_inline_tags(extracted.text)
    # The tags hid sentence boundaries, so the text is segmented again.
    document = read_text(text.replace("\n", "\n\n"), source="plain.txt", lang=extracted.language, lines=lines)
    return _assign_tags(replace(document, source=extracted.source, warnings=extracted.warnings), text, spans)


def _assign_tags(document: Document, text: str, spans: Sequence[TagSpan]) -> TaggedText:
    sentence_spans, line_index = LocatedText.from_document(document, text).spans, LineIndex(text)
    starts, ends = zip(*sentence_spans, strict=True)
    covered: list[dict[str, list[str]]] = [{} for _ in sentence_spans]
    warnings = []
    for span in spans:
        overlapping = range(bisect_right(ends, span.start), bisect_left(starts, span.end))
        overlaps = {i: text[max(starts[i], span.start) : min(ends[i], span.end)] for i in overlapping}
        # A tag that covers only the opening punctuation of the next sentence does not apply to it.
        tagged_indices = [
            i for i in overlapping if _WORD.search(overlaps[i]) or len(overlaps[i]) == ends[i] - starts[i]
        ]
        for index in tagged_indices:
            covered[index].setdefault(span.name, []).append(overlaps[index])
        if not tagged_indices:
            line, tag = line_index.get_line_number(span.start), f"<{span.name}>"
            warnings.append(_("Line {line}: {tag} covers no words that were read.", line=line, tag=tag))
    return TaggedText(
        document=add_warnings(document, *warnings),
        text=text,
        spans=sentence_spans,
        tags=tuple(map(tuple, covered)),
        parts={
            (index, name): " ".join(" ".join(fragments).split())
            for index, names in enumerate(covered)
            for name, fragments in names.items()
            if sum(map(len, fragments)) < _FULL_COVERAGE_THRESHOLD * (ends[index] - starts[index])
        },
    )


def _read_with_line_file(file: File, tags: File, lang: str | None, lines: bool) -> TaggedText:
    with prefix_errors_with_path(tags):
        content = decode_text(load_bytes(tags))
        if not content:
            raise ReadError("The file is empty.")
        rows = parse_line_file(content)
    source = read_untagged(file, lang=lang, lines=True)
    line_numbers, line_count = source.get_line_numbers(), len(split_lines(source.text))
    lacks_final_break = content.endswith(_LINE_BREAKS) and not source.text.endswith(_LINE_BREAKS)
    if lacks_final_break and len(rows) + 1 == line_count == len(line_numbers):
        # Both files have breaks only between their lines, so a blank last line is undetectable.
        rows.append(())
        warning = _("Its last line has no line in {file}.", file=get_file_name(str(tags)))
        source = replace(source, document=add_warnings(source.document, warning))
    if line_numbers[-1] <= len(rows) <= line_count:  # One row per line, blank lines included.
        nonblank_lines = set(line_numbers)
        if blank_line := next(
            (n for n, names in enumerate(rows, 1) if names and n not in nonblank_lines), None
        ):
            raise ReadError(f"{tags}: Line {blank_line} has tags, but that line of {file} is blank.")
        rows = [rows[number - 1] for number in line_numbers]
    elif len(rows) != len(line_numbers) and not lines:
        source = read_untagged(file, lang=lang)
    if len(rows) != len(source.spans):
        sentence_note = "" if len(source.spans) == line_count else f" ({len(source.spans)} sentences)"
        raise ReadError(
            f"{tags} has {len(rows)} lines, but {file} has {line_count}{sentence_note}. "
            "Each sentence needs a line of tags, blank if it has none. Blank lines at the end count too."
        )
    return TaggedText(document=source.document, text=source.text, spans=source.spans, tags=tuple(rows))
