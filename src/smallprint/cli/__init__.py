"""The `smallprint` command. Each command imports the library on use, so that `--help` is instant."""

import gc
import io
import os
import sys
from contextlib import suppress

import click

from smallprint import __version__
from smallprint.cli.group import LazyGroup

_COMMANDS = ("review", "compare", "tag", "project", "train", "evaluate", "serve", "corrigenda")


@click.group(cls=LazyGroup, package=__name__, names=_COMMANDS)
@click.version_option(__version__, message="smallprint %(version)s", help="Show the version.")
def app() -> None:
    """Read the small print of legal texts, on your own machine."""


def main() -> None:
    # Its idle threads spin, and take cores from the encoder.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    # Imports make many objects and no garbage. By default they would be searched every 700.
    gc.set_threshold(100_000)
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(encoding="utf-8", errors="backslashreplace", newline="")
    try:
        app(prog_name="smallprint")
    except SystemExit as done:
        if not isinstance(done.code, int):
            raise
        # The system frees the libraries and the model faster than Python does.
        for stream in filter(None, (sys.stdout, sys.stderr)):
            with suppress(OSError):
                stream.flush()
        os._exit(done.code)
