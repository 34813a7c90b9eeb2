"""Progress reporting on standard error."""

import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING

from smallprint.cli.output import detect_closed_pipe

if TYPE_CHECKING:
    from smallprint import Failure, Review
    from smallprint.batch.runner import Batch

_PRINT_INTERVAL = 3


class ProgressLines:
    """A line for each stage, and every few seconds within it."""

    def __init__(self) -> None:
        self._stage, self._last_printed = "", 0.0

    def __call__(self, stage: str, done: int, total: int) -> None:
        if stage != self._stage or time.monotonic() - self._last_printed >= _PRINT_INTERVAL:
            self._stage, self._last_printed = stage, time.monotonic()
            line = f"{stage}: {done:,} of {total:,}" if done else f"{stage}..."
            with detect_closed_pipe():
                print(line, file=sys.stderr, flush=True)


@contextmanager
def show_progress_bar(batch: Batch, *, shares_terminal: bool) -> Iterator[Iterator[Review | Failure]]:
    """A bar on standard error, if that is a terminal. It steps aside while a result is printed there."""
    if not sys.stderr.isatty():
        yield iter(batch)
        return
    from rich import progress
    from rich.console import Console

    def iter_results() -> Iterator[Review | Failure]:
        for result in batch:
            bar.advance(task)
            if shares_terminal:
                bar.stop()
            yield result
            bar.start()
        bar.stop()

    columns = progress.BarColumn(), progress.MofNCompleteColumn(), "files", progress.TimeRemainingColumn()
    console = Console(file=sys.stderr)
    with progress.Progress(
        "Reviewing", *columns, console=console, transient=True, redirect_stdout=False, refresh_per_second=2
    ) as bar:
        task = bar.add_task("", total=len(batch))
        yield iter_results()
