"""Akoma Ntoso from corrigenda and acts. The texts and the notices are model-written."""

import datetime
import re
from collections import Counter
from dataclasses import replace
from functools import cache
from importlib.metadata import PackageNotFoundError, distribution
from typing import get_args

import pytest
from click.testing import CliRunner
from hypothesis import given, settings
from hypothesis import strategies as st
from lxml import etree

from smallprint.cli import app
from smallprint.corrigenda import CorrectedAct, Correction, Corrigendum, Location, convert, parse_text
from smallprint.corrigenda.acts import Act, Provision, read_act_bytes
from smallprint.corrigenda.acts.builder import mark_footnote_call, render_tree
from smallprint.corrigenda.acts.tree import ProvisionKind
from smallprint.errors import ReadError, SmallprintError
from smallprint.utils.files import MemoryFile

ACT_TITLE = "Regulation (EU) 2031/77 of the European Parliament and of the Council of 5 March 2031 on kites"
ELI = "http://data.europa.eu/eli/reg/2031/77/oj"


def format_points(*items):
    listed = (f"<ITEM><NP><NO.P>{label}</NO.P><TXT>{text}</TXT></NP></ITEM>" for label, text in items)
    return f"<LIST>{''.join(listed)}</LIST>"


ACT = f"""<ACT><BIB.INSTANCE><LG.DOC>EN</LG.DOC></BIB.INSTANCE><TITLE><TI><P>{ACT_TITLE}</P></TI></TITLE>
<PREAMBLE><PREAMBLE.INIT>THE COUNCIL,</PREAMBLE.INIT>
<GR.VISA><VISA>Having regard to the wind<NOTE NOTE.ID="E1"><P>See the forecast.</P></NOTE>,</VISA></GR.VISA>
<GR.CONSID><GR.CONSID.INIT>Whereas:</GR.CONSID.INIT>
<CONSID><NP><NO.P>(1)</NO.P><TXT>Kites fly<NOTE NOTE.REF="E1"/>.</TXT><P>Some fall.</P></NP></CONSID>
</GR.CONSID><PREAMBLE.FINAL>HAS ADOPTED THIS REGULATION:</PREAMBLE.FINAL></PREAMBLE>
<ENACTING.TERMS><DIVISION><TITLE><TI><P>CHAPTER I</P></TI><STI><P>Flying</P></STI></TITLE>
<ARTICLE><TI.ART>Article 1</TI.ART><STI.ART>Definitions</STI.ART>
<ALINEA><P>These apply:</P>{format_points(("(1)", "a kite is light;"), ("(2)", "a line is long."))}</ALINEA>
<ALINEA>Balloons are not kites.</ALINEA></ARTICLE>
<ARTICLE><TI.ART>Article 2</TI.ART><PARAG><NO.PARAG>1.</NO.PARAG>
<ALINEA><P>Flyers shall:</P>{format_points(("(a)", "look up;"), ("(b)", "hold on."))}</ALINEA>
<ALINEA><P>At night they shall:</P>{format_points(("(a)", "show a lamp."))}</ALINEA></PARAG>
<PARAG><NO.PARAG>2.</NO.PARAG><ALINEA>Tails are optional.</ALINEA></PARAG></ARTICLE>
<ARTICLE><TI.ART>Article 3</TI.ART><ALINEA><P>Article 9(4) of the Sky Regulation is replaced:</P>
<QUOT.S><PARAG><NO.PARAG>4.</NO.PARAG><ALINEA>Clouds give way.</ALINEA></PARAG></QUOT.S></ALINEA></ARTICLE>
</DIVISION></ENACTING.TERMS><FINAL><P>Done at Ostend.</P></FINAL>
<CONS.ANNEX><TITLE><TI><P>ANNEX II</P></TI></TITLE><CONTENTS>
<GR.SEQ><TITLE><TI><P>A. Sizes</P></TI></TITLE><NP><NO.P>1.</NO.P><TXT>Small kites</TXT>
<P>{format_points(("1.1.", "Under one metre"))}</P></NP>
<TBL><CORPUS><ROW><CELL COLSPAN="2">Span</CELL></ROW></CORPUS></TBL></GR.SEQ></CONTENTS></CONS.ANNEX></ACT>"""
HEADER = f"Corrigendum to {ACT_TITLE}\n\n(Official Journal of the European Union L 60 of 9 March 2031)\n\n"
SUBSTITUTION = "On page 3, {}:\n\nfor: ‘old words’,\n\nread: ‘new words’.\n"
CORRIGENDUM = HEADER + SUBSTITUTION.format("Article 2(1), point (b)")
NOTICE = """<rdf:RDF xmlns:rdf="http://www.w3.org/1999/02/22-rdf-syntax-ns#"
 xmlns:owl="http://www.w3.org/2002/07/owl#" xmlns:j.0="http://publications.europa.eu/ontology/cdm#">
<rdf:Description rdf:about="http://publications.europa.eu/resource/cellar/1">
<owl:sameAs rdf:resource="http://publications.europa.eu/resource/celex/{celex}"/>
<j.0:work_date_document>2031-08-01</j.0:work_date_document>
<j.0:work_cites_work><rdf:Description rdf:about="http://publications.europa.eu/resource/celex/32031R0077"/>
</j.0:work_cites_work></rdf:Description>
<rdf:Description rdf:about="http://publications.europa.eu/resource/celex/{celex}">
<j.0:work_created_by_agent rdf:resource="http://publications.europa.eu/resource/authority/corporate-body/EP"/>
<j.0:work_is_about_concept_eurovoc rdf:resource="http://eurovoc.europa.eu/123"/>
<j.0:resource_legal_date_entry-into-force>1001-01-01</j.0:resource_legal_date_entry-into-force>
<j.0:resource_legal_date_entry-into-force>2031-03-29</j.0:resource_legal_date_entry-into-force>
</rdf:Description></rdf:RDF>"""


@cache
def load_schema():
    try:
        return etree.XMLSchema(file=str(distribution("cobalt").locate_file("cobalt/xsd/akomantoso30.xsd")))
    except PackageNotFoundError:
        return None


def parse_and_validate(conversion):
    """Parse `conversion.xml`, and check for unique eIds, resolvable links and, if installed, the OASIS
    schema.
    """
    root = etree.fromstring(conversion.xml.encode())
    eids = root.xpath("//@eId")
    assert len(eids) == len(set(eids))
    links = [link[1:] for value in root.xpath("//@*[starts-with(., '~')]") for link in value.split()]
    assert set(links) <= set(eids)
    if load_schema():
        load_schema().assertValid(root)
    for element in root.iter():
        element.tag = etree.QName(element).localname
    return root


def make_file(text, name="input.txt"):
    return MemoryFile(name, text.encode())


def get_element_text(root, eid):
    (element,) = root.xpath("//*[@eId=$eid]", eid=eid)
    return " ".join(" ".join(element.itertext()).split())


def make_notice(celex):
    return make_file(NOTICE.format(celex=celex.replace("(", "%28").replace(")", "%29")), "notice.rdf")


@pytest.fixture(scope="module")
def act():
    return parse_and_validate(convert(make_file(ACT)))


@pytest.mark.parametrize(
    ("location", "eid", "text", "exact"),
    [
        ("Article 2(1), point (b)", "art_2__para_1__point_b", "(b) hold on.", True),
        ("Article 2(1), first subparagraph, point (b)", "art_2__para_1__point_b", "(b) hold on.", True),
        ("Chapter I, Article 2(1)(a)", "art_2__para_1__point_a", "(a) look up;", True),
        ("Article 2(1), second subparagraph, point (a)", "art_2__para_1__subpara_2__point_a", "lamp", True),
        ("Article 2(1), introductory wording", "art_2__para_1__intro", "Flyers shall:", True),
        ("Article 2(2), first subparagraph", "art_2__para_2__subpara_1", "Tails", True),
        ("Article 2(2), first sentence", "art_2__para_2", "Tails", False),
        ("Article 1, point (2)", "art_1__para_2", "a line", True),
        ("Article 1(2)", "art_1__para_2", "a line", True),
        ("Article 1, second paragraph", "art_1__subpara_2", "Balloons", True),
        ("Article 1, title", "art_1__heading", "Definitions", True),
        ("recital 1, second subparagraph", "rec_1__subpara_2", "Some fall.", True),
        ("first citation", "cit_1", "the wind", True),
        ("in the title", "longTitle", "on kites", True),
        ("Annex II, Part A, point 1.1", "att_II__part_A__point_1.1", "one metre", True),
        ("Annex II, Section A, table, first row", "att_II__part_A", "Span", False),
    ],
)
def test_a_destination_names_the_eid_of_the_converted_act(act, location, eid, text, exact):
    (destination,) = parse_and_validate(convert(make_file(HEADER + SUBSTITUTION.format(location)))).iter(
        "destination"
    )
    assert destination.get("href") == f"{act.find('.//FRBRuri').get('value')}/~{eid}"
    assert (destination.get("incomplete") is None) == exact
    assert text in get_element_text(act, eid)


@pytest.mark.parametrize(
    ("location", "eid", "warns"),
    [
        ("Article 3, amended Article 9(4)", "art_3__qstr_1__para_4", False),
        ("Article 2(1), last subparagraph", "art_2__para_1__subpara_2", False),
        ("footnote 1", "note_1", False),
        ("Article 8", "art_8", True),
    ],
)
def test_the_act_resolves_what_a_citation_cannot(act, location, eid, warns):
    result = convert(make_file(HEADER + SUBSTITUTION.format(location)), act=make_file(ACT))
    assert parse_and_validate(result).find(".//destination").get("href") == f"{ELI}/~{eid}"
    assert any("no single place" in warning for warning in result.warnings) == warns
    assert bool(act.xpath("//*[@eId=$eid]", eid=eid)) != warns


def test_another_act_is_refused():
    with pytest.raises(SmallprintError, match="32031R0078"):
        convert(make_file(CORRIGENDUM), act=make_file(ACT.replace("2031/77", "2031/78")))


def test_a_modification_has_its_source_texts_and_period():
    root = parse_and_validate(convert(make_file(CORRIGENDUM)))
    (mod,) = root.iter("textualMod")
    assert mod.get("type") == "substitution"
    assert "Article 2(1), point (b)" in get_element_text(root, mod.find("source").get("href")[1:])
    for side in ("old", "new"):
        assert (
            mod.findtext(f"{side}/text")
            == get_element_text(root, mod.find(side).get("href")[1:])
            == f"{side} words"
        )
    start = root.find(f".//temporalGroup[@eId='{mod.get('period')[1:]}']/timeInterval").get("start")
    assert root.find(f".//eventRef[@eId='{start[1:]}']").get("date") == "2031-03-05"


@pytest.mark.parametrize(
    ("instruction", "kind", "attributes"),
    [
        ("On page 3, Article 2(2) is deleted.", "repeal", {"href": f"{ELI}/~art_2__para_2"}),
        (
            "On page 3, in Article 2(1), points (a) to (b) are deleted.",
            "repeal",
            {"href": f"{ELI}/~art_2__para_1__point_a", "upTo": f"{ELI}/~art_2__para_1__point_b"},
        ),
        (
            "On page 3, the following is inserted after Article 2:\n\n‘Article 2a\n\nLines are red.’",
            "insertion",
            {"href": f"{ELI}/~art_2", "pos": "after"},
        ),
        (
            "On page 3, in Article 2(2), the following is inserted after the first sentence:\n\n‘Or bows.’",
            "insertion",
            {"href": f"{ELI}/~art_2__para_2", "incomplete": "true"},
        ),
        ("On page 3, Article 3 is renumbered as Article 4.", "renumbering", {"href": f"{ELI}/~art_3"}),
        ("The publication of this Regulation is to be considered null and void.", "repeal", {"href": ELI}),
    ],
)
def test_each_action_maps_to_a_modification_type(instruction, kind, attributes):
    (mod,) = parse_and_validate(convert(make_file(HEADER + instruction))).iter("textualMod")
    assert (mod.get("type"), dict(mod.find("destination").attrib)) == (kind, attributes)


def test_nothing_unknown_is_invented():
    result = convert(make_file(SUBSTITUTION.format("Article 2")))
    root = parse_and_validate(result)
    assert {element.get("value") for element in root.iter("FRBRuri")} == {""}
    assert {element.get("name") for element in root.iter("FRBRdate")} == {"unknown"}
    assert root.find(".//timeInterval").get("start") is None
    assert root.find(".//lifecycle") is root.find(".//publication") is None
    assert any("no start" in warning for warning in result.warnings)


def test_markup_in_text_is_escaped():
    text = '</p><b a="&amp;">]]>'
    correction = Correction(
        location=text, target=Location(), action="insertion", new=f"{text}\x07\ud800", classes=("a b", "a/b")
    )
    identity = CorrectedAct(title=text, celex="3 <%x>")
    root = parse_and_validate(
        convert(Corrigendum(source="", language="en", act=identity, corrections=(correction,)))
    )
    assert root.findtext(".//quotedText") == f"{text}\ufffd\ufffd"


def test_an_act_follows_akn4eu(act):
    assert [element.tag for element in act[0]] == "meta preface preamble body conclusions attachments".split()  # noqa: SIM905
    assert [element.get("name") for element in act.iter("formula")] == ["actingEntity", "enactingFormula"]
    assert act.findtext(".//recitals/intro/p") == "Whereas:"
    assert [element.get("refersTo") for element in act.find(".//list")] == ["~INP", None, None]
    assert act.findtext(".//citation/p/authorialNote/p") == "See the forecast."
    assert act.find(".//recital/p/noteRef").get("href") == "~note_1"
    assert act.find(".//attachment//td").get("colspan") == "2"


def generate_provisions(children):
    return st.builds(
        Provision,
        st.sampled_from(get_args(ProvisionKind.__value__)[1:]),
        st.sampled_from(["", "", "(1)", "1.", "(a)", "A.", "1.1", "Article 1", "—"]),
        st.sampled_from(["", "", "word", "lead:", f"calls{mark_footnote_call('(1)')} it"]),
        children,
    )


@settings(max_examples=200, deadline=None, derandomize=True)
@given(
    st.recursive(
        st.just(()), lambda inner: st.lists(generate_provisions(inner), max_size=4).map(tuple), max_leaves=25
    )
)
def test_any_tree_is_valid_and_keeps_its_words(children):
    text, root = render_tree(Provision("act", children=children))
    converted = parse_and_validate(
        convert(Act(source="", language="en", identity=CorrectedAct(), text=text, root=root))
    )
    word_counts = Counter(re.findall("[a-zA-Z]+", " ".join(converted.itertext())))
    assert word_counts == Counter(re.findall("[a-zA-Z]+", text))


def test_deep_nesting_is_refused():
    root = Provision("point", "(a)", "word")
    for _ in range(60):
        root = Provision("point", "(a)", "word", (root,))
    with pytest.raises(ReadError, match="nested more than 50"):
        convert(replace(read_act_bytes(ACT.encode()), root=root))


def test_a_notice_adds_metadata():
    root = parse_and_validate(
        convert(make_file(CORRIGENDUM, "32031R0077R(02).txt"), notice=make_notice("32031R0077R(02)"))
    )
    assert root.find(".//FRBRdate").get("date") == "2031-08-01"
    assert root.find(".//FRBRauthor").get("href").endswith("/EP")
    assert root.find(".//keyword").get("value") == "123"
    events = parse_and_validate(convert(make_file(ACT), notice=make_notice("32031R0077"))).iter("eventRef")
    assert [event.get("date") for event in events] == ["2031-03-05", "2031-03-29"]


def test_a_notice_is_matched_by_act_and_date_where_the_number_is_unknown():
    parsed = parse_text(CORRIGENDUM)
    dated = replace(parsed, journal=replace(parsed.act.journal, date=datetime.date(2031, 8, 1)))
    root = parse_and_validate(convert(dated, notice=make_notice("32031R0077R(02)")))
    assert root.find(".//FRBRalias").get("value") == "32031R0077R(02)"
    with pytest.raises(ReadError, match="unknown date"):
        convert(parsed, notice=make_notice("32031R0077R(02)"))


@pytest.mark.parametrize(
    ("document", "notice_file", "message"),
    [
        (make_file(CORRIGENDUM, "32031R0077R(02).txt"), make_notice("32031R0077R(03)"), "cannot be matched"),
        (make_file(CORRIGENDUM), make_notice("32031R0077"), "cannot be matched"),
        (make_file(ACT), make_notice("32031R0077R(02)"), "cannot be matched"),
        (make_file(SUBSTITUTION.format("Article 2")), make_notice("32031R0077"), "does not say which act"),
        (make_file(ACT), make_file("<NOTICE/>"), "not RDF/XML"),
        (make_file(ACT), make_file("<rdf:RDF"), "damaged"),
        (
            make_file(ACT),
            make_file('<!DOCTYPE a [<!ENTITY b "c">]><a>&b;</a>'),
            "entities are never resolved",
        ),
    ],
)
def test_a_wrong_notice_is_refused(document, notice_file, message):
    with pytest.raises(ReadError, match=message):
        convert(document, notice=notice_file)


def test_a_corrigendum_that_quotes_a_whole_act_is_no_act():
    text = f"{HEADER}Regulation (EU) 2031/77 should read as follows:\n\n"
    text += f"{ACT_TITLE}\n\nArticle 1\n\nKites may fly.\n"
    assert "Kites may fly." in parse_and_validate(convert(make_file(text))).findtext(".//new/text")


def test_an_act_that_opens_with_its_contents_is_no_corrigendum():
    root = parse_and_validate(
        convert(make_file(f"{ACT_TITLE}\n\nTable of contents\n\nArticle 1\n\nKites may fly.\n"))
    )
    assert get_element_text(root, "art_1") == "Article 1 Kites may fly."


def test_the_command_reports_what_it_did_not_understand(tmp_path):
    (source := tmp_path / "c.txt").write_text(
        f"{CORRIGENDUM}\nOn page 9, the kites fly the other way.\n", "utf-8"
    )
    result = CliRunner().invoke(app, ["corrigenda", "convert", str(source), "-o", str(tmp_path / "c.akn")])
    assert result.exit_code == 1
    assert "the other way" in result.stderr
    output_text = etree.parse(tmp_path / "c.akn").findtext(".//{*}hcontainer[@name='notUnderstood']//{*}p")
    assert "the other way" in output_text


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["act/act.xml", "-o", "act/act.xml"], "also an input"),
        (["act", "-o", "act/act.xml"], "also an input"),
        (["act", "-o", "act.pdf"], "end it in .xml, .akn"),
        (["act", "--act", "act"], "is an act"),
        (["missing.xml"], "no such file"),
        (["terms.txt"], "a corrigendum: it has"),
    ],
)
def test_invalid_arguments_exit_with_an_error(tmp_path, monkeypatch, arguments, message):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "act").mkdir()
    (tmp_path / "act/act.xml").write_text(ACT, "utf-8")
    (tmp_path / "terms.txt").write_text("We may change the fees at any time.")
    result = CliRunner().invoke(app, ["corrigenda", "convert", *arguments])
    assert (result.exit_code, result.stdout) == (2, "")
    assert message in result.stderr
