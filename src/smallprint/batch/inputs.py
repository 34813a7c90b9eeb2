"""The bytes of a file that a user named, where `-` is standard input."""

import sys
from hashlib import sha256
from pathlib import Path

from smallprint.errors import ReadError
from smallprint.pipeline.results import Review
from smallprint.readers import MAX_BYTES, load_bytes
from smallprint.readers.linked_files import load_linked_files
from smallprint.utils.files import MemoryFile

_STANDARD_INPUT = Path("-")


def get_input_name(path: Path) -> str:
    return "<stdin>" if path == _STANDARD_INPUT else str(path)


def load_input(path: Path) -> MemoryFile:
    if path == _STANDARD_INPUT:
        return MemoryFile(get_input_name(path), sys.stdin.buffer.read(MAX_BYTES + 1))
    data = load_bytes(path)
    return MemoryFile(get_input_name(path), data, load_linked_files(path, data))


def load_original(review: Review) -> bytes | None:
    """Return the bytes that were reviewed, or None if they came from a pipe."""
    if not Path(review.source).is_file():
        return None
    data = load_bytes(Path(review.source))
    if sha256(data).hexdigest() != review.sha256:
        raise ReadError("The file changed while it was being reviewed.")
    return data
