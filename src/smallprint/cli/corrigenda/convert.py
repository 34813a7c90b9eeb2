"""`smallprint corrigenda convert`."""

import sys
from functools import partial
from pathlib import Path

from click import argument, command, option

from smallprint.cli import options
from smallprint.cli.corrigenda.inputs import check_output_against_inputs, resolve_input
from smallprint.cli.output import choose_by_suffix, handle_errors, print_message, write_binary


@command
@argument("file", type=options.INPUT, help="A corrigendum, or an act with its zip or folder; - for stdin.")
@option("--notice", type=options.INPUT, metavar="FILE", help="Its RDF notice from CELLAR, for more metadata.")
@option("--act", type=options.INPUT, metavar="FILE", help="The corrected act, to look destinations up in.")
@options.lang(help="The language. Detected by default.")
@options.output(help="Write to this .xml or .akn file.")
@options.timeout()
def convert(
    file: Path,
    notice: Path | None,
    act: Path | None,
    lang: str | None,
    output: Path | None,
    timeout: float | None,
) -> None:
    """Write a corrigendum or an act as Akoma Ntoso. Exits with 1 if an instruction was not understood."""
    from smallprint.corrigenda import akoma_ntoso
    from smallprint.corrigenda.akoma_ntoso.converter import read_act_or_corrigendum
    from smallprint.readers.isolation import PdfIsolation
    from smallprint.utils.files import MemoryFile

    with handle_errors(output) as output:
        choose_by_suffix(output, dict.fromkeys((".xml", ".akn")))
        check_output_against_inputs(file, notice, act, output=output)
        source = resolve_input(file)
        with PdfIsolation(timeout) as isolation:
            document = (
                isolation.run_reader(partial(read_act_or_corrigendum, source, lang), source.data)
                if isinstance(source, MemoryFile)
                else isolation.preload_pdf(source, read_act_or_corrigendum, lang=lang)
            )
            act_source = isolation.preload_pdf(act, read_act_or_corrigendum, lang=lang) if act else None
        result = akoma_ntoso.convert(document, notice=notice, act=act_source, lang=lang)
        write_binary(output, result.xml.encode())
        for warning in result.warnings:
            print_message(warning)
        for instruction in result.not_understood:
            print_message(f"Not understood, and kept as text only: {instruction}")
    if result.not_understood:
        sys.exit(1)
