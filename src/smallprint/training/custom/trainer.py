"""Trains a model directory on a corpus, and scores it on held-out documents."""

import json
import os
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import partial
from importlib.util import find_spec
from itertools import compress
from pathlib import Path
from typing import Any

from smallprint import __version__
from smallprint.annotations.corpus import DEFAULT_LEVEL, AnnotatedDocument, Corpus, Task, split_tag
from smallprint.encoder.encoder import Encoder
from smallprint.encoder.types import HIDDEN_SIZE, Weights
from smallprint.errors import ModelError, ReadError, SmallprintError
from smallprint.evaluation.evaluator import AGB_DE_NOTE, format_names
from smallprint.evaluation.leakage import find_seen_documents, hash_units
from smallprint.evaluation.metrics import Predictions, count_corpus, score_predictions
from smallprint.evaluation.predictions import predict_corpus_topics, predict_with_detector
from smallprint.evaluation.results import Evaluation, Training
from smallprint.i18n import _
from smallprint.models.detector import Detector, EncodingCache, Progress
from smallprint.models.document_kind import predict_document_kind
from smallprint.models.model import (
    FORMAT_VERSION,
    MODEL_FILE_NAMES,
    compute_model_version,
    open_model,
    open_shipped_model,
    save_model,
)
from smallprint.models.network import Network
from smallprint.models.serialization import SHIPPED_MODEL_DIRECTORY, ModelFile
from smallprint.models.topics.custom import CustomTopicModel
from smallprint.training.custom.detector import (
    MIN_EXAMPLE_COUNT,
    DetectorTrainer,
    FineTuner,
    fit_detector,
    select_held_out_companies,
    split_folds,
)
from smallprint.training.examples import build_examples
from smallprint.utils.files import write_atomically

_MIN_KIND_SHARE = 0.25


def train_model(
    corpus: Corpus,
    directory: Path,
    encoder: Encoder,
    base: Path | None,
    progress: Progress,
    *,
    finetune: bool,
) -> Training:
    """Fit on most documents, score the held-out ones, then refit on all with the same hyperparameters."""
    file, cache = _prepare_training(corpus, encoder, base, progress)
    examples = build_examples(corpus)
    finetuner = _create_finetuner(cache, corpus) if finetune else None
    seen = find_seen_documents(base, corpus.task, corpus.documents) if base else []
    held_out_groups = select_held_out_companies(examples, {document.group for document in seen})

    cache.encode_passages([example.text for example in examples])
    trainer = DetectorTrainer(
        [example for example in examples if example.company not in held_out_groups], cache
    )
    hyperparameters = trainer.select_hyperparameters(finetuner)
    detector, scores = trainer.fit(hyperparameters), None
    if held_out_groups:
        documents = [document for document in corpus.documents if document.group in held_out_groups]
        predictions = _predict_labels(corpus.task, documents, detector, cache, bool(base))
        scores = replace(score_predictions(corpus, predictions, corpus.count_categories()), notes=())
        progress("Learning from all documents", 0, 1)
        detector = DetectorTrainer(examples, cache).fit(hyperparameters)

    parts, metadata = _serialize_model(corpus, detector, scores, file)
    metadata["kinds"] = _predict_common_kinds(corpus, cache)
    _write_model(directory, corpus.task, parts, metadata)
    return Training(
        folder=directory,
        task=corpus.task,
        model=compute_model_version(parts, metadata),
        counts=count_corpus(corpus),
        threshold=detector.threshold,
        scarce={
            name: number
            for name, number in sorted(corpus.count_categories().items())
            if number < MIN_EXAMPLE_COUNT
        },
        held_out=scores,
        notes=(*corpus.notes, *_build_notes(corpus, seen, scores, has_base=bool(base))),
    )


def cross_validate_corpus(
    corpus: Corpus, fold_count: int, encoder: Encoder, base: Path | None, progress: Progress
) -> Evaluation:
    """Score the out-of-fold predictions for `corpus`, except for documents that `base` was trained on."""
    _file, cache = _prepare_training(corpus, encoder, base, progress)
    examples = build_examples(corpus)
    if len({example.company for example in examples if example.levels}) < 2:
        raise SmallprintError("Cross-validation needs tagged documents of at least two companies.")
    seen = find_seen_documents(base, corpus.task, corpus.documents) if base else []
    if len(seen) == len(corpus.documents):
        raise SmallprintError("The model added to was trained on all these companies, so none can be scored.")
    seen_groups = {document.group for document in seen}
    folds = split_folds(examples, fold_count)
    predictions: Predictions = []
    for fold_number, mask in enumerate(folds, 1):
        test_groups = {example.company for example in compress(examples, mask)} - seen_groups
        documents = [document for document in corpus.documents if document.group in test_groups]
        detector = fit_detector(list(compress(examples, ~mask)), cache)
        predictions += _predict_labels(corpus.task, documents, detector, cache, bool(base))
        progress("Scoring", fold_number, len(folds))
    scores = score_predictions(corpus, predictions, corpus.count_categories())
    return replace(
        scores,
        seen=tuple(document.name for document in seen),
        notes=(*corpus.notes, *_build_notes(corpus, seen, scores, has_base=bool(base))),
    )


def check_output_directory(directory: Path, base: Path | None) -> None:
    """Raise before training starts if `directory` is not writable, or holds the base or the shipped model."""
    existing = next(path for path in (directory, *directory.absolute().parents) if path.exists())
    if not existing.is_dir() or not os.access(existing, os.W_OK):
        raise SmallprintError(f"Cannot write {directory}: {existing} is not a writable directory.")
    if directory.resolve() in (SHIPPED_MODEL_DIRECTORY.resolve(), base and base.resolve()):
        raise SmallprintError(f"{directory} holds a model that is built on, and will not be overwritten.")


def _prepare_training(
    corpus: Corpus, encoder: Encoder, base: Path | None, progress: Progress
) -> tuple[ModelFile | None, EncodingCache]:
    """Check that `corpus` has tags. Return the file of `base`, and an empty cache that runs that model."""
    if not corpus.count_categories():
        raise ReadError("The corpus has no tag to learn. Tag a sentence like this: <fee2>Fees apply.</fee2>")
    file = _open_base_model(base, corpus.task) if base else None
    network = Network(file) if file and corpus.task == "unfair" else None
    return file, EncodingCache(encoder, network, progress)


def _open_base_model(base: Path, task: Task) -> ModelFile:
    if task == "topics":
        if base != SHIPPED_MODEL_DIRECTORY:
            raise ModelError("Topics can only be added to the shipped ones: use --add.")
        return open_shipped_model(task)
    with open_model(base) as file:
        if "detector" in file.metadata:
            raise ModelError(
                f"{base} was made by `smallprint train`. Train on both corpora together instead."
            )
        return file


def _create_finetuner(cache: EncodingCache, corpus: Corpus) -> FineTuner:
    if not find_spec("torch"):
        raise SmallprintError('Fine-tuning needs torch. In a checkout, run: pip install ".[finetune]"')
    if len({document.group for document in corpus.documents}) < 3:
        raise SmallprintError("Fine-tuning needs the documents of at least three companies.")
    from smallprint.training.finetune import finetune_custom_branch

    return partial(finetune_custom_branch, cache)


def _predict_labels(
    task: Task,
    documents: Sequence[AnnotatedDocument],
    detector: Detector,
    cache: EncodingCache,
    has_base: bool,
) -> Predictions:
    if task == "topics":
        return predict_corpus_topics(CustomTopicModel(cache.encoder, detector, has_base), documents, cache)
    return predict_with_detector(detector, documents, cache)


def _serialize_model(
    corpus: Corpus, detector: Detector, scores: Evaluation | None, base: ModelFile | None
) -> tuple[dict[str, Weights], dict[str, Any]]:
    """Return the tensors and metadata to save. `base` is copied in, so that an upgrade cannot change it."""
    parts, detector_metadata = detector.serialize()
    companies = {document.company for document in corpus.documents} - {""}
    by_language = (
        {code: metrics.categories.micro for code, metrics in scores.languages.items()} if scores else {}
    )
    metadata = {
        "format": FORMAT_VERSION,
        "smallprint": __version__,
        "adds": bool(base),
        "detector": detector_metadata,
        "companies": sorted(companies.union(base.metadata["companies"] if base else ())),
        "documents": [document.name for document in corpus.documents if document.company],
        "counts": {code: counts.serialize() for code, counts in count_corpus(corpus).items()},
        "found": {
            code: [round(micro.recall * micro.support), micro.support] for code, micro in by_language.items()
        },
        "held_out": scores and {"documents": scores.documents, "overall": scores.overall.serialize()},
    }
    parts["corpus"] = {"sentences": hash_units(corpus.documents)}
    if base and corpus.task == "unfair":
        return base.read_parts() | parts, metadata | {"base": base.metadata}
    return parts, metadata


def _predict_common_kinds(corpus: Corpus, cache: EncodingCache) -> list[str]:
    """Return the corpus's common document kinds, for which a review must not warn about the kind."""
    head, kinds = open_shipped_model().read_part("kinds"), Counter[str]()
    for document in corpus.documents:
        passages = [unit.passage for unit in document.units]
        vectors = cache.encode_passages(passages).states[:, :HIDDEN_SIZE]
        kinds[predict_document_kind(passages, vectors, head, set())] += 1
    return sorted(
        kind
        for kind, document_count in kinds.items()
        if kind != "fragment" and document_count >= _MIN_KIND_SHARE * len(corpus.documents)
    )


def _write_model(directory: Path, task: Task, parts: dict[str, Weights], metadata: dict[str, Any]) -> None:
    """Save the model, and a JSON copy of `metadata` that is replaced only after the model is."""
    directory.mkdir(parents=True, exist_ok=True)
    with write_atomically((directory / MODEL_FILE_NAMES[task]).with_suffix(".json")) as temporary_path:
        temporary_path.write_text(
            json.dumps({"version": compute_model_version(parts, metadata), **metadata}, indent=1) + "\n",
            "utf-8",
        )
        save_model(directory, parts, metadata, task)


def _build_notes(
    corpus: Corpus, seen: Sequence[AnnotatedDocument], scores: Evaluation | None, *, has_base: bool
) -> Iterator[str]:
    tags = {tag for counts in count_corpus(corpus).values() for tag in counts.tags}
    if corpus.task == "unfair" and (ungraded_tags := [tag for tag in tags if not split_tag(tag)[1]]):
        yield _(
            "Tags without a level from 1 to 3 are reported at level {level}: {tags}. "
            "--ignore leaves a tag out.",
            level=DEFAULT_LEVEL,
            tags=format_names(ungraded_tags),
        )
    if corpus.task == "unfair" and all(unit.tags for document in corpus.documents for unit in document.units):
        yield _("Every sentence has a tag, so the model will flag nearly anything. Add untagged ones.")
    if seen:
        yield _(
            "The model added to was trained on {count:,} of the documents, or on their companies, "
            "so these were not scored: {names}.",
            count=len(seen),
            names=format_names(document.name for document in seen),
        )
    if has_base and corpus.task == "topics":
        yield _(AGB_DE_NOTE)
    if not scores:
        yield _("No tagged document could be held out, so the accuracy of this model is unknown.")
