from dataclasses import replace

import pytest

from smallprint.i18n import list_report_languages, report_language
from smallprint.models.scope import ModelScope
from smallprint.pipeline.caveats import build_notice, get_coverage
from smallprint.taxonomy.categories import CATEGORIES, CATEGORY_GROUPS

FULL_SCOPE = ModelScope(recall=0.62, base_levels=dict.fromkeys(CATEGORIES, (2, 3)))
CLAUDETTE_SCOPE = ModelScope(recall=0.76, base_levels=dict.fromkeys(CATEGORY_GROUPS["claudette"], (2, 3)))


def test_notice_names_at_most_ten_categories():
    assert build_notice("en", CLAUDETTE_SCOPE).startswith("9 kinds of clause were checked: Arbitration, Uni")
    assert build_notice("en", FULL_SCOPE).startswith(f"{len(CATEGORIES)} kinds of clause were checked. Other")


@pytest.mark.parametrize(("recall", "expected"), [(0.6, "40%"), (0.71, "29%"), (0.75, "25%"), (1.0, "1%")])
def test_notice_gives_the_miss_rate(recall, expected):
    assert f"about {expected} of such clauses." in build_notice("en", replace(FULL_SCOPE, recall=recall))


@pytest.mark.parametrize(
    ("count", "expected"), [(2, "Arbitration and Unilateral change."), (11, "a, ch, cr")]
)
def test_notice_lists_the_selected_categories(count, expected):
    notice = build_notice("en", FULL_SCOPE, list(CATEGORIES)[count:])
    assert notice.startswith(
        f"Only the selected categories were checked ({count} of {len(CATEGORIES)}): {expected}"
    )


def test_notice_gives_only_the_accuracy_of_the_selected_model_part():
    scope = replace(CLAUDETTE_SCOPE, custom_levels={"fee": (2,)})
    custom_notice, base_notice = (
        build_notice("en", scope, scope.base_levels),
        build_notice("en", scope, ["fee"]),
    )
    assert "(1 of 10): fee." in custom_notice and "misses about" not in custom_notice
    assert "misses about" in base_notice and "tags" not in base_notice


@pytest.mark.parametrize("language", list_report_languages())
def test_notice_is_formatted_in_every_report_language(language):
    with report_language(language):
        notice = build_notice("en", FULL_SCOPE)
    assert str(len(CATEGORIES)) in notice and "38" in notice and "{" not in notice


@pytest.mark.parametrize(
    ("metadata", "expected"),
    [({}, ["measured", "transfer"]), ({"measured_languages": ["en", "nl"]}, ["transfer", "measured"])],
)
def test_measured_languages_come_from_the_metadata(metadata, expected):
    base = {"calibration": {"recall": 0.7}, **metadata}
    for scope in map(ModelScope.from_metadata, (base, {"base": base})):
        assert [get_coverage(language, scope) for language in ("fr", "nl")] == expected
        scope_with_levels = replace(scope, base_levels=FULL_SCOPE.base_levels)
        assert ("may miss more" in build_notice("nl", scope_with_levels)) == (not metadata)
