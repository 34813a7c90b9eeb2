"""`python -m smallprint.training.unusual`: rebuild the weights that rank unusual sentences."""

from functools import partial
from pathlib import Path

import click

from smallprint.training.command import data_argument, exit_on_error, labels_option, output_file_option


@click.command
@data_argument
@output_file_option
@labels_option
def rebuild(data: Path, output: Path, labels: Path) -> None:
    """Train the model of unusual sentences."""
    with exit_on_error():
        from smallprint.encoder.encoder import Encoder
        from smallprint.models.network import compute_shared_vectors
        from smallprint.training.unusual.build import build_unusual_model

        output.parent.mkdir(parents=True, exist_ok=True)
        build_unusual_model(data, labels, partial(compute_shared_vectors, Encoder())).save(output)


if __name__ == "__main__":
    rebuild()
