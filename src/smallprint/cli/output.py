"""Where results and messages go, and how a command ends. `--help` imports this, so it imports little.

Commands get exception classes from the lazy `smallprint` namespace: `errors` loads `dataclasses`.
"""

import errno
import os
import sys
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, TextIO

import smallprint
from smallprint.reports import Format
from smallprint.reports.registry import list_formats, render_report, write_report

if TYPE_CHECKING:
    from smallprint.readers.directories import DirectoryEntry

STANDARD_STREAM = Path("-")
"""In place of a file: standard input or output."""
EXIT_FAILURE = 2
_EXIT_BROKEN_PIPE = 141  # As a shell reports SIGPIPE.

_FORMATS = {".txt": Format.text, ".htm": Format.html, **{f".{format}": format for format in Format}}


@contextmanager
def handle_errors(output: Path | None) -> Iterator[Path | None]:
    """Turn expected errors into a message and an exit status. Yield `output`, or None for `-`."""
    try:
        try:
            yield None if output == STANDARD_STREAM else output
        except BrokenPipeError:
            raise
        except (smallprint.SmallprintError, OSError, MemoryError) as error:
            print_message(_describe_error(error))
            sys.exit(EXIT_FAILURE)
    except BrokenPipeError:  # With `2>&1`, printing the error can raise it too.
        for stream in (sys.stdout, sys.stderr):  # Python would flush them on its way out, and fail again.
            os.dup2(os.open(os.devnull, os.O_WRONLY), stream.fileno())
        sys.exit(_EXIT_BROKEN_PIPE)


@contextmanager
def detect_closed_pipe() -> Iterator[None]:
    """Wrap writes to a standard stream. Windows reports a closed pipe as EINVAL, not as EPIPE."""
    try:
        yield
    except OSError as error:
        if error.errno == errno.EINVAL and error.filename is None:
            raise BrokenPipeError from error
        raise


def _describe_error(error: Exception) -> str:
    if isinstance(error, MemoryError):
        return "There is not enough memory. Close other programs, or split the input into parts."
    if isinstance(error, OSError) and error.strerror:
        return f"{error.filename}: {error.strerror}." if error.filename else f"{error.strerror}."
    return str(error)


def infer_format(output: Path | None) -> Format:
    return choose_by_suffix(output, _FORMATS) or Format.text


def resolve_format(result_type: str, requested: str | None, output: Path | None, *, subject: str) -> Format:
    """Return `requested`, or the format of `output`. If `result_type` lacks it, the error names `subject`."""
    format, formats = Format(requested or infer_format(output)), list_formats(result_type)
    if format not in formats:
        raise smallprint.SmallprintError(
            f"{subject} cannot be written as {format}: use {', '.join(formats)}."
        )
    return format


def choose_by_suffix[Choice](output: Path | None, choices: Mapping[str, Choice]) -> Choice | None:
    if output is None or not output.suffix:
        return None
    if output.suffix.lower() not in choices:
        raise smallprint.SmallprintError(
            f"Cannot tell a format from {output.name}: end it in {', '.join(choices)}."
        )
    return choices[output.suffix.lower()]


def check_output(output: Path, inputs: Iterable[Path], *, overwrite: bool = True) -> None:
    """Raise before the work is done if `output` cannot be written, or exists and `overwrite` is false."""
    if output.is_dir() or not output.parent.is_dir():
        raise smallprint.SmallprintError(f"Cannot write {output}: name a file in a directory that exists.")
    if output.exists() and any(path.exists() and output.samefile(path) for path in inputs):
        raise smallprint.SmallprintError(f"{output} is also an input, and will not be overwritten.")
    check_replaceable(output, overwrite=overwrite)


def check_replaceable(output: Path, *, overwrite: bool) -> None:
    """Raise if `output` is an existing file that must not or cannot be replaced."""
    if not output.is_file():
        return
    if not overwrite and output.stat().st_size:
        raise smallprint.SmallprintError(
            f"{output} exists and may hold your edits. Add --force to overwrite it."
        )
    try:
        output.open("r+b").close()  # On Windows, Word and Excel deny write access to a file that is open.
    except PermissionError:
        raise smallprint.SmallprintError(
            f"Cannot write {output}: it is read-only, or open in another program such as Word or Excel. "
            "Close it, or name another file."
        ) from None


def check_output_directory(output: Path | None, inputs: Sequence[Path | None]) -> None:
    """Raise if `output` is inside `inputs`, where results could replace a file or become inputs."""
    if output and output.exists() and not output.is_dir():
        raise smallprint.SmallprintError(f"{output} is not a directory.")
    for directory in filter(None, inputs):
        if output and output.resolve().is_relative_to(directory.resolve()):
            raise smallprint.SmallprintError(
                f"The results would be written among the inputs in {directory}: name another directory."
            )


@contextmanager
def open_output(output: Path | None, format: Format) -> Iterator[TextIO]:
    from smallprint.utils.files import write_atomically

    if output is None:
        with detect_closed_pipe():
            yield sys.stdout
            sys.stdout.flush()
        return
    # Without a byte order mark, Excel misreads the accents in a CSV file.
    encoding = "utf-8-sig" if format is Format.csv else "utf-8"
    with (
        write_atomically(output) as temporary_path,
        temporary_path.open("w", encoding=encoding, errors="backslashreplace", newline="") as stream,
    ):
        yield stream


def save_report(result: object, format: Format, output: Path | None, **options: object) -> None:
    """Write `result` to `output`, or to standard output. Its writer gets `options`."""
    if format is Format.docx:
        write_binary(output, render_report(result, format, **options))
    else:
        with open_output(output, format) as stream:
            write_report(result, format, stream, **options)


def write_text(output: Path | None, text: str) -> None:
    """A file or a pipe gets a document's own characters; a terminal must not act on them."""
    from smallprint.text.sanitization import sanitize_text

    with open_output(output, Format.text) as stream:
        stream.write(
            "".join(f"{sanitize_text(line)}\n" for line in text.splitlines()) if stream.isatty() else text
        )


def check_binary_output(output: Path | None) -> None:
    if output is None and sys.stdout.isatty():
        raise smallprint.SmallprintError("A Word file cannot be shown in a terminal: add -o result.docx")


def write_binary(output: Path | None, data: bytes) -> None:
    from smallprint.utils.files import write_atomically

    if output is None:
        with detect_closed_pipe():
            sys.stdout.buffer.write(data)
            sys.stdout.buffer.flush()
        return
    with write_atomically(output) as temporary_path:
        temporary_path.write_bytes(data)


def print_message(message: str) -> None:
    """Print `message` to standard error, sanitized: file names may hold escape sequences."""
    from smallprint.text.sanitization import sanitize_text

    with detect_closed_pipe():
        print(f"smallprint: {sanitize_text(message)}", file=sys.stderr)


def report_skipped(entries: Iterable[DirectoryEntry]) -> None:
    for entry in entries:
        if entry.skip_reason:
            print_message(f"Skipped {entry.path}: {entry.skip_reason}")
