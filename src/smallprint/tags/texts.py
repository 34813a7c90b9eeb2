"""A document together with the raw text into which tags are inserted."""

import codecs
from dataclasses import dataclass, replace

from smallprint.document import Document
from smallprint.i18n import _
from smallprint.readers import get_declared_format, load_bytes, read_bytes
from smallprint.readers.text import decode_text
from smallprint.tags.formats import strip_tags
from smallprint.tags.positions import LineIndex, locate_sentences
from smallprint.utils.files import File, prefix_errors_with_path

RICH_FORMATS = ("html", "pdf", "word")
"""Formats whose raw content cannot be written back with inline tags."""


@dataclass(frozen=True, slots=True, kw_only=True)
class LocatedText:
    document: Document
    text: str
    """The raw content of a text or Markdown file, without tags. For other formats, the extracted text."""
    spans: tuple[tuple[int, int], ...]
    """The (start, end) offsets in `text` of the document's sentences."""

    @classmethod
    def from_document(cls, document: Document, text: str | None = None) -> LocatedText:
        text = document.text if text is None else text
        return cls(document=document, text=text, spans=tuple(locate_sentences(document, text)))

    def get_sentence_texts(self) -> list[str]:
        """Return the text of each sentence, with whitespace collapsed."""
        return [" ".join(self.document.get_text(sentence).split()) for sentence in self.document.sentences]

    def get_line_numbers(self) -> list[int]:
        """Return the 1-based line of `text` on which each sentence starts."""
        line_index = LineIndex(self.text)
        return [line_index.get_line_number(start) for start, _ in self.spans]


def read_untagged(path: File, *, lang: str | None = None, lines: bool = False) -> LocatedText:
    """Read `path` in any format. Tags in an `.xml` file are stripped."""
    with prefix_errors_with_path(path):
        data = load_bytes(path)
        if get_declared_format(data, str(path)) in RICH_FORMATS:
            return LocatedText.from_document(read_bytes(data, source=str(path), lang=lang, lines=lines))
        text = decode_with_bom(data)
        plain = strip_tags(text) if path.suffix.lower() == ".xml" else text
        document = read_plain_text(plain, path, lang=lang, lines=lines)
    return LocatedText.from_document(
        document if plain == text else add_warnings(document, _("Its own tags were left out.")), plain
    )


def read_plain_text(text: str, path: File, *, lang: str | None, lines: bool) -> Document:
    return read_bytes(text.encode(), source=str(path), lang=lang, lines=lines)


def decode_with_bom(data: bytes) -> str:
    """Decode `data`, keeping a UTF-8 byte order mark so that it can be written back byte for byte."""
    return "\ufeff" * data.startswith(codecs.BOM_UTF8) + decode_text(data)


def add_warnings(document: Document, *warnings: str) -> Document:
    return replace(document, warnings=(*document.warnings, *warnings))
