"""`smallprint corrigenda apply`."""

import sys
from pathlib import Path

from click import argument, command

from smallprint.cli import options
from smallprint.cli.corrigenda.inputs import check_output_against_inputs
from smallprint.cli.output import handle_errors, print_message, resolve_format, save_report
from smallprint.i18n import report_language
from smallprint.reports import Format
from smallprint.reports.registry import list_formats


@command
@argument("act", type=options.INPUT, help="Formex (a file, zip or folder) or EUR-Lex XHTML.")
@argument(
    "corrigenda",
    metavar="CORRIGENDUM...",
    nargs=-1,
    required=True,
    type=options.INPUT,
    help="Applied in date order.",
)
@options.act_lang()
@options.create_format_option(
    *list_formats("Application"), help="By default as the ending of -o says, or text. HTML is a redline."
)
@options.output()
@options.report_lang()
@options.timeout()
def apply(
    act: Path,
    corrigenda: tuple[Path, ...],
    lang: str | None,
    format: Format | None,
    output: Path | None,
    report_lang: str,
    timeout: float | None,
) -> None:
    """Give the corrected act. Exits with 1 if a correction was not applied."""
    from smallprint.corrigenda import applying, parse, read_act
    from smallprint.readers.isolation import PdfIsolation
    from smallprint.reports.corrigenda.application import iter_application_messages

    with handle_errors(output) as output, report_language(report_lang):
        output_format = resolve_format("Application", format, output, subject="A corrected act")
        check_output_against_inputs(act, *corrigenda, output=output)
        with PdfIsolation(timeout) as isolation:
            act_source = isolation.preload_pdf(act, read_act, lang=lang)
            corrigendum_sources = [isolation.preload_pdf(path, parse) for path in corrigenda]
        result = applying.apply(act_source, *corrigendum_sources, lang=lang)
        save_report(result, output_format, output)
        for message in iter_application_messages(result):
            print_message(message)
    if result.unapplied:
        sys.exit(1)
