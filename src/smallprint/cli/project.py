"""`smallprint project`."""

import sys
from pathlib import Path

from click import argument, command, option

import smallprint
from smallprint.cli import options
from smallprint.cli.output import (
    EXIT_FAILURE,
    check_output_directory,
    choose_by_suffix,
    handle_errors,
    report_skipped,
)
from smallprint.cli.projection_formats import FORMAT_BY_SUFFIX, ProjectionFormat
from smallprint.i18n import report_language


@command
@argument("source", type=options.INPUT, help="The tagged text, or a folder of them.")
@argument("target", type=options.INPUT, help="Another version of it, or a folder of them.")
@options.lines()
@option("--tags", type=options.INPUT, metavar="FILE", help="The source's tags, a line per sentence.")
@options.translation(help="Align through this translation of the target.")
@options.create_format_option(
    *ProjectionFormat,
    help="By default as the ending of -o says, or text: lines with --lines and --tags, else inline.",
)
@options.output(help="Write to this file; for folders, into this folder.")
@options.force(help="Overwrite existing tagged files.")
@options.report_lang()
@options.timeout()
@options.aligner(help="sentence-transformers/LaBSE, or an encoder's files.")
def project(
    source: Path,
    target: Path,
    lines: bool,
    tags: Path | None,
    translation: Path | None,
    format: ProjectionFormat | None,
    output: Path | None,
    force: bool,
    report_lang: str,
    timeout: float | None,
    encoder: str | None,
) -> None:
    """Carry the tags of an annotated text to another language version of it."""
    from smallprint.cli.projection_job import ProjectionJob, list_pair_files
    from smallprint.projecting.corpus import FilePair, pair_files
    from smallprint.readers.directories import DirectoryEntry
    from smallprint.readers.isolation import PdfIsolation

    with handle_errors(output) as output, report_language(report_lang), PdfIsolation(timeout) as isolation:
        form = (
            format
            or choose_by_suffix(None if source.is_dir() else output, FORMAT_BY_SUFFIX)
            or ProjectionFormat.text
        )
        if form is ProjectionFormat.text:
            form = ProjectionFormat.lines if lines and tags else ProjectionFormat.inline
        if form is ProjectionFormat.lines and not (lines or output):
            raise smallprint.SmallprintError(
                "Without --lines, a line file needs its sentences beside it: name it with -o."
            )
        job = ProjectionJob(
            form,
            lines,
            encoder,
            isolation,
            overwrite=force or form in (ProjectionFormat.json, ProjectionFormat.html),
        )
        if source.is_dir() or target.is_dir():
            check_output_directory(output, [source, target, tags, translation])
            items = list(pair_files(source, target, tags=tags, translation=translation))
            report_skipped(item for item in items if isinstance(item, DirectoryEntry))
            done = job.project_pairs([item for item in items if not isinstance(item, DirectoryEntry)], output)
            sys.exit(0 if done else EXIT_FAILURE)
        pair = FilePair(target.stem, source, target, tags, translation)
        job.project_pair(pair, output, list_pair_files(pair))
