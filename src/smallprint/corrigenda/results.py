"""Result types of the corrigendum parser. Offsets count code points, end exclusive."""

import datetime
from dataclasses import dataclass
from functools import cached_property
from typing import Literal

from smallprint.text.diff import Word, diff_words, tokenize_words

IMAGE = "[image]"
"""The placeholder for an image, in a corrigendum and in an act."""

Action = Literal["substitution", "insertion", "repeal", "renumbering", "annulment"]
Relation = Literal["before", "after", "start", "end"]
UnitKind = Literal[
    # Outside the enacting terms. "act" is all of it; "contents" is the Journal's table, or the act's.
    "act", "cover", "contents", "preamble", "citation", "recital", "signature",
    # Divisions. "title" is the division ("Title VII"); the title of anything is its "heading".
    "annex", "appendix", "protocol", "form", "part", "title", "chapter", "section", "subsection",
    # Provisions.
    "article", "paragraph", "subparagraph", "point", "indent", "definition",
    # Tables and pictures.
    "table", "row", "column", "entry", "box", "figure", "formula",
    # Parts of any of those.
    "heading", "subheading", "introduction", "conclusion", "sentence", "line", "date", "footnote", "note",
    # Quoted words that mark a position: "after the words ‘by post’".
    "words",
]  # fmt: skip


@dataclass(frozen=True, slots=True)
class Step:
    """One level of a `Place`. With no number, position or name it is unique: "the Annex"."""

    kind: UnitKind
    number: str | None = None
    """Its printed label, without brackets or a last full stop: `4a`, `b`, `iv`, `II`, `2.1`."""
    position: int | None = None
    """The ordinal of an unlabelled unit: 2 for "second subparagraph", -1 for "last sentence"."""
    name: str | None = None
    """The quoted name: `Austria` in "the row ‘Austria’"."""
    until: str | None = None
    """The last label of a range ("points (a) to (d)"), or its last position in digits."""


@dataclass(frozen=True, slots=True)
class Place:
    steps: tuple[Step, ...] = ()
    """Outermost first. A heading with no preceding step is the act's title."""
    quoted: tuple[Step, ...] = ()
    """The steps inside the text that an amending provision quotes, numbered as in the amended act."""
    relation: Relation | None = None
    """Set for "after point (c)" or "at the end of the title"."""


@dataclass(frozen=True, slots=True)
class Location:
    places: tuple[Place, ...] = ()
    """Several for "Articles 3 and 5"; none if only a page is cited."""
    pages: tuple[int, ...] = ()
    """Of the Official Journal. A range gives its first and last page."""
    everywhere: bool = False
    """Every occurrence in the places is meant: "throughout the text"."""
    unread: str = ""
    """The words of the location that were not parsed. They may narrow it."""

    @property
    def kinds(self) -> set[str]:
        """The unit kinds of all steps."""
        return {step.kind for place in self.places for step in (*place.steps, *place.quoted)}


@dataclass(frozen=True, slots=True)
class Change:
    """One minimal word-level edit. One side is empty for an insertion or a deletion."""

    old: str
    new: str
    old_span: tuple[int, int]
    new_span: tuple[int, int]
    """The spans are offsets into the correction's `old` and `new`."""


@dataclass(frozen=True, kw_only=True)
class Correction:
    location: str
    """As printed, without its item number and last colon, after any location that it is listed under."""
    target: Location
    action: Action
    old: str | None = None
    new: str | None = None
    """Without outer quotation marks and footnote bodies. Paragraphs and table rows are one to a line, and
    an image is `[image]`."""
    numbers: tuple[str, ...] = ()
    """For a renumbering, the new label of each place in `target`."""
    instruction: str = ""
    """The whole sentence, where the correction is given in prose."""
    notes: tuple[str, ...] = ()
    """The bodies of the footnotes that `new` calls."""
    classes: tuple[str, ...] = ()

    @cached_property
    def changes(self) -> tuple[Change, ...]:
        """The smallest word-level changes that turn `old` into `new`."""
        old, new = self.old or "", self.new or ""
        before, after = tokenize_words(old, exact=True), tokenize_words(new, exact=True)
        spans = [
            (
                _get_edit_span(edit.old, before, edit.old_index),
                _get_edit_span(edit.new, after, edit.new_index),
            )
            for edit in diff_words(before, after)
        ]
        return tuple(Change(old[slice(*a)], new[slice(*b)], a, b) for a, b in spans)


@dataclass(frozen=True, slots=True, kw_only=True)
class Journal:
    """A reference to the Official Journal."""

    series: str = "L"
    number: str | None = None
    """The issue (`157`) or, since October 2023, the document (`2024/1689`)."""
    date: datetime.date | None = None
    page: int | None = None

    def __str__(self) -> str:
        day = f"{self.date.day}.{self.date.month}.{self.date.year}" if self.date else ""
        issue = f"OJ {self.series}{',' if '/' in (self.number or '') else ''} {self.number or ''}".strip()
        return ", ".join(filter(None, (issue, day, f"p. {self.page}" if self.page else "")))


@dataclass(frozen=True, slots=True, kw_only=True)
class CorrectedAct:
    title: str = ""
    type: str | None = None
    """In English: regulation, directive, decision, recommendation or guideline."""
    year: int | None = None
    number: int | None = None
    date: datetime.date | None = None
    """The date of adoption."""
    celex: str | None = None
    eli: str | None = None
    journal: Journal | None = None


@dataclass(frozen=True, slots=True, kw_only=True)
class Corrigendum:
    source: str
    language: str
    title: str = ""
    celex: str | None = None
    """The corrigendum's CELEX number, such as `32006L0112R(10)`. Only a file name can supply it."""
    eli: str | None = None
    journal: Journal | None = None
    """Where the corrigendum was published."""
    act: CorrectedAct = CorrectedAct()
    corrections: tuple[Correction, ...] = ()
    not_understood: tuple[str, ...] = ()
    """The text of each instruction that gave no correction. Every output must show these."""
    warnings: tuple[str, ...] = ()

    @property
    def date(self) -> datetime.date | None:
        return self.journal.date if self.journal else None


def _get_edit_span(changed: tuple[Word, ...], words: list[Word], index: int) -> tuple[int, int]:
    if changed:
        return changed[0].start, changed[-1].end
    end = words[index - 1].end if index else 0
    return end, end
