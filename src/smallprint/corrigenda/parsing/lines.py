"""The intermediate representation of every input format: one line per paragraph or table row."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Literal, NamedTuple

from smallprint.corrigenda.results import Journal
from smallprint.text.normalization import normalize_line

ITEM_MARKER = r"(?:\(?(?:\d{1,3}|[a-z]{1,2}|[ivx]{3,5})\)|(?:\d{1,3}|[A-Za-z]|[IVX]{2,5})\.|[A-Z]\)|[—–•-])"
"""The number or dash of an instruction."""

type LineRole = Literal["instruction", "for", "read", "old", "new", "verbatim", "note"]


class SourceLine(NamedTuple):
    text: str
    role: LineRole | None = None
    """The role known from the format or an earlier stage: the start of an instruction, a label, a whole
    quotation (old, new or verbatim, with its line breaks), or a footnote body.
    """


@dataclass(frozen=True, slots=True)
class SourceText:
    lines: list[SourceLine]
    is_wrapped: bool = False
    """The lines are hard-wrapped and may be fragments of paragraphs."""
    language: str | None = None
    journal: Journal | None = None
    warnings: tuple[str, ...] = ()


@dataclass(slots=True)
class LineBuilder:
    """Accumulates the text of nested markup into lines."""

    _lines: list[list[str]] = field(default_factory=list)
    _roles: dict[int, LineRole] = field(default_factory=dict)
    _is_line_ended: bool = True
    _is_continued: bool = False
    _next_role: LineRole | None = None
    fragment_count: int = 0
    """The number of non-blank text fragments written."""

    def write(self, text: str | None) -> None:
        if text and not text.isspace():
            if self._is_continued and self._lines:
                self._lines[-1].append("" if text.strip() == ":" else " ")
            elif self._is_line_ended:
                if self._next_role:
                    self._roles[len(self._lines)] = self._next_role
                self._lines.append([])
            self._is_line_ended = self._is_continued = False
            self._next_role = None
            self.fragment_count += 1
        if text and self._lines:
            self._lines[-1].append(text)

    def add_lines(self, lines: Iterable[SourceLine]) -> None:
        for text, role in lines:
            self.continue_line(False)
            self.end_line(role)
            self.write(text)
        self._is_line_ended, self._next_role = True, None

    def end_line(self, next_role: LineRole | None = None) -> None:
        self._is_line_ended = True
        self._next_role = next_role or self._next_role

    def continue_line(self, enabled: bool = True) -> None:
        """Keep the next text on the current line, as for a cell after a cell or a text after its number."""
        self._is_continued = enabled

    def build_lines(self) -> list[SourceLine]:
        lines = (
            SourceLine("".join(parts).strip(), self._roles.get(index))
            for index, parts in enumerate(self._lines)
        )
        normalized = (
            line if line.role == "verbatim" else line._replace(text=normalize_line(line.text))
            for line in lines
        )
        return [line for line in normalized if line.text]
