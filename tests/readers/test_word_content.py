"""What Word displays, what is reported as unread, and how it is annotated in a marked copy."""

import io
import zipfile
from dataclasses import asdict

import docx
import pytest
from docx.enum.text import WD_COLOR_INDEX
from lxml import etree

import smallprint
from smallprint.ooxml.elements import W
from smallprint.readers.word import parse_docx
from smallprint.reports.word import review_docx
from smallprint.reports.word.markup import HIGHLIGHT_RSID
from smallprint.taxonomy.reasons import Reason

OFFICE = "http://schemas.openxmlformats.org/officeDocument/2006"
NAMESPACES = (
    f'xmlns:w="{W[1:-1]}" xmlns:m="{OFFICE}/math" xmlns:r="{OFFICE}/relationships" '
    'xmlns:a="http://schemas.openxmlformats.org/drawingml/2006/main" xmlns:v="urn:schemas-microsoft-com:vml" '
    'xmlns:mc="http://schemas.openxmlformats.org/markup-compatibility/2006" '
    'xmlns:w15="http://schemas.microsoft.com/office/word/2012/wordml"'
)
CLAUSE = "We may close your account without notice."
STRUCK_WARNING, HIDDEN_WARNING = "Struck-through text was left out.", "Hidden text was left out."


def build_archive(members):
    with zipfile.ZipFile(file := io.BytesIO(), "w") as archive:
        for name, data in members.items():
            archive.writestr(name, data)
    return file.getvalue()


def read_archive(data):
    with zipfile.ZipFile(io.BytesIO(data)) as archive:
        return {name: archive.read(name) for name in archive.namelist()}


def build_relationships(targets):
    links = "".join(
        f'<Relationship Id="{kind}" Type="{OFFICE}/relationships/{kind}" Target="{target}"/>'
        for kind, target in targets.items()
    )
    return f'<Relationships xmlns="http://schemas.openxmlformats.org/package/2006/relationships">{links}</Relationships>'


def build_docx(body, **parts):
    members = {"word/_rels/document.xml.rels": build_relationships({name: f"{name}.xml" for name in parts})}
    for name, xml in {**parts, "document": w("body", body)}.items():
        members[f"word/{name}.xml"] = f"<w:{name} {NAMESPACES}>{xml}</w:{name}>"
    return build_archive(members)


# The element builders are named after the XML prefixes and tags that they write.
def w(tag, /, *children, **attributes):
    written = "".join(f' w:{name}="{value}"' for name, value in attributes.items())
    return f"<w:{tag}{written}>{''.join(children)}</w:{tag}>"


def m(tag, *children):
    content = (child if child.startswith("<") else f"<m:r><m:t>{child}</m:t></m:r>" for child in children)
    return f"<m:{tag}>{''.join(content)}</m:{tag}>"


def r(text, *properties):
    return w("r", w("rPr", *properties), w("t", text))


def p(*children, properties=""):
    return w("p", w("pPr", properties), *(c if c.startswith("<") else r(c) for c in children))


def tc(*paragraphs, properties=""):
    return w("tc", w("tcPr", properties), *(c if c.startswith("<") else p(c) for c in paragraphs))


def tbl(*rows):
    return w("tbl", *(w("tr", *(c if c.startswith("<") else tc(c) for c in row)) for row in rows))


def build_field(instruction, result=None, form_data=""):
    begin = w("r", w("fldChar", w("ffData", form_data), fldCharType="begin")) + w(
        "r", w("instrText", instruction)
    )
    separate = "" if result is None else w("r", w("fldChar", fldCharType="separate")) + r(result)
    return begin + separate + w("r", w("fldChar", fldCharType="end"))


def build_dropdown(selection, result=None):
    entries = w("listEntry", val="for cause") + w("listEntry", val="at will")
    return build_field("FORMDROPDOWN", result, w("ddList", selection, entries))


def build_drawing(width_cm, height_cm, content="<a:blip/>", description=""):
    extent = f'<a:extent cx="{int(width_cm * 360_000)}" cy="{int(height_cm * 360_000)}"/>'
    graphic = f'<a:docPr descr="{description}"/><a:graphicData>{content}</a:graphicData>'
    return w("r", w("drawing", extent, graphic))


def build_footer_docx(*paragraphs, kind="default", section=""):
    reference = f'<w:footerReference w:type="{kind}" r:id="footer"/>'
    body = p("These terms apply to all of the orders in our shop.") + w("sectPr", reference, section)
    return build_docx(body, footer="".join(paragraphs))


def read_lines(data):
    return [block.text for block in parse_docx(data).blocks]


STYLES = "".join(
    w("style", parent and w("basedOn", val=parent), w("rPr", properties), styleId=name)
    for name, parent, properties in [
        ("Struck", "", w("strike")),
        ("Derived", "Struck", w("strike")),
        ("Double", "", w("dstrike")),
        ("Hidden", "", w("vanish")),
        ("Mark", "", w("vertAlign", val="superscript")),
    ]
)
NUMBERING = w("abstractNum", w("lvl", w("start", val=1), w("lvlText", val="%1."), ilvl=0), abstractNumId=0)
NUMBERING += w("num", w("abstractNumId", val=0), numId=1)
NUMBERED = w("numPr", w("numId", val=1))
SUPERSCRIPT = w("vertAlign", val="superscript")
MERGE_START, MERGED = w("vMerge", val="restart"), tc(p(), properties=w("vMerge"))


@pytest.mark.parametrize(
    ("paragraph_style", "properties", "expected_warning"),
    [
        ("", w("strike"), STRUCK_WARNING),
        ("", w("dstrike"), STRUCK_WARNING),
        ("", w("rStyle", val="Derived"), STRUCK_WARNING),
        ("Struck", "", STRUCK_WARNING),
        ("Struck", w("strike"), STRUCK_WARNING),
        ("Struck", w("strike", val=0), None),
        ("Struck", w("rStyle", val="Struck"), None),
        ("Double", w("rStyle", val="Double"), STRUCK_WARNING),
        ("Hidden", "", HIDDEN_WARNING),
        ("Hidden", w("rStyle", val="Hidden"), None),
        ("Hidden", w("vanish", val="false"), None),
    ],
)
def test_run_visibility(paragraph_style, properties, expected_warning):
    body = p("Fees apply.") + p(r(CLAUSE, properties), properties=w("pStyle", val=paragraph_style))
    content = parse_docx(build_docx(body, styles=STYLES))
    assert [block.text for block in content.blocks[1:]] == ([] if expected_warning else [CLAUSE])
    assert content.warnings == ((expected_warning,) if expected_warning else ())
    assert not content.is_incomplete


BODIES = {
    "struck word with its spaces": (p("We may", r(" not ", w("strike")), "sell."), ["We may sell."]),
    "vanish off on a mark": (
        p("One.", properties=w("rPr", w("vanish", val=0))) + p("Two."),
        ["One.", "Two."],
    ),
    "style separator": (
        p("We may ", properties=NUMBERED + w("rPr", w("vanish"), w("specVanish")))
        + p("end it.")
        + p("Next.", properties=NUMBERED),
        ["1. We may end it.", "2. Next."],
    ),
    "hidden paragraph takes no number": (
        p("Note.", properties=w("pStyle", val="Hidden") + NUMBERED) + p("One.", properties=NUMBERED),
        ["1. One."],
    ),
    "struck paragraph keeps its number": (
        p(r("Old.", w("strike")), properties=NUMBERED) + p("Two.", properties=NUMBERED),
        ["2. Two."],
    ),
    "deleted mark before a table": (
        p("Before.", properties=w("rPr", w("del"))) + tbl(["Cell"]) + p("After."),
        ["Before.", "Cell", "After."],
    ),
    "superscript": (
        p("EUR 70", r("2", SUPERSCRIPT), " or 8", r("3", w("rStyle", val="Mark"))),
        ["EUR 70² or 8³"],
    ),
    "raised digit": (p("EUR 70", r("2", w("position", val=8))), ["EUR 70²"]),
    "parenthesized mark": (p("The Act (", r("1", SUPERSCRIPT), ")"), ["The Act (1)"]),
    "custom footnote mark": (
        p("EUR 70", w("r", w("footnoteReference", customMarkFollows=1), w("t", "4"))),
        ["EUR 70⁴"],
    ),
    "mixed fraction": (p("Pay 2", m("oMath", m("f", m("num", "1"), m("den", "4")))), ["Pay 2 1/4"]),
    "nested formula": (
        p(
            m(
                "oMath",
                m(
                    "f",
                    m("num", "a+", m("sSup", m("e", "10"), m("sup", "3"))),
                    m("den", m("d", m("e", "b-c"))),
                ),
            )
        ),
        ["(a+10³)/(b-c)"],
    ),
    "root and subscript": (
        p(m("oMath", m("rad", m("e", m("sSub", m("e", "P"), m("sub", "0")))), w("del", m("e", "9")))),
        ["√(P_0)"],
    ),
    "symbol element": (p("Age ", w("r", w("sym", font="Symbol", char="F0B3")), " 18"), ["Age ≥ 18"]),
    "symbol font": (p("Age ", r("£\uf0b1", w("rFonts", ascii="Symbol")), " £5"), ["Age ≤± £5"]),
    "symbol field": (p("Age ", build_field('SYMBOL 163 \\f "Symbol"')), ["Age ≤"]),
    "wingdings": (p("Refund ", r("üûþo", w("rFonts", ascii="Wingdings"))), ["Refund ✓✗☑☐"]),
    "dropdown": (p("End ", build_dropdown(w("result", val=1), "at will"), "."), ["End at will."]),
    "dropdown default": (p("End ", build_dropdown(""), "."), ["End for cause."]),
    "checkboxes": (
        p(build_field("FORMCHECKBOX", None, w("checkBox", w("default", val=0), w("checked"))), " Yes ")
        + p(build_field("FORMCHECKBOX", None, w("checkBox", w("default"), w("checked", val=0))), " No"),
        ["☒ Yes", "☐ No"],
    ),
    "text input": (p("Pay ", build_field("FORMTEXT", "EUR 5", w("textInput"))), ["Pay EUR 5"]),
    "data rows": (
        tbl([tc(p(r("Item", w("b")))), "Fee"], [tc("Reminder", "by post"), "EUR 4"]),
        ["Item | Fee", "Reminder; by post | EUR 4"],
    ),
    "merged cell after a column span": (
        tbl(
            ["Card", "Gold", tc("Free", properties=MERGE_START)],
            [tc("Cheque", properties=w("gridSpan", val=2)), MERGED],
        ),
        ["Card | Gold | Free", "Cheque | Free"],
    ),
    "quoted cells": (tbl(["for", "‘7 days’,", "read", "‘9 days’."]), ["for ‘7 days’, read ‘9 days’."]),
    "empty cells": (
        tbl(["Plan", "", "Basic", "Gold"], ["Refund", "", "", "Yes"]),
        ["Plan | Basic | Gold", "Refund | | Yes"],
    ),
    "leading empty cells": (
        tbl(["Basic", "Gold"], ["", "EUR 4"], ["", "We post it to you."]),
        ["Basic | Gold", "| EUR 4", "We post it to you."],
    ),
    "long cell beside a value": (
        tbl([tc(*["We post it to you."] * 12), "EUR 4"]),
        ["We post it to you. " * 12 + "EUR 4"],
    ),
    "table style": (
        w("tbl", w("tblPr", w("tblStyle", val="Hidden")), w("tr", tc("Note."))) + p("Shown."),
        ["Shown."],
    ),
    "layout row": (tbl(["Fees", tc("(a) One.", "(b) Two.")]), ["Fees", "(a) One.", "(b) Two."]),
    "numbered empty cell": (tbl([tc(p(properties=NUMBERED)), "Card", "EUR 4"]), ["1. Card | EUR 4"]),
    "icon": (tbl(["Refund", tc(p(build_drawing(0.5, 0.5, description="No")))]), ["Refund | No"]),
    "WordArt": (p(w("r", w("pict", '<v:textpath string="No refunds"/>'))), ["No refunds"]),
}


@pytest.mark.parametrize(("body", "expected"), BODIES.values(), ids=BODIES)
def test_displayed_text(body, expected):
    assert read_lines(build_docx(body, styles=STYLES, numbering=NUMBERING)) == expected


def test_merged_cell_expansion_is_limited(monkeypatch):
    monkeypatch.setattr("smallprint.readers.files.MAX_CHARACTERS", 100)
    body = tbl(["Card", tc(CLAUSE, properties=MERGE_START)], *[["Cash", MERGED]] * 3)
    with pytest.raises(smallprint.ReadError, match="longer than the limit"):
        parse_docx(build_docx(body))


ENGLISH = ["We are not liable for any of the following events:", "the loss of the data that you have stored."]
GERMAN = ["Wir haften nicht für die folgenden Ereignisse:", "den Verlust der von Ihnen gespeicherten Daten."]


def test_bilingual_table_is_read_by_column():
    assert read_lines(build_docx(tbl(*zip(ENGLISH, GERMAN, strict=True)))) == ENGLISH + GERMAN
    numbered = read_lines(build_docx(tbl(*zip(["1.", "(a)"], ENGLISH, GERMAN, strict=True))))
    assert numbered == ["1.", ENGLISH[0], "(a)", ENGLISH[1], "1.", GERMAN[0], "(a)", GERMAN[1]]
    assert len(read_lines(build_docx(tbl(*zip(ENGLISH, ENGLISH, strict=True))))) == 2


PAGE = build_field("PAGE", "3")


@pytest.mark.parametrize(
    ("footer", "expected"),
    [
        (p(CLAUSE) * 2, [CLAUSE]),
        (p(CLAUSE + " Page ", PAGE, " of ", w("fldSimple", r("9"), instr="NUMPAGES")), [CLAUSE]),
        (
            p("Acme Ltd", w("r", w("tab")), "All sales are final", w("r", w("tab")), PAGE),
            ["All sales are final"],
        ),
        (p("No refunds"), ["No refunds"]),
        (p("Gerichtsstand ist Ulm."), ["Gerichtsstand ist Ulm."]),
        (p("These terms apply to all of the orders in our shop."), []),
        (p("Page ", PAGE) + p("Terms of Sale | Confidential") + p("Page 1 of 2"), []),
        (p("© 2025 Acme Ltd. All rights reserved."), []),
        (p("Acme Ltd, 1 Mill Road, Leeds. Registered in England, no. 1234567."), []),
        (p(build_drawing(21, 29)), []),
    ],
)
def test_footer_wording(footer, expected):
    content = parse_docx(build_footer_docx(footer))
    assert ([block.text for block in content.blocks[1:]], content.warnings) == (expected, ())


@pytest.fixture
def footer_path(tmp_path):
    document = docx.Document()
    document.add_heading("9. Fees", 1)
    document.add_paragraph("The fee is due monthly.")
    document.sections[0].footer.paragraphs[0].text = CLAUSE
    document.save(path := tmp_path / "terms.docx")
    return path


def test_footer_wording_has_no_clause_number(footer_path):
    clauses = smallprint.read(footer_path).clauses
    assert [(clause.number, clause.heading) for clause in clauses[1:]] == [("9", "Fees"), (None, None)]


def test_footer_is_no_part_of_an_act(footer_path):
    assert smallprint.corrigenda.read_act(footer_path).text.rstrip().endswith("The fee is due monthly.")


def test_only_displayed_footers_are_read():
    assert CLAUSE in read_lines(build_footer_docx(p(CLAUSE), kind="first", section=w("titlePg")))
    assert CLAUSE not in read_lines(build_footer_docx(p(CLAUSE), kind="first"))
    assert CLAUSE not in read_lines(build_footer_docx(p(CLAUSE), kind="even"))
    assert len(parse_docx(build_footer_docx(p(CLAUSE)), include_margins=False).blocks) == 1


GRAPHICS = {
    "scan": (p(build_drawing(15, 22)), "1 picture"),
    "screenshot of a line": (p(build_drawing(15, 1)) * 2, "2 pictures"),
    "VML scan": (
        p(w("r", w("pict", '<v:shape style="width:400pt;height:8in"><v:imagedata/></v:shape>'))),
        "1 picture",
    ),
    "alternate content": (
        p(f"<mc:AlternateContent><mc:Choice>{build_drawing(15, 22)}</mc:Choice></mc:AlternateContent>"),
        "1 picture",
    ),
    "chart": (p(build_drawing(5, 5, "<a:chart/>")), "1 chart"),
    "SmartArt without data": (p(build_drawing(5, 5, '<a:relIds r:dm="absent"/>')), "1 chart"),
    "object": (p(w("r", w("object", "<v:OLEObject/>"))), "1 embedded object"),
    "altChunk": (w("altChunk"), "A document"),
    "signature": (p(build_drawing(7, 3)), None),
    "logo": (p(build_drawing(10, 6, description="Company logo")), None),
    "rule": (p(build_drawing(16, 0.1)), None),
    "shape": (p(build_drawing(16, 10, "")), None),
    "deleted": (p(w("del", build_drawing(15, 22))), None),
}


@pytest.mark.parametrize(("graphic", "expected_prefix"), GRAPHICS.values(), ids=GRAPHICS)
def test_unread_content_is_named(graphic, expected_prefix):
    letterhead = p(build_drawing(16, 3))
    content = parse_docx(build_docx(letterhead + p("Fees apply.") + graphic))
    assert content.is_incomplete == bool(expected_prefix)
    assert [warning.startswith(expected_prefix) for warning in content.warnings] == [
        True
    ] * content.is_incomplete


SMARTART = build_docx(
    p("Fees apply.", build_drawing(15, 8, '<a:relIds r:dm="diagramData"/>')),
    diagramData=f"<a:t><a:p><a:r><a:t>{CLAUSE}</a:t></a:r></a:p></a:t>",
)


def test_smartart_text_is_read():
    assert (read_lines(SMARTART), parse_docx(SMARTART).warnings) == (["Fees apply.", CLAUSE], ())


def mark_copy(data, flagged_text):
    """Return the marked copy of `data`, with a finding on each sentence that contains `flagged_text`."""
    document = smallprint.read_bytes(data, source="terms.docx", lang="en")
    finding = smallprint.Finding(
        category="ter", level=2, score=0.8, reasons=(Reason.from_text("Test reason."),)
    )
    sentences = tuple(
        smallprint.ReviewedSentence(
            start=sentence.start,
            end=sentence.end,
            clause=sentence.clause,
            text=document.get_text(sentence),
            unfair=(finding,) * (flagged_text in document.get_text(sentence)),
        )
        for sentence in document.sentences
    )
    review = smallprint.Review(
        source=document.source,
        language="en",
        coverage="measured",
        kind="terms",
        country=None,
        model="test",
        warnings=(),
        notice="Not legal advice.",
        text=document.text,
        clauses=tuple(smallprint.ReviewedClause(**asdict(clause)) for clause in document.clauses),
        sentences=sentences,
    )
    return review_docx(review, data)


def get_highlighted_text(data, part="document"):
    root = etree.fromstring(read_archive(data)[f"word/{part}.xml"])
    return "".join(mark.getparent().getparent().findtext(W + "t", "") for mark in root.iter(W + "highlight"))


@pytest.mark.parametrize(("body", "expected"), BODIES.values(), ids=BODIES)
def test_marked_copy_keeps_text_and_offsets(body, expected):
    original = build_docx(body + p(f"Read this. {CLAUSE} Thanks."), styles=STYLES, numbering=NUMBERING)
    assert get_highlighted_text(mark_copy(original, CLAUSE)) == CLAUSE
    assert read_lines(mark_copy(original, ""))[:-1] == expected


@pytest.mark.parametrize(
    ("original", "flagged_text", "part", "expected_highlight"),
    [
        (build_footer_docx(p(f"Acme | {CLAUSE} Page ", PAGE)), CLAUSE, "footer", CLAUSE),
        (
            build_docx(p("We end it ", build_dropdown(w("result", val=1)))),
            "at will",
            "document",
            "We end it ",
        ),
        (SMARTART, CLAUSE, "document", ""),
    ],
    ids=["footer", "dropdown", "SmartArt"],
)
def test_finding_outside_body_text_gets_a_comment(original, flagged_text, part, expected_highlight):
    marked = mark_copy(original, flagged_text)
    members = read_archive(marked)
    assert members["word/comments.xml"].count(b"Test reason.") == 1
    assert members["word/document.xml"].count(b"commentReference") == 2
    assert get_highlighted_text(marked, part) == expected_highlight


@pytest.fixture
def commented_docx():
    document = docx.Document()
    paragraph = document.add_paragraph(f"Fees apply. {CLAUSE} ")
    paragraph.add_run("Check this.").font.highlight_color = WD_COLOR_INDEX.YELLOW
    document.add_comment(paragraph.runs, "Mine.", author="Counsel")
    document.save(file := io.BytesIO())
    return file.getvalue()


@pytest.mark.parametrize("keeps_revision_ids", [True, False])
def test_second_review_replaces_our_annotations(commented_docx, keeps_revision_ids):
    members = read_archive(mark_copy(commented_docx, CLAUSE))
    if not keeps_revision_ids:
        members["word/document.xml"] = members["word/document.xml"].replace(
            HIGHLIGHT_RSID.encode(), b"00000001"
        )
    marked = mark_copy(build_archive(members), "Fees")
    authors = [comment.author for comment in docx.Document(io.BytesIO(marked)).comments]
    assert authors == ["Counsel", "smallprint", "smallprint"]
    assert get_highlighted_text(marked) == "Fees apply.Check this."
    xml = read_archive(marked)["word/document.xml"]
    assert [xml.count(tag) for tag in (b"commentRangeStart", b"commentRangeEnd", b"commentReference")] == [
        3
    ] * 3


def test_user_highlight_on_a_finding_survives_a_second_review(commented_docx):
    marked = mark_copy(mark_copy(commented_docx, "."), "Fees")
    assert get_highlighted_text(marked) == "Fees apply.Check this."


def test_reply_to_our_comment_becomes_a_top_level_comment():
    comments = w("comment", '<w:p w15:paraId="A1"/>', id=1, author="smallprint")
    comments += w("comment", '<w:p w15:paraId="B2"/>', id=2, author="Counsel")
    threads = '<w15:commentEx w15:paraId="A1"/><w15:commentEx w15:paraId="B2" w15:paraIdParent="A1"/>'
    members = read_archive(
        mark_copy(build_docx(p(CLAUSE), comments=comments, commentsExtended=threads), CLAUSE)
    )
    for name in ("word/comments.xml", "word/commentsExtended.xml"):
        assert b"B2" in members[name] and b'"A1"' not in members[name]


def test_marked_copy_has_no_macro_part(commented_docx):
    members = read_archive(commented_docx)
    link = '<Relationship Id="m" Type="http://schemas.microsoft.com/office/2006/relationships/vbaProject" '
    types = (
        '<Default Extension="bin" ContentType="application/vnd.ms-office.vbaProject"/>'
        '<Override PartName="/word/vbaData.xml" ContentType="application/vnd.ms-word.vbaData+xml"/></Types>'
    )
    macro_members = {
        "[Content_Types].xml": members["[Content_Types].xml"].decode().replace("</Types>", types),
        "word/_rels/document.xml.rels": members["word/_rels/document.xml.rels"]
        .decode()
        .replace("</Relationships>", link + 'Target="project.bin"/></Relationships>'),
        "word/project.bin": "placeholder",
        "word/_rels/project.bin.rels": build_relationships({"wordVbaData": "vbaData.xml"}),
        "word/vbaData.xml": "<data/>",
        "word/vbaProjectSignature.bin": "placeholder",
    }
    marked = read_archive(mark_copy(build_archive(members | macro_members), CLAUSE))
    assert marked.keys() == members.keys()
    assert b"vba" not in (marked["[Content_Types].xml"] + marked["word/_rels/document.xml.rels"]).lower()
