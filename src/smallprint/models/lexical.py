"""Linear models over hashed words and stem bigrams. They complement the encoder on known vocabulary."""

import re
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise
from zlib import crc32

import numpy as np
from numpy.typing import NDArray

from smallprint.encoder.types import Floats, Weights
from smallprint.utils.arrays import lookup_hashes

_WORD = re.compile(r"\w\w+")
_STEM_LENGTH = 6
_KNOWN_WORD_THRESHOLD = 0.7


def hash_features(passage: str) -> tuple[NDArray[np.uint32], int]:
    """Return the hashes of the words, stems and stem bigrams of `passage`, in that order, and the word count.

    Features are hashed so that a model file holds no text.
    """
    tokens = _WORD.findall(passage.casefold())
    stems = [word[:_STEM_LENGTH] for word in tokens]
    words = dict.fromkeys(tokens)
    stem_features = dict.fromkeys([*(f"{stem}-" for stem in stems), *map(" ".join, pairwise(stems))])
    return np.array([crc32(gram.encode()) for gram in (*words, *stem_features)], np.uint32), len(words)


@dataclass(frozen=True)
class LexicalModel:
    feature_hashes: NDArray[np.uint32]
    """The hashes of the training features, sorted."""
    idf: NDArray[np.float16]
    weights: NDArray[np.float16]
    """A row for each feature, and a column for each category."""
    bias: Floats

    def score_passage(self, passage: str) -> Floats:
        """Return the margin per category, or NaN if too few words are known, as in another language."""
        hashes, word_count = hash_features(passage)
        rows, is_known = lookup_hashes(self.feature_hashes, hashes)
        if np.count_nonzero(is_known[:word_count]) <= _KNOWN_WORD_THRESHOLD * word_count:
            return np.full_like(self.bias, np.nan)
        idf = self.idf[rows[is_known]].astype(np.float32)
        margins: Floats = idf @ self.weights[rows[is_known]] / np.linalg.norm(idf) + self.bias
        return margins

    def compute_margins(self, passage: str) -> Floats:
        """Return the margin per output, for a small vocabulary: unknown features get the maximum IDF and
        weight 0.
        """
        rows, is_known = lookup_hashes(self.feature_hashes, hash_features(passage)[0])
        idf = np.where(is_known, self.idf[rows], self._max_idf).astype(np.float32)
        total = idf[is_known] @ self.weights[rows[is_known]]
        return np.asarray(total / (np.linalg.norm(idf) or 1) + self.bias, np.float32)

    @cached_property
    def _max_idf(self) -> np.float16:
        return np.float16(self.idf.max())

    def serialize(self) -> Weights:
        return {"known": self.feature_hashes, "rarity": self.idf, "weights": self.weights, "bias": self.bias}

    @classmethod
    def deserialize(cls, tensors: Weights) -> LexicalModel:
        return cls(tensors["known"], tensors["rarity"], tensors["weights"], tensors["bias"])
