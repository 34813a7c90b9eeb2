"""Reads files by content from one git commit. Nothing is checked out, so links, hooks and filters
are inert.
"""

import hashlib
import os
import shutil
import subprocess
from collections import defaultdict
from collections.abc import Collection, Iterator
from contextlib import suppress
from pathlib import Path, PurePosixPath

from smallprint.errors import SmallprintError
from smallprint.training.fetch.manifest import ManifestFile
from smallprint.utils.archives import ArchiveError, CompressionMethodError, open_archive, read_member

MAX_BYTES = 200_000_000

_GIT_CONFIG = (
    "http.lowSpeedLimit=1000",  # Give up on a stalled download.
    "http.lowSpeedTime=60",
    "fetch.negotiationAlgorithm=noop",  # Otherwise the server assumes that we have the commit's blobs.
    "maintenance.auto=false",
    "gc.auto=0",
)
_FETCH_ARGUMENTS = ("fetch", "--quiet", "--no-tags", "--filter=blob:none", "origin")
_REGULAR_FILE_MODES = (b"100644", b"100755")


class FetchError(SmallprintError):
    """A repository or a file could not be fetched."""


def require_git() -> None:
    if not shutil.which("git"):
        raise FetchError("Fetching needs git, 2.29 or later. Install it and run this again.")


class Repository:
    """A blobless clone: it downloads the tree first, and then only the requested blobs."""

    def __init__(self, url: str, commit: str, directory: Path) -> None:
        self._directory = directory
        self._run_git("init", "--quiet", "--bare", "--template=")
        self._run_git("remote", "add", "--", "origin", url)
        if commit == "HEAD" or len(commit) == 40:
            self._run_git(*_FETCH_ARGUMENTS, "--depth=1", commit)
            commit = "FETCH_HEAD"
        else:  # A server takes no shortened id, so it is looked up in the history.
            self._run_git(*_FETCH_ARGUMENTS)
        entries = (
            entry.split(maxsplit=3) for entry in self._run_git("ls-tree", "-rz", commit).split(b"\0")[:-1]
        )
        self.paths = {
            path.decode(errors="replace"): blob.decode()
            for mode, _, blob, path in entries
            if mode in _REGULAR_FILE_MODES
        }
        """Each plain file's id."""

    def read_blobs(self, blobs: Collection[str]) -> Iterator[bytes]:
        """Yield the contents of `blobs`, skipping any that exceeds `MAX_BYTES`."""
        if not blobs:
            return
        ids = "".join(f"{blob}\n" for blob in blobs).encode()
        self._run_git(*_FETCH_ARGUMENTS, "--stdin", stdin=ids)
        for blob, *_, size in map(
            str.split, self._run_git("cat-file", "--batch-check", stdin=ids).decode().splitlines()
        ):
            if size.isdecimal() and int(size) <= MAX_BYTES:
                yield self._run_git("cat-file", "blob", blob)

    def _run_git(self, *arguments: str, stdin: bytes = b"") -> bytes:
        settings = [word for setting in _GIT_CONFIG for word in ("-c", setting)]
        # GitHub asks for a password when a repository is gone.
        environment = os.environ | {"GIT_TERMINAL_PROMPT": "0", "GCM_INTERACTIVE": "never", "LC_ALL": "C"}
        command = ["git", f"--git-dir={self._directory}", *settings, *arguments]
        process = subprocess.run(command, input=stdin, capture_output=True, env=environment, check=False)
        if process.returncode:
            lines = process.stderr.decode(errors="replace").splitlines()
            cause = next((line for line in lines if line.startswith("fatal:")), " ".join(lines))
            raise FetchError("".join(filter(str.isprintable, cause.removeprefix("fatal: "))))
        return process.stdout


BLOB_DIGITS = 12


def find_files(
    repository: Repository, files: Collection[ManifestFile]
) -> Iterator[tuple[ManifestFile, bytes]]:
    """Yield each of `files` that `repository` holds at any path, with the content that has its SHA-256."""
    pending = defaultdict(list)
    for file in files:
        pending[file.sha256].append(file)
    for content in _iter_candidates(repository, pending):
        for version in _iter_newline_variants(content):
            for file in pending.pop(hashlib.sha256(version).hexdigest(), ()):
                yield file, version
        if not pending:
            return


def _iter_candidates(repository: Repository, pending: dict[str, list[ManifestFile]]) -> Iterator[bytes]:
    """Yield contents, the likeliest first. The caller shrinks `pending`, so later ones are
    seldom downloaded.
    """
    ids = {file.blob for files in pending.values() for file in files}
    matching_blobs = {blob for blob in repository.paths.values() if blob[:BLOB_DIGITS] in ids}
    yield from repository.read_blobs(matching_blobs)
    names = {file.upstream_name for files in pending.values() for file in files}
    named_blobs = {blob for path, blob in repository.paths.items() if PurePosixPath(path).name in names}
    yield from repository.read_blobs(named_blobs - matching_blobs)
    for path, blob in repository.paths.items():
        if path.lower().endswith(".zip"):
            for archive in repository.read_blobs([blob]):
                yield from _read_zip_members(archive, names)


def _read_zip_members(archive: bytes, names: Collection[str]) -> Iterator[bytes]:
    """Yield the members with these `names`, read in memory so that their paths and modes have no effect."""
    remaining_bytes = MAX_BYTES
    with suppress(ArchiveError), open_archive(archive) as opened:
        for member in opened.infolist():
            if member.file_size <= remaining_bytes and PurePosixPath(member.filename).name in names:
                try:
                    data = read_member(opened, member)
                except CompressionMethodError:
                    continue
                remaining_bytes -= member.file_size
                yield data


def _iter_newline_variants(content: bytes) -> Iterator[bytes]:
    """Yield `content` as is, with LF and with CRLF: the digests are of checkouts, which git may convert."""
    yield content
    yield (unix := content.replace(b"\r\n", b"\n"))
    yield unix.replace(b"\n", b"\r\n")
