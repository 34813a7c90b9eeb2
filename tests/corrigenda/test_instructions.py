"""Less usual ways to word a correction, from reading them to applying them."""

import pytest

from smallprint import ReadError
from smallprint.corrigenda import apply, parse_text
from smallprint.corrigenda.acts import read_act_bytes, read_act_text

TITLE = "Corrigendum to Regulation (EU) 2031/44"
TEXT = """Regulation (EU) 2031/44
Article 1
It does not apply to rafts.
It does not apply to canoes.
It does not apply to punts.
Article 2
1. The fee is EUR 10, and the fine is EUR 50.
2. The operator shall keep:
(a) a log;
(b) a list;
(c) a chart."""
ACT = read_act_text(TEXT, lang="en")
BOTH = TEXT.replace("EUR 10", "EUR 20").replace("EUR 50", "EUR 60")
ROWS = [
    ("No", "Page", "Article", "For:", "Read:"),
    ("1", "3", "2(1)", "‘10’", "‘20’"),
    ("2", "3", "2", "50", "60"),
]


def parsed(text):
    return parse_text(f"{TITLE}\n\n{text}")


def marked_up(rows, row, cell):
    return "".join(f"<{row}>{''.join(f'<{cell}>{text}</{cell}>' for text in each)}</{row}>" for each in rows)


def formex(content):
    return f"<CORR><TITLE>{TITLE}</TITLE><CORRECTION>{content}</CORRECTION></CORR>"


@pytest.mark.parametrize(
    "text",
    [
        "In Article 2(1), ‘10’ is replaced by ‘20’ and ‘50’ by ‘60’.",
        "In Article 2(1), replace '10' with '20' and '50' with '60'.",
        "In Article 2(1), ‘10’ and ‘50’ are replaced by ‘20’ and ‘60’ respectively.",
        "In Article 2(1), ‘20’ replaces ‘10’ and ‘60’ replaces ‘50’.",
        "In Article 2(1), delete ‘10’ and insert ‘20’.\n\nPage 3, Article 2:\ndelete: ‘50’,\ninsert: ‘60’.",
        "\n".join(map("\t".join, ROWS)),
        "\t\r\n\r\n".join(map("\t".join, ROWS)),
        "On page 3, Article 2(1):\nFor\tRead\n10\t20\n50\t60",
    ],
)
def test_several_pairs_at_once(text):
    result = apply(ACT, parsed(text))
    assert (result.text, result.unapplied) == (BOTH, ())


def test_several_pairs_in_french():
    result = parse_text(
        "Page 3, à l’article 2, le mot «a» est remplacé par «b» et le mot «c» par «d».", lang="fr"
    )
    assert [(each.old, each.new) for each in result.corrections] == [("a", "b"), ("c", "d")]


@pytest.mark.parametrize(
    "markup",
    [
        f"<p>{TITLE}</p><table>{marked_up(ROWS, 'tr', 'td')}</table>",
        formex(f"<DESCRIPTION><TBL><CORPUS>{marked_up(ROWS, 'ROW', 'CELL')}</CORPUS></TBL></DESCRIPTION>"),
    ],
)
def test_pairs_in_columns(markup):
    result = parse_text(markup)
    assert [each.location for each in result.corrections] == ["Page 3, Article 2(1)", "Page 3, Article 2"]
    assert apply(ACT, result).text == BOTH


def test_an_insertion_between_two_words():
    result = apply(ACT, parsed("In Article 2(2), ‘always’ is inserted between ‘shall’ and ‘keep’."))
    assert result.text == TEXT.replace("shall keep", "shall always keep")


def test_listed_deletions():
    words, rows = (parsed(f"In Annex I, the {noun} ‘a’ and ‘b’ are deleted.") for noun in ("words", "rows"))
    assert [each.old for each in words.corrections] == ["a", "b"]
    assert [(each.old, each.target.places[0].steps[-1].name) for each in rows.corrections] == [
        (None, "a"),
        (None, "b"),
    ]


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("Throughout, except in Article 2:\nfor: ‘fee’,\nread: ‘toll’.", "unclear"),
        ("In Article 2, with the exception of paragraph 1, ‘fee’ is replaced by ‘toll’.", "unclear"),
        ("Throughout, ‘fee’ is replaced by ‘toll’ in the appropriate grammatical form.", "unclear"),
        ("In Article 2(1), the amount is deleted.", "unclear"),
        ("In Article 2(1), the amount is replaced by ‘EUR 5’.", "unclear"),
        ("On page 3, Article 2(1), the amount:\nread: ‘EUR 5’.", "unclear"),
        ("In Article 2(1), the reference to Article 1 is deleted.", "unclear"),
        ("The number of Article 2 is deleted.", "unclear"),
        ("‘10’ is replaced by ‘20’ and ‘50’ by ‘60’ in Article 2.", "not_understood"),
        ("Article\tFor\tRead\n2(1)\t\t20", "not_understood"),
        ("Article\tFor\tRead\n2(1)\t10", "not_understood"),
    ],
)
def test_what_would_change_the_wrong_words_changes_nothing(text, cause):
    result = apply(ACT, parsed(text))
    assert (result.text, [each.cause for each in result.unapplied]) == (TEXT, [cause])


@pytest.mark.parametrize(
    "text",
    [
        "In Article 2(2), point (b) is deleted and point (c) becomes point (b).",
        "In Article 1, the second paragraph is deleted.\n\nIn Article 2, ‘10’ is replaced by ‘20’.",
    ],
)
def test_other_corrections_show_that_a_deletion_was_made(text):
    once = apply(ACT, parsed(text))
    twice = apply(once.act, parsed(text))
    assert len(once.applied) == 2
    assert (twice.text, {each.cause for each in twice.unapplied}) == (once.text, {"already_applied"})


def test_a_deletion_given_twice_does_not_take_the_next_paragraph():
    result = apply(ACT, parsed("On page 2, in Article 1, the second paragraph is deleted.\n\n" * 2))
    assert result.text == TEXT.replace("It does not apply to canoes.\n", "")


def test_formex_notation_reads_alike_in_the_act_and_its_corrigendum():
    def text(code):
        return f'<FT TYPE="CN">{code}</FT> at a<OP.MATH TYPE="MULT"/>b<EXPONENT>2</EXPONENT>'

    article = f"<ARTICLE><TI.ART>Article 1</TI.ART><ALINEA>Code {text('02071210')}.</ALINEA></ARTICLE>"
    act = read_act_bytes(f"<ACT><ENACTING.TERMS>{article}</ENACTING.TERMS></ACT>".encode(), lang="en")
    pair = f"<OLD.CORR>‘{text('02071210')}’</OLD.CORR><NEW.CORR>‘{text('02071290')}’</NEW.CORR>"
    result = apply(act, parse_text(formex(f"<DESCRIPTION>Article 1:</DESCRIPTION>{pair}")))
    assert result.text == "Article 1\nCode 0207 12 90 at a · b^(2)."


def test_a_page_that_is_cut_short_is_refused():
    with pytest.raises(ReadError, match="cut short"):
        parse_text(f'<?xml version="1.0"?><html><body><p>{TITLE}</p><p>On page 2, Article 1 is deleted.</p>')
