"""The document model: a text, and spans in it. Offsets count code points; `end` is exclusive."""

from dataclasses import dataclass, field, fields
from typing import Any, Literal

DocumentKind = Literal["terms", "privacy_policy", "fragment", "other"]


@dataclass(frozen=True, slots=True, kw_only=True)
class Clause:
    """A paragraph or numbered item with its list items, or a heading on its own."""

    start: int
    end: int
    number: str | None = None
    """The citation form: `9.1`, `§ 3 (2)`. An unnumbered paragraph has its section's number."""
    heading: str | None = None
    """The nearest preceding heading, without its number."""


@dataclass(frozen=True, slots=True, kw_only=True)
class Sentence:
    start: int
    end: int
    clause: int
    """Index into `Document.clauses`."""
    is_heading: bool = False
    lead_in: int | None = None
    """For a list item, the index of the sentence that introduces its list."""
    page: int | None = None
    """For PDF, the 1-based number of the page on which the sentence starts."""


def get_field_values(span: Clause | Sentence) -> dict[str, Any]:
    """Return the fields of `span` by name, like `asdict` but without its slow deep copies."""
    return {field.name: getattr(span, field.name) for field in fields(span)}


@dataclass(frozen=True, slots=True, kw_only=True)
class Document:
    source: str
    language: str
    text: str
    """The extracted text: one line per paragraph, heading or list item."""
    clauses: tuple[Clause, ...]
    sentences: tuple[Sentence, ...]
    warnings: tuple[str, ...] = ()
    """Parts of the file that could not be read (scanned pages) or were omitted (strikethrough text)."""
    is_incomplete: bool = False
    """True if the file may contain visible text that `text` lacks. `warnings` names the cause."""
    sha256: str | None = field(default=None, compare=False)
    """The hex digest of the source bytes."""

    def get_text(self, span: Clause | Sentence) -> str:
        return self.text[span.start : span.end]
