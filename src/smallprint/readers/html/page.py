"""A page as lines of text in reading order, and the elements that span them."""

from dataclasses import dataclass, field

from smallprint.segmentation.blocks import Block


@dataclass(frozen=True, slots=True)
class HtmlLine:
    block: Block
    link_ratio: float
    """The share of its text that is in links or buttons."""
    has_empty_panel: bool = False
    """True for the title of a collapsible section whose text is not in the markup."""


@dataclass(slots=True)
class Region:
    """An element, and the range of lines that it holds."""

    tag: str
    attributes: dict[str, str | None]
    start: int
    end: int = 0
    control_count: int = 0
    """The number of its buttons and inputs, except toggles of collapsible sections."""


@dataclass(slots=True)
class HtmlPage:
    lines: list[HtmlLine] = field(default_factory=list)
    regions: list[Region] = field(default_factory=list)
    """Inner elements come before those around them."""
    warnings: tuple[str, ...] = ()
    is_incomplete: bool = False
