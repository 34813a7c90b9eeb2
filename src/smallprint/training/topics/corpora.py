"""Reads AGB-DE and the project's own labels as documents whose clauses have topics."""

import csv
import hashlib
import json
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace
from itertools import groupby, islice
from pathlib import Path

from smallprint.annotations.clauses import LabelledDocument, Labels, assemble_document
from smallprint.errors import ReadError
from smallprint.readers import read
from smallprint.segmentation.builder import build_passages
from smallprint.taxonomy.topics import TOPIC_NAMES, get_parent_topic
from smallprint.training.contracts import LabelledContract, read_contracts

SECTOR_TOPICS = frozenset({"forceMajeure", "booking", "carriage", "equipment", "houseRules", "insurance"})
"""The topics that only `data/contracts` annotates."""

_MISSPELT = {
    "payment:mtehods": "payment:methods",
    "withrdrawal:effects": "withdrawal:effects",
    "delivery:price": "delivery:costs",
}


def read_agb_de(data: Path) -> list[LabelledDocument]:
    """Braun and Matthes 2024, a document for each contract."""
    with (data / "topics-agb-de/agb-de-anonym.csv").open(encoding="utf-8", newline="") as file:
        contracts = groupby(csv.DictReader(file), lambda row: row["contract"])
        return [
            replace(assemble_document(number, "de", map(_parse_agb_clause, rows)), shop_only=True)
            for number, rows in contracts
        ]


def _parse_agb_clause(row: dict[str, str]) -> tuple[str, str, Labels]:
    named = (_MISSPELT.get(label, label) for label in f"{row['topics']},{row['subtopics']}".split(","))
    # A few titles were overwritten with the clause's label, which would give the answer away.
    title = "" if row["title"].strip() in TOPIC_NAMES else row["title"]
    return (
        title,
        row["text"].strip() or title or "-",
        _parse_labels(" ".join(label for label in named if label in TOPIC_NAMES)),
    )


def read_model_labelled(data: Path, references: Path) -> Iterator[LabelledDocument]:
    for record in map(json.loads, references.read_text("utf-8").splitlines()):
        document = read(data / record["file"], lang=record["language"])
        clauses = {hash_clause(document.get_text(c)): index for index, c in enumerate(document.clauses)}
        labels = {
            clauses[key]: _parse_labels(names) for key, names in record["clauses"].items() if key in clauses
        }
        # A better reader may cut a few clauses differently, but not most.
        if len(labels) < len(record["clauses"]) / 2:
            raise ReadError(f"{data / record['file']} is not the text that {references} labels.")
        yield LabelledDocument(record["company"], document, build_passages(document), labels)


def read_sector_contracts(data: Path, label_path: Path) -> Iterator[LabelledDocument]:
    """Yield the contracts of `label_path`, a split of `data/contracts`, with topics by clause."""
    return map(convert_contract, read_contracts(data, label_path))


def convert_contract(contract: LabelledContract) -> LabelledDocument:
    """Label each clause with the union of its sentences' topics.

    A clause with an unlabelled sentence is omitted. So is a heading, whose label only repeats that of the
    next clause.
    """
    document = contract.document
    sentence_indices = defaultdict(list)
    for index, sentence in enumerate(document.sentences):
        if not sentence.is_heading:
            sentence_indices[sentence.clause].append(index)
    labels = {
        clause: _parse_labels(" ".join(topic for index in indices for topic in contract.topics[index]))
        for clause, indices in sentence_indices.items()
        if all(index in contract.topics for index in indices)
    }
    return LabelledDocument(
        contract.company, document, build_passages(document), labels, is_sector_contract=True
    )


def read_model_written(table: Path) -> Iterator[LabelledDocument]:
    for line in table.read_text("utf-8").splitlines():
        language, names, heading, text = line.split("\t")
        yield assemble_document("", language, [(heading, text, _parse_labels(names))])


def read_other_texts(table: Path) -> Iterator[LabelledDocument]:
    """The openings of texts that are not terms, as clauses without a topic."""
    rows = (line.split("\t") for line in table.read_text("utf-8").splitlines())
    for (language, _), text in groupby(rows, lambda row: row[:2]):
        yield assemble_document("", language, [("", " ".join(row[2] for row in islice(text, 2)), ())])


def hash_clause(clause: str) -> str:
    """Names a clause by its letters, so that a label needs no copy of it and survives changes of layout."""
    return hashlib.sha256("".join(filter(str.isalpha, clause.casefold())).encode()).hexdigest()[:12]


def _parse_labels(names: str) -> Labels:
    """With the parents of its subtopics."""
    given = [name for name in names.split() if name != "-"]
    if unknown := set(given) - TOPIC_NAMES.keys():
        raise ReadError(f"Unknown topic: {', '.join(sorted(unknown))}.")
    return tuple(dict.fromkeys([*map(get_parent_topic, given), *given]))
