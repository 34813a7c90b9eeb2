"""On-disk caches of vectors, for accuracy benchmarks. Never use them for timing."""

import sqlite3
from collections.abc import Callable, Sequence
from contextlib import closing
from pathlib import Path

import numpy as np

from smallprint.encoder.encoder import Encoder
from smallprint.encoder.types import Floats
from smallprint.models.detector import EncodedPassages, EncodingCache

RUNS_DIRECTORY = Path(__file__).parent.parent / "runs"


class DiskCachedEncoder(Encoder):
    def embed(self, texts: Sequence[str]) -> Floats:
        if not texts:
            return super().embed(texts)
        return _load_or_compute(self.identity.fingerprint, texts, super().embed, np.float32)


class DiskEncodingCache(EncodingCache):
    """An `EncodingCache` on disk. It stores only `states`, so it suits detectors without a base model."""

    def encode_passages(self, passages: Sequence[str]) -> EncodedPassages:
        def encode(missing: Sequence[str]) -> Floats:
            return EncodingCache(self.encoder).encode_passages(missing).states

        states = _load_or_compute(f"{self.encoder.identity.fingerprint}-states", passages, encode, np.float16)
        return EncodedPassages(passages, states, states[:, :0])


def _load_or_compute(
    name: str, texts: Sequence[str], compute: Callable[[Sequence[str]], Floats], dtype: type
) -> Floats:
    """Return a vector for each of `texts` from the database `name`, calling `compute` for cache misses."""
    RUNS_DIRECTORY.mkdir(exist_ok=True)
    with closing(sqlite3.connect(RUNS_DIRECTORY / f"{name}.sqlite", timeout=60)) as connection, connection:
        connection.execute("CREATE TABLE IF NOT EXISTS vectors (text TEXT PRIMARY KEY, vector BLOB)")
        query = "SELECT text, vector FROM vectors WHERE text = ?"
        cached = dict(row for text in set(texts) for row in connection.execute(query, (text,)))
        if missing := [text for text in dict.fromkeys(texts) if text not in cached]:
            computed = {
                text: row.tobytes() for text, row in zip(missing, compute(missing).astype(dtype), strict=True)
            }
            connection.executemany("INSERT OR IGNORE INTO vectors VALUES (?, ?)", computed.items())
            cached |= computed
    return np.array([np.frombuffer(cached[text], dtype) for text in texts], np.float32)
