import io
import zipfile

import pytest

from smallprint.errors import ReadError
from smallprint.ooxml import package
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


def build_docx(body: str) -> bytes:
    return build_archive({"document": f"<w:document {NAMESPACES}><w:body>{body}</w:body></w:document>"})


def build_paragraph(text: str) -> str:
    return f"<w:p><w:r><w:t>{text}</w:t></w:r></w:p>"


ENTITY = f'<!DOCTYPE d [<!ENTITY e "text">]><w:document {NAMESPACES}>{build_paragraph("&e;")}</w:document>'
UNREADABLE = {
    "password-protected": b"\xd0\xcf\x11\xe0" + "EncryptedPackage".encode("utf-16-le"),
    "old Word file": b"\xd0\xcf\x11\xe0",
    "damaged": build_docx("<w:p>"),
    "incomplete": build_docx(build_paragraph("Text."))[:-30],
    "not a Word document": build_archive({"document": "<a/>"}),
    "unpack it first": build_archive({"other": "<a/>"}),
    "document type": build_archive({"document": ENTITY}),
    "nested": build_docx("<w:sdt>" * 300 + "</w:sdt>" * 300),
}


@pytest.mark.parametrize("message", UNREADABLE)
def test_unreadable_package_is_rejected(message: str) -> None:
    with pytest.raises(ReadError, match=message):
        parse_docx(UNREADABLE[message])


def test_deepest_nesting_is_read() -> None:
    content = parse_docx(build_docx("<w:sdt>" * 245 + build_paragraph("Text.") + "</w:sdt>" * 245))
    assert [block.text for block in content.blocks] == ["Text."]


def test_zip_bomb_is_rejected() -> None:
    with pytest.raises(ReadError, match="unpacks to more than"):
        parse_docx(build_docx(" " * package.MAX_XML_BYTES))
