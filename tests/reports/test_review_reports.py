import csv
import io
import json
import re
import subprocess
import sys
from dataclasses import fields, replace

import pytest

from smallprint.errors import Failure
from smallprint.pipeline.topic_filter import filter_by_topics
from smallprint.reports import TEXT_FORMATS, Format, layout, write
from smallprint.reports import messages as review_messages
from smallprint.reports.json import to_dict
from smallprint.taxonomy.categories import CATEGORIES

FAILURE = Failure(source="clients/acme/scan.pdf", error="clients/acme/scan.pdf has only images.")
PLAIN = {"lines": [{"text": "Delivery is free."}]}
HOSTILE = "[bold]x[/nope] \x1b[2J\x9b\u202e\udcff <script>alert(1)</script> {{ 7 }}"


class Terminal(io.StringIO):
    def isatty(self):
        return True


@pytest.fixture(autouse=True)
def plain_environment(monkeypatch):
    for name in ("FORCE_COLOR", "NO_COLOR", "TTY_COMPATIBLE"):
        monkeypatch.delenv(name, raising=False)
    monkeypatch.setenv("TERM", "xterm")
    monkeypatch.setenv("COLUMNS", "70")


def render_reviews(format, *results, several=False, stream=None):
    stream = stream or io.StringIO()
    write(iter(results), Format(format), stream, several=several)
    return stream.getvalue()


def render_csv_rows(*results):
    return list(csv.DictReader(io.StringIO(render_reviews("csv", *results))))


def test_importing_loads_neither_rich_nor_jinja():
    code = "import sys, smallprint.reports; sys.exit(bool({'rich', 'jinja2'} & set(sys.modules)))"
    subprocess.run([sys.executable, "-c", code], check=True)


@pytest.mark.parametrize("format", TEXT_FORMATS)
def test_caveats_reach_every_format(format, sample_review):
    review = replace(sample_review, warnings=("Page 3 is a scan.",))
    output = render_reviews(format, review, FAILURE, several=True)
    for expected in ("Page 3 is a scan.", review.notice, "has only images.", "Your statutory rights remain."):
        assert expected in output


@pytest.mark.parametrize("format", ["text", "json", "jsonl", "csv"])
def test_a_result_is_written_before_the_next_is_made(format, sample_review):
    stream = io.StringIO()

    def results():
        yield sample_review
        assert sample_review.notice in stream.getvalue()
        yield FAILURE

    write(results(), Format(format), stream, several=True)


@pytest.mark.parametrize("format", TEXT_FORMATS)
def test_users_text_is_inert(format, make_review):
    line = {"text": HOSTILE, "tags": "ltd2", "unusual": (0.9, HOSTILE[10:]), "point": (0, 1)}
    clause = {"number": HOSTILE, "heading": HOSTILE, "topics": "liability", "lines": [line]}
    review = make_review(clause, source=HOSTILE, warnings=(HOSTILE,))
    output = render_reviews(
        format,
        review,
        filter_by_topics(review, ("liability",)),
        Failure(source=HOSTILE, error=HOSTILE),
        several=True,
    )
    assert not re.search("[\x1b\x9b\u202e\udcff]", output)
    assert "[bold]x[/nope]" in output
    if format == "html":
        assert output.count("<script>") == 1
    if format == "json":
        assert json.loads(output)[0]["text"] == review.text


@pytest.mark.parametrize("format", TEXT_FORMATS)
def test_a_category_of_another_corpus_is_shown(format, make_review):
    assert "Reason for fee2." in render_reviews(
        format, make_review({"lines": [{"text": "Pay.", "tags": "fee2"}]})
    )


@pytest.mark.parametrize("format", ["text", "csv", "html"])
@pytest.mark.parametrize(
    ("changes", "expected"),
    [
        ({}, "does not show that the terms are fair"),
        ({"warnings": ("Page 3 is a scan.",)}, "No conclusion"),
        ({"kind": "privacy_policy"}, "No conclusion"),
        ({"coverage": "none"}, "No conclusion"),
    ],
)
def test_silence_is_no_all_clear(format, changes, expected, make_review):
    assert expected in render_reviews(format, make_review(PLAIN, **changes))


@pytest.mark.parametrize(
    ("number", "heading", "page", "expected"),
    [
        ("9.1", "Fees", 3, "Clause 9.1, Fees, page 3"),
        ("§ 3 (2)", None, None, "§ 3 (2)"),
        ("Article 4", None, None, "Article 4"),
        ("III", None, None, "Clause III"),
        (None, "Fees", None, "Fees"),
        (None, None, 2, "Paragraph 1, page 2"),
    ],
)
def test_citations(number, heading, page, expected, make_review):
    review = make_review({"number": number, "heading": heading, "lines": [{"text": "Pay.", "page": page}]})
    assert review_messages.format_citation(review, review.sentences[0]) == expected


def test_an_item_is_quoted_after_all_its_lead_ins(make_review):
    lines = [{"text": "We may:"}, {"text": "delete:", "lead_in": 0}]
    review = make_review(
        {"lines": [*lines, {"text": "posts;", "lead_in": 1}, {"text": "you.", "lead_in": 1}]}
    )
    quotes = [review_messages.format_quotation(review, sentence) for sentence in review.sentences[2:]]
    assert quotes == ["We may: delete: posts;", "We may: delete: [...] you."]


def test_json_has_every_field(sample_review):
    data = json.loads(render_reviews("json", sample_review))
    sentence = sample_review.sentences[4]
    assert data == to_dict(sample_review)
    for result, found, added in [
        (sample_review, data, {"schema", "unusual"}),
        (sample_review.clauses[0], data["clauses"][0], set()),
        (sentence, data["sentences"][4], set()),
        (sentence.unfair[0], data["sentences"][4]["unfair"][0], set()),
    ]:
        wording = {"reason", "basis"} & set(dir(result))
        assert set(found) == {field.name for field in fields(result)} | added | wording


@pytest.mark.parametrize("count", [0, 1, 2])
def test_json_for_several_files_is_an_array(count):
    expected = [{"source": FAILURE.source, "error": FAILURE.error}] * count
    assert json.loads(render_reviews("json", *[FAILURE] * count, several=True)) == expected
    lines = render_reviews("jsonl", *[FAILURE] * count, several=True).splitlines()
    assert [json.loads(line) for line in lines] == expected


def test_csv_has_a_row_per_finding_and_for_every_file(sample_review, make_review):
    rows = render_csv_rows(sample_review, make_review(PLAIN), FAILURE)
    assert [row["category"] for row in rows[:4]] == ["ltd", "ch", "ter", "j"]
    assert [row["status"] for row in rows[4:]] == ["nothing flagged", "not reviewed"]
    assert [rows[0][column] for column in ("clause", "heading", "page")] == ["2.1", "Liability", "2"]
    assert rows[0]["citation"].startswith("Clause 2.1")
    assert rows[0]["sentence"] == "We are not liable for: [...] (b) our own fraud."


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("=1+1", "'=1+1"),
        ("\t@SUM(A1)", "' @SUM(A1)"),
        ("\u202e+1", "'+1"),
        ("- fees", "'- fees"),
        ("fees;=1+1", "fees;'=1+1"),
        ('a = "b"; c, d', 'a = "b"; c, d'),
    ],
)
def test_csv_defuses_formulas(text, expected, make_review):
    [row] = render_csv_rows(make_review({"lines": [{"text": text, "tags": "ch2"}]}, source=text))
    assert row["sentence"] == row["source"] == expected


def test_text_runs_from_warnings_through_the_worst_to_the_notice(sample_review):
    output = render_reviews("text", replace(sample_review, warnings=("Page 3 is a scan.",)))
    order = [
        "WARNING: Page 3",
        "English",
        "2 of 7 sentences flagged",
        "Jurisdiction",
        "CLEARLY UNFAIR: Clause 2.1, Liability, page 2",
        'Softened by (Clause 2.2): "Your statutory rights remain."',
        "POTENTIALLY UNFAIR: Clause 1, Changes",
        CATEGORIES["ltd"].basis,
    ]
    places = [output.index(part) for part in order]
    assert places == sorted(places)
    assert output.endswith(sample_review.notice + "\n")
    assert output.count("We may change or end") == 1
    assert "You may sue" not in output


def test_a_terminal_gets_colour_and_wrapping(sample_review):
    output = render_reviews("text", sample_review, stream=Terminal())
    assert "\x1b[" in output
    assert max(map(len, re.sub(r"\x1b\[[\d;]*m", "", output).splitlines())) <= 70


def test_a_closed_pipe_is_left_to_the_caller(sample_review):
    class Closed(io.StringIO):
        def write(self, text):
            raise BrokenPipeError

    with pytest.raises(BrokenPipeError):
        render_reviews("text", sample_review, stream=Closed())


@pytest.mark.parametrize("several", [False, True])
def test_html_names_no_folder(several, sample_review):
    windows = replace(sample_review, source="C:\\clients\\acme\\terms.pdf")
    for result, name in [(sample_review, "terms.pdf"), (windows, "terms.pdf"), (FAILURE, "scan.pdf")]:
        output = render_reviews("html", result, several=several)
        assert name in output
        assert "acme" not in output


def test_rows_keep_text_that_is_in_no_sentence(make_review):
    review = make_review({"lines": [{"text": "One.", "after": " *\n---\n2. "}, {"text": "Two."}]})
    assert [[piece for piece in row.pieces if piece != ""] for row in layout.build_rows(review)] == [
        [0, " *"],
        ["---"],
        ["2. ", 1],
    ]


def test_a_long_paragraph_is_broken_to_keep_a_finding_by_its_note(make_review):
    filler = [{"text": "Delivery is free of charge.", "after": " "}] * 100
    rows = layout.build_rows(
        make_review({"lines": [*filler, {"text": "No.", "tags": "ch2", "after": " "}, *filler]})
    )
    assert [row.continued for row in rows] == [False, True, True]
    assert rows[1].sentences[0] == 100
    assert [index for row in rows for index in row.sentences] == list(range(201))


@pytest.mark.parametrize(
    ("format", "shown"),
    [("text", '"No Refunds Ever"'), ("csv", ",No Refunds Ever,Reason"), ("html", ">No Refunds Ever</mark>")],
)
def test_a_finding_on_a_heading_is_shown(format, shown, make_review):
    heading = {"lines": [{"text": "No Refunds Ever", "is_heading": True, "tags": "ltd3"}]}
    output = render_reviews(format, make_review(heading, PLAIN))
    assert shown in output
    assert "Reason for ltd3." in output
