"""The pretrained encoder: tokenization, token states and sentence vectors."""

import os
import shutil
from collections.abc import Callable, Sequence
from functools import cached_property, lru_cache, partial
from pathlib import Path

import numpy as np
import safetensors.numpy
from tokenizers import Tokenizer

from smallprint.encoder.pretrained import ENCODERS_BY_NAME, MINILM, PretrainedFiles
from smallprint.encoder.runtime import LayerStack, map_parallel
from smallprint.encoder.table import TokenTable
from smallprint.encoder.tokens import split_windows
from smallprint.encoder.types import (
    LAYER_COUNT,
    MAX_SEQUENCE_LENGTH,
    SHARED_LAYER_COUNT,
    Embedder,
    Floats,
    Tokens,
    Weights,
)
from smallprint.encoder.unigram import UnigramTokenizer, save_vocabulary
from smallprint.utils.cache import load_cached

_SHARED_LAYERS, _UPPER_LAYERS = range(SHARED_LAYER_COUNT), range(SHARED_LAYER_COUNT, LAYER_COUNT)


class Encoder:
    def __init__(self, source: str | None = None) -> None:
        """`source` is a known encoder's name on the hub, or a directory with its files."""
        source = source or os.environ.get("SMALLPRINT_ENCODER") or MINILM.name
        self._source = ENCODERS_BY_NAME.get(source) or Path(source)
        self.identity = ENCODERS_BY_NAME.get(source) or self.pretrained.identity
        self._prefix = self.identity.name.rpartition("/")[2]
        self._tokenizer = self._load_tokenizer()
        self._table = TokenTable(self._prefix, lambda: self.pretrained)
        self._positions = self._load_cached("positions.npy", self._save_positions, np.load)
        self._shared_stack = LayerStack.from_cache(
            f"{self._prefix}-{SHARED_LAYER_COUNT}", partial(self._read_layers, _SHARED_LAYERS)
        )
        # Built now though a review does not run them, so that no later run needs a connection.
        LayerStack.build_cache(f"{self._prefix}-{LAYER_COUNT}", self.load_upper_layers)
        self._dense = self._load_dense(self.identity.dense) if self.identity.dense else None

    @cached_property
    def pretrained(self) -> PretrainedFiles:
        return PretrainedFiles(self._source)

    @cached_property
    def _upper_stack(self) -> LayerStack:
        return LayerStack.from_cache(f"{self._prefix}-{LAYER_COUNT}", self.load_upper_layers)

    def tokenize(
        self, texts: Sequence[str], split: Callable[[Tokens], list[Tokens]] = split_windows
    ) -> list[list[Tokens]]:
        """Return each text's windows, as `split` cuts them, with the start and end markers."""
        opening, closing = self.identity.markers
        tokenized = self._tokenizer(texts)
        self._table.verify_rows({opening, closing}.union(*tokenized))
        return [[[opening, *window, closing] for window in split(tokens)] for tokens in tokenized]

    def compute_shared_states(self, window: Tokens) -> Floats:
        return self._shared_stack(self._table.rows[window] + self._positions[: len(window)])

    def embed(self, texts: Sequence[str]) -> Floats:
        """Return a unit vector for each text. Each depends on its text alone."""
        distinct = list(dict.fromkeys(texts))
        embeddings = map_parallel(partial(self._embed_windows, self._upper_stack), self.tokenize(distinct))
        vectors = dict(zip(distinct, embeddings, strict=True))
        return np.array([vectors[text] for text in texts], np.float32).reshape(-1, self._positions.shape[1])

    def load_upper_layers(self) -> list[Weights]:
        """Return the float weights of the upper layers.

        Fine-tuning starts from those of the default encoder. They are cached when its int8 graph is built,
        so that fine-tuning does not need the downloaded files.
        """
        if self.identity is not MINILM:
            return self._read_layers(_UPPER_LAYERS)
        tensors = self._load_cached("upper.safetensors", self._save_upper_layers, safetensors.numpy.load_file)
        return [
            {name.removeprefix(prefix): tensor for name, tensor in tensors.items() if name.startswith(prefix)}
            for prefix in (f"{index}/" for index in _UPPER_LAYERS)
        ]

    def _embed_windows(self, upper: LayerStack, windows: list[Tokens]) -> Floats:
        vector: Floats = np.mean(
            [self._pool_states(upper(self.compute_shared_states(w))) for w in windows], axis=0
        )
        return vector / np.linalg.norm(vector)

    def _pool_states(self, states: Floats) -> Floats:
        if self._dense is None:
            return np.asarray(states.mean(0))
        return np.asarray(np.tanh(self._dense["linear.weight"] @ states[0] + self._dense["linear.bias"]))

    def _load_cached[Loaded](
        self, name: str, create: Callable[[Path], object], load: Callable[[Path], Loaded]
    ) -> Loaded:
        return load_cached(f"{self._prefix}-{name}", create, load)

    def _read_layers(self, indices: range) -> list[Weights]:
        return [self.pretrained.read_layer(index) for index in indices]

    def _save_upper_layers(self, path: Path) -> None:
        tensors = {
            f"{index}/{name}": tensor
            for index in _UPPER_LAYERS
            for name, tensor in self.pretrained.read_layer(index).items()
        }
        path.write_bytes(safetensors.numpy.save(tensors))

    def _load_dense(self, name: str) -> Weights:
        return self._load_cached(
            "dense.safetensors",
            lambda path: shutil.copyfile(self.pretrained.get_file(name), path),
            safetensors.numpy.load_file,
        )

    def _load_tokenizer(self) -> Callable[[Sequence[str]], list[Tokens]]:
        if self.identity is MINILM:
            return self._load_cached(
                "pieces.safetensors",
                lambda path: save_vocabulary(self.pretrained.tokenizer_file, path),
                UnigramTokenizer,
            )
        tokenizer = self._load_cached(
            "tokenizer.json",
            lambda path: shutil.copyfile(self.pretrained.tokenizer_file, path),
            lambda path: Tokenizer.from_file(path).compile(),
        )
        encode_batch = partial(
            tokenizer.encode_batch,
            add_special_tokens=False,
            encode_special_tokens=True,  # "[SEP]" in a user's text is text.
            padding=None,
            truncation=None,
        )
        return lambda texts: [encoding.ids for encoding in encode_batch(texts)]

    def _save_positions(self, path: Path) -> None:
        positions = self.pretrained.read_tensor("embeddings.position_embeddings.weight")[:MAX_SEQUENCE_LENGTH]
        np.save(path, positions + self.pretrained.read_tensor("embeddings.token_type_embeddings.weight")[0])


@lru_cache(maxsize=2)
def load_encoder(source: str | None = None) -> Encoder:
    """Return the process-wide instance for `source`."""
    return Encoder(source)


class CachedEmbedder:
    """Embeds each distinct text once. Create one per job, so that a server retains no text."""

    def __init__(self, encoder: Embedder) -> None:
        self._encoder = encoder
        self._vectors: dict[str, Floats] = {}

    def embed(self, texts: Sequence[str]) -> Floats:
        if missing := [text for text in dict.fromkeys(texts) if text not in self._vectors]:
            self._vectors.update(zip(missing, self._encoder.embed(missing), strict=True))
        return np.array([self._vectors[text] for text in texts])
