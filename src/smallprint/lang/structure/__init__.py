"""The words that show a legal text's structure. Each language is one TOML file beside this one."""

import tomllib
from dataclasses import dataclass
from functools import cache
from pathlib import Path


@dataclass(frozen=True, slots=True, kw_only=True)
class StructureLexicon:
    """Sets of lower-case words; all are empty for a language that has no file."""

    abbreviations: frozenset[str] = frozenset()
    """Never end a sentence. Written without their last full stop."""
    references: frozenset[str] = frozenset()
    """Abbreviations that do not end a sentence when a number follows."""
    closers: frozenset[str] = frozenset()
    """Abbreviations that end a sentence only when one of `openers` or `subjects` follows."""
    openers: frozenset[str] = frozenset()
    """Articles and the like: capitalised, they begin a sentence."""
    subjects: frozenset[str] = frozenset()
    verbs: frozenset[str] = frozenset()
    """Finite verbs and other words that make a line a statement, not a heading."""
    negations: frozenset[str] = frozenset()
    questions: frozenset[str] = frozenset()
    """Begin a heading that may hold a verb: "How we use your data"."""
    connectors: frozenset[str] = frozenset()
    """Join the nouns of a heading."""
    topics: frozenset[str] = frozenset()
    """Nouns and adjectives that headings are made of."""
    conjunctions: frozenset[str] = frozenset()
    """End the last but one item of a list."""
    announcers: frozenset[str] = frozenset()
    """Announce a list without a colon: "any of the following."."""
    contracts: frozenset[str] = frozenset()
    """Beside an announcer, these introduce the contract itself: "agree as follows"."""
    before_ordinals: frozenset[str] = frozenset()
    """After these, a number with a full stop is an ordinal: "am 3. Werktag"."""


@cache
def load_structure_lexicon(language: str) -> StructureLexicon:
    path = Path(__file__).with_name(f"{language}.toml")
    if not path.is_file():
        return StructureLexicon()
    table = tomllib.loads(path.read_text(encoding="utf-8"))
    return StructureLexicon(**{name: frozenset(words.split()) for name, words in table.items()})
