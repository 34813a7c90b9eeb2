"""The words that carry figures, negation and other fixed meanings.

Number words, months, units and the decimal sign come from Unicode's CLDR.
A TOML file beside this one adds what CLDR lacks: negation, inflected units, and words that cite a clause.
"""

import re
import tomllib
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any

PERIODS = ("minute", "hour", "day", "week", "month", "year")

_SPELLED_NUMBERS = (*range(2, 101), 120, 150, 180, 250, 365, *range(200, 1001, 100), 1)
_CURRENCIES = {
    "EUR": "€ eur euro euros",
    "USD": "$ us$ usd dollar dollars",
    "GBP": "£ gbp",
    "CHF": "chf",
    "PLN": "zł pln",
    "CZK": "kč czk",
    "HUF": "huf",
    "SEK": "sek",
    "DKK": "dkk",
    "NOK": "nok",
    "RON": "ron",
    "%": "%",
}
CURRENCIES = frozenset(_CURRENCIES)
"""The units that may precede their number. Turkish writes the percent sign first."""
_SYMBOLS = {"kg": "kg", "km": "km", "cm": "cm", "kWh": "kwh", "MWh": "mwh"}
_CLDR_UNITS = {period: f"duration-{period}" for period in PERIODS} | {
    "MB": "digital-megabyte",
    "GB": "digital-gigabyte",
    "TB": "digital-terabyte",
    "Mbit": "digital-megabit",
    "Gbit": "digital-gigabit",
    "kg": "mass-kilogram",
    "km": "length-kilometer",
    "mile": "length-mile",
}
_NO_MATCH = "(?!)"


@dataclass(frozen=True, slots=True, kw_only=True)
class NegationPatterns:
    plain: re.Pattern[str]
    """Explicit negations: "not", "never"."""
    implied: re.Pattern[str]
    """Words that a translator may use instead of one of those: "without", "prohibited"."""
    idioms: re.Pattern[str]
    """Phrases with a negative word that negate nothing: "including but not limited to"."""


@dataclass(frozen=True, slots=True, kw_only=True)
class NumberLexicon:
    """Keys are lower-case, except those of `months`: "may" is not "May"."""

    decimal: str
    numbers: Mapping[tuple[str, ...], int]
    scales: Mapping[str, int]
    months: Mapping[str, int]
    units: Mapping[str, str]
    rates: Mapping[str, str]
    """Adjectives and adverbs of frequency, with their period: "monthly"."""
    working: frozenset[str]
    """Beside "days", these make them working days."""


@cache
def load_negation_patterns(language: str) -> NegationPatterns | None:
    table = _load_table(language).get("negation")
    if table is None:
        return None

    return NegationPatterns(
        **{name: _compile_phrases(table, name) for name in ("plain", "implied", "idioms")}
    )


@cache
def get_error_page_pattern(language: str) -> re.Pattern[str]:
    """Matches the message of a website's error page: "Page not found"."""
    return _compile_phrases(_load_table(language), "error_page")


def grants_extra_forum(sentence: str, language: str) -> bool:
    """Whether `sentence` lets the consumer sue in a further court, and restricts nothing."""
    table = _load_table(language).get("forum", {})
    granting, restricting = (_compile_phrases(table, key) for key in ("granting", "restricting"))
    return bool(granting.search(sentence)) and not restricting.search(sentence)


def _compile_phrases(table: Mapping[str, str], key: str) -> re.Pattern[str]:
    """The entries of `table[key]` are regular expressions, in which `_` stands for a space."""
    choices = "|".join(table.get(key, _NO_MATCH).split()).replace("_", r"\s").replace("'", "['’]")
    return re.compile(rf"\b(?:{choices})\b", re.IGNORECASE)


@cache
def load_citation_words(language: str) -> frozenset[str]:
    """Words that the number of a clause follows."""
    return frozenset({"§", "art", *_load_table(language).get("citing", "").casefold().split()})


@cache
def load_number_lexicon(language: str) -> NumberLexicon:
    from babel import Locale, localedata
    from babel.numbers import get_decimal_symbol
    from babel.units import format_unit

    table = _load_table(language)
    locale = Locale(language if localedata.exists(language) else "en")
    months = {
        form.rstrip(".").split()[-1]: number
        for context in ("format", "stand-alone")
        for width in ("abbreviated", "wide")
        for number, name in locale.months[context][width].items()
        for form in (name, name.title(), name.upper())
    }
    units = {
        word: unit
        for unit, cldr_name in _CLDR_UNITS.items()
        for count in (1, 2, 5, 21)
        for word in _split_words(format_unit(count, cldr_name, "long", locale=locale))[-1:]
    }
    numbers = _spell_numbers(language) | {(word,): 1 for word in table.get("one", "").split()}
    return NumberLexicon(
        decimal=get_decimal_symbol(locale),
        numbers=numbers,
        scales={word: int(scale) for word, scale in _invert_table(table.get("scales", {})).items()},
        months=months,
        units=units | _invert_table(_CURRENCIES | _SYMBOLS) | _invert_table(table.get("units", {})),
        rates=_invert_table(table.get("rates", {})),
        working=frozenset(table.get("working", "").split()),
    )


def _spell_numbers(language: str) -> dict[tuple[str, ...], int]:
    from unicode_rbnf import RbnfEngine

    language = "no" if language == "nb" else language
    if language not in RbnfEngine.get_supported_languages():
        return {}
    engine = RbnfEngine.for_language(language)
    return {
        tuple(_split_words(form.replace("\u00ad", ""))): number
        for number in _SPELLED_NUMBERS
        for form in engine.format_number(number).text_by_ruleset.values()
    }


def _split_words(text: str) -> list[str]:
    return re.findall(r"[^\W\d_]+", text.lower())


def _invert_table(table: Mapping[str, str]) -> dict[str, str]:
    return {word: name for name, words in table.items() for word in words.split()}


@cache
def _load_table(language: str) -> dict[str, Any]:
    path = Path(__file__).with_name(f"{language}.toml")
    return tomllib.loads(path.read_text(encoding="utf-8")) if path.is_file() else {}
