"""Patterns that restrict a term to business customers. `business.toml` defines and documents the cues."""

import re
import tomllib
from dataclasses import dataclass
from functools import cache
from pathlib import Path

_NO_MATCH = "(?!)"


@dataclass(frozen=True, slots=True, kw_only=True)
class BusinessPatterns:
    """The compiled cues of one language. They match lower-case text."""

    restriction: re.Pattern[str]
    """A condition or a group, with any business statuses that are listed after it."""
    title: re.Pattern[str]
    scope: re.Pattern[str]
    non_consumer: re.Pattern[str]
    consumer: re.Pattern[str]
    conjunction: re.Pattern[str]
    qualifier: re.Pattern[str]
    exclusion: re.Pattern[str]
    negation: re.Pattern[str]
    continuation: re.Pattern[str]


@cache
def _load_cues() -> dict[str, dict[str, str]]:
    return tomllib.loads(Path(__file__).with_suffix(".toml").read_text(encoding="utf-8"))


def get_business_keywords(language: str) -> list[str]:
    """Return substrings of which every restriction has one. Empty if `language` has no cues."""
    cues = _load_cues().get(language)
    return cues["keywords"].split("|") if cues else []


@cache
def compile_business_patterns(language: str) -> BusinessPatterns:
    cues = _load_cues()[language]

    def expand_references(template: str) -> str:
        alternatives = template.replace("\n", "|")
        return re.sub(
            r"<(\w+)>", lambda m: f"(?:{expand_references(cues.get(m[1], _NO_MATCH))})", alternatives
        )

    def compile_template(template: str) -> re.Pattern[str]:
        return re.compile(rf"(?<!\w)(?:{expand_references(template)})(?!\w)")

    return BusinessPatterns(
        restriction=compile_template(
            "(?:<condition>|^<preposition> <group>|<customer>,? <non_consumer>)"
            r"(?:(?:,| <conjunction>) <role>(?!\w))*"
        ),
        title=compile_template(r"^(?:(?:.{0,60}\W)?<preposition> )?<group>(?: only| \(b2b\))?\W*$"),
        scope=compile_template("^<scope> <group>"),
        non_consumer=compile_template("<non_consumer>"),
        consumer=compile_template("<consumer>"),
        conjunction=compile_template("<conjunction>"),
        qualifier=compile_template("<qualifier>"),
        exclusion=compile_template("<exclusion>"),
        negation=compile_template("<negation>"),
        continuation=compile_template("^<continuation>"),
    )
