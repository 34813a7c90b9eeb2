"""The finished reviews of a batch, stored so that it can resume after any interruption."""

import os
import sqlite3
import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from filelock import FileLock, Timeout

from smallprint.errors import SmallprintError

_DATABASE_NAME = "reviews.sqlite"
_SCHEMA = """
    PRAGMA locking_mode = EXCLUSIVE;
    PRAGMA journal_mode = WAL;
    PRAGMA synchronous = NORMAL;
    CREATE TABLE IF NOT EXISTS reviews (source BLOB PRIMARY KEY, stamp TEXT, review BLOB);
"""


class Journal:
    """Thread-safe. SQLite discards a partly written record."""

    def __init__(self, directory: Path) -> None:
        self._directory = directory
        self._lock = threading.Lock()
        try:
            self._open_database()
        except sqlite3.OperationalError as error:
            raise self._create_write_error(error) from error
        except sqlite3.DatabaseError:  # Damaged: the work is simply done again.
            self.close(keep=False)
            self._open_database()

    def find_review(self, source: str) -> tuple[str, bytes] | None:
        """Return the cache key and the serialized review stored for `source`."""
        rows = self._execute_statement(
            "SELECT stamp, review FROM reviews WHERE source = ?", os.fsencode(source)
        )
        return rows[0] if rows else None

    def save_review(self, source: str, cache_key: str, review: bytes) -> None:
        self._execute_statement(
            "REPLACE INTO reviews VALUES (?, ?, ?)", os.fsencode(source), cache_key, review
        )
        self.is_empty = False

    def close(self, *, keep: bool) -> None:
        with self._lock:
            self._database.close()
        for path in () if keep else self._directory.glob(f"{_DATABASE_NAME}*"):
            path.unlink()

    def _open_database(self) -> None:
        self._database = sqlite3.connect(
            self._directory / _DATABASE_NAME, isolation_level=None, check_same_thread=False
        )
        self._database.executescript(_SCHEMA)
        if self._database.execute("PRAGMA quick_check(1)").fetchone() != ("ok",):
            raise sqlite3.DatabaseError
        self.is_empty = not self._database.execute("SELECT 1 FROM reviews LIMIT 1").fetchone()

    def _execute_statement(self, statement: str, *values: object) -> list[tuple[str, bytes]]:
        try:
            with self._lock:
                return self._database.execute(statement, values).fetchall()
        except sqlite3.DatabaseError as error:
            raise self._create_write_error(error) from error

    def _create_write_error(self, error: Exception) -> SmallprintError:
        return SmallprintError(
            f"Progress could not be saved in {self._directory}: {error}. "
            "Make room, and run this again to go on."
        )


@contextmanager
def open_journal(directory: Path) -> Iterator[Journal]:
    """Lock `directory` and yield its journal, which is removed if the block succeeds or it is empty."""
    directory.mkdir(mode=0o700, exist_ok=True)
    lock = FileLock(directory / "lock", blocking=False, thread_local=False)
    try:
        lock.acquire()
    except Timeout:
        raise SmallprintError(f"Another run is at work in {directory}. Let it finish, or stop it.") from None
    keep = True
    try:
        journal = Journal(directory)
        try:
            yield journal
            keep = False
        finally:
            keep = keep and not journal.is_empty
            journal.close(keep=keep)
    finally:
        lock.release()
        if not keep:
            with suppress(OSError):
                Path(lock.lock_file).unlink(missing_ok=True)
                directory.rmdir()
