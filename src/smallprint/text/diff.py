"""The word diff: which words of a text changed, with offsets."""

import re
import unicodedata
from collections.abc import Hashable, Iterable, Sequence
from dataclasses import dataclass

from rapidfuzz.distance import LCSseq

from smallprint.text.normalization import BULLETS, normalize_whitespace

type Span = tuple[int, int]

# Chinese and Japanese have no spaces, and go by the character. Folding the case of their range is slow.
_LETTER = r"(?-i:[^\W\d_\u2e80-\u9fff])"
MINUS_SIGN = r"(?<![\w%.,)/–-])(?<![\d%]\s)(?<!\d[€$£])(?<!\d\s[€$£])(?:(?:−|(?<=\|\s)[-–])[^\S\n]?|[-–])"
"""Regex for a dash that is a sign if an amount follows. It excludes ranges (`5-10`) and compounds.

A space may follow only a true minus sign, or a dash that begins a table cell.
"""
LEADING_DECIMAL = r"(?<![^\s(|€$£+−–-])[.,]\d{1,9}"
"""Regex for a fraction without an integer part: `.5`."""
_TOKEN = re.compile(
    rf"""(?:https?://(?:www\.)?|\bwww\.)(?P<host>[\w.-]*\w)(?P<path>[^\s<>)\]]*)
      | (?:{MINUS_SIGN})?(?:\d+(?:[.,]\d+)*|{LEADING_DECIMAL})
      | {MINUS_SIGN}(?:[€$£]|(?-i:[A-Z]{{3}}))(?=\s?\d)
      | (?:(?<=\d)|(?<=\d\s))(?P<unit>[kmgt]i?b(?:ps)?|mwh?)\b
      | (?<!\w)\((?:[a-z]|[ivx]{{2,4}})\)
      | {_LETTER}+(?:['’ʼ´`\u00ad\u200b-\u200d\u2060\ufeff]{_LETTER}+)*
      | \S""",
    re.VERBOSE | re.IGNORECASE,
)
_TYPOGRAPHY = str.maketrans("‘’‚‛ʼ´`‹›“”„‟«»‐‑‒–—−", "'" * 9 + '"' * 6 + "-" * 6)
_IGNORED_TOKENS = frozenset(f"'\"-.;:!?()[]*_|#\\{BULLETS}") - frozenset("✓✔") | {"...", ""}
_TRACKING_PARAMETER = re.compile(r"[?&]utm_\w+=[^&#]*")
_MAX_HIGHLIGHT_GAP = 3  # Characters: spaces and punctuation between two highlights are highlighted too.


@dataclass(frozen=True, slots=True)
class Word:
    key: str
    """The normalized form that is compared."""
    start: int
    end: int


@dataclass(frozen=True, slots=True)
class Edit:
    """A replacement of words. One side is empty for an insertion or a deletion."""

    old: tuple[Word, ...]
    new: tuple[Word, ...]
    old_index: int
    new_index: int
    """The number of preceding words, on each side."""


def tokenize_words(text: str, offset: int = 0, *, exact: bool = False) -> list[Word]:
    """The words, numbers, symbols and inner commas of a text that begins at `offset`.

    Spacing and the shape of quotation marks and dashes never count. Other punctuation and case count only
    with `exact`, except the case of a URL path and of a unit symbol (`MB`, `Mb`).
    """
    words = []
    first_cell_offset = len(text) - len(text.lstrip("| "))
    for match in _TOKEN.finditer(text):
        key = _normalize_typography(match[0]) if exact else _normalize_token(match)
        # The borders of a row's leading empty cells decide the column of its values.
        if key if exact else (key not in _IGNORED_TOKENS or match.start() < first_cell_offset):
            words.append(Word(key, offset + match.start(), offset + match.end()))
    if words and words[-1].key == "," and not exact:
        words.pop()
    return words


def _normalize_typography(token: str) -> str:
    return (
        token
        if token.isascii()
        else unicodedata.normalize("NFKC", normalize_whitespace(token).translate(_TYPOGRAPHY))
    )


def _normalize_token(match: re.Match[str]) -> str:
    if match["host"]:
        path = _normalize_typography(_TRACKING_PARAMETER.sub("", match["path"]))
        return match["host"].casefold() + path.rstrip("/.,;:!?'\"")
    if unit := match["unit"]:
        return unit.replace("K", "k")  # "KB" and "kB" are the same unit.
    return _normalize_typography(match[0]).casefold().replace(" ", "")


def diff_words(old: Sequence[Word], new: Sequence[Word]) -> list[Edit]:
    """Return a minimal list of deletions and insertions, with adjacent ones grouped."""
    edits = []
    i = j = 0
    for x, y in (*find_common_subsequence([w.key for w in old], [w.key for w in new]), (len(old), len(new))):
        if (x, y) != (i, j):
            edits.append(Edit(tuple(old[i:x]), tuple(new[j:y]), i, j))
        i, j = x + 1, y + 1
    return edits


def find_common_subsequence(a: Sequence[Hashable], b: Sequence[Hashable]) -> list[tuple[int, int]]:
    """Return the index pairs of a longest common subsequence of `a` and `b`."""
    # Numbered, because RapidFuzz would compare hashes, which differ from run to run.
    ids: dict[Hashable, int] = {}
    x, y = ([ids.setdefault(item, len(ids)) for item in side] for side in (a, b))
    blocks = LCSseq.opcodes(x, y).as_matching_blocks()
    return [(block.a + step, block.b + step) for block in blocks for step in range(block.size)]


def get_highlight_spans(changed: Iterable[Word], text: str) -> tuple[Span, ...]:
    """Return the spans of `text` that cover `changed`, with adjacent words merged."""
    spans: list[Span] = []
    for word in changed:
        gap = text[spans[-1][1] : word.start] if spans else "\n"
        if len(gap) <= _MAX_HIGHLIGHT_GAP and not any(c.isalnum() or c == "\n" for c in gap):
            spans[-1] = (spans[-1][0], word.end)
        else:
            spans.append((word.start, word.end))
    return tuple(spans)
