"""Directory scanning that accounts for every file: as an input, as an error, or as skipped with a reason."""

import os
import re
from collections.abc import Collection, Iterator
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from smallprint.errors import ReadError
from smallprint.readers import SUFFIXES, load_bytes
from smallprint.readers.linked_files import load_linked_files
from smallprint.readers.report_detection import is_report

_DOCUMENT_SUFFIXES = SUFFIXES | {
    *(".doc", ".docm", ".eml", ".epub", ".mht", ".mhtml", ".msg", ".odt", ".pages", ".rtf", ".text", ".zip")
}
# Metadata of operating systems and version control, editors' lock files, and unfinished outputs.
_METADATA_NAME = re.compile(
    r"\.DS_Store|\._.*|__MACOSX|Icon\r|\.localized|\.Spotlight-V100|\.fseventsd|\.Trash(?:es|-\d+)?|\.directory"
    r"|(?:eh)?thumbs\.db|desktop\.ini|\$RECYCLE\.BIN|System Volume Information|.*:Zone\.Identifier"
    r"|\.git(?:ignore|attributes|keep)?|\.hg|\.svn|~\$.*|~WRL\d+\.tmp|\.~lock\..*#|\.#.*|\..+\.part",
    re.I,
)
# Browsers localise the suffix of the directory that holds a saved page's resources.
_RESOURCE_DIRECTORY = re.compile(
    r"(.+)(?:[_.]files|-Dateien|-filer|_(?:fichiers|file|pliki|archivos|bestanden|arquivos|ficheiros|soubory"
    r"|elemei|tiedostot|datoteke|fails|failid|bylos|fitxers|dosyalar))"
)


class DirectoryEntry(NamedTuple):
    path: Path
    error: str | None = None
    """Set if `path` is known to be unreadable. It must be reported as a failure."""
    skip_reason: str | None = None
    """Set if `path` is no input."""

    @property
    def is_input(self) -> bool:
        return not (self.error or self.skip_reason)


def scan_directory(directory: Path, excluded: Collection[Path] = ()) -> Iterator[DirectoryEntry]:
    """Yield an entry for each file at any depth, unordered, except metadata and `excluded` directories."""
    return _scan_recursively(directory, directory.resolve(), {path.resolve() for path in excluded})


def list_directory(directory: Path) -> list[DirectoryEntry]:
    """Return the entries of `directory`, sorted by path. Raise `ReadError` if none is an input."""
    entries = sorted(scan_directory(directory))
    if all(entry.skip_reason for entry in entries):
        raise create_no_input_error(directory, next(iter(entries), None))
    return entries


def create_no_input_error(directory: Path, skipped: DirectoryEntry | None) -> ReadError:
    example = f" Skipped {skipped.path}: {skipped.skip_reason}" if skipped else ""
    return ReadError(f"{directory} holds no file to read.{example}")


def _scan_recursively(directory: Path, root: Path, excluded: Collection[Path]) -> Iterator[DirectoryEntry]:
    if directory.resolve() in excluded:
        return
    try:
        page = _find_saved_page(directory)
        linked_paths, resource_count = _find_linked_paths(page), 0
        with os.scandir(directory) as children:
            for child in children:
                path = directory / child.name
                if _METADATA_NAME.fullmatch(child.name):
                    continue
                if not child.is_dir(follow_symlinks=False):
                    if page and _is_page_resource(path, linked_paths):
                        resource_count += 1
                    else:
                        yield _classify_file(path, root)
                elif path.suffix == ".unfinished" and os.path.exists(path / "reviews.sqlite"):  # noqa: PTH110
                    if path.resolve() not in excluded:
                        yield DirectoryEntry(path, skip_reason="It is the journal of an interrupted batch.")
                else:
                    yield from _scan_recursively(path, root, excluded)
        if page and resource_count:
            reason = f"{resource_count:,} file(s) in it are resources of the saved page {page.name}."
            yield DirectoryEntry(directory, skip_reason=reason)
    except OSError as error:
        yield DirectoryEntry(directory, f"The folder could not be searched: {error.strerror}.")


def _classify_file(path: Path, root: Path) -> DirectoryEntry:
    if path.is_dir():
        if path.resolve().is_relative_to(root):
            return DirectoryEntry(path, skip_reason="It links to a directory that is scanned anyway.")
        return DirectoryEntry(path, "This is a link to a directory. Name it as an argument to follow it.")
    if path.name.startswith(".") and path.suffix.lower() not in _DOCUMENT_SUFFIXES:
        # Configuration such as .env must not be copied into a report.
        return DirectoryEntry(path, skip_reason="It is a hidden file without a document suffix.")
    if path.exists() and not path.is_file():
        return DirectoryEntry(path, "This is a pipe or a device, not a file.")
    if _is_standard_output(path) or is_report(path):
        return DirectoryEntry(path, skip_reason="It is a smallprint report.")
    return DirectoryEntry(path)


def _is_standard_output(path: Path) -> bool:
    """Return whether `path` is the target of a shell redirection, which is still empty during the scan."""
    with suppress(OSError):
        return os.path.samestat(path.stat(), os.fstat(1))
    return False


def _find_saved_page(directory: Path) -> Path | None:
    """Return `terms.html` for `terms_files`, if it exists."""
    match = _RESOURCE_DIRECTORY.fullmatch(directory.name)
    pages = (directory.with_name(match[1] + suffix) for suffix in (".html", ".htm", ".xhtml") if match)
    return next(filter(Path.is_file, pages), None)


def _find_linked_paths(page: Path | None) -> set[Path]:
    with suppress(ReadError):  # The page's own entry reports the error.
        if page:
            return {page.parent / name for name in load_linked_files(page, load_bytes(page))}
    return set()


def _is_page_resource(path: Path, linked_paths: Collection[Path]) -> bool:
    """Return whether `path` is a style, script, image or the like, or a frame that is read with its page."""
    return path in linked_paths or path.suffix.lower() not in _DOCUMENT_SUFFIXES
