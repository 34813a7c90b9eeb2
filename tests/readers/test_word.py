import io
import zipfile

import docx
import pytest

from smallprint.errors import NoTextError
from smallprint.readers import read_bytes
from smallprint.readers.word import parse_docx

NAMESPACES = (
    'xmlns:w="http://schemas.openxmlformats.org/wordprocessingml/2006/main" '
    'xmlns:mc="http://schemas.openxmlformats.org/markup-compatibility/2006"'
)


def build_archive(parts: dict[str, str]) -> bytes:
    with zipfile.ZipFile(file := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as zipped:
        for name, xml in parts.items():
            zipped.writestr(f"word/{name}.xml", xml)
    return file.getvalue()


def build_docx(body: str, **parts: str) -> bytes:
    parts["document"] = w("body", body)
    return build_archive({name: f"<w:{name} {NAMESPACES}>{xml}</w:{name}>" for name, xml in parts.items()})


def w(tag: str, /, *children: str, **attributes: object) -> str:
    written = "".join(f' w:{name}="{value}"' for name, value in attributes.items())
    return f"<w:{tag}{written}>{''.join(children)}</w:{tag}>"


def r(text: str, *properties: str) -> str:
    return w("r", w("rPr", *properties), w("t", text))


def p(*children: str, properties: str = "") -> str:
    return w("p", w("pPr", properties), *children)


def build_field(instruction: str, result: str) -> str:
    begin, separate, end = (w("r", w("fldChar", fldCharType=kind)) for kind in ("begin", "separate", "end"))
    return begin + w("r", w("instrText", "REF x")) + instruction + separate + result + end


def build_level(index: int, form: str, text: str, *more: str, start: int = 1) -> str:
    return w("lvl", w("start", val=start), w("numFmt", val=form), w("lvlText", val=text), *more, ilvl=index)


def build_list_instance(number: int, *overrides: str, definition: int = 0) -> str:
    return w("num", w("abstractNumId", val=definition), *overrides, numId=number)


def build_numbered_paragraph(index: int, number: int = 1, mark: str = "", text: str = r("Text.")) -> str:
    return p(text, properties=w("numPr", w("ilvl", val=index), w("numId", val=number)) + mark)


def read_texts(data: bytes) -> list[str]:
    return [block.text for block in parse_docx(data).blocks]


BOX = w("txbxContent", p(r("Boxed.")))
DELETED = w("rPr", w("del"))
BODIES = {
    "insertion": (p(r("We will "), w("ins", r("not ")), r("refund you.")), ["We will not refund you."]),
    "deletion": (
        p(r("We will "), w("del", w("r", w("delText", "not "), w("br"))), r("pay.")),
        ["We will pay."],
    ),
    "move": (p(w("moveFrom", r("One. ")), r("Two. "), w("moveTo", r("One."))), ["Two. One."]),
    "deleted paragraph mark": (p(r("We will "), properties=DELETED) + p(r("pay.")), ["We will pay."]),
    "hidden": (p(r("We pay."), r(" Ask the board.", w("vanish"))), ["We pay."]),
    "table with a deleted row": (
        w(
            "tbl",
            w("tr", w("tc", p(r("A."))), w("tc", p(r("B.")))),
            w("tr", w("trPr", w("del")), w("tc", p(r("C.")))),
        ),
        ["A.", "B."],
    ),
    "text box": (
        p(
            r("Plain."),
            w(
                "r",
                f"<mc:AlternateContent><mc:Choice>{BOX}</mc:Choice><mc:Fallback>{BOX}</mc:Fallback></mc:AlternateContent>",
            ),
        ),
        ["Plain.", "Boxed."],
    ),
    "content controls": (
        w("sdt", w("sdtContent", p(r("Pay "), w("sdt", w("sdtContent", r("now.")))))),
        ["Pay now."],
    ),
    "hyperlink": (p(r("See "), w("hyperlink", r("our prices"), anchor="x"), r(".")), ["See our prices."]),
    "nested fields": (
        p(r("See "), build_field(build_field("", r("no")), r("9.1")), w("fldSimple", r("(a)."))),
        ["See 9.1(a)."],
    ),
    "special hyphens": (
        p(r("non"), w("r", w("noBreakHyphen")), r("re"), w("r", w("softHyphen")), r("fundable")),
        ["non-refundable"],
    ),
    "line breaks": (
        p(w("r", w("br")).join([r("Fees"), r("We are not"), r("liable for:"), r("a) delay")])),
        ["Fees", "We are not liable for:", "a) delay"],
    ),
    "contents": (p(r("Fees 3"), properties=w("pStyle", val="TOC1")) + p(r("Fees")), ["Fees"]),
}


@pytest.mark.parametrize(("body", "expected"), BODIES.values(), ids=BODIES)
def test_body_text_is_extracted(body: str, expected: list[str]) -> None:
    assert read_texts(build_docx(body)) == expected


LEVELS = (
    build_level(0, "decimal", "%1.", start=9)
    + build_level(1, "decimal", "%1.%2")
    + build_level(2, "lowerLetter", "(%3)")
)
RESTART = w("lvlOverride", w("startOverride", val=1), ilvl=0)
SECTION = w("lvlOverride", build_level(0, "decimal", "§ %1", start=3), ilvl=0)
LISTS = (
    build_list_instance(1)
    + build_list_instance(2)
    + build_list_instance(3, RESTART)
    + build_list_instance(4, SECTION)
)


@pytest.mark.parametrize(
    ("levels", "paragraphs", "expected"),
    [
        (LEVELS, [(0,), (1,), (2,), (2,), (1,), (2,), (0,), (1,)], "9.|9.1|(a)|(b)|9.2|(a)|10.|10.1"),
        (LEVELS, [(1,), (1,)], "9.1|9.2"),
        (LEVELS, [(0, 1), (0, 2), (0, 3), (0, 3), (1, 3)], "9.|10.|1.|2.|2.1"),
        (LEVELS, [(0, 4), (0, 4), (0, 0), (0, 99)], "§ 3|§ 4||"),
        (LEVELS, [(0,), (0, 1, DELETED, w("del", r("Old."))), (0,)], "9.|10."),
        (
            build_level(0, "upperRoman", "%1.", start=4) + build_level(1, "decimal", "%1.%2", w("isLgl")),
            [(0,), (1,)],
            "IV.|4.1",
        ),
        (
            build_level(0, "bullet", "o") + build_level(1, "decimalZero", "%2", w("lvlRestart", val=0)),
            [(1,), (0,), (1,)],
            "01|•|02",
        ),
        (build_level(0, "lowerLetter", "%1)", start=26), [(0,), (0,)], "z)|aa)"),
    ],
)
def test_numbering(levels: str, paragraphs: list[tuple], expected: str) -> None:
    body = "".join(build_numbered_paragraph(*paragraph) for paragraph in paragraphs)
    data = build_docx(body, numbering=w("abstractNum", levels, abstractNumId=0) + LISTS)
    assert "|".join(text.removesuffix("Text.").strip() for text in read_texts(data)) == expected


def test_numbering_through_styles() -> None:
    levels = build_level(0, "decimal", "%1.", start=9) + build_level(
        1, "decimal", "%1.%2", w("pStyle", val="Clause")
    )
    numbering = (
        w("abstractNum", levels, abstractNumId=0)
        + build_list_instance(1)
        + build_list_instance(2, definition=1)
    )
    numbering += w("abstractNum", w("numStyleLink", val="List"), abstractNumId=1)
    styles = w("style", w("pPr", w("numPr", w("numId", val=1))), styleId="List")
    styles += w("style", w("name", val="heading 1"), w("pPr", w("numPr", w("numId", val=2))), styleId="Kop1")
    styles += w("style", w("basedOn", val="Kop1"), styleId="Clause")
    body = p(r("Delay"), properties=w("pStyle", val="Kop1"))
    body += p(r("We are not liable for delay."), properties=w("pStyle", val="Clause"))
    data = build_docx(body, numbering=numbering, styles=styles)
    assert [(b.text, b.kind) for b in parse_docx(data).blocks] == [
        ("9. Delay", "heading"),
        ("9.1 We are not liable for delay.", "item"),
    ]
    clause = read_bytes(data, source="terms.docx", lang="en").clauses[-1]
    assert (clause.number, clause.heading) == ("9.1", "Delay")


def test_notes_follow_the_list_that_cites_them() -> None:
    body = p(r("We exclude:"), w("r", w("footnoteReference", id=2))) + p(r("(a) delay."))
    body += p(
        r("Fees are final."),
        w("r", w("endnoteReference", id=2)),
        w("del", w("r", w("footnoteReference", id=3))),
    )
    footnotes = w("footnote", p(r("Foot.")), id=2) + w("footnote", p(r("Deleted.")), id=3)
    data = build_docx(body, footnotes=footnotes, endnotes=w("endnote", p(r("End.")), id=2))
    assert read_texts(data) == ["We exclude:", "(a) delay.", "Foot.", "Fees are final.", "End."]


def test_page_margins_and_comments_are_omitted() -> None:
    document = docx.Document()
    document.sections[0].header.paragraphs[0].text = "Header"
    document.sections[0].footer.paragraphs[0].text = "Footer"
    document.add_heading("Fees", 2)
    document.add_comment(document.add_paragraph("Fees are final.", "List Number").runs, "Too harsh?")
    document.add_paragraph().add_run("Delay").bold = True
    document.save(file := io.BytesIO())
    actual = [(block.text, block.kind, block.depth) for block in parse_docx(file.getvalue()).blocks]
    assert actual == [("Fees", "heading", 2), ("1. Fees are final.", "item", 1), ("Delay", "heading", 0)]


def test_embedded_document_is_reported() -> None:
    assert "not read" in parse_docx(build_docx(p(r("Text.")) + w("altChunk"))).warnings[0]


@pytest.mark.parametrize(("body", "cause"), [(p(), "empty"), (p(w("r", w("drawing"))), "OCR")])
def test_no_text(body: str, cause: str) -> None:
    with pytest.raises(NoTextError, match=cause):
        parse_docx(build_docx(body))
