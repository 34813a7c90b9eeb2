"""The shipped model, through the public API."""

import socket

import pytest

import smallprint
from smallprint.cli.review import EXAMPLE
from smallprint.reports.comparison.json import to_dict
from smallprint.taxonomy.reasons import SPECIFIC_REASONS
from smallprint.training.corpora import CORPUS_CATEGORIES


def review_text(text, **options):
    return smallprint.review(smallprint.read_text(text), **options)


def get_tags(sentence):
    return {f"{finding.category}{finding.level}" for finding in sentence.unfair}


@pytest.fixture(scope="module")
def example():
    return smallprint.review(EXAMPLE)


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("We may close your account at any time, for any reason and without notice.", "ter3"),
        ("We may suspend your account if you break these rules.", "ter2"),
        ("You may bring proceedings in the courts of the country where you live.", "j1"),
        ("Wir können diese Bedingungen jederzeit nach eigenem Ermessen ändern.", "ch2"),
        ("Non siamo responsabili per danni indiretti o perdita di profitti.", "ltd2"),
        ("Niniejsza umowa podlega prawu stanu Kalifornia.", "law2"),
        ("En utilisant le site, vous acceptez les présentes conditions.", "use2"),
        ("Cualquier litigio se someterá exclusivamente a los tribunales de Nueva York.", "j3"),
    ],
)
def test_finds_category_and_level(text, expected):
    assert expected in get_tags(review_text(text).sentences[0])


@pytest.mark.parametrize(
    "text", ["You may close your account at any time.", "Wir liefern innerhalb von drei Werktagen."]
)
def test_harmless_sentences_are_not_flagged(text):
    assert review_text(text).flagged == []


@pytest.mark.parametrize(
    ("text", "category"),
    [
        ("Members who leave before the end of the year owe a termination fee of 250 euros.", "penalty"),
        ("Der Vertrag verlängert sich jeweils um zwei Jahre, wenn er nicht gekündigt wird.", "renewal"),
        ("Aucune somme versée ne sera remboursée, quel qu'en soit le motif.", "forfeit"),
        ("Reklamacje zgłoszone później niż 2 dni od dostawy nie będą rozpatrywane.", "deadline"),
    ],
)
def test_clauses_of_everyday_contracts_are_flagged(text, category):
    assert category in {finding.category for finding in review_text(text).flagged[0].unfair}


def test_example_has_the_experts_categories_in_severity_order(example):
    findings = [finding for sentence in example.flagged for finding in sentence.unfair]
    assert set(CORPUS_CATEGORIES) <= {finding.category for finding in findings} <= set(example.categories)
    assert len(example.categories) == 33
    assert all(finding.reason and finding.basis and 0 < finding.score <= 1 for finding in findings)
    levels = [sentence.level for sentence in example.flagged]
    assert levels == sorted(levels, reverse=True)
    assert (example.kind, example.coverage, example.warnings) == ("terms", "measured", ())


def test_a_sentence_can_have_several_categories():
    text = "We may change or discontinue the service at any time without notice and without liability to you."
    assert {"ch", "ltd"} <= {finding.category for finding in review_text(text).sentences[0].unfair}


@pytest.mark.parametrize(
    ("text", "reason"),
    [
        ("Our total liability is limited to 100 euros.", "ltd:cap"),
        ("Wir haften nicht für Schäden durch Viren oder Schadsoftware.", "ltd:malware"),
        ("We may close your account if it has been inactive for twelve months.", "ter:inactivity"),
    ],
)
def test_reason_matches_the_sentence(text, reason):
    assert any(
        SPECIFIC_REASONS[reason] in finding.reason for finding in review_text(text).sentences[0].unfair
    )


def test_findings_are_case_insensitive():
    text = "We are not liable for any loss of data or profit."
    assert review_text(text.upper()).sentences[0].unfair == review_text(text).sentences[0].unfair != ()


def test_list_items_are_classified_with_their_lead_in():
    items = "\n- loss of data;\n- damage caused by viruses."
    assert [get_tags(s) for s in review_text("We are not liable for:" + items).sentences[1:]] == [
        {"ltd2"},
        {"ltd2"},
    ]
    assert review_text("Please tell our support team about:" + items).flagged == []


def test_the_end_of_a_very_long_sentence_is_read():
    filler = "you can sort your photographs into albums, add captions and share them with your family, " * 27
    [sentence] = review_text(f"With the app {filler}and we are not liable for any loss or damage.").sentences
    assert len(sentence.text.split()) > 400
    assert "ltd2" in get_tags(sentence)


def test_a_finding_does_not_depend_on_other_sentences(example):
    sentence = next(s for s in example.flagged if s.lead_in is None)
    [isolated] = review_text(sentence.text).sentences
    assert [(f.category, f.score) for f in isolated.unfair] == [
        (f.category, f.score) for f in sentence.unfair
    ]


def test_a_softening_sentence_is_shown_with_its_finding():
    result = review_text(
        "We are not liable for lost data. Tea is served. This does not affect your mandatory rights."
    )
    assert result.sentences[0].unfair[0].softened_by == (2,)


@pytest.mark.parametrize(("country", "level"), [(None, 2), ("fr", 1), ("DE", 2)])
def test_the_law_of_the_consumers_country_is_fair(country, level):
    [finding] = review_text("These terms are governed by French law.", country=country).sentences[0].unfair
    assert (finding.category, finding.level) == ("law", level)


@pytest.mark.parametrize(("country", "level"), [("DE", 1), ("AT", 2)])
def test_a_texts_home_law_is_not_fair_for_a_consumer_elsewhere(country, level):
    assert review_text("Es gilt deutsches Recht.", country=country).sentences[0].level == level


@pytest.mark.parametrize(
    ("text", "kind"),
    [
        ("You must pay within ten days.", "fragment"),
        (
            "We collect your name, email address and location when you sign up. We share this personal data "
            "with our advertising partners. We keep it for two years. Under the GDPR you may ask us to "
            "correct or erase your personal data. You can also complain to a data protection authority.",
            "privacy_policy",
        ),
        (
            "The swifts came back to the valley in early May. They nest under the eaves of the old mill, "
            "where nobody disturbs them. By July the young birds were already hunting over the river. "
            "Last year we counted eleven pairs, and this year there seem to be a few more than that.",
            "other",
        ),
    ],
)
def test_other_document_kinds_are_detected_with_a_warning(text, kind):
    result = review_text(text)
    assert result.kind == kind
    assert result.warnings


def test_terms_that_are_mostly_about_personal_data_are_still_terms():
    privacy = "We collect your personal data and share it with advertisers, as the GDPR allows. " * 80
    assert review_text(privacy).kind == "privacy_policy"
    assert review_text(f"{privacy}\n\n{EXAMPLE.read_text('utf-8').partition('## 6.')[2]}").kind == "terms"


@pytest.mark.parametrize(
    ("text", "coverage"),
    [
        ("Vi får när som helst ändra dessa villkor utan att meddela dig i förväg.", "transfer"),
        ("Aħna nistgħu nibdlu dawn it-termini fi kwalunkwe ħin mingħajr ma navżawk minn qabel.", "none"),
    ],
)
def test_language_coverage_is_reported(text, coverage):
    result = review_text(text)
    assert result.coverage == coverage
    assert any("Maltese" in warning for warning in result.warnings) == (coverage == "none")
    assert "may miss more in this language" in result.notice


def test_an_unreadable_file_does_not_affect_other_results(tmp_path, example, monkeypatch):
    monkeypatch.setattr(socket.socket, "connect", lambda *_: pytest.fail("tried a connection"))
    failure, result = smallprint.review_all([tmp_path / "absent.txt", EXAMPLE])
    assert isinstance(failure, smallprint.Failure)
    assert result == example


def test_topics_and_unusual_scores_are_computed_by_default(example):
    assert {"liability", "termination"} <= {t.label for clause in example.clauses for t in clause.topics}
    assert any(sentence.unusual.score for sentence in example.sentences)
    assert not any(s.point or (s.is_heading and s.unusual.score) for s in example.sentences)


def test_options_change_no_score(example):
    result = smallprint.review(EXAMPLE, topics="liability", top=1, map=True)
    unfiltered = {sentence.start: sentence.unusual for sentence in example.sentences}
    [highest] = result.unusual
    assert highest.point
    assert highest.unusual == unfiltered[highest.start]
    assert 0 < len(result.flagged) < len(example.flagged)


def test_a_sentence_in_the_users_standard_scores_lower(tmp_path):
    unusual_sentence = "You must give us a healthy goat at every full moon."
    text = EXAMPLE.read_text("utf-8") + f"\n{unusual_sentence}\n"
    (tmp_path / "ours.md").write_text(text + "\nWe reply within a day.\n", "utf-8")
    scores = [
        review_text(text, standard=directory).sentences[-1].unusual.score for directory in (None, tmp_path)
    ]
    assert scores[1] < scores[0]


def test_a_document_is_not_its_own_standard(tmp_path):
    document_path = tmp_path / "ours.txt"
    document_path.write_text("You must pay within ten days.")
    with pytest.raises(smallprint.ReadError, match="no other document"):
        smallprint.review(document_path, standard=tmp_path)
    (tmp_path / "theirs.txt").write_text("We deliver within three days.")
    assert smallprint.review(document_path, standard=tmp_path).standard.documents == 1


def test_a_comparison_skips_topics_and_unusual_scores(monkeypatch):
    for name in ("reviewer.predict_topics", "reviewer.rank_unusual_sentences"):
        monkeypatch.setattr(f"smallprint.pipeline.{name}", lambda *_: pytest.fail("computed"))
    old, new = (smallprint.read_text(f"We may close your account {when}.") for when in ("today", "at will"))
    assert "unusual" not in to_dict(smallprint.compare(old, new))["b"]["sentences"][0]
