"""Search for quoted words in an act, ignoring spacing, quotation marks, footnote numbers and, optionally,
typos.
"""

import re
from bisect import bisect_left, bisect_right
from collections import defaultdict
from collections.abc import Container, Iterator, Sequence
from functools import lru_cache
from itertools import accumulate, groupby

from rapidfuzz import fuzz

from smallprint.corrigenda.acts import Act
from smallprint.lang.modality import load_modality_words
from smallprint.text.diff import Span, Word, diff_words, find_common_subsequence, tokenize_words
from smallprint.text.negation import find_negations

type WordMatch = list[Word | None]
"""For each word of a quotation, the act's word; None for punctuation or a call that the act lacks there."""

ELLIPSIS = r"[(\[] ?(?:…|\.\.\.) ?[)\]]|…|\.\.\."
_CALL = r"\(\(\*+\)\)|\((?:\*+\d*|\d{1,3})\)"
# Finer than `tokenize_words` at apostrophes, where a quotation may start,
# and coarser where "5" must not match "5a".
_TOKEN = re.compile(rf"{ELLIPSIS}|{_CALL}|\d{{1,3}}(?: \d{{3}})+(?!\w)|\w+(?:(?<=\d)[.,]\d\w*)*|\S")
_CALL_PATTERN = re.compile(_CALL)
_CELL_BORDER = "|"
_WORDS_PER_TYPO, _MAX_TYPOS = 15, 3
_MAX_SHORT_WORD_LENGTH = 3  # Letters.
_RESPELLING_THRESHOLD = 85


def tokenize_text(text: str) -> list[Word]:
    """Return the words and symbols of `text`, not normalized."""
    return [Word(match[0], *match.span()) for match in _TOKEN.finditer(text)]


def is_call(word: Word) -> bool:
    """Return whether `word` has the form of a footnote call, as the `(1)` of `Article 5(1)` also has."""
    return word.key[0] == "(" and bool(_CALL_PATTERN.fullmatch(word.key))


@lru_cache(maxsize=100_000)
def normalize_token(token: str) -> str:
    """Return the comparison key. Single and double quotation marks are equal, since quoting swaps them."""
    return "".join(word.key for word in tokenize_words(token, exact=True)).replace('"', "'").replace("□", "☐")


class WordIndex:
    """An inverted index of the words of an act."""

    def __init__(self, act: Act) -> None:
        self.act = act
        self._words = tokenize_text(act.text)
        self._starts = [word.start for word in self._words]
        self._positions: dict[str, list[int]] = defaultdict(list)
        for position, word in enumerate(self._words):
            self._positions[normalize_token(word.key).casefold()].append(position)
        self.call_offsets: set[int] = set()
        """Where the calls and the labels of footnotes start."""
        self.boundaries: set[int] = set()
        """Where the label or the text of a provision starts or ends."""
        self._pages: list[tuple[int, int]] = []
        for provision in act.root.walk():
            self.call_offsets.update(provision.text_start + start for start, _ in provision.calls)
            if provision.kind == "footnote":
                self.call_offsets.add(provision.start)
            if provision.text or provision.label:
                self.boundaries |= {
                    provision.start,
                    provision.text_start,
                    provision.text_start + len(provision.text),
                }
            if provision.page and provision.kind != "footnote":
                self._pages.append((provision.start, provision.page))

    def get_pages_at(self, offset: int) -> range | None:
        """Return the possible pages of the line at `offset`, or None if the act's format has no pages."""
        after = bisect_right(self._pages, offset, key=lambda entry: entry[0])
        if not after:
            return None
        first = self._pages[after - 1][1]
        return range(first, (self._pages[after][1] if after < len(self._pages) else first + 1) + 1)

    def get_words_in(self, window: Span) -> list[Word]:
        return self._words[slice(*(bisect_left(self._starts, offset) for offset in window))]

    def find_matches(
        self, quote: Sequence[Word], window: Span, *, lenient: bool = False
    ) -> Iterator[WordMatch]:
        """Yield the matches of `quote` in `window`. With `lenient`, case and punctuation may differ."""
        low, high = (bisect_left(self._starts, offset) for offset in window)
        word_indices = [n for n, word in enumerate(quote) if word.key[0].isalnum()] or [0]
        pivot = word_indices[0]
        positions = self._positions.get(normalize_token(quote[pivot].key).casefold(), [])
        for position in positions[
            bisect_left(positions, low) : bisect_right(positions, high - len(word_indices))
        ]:
            after = self._match_sequence(quote[pivot:], range(position, high), lenient)
            before = after and self._match_sequence(
                quote[:pivot][::-1], range(position - 1, low - 1, -1), lenient
            )
            if after and before is not None and after[0] is self._words[position]:
                yield before[::-1] + after

    def _match_sequence(self, quote: Sequence[Word], positions: range, lenient: bool) -> WordMatch | None:
        match: WordMatch = []
        step = 0
        while len(match) < len(quote):
            quoted = quote[len(match)]
            word = self._words[positions[step]] if step < len(positions) else None
            if word and self._is_same_word(quoted, word, lenient):
                match.append(word)
                step += 1
            elif quoted.key == _CELL_BORDER or (lenient and _is_punctuation(quoted)):
                match.append(None)
            elif word and (
                word.start in self.call_offsets
                or word.key == _CELL_BORDER
                or (lenient and _is_punctuation(word))
            ):
                step += 1
            else:
                return None
        return match

    def _is_same_word(self, quoted: Word, word: Word, lenient: bool) -> bool:
        if quoted.key == word.key or (word.start in self.call_offsets and is_call(quoted)):
            return True
        quoted_key, act_key = normalize_token(quoted.key), normalize_token(word.key)
        return quoted_key.casefold() == act_key.casefold() if lenient else quoted_key == act_key


def _is_punctuation(word: Word) -> bool:
    return normalize_token(word.key) in ("'", ",", ".", ";", ":", "-")


def find_fuzzy_matches(
    index: WordIndex, quote: Sequence[Word], line_count: int, window: Span
) -> Iterator[WordMatch]:
    """Yield the runs of `line_count` lines in `window` that match `quote` except for a few typos.

    A comma for "of" is a typo. A number, a negation or a word that sets a duty or a limit never is.
    """
    max_typos = min(sum(word.key[0].isalnum() for word in quote) // _WORDS_PER_TYPO, _MAX_TYPOS)
    if not max_typos:
        return
    rows = _group_words_by_line(index, window)
    quote_words = _normalize_words(quote)
    for first in range(len(rows) - line_count + 1):
        if abs(sum(map(len, rows[first : first + line_count])) - len(quote)) > 4 * max_typos:
            continue
        run = [word for row in rows[first : first + line_count] for word in row]
        act_words = _normalize_words(run)
        differences = [
            (_join_words(edit.old, ()), _join_words(edit.new, index.call_offsets))
            for edit in diff_words(quote_words, act_words)
        ]
        differences = [difference for difference in differences if any(difference)]
        if len(differences) <= max_typos and all(
            _is_typo(*difference, index.act.language) for difference in differences
        ):
            pairs = dict(
                find_common_subsequence([word.key for word in quote_words], [word.key for word in act_words])
            )
            yield [run[pairs[n]] if n in pairs else None for n in range(len(quote))]


def _group_words_by_line(index: WordIndex, window: Span) -> list[list[Word]]:
    text = index.act.text
    words = index.get_words_in(window)
    breaks = accumulate(
        "\n" in text[a.end : b.start] for a, b in zip([*words[:1], *words], words, strict=False)
    )
    return [
        [word for _, word in row] for _, row in groupby(zip(breaks, words, strict=True), key=lambda p: p[0])
    ]


def _normalize_words(words: Sequence[Word]) -> list[Word]:
    return [Word(normalize_token(word.key).casefold(), word.start, word.end) for word in words]


def _join_words(words: Sequence[Word], calls: Container[int]) -> str:
    return " ".join(word.key for word in words if any(map(str.isalnum, word.key)) and word.start not in calls)


def _is_typo(quoted: str, actual: str, language: str) -> bool:
    combined_text = f"{quoted} {actual}"
    has_modality_word = any(
        word in modality_words
        for modality_words in load_modality_words(language).values()
        for word in combined_text.split()
    )
    if has_modality_word or find_negations(combined_text, language) or any(map(str.isdigit, combined_text)):
        return False
    is_short = (
        len(quoted) <= _MAX_SHORT_WORD_LENGTH
        and len(actual) <= _MAX_SHORT_WORD_LENGTH
        and not (quoted and actual)
    )
    return is_short or (quoted[:2] == actual[:2] and fuzz.ratio(quoted, actual) >= _RESPELLING_THRESHOLD)
