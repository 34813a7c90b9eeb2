"""An act: one text, and a tree of provisions with offsets into it."""

import datetime
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import Literal

from smallprint.corrigenda.acts.labels import parse_label_number
from smallprint.corrigenda.results import CorrectedAct, Corrigendum
from smallprint.text.diff import Span

type ProvisionKind = Literal[
    "act", "preamble", "citation", "recital", "body", "signature", "footnote",
    "annex", "appendix", "form", "part", "title", "chapter", "section", "subsection",
    "article", "paragraph", "subparagraph", "point", "indent", "quotation",
    "table", "row", "cell", "heading", "text",
]  # fmt: skip
DIVISIONS = ("annex", "appendix", "form", "part", "title", "chapter", "section", "subsection")
CELL_BORDER = " | "


@dataclass(frozen=True, slots=True)
class Provision:
    """Its label, its own text and its children follow one another in that order.

    The act holds a heading (its title), the preamble, the body, the signature, footnotes and annexes.
    A numbered paragraph has no text of its own, only subparagraphs; an unnumbered one has text. A list
    hangs from the provision whose text introduces it. A quotation holds the provisions that an amendment
    quotes, with their quotation marks. "text" is whatever has no name, such as the enacting formula.
    """

    kind: ProvisionKind
    label: str = ""
    """As printed: `Article 5`, `1.`, `(a)`, `—`."""
    text: str = ""
    """One line."""
    children: tuple[Provision, ...] = ()
    calls: tuple[Span, ...] = ()
    """Where `text` calls a footnote: `(3)`. See `Act.find_footnote`."""
    page: int | None = None
    """The page of the Official Journal on which it starts. Only Formex records it."""
    spans: tuple[int, int] = (1, 1)
    """The rows and columns that a cell covers."""
    start: int = 0
    text_start: int = 0
    end: int = 0
    """In `Act.text`. `end` is the end of its last child."""

    @property
    def number(self) -> str | None:
        """The label without its word and punctuation: `5`, `a`, `IV`, `2.1`."""
        return parse_label_number(self.label)

    @property
    def heading(self) -> str:
        return " ".join(child.text for child in self.children if child.kind == "heading")

    def walk(self) -> Iterator[Provision]:
        """Yield this provision and its descendants in document order."""
        stack = [self]
        while stack:
            yield (provision := stack.pop())
            stack.extend(reversed(provision.children))

    def find_path(self, offset: int) -> tuple[Provision, ...]:
        """Return the descendants that contain `offset`, outermost first."""
        child = next((child for child in self.children if child.start <= offset < child.end), None)
        return (child, *child.find_path(offset)) if child else ()


@dataclass(frozen=True, kw_only=True)
class Act:
    source: str
    language: str
    identity: CorrectedAct
    """Its title, CELEX number, ELI, date of adoption and place in the Official Journal, where known."""
    text: str
    """A line for each heading, subparagraph, point, footnote and simple table row."""
    root: Provision
    consolidated: datetime.date | None = None
    """For a consolidated text, the day from which it applies."""
    recorded_corrigenda: tuple[Corrigendum, ...] = ()
    """Those that a consolidated text lists as applied. Only their `celex` and `journal` are known."""
    warnings: tuple[str, ...] = ()

    def get_text(self, provision: Provision) -> str:
        return self.text[provision.start : provision.end]

    @cached_property
    def articles(self) -> dict[str | None, list[Provision]]:
        """The articles by number, in document order, excluding quoted ones."""
        by_number: dict[str | None, list[Provision]] = {}
        stack = [self.root]
        while stack:
            if (provision := stack.pop()).kind == "article":
                by_number.setdefault(provision.number, []).append(provision)
            elif provision.kind != "quotation":
                stack.extend(reversed(provision.children))
        return by_number

    @cached_property
    def footnotes(self) -> list[Provision]:
        return [node for node in self.root.walk() if node.kind == "footnote"]

    def find_footnote(self, caller: Provision, call: Span) -> Provision | None:
        """Return the footnote for `call`, one of `caller.calls`: as in print, the next with that label."""
        label = caller.text[slice(*call)]
        notes = [node for node in self.footnotes if node.label == label]
        return next((note for note in notes if note.start > caller.start), notes[-1] if notes else None)
