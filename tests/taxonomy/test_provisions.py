"""Findings cite national provisions with their effect, and thresholds decide the level."""

import json
import re
from collections import defaultdict
from dataclasses import replace

import pytest

import smallprint
from smallprint.i18n import report_language
from smallprint.models.scope import ModelScope
from smallprint.pipeline.findings import decide_findings
from smallprint.pipeline.periods import attribute_periods
from smallprint.pipeline.results import Finding
from smallprint.reports.json import from_dict, to_dict
from smallprint.taxonomy.categories import CATEGORIES
from smallprint.taxonomy.periods import load_measures
from smallprint.taxonomy.provisions import (
    EFFECTS,
    find_citations,
    find_provision_ids,
    list_jurisdictions,
    load_notes,
    load_provisions,
    load_sources,
)
from smallprint.taxonomy.topics import TOPICS

COUNTRIES = ["AT", "DE", "ES", "FR", "IT", "NL", "PL"]
SCOPE = ModelScope(recall=0.8, base_levels={category.id: category.levels for category in CATEGORIES.values()})
NOTICE = "You must give three months' notice."


def decide_finding(tag, passage="A term.", country=None, language="en", title=""):
    """Return the finding for a probability row that predicts `tag`, such as `exit2:notice,form`."""
    category, level, keys = re.fullmatch(r"([a-z]+)([23]):?(.*)", tag).groups()
    row = defaultdict(float, {category: 0.9, f"{category}.any": 0.9, f"{category}.clearly": level == "3"})
    row |= {f"{category}:{key}": 0.9 for key in keys.split(",")}
    (finding,) = decide_findings(
        row, passage, SCOPE, 0.5, language=language, is_heading=False, country=country, title=title
    )
    return finding


@pytest.mark.parametrize("jurisdiction", sorted(list_jurisdictions()))
def test_provisions_refer_to_defined_ids(jurisdiction):
    for provision in load_provisions(jurisdiction).values():
        assert re.fullmatch(r"\d{4}(-\d\d-\d\d)?", load_sources()[provision.source]["text_date"])
        assert provision.effect in EFFECTS or (jurisdiction == "eu" and provision.effect is None)
        assert provision.note is None or provision.note in load_notes()
        keys = {key for category in provision.categories for key in CATEGORIES[category].specific_reasons}
        assert {*provision.reason_keys, *provision.except_reason_keys} <= keys, provision.id
        if provision.threshold:
            assert {*provision.categories} <= {*load_measures()[provision.threshold.measure]["categories"]}


@pytest.mark.parametrize("country", [None, "SE", *COUNTRIES])
def test_every_category_and_reason_cites_eu_law_and_only_the_given_country(country):
    assert len(CATEGORIES) == 33
    expected = {"eu", country.lower()} if country in COUNTRIES else {"eu"}
    for category in CATEGORIES.values():
        assert category.topic in TOPICS
        for key in ("", *category.specific_reasons):
            for level in (2, 3):
                finding = decide_finding(f"{category.id}{level}:{key}", country=country)
                assert {provision_id[:2] for provision_id in finding.provision_ids} == expected
                assert finding.level == (3 if finding.effect == "void" else level)
                assert finding.effect or country not in COUNTRIES


@pytest.mark.parametrize(
    ("tag", "country", "reference", "effect"),
    [
        ("ltd2:indirect", "FR", "Code de la consommation R212-1, 6° (text of 2026-04-03)", "void"),
        ("ltd2:events", "FR", "R212-1, 6°", "assess"),
        ("ltd2:events,cap", "FR", "R212-1, 6°", "void"),
        ("ltd2:indirect", "DE", "§ 307", "assess"),
        ("ltd3:injury", "DE", "BGB § 309 Nr. 7 lit. a", "void"),
        ("ltd3:injury", "IT", "art. 36, c. 2, lett. a)", "void"),
        ("ltd3:injury", "PL", "art. 385³ pkt 1", "presumed"),
        ("ltd2", "NL", "BW art. 6:237 sub f (text of 2015-07-26)", "presumed"),
        ("setoff2", "ES", "TRLGDCU art. 86.4", "void"),
        ("entire2", "AT", "KSchG § 10 Abs. 3", "void"),
        ("exit2:form", "DE", "§ 309 Nr. 13", "void"),
        ("exit2:form", "AT", "§ 6 Abs. 1 Z 4", "assess"),
        ("gag2", "DE", "BGB § 307 Abs. 1", "assess"),
        ("risk3", None, "Art. 20, 25", "void"),
        ("law2", None, "Art. 6(4)", None),
        ("ter2", None, "Point 2", None),
    ],
)
def test_cites_the_provision_with_its_effect(tag, country, reference, effect):
    finding = decide_finding(tag, country=country)
    assert reference in finding.basis
    assert finding.effect == effect
    assert effect is None or EFFECTS[effect] in finding.basis


@pytest.mark.parametrize(
    ("tag", "passage", "country", "level", "effect"),
    [
        ("exit2:notice", NOTICE, "DE", 3, "void"),
        ("exit2", NOTICE, "DE", 3, "void"),
        ("exit2:notice", NOTICE, "NL", 3, "presumed"),
        ("exit2:notice", NOTICE, "AT", 3, "assess"),
        ("exit2:notice", NOTICE, None, 2, None),
        ("exit3:notice", "Give two months' notice.", "AT", 2, "assess"),
        ("exit3:notice", "Give 31 days' notice.", "DE", 2, "assess"),
        ("exit2:notice", "Give six weeks' notice.", "DE", 3, "void"),
        ("exit2:notice", "Give the notice that your plan states.", "DE", 2, "assess"),
        ("exit2:notice", "The notice is three months or one month.", "DE", 2, "assess"),
        ("exit2:notice,form", "Give one month's notice by registered post.", "DE", 3, "void"),
        ("exit3:term", "The minimum term is 24 months.", "DE", 2, "assess"),
        ("exit2:term", "The minimum term is three years.", "DE", 3, "void"),
        ("renewal2:term", "It renews for another year.", "DE", 3, "void"),
        (
            "renewal2:term",
            "It renews for the same period unless you object 90 days before.",
            "DE",
            2,
            "assess",
        ),
        ("renewal2:term", "It renews annually.", "NL", 3, "void"),
        ("renewal2:trial", "After 60 days the trial becomes a paid plan.", "DE", 2, "assess"),
        ("warranty2:period", "The guarantee lasts 12 months.", "DE", 3, "void"),
        ("warranty2:period", "For used goods the guarantee lasts 12 months.", "DE", 2, "assess"),
        ("withdrawal2:period", "You may withdraw within 7 days.", None, 3, "void"),
        ("withdrawal3:period", "You may withdraw within two weeks of ordering.", "FR", 2, "assess"),
        ("withdrawal2:refund", "We refund you within 30 days.", "FR", 3, "void"),
        ("withdrawal3:refund", "We refund you within 14 days, as a voucher.", None, 3, "void"),
    ],
)
def test_threshold_decides_level_and_effect(tag, passage, country, level, effect):
    finding = decide_finding(tag, passage, country)
    assert (finding.level, finding.effect) == (level, effect)


def test_threshold_does_not_apply_to_an_excepted_subject():
    finding = decide_finding("exit2:notice", NOTICE, "DE", title="Pet insurance terms")
    assert (finding.level, finding.provision_ids[0]) == (2, "de:general")


def test_basis_quotes_the_value_beside_the_threshold_in_the_report_language():
    finding = decide_finding("exit2:notice", NOTICE, "DE")
    assert finding.basis.startswith(
        "BGB § 309 Nr. 9 lit. c (text of 2026-08-19): void outright. "
        'Notice period: "three months"; the legal maximum is 1 month.'
    )
    with report_language("de"):
        assert "„three months“" in finding.basis


@pytest.mark.parametrize(
    ("language", "passage"),
    [
        ("en", "It renews for a further 12 months unless you cancel by post three months before it ends."),
        ("en", "Unless you give 3 months' notice to the end of a month, it is extended by one year."),
        ("de", "Er verlängert sich um ein Jahr, wenn er nicht mit einer Frist von 3 Monaten gekündigt wird."),
        (
            "de",
            "Ohne Kündigung mit dreimonatiger Frist verlängert er sich nach der Erstlaufzeit um 12 Monate.",
        ),
        ("fr", "Il est reconduit pour une durée d'un an, sauf résiliation trois mois avant son terme."),
        ("it", "Si rinnova per un anno, salvo disdetta con preavviso di tre mesi."),
        ("pl", "Umowa przedłuża się o 12 miesięcy, z trzymiesięcznym okresem wypowiedzenia."),
        ("nl", "Het wordt met een jaar verlengd, met een opzegtermijn van drie maanden."),
        ("es", "Se prorroga por un año, salvo aviso con tres meses de antelación."),
    ],
)
def test_attributes_each_of_several_periods_by_its_cue(language, passage):
    periods = attribute_periods(passage, language, "renewal")
    month_counts = {key: p.amount * {"month": 1, "year": 12}[p.unit] for key, p in periods.items()}
    assert month_counts == {"renewal_term": 12, "notice": 3}
    assert all(period.text in passage for period in periods.values())


@pytest.mark.parametrize(
    ("language", "passage"),
    [
        ("en", "You can leave only at the end of a year."),
        ("en", "The fee is 20 euros per month."),
        ("en", "Plans of 3 months and 36 months cannot be ended."),
        ("en", "Your notice does not affect the annually billed amount."),
        ("en", "We may close it without notice if it is unused for 6 months."),
        ("en", "It cannot be cancelled for 6 months."),
        ("de", "Die Frist beträgt ein halbes Jahr."),
        ("de", "Die Kündigung ist erst nach 6 Monaten möglich."),
        ("sv", "Avtalet löper i 36 månader."),
    ],
)
def test_attributes_no_ambiguous_or_unrelated_period(language, passage):
    assert attribute_periods(passage, language, "exit", "notice") == {}


def test_a_fair_finding_has_no_effect():
    assert {citation.provision_id for citation in find_citations("ltd", "FR", level=1)} == {"eu:ltd"}
    finding = Finding(category="ltd", level=1, score=1, provision_ids=find_provision_ids("ltd", "FR"))
    assert finding.effect is None
    assert "void" not in finding.basis


def test_json_round_trip_keeps_effect_date_value_and_threshold():
    review = smallprint.review(smallprint.read_text(NOTICE))
    sentence = replace(review.sentences[0], unfair=(decide_finding("exit2:notice", NOTICE, "DE"),))
    review = replace(review, sentences=(sentence,))
    data = json.loads(json.dumps(to_dict(review)))
    (finding,) = data["sentences"][0]["unfair"]
    assert finding["effect"] == "void"
    assert finding["citations"][0] == {
        "provision_id": "de:exit_notice",
        "effect": "void",
        "text_date": "2026-08-19",
        "threshold": {"measure": "notice", "bound": "maximum", "amount": 1, "unit": "month"},
        "value": {"amount": 3, "unit": "month", "text": "three months"},
    }
    assert from_dict(data) == review


def test_the_shipped_model_finds_an_exclusion_of_liability_void_in_france():
    text = "Nous déclinons toute responsabilité pour les pertes indirectes, quelle qu'en soit la cause."
    (sentence,) = smallprint.review(smallprint.read_text(text), country="FR").flagged
    assert [(f.category, f.level, f.effect) for f in sentence.unfair] == [("ltd", 3, "void")]
