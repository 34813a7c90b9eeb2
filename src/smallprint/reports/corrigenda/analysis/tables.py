"""Counts of classes or clusters against year, type of act and type of provision."""

from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from smallprint.corrigenda.analysing.metrics import PROVISIONS
from smallprint.corrigenda.analysing.results import Analysis, Facet
from smallprint.i18n import N_, _

_ACT_TYPES = {
    "regulation": N_("Regulation"),
    "directive": N_("Directive"),
    "decision": N_("Decision"),
    "recommendation": N_("Recommendation"),
    "guideline": N_("Guideline"),
}
_SHADE_COUNT = 5


@dataclass(frozen=True, slots=True)
class CrossTable:
    columns: list[str]
    totals: list[int]
    rows: list[tuple[str, list[tuple[int, int]]]]
    """A heading, then each cell's count and shade."""


def build_cross_table(
    analysis: Analysis, facet: Facet, counts: Counter[Any], rows: Mapping[Any, str]
) -> CrossTable:
    totals = Counter(getattr(entry, facet) for entry in analysis.entries)
    if facet == "provision":
        columns: dict[Any, str] = {name: _(title) for name, title in PROVISIONS.items() if name in totals}
    else:
        known = sorted(value for value in totals if value is not None)
        columns = {value: _(_ACT_TYPES[value]) if value in _ACT_TYPES else str(value) for value in known}
        if None in totals:
            columns[None] = _("Not stated") if facet == "year" else _("Other acts")
    max_count = max(counts.values(), default=1)

    def add_shade(count: int) -> tuple[int, int]:
        # By square root, or one large count would leave all others pale.
        return count, count and 1 + int((_SHADE_COUNT - 1) * (count / max_count) ** 0.5 + 0.25)

    return CrossTable(
        list(columns.values()),
        [totals[column] for column in columns],
        [(title, [add_shade(counts[row, column]) for column in columns]) for row, title in rows.items()],
    )
