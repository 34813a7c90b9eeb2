"""The on-disk cache of files that are derived from downloaded or packaged models."""

import os
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from hashlib import file_digest
from pathlib import Path
from typing import Any

from platformdirs import user_cache_path
from xxhash import xxh3_64

from smallprint.errors import ModelError
from smallprint.utils.files import write_atomically

_CACHE_VERSION = "1"
"""Changes whenever a cached file's content would."""


def load_cached[Loaded](
    name: str, create: Callable[[Path], object], load: Callable[[Path], Loaded], *, check: bool = True
) -> Loaded:
    """Load the cached file `name`, creating it first if it is missing or damaged. `check` verifies its
    checksum.
    """
    path = _get_cache_path(name)
    with suppress(Exception):  # Each library has its own errors for a file that is absent or cut short.
        if not check or _is_intact(path):
            return load(path)
    with _translate_write_errors(path):
        _create_under_lock(path, create)
    return load(path)


def delete_cached(name: str) -> None:
    with _translate_write_errors(path := _get_cache_path(name)):
        path.unlink(missing_ok=True)


def _get_cache_path(name: str) -> Path:
    root = os.environ.get("SMALLPRINT_CACHE") or user_cache_path("smallprint", appauthor=False)
    return Path(root, _CACHE_VERSION, name)


@contextmanager
def _translate_write_errors(path: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise ModelError(
            f"The encoder could not be prepared in {path.parent} ({error.strerror or error}). "
            "Free disk space there, or name another directory in SMALLPRINT_CACHE."
        ) from error


def _create_under_lock(path: Path, create: Callable[[Path], object]) -> None:
    from filelock import FileLock

    path.parent.mkdir(parents=True, exist_ok=True)
    is_damaged = path.exists()
    with FileLock(f"{path}.lock"):
        if is_damaged or not path.exists():
            # One fixed name, under the lock: the next run overwrites what a killed run left.
            temporary_path = path.with_name(f"draft-{path.name}")
            try:
                create(temporary_path)
                _save_checksum(path, _compute_checksum(temporary_path))
                temporary_path.replace(path)
            finally:
                temporary_path.unlink(missing_ok=True)


def _is_intact(path: Path) -> bool:
    """Verify the checksum: corrupted weights would load, and silently give wrong results."""
    checksum = _compute_checksum(path)
    with suppress(FileNotFoundError):
        return Path(f"{path}.xxh3").read_bytes() == checksum
    with suppress(OSError):  # An earlier release made it, and its source may since have been deleted.
        _save_checksum(path, checksum)
    return True


def _save_checksum(path: Path, checksum: bytes) -> None:
    with write_atomically(Path(f"{path}.xxh3")) as temporary_path:
        temporary_path.write_bytes(checksum)


def _compute_checksum(path: Path) -> bytes:
    digest: Any = xxh3_64
    with path.open("rb") as file:
        return str(file_digest(file, digest).hexdigest()).encode()
