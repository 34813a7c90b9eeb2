"""Reading the inputs of a comparison."""

from pathlib import Path

from smallprint.aligning.translation import map_translation
from smallprint.document import Document
from smallprint.readers import read
from smallprint.tags.texts import LocatedText
from smallprint.utils.files import AnyPath, prefix_errors_with_path

type Source = AnyPath | Document


def load_document(source: Source, lang: str | None, lines: bool) -> Document:
    if isinstance(source, Document):
        return source
    with prefix_errors_with_path(Path(source)):
        return read(source, lang=lang, lines=lines)


def load_sentence_translations(document: Document, translation: Source, lines: bool) -> list[str]:
    return map_translation(
        LocatedText.from_document(document),
        LocatedText.from_document(load_document(translation, None, lines)),
        lines=lines,
    )
