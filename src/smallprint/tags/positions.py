"""Line numbers, and the offsets of a document's sentences in the raw file, with its wrapping and markup."""

import re
import unicodedata
from bisect import bisect_right

from smallprint.document import Document
from smallprint.text.normalization import LINE_END, strip_control_characters

_TOKEN = re.compile(r"[^\W_](?:[^\W_]|[\u0300-\u036f\xad\u200b\u2060])*|[^\s\ufeff]")
# Markup that contains words, which must not be matched with the document's tokens.
_MARKUP = re.compile(
    r"!\[[^\[\]\n]*+\]|(?<=\])\((?:[^()\n]|\([^()\n]*+\))*+\)|(?<=\])\[[^\[\]\n]*+\]|^ *\[[^\[\]\n^]++\]:.*"
    r"|</?[a-zA-Z][a-zA-Z\d]*+(?:\s[^<>]*+)?/?>|<!--[^<>]*+>|\{[:#][^{}\n]*+\}",
    re.M,
)
_BLOCK_MARKER = re.compile(r"(?:(?:[-*+>]|#{1,6}|\d{1,9}[.)])[ \t]+)+(?=\S)")
_MAX_MARKUP_LENGTH = 2000


class LineIndex:
    def __init__(self, text: str) -> None:
        self._starts = [0, *(end.end() for end in LINE_END.finditer(text))]

    def get_line_number(self, offset: int) -> int:
        """Return the 1-based number of the line that contains `offset`."""
        return bisect_right(self._starts, offset)


def split_lines(text: str) -> list[str]:
    """Return the lines of `text`, blank ones included. The final line break is optional."""
    lines = LINE_END.split(text)
    return lines if lines[-1] else lines[:-1]


def locate_sentences(document: Document, text: str) -> list[tuple[int, int]]:
    """Return the sorted, disjoint spans in the raw `text` of the sentences of `document`."""
    if text == document.text:
        return [(sentence.start, sentence.end) for sentence in document.sentences]
    starts = [sentence.start for sentence in document.sentences]
    token_spans: dict[int, tuple[int, int]] = {}
    for offset, (start, end) in _match_tokens(document.text, text):
        index = max(bisect_right(starts, offset) - 1, 0)
        token_spans[index] = token_spans.get(index, (start, end))[0], end
    spans = []
    previous_end = 0
    for index in range(len(starts)):
        start, end = token_spans.get(index, (previous_end, previous_end))
        limit = token_spans.get(index + 1, (len(text) if index + 1 == len(starts) else end, 0))[0]
        start, previous_end = _extend_over_markup(text, start, end, previous_end, limit)
        spans.append((start, previous_end))
    return spans


def _match_tokens(document_text: str, text: str) -> list[tuple[int, tuple[int, int]]]:
    """Return, for each token of `document_text`, its offset there and its span in `text`."""
    from rapidfuzz.distance import Levenshtein

    literal_markup = set(_MARKUP.findall(document_text))
    masked = _MARKUP.sub(lambda match: match[0] if match[0] in literal_markup else " " * len(match[0]), text)
    token_ids: dict[str, int] = {}

    def tokenize_text(content: str) -> tuple[list[tuple[int, int]], list[int]]:
        spans = [token.span() for token in _TOKEN.finditer(content)]
        keys = (
            unicodedata.normalize("NFC", strip_control_characters(content[start:end])) for start, end in spans
        )
        return spans, [token_ids.setdefault(key, len(token_ids)) for key in keys]

    (document_spans, document_ids), (file_spans, file_ids) = (
        tokenize_text(document_text),
        tokenize_text(masked),
    )
    # With a hint, only a band as wide as the differences is searched.
    opcodes = Levenshtein.opcodes(document_ids, file_ids, score_hint=64)
    return [
        (document_spans[opcode.src_start + i][0], file_spans[opcode.dest_start + i])
        for opcode in opcodes
        for i in range(min(opcode.src_end - opcode.src_start, opcode.dest_end - opcode.dest_start))
    ]


def _extend_over_markup(text: str, start: int, end: int, min_start: int, max_end: int) -> tuple[int, int]:
    """Extend a span over adjacent emphasis and links. Exclude list markers, which fail inside a tag."""
    if start == end:
        return start, end
    while start > min_start and text[start - 1] in "*_[`~\\":
        start -= 1
    while end < max_end and not text[end].isspace():
        markup = _MARKUP.match(text, end, min(max_end, end + _MAX_MARKUP_LENGTH))
        if not markup and text[end] not in "*_]`~":
            break
        end = markup.end() if markup else end + 1
    marker = _BLOCK_MARKER.match(text, start, end)
    return marker.end() if marker else start, end
