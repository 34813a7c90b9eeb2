"""`apply` never changes text other than the text that a corrigendum cites."""

import io
import json

import pytest

from smallprint.corrigenda import apply, parse_text
from smallprint.corrigenda.acts import read_act_bytes, read_act_text
from smallprint.reports import Format
from smallprint.reports.corrigenda.application import iter_application_messages
from smallprint.reports.registry import write_report

ACT_TITLE = "Commission Regulation (EU) 2033/8 of 2 May 2033 on the sale and hire of canoes"
TITLE = f"Corrigendum to {ACT_TITLE}"
ARTICLES = """Article 1
A canoe shall float for two hours.
A paddle shall be supplied.
A <b>whistle</b> may be supplied.
Article 2
This Regulation shall apply from 1 July 2033."""
ACT = read_act_text(f"{ACT_TITLE}\n{ARTICLES}")
DELETION = "On page 2, in Article 1, the third paragraph is deleted."


def parse_dated(date, instruction):
    return parse_text(f"{date} EN Official Journal of the European Union L 60/9\n\n{TITLE}\n\n{instruction}")


@pytest.mark.parametrize("separator", ["\n", " "])
@pytest.mark.parametrize(
    "location", ["On page 2, Article {}:", "1. On page 2, Article {}:", "Article {}:", "in Article {}:"]
)
def test_a_location_directly_after_the_title_is_parsed(separator, location):
    for article, applied_count in ((1, 1), (2, 0)):
        text = f"{TITLE}{separator}{location.format(article)}\nfor: ‘two hours’,\nread: ‘six hours’."
        corrigendum = parse_text(text)
        assert (corrigendum.title, len(apply(ACT, corrigendum).applied)) == (TITLE, applied_count)


def test_an_unparsed_provision_number_is_not_ignored():
    result = apply(
        ACT, parse_dated("3.6.2033", "On page 2, Artcle 2:\nfor: ‘two hours’,\nread: ‘six hours’.")
    )
    assert (result.text, result.unapplied[0].cause) == (ACT.text, "unclear")


@pytest.mark.parametrize(
    "closing",
    [
        "This Regulation shall be binding in its entirety.\nDone at Brussels, 2 May 2033.",
        "Le présent règlement est obligatoire dans tous ses éléments.\nFait à Bruxelles, le 2 mai 2033.",
        "Diese Verordnung ist in allen ihren Teilen verbindlich.\nBrüssel, den 2. Mai 2033",
        "Il presente regolamento è obbligatorio in tutti i suoi elementi.",
        "El presente Reglamento será obligatorio en todos sus elementos.\nHecho en Bruselas.",
        "Niniejsze rozporządzenie wiąże w całości.\nSporządzono w Brukseli dnia 2 maja 2033 r.",
        "Brüssel, den 2. Mai 2033\nFür die Kommission\nDie Präsidentin",
        "For the Commission\nThe President",
    ],
)
def test_closing_formulas_are_not_part_of_the_last_article(closing):
    act = read_act_text(f"{ACT.text}\n{closing}", lang="en")
    replacement = (
        "Article 2 is replaced by the following:\n‘Article 2\nThis Regulation shall apply from 9 July 2033.’"
    )
    assert apply(act, parse_dated("3.6.2033", replacement)).text == act.text.replace("1 July", "9 July")
    assert apply(act, parse_dated("3.6.2033", "Article 2 is deleted.")).text.endswith(f"supplied.\n{closing}")


def test_a_replacement_that_repeats_the_binding_formula_does_not_duplicate_it():
    formula = "This Regulation shall be binding in its entirety."
    act = read_act_text(f"{ACT.text}\n{formula}\nDone at Brussels, 2 May 2033.")
    new_text = f"‘Article 2\n\nThis Regulation shall apply from 9 July 2033.\n\n{formula}’"
    result = apply(act, parse_dated("3.6.2033", f"Article 2 is replaced by the following:\n\n{new_text}"))
    assert result.text == act.text.replace("1 July", "9 July")


def test_an_unquoted_deletion_is_marked_unverified_in_every_format():
    result = apply(ACT, parse_dated("3.6.2033", DELETION))
    assert any(
        "Unverified" in line and "A <b>whistle</b> may" in line for line in iter_application_messages(result)
    )
    write_report(result, Format.json, json_output := io.StringIO())
    assert json.loads(json_output.getvalue())["applied"][0]["unverified"] is True
    write_report(result, Format.html, html_output := io.StringIO())
    assert "Unverified deletions" in html_output.getvalue() and "<b>whistle" not in html_output.getvalue()
    quoted = apply(ACT, parse_dated("3.6.2033", "In Article 1, the words ‘for two hours’ are deleted."))
    assert quoted.applied[0].unverified_deletion is None


CONSOLIDATED_FORMEX = f"""<?xml version="1.0"?><CONS.ACT><CONS.DOC><FAM.COMP><GR.CORRIG>
<CORRIG RELEVANT="YES"><BIB.DATA>
<BIB.INSTANCE.CONS><DATE ISO="20330603">20330603</DATE></BIB.INSTANCE.CONS></BIB.DATA>
</CORRIG></GR.CORRIG></FAM.COMP><TITLE><TI><P>{ACT_TITLE}</P></TI></TITLE><ENACTING.TERMS><ARTICLE>
<TI.ART>Article 1</TI.ART>{"<ALINEA>A canoe shall float on the water.</ALINEA>" * 3}</ARTICLE>
</ENACTING.TERMS></CONS.DOC></CONS.ACT>"""
CONSOLIDATED_TEXT = f"{ACT_TITLE}\nCorrected by:\n►C1 Corrigendum, OJ L 60, 3.6.2033, p. 9\n{ARTICLES}"


@pytest.mark.parametrize(("name", "text"), [("a.xml", CONSOLIDATED_FORMEX), ("a.txt", CONSOLIDATED_TEXT)])
def test_a_corrigendum_that_the_act_lists_is_refused(name, text):
    act = read_act_bytes(text.encode(), source=name)
    result = apply(act, parse_dated("3.6.2033", DELETION))
    assert (result.text, result.unapplied[0].cause) == (act.text, "already_applied")
    assert apply(act, parse_dated("4.8.2033", DELETION)).applied


def test_corrigenda_are_applied_in_date_order():
    instruction = "Article 1:\nfor: ‘two hours’,\nread: ‘{} hours’."
    older, newer = (
        parse_dated(date, instruction.format(number))
        for date, number in (("3.6.2033", "six"), ("1.2.2034", "ten"))
    )
    result = apply(ACT, newer, older)
    assert (result.text, result.warnings) == (ACT.text.replace("two", "ten"), ())
    undated = parse_text(f"{TITLE}\n\n{DELETION}")
    result = apply(ACT, newer, undated, older)
    assert result.corrigenda == (older, undated, newer) and "no date" in result.warnings[0]


def test_an_ordinal_before_its_own_noun_does_not_cite_a_second_provision():
    act = read_act_text(
        "Artículo 1\nEl vendedor dará:\n— un remo,\n— un chaleco rojo.\nEl club dará:\n— un casco rojo.",
        lang="es",
    )
    text = "Artículo 1, párrafo primero, segundo guion:\ndonde dice: «rojo»,\ndebe decir: «azul»."
    assert apply(act, parse_text(text)).text == act.text.replace("chaleco rojo", "chaleco azul")


@pytest.mark.parametrize(
    "markup",
    [
        '<html><p class="ti-art">Article 1</p><p>At most 10<span class="oj-super">-12</span> g.</p></html>',
        '<ACT><ARTICLE><ALINEA>At most 10<HT TYPE="SUP">-12</HT> g.</ALINEA></ARTICLE></ACT>',
    ],
)
def test_an_exponent_is_not_joined_to_its_base(markup):
    assert "At most 10⁻¹² g." in read_act_bytes(markup.encode(), lang="en").text
