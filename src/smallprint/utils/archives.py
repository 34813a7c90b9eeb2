"""ZIP archives, decompressed in memory within size limits."""

import io
import zipfile
import zlib
from typing import BinaryIO

_ZIP_ERRORS = (zipfile.BadZipFile, zlib.error, EOFError, NotImplementedError, OSError, ValueError)
# `zipfile` decompresses the other methods without a limit on the output size.
_BOUNDED_METHODS = (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED)


class ArchiveError(Exception):
    """The archive or a member is corrupt. Callers translate it into a `ReadError` for their format."""


class EncryptedMemberError(ArchiveError):
    pass


class CompressionMethodError(ArchiveError):
    pass


def open_archive(source: bytes | BinaryIO) -> zipfile.ZipFile:
    try:
        return zipfile.ZipFile(io.BytesIO(source) if isinstance(source, bytes) else source)
    except _ZIP_ERRORS as error:
        raise ArchiveError(error) from error


def read_member(archive: zipfile.ZipFile, member: zipfile.ZipInfo, max_size: int | None = None) -> bytes:
    """Return at most `member.file_size` bytes, so that callers can enforce limits on the declared sizes.

    Longer content is truncated to `max_size` bytes, if given.
    """
    if member.flag_bits & 1:
        raise EncryptedMemberError(member.filename)
    if member.compress_type not in _BOUNDED_METHODS:
        raise CompressionMethodError(member.filename)
    size = member.file_size + 1 if max_size is None else max_size
    try:
        with archive.open(member) as file:
            return file.read(size)  # Without a size, it would decompress before truncating.
    except _ZIP_ERRORS as error:
        raise ArchiveError(error) from error
