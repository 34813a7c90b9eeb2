"""Recognises smallprint's own reports by content, so that a directory scan does not review them."""

import io
import re
import zipfile
from functools import cache
from pathlib import Path
from typing import BinaryIO

from smallprint.i18n import N_, _, list_report_languages, report_language
from smallprint.utils.archives import ArchiveError, open_archive, read_member

_SAMPLE_SIZE = 16_000
_MAX_PART_SIZE = 50_000_000
_SIGNATURE = re.compile(
    r'<!doctype html>.{0,2000}?<meta name="generator" content="smallprint">'
    r'|\[?\s*\{\s*"schema":\s*\d+,\s*"(?:source|mode|corrections)":'
    r'|\[?\s*\{\s*"source":\s*"[^\n]*?",\s*"error":'
    # A spreadsheet may save the CSV header with other delimiters and quotes.
    r'|"?source\W{1,3}(?:status\W{1,3}clause\W{1,3}heading|index\W{1,3}location\W{1,3}action)\W',
    re.S,
)
# The first line of a text report is a file name or a count. Other files do not load the catalogues.
_FIRST_LINE = re.compile(r"\S+$|.*(?:[/\\>]|\.\w{1,8}$)|\d+\D+\d+\D+$")
_LAST_LINE_MESSAGES = (
    N_("This is a screening, not legal advice."),
    N_(
        "This is a screening, not legal advice; the legal references are model-compiled "
        "and were not reviewed by a lawyer."
    ),
    N_(  # As 0.2.0 wrote it.
        "This is a screening, not legal advice; the references to EU law are model-compiled "
        "and were not reviewed by a lawyer."
    ),
    N_(
        "{files}: {flagged:,} with sentences flagged as unfair, {unusual:,} with unusual ones, "
        "{warned:,} with warnings, {failed:,} not reviewed."
    ),
)
_ANALYSIS_HEADING = N_("Advice to drafters")
_WORD_AUTHOR = re.compile(rb':author="([^"]*)"')


def is_report(path: Path) -> bool:
    """Return whether `path` is a report in any format and language. An unreadable file is not."""
    try:
        with path.open("rb") as stream:
            head = stream.read(_SAMPLE_SIZE)
            if head.startswith(b"PK\x03\x04"):
                return _is_word_report(stream)
            stream.seek(max(stream.seek(0, io.SEEK_END) - _SAMPLE_SIZE, 0))
            tail = stream.read(_SAMPLE_SIZE)
    except OSError, KeyError, ValueError, ArchiveError:
        return False
    return _is_text_report(head.decode("utf-8-sig", "replace"), tail.decode(errors="replace"))


def _is_text_report(head: str, tail: str) -> bool:
    if _SIGNATURE.match(head):
        return True
    first_line, *next_lines = head.splitlines()[:6] or [""]
    last_line = tail.rstrip().rpartition("\n")[2]
    for language in list_report_languages() if _FIRST_LINE.match(first_line) else ("en",):
        last_line_pattern, heading = _compile_markers(language)
        if last_line_pattern.search(last_line) or (first_line[:1].isdigit() and heading in next_lines):
            return True
    return False


@cache
def _compile_markers(language: str) -> tuple[re.Pattern[str], str]:
    """Return a pattern for the last line of a review or comparison, and an analysis's first heading."""
    with report_language(language):
        literals = (re.split(r"\{.*?\}", _(message)) for message in _LAST_LINE_MESSAGES)
        pattern = "|".join(".{1,40}".join(map(re.escape, filter(None, parts))) for parts in literals)
        return re.compile(pattern), _(_ANALYSIS_HEADING)


def _is_word_report(stream: BinaryIO) -> bool:
    """Return whether all comments and tracked changes are smallprint's. Other authors make it a draft."""
    with open_archive(stream) as package:
        comment_authors = _read_authors(package, "word/comments.xml")
        if comment_authors != {b"smallprint"}:
            return False
        return _read_authors(package, "word/document.xml") <= comment_authors


def _read_authors(package: zipfile.ZipFile, part_name: str) -> set[bytes]:
    return set(_WORD_AUTHOR.findall(read_member(package, package.getinfo(part_name), _MAX_PART_SIZE)))
