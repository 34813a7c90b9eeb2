"""What a PDF shows, against what it stores."""

import io
import zlib

import pypdfium2 as pdfium
import pytest
from PIL import Image, ImageDraw, ImageFont
from reportlab.lib.utils import ImageReader
from reportlab.pdfbase.pdfmetrics import stringWidth
from reportlab.pdfgen.canvas import Canvas

from smallprint.errors import NoTextError, ReadError
from smallprint.readers import read_bytes
from smallprint.readers.pdf import attachments, pages, parse_pdf

BODY = "These conditions apply to all rentals."
CLAUSE = "We may keep the whole deposit."


def draw_text(text, x=72, y=700, size=10, prefix=""):
    return f"q {prefix} BT /F {size} Tf {x} {y} Td ({text}) Tj ET Q "


def draw_lines(*texts, x=72, y=700, step=13):
    return "".join(draw_text(text, x, y - index * step) for index, text in enumerate(texts))


def measure_text(text):
    return stringWidth(text, "Helvetica", 10)


def build_stream(content, entries=""):
    return f"<< {entries} /Length {len(content)} >>\nstream\n{content}\nendstream"


def build_pdf(*contents, objects=(), catalog="", page="", resources=""):
    """`objects` are numbered from 4."""
    first_page = 4 + len(objects)
    kids = " ".join(f"{first_page + 2 * index} 0 R" for index in range(len(contents)))
    bodies = [
        f"<< /Type /Catalog /Pages 2 0 R {catalog} >>",
        f"<< /Type /Pages /Kids [{kids}] /Count {len(contents)} >>",
        "<< /Type /Font /Subtype /Type1 /BaseFont /Helvetica /Encoding /WinAnsiEncoding >>",
        *objects,
    ]
    for content in contents:
        bodies += [
            f"<< /Type /Page /Parent 2 0 R /MediaBox [0 0 595 842] /Contents {len(bodies) + 2} 0 R "
            f"/Resources << /Font << /F 3 0 R >> {resources} >> {page} >>",
            build_stream(content),
        ]
    body = "".join(f"{number} 0 obj\n{body}\nendobj\n" for number, body in enumerate(bodies, 1))
    return f"%PDF-1.7\n{body}trailer\n<< /Root 1 0 R >>\n%%EOF".encode("cp1252")


def read_texts(data):
    return [block.text for block in parse_pdf(data).blocks]


def assert_clean(data, expected):
    content = parse_pdf(data)
    assert [block.text for block in content.blocks] == expected
    assert (content.warnings, content.is_incomplete) == ((), False)


def assert_omitted(data, expected, cause):
    content = parse_pdf(data)
    assert [block.text for block in content.blocks] == expected
    [warning] = content.warnings
    assert cause in warning
    assert not content.is_incomplete


def draw_image(x, y, width, height, pixel="f0f0f0"):
    return f"q {width} 0 0 {height} {x} {y} cm BI /W 1 /H 1 /BPC 8 /CS /RGB /F /AHx ID {pixel}> EI Q "


LAYERS = {
    "objects": [
        "<< /Type /OCG /Name (off) >>",
        "<< /Type /OCG /Name (on) >>",
        build_stream(draw_text(CLAUSE, y=600), "/Subtype /Form /BBox [0 0 595 842] /OC 4 0 R"),
    ],
    "catalog": "/OCProperties << /OCGs [4 0 R 5 0 R] /D << /OFF [4 0 R] >> >>",
    "resources": "/Properties << /off 4 0 R /on 5 0 R >> /XObject << /X 6 0 R >> "
    "/ExtGState << /clear << /ca 0 >> >>",
}
INVISIBLE = {
    "unpainted": draw_text(CLAUSE, y=600, prefix="3 Tr"),
    "white": draw_text(CLAUSE, y=600, prefix="1 g"),
    "transparent": draw_text(CLAUSE, y=600, prefix="/clear gs"),
    "zero size": draw_text(CLAUSE, y=600, size=0),
    "microscopic": draw_text(CLAUSE, y=600, size=0.3),
    "under a shape": draw_text(CLAUSE, y=600) + "1 g 60 590 300 30 re f",
    "under an image": draw_text(CLAUSE, y=600) + draw_image(60, 590, 300, 30),
    "black on black": "60 590 300 30 re f " + draw_text(CLAUSE, y=600),
    "clipped": draw_text(CLAUSE, y=600, prefix="0 0 10 10 re W n"),
    "right of the page": draw_text(CLAUSE, x=700),
    "below the page": draw_text(CLAUSE, y=-50),
    "in a hidden layer": f"/OC /off BDC {draw_text(CLAUSE, y=600)} EMC",
    "in a hidden layer over visible text": f"/OC /off BDC {draw_text(CLAUSE)} EMC",
    "unpainted over visible text": draw_text(CLAUSE, prefix="3 Tr"),
    "in a hidden form": "/X Do",
}


@pytest.mark.parametrize("rotation", [0, 90])
@pytest.mark.parametrize("content", INVISIBLE.values(), ids=INVISIBLE)
def test_invisible_text_is_omitted_with_a_warning(content, rotation):
    data = build_pdf(f"/OC /on BDC {draw_text(BODY)} EMC {content}", page=f"/Rotate {rotation}", **LAYERS)
    assert_omitted(data, [BODY], "does not show")


VISIBLE = {
    "white on black": "60 590 300 30 re f " + draw_text(CLAUSE, y=600, prefix="1 g"),
    "white on an image": draw_image(60, 590, 300, 30, "203080") + draw_text(CLAUSE, y=600, prefix="1 g"),
    "under a transparent shape": draw_text(CLAUSE, y=600) + "/clear gs 60 590 300 30 re f",
    "in a frame": draw_text(CLAUSE, y=600) + "60 590 300 30 re S",
    "covered and drawn again": draw_text(CLAUSE, y=600)
    + "q 1 g 60 590 300 30 re f Q "
    + draw_text(CLAUSE, y=600),
    "underlined": draw_text(CLAUSE, y=600) + f"72 598.5 {measure_text(CLAUSE)} 0.6 re f",
    "crossed by a border": draw_text(CLAUSE, y=600) + "20 603 m 570 603 l S",
    "with a library's credit": draw_text(CLAUSE, y=600)
    + draw_text("Generated by AnyPDF", y=2, prefix="3 Tr"),
    "drawn twice": draw_text(CLAUSE, y=600) + draw_text(BODY, 72.4, 700.4) + draw_text(CLAUSE, 72.6, 600),
    "with a small watermark": draw_text(CLAUSE, y=600)
    + draw_text("Specimen for client 77", 0, 0, 11, ".87 .5 -.5 .87 90 590 cm .8 g"),
    "with a level watermark": draw_text(CLAUSE, y=600) + draw_text("SPECIMEN", 60, 590, 50, ".85 g"),
}


@pytest.mark.parametrize("content", VISIBLE.values(), ids=VISIBLE)
def test_visible_text_is_read_once(content):
    assert_clean(build_pdf(draw_text(BODY) + content, **LAYERS), [BODY, CLAUSE])


def test_partly_covered_line():
    cover = f"1 g {72 + measure_text('We will')} 695 {measure_text(' never ')} 15 re f"
    assert_omitted(
        build_pdf(draw_text("We will never sell it.") + cover), ["We will sell it."], "does not show"
    )


def test_text_outside_the_crop_box():
    data = build_pdf(draw_text(BODY) + draw_text(CLAUSE, x=320), page="/CropBox [0 0 300 842]")
    assert_omitted(data, [BODY], "does not show")


def test_only_invisible_text():
    with pytest.raises(NoTextError, match="invisible"):
        parse_pdf(build_pdf(draw_text(CLAUSE, prefix="1 g")))


@pytest.mark.parametrize("is_under_scan", [False, True])
@pytest.mark.parametrize("line_count", [1, 8])
def test_ocr_layer_is_read(is_under_scan, line_count):
    scan, text = draw_image(0, 0, 595, 842), draw_lines(*[CLAUSE] * line_count)
    content = parse_pdf(build_pdf(text + scan if is_under_scan else f"{scan} 3 Tr {text}"))
    assert " ".join(block.text for block in content.blocks).count(CLAUSE) == line_count
    assert not content.warnings


@pytest.mark.parametrize(
    ("before", "struck", "after", "expected"),
    [
        ("We will ", "never", " sell it.", "We will sell it."),
        ("The fee is ", "15", "20 euros.", "The fee is 20 euros."),
        ("You may cancel ", "at any time and without giving a reason", ".", "You may cancel."),
        ("", "You may cancel. ", "Fees are final.", "Fees are final."),
    ],
)
@pytest.mark.parametrize("method", ["line", "rectangle", "subpath", "annotation"])
def test_struck_text_is_omitted_with_a_warning(method, before, struck, after, expected):
    left = 72 + measure_text(before)
    right = left + measure_text(struck)
    stroke = {
        "line": f"{left} 703 m {right} 703 l S",
        "rectangle": f"{left} 702.5 {right - left} 0.6 re f",
        "subpath": f"{left} 703 m {right} 703 l 72 300 m 90 300 l S",
    }.get(method, "")
    annotation = f"/Annots [<< /Subtype /StrikeOut /Rect [{left} 697 {right} 709] >>]"
    data = build_pdf(draw_text(before + struck + after) + stroke, page="" if stroke else annotation)
    assert_omitted(data, [expected], "Struck-through")


@pytest.mark.parametrize(
    ("before", "raised", "after", "expected"),
    [
        ("It costs EUR 75", "2", " a day.", "It costs EUR 75² a day."),
        ("It costs 7.50", "12", ", plus tax.", "It costs 7.50¹², plus tax."),
        ("It costs EUR 75", "b", " a day.", "It costs EUR 75ᵇ a day."),
        ("It has 40 m", "2", ".", "It has 40 m²."),
        ("Pay on the 1", "st", " of May.", "Pay on the 1st of May."),
        (r"See the act \(", "3", r"\).", "See the act (3)."),
    ],
)
def test_superscripts(before, raised, after, expected):
    content = f"BT /F 10 Tf 72 700 Td ({before}) Tj /F 6 Tf 4 Ts ({raised}) Tj /F 10 Tf 0 Ts ({after}) Tj ET"
    assert_clean(build_pdf(content), [expected])


@pytest.mark.parametrize(
    ("operations", "expected"),
    [
        ("[(Die Geb) -111 (¨) 444 (uhr gilt.)] TJ", "Die Gebühr gilt."),
        ("[(Le d) -111 (´) 444 (elai et la fac) 416 (¸) -83 (on.)] TJ", "Le délai et la façon."),
        ("(Die ) Tj 2 Ts [-167 (¨)] TJ 0 Ts [500 (Anderung gilt.)] TJ", "Die Änderung gilt."),
        ("(The user´s data.) Tj", "The user´s data."),
    ],
)
def test_separate_accents(operations, expected):
    assert_clean(build_pdf(f"BT /F 10 Tf 72 700 Td {operations} ET"), [expected])


WRAPPED = [
    "We may keep the whole deposit if you bring the",
    "bicycle back late or with any damage that was",
    "not there.",
]


@pytest.mark.parametrize("x", [40, 400])
@pytest.mark.parametrize("interval", [1, 5])
def test_line_numbers_are_removed(x, interval):
    numbers = "".join(draw_text(n, x, 713 - 13 * n) for n in range(interval, 16, interval))
    texts = read_texts(build_pdf(draw_lines(*WRAPPED * 5) + numbers))
    assert " ".join(texts) == " ".join(WRAPPED * 5)


def test_clause_numbers_are_kept():
    content = draw_lines(*[CLAUSE] * 6) + draw_lines(*"123456", x=50)
    assert read_texts(build_pdf(content)) == [f"{number} {CLAUSE}" for number in range(1, 7)]


def test_drop_capital():
    content = draw_text("N", 72, 687, 32) + draw_lines(
        "o deposit is returned if you bring", "it back late.", x=97
    )
    assert_clean(build_pdf(content), ["No deposit is returned if you bring it back late."])


def test_list_without_bullets():
    lead_in = [
        "We accept no liability for any loss or damage, whatever its",
        "amount may be, that was caused by",
    ]
    items = ["theft of the bicycle;", "the weather; or", "other road users."]
    content = draw_lines(*lead_in) + draw_lines(*items, y=666, step=21)
    assert read_texts(build_pdf(content)) == [" ".join(lead_in), *items]


def test_footer_sentence_is_read_once():
    footer = draw_text(CLAUSE, y=30, size=5) + draw_text("Bike Hire Ltd, 4 Mill Road", y=810, size=8)
    data = build_pdf(draw_text(WRAPPED[0], y=120) + footer, draw_lines(*WRAPPED[1:]) + footer)
    assert_clean(data, [" ".join(WRAPPED), CLAUSE])


def test_parallel_languages_continue_in_their_columns():
    english = [
        "You must return the bicycle on time and in",
        "good condition. If you do not, we will send",
        "you a reminder, and then we may keep",
        "the whole deposit.",
    ]
    german = [
        "Sie müssen das Fahrrad pünktlich und sauber",
        "zurückgeben. Wenn Sie das nicht tun, senden",
        "wir eine Mahnung, und dann dürfen wir",
        "die ganze Kaution behalten.",
    ]
    data = build_pdf(
        draw_lines(*english[:3], y=200) + draw_lines(*german[:3], x=320, y=200),
        draw_lines(english[3], "Thank you.", step=26) + draw_lines(german[3], "Vielen Dank.", x=320, step=26),
    )
    assert read_texts(data) == [" ".join(english), "Thank you.", " ".join(german), "Vielen Dank."]


@pytest.mark.parametrize("label_end", ["", "and theft"])
def test_table_across_pages(label_end):
    def draw_row(left, right, y):
        return draw_text(left, y=y) + draw_text(right, 200, y) + f"66 {y + 13} m 500 {y + 13} l S "

    first = draw_row("Topic", "Condition", 200) + draw_row("Deposit", CLAUSE, 178)
    second = draw_row("Topic", "Condition", 760) + draw_row(label_end, "liable for it.", 738)
    data = build_pdf(
        first + draw_row("Loss, damage", "Whatever the cause may be, we are not", 156),
        second + draw_row("Scope", BODY, 716),
    )
    cut_row = f"Loss, damage {label_end}".strip() + " | Whatever the cause may be, we are not liable for it."
    assert read_texts(data) == ["Topic | Condition", f"Deposit | {CLAUSE}", cut_row, f"Scope | {BODY}"]


def test_ruled_table_drawn_line_by_line():
    cells = [
        ("Late return of", "We may keep the"),
        ("the bicycle", "whole deposit."),
        ("Loss of the", "You pay for"),
        ("key", "a new lock."),
    ]
    positions = [700, 688, 668, 656]
    content = "".join(
        draw_text(a, y=y) + draw_text(b, 250, y) for (a, b), y in zip(cells, positions, strict=True)
    )
    expected = [f"Late return of the bicycle | {CLAUSE}", "Loss of the key | You pay for a new lock."]
    assert read_texts(build_pdf(content + "66 681 m 400 681 l S")) == expected


def build_form(content, *fields):
    references = " ".join(f"{number} 0 R" for number in range(4, 4 + len(fields)))
    objects = [
        f"<< /Type /Annot /Subtype /Widget /T (f{index}) {field} >>" for index, field in enumerate(fields)
    ]
    catalog = f"/AcroForm << /Fields [{references}] >>"
    return build_pdf(content, objects=objects, catalog=catalog, page=f"/Annots [{references}]")


def test_form_fields_are_read_in_position():
    content = (
        draw_text("The fee is ______ euros.")
        + draw_text("Send me offers.", 90, 650)
        + draw_text("I agree.", 90, 630)
    )
    data = build_form(
        content,
        "/FT /Tx /V (250) /Rect [118 696 152 710]",
        "/FT /Btn /V /Yes /AS /Yes /Rect [72 648 82 658]",
        "/FT /Btn /V /Off /AS /Off /Rect [72 628 82 638]",
        f"/FT /Tx /Ff 4096 /V ({CLAUSE}) /Rect [72 540 400 600]",
        "/FT /Ch /Ff 131072 /Opt [[(a) (Fees are final.)]] /V (a) /Rect [72 480 400 495]",
        "/FT /Tx /Ff 8192 /V (secret) /Rect [72 440 400 455]",
        "/FT /Tx /F 2 /V (id42) /Rect [72 400 400 415]",
    )
    assert_clean(
        data, ["The fee is 250 euros.", "☒ Send me offers.", "☐ I agree.", CLAUSE, "Fees are final."]
    )


def test_field_that_the_page_also_draws_is_read_once():
    assert_clean(build_form(draw_text(CLAUSE), f"/FT /Tx /V ({CLAUSE}) /Rect [70 696 400 710]"), [CLAUSE])


def test_too_many_fields(monkeypatch):
    monkeypatch.setattr(pages, "MAX_PAGE_FIELDS", 0)
    with pytest.raises(ReadError, match="form fields"):
        parse_pdf(build_form(draw_text(BODY), "/FT /Tx /V (1) /Rect [70 596 400 610]"))


@pytest.mark.parametrize(
    "entries",
    [f"/FreeText /Contents ({CLAUSE})", f"/Text /Contents ({CLAUSE})", "/Stamp /AP << /N 4 0 R >>"],
)
def test_annotations_are_read(entries):
    appearance = build_stream(
        draw_text(CLAUSE, 2, 5), "/Subtype /Form /BBox [0 0 200 20] /Resources << /Font << /F 3 0 R >> >>"
    )
    page = f"/Annots [<< /Subtype {entries} /Rect [72 600 272 620] >>]"
    assert_clean(build_pdf(draw_text(BODY), objects=[appearance], page=page), [BODY, CLAUSE])


def test_dynamic_form_is_incomplete():
    data = build_pdf(
        draw_text("Please wait."),
        objects=[build_stream("<xdp/>")],
        catalog="/NeedsRendering true /AcroForm << /Fields [] /XFA 4 0 R >>",
    )
    content = parse_pdf(data)
    assert content.is_incomplete
    assert "XFA" in content.warnings[0]


def attach_files(data, files):
    document = pdfium.PdfDocument(data)
    for name, content in files.items():
        document.new_attachment(name).set_data(content)
    document.save(file := io.BytesIO())
    return file.getvalue()


def test_attached_files_are_read():
    files = {"a.pdf": build_pdf(draw_text(CLAUSE)), "b.txt": BODY.encode(), "invoice.xml": b"<invoice/>"}
    assert_clean(attach_files(build_pdf(""), files), ["a.pdf", CLAUSE, "b.txt", BODY])


@pytest.mark.parametrize("name", ["fees.xlsx", "fees.pdf"])
def test_unreadable_attachment_is_named(name):
    content = parse_pdf(attach_files(build_pdf(draw_text(BODY)), {name: zlib.compress(b"fees")}))
    assert content.is_incomplete
    assert name in content.warnings[0]


@pytest.mark.parametrize("limit", ["MAX_ATTACHMENTS", "MAX_ATTACHMENT_DEPTH"])
def test_attachment_beyond_a_limit_is_named(monkeypatch, limit):
    monkeypatch.setattr(attachments, limit, 0)
    content = parse_pdf(attach_files(build_pdf(draw_text(BODY)), {"a.txt": CLAUSE.encode()}))
    assert content.is_incomplete
    assert "a.txt" in content.warnings[0]


@pytest.mark.parametrize(
    "overlay", ["", draw_text("Appendix B", y=800, size=20), draw_text("COPY", 250, 400, 30)]
)
def test_scanned_page_is_incomplete(overlay):
    content = parse_pdf(build_pdf(draw_text(BODY), draw_image(10, 10, 575, 780) + overlay))
    assert content.is_incomplete
    assert "page 2" in content.warnings[0]


def build_page_with_image(text, font_size):
    image = Image.new("RGB", (900, 120), "white")
    ImageDraw.Draw(image).text((10, 10), text, "black", ImageFont.load_default(font_size))
    canvas = Canvas(file := io.BytesIO())
    for index in range(10):
        canvas.drawString(72, 700 - 15 * index, BODY)
    canvas.drawImage(ImageReader(image), 72, 300, 450, 60)
    canvas.save()
    return file.getvalue()


def test_image_of_a_clause_among_text_is_incomplete():
    document = read_bytes(build_page_with_image(f"{CLAUSE} You pay for any damage.", 22), source="a.pdf")
    assert document.is_incomplete
    assert "page 1" in document.warnings[0]


def test_logo_and_cover_photograph_give_no_warning():
    assert not parse_pdf(build_page_with_image("Bike Hire Ltd", 80)).warnings
    cover = draw_image(0, 0, 595, 842, "2060a0") + draw_text("Conditions", size=30)
    assert not parse_pdf(build_pdf(cover, draw_text(BODY))).warnings
