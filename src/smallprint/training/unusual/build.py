"""Builds the model of unusual sentences from real documents and written sentences."""

from collections.abc import Callable, Sequence
from pathlib import Path
from zlib import crc32

import numpy as np

from smallprint.encoder.types import Floats
from smallprint.models.unusual.evidence import WORD_FEATURES, extract_features
from smallprint.models.unusual.model import UnusualModel
from smallprint.models.unusual.words import Vocabulary, find_words, hash_stems
from smallprint.readers import read
from smallprint.training.corpora import read_model_written
from smallprint.training.unusual.corpus import (
    list_host_files,
    list_standard_files,
    read_other_texts,
    read_written_sentences,
    sample_passages,
    splice_sentences,
)
from smallprint.training.unusual.head import fit_heads, fit_projection
from smallprint.training.unusual.insertion import HostDocument
from smallprint.training.unusual.ranking import extract_planted_features, fit_ranking

_FOLD_COUNT = 3


def build_unusual_model(data: Path, labels: Path, encode: Callable[[Sequence[str]], Floats]) -> UnusualModel:
    standard = [read(path) for path in list_standard_files(data, labels)]
    vocabulary = Vocabulary.from_stems(
        hash_stems(find_words(document.text, capitals=True)) for document in standard
    )
    real = encode(sample_passages(standard))
    projection = fit_projection(real)
    clauses = encode([example.text for document in read_model_written(labels) for example in document])
    for_planting = read_written_sentences(labels, "training-*")
    whole = [*for_planting, *read_other_texts(labels)]
    sentences = [*whole, *splice_sentences(for_planting, standard)]
    vectors = encode([sentence.text for sentence in sentences])

    # The ranking must see the head as users will: on subjects that it was not fitted on.
    folds = np.array([crc32(sentence.subject.encode()) % _FOLD_COUNT for sentence in sentences])
    *partial, head = fit_heads(
        projection.project_vectors(real),
        projection.project_vectors(clauses),
        projection.project_vectors(vectors),
        [sentence.kind for sentence in sentences],
        np.arange(len(sentences)) >= len(whole),
        [folds == fold for fold in range(_FOLD_COUNT + 1)],
    )
    documents = [
        HostDocument.from_document(read(path), encode) for path in list_host_files(data, labels, "ranking")
    ]
    planted = []
    for fold, out_of_fold_head in enumerate(partial):
        rows = np.flatnonzero(folds == fold)
        unseen = [sentences[row] for row in rows]
        planted += extract_planted_features(
            documents, unseen, vectors[rows], projection, out_of_fold_head, vocabulary
        )
    untouched = [
        extract_features(host.document, projection.project_vectors(host.vectors), head, [vocabulary])
        for host in documents
    ]
    return UnusualModel(
        projection,
        head,
        vocabulary,
        with_words=fit_ranking(untouched, planted, slice(None)),
        without_words=fit_ranking(untouched, planted, slice(-WORD_FEATURES)),
    )
