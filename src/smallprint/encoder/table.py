"""The memory-mapped token embeddings. Only the rows in use are read, so only those are verified."""

from collections.abc import Callable, Collection
from contextlib import suppress
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from smallprint.encoder.pretrained import PretrainedFiles
from smallprint.utils.cache import delete_cached, load_cached


class TokenTable:
    rows: NDArray[np.float16]
    _checksums: NDArray[np.uint32]

    def __init__(self, prefix: str, pretrained: Callable[[], PretrainedFiles]) -> None:
        self._name, self._checksums_name = f"{prefix}-tokens.npy", f"{prefix}-token-sums.npy"
        self._pretrained = pretrained
        self._load_table()

    def verify_rows(self, tokens: Collection[int]) -> None:
        """Rebuild the table if the row of any of `tokens` is damaged."""
        used = list(tokens)
        with suppress(IndexError, ValueError):  # The damage may be to the table's shape.
            if np.array_equal(_compute_row_checksums(self.rows[used]), self._checksums[used]):
                return
        self.rows = np.array(self.rows)  # Windows cannot delete a file that is mapped.
        delete_cached(self._name)
        delete_cached(self._checksums_name)
        self._load_table()

    def _load_table(self) -> None:
        self.rows = np.asarray(
            load_cached(self._name, self._save_table, lambda path: np.load(path, "r"), check=False)
        )
        self._checksums = load_cached(
            self._checksums_name, lambda path: np.save(path, _compute_row_checksums(self.rows)), np.load
        )

    def _save_table(self, path: Path) -> None:
        shape, chunks = self._pretrained().read_token_table()
        with path.open("wb") as file:
            np.lib.format.write_array_header_1_0(
                file, {"descr": "<f2", "fortran_order": False, "shape": shape}
            )
            for chunk in chunks:
                file.write(chunk.astype("<f2").tobytes())


def _compute_row_checksums(rows: NDArray[Any]) -> NDArray[np.uint32]:
    return np.asarray(rows.view("<u4").sum(axis=1, dtype=np.uint32))
