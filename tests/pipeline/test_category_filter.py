"""The `categories` option and `likely_country`, through each interface."""

import io
import zipfile
from dataclasses import replace

import pytest
from click.testing import CliRunner

import smallprint
from smallprint.batch.settings import BatchSettings
from smallprint.cli.review import review as review_command
from smallprint.pipeline.category_filter import filter_by_categories, resolve_categories
from smallprint.reports.json import from_dict, to_dict
from smallprint.reports.registry import render_report
from smallprint.taxonomy.categories import CATEGORIES, CATEGORY_GROUPS
from smallprint.web import choices
from smallprint.web.forms import ReviewForm

CLAUDETTE = tuple(CATEGORY_GROUPS["claudette"])
TERMS = (
    "1. We may close your account at any time, for any reason and without notice.\n\n"
    "2. These terms are governed by the laws of Germany."
)


@pytest.fixture(scope="module")
def restricted_review():
    return smallprint.review(smallprint.read_text(TERMS), categories="LAW,a")


def render_text(review, output_format):
    report = render_report(review, output_format)
    if isinstance(report, str):
        return report
    return zipfile.ZipFile(io.BytesIO(report)).read("word/comments.xml").decode()


@pytest.mark.parametrize(
    ("values", "expected"),
    [
        ((), tuple(CATEGORIES)),
        ("LTD", ("ltd",)),
        (["ter, A,", "a"], ("a", "ter")),
        ("Claudette", CLAUDETTE),
        (["penalty", "claudette"], (*CLAUDETTE, "penalty")),
    ],
)
def test_resolve_categories(values, expected):
    assert resolve_categories(values, CATEGORIES) == expected


@pytest.mark.parametrize(("value", "expected"), [("Fee", ("Fee",)), ("claudette", ("CLAUDETTE",))])
def test_custom_tags_take_precedence(value, expected):
    assert resolve_categories(value, ["fee", "Fee", "CLAUDETTE", *CLAUDETTE]) == expected


@pytest.mark.parametrize(
    ("values", "model_categories", "message"),
    [
        ("ltd,nope", CLAUDETTE, 'Unknown category "nope". Valid ids: a, ch, .*pinc. Groups: claudette.'),
        ([""], CLAUDETTE, 'Unknown category "". Valid ids'),
        ("Penalty", CLAUDETTE, 'does not check the category "penalty". Valid ids: a, '),
        ("claudette", ["a", "fee"], 'group "claudette": ch, .*pinc. Valid ids: a, fee.$'),
    ],
)
def test_invalid_categories_are_rejected(values, model_categories, message):
    with pytest.raises(smallprint.SmallprintError, match=message):
        resolve_categories(values, model_categories)


def test_only_selected_findings_are_reported(restricted_review):
    full_review = smallprint.review(smallprint.read_text(TERMS))
    assert restricted_review.categories == ("a", "law")
    assert {*restricted_review.excluded_categories, "a", "law"} == set(full_review.categories)
    assert [f.category for s in restricted_review.sentences for f in s.unfair] == ["law"]
    assert len(full_review.flagged) == 2 and not full_review.excluded_categories
    assert from_dict(to_dict(restricted_review)) == restricted_review


def test_business_only_findings_are_filtered(sample_review):
    sentences = tuple(replace(s, unfair=(), business_only=s.unfair) for s in sample_review.sentences)
    review = filter_by_categories(replace(sample_review, sentences=sentences), ["ter"])
    assert [f.category for s in review.business_only for f in s.business_only] == ["ter"]


@pytest.mark.parametrize("output_format", ["text", "html", "docx", "csv", "json"])
def test_every_report_says_that_categories_were_selected(restricted_review, output_format):
    assert "Only the selected categories were checked (2 of" in render_text(restricted_review, output_format)


@pytest.mark.parametrize(
    ("category", "expected_status"), [("a,TER", 1), ("claudette", 1), ("a", 0), ("x", 2)]
)
def test_only_selected_categories_count_for_fail_on(category, expected_status):
    arguments = ["-", "--category", category, "--category", "pinc", "--fail-on", "2"]
    assert CliRunner().invoke(review_command, arguments, input=TERMS).exit_code == expected_status


def test_the_batch_fingerprint_depends_on_the_categories():
    settings = [BatchSettings.from_options({"categories": ids}, None) for ids in ((), ("a",), ("a", "j"))]
    assert len({batch.compute_fingerprint() for batch in settings}) == 3


def test_the_form_takes_categories():
    assert ReviewForm(document="Text.", category="a,j").get_review_options()["categories"] == ["a,j"]


def test_the_page_offers_a_group_only_if_it_is_a_proper_subset(tmp_path):
    assert choices.list_category_groups(dict.fromkeys(CATEGORIES, "")) == {"claudette": 9}
    assert choices.list_category_groups(dict.fromkeys(CLAUDETTE, "")) == {}
    assert choices.list_categories(tmp_path) == {}


@pytest.mark.parametrize("output_format", ["text", "html", "docx"])
def test_the_likely_country_is_offered_and_not_applied(restricted_review, output_format):
    assert (restricted_review.likely_country, restricted_review.country) == ("DE", None)
    assert "use --country DE." in render_text(restricted_review, output_format)


def test_no_country_is_offered_if_one_is_given():
    review = smallprint.review(smallprint.read_text(TERMS), country="FR")
    assert review.likely_country is None and "--country" not in render_text(review, "text")
