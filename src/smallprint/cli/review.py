"""`smallprint review`."""

import sys
from pathlib import Path
from typing import TYPE_CHECKING, Any

from click import argument, command, option

import smallprint
from smallprint.cli import options
from smallprint.cli.output import (
    EXIT_FAILURE,
    STANDARD_STREAM,
    check_binary_output,
    check_output,
    handle_errors,
    infer_format,
    open_output,
    print_message,
    report_skipped,
    save_report,
)
from smallprint.i18n import report_language
from smallprint.reports import Format, write

if TYPE_CHECKING:
    from smallprint import Failure, Review

EXAMPLE = Path(__file__).parent.parent / "examples" / "terms.md"
_EXIT_FLAGGED = 1


@command
@argument(
    "paths",
    nargs=-1,
    type=options.INPUT,
    help="Text, Markdown, HTML, PDF or Word files, or folders; - for standard input.",
)
@option("--example", is_flag=True, help="Review the bundled example.")
@options.create_review_options(exclude={"model", "encoder"})
@options.create_format_option(*Format)
@options.report_lang()
@options.output()
@options.force(help="Overwrite an existing Word file.")
@options.create_integer_option(
    "--fail-on", 2, 3, metavar="2|3", help="Exit with 1 on an unfair finding of this level or worse."
)
@options.model()
@options.encoder()
@option(
    "--timeout",
    type=float,
    metavar="SECONDS",
    help="Give up a file after this long. In a batch or for a PDF: 60, or more if it is large.",
)
@options.create_integer_option(
    "--jobs", 1, help="Processes that hold the model. By default one for each core."
)
@option("--cluster", metavar="ADDRESS", help="Send the documents to this Dask scheduler, for its workers.")
def review(
    paths: tuple[Path, ...],
    example: bool,
    standard: Path | None,
    format: Format | None,
    report_lang: str,
    output: Path | None,
    force: bool,
    fail_on: int | None,
    timeout: float | None,
    jobs: int | None,
    cluster: str | None,
    **review_options: Any,
) -> None:
    """Show what terms of service cover, which clauses are unfair and why, and what is unusual."""
    from smallprint.readers.directories import list_directory

    statuses = {0}

    def record_status(result: Review | Failure) -> Review | Failure:
        statuses.add(_compute_exit_status(result, fail_on))
        return result

    with handle_errors(output) as output, report_language(report_lang):
        inputs_given = _resolve_inputs(list(paths), example)
        several = len(inputs_given) > 1 or inputs_given[0].is_dir()
        format = format or infer_format(output)
        if review_options["map"] and format in (Format.text, Format.csv, Format.docx):
            raise smallprint.SmallprintError("The map is part of the HTML report: add -o report.html")
        if format is Format.docx and not several:
            check_binary_output(output)
        file_output = None if several and format is Format.docx else output
        standard_entries = list_directory(standard) if standard and standard.is_dir() else []
        report_skipped(standard_entries)
        if file_output:
            inputs = [*inputs_given, *(entry.path for entry in standard_entries if entry.is_input)]
            check_output(file_output, inputs, overwrite=force or format is not Format.docx)
        review_options["standard"] = own_standard = smallprint.read_standard(standard) if standard else None
        for failure in own_standard.unread if own_standard else ():
            record_status(failure)
        batch_options: dict[str, Any] = {"timeout": timeout, "jobs": jobs, "cluster": cluster}
        if several:
            from smallprint.cli.batch import BatchOutput

            batch_output = BatchOutput(output, format)
            batch_options |= {"journal": batch_output.journal, "skip": batch_output.earlier_reports}
            with smallprint.review_batch(inputs_given, **review_options, **batch_options) as batch:
                if file_output:
                    check_output(file_output, batch.paths)
                batch_output.write(batch, record_status)
        elif timeout is None and cluster is None:
            result, data = _review_in_process(inputs_given[0], review_options)
            _write_result(record_status(result), data, format, output)
        else:
            with smallprint.review_batch(inputs_given, **review_options, **batch_options) as batch:
                [result] = batch
            _write_result(record_status(result), None, format, output)
    sys.exit(max(statuses))


def _resolve_inputs(paths: list[Path], example: bool) -> list[Path]:
    if example:
        return [*paths, EXAMPLE]
    if not paths and sys.stdin.isatty():
        raise smallprint.SmallprintError("Name a file to review, or try: smallprint review --example")
    return paths or [STANDARD_STREAM]


def _review_in_process(file: Path, review_options: dict[str, Any]) -> tuple[Review | Failure, bytes | None]:
    """The file is read once, so that the bytes that Word output marks are those that were reviewed."""
    from smallprint.batch.inputs import get_input_name, load_input
    from smallprint.readers.isolation import PdfIsolation

    try:
        loaded = load_input(file)
        with PdfIsolation() as isolation:
            document = isolation.read_document(
                loaded, lang=review_options["lang"], lines=review_options["lines"]
            )
        return smallprint.review(document, **review_options), loaded.data
    except smallprint.ReadError as error:
        return smallprint.Failure(source=get_input_name(file), error=str(error)), None


def _write_result(result: Review | Failure, data: bytes | None, format: Format, output: Path | None) -> None:
    """A failure leaves an earlier report whole."""
    if isinstance(result, smallprint.Review) and format is Format.docx:
        from smallprint.batch.inputs import load_original

        save_report(result, format, output, original=data or load_original(result))
    elif isinstance(result, smallprint.Review) or (format is Format.jsonl and not output):
        with open_output(output, format) as stream:
            write([result], format, stream, several=False)


def _compute_exit_status(result: Review | Failure, fail_on: int | None) -> int:
    """Under --fail-on, a text that could not be judged in full must not pass as a clean one."""
    if isinstance(result, smallprint.Failure):
        print_message(f"{result.source}: {result.error}")
        return EXIT_FAILURE
    if fail_on is None:
        return 0
    for warning in result.warnings:
        print_message(f"{result.source}: {warning}")
    only_short = result.kind == "fragment" and len(result.warnings) == 1
    unjudged = result.warnings and not only_short
    return _EXIT_FLAGGED if unjudged or any(s.level >= fail_on for s in result.sentences) else 0
