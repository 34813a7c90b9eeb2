"""Tokenize location text with a language's grammar."""

import re
from functools import cache
from typing import NamedTuple

from smallprint.corrigenda.quotation_marks import CLOSERS, find_quotation_end
from smallprint.lang.corrigenda import CorrigendumGrammar, compile_word_pattern

MAX_LOCATION_LENGTH = 3000
"""Text beyond this offset becomes one unknown token."""

_LATIN_SUFFIX = r"(?: ?(?:bis|ter|quater|(?:quinqu|sex|sept|oct|non|nov|[a-z]{0,8}[dv][ei]c)ies)\b)?"
_STEM = r"(?:\d{1,9}[a-zA-Z]{0,2}|(?:[IVXL]{1,7}[a-zA-E]?|[A-Z])\d{0,3})"
_NUMBER = rf"{_STEM}(?:\.(?:\d{{1,4}}[a-z]?|[A-Z]\b))*{_LATIN_SUFFIX}"
_LETTERS = rf"(?:[a-z]{{1,2}}|[ivxl]{{1,6}}){_LATIN_SUFFIX}"
_BRACKETED_LABEL = re.compile(rf"\( ?({_NUMBER}|{_LETTERS}|\*+\d*) ?\)|({_NUMBER}|{_LETTERS})\)")
_BARE_LABEL = re.compile(rf"({_NUMBER})(?![\w’'/])")
_BARE_LETTER = re.compile(r"([a-z]|[ivx]{2,5})(?![\w’'])")
_PARENTHETICAL = re.compile(r"\(([^\W\d][^()]{3,200})\)")
_ACT_NUMBER = re.compile(
    r"(?: \([A-Za-z, ]{2,20}\))?(?: [Nn][or°º.]{1,3})? ?\d+/\d+(?:/[A-Z]\w+(?:, Euratom)?)?"
)
_WORD = re.compile(r"\w+(?:[-/]\w+)*|\S")
_WORD_PART = re.compile(r"\w+")
_ORDINAL = re.compile(r"avant-\w+|\w+-\w+ième|\w+")
_PUNCTUATION_TYPES = {
    ",": "comma",
    ";": "comma",
    ":": "comma",
    "(": "comma",
    ")": "comma",
    "[": "comma",
    "]": "comma",
}
_PUNCTUATION_TYPES |= {".": "filler", "-": "to", "–": "to", "—": "comma"}


class LocationToken(NamedTuple):
    type: str
    """A key of the grammar's `links`, or: noun, label, bracketed, ordinal, name, comma, unknown."""
    value: str
    start: int
    end: int


def tokenize_location(text: str, grammar: CorrigendumGrammar) -> list[LocationToken]:
    tokens: list[LocationToken] = []
    offset = 0
    while offset < len(text):
        if text[offset].isspace():
            offset += 1
        elif offset > MAX_LOCATION_LENGTH:
            return [*tokens, LocationToken("unknown", text[offset:], offset, len(text))]
        else:
            # Longest match wins; ties go to the first candidate.
            tokens.append(max(_match_candidates(text, offset, tokens, grammar), key=lambda token: token.end))
            offset = tokens[-1].end
    return tokens


def _match_candidates(
    text: str, offset: int, preceding: list[LocationToken], grammar: CorrigendumGrammar
) -> list[LocationToken]:
    candidates = []
    if text[offset] in CLOSERS and (end := find_quotation_end(text, offset)):
        return [LocationToken("name", text[offset + 1 : end - 1].strip(), offset, end)]
    if match := grammar.compile_phrase("nth").match(text, offset):
        # "article 3e" is a label, and "3e alinéa" is not.
        is_label = preceding and preceding[-1].type == "noun" and not match[0].endswith(("er", "º"))
        candidates += [] if is_label else [LocationToken("ordinal", match[1], offset, match.end())]
    if (match := _ORDINAL.match(text, offset)) and (
        position := grammar.ordinal_positions.get(match[0].lower())
    ):
        candidates.append(LocationToken("ordinal", str(position), offset, match.end()))
    if match := _BRACKETED_LABEL.match(text, offset):
        candidates.append(LocationToken("bracketed", match[1] or match[2], offset, match.end()))
    if (preceding or text[offset].isdigit()) and (
        match := _BARE_LABEL.match(text, offset)
        or (_BARE_LETTER.match(text, offset) if _expects_letter(preceding) else None)
    ):
        candidates.append(LocationToken("label", match[1], offset, match.end()))
    for type, value, pattern in _compile_token_patterns(grammar):
        if match := pattern.match(text, offset):
            number = _ACT_NUMBER.match(text, match.end()) if type == "act" else None
            candidates.append(LocationToken(type, value, offset, (number or match).end()))
    parenthetical = _PARENTHETICAL.match(text, offset)
    if parenthetical and parenthetical[1][0].isupper() and not _starts_location(parenthetical[1], grammar):
        candidates.append(LocationToken("name", parenthetical[1], offset, parenthetical.end()))
    # An ordinal may be half of a word: "fourth-last".
    word = (_WORD_PART if candidates and candidates[0].type == "ordinal" else _WORD).match(text, offset)
    assert word
    return [
        *candidates,
        LocationToken(_PUNCTUATION_TYPES.get(word[0], "unknown"), word[0], offset, word.end()),
    ]


def _expects_letter(preceding: list[LocationToken]) -> bool:
    """A bare letter is also a word in most languages: "Buchstaben a und b"."""
    if not preceding:
        return False
    if preceding[-1].type in ("and", "to", "comma") and len(preceding) > 1:
        return (
            preceding[-2].type == "label" and preceding[-2].value.isalpha() and preceding[-2].value.islower()
        )
    return preceding[-1][:2] == ("noun", "point")


def _starts_location(text: str, grammar: CorrigendumGrammar) -> bool:
    return any(
        type in ("noun", "amending") and pattern.match(text)
        for type, _, pattern in _compile_token_patterns(grammar)
    )


@cache
def _compile_token_patterns(grammar: CorrigendumGrammar) -> list[tuple[str, str, re.Pattern[str]]]:
    nouns = [("noun", kind, compile_word_pattern(words)) for kind, (_, words) in grammar.kinds.items()]
    return nouns + [(link, "", compile_word_pattern(words)) for link, words in grammar.links.items()]
