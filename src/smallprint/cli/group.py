"""A group of commands that loads only the one that is called."""

import sys
from collections.abc import Sequence
from importlib import import_module
from typing import Any

import click

_EXIT_INTERRUPTED = 130  # As a shell reports SIGINT. Click's own 1 would pass for a finding.


class LazyGroup(click.Group):
    """Each of `names` is a module of `package`, and the command in it."""

    def __init__(self, *, package: str, names: Sequence[str], **settings: Any) -> None:
        super().__init__(**settings)
        self._package, self._names = package, names

    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(self._names)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in self._names:
            return None
        command: click.Command = getattr(import_module(f"{self._package}.{cmd_name}"), cmd_name)
        return command

    def invoke(self, ctx: click.Context) -> Any:
        try:
            return super().invoke(ctx)
        except click.NoSuchCommand as error:
            if error.ctx is not ctx:
                raise
            # Click suggests only commands that are loaded.
            raise click.NoSuchCommand(error.command_name, possibilities=self._names, ctx=ctx) from None
        except KeyboardInterrupt:
            sys.exit(_EXIT_INTERRUPTED)
