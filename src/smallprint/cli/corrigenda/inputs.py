"""What the commands do alike with the files that they are given."""

from pathlib import Path
from typing import TYPE_CHECKING

from smallprint.cli.output import STANDARD_STREAM, check_output

if TYPE_CHECKING:
    from smallprint.utils.files import File


def check_output_against_inputs(*inputs: Path | None, output: Path | None, overwrite: bool = True) -> None:
    """An act may be a folder of Formex files."""
    if output:
        paths = list(filter(None, inputs))
        parts = (part for path in paths for part in path.rglob("*.[xX][mM][lL]"))
        check_output(output, [*paths, *parts], overwrite=overwrite)


def resolve_input(path: Path) -> File:
    from smallprint.batch.inputs import load_input

    return load_input(path) if path == STANDARD_STREAM else path
