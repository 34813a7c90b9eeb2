"""Periods of time, and the thresholds that the law sets for them."""

from dataclasses import dataclass
from functools import cache
from typing import Any, Literal

from smallprint.i18n import _, ngettext
from smallprint.taxonomy import load_tables

# The minimum and maximum length of each unit, in days.
_DAY_RANGES = {
    "minute": (1 / 1440, 1 / 1440),
    "hour": (1 / 24, 1 / 24),
    "day": (1, 1),
    "working day": (1, 1.4),
    "week": (7, 7),
    "fortnight": (14, 14),
    "month": (28, 31),
    "year": (365, 366),
}
_MONTH_COUNTS = {"month": 1, "year": 12}


@dataclass(frozen=True, slots=True, kw_only=True)
class Period:
    amount: float
    unit: str
    text: str = ""
    """The words of the sentence that state it."""

    def is_longer_than(self, other: Period) -> bool:
        """Return whether it is longer for every length of a month: 31 days are not longer than a month."""
        if self.unit in _MONTH_COUNTS and other.unit in _MONTH_COUNTS:
            return self.amount * _MONTH_COUNTS[self.unit] > other.amount * _MONTH_COUNTS[other.unit]
        return self.amount * _DAY_RANGES[self.unit][0] > other.amount * _DAY_RANGES[other.unit][1]


@dataclass(frozen=True, slots=True, kw_only=True)
class Threshold:
    measure: str
    """An id in `measures.toml`."""
    bound: Literal["maximum", "minimum"]
    amount: int
    unit: Literal["day", "month", "year"]

    def is_violated_by(self, value: Period) -> bool:
        limit = Period(amount=self.amount, unit=self.unit)
        return value.is_longer_than(limit) if self.bound == "maximum" else limit.is_longer_than(value)


@cache
def load_measures() -> dict[str, Any]:
    return load_tables("measures.toml")


def format_threshold(threshold: Threshold, value: Period | None) -> str:
    """Return a sentence that quotes `value` beside `threshold`, in the active report language."""
    match threshold.unit:
        case "day":
            limit = ngettext("{count} day", "{count} days", threshold.amount)
        case "month":
            limit = ngettext("{count} month", "{count} months", threshold.amount)
        case "year":
            limit = ngettext("{count} year", "{count} years", threshold.amount)
    measure = _(load_measures()[threshold.measure]["name"])
    quote = _('"{text}"', text=value.text) if value else _("not identified in this sentence")
    if threshold.bound == "maximum":
        return _(
            "{measure}: {quote}; the legal maximum is {limit}.", measure=measure, quote=quote, limit=limit
        )
    return _("{measure}: {quote}; the legal minimum is {limit}.", measure=measure, quote=quote, limit=limit)
