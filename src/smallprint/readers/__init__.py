"""A file, bytes or a string -> `Document`s. `registry` lists the formats."""

import os
from collections import deque
from collections.abc import Collection
from dataclasses import replace
from hashlib import sha256
from pathlib import Path

from smallprint.document import Document
from smallprint.errors import NoTextError, ReadError
from smallprint.i18n import N_, _
from smallprint.readers import registry
from smallprint.readers.files import MAX_BYTES, MAX_CHARACTERS, check_file_size, check_text_length, load_bytes
from smallprint.readers.linked_files import LinkedFiles, load_linked_files
from smallprint.readers.registry import SIGNATURE_SIZE, SUFFIXES, Parts, get_declared_format
from smallprint.readers.text import decode_text, split_lines
from smallprint.segmentation.blocks import Content

__all__ = [
    "MAX_BYTES",
    "MAX_CHARACTERS",
    "SIGNATURE_SIZE",
    "SUFFIXES",
    "find_documents",
    "get_declared_format",
    "load_bytes",
    "read",
    "read_all",
    "read_all_bytes",
    "read_bytes",
    "read_text",
]

MAX_PARTS = 1_000
"""The limit on the files in a container, at all depths together. It also bounds the nesting."""


def read(path: str | os.PathLike[str], *, lang: str | None = None, lines: bool = False) -> Document:
    """Read a text, Markdown, HTML, PDF or Word file.

    `lang` overrides the detected language. With `lines`, each line of a text file is one sentence.
    """
    return _get_only_document(read_all(path, lang=lang, lines=lines))


def read_bytes(
    data: bytes,
    *,
    source: str,
    lang: str | None = None,
    lines: bool = False,
    linked_files: LinkedFiles | None = None,
) -> Document:
    """Read `data`, in the format that its content or else the suffix of `source` indicates.

    No file is opened: a page's frames and style sheets are taken from `linked_files`.
    """
    return _get_only_document(
        read_all_bytes(data, source=source, lang=lang, lines=lines, linked_files=linked_files)
    )


def read_text(text: str, *, source: str = "<text>", lang: str | None = None, lines: bool = False) -> Document:
    """Read a string of plain text, Markdown or HTML."""
    text = text.removeprefix("\ufeff").encode(errors="replace").decode()  # Replaces lone surrogates.
    content = _parse_text(text, source, lines, None)
    if isinstance(content, Content):
        return _build_document(content, source, lang, lines)
    return _get_only_document(_read_parts(content, source, lang, lines))


def read_all(path: str | os.PathLike[str], *, lang: str | None = None, lines: bool = False) -> list[Document]:
    """Like `read`, but return every document of a container. Their `source` is `path/name`."""
    data = load_bytes(Path(path))
    linked_files = load_linked_files(Path(path), data)
    return read_all_bytes(data, source=os.fspath(path), lang=lang, lines=lines, linked_files=linked_files)


def read_all_bytes(
    data: bytes,
    *,
    source: str,
    lang: str | None = None,
    lines: bool = False,
    linked_files: LinkedFiles | None = None,
) -> list[Document]:
    """Like `read_bytes`, but return every document of a container."""
    content = _parse_bytes(data, source, lines, linked_files)
    if isinstance(content, Content):
        return [_build_document(content, source, lang, lines, data)]
    return _read_parts(content, source, lang, lines)


def find_documents(directory: Path, suffixes: Collection[str] = SUFFIXES) -> list[Path]:
    """Return the files with one of `suffixes` at any depth, except hidden files and Word's lock files."""
    paths = (path for path in directory.rglob("*") if not path.name.startswith((".", "~$")))
    if files := sorted(path for path in paths if path.suffix.lower() in suffixes and path.is_file()):
        return files
    raise ReadError(f"{directory} holds no file that ends in {', '.join(sorted(suffixes))}.")


def _get_only_document(documents: list[Document]) -> Document:
    if len(documents) > 1:
        raise ReadError(f"The file holds {len(documents):,} documents. Save each as a file of its own.")
    return documents[0]


def _read_parts(parts: Parts, source: str, lang: str | None, lines: bool) -> list[Document]:
    """Read nested containers breadth first. An unreadable part fails the whole container."""
    documents = []
    part_count = byte_count = 0
    containers = deque([(source, parts)])
    while containers:
        container_source, parts = containers.popleft()
        for name, data in parts:
            part_count, byte_count = part_count + 1, byte_count + len(data)
            if part_count > MAX_PARTS or byte_count > MAX_BYTES:
                raise ReadError(f"The file holds more than {MAX_PARTS:,} files or {MAX_BYTES // 10**6} MB.")
            part_source = f"{container_source}/{name}"
            try:
                if isinstance(content := _parse_bytes(data, part_source, lines, None), Content):
                    documents.append(_build_document(content, part_source, lang, lines, data))
                else:
                    containers.append((part_source, content))
            except ReadError as error:
                raise ReadError(f"{name}: {error}") from error
    if not documents:
        raise NoTextError(N_("the input is empty."))
    return documents


def _parse_bytes(data: bytes, source: str, lines: bool, linked_files: LinkedFiles | None) -> Content | Parts:
    check_file_size(data)
    if not data:
        raise NoTextError(N_("the input is empty."))
    if reader := registry.find_binary_reader(data):
        return reader.parse(data, linked_files)
    text = decode_text(data)
    registry.check_suffix(text, source)
    return _parse_text(text, source, lines, linked_files)


def _parse_text(text: str, source: str, lines: bool, linked_files: LinkedFiles | None) -> Content | Parts:
    reader = registry.select_text_reader(text, source, lines=lines)
    if reader in (registry.TEXT, registry.MARKDOWN):  # Other formats may be mostly markup.
        check_text_length(len(text))
        if lines:
            return split_lines(text)
    return reader.parse(text, linked_files)


def _build_document(
    content: Content, source: str, lang: str | None, lines: bool, data: bytes | None = None
) -> Document:
    from smallprint.segmentation.builder import build_document

    check_text_length(sum(len(block.text) for block in content.blocks))
    if not any(character.isalpha() for block in content.blocks for character in block.text):
        raise NoTextError(N_("the input holds no words."))
    if damaged_count := sum(block.text.count("\ufffd") for block in content.blocks):
        warning = _(
            "{count} damaged character(s) could not be read, and are shown as \ufffd.", count=damaged_count
        )
        content = replace(content, warnings=(*content.warnings, warning), is_incomplete=True)
    document = build_document(content, source=source, language=lang, lines=lines)
    return document if data is None else replace(document, sha256=sha256(data).hexdigest())
