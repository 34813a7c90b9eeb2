# ruff: noqa: E501
# A case is easier to read on one line.
import io
import json
import zipfile

import pytest
from click.testing import CliRunner
from reportlab.pdfgen.canvas import Canvas

from smallprint import NoTextError, ReadError
from smallprint.cli import app
from smallprint.corrigenda import formex, parse_bytes, parse_text

TITLE = "Corrigendum to Regulation (EU) 2031/7 of 3 January 2031 on figs"
JOURNAL = "(Official Journal of the European Union L 5 of 9 January 2031)"
OPEN, CLOSE = '<QUOT.START CODE="2018"/>', '<QUOT.END CODE="2019"/>'


def corr(*corrections):
    return f"""<?xml version="1.0" encoding="UTF-8"?>
    <CORR><BIB.INSTANCE><DOCUMENT.REF><COLL>L</COLL><NO.OJ>060</NO.OJ></DOCUMENT.REF><DATE ISO="20310307"/>
    <LG.DOC>EN</LG.DOC><PAGE.FIRST>13</PAGE.FIRST></BIB.INSTANCE><TITLE><TI><P>{TITLE}</P><P>{JOURNAL}</P></TI></TITLE>
    <CONTENTS.CORR>{"".join(corrections)}</CONTENTS.CORR></CORR>"""


def correction(description, old=None, new=None):
    parts = (f"<{tag}>{text}</{tag}>" for tag, text in (("OLD.CORR", old), ("NEW.CORR", new)) if text)
    return f"<CORRECTION><DESCRIPTION>{description}</DESCRIPTION>{''.join(parts)}</CORRECTION>"


def zipped(files):
    with zipfile.ZipFile(file := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        for name, text in files.items():
            archive.writestr(name, text)
    return file.getvalue()


def printed():
    canvas = Canvas(file := io.BytesIO())
    canvas.setFontSize(9)
    for x, y, text in [
        (60, 810, "7.3.2031 EN Official Journal of the European Union L 60/13"),
        (60, 720, TITLE),
        (60, 695, JOURNAL),
        (60, 670, "On page 4, Article 3:"),
        *(
            (60, 645, "for:"),
            (110, 645, "‘(a)"),
            (140, 645, "ripe figs;"),
            (110, 620, "(b)"),
            (140, 620, "dates’,"),
        ),
        *((60, 595, "read:"), (110, 595, "‘(a)"), (140, 595, "dried figs’.")),
    ]:
        canvas.drawString(x, y, text)
    canvas.save()
    return file.getvalue()


FORMEX = corr(
    correction(
        "On page 4, Article 3:",
        f"<P>for:</P><NP><NO.P>{OPEN}(a)</NO.P><TXT>ripe figs;</TXT></NP><NP><NO.P>(b)</NO.P><TXT>dates{CLOSE},</TXT></NP>",
        f"<P>read:</P><NP><NO.P>{OPEN}(a)</NO.P><TXT>dried <?PAGE NO='14'?>figs{CLOSE}.</TXT></NP>",
    )
)
XHTML = f"""<html><head><title>x</title></head><body><table><tr><td><p>7.3.2031</p></td><td><p>EN</p></td>
<td><p>Official Journal of the European Union</p></td><td><p>L 60/13</p></td></tr></table><p>{TITLE}</p><p>{JOURNAL}</p>
<p>On page&nbsp;4, Article 3:</p><table><tr><td><p>for:</p></td><td><table><tr><td/><td><p>‘(a)</p></td><td><span>ripe
figs;</span></td></tr><tr><td>(b)</td><td>dates’,</td></tr></table></td></tr></table><p>read:</p>‘(a) <i>dried</i> figs’.
</body></html>"""
TEXT = f"""7.3.2031\tEN\tOfficial Journal of the European Union\tL 60/13\n{TITLE}\n{JOURNAL}
On page 4, Article 3:\nfor:\t‘(a)\n\nripe figs;\n(b) dates’,\nread:\t‘(a) dried figs’.\n"""


@pytest.mark.parametrize(
    "data",
    [
        FORMEX.encode(),
        FORMEX.replace("UTF-8", "UTF-16").encode("utf-16"),
        zipped({"a.doc.xml": "<DOC/>", "a.xml": FORMEX, "__MACOSX/._a.xml": "\0", "a.tif": "II*"}),
        XHTML.encode(),
        TEXT.encode("utf-8-sig"),
        TEXT.encode("cp1252"),
        printed(),
    ],
    ids=["formex", "utf-16", "zip", "xhtml", "text", "cp1252", "pdf"],
)
def test_every_format_gives_the_same(data):
    result = parse_bytes(data, source="32031R0007R(02)")
    found = [(c.location, c.old, c.new) for c in result.corrections]
    assert found == [("On page 4, Article 3", "(a) ripe figs;\n(b) dates", "(a) dried figs")]
    assert (result.act.celex, str(result.act.journal)) == ("32031R0007", "OJ L 5, 9.1.2031")
    assert (result.celex, str(result.journal)) == ("32031R0007R(02)", "OJ L 60, 7.3.2031, p. 13")
    assert result.not_understood == result.warnings == ()


def listed(term, text):
    return f"<DLIST.ITEM><TERM>{term}</TERM><DEFINITION>{OPEN}{text}{CLOSE}</DEFINITION></DLIST.ITEM>"


@pytest.mark.parametrize(
    ("parts", "old", "new"),
    [
        ((f'<P>Article 3:</P><DLIST SEPARATOR=":">{listed("for", "a")}{listed("read:", "b")}</DLIST>',), "a", "b"),
        (("Article 3:", "<P>a</P>", "<P>b</P>"), "a", "b"),
        (("Article 3:", f"for: {OPEN}a{CLOSE},", f'read: {OPEN}b<NOTE NUMBERING="STAR"><P>c.{CLOSE}</P></NOTE>'), "a", "b (*)"),
        (("Footnote 1 should read:", None, f"<NOTE><P>{OPEN}See page 2.{CLOSE}</P></NOTE>"), None, "(1) See page 2."),
        (("Article 3 is replaced by:", None, f'<LIST TYPE="DASH"><ITEM><P>{OPEN}a{CLOSE}</P></ITEM></LIST>'), None, "— a"),
        (("The table should read:", None, "<TBL><ROW><CELL>a</CELL><CELL><IE/></CELL><CELL>1</CELL></ROW><ROW><CELL>b</CELL></ROW></TBL>"), None, "a 1\nb"),
        (("The formula should read:", None, '<FORMULA>x<OP.CMP TYPE="EQ"/><EXPR>a + b</EXPR><OVER/><EXPR>2</EXPR></FORMULA>'), None, "x = (a + b)/2"),
        (("Figure 1 is replaced by:", None, '<INCL.ELEMENT FILEREF="a.tif"/>'), None, "[image]"),
    ],
)  # fmt: skip
def test_formex_forms(parts, old, new):
    result = parse_text(corr(correction(*parts)))
    assert ([(c.old, c.new) for c in result.corrections], result.not_understood) == ([(old, new)], ())


def test_a_group_of_corrections_shares_its_location():
    inner = correction("Part A:", "a", "b") + correction("Part B:", "c", "d")
    result = parse_text(
        corr(f"<GR.CORRECTION><DESCRIPTION>On page 4, Annex I:</DESCRIPTION>{inner}</GR.CORRECTION>")
    )
    assert [c.location for c in result.corrections] == [f"On page 4, Annex I, Part {part}" for part in "AB"]


def test_an_included_act_is_read_from_the_zip_or_missed():
    whole = corr(
        correction("Regulation (EU) 2031/7 should read as follows:", None, '<INCL.ELEMENT FILEREF="b.xml"/>')
    )
    act = "<ACT><BIB.INSTANCE>1</BIB.INSTANCE><TITLE>REGULATION</TITLE><P>Figs are fruit.</P></ACT>"
    assert (
        parse_bytes(zipped({"a.xml": whole, "b.xml": act})).corrections[0].new
        == "REGULATION\nFigs are fruit."
    )
    alone = parse_text(whole)
    assert [(c.action, c.new) for c in alone.corrections] == [("substitution", None)]
    assert "b.xml" in alone.warnings[0]


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        (b'<!DOCTYPE CORR [<!ENTITY a "b">]><CORR>&a;</CORR>', "entities are never resolved"),
        (b"<CORR>" + b"<P>" * 300 + b"</P>" * 300 + b"</CORR>", "nested"),
        (corr(correction("<NOTE>" * 250 + "</NOTE>" * 250)).encode(), "nested"),
        (b"<html>" + b"<div>" * 300 + b"text", "nested"),
        (FORMEX.encode()[:-20], "damaged"),
        (zipped({"a.xml": FORMEX})[:-30], "damaged"),
        (zipped({"a.txt": "x"}), "no Formex"),
        (b"<ACT/>", "its root is ACT"),
        (b"", "no words"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_bad_files_are_refused_with_the_cause(data, cause):
    with pytest.raises((ReadError, NoTextError), match=cause):
        parse_bytes(data)


def test_a_zip_is_not_unpacked_past_the_limit(monkeypatch):
    monkeypatch.setattr(formex, "MAX_XML_BYTES", 1000)
    with pytest.raises(ReadError, match="limit"):
        parse_bytes(zipped({"a.xml": " " * 600, "b.xml": " " * 600}))


def run(*arguments, **options):
    return CliRunner().invoke(app, ["corrigenda", "parse", *arguments], catch_exceptions=False, **options)


def test_the_command_writes_json(tmp_path):
    assert run("-", "-o", str(tmp_path / "out.json"), input=TEXT).exit_code == 0
    document = json.loads((tmp_path / "out.json").read_text(encoding="utf-8"))
    first = document["corrections"][0]
    assert (document["schema"], first["location"], first["action"]) == (
        1,
        "On page 4, Article 3",
        "substitution",
    )
    assert (first["target"]["page"], first["target"]["article"], first["target"]["annex"]) == (4, "3", None)
    assert first["changes"][0] == {"old": "ripe", "new": "dried", "old_span": [4, 8], "new_span": [4, 9]}


@pytest.mark.parametrize("format", ["text", "json"])
def test_the_command_does_not_look_clean_when_it_missed_something(format):
    done = run("-", "--format", format, input=TEXT + "On page 9, the rows are swapped.")
    assert done.exit_code == 1
    assert "On page 9, the rows are swapped." in done.stdout


def test_the_command_fails_on_a_missing_file(tmp_path):
    done = run(str(tmp_path / "none.xml"))
    assert (done.exit_code, done.stderr) == (2, "smallprint: There is no such file.\n")


@pytest.mark.parametrize("text", ["… figs", "[…] figs", "l'olive"])
def test_a_number_that_touches_its_text_in_a_pdf(text):
    file = io.BytesIO()
    canvas = Canvas(file)
    for row, line in enumerate(
        ["On page 4, recital 12:", "for:", f"‘(12){text}’,", "read:", "‘(12) dates’."]
    ):
        canvas.drawString(70, 600 - 30 * row, line)
    canvas.save()
    assert parse_bytes(file.getvalue()).corrections[0].old == f"(12) {text}"
