"""Progress reporting and cancellation of long operations."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass


class OperationCancelled(BaseException):
    """A `BaseException`, like an interrupt, so that the handlers that keep a batch running do not
    catch it.
    """


@dataclass
class Progress:
    """Counts sentences and files. `total` grows when the work starts another pass."""

    done: int = 0
    total: int = 0
    is_cancelled: bool = False
    """Set from any thread to raise `OperationCancelled` at the next step."""


_current_progress: ContextVar[Progress | None] = ContextVar("progress", default=None)


@contextmanager
def track_progress(progress: Progress) -> Iterator[None]:
    """Record this thread's work inside the block in `progress`."""
    token = _current_progress.set(progress)
    try:
        yield
    finally:
        _current_progress.reset(token)


def iter_with_progress[Item](items: Iterable[Item], total: int) -> Iterator[Item]:
    progress = _current_progress.get() or Progress()
    progress.total += total
    for item in items:
        if progress.is_cancelled:
            raise OperationCancelled
        yield item
        progress.done += 1
