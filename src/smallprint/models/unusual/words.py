"""How rare a sentence's words are in standard terms."""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import pairwise
from zlib import crc32

import numpy as np
from numpy.typing import NDArray

from smallprint.encoder.types import Floats
from smallprint.models.unusual.prose import is_link
from smallprint.utils.arrays import lookup_hashes

Stems = NDArray[np.uint32]

_TOKEN = re.compile(r"\S+")
_WORD = re.compile(r"[^\W\d_]{3,}")
_STEM_LENGTH = 6
_CAPITALISES_NOUNS = frozenset({"de", "lb"})
_MAX_DOCUMENT_FREQUENCY = 40  # Documents.
_IN_DOCUMENT_WEIGHT = 4  # Another use in the same document counts as this many standard documents.
_KNOWN_WORD_THRESHOLD = 0.8
_RARITY_THRESHOLD = 0.5
_MAX_SPAN_COUNT = 5


def find_words(text: str, *, capitals: bool) -> Iterator[re.Match[str]]:
    """The words, less links. Without `capitals`, less names too."""
    capitals = capitals or text.isupper()
    for position, token in enumerate(_TOKEN.finditer(text)):
        if token[0].isalpha() or not is_link(token[0]):
            for word in _WORD.finditer(text, *token.span()):
                if capitals or not position or not word[0][0].isupper():
                    yield word


def hash_stems(words: Iterable[re.Match[str]]) -> Stems:
    """Hashed, so that the model holds no text."""
    return np.array([crc32(word[0].casefold()[:_STEM_LENGTH].encode()) for word in words], np.uint32)


@dataclass(frozen=True)
class Vocabulary:
    stems: Stems
    """In order."""
    counts: NDArray[np.uint8]
    """How many texts use each."""

    @classmethod
    def from_stems(cls, texts: Iterable[Stems]) -> Vocabulary:
        uses = [stem for stems in texts for stem in set(stems.tolist())]
        stems, counts = np.unique(np.array([0, *uses], np.uint32), return_counts=True)
        return cls(stems, np.minimum(counts, _MAX_DOCUMENT_FREQUENCY).astype(np.uint8))

    def get_frequencies(self, stems: Stems) -> Floats:
        rows, is_known = lookup_hashes(self.stems, stems)
        return np.where(is_known, self.counts[rows], 0).astype(np.float32)


class WordRarity:
    """Each word of a document, from 0 if it is common in standard terms or in the document, to 1."""

    def __init__(self, texts: Sequence[str], language: str, standards: Sequence[Vocabulary]) -> None:
        self._texts, self._capitals = texts, language in _CAPITALISES_NOUNS
        distinct = {
            text: hash_stems(find_words(text, capitals=self._capitals)) for text in dict.fromkeys(texts)
        }
        stems = np.concatenate([distinct[text] for text in texts])
        self._starts = np.cumsum([0, *(len(distinct[text]) for text in texts)])
        counts = np.sum([standard.get_frequencies(stems) for standard in standards], axis=0)
        self.is_reliable = bool(np.count_nonzero(counts) > _KNOWN_WORD_THRESHOLD * len(counts))
        """False for a language that the standard lacks, where every word would seem rare."""
        in_document_counts = Vocabulary.from_stems(distinct.values()).get_frequencies(stems) - 1
        uses = np.minimum(
            counts * self.is_reliable + _IN_DOCUMENT_WEIGHT * in_document_counts, _MAX_DOCUMENT_FREQUENCY
        )
        self._values = 1 - np.log1p(uses) / np.log1p(_MAX_DOCUMENT_FREQUENCY)

    def summarize_sentences(self) -> Floats:
        """For each sentence: the mean rarity of its words, and that of its three rarest."""
        rows = []
        for start, end in pairwise(self._starts):
            values = sorted(self._values[start:end].tolist())
            rows.append((sum(values) / (len(values) + 2), sum(values[-3:]) / 3))
        return np.array(rows, np.float32)

    def find_rare_spans(self, index: int) -> list[tuple[int, int]]:
        """The spans of a sentence's rare words, or of its two rarest. Of equals, the longer wins."""
        values = self._values[self._starts[index] : self._starts[index + 1]].tolist()
        words = zip(values, find_words(self._texts[index], capitals=self._capitals), strict=True)
        ranked = sorted(words, key=lambda pair: (-pair[0], -len(pair[1][0])))[:_MAX_SPAN_COUNT]
        return sorted(
            word.span() for _, word in [pair for pair in ranked if pair[0] >= _RARITY_THRESHOLD] or ranked[:2]
        )
