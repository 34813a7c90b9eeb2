"""The HTML report of many files: a table by category, a chart, and the clauses that they share."""

import pickle
import sqlite3
from collections.abc import Callable, Iterable, Iterator
from itertools import starmap
from typing import Any, TextIO

from smallprint.errors import Failure
from smallprint.pipeline.results import Review
from smallprint.reports.html import ReviewView, strip_directory, write_reviews
from smallprint.reports.sweep.groups import MAX_GROUP_COUNT, SentenceGroups
from smallprint.reports.sweep.rows import SweepRow, SweepTotals, build_row
from smallprint.utils.database import open_temporary_database


def write_sweep(
    results: Iterable[Review | Failure], stream: TextIO, *, save: Callable[[int, Review], str] | None = None
) -> None:
    """The reports follow in the same page, unless `save` puts each elsewhere and gives its address."""
    with open_temporary_database() as database:
        rows: _Spool[SweepRow] = _Spool(database, "rows", lambda number, row: row)
        reports = _Spool(database, "reports", ReviewView)
        groups, totals = SentenceGroups(database), SweepTotals()
        database.execute("CREATE TABLE firsts (sha256 PRIMARY KEY, number)")
        for number, result in enumerate(map(strip_directory, results), 1):
            link = copy_of = None
            if isinstance(result, Review):
                link = save(number, result) if save else ""
                if not (copy_of := _find_first_copy(database, result.sha256, number)):
                    groups.add(number, link, result)
            if not save:
                reports.append(result)
            rows.append(row := build_row(number, result, link, copy_of))
            totals.add(row, result)
        write_reviews(
            stream,
            reports,
            {} if save else totals.categories,
            template="sweep",
            rows=rows,
            totals=totals,
            groups=groups,
            most_groups=MAX_GROUP_COUNT,
        )


def _find_first_copy(database: sqlite3.Connection, sha256: str | None, number: int) -> int | None:
    """The number of an earlier copy of a file, which must not count as another company's."""
    database.execute("INSERT OR IGNORE INTO firsts VALUES (?, ?)", (sha256, number))
    rows = database.execute("SELECT number FROM firsts WHERE sha256 = ? AND number < ?", (sha256, number))
    return next((first for (first,) in rows), None)


class _Spool[Item]:
    """A list on disk, whose items are made from their number and what was appended."""

    def __init__(
        self, database: sqlite3.Connection, name: str, create_item: Callable[[int, Any], Item]
    ) -> None:
        self._database, self._name, self._create_item, self._count = database, name, create_item, 0
        database.execute(f"CREATE TABLE {name} (item)")

    def append(self, item: object) -> None:
        self._database.execute(f"INSERT INTO {self._name} VALUES (?)", (pickle.dumps(item),))
        self._count += 1

    def __len__(self) -> int:
        return self._count

    def __iter__(self) -> Iterator[Item]:
        stored = self._database.execute(f"SELECT item FROM {self._name} ORDER BY rowid")
        return starmap(self._create_item, enumerate((pickle.loads(item) for (item,) in stored), 1))
