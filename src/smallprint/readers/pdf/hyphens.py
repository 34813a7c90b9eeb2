"""Dehyphenation: decides from the document's vocabulary whether a line-end hyphen is part of the word."""

import re
from itertools import pairwise

_WORD = re.compile(r"[^\W_]+")
_COMPOUND = re.compile(r"(?<![^\W_])(?=([^\W_]+)-([^\W_]+))")
# "Liefer- und Zahlungsbedingungen"
_CONJUNCTIONS = re.compile("and|or|und|oder|bzw|sowie|en|of|och|eller|og|lub")
# English words that take a hyphen in a compound, and are seldom the first or last syllables of a word.
_COMPOUND_PREFIX = re.compile("non|self|third|cross|well|anti|royalty|opt|peer")
_COMPOUND_SUFFIX = re.compile("party|based|free|related|specific|owned|up|in|out|term|day|month|year|to|the")


class Dehyphenator:
    def __init__(self, lines: list[str]) -> None:
        is_hyphenated = [ends_in_hyphen(line) for line in lines]
        self._words: set[str] = set()
        for line, starts_mid_word, ends_mid_word in zip(
            lines, [False, *is_hyphenated], is_hyphenated, strict=False
        ):
            self._words.update(_WORD.findall(line.lower())[starts_mid_word : -1 if ends_mid_word else None])
        self._compounds = set(_COMPOUND.findall("\n".join(lines).lower()))
        halves = [_get_word_halves(a, b) for a, b in pairwise(lines) if a.endswith("-") and ends_in_hyphen(a)]
        split_count = sum((head + tail).lower() in self._words for head, tail in halves)
        self._splits_words = split_count > len(halves) / 10
        # Few hyphens in many lines indicate that the producer broke lines only at existing hyphens.
        self._never_splits = not split_count and len(lines) > 50 * max(len(halves), 2)

    def resolve_line_end(self, line: str, following: str) -> str:
        """Return `line` for concatenation with `following`: ending in a space, its hyphen or neither."""
        if not ends_in_hyphen(line):
            in_address = line.endswith("/") and line[-2:-1] != " "
            return line if in_address else line + " "
        if line.endswith("\xad"):
            return line[:-1]
        head, tail = _get_word_halves(line, following)
        pair = head.lower(), tail.lower()
        if pair in self._compounds:
            return line
        if "".join(pair) in self._words:
            return line[:-1]
        # Dutch "en" is also the last syllable of many words.
        if _CONJUNCTIONS.fullmatch(tail) and following[len(tail) : len(tail) + 1] in (" ", ".", "/"):
            return line + " "
        return line if self._is_compound(head, tail, line.rsplit(" ", 1)[-1]) else line[:-1]

    def _is_compound(self, head: str, tail: str, token: str) -> bool:
        if len(head) < 2 or not (head + tail).isalpha() or head.isupper() != tail.isupper() or tail.istitle():
            return True
        head, tail = head.lower(), tail.lower()
        if (
            self._never_splits
            or _COMPOUND_PREFIX.fullmatch(head)
            or "://" in token
            or "www." in token
            or "@" in token
        ):
            return True
        if self._splits_words:
            return False
        return bool(_COMPOUND_SUFFIX.fullmatch(tail)) or all(
            len(half) > 3 and half in self._words for half in (head, tail)
        )


def ends_in_hyphen(line: str) -> bool:
    return line.endswith(("-", "\xad")) and line[-2:-1].isalnum()


def _get_word_halves(line: str, following: str) -> tuple[str, str]:
    tail = _WORD.match(following)
    return _WORD.findall(line)[-1], tail[0] if tail else ""
