"""What the page's lists offer, by code, named in the page's language."""

import unicodedata
from collections.abc import Mapping
from functools import cache
from pathlib import Path

from babel import Locale

from smallprint.errors import ModelError
from smallprint.i18n import format_country_name, format_language_name, list_report_languages
from smallprint.lang import ENCODER_LANGUAGES
from smallprint.lang.countries_lexicon import list_country_codes
from smallprint.models.model import read_model_metadata
from smallprint.models.scope import ModelScope
from smallprint.taxonomy.categories import LEVELS, get_category_name, list_supported_groups
from smallprint.web.settings import EXAMPLES


def list_page_languages() -> dict[str, str]:
    """Each in its own words, for someone who cannot read the page."""
    return {code: str(Locale(code).language_name).capitalize() for code in list_report_languages()}


def list_text_languages() -> dict[str, str]:
    return _sort_by_name({code: format_language_name(code) for code in ENCODER_LANGUAGES})


def list_countries() -> dict[str, str]:
    return _sort_by_name({code: format_country_name(code) for code in list_country_codes()})


def list_categories(model_directory: Path | None) -> dict[str, str]:
    """Return the model's categories, or none if it is unreadable: a review then reports the error."""
    try:
        return _sort_by_name({id: get_category_name(id) for id in _read_category_ids(model_directory)})
    except ModelError:
        return {}


def list_category_groups(categories: Mapping[str, str]) -> dict[str, int]:
    """Return the size of each group that is a proper subset of `categories`."""
    groups = list_supported_groups(categories)
    return {name: len(members) for name, members in groups.items() if len(members) < len(categories)}


@cache
def _read_category_ids(model_directory: Path | None) -> tuple[str, ...]:
    return tuple(ModelScope.from_metadata(read_model_metadata(model_directory)).levels)


def list_levels() -> dict[int, str]:
    return {level: LEVELS[level].capitalize() for level in (3, 2, 1)}


def list_example_corrigenda() -> list[str]:
    return sorted(f"corrigenda/{path.name}" for path in (EXAMPLES / "corrigenda").glob("*.txt"))


def _sort_by_name(names: Mapping[str, str]) -> dict[str, str]:
    return dict(sorted(names.items(), key=lambda item: unicodedata.normalize("NFKD", item[1].casefold())))
