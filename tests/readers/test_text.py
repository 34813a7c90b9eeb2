import textwrap
from pathlib import Path

import pytest

from smallprint.errors import NoTextError, ReadError
from smallprint.readers import MAX_CHARACTERS, read, read_bytes, read_text, text

PARAGRAPHS = [
    "1. Prices",
    "1.1 We may change our prices and third-party fees at any time, as set out in clause 3.2 of these "
    "terms. The new price applies from 1. January of the following year, or after 14 days if that is sooner.",
    "1.2 We are not liable for any of the following, however it is caused and whoever may have caused it:",
    "(a) loss of data that you have stored with us or with one of our partners - in any country;",
    "(b) delay.",
    "1.3 We may hand this contract to any other company of our choice, in any country, without asking you "
    "first and without telling you afterwards, and that company may then do the same.",
    "2. Haftung",
    "2.1 Wir haften nach Ziff. 3.2 Abs. 1 bis 2 Mio. Euro für Waren- und Lieferschäden. Die Frist endet am "
    "3. Mai. Danach gilt der Vollpreis.",
    "2.2 THE SERVICE IS PROVIDED AS IT IS AND WE GIVE NO PROMISE OF ANY KIND THAT IT WILL WORK FOR YOU.",
]


def read_texts(content: str) -> list[str]:
    return [block.text for block in text.parse_plain_text(content).blocks]


@pytest.mark.parametrize("gap", ["\n", "\n\n"])
@pytest.mark.parametrize("hanging", ["", "    "])
def test_wrapping_changes_nothing(gap: str, hanging: str) -> None:
    for width in [*range(24, 140), 1000]:
        wrapped = gap.join(textwrap.fill(part, width, subsequent_indent=hanging) for part in PARAGRAPHS)
        assert read_texts(wrapped) == PARAGRAPHS, width


@pytest.mark.parametrize(
    "lines",
    [
        ["Fees are final and are never paid back.", "We may change prices whenever we like.", "You may go."],
        ["You may:", "see your data", "erase it"],
        ["Acme Ltd", "12 High Street", "London", "help@example.com"],
        ["Limits of our liability to you", "We are not liable for delay."],
    ],
)
def test_whole_lines_stay_apart(lines: list[str]) -> None:
    assert read_texts("\n".join(lines)) == lines


@pytest.mark.parametrize(
    ("sentence", "encoding"),
    [
        ("Wir haften nicht für Verzug.", "cp1252"),
        ("Nous pouvons résilier à tout moment.", "cp1252"),
        ("We’re not liable for “delay” – ever.", "cp1252"),
        ("Opłaty są ostateczne.", "cp1250"),
        ("Μπορούμε να αλλάξουμε τις τιμές.", "cp1253"),
        *(("Możemy zmienić ceny.", name) for name in ("utf-8", "utf-8-sig", "utf-16", "utf-16-be", "cp1250")),
    ],
)
def test_encodings(sentence: str, encoding: str) -> None:
    assert read_bytes(sentence.encode(encoding), source="a.txt").text == sentence


@pytest.mark.parametrize(
    ("source", "content"),
    [
        ("<stdin>", "Fees are final."),
        ("<stdin>", "<p>Fees are <b>final</b>.</p>"),
        ("<stdin>", "Fees are [final](https://example.com)."),
        ("<stdin>", "Fees \x1b[1mare\x1b[0m final.\x1a"),
        ("A.MD", "Fees are *final*."),
        ("a.HTM", "Fees are <i>final</i>."),
        ("a.txt", "<!-- saved -->\n<!DOCTYPE html><p>Fees are final."),
        ("a.pdf", "<html><p>Fees are final."),
    ],
)
def test_formats(source: str, content: str) -> None:
    assert read_bytes(content.encode("utf-16"), source=source).text == "Fees are final."
    assert read_text(content, source=source).text == "Fees are final."


@pytest.mark.parametrize(
    ("data", "error", "message"),
    [
        (b"", NoTextError, "empty"),
        (b" \r\n 1 ", NoTextError, "no words"),
        (b"\x89PNG\r\n\x1a\n" + bytes(20), NoTextError, "image"),
        (b"\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1", ReadError, r"\.doc\b"),
        (rb"{\rtf1 Fees are final.}", ReadError, "RTF"),
        (b"PK\x03\x04" + bytes(26) + b"mimetypeapplication/vnd.oasis", ReadError, "OpenDocument"),
        (bytes(range(256)) * 4, ReadError, "binary"),
    ],
)
def test_unsupported_input_is_rejected(data: bytes, error: type[ReadError], message: str) -> None:
    with pytest.raises(error, match=message):
        read_bytes(data, source="terms.txt")


def test_paths_and_limits(tmp_path: Path) -> None:
    with pytest.raises(ReadError, match="folder"):
        read(tmp_path)
    with pytest.raises(ReadError, match="no such file"):
        read(tmp_path / "missing.txt")
    with pytest.raises(ReadError, match="limit"):
        read_text("a" * (MAX_CHARACTERS + 1))


def test_lines_are_kept_as_they_are() -> None:
    blocks = text.split_lines(" We  may \r\n\n# end\u2028it. Or\fnot.\rFees").blocks
    assert [block.text for block in blocks] == [" We  may ", "# end\u2028it. Or\fnot.", "Fees"]
    assert len(read_text("We may. You may.\nnot go", lines=True).sentences) == 2


def test_empty_input_has_no_text() -> None:
    assert text.decode_text(b"") == ""


@pytest.mark.parametrize("data", [b"Fees are final.", b"%PDF-1.4\n", b"PK\x03\x04 and more"])
def test_size_limit_applies_to_every_format(data: bytes, monkeypatch: pytest.MonkeyPatch) -> None:
    monkeypatch.setattr("smallprint.readers.files.MAX_BYTES", 5)
    with pytest.raises(ReadError, match="larger than"):
        read_bytes(data, source="<stdin>")


@pytest.mark.parametrize(
    ("markdown", "expected"),
    [
        ("**Indemnification.**You pay.", "Indemnification. You pay."),
        ("**Fees: **You pay.", "Fees: You pay."),
        ("Fees** and taxes** apply.", "Fees** and taxes** apply."),
        (r"Type \*\*stop\*\* &amp; `**go.**now`.", "Type **stop** & **go.**now."),
        ("Card ****1234 or ****5678.", "Card ****1234 or ****5678."),
    ],
)
def test_malformed_bold_loses_its_asterisks(markdown: str, expected: str) -> None:
    assert read_text(markdown, source="a.md").text == expected


def test_an_invalid_byte_in_utf8_is_named() -> None:
    data = "Můžeme kdykoli změnit ceny. Za žádné škody neručíme a peníze nevracíme.\n".encode() * 3
    assert not read_bytes(data, source="a.txt").warnings
    for valid in (
        data,
        "Die Gebühr für Änderungen beträgt fünf Euro.\n".encode(),
        "We don’t refund fees.\n".encode(),
    ):
        with pytest.raises(ReadError, match="invalid byte"):
            read_bytes(valid + b"\xa7 3\n", source="a.txt")


@pytest.mark.parametrize("line_end", ["\n", "\r\n"])
@pytest.mark.parametrize("encoding", ["base64", "Quoted-Printable"])
def test_encoded_mail_is_refused(encoding: str, line_end: str) -> None:
    headers = "Received: from a\n\tby b\n" * 200 + f"Subject: Terms\nContent-Transfer-Encoding: {encoding}\n"
    with pytest.raises(ReadError, match="e-mail"):
        read_bytes(f"{headers}\nGeb=C3=BChr\n".replace("\n", line_end).encode(), source="terms.txt")


def test_a_pasted_mail_is_read() -> None:
    assert read_text("From: Acme\nSubject: Terms\n\nFees are final.").text.endswith("Fees are final.")


@pytest.mark.parametrize(
    "result",
    ['{"schema": 1, "text": "Pay."}', '[\n {\n  "schema": 1}]', '{"source": "a", "error": "b"}\n' * 2],
)
def test_json_is_refused(result: str) -> None:
    with pytest.raises(ReadError, match="JSON"):
        read_bytes(result.encode("utf-16"), source="<stdin>")
