import io
from collections.abc import Callable, Iterable
from itertools import product
from random import Random

import pytest
from PIL import Image
from reportlab.lib.styles import ParagraphStyle
from reportlab.lib.utils import ImageReader
from reportlab.pdfbase.pdfmetrics import registerFont, stringWidth
from reportlab.pdfbase.ttfonts import TTFont
from reportlab.pdfgen.canvas import Canvas
from reportlab.platypus import BaseDocTemplate, Frame, PageTemplate, Paragraph, SimpleDocTemplate, Table

from smallprint.errors import NoTextError, ReadError
from smallprint.readers import read_bytes
from smallprint.readers.pdf import pages, parse_pdf

Drawing = Callable[[Canvas], object]
BOLD = "Helvetica-Bold"


def draw_text(x: float, y: float, text: str, size: float = 10, font: str = "Helvetica") -> Drawing:
    return lambda canvas: (canvas.setFont(font, size), canvas.drawString(x, y, text))


def draw_lines(*texts: str, x: float = 72, y: float = 700, step: float = 13) -> list[Drawing]:
    return [draw_text(x, y - step * index, text) for index, text in enumerate(texts)]


def interleave_columns(*columns: list[Drawing]) -> list[Drawing]:
    """A line from each column in turn."""
    return [column[row] for row in range(max(map(len, columns))) for column in columns if row < len(column)]


def build_pdf(*drawn: Iterable[Drawing], **options: object) -> bytes:
    canvas = Canvas(file := io.BytesIO(), **options)
    for page in drawn:
        for draw in page:
            draw(canvas)
        canvas.showPage()
    canvas.save()
    return file.getvalue()


def read_texts(data: bytes) -> list[str]:
    return [block.text for block in parse_pdf(data).blocks]


def draw_scan(canvas: Canvas) -> None:
    canvas.drawImage(ImageReader(Image.new("L", (20, 20), 200)), 0, 0, 595, 842)


def draw_bullet(y: float) -> Drawing:
    return lambda canvas: canvas.circle(76, y + 3, 1.8, fill=1)


LEFT, RIGHT = (
    draw_lines("We are not", "liable for delay."),
    draw_lines("You may cancel", "at any time.", x=320),
)
BOTH = ["We are not liable for delay.", "You may cancel at any time."]
MIDDLE = draw_lines("Fees are due", "each month.", x=200)
WIDE = "These terms apply to every order that you place with us, by any means whatever."

LAYOUTS = {
    "columns": (LEFT + RIGHT, BOTH),
    "columns drawn across": (interleave_columns(LEFT, RIGHT), BOTH),
    "columns drawn right first": (RIGHT + LEFT, BOTH),
    "three columns": (
        interleave_columns(LEFT, MIDDLE, RIGHT),
        [BOTH[0], "Fees are due each month.", BOTH[1]],
    ),
    "columns off each other's baselines": (
        interleave_columns(LEFT, draw_lines("You may cancel", "at any time.", x=320, y=694)),
        BOTH,
    ),
    "columns in capitals": (
        interleave_columns(
            draw_lines("WE ARE NOT", "LIABLE."), draw_lines("YOU MAY CANCEL", "AT ANY TIME.", x=320)
        ),
        ["WE ARE NOT LIABLE.", "YOU MAY CANCEL AT ANY TIME."],
    ),
    "full width around columns": (
        [
            draw_text(220, 760, "Terms of Service", 18),
            draw_text(72, 730, WIDE),
            *interleave_columns(LEFT, RIGHT),
            draw_text(72, 660, WIDE),
        ],
        ["Terms of Service", WIDE, *BOTH, WIDE],
    ),
    "a short heading below columns": (
        [*interleave_columns(LEFT, RIGHT), draw_text(72, 650, "Scope", 12, BOLD), draw_text(72, 635, WIDE)],
        [*BOTH, "Scope", WIDE],
    ),
    "a sentence across columns": (
        interleave_columns(
            draw_lines("We may close your account", "without notice and keep all"),
            draw_lines("of the money that is", "left in it.", x=320),
        ),
        ["We may close your account without notice and keep all of the money that is left in it."],
    ),
    "hanging numbers in columns": (
        interleave_columns([draw_text(50, 700, "1.1")], LEFT, [draw_text(298, 700, "1.2")], RIGHT),
        [f"1.1 {BOTH[0]}", f"1.2 {BOTH[1]}"],
    ),
    "hanging numbers drawn last": (
        [
            *draw_lines("We are not", "liable for delay.", "you pay tax."),
            draw_text(40, 700, "9.1"),
            draw_text(40, 674, "(a)"),
        ],
        [f"9.1 {BOTH[0]}", "(a) you pay tax."],
    ),
    "wide spacing": (draw_lines("We are not", "liable for delay.", step=48), BOTH[:1]),
    "wide spacing before a capital": (
        draw_lines("Wir haften nicht für leichte", "Fahrlässigkeit.", step=28),
        ["Wir haften nicht für leichte Fahrlässigkeit."],
    ),
    "a reference at the start of a line": (
        draw_lines("We may end this contract as set out in clause", "9.1 of these terms."),
        ["We may end this contract as set out in clause 9.1 of these terms."],
    ),
    "a list": (
        draw_lines("We are not liable for:", "(a) delay by any carrier; or", "(b) loss"),
        ["We are not liable for:", "(a) delay by any carrier; or", "(b) loss"],
    ),
    "bullets drawn as shapes": (
        [
            draw_text(72, 713, "You may not:"),
            draw_bullet(700),
            draw_bullet(687),
            *draw_lines("resell it", "copy it", x=86),
        ],
        ["You may not:", "• resell it", "• copy it"],
    ),
    "a price list": (
        interleave_columns(draw_lines("Basic plan", "Family plan"), draw_lines("€ 5", "€ 9", x=300)),
        ["Basic plan € 5", "Family plan € 9"],
    ),
    "a table of single lines": (
        interleave_columns(
            draw_lines("session", "basket"), draw_lines("Keeps you signed in.", "Holds your order.", x=300)
        ),
        ["session | Keeps you signed in.", "basket | Holds your order."],
    ),
    "loose justified lines": (
        interleave_columns(
            draw_lines("Notwithstanding", "responsibilities", "you pay."), draw_lines("our", "too,", x=170)
        ),
        ["Notwithstanding our responsibilities too, you pay."],
    ),
    "a watermark": (
        [*LEFT, lambda c: (c.rotate(45), c.setFont(BOLD, 70), c.drawString(400, 0, "DRAFT"))],
        BOTH[:1],
    ),
}


@pytest.mark.parametrize(("page", "expected"), LAYOUTS.values(), ids=LAYOUTS)
def test_layout(page: list[Drawing], expected: list[str]) -> None:
    assert read_texts(build_pdf(page)) == expected


@pytest.mark.parametrize(
    ("broken", "expected"),
    [
        (["We exclude all lia-", "bility."], "We exclude all liability."),
        (["WE EXCLUDE ALL LIA-", "BILITY."], "WE EXCLUDE ALL LIABILITY."),
        (["Fees are non-", "refundable."], "Fees are non-refundable."),
        (["A sign-in is a sign-", "in."], "A sign-in is a sign-in."),
        (["It has a 30-", "day term."], "It has a 30-day term."),
        (["Es gilt das EU-", "Recht."], "Es gilt das EU-Recht."),
        (["Es gelten Liefer-", "und Zahlungsfristen."], "Es gelten Liefer- und Zahlungsfristen."),
        (["We may end it -", "without notice."], "We may end it - without notice."),
    ],
)
def test_hyphens(broken: list[str], expected: str) -> None:
    assert read_texts(build_pdf(draw_lines(*broken))) == [expected]
    assert read_texts(build_pdf(interleave_columns(draw_lines(*broken), RIGHT))) == [expected, BOTH[1]]


@pytest.mark.parametrize("size", [8, 10])
@pytest.mark.parametrize("y", [30, 60, 800])
@pytest.mark.parametrize("running", ["Acme terms", "{}", "- {} -", "Page {} of 2", "Acme Ltd | Terms | {}"])
def test_page_break_with_running_text(running: str, y: int, size: int) -> None:
    first = [
        draw_text(72, 120, "We may close your account and are not lia-"),
        draw_text(72, y, running.format(1), size),
    ]
    second = [
        draw_text(72, 740, "ble for any loss. You may cancel."),
        draw_text(72, y, running.format(2), size),
    ]
    [block] = parse_pdf(build_pdf(first, second)).blocks
    assert block.text == "We may close your account and are not liable for any loss. You may cancel."
    assert block.pages == ((0, 1), (block.text.index("ble for"), 2))


@pytest.mark.parametrize("repeated", ["All fees are final.", "Article {}", "The fee is {} euros."])
def test_repeated_body_text_is_kept(repeated: str) -> None:
    drawn = [[draw_text(72, 770, repeated.format(n)), draw_text(72, 740, BOTH[n - 1])] for n in (1, 2)]
    assert read_texts(build_pdf(*drawn)) == [repeated.format(1), BOTH[0], repeated.format(2), BOTH[1]]


def test_footnote_does_not_cut_a_sentence() -> None:
    first = [
        draw_text(72, 120, "Whatever the cause may be, we are not"),
        draw_text(72, 90, "1 Prices include tax.", 7),
    ]
    expected = ["Whatever the cause may be, we are not liable for delay.", "1 Prices include tax."]
    assert read_texts(build_pdf(first, draw_lines("liable for delay."))) == expected


def test_headings() -> None:
    page = [
        draw_text(72, 760, "Terms", 18),
        draw_text(72, 730, "1. Delay", font=BOLD),
        *draw_lines(WIDE, y=717),
    ]
    blocks = parse_pdf(build_pdf([*page, draw_text(72, 690, "We are not liable.", font=BOLD)])).blocks
    assert [(b.kind, b.depth) for b in blocks] == [("heading", 1), ("heading", 2), *[("paragraph", 0)] * 2]


def test_ligatures() -> None:
    registerFont(TTFont("Vera", "Vera.ttf"))
    assert read_texts(build_pdf([draw_text(72, 700, "Fees are \ufb01nal and \ufb02at.", font="Vera")])) == [
        "Fees are final and flat."
    ]


@pytest.mark.parametrize("shown", [0, 90, 180, 270])
@pytest.mark.parametrize("drawn", [0, 90, 180, 270])
def test_rotated_pages(drawn: int, shown: int) -> None:
    def turn(canvas: Canvas) -> None:
        canvas.setPageRotation(shown)
        canvas.translate(400, 400)
        canvas.rotate(drawn)
        canvas.translate(-400, -400)

    assert read_texts(build_pdf([turn, *interleave_columns(LEFT, RIGHT)], pagesize=(800, 800))) == BOTH


def test_table_is_read_row_by_row() -> None:
    cells = [["Late payment", "We may charge interest and also suspend your account."], ["Delay", BOTH[0]]]
    table = Table(
        [[Paragraph(c) for c in row] for row in cells],
        [120, 130],
        style=[("VALIGN", (0, 0), (-1, -1), "TOP")],
    )
    SimpleDocTemplate(file := io.BytesIO()).build([table])
    assert read_texts(file.getvalue()) == [" | ".join(row) for row in cells]


WORDS = ["we", "may", "change", "the", "agreement", "without", "notice", "Customer", "responsibilities", "30"]


# Explicit seeds: Hypothesis derives its own from the test's source, so a rename would change the cases.
@pytest.mark.parametrize(("seed", "columns", "justified"), list(product(range(4), (1, 2, 3), (False, True))))
def test_typeset_terms_round_trip(seed: int, columns: int, justified: bool) -> None:
    random = Random(seed)
    clauses = [
        f"{n}. We {' '.join(random.choices(WORDS, k=random.randint(3, 90)))} now." for n in range(1, 25)
    ]
    frames = [Frame(50 + 495 / columns * n, 72, 495 / columns, 700) for n in range(columns)]
    template = PageTemplate(frames=frames, onPage=lambda c, d: draw_text(280, 40, f"Page {d.page}", 8)(c))
    style = ParagraphStyle("terms", spaceAfter=6, alignment=4 if justified else 0)
    BaseDocTemplate(file := io.BytesIO(), pageTemplates=[template]).build(
        [Paragraph(c, style) for c in clauses]
    )
    assert read_texts(file.getvalue()) == clauses


def draw_justified_lines(*texts: str, width: float = 130) -> list[Drawing]:
    """Draw each of `texts` with its spaces widened so that the line is `width` points wide."""
    drawings = []
    for index, text in enumerate(texts):
        words = text.split()
        gap = (width - stringWidth("".join(words), "Helvetica", 10)) / (len(words) - 1)
        x = 72.0
        for word in words:
            drawings.append(draw_text(x, 700 - 13 * index, word))
            x += stringWidth(word, "Helvetica", 10) + gap
    return drawings


JUSTIFIED_LINES = [
    "We may change the terms of",
    "this agreement at any time if",
    "we have sent you a notice of",
]


@pytest.mark.parametrize("line", ["telecommunications 30", "30 telecommunications"])
def test_number_in_a_stretched_line_is_not_a_price_or_label(line: str) -> None:
    lines = [*JUSTIFIED_LINES, line, "working days before we do."]
    assert read_texts(build_pdf(draw_justified_lines(*lines))) == [" ".join(lines)]


def test_prices_at_the_margin_of_justified_text_stay_separate() -> None:
    prices = ["setup 30", "support 20"]
    data = build_pdf(draw_justified_lines(*JUSTIFIED_LINES, "the fees that are listed here:", *prices))
    assert read_texts(data)[-1] == prices[-1]


def test_sentence_continues_after_a_two_word_line_at_a_column_break() -> None:
    left = [*JUSTIFIED_LINES * 4, "telecommunications responsibilities"]
    right = ["Customers have under the", "terms of this agreement."]
    data = build_pdf([*draw_lines(*left), *draw_lines(*right, x=320)])
    assert read_texts(data) == [" ".join(left + right)]


def test_sentences_have_their_pages() -> None:
    data = build_pdf(
        draw_lines("Fees are final. We are not", y=100), draw_lines("liable for delay. You may cancel.")
    )
    document = read_bytes(data, source="terms.pdf", lang="en")
    actual = [(document.get_text(sentence), sentence.page) for sentence in document.sentences]
    assert actual == [("Fees are final.", 1), (BOTH[0], 1), ("You may cancel.", 2)]


@pytest.mark.parametrize("page", [[draw_scan], [draw_scan, draw_text(72, 20, "Scanned with a phone")], []])
def test_scanned_pdf_has_no_text(page: list[Drawing]) -> None:
    with pytest.raises(NoTextError, match=r"No legal text found.*scanned.*OCR"):
        parse_pdf(build_pdf(page))


def test_partly_scanned() -> None:
    [warning] = parse_pdf(build_pdf(LEFT, [draw_scan], [draw_scan], [], RIGHT, [draw_scan])).warnings
    assert "pages 2-3, 6" in warning


def test_garbled_text_is_reported() -> None:
    garbled = [
        lambda canvas: canvas.addLiteral(r"BT /F1 10 Tf 72 700 Td (\1\3\4\5 \6\7\16\17 \20\21\22) Tj ET")
    ]
    content = parse_pdf(build_pdf(LEFT, garbled))
    assert [block.text for block in content.blocks] == BOTH[:1]
    assert "Garbled text was not read on page 2" in content.warnings[0]
    with pytest.raises(NoTextError, match="garbled"):
        parse_pdf(build_pdf(garbled))


@pytest.mark.parametrize(
    ("data", "message"),
    [
        (build_pdf(LEFT, encrypt="secret"), "encrypted"),
        (build_pdf(LEFT)[:-200], "truncated"),
        (b"%PDF-1.7\nnothing\n%%EOF", "damaged"),
        (b"<html>Not found</html>", "not a PDF"),
    ],
    ids=["encrypted", "truncated", "damaged", "other"],
)
def test_unreadable_pdf_is_rejected(data: bytes, message: str) -> None:
    with pytest.raises(ReadError, match=message):
        parse_pdf(data)


@pytest.mark.parametrize("limit", ["MAX_PAGES", "MAX_CHARACTERS", "MAX_PAGE_CHARACTERS"])
def test_limits(limit: str, monkeypatch: pytest.MonkeyPatch) -> None:
    monkeypatch.setattr(pages, limit, 1)
    with pytest.raises(ReadError, match=r"more than|too much"):
        parse_pdf(build_pdf(LEFT, RIGHT))
