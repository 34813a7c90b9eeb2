"""Drafting of the corrigendum between two versions of an act."""

from smallprint.corrigenda.acts import Act, read_act
from smallprint.corrigenda.applying import load_if_path
from smallprint.corrigenda.drafting.drafter import Drafter
from smallprint.corrigenda.drafting.results import Concern, Draft, DraftedCorrection
from smallprint.errors import SmallprintError
from smallprint.lang import get_language_name
from smallprint.utils.files import AnyPath

__all__ = ["Concern", "Draft", "DraftedCorrection", "draft"]

_MIN_LANGUAGE_SAMPLE_LENGTH = 500  # Characters.


def draft(old: Act | AnyPath, new: Act | AnyPath, *, whole: bool = False, lang: str | None = None) -> Draft:
    """Draft a corrigendum that quotes the shortest unambiguous text or, with `whole`, whole provisions."""
    old, new = load_if_path(old, read_act, lang), load_if_path(new, read_act, lang)
    if old.language != new.language and min(len(old.text), len(new.text)) > _MIN_LANGUAGE_SAMPLE_LENGTH:
        raise SmallprintError(
            f"The old version is in {get_language_name(old.language)} "
            f"and the new one in {get_language_name(new.language)}. "
            "A corrigendum corrects one language version."
        )
    return Drafter(old, new, whole=whole).build_draft()
