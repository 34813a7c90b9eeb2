"""Classifies a line's text as a title, a statement or a sentence fragment."""

import re
from itertools import groupby

from smallprint.lang.structure import StructureLexicon

_WORD = re.compile(r"\w+(?:-\w+)*(?:'(?:t|s|ll|re|ve)\b)?|[,;&/:–—(]", re.IGNORECASE)
_MAX_TITLE_WORDS = 12
_MAX_UPPERCASE_TITLE_WORDS = 8  # Capitals are as often emphasis as they are a heading.
_MAX_TITLE_LENGTH = 120
_MAX_CASELESS_TITLE_LENGTH = (
    12  # A script without capitals may have no spaces either, so count its characters.
)


def split_words(text: str) -> list[str]:
    """Return the words of `text`, and the punctuation that separates phrases."""
    return _WORD.findall(text.replace("’", "'"))


def get_final_punctuation(text: str) -> str:
    return text.rstrip("\"'”“’»«)]* ")[-1:]


def starts_lowercase(text: str) -> bool:
    word = text.lstrip("\"'„“‘«(").partition(" ")[0]
    return word[:1].islower() and word.islower() and "." not in word[:-1]  # Not iTunes or example.com.


def is_unfinished(text: str, lexicon: StructureLexicon) -> bool:
    """Return whether `text` ends like a list item that another follows."""
    words = split_words(text[-20:].lower())
    return get_final_punctuation(text) in (";", ",") or (
        text[-1:].isalpha() and words[-1] in lexicon.conjunctions
    )


def is_short(text: str) -> bool:
    """Return whether `text` has the length and punctuation of a heading."""
    return (
        0 < len(text) <= _MAX_TITLE_LENGTH
        and len(text.split()) <= _MAX_TITLE_WORDS
        and not text.endswith((",", ";", "!", "。"))
    )


def is_question(text: str, lexicon: StructureLexicon) -> bool:
    return text.endswith("?") or (
        text.partition(" ")[0].lower() in lexicon.questions and not text.endswith((".", ":"))
    )


def is_statement(text: str, lexicon: StructureLexicon) -> bool:
    words = split_words(text.lower())
    if not words or is_question(text, lexicon):
        return False
    return words[0] in lexicon.subjects or not lexicon.verbs.isdisjoint(words)


def is_phrase(text: str, lexicon: StructureLexicon) -> bool:
    """Return whether `text` begins without a subject and a finite verb: "Share your password."."""
    words = split_words(text[:80].lower())[:5]
    if not (words and lexicon.verbs) or words[0] in lexicon.openers:
        return False
    return not is_statement(" ".join(words), lexicon)


def is_title_text(text: str, lexicon: StructureLexicon, *, marked: bool = False) -> bool:
    """Return whether `text` only names a subject or asks about one.

    A heading is seldom flagged, so a doubtful case is False. `marked` means that the markup declares a
    heading.
    """
    if not is_short(text) or not (words := split_words(text)) or is_statement(text, lexicon) or ". " in text:
        return False
    lowered = [word.lower() for word in words]
    if not marked and (not text[0].isupper() or (text.isupper() and len(words) > _MAX_UPPERCASE_TITLE_WORDS)):
        return False
    if is_question(text, lexicon):
        return True
    if not lexicon.negations.isdisjoint(lowered) or any(c.isdigit() or c in ":@" for c in text.rstrip(":")):
        return False
    if text.lower() == text.upper():
        return len(text) <= _MAX_CASELESS_TITLE_LENGTH
    if lexicon.verbs and not text.isupper() and all(w in lexicon.connectors for w in words if w.islower()):
        return True  # Title Case, or German nouns.
    runs = groupby(lowered, key=lambda word: word[0].isalpha() and word not in lexicon.connectors)
    # Three words in a row can be subject, verb and object. Before a full stop, two are suspect.
    max_run_length = 1 if text.endswith(".") else 2
    return all(
        len(run) <= max_run_length or sum(word not in lexicon.topics for word in run) <= 1
        for run in (list(run) for is_content, run in runs if is_content)
    )
