"""Filtering of a review by category."""

from collections.abc import Collection, Iterable, Sequence
from dataclasses import replace

from smallprint.errors import SmallprintError
from smallprint.pipeline.results import Finding, Review
from smallprint.taxonomy.categories import CATEGORIES, CATEGORY_GROUPS, list_supported_groups


def resolve_categories(values: str | Sequence[str], model_categories: Collection[str]) -> tuple[str, ...]:
    """Return the ids that `values` select, in the order of `model_categories`; all if `values` is empty.

    Each value is a comma-separated list of ids or group names, matched case-insensitively.
    """
    if not values:
        return tuple(model_categories)
    text = values if isinstance(values, str) else ",".join(values)
    # A value with no name, such as an unset shell variable, is rejected as an unknown id.
    names = [name for part in text.split(",") if (name := part.strip())] or [text]
    selected = {category for name in names for category in _resolve_name(name, model_categories)}
    return tuple(category for category in model_categories if category in selected)


def _resolve_name(name: str, model_categories: Collection[str]) -> Collection[str]:
    """A tag of the user's corpus takes precedence over a group of the same name."""
    key = name.casefold()
    if matches := [category for category in model_categories if category.casefold() == key]:
        return [name] if name in matches else matches
    groups = list_supported_groups(model_categories)
    if key in groups:
        return groups[key]
    if key in CATEGORY_GROUPS:
        missing = ", ".join(category for category in CATEGORY_GROUPS[key] if category not in model_categories)
        problem = f'The model does not check these categories of the group "{key}": {missing}.'
    elif key in CATEGORIES:
        problem = f'The model does not check the category "{key}".'
    else:
        problem = f'Unknown category "{name[:80]}".'
    group_list = f" Groups: {', '.join(groups)}." if groups else ""
    raise SmallprintError(f"{problem} Valid ids: {', '.join(model_categories)}.{group_list}")


def filter_by_categories(review: Review, categories: Collection[str]) -> Review:
    """Return `review` with only the findings in `categories`. Its sentences and clauses are all retained."""
    excluded = tuple(category for category in review.categories if category not in categories)
    if not excluded:
        return review

    def select_findings(findings: Iterable[Finding]) -> tuple[Finding, ...]:
        return tuple(finding for finding in findings if finding.category in categories)

    return replace(
        review,
        categories=tuple(category for category in review.categories if category in categories),
        excluded_categories=excluded,
        sentences=tuple(
            replace(s, unfair=select_findings(s.unfair), business_only=select_findings(s.business_only))
            for s in review.sentences
        ),
    )
