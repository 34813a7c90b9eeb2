"""`smallprint train`."""

from pathlib import Path
from typing import Literal

from click import command, option

import smallprint
from smallprint.cli import options
from smallprint.cli.output import handle_errors, save_report
from smallprint.cli.progress import ProgressLines
from smallprint.i18n import report_language
from smallprint.reports import Format


@command
@options.corpus
@options.output(required=True, metavar="DIR", help="The model folder to write.")
@options.task
@options.tags
@options.labels
@options.ignore
@option("--add", is_flag=True, help="Add to the shipped model, instead of starting afresh.")
@option("--add-to", type=options.PATH, metavar="DIR", help="Add to a rebuilt copy of it.")
@option("--finetune", is_flag=True, help="Also fine-tune the encoder. Needs torch.")
@options.scores_format
@options.report_lang()
@options.encoder()
def train(
    corpus: Path,
    output: Path,
    task: Literal["unfair", "topics"] | None,
    tags: Path | None,
    labels: tuple[str, ...],
    ignore: tuple[str, ...],
    add: bool,
    add_to: Path | None,
    finetune: bool,
    format: Format | None,
    report_lang: str,
    encoder: Path | None,
) -> None:
    """Train a model on your own annotated documents."""
    with handle_errors(None), report_language(report_lang):
        progress = ProgressLines()
        progress("Reading the corpus", 0, 1)
        result = smallprint.train(
            corpus,
            output,
            task=task,
            tags=tags,
            labels=labels,
            ignore=ignore,
            add=add_to or add,
            finetune=finetune,
            encoder=encoder,
            progress=progress,
        )
        save_report(result, Format(format or Format.text), None)
