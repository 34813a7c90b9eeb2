import json
from pathlib import Path

import pytest
from click.testing import CliRunner

from smallprint.cli import app
from smallprint.corrigenda import WrongActError, apply, parse_text, read_act
from smallprint.corrigenda.acts import read_act_text

FIXTURE_DIRECTORY = Path(__file__).parents[1] / "acts"
ACT = read_act(FIXTURE_DIRECTORY)
TITLE = "Corrigendum to Commission Regulation (EU) 2031/17 of 6 January 2031 on kites"
MASTHEAD = "3.3.2031 EN Official Journal of the European Union L 60/9"


def build_corrigendum(*instructions):
    return parse_text("\n\n".join((MASTHEAD, TITLE, *instructions)))


def format_substitution(place, old, new):
    return f"{place}:\n\nfor: ‘{old}’,\n\nread: ‘{new}’."


def build_expected_text(*changes):
    text = ACT.text
    for old, new in zip(changes[::2], changes[1::2], strict=True):
        assert text.count(old) == 1
        text = text.replace(old, new)
    return text


APPLIED_CASES = [
    # Only the place cited, and not the article of the same number that Article 3 quotes.
    (format_substitution("Article 2", "14 days", "15 days"), "appeal within 14", "appeal within 15"),
    (format_substitution("Article 1(1), second sentence", "14", "15"), "reply within 14", "reply within 15"),
    (format_substitution("On page 5", "may appeal", "may object"), "may appeal", "may object"),
    (format_substitution("Article 3, amending Article 2(1)", "14", "7"), "free within 14", "free within 7"),
    # Ellipses, and labels before text from the middle.
    (format_substitution("Article 1(1)", "… reply within …", "… answer within …"), "reply", "answer"),
    (
        format_substitution("Article 1(1)", "A … 14 days. The office", "A … 10 days. The office"),
        "14 days. The",
        "10 days. The",
    ),
    (
        format_substitution("Article 1(1)", "1. The office shall", "1. The board shall"),
        "The office",
        "The board",
    ),
    (
        format_substitution("Article 1(1), second subparagraph", "1. (...) in red.", "1. (...) in blue."),
        "red",
        "blue",
    ),
    # Other apostrophes, quotation marks, case and footnote numbers than the act's.
    (format_substitution("Article 1", "flyer's permit", "flyer's pass"), "’s permit", "’s pass"),
    (
        format_substitution("Article 1", "word “kite” in", "word “toy” or “kite” in"),
        "word ‘kite’",
        "word ‘toy’ or ‘kite’",
    ),
    (format_substitution("Article 1(1)", "in red", "in “red”"), "in red", "in ‘red’"),
    (
        format_substitution("Recital 2", "Code (7) is not binding", "Code (8) is binding"),
        "is not binding",
        "is binding",
    ),
    (format_substitution("Recital 2", "Code is not", "Code was not"), "is not", "was not"),
    (
        format_substitution("In the title", "Regulation (EU) 2031/17 of 6", "Regulation (EU) 2031/17 of 7"),
        "17 of 6",
        "17 of 7",
    ),
    (
        format_substitution("Article 1(2)(d)", "fee of at most", "fee of not more than"),
        "at most",
        "not more than",
    ),
    (
        format_substitution("Article 2", "board, shall", "board, if asked, shall"),
        "board shall",
        "board, if asked, shall",
    ),
    # The new text occurs elsewhere, or contains the old.
    (format_substitution("Article 2", "14 days", "30 days"), "appeal within 14", "appeal within 30"),
    (
        format_substitution("Article 2", "The board", "The board of appeal"),
        "The board",
        "The board of appeal",
    ),
    # Several changes in one pair, several places, and every occurrence.
    (
        format_substitution(
            "Article 2", "The board shall decide within 30 days.", "A court shall decide within 60 days."
        ),
        "The board shall decide within 30",
        "A court shall decide within 60",
    ),
    (
        format_substitution("Articles 2 and 3", "14", "9"),
        "appeal within 14",
        "appeal within 9",
        "free within 14",
        "free within 9",
    ),
    (
        format_substitution("Throughout Article 1", "14", "9"),
        "14 days. The",
        "9 days. The",
        "reply within 14",
        "reply within 9",
    ),
    (format_substitution("Annex I, row ‘Delta’, column ‘Most’", "3", "4"), "3 | 3", "3 | 4"),
    (
        format_substitution("Annex I", "Kite Least Most\n\nDelta 3 3", "Kite Min Most\n\nDelta 3 5"),
        "Least",
        "Min",
        "3 | 3",
        "3 | 5",
    ),
    # The other actions.
    (
        "Article 2, first paragraph, shall read as follows:\n\n‘No appeal lies.’",
        "A flyer may appeal within 14 days.",
        "No appeal lies.",
    ),
    (
        "Article 1(2)(a) is replaced by the following:\n\n‘(a) a photograph;’",
        "the name of the flyer",
        "a photograph",
    ),
    (
        "Article 1(2)(a) is replaced by the following:\n\n‘a photograph;’",
        "the name of the flyer",
        "a photograph",
    ),
    ("In Article 1(2), the following point is inserted:\n\n‘(c) the place;’", "(d)", "(c) the place;\n(d)"),
    (
        "After Article 2, the following is inserted:\n\n‘Article 2a\n\nFees are due.’",
        "CHAPTER II",
        "Article 2a\nFees are due.\nCHAPTER II",
    ),
    ("In recital 1, the following sentence is added:\n\n‘Some float.’", "fall.", "fall. Some float."),
    (
        "In Article 2, after the words ‘may appeal’, the words ‘by post’ are inserted.",
        "may appeal",
        "may appeal by post",
    ),
    ("Article 1(2)(b) is deleted.", "(b) for each kite:\n— its colour,\n— its span;\n", ""),
    ("In Article 1(1), the words ‘in red’ are deleted.", " in red", ""),
    ("In Article 1(2), point (d) is renumbered as point (c).", "(d)", "(c)"),
]


@pytest.mark.parametrize(("instruction", "changes"), [(case[0], case[1:]) for case in APPLIED_CASES])
def test_a_correction_is_applied_exactly_once(instruction, changes):
    result = apply(ACT, build_corrigendum(instruction))
    assert (result.text, result.unapplied) == (build_expected_text(*changes), ())
    assert "".join(segment.text for segment in result.redline if segment.status != "added") == ACT.text
    assert "".join(segment.text for segment in result.redline if segment.status != "removed") == result.text
    reapplied = apply(result.act, build_corrigendum(instruction))
    assert reapplied.text == result.text
    assert "deleted" in instruction or reapplied.unapplied[0].cause == "already_applied"


@pytest.mark.parametrize(
    ("instruction", "cause"),
    [
        (format_substitution("Article 9", "14 days", "15 days"), "place_missing"),
        (format_substitution("Article 1(2)", "in red", "in blue"), "text_missing"),
        (format_substitution("Article 2, second paragraph", "14 days", "15 days"), "text_missing"),
        (format_substitution("Article 2", "4 days", "5 days"), "text_missing"),
        (format_substitution("Article 1(2)(d)", "EUR 2", "EUR 3"), "text_missing"),
        (format_substitution("Articles 2 and 9", "14", "15"), "place_missing"),
        (format_substitution("On page 4", "may appeal", "may object"), "text_missing"),
        (format_substitution("Article 1(1)", "14 days", "15 days"), "ambiguous"),
        (format_substitution("Article 1(1)", "A flyer … 14 days", "A flyer … 15 days"), "ambiguous"),
        (
            format_substitution("Article 2", "The board shall decide within 30 days", "The … 60 days"),
            "unclear",
        ),
        ("In Article 1(2), the following point is inserted:\n\n‘(a) the place;’", "ambiguous"),
        ("Article 1(1) shall read as follows:\n\n‘The office shall reply within 15 days.’", "unclear"),
        ("In Annex I, the fourth line is deleted.", "ambiguous"),
        (format_substitution("Annex I, the formula", "[image]", "[image]"), "unclear"),
        ("On page 5, the kites swap places.", "not_understood"),
        ("The corrigendum of 2 February 2031 is null and void.", "unclear"),
    ],
)
def test_an_unapplied_correction_reports_its_cause(instruction, cause):
    result = apply(ACT, build_corrigendum(instruction))
    assert (result.text, result.applied) == (ACT.text, ())
    assert [item.cause for item in result.unapplied] == [cause]


@pytest.mark.parametrize(
    ("word", "is_applied"), [("its", True), ("not", False), ("10", False), ("loud", False)]
)
def test_a_typo_in_a_long_quotation_is_tolerated(word, is_applied):
    line = "The owner of a kite that falls on a public road shall remove {}string and frame before {}."
    act = read_act_text(f"{ACT.identity.title}\nArticle 1\n{line.format('', 'noon')}")
    result = apply(
        act,
        build_corrigendum(
            format_substitution("Article 1", *(line.format(f"{word} ", t) for t in ("noon", "dusk")))
        ),
    )
    assert result.text.endswith(line.format("", "dusk" if is_applied else "noon"))
    assert [len(item.remarks) for item in result.applied] == [1] * is_applied


def test_corrections_cite_the_act_as_published_and_later_corrigenda_as_corrected():
    first = build_corrigendum(
        "In Article 1(2), point (d) is renumbered as point (c).",
        format_substitution("Article 1(2)(d)", "fee", "charge"),
        "After Article 2, the following is inserted:\n\n‘Article 2a\n\nFees are due.’",
    )
    second = build_corrigendum(
        format_substitution("Article 1(2)(c)", "charge", "price"),
        format_substitution("Article 2a", "due", "waived"),
    )
    result = apply(ACT, first, second)
    assert result.text == build_expected_text(
        "(d) the fee", "(c) the price", "CHAPTER II", "Article 2a\nFees are waived.\nCHAPTER II"
    )
    assert "charge" not in "".join(segment.text for segment in result.redline)


def test_a_section_of_a_form_that_is_only_a_line_of_text():
    form = "ANNEX\nSECTION A: Who flies, and where?\nName:\nSECTION B: Who pays, and when;\nName:"
    act = read_act_text(f"{ACT.identity.title}\n{form}")
    result = apply(
        act,
        build_corrigendum(
            format_substitution("Annex, Section B, second box, first sentence", "Name", "Surname")
        ),
    )
    assert result.text == act.text.removesuffix("Name:") + "Surname:"


def test_a_later_corrigendum_that_quotes_the_act_as_published():
    corrigenda = (
        build_corrigendum(format_substitution("Article 2", "may appeal within", f"may {verb} within"))
        for verb in ("sue", "object")
    )
    result = apply(ACT, *corrigenda)
    assert (result.text, len(result.applied[1].remarks)) == (
        build_expected_text("may appeal", "may object"),
        1,
    )


def test_a_corrigendum_given_twice_deletes_once():
    deletion = build_corrigendum("In Article 2, the first paragraph is deleted.")
    result = apply(ACT, deletion, deletion)
    assert (len(result.applied), result.unapplied[0].cause) == (1, "already_applied")


def test_the_whole_act_is_replaced_or_annulled():
    new = ACT.text.partition("\n(1) OJ")[0].replace("flyer", "pilot")
    instruction = "Regulation (EU) 2031/17 should read as follows:\n\n" + new.replace("\n", "\n\n")
    assert apply(ACT, build_corrigendum(instruction)).text == new
    annulled = apply(
        ACT, build_corrigendum("The publication of this Regulation is to be considered null and void.")
    )
    assert (annulled.text, len(annulled.applied)) == ("", 1)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (f"{TITLE.replace('/17', '/18')}\n\n{format_substitution('Article 2', '14', '15')}", "32031R0018"),
        ("Rectificatif au règlement (UE) 2031/17\n\nArticle 2:\nau lieu de: «14»,\nlire: «15».", "French"),
    ],
)
def test_another_act_or_language_is_refused(text, message):
    with pytest.raises(WrongActError, match=message):
        apply(ACT, parse_text(text))


def test_apply_command_outputs_and_exit_codes(tmp_path):
    def run_command(*arguments):
        return CliRunner().invoke(app, ["corrigenda", "apply", str(FIXTURE_DIRECTORY), *map(str, arguments)])

    applicable, inapplicable = tmp_path / "good.txt", tmp_path / "bad.txt"
    applicable.write_text(f"{TITLE}\n\n{format_substitution('Article 2', '14', '<b>15')}", encoding="utf-8")
    inapplicable.write_text(f"{TITLE}\n\n{format_substitution('Article 9', '14', '15')}", encoding="utf-8")
    invocation = run_command(applicable)
    assert (invocation.exit_code, invocation.stdout) == (
        0,
        build_expected_text("appeal within 14", "appeal within <b>15") + "\n",
    )
    invocation = run_command(applicable, inapplicable, "--format", "json")
    result = json.loads(invocation.stdout)
    added = result["applied"][0]["changes"][1]
    assert (invocation.exit_code, result["text"][added["start"] : added["end"]]) == (1, "<b>15")
    assert result["unapplied"][0]["reason"] in invocation.stderr
    run_command(applicable, inapplicable, "-o", tmp_path / "redline.html")
    page = (tmp_path / "redline.html").read_text(encoding="utf-8")
    assert "&lt;b&gt;15</ins>" in page and "no such place" in page
    assert (
        run_command(applicable, "-o", applicable).exit_code
        == run_command(tmp_path / "none.txt").exit_code
        == 2
    )
