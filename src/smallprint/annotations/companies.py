"""Derives a company from a file name, so that its versions and translations are held out together."""

import re
import unicodedata
from collections.abc import Collection
from itertools import accumulate

from smallprint.lang import ENCODER_LANGUAGES

_LANGUAGES = ENCODER_LANGUAGES | {"ga", "is", "mt", "eu", "cy", "lb"}
_FORMER_NAMES = {"x": "twitter", "musically": "tiktok"}
_VERSION = re.compile(
    r"(19|20)\d\d(\d{4})?|v\d+|old|new|original|translated|projected|projection|review|reviewed"
    r"|terms|of|and|service|use|conditions|tos|tou|agb|cgu|cgv|privacy|policy|notice"
)
_DATE = re.compile(r"(?<!\d)((?:19|20)\d\d)[-_.]\d\d(?:[-_.]\d\d)?(?!\d)")
_GENERIC_NAME = re.compile(
    r"(doc|document|file|text|terms|tos|agb|contract|shop|company|sample|example|train|test|new)?[a-z]?\d*"
)


def infer_company(name: str) -> str:
    """Return the company of a document `name`: `de/Acme`, `acme/2024` and `Acme_terms.de` all give `acme`."""
    parts = [_split_words(part) for part in name.split("/")]
    for words in reversed(parts):
        while words and _is_version_word(words[-1]):
            words = words[:-1]
        if words:
            return _normalize_if_ascii(
                "".join(words[1:] if len(words) > 1 and words[0] in _LANGUAGES else words)
            )
    return "".join(parts[-1][:1]) or name


def matches_company(name: str, companies: Collection[str]) -> bool:
    """Return whether `name` is, or begins with, one of `companies`. A generic name such as `doc1`
    never is.
    """
    prefixes = accumulate(_split_words(name.rpartition("/")[2]))
    return any(
        company in companies and not _GENERIC_NAME.fullmatch(company)
        for company in (infer_company(name), *map(_normalize_if_ascii, prefixes))
    )


def _split_words(part: str) -> list[str]:
    return re.findall(r"[^\W_]+", _DATE.sub(r"\1", unicodedata.normalize("NFKC", part).casefold()))


def _is_version_word(word: str) -> bool:
    return word in _LANGUAGES or bool(_VERSION.fullmatch(word))


def _normalize_if_ascii(letters: str) -> str:
    return normalize_company(letters) if letters.isascii() else letters


def normalize_company(name: str) -> str:
    """Return one spelling of `name` for all corpora, so that a company can be held out of them all."""
    letters = re.sub(r"[^a-z0-9]", "", name.removesuffix(".txt").lower())
    return _FORMER_NAMES.get(letters, letters)
