"""The paper's features: the difference of embeddings, and keyword flags."""

from collections.abc import Iterable, Sequence

import numpy as np

from smallprint.corrigenda.results import Correction
from smallprint.encoder.types import Floats
from smallprint.lang.signatures import compile_keyword
from smallprint.text.diff import Span

KEYWORDS = ("amend", "recital", "title", "note", "annex", "table")

_CONTEXT_WORDS = 2
_MAX_EXCERPT_WORDS = 12
"""Embedding whole provisions would take minutes, and mostly measure unchanged text."""


def compute_keyword_flags(correction: Correction, language: str) -> list[bool]:
    return [bool(compile_keyword(language, name).search(correction.location)) for name in KEYWORDS]


def extract_excerpts(correction: Correction) -> tuple[str, str]:
    """Return the first changed words of the old and new text, with their context."""
    changes = correction.changes[:_MAX_EXCERPT_WORDS]
    return (
        _extract_excerpt(correction.old or "", (change.old_span for change in changes)),
        _extract_excerpt(correction.new or "", (change.new_span for change in changes)),
    )


def embed_differences(pairs: Sequence[tuple[str, str]], encoder: str | None = None) -> Floats:
    """Return the unit vector from each old text to its new one, so that small changes
    remain distinguishable.
    """
    from smallprint.encoder.encoder import load_encoder

    embeddings = load_encoder(encoder).embed([text for pair in pairs for text in pair])
    deltas = embeddings[1::2] - embeddings[::2]
    return np.asarray(deltas / np.linalg.norm(deltas, axis=1, keepdims=True).clip(1e-6))


def vectorize_corrections(
    corrections: Sequence[tuple[Correction, str]], encoder: str | None = None
) -> Floats:
    """Return one feature row for each (correction, language) pair."""
    deltas = embed_differences([extract_excerpts(correction) for correction, _ in corrections], encoder)
    return np.hstack([deltas, np.array([compute_keyword_flags(*pair) for pair in corrections], np.float32)])


def _extract_excerpt(text: str, spans: Iterable[Span]) -> str:
    words: list[str] = []
    offset = 0
    for start, end in (*spans, (len(text), None)):
        between = text[offset:start].split()
        after = between[:_CONTEXT_WORDS] if offset else []
        before = [] if end is None else between[len(after) :][-_CONTEXT_WORDS:]
        words += [*after, *before, *text[start:end].split()]
        offset = end or 0
    return " ".join(words[:_MAX_EXCERPT_WORDS])
