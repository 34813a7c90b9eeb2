"""Find curly and straight quotation marks in any language, and distinguish them from apostrophes."""

import re
from collections.abc import Iterator

CLOSERS = {"‘": "’'", "«": "»", "“": '”"', "„": '“”"', "‚": "‘’", "»": "«", '"': '"”', "'": "'’", "`": "'’"}
"""The valid closing marks for each opening mark."""
OPENING = "[‘«“„‚\"'`]"
CLOSING = "[’»”“\"']"

_OPENING_MARK = re.compile(rf"(?<![\w.,;!?)\]]){OPENING}|[«„]")
_MAX_QUOTATION_LENGTH = 2000


def iter_quotation_marks(text: str, opener: str) -> Iterator[tuple[int, int]]:
    """Yield each offset at which a quotation with `opener` opens (1) or closes (-1)."""
    for mark in re.finditer(f"[{opener}{CLOSERS[opener]}]", text):
        offset = mark.start()
        before, after = text[offset - 1 : offset].strip(" \n(["), text[offset + 1 : offset + 2]
        if mark[0] == opener and (opener not in CLOSERS[opener] or (not before and after.strip(" \n,;"))):
            # A straight mark before a full stop closes, unless it opens an ellipsis.
            yield (
                offset,
                -1
                if opener in CLOSERS[opener] and after == "." and text[offset + 2 : offset + 3] != "."
                else 1,
            )
        elif opener == "«" or not after.isalnum():
            yield offset, -1


def iter_quotation_spans(text: str) -> Iterator[tuple[int, int]]:
    """Yield the spans of the outermost quotations in `text`, including their marks."""
    start = 0
    while match := _OPENING_MARK.search(text, start):
        start = find_quotation_end(text, match.start()) or match.end()
        if start > match.end():
            yield match.start(), start


def find_quotation_end(text: str, start: int) -> int | None:
    """Return the end offset of the quotation that opens at `start`, or None if it is unclosed."""
    rest = text[start + 1 : start + _MAX_QUOTATION_LENGTH]
    depth, end = 1, None
    for offset, delta in iter_quotation_marks(rest, text[start]):
        if end and delta > 0:
            break
        depth = max(depth + delta, 0)
        if not depth:
            end = start + offset + 2
            if rest[offset - 1 : offset] != "s":  # It may be a possessive, if another mark closes after it.
                break
    return end
