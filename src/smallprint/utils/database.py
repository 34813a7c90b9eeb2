"""Temporary SQLite tables, for data that would otherwise grow in memory with the number of files."""

import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager

from smallprint.errors import SmallprintError


@contextmanager
def open_temporary_database() -> Iterator[sqlite3.Connection]:
    """SQLite caches 2 MB in memory, and spills the rest to a file that it deletes on close."""
    try:
        with closing(sqlite3.connect("", check_same_thread=False)) as database:
            yield database
    except sqlite3.OperationalError as error:
        raise SmallprintError(f"A temporary file could not be written: {error}.") from error
