"""Classifies a document by kind. The unfairness categories apply only to contracts."""

from collections.abc import Sequence

import numpy as np

from smallprint.document import DocumentKind
from smallprint.encoder.types import Floats, Weights
from smallprint.taxonomy.categories import CATEGORIES

LEARNT_KINDS: tuple[DocumentKind, ...] = ("terms", "privacy_policy", "other")

_MIN_DOCUMENT_LENGTH = 250
_MIN_TERMS_LENGTH = 1500
_MAX_PASSAGE_WEIGHT = 300
_CONTRACTUAL = frozenset(category.id for category in CATEGORIES.values() if category.marks_contract)
_MIN_CONTRACTUAL_COUNT = 4


def compute_document_vector(passages: Sequence[str], vectors: Floats) -> Floats:
    """Return the mean of `vectors`, weighted by passage length, capped at 300 characters."""
    weights = [min(len(passage), _MAX_PASSAGE_WEIGHT) + 1 for passage in passages]
    return np.asarray(np.average(vectors, axis=0, weights=weights), np.float32)


def predict_document_kind(
    passages: Sequence[str], vectors: Floats, head: Weights, categories: set[str]
) -> DocumentKind:
    """Return the document's kind. `categories` are those of its findings, at any level."""
    character_count = sum(map(len, passages))
    kind = LEARNT_KINDS[np.argmax(head["weight"] @ compute_document_vector(passages, vectors) + head["bias"])]
    if kind == "privacy_policy" and len(categories & _CONTRACTUAL) >= _MIN_CONTRACTUAL_COUNT:
        kind = "terms"  # Some terms say as much about personal data as a privacy policy does.
    min_length = _MIN_TERMS_LENGTH if kind == "terms" else _MIN_DOCUMENT_LENGTH
    return kind if character_count >= min_length else "fragment"
