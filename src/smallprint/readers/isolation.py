"""Reading files in processes that can be killed. PDFium cannot be interrupted, and is not thread-safe."""

from collections.abc import Callable
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from smallprint.document import Document
from smallprint.errors import ReadError
from smallprint.i18n import get_active_language, report_language
from smallprint.readers import SIGNATURE_SIZE, get_declared_format, load_bytes, read_bytes
from smallprint.readers.linked_files import load_linked_files
from smallprint.utils.files import File, MemoryFile, prefix_errors_with_path

if TYPE_CHECKING:
    from smallprint.utils.worker import Worker, WorkerPool

BASE_TIMEOUT = 60
_BYTES_PER_SECOND = 200_000  # On the slowest of machines.


def compute_read_timeout(byte_count: int) -> int:
    return BASE_TIMEOUT + byte_count // _BYTES_PER_SECOND


def call_reader[Result](
    worker: Worker,
    reader: Callable[[], Result],
    timeout: float,
    is_cancelled: Callable[[], bool] | None = None,
) -> Result:
    """Call the picklable `reader` in `worker`, in the active report language. A crash is a `ReadError`."""
    from smallprint.utils.worker import WorkerCrashError

    try:
        localised_reader = partial(_call_in_language, reader, get_active_language())
        result: Result = worker.call(localised_reader, timeout=timeout, is_cancelled=is_cancelled)
    except WorkerCrashError as crash:
        raise ReadError(f"It crashed the process that read it ({crash}).") from None
    return result


def _call_in_language[Result](reader: Callable[[], Result], language: str) -> Result:
    with report_language(language):
        return reader()


class PdfIsolation:
    """Reads PDFs in one worker process, started on first use, and other formats in this process."""

    def __init__(self, timeout: float | None = None) -> None:
        self._timeout = timeout
        self._workers: WorkerPool | None = None

    def __enter__(self) -> PdfIsolation:
        return self

    def __exit__(self, *exception: object) -> None:
        if self._workers:
            self._workers.close()

    def run_reader[Result](self, reader: Callable[[], Result], data: bytes) -> Result:
        """Call the picklable `reader`, which parses `data`."""
        if not is_pdf(data):
            return reader()
        from smallprint.utils.worker import WorkerPool

        self._workers = self._workers or WorkerPool(1)
        with self._workers.acquire() as worker:
            return call_reader(worker, reader, self._timeout or compute_read_timeout(len(data)))

    def read_document(self, file: File, *, lang: str | None = None, lines: bool = False) -> Document:
        data = load_bytes(file)
        linked_files = file.linked_files if isinstance(file, MemoryFile) else load_linked_files(file, data)
        reader = partial(
            read_bytes, data, source=str(file), lang=lang, lines=lines, linked_files=linked_files
        )
        return self.run_reader(reader, data)

    def preload_pdf[Result](
        self, path: Path, reader: Callable[..., Result], **options: object
    ) -> Result | Path:
        """Return `reader(path, **options)` if `path` is a PDF, else `path` for the caller to read."""
        if not _is_pdf_file(path):
            return path
        with prefix_errors_with_path(path):
            return self.run_reader(partial(reader, path, **options), load_bytes(path))


def _is_pdf_file(path: Path) -> bool:
    """Return False for a pipe, which can be read only once, and for a file that cannot be opened."""
    with suppress(OSError):
        if path.is_file():
            with path.open("rb") as stream:
                return is_pdf(stream.read(SIGNATURE_SIZE))
    return False


def is_pdf(data: bytes) -> bool:
    try:
        return get_declared_format(data, "") == "pdf"
    except ReadError:  # An unsupported format, which its reader reports.
        return False
