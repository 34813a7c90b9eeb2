"""The categories of unfair clause, and the three levels."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Literal

from smallprint.i18n import N_, TranslatedMapping, _
from smallprint.taxonomy import load_tables
from smallprint.taxonomy.provisions import find_citations, format_citations

LEVELS = TranslatedMapping({1: N_("clearly fair"), 2: N_("potentially unfair"), 3: N_("clearly unfair")})

type Rule = Literal["softening", "court_choice", "law_choice"]


@dataclass(frozen=True, slots=True, kw_only=True)
class Category:
    """A table of `categories.toml`, which documents the fields."""

    id: str
    english_name: str
    topic: str
    levels: Sequence[int]
    reasons: Mapping[str, str]
    specific_reasons: Mapping[str, str] = field(default_factory=dict)
    marks_contract: bool = False
    softening_subject: str | None = None
    rule: Rule | None = None

    @property
    def name(self) -> str:
        return _(self.english_name)

    @property
    def basis(self) -> str:
        """The provisions of EU law that apply to every finding of the category."""
        return format_citations(find_citations(self.id))


CATEGORIES = {
    category_id: Category(id=category_id, english_name=table.pop("name"), **table)
    for category_id, table in load_tables("categories.toml").items()
}
CATEGORY_GROUPS: dict[str, list[str]] = {
    name: table["members"] for name, table in load_tables("category_groups.toml").items()
}


def list_supported_groups(category_ids: Collection[str]) -> dict[str, list[str]]:
    """Return the groups whose members are all in `category_ids`."""
    return {name: members for name, members in CATEGORY_GROUPS.items() if set(members) <= set(category_ids)}


def get_category_name(category_id: str) -> str:
    """Return the name in the active report language, or the id of a tag that is not in the taxonomy."""
    return CATEGORIES[category_id].name if category_id in CATEGORIES else category_id


def get_rule(category_id: str) -> Rule | None:
    """Return the category's rule. A tag of the user's corpus that is not in the taxonomy has none."""
    return CATEGORIES[category_id].rule if category_id in CATEGORIES else None
