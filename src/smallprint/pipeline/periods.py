"""Attributes the periods in a sentence to measures such as notice, using `taxonomy/cues.toml`."""

import re
from collections.abc import Collection, Iterator, Mapping
from dataclasses import dataclass
from fractions import Fraction
from functools import cache
from typing import Any

from smallprint.taxonomy import load_tables
from smallprint.taxonomy.periods import Period, load_measures
from smallprint.text.quantities import Quantity, find_quantities

_OTHER = "other"
_RATE_MEASURE = "renewal_term"  # The only measure that a period with no number states: "renews annually".
_MAX_CUE_DISTANCE = 120  # Characters.
_POSSESSIVE_OR_SPACE = re.compile(r"(['’]s?)?\s*")


@dataclass(frozen=True, slots=True)
class _Cues:
    before: Mapping[str, str]
    after: Mapping[str, str]
    weak: Mapping[str, str]


@cache
def _load_cue_tables() -> dict[str, Any]:
    return load_tables("cues.toml")


def find_subjects(text: str, language: str) -> set[str]:
    """Return the subjects, such as `insurance`, that `text` has a cue for."""
    patterns = _load_cue_tables().get(language, {}).get("subjects", {})
    return {subject for subject, pattern in patterns.items() if _compile_cue(pattern).search(text)}


def attribute_periods(
    passage: str, language: str, category: str, default_measure: str | None = None
) -> dict[str, Period]:
    """Return the period that `passage` states for each measure of `category`, if it states exactly one.

    A period with no cue belongs to the measure of the previous period, as in "one month or three months".
    If it is the only period, it belongs to `default_measure`.
    """
    if not (table := _load_cue_tables().get(language)):
        return {}
    measures = {_OTHER, *(key for key, entry in load_measures().items() if category in entry["categories"])}
    cues = _Cues(*(_select_patterns(table[key], measures) for key in ("before", "after", "weak")))
    quantities = [q for q in find_quantities(passage, language) if q.dimension == "time"]
    quantities = sorted([*quantities, *_find_compounds(passage, table)], key=lambda quantity: quantity.start)
    measure = default_measure if len(quantities) == 1 else None
    candidates: dict[str, list[Period | None]] = {}
    previous_end = 0
    for quantity in quantities:
        cued_measure, cue_end = _find_cued_measure(passage, quantity, previous_end, cues)
        previous_end = cue_end
        is_rate = quantity.is_ambiguous and " " not in passage[quantity.start : quantity.end]
        if is_rate and cued_measure != _RATE_MEASURE:
            continue
        if not cued_measure and quantity.is_ambiguous and not candidates:
            continue  # "a month" may be a rate.
        if (measure := cued_measure or measure) and measure != _OTHER:
            candidates.setdefault(measure, []).append(_build_period(passage, quantity))
    return {
        measure: first
        for measure, (first, *others) in candidates.items()
        if first and all(p and not (p.is_longer_than(first) or first.is_longer_than(p)) for p in others)
    }


def _select_patterns(patterns: Mapping[str, str], measures: Collection[str]) -> dict[str, str]:
    return {measure: pattern for measure, pattern in patterns.items() if measure in measures}


@cache
def _compile_cue(pattern: str) -> re.Pattern[str]:
    return re.compile(rf"\b(?:{pattern})\b", re.IGNORECASE)


def _find_compounds(passage: str, table: Mapping[str, Any]) -> Iterator[Quantity]:
    numbers, units = table.get("compound_numbers"), table.get("compound_units")
    if not numbers or not units:
        return
    for match in _compile_cue(rf"({'|'.join(numbers)})({'|'.join(units)})\w*").finditer(passage):
        if (number := numbers.get(match[1].lower())) and (unit := units.get(match[2].lower())):
            yield Quantity(
                start=match.start(), end=match.end(), values=frozenset({Fraction(number)}), unit=unit
            )


def _find_cued_measure(
    passage: str, quantity: Quantity, min_index: int, cues: _Cues
) -> tuple[str | None, int]:
    """Return the measure that the cues give `quantity`, and the end of the text that this consumed."""
    if _compile_cue(cues.before[_OTHER]).search(passage, quantity.start, quantity.end):
        return _OTHER, quantity.end  # "per month", "ein halbes Jahr"
    preceding = passage[max(min_index, quantity.start - _MAX_CUE_DISTANCE) : quantity.start].rpartition(";")[
        2
    ]
    measure = _find_nearest_measure(preceding, cues.before)
    if measure == _OTHER and quantity.is_ambiguous and _ends_with_cue(preceding, cues.before[_OTHER]):
        return _OTHER, quantity.end  # "the end of the month before"
    separator = _POSSESSIVE_OR_SPACE.match(passage, quantity.end)
    start = separator.end() if separator else quantity.end
    for following_measure, pattern in cues.after.items():
        if match := _compile_cue(pattern).match(passage[start : start + _MAX_CUE_DISTANCE]):
            return following_measure, start + match.end()
    return measure or _find_nearest_measure(preceding, cues.weak), quantity.end


def _ends_with_cue(text: str, pattern: str) -> bool:
    """Return whether at most one word, such as an article, follows a match of `pattern` in `text`."""
    return any(len(text[match.end() :].split()) <= 1 for match in _compile_cue(pattern).finditer(text))


def _find_nearest_measure(text: str, patterns: Mapping[str, str]) -> str | None:
    ends = [
        (match.end(), measure)
        for measure, pattern in patterns.items()
        for match in _compile_cue(pattern).finditer(text)
    ]
    # `other` wins a tie, as in "without notice".
    return max(ends, key=lambda end: (end[0], end[1] == _OTHER))[1] if ends else None


def _build_period(passage: str, quantity: Quantity) -> Period | None:
    """Return None unless `quantity` has exactly one positive value."""
    match [*quantity.values]:
        case [Fraction() as amount] if amount > 0 and quantity.unit:
            return Period(
                amount=float(amount), unit=quantity.unit, text=passage[quantity.start : quantity.end]
            )
    return None
