"""Reviewing on one machine's cores, with every step in a process that can be killed.

Light processes read the next files while heavy ones, which hold the model, review. A file that brings down
its reader so costs no loading of the model.
"""

import math
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress

from smallprint.batch import tasks
from smallprint.batch.settings import BatchSettings
from smallprint.document import Document
from smallprint.errors import ModelError, ReadError
from smallprint.pipeline.results import Review
from smallprint.readers.isolation import BASE_TIMEOUT, compute_read_timeout
from smallprint.utils.files import MemoryFile
from smallprint.utils.worker import Worker, WorkerCrashError, WorkerPool

_MIN_CHARACTERS_PER_SECOND = 2_000  # In a second, on the slowest of machines.
_MAX_MODEL_COUNT = 16
_LONG_DOCUMENT_LENGTH = 100_000  # Characters, with which one file could keep a batch from ending.


def choose_model_count(core_count: int, file_count: int, settings: BatchSettings) -> int:
    """One for each core, since a part of each review uses only one. But each must encode the standard."""
    useful_count = file_count // (10 * len(settings.standard.documents)) if settings.standard else file_count
    return max(min(core_count, useful_count, _MAX_MODEL_COUNT), 1)


class LocalExecutor:
    def __init__(self, core_count: int, models: int) -> None:
        self.concurrency = 4 + 4 * models
        """How many files to have under way."""
        self._core_count, self._model_count, self._cores_per_model = (
            core_count,
            models,
            math.ceil(core_count / models),
        )
        self._reviewers = WorkerPool(models)
        self._readers = WorkerPool(1 + models // 4, spare=2 + models // 2)
        self._in_flight: set[object] = set()
        self._version = ""

    def prepare(self, settings: BatchSettings) -> str:
        """Load the model in each reviewer process, and return its version."""

        def load_model(worker: Worker) -> str:
            self._load_model(worker, settings)
            return self._version

        try:
            with ThreadPoolExecutor(self._model_count) as pool:
                return max(
                    pool.map(
                        lambda _: _call_with_retry(self._reviewers, load_model), range(self._model_count)
                    )
                )
        except WorkerCrashError as crash:
            raise ModelError(f"The process that loads the model died ({crash}). Is memory short?") from None

    def review(self, settings: BatchSettings, file: MemoryFile) -> Review:
        """Raises `ReadError` if the fault is the file's."""

        def read_document(worker: Worker) -> Document:
            timeout = settings.timeout or compute_read_timeout(len(file.data))
            options = (
                settings.options.get("lang"),
                settings.options.get("lines", False),
                settings.report_language,
            )
            return worker.call(tasks.read_document, file, *options, timeout=timeout)

        def review_document(worker: Worker) -> Review:
            self._load_model(worker, settings)
            timeout = settings.timeout or BASE_TIMEOUT + len(document.text) // _MIN_CHARACTERS_PER_SECOND
            return worker.call(
                tasks.review_document, document, self._choose_thread_count(document), timeout=timeout
            )

        self._in_flight.add(token := object())
        try:
            document = _call_with_retry(self._readers, read_document)
            return _call_with_retry(self._reviewers, review_document)
        except WorkerCrashError as crash:
            raise ReadError(f"It crashed the process that worked on it, twice ({crash}).") from None
        finally:
            self._in_flight.remove(token)

    def close(self) -> None:
        self._readers.close()
        self._reviewers.close()

    def _choose_thread_count(self, document: Document) -> int:
        """Return a model's share of the cores, or more if other models may soon be idle."""
        may_be_last = (
            len(self._in_flight) <= self._model_count + 1 or len(document.text) > _LONG_DOCUMENT_LENGTH
        )
        return min(4 * self._cores_per_model, self._core_count) if may_be_last else self._cores_per_model

    def _load_model(self, worker: Worker, settings: BatchSettings) -> None:
        if worker.prepared_for != settings.batch_id:
            worker.prepared_for = None
            self._version = worker.call(tasks.prepare_reviewer, settings, self._cores_per_model, timeout=None)
            worker.prepared_for = settings.batch_id


def _call_with_retry[Result](workers: WorkerPool, task: Callable[[Worker], Result]) -> Result:
    """Call `task` in a worker, and once more after a crash, which may have had an external cause."""
    with suppress(WorkerCrashError), workers.acquire() as worker:
        return task(worker)
    with workers.acquire() as worker:
        return task(worker)
