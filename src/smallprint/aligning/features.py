"""Per-sentence features for alignment."""

import re
import unicodedata
import zlib
from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import ArrayLike, NDArray

from smallprint.encoder.types import Floats
from smallprint.text.normalization import normalize_for_encoder
from smallprint.utils.arrays import compute_centroid, normalize_l2

type IndexArray = NDArray[np.intp]
type EmbedFunction = Callable[[Sequence[str]], Floats]

_WORD = re.compile(r"[^\W\d_]{3,}")
_SYMBOL = re.compile(r"\d+|[?!(:%§@€$]")
_LABEL = re.compile(r"[(§]? ?(\d{1,3}(\.\d{1,3})*|[^\W\d]|[ivxIVX]+) ?[.)]?|[-–•·*]")
_CLOSING_CHARACTERS = " \"'«»‹›“”‘’)]"
NO_TERMINATOR, COLON = 0, 4
_TERMINATORS = {
    mark: n for n, marks in enumerate((".。", "?？", "!！", ":：", ";；,，"), 1) for mark in marks
}


@dataclass(frozen=True)
class SentenceFeatures:
    """Features of a sorted subset of one text's sentences, one row per sentence."""

    indices: IndexArray
    texts: NDArray[np.object_]
    embeddings: Floats
    ngrams: Floats
    """Hashed character 4-grams common to both texts: names, cognates, or in one language the words."""
    symbols: Floats
    """Hashed numbers and distinctive punctuation."""
    lengths: Floats
    terminators: IndexArray
    """The class of the final punctuation. Classes from `COLON` on do not end a sentence."""
    is_label: NDArray[np.bool_]
    """Whether the sentence is a bare number or bullet, which belongs to the next sentence."""
    embed: EmbedFunction
    """Embeds further texts, centred like `embeddings`."""

    @property
    def weighted_embeddings(self) -> Floats:
        """The embeddings scaled by length, so that long sentences dominate a window's sum."""
        return self.embeddings * self.lengths[:, None] ** np.float32(0.6)

    def __len__(self) -> int:
        return len(self.indices)

    def __getitem__(self, rows: IndexArray | slice) -> SentenceFeatures:
        return replace(self, **{name: column[rows] for name, column in vars(self).items() if name != "embed"})

    def find_rows(self, indices: ArrayLike) -> IndexArray:
        """Return the rows of the sentences at `indices`, or their insertion points."""
        return np.asarray(np.searchsorted(self.indices, indices))


def extract_features(
    a: dict[int, str], b: dict[int, str], embed: EmbedFunction
) -> tuple[SentenceFeatures, SentenceFeatures]:
    """Return the features of `a` and `b`, which map sentence indices to texts."""
    texts = [*a.values(), *b.values()]
    ngrams = _hash_shared_terms(texts, len(a), _extract_ngrams, dimension=512)
    symbols = _hash_shared_terms(texts, len(a), _SYMBOL.findall, dimension=128)
    return (
        _build_features(a, embed, ngrams[: len(a)], symbols[: len(a)]),
        _build_features(b, embed, ngrams[len(a) :], symbols[len(a) :]),
    )


def _build_features(
    sentences: dict[int, str], embed: EmbedFunction, ngrams: Floats, symbols: Floats
) -> SentenceFeatures:
    texts = [normalize_for_encoder(text) for text in sentences.values()]
    vectors = embed(texts)
    centroid = compute_centroid(vectors)

    def centre_vectors(vectors: Floats) -> Floats:
        return normalize_l2((vectors - centroid).astype(np.float32, copy=False))

    return SentenceFeatures(
        indices=np.array(list(sentences)),
        texts=np.array(texts, object),
        embeddings=centre_vectors(vectors),
        ngrams=ngrams,
        symbols=symbols,
        lengths=np.array([len(text) - text.count(" ") + 1 for text in texts], np.float32),
        terminators=np.array(
            [_TERMINATORS.get(text.rstrip(_CLOSING_CHARACTERS)[-1:], NO_TERMINATOR) for text in texts]
        ),
        is_label=np.array([bool(_LABEL.fullmatch(text)) for text in texts]),
        embed=lambda other_texts: centre_vectors(embed(other_texts)),
    )


def _extract_ngrams(text: str) -> list[str]:
    folded = re.sub("[\u0300-\u036f]", "", unicodedata.normalize("NFKD", text.casefold()))
    return [f" {word} "[n : n + 4] for word in _WORD.findall(folded) for n in range(len(word) - 1)]


def _hash_shared_terms(
    texts: list[str], split: int, extract_terms: Callable[[str], list[str]], *, dimension: int
) -> Floats:
    """Return hashed vectors of the terms that occur on both sides of `split`, weighted by IDF up to 1."""
    counts_a, counts_b = (
        Counter(term for text in side for term in set(extract_terms(text)))
        for side in (texts[:split], texts[split:])
    )
    term_weights = {}
    for term in counts_a.keys() & counts_b.keys():
        min_count, max_count = sorted((counts_a[term], counts_b[term]))
        checksum = zlib.crc32(term.encode(errors="replace"))
        idf = np.log((len(texts) + 20) / (2 * max_count)) / np.log((len(texts) + 20) / 2)
        # A term that is much commoner in one text is a word of its language, shared by chance.
        term_weights[term] = (
            checksum % dimension,
            max(idf, 0) * (min_count / max_count) ** 0.5 * (-1) ** (checksum >> 31),
        )
    vectors = np.zeros((len(texts), dimension), np.float32)
    for vector, text in zip(vectors, texts, strict=True):
        if entries := [
            term_weights[term] for term in dict.fromkeys(extract_terms(text)) if term in term_weights
        ]:
            buckets, weights = zip(*entries, strict=True)
            vector[:] = np.bincount(buckets, weights, dimension)
    return vectors
