"""Runs a batch: reviews files concurrently, yields the results in order, and reuses those in the journal."""

from collections import Counter, deque
from collections.abc import Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import suppress
from functools import cached_property
from hashlib import sha256
from pathlib import Path
from queue import Empty, SimpleQueue
from threading import Thread
from typing import TYPE_CHECKING, Protocol

from smallprint.batch.inputs import get_input_name, load_input
from smallprint.batch.listing import InputListing
from smallprint.batch.serialization import deserialize_result, serialize_result
from smallprint.batch.settings import BatchSettings
from smallprint.errors import Failure, ReadError
from smallprint.pipeline.results import Review
from smallprint.readers.directories import DirectoryEntry
from smallprint.readers.isolation import BASE_TIMEOUT
from smallprint.utils.files import MemoryFile
from smallprint.utils.worker import create_timeout_error

if TYPE_CHECKING:
    from smallprint.batch.journal import Journal

_BUFFERED_RESULTS_PER_THREAD = 32  # Results that may wait behind a slow file.


class BatchExecutor(Protocol):
    """A `LocalExecutor` or a `ClusterExecutor`."""

    concurrency: int

    def prepare(self, settings: BatchSettings) -> str: ...
    def review(self, settings: BatchSettings, file: MemoryFile) -> Review: ...
    def close(self) -> None: ...


class Batch:
    """Gives a `Review` or a `Failure` for each file, in order. Its length is their number."""

    def __init__(
        self, listing: InputListing, executor: BatchExecutor, settings: BatchSettings, journal: Journal | None
    ) -> None:
        self._listing, self._executor, self._settings, self._journal = listing, executor, settings, journal
        self.resumed = 0
        """How many of the results so far came from the journal."""
        self._threads = ThreadPoolExecutor(executor.concurrency)
        self._model_version = self._threads.submit(executor.prepare, settings)

    def __len__(self) -> int:
        return len(self._listing)

    def __iter__(self) -> Iterator[Review | Failure]:
        pending: deque[Future[tuple[bytes, bool]]] = deque()
        for entry in self._listing:
            pending.append(self._threads.submit(self._review_entry, entry))
            if len(pending) >= _BUFFERED_RESULTS_PER_THREAD * self._executor.concurrency:
                yield self._await_result(pending.popleft())
        while pending:
            yield self._await_result(pending.popleft())

    @property
    def paths(self) -> Iterator[Path]:
        return (entry.path for entry in self._listing)

    @property
    def skipped(self) -> Iterator[DirectoryEntry]:
        """The files and directories that are no input, each with its `skip_reason`."""
        return self._listing.select_entries(is_skipped=True)

    @property
    def passed_over(self) -> Counter[str]:
        """The number of entries in `skipped`, by suffix."""
        return Counter(entry.path.suffix.lower() for entry in self.skipped)

    def close(self) -> None:
        self._threads.shutdown(wait=False, cancel_futures=True)
        self._executor.close()

    def _await_result(self, future: Future[tuple[bytes, bool]]) -> Review | Failure:
        self._model_version.result()  # A wrong option or model ends the batch before its first result.
        packed, was_saved = future.result()
        self.resumed += was_saved
        return deserialize_result(packed)

    def _review_entry(self, entry: DirectoryEntry) -> tuple[bytes, bool]:
        """A failure is not saved: the next run may have more time or memory."""
        source, digest = get_input_name(entry.path), None
        try:
            file = _load_with_timeout(entry, self._settings.timeout or BASE_TIMEOUT)
            digest = sha256(file.data).hexdigest()
            digests = " ".join([digest, *(sha256(data).hexdigest() for data in file.linked_files.values())])
            if saved := self._find_saved_review(source, digests):
                return saved, True
            review = self._executor.review(self._settings, file)
        except ReadError as error:
            return serialize_result(
                Failure(source=source, error=str(error), sha256=digest, model=self._model_version.result())
            ), False
        packed = serialize_result(review)
        if self._journal:
            self._journal.save_review(source, self._build_cache_key(digests, review.model), packed)
        return packed, False

    def _find_saved_review(self, source: str, digest: str) -> bytes | None:
        record = self._journal.find_review(source) if self._journal else None
        if record and record[0] == self._build_cache_key(digest, self._model_version.result()):
            with suppress(Exception):  # However it is damaged, the file is reviewed again.
                deserialize_result(record[1])
                return record[1]
        return None

    def _build_cache_key(self, digest: str, model: str) -> str:
        return f"{digest} {model} {self._fingerprint}"

    @cached_property
    def _fingerprint(self) -> str:
        return self._settings.compute_fingerprint()


def _load_with_timeout(entry: DirectoryEntry, timeout: float) -> MemoryFile:
    """In a thread that can be left behind, since a pipe or a dead network drive may never answer.

    Not in a worker, which would lack this process's open files, such as a shell's `<(...)`.
    """
    if entry.error:
        raise ReadError(entry.error)
    loaded: SimpleQueue[MemoryFile | ReadError] = SimpleQueue()

    def load_file() -> None:
        try:
            loaded.put(load_input(entry.path))
        except ReadError as error:
            loaded.put(error)

    Thread(target=load_file, daemon=True).start()
    try:
        data = loaded.get(timeout=timeout)
    except Empty:
        raise create_timeout_error(timeout) from None
    if isinstance(data, ReadError):
        raise data
    return data
