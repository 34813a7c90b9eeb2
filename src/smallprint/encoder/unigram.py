"""The default encoder's tokenizer: Viterbi segmentation of each word under a unigram model.

Its output equals that of `tokenizers`, whose `compile()` spends most of a second and 300 MB on an
index of all 250,000 pieces, which is more than segmenting a document's few thousand words without one. Even a
dict of them takes a tenth of a second, so pieces are looked up by a 64-bit hash, in a sorted array.
"""

import json
import re
from base64 import b64decode
from collections.abc import Iterable, Iterator, Sequence
from hashlib import shake_128
from itertools import groupby, islice
from math import inf
from operator import itemgetter
from pathlib import Path

import numpy as np
import safetensors.numpy
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import NDArray
from tokenizers import Tokenizer, models, normalizers

from smallprint.encoder.types import Tokens, Weights
from smallprint.utils.arrays import lookup_hashes

_WORD_START = "▁"
_WORD = re.compile(rf"{_WORD_START}[^\s{_WORD_START}]*|[^\s{_WORD_START}]+")
_MAX_PIECE_LENGTH = 16
_UNKNOWN, _UNKNOWN_PENALTY = 3, 10.0
_CHUNK_LENGTH = 10_000
_MULTIPLIERS = np.frombuffer(shake_128().digest(8 * _MAX_PIECE_LENGTH), "<u8") | np.uint64(1)
"""One for each position in a piece. The saved hashes depend on them."""

type _Piece = tuple[int, int, int, float]
"""Its start, size, token and score."""


def save_vocabulary(tokenizer_file: Path, path: Path) -> None:
    """Save the hashed vocabulary without special tokens, so that "<s>" in a user's text stays text."""
    tokenizer = json.loads(tokenizer_file.read_bytes())
    special = {token["content"] for token in tokenizer["added_tokens"]}
    pieces, scores = zip(*tokenizer["model"]["vocab"], strict=True)
    tokens = np.array([token for token, piece in enumerate(pieces) if piece not in special], np.int32)
    characters = _encode_characters("".join(pieces[token].ljust(_MAX_PIECE_LENGTH) for token in tokens))
    hashes = characters.reshape(-1, _MAX_PIECE_LENGTH) @ _MULTIPLIERS
    order = hashes.argsort()
    arrays: Weights = {
        "hashes": hashes[order],
        "tokens": tokens[order],
        "scores": np.array(scores),
        "normalizer": np.frombuffer(b64decode(tokenizer["normalizer"]["precompiled_charsmap"]), np.uint8),
    }
    path.write_bytes(safetensors.numpy.save(arrays))


def _encode_characters(text: str) -> NDArray[np.uint64]:
    """Return a number for each character: 0 for a space, which no piece contains."""
    return np.asarray(np.frombuffer(text.encode("utf-32-le"), "<u4") ^ ord(" "), np.uint64)


class _Normalizer:
    """`tokenizers` runs a normalizer only inside a tokenizer, so this one has a token for each UTF-8 byte."""

    def __init__(self, character_map: bytes) -> None:
        vocabulary = {f"<0x{byte:02X}>": byte for byte in range(256)}
        tokenizer = Tokenizer(models.BPE(vocabulary, [], byte_fallback=True))
        tokenizer.normalizer = normalizers.Precompiled(character_map)
        self._tokenizer = tokenizer.compile()

    def normalize_text(self, text: str) -> str:
        return bytes(self._tokenizer.encode(text).ids).decode()


class UnigramTokenizer:
    def __init__(self, path: Path) -> None:
        arrays = safetensors.numpy.load_file(path)
        self._hashes, self._tokens, self._scores = arrays["hashes"], arrays["tokens"], arrays["scores"].copy()
        self._scores[_UNKNOWN] = self._scores.min() - _UNKNOWN_PENALTY
        self._normalizer = _Normalizer(arrays["normalizer"].tobytes())

    def __call__(self, texts: Sequence[str]) -> list[Tokens]:
        word_lists = [self._split_words(text) for text in texts]
        distinct = list({word for words in word_lists for word in words})
        segmentations = dict(zip(distinct, self._segment_words(distinct), strict=True))
        return [[token for word in words for token in segmentations[word]] for words in word_lists]

    def _split_words(self, text: str) -> list[str]:
        is_normal = text.isascii() and text.isprintable()
        return _WORD.findall(text if is_normal else self._normalizer.normalize_text(text))

    def _segment_words(self, words: Sequence[str]) -> Iterator[Tokens]:
        words = [_WORD_START + word.removeprefix(_WORD_START) for word in words]
        pieces = groupby(self._find_pieces(" ".join(words)), key=itemgetter(0))
        for word in words:
            yield _decode_viterbi(len(word), (group for _, group in islice(pieces, len(word))))

    def _find_pieces(self, text: str) -> Iterator[_Piece]:
        """Yield every vocabulary piece in `text`, in order; the unknown token where no piece starts."""
        characters = _encode_characters(text + " " * _MAX_PIECE_LENGTH)
        for offset in range(0, len(text), _CHUNK_LENGTH):
            runs = sliding_window_view(characters, _MAX_PIECE_LENGTH)[offset : offset + _CHUNK_LENGTH]
            starts, lasts = np.logical_and.accumulate(runs > 0, axis=1).nonzero()
            hashes = (runs * _MULTIPLIERS).cumsum(axis=1)[starts, lasts]
            rows, known = lookup_hashes(self._hashes, hashes)
            kept = known | (lasts == 0)
            tokens = np.where(known, self._tokens[rows], _UNKNOWN)[kept]
            columns = starts[kept] + offset, lasts[kept] + 1, tokens, self._scores[tokens]
            yield from zip(*(column.tolist() for column in columns), strict=True)


def _decode_viterbi(length: int, pieces_by_start: Iterable[Iterable[_Piece]]) -> Tokens:
    """Return the highest-scoring segmentation of a word of `length` characters."""
    # For each prefix of the word: the best score, and its last piece's start and token.
    best_scores, backpointers = [0.0] + [-inf] * length, [(0, _UNKNOWN)] * (length + 1)
    for start, pieces in enumerate(pieces_by_start):
        for _, size, token, score in pieces:
            if (total := best_scores[start] + score) > best_scores[start + size]:
                best_scores[start + size], backpointers[start + size] = total, (start, token)
    tokens: Tokens = []
    end = length
    while end:
        end, token = backpointers[end]
        if token != _UNKNOWN or tokens[-1:] != [_UNKNOWN]:
            tokens.append(token)
    return tokens[::-1]
