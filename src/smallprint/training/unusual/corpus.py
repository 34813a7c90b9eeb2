"""Real documents that serve as the standard or as hosts, and the written sentences to plant in them."""

import csv
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from random import Random

from smallprint.annotations.companies import normalize_company
from smallprint.document import Document
from smallprint.segmentation.builder import build_passages
from smallprint.training.corpora import EXPERT_LANGUAGES

_MIN_PASSAGE_LENGTH = 30
_SHORT_PASSAGE_LENGTH = 140
_SAMPLE_FACTOR = 25
_OPENING = range(60, 180)  # Characters.


@dataclass(frozen=True, slots=True)
class WrittenSentence:
    kind: str
    language: str
    subject: str
    text: str


def read_written_sentences(labels: Path, pattern: str) -> list[WrittenSentence]:
    paths = sorted((labels / "unusual").glob(f"{pattern}.tsv"))
    return [WrittenSentence(*row) for path in paths for row in _read_rows(path)]


def read_other_texts(labels: Path) -> list[WrittenSentence]:
    """The sentences of the written texts that are not terms, less web pages' notices, which terms do hold."""
    sentences = (WrittenSentence("irrelevant", *row) for row in _read_rows(labels / "kinds/other.tsv"))
    return [sentence for sentence in sentences if sentence.subject.split("-")[1] not in ("page", "faq")]


def list_host_files(data: Path, labels: Path, role: str) -> list[Path]:
    """The documents that `ranking` is fitted on, or those of `dev` or `test`."""
    return [
        data / name for used_for, _, _, name in _read_rows(labels / "unusual/hosts.tsv") if used_for == role
    ]


def list_standard_files(data: Path, labels: Path) -> list[Path]:
    """The real documents that state a licence, less those of any company with a host."""
    held_out = tuple(
        normalize_company(company) for _, _, company, _ in _read_rows(labels / "unusual/hosts.tsv")
    )
    paths = [
        data / "documents" / name
        for name, *_, licence in _read_rows(data / "documents/sources.tsv")
        if name.startswith("text/") and not licence.startswith("none")
    ]
    for language in EXPERT_LANGUAGES:
        paths += sorted((data / "unfair-multilingual/original_text" / language).iterdir())
    return [path for path in paths if not normalize_company(path.stem).startswith(held_out)]


def sample_passages(documents: Sequence[Document]) -> list[str]:
    """Distinct passages, drawn so that no language drowns the others.

    Short ones get a second draw: written sentences are short, and that must not give them away.
    """
    by_language: dict[str, dict[str, None]] = defaultdict(dict)
    for document in documents:
        for sentence, passage in zip(document.sentences, build_passages(document), strict=True):
            if not sentence.is_heading and len(passage) >= _MIN_PASSAGE_LENGTH:
                by_language[document.language][passage] = None
    drawn = []
    for texts in map(list, by_language.values()):
        for pool in (texts, [text for text in texts if len(text) <= _SHORT_PASSAGE_LENGTH]):
            drawn += Random(0).sample(pool, min(len(pool), int(_SAMPLE_FACTOR * len(texts) ** 0.5)))
    return list(dict.fromkeys(drawn))


def splice_sentences(
    sentences: Sequence[WrittenSentence], documents: Sequence[Document]
) -> list[WrittenSentence]:
    """Each written sentence as the end of a real one: an odd part in a sentence of a real length."""
    openings = defaultdict(list)
    for document in documents:
        for text in map(document.get_text, document.sentences):
            if len(text) in _OPENING and text[0].isupper() and text.endswith(".") and text[-2].islower():
                openings[document.language].append(text[:-1])
    random = Random(0)
    return [
        replace(s, text=f"{random.choice(openings[s.language])}, {s.text[0].lower()}{s.text[1:]}")
        for s in sentences
        if s.language in openings
    ]


def _read_rows(path: Path) -> Iterator[list[str]]:
    with path.open(encoding="utf-8", newline="") as file:
        yield from filter(None, csv.reader(file, delimiter="\t", quoting=csv.QUOTE_NONE))
