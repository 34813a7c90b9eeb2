"""Why a sentence is flagged: reason ids, and their wording."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from typing import Self

from smallprint.i18n import _
from smallprint.taxonomy import load_tables
from smallprint.taxonomy.categories import CATEGORIES

SPECIFIC_REASONS = {
    f"{category.id}:{key}": message
    for category in CATEGORIES.values()
    for key, message in category.specific_reasons.items()
}
"""The English message of each reason that a model can predict, by id."""

REASONS: dict[str, str] = {
    **SPECIFIC_REASONS,
    **{f"{c.id}:{key}": message for c in CATEGORIES.values() for key, message in c.reasons.items()},
    **{
        f"{group}.{key}": message
        for group, table in load_tables("reasons.toml").items()
        for key, message in table["reasons"].items()
    },
}
"""The English message of every reason, by id."""

FAIR_CATEGORIES = frozenset(category.id for category in CATEGORIES.values() if 1 in category.levels)

_VERBATIM_ID = "verbatim"


@dataclass(frozen=True, slots=True)
class Reason:
    id: str
    values: Mapping[str, str] = field(default_factory=dict, hash=False)
    """The values of the message's placeholders."""

    @classmethod
    def from_text(cls, text: str) -> Self:
        """Return a reason that is shown as `text` in every report language."""
        return cls(_VERBATIM_ID, {"text": text})

    @property
    def text(self) -> str:
        """The message in the active report language."""
        return _(REASONS[self.id], **self.values) if self.id in REASONS else self.values.get("text", self.id)


def format_reasons(reasons: Iterable[Reason]) -> str:
    return " ".join(reason.text for reason in reasons)
