"""Reads a user's corpus, in any of the formats of `smallprint.annotations`, and normalizes its tags."""

from collections import Counter
from collections.abc import Callable, Collection, Iterable, Sequence
from dataclasses import replace
from pathlib import Path

from smallprint.annotations.corpus import AnnotatedDocument, Corpus, Task, split_tag
from smallprint.annotations.directories import (
    CorpusFile,
    find_corpus_files,
    read_document,
)
from smallprint.annotations.tables import TABLE_SUFFIXES, group_documents, read_table
from smallprint.errors import ReadError
from smallprint.i18n import _
from smallprint.models.model import read_model_metadata
from smallprint.models.scope import ModelScope
from smallprint.readers import load_bytes
from smallprint.readers.text import decode_text
from smallprint.taxonomy.topics import TOPIC_NAMES, get_parent_topic

MAX_LABEL_COUNT = 500
_MAX_REPORTED_ERRORS = 10


def read_corpus(
    path: Path,
    *,
    task: Task | None = None,
    tags: Path | None = None,
    labels: Sequence[str] = (),
    ignore: Collection[str] = (),
) -> Corpus:
    """Read the corpus at `path`, a file or a directory.

    `tags` is the location of the line files, `labels` names a table's label columns, and `ignore` names tags
    to drop.
    """
    if not path.exists():
        raise ReadError(f"{path}: There is no such file or directory.")
    notes: list[str] = []
    sources = find_corpus_files(path, tags, notes)
    if sources and sources[0].file.suffix.lower() in TABLE_SUFFIXES:
        tables = _read_sources(sources, lambda source: read_table(source.file, labels, task, notes))
        if not task and tables[0].task == "topics":
            notes.append(
                _("Its labels were taken for topics. If they mark unfair clauses, add --task unfair.")
            )
        task = task or tables[0].task
        names = [source.name if len(sources) > 1 else None for source in sources]
        documents = [
            document
            for table, name in zip(tables, names, strict=True)
            for document in group_documents(table, task, name)
        ]
        if not all(document.company for document in documents):
            notes.append(_('No "document" column says which rows belong together, so each row stands alone.'))
    else:
        task = task or "unfair"
        documents = _read_sources(sources, lambda source: read_document(source, task, notes))
    documents = [document for document in documents if document.units]
    if not documents:
        raise ReadError(f"{path} holds no text.")
    tag_mapping = _build_tag_mapping(
        documents, task, {name.casefold() for name in ignore}, _read_allowed_categories(path), notes
    )
    return Corpus(
        task=task,
        documents=tuple(_apply_tag_mapping(document, tag_mapping) for document in documents),
        notes=tuple(notes),
    )


def _read_sources[Read](sources: Iterable[CorpusFile], read: Callable[[CorpusFile], Read]) -> list[Read]:
    """Return `read(source)` for each source. Errors are collected, so that one run reports all bad files."""
    results, errors = [], []
    for source in sources:
        try:
            results.append(read(source))
        except ReadError as error:
            errors.append(str(error))
    if len(errors) > 1:
        errors = [f"{len(errors)} files could not be read.", *errors[:_MAX_REPORTED_ERRORS]]
    if errors:
        raise ReadError(" ".join(errors))
    return results


def _read_allowed_categories(directory: Path) -> set[str]:
    """Return the categories in the corpus's `list_tags.txt`, or an empty set if there is no such file."""
    file = directory / "list_tags.txt"
    return (
        {split_tag(tag)[0].casefold() for tag in decode_text(load_bytes(file)).split()}
        if file.is_file()
        else set()
    )


def _build_tag_mapping(
    documents: Sequence[AnnotatedDocument], task: Task, ignored: set[str], allowed: set[str], notes: list[str]
) -> dict[str, tuple[str, ...]]:
    """Map each tag as written to its normalized tags. Case follows the shipped model, then the majority."""
    counts = Counter(tag for document in documents for unit in document.units for tag in unit.tags)
    parts = {tag: split_tag(tag) if task == "unfair" else (tag, None) for tag, _n in counts.most_common()}
    shipped_names = (
        ModelScope.from_metadata(read_model_metadata(None)).levels if task == "unfair" else TOPIC_NAMES
    )
    names = [*shipped_names, *(name for name, _level in parts.values())]
    canonical_names = {name.casefold(): name for name in reversed(names)}
    tag_mapping: dict[str, tuple[str, ...]] = dict.fromkeys(parts, ())
    for tag, (name, level) in parts.items():
        if allowed and name.casefold() not in allowed:
            notes.append(_("The tag {tag} is not in list_tags.txt, and was left out.", tag=tag))
        elif not ignored & {tag.casefold(), name.casefold()}:
            name = canonical_names[name.casefold()]
            tag_mapping[tag] = (
                (get_parent_topic(name) or name, name) if task == "topics" else (f"{name}{level or ''}",)
            )
    if (count := len({*tag_mapping.values()})) > MAX_LABEL_COUNT:
        raise ReadError(
            f"The corpus has {count:,} different labels, more than the limit of {MAX_LABEL_COUNT}."
        )
    return tag_mapping


def _apply_tag_mapping(
    document: AnnotatedDocument, tag_mapping: dict[str, tuple[str, ...]]
) -> AnnotatedDocument:
    units = (
        replace(unit, tags=tuple(dict.fromkeys(name for tag in unit.tags for name in tag_mapping[tag])))
        for unit in document.units
    )
    return replace(document, units=tuple(units))
