"""Reviewing on a Dask cluster. Each worker runs a `LocalExecutor`, and is sent all its input as bytes."""

import logging
import pickle
import threading
import warnings
from collections.abc import Callable
from concurrent.futures import CancelledError
from contextlib import suppress
from dataclasses import replace
from importlib.metadata import PackageNotFoundError, version
from pathlib import Path
from typing import Any, TypeVar

from smallprint.batch.local import LocalExecutor
from smallprint.batch.settings import BatchSettings, get_release
from smallprint.errors import ModelError, ReadError, SmallprintError
from smallprint.pipeline.results import Review
from smallprint.utils.files import MemoryFile

try:
    import distributed
except ImportError:
    raise SmallprintError("A cluster needs Dask. In a checkout, run: scripts/install cluster") from None

Result = TypeVar("Result")

CONNECT_TIMEOUT, WORKER_TIMEOUT = 10, 120
_MIN_CONCURRENCY, _MAX_CONCURRENCY = 16, 1024


class ClusterExecutor:
    def __init__(self, address: str, settings: BatchSettings) -> None:
        self._address = address
        if settings.encoder:
            raise SmallprintError(
                "The encoder is not sent to a cluster: set SMALLPRINT_ENCODER on its workers."
            )
        serialized_settings = pickle.dumps(replace(settings, model=_read_model_files(settings.model)))
        # Dask would warn of every file over 10 MB, but data scattered to a worker is lost with it.
        warnings.filterwarnings("ignore", "Sending large graph", module="distributed")
        self._client = _create_client(address)
        try:
            self._wait_for_worker()
            self._check_versions()
            self.concurrency = min(
                max(2 * sum(self._client.nthreads().values()), _MIN_CONCURRENCY), _MAX_CONCURRENCY
            )
            # As a task's result, it reaches each worker once, and is made again if they all die.
            self._settings = self._client.submit(pickle.loads, serialized_settings, pure=False)
        except BaseException:
            self.close()
            raise

    def prepare(self, settings: BatchSettings) -> str:
        try:
            return self._run_task(_prepare_on_worker)
        except distributed.KilledWorker:
            raise ModelError("The cluster's workers died while loading the model.") from None

    def review(self, settings: BatchSettings, file: MemoryFile) -> Review:
        try:
            return self._run_task(_review_on_worker, file.name, file.data, file.linked_files)
        except distributed.KilledWorker:
            raise ReadError("Every worker of the cluster that took it up died.") from None

    def close(self) -> None:
        self._client.close()

    def _run_task(self, task: Callable[..., Result | SmallprintError], *arguments: object) -> Result:
        try:
            future = self._client.submit(task, get_release(), self._settings, *arguments, pure=False)
            while not future.done():
                with suppress(TimeoutError):
                    future.exception(timeout=CONNECT_TIMEOUT)
                    break
                self._wait_for_worker()
            result: Result | SmallprintError = future.result()
        except (CancelledError, OSError, distributed.client.ClosedClientError) as error:
            raise SmallprintError(f"The connection to the cluster at {self._address} was lost.") from error
        if isinstance(result, SmallprintError):
            raise result
        return result

    def _wait_for_worker(self) -> None:
        try:
            self._client.wait_for_workers(1, timeout=WORKER_TIMEOUT)
        except TimeoutError:
            raise SmallprintError(
                f"The cluster at {self._address} has had no worker for {WORKER_TIMEOUT} seconds."
            ) from None

    def _check_versions(self) -> None:
        """By a function of Python's own, which runs where smallprint is missing too."""
        for package in ("distributed", "smallprint"):
            try:
                versions = self._client.run(version, package)
                versions["The scheduler"] = self._client.run_on_scheduler(version, package)
            except PackageNotFoundError:
                raise SmallprintError(
                    f"Install {package} {version(package)} on the cluster's scheduler and on every worker."
                ) from None
            for host, remote_version in versions.items():
                _check_version(host, package, remote_version, version(package))


def _create_client(address: str) -> Any:
    logging.getLogger("distributed.client").setLevel(logging.CRITICAL)  # What it logs is raised as well.
    try:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore", distributed.versions.VersionMismatchWarning)
            return distributed.Client(address, timeout=CONNECT_TIMEOUT, set_as_default=False)
    except (OSError, ValueError, TypeError, RuntimeError) as error:
        raise SmallprintError(f"No Dask scheduler could be reached at {address} ({error}).") from error


def _read_model_files(directory: str | tuple[MemoryFile, ...] | None) -> tuple[MemoryFile, ...] | None:
    if not isinstance(directory, str):
        return directory
    if not (paths := sorted(Path(directory).glob("*.safetensors"))):
        raise ModelError(f"{directory} holds no usable smallprint model.")
    return tuple(MemoryFile(path.name, path.read_bytes()) for path in paths)


def _check_version(host: str, package: str, remote_version: str, local_version: str) -> None:
    if remote_version != local_version:
        raise SmallprintError(
            f"{host} has {package} {remote_version}, but this machine has {local_version}. They must match."
        )


# The rest runs on the workers. Errors are returned, since Dask logs a raised one with the task's arguments.

_executors: dict[str, LocalExecutor] = {}
_lock = threading.Lock()


def _prepare_on_worker(expected: str, settings: BatchSettings) -> str | SmallprintError:
    try:
        return _get_executor(expected).prepare(settings)
    except SmallprintError as error:
        return error


def _review_on_worker(
    expected: str, settings: BatchSettings, source: str, data: bytes, linked_files: dict[str, bytes]
) -> Review | SmallprintError:
    try:
        return _get_executor(expected).review(settings, MemoryFile(source, data, linked_files))
    except SmallprintError as error:
        return error


def _get_executor(expected: str) -> LocalExecutor:
    """Return this worker's executor, whose threads share one model. A late worker's release is
    checked here.
    """
    worker = distributed.get_worker()
    _check_version(worker.address, "smallprint", get_release(), expected)
    with _lock:
        if worker.address not in _executors:
            _executors[worker.address] = LocalExecutor(worker.state.nthreads, models=1)
        return _executors[worker.address]
