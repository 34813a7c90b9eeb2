"""Infers the country that a contract was written for, from the evidence in country_evidence.toml.

The result is only offered to the user: no finding depends on it. A regular expression over the whole text
is slow, so terms are looked up in the text's vocabulary, and patterns are searched in short windows.
"""

import re
import tomllib
from collections import Counter
from collections.abc import Iterator
from functools import cache
from itertools import islice
from pathlib import Path
from typing import Any

from smallprint.lang.countries_lexicon import tag_words

_TERM_TYPES = ("statutes", "registers", "currency")
_PUNCTUATION = ".,;:!?()[]<>\"'“”„«»‘’*/"
_DOMAIN = re.compile(r"[\w-]{2}\.([a-z]{2,8})(?![\w.@-])")
_POSTAL_CODE_OR_PHONE = re.compile(r"[+0-9][0-9](?:(?<=\+.)[0-9]|-?[0-9]{2,3},? ?\(?[A-ZŁŚŻ])")
_MAX_TEXT_LENGTH = 80_000  # Characters. Of a longer text, the start and the end are read.
_MAX_ADDRESS_COUNT = 12
_MAX_LAW_WINDOW_COUNT = 8
_WINDOW_RADIUS = 60  # Characters.
_MAX_LAW_DISTANCE = 4  # Words between "law" and the place name that follows it.


def infer_country(text: str, language: str) -> str | None:
    """Return the code of the supported country that `text` clearly points to, or None."""
    config = _load_config()
    scores = score_countries(text, language)
    if not scores:
        return None
    (country, score), *others = scores.most_common(2)
    languages = config["countries"].get(country, {}).get("languages")
    if not languages or language not in (*languages, *config["neutral_languages"]):
        return None
    min_score = max([config["min_score"], *(config["min_ratio"] * other for _, other in others)])
    return country if score >= min_score else None


def score_countries(text: str, language: str) -> Counter[str]:
    """Return the weighted evidence in `text` by country, including countries that are never inferred."""
    config = _load_config()
    if len(text) > _MAX_TEXT_LENGTH:
        text = f"{text[: _MAX_TEXT_LENGTH // 2]}\n{text[-_MAX_TEXT_LENGTH // 2 :]}"
    words = text.lower().split()
    normalized_text = " ".join(words)
    vocabulary = {word.strip(_PUNCTUATION) for word in set(words)}
    match_counts = Counter(_match_terms(normalized_text, vocabulary))
    match_counts.update(_match_domains(vocabulary))
    match_counts.update(_match_addresses(text))
    match_counts.update(_match_chosen_laws(normalized_text, language))

    scores: Counter[str] = Counter()
    for (country, evidence_type), count in match_counts.items():
        scores[country] += config["weights"][evidence_type] + (evidence_type == "statutes" and count > 1)
    for country, table in config["countries"].items():
        if language in table.get("languages", ()) and language in config["language_weights"]:
            scores[country] += config["language_weights"][language]
    return scores


def _match_terms(normalized_text: str, vocabulary: set[str]) -> Iterator[tuple[str, str]]:
    for term, term_words, country, evidence_type in _load_terms():
        if term_words <= vocabulary and (term in vocabulary or term in normalized_text):
            yield country, evidence_type


def _match_domains(vocabulary: set[str]) -> Iterator[tuple[str, str]]:
    domains = set(_DOMAIN.findall(" ".join(word for word in vocabulary if "." in word)))
    for country, table in _load_config()["countries"].items():
        if not domains.isdisjoint(table.get("domains", ())):
            yield country, "domains"


def _match_addresses(text: str) -> Iterator[tuple[str, str]]:
    matches = islice(_POSTAL_CODE_OR_PHONE.finditer(text), _MAX_ADDRESS_COUNT)
    windows = "\n".join(" ".join(_slice_window(text, match.start()).split()) for match in matches)
    for country, table in _load_config()["countries"].items():
        if "address" in table and re.search(table["address"], windows):
            yield country, "address"


def _match_chosen_laws(normalized_text: str, language: str) -> Iterator[tuple[str, str]]:
    """Yield each place that is named directly before, or shortly after, the word "law" near a cue."""
    offset_by_block: dict[int, int] = {}  # Cues that are close together share a window.
    for cue in _load_config()["law_cues"].get(language, ()):
        offset = len(normalized_text)
        for _ in range(2):  # A choice of law is usually near the end.
            if (offset := normalized_text.rfind(cue, 0, offset)) < 0:
                break
            offset_by_block.setdefault(offset // _WINDOW_RADIUS, offset)
    for offset in islice(offset_by_block.values(), _MAX_LAW_WINDOW_COUNT):
        words = tag_words(_slice_window(normalized_text, offset + _WINDOW_RADIUS // 3))
        for index, word in enumerate(words):
            if word.has_role("law"):
                neighbours = words[max(index - 1, 0) : index + _MAX_LAW_DISTANCE + 2]
                places = next((neighbour.places for neighbour in neighbours if neighbour.places), ())
                yield from ((place, "law") for place in places)


def _slice_window(text: str, offset: int) -> str:
    return text[max(offset - _WINDOW_RADIUS, 0) : offset + _WINDOW_RADIUS]


@cache
def _load_config() -> dict[str, Any]:
    return tomllib.loads(Path(__file__).with_name("country_evidence.toml").read_text("utf-8"))


@cache
def _load_terms() -> list[tuple[str, frozenset[str], str, str]]:
    """Return each term with its words, its country and its type of evidence."""
    return [
        (" ".join(words), frozenset(word.strip(_PUNCTUATION) for word in words), country, evidence_type)
        for country, table in _load_config()["countries"].items()
        for evidence_type in _TERM_TYPES
        for term in table.get(evidence_type, "").split(",")
        if (words := term.split())
    ]
