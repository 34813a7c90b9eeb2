"""`smallprint compare`."""

from functools import partial
from pathlib import Path
from typing import Literal

from click import argument, command, option

import smallprint
from smallprint.cli import options
from smallprint.cli.output import (
    check_binary_output,
    check_output,
    handle_errors,
    resolve_format,
    save_report,
)
from smallprint.i18n import report_language
from smallprint.reports import Format
from smallprint.reports.registry import list_formats


@command
@argument("a", type=options.INPUT, help="The older version, or the original.")
@argument("b", type=options.INPUT, help="The newer version, or the translation.")
@options.create_choice_option(
    "--mode", "dates", "languages", help="By default dates if A and B are in the same language."
)
@option("--lang-a", metavar="xx", help="A's language. Detected by default.")
@option("--lang-b", metavar="xx", help="B's language. Detected by default.")
@options.country(help="The consumer's country, whose law and courts are fair.")
@options.lines(help="Read each line as one sentence.")
@options.translation(help="Align through this translation of B.")
@options.create_format_option(*list_formats("Comparison"))
@options.report_lang()
@options.output()
@options.force(help="Overwrite an existing Word file.")
@options.timeout()
@options.model(help="Judge with this trained model.")
@options.aligner(help="Align with sentence-transformers/LaBSE, or these files.")
def compare(
    a: Path,
    b: Path,
    mode: Literal["dates", "languages"] | None,
    lang_a: str | None,
    lang_b: str | None,
    country: str | None,
    lines: bool,
    translation: Path | None,
    format: Format | None,
    report_lang: str,
    output: Path | None,
    force: bool,
    timeout: float | None,
    model: Path | None,
    encoder: str | None,
) -> None:
    """Show what changed between two dates, or where two language versions disagree."""
    from smallprint.readers.isolation import PdfIsolation

    with handle_errors(output) as output, report_language(report_lang):
        output_format = resolve_format("Comparison", format, output, subject="A comparison")
        if output_format is Format.docx:
            check_binary_output(output)
        if output:
            check_output(
                output, filter(None, (a, b, translation)), overwrite=force or output_format is not Format.docx
            )
        with PdfIsolation(timeout) as isolation:
            preload_pdf = partial(isolation.preload_pdf, reader=smallprint.read, lines=lines)
            source_a, source_b = preload_pdf(a, lang=lang_a), preload_pdf(b, lang=lang_b)
            translation_source = preload_pdf(translation) if translation else None
        result = smallprint.compare(
            source_a,
            source_b,
            mode=mode,
            lang_a=lang_a,
            lang_b=lang_b,
            lines=lines,
            country=country,
            translation=translation_source,
            model=model,
            encoder=encoder,
        )
        save_report(result, output_format, output)
