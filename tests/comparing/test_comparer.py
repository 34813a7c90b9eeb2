"""Comparing revisions and translations. Tests that depend on scores use `StubModels`."""

import io
import json
import socket
import textwrap
import zipfile
from dataclasses import replace

import pytest
from click.testing import CliRunner

import smallprint
from smallprint import Finding, SmallprintError, read_text
from smallprint.cli import app
from smallprint.comparing import comparer
from smallprint.comparing.comparer import compare_documents
from smallprint.comparing.models import ComparisonModels
from smallprint.pipeline.findings import SentenceClassification
from smallprint.reports import Format
from smallprint.reports.comparison.messages import format_verdict
from smallprint.reports.registry import write_report
from smallprint.reports.word import comparison_docx
from smallprint.segmentation.builder import build_passages

ENGLISH = [
    "You need an account to order from our shop.",
    "We deliver by post to your home address.",
    "You may return the goods within 14 days.",
    "We do not sell your personal data.",
    "You pay by credit card or by bank transfer.",
    "Our customer service answers questions by email.",
]
GERMAN = [
    "Sie brauchen ein Konto, um in unserem Shop zu bestellen.",
    "Wir liefern per Post an Ihre Wohnadresse.",
    "Sie können die Ware binnen zwei Wochen zurückgeben.",
    "Wir verkaufen Ihre persönlichen Daten nicht.",
    "Sie zahlen mit Kreditkarte oder per Überweisung.",
    "Unser Kundendienst beantwortet Fragen per E-Mail.",
]
UNFAIR = "We may terminate your account at any time, for any reason and without notice."
RECIPE = [
    "Peel the potatoes and cut them into thin slices.",
    "Melt the butter in a pan and fry the onions until they are golden.",
    "Pour in the cream, and bake for forty minutes.",
]
CONTRACT = [
    *ENGLISH,
    "Gift cards never expire.",
    "Prices include value added tax.",
    "Goods remain our property until you have paid.",
    "Please report transport damage to the carrier.",
    "The contract language is English.",
    UNFAIR,
]


class StubModels(ComparisonModels):
    """Scores a passage for liability by the first phrase of `scores` that it contains. The threshold
    is 0.5.
    """

    def __init__(self, scores=None):
        super().__init__()
        self.scores, self.passages = scores or {}, []

    def classify_sentences(self, document, indices, country):
        classifications = {}
        for index in indices:
            self.passages.append(passage := build_passages(document)[index])
            score = next((score for phrase, score in self.scores.items() if phrase in passage), 0)
            finding = Finding(category="ltd", level=2, score=score)
            classifications[index] = SentenceClassification(
                (finding,) * (score >= 0.5), {("ltd", 2): score, ("ltd", 3): 0}
            )
        return classifications


def make_document(text, lang=None):
    return read_text(text if isinstance(text, str) else "\n\n".join(text), lang=lang)


def compare_texts(a, b, models=None, **options):
    result = compare_documents(make_document(a), make_document(b), models or StubModels(), **options)
    for side in "ab":
        linked = sorted(index for link in result.links for index in getattr(link, side))
        assert linked == list(range(len(getattr(result, side).sentences)))
    return result


def get_highlights(result):
    return tuple(
        [version.text[slice(*span)] for link in result.links for span in getattr(link, f"{side}_marks")]
        for side, version in (("a", result.a), ("b", result.b))
    )


def get_alarm_kinds(result):
    return [difference.kind for difference in result.alarms]


def replace_sentence(sentences, index, *new):
    return [*sentences[:index], *new, *sentences[index + 1 :]]


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ('Pay 5 € for the "Service".', "Pay 5\u00a0€ for the “Service”."),
        (" ".join(ENGLISH), textwrap.fill(" ".join(ENGLISH), 72)),
        ("Read [our rules](https://example.com/a).", "Read [our rules](https://example.org/b)."),
        ("# Fees\n\nFees are **final**.", "<h1>FEES</h1><p>Fees are final.</p>"),
        ("1. Fees are final.\n2. Tax is extra.", "(a) Fees are final.\n(b) Tax is extra."),
        ("We may end it; we need no reason.", "We may end it. We need no reason."),
        ("You may: (a) see your data, (b) erase it.", "You may:\n\n- see your data\n- erase it"),
    ],
)
def test_formatting_change_is_unchanged_and_needs_no_model(old, new):
    models = StubModels()
    result = compare_texts(old, new, models)
    assert (result.verdict, {link.status for link in result.links}) == ("unchanged", {"same"})
    assert not models.passages
    assert "encoder" not in vars(models)


def test_a_changed_number_is_marked():
    result = compare_texts("Cancel within 14 days.", "Cancel within 30 days.")
    assert [link.status for link in result.links] == ["changed"]
    assert get_highlights(result) == (["14"], ["30"])
    assert [difference.summary for difference in result.differences] == ["Was “14 days”, now “30 days”."]


@pytest.mark.parametrize(
    ("old", "new", "expected"),
    [
        ("See section 2.", "See section 3.", ([], [])),
        ("See sections 1 and 2.", "See sections 2 and 3.", ([], [])),
        ("See section 2.", "See section 1.", (["2"], ["1"])),
        ("You may order 2 of them.", "You may order 3 of them.", (["2"], ["3"])),
        ("Under section 1, 2 days apply.", "Under section 2, 3 days apply.", (["2"], ["3"])),
    ],
)
def test_a_reference_may_follow_the_renumbering(old, new, expected):
    def add_numbers(*clauses):
        return [f"{number}. {clause}" for number, clause in enumerate(clauses, 1)]

    result = compare_texts(add_numbers(*ENGLISH[1:3], old), add_numbers(*ENGLISH[:3], new))
    assert tuple([words[-1] for words in side] for side in get_highlights(result)) == expected
    assert result.links[-1].status == ("changed" if any(expected) else "same")


def test_each_status_and_only_what_changed_is_judged():
    models = StubModels()
    new = [
        ENGLISH[5],
        *ENGLISH[1:3],
        "We do sell your personal data.",
        ENGLISH[4],
        "Gift cards never expire.",
    ]
    result = compare_texts(ENGLISH, new, models)
    assert [link.status for link in result.links] == [
        "removed",
        "moved",
        "same",
        "same",
        "changed",
        "same",
        "added",
    ]
    assert sorted(models.passages) == sorted([ENGLISH[0], ENGLISH[3], new[3], new[5]])
    assert get_alarm_kinds(result) == ["negation"]
    assert "does not show" in format_verdict(result)


@pytest.mark.parametrize(
    ("before", "after", "expected", "kind"),
    [
        (0.1, 0.9, "worse", ["worsened"]),
        (0.9, 0.1, "better", ["eased"]),
        (0.45, 0.55, "changed", ["reworded"]),
        (0.55, 0.45, "changed", []),
        (0.9, 0.9, "changed", ["reworded"]),
    ],
)
def test_only_a_clear_difference_of_scores_counts(before, after, expected, kind):
    models = StubModels({"losses": before, "damage": after})
    result = compare_texts("You alone bear any losses.", "You alone bear any damage.", models)
    assert (result.verdict, [difference.kind for difference in result.differences]) == (expected, kind)


def test_an_item_is_judged_again_under_a_new_lead_in():
    items = "liable for:\n\n- late delivery;\n- lost parcels."
    result = compare_texts(
        f"We are {items}", f"We are not {items}", StubModels({"not liable for: lost": 0.9})
    )
    assert [link.status for link in result.links] == ["changed", "same", "same"]
    assert (result.verdict, result.differences[0].links) == ("worse", (2,))


def test_a_new_unfair_sentence_is_not_hidden_in_its_reworded_neighbour():
    old = "We are not liable for late delivery of the goods that you ordered."
    new = f"{old.replace('goods', 'products')} Nor are we liable otherwise."
    assert get_alarm_kinds(compare_texts(old, new, StubModels({"liable": 0.9}))) == ["appeared", "reworded"]


def test_headings_are_judged_as_in_a_review():
    models = StubModels({"Liability": 0.9})
    result = compare_texts(ENGLISH, [*ENGLISH[:5], "# Limitation of Liability", ENGLISH[5]], models)
    assert result.b.sentences[5].is_heading
    assert get_alarm_kinds(result) == ["appeared"]
    assert get_alarm_kinds(compare_texts(["# Liability", *ENGLISH], ["# Haftung", *GERMAN], models)) == [
        "one_sided"
    ]


def test_model_detects_added_and_removed_unfair_clause():
    fair, unfair = make_document(ENGLISH), make_document([UNFAIR, *ENGLISH])
    worse = smallprint.compare(fair, unfair)
    assert (worse.verdict, get_alarm_kinds(worse), worse.b.judged) == ("worse", ["appeared"], {0})
    assert worse.b.sentences[0].unfair == smallprint.review(unfair).sentences[0].unfair
    assert smallprint.compare(unfair, fair).verdict == "better"


def test_courts_abroad_are_worse_than_those_of_the_consumers_country():
    old, new = (
        make_document(f"The courts of {x} have exclusive jurisdiction over all disputes.")
        for x in ("Ireland", "Malta")
    )
    assert smallprint.compare(old, new).verdict == "changed"
    assert smallprint.compare(old, new, country="ie").verdict == "worse"


def test_warnings_and_uncovered_languages_show():
    old = replace(make_document("Tunauza bidhaa kwa siku 14.", "sw"), warnings=("Page 2 is a scan.",))
    result = compare_documents(old, make_document("Tunauza bidhaa kwa siku 30.", "sw"), StubModels())
    assert "Page 2 is a scan." in result.a.warnings
    assert "does not cover Swahili" in result.b.warnings[0]
    assert format_verdict(result).startswith("No conclusion")


def test_a_faithful_translation_raises_no_alarm():
    result = smallprint.compare(make_document(ENGLISH), make_document(GERMAN))
    assert (result.mode, result.verdict, result.differences) == ("languages", "close_translation", ())


@pytest.mark.parametrize(
    ("english", "german", "kind", "words"),
    [
        (
            ENGLISH,
            replace_sentence(GERMAN, 2, GERMAN[2].replace("zwei", "drei")),
            "number",
            (["14 days"], ["drei Wochen"]),
        ),
        (ENGLISH, replace_sentence(GERMAN, 3, GERMAN[3].replace(" nicht", "")), "negation", (["not"], [])),
        (ENGLISH, replace_sentence(GERMAN, 1), "missing", ([], [])),
        (replace_sentence(ENGLISH, 1), GERMAN, "extra", ([], [])),
        (
            replace_sentence(
                ENGLISH, 1, f"{ENGLISH[1][:-1]}, and we charge an extra fee for islands and mountains."
            ),
            GERMAN,
            "dropped_part",
            (["and we charge an extra fee for islands and mountains."], []),
        ),
    ],
)
def test_discrepancy_kinds_and_highlights(english, german, kind, words):
    result = compare_texts(english, german)
    assert (get_alarm_kinds(result), get_highlights(result)) == ([kind], words)


@pytest.mark.parametrize(("score", "expected"), [(0.05, ["one_sided"]), (0.45, [])])
def test_a_finding_on_one_side_needs_a_margin(score, expected):
    assert (
        get_alarm_kinds(compare_texts(ENGLISH, GERMAN, StubModels({"deliver": 0.9, "liefern": score})))
        == expected
    )


def test_a_missing_section_is_one_finding_and_comes_first_if_unfair():
    section = [
        f"The arbitrator {x}." for x in ("sits in Texas", "decides alone", "hears witnesses", "is final")
    ]
    english = [*ENGLISH[:5], *section * 3, ENGLISH[5]]
    result = compare_texts(
        english, replace_sentence(GERMAN, 2, GERMAN[2].replace("zwei", "drei")), StubModels({"Texas": 0.9})
    )
    assert (get_alarm_kinds(result), result.verdict) == (["missing", "number"], "drafted_apart")
    assert len(result.alarms[0].links) == 12


def test_merged_sentences_are_one_link_on_every_run():
    first, second = (
        compare_texts("We may end it. We need no reason.", "Wir können ohne Grund kündigen.") for _ in "12"
    )
    assert first == second
    assert [(link.a, link.b) for link in first.links] == [((0, 1), (0,))]
    assert [(difference.kind, difference.alarm) for difference in first.differences] == [("merged", False)]


def test_each_side_is_judged_on_its_own_words():
    a, b = make_document("We give 30 days' notice."), make_document("Wir kündigen ohne Frist.")
    result = smallprint.compare(a, b)
    assert [(link.a, link.b, link.status) for link in result.links] == [((0,), (0,), "changed")]
    assert "number" in get_alarm_kinds(result)
    for version, document in ((result.a, a), (result.b, b)):
        assert version.sentences[0].unfair == smallprint.review(document).sentences[0].unfair


def test_size_limit_and_invalid_mode(monkeypatch):
    with pytest.raises(SmallprintError, match="Unknown mode"):
        compare_texts(ENGLISH, ENGLISH, mode="weeks")
    monkeypatch.setattr(comparer, "MAX_SENTENCES", 5)
    with pytest.raises(SmallprintError, match="limit of 5 sentences"):
        compare_texts(ENGLISH, ENGLISH)


def get_summaries(result):
    return [difference.summary for difference in result.differences]


@pytest.mark.parametrize(
    "template",
    [
        "Our rates in euros:\n\n- {} for each visit\n- 24.50 for each course",
        "<p>Our rates in euros:</p><ul><li>{} Sauna</li><li>24.50 Massage</li></ul>",
        "| Rate | Service |\n|---|---|\n| {} | Sauna |\n| 24.50 | Massage |",
        "1. Rates\n\n1.1 Rates are in euros.\n\n{} is charged for each visit.\n\n1.2 Tax is included.",
    ],
)
def test_a_leading_price_is_not_a_clause_number(template):
    result = compare_texts(template.format("4.50"), template.format("7.25"))
    assert (result.verdict, get_summaries(result)) == ("changed", ["Was “4.50”, now “7.25”."])


def test_a_leading_price_is_compared_between_languages():
    english = [*ENGLISH, "4.50 is charged for each delivery."]
    assert get_alarm_kinds(
        compare_texts(english, [*GERMAN, "7.25 werden für jede Lieferung berechnet."])
    ) == ["number"]
    assert (
        get_alarm_kinds(compare_texts(english, [*GERMAN, "4,50 werden für jede Lieferung berechnet."])) == []
    )


def test_decimal_clause_numbers_may_be_renumbered_or_lose_their_siblings():
    old = [f"3.{number} {text}" for number, text in enumerate(ENGLISH[:3], 4)]
    new = [f"5.{number} {text}" for number, text in enumerate(ENGLISH[:3], 2)]
    assert compare_texts(old, new).verdict == "unchanged"
    assert [link.status for link in compare_texts(old, old[1:2]).links] == ["removed", "same", "removed"]


@pytest.mark.parametrize(
    ("template", "old", "new"),
    [
        ("The surcharge is {} of the price.", ".8%", "8%"),
        ("The adjustment is {} of the price.", "-3%", "3%"),
        ("| Item | Amount |\n|---|---|\n| Rebate | {} |", "– 5 €", "5 €"),
        ("Your balance starts at {}.", "-€20", "€20"),
        ("You can upload {} at once.", "20 MB", "20 Mb"),
        ("Parking costs EUR 4 {}.", "per day", "per hour"),
        ("The {} fee is EUR 4.", "annual", "monthly"),
    ],
)
def test_a_changed_sign_or_unit_is_listed(template, old, new):
    assert get_summaries(compare_texts(template.format(old), template.format(new))) == [
        f"Was “{old}”, now “{new}”."
    ]


@pytest.mark.parametrize(
    ("new", "expected"),
    [
        ("Adults pay €5, students pay €9, and children pay €5.", ["number"]),
        ("Adults pay €9, students pay €9, and children pay €5.", ["number"]),
        ("Children pay €5, students pay €5, and adults pay €9.", []),
    ],
)
def test_swapped_quantities_are_listed_but_reordered_phrases_are_not(new, expected):
    assert (
        get_alarm_kinds(compare_texts("Adults pay €9, students pay €5, and children pay €5.", new))
        == expected
    )


@pytest.mark.parametrize(
    ("german", "expected"),
    [
        ("Erwachsene zahlen 5 Euro, und Kinder zahlen 9 Euro.", ["number"]),
        ("Kinder zahlen 5 Euro, und Erwachsene zahlen 9 Euro.", []),
    ],
)
def test_swapped_quantities_between_languages(german, expected):
    result = compare_texts([*ENGLISH, "Adults pay 9 euros, and children pay 5 euros."], [*GERMAN, german])
    assert get_alarm_kinds(result) == expected


def test_a_removed_stop_is_a_change_except_after_an_abbreviation():
    result = compare_texts("Is parking free? No. Charges apply.", "Is parking free? No charges apply.")
    assert (result.verdict, get_highlights(result)) == ("changed", (["No. Charges"], ["No charges"]))
    assert compare_texts("Write to Dr. Meyer first.", "Write to Dr Meyer first.").verdict == "unchanged"


@pytest.mark.parametrize(
    ("template", "sentence", "parents"),
    [
        (
            "## Day guests\n\nLockers are free.\n\n{}\n\n## Members\n\nTowels too.\n\nBe quiet.\n\n{}",
            "Payments are not refunded.",
            ("Day guests", "Members"),
        ),
        (
            "## Day guests\n\nLockers are free.\n\n{}\n\n## Members\n\n{}\n\nTowels are free.",
            "Payments are not refunded.",
            ("Day guests", "Members"),
        ),
        (
            "You may:\n\n- use the pool\n{}\n\nYou must not:\n\n- smoke\n- run\n{}",
            "- bring a guest",
            ("You may:", "You must not:"),
        ),
    ],
)
def test_a_move_to_another_heading_or_lead_in_quotes_both(template, sentence, parents):
    result = compare_texts(template.format(sentence, ""), template.format("", sentence))
    assert result.verdict == "changed"
    assert get_summaries(result) == ["It stood under “{}”, and now stands under “{}”.".format(*parents)]


def test_reordered_sections_and_sentences_are_unchanged():
    first, second = ["## Orders", *ENGLISH[:3]], ["## Data", *ENGLISH[3:]]
    assert compare_texts(first + second, second + first).verdict == "unchanged"
    assert compare_texts(first, [first[0], *reversed(first[1:])]).verdict == "unchanged"


def test_a_cell_belongs_to_its_row():
    template = "Late return\n\n{}\n\nLost key\n\nEUR 15\n\nExtra driver\n\n{}"
    result = compare_texts(template.format("None", "EUR 40"), template.format("EUR 40", "None"))
    assert (result.verdict, get_alarm_kinds(result)) == ("changed", ["context", "context"])
    assert all("Late return" in summary and "Extra driver" in summary for summary in get_summaries(result))


def test_better_requires_that_nothing_else_changed():
    models = StubModels({"terminate": 0.9})
    old = [*ENGLISH[:3], "## Termination", UNFAIR, *ENGLISH[3:]]
    assert compare_texts(old, ENGLISH, models).verdict == "better"
    assert compare_texts(old, ["Deposits are forfeited.", *ENGLISH], models).verdict == "changed"
    result = compare_texts(old, ["Leaving costs €120.", *ENGLISH], models)
    assert (result.verdict, get_summaries(result)[-1]) == ("changed", "A new sentence states “€120”.")


@pytest.mark.parametrize(
    ("sentence", "expected"),
    [
        ("Customers who live in Estonia can also sue in the Harju county court.", "changed"),
        ("You may only sue in the Harju county court.", "worse"),
    ],
)
def test_an_additional_court_is_not_worse(sentence, expected):
    assert compare_texts(ENGLISH, [*ENGLISH, sentence], ComparisonModels()).verdict == expected


@pytest.mark.parametrize("terms", [CONTRACT, GERMAN])
def test_a_recipe_is_unrelated_to_terms(terms):
    result = compare_texts(RECIPE, terms, StubModels({"terminate": 0.9}))
    assert (result.verdict, result.differences) == ("unrelated", ())


@pytest.mark.parametrize(("provider", "expected"), [("Norvia", "changed"), ("Quellmark", "unrelated")])
def test_the_provider_distinguishes_a_rewrite_from_other_terms(provider, expected):
    rewritten = [
        f"This store is run by {provider} Ltd.",
        "Purchases require registration, and parcels are sent to where you live.",
        f"Unwanted items can be sent back to {provider} for a fortnight.",
        "Cards and transfers are accepted as payment.",
    ]
    assert compare_texts(["Norvia Ltd operates the shop.", *ENGLISH], rewritten).verdict == expected


@pytest.mark.parametrize(
    ("text", "defect"),
    [
        (["Home", "Oops! Page not found.", "Try the search, or go back to the start."], "error_page"),
        (["Fehler 404", "Bitte prüfen Sie die Adresse und versuchen Sie es erneut."], "error_page"),
        (CONTRACT[:4], "truncated"),
        ([*CONTRACT[:9], CONTRACT[9][:30]], "truncated"),
    ],
)
def test_a_defective_copy_gets_no_verdict(text, defect):
    result = compare_texts(CONTRACT, text, StubModels({"terminate": 0.9}))
    assert (result.verdict, result.a.defect, result.b.defect) == ("inconclusive", None, defect)
    assert not result.differences


@pytest.mark.parametrize(
    ("old", "new", "expected"),
    [
        ([*ENGLISH, UNFAIR], ENGLISH, "changed"),
        ([*ENGLISH, UNFAIR], [*ENGLISH, UNFAIR[:-23]], "changed"),
        ([UNFAIR, *ENGLISH], ENGLISH, "better"),
    ],
)
def test_a_copy_that_lacks_the_end_is_never_better(old, new, expected):
    assert compare_texts(old, new, StubModels({"without notice": 0.9})).verdict == expected


@pytest.mark.parametrize(
    ("old", "new", "expected"),
    [
        (ENGLISH, ENGLISH, "inconclusive"),
        ([UNFAIR, *ENGLISH], ENGLISH, "inconclusive"),
        (ENGLISH, CONTRACT, "worse"),
    ],
)
@pytest.mark.parametrize("side", [0, 1])
def test_an_incomplete_document_is_never_unchanged_or_better(old, new, expected, side):
    documents = [make_document(old), make_document(new)]
    documents[side] = replace(documents[side], is_incomplete=True)
    assert compare_documents(*documents, StubModels({"terminate": 0.9})).verdict == expected


@pytest.mark.parametrize(
    ("new", "expected"),
    [
        (RECIPE, "These texts are unrelated"),
        (CONTRACT[:4], "No verdict can be given. B looks like a truncated"),
    ],
)
def test_every_report_states_the_verdict_and_its_cause(new, expected):
    result = compare_texts(CONTRACT, new)
    reports = {}
    for report_format in (Format.text, Format.html, Format.json):
        write_report(result, report_format, stream := io.StringIO())
        reports[report_format] = stream.getvalue()
    comments = zipfile.ZipFile(io.BytesIO(comparison_docx(result))).read("word/comments.xml").decode()
    assert all(expected in report for report in (*reports.values(), comments))
    assert json.loads(reports[Format.json])["b"]["defect"] == result.b.defect


@pytest.fixture
def run_compare(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    new = [*replace_sentence(ENGLISH, 2, ENGLISH[2].replace("14", "7")), f"{UNFAIR} \x9b2J"]
    welsh = ["Mae angen cyfrif arnoch i archebu.", "Cewch ddychwelyd y nwyddau o fewn 30 diwrnod."]
    translation = [ENGLISH[0], ENGLISH[2].replace("14", "30")]
    for name, lines in {
        "en": ENGLISH,
        "de": GERMAN,
        "new": new,
        "cy": welsh,
        "cy-en": translation,
        "empty": [],
    }.items():
        (tmp_path / f"{name}.txt").write_text("\n".join(lines), encoding="utf-8")
    return lambda arguments: CliRunner().invoke(app, ["compare", "--lines", *arguments.split()])


def test_terminal_report_starts_with_verdict_and_needs_no_network(run_compare, monkeypatch):
    assert run_compare("en.txt new.txt").exit_code == 0  # Fills the cache.
    monkeypatch.setattr(socket.socket, "connect", lambda *_: pytest.fail("A connection was tried."))
    text = run_compare("en.txt new.txt").stdout
    order = [text.index(words) for words in ("it got worse", "UNFAIR CLAUSE APPEARED", "[-14-]", "{+7+}")]
    assert order == sorted(order)
    assert "\x9b" not in text
    assert "close translation" in run_compare("en.txt de.txt").stdout


def test_json_report(run_compare, tmp_path):
    assert run_compare("en.txt new.txt -o out.json").exit_code == 0
    result = json.loads((tmp_path / "out.json").read_text(encoding="utf-8"))
    assert (result["schema"], result["mode"], result["verdict"]) == (1, "dates", "worse")
    link, sentence = result["links"][2], result["b"]["sentences"][2]
    assert (link["a"], link["b"], link["status"]) == ([2], [2], "changed")
    assert result["b"]["text"][sentence["start"] : sentence["end"]] == sentence["text"]
    assert (
        json.loads(run_compare("en.txt new.txt --mode languages --format json").stdout)["mode"] == "languages"
    )


def test_aligning_through_a_translation(run_compare):
    result = json.loads(run_compare("en.txt cy.txt --translation cy-en.txt --format json").stdout)
    assert [(link["a"], link["b"]) for link in result["links"] if link["b"]] == [([0], [0]), ([2], [1])]
    assert "number" in [difference["kind"] for difference in result["differences"]]
    assert any("does not cover Welsh" in warning for warning in result["warnings"])


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("en.txt absent.txt", "absent.txt: There is no such file"),
        ("empty.txt en.txt", "No legal text found: empty.txt"),
        ("en.txt de.txt -o de.txt", "will not be overwritten"),
        ("en.txt de.txt -o out.csv", "cannot be written as csv"),
        ("en.txt de.txt --country zz", "Unknown country"),
        ("en.txt cy.txt --translation de.txt", "must keep the lines"),
        ("en.txt de.txt --translation en.txt --mode dates", "two languages"),
    ],
)
def test_invalid_arguments(run_compare, arguments, message):
    result = run_compare(arguments)
    assert (result.exit_code, result.stdout) == (2, "")
    assert message in result.stderr


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("| Fee | EUR 5 | |", "| Fee | | EUR 5 |"),
        ("| Yes | No | |", "| | Yes | No |"),
        ("| | EUR 5 | |", "| | | EUR 5 |"),
        ("\n- [ ] Send me offers", "\n- [x] Send me offers"),
    ],
)
def test_a_value_in_another_column_or_a_ticked_box_is_a_change(old, new):
    header = "| Basic | Plus | Gold |\n|---|---|---|\n"
    documents = [read_text(f"{ENGLISH[0]}\n\n{header}{row}", source="terms.md") for row in (old, new)]
    assert compare_documents(*documents, StubModels({})).verdict == "changed"


@pytest.mark.parametrize(("title", "expected"), [([], "inconclusive"), (["## Annex"], "drafted_apart")])
def test_an_untranslated_annex_is_no_truncation(title, expected):
    annex = [f"Orders from our shop {number} are delivered by post." for number in range(300, 325)]
    assert compare_texts([*ENGLISH, *title, *annex], GERMAN, StubModels({})).verdict == expected
