"""Tags the place names and legal terms of a sentence, from countries.toml and countries_words.toml."""

import re
import tomllib
import unicodedata
from collections import defaultdict
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any

ELSEWHERE = "elsewhere"

_TOKEN = re.compile(r"[^\W_]+\*?|[,;:()]")
# Letters whose accent Unicode does not take apart.
_UNACCENTED_LETTERS = str.maketrans({"ł": "l", "ø": "o", "đ": "d", "ð": "d", "ħ": "h", "ı": "i", "æ": "ae"})


@dataclass(frozen=True, slots=True)
class TaggedWord:
    """A word, a known phrase or a punctuation mark."""

    text: str
    roles: frozenset[str]
    """Keys of countries_words.toml, or `name`, `adjective`, `break`, `unknown_name`."""
    places: frozenset[str] = frozenset()
    """Country codes or ELSEWHERE."""

    def has_role(self, *roles: str) -> bool:
        return not self.roles.isdisjoint(roles)


@dataclass(frozen=True, slots=True)
class _LexiconEntry:
    parts: tuple[str, ...]
    role: str
    place: str | None

    def matches_at(self, tokens: list[str], start: int) -> bool:
        candidate = tokens[start : start + len(self.parts)]
        return len(candidate) == len(self.parts) and all(
            token.startswith(part[:-1]) if part.endswith("*") else token == part
            for token, part in zip(candidate, self.parts, strict=True)
        )


def list_country_codes() -> list[str]:
    return sorted(_load_table("countries.toml")["countries"])


def tag_words(sentence: str) -> list[TaggedWord]:
    """Split a sentence into words, taking the longest known phrase at each point."""
    original_tokens = _split_tokens(sentence.replace("*", " "))
    tokens = [_fold_token(token) for token in original_tokens]
    has_case = not sentence.isupper()
    words: list[TaggedWord] = []
    start = 0
    while start < len(tokens):
        token = original_tokens[start]
        entries = [
            entry for entry in _build_index().get(tokens[start][:3], ()) if entry.matches_at(tokens, start)
        ]
        length = max((len(entry.parts) for entry in entries), default=1)
        entries = [entry for entry in entries if len(entry.parts) == length]
        if token.islower() and any(entry.role == "common_words" for entry in entries):
            entries = []
        roles = {entry.role for entry in entries}
        if not token.isalnum():
            roles.add("break")
        elif not entries and has_case and token[0].isupper():
            roles.add("unknown_name")
        places = frozenset(entry.place for entry in entries if entry.place)
        words.append(TaggedWord(token, frozenset(roles), places))
        start += length
    return words


def _split_tokens(text: str) -> list[str]:
    """Words without accents, soft hyphens or zero-width characters, and the marks that part clauses."""
    if text.isascii():
        return _TOKEN.findall(text)
    letters = unicodedata.normalize("NFKD", text)
    return _TOKEN.findall("".join(c for c in letters if unicodedata.category(c) not in ("Mn", "Cf")))


def _fold_token(token: str) -> str:
    return token.casefold().translate(_UNACCENTED_LETTERS)


@cache
def _load_table(name: str) -> dict[str, Any]:
    return tomllib.loads(Path(__file__).with_name(name).read_text(encoding="utf-8"))


@cache
def _build_index() -> dict[str, list[_LexiconEntry]]:
    """Index the entries by their first three letters, which is therefore the minimum stem length."""
    places = _load_table("countries.toml")
    lists: list[tuple[str, str, str | None]] = [(places[ELSEWHERE], "name", ELSEWHERE)]
    for code, country in places["countries"].items():
        lists += [(country["names"], "name", code), (country["adjectives"], "adjective", code)]
    lists += [(phrases, role, None) for role, phrases in _load_table("countries_words.toml").items()]

    index = defaultdict(list)
    for phrases, role, place in lists:
        for phrase in phrases.split(","):
            parts = tuple(map(_fold_token, _split_tokens(phrase)))
            index[parts[0][:3]].append(_LexiconEntry(parts, role, place))
    return dict(index)
