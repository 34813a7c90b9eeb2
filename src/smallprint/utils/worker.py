"""Calling functions in a process that can be killed.

Not `multiprocessing`: it would import the caller's main module again, and a Dask worker may not use it.
"""

import math
import os
import pickle
import subprocess
import sys
import threading
import time
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress
from queue import Empty, LifoQueue
from typing import TypeVar

from smallprint.errors import ReadError, SmallprintError
from smallprint.utils.progress import OperationCancelled

Result = TypeVar("Result")

MAX_MEMORY = 4_000_000_000
_POLL_INTERVAL = 0.1
_SPARE_START_DELAY = 2.0


class WorkerCrashError(Exception):
    """The process ended in the middle of a call, for a reason that need not be the call's."""


def create_timeout_error(timeout: float) -> ReadError:
    return ReadError(f"It was given up after {timeout:g} seconds. --timeout allows more.")


class Worker:
    """One process, for one call at a time."""

    def __init__(self, *, is_persistent: bool = False) -> None:
        """Unless `is_persistent`, the process exits when it has been idle for ten minutes."""
        self._flags = ["--persistent"] if is_persistent else []
        self.prepared_for: str | None = None
        """For the caller to note what the process holds. A new process holds nothing."""
        self._process: subprocess.Popen[bytes] | None = None
        self._pid = 0
        self._closed = False
        self._lock = threading.Lock()
        self._parent = ThreadPoolExecutor(1)  # On Linux the process dies with the thread that started it.

    def start(self) -> None:
        """Start the process, unless it is running."""
        if self._process and self._process.poll() is None:
            return
        self._stop_process()
        environment = {"OPENBLAS_NUM_THREADS": "1", "PYTHONPATH": os.pathsep.join(filter(None, sys.path))}
        with self._lock:
            if self._closed:
                raise SmallprintError("The batch was closed.")
            self._process = self._parent.submit(
                subprocess.Popen,
                # -P: a Python file among the documents in the current directory must not be imported.
                [sys.executable, "-P", "-m", "smallprint.utils.worker_main", *self._flags],
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                env=os.environ | environment,
                process_group=0,  # Ctrl-C is for the parent.
            ).result()
        self._pid = self._send_call(os.getpid, (), None)  # On Windows, `Popen.pid` may be a launcher's.

    def call(
        self,
        function: Callable[..., Result],
        *arguments: object,
        timeout: float | None,
        is_cancelled: Callable[[], bool] | None = None,
    ) -> Result:
        """Past `timeout` or the limit of memory, the process is killed and a `ReadError` says why.

        With a `timeout`, `is_cancelled` is polled too. If true, it kills the process and cancels the call.
        """
        done = threading.Event()
        errors: list[ReadError | OperationCancelled] = []

        def run_watchdog() -> None:
            if timeout and (error := self._monitor_call(done, timeout, is_cancelled)):
                errors.append(error)
                self._kill_process()

        watcher = threading.Thread(target=run_watchdog, daemon=True)
        watcher.start()
        try:
            return self._send_call(function, arguments, timeout)
        except WorkerCrashError as crash:
            raise (errors[0] if errors else crash) from None
        finally:
            done.set()
            watcher.join()

    def close(self) -> None:
        """Stop the process permanently. Thread-safe."""
        with self._lock:
            self._closed = True
        self._stop_process()
        self._parent.shutdown()

    def _send_call(
        self, function: Callable[..., Result], arguments: tuple[object, ...], timeout: float | None
    ) -> Result:
        process = self._process
        assert process and process.stdin and process.stdout
        try:
            pickle.dump((function, arguments, timeout), process.stdin)
            process.stdin.flush()
            response: Result | SmallprintError = pickle.load(process.stdout)
        except OSError, EOFError, ValueError, pickle.UnpicklingError:
            self._stop_process()
            raise WorkerCrashError(f"status {process.returncode}") from None
        if isinstance(response, SmallprintError):
            raise response
        return response

    def _monitor_call(
        self, done: threading.Event, timeout: float, is_cancelled: Callable[[], bool] | None
    ) -> ReadError | OperationCancelled | None:
        """Return the reason to kill the call, or None once `done` is set.

        It counts polls, not clock time, which advances while the command is suspended with Ctrl-Z.
        """
        for _ in range(math.ceil(timeout / _POLL_INTERVAL)):
            if done.wait(min(_POLL_INTERVAL, timeout)):
                return None
            if is_cancelled and is_cancelled():
                return OperationCancelled()
            import psutil

            with suppress(psutil.Error):
                if psutil.Process(self._pid).memory_info().rss > MAX_MEMORY:
                    return ReadError(f"It needed more than {MAX_MEMORY / 1e9:g} GB of memory.")
        return create_timeout_error(timeout)

    def _kill_process(self) -> None:
        if self._process:
            self._process.kill()
            self._process.wait()

    def _stop_process(self) -> None:
        self._kill_process()
        self.prepared_for = None
        for pipe in filter(None, (self._process.stdin, self._process.stdout) if self._process else ()):
            with suppress(OSError):
                pipe.close()


class WorkerPool:
    """Each worker serves one thread at a time. A `spare` one starts only if none is released for a while."""

    def __init__(self, count: int, spare: int = 0, *, is_persistent: bool = False) -> None:
        self._workers = [
            Worker(is_persistent=is_persistent and index < count) for index in range(count + spare)
        ]
        self._lock = threading.Lock()
        self._last_acquired = 0.0
        self._idle: LifoQueue[Worker] = LifoQueue()
        self._spare = self._workers[count:]
        for worker in self._workers[:count]:
            self._idle.put(worker)

    @contextmanager
    def acquire(self) -> Iterator[Worker]:
        with self._lock:
            worker = self._take_worker()
            self._last_acquired = time.monotonic()
        try:
            worker.start()
            yield worker
        finally:
            self._idle.put(worker)

    def close(self) -> None:
        for worker in self._workers:
            worker.close()

    def _take_worker(self) -> Worker:
        while self._spare:
            with suppress(Empty):
                return self._idle.get(timeout=_SPARE_START_DELAY / 4)
            if time.monotonic() - self._last_acquired > _SPARE_START_DELAY:
                return self._spare.pop()
        return self._idle.get()
