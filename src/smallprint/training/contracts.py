"""The model-labelled contracts of `data/contracts`. The files hold no text, only sentence hashes."""

import csv
import hashlib
import json
from collections.abc import Iterator
from dataclasses import dataclass, replace
from difflib import SequenceMatcher
from pathlib import Path

from smallprint.document import Document
from smallprint.errors import ReadError
from smallprint.models.outputs import MARK_OUTPUTS
from smallprint.readers import read
from smallprint.segmentation.builder import build_passages
from smallprint.training.corpora import parse_example
from smallprint.training.examples import Example

_MIN_MATCHED_SHARE = 0.5
_TEST_TRADER_MODULUS = 5


@dataclass(frozen=True, kw_only=True)
class LabelledContract:
    """The mappings are keyed by the sentence indices of `document`."""

    company: str
    document: Document
    tags: dict[int, str]
    """In the guide's notation. A sentence is absent if the reader now splits it differently."""
    topics: dict[int, list[str]]
    facts: dict[str, list[int]]
    is_for_businesses: bool


def hash_sentence(text: str) -> str:
    """Hash the case-folded letters of `text`, so that a label survives changes of layout."""
    return hashlib.sha256("".join(filter(str.isalpha, text.casefold())).encode()).hexdigest()[:6]


def read_contracts(data_directory: Path, label_path: Path) -> Iterator[LabelledContract]:
    """Read each contract that the JSON Lines file `label_path` labels, and align its labels."""
    for record in map(json.loads, label_path.read_text("utf-8").splitlines()):
        document = read(data_directory / "documents" / record["file"], lang=record["language"])
        labelled = record["sentences"].split()
        current = [hash_sentence(document.get_text(sentence)) for sentence in document.sentences]
        blocks = SequenceMatcher(None, labelled, current, autojunk=False).get_matching_blocks()
        indices = {old + step: new + step for old, new, size in blocks for step in range(size)}
        if len(indices) < _MIN_MATCHED_SHARE * len(labelled):
            raise ReadError(f"{document.source} is not the text that {label_path} labels.")
        yield LabelledContract(
            company=record["company"],
            document=document,
            tags={new: record["tags"].get(str(old), "") for old, new in indices.items()},
            topics={
                indices[old]: topics
                for start, end, topics in record["topics"]
                for old in range(start, end)
                if old in indices
            },
            facts={
                fact: [indices[old] for old in sentences if old in indices]
                for fact, sentences in record["facts"].items()
            },
            is_for_businesses=record["is_for_businesses"],
        )


def list_contract_examples(contract: LabelledContract) -> list[Example]:
    """Return an example for each distinct labelled passage of `contract`."""
    passages = build_passages(contract.document)
    # The single sentences of a contract for businesses do not show whom it is for.
    marks = frozenset(() if contract.is_for_businesses else MARK_OUTPUTS)
    distinct = {passages[index]: tags for index, tags in contract.tags.items()}
    return [
        replace(parse_example(*pair, contract.document.language, contract.company), annotated_marks=marks)
        for pair in distinct.items()
    ]


def read_court_clauses(data_directory: Path, *, is_test: bool) -> Iterator[tuple[str, str]]:
    """Yield the register number and text of each clause of the test traders, or of all other traders."""
    with (data_directory / "court-clauses-pl/clauses.csv").open(encoding="utf-8", newline="") as file:
        for row in csv.DictReader(file):
            if (int(row["trader_id"]) % _TEST_TRADER_MODULUS == 0) == is_test:
                yield row["nr"], " ".join(row["clause"].split())
