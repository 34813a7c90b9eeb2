"""The vocabulary for classifying corrections by rule. Each language is one TOML file in this package.

Entries are regular expressions separated by white space, in which `_` stands for a space. Apostrophes are
spaces in the text that they match. Months, number words, time units and places come from Unicode's CLDR.
"""

import re
import tomllib
from dataclasses import dataclass, fields
from functools import cache
from pathlib import Path
from typing import Any

from smallprint.lang.countries_lexicon import list_country_codes

_NON_COUNTRY_CODES = ("EU", "EZ", "UN")
_EU_LANGUAGES = "bg cs da de el en es et fi fr ga hr hu it lt lv mt nl pl pt ro sk sl sv"


@dataclass(frozen=True, slots=True, kw_only=True)
class SignaturePatterns:
    """Each field is a regular expression: one group of alternatives."""

    function_words: str
    """Articles, pronouns, prepositions, conjunctions and auxiliaries."""
    inflections: str
    conjunction: str
    disjunction: str
    unit_nouns: str
    """The units of an act: article, paragraph."""
    ordinals: str
    demonstratives: str
    """Refer to a provision or act without its number."""
    self_demonstratives: str
    """The demonstratives that refer to the act itself."""
    connectors: str
    """Join the parts of one reference."""
    acts: str
    authors: str
    """Follow an act's number."""
    thereof: str
    introducers: str
    """Come before a reference."""
    modals: str
    negations: str
    date_prepositions: str
    """Come before a date of effect."""
    act_date_links: str
    """Comes between an act's name and its date."""
    signature_phrases: str
    frequencies: str
    grade_nouns: str
    """Make a term with the number that follows: "Tier 1"."""
    measures: str
    bodies: str
    common_nouns: str
    """Capitalized words that are not names."""
    journal: str
    notices: str
    definition_verbs: str
    """Follow a defined term."""
    amending_formulas: str
    """Amending formulas, in a quotation."""
    amendment_markers: str
    """Indicate that a location is inside an amendment."""
    images: str


@cache
def load_signature_patterns(language: str) -> SignaturePatterns:
    table = _load_table(language)
    return SignaturePatterns(
        **{
            field.name: f"(?:{'|'.join(table[field.name].split())})".replace("_", " ")
            for field in fields(SignaturePatterns)
        }
    )


@cache
def compile_keyword(language: str, name: str) -> re.Pattern[str]:
    return re.compile(rf"\b(?:{_load_table(language)['keywords'][name]})", re.IGNORECASE)


@cache
def load_base_forms(language: str) -> dict[str, str]:
    """Return the base form of each irregularly inflected word."""
    groups = (group.split("/") for group in _load_table(language)["irregular"].split())
    return {form: group[0] for group in groups for form in group}


@cache
def load_place_names(language: str) -> frozenset[str]:
    """Return countries, large cities, EU languages and European country codes, case-folded."""
    from babel import Locale, localedata

    locale = Locale(language if localedata.exists(language) else "en")
    countries = (
        name for code, name in locale.territories.items() if code.isalpha() and code not in _NON_COUNTRY_CODES
    )
    cities = (zone.get("city", name.rpartition("/")[2]) for name, zone in locale.time_zones.items())
    codes = _EU_LANGUAGES.split()
    names = (
        *countries,
        *cities,
        *(locale.languages[code] for code in codes),
        *codes,
        *list_country_codes(),
        "UK",
    )
    return frozenset(name.casefold() for name in names)


@cache
def _load_table(language: str) -> dict[str, Any]:
    path = Path(__file__).with_name(f"{language}.toml")
    is_supported = language.isalpha() and path.is_file()
    return tomllib.loads((path if is_supported else path.with_name("en.toml")).read_text(encoding="utf-8"))
