"""Reads the public corpora and the project's own labels as training examples."""

import csv
import hashlib
import json
import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from pathlib import Path

from smallprint.annotations.companies import normalize_company
from smallprint.errors import ReadError
from smallprint.models.outputs import MARK_OUTPUTS
from smallprint.readers import read_text
from smallprint.segmentation.builder import build_passages
from smallprint.taxonomy.reasons import SPECIFIC_REASONS
from smallprint.training.examples import Example

CORPUS_CATEGORIES = ("a", "ch", "cr", "j", "law", "ltd", "ter", "use", "pinc")
"""The categories that these corpora annotate, in the order of the model's outputs."""
CORPUS_REASONS = tuple(reason for reason in SPECIFIC_REASONS if reason.partition(":")[0] in CORPUS_CATEGORIES)
EXPERT_LANGUAGES = ("en", "de", "it", "pl")
# The test and validation companies of LexGLUE's UNFAIR-ToS split.
LEXGLUE_TEST = frozenset(
    ["academia", "amazon", "duolingo", "ebay", "evernote", "linkedin", "netflix", "snap", "twitter", "uber"]
)
LEXGLUE_HELD_OUT = LEXGLUE_TEST | {
    "airbnb", "crowdtangle", "fitbit", "headspace", "lindenlab", "nintendo", "oculus", "supercell",
    "tripadvisor", "vimeo",
}  # fmt: skip

_TAG = re.compile(r"\b([a-z]+)([123])(?::([a-z,]+))?")
_INLINE_TAG = re.compile(r"<(/?)([a-z]+\d)>")
_MARKDOWN = re.compile(r"(?<=\])\([^)]*\)|\{:[^}]*\}|<[^>]+>|[*_\\#]")
_EXPERT_MASKED_OUTPUTS = frozenset({"softens", *CORPUS_REASONS})

# For each reason of ours, the lines of the experts' lists of rationales that it covers.
_RATIONALES = {
    "a:binding": (1, 2, 4, 5), "a:optout": (0,), "a:abroad": (3,), "a:rules": (7,),
    "ch:anytime": (0,), "ch:unannounced": (1,), "ch:posted": (2, 3),
    "cr:discretion": (2,), "cr:unannounced": (0,), "cr:breach": (3, 4, 5, 14), "cr:closure": (1, 15, 16),
    "ltd:cap": (4,), "ltd:indirect": (3, 8, 16), "ltd:injury": (5, 10), "ltd:outage": (1,),
    "ltd:data": (7, 13),
    "ltd:malware": (2,), "ltd:others": (6,), "ltd:content": (14,), "ltd:utmost": (0,),
    "ter:discretion": (23,), "ter:unannounced": (27,), "ter:breach": (1, 10), "ter:conduct": (0, 4, 25),
    "ter:inactivity": (7,), "ter:payment": (11,), "ter:shutdown": (15,),
}  # fmt: skip


def read_fold_companies(data_directory: Path, fold: int) -> set[str]:
    """Return the test companies of one of the authors' five folds."""
    return set(
        map(
            normalize_company, _read_lines(data_directory / f"unfair-multilingual/lists/LIST_TEST_{fold}.txt")
        )
    )


def read_training_examples(data_directory: Path, labels: Path) -> list[Example]:
    """Return the examples of all corpora. A repeated sentence keeps its first corpus's tags."""
    documents = [
        *read_multilingual_corpus(data_directory).values(),
        *read_english_corpus(data_directory),
        *read_model_labelled(data_directory, labels / "labels/training.jsonl").values(),
        *read_model_written(labels),
    ]
    first: dict[tuple[str, str], Example] = {}
    for example in (example for document in documents for example in document):
        first.setdefault((example.company, example.text.casefold()), example)
    return list(first.values())


def read_multilingual_corpus(
    data_directory: Path, companies: set[str] | None = None
) -> dict[Path, list[Example]]:
    """Read Galassi et al. 2024, by sentence file, optionally only for `companies`."""
    root = data_directory / "unfair-multilingual"
    documents = {}
    for language in EXPERT_LANGUAGES:
        for name in _read_lines(root / "lists/LIST_ALL.txt"):
            if companies and normalize_company(name) not in companies:
                continue
            path = root / "sentences" / language / "original" / name
            tags = _read_lines(root / "tags" / language / "original" / name)
            examples = _build_examples(_read_lines(path), tags, language, path.stem, _EXPERT_MASKED_OUTPUTS)
            translated = sorted(root.glob(f"sentences/*/translated_from_{language}_*/{name}"))
            versions = [_build_passages(_read_lines(file), file.parts[-3]) for file in translated]
            aligned = zip(*(version for version in versions if len(version) == len(examples)), strict=True)
            documents[path] = [
                replace(example, translations=texts) for example, texts in zip(examples, aligned, strict=True)
            ]
    return documents


def read_english_corpus(data_directory: Path) -> Iterator[list[Example]]:
    """Read Lippi et al. 2019 from its tagged originals, since its sentence files drop the levels."""
    categories = frozenset(CORPUS_CATEGORIES) - {"pinc"}
    for path in sorted((data_directory / "unfair-english/OriginalTaggedDocuments").iterdir()):
        segments = _INLINE_TAG.split(path.read_text("utf-8"))
        open_tags: set[str] = set()
        tags_by_letter = [""] * _count_letters(segments[0])
        for closing, tag, text in zip(segments[1::3], segments[2::3], segments[3::3], strict=True):
            open_tags = open_tags - {tag} if closing else open_tags | {tag}
            tags_by_letter += [" ".join(open_tags)] * _count_letters(text)
        document = read_text("".join(segments[::3]).replace("\n", "\n\n"), lang="en")
        sentences = [text for text in map(document.get_text, document.sentences) if _count_letters(text)]
        tags, start = [], 0
        for length in map(_count_letters, sentences):
            tags.append(tags_by_letter[start + length // 2])
            start += length
        if start != len(tags_by_letter):
            raise ReadError(f"{path}: its tags could not be matched to its sentences.")
        examples = _build_examples(sentences, tags, "en", path.stem, _EXPERT_MASKED_OUTPUTS)
        yield [replace(example, annotated_categories=categories) for example in examples]


def read_rationales(data_directory: Path) -> Iterator[Example]:
    """Read Ruggeri et al. 2022. Only its reasons are learnt, since the other corpora have its tags."""
    with (data_directory / "rationales/dataset_30.csv").open(encoding="utf-8", newline="") as file:
        for row in csv.DictReader(file):
            linked = {
                category: json.loads(row.get(f"{category.upper()}_targets") or "[]")
                for category in CORPUS_CATEGORIES
            }
            reasons = {
                name for name, lines in _RATIONALES.items() if {*lines} & {*linked[name.split(":")[0]]}
            }
            if any(linked.values()):
                yield Example(
                    text=detokenize_text(row["text"]),
                    language="en",
                    company=normalize_company(row["document"]),
                    levels={category: 2 for category, lines in linked.items() if lines},
                    annotated_categories=frozenset(
                        category for category in linked if f"{category.upper()}_targets" in row
                    ),
                    reasons=frozenset(reasons),
                    masked_outputs=frozenset(CORPUS_REASONS) - _RATIONALES.keys(),
                )


def read_labelled_sentences(
    data_directory: Path, references: Path
) -> Iterator[tuple[dict[str, str], list[str], list[str]]]:
    """Yield each model-labelled document's record, with its sentences and their tags."""
    for record in map(json.loads, _read_lines(references)):
        path = data_directory / "documents" / record["file"]
        if hashlib.sha256(path.read_bytes()).hexdigest() != record["sha256"]:
            raise ReadError(f"{path} is not the text that {references} labels.")
        text = path.read_text("utf-8")
        sentences = [
            " ".join(re.sub(r"[][]", "", _MARKDOWN.sub("", text[start:end])).split())
            for start, end in record["sentences"]
        ]
        yield record, sentences, [record["tags"].get(str(index), "") for index in range(len(sentences))]


def read_model_labelled(data_directory: Path, references: Path) -> dict[str, list[Example]]:
    return {
        record["file"]: _build_examples(sentences, tags, record["language"], record["company"])
        for record, sentences, tags in read_labelled_sentences(data_directory, references)
    }


def read_model_written(labels: Path) -> Iterator[list[Example]]:
    for path in sorted((labels / "written-clauses").iterdir()):
        rows = read_tsv_rows(path)
        yield [replace(parse_example(text, tags, path.stem, ""), is_synthetic=True) for tags, text in rows]


def _build_examples(
    sentences: Sequence[str],
    tags: Iterable[str],
    language: str,
    company: str,
    masked_outputs: frozenset[str] = frozenset(),
) -> list[Example]:
    texts = _build_passages(sentences, language)
    return [parse_example(*pair, language, company, masked_outputs) for pair in zip(texts, tags, strict=True)]


def parse_example(
    text: str, tags: str, language: str, company: str, masked_outputs: frozenset[str] = frozenset()
) -> Example:
    """Return the example that `tags`, such as `ter3:discretion serious`, describe."""
    matches = sorted(_TAG.findall(tags))  # Of two levels of one category, the worse comes last and wins.
    return Example(
        text=text,
        language=language,
        company=normalize_company(company),
        levels={category: int(level) for category, level, _ in matches},
        reasons=frozenset(
            f"{category}:{reason}"
            for category, _, reasons in matches
            for reason in reasons.split(",")
            if reason
        ),
        annotated_categories=frozenset(CORPUS_CATEGORIES),
        softens="soft" in tags.split(),
        marks=frozenset(tags.split()).intersection(MARK_OUTPUTS),
        masked_outputs=masked_outputs,
    )


def _build_passages(sentences: Sequence[str], language: str) -> list[str]:
    """Return `sentences` as a review's model inputs: without numbering, and list items after
    their lead-ins.
    """
    text = "\n".join(sentence.strip() or "-" for sentence in sentences)
    return build_passages(read_text(text, lang=language, lines=True))


def read_tsv_rows(path: Path) -> list[list[str]]:
    return [line.split("\t") for line in _read_lines(path) if line]


def _read_lines(path: Path) -> list[str]:
    return path.read_text("utf-8").removesuffix("\n").split("\n")


def _count_letters(text: str) -> int:
    return len(re.findall("[A-Za-z]", text))


def detokenize_text(text: str) -> str:
    for token, plain in (("-lrb- ", "("), (" -rrb-", ")"), ("`` ", '"'), (" ''", '"')):
        text = text.replace(token, plain)
    return re.sub(r" (?=[,.;:]|'s\b|n't\b)", "", text)
