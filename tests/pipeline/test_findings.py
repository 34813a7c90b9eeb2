"""Level 1 needs evidence besides the model's score, and a finding implies its topic."""

from collections import defaultdict
from dataclasses import replace

import pytest

import smallprint
from smallprint.models.model import read_model_metadata
from smallprint.models.scope import ModelScope
from smallprint.pipeline.findings import decide_findings
from smallprint.pipeline.results import Finding
from smallprint.pipeline.topic_filter import filter_by_topics
from smallprint.taxonomy.categories import CATEGORIES
from smallprint.taxonomy.topics import TOPICS

SHIPPED_SCOPE = ModelScope.from_metadata(read_model_metadata(None))


def get_levels(category, passage, *, country=None, scope=SHIPPED_SCOPE, softens=0.0):
    """The levels reported for `passage` if the model scores it as clearly fair in `category`."""
    probabilities = defaultdict(float, {category: 0.1, f"{category}.any": 0.9, "softens": softens})
    findings = decide_findings(
        probabilities, passage, scope, 0.4, language="en", is_heading=False, country=country
    )
    return [finding.level for finding in findings]


@pytest.mark.parametrize("country", [None, "ES", "DE"])
@pytest.mark.parametrize(
    ("passage", "expected"),
    [
        ("The courts of Valencia, Spain, have exclusive jurisdiction.", [2]),
        ("You may sue only in the courts of Madrid.", [2]),
        ("Alleiniger Gerichtsstand ist Fulda.", [2]),
        ("Con renuncia al fuero del domicilio del consumidor, son competentes los juzgados de Sevilla.", [2]),
        ("Ist der Kunde Kaufmann, ist Gerichtsstand Hamburg.", []),
        ("If you live in Spain, the Spanish courts have jurisdiction.", []),
        ("Residents of Spain submit to the exclusive jurisdiction of the courts of Madrid.", [2]),
        ("You may also sue in the courts of Madrid.", []),
        ("You can sue in the courts of the country where you live.", [1]),
    ],
)
def test_an_imposed_court_is_never_fair(passage, country, expected):
    assert get_levels("j", passage, country=country) == expected


@pytest.mark.parametrize(("country", "expected"), [(None, [2]), ("DE", [1]), ("AT", [2])])
def test_a_named_law_is_fair_only_for_the_given_country(country, expected):
    assert get_levels("law", "German law applies.", country=country) == expected


def test_level_1_without_other_evidence_is_not_reported():
    assert get_levels("a", "You agree to arbitrate.") == []
    assert get_levels("ltd", "We exclude all liability for injury.") == []
    assert get_levels("ltd", "Nothing limits our liability for injury.", softens=0.95) == [1]


@pytest.mark.parametrize("recall", [None, 0.75])
def test_level_1_from_the_users_corpus_is_reported(recall):
    scope = ModelScope(
        recall=recall,
        base_levels=SHIPPED_SCOPE.base_levels if recall else {},
        custom_levels={"a": [1, 2]},
        languages=["en"],
    )
    assert get_levels("a", "Arbitration is optional.", scope=scope) == [1]


@pytest.mark.parametrize("category", CATEGORIES)
def test_a_finding_implies_its_topic(category):
    review = smallprint.review(smallprint.read_text("Tea is served at noon."))
    finding = Finding(category=category, level=2, score=0.9)
    review = replace(
        review,
        clauses=(replace(review.clauses[0], topics=()),),
        sentences=(replace(review.sentences[0], unfair=(finding,)),),
    )
    assert [topic for topic in TOPICS if filter_by_topics(review, (topic,)).flagged] == [
        CATEGORIES[category].topic
    ]
