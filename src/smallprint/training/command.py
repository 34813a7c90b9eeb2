"""The options and error handling shared by the commands that rebuild the shipped weights."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import click

from smallprint.errors import SmallprintError

EXISTING_DIRECTORY = click.Path(path_type=Path, exists=True, file_okay=False)

data_argument = click.argument("data", type=EXISTING_DIRECTORY, help="The directory of public corpora.")
labels_option = click.option(
    "--labels",
    type=click.Path(path_type=Path, exists=True),
    default="data",
    show_default=True,
    help="The project's own labels.",
)
output_file_option = click.option(
    "--output",
    "-o",
    type=click.Path(path_type=Path, dir_okay=False),
    required=True,
    help="The file to write.",
)


@contextmanager
def exit_on_error() -> Iterator[None]:
    try:
        yield
    except ModuleNotFoundError as error:
        sys.exit(f'Training needs {error.name}. In a checkout, run: pip install ".[finetune]"')
    except (SmallprintError, OSError) as error:
        sys.exit(str(error))
    except KeyboardInterrupt:
        sys.exit(130)
