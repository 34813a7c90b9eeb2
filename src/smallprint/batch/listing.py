"""The files of a batch, sorted by argument and then by path, in a database so that memory stays constant."""

import os
import sqlite3
from collections.abc import Collection, Iterable, Iterator
from pathlib import Path

from smallprint.readers.directories import DirectoryEntry, create_no_input_error, scan_directory


class InputListing:
    def __init__(self, database: sqlite3.Connection, paths: Iterable[Path], skip: Collection[Path]) -> None:
        """`skip` names directories that are not scanned."""
        self._database, self._count = database, 0
        database.execute(
            "CREATE TABLE files (named, key, path, error, skip_reason, PRIMARY KEY (named, key)) "
            "WITHOUT ROWID"
        )
        for argument_index, path in enumerate(paths):
            previous_count, skipped = self._count, None
            for entry in scan_directory(path, skip) if path.is_dir() else [DirectoryEntry(path)]:
                row = (
                    argument_index,
                    _compute_sort_key(entry.path),
                    os.fsencode(entry.path),
                    entry.error,
                    entry.skip_reason,
                )
                database.execute("INSERT INTO files VALUES (?, ?, ?, ?, ?)", row)
                if entry.skip_reason:
                    skipped = entry
                else:
                    self._count += 1
            if self._count == previous_count:
                raise create_no_input_error(path, skipped)

    def __len__(self) -> int:
        return self._count

    def __iter__(self) -> Iterator[DirectoryEntry]:
        return self.select_entries(is_skipped=False)

    def select_entries(self, *, is_skipped: bool) -> Iterator[DirectoryEntry]:
        query = "SELECT path, error, skip_reason FROM files WHERE skip_reason NOTNULL = ? ORDER BY named, key"
        for path, error, skip_reason in self._database.execute(query, (is_skipped,)):
            yield DirectoryEntry(Path(os.fsdecode(path)), error, skip_reason)


def _compute_sort_key(path: Path) -> bytes:
    """Return a key that sorts as paths do: by component, and case-insensitively on Windows."""
    return "\0".join([*map(os.path.normcase, path.parts), "", str(path)]).encode(errors="surrogatepass")
