"""`python -m smallprint.training`: rebuild the shipped weights."""

import sys
from pathlib import Path

import click

from smallprint.training.command import data_argument, exit_on_error, labels_option
from smallprint.training.corpora import LEXGLUE_HELD_OUT, read_fold_companies
from smallprint.training.recipe import Recipe


@click.command
@data_argument
@click.option(
    "--output", "-o", type=click.Path(path_type=Path), required=True, help="The model directory to write."
)
@labels_option
@click.option("--hold-out", type=click.IntRange(0, 4), metavar="N", help="Leave out this fold's companies.")
@click.option("--hold-out-lexglue", is_flag=True, help="Leave out LexGLUE's dev and test companies.")
@click.option(
    "--extend",
    type=click.Path(path_type=Path),
    metavar="DIR",
    help="Second stage: extend this model of nine categories to all, without the companies that it left out.",
)
def rebuild(
    data: Path, output: Path, labels: Path, hold_out: int | None, hold_out_lexglue: bool, extend: Path | None
) -> None:
    """Train the unfairness model. After an interruption, the same command resumes."""
    with exit_on_error():
        from smallprint.training.build import build_model
        from smallprint.training.extension import extend_model

        if extend:
            extend_model(data, labels, extend, output, _print_progress)
            return
        held_out = set() if hold_out is None else read_fold_companies(data, hold_out)
        if hold_out_lexglue:
            held_out |= LEXGLUE_HELD_OUT
        build_model(data, labels, output, held_out, Recipe(), _print_progress)


def _print_progress(done: int, steps: int, loss: float) -> None:
    print(f"step {done} of {steps}, loss {loss:.3f}", file=sys.stderr, flush=True)


if __name__ == "__main__":
    rebuild()
