"""Reads a table of texts and labels as annotated documents."""

import re
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from smallprint import lang as languages
from smallprint.annotations.companies import infer_company
from smallprint.annotations.corpus import (
    DEFAULT_LEVEL,
    AnnotatedDocument,
    AnnotatedUnit,
    Task,
    build_clause_passage,
    split_tag,
)
from smallprint.annotations.labels import FALSE_VALUES, TRUE_VALUES, LabelledSpan, parse_labels
from smallprint.annotations.records import (
    LABEL_COLUMNS,
    TEXT_COLUMNS,
    Record,
    flatten_record,
    keep_latest_annotations,
    normalize_column_name,
    parse_csv_records,
    parse_json_records,
)
from smallprint.errors import ReadError, SmallprintError
from smallprint.i18n import _
from smallprint.readers import load_bytes
from smallprint.readers.text import decode_text
from smallprint.segmentation.blocks import Block, Content
from smallprint.segmentation.builder import build_document, build_passages
from smallprint.tags.formats import TagSpan
from smallprint.tags.reader import tag_spans
from smallprint.text.normalization import normalize_line
from smallprint.utils.files import prefix_errors_with_path

TABLE_SUFFIXES = frozenset({".csv", ".tsv", ".json", ".jsonl", ".ndjson"})

_TOPIC_COLUMNS = ("topics", "topic", "subtopics", "subtopic")
_DOCUMENT_COLUMNS = (
    "document",
    "document_id",
    "doc",
    "doc_id",
    "contract",
    "contract_id",
    "file",
    "filename",
    "source",
)
_MIN_LANGUAGE_SHARE = 0.05


@dataclass(frozen=True, slots=True)
class TableEntry:
    line: int
    text: str
    tags: tuple[str, ...]
    heading: str
    language: str
    document: str
    company: str
    record: int | None = None
    """For a sentence split from a text with labelled spans, the number of that text's row."""


@dataclass(frozen=True, slots=True)
class LabelTable:
    file: Path
    entries: list[TableEntry]
    task: Task
    """The task that its labels suggest."""


def read_table(file: Path, columns: Sequence[str], task: Task | None, notes: list[str]) -> LabelTable:
    """Read `file`. `columns` are its label columns; if empty, they are recognized by name. Appends to
    `notes`.
    """
    requested = [normalize_column_name(column) for column in columns]

    def select_label_columns(names: Collection[str]) -> list[str]:
        if requested:
            return requested if {*requested} <= {*names} else []
        topics = [name for name in _TOPIC_COLUMNS if name in names]
        labels = [name for name in (*LABEL_COLUMNS, "cats", "entities") if name in names][:1]
        return topics or labels if task == "topics" else labels or topics

    def is_header(names: Collection[str]) -> bool:
        return bool(select_label_columns(names) and {*TEXT_COLUMNS, "data"} & {*names})

    with prefix_errors_with_path(file):
        text = decode_text(load_bytes(file))
        if file.suffix.lower() in (".csv", ".tsv"):
            records = list(parse_csv_records(text, is_header))
        else:
            records = list(parse_json_records(text))
        if not records:
            raise ReadError("It has no rows.")
        annotated = list(filter(None, map(flatten_record, records)))
        if not (rows := keep_latest_annotations(annotated)):
            raise ReadError("None of its records has been annotated.")
        label_columns = select_label_columns({name for row in rows for name in row.cells})
        if not label_columns:
            raise ReadError(
                f'Line {rows[0].line} has no "{(requested or LABEL_COLUMNS)[0]}". Give the key of the labels '
                "with --labels, or use an export of Label Studio, doccano or spaCy."
            )
        by_row = [
            sum(labels, ())
            for labels in zip(*(_parse_label_column(rows, column) for column in label_columns), strict=True)
        ]
        has_spans = any(isinstance(label, LabelledSpan) for labels in by_row for label in labels)
        entries: list[TableEntry] = []
        for number, (row, labels) in enumerate(zip(rows, by_row, strict=True), 1):
            entry = _parse_entry(row, tuple(label for label in labels if isinstance(label, str)))
            if has_spans and _has_words(entry):
                spans = [label for label in labels if isinstance(label, LabelledSpan)]
                entries += _split_entry(replace(entry, record=number), row, spans)
            else:
                entries.append(entry)
    if skipped_count := len(records) - len(rows):
        notes.append(
            _(
                "{file}: {count} record(s) were left out: not annotated, or annotated again later.",
                file=str(file),
                count=skipped_count,
            )
        )
    if empty_lines := [entry.line for entry in entries if not _has_words(entry)]:
        notes.append(
            _(
                "{file}: {count} row(s) without words were left out, such as line {line}.",
                file=str(file),
                count=len(empty_lines),
                line=str(empty_lines[0]),
            )
        )
    entries = list(filter(_has_words, entries))
    tags = {tag for entry in entries for tag in entry.tags}
    is_partition = all(entry.tags for entry in entries) and not any(split_tag(tag)[1] for tag in tags)
    return LabelTable(
        file, entries, "topics" if label_columns[0] in _TOPIC_COLUMNS or is_partition else "unfair"
    )


def group_documents(table: LabelTable, task: Task, name: str | None) -> Iterator[AnnotatedDocument]:
    """Group the rows of `table` by document. A row that names none belongs to `name`, or is its
    own document.
    """
    shares = languages.detect_language_shares(" ".join(entry.text for entry in table.entries))
    common_languages = [code for code, share in shares.items() if share >= _MIN_LANGUAGE_SHARE] or [
        languages.UNDETERMINED
    ]
    documents = defaultdict(list)
    for number, entry in enumerate(table.entries, 1):
        record = f"row{entry.record}" if entry.record and not entry.document else ""
        owner = entry.company or entry.document or name or record
        title = "/".join(filter(None, (entry.company, entry.document))) or name
        title = "/".join(filter(None, (title, record))) or f"row {number}"
        documents[title, owner, entry.language].append(entry)
    for (title, owner, language), entries in documents.items():
        if not language:  # Language detection is unreliable on a few words.
            language = languages.detect_language(" ".join(entry.text for entry in entries))
            language = language if language in common_languages or len(entries) > 1 else common_languages[0]
        yield AnnotatedDocument(
            name=f"{entries[0].language}/{title}".removeprefix("/"),
            file=table.file,
            language=language,
            company=owner and infer_company(re.sub(r"\.(xml|txt|md|html?|pdf|docx)$", "", owner, flags=re.I)),
            units=tuple(
                _build_clause_units(entries) if task == "topics" else _build_sentence_units(entries, language)
            ),
        )


def _build_sentence_units(entries: Sequence[TableEntry], language: str) -> Iterator[AnnotatedUnit]:
    content = Content([Block(entry.text) for entry in entries])
    document = build_document(content, source="", language=language, lines=True)
    for entry, passage, sentence in zip(entries, build_passages(document), document.sentences, strict=True):
        yield AnnotatedUnit(
            text=entry.text, passage=passage, tags=entry.tags, line=entry.line, is_heading=sentence.is_heading
        )


def _build_clause_units(entries: Iterable[TableEntry]) -> Iterator[AnnotatedUnit]:
    for entry in entries:
        passage = build_clause_passage(entry.heading, entry.text)
        yield AnnotatedUnit(
            text=entry.text, passage=passage, tags=entry.tags, line=entry.line, heading=entry.heading
        )


def _split_entry(entry: TableEntry, row: Record, spans: Sequence[LabelledSpan]) -> Iterator[TableEntry]:
    """Yield an entry per sentence of `row`, with the labels of the `spans` that overlap its words."""
    text = _get_cell(row, *TEXT_COLUMNS)
    if any(span.text not in (None, text[span.start : span.end]) for span in spans):
        text = text.replace("\r\n", "\n")  # A browser counts CRLF as one character.
    for start, end, label, covered_text in spans:
        is_mismatch = covered_text is not None and _strip_spaces(covered_text) != _strip_spaces(
            text[start:end]
        )
        if is_mismatch or not 0 <= start < end <= len(text):
            raise ReadError(
                f'Line {row.line}: the offsets {start} to {end} of "{label}" do not match the text.'
            )
    tagged = tag_spans(
        text, [TagSpan(span.start, span.end, span.label) for span in spans], entry.language or None
    )
    for sentence, tags in zip(tagged.get_sentence_texts(), tagged.tags, strict=True):
        yield replace(entry, text=sentence, tags=(*entry.tags, *tags))


def _strip_spaces(text: str) -> str:
    return re.sub(r"\s|\\n", "", text)  # Label Studio escapes the line breaks in a span's text.


def _get_cell(row: Record, *names: str) -> str:
    """Return, as text, the first of the columns `names` that `row` has."""
    cell = next((row.cells[name] for name in names if name in row.cells), None)
    return " ".join(str(item) for item in (cell if isinstance(cell, list) else [cell]) if item is not None)


def _parse_entry(row: Record, tags: tuple[str, ...]) -> TableEntry:
    def get_normalized_cell(*names: str) -> str:
        return normalize_line(_get_cell(row, *names))

    text: object = next((row.cells[name] for name in TEXT_COLUMNS if name in row.cells), {})
    if isinstance(text, dict) or (isinstance(text, list) and not all(isinstance(item, str) for item in text)):
        raise ReadError(f'Line {row.line} has no "text".')
    level = get_normalized_cell("level").removesuffix(".0").lstrip("0")
    if level and (tags or level.casefold() not in {*FALSE_VALUES, "na"}):
        if level not in ("1", "2", "3"):
            raise ReadError(f'Line {row.line}: the level is "{level}", not 1, 2 or 3.')
        tags = tuple(_append_level(tag, level, row.line) for tag in tags)
    try:
        language = (code := get_normalized_cell("language", "lang")) and languages.normalize_language(code)
    except SmallprintError as error:
        raise ReadError(f"Line {row.line}: {error}") from error
    heading, company = get_normalized_cell("heading", "title"), get_normalized_cell("company", "provider")
    return TableEntry(
        row.line,
        get_normalized_cell(*TEXT_COLUMNS),
        tags,
        heading,
        language,
        get_normalized_cell(*_DOCUMENT_COLUMNS),
        company,
    )


def _append_level(tag: str, level: str, line: int) -> str:
    """Append `level` to `tag`. After a digit, as in `art13`, it would be read as part of the name."""
    if split_tag(tag)[1]:
        return tag
    if split_tag(tag + level)[1]:
        return tag + level
    if int(level) != DEFAULT_LEVEL:
        raise ReadError(f'Line {line}: "{tag}" must end in a letter to have level {level}. Rename it.')
    return tag


def _parse_label_column(rows: Sequence[Record], column: str) -> list[tuple[str | LabelledSpan, ...]]:
    """Return the labels of each row in `column`. A boolean column gives a tag of its own name."""
    parsed = []
    for row in rows:
        try:
            parsed.append(parse_labels(row.cells.get(column)))
        except ReadError as error:
            raise ReadError(f"Line {row.line}: {error}") from error
    names = [[str(label).casefold() for label in labels] for labels in parsed]
    # In a list, 0 and 1 are the indices of classes.
    is_list = [bool(re.fullmatch(r"\[[\d, ]+\]", str(row.cells.get(column)).strip())) for row in rows]
    if not any(is_list) and all({*row} <= TRUE_VALUES | FALSE_VALUES for row in names):
        tag = "unfair" if column in (*LABEL_COLUMNS, "cats") else column
        return [(tag,) if TRUE_VALUES.intersection(row) else () for row in names]
    standalone_labels = {label for labels in parsed for label in labels if isinstance(label, str)}

    def split_label(label: str | LabelledSpan, keeps_negative: bool) -> Sequence[str | LabelledSpan]:
        """`ch2 ltd2` is two labels, and `data protection` one."""
        if isinstance(label, LabelledSpan):
            return [] if label.label.casefold() in FALSE_VALUES else [label]
        if label.casefold() in FALSE_VALUES and not keeps_negative:
            return []
        parts = label.split()
        return (
            parts if {*parts} <= standalone_labels or any(split_tag(part)[1] for part in parts) else [label]
        )

    return [
        tuple(part for label in labels for part in split_label(label, has_indices))
        for labels, has_indices in zip(parsed, is_list, strict=True)
    ]


def _has_words(entry: TableEntry) -> bool:
    return any(map(str.isalnum, entry.text))
