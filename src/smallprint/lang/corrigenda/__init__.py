"""The grammar of corrigenda. Each language is one TOML file in this package; `en.toml` explains the keys."""

import re
import tomllib
from dataclasses import dataclass
from functools import cache, cached_property
from pathlib import Path

from smallprint.errors import SmallprintError

GRAMMAR_LANGUAGES = ("en", "fr", "de", "it", "pl", "es")


@dataclass(frozen=True, kw_only=True, eq=False)
class CorrigendumGrammar:
    language: str
    months: str
    ordinals: str
    last: str
    endings: str = ""
    ordinal_follows: bool = False
    feminine: str = ""
    neuter: str = ""
    phrases: dict[str, str]
    verbs: dict[str, str]
    acts: dict[str, str]
    links: dict[str, str]
    kinds: dict[str, list[str]]
    writing: dict[str, str]

    def compile_phrase(self, name: str) -> re.Pattern[str]:
        return compile_word_pattern(self.phrases[name])

    @cached_property
    def provision_reference(self) -> re.Pattern[str]:
        """Matches the start of a location that names a provision: "in Article", "Annex"."""
        kinds = "|".join(pattern for kind, (_label, pattern) in self.kinds.items() if kind != "act")
        return compile_word_pattern(rf"(?:(?:{self.links['in']}) )?(?:\w{{1,3}}[ ’])?(?:{kinds})")

    @cached_property
    def ordinal_forms(self) -> dict[int, list[str]]:
        """Masculine, feminine, neuter, then any others. Negative positions count from the end."""
        ordinals = [*enumerate(self.ordinals.split(), 1), *zip((-1, -2), self.last.split(), strict=True)]
        endings = self.endings.split() or [""]
        return {
            position: word.split("/") if "/" in word else [word + ending for ending in endings]
            for position, word in ordinals
        }

    @cached_property
    def ordinal_positions(self) -> dict[str, int]:
        return {form: position for position, forms in self.ordinal_forms.items() for form in forms}


@cache
def load_grammar(language: str) -> CorrigendumGrammar:
    if language not in GRAMMAR_LANGUAGES:
        raise SmallprintError(f"Corrigenda are read in {', '.join(GRAMMAR_LANGUAGES)}, not in {language!r}.")
    table = tomllib.loads(Path(__file__).with_name(f"{language}.toml").read_text(encoding="utf-8"))
    return CorrigendumGrammar(language=language, **table)


def get_grammar_or_english(language: str) -> CorrigendumGrammar:
    """Return the grammar of `language`, or the English one if it has none."""
    return load_grammar(language if language in GRAMMAR_LANGUAGES else "en")


@cache
def compile_word_pattern(pattern: str) -> re.Pattern[str]:
    """Compile `pattern` to match whole words, in any case and with either apostrophe."""
    boundary = r"(?:(?<!\w)|(?!\w))"
    source = pattern.replace("\n", "").replace("’", "['’]")
    return re.compile(f"{boundary}(?:{source}){boundary}", re.IGNORECASE)
