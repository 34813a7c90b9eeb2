"""In-memory files and atomic writes."""

import os
import re
import stat
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path, PurePath

from smallprint.errors import NoTextError, ReadError


@dataclass(frozen=True, slots=True)
class MemoryFile:
    """A file's name and bytes. It is not path-like, so that its name can never be opened by mistake."""

    name: str
    data: bytes = field(repr=False)
    linked_files: dict[str, bytes] = field(default_factory=dict, repr=False, hash=False)
    """For a page that was loaded from a path, the frames and style sheets saved beside it."""

    @property
    def suffix(self) -> str:
        return PurePath(self.name).suffix

    def __str__(self) -> str:
        return self.name


File = Path | MemoryFile
AnyPath = str | os.PathLike[str]
AnyFile = AnyPath | MemoryFile


def as_file(file: AnyFile) -> File:
    return file if isinstance(file, MemoryFile) else Path(file)


def get_file_name(path: str) -> str:
    """Return `path` without its directory, on any system: a directory may name a client."""
    return re.split(r"[/\\]", path.rstrip("/\\"))[-1] or path


@contextmanager
def write_atomically(path: Path) -> Iterator[Path]:
    """Yield a temporary path beside `path`, which replaces `path` if the block succeeds."""
    if path.exists() and not path.is_file():  # A pipe or a device, such as /dev/null, must not be replaced.
        yield path
        return
    path = path.resolve()
    temporary_path = path.with_name(f".{path.name}.{os.getpid()}.part")
    try:
        temporary_path.unlink(missing_ok=True)
        # An existing output may be private, so the temporary file is private until it is complete.
        temporary_path.touch(0o600 if path.exists() else 0o666)
        yield temporary_path
        if path.exists():
            copy_permissions(path, temporary_path)
        temporary_path.replace(path)
    except OSError as error:
        if error.errno and error.filename in (
            None,
            temporary_path,
            str(temporary_path),
        ):  # Name the user's path.
            error.filename = str(path)
        raise
    finally:
        temporary_path.unlink(missing_ok=True)


def copy_permissions(source: Path, target: Path) -> None:
    """Give `target` the group and mode of `source`. If the group cannot be set, it gets no access."""
    status = source.stat()
    mode = stat.S_IMODE(status.st_mode)
    if target.stat().st_gid != status.st_gid:  # Always equal on Windows, which has no `os.chown`.
        try:
            os.chown(target, -1, status.st_gid)
        except OSError:
            mode &= ~stat.S_IRWXG
    target.chmod(mode)


@contextmanager
def prefix_errors_with_path(path: File) -> Iterator[None]:
    """Prefix read errors with `path`, for operations that read several files."""
    try:
        yield
    except NoTextError as error:
        raise NoTextError(f"{path}: {error.args[0]}") from error
    except ReadError as error:
        raise ReadError(f"{path}: {error}") from error
