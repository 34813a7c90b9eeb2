"""Finds a corpus's files, and reads those with inline tags or with line files."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import groupby
from pathlib import Path

from smallprint.annotations.companies import infer_company
from smallprint.annotations.corpus import AnnotatedDocument, AnnotatedUnit, Task, build_clause_passage
from smallprint.annotations.tables import TABLE_SUFFIXES
from smallprint.errors import ReadError
from smallprint.i18n import _
from smallprint.readers import SUFFIXES, find_documents, load_bytes
from smallprint.segmentation.builder import build_passages
from smallprint.tags import TaggedText, read_tagged

LINE_FILE_SUFFIXES = frozenset({".txt", ".tags"})

_METADATA_FILE_STEM = re.compile(r"readme|licen[cs]e|list_tags|changelog", re.I)
_JSON_LABELS = re.compile(
    rb'"(?:labels?|annotations|annotator|completions|cats|entities|ents|spans)"\s*:', re.I
)


@dataclass(frozen=True, slots=True)
class CorpusFile:
    name: str
    file: Path
    tags: Path | None = None


def find_corpus_files(path: Path, tags: Path | None, notes: list[str]) -> list[CorpusFile]:
    """Return the corpus files under `path`, each with its line file if it has one. Appends to `notes`."""
    if not path.is_dir():
        sibling = path.with_name(_get_document_name(path, path.parent) + ".tags")
        is_paired = path.suffix.lower() == ".txt" and sibling.exists()
        return [
            CorpusFile(_get_document_name(path, path.parent), path, tags or (sibling if is_paired else None))
        ]
    subdirectories = {directory.name.lower(): directory for directory in path.iterdir() if directory.is_dir()}
    if not tags and {"sentences", "tags"} <= subdirectories.keys():
        path, tags = subdirectories["sentences"], subdirectories["tags"]
    if tags and not tags.is_dir():
        raise ReadError(f"{tags} is not a directory. Name only files, or only directories.")
    files = _list_files(path, SUFFIXES | TABLE_SUFFIXES | {".xml", ".tags"})
    if tags and not tags.samefile(path):
        return list(
            _pair_tag_files(
                path, _filter_by_suffix(files, SUFFIXES), tags, _list_files(tags, LINE_FILE_SUFFIXES), notes
            )
        )
    if tag_files := _filter_by_suffix(files, {".tags"}):
        paired = _pair_tag_files(path, _filter_by_suffix(files, {".txt"}), path, tag_files, notes)
        return [
            *paired,
            *(
                CorpusFile(_get_document_name(file, path), file)
                for file in _filter_by_suffix(files, {".xml"})
            ),
        ]
    # A JSON file without labels, such as a manifest, is a table only if the directory holds nothing else.
    candidates = [
        file for file in files if file.suffix.lower() != ".json" or _JSON_LABELS.search(load_bytes(file))
    ]
    selected = (
        _filter_by_suffix(candidates, {".xml"})
        or _filter_by_suffix(candidates, TABLE_SUFFIXES)
        or candidates
        or files
    )
    if skipped := sorted({*files} - {*selected}):
        notes.append(
            _(
                "{count} file(s) of another form were not read, such as {name}.",
                count=len(skipped),
                name=str(skipped[0]),
            )
        )
    return [CorpusFile(_get_document_name(file, path), file) for file in selected]


def contains_only_tags(path: Path) -> bool:
    """Return whether `path` is a line file of tags, or a directory of them, without the sentences."""
    files = _list_files(path, SUFFIXES | TABLE_SUFFIXES | {".xml", ".tags"}) if path.is_dir() else [path]
    suffixes = {file.suffix.lower() for file in files}
    has_sentences = path.is_dir() and "sentences" in {part.name.lower() for part in path.iterdir()}
    return len(suffixes) == 1 and suffixes <= LINE_FILE_SUFFIXES and not has_sentences


def read_document(source: CorpusFile, task: Task, notes: list[str]) -> AnnotatedDocument:
    tagged = read_tagged(source.file, tags=source.tags)
    notes += (f"{source.file}: {warning}" for warning in tagged.document.warnings)
    return AnnotatedDocument(
        name=source.name,
        file=source.file,
        tag_file=source.tags,
        language=tagged.document.language,
        company=infer_company(source.name),
        units=tuple(_build_clause_units(tagged) if task == "topics" else _build_sentence_units(tagged)),
    )


def _build_sentence_units(tagged: TaggedText) -> Iterator[AnnotatedUnit]:
    columns = (
        tagged.get_sentence_texts(),
        build_passages(tagged.document),
        tagged.tags,
        tagged.get_line_numbers(),
    )
    for sentence, text, passage, tags, line in zip(tagged.document.sentences, *columns, strict=True):
        yield AnnotatedUnit(text=text, passage=passage, tags=tags, line=line, is_heading=sentence.is_heading)


def _build_clause_units(tagged: TaggedText) -> Iterator[AnnotatedUnit]:
    """Yield a unit per clause, with the tags of all its sentences. Untagged headings are skipped."""
    pairs = zip(tagged.document.sentences, _build_sentence_units(tagged), strict=True)
    for index, group in groupby(pairs, lambda pair: pair[0].clause):
        units, heading = [unit for _, unit in group], tagged.document.clauses[index].heading or ""
        text = " ".join(unit.text for unit in units)
        tags = tuple(dict.fromkeys(tag for unit in units for tag in unit.tags))
        if tags or not all(unit.is_heading for unit in units):
            passage = build_clause_passage(heading, text)
            yield AnnotatedUnit(text=text, passage=passage, tags=tags, line=units[0].line, heading=heading)


def _pair_tag_files(
    root: Path, texts: Sequence[Path], tag_root: Path, tag_files: Sequence[Path], notes: list[str]
) -> Iterator[CorpusFile]:
    """Pair `texts` and `tag_files` by relative path. A subdirectory without any tag file is skipped."""
    by_name, tags = defaultdict(list), {_get_document_name(file, tag_root): file for file in tag_files}
    for file in texts:
        by_name[_get_document_name(file, root)].append(file)
    if unpaired := sorted(tags.keys() - by_name.keys()):
        advice = " Name the directory of sentences, and give this one with --tags." * (not texts)
        raise ReadError(
            f"{tags[unpaired[0]]}: there is no file of sentences with that name in {root}.{advice}"
        )
    tagged_directories = {Path(name).parent for name in tags}
    for name, files in by_name.items():
        if name in tags:
            # Beside a text, `project` writes its sentences as NAME.sentences.txt.
            yield CorpusFile(
                name, max(files, key=lambda file: file.name.endswith(".sentences.txt")), tags[name]
            )
        elif Path(name).parent in tagged_directories:
            raise ReadError(f"{files[0]}: there is no file of tags with that name in {tag_root}.")
    if untagged := sorted({Path(name).parent for name in by_name} - tagged_directories):
        notes.append(
            _(
                "{count} folder(s) without tags were not read, such as {name}.",
                count=len(untagged),
                name=str(root / untagged[0]),
            )
        )


def _list_files(directory: Path, suffixes: frozenset[str]) -> list[Path]:
    return [
        file for file in find_documents(directory, suffixes) if not _METADATA_FILE_STEM.fullmatch(file.stem)
    ]


def _filter_by_suffix(files: Sequence[Path], suffixes: frozenset[str] | set[str]) -> list[Path]:
    return [file for file in files if file.suffix.lower() in suffixes]


def _get_document_name(file: Path, root: Path) -> str:
    return file.relative_to(root).with_suffix("").as_posix().removesuffix(".sentences")
