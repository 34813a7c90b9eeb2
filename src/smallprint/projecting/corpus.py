"""Pairing the files of source, target, tag and translation directories by name."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import chain
from pathlib import Path

from smallprint.errors import Failure, ReadError
from smallprint.readers import SUFFIXES
from smallprint.readers.directories import DirectoryEntry, list_directory

_TEXT_SUFFIXES = SUFFIXES | {".xml"}
_TAG_SUFFIXES = frozenset({".txt", ".tags"})


@dataclass(frozen=True, slots=True)
class FilePair:
    name: str
    """The path relative to each directory, without the suffix."""
    source: Path
    target: Path
    tags: Path | None = None
    translation: Path | None = None


def pair_files(
    source: Path, target: Path, *, tags: Path | None = None, translation: Path | None = None
) -> Iterator[FilePair | Failure | DirectoryEntry]:
    """Pair files by name. A name that a directory lacks, or has twice, gives a `Failure`.

    Skipped files are yielded as their `DirectoryEntry`.
    """
    directories = {"source": source, "target": target, "tags": tags, "translation": translation}
    entries = {
        directory: _list_entries(directory) for directory in dict.fromkeys(directories.values()) if directory
    }
    for entry in chain.from_iterable(entries.values()):
        if entry.error:
            yield Failure(source=str(entry.path), error=f"{entry.path}: {entry.error}")
        elif entry.skip_reason:
            yield entry
    files_by_role = {
        role: _group_by_name(directory, entries[directory], role)
        for role, directory in directories.items()
        if directory
    }
    if tags == source:  # Sentence files and line files share a directory.
        files_by_role["tags"] = {
            name: [file for file in files if file.suffix == ".tags"]
            for name, files in files_by_role["tags"].items()
        }
    for name in sorted({*files_by_role["source"], *files_by_role["target"]}):
        matches = {role: files.get(name, []) for role, files in files_by_role.items()}
        if role := next((role for role, files in matches.items() if len(files) != 1), None):
            problem = (
                f"several files ({', '.join(file.name for file in matches[role])})"
                if matches[role]
                else "no file"
            )
            first_path = (matches["source"] or matches["target"])[0]
            yield Failure(
                source=str(first_path),
                error=f"{first_path}: skipped: {directories[role]} has {problem} of that name.",
            )
        else:
            yield FilePair(name, **{role: files[0] for role, files in matches.items()})


def _list_entries(directory: Path) -> list[DirectoryEntry]:
    if not directory.is_dir():
        raise ReadError(f"{directory} is not a directory. Name only files, or only directories.")
    return list_directory(directory)


def _group_by_name(directory: Path, entries: list[DirectoryEntry], role: str) -> dict[str, list[Path]]:
    files = defaultdict(list)
    for path in (entry.path for entry in entries if entry.is_input):
        suffix, relative_path = path.suffix.lower(), path.relative_to(directory)
        if suffix in (_TAG_SUFFIXES if role == "tags" else _TEXT_SUFFIXES):
            files[relative_path.with_suffix("").as_posix()].append(path)
        elif (
            suffix not in _TAG_SUFFIXES | _TEXT_SUFFIXES
        ):  # An unknown suffix stays in the name, as `tag` writes it.
            files[relative_path.as_posix()].append(path)
    return files
