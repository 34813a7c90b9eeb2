"""Topics and unusual sentences in the reports, without a model."""

import csv
import io
import json
from dataclasses import replace

import numpy as np
import pytest

from smallprint import Failure, SmallprintError
from smallprint.pipeline.results import StandardUsed
from smallprint.pipeline.sentence_map import compute_map_points
from smallprint.pipeline.topic_filter import filter_by_topics, resolve_topics
from smallprint.reports import TEXT_FORMATS, Format, write

READABLE = ["text", "csv", "html"]


def render_review(format, review):
    stream = io.StringIO()
    write([review], Format(format), stream, several=False)
    return stream.getvalue()


@pytest.mark.parametrize("format", TEXT_FORMATS)
def test_topics_and_unusual_sentences_reach_every_format(format, shop_review):
    output = render_review(format, shop_review)
    assert "It is odd." in output
    assert "a goat" in output
    assert "delivery" in output.lower()


def test_unusual_is_not_unfair(make_review):
    review = make_review({"lines": [{"text": "Bring a goat.", "unusual": (0.9, "goat")}]})
    assert review.flagged == []
    output = render_review("text", review)
    assert "Nothing was flagged as unfair" in output
    assert "UNUSUAL: Paragraph 1" in output
    assert 'Stands out: "goat"' in output
    rows = csv.DictReader(io.StringIO(render_review("csv", review)))
    assert [(row["status"], row["level"], row["unusual_words"]) for row in rows] == [
        ("nothing flagged", "", ""),
        ("unusual", "", "goat"),
    ]


@pytest.mark.parametrize(("top", "expected"), [(None, [1, 4]), (1, [1]), (3, [1, 4, 5]), (99, [1, 4, 5])])
def test_top_lists_the_highest_flagged_or_not(top, expected, shop_review):
    review = replace(shop_review, top=top)
    assert json.loads(render_review("json", review))["unusual"] == expected
    output = render_review("text", review)
    assert "2 sentences flagged as unusual" in output
    assert ("RANKED ONLY" in output) == (5 in expected)


@pytest.mark.parametrize("format", READABLE)
def test_an_own_standard_is_named_but_not_its_files(format, shop_review):
    standard = StandardUsed(documents=3, unread=(Failure(source="rival.pdf", error="A scan."),))
    output = render_review(format, replace(shop_review, standard=standard))
    assert "your own standard of 3 documents (1 more could not be read)" in output
    assert "rival" not in output


@pytest.mark.parametrize(
    ("asked", "expected"),
    [
        ("LIABILITY", ("liability",)),
        (["Delivery:Costs", "personaldata", "personal data"], ("delivery:costs", "personalData")),
        ([], ()),
    ],
)
def test_topics_are_known_in_any_case(asked, expected):
    assert resolve_topics(asked) == expected


@pytest.mark.parametrize(("asked", "offered"), [("goats", "liability"), ("delivery:goats", "delivery:costs")])
def test_an_unknown_topic_lists_the_known(asked, offered):
    with pytest.raises(SmallprintError, match=f"{asked}.*{offered}"):
        resolve_topics(asked)


@pytest.mark.parametrize(
    ("topics", "positions"),
    [("delivery", [0, 4]), ("delivery:time", [4]), ("changes delivery:costs", [0, 1]), ("age", [])],
)
def test_narrowing_keeps_the_clauses_on_any_of_the_topics(topics, positions, shop_review):
    assert [c.position for c in filter_by_topics(shop_review, tuple(topics.split())).clauses] == positions


def test_narrowed_json_keeps_offsets_and_indices_valid(shop_review):
    data = json.loads(render_review("json", filter_by_topics(shop_review, ("liability",))))
    assert data["narrowed"] == {
        "topics": ["liability"],
        "unfair_elsewhere": 2,
        "unusual_elsewhere": 1,
        "business_only_elsewhere": 0,
    }
    assert [clause["is_context"] for clause in data["clauses"]] == [True, False, True]
    for sentence in data["sentences"]:
        clause = data["clauses"][sentence["clause"]]
        assert clause["start"] <= sentence["start"] < sentence["end"] <= clause["end"]
        assert data["text"][sentence["start"] : sentence["end"]] == sentence["text"]
    lead_in, item, _ = data["sentences"]
    assert (item["lead_in"], item["unfair"][0]["softened_by"], data["unusual"]) == (0, [2], [1])
    assert [data["text"][start:end] for start, end in item["unusual"]["words"]] == ["moon"]
    assert lead_in["unfair"] == []


@pytest.mark.parametrize("format", READABLE)
def test_a_narrowed_report_says_so_and_shows_unflagged_clauses(format, shop_review):
    output = render_review(format, filter_by_topics(shop_review, ("delivery",)))
    assert "Only clauses on delivery are shown" in output
    assert "3 sentences flagged as unfair and 1 as unusual" in output
    assert "We ship on Mondays." in output
    assert "Prices may change." not in output


def test_narrowing_changes_no_citation(shop_review):
    output = render_review("text", filter_by_topics(shop_review, ("liability",)))
    assert "CLEARLY UNFAIR: Paragraph 4" in output
    assert "1 of 1 sentence flagged" in output


@pytest.mark.parametrize("format", READABLE)
def test_an_absent_topic_is_no_all_clear(format, shop_review):
    assert "does not show that there is none" in render_review(
        format, filter_by_topics(shop_review, ("age",))
    )


@pytest.mark.parametrize("count", [0, 1, 2, 3, 20])
@pytest.mark.parametrize("spread", [0, 1])
def test_any_vectors_have_a_map(count, spread):
    vectors = np.random.default_rng(0).normal(1, spread, (count, 8)).astype(np.float32)
    points = compute_map_points(vectors)
    assert len(points) == count
    assert all(0 <= value <= 1 for point in points for value in point)
    assert points == compute_map_points(vectors)


@pytest.mark.parametrize("landmarks", [30, 600])
def test_the_map_keeps_similar_sentences_together(landmarks, monkeypatch):
    monkeypatch.setattr("smallprint.pipeline.sentence_map._MAX_LANDMARK_COUNT", landmarks)
    random = np.random.default_rng(0)
    groups = random.integers(5, size=100)
    points = np.array(
        compute_map_points((np.eye(16)[groups] + random.normal(0, 0.1, (100, 16))).astype(np.float32))
    )
    distances = np.linalg.norm(points[:, None] - points, axis=2) + np.eye(100) * 9
    assert (groups[distances.argmin(1)] == groups).mean() > 0.95
