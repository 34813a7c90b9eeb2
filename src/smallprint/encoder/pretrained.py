"""The pretrained encoder's files, from the Hugging Face hub or from a local directory."""

import hashlib
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np
from safetensors import SafetensorError, safe_open

from smallprint.encoder.download import DownloadError, fetch_file, has_checksum
from smallprint.encoder.types import Floats, Weights
from smallprint.errors import ModelError

WEIGHTS, TOKENIZER = "model.safetensors", "tokenizer.json"


@dataclass(frozen=True, kw_only=True)
class EncoderIdentity:
    name: str
    revision: str
    """The commit of the hub repository."""
    checksums: dict[str, str] = field(hash=False)
    """The SHA-256 of each file at `revision`."""
    fingerprint: str
    """A hash of one tensor, which identifies the encoder in a directory without reading all its weights."""
    markers: tuple[int, int]
    """The tokens that open and close a sentence."""
    dense: str | None = None
    """The file of a dense layer over the first token. Without one, a vector is the mean of all tokens."""

    @property
    def offline_instructions(self) -> str:
        files = " and ".join(self.checksums)
        return (
            f"On a machine with a connection, save {files} from "
            f"https://huggingface.co/{self.name}/tree/{self.revision} in one directory. "
            "Copy it here, and name it with --encoder DIR or in SMALLPRINT_ENCODER."
        )


MINILM = EncoderIdentity(
    name="sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2",
    revision="e8f8c211226b894fcb81acc59f3b34ba3efd5f42",
    checksums={
        WEIGHTS: "eaa086f0ffee582aeb45b36e34cdd1fe2d6de2bef61f8a559a1bbc9bd955917b",
        TOKENIZER: "2c3387be76557bd40970cec13153b3bbf80407865484b209e655e5e4729076b8",
    },
    fingerprint="228e5c3e99a74485",
    markers=(0, 2),
)
LABSE = EncoderIdentity(
    name="sentence-transformers/LaBSE",
    revision="836121a0533e5664b21c7aacc5d22951f2b8b25b",
    checksums={
        WEIGHTS: "77d8e1f2dbab6eb5d3c261ce9d3dbf1e3c69e02938c95f934f94f42c22dfa31f",
        TOKENIZER: "d09046654dc5151fc313613f16768b6ecc1e5e3bddbc9c8aca209a5f23fe3cd3",
        "2_Dense/model.safetensors": "f866c945fa2147ce4940c8ead0b4b20af4217e0f4664bd35f41c2a0967c4fe77",
    },
    fingerprint="fd170237a77add76",
    markers=(101, 102),
    dense="2_Dense/model.safetensors",
)
ENCODERS_BY_NAME = {identity.name: identity for identity in (MINILM, LABSE)}

_LAYER_PARTS = {
    "mix": "attention.output.dense",
    "mix_norm": "attention.output.LayerNorm",
    "expand": "intermediate.dense",
    "reduce": "output.dense",
    "reduce_norm": "output.LayerNorm",
}


class PretrainedFiles:
    """Each file is fetched, and its checksum verified, when it is first needed."""

    def __init__(self, source: EncoderIdentity | Path) -> None:
        self._source = source
        self.identity = source if isinstance(source, EncoderIdentity) else _identify_encoder(source)

    @cached_property
    def tokenizer_file(self) -> Path:
        return self.get_file(TOKENIZER)

    @cached_property
    def _tensors(self) -> Any:
        return safe_open(self.get_file(WEIGHTS), "np")

    def get_file(self, name: str) -> Path:
        identity = self.identity
        checksum = identity.checksums[name]
        if isinstance(self._source, Path):
            if not has_checksum(path := _require_file(self._source, name, identity), checksum):
                raise ModelError(
                    f"{path} is damaged: its SHA-256 is not {checksum}. {identity.offline_instructions}"
                )
            return path
        try:
            return fetch_file(identity.name, identity.revision, name, checksum)
        except DownloadError as error:
            raise ModelError(
                f"The encoder could not be downloaded ({error}). Run the command again to resume. "
                f"{identity.offline_instructions}"
            ) from error

    def read_tensor(self, name: str) -> Floats:
        return np.asarray(self._tensors.get_tensor(name), np.float32)

    def read_token_table(self) -> tuple[tuple[int, ...], Iterator[Floats]]:
        """Return the table's shape, and its rows in chunks, since it is most of the file."""
        table = self._tensors.get_slice("embeddings.word_embeddings.weight")
        rows, width = table.get_shape()
        return (rows, width), (table[row : min(row + 8192, rows)] for row in range(0, rows, 8192))

    def read_layer(self, index: int) -> Weights:
        """Return transformer layer `index`, with query, key and value as one matrix."""
        prefix = f"encoder.layer.{index}"
        layer = {}
        for kind in ("weight", "bias"):
            parts = [
                self.read_tensor(f"{prefix}.attention.self.{part}.{kind}")
                for part in ("query", "key", "value")
            ]
            layer[f"attend.{kind}"] = np.concatenate(parts)
            for name, source_name in _LAYER_PARTS.items():
                layer[f"{name}.{kind}"] = self.read_tensor(f"{prefix}.{source_name}.{kind}")
            if index == 0:
                layer[f"input_norm.{kind}"] = self.read_tensor(f"embeddings.LayerNorm.{kind}")
        return layer


def _require_file(directory: Path, name: str, identity: EncoderIdentity) -> Path:
    if not (directory / name).is_file():
        raise ModelError(f"There is no {name} in {directory}. {identity.offline_instructions}")
    return directory / name


def _identify_encoder(directory: Path) -> EncoderIdentity:
    try:
        _require_file(directory, TOKENIZER, MINILM)
        tensors = safe_open(path := _require_file(directory, WEIGHTS, MINILM), "np")
        tensor = tensors.get_tensor("encoder.layer.5.output.LayerNorm.weight")
    except (OSError, SafetensorError) as error:
        raise ModelError(
            f"The encoder's files cannot be read ({error}). {MINILM.offline_instructions}"
        ) from error
    digest = hashlib.sha256(tensor.astype("<f2").tobytes()).hexdigest()
    for identity in ENCODERS_BY_NAME.values():
        if digest.startswith(identity.fingerprint):
            return identity
    raise ModelError(f"{path} is not an encoder that smallprint knows. {MINILM.offline_instructions}")
