"""`smallprint corrigenda analyse`."""

import sys
from pathlib import Path

from click import argument, command, option

import smallprint
from smallprint.cli import options
from smallprint.cli.output import (
    EXIT_FAILURE,
    check_output,
    handle_errors,
    print_message,
    report_skipped,
    resolve_format,
    save_report,
)
from smallprint.i18n import report_language
from smallprint.reports import Format
from smallprint.reports.registry import list_formats


@command
@argument(
    "paths",
    metavar="PATH...",
    nargs=-1,
    required=True,
    type=options.INPUT,
    help="Corrigenda, or folders of them.",
)
@options.output(help="Write the result here: report.html is the full report.")
@option("--csv", type=options.PATH, metavar="FILE", help="Also write a row for each correction to this file.")
@options.force(help="Overwrite an existing CSV file.")
@options.create_format_option(*list_formats("Analysis"))
@options.create_integer_option("--clusters", 1, 200, default=25, help="How many clusters to form.")
@options.create_integer_option("--seed", 0, 2**32 - 1, default=0, help="For the clusters and the map.")
@options.lang(help="The files' language. Detected by default.")
@options.report_lang()
@options.timeout()
@options.classifier()
@options.encoder()
def analyse(
    paths: tuple[Path, ...],
    output: Path | None,
    csv: Path | None,
    force: bool,
    format: Format | None,
    clusters: int,
    seed: int,
    lang: str | None,
    report_lang: str,
    timeout: float | None,
    model: Path | None,
    encoder: Path | None,
) -> None:
    """Find the patterns in many corrigenda: classes, clusters, a map, and advice to drafters."""
    from smallprint.corrigenda import analysing

    with handle_errors(output) as output, report_language(report_lang):
        output_format = resolve_format("Analysis", format, output, subject="An analysis")
        if output and csv and output.resolve() == csv.resolve():
            raise smallprint.SmallprintError("-o and --csv name the same file.")
        entries = analysing.list_inputs(paths)
        inputs = [entry.path for entry in entries if not entry.skip_reason]
        for path, path_format in ((output, output_format), (csv, Format.csv)):
            if path:
                check_output(path, inputs, overwrite=force or path_format is not Format.csv)
        report_skipped(entries)
        result = analysing.analyse(
            entries, clusters=clusters, seed=seed, lang=lang, model=model, encoder=encoder, timeout=timeout
        )
        for failure in result.failures:
            print_message(f"{failure.source}: {failure.error}")
        if result.corrigenda:
            if csv:
                save_report(result, Format.csv, csv)
            save_report(result, output_format, output)
            if output_format is Format.text:
                print_message(
                    "For the map, the tables and examples, add -o report.html --csv corrections.csv"
                )
    sys.exit(EXIT_FAILURE if result.failures else 0)
