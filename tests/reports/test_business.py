import csv
import io
import zipfile
from dataclasses import replace

import pytest

from smallprint.pipeline.business import move_unfair_findings
from smallprint.pipeline.topic_filter import filter_by_topics
from smallprint.reports import messages
from smallprint.reports.csv import write_csv
from smallprint.reports.html import write_html
from smallprint.reports.json import from_dict, to_dict
from smallprint.reports.tagged import as_tagged
from smallprint.reports.terminal import write_text
from smallprint.reports.word.review import render_review
from smallprint.web.corrections import Correction, apply_corrections

SENTENCE = "If you are a business, we are not liable."
COUNT = "1 sentence with findings appears to be for business customers only"


@pytest.fixture
def review(make_review):
    review = make_review(
        {"number": "1", "topics": "delivery", "lines": [{"text": "We deliver."}]},
        {"number": "2", "lines": [{"text": "Fraud is excepted."}]},
        {"number": "3", "lines": [{"text": SENTENCE, "tags": "ltd3 law1", "softened_by": (1,)}]},
    )
    return replace(review, sentences=tuple(map(move_unfair_findings, review.sentences)))


def render_report(write, *reviews):
    stream = io.StringIO()
    write(reviews, stream, several=len(reviews) > 1)
    return stream.getvalue()


def render_word_comments(review):
    return zipfile.ZipFile(io.BytesIO(render_review(review, None))).read("word/comments.xml").decode()


def test_only_unfair_findings_move(review):
    (sentence,) = review.business_only
    assert [finding.category for finding in sentence.business_only] == ["ltd"]
    assert [finding.category for finding in sentence.unfair] == ["law"]
    assert review.flagged == []


@pytest.mark.parametrize(
    "write", [write_text, write_html, write_csv, None], ids=["text", "html", "csv", "docx"]
)
def test_report_lists_findings_apart_and_is_no_all_clear(review, write):
    report = " ".join((render_report(write, review) if write else render_word_comments(review)).split())
    for expected in (COUNT, "For business customers only", "restriction is real", "Clause 3", SENTENCE):
        assert expected in report
    assert "Reason for ltd3." in report


@pytest.mark.parametrize("write", [write_text, write_html, write_csv])
def test_report_without_such_findings_has_no_section(sample_review, write):
    assert "business customers" not in render_report(write, sample_review)


def test_html_links_to_the_sentence(review):
    review = replace(review, sentences=tuple(replace(s, unfair=()) for s in review.sentences))
    report = render_report(write_html, review)
    assert 'href="#d1-s2"' in report
    assert 'id="d1-s2"' in report


def test_sweep_notes_the_sentences_without_counting_them(review):
    index = render_report(write_html, review, review).partition("<article")[0]
    assert "flagged as unfair in 0 of 2" in index
    assert COUNT in index


def test_csv_row_has_no_level(review):
    rows = csv.DictReader(io.StringIO(render_report(write_csv, review)))
    (row,) = (row for row in rows if row["category"] == "ltd")
    assert (row["status"], row["level"]) == ("For business customers only: clearly unfair", "")


def test_json_round_trip_and_older_json(review):
    narrowed = filter_by_topics(review, ("delivery",))
    assert from_dict(to_dict(review)) == review
    assert from_dict(to_dict(narrowed)) == narrowed
    data = to_dict(review)
    for sentence in data["sentences"]:
        del sentence["business_only"]
    assert from_dict(data).business_only == []


def test_narrowing_keeps_findings_on_the_topic_and_counts_the_others(review):
    narrowed = filter_by_topics(review, ("liability",))
    (finding,) = narrowed.business_only[0].business_only
    assert narrowed.sentences[finding.softened_by[0]].text == "Fraud is excepted."
    narrowed = filter_by_topics(review, ("delivery",))
    assert narrowed.business_only == []
    assert "Also left out: 1 sentence with findings" in messages.format_topic_filter(narrowed)


def test_tagged_text_includes_the_findings(review):
    assert "<ltd3>" in as_tagged(review)


@pytest.mark.parametrize(("level", "business_levels", "unfair_count"), [(0, [], 1), (1, [], 2), (2, [2], 1)])
def test_correction_applies_to_the_finding(review, level, business_levels, unfair_count):
    sentence = apply_corrections(review, [Correction(sentence=2, category="ltd", level=level)]).sentences[2]
    assert [finding.level for finding in sentence.business_only] == business_levels
    assert len(sentence.unfair) == unfair_count
