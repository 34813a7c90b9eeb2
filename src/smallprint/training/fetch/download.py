"""Fetches a corpus atomically: its verified files are staged in a hidden directory until all are there."""

import shutil
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from tempfile import TemporaryDirectory

from filelock import FileLock, Timeout

from smallprint.training.fetch.manifest import CorpusManifest, ManifestFile, RepositorySource
from smallprint.training.fetch.repository import FetchError, Repository, find_files, require_git

GITHUB = "https://github.com"

_STAGING_DIRECTORY = ".fetching"
_MAX_LISTED = 5


def fetch_corpus(
    corpus: CorpusManifest, data_directory: Path, base: str, on_start: Callable[[RepositorySource], None]
) -> None:
    """Write `corpus` under `data_directory`, from `base/OWNER/NAME`. An existing directory is
    only verified.
    """
    directory = data_directory / corpus.directory
    if directory.exists():
        if mismatched := [file for file in corpus.files if not file.is_present_in(directory)]:
            raise FetchError(
                f"{directory} exists, but differs in {_format_file_names(mismatched)}. "
                "Move it away to fetch it anew."
            )
        return
    require_git()
    staging_directory = data_directory / _STAGING_DIRECTORY / corpus.directory.replace("/", "-")
    with _lock_directory(staging_directory):
        files_directory, failures = staging_directory / "files", []
        missing = dict.fromkeys(file for file in corpus.files if not file.is_present_in(files_directory))
        for source in corpus.sources:
            if not (files := [file for file in missing if file.source in (source, None)]):
                continue
            on_start(source)
            try:
                for file, content in _download_files(source, files, base, staging_directory):
                    (files_directory / file.name).parent.mkdir(parents=True, exist_ok=True)
                    (files_directory / file.name).write_bytes(content)
                    del missing[file]
            except FetchError as error:
                failures.append(f"{source.repository} at {source.commit[:7]}: {error}")
        if missing:
            problem = f"Found nothing with the listed digest for {_format_file_names(list(missing))}."
            raise FetchError("\n".join([*failures[:_MAX_LISTED], problem]))
        _remove_unlisted_files(corpus, files_directory)
        directory.parent.mkdir(parents=True, exist_ok=True)
        files_directory.rename(directory)
    shutil.rmtree(staging_directory, ignore_errors=True)
    with suppress(OSError):  # Another corpus is still staged.
        staging_directory.parent.rmdir()


def _download_files(
    source: RepositorySource, files: list[ManifestFile], base: str, directory: Path
) -> Iterator[tuple[ManifestFile, bytes]]:
    # git would not leave files out when it copies from a plain path.
    base = Path(base).resolve().as_uri() if Path(base).is_dir() else base.rstrip("/")
    with TemporaryDirectory(dir=directory, ignore_cleanup_errors=True) as git_directory:
        yield from find_files(
            Repository(f"{base}/{source.repository}", source.commit, Path(git_directory)), files
        )


@contextmanager
def _lock_directory(directory: Path) -> Iterator[None]:
    directory.mkdir(parents=True, exist_ok=True)
    try:
        with FileLock(directory / "lock", timeout=0):
            yield
    except Timeout:
        raise FetchError("Another run is fetching it.") from None


def _remove_unlisted_files(corpus: CorpusManifest, files_directory: Path) -> None:
    """Delete the files that an earlier manifest left behind, since the builds read whole directories."""
    listed = {files_directory / file.name for file in corpus.files}
    for path in [path for path in files_directory.rglob("*") if path.is_file() and path not in listed]:
        path.unlink()


def _format_file_names(files: list[ManifestFile]) -> str:
    more = f" and {len(files) - _MAX_LISTED:,} more" if len(files) > _MAX_LISTED else ""
    return ", ".join(file.name for file in files[:_MAX_LISTED]) + more
