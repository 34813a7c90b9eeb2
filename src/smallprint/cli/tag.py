"""`smallprint tag`."""

import sys
from collections import Counter
from pathlib import Path
from typing import TYPE_CHECKING, Any

from click import argument, command

import smallprint
from smallprint.cli import options
from smallprint.cli.output import (
    EXIT_FAILURE,
    check_output,
    check_output_directory,
    check_replaceable,
    choose_by_suffix,
    handle_errors,
    print_message,
    report_skipped,
    write_text,
)
from smallprint.reports import Format

if TYPE_CHECKING:
    from smallprint.readers.isolation import PdfIsolation


@command
@argument("source", type=options.INPUT, help="A text, Markdown, HTML, PDF or Word file, or a folder of them.")
@options.output(help="Write to this .xml file; for a folder, into this folder.")
@options.force(help="Overwrite existing tagged files.")
@options.lang()
@options.lines()
@options.timeout()
@options.model()
@options.encoder()
def tag(source: Path, output: Path | None, force: bool, timeout: float | None, **review_options: Any) -> None:
    """Write a text with the model's findings as inline tags, to correct, project or train on."""
    from smallprint.readers.isolation import PdfIsolation

    with handle_errors(output) as output, PdfIsolation(timeout) as isolation:
        if source.is_dir():
            sys.exit(
                0 if _tag_directory(source, output, isolation, review_options, force=force) else EXIT_FAILURE
            )
        if output:
            choose_by_suffix(output, {".xml": Format.text})
            check_output(output, [source], overwrite=force)
        sys.exit(0 if _tag_file(source, output, isolation, review_options) else EXIT_FAILURE)


def _tag_directory(
    source: Path,
    output_directory: Path | None,
    isolation: PdfIsolation,
    review_options: dict[str, Any],
    *,
    force: bool,
) -> bool:
    """Files keep their paths, by which `project` pairs them. One that fails costs only itself."""
    from smallprint.readers import SUFFIXES
    from smallprint.readers.directories import list_directory

    if output_directory is None:
        raise smallprint.SmallprintError("Name a directory for the results with -o.")
    check_output_directory(output_directory, [source])
    entries = list_directory(source)
    outputs = {}
    for file in (entry.path for entry in entries if entry.is_input):
        # An unknown suffix is kept, so that terms.doc beside terms.pdf is no name collision.
        stem = file.stem if file.suffix.lower() in SUFFIXES else file.name
        outputs[file] = output_directory / file.relative_to(source).with_name(f"{stem}.xml")
    commonest, count = next(iter(Counter(outputs.values()).most_common(1)), (None, 0))
    if count > 1:
        names = ", ".join(str(file) for file, output in outputs.items() if output == commonest)
        raise smallprint.SmallprintError(
            f"Several files would be written to {commonest}: {names}. Keep one of them."
        )
    for output in outputs.values():
        check_replaceable(output, overwrite=force)
    report_skipped(entries)
    unreadable = [entry for entry in entries if entry.error]
    for entry in unreadable:
        print_message(f"{entry.path}: {entry.error}")
    successes = [_tag_file(file, output, isolation, review_options) for file, output in outputs.items()]
    return all(successes) and not unreadable


def _tag_file(
    file: Path, output: Path | None, isolation: PdfIsolation, review_options: dict[str, Any]
) -> bool:
    from smallprint.reports.tagged import as_tagged

    try:
        document = isolation.read_document(file, lang=review_options["lang"], lines=review_options["lines"])
        review = smallprint.review(document, **review_options)
    except smallprint.ReadError as error:
        print_message(f"{file}: {error}")
        return False
    if output:
        output.parent.mkdir(parents=True, exist_ok=True)
    write_text(output, as_tagged(review))
    # A tagged text has no place for warnings, and what was not judged would be learnt as fair.
    for warning in review.warnings:
        print_message(f"{file}: {warning}")
    tagged = sum(bool(sentence.all_findings) for sentence in review.sentences)
    print_message(f"{file}: tagged {tagged} of {len(review.sentences)} sentences.")
    return True
