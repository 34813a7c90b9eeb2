"""The result of applying corrigenda to an act."""

from dataclasses import dataclass
from typing import Literal

from smallprint.corrigenda.acts import Act
from smallprint.corrigenda.results import Correction, Corrigendum

type Cause = Literal[
    "place_missing", "text_missing", "ambiguous", "already_applied", "unclear", "not_understood"
]


class UnappliedError(Exception):
    """A correction cannot be applied. `cause` is a stable code, and `reason` a translated message."""

    def __init__(self, cause: Cause, reason: str) -> None:
        super().__init__(cause, reason)
        self.cause, self.reason = cause, reason


@dataclass(frozen=True, slots=True, kw_only=True)
class AppliedCorrection:
    corrigendum: Corrigendum
    correction: Correction
    remarks: tuple[str, ...] = ()
    """Messages about what to verify manually."""
    unverified_deletion: str | None = None
    """The text removed by a deletion that quotes none. In an already corrected act, it is the wrong text."""


@dataclass(frozen=True, slots=True, kw_only=True)
class UnappliedCorrection:
    corrigendum: Corrigendum
    correction: Correction | None
    """None for an instruction that was not understood."""
    instruction: str = ""
    cause: Cause
    reason: str


@dataclass(frozen=True, slots=True)
class RedlineSegment:
    """A run of text with one `status`."""

    text: str
    status: Literal["same", "removed", "added"] = "same"
    by: int | None = None
    """Index into `Application.applied`."""


@dataclass(frozen=True, slots=True, kw_only=True)
class Application:
    original: Act
    act: Act
    """As corrected."""
    corrigenda: tuple[Corrigendum, ...]
    applied: tuple[AppliedCorrection, ...]
    unapplied: tuple[UnappliedCorrection, ...]
    redline: tuple[RedlineSegment, ...]
    """Omitting the added segments gives the original text, and omitting the removed ones the
    corrected text.
    """
    warnings: tuple[str, ...] = ()

    @property
    def text(self) -> str:
        return self.act.text
