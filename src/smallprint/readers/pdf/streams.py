"""Rejects decompression bombs. PDFium has no such limit, and cannot be interrupted."""

import re
import zlib
from collections.abc import Iterator
from contextlib import suppress

from smallprint.errors import ReadError

MAX_STREAM_BYTES = 50_000_000
MAX_UNPACKED_BYTES = 500_000_000

_STREAM_START = re.compile(rb">>\s*stream\r?\n")
_IMAGE = re.compile(rb"/Subtype\s*/Image\b")


def check_streams(data: bytes, total: int = 0) -> int:
    """Return `total` plus the decompressed size of `data`. Raise `ReadError` beyond the limits."""
    for dictionary, stream in _iterate_streams(data):
        if _IMAGE.search(dictionary):  # Limited by its pixels.
            continue
        with suppress(zlib.error):  # It is encrypted, or packed in another way.
            for _ in range(dictionary.count(b"/FlateDecode")):
                stream = zlib.decompressobj().decompress(stream, MAX_STREAM_BYTES + 1)
                total += len(stream)
                if len(stream) > MAX_STREAM_BYTES or total > MAX_UNPACKED_BYTES:
                    raise ReadError(
                        f"Without its pictures, the PDF unpacks to more than {MAX_UNPACKED_BYTES // 10**6} "
                        f"MB, or {MAX_STREAM_BYTES // 10**6} MB in one piece. Export only the pages of text."
                    )
    return total


def _iterate_streams(data: bytes) -> Iterator[tuple[bytes, bytes]]:
    offset = 0
    while (start := _STREAM_START.search(data, offset)) and (end := data.find(b"endstream", start.end())) > 0:
        yield data[offset : start.start()].rpartition(b"endobj")[2], data[start.end() : end]
        offset = end
