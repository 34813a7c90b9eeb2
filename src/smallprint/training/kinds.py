"""Fits the head that classifies a document as terms, a privacy policy or another text."""

import csv
from collections import defaultdict
from collections.abc import Iterator, Sequence
from pathlib import Path

import numpy as np
from sklearn.linear_model import LogisticRegression

from smallprint.annotations.companies import normalize_company
from smallprint.document import DocumentKind
from smallprint.encoder.encoder import Encoder
from smallprint.encoder.types import Weights
from smallprint.models.document_kind import LEARNT_KINDS, compute_document_vector
from smallprint.models.network import compute_shared_vectors
from smallprint.readers import read
from smallprint.segmentation.builder import build_passages
from smallprint.training.corpora import read_labelled_sentences

_SENTENCES_PER_TEXT = 30
_SAMPLES_PER_TEXT = 12
_ACT_COUNT = 8


def fit_kinds(encoder: Encoder, texts: Sequence[tuple[DocumentKind, Sequence[str]]]) -> Weights:
    """Fit on small random samples of each text's sentences, so that short texts are classified too."""
    generator = np.random.default_rng(0)
    rows, labels = [], []
    for kind, text in texts:
        sample = [text[index] for index in generator.permutation(len(text))[:_SENTENCES_PER_TEXT].tolist()]
        vectors = compute_shared_vectors(encoder, sample)
        for _ in range(_SAMPLES_PER_TEXT):
            indices = generator.permutation(len(sample))[: generator.integers(4, 16)]
            rows.append(compute_document_vector([sample[index] for index in indices], vectors[indices]))
            labels.append(LEARNT_KINDS.index(kind))
    fitted = LogisticRegression(max_iter=1000).fit(rows, labels)
    return {"weight": fitted.coef_.astype(np.float32), "bias": fitted.intercept_.astype(np.float32)}


def read_kind_texts(
    data_directory: Path, labels: Path, held_out: set[str]
) -> Iterator[tuple[DocumentKind, Sequence[str]]]:
    tested = read_labelled_sentences(data_directory, labels / "labels/french-test.jsonl")
    held_out = held_out | {normalize_company(record["company"]) for record, *_ in tested}
    with (data_directory / "documents/sources.tsv").open(encoding="utf-8", newline="") as file:
        for name, *_, licence in csv.reader(file, delimiter="\t", quoting=csv.QUOTE_NONE):
            company = normalize_company(Path(name).stem)
            licensed = name.startswith("text/") and not licence.startswith("none")
            if licensed and not company.startswith(tuple(held_out)):
                yield (
                    "privacy_policy" if "privacy" in name else "terms",
                    build_passages(read(data_directory / "documents" / name)),
                )
    for path in sorted(
        (data_directory / "eu/original-acts").rglob("*.xhtml"), key=lambda p: p.stat().st_size
    )[:_ACT_COUNT]:
        yield "other", build_passages(read(path))
    written = defaultdict(list)
    for line in (labels / "kinds/other.tsv").read_text("utf-8").splitlines():
        language, name, sentence = line.split("\t")
        written[language, name].append(sentence)
    yield from (("other", text) for text in written.values())
