"""The coverage, warnings and notice of a review, so that one without findings does not imply fairness."""

from collections.abc import Collection, Set

from smallprint.document import Document, DocumentKind
from smallprint.i18n import N_, _, format_list, get_machine_translation_note, ngettext
from smallprint.lang import ENCODER_LANGUAGES, UNDETERMINED, detect_language_shares, get_language_name
from smallprint.models.scope import ModelScope
from smallprint.pipeline.results import Coverage
from smallprint.taxonomy.categories import CATEGORIES, get_category_name

# For a model whose metadata has no "measured_languages". Its recall comes from experts' labels, and French
# was measured on model labels only.
_DEFAULT_RECALL_LANGUAGES = frozenset({"de", "en", "it", "pl"})
_DEFAULT_MEASURED_LANGUAGES = _DEFAULT_RECALL_LANGUAGES | {"fr"}
_MIN_LANGUAGE_SHARE = 0.1
_MIN_HELD_OUT_SUPPORT = 20  # Tags in held-out documents.
_MIN_MISS_RATE = 0.01
_MAX_NAMED_CATEGORY_COUNT = 10

_KIND_WARNINGS: dict[DocumentKind, str] = {
    "privacy_policy": N_(
        "This looks like a privacy policy, not terms of service. How it treats your data was not checked."
    ),
    "fragment": N_(
        "This is too short to be whole terms: it looks like a fragment. The rest was not checked."
    ),
    "other": N_("This does not look like a contract, so finding nothing in it means nothing."),
}


def get_coverage(language: str, scope: ModelScope) -> Coverage:
    measured = _DEFAULT_MEASURED_LANGUAGES if scope.measured_languages is None else scope.measured_languages
    if (scope.has_base_model and language in measured) or _has_held_out_support(language, scope):
        return "measured"
    if language in scope.languages and language != UNDETERMINED:
        return "trained"
    return "transfer" if language in _list_covered_languages(scope) else "none"


def _list_covered_languages(scope: ModelScope) -> Set[str]:
    """A model without a base model covers only the languages of its corpus."""
    return {
        *scope.languages,
        *(scope.measured_languages or ()),
        *(ENCODER_LANGUAGES if scope.has_base_model or not scope.custom_levels else ()),
    } - {UNDETERMINED}


def build_warnings(document: Document, kind: DocumentKind, scope: ModelScope) -> tuple[str, ...]:
    warnings = list(document.warnings)
    if document.language == UNDETERMINED:
        warnings.append(_("The language could not be told, so this result cannot be relied on."))
    detected_languages = {
        language
        for language, share in detect_language_shares(document.text).items()
        if share >= _MIN_LANGUAGE_SHARE
    }
    for language in sorted(
        {document.language, *detected_languages} - _list_covered_languages(scope) - {UNDETERMINED}
    ):
        warnings.append(
            _(
                "The model does not cover {language}: it may miss any clause written in it.",
                language=get_language_name(language),
            )
        )
    if kind in _KIND_WARNINGS and (scope.has_base_model or kind not in scope.kinds):
        warnings.append(_(_KIND_WARNINGS[kind]))
    return tuple(warnings)


def build_notice(language: str, scope: ModelScope, excluded_categories: Collection[str] = ()) -> str:
    """Return what was checked, how much the model misses in `language`, and the legal disclaimer."""
    categories = [category for category in scope.levels if category not in excluded_categories]
    parts = []
    if excluded_categories:
        parts.append(_describe_selection(categories, len(scope.levels)))
    elif scope.has_base_model:
        parts.append(_describe_base_categories(scope.base_levels))
    # The base model's recall does not hold for categories that the user's corpus retrained.
    is_retrained = language in scope.languages and scope.custom_levels.keys() & scope.base_levels.keys()
    if scope.has_base_model and scope.base_levels.keys() & categories and not is_retrained:
        parts.append(_describe_miss_rate(language, scope))
        if excluded_categories:
            parts.append(_("That rate is for all its categories together."))
    if scope.custom_levels and not excluded_categories:
        parts.append(_describe_custom_categories(scope))
    if scope.custom_levels.keys() & categories:
        parts.append(_describe_custom_accuracy(language, scope))
    if CATEGORIES.keys() & categories:
        parts.append(
            _(
                "This is a screening, not legal advice; the legal references are model-compiled "
                "and were not reviewed by a lawyer."
            )
        )
    else:
        parts.append(_("This is a screening, not legal advice."))
    return " ".join([*parts, get_machine_translation_note()]).rstrip()


def _describe_selection(categories: Collection[str], total_count: int) -> str:
    """More than `_MAX_NAMED_CATEGORY_COUNT` `categories` are listed by id."""
    is_named = len(categories) <= _MAX_NAMED_CATEGORY_COUNT
    selection = _(
        "Only the selected categories were checked ({selected} of {total}): {categories}.",
        selected=len(categories),
        total=total_count,
        categories=format_list(map(get_category_name, categories) if is_named else categories),
    )
    return f"{selection} {_('Other unfair terms were not checked.')}"


def _describe_base_categories(categories: Collection[str]) -> str:
    count = len(categories)
    if count <= _MAX_NAMED_CATEGORY_COUNT:
        summary = ngettext(
            "{count} kind of clause was checked: {names}.",
            "{count} kinds of clause were checked: {names}.",
            count,
            names=format_list(map(get_category_name, categories)),
        )
    else:
        summary = ngettext(
            "{count} kind of clause was checked.", "{count} kinds of clause were checked.", count
        )
    return f"{summary} {_('Other unfair terms were not checked.')}"


def _describe_miss_rate(language: str, scope: ModelScope) -> str:
    recall_languages = (
        _DEFAULT_RECALL_LANGUAGES if scope.measured_languages is None else scope.measured_languages
    )
    message = (
        N_("In tests the model misses about {rate:.0%} of such clauses.")
        if language in recall_languages
        else N_(
            "In tests the model misses about {rate:.0%} of such clauses, and may miss more in this language."
        )
    )
    return _(message, rate=max(1 - (scope.recall or 0), _MIN_MISS_RATE))


def _describe_custom_categories(scope: ModelScope) -> str:
    message = (
        N_("Besides these, the model checked the tags that it learnt from another corpus: {tags}.")
        if scope.has_base_model
        else N_("Only the tags of the model's own corpus were checked: {tags}. Other unfair terms were not.")
    )
    return _(message, tags=format_list(scope.custom_levels))


def _describe_custom_accuracy(language: str, scope: ModelScope) -> str:
    if not _has_held_out_support(language, scope):
        return _("How many sentences with these tags it misses in this language is not known.")
    true_positive_count, support = scope.held_out_counts[language]
    return _(
        "In held-out documents of that corpus in this language, it found {found:,} of {total:,} tags.",
        found=true_positive_count,
        total=support,
    )


def _has_held_out_support(language: str, scope: ModelScope) -> bool:
    return language in scope.held_out_counts and scope.held_out_counts[language][1] >= _MIN_HELD_OUT_SUPPORT
