"""`python -m smallprint.training.topics`: rebuild the shipped topic model."""

from functools import partial
from pathlib import Path

import click

from smallprint.encoder.encoder import load_encoder
from smallprint.models.network import compute_shared_vectors
from smallprint.training.command import data_argument, exit_on_error, labels_option, output_file_option
from smallprint.training.topics.corpora import read_agb_de
from smallprint.training.topics.examples import build_topic_examples, read_project_documents


@click.command
@data_argument
@output_file_option
@labels_option
def rebuild(data: Path, output: Path, labels: Path) -> None:
    """Train the topic model."""
    with exit_on_error():
        from smallprint.training.topics.fit import fit_topics

        output.parent.mkdir(parents=True, exist_ok=True)
        own = read_project_documents(data, labels)
        examples = build_topic_examples(
            [*read_agb_de(data), *own], partial(compute_shared_vectors, load_encoder())
        )
        fit_topics(examples).save(output, companies=sorted({d.owner for d in own if d.owner}))


if __name__ == "__main__":
    rebuild()
