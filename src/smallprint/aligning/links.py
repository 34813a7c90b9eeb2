"""The result type of an alignment."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Link:
    """Consecutive sentences of two texts that correspond, or one sentence with no counterpart."""

    a: tuple[int, ...]
    b: tuple[int, ...]
    confidence: float
    """The posterior probability of exactly this link, or that the single sentence is unaligned."""
    moved: bool = False
    """Whether the link is out of order relative to the other links."""
