"""Lines of any report, printed to a terminal or a pipe."""

import textwrap
from collections.abc import Iterable
from typing import NamedTuple, TextIO

from rich.console import Console
from rich.segment import Segment, Segments

from smallprint.i18n import _
from smallprint.text.sanitization import sanitize_text

_MAX_WIDTH = 100


class StyledLine(NamedTuple):
    text: str = ""
    style: str = "none"
    indent: int = 0


def format_warning_lines(warnings: Iterable[str]) -> list[StyledLine]:
    return [
        StyledLine(_("WARNING: {warning}", warning=warning), "bold reverse yellow") for warning in warnings
    ]


class Printer(Console):
    def __init__(self, stream: TextIO) -> None:
        super().__init__(file=stream, force_jupyter=False)

    def print_lines(self, lines: Iterable[StyledLine]) -> None:
        """Segments bypass Rich's markup, and its layout, which is slow on thousands of findings."""
        width = min(self.width, _MAX_WIDTH) if self.is_terminal else None
        segments = []
        for text, style, indent in lines:
            text = sanitize_text(text)
            # A pipe gets whole sentences, so that they can be searched for.
            rows = [text]
            if width and len(text) + indent > width:
                rows = textwrap.wrap(text, max(width - indent, 20), break_on_hyphens=False)
            for row in rows:
                segments += [Segment(" " * indent + row, self.get_style(style)), Segment.line()]
        self.print(Segments(segments), crop=False)

    def on_broken_pipe(self) -> None:
        # Rich would exit with status 1, which here means "unfair clauses found".
        raise BrokenPipeError
