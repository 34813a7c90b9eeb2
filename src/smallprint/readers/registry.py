"""The input formats and their detection. A new format is one module and one entry in `FORMATS`."""

import re
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import PurePath
from pkgutil import resolve_name

from smallprint.errors import NoTextError, ReadError
from smallprint.i18n import N_
from smallprint.readers.linked_files import LinkedFiles
from smallprint.segmentation.blocks import Content

SIGNATURE_SIZE = 1024
"""The number of leading bytes that identify a binary format."""
_SAMPLE_LENGTH = 20_000
"""The number of leading characters that identify a text format."""

type Parts = Iterable[tuple[str, bytes]]
"""The name and content of each file in a container, such as an archive."""


@dataclass(frozen=True, slots=True)
class Reader:
    name: str
    parser: str
    """`module:function`, imported on first use.

    The function takes `bytes` if there is a `signature`, and otherwise the decoded `str`.
    It returns `Content`, or `Parts` if the format is a container.
    """
    suffixes: tuple[str, ...]
    signature: bytes | None = None
    """A regular expression that matches the start of a binary file."""
    uses_linked_files: bool = False
    """Whether the function takes `LinkedFiles` as its second argument."""

    def parse(self, data: bytes | str, linked_files: LinkedFiles | None = None) -> Content | Parts:
        parser = resolve_name(self.parser)
        result: Content | Parts = parser(data, linked_files) if self.uses_linked_files else parser(data)
        return result


@dataclass(frozen=True, slots=True)
class UnsupportedFormat:
    signature: bytes
    message: str
    error_type: type[ReadError] = ReadError


TEXT = Reader("text", "smallprint.readers.text:parse_plain_text", (".txt",))
MARKDOWN = Reader("markdown", "smallprint.readers.markdown:parse_markdown", (".md", ".markdown"))
HTML = Reader(
    "html", "smallprint.readers.html:parse_html", (".html", ".htm", ".xhtml"), uses_linked_files=True
)
WORD = Reader("word", "smallprint.readers.word:parse_docx", (".docx",), rb"PK\x03\x04")
PDF = Reader(
    "pdf", "smallprint.readers.pdf:parse_pdf", (".pdf",), rb"%PDF-|.*?[\r\n\0\xbf ]%PDF-\d\.\d\s*[\r\n%]"
)

FORMATS: list[Reader | UnsupportedFormat] = [
    UnsupportedFormat(
        rb"\x89PNG|\xff\xd8\xff|GIF8[79]a|II\*\0|MM\0\*|RIFF.{4}WEBP|BM.{4}\0{4}|.{4}ftyp(?:hei|mif|avif)",
        N_("this is an image; run text recognition (OCR) on it first."),
        NoTextError,
    ),
    UnsupportedFormat(
        rb"\xd0\xcf\x11\xe0",
        N_("This is an old (.doc) or password-protected Office file; save it as .docx or PDF."),
    ),
    UnsupportedFormat(rb"\{\\rtf", N_("This is an RTF file; save it as .docx or PDF.")),
    UnsupportedFormat(
        rb"PK.{28}mimetypeapplication/vnd\.oasis",
        N_("This is an OpenDocument file; save it as .docx or PDF."),
    ),
    UnsupportedFormat(
        rb"PK.{28}mimetypeapplication/epub", N_("This is an EPUB book; save it as HTML or PDF.")
    ),
    UnsupportedFormat(
        rb"\x1f\x8b|7z\xbc\xaf|Rar!\x1a|\xfd7zXZ", N_("This is a compressed archive; unpack it first.")
    ),
    UnsupportedFormat(
        rb"bplist0|(?:[\w-]+:[^\n]*\n)*Content-Type: multipart/",
        N_("This is a web archive or e-mail; save it as PDF."),
    ),
    WORD,
    PDF,
    HTML,
    MARKDOWN,
    TEXT,
]
"""The first entry whose signature matches applies."""

SUFFIXES = frozenset(suffix for entry in FORMATS if isinstance(entry, Reader) for suffix in entry.suffixes)
"""The file suffixes of all readers, in lower case."""

_PROLOGUE = r"\s*+(?:(?:<\?.*?\?>|<!--.*?-->)\s*+)*+"
_HTML_ROOT = re.compile(_PROLOGUE + r"<(?:!doctype\s+html|html)[\s>]", re.I | re.S)
_HTML_PAGE = re.compile(_PROLOGUE + r"<(?:!doctype\s+html|html|head|body)[\s>]", re.I | re.S)
_HTML_FRAGMENT = re.compile(
    _PROLOGUE + r"<(?:p|div|h[1-6]|[ou]l|dl|main|article|section|details|table|span|header|nav|meta|title"
    r"|link|style|script|b|strong|font|center|pre)[\s>]|.*</(?:p|div|li)>\s*<(?:p|div|li|h[1-6])[\s>]",
    re.I | re.S,
)
_JSON = re.compile(r'\s*+(?:\[\s*+)?\{\s*+"[^"\n]*+"\s*+:')
# RFC 5322 fields with their folded lines, after the separator line of an mbox or the byte count of an .emlx.
_MAIL_HEADERS = re.compile(r"\s*+(?:From [^\n]*+\n|\d++\s++)?(?:[!-9;-~]++:[^\n]*+\n(?:[ \t][^\n]*+\n)*+)++")
_MAIL_ENCODING = re.compile(
    r"^Content-(?:Transfer-Encoding:\s*+(?:base64|quoted-printable)|Type:\s*+(?:multipart|message)/)",
    re.I | re.M,
)
_MARKDOWN_SYNTAX = re.compile(
    r"^#{1,6} \S|^\|? ?:?-{3,}:? ?\||\]\((?:https?:|[/#])|\*\*\w[^*\n]*\*\*|\A---\s*^\w+:", re.M
)


def get_declared_format(data: bytes, source: str) -> str | None:
    """Return the name of the reader that `find_declared_reader` selects."""
    reader = find_declared_reader(data, source)
    return reader.name if reader else None


def find_declared_reader(data: bytes, source: str) -> Reader | None:
    """Return the reader for the signature or HTML root element of `data`, else for the suffix of `source`."""
    if reader := find_binary_reader(data):
        return reader
    is_html = _HTML_ROOT.match(data[:_SAMPLE_LENGTH].decode("utf-8-sig", "replace"))
    return HTML if is_html else _find_reader_by_suffix(source)


def find_binary_reader(data: bytes) -> Reader | None:
    """Return the reader for the signature of `data`. Raise `ReadError` for an `UnsupportedFormat`."""
    head = data[:SIGNATURE_SIZE]
    for entry in FORMATS:
        if entry.signature and re.match(entry.signature, head, re.S):
            if isinstance(entry, UnsupportedFormat):
                raise entry.error_type(entry.message)
            return entry
    return None


def check_suffix(text: str, source: str) -> None:
    """Raise `ReadError` if `source` has the suffix of a binary format, unless `text` is a web page."""
    if (reader := _find_reader_by_suffix(source)) and reader.signature and not _HTML_PAGE.match(text):
        raise ReadError(f"This is not a valid {PurePath(source).suffix} file: it is damaged or misnamed.")


def select_text_reader(text: str, source: str, *, lines: bool) -> Reader:
    """Return the reader for `text`, by its syntax and the suffix of `source`."""
    head = text[:_SAMPLE_LENGTH]
    if _JSON.match(head):
        raise ReadError(
            N_("This is JSON, such as a result of smallprint, not a document. Name the original document.")
        )
    if _is_encoded_mail(text):
        raise ReadError(
            N_("This is an encoded e-mail or web archive; open it, and save it as PDF or copy its text.")
        )
    declared = _find_reader_by_suffix(source)
    if declared and not declared.signature and declared not in (TEXT, MARKDOWN):
        return declared
    is_markdown = declared is MARKDOWN or (declared is not TEXT and _MARKDOWN_SYNTAX.search(head))
    if _HTML_PAGE.match(head) or (not (lines or is_markdown) and _HTML_FRAGMENT.match(head)):
        return HTML
    return MARKDOWN if is_markdown else TEXT


def _find_reader_by_suffix(source: str) -> Reader | None:
    suffix = PurePath(source).suffix.lower()
    return next((entry for entry in FORMATS if isinstance(entry, Reader) and suffix in entry.suffixes), None)


def _is_encoded_mail(text: str) -> bool:
    headers = _MAIL_HEADERS.match(text)
    return bool(headers and _MAIL_ENCODING.search(headers[0]))
