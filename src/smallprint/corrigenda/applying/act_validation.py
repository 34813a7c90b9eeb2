"""Checks that a corrigendum is for a given act."""

from pathlib import PurePath

from rapidfuzz import fuzz

from smallprint.corrigenda.acts import Act
from smallprint.corrigenda.results import CorrectedAct, Corrigendum
from smallprint.errors import SmallprintError
from smallprint.i18n import _
from smallprint.lang import UNDETERMINED, get_language_name
from smallprint.lang.corrigenda import GRAMMAR_LANGUAGES

_TITLE_SIMILARITY_THRESHOLD = 90


class WrongActError(SmallprintError):
    """A corrigendum is for another act, or for another language version."""


def validate_act(act: Act, corrigendum: Corrigendum) -> tuple[str, ...]:
    """Raise `WrongActError` if `corrigendum` is for another act or language. Return a warning
    if undecidable.
    """
    name, actual, expected = PurePath(corrigendum.source).name, act.identity, corrigendum.act
    title, expected_title = actual.title.casefold(), (expected.title or corrigendum.title).casefold()
    # An act in a language without a grammar is corrected with English formulas, under its own title.
    uses_fallback_grammar = act.language not in GRAMMAR_LANGUAGES and (
        not title or title in corrigendum.title.casefold()
    )
    if (
        corrigendum.language not in (act.language, UNDETERMINED)
        and not uses_fallback_grammar
        and act.language != UNDETERMINED
    ):
        raise WrongActError(
            f"{name} corrects the {get_language_name(corrigendum.language)} version, and the act is in "
            f"{get_language_name(act.language)}. Nothing was applied."
        )
    is_match = _compare_identifiers(actual, expected)
    if is_match is None and title and expected.title:
        is_match = fuzz.partial_ratio(title[:1000], expected_title[:1000]) >= _TITLE_SIMILARITY_THRESHOLD
    if is_match is False:
        raise WrongActError(
            f"{name} corrects {_format_act_name(expected)}, "
            f"and the act is {_format_act_name(actual)}. Nothing was applied."
        )
    if is_match is None:
        return (_("Check that {name} is for this act: one of the two does not name it.", name=name),)
    return ()


def is_recorded(act: Act, corrigendum: Corrigendum) -> bool:
    """Whether `act` lists `corrigendum` as applied: by CELEX number if both have one, or else by date."""
    return any(
        record.celex == corrigendum.celex
        if record.celex and corrigendum.celex
        else record.date is not None and record.date == corrigendum.date
        for record in act.recorded_corrigenda
    )


def _compare_identifiers(actual: CorrectedAct, expected: CorrectedAct) -> bool | None:
    if actual.celex and expected.celex:
        return actual.celex == expected.celex
    if actual.number and expected.number:
        pairs = [(actual.number, expected.number), (actual.year, expected.year), (actual.type, expected.type)]
        return all(a == b for a, b in pairs if a and b)
    return None


def _format_act_name(act: CorrectedAct) -> str:
    return act.celex or f"“{act.title[:100]}”"
