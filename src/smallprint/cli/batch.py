"""The output of `smallprint review` for several files."""

import glob
import re
import shutil
import sys
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from itertools import chain
from pathlib import Path, PurePath
from typing import TYPE_CHECKING
from urllib.parse import quote

from smallprint import Failure, Review, SmallprintError
from smallprint.batch.inputs import load_original
from smallprint.cli.output import open_output, print_message, report_skipped, save_report
from smallprint.cli.progress import show_progress_bar
from smallprint.reports import Format, write
from smallprint.reports.registry import render_report
from smallprint.utils.files import copy_permissions

if TYPE_CHECKING:
    from smallprint.batch.runner import Batch

MAX_REPORTS_PER_PAGE = 100
_REPORT_NAME = re.compile(r"\d+-[\w-]*-[0-9a-f]{8}\.html|\.DS_Store")

Results = Iterable[Review | Failure]


class BatchOutput:
    """The output file and its journal and report directories. A pipe or a device has none, so
    cannot resume.
    """

    def __init__(self, output: Path | None, format: Format) -> None:
        self._output, self._format = output, format
        self.journal = self.directory = None
        if format is Format.docx:
            if output is None or output.suffix.lower() == ".docx" or not _is_replaceable(output):
                raise SmallprintError(
                    "Each file gets its own Word file: name a new or empty directory with -o."
                )
            self.directory = output = output.resolve()
            if output == Path.cwd():
                raise SmallprintError("The current directory cannot be replaced: name a new one with -o.")
        elif output is None or (output.exists() and not output.is_file()):
            return
        elif format is Format.html:
            self.directory = output.with_name(f"{output.stem}-reports")
        if not output.parent.is_dir():
            raise SmallprintError(f"Cannot write {output}: name a file in a directory that exists.")
        self.journal = output.with_name(f"{output.name}.unfinished")

    @property
    def earlier_reports(self) -> list[Path]:
        """The directory of an earlier run's reports, to skip as input, unless it holds other files."""
        return [self.directory] if self.directory and _is_replaceable(self.directory, _REPORT_NAME) else []

    def write(self, batch: Batch, record_status: Callable[[Review | Failure], Review | Failure]) -> None:
        """Write the results of `batch`, passing each through `record_status`."""
        if self.journal and self._output:
            self._remove_stale_files(self._output.resolve())
        uses_directory = self.directory is not None and (
            self._format is Format.docx or len(batch) > MAX_REPORTS_PER_PAGE
        )
        if uses_directory and not self.earlier_reports:
            raise SmallprintError(f"The reports would replace {self.directory}, which holds other files.")
        with show_progress_bar(
            batch, shares_terminal=self._output is None and sys.stdout.isatty()
        ) as results:
            first = next(results)  # Before anything is written: the model may fail to load.
            results = chain([first], results)
            if self._format is Format.docx:
                self._write_word(results, record_status)
            elif uses_directory:
                self._write_sweep(map(record_status, results))
            else:
                with open_output(self._output, self._format) as stream:
                    write(map(record_status, results), self._format, stream, several=True)
        report_skipped(batch.skipped)
        if batch.resumed:
            print_message(f"{batch.resumed:,} of {len(batch):,} results were kept from an interrupted run.")

    def _write_sweep(self, results: Results) -> None:
        from smallprint.reports.sweep import write_sweep

        def save_page(number: int, review: Review) -> str:
            assert self.directory
            save_report(review, Format.html, path := directory / _build_report_name(number, review, ".html"))
            return quote(f"{self.directory.name}/{path.name}", errors="surrogateescape")

        with open_output(self._output, Format.html) as stream, self._stage_directory() as directory:
            write_sweep(results, stream, save=save_page)
            stream.flush()  # A full disk must show before the earlier reports are replaced.

    def _write_word(
        self, results: Results, record_status: Callable[[Review | Failure], Review | Failure]
    ) -> None:
        """The table says which files are missing, and why."""
        with (
            self._stage_directory() as directory,
            open_output(directory / "findings.csv", Format.csv) as table,
        ):
            saved = (record_status(_save_word(directory, *numbered)) for numbered in enumerate(results, 1))
            write(saved, Format.csv, table, several=True)

    @contextmanager
    def _stage_directory(self) -> Iterator[Path]:
        """Yield a temporary directory, which replaces the report directory when the block succeeds."""
        assert self.directory
        directory = self.directory.resolve()
        # Not inside the journal: on Windows, mode 0o700 sets an owner-only ACL that survives a rename.
        staged, backup = (directory.with_name(f".{directory.name}.{role}.part") for role in ("new", "old"))
        try:
            _remove_directories(staged, backup)
            staged.mkdir()
            if directory.exists():
                copy_permissions(directory, staged)
            yield staged
            if directory.exists():
                if not _is_replaceable(directory, _REPORT_NAME):
                    raise SmallprintError(f"{self.directory} now holds other files, and is left as it is.")
                directory.rename(backup)
            staged.rename(directory)
        finally:
            _remove_directories(staged, backup)

    @staticmethod
    def _remove_stale_files(output: Path) -> None:
        """Remove the temporary files of killed runs. The journal's lock shows that none is running."""
        for staged in output.parent.glob(f".{glob.escape(output.name)}.*.part"):
            if staged.name.removeprefix(f".{output.name}.").removesuffix(".part").isdecimal():
                staged.unlink()


def _is_replaceable(directory: Path, allowed_names: re.Pattern[str] = re.compile(r"\.DS_Store")) -> bool:
    if not directory.exists():
        return True
    return directory.is_dir() and all(allowed_names.fullmatch(path.name) for path in directory.iterdir())


def _remove_directories(*directories: Path) -> None:
    for directory in directories:
        shutil.rmtree(directory, ignore_errors=True)


def _build_report_name(number: int, review: Review, suffix: str) -> str:
    """The number keeps files of one name apart, and the hash keeps an old link from a new report."""
    stem = "-".join(re.findall(r"\w+", PurePath(review.source).stem))[:50]
    return f"{number}-{stem}-{(review.sha256 or '')[:8]}{suffix}"


def _save_word(directory: Path, number: int, result: Review | Failure) -> Review | Failure:
    if isinstance(result, Failure):
        return result
    try:
        marked = render_report(result, Format.docx, original=load_original(result))
    except Exception as error:  # One odd file must not end the batch.
        cause = str(error) if isinstance(error, SmallprintError) else f"It could not be marked ({error!r})."
        return Failure(source=result.source, error=cause, sha256=result.sha256, model=result.model)
    (directory / _build_report_name(number, result, ".docx")).write_bytes(marked)
    return result
