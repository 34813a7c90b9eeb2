import datetime
import io
import zipfile
from pathlib import Path

import pytest

from smallprint.corrigenda import read_act
from smallprint.corrigenda.acts import locate_place, read_act_bytes, read_act_text
from smallprint.corrigenda.locations import parse_location
from smallprint.errors import ReadError

FIXTURE_DIRECTORY = Path(__file__).parents[1] / "acts"
FORMEX, XHTML = read_act(FIXTURE_DIRECTORY), read_act(FIXTURE_DIRECTORY / "act.xhtml")
PAGE = (FIXTURE_DIRECTORY / "act.xhtml").read_text(encoding="utf-8")


def describe_tree(act):
    return [(node.kind, node.label, node.text, node.calls, len(node.children)) for node in act.root.walk()]


def build_zip():
    data = io.BytesIO()
    with zipfile.ZipFile(data, "w") as archive:
        for file in FIXTURE_DIRECTORY.glob("*.xml"):
            archive.write(file, file.name)
    return data.getvalue()


@pytest.mark.parametrize(
    "data",
    [PAGE.encode(), PAGE.replace('"oj-', '"').encode(), PAGE.encode("utf-16"), build_zip()],
    ids=["new markup", "old markup", "utf-16", "zip"],
)
def test_every_format_gives_the_same_act(data):
    act = read_act_bytes(data)
    assert (act.text, describe_tree(act)) == (FORMEX.text, describe_tree(FORMEX))
    identity = act.identity
    assert (act.language, identity.celex, identity.date) == ("en", "32031R0017", datetime.date(2031, 1, 6))
    assert (identity.journal.number, identity.journal.page) == ("12", 4)


def test_offsets_match_each_provisions_text():
    for node in FORMEX.root.walk():
        assert FORMEX.get_text(node).startswith(node.label)
        assert FORMEX.text[node.text_start : node.text_start + len(node.text)] == node.text
    assert "\n2. A permit shall state:\n(a) the name of the flyer;\n" in FORMEX.text
    assert FORMEX.text.endswith("\nBox | 1 | 3\nDelta | 3 | 3")


def test_a_call_resolves_to_its_footnote():
    recital = next(node for node in FORMEX.root.walk() if node.kind == "recital" and node.calls)
    assert FORMEX.find_footnote(recital, recital.calls[0]).text == "OJ C 2, 3.1.2030, p. 2."


@pytest.mark.parametrize("act", [FORMEX, XHTML, read_act_text(FORMEX.text)], ids=["formex", "xhtml", "text"])
@pytest.mark.parametrize(
    ("location", "expected_texts"),
    [
        ("the title", ["COMMISSION REGULATION (EU) 2031/17 of 6 January 2031 on kites"]),
        ("first citation", ["Having regard to the Treaty,"]),
        ("recital 1, second sentence", ["Kites also fall."]),
        ("Article 1(1), last subparagraph", ["The flyer’s permit shall bear the word ‘kite’ in red."]),
        ("Article 1(2), introductory wording", ["A permit shall state:"]),
        ("Article 1(2)(b), second indent", ["— its span;"]),
        ("Article 1, point (a)", ["(a) the name of the flyer;"]),
        ("Article 2, second paragraph", ["The board shall decide within 30 days."]),
        ("Chapter 2, heading", ["CHAPTER II\nFinal provisions"]),
        ("Article 3, amending Article 2(1) of the Wind Directive", ["1. Wind is free within 14 days.’."]),
        ("footnote 2, first line", ["(2) OJ C 2, 3.1.2030, p. 2.", "(1) OJ L 1, 2.1.2030, p. 1."]),
        ("Article 2, third paragraph", []),
        ("Article 1(3)", []),
        ("Annex II", []),
    ],
)
def test_locate_place_returns_the_cited_spans(act, location, expected_texts):
    (place,) = parse_location(location, "en").places
    assert [act.text[span.start : span.end] for span in locate_place(act, place)] == expected_texts


def test_a_quotation_whose_closing_mark_is_lost_ends_with_its_article():
    act = read_act_text("Article 1\nThis is added:\n‘4. Wind (*).\nArticle 2\nKites are ‘toys’.")
    assert [node.label for node in act.root.children[0].children] == ["Article 1", "Article 2"]


def test_unknown_elements_keep_their_text():
    act = read_act_bytes(b"<ACT><ENACTING.TERMS><NOVEL>One <X>two</X></NOVEL> three</ENACTING.TERMS></ACT>")
    assert act.text == "One two three"


def test_missing_annex_files_give_a_warning():
    assert "Annexes are separate" in read_act(FIXTURE_DIRECTORY / "act.xml").warnings[0]
    assert not FORMEX.warnings


@pytest.mark.parametrize(
    ("data", "message"),
    [
        (b"", "empty"),
        (b"<CORR><P>For this read that.</P></CORR>", "holds no act"),
        (b"<ACT><P>Cut", "damaged"),
        (b'<!DOCTYPE ACT [<!ENTITY e "text">]><ACT>&e;</ACT>', "never resolved"),
        (PAGE.encode()[:2000], "cut short"),
        (b"<ACT>" + b"<TBL>" * 200 + b"x" + b"</TBL>" * 200 + b"</ACT>", "nested"),
        (b'<p class="doc-ti">x</p>' + b"<div>" * 3000 + b"y", "nested"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_invalid_files_raise_read_error(data, message):
    with pytest.raises(ReadError, match=message):
        read_act_bytes(data)
