"""`smallprint corrigenda`: a module for each of its commands."""

import click

from smallprint.cli.group import LazyGroup


@click.group(
    cls=LazyGroup, package=__name__, names=("parse", "convert", "analyse", "apply", "draft", "train")
)
def corrigenda() -> None:
    """Read, classify, analyse, apply and draft EU corrigenda."""
