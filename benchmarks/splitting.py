"""Sentence boundaries: F1 and speed of three libraries, alone and with smallprint's rules.

    python -m benchmarks.splitting DATA [--half dev] [--errors]

splitting.tsv holds 120 random paragraphs per language from DATA/unfair-multilingual/original_text, each with
a full stop, question mark or exclamation mark inside. Boundaries were proposed by a regular expression and
model-corrected; they are offsets within the paragraph. A number belongs to its sentence, and a run-in
heading is a sentence. The halves are split by company: change rules by `dev`, and report `test`.
"""

import argparse
import csv
import time
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from functools import cache, partial
from importlib.util import find_spec
from pathlib import Path
from typing import Any, NamedTuple

from smallprint.segmentation.sentences import Splitter, propose_sentence_starts, split_sentences

LANGUAGES = ("en", "de", "it", "pl")


class Paragraph(NamedTuple):
    language: str
    text: str
    starts: set[int]


def read_paragraphs(data: Path, half: str) -> Iterator[Paragraph]:
    with Path(__file__).with_suffix(".tsv").open(encoding="utf-8", newline="") as table:
        for row in csv.DictReader(table, delimiter="\t"):
            if row["half"] == half:
                path = data / "unfair-multilingual/original_text" / row["language"] / f"{row['company']}.txt"
                text = path.read_bytes().decode()[int(row["start"]) : int(row["end"])]
                starts = {int(start) for start in row["sentence_starts"].split(",") if start != "-"}
                yield Paragraph(row["language"], text, starts)


@cache
def _load_yasbd(language: str) -> Any:
    from yasbd import BoundaryDetector

    return BoundaryDetector(language)


@cache
def _load_pysbd(language: str) -> Any:
    from pysbd import Segmenter

    return Segmenter(language, char_span=True)


LIBRARIES: dict[str, Splitter] = {
    "sentencex": propose_sentence_starts,
    "yasbd": lambda text, language: _load_yasbd(language).detect(text),
    "pysbd": lambda text, language: (span.start for span in _load_pysbd(language).segment(text)),
}


def split_with_rules(library: Splitter, text: str, language: str) -> Iterable[int]:
    return (start for start, _ in split_sentences(text, language, library))


def evaluate_splitter(splitter: Splitter, paragraphs: list[Paragraph], report: Callable[[str], None]) -> str:
    start_time = time.process_time()
    for language in LANGUAGES:
        list(splitter("One. Two.", language))
    load_end_time = time.process_time()
    results = [list(splitter(text, language)) for language, text, _ in paragraphs]
    speed = sum(len(paragraph.text) for paragraph in paragraphs) / max(
        time.process_time() - load_end_time, 1e-6
    )

    match_counts: Counter[str] = Counter()
    boundary_counts: Counter[str] = Counter()
    for (language, text, expected), starts in zip(paragraphs, results, strict=True):
        predicted = {len(text) - len(text[start:].lstrip()) for start in starts} - {0, len(text)}
        for key in (language, "all"):
            match_counts[key] += 2 * len(predicted & expected)
            boundary_counts[key] += len(predicted) + len(expected)
        for offset in sorted(predicted ^ expected):
            report(
                f"  {'missed' if offset in expected else 'extra'}: "
                f"{text[max(0, offset - 40) : offset]}|{text[offset : offset + 30]}"
            )
    scores = "".join(f"{match_counts[key] / boundary_counts[key]:7.3f}" for key in (*LANGUAGES, "all"))
    return f"{scores}{speed / 1000:14,.0f}{load_end_time - start_time:8.2f}"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("data", type=Path)
    parser.add_argument("--half", choices=("dev", "test"), default="test")
    parser.add_argument("--errors", action="store_true", help="list the shipped splitter's errors")
    arguments = parser.parse_args()
    paragraphs = list(read_paragraphs(arguments.data, arguments.half))
    print(f"{len(paragraphs)} paragraphs, {sum(len(p.starts) for p in paragraphs)} boundaries; CPU time")
    print(" " * 18 + "".join(f"{key:>7}" for key in (*LANGUAGES, "all")) + "  1000 chars/s  load s")
    for name, library in LIBRARIES.items():
        if not find_spec(name):
            print(f"{name:18}not installed")
            continue
        print(f"{name:18}{evaluate_splitter(library, paragraphs, lambda _: None)}")
        report = print if arguments.errors and library is propose_sentence_starts else lambda _: None
        print(
            f"{name + ' + rules':18}"
            f"{evaluate_splitter(partial(split_with_rules, library), paragraphs, report)}"
        )


if __name__ == "__main__":
    main()
