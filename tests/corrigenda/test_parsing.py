# ruff: noqa: E501
# A case is easier to read on one line.
import re
import textwrap

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from smallprint import ReadError, SmallprintError
from smallprint.corrigenda import Correction, Location, Place, Step, parse_text
from smallprint.corrigenda.locations import format_location, parse_location
from smallprint.corrigenda.parsing.metadata import parse_act_title
from smallprint.corrigenda.parsing.writer import write_corrigendum
from smallprint.lang.corrigenda import GRAMMAR_LANGUAGES, load_grammar

TITLES = {
    "en": "Corrigendum to Regulation (EU) 2031/7",
    "fr": "Rectificatif au règlement (UE) 2031/7",
    "de": "Berichtigung der Verordnung (EU) 2031/7",
    "it": "Rettifica del regolamento (UE) 2031/7",
    "pl": "Sprostowanie do rozporządzenia (UE) 2031/7",
    "es": "Corrección de errores del Reglamento (UE) 2031/7",
}
PAIR = "On page 4, Article 3:|for: ‘a’,|read: ‘b’."


def parsed(text, language="en"):
    return parse_text(f"{TITLES[language]}|{text}".replace("|", "\n\n"))


def brief(result):
    """Each correction's place in English, action, old and new text."""
    return [
        (format_location(Location(c.target.places), "en"), c.action[:3], c.old, c.new)
        for c in result.corrections
    ]


AB = [("Article 3", "sub", "a", "b")]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        (PAIR, AB),
        ("On page 4, Article 3|for ‘a’|read ‘b’", AB),
        ("1.|On page 4, Article 3:|for|:|‘|a|’|,read|:|‘b’|.", AB),
        ("On page 4, in Article 3, for ‘a’, read ‘b’.", AB),
        ("Page 4, Article 3:|For: \"a\",|Read: \"b\".", AB),
        ("On page 4, Article 3:|for: a,|read: b.", AB),
        ("On page 4, Article 3:|for: ‘a’,|substitute: ‘b’.", AB),
        ("On page 4, Article 3, the words ‘a’ are replaced by the words ‘b’.", AB),
        ("In Article 3, replace ‘a’ with ‘b’.", AB),
        ("On page 4, Article 3:|replace: ‘a’|by: ‘b’.", AB),
        ("Article 3 is to be corrected as follows:|for: ‘a’,|read: ‘b’.", AB),
        (f"{PAIR}|for: ‘c’,|read: ‘d’.", [*AB, ("Article 3", "sub", "c", "d")]),
        (f"{PAIR}|paragraph 2:|for: ‘c’,|read: ‘d’.", [*AB, ("Article 3(2)", "sub", "c", "d")]),
        ("Article 3: for: ‘a’, read: ‘b’; in paragraph 2: for: ‘c’, read: ‘d’.", [*AB, ("Article 3(2)", "sub", "c", "d")]),
        ("Article 3:|for: '... States' laws',|read: '... a State's laws'.", [("Article 3", "sub", "... States' laws", "... a State's laws")]),
        ("Article 3:|for: ‘‘x’ means a’,|read: ‘‘x’ means b’.", [("Article 3", "sub", "‘x’ means a", "‘x’ means b")]),
        ("Article 3:|for: ‘a’|…|‘b|c’,|read: ‘d’|…|‘e’.", [("Article 3", "sub", "a\n…\nb\nc", "d\n…\ne")]),
        ("Article 3:|for:|‘(c)|provided|for:|(i) a’,|read:|‘provided|for:|(i) b’.", [("Article 3", "sub", "(c) provided\nfor:\n(i) a", "provided\nfor:\n(i) b")]),
        ("Article 3:|for: ‘a’,|read: ‘b|Throughout the year, costs shall be included.|c’.", [("Article 3", "sub", "a", "b\nThroughout the year, costs shall be included.\nc")]),
        (
            "Article 1:|for: ‘a’,|read: ‘(2) Article 5 is replaced by:|‘The States’ laws apply.’;|(3) Article 6 is deleted.’.|Article 2 is deleted.",
            [("Article 1", "sub", "a", "(2) Article 5 is replaced by:\n‘The States’ laws apply.’;\n(3) Article 6 is deleted."), ("Article 2", "rep", None, None)],
        ),
        ("(1) On page 4, Article 3:|for: ‘a (2)’,|read: ‘b (2)’.|(2) On page 5, Article 4 is deleted.", [("Article 3", "sub", "a (2)", "b (2)"), ("Article 4", "rep", None, None)]),
        (
            "On page 4:|(a) Article 3:|for: ‘a’,|read: ‘b’;|(b) Article 4:|(i) paragraph 1 is deleted;|(ii) paragraph 2 is deleted;|(c) Article 5 is deleted.",
            [*AB, ("Article 4(1)", "rep", None, None), ("Article 4(2)", "rep", None, None), ("Article 5", "rep", None, None)],
        ),
        ("On page 4, Article 3 should read as follows:|‘x|y’.", [("Article 3", "sub", None, "x\ny")]),
        ("On page 4, the title should read: ‘x’.", [("Heading", "sub", None, "x")]),
        ("On page 4, the Annex should read as follows:|ANNEX|1. Annex I is deleted.|On page 9, recital 2 is deleted.", [("Annex", "sub", None, "ANNEX\n1. Annex I is deleted."), ("Recital 2", "rep", None, None)]),
        ("Regulation (EU) 2031/7 should read as follows:|REGULATION|Annex I is deleted.", [("The act", "sub", None, "REGULATION\nAnnex I is deleted.")]),
        ("Article 3, the following paragraph is added:|‘3. x’.", [("Article 3", "ins", None, "3. x")]),
        ("After Article 3, the following Article 3a is inserted:|‘x’", [("After Article 3", "ins", None, "x")]),
        ("In Article 3, ‘x’ is inserted after ‘y’.", [("Article 3, after the words ‘y’", "ins", None, "x")]),
        ("Annex I:|after the entry:|‘y’,|the following entry is inserted:‘x’.", [("Annex I, after entry ‘y’", "ins", None, "x")]),
        ("Article 3:|delete: ‘x’", [("Article 3", "rep", "x", None)]),
        ("In the table, the row for ‘Ruritania’ is deleted.", [("Table, row ‘Ruritania’", "rep", None, None)]),
        ("In Article 3, paragraph 3 is deleted and paragraph 4 becomes paragraph 3.", [("Article 3(3)", "rep", None, None), ("Article 3(4)", "ren", None, None)]),
        ("The publication of Decision 2031/7/EU amending Annex I should be considered null and void.", [("The act", "ann", None, None)]),
    ],
)  # fmt: skip
def test_english_forms(text, expected):
    result = parsed(text)
    assert (brief(result), result.not_understood) == (expected, ())


FORMS = {
    "fr": (
        "Page 4, à l’article 3:|au lieu de :|« a »|lire :|« b ».",
        "Page 4, à l’article 3, il y a lieu de lire «b» au lieu de «a».",
        "Page 4, à l’article 3, l’alinéa suivant est ajouté:|«x»",
        "Page 4, l’article 3 est supprimé.",
        "Page 4, l’article 3 devient l’article 2.",
        "La publication du règlement (UE) 2031/7 est à considérer comme nulle et non avenue.",
    ),
    "de": (
        "Seite 4, Artikel 3:|Anstatt:|„a“|muss es heißen:|„b“",
        "Auf Seite 4 wird in Artikel 3 das Wort „a“ durch das Wort „b“ ersetzt.",
        "Auf Seite 4 wird in Artikel 3 folgender Absatz eingefügt:|„x“",
        "Seite 4, Artikel 3 wird gestrichen.",
        "Seite 4, Artikel 3 wird zu Artikel 2.",
        "Die Veröffentlichung der Verordnung (EU) 2031/7 ist als null und nichtig anzusehen.",
    ),
    "it": (
        "Pagina 4, articolo 3,|anziché:|«a»,|leggasi:|«b».",
        "A pagina 4, articolo 3, il termine «a» è sostituito dal termine «b».",
        "A pagina 4, all’articolo 3 è aggiunto il comma seguente:|«x»",
        "A pagina 4, l’articolo 3 è soppresso.",
        "A pagina 4, l’articolo 3 diventa articolo 2.",
        "La pubblicazione del regolamento (UE) 2031/7 deve considerarsi nulla e non avvenuta.",
    ),
    "pl": (
        "Strona 4, art. 3:|zamiast:|„a”,|powinno być:|„b”.",
        "Strona 4, w art. 3 wyrazy „a” zastępuje się wyrazami „b”.",
        "Strona 4, w art. 3 dodaje się akapit w brzmieniu:|„x”",
        "Strona 4, skreśla się art. 3.",
        "Strona 4, art. 3 otrzymuje numer 2.",
        "Publikację rozporządzenia (UE) 2031/7 należy uznać za nieważną.",
    ),
    "es": (
        "En la página 4, en el artículo 3:|donde dice:|«a»,|debe decir:|«b».",
        "En la página 4, en el artículo 3, el término «a» se sustituye por «b».",
        "En la página 4, en el artículo 3, se añade el párrafo siguiente:|«x»",
        "En la página 4, se suprime el artículo 3.",
        "En la página 4, el artículo 3 pasa a ser el artículo 2.",
        "La publicación del Reglamento (UE) 2031/7 debe considerarse nula y sin efecto.",
    ),
}


@pytest.mark.parametrize("language", FORMS)
def test_other_languages(language):
    result = parsed("|".join(FORMS[language]), language)
    others = [
        ("Article 3", "ins", None, "x"),
        ("Article 3", "rep", None, None),
        ("Article 3", "ren", None, None),
    ]
    assert brief(result) == [*AB, *AB, *others, ("The act", "ann", None, None)]
    assert (result.language, result.act.celex, result.not_understood) == (language, "32031R0007", ())
    assert result.corrections[4].numbers == ("2",)


@pytest.mark.parametrize(
    "text",
    [
        "On page 2, the columns are swapped.",
        "On page 2, Article 1 is not deleted.",
        "On page 2, Article 1:|for: ‘x’,",
        "On page 2, Annex I is replaced by the following:",
        "On page 2, the map is redrawn as shown:|[image]",
        "On page 2, ‘x’ is replaced by a smaller sign.",
        "On page 2, the following is deleted.",
        "The colours of the flag are inverted.",
    ],
)
@pytest.mark.parametrize("order", ["{0}|{1}", "{1}|{0}"])
def test_what_is_not_understood_is_reported_and_spoils_nothing(text, order):
    result = parsed(order.format(text, PAIR))
    assert brief(result) == AB
    assert " ".join(result.not_understood).split() == text.replace("|", " ").split()


def test_a_closing_mark_stranded_in_a_footnote():
    result = parsed("Article 3:|for: ‘a rule (2)|read: ‘the rule (2)|(2) Old note.’,|(2) New note.’.")
    assert brief(result) == [("Article 3", "sub", "a rule (2)", "the rule (2)")]
    assert (result.corrections[0].notes, result.warnings) == (("(2) New note.",), ())


def test_decomposed_accents():
    result = parse_text("Rectificatif au re\u0300glement (UE) 2031/7\n\nL’article 3 est supprime\u0301.")
    assert (result.act.celex, brief(result)) == ("32031R0007", [("Article 3", "rep", None, None)])


def test_doubts_are_warned_of():
    assert "no closing quotation mark" in parsed("Article 3:|for: ‘a’,|read: ‘b").warnings[0]
    assert "same old and new" in parsed("Article 3:|for: ‘a’,|read: ‘a’.").warnings[0]
    assert "no title" in parse_text(PAIR.replace("|", "\n")).warnings[0]


def test_a_second_corrigendum_is_not_taken_for_the_first():
    second = "Corrigendum to Directive 2031/9/EU|(Official Journal L 2 of 3 May 2031)|Article 8 is deleted."
    result = parsed(f"{PAIR}|{second}")
    assert (brief(result), result.not_understood) == (AB, (second.replace("|", "\n"),))


def test_other_texts_are_refused():
    with pytest.raises(ReadError, match="not a corrigendum"):
        parse_text("We may end this contract. Article 3 is deleted.\n\nFees are final.")
    with pytest.raises(SmallprintError, match="not in 'nl'"):
        parse_text("Rectificatie van de verordening. Op bladzijde vier moet het woord worden vervangen. " * 2)


def test_smallest_changes():
    correction = parsed(
        "Article 3:|for: ‘within 14 days, by post’,|read: ‘within 30 working days by post’."
    ).corrections[0]
    assert [(change.old, change.new) for change in correction.changes] == [("14", "30 working"), (",", "")]
    assert correction.changes[0].new_span == (7, 17)


@pytest.mark.parametrize(
    ("title", "celex", "eli"),
    [
        ("Council Regulation (EEC) No 12/93 of 4 May 1993 on figs", "31993R0012", "reg/1993/12"),
        ("Regulation (EC) No 2004/2003 of 4 November 2003", "32003R2004", "reg/2003/2004"),
        (
            "Commission Implementing Regulation (EU) 2015/1998 of 5 May 2015",
            "32015R1998",
            "reg_impl/2015/1998",
        ),
        ("Council Directive 93/14/EEC amending Regulation (EEC) No 1/90", "31993L0014", "dir/1993/14"),
        ("Decision No 13/2013/EU of 1 May 2013", "32013D0013", "dec/2013/13"),
        ("Decision of the EEA Joint Committee No 17/2004", "22004D0017", None),
        ("Decision No 1/2010 of the Fig Committee", None, None),
        ("Decision of 2 May 2007 amending Decision 2005/4/EC", None, None),
    ],
)
def test_identifiers(title, celex, eli):
    act = parse_act_title(title, load_grammar("en"))
    assert (act.celex, act.eli) == (celex, eli and f"http://data.europa.eu/eli/{eli}/oj")


LONG = """Corrigendum to Council Regulation (EU) 2031/7 of 3 January 2031 on the weighing, grading and packing of figs
(Official Journal of the European Union L 5 of 9 January 2031)
1. On page 4, Article 3(1), second subparagraph:
for:
‘The Member States’ authorities shall weigh every crate of figs that leaves a packing station, and note:
(a) its weight;’,
read:
‘The Member States’ authorities shall weigh one crate in ten of figs that leaves a packing station, and note:
(a) its net weight;’.
2. On page 5, in Article 8, the words “and shall be sealed with red wax before they leave” are deleted."""


@pytest.mark.parametrize("width", [50, 72, 80, 500])
@pytest.mark.parametrize("marks", [{}, str.maketrans("‘’“”", "''\"\"")])
def test_pasted_text_reads_like_clean_text(width, marks):
    rows = [row for line in LONG.translate(marks).split("\n") for row in textwrap.wrap(line, width)]
    rows.insert(-4, "7.3.2031 EN Official Journal of the European Union L 60/13")
    result, clean = parse_text("\r\n".join(rows)), parse_text(LONG.translate(marks).replace("\n", "\n\n"))
    assert (result.corrections, result.act, result.not_understood) == (clean.corrections, clean.act, ())
    assert (len(result.corrections), str(result.journal)) == (2, "OJ L 60, 7.3.2031, p. 13")


PIECES = [
    *"‘’«»„“”'\"\n\t :,.(",
    "for:",
    "read:",
    "lire:",
    "On page 3:",
    "(1)",
    "is deleted.",
    "a",
    "\u00a0",
    "\u2028",
    "EN",
]
TEXTS = st.lists(st.sampled_from(PIECES), min_size=1, max_size=12).map("".join)
FIFTH = Location((Place((Step("article", "5"), Step("paragraph", "2"))),))


@settings(max_examples=200, derandomize=True, deadline=None)
@given(
    st.lists(st.tuples(st.integers(0, 4), TEXTS, TEXTS), min_size=1, max_size=3),
    st.sampled_from(GRAMMAR_LANGUAGES),
)
def test_what_is_written_reads_back_exactly(drawn, language):
    expected = [
        [
            ("substitution", a, b),
            ("substitution", None, b),
            ("insertion", None, b),
            ("repeal", a, None),
            ("repeal", None, None),
        ][form]
        for form, a, b in drawn
    ]
    corrections = [
        Correction(location="", target=FIFTH, action=action, old=a, new=b) for action, a, b in expected
    ]
    result = parse_text(write_corrigendum("Regulation (EU) 2031/7", corrections, language))
    assert [(c.action, c.old, c.new) for c in result.corrections] == expected
    assert ({c.target for c in result.corrections}, result.not_understood) == ({FIFTH}, ())


SCRAPS = [
    *PIECES,
    "\n\n",
    "\n\n",
    "Article 3",
    "is replaced by",
    "insert",
    "and",
    "after",
    "becomes",
    "1.",
    "—",
    "null and void",
    "«0»",
]


@settings(max_examples=300, derandomize=True, deadline=None)
@given(st.lists(st.sampled_from(SCRAPS), max_size=10), st.lists(st.sampled_from(SCRAPS), max_size=10))
def test_no_word_is_dropped(before, after):
    result = parse_text(" ".join([TITLES["en"] + "\n\nArticle 1 is deleted.\n\n", *before, "quince", *after]))
    assert re.search("quince", repr(result))


def test_an_order_is_never_taken_for_a_location_or_a_footnote():
    result = parsed("Article 3, ‘quince’ should read ‘b’; in paragraph 2:|for: ‘c’,|read: ‘d’.")
    assert "quince" in result.corrections[0].target.unread
    result = parsed("(1) Article 3:|for: ‘a (2)’,|read: ‘b (2)’.|(2) Article 4 is deleted.")
    assert [correction.action for correction in result.corrections] == ["substitution", "repeal"]


@pytest.mark.parametrize(
    ("text", "location", "place"),
    [
        ("Page 4, Article 3, point 2(b)|In Article 3, point 2(b) is deleted.", "Page 4, Article 3, point 2(b)", "Article 3, point 2(b)"),
        ("Page 4, Article 3, point (b):|Point (b) is deleted.", "Page 4, Article 3, point (b)", "Article 3, point (b)"),
        ("Page 4, Article 3, point 2:|In Article 3, point 2(b) is deleted.", "Page 4, Article 3, point 2, In Article 3, point 2(b)", "Article 3, point 2(b)"),
        ("Page 4, Article 1, amending Article 8, points (a) and (c)|In Article 1, amending Article 8, points (a) and (c) are deleted.", "Page 4, Article 1, amending Article 8, points (a) and (c)", "Article 1, amending Article 8, points (a) and (c)"),
        ("Page 4, Article 1, amending Article 8:|In Article 1, amending Article 8, point (a) is deleted.", "Page 4, Article 1, amending Article 8, In Article 1, amending Article 8, point (a)", "Article 1, amending Article 8, point (a)"),
        ("On page 4, ‘a’ is replaced by ‘b’ in Article 3.", "On page 4, in Article 3", "Article 3"),
        ("On page 4, insert the following after Article 3:|‘x’.", "On page 4, after Article 3", "after Article 3"),
        ("In Article 3, ‘x’ is inserted after ‘y’.", "In Article 3, after ‘y’", "Article 3, after the words ‘y’"),
    ],
)  # fmt: skip
def test_a_location_is_given_whole_and_once(text, location, place):
    result = parsed(text)
    (correction,) = result.corrections
    assert (correction.location, result.not_understood) == (location, ())
    assert correction.target.places == parse_location(place, "en").places


def test_a_restated_location_that_leads_to_nothing_is_reported():
    assert parsed("Page 4, Article 3:|Article 3:").not_understood == ("Page 4, Article 3:\nArticle 3:",)


@pytest.mark.parametrize(
    ("language", "text", "manner"),
    [
        ("en", "The word ‘fig’ is replaced by ‘plum’ throughout the text, {}.", "with the necessary grammatical changes"),
        ("fr", "Dans tout le texte, le mot «fig» est remplacé par «plum», {}.", "sous la forme grammaticale appropriée"),
    ],
)  # fmt: skip
def test_a_replacement_in_all_grammatical_forms(language, text, manner):
    (correction,) = parsed(text.format(manner), language).corrections
    assert (correction.old, correction.new) == ("fig", "plum")
    assert correction.target == Location(everywhere=True, unread=manner)


@pytest.mark.parametrize(
    ("annexes", "kept"),
    [
        ("‘ANNEX I|Figs|‘ANNEX II|Plums|’", "ANNEX I|Figs|ANNEX II|Plums"),
        ("ANNEX|‘ANNEX II|Plums’", "ANNEX|‘ANNEX II|Plums’"),
        ("This is added:|‘ANNEX II|Plums’", "This is added:|‘ANNEX II|Plums’"),
    ],
)
def test_a_republished_act_loses_the_marks_around_its_own_annexes(annexes, kept):
    result = parsed(f"Regulation (EU) 2031/7 should read as follows:|REGULATION|It covers ‘figs’.|{annexes}")
    assert result.corrections[0].new.replace("\n", "|") == f"REGULATION|It covers ‘figs’.|{kept}"


def test_a_remark_on_the_version_cited_is_shown_but_is_no_instruction():
    remarks = ("(Republished in OJ L 9 of 2 May 2031)", "Page references are to the republished version.")
    result = parsed("|".join(("(OJ L 5 of 9 January 2031)", *remarks, PAIR)))
    assert (brief(result), result.not_understood, result.warnings) == (AB, (), remarks)


@pytest.mark.parametrize(
    "cue", ["Contents", "Page 1 of 2", "For: customers", "Fees (*) apply.\n\n(*) With tax."]
)
def test_terms_with_a_word_of_a_corrigendum_are_refused(cue):
    with pytest.raises(ReadError, match="not a corrigendum"):
        parse_text(f"{cue}\n\nWe pay nothing if your flight is cancelled.\n\nFees are final.")
