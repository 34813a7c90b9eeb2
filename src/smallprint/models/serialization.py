"""The model file format: one safetensors file of named parts, with JSON metadata and a checksum."""

import json
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import numpy as np
import safetensors.numpy
from safetensors import SafetensorError, safe_open
from xxhash import xxh3_64

from smallprint.encoder.types import Weights
from smallprint.errors import ModelError
from smallprint.utils.files import write_atomically

SHIPPED_MODEL_DIRECTORY = Path(__file__).parent.parent / "weights"


class ModelFile:
    def __init__(self, path: Path) -> None:
        self._tensors = safe_open(path, "np")
        self.metadata: dict[str, Any] = json.loads(self._tensors.metadata()["smallprint"])
        checksum = self.metadata.pop("checksum", None)  # Earlier releases wrote none.
        if checksum and checksum != _compute_checksum(self.read_parts(), self.metadata):
            raise ValueError("the file is damaged; copy or train it again")

    def read_part(self, prefix: str) -> Weights:
        names = [name for name in self._tensors.offset_keys() if name.startswith(f"{prefix}.")]
        return {name.removeprefix(f"{prefix}."): self._tensors.get_tensor(name) for name in names}

    def read_parts(self) -> dict[str, Weights]:
        return {
            name: self.read_part(name) for name in {key.split(".")[0] for key in self._tensors.offset_keys()}
        }


@contextmanager
def open_model_file(path: Path, error_message: str) -> Iterator[ModelFile]:
    """Open `path`. If it is missing, corrupt or malformed, raise `ModelError` with `error_message` and the
    cause.
    """
    try:
        yield ModelFile(path)
    except (OSError, SafetensorError, KeyError, TypeError, ValueError) as error:
        raise ModelError(f"{error_message} ({error}).") from error


def serialize_parts(parts: Mapping[str, Weights], metadata: Mapping[str, Any] | None = None) -> bytes:
    return safetensors.numpy.save(
        _flatten_parts(parts), {"smallprint": json.dumps(metadata)} if metadata else None
    )


def save_parts(path: Path, parts: Mapping[str, Weights], metadata: Mapping[str, Any]) -> None:
    with write_atomically(path) as temporary_path:
        temporary_path.write_bytes(
            serialize_parts(parts, {**metadata, "checksum": _compute_checksum(parts, metadata)})
        )


def _compute_checksum(parts: Mapping[str, Weights], metadata: Mapping[str, Any]) -> str:
    """Hash the tensors and `metadata`. Corrupt weights would otherwise load and give wrong
    results silently.
    """
    digest = xxh3_64(json.dumps(metadata).encode())
    for name, array in sorted(_flatten_parts(parts).items()):
        digest.update(f"{name} {array.dtype} {array.shape}".encode())
        digest.update(array.tobytes())
    return digest.hexdigest()


def _flatten_parts(parts: Mapping[str, Weights]) -> Weights:
    return {
        f"{prefix}.{name}": np.ascontiguousarray(array)
        for prefix, part in parts.items()
        for name, array in part.items()
    }
