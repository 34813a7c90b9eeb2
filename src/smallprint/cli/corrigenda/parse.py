"""`smallprint corrigenda parse`."""

import sys
from functools import partial
from pathlib import Path

from click import argument, command

from smallprint.cli import options
from smallprint.cli.corrigenda.inputs import check_output_against_inputs, resolve_input
from smallprint.cli.output import handle_errors, resolve_format, save_report
from smallprint.i18n import report_language
from smallprint.reports import Format
from smallprint.reports.registry import list_formats


@command
@argument("file", type=options.INPUT, help="Formex XML or zip, XHTML, PDF, Word or text; - for stdin.")
@options.lang(help="en, fr, de, it, pl or es. Detected by default.")
@options.create_format_option(*list_formats("Corrigendum"))
@options.output()
@options.report_lang()
@options.timeout()
@options.classifier()
def parse(
    file: Path,
    lang: str | None,
    format: Format | None,
    output: Path | None,
    report_lang: str,
    timeout: float | None,
    model: Path | None,
) -> None:
    """List a corrigendum's corrections. Exits with 1 if an instruction was not understood."""
    from smallprint import corrigenda
    from smallprint.readers import load_bytes
    from smallprint.readers.isolation import PdfIsolation

    with handle_errors(output) as output, report_language(report_lang):
        output_format = resolve_format("Corrigendum", format, output, subject="A corrigendum")
        check_output_against_inputs(file, output=output)
        given = resolve_input(file)
        data = load_bytes(given)
        parser = partial(corrigenda.parse_bytes, data, source=str(given), lang=lang, model=model)
        with PdfIsolation(timeout) as isolation:
            result = isolation.run_reader(parser, data)
        save_report(result, output_format, output)
    if result.not_understood:
        sys.exit(1)
