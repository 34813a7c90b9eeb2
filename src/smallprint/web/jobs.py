"""Slow work, on threads of its own, so that the server keeps answering.

A job first reads its files in a process that can be killed, and then queues for a model thread.
"""

import asyncio
from collections.abc import AsyncGenerator, Callable
from concurrent.futures import ThreadPoolExecutor, wait
from contextlib import ExitStack, suppress
from contextvars import copy_context
from typing import Any

from smallprint.errors import SmallprintError
from smallprint.readers import read
from smallprint.readers.isolation import call_reader, compute_read_timeout
from smallprint.utils.progress import OperationCancelled, Progress, track_progress
from smallprint.utils.worker import Worker, WorkerCrashError, WorkerPool
from smallprint.web.settings import EXAMPLES, ServerSettings

# One job already uses every core. A second keeps short texts from waiting behind a long one.
_MODEL_THREAD_COUNT = 2
_READER_COUNT, _SPARE_READER_COUNT = 2, 4
_POLL_INTERVAL = 0.1  # Seconds.


class JobScheduler:
    def __init__(self, settings: ServerSettings) -> None:
        self.settings = settings
        self.job_threads = ThreadPoolExecutor(settings.queue)
        self.model_threads = ThreadPoolExecutor(_MODEL_THREAD_COUNT)
        self.readers = WorkerPool(_READER_COUNT, spare=_SPARE_READER_COUNT, is_persistent=True)
        self.jobs: list[Job[Any]] = []
        """Running or waiting, oldest first."""

    def warm_up_readers(self) -> None:
        with ExitStack() as stack:
            for _ in range(_READER_COUNT):
                _warm_up_reader(stack.enter_context(self.readers.acquire()))


def _warm_up_reader(reader: Worker) -> None:
    """Start `reader` and load its libraries, unless that is done. The next request would report a failure."""
    with suppress(SmallprintError, WorkerCrashError):
        reader.start()
        if not reader.prepared_for:
            reader.call(read, EXAMPLES / "terms.md", timeout=None)
            reader.prepared_for = "reading"


class Job[Result]:
    def __init__(self, work: Callable[[Job[Any]], Result], workers: JobScheduler) -> None:
        self._task, self._scheduler = work, workers
        self._progress, self._is_waiting = Progress(), False
        self.settings = workers.settings
        self.result: Result

    async def iter_states(self) -> AsyncGenerator[dict[str, object]]:
        """Yield its state until `result` is set, or raise what it raised. Closing this stops the work."""
        # The context holds the request's language.
        future = asyncio.wrap_future(
            self._scheduler.job_threads.submit(copy_context().run, self._run_with_progress)
        )
        self._scheduler.jobs.append(self)
        try:
            while not future.done():
                yield self._get_state()
                await asyncio.wait([future], timeout=_POLL_INTERVAL)
            self.result = future.result()
        finally:
            self._progress.is_cancelled = True
            future.cancel()
            self._scheduler.jobs.remove(self)

    def run_reader[Parsed](self, reader: Callable[[], Parsed], data: bytes) -> Parsed:
        """Call the picklable `reader` of `data` in a process that is killed on a timeout or a disconnect."""
        timeout = self.settings.timeout or compute_read_timeout(len(data))
        with self._scheduler.readers.acquire() as worker:
            self._raise_if_stopped()
            try:
                return call_reader(worker, reader, timeout, lambda: self._progress.is_cancelled)
            except SmallprintError, OperationCancelled:
                _warm_up_reader(worker)  # If it was killed, the next request must not wait for its start.
                raise

    def run_on_model_thread[Computed](self, function: Callable[[], Computed]) -> Computed:
        """Call `function` on a model thread, after the jobs that queued earlier."""

        def call_unless_stopped() -> Computed:
            self._is_waiting = False
            self._raise_if_stopped()
            return function()

        self._is_waiting = True
        future = self._scheduler.model_threads.submit(copy_context().run, call_unless_stopped)
        while not wait([future], _POLL_INTERVAL).done:
            if self._progress.is_cancelled and future.cancel():
                raise OperationCancelled
        return future.result()

    def _raise_if_stopped(self) -> None:
        if self._progress.is_cancelled:
            raise OperationCancelled

    def _run_with_progress(self) -> Result:
        with track_progress(self._progress):
            return self._task(self)

    def _get_state(self) -> dict[str, object]:
        if self._is_waiting:
            return {"ahead": self._scheduler.jobs.index(self)}
        return {"done": self._progress.done, "total": self._progress.total}
