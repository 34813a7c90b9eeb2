"""Generates the two index tables that no repository holds from the fetched files."""

import re
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path

from smallprint.training.fetch.manifest import CorpusManifest
from smallprint.utils.files import write_atomically

_EU_PARTS = ("xhtml-corrigenda", "original-acts", "consolidated-formex")
_PUBLISHED = re.compile(rb'hd-date"[^>]*>\s*(\d+)\.(\d+)\.(\d{4})')
_CORRECTED_BY = re.compile(r'<\?CLG\.MDFO [^>]*?ACTIVE\.DOC="([^"]+)"')


def write_indexes(corpora: Sequence[CorpusManifest], data_directory: Path) -> None:
    if (data_directory / "documents").is_dir():
        _write_table(data_directory / "documents/sources.tsv", _build_source_rows(corpora))
    if all((data_directory / "eu" / part).is_dir() for part in _EU_PARTS):
        _write_table(data_directory / "eu/triples.tsv", _build_triple_rows(data_directory / "eu"))


def _build_source_rows(corpora: Sequence[CorpusManifest]) -> Iterator[Sequence[str]]:
    """Yield the rows of `sources.tsv`. The builds use only the documents that state a licence there."""
    yield "file", "repository", "commit", "path", "licence as stated"
    yield from sorted(
        (name.removeprefix("documents/"), source.repository, source.commit, file.path, source.licence)
        for corpus in corpora
        for file in corpus.files
        if (source := file.source) and (name := f"{corpus.directory}/{file.name}").startswith("documents/")
    )


def _build_triple_rows(eu: Path) -> Iterator[Sequence[str]]:
    """Yield a row per corrigendum, with its act and the first consolidated text that marks
    its corrections.
    """
    yield "celex", "lang", "published", "corrigendum", "original", "consolidated", "CLG.MDFO_marks"
    marked: dict[tuple[str, str], tuple[str, str]] = {}
    for path in sorted(eu.glob("consolidated-formex/*/*.xml")):
        marks = _CORRECTED_BY.findall(path.read_text("utf-8"))
        for celex in set(marks):
            marked.setdefault(
                (celex, path.parent.name), (path.relative_to(eu).as_posix(), str(marks.count(celex)))
            )
    for path in sorted(eu.glob("xhtml-corrigenda/*/*.xhtml"), key=lambda p: (p.stem.rpartition("R(")[0], p)):
        celex, language = path.stem, path.parent.name
        date_match = _PUBLISHED.search(path.read_bytes())
        original = f"original-acts/{language}/{celex.rpartition('R(')[0]}.xhtml"
        yield (
            celex,
            language,
            f"{int(date_match[3])}-{int(date_match[2]):02}-{int(date_match[1]):02}" if date_match else "",
            path.relative_to(eu).as_posix(),
            original if (eu / original).exists() else "",
            *marked.get((celex, language), ("", "0")),
        )


def _write_table(path: Path, rows: Iterable[Sequence[str]]) -> None:
    table = "".join("\t".join(row) + "\n" for row in rows).encode()
    if not (path.exists() and path.read_bytes() == table):
        with write_atomically(path) as temporary_path:
            temporary_path.write_bytes(table)
