"""A drafted corrigendum."""

from dataclasses import dataclass
from typing import Literal

from smallprint.corrigenda.acts import Act
from smallprint.corrigenda.results import Correction, Corrigendum

type Ground = Literal["figure", "negation", "obligation", "scope", "provision", "rewording"]


@dataclass(frozen=True, slots=True)
class Concern:
    """Why a change looks substantive, and so may need an amending act."""

    ground: Ground
    summary: str


@dataclass(frozen=True, slots=True, kw_only=True)
class DraftedCorrection:
    correction: Correction
    concerns: tuple[Concern, ...] = ()


@dataclass(frozen=True, slots=True, kw_only=True)
class Draft:
    old: Act
    new: Act
    text: str
    """The corrigendum. Empty if the versions do not differ."""
    corrigendum: Corrigendum
    """What `parse` reads in `text`."""
    items: tuple[DraftedCorrection, ...]
    complete: bool
    """Whether applying `text` to the old version was seen to give the new one."""
    warnings: tuple[str, ...] = ()
