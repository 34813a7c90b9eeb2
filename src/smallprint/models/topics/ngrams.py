"""A linear model over character 5-grams, which capture stems and the parts of compounds."""

import re
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from smallprint.encoder.types import Floats, Weights
from smallprint.models.topics.clauses import ClauseInput
from smallprint.utils.arrays import lookup_hashes

_WORD = re.compile(r"[^\W\d_]+")
_NGRAM_SIZE = 5
_HASH_MULTIPLIER = np.uint32(2654435761)


def hash_ngrams(clause: ClauseInput) -> NDArray[np.uint32]:
    """Return the distinct n-grams of a clause and its heading, hashed so that the model holds no text."""
    words = " ".join(_WORD.findall(f"{clause.heading} {clause.text}".casefold()))
    letters = hashes = np.frombuffer(f" {words} ".encode("utf-32-le"), "<u4")
    for shift in range(1, _NGRAM_SIZE):
        hashes = hashes[:-1] * _HASH_MULTIPLIER + letters[shift:]
    hashes = np.sort(hashes)
    return hashes[np.diff(hashes, prepend=-1) > 0]


@dataclass(frozen=True)
class NgramModel:
    ngram_hashes: NDArray[np.uint32]
    """The hashes of the training n-grams, sorted."""
    importance: NDArray[np.float16]
    weights: NDArray[np.int8]
    """A row per known n-gram and a column per output."""
    scale: Floats
    bias: Floats

    def score_clause(self, clause: ClauseInput) -> tuple[Floats, float]:
        """Return the outputs, and the fraction of the clause's n-grams that are known."""
        hashes = hash_ngrams(clause)
        rows, is_known = lookup_hashes(self.ngram_hashes, hashes)
        if not len(rows := rows[is_known]):
            return self.bias, 0.0
        importance = self.importance[rows].astype(np.float32)
        total = importance @ self.weights[rows].astype(np.float32)
        return total * self.scale / np.linalg.norm(importance) + self.bias, len(rows) / len(hashes)

    def serialize(self) -> Weights:
        return {
            "known": self.ngram_hashes,
            "importance": self.importance,
            "weights": self.weights,
            "scale": self.scale,
            "bias": self.bias,
        }

    @classmethod
    def deserialize(cls, tensors: Weights) -> NgramModel:
        return cls(
            tensors["known"], tensors["importance"], tensors["weights"], tensors["scale"], tensors["bias"]
        )
