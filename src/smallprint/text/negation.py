"""Negation detection."""

import re

from smallprint.lang.semantics import load_negation_patterns
from smallprint.text.diff import Span

_CLAUSE_BOUNDARY = re.compile(r"[,;.]\s")


def find_negations(text: str, language: str, offset: int = 0) -> list[Span]:
    """Return the spans of the explicit negations in `text`, shifted by `offset`."""
    negation = load_negation_patterns(language)
    if negation is None:
        return []
    text = negation.idioms.sub(lambda idiom: " " * len(idiom[0]), text)
    return [(offset + match.start(), offset + match.end()) for match in negation.plain.finditer(text)]


def has_unmatched_negation(text: str, language: str, other: str, other_language: str) -> bool:
    """Whether `text` has more negations than `other` has words that could translate them."""
    patterns, other_patterns = load_negation_patterns(language), load_negation_patterns(other_language)
    count = len(find_negations(text, language))
    other_count = len(find_negations(other, other_language))
    if not (patterns and other_patterns) or count <= other_count:
        return False
    # One negation often translates several ("not A and not B"), so if both texts have one, they are compared
    # clause by clause. That requires the same number of clauses.
    if other_count:
        clauses, other_clauses = _CLAUSE_BOUNDARY.split(text), _CLAUSE_BOUNDARY.split(other)
        return len(clauses) == len(other_clauses) > 1 and any(
            has_unmatched_negation(clause, language, other_clause, other_language)
            for clause, other_clause in zip(clauses, other_clauses, strict=True)
        )
    # A "without" in the other text excuses nothing if this one has its own "without" too.
    count += len(patterns.implied.findall(patterns.plain.sub(" ", patterns.idioms.sub(" ", text))))
    return count > len(other_patterns.implied.findall(other))
