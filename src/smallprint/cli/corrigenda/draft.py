"""`smallprint corrigenda draft`."""

import sys
from pathlib import Path

from click import argument, command, option

from smallprint.cli import options
from smallprint.cli.corrigenda.inputs import check_output_against_inputs
from smallprint.cli.output import handle_errors, print_message, resolve_format, save_report
from smallprint.i18n import report_language
from smallprint.reports import Format
from smallprint.reports.registry import list_formats


@command
@argument("old", type=options.INPUT, help="As published: Formex, XHTML, text, Word or PDF.")
@argument("new", type=options.INPUT, help="As it should read.")
@option("--whole", is_flag=True, help="Quote whole provisions, not the least text.")
@options.act_lang()
@options.create_format_option(*list_formats("Draft"))
@options.output()
@options.force(help="Overwrite an existing draft.")
@options.report_lang()
@options.timeout()
def draft(
    old: Path,
    new: Path,
    whole: bool,
    lang: str | None,
    format: Format | None,
    output: Path | None,
    force: bool,
    report_lang: str,
    timeout: float | None,
) -> None:
    """Write the corrigendum between two versions of an act, and point out substantive changes."""
    from smallprint.corrigenda import drafting, read_act
    from smallprint.readers.isolation import PdfIsolation
    from smallprint.reports.corrigenda.draft import iter_draft_messages

    with handle_errors(output) as output, report_language(report_lang):
        output_format = resolve_format("Draft", format, output, subject="A draft")
        check_output_against_inputs(old, new, output=output, overwrite=force or output_format is Format.json)
        with PdfIsolation(timeout) as isolation:
            old_source, new_source = (isolation.preload_pdf(path, read_act, lang=lang) for path in (old, new))
        result = drafting.draft(old_source, new_source, whole=whole, lang=lang)
        save_report(result, output_format, output)
        for message in iter_draft_messages(result):
            print_message(message)
    if not result.complete:
        sys.exit(1)
