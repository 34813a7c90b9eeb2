"""`smallprint evaluate`."""

from pathlib import Path
from typing import Literal

from click import command, option

import smallprint
from smallprint.cli import options
from smallprint.cli.output import check_output, choose_by_suffix, handle_errors, print_message, save_report
from smallprint.cli.progress import ProgressLines
from smallprint.i18n import report_language
from smallprint.reports import Format


@command
@options.corpus
@options.model(help="Score this model, not the shipped one.")
@option(
    "--against",
    type=options.PATH,
    metavar="PATH",
    help="Score these other annotations of the same sentences.",
)
@options.task
@options.tags
@options.labels
@options.ignore
@option("--include-seen", is_flag=True, help="Also score documents that the model was trained on.")
@options.create_integer_option("--misses", 0, default=20, help="List N misses. JSON has them all.")
@options.scores_format
@options.report_lang()
@options.output()
@options.encoder()
def evaluate(
    corpus: Path,
    model: Path | None,
    against: Path | None,
    task: Literal["unfair", "topics"] | None,
    tags: Path | None,
    labels: tuple[str, ...],
    ignore: tuple[str, ...],
    include_seen: bool,
    misses: int,
    format: Format | None,
    report_lang: str,
    output: Path | None,
    encoder: Path | None,
) -> None:
    """Score a model on an annotated corpus, or one set of annotations against another."""
    with handle_errors(output) as output, report_language(report_lang):
        output_format = Format(
            format or choose_by_suffix(output, {".txt": "text", ".json": "json"}) or "text"
        )
        if output:
            input_paths = [path for path in (corpus, model, against, tags) if path]
            check_output(output, [*input_paths, *(file for path in input_paths for file in path.rglob("*"))])
        result = smallprint.evaluate(
            corpus,
            model=model,
            against=against,
            task=task,
            tags=tags,
            labels=labels,
            ignore=ignore,
            include_seen=include_seen,
            encoder=encoder,
            progress=ProgressLines(),
        )
        save_report(
            result, output_format, output, **({"misses": misses} if output_format is Format.text else {})
        )
        for warning in result.warnings if output or output_format is Format.json else ():
            print_message(warning)
