"""The manifest: `corpora.toml`, and a table of files and digests for each corpus."""

import csv
import hashlib
import re
import tomllib
from dataclasses import dataclass
from pathlib import Path, PurePosixPath

from smallprint.errors import ReadError

_REPOSITORY = re.compile(r"\w[\w.-]*/\w[\w.-]*")
_COMMIT = re.compile(r"[0-9a-f]{7,40}|HEAD")
_RELATIVE_PATH = re.compile(r"[^./\\:][^/\\:]*(?:/[^./\\:][^/\\:]*)*")


@dataclass(frozen=True, slots=True)
class RepositorySource:
    repository: str
    commit: str
    """`HEAD` where none is known: then only the digests pin the files."""
    licence: str


@dataclass(frozen=True, slots=True)
class ManifestFile:
    name: str
    """The path within the corpus's directory."""
    sha256: str
    blob: str
    """A prefix of the git blob id, which locates the file before anything is downloaded."""
    source: RepositorySource | None = None
    """None if it may be in any source of its corpus."""
    path: str = ""
    """In the repository, where known."""

    @property
    def upstream_name(self) -> str:
        return PurePosixPath(self.path or self.name).name

    def is_present_in(self, directory: Path) -> bool:
        path = directory / self.name
        return path.is_file() and hashlib.sha256(path.read_bytes()).hexdigest() == self.sha256


@dataclass(frozen=True, slots=True)
class CorpusManifest:
    directory: str
    credit: str
    for_weights: bool
    """Whether a build of the shipped weights reads it."""
    sources: tuple[RepositorySource, ...]
    files: tuple[ManifestFile, ...]


def read_corpora(directory: Path) -> list[CorpusManifest]:
    path = directory / "corpora.toml"
    try:
        manifest = tomllib.loads(path.read_text("utf-8-sig"))
        licences, corpora = manifest["licences"], []
        for name, entry in manifest["corpora"].items():
            sources = [
                _parse_source(key, commit, licences) for key, commit in entry.get("commits", {}).items()
            ]
            files = _read_file_table(
                directory / f"{_validate_relative_path(name).replace('/', '-')}.tsv", licences
            )
            sources += [file.source for file in files if file.source]
            unique = tuple(dict.fromkeys(sources))
            corpora.append(CorpusManifest(name, entry["credit"], entry.get("weights", False), unique, files))
    except KeyError as error:
        raise ReadError(f"{path} has no entry for {error}.") from None
    except ValueError as error:
        raise ReadError(f"{path}: {error}.") from None
    return corpora


def _read_file_table(path: Path, licences: dict[str, str]) -> tuple[ManifestFile, ...]:
    files = []
    with path.open(encoding="utf-8-sig", newline="") as table:
        rows = csv.DictReader(table, delimiter="\t", quoting=csv.QUOTE_NONE, restval="")
        try:
            for row in rows:
                source = (
                    _parse_source(row["repository"], row["commit"], licences) if "repository" in row else None
                )
                files.append(
                    ManifestFile(
                        _validate_relative_path(row["file"]),
                        row["sha256"],
                        row["blob"],
                        source,
                        row.get("path", ""),
                    )
                )
        except KeyError as error:
            raise ReadError(f"{path}, line {rows.line_num}: the column {error} is missing.") from None
        except ValueError as error:
            raise ReadError(f"{path}, line {rows.line_num}: {error}.") from None
    if not files:
        raise ReadError(f"{path} lists no files.")
    return tuple(files)


def _parse_source(repository: str, commit: str, licences: dict[str, str]) -> RepositorySource:
    if not (_REPOSITORY.fullmatch(repository) and _COMMIT.fullmatch(commit)):
        raise ValueError(f"{repository!r} at {commit!r} is not OWNER/NAME at a commit")
    if repository not in licences:
        raise ValueError(f"no licence is listed for {repository}")
    return RepositorySource(repository, commit, licences[repository])


def _validate_relative_path(name: str) -> str:
    if not _RELATIVE_PATH.fullmatch(name):
        raise ValueError(f"{name!r} is not a path inside the directory")
    return name
