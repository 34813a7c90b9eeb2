"""Applies a country's provisions and their thresholds to an unfair finding."""

from collections.abc import Collection
from functools import partial

from smallprint.pipeline.periods import attribute_periods, find_subjects
from smallprint.taxonomy.provisions import Citation, find_citations, get_strongest_effect, list_provisions


def apply_provisions(
    category: str,
    level: int,
    reason_keys: Collection[str],
    passage: str,
    *,
    language: str,
    country: str | None,
    title: str = "",
) -> tuple[int, tuple[Citation, ...]]:
    """Return the level and citations of a finding that the model gave `level`, 2 or 3.

    The level is 3 if a stated period violates a threshold or the term is void. It is 2 if the period of
    each of `reason_keys` is within its threshold. Otherwise it is `level`.
    """
    provisions = list_provisions(category, country)
    measures = {
        key: provision.threshold.measure
        for provision in provisions
        if provision.threshold
        for key in provision.reason_keys
    }
    periods = {}
    if any(provision.threshold for provision in provisions):
        default_measure = measures.get(*reason_keys) if len(reason_keys) == 1 else None
        periods = attribute_periods(passage, language, category, default_measure)
    has_exceptions = any(provision.except_subjects for provision in provisions)
    subjects = find_subjects(f"{title}\n{passage}", language) if has_exceptions else ()
    cite = partial(
        find_citations, category, country, reason_keys=reason_keys, periods=periods, subjects=subjects
    )

    citations = cite(level=level)
    stated_measures = {
        citation.threshold.measure for citation in citations if citation.threshold and citation.value
    }
    if any(citation.violates_threshold for citation in citations):
        level = 3
    elif reason_keys and all(measures.get(key) in stated_measures for key in reason_keys):
        level = 2
    citations = cite(level=level)
    return 3 if get_strongest_effect(citations) == "void" else level, citations
