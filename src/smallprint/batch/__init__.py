"""Any number of files, on this machine's cores or on a cluster. Its parts are imported on use."""

import os
from collections.abc import Collection, Iterable, Iterator
from contextlib import ExitStack, closing, contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Unpack

from smallprint.errors import SmallprintError
from smallprint.options import ReviewOptions
from smallprint.utils.cpu import get_cpu_count
from smallprint.utils.files import AnyPath

if TYPE_CHECKING:
    from smallprint.batch.runner import Batch, BatchExecutor
    from smallprint.batch.settings import BatchSettings

_MAX_TIMEOUT = 1_000_000


@contextmanager
def review_batch(
    paths: AnyPath | Iterable[AnyPath],
    *,
    timeout: float | None = None,
    jobs: int | None = None,
    cluster: str | None = None,
    journal: AnyPath | None = None,
    skip: Collection[AnyPath] = (),
    **options: Unpack[ReviewOptions],
) -> Iterator[Batch]:
    """Review files and directorys in other processes, so that a bad file gives only its own `Failure`.

    `timeout` is the seconds that a file may take to be read, and again to be reviewed. `jobs` is how many
    processes hold the model. With `cluster`, the address of a Dask scheduler, the documents are sent there.
    The directory `journal` keeps the finished reviews for a next run, and is removed when the block ends
    without an exception. Folders in `skip` are not searched. The other options are as for `review`.
    """
    from smallprint.batch.listing import InputListing
    from smallprint.batch.runner import Batch
    from smallprint.batch.settings import BatchSettings
    from smallprint.utils.database import open_temporary_database

    if timeout is not None and not 0 < timeout <= _MAX_TIMEOUT:
        raise SmallprintError(f"The timeout must be over 0 and at most {_MAX_TIMEOUT:,} seconds.")
    if jobs is not None and (jobs < 1 or cluster is not None):
        raise SmallprintError("jobs must be 1 or more, and does not apply to a cluster.")
    settings = BatchSettings.from_options(options, timeout)
    input_paths = (Path(path) for path in ([paths] if isinstance(paths, str | os.PathLike) else paths))
    with ExitStack() as stack:
        skipped = [Path(directory) for directory in (*skip, journal) if directory]
        listing = InputListing(stack.enter_context(open_temporary_database()), input_paths, skipped)
        open_journal_file = None
        if journal:
            from smallprint.batch.journal import open_journal

            open_journal_file = stack.enter_context(open_journal(Path(journal)))
        executor = _create_executor(settings, len(listing), jobs, cluster)
        yield stack.enter_context(closing(Batch(listing, executor, settings, open_journal_file)))


def _create_executor(
    settings: BatchSettings, file_count: int, jobs: int | None, cluster: str | None
) -> BatchExecutor:
    if cluster is not None:
        from smallprint.batch.cluster import ClusterExecutor

        return ClusterExecutor(cluster, settings)

    from smallprint.batch.local import LocalExecutor, choose_model_count

    return LocalExecutor(
        get_cpu_count(),
        models=min(jobs or choose_model_count(get_cpu_count(), file_count, settings), file_count or 1),
    )
