"""The intermediate representation that every reader produces and segmentation consumes."""

from dataclasses import dataclass
from typing import Literal


@dataclass(frozen=True, slots=True)
class Block:
    """A paragraph, heading or list item, on one line, with its label as printed ("9.1 We may…")."""

    text: str
    kind: Literal["paragraph", "heading", "item"] = "paragraph"
    """The kind that the markup declares. Segmentation may reclassify a "paragraph" from its text."""
    depth: int = 0
    """A heading's rank or an item's nesting depth, from 1; 0 if the format declares none."""
    pages: tuple[tuple[int, int], ...] = ()
    """For PDF, the (offset in `text`, page number) at which each of its pages begins."""
    is_detached: bool = False
    """True for a header, footer or annotation, which belongs to no section of the body."""


@dataclass(frozen=True, slots=True)
class Content:
    blocks: list[Block]
    warnings: tuple[str, ...] = ()
    is_incomplete: bool = False
    """True if the file may show wording that `blocks` lacks. `warnings` names the cause."""
