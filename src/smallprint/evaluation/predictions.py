"""Predicts the labels that a review would assign to a corpus's documents."""

from collections.abc import Collection, Sequence

from smallprint.annotations.clauses import assemble_document
from smallprint.annotations.corpus import DEFAULT_LEVEL, AnnotatedDocument
from smallprint.evaluation.metrics import Levels, Predictions
from smallprint.models.detector import Detector, EncodingCache
from smallprint.models.model import Model
from smallprint.models.network import compute_shared_vectors
from smallprint.models.outputs import Probabilities, convert_to_rows
from smallprint.models.scope import ModelScope
from smallprint.models.topics import predict_topics
from smallprint.models.topics.custom import CustomTopicModel
from smallprint.pipeline.findings import decide_findings
from smallprint.taxonomy.topics import Topic

_BATCH_SIZE = 500


def predict_with_model(
    model: Model, documents: Sequence[AnnotatedDocument], cache: EncodingCache
) -> Predictions:
    predictions: Predictions = []
    for batch_number, batch in enumerate(batches := _batch_documents(documents), 1):
        rows = model.predict_probabilities(model.score_passages(_list_passages(batch)), batch[0].language)
        predictions += _decide_levels(batch, rows, model.scope, model.threshold, model.levels)
        cache.progress("Scoring", batch_number, len(batches))
    return predictions


def predict_with_detector(
    detector: Detector, documents: Sequence[AnnotatedDocument], cache: EncodingCache
) -> Predictions:
    """Predict the categories of `detector` alone, from the encodings in `cache`."""
    base_recall = cache.base.calibration.recall if cache.base else None
    scope = ModelScope(
        recall=base_recall,
        base_levels=cache.base.levels if cache.base else {},
        custom_levels=detector.levels,
        languages=detector.languages,
    )
    predictions: Predictions = []
    for batch in _batch_documents(documents):
        columns = detector.predict_probabilities(
            cache.encoder, cache.encode_passages(_list_passages(batch)), batch[0].language
        )
        predictions += _decide_levels(
            batch, convert_to_rows(columns), scope, detector.threshold, detector.levels
        )
    return predictions


def predict_corpus_topics(
    custom_model: CustomTopicModel | None, documents: Sequence[AnnotatedDocument], cache: EncodingCache
) -> Predictions:
    """Predict topics with `custom_model`, or with the shipped model if it is None."""
    predictions: Predictions = []
    for batch in _batch_documents(documents):
        passages = _list_passages(batch)
        clause_topics: Sequence[tuple[Topic, ...]] = [()] * len(passages)
        if not custom_model or custom_model.extends_shipped:
            clause_topics = [
                topics for document in batch for topics in _predict_shipped_topics(document, cache)
            ]
        if custom_model:
            clause_topics = custom_model.select_topics(
                cache.encode_passages(passages), batch[0].language, clause_topics
            )
        predictions += _split_by_document(
            batch, [{topic.label: DEFAULT_LEVEL for topic in topics} for topics in clause_topics]
        )
    return predictions


def _predict_shipped_topics(annotated: AnnotatedDocument, cache: EncodingCache) -> list[tuple[Topic, ...]]:
    assembled = assemble_document(
        annotated.name, annotated.language, [(unit.heading, unit.text, ()) for unit in annotated.units]
    )
    topics = predict_topics(
        assembled.document, assembled.passages, compute_shared_vectors(cache.encoder, assembled.passages)
    )
    return [topics[index] for index in assembled.labels]


def _decide_levels(
    batch: Sequence[AnnotatedDocument],
    rows: Sequence[Probabilities],
    scope: ModelScope,
    threshold: float,
    categories: Collection[str],
) -> Predictions:
    units = (unit for document in batch for unit in document.units)
    findings = (
        decide_findings(
            row, unit.passage, scope, threshold, language=batch[0].language, is_heading=unit.is_heading
        )
        for unit, row in zip(units, rows, strict=True)
    )
    return _split_by_document(
        batch,
        [
            {finding.category: finding.level for finding in row if finding.category in categories}
            for row in findings
        ],
    )


def _split_by_document(batch: Sequence[AnnotatedDocument], rows: Sequence[Levels]) -> Predictions:
    remaining = iter(rows)
    return [(document, [next(remaining) for _ in document.units]) for document in batch]


def _batch_documents(documents: Sequence[AnnotatedDocument]) -> list[list[AnnotatedDocument]]:
    """Group `documents` into single-language batches: a table's one-row documents are slow one by one."""
    batches: list[list[AnnotatedDocument]] = []
    size = 0
    for document in sorted(documents, key=lambda document: document.language):
        if not batches or size >= _BATCH_SIZE or batches[-1][0].language != document.language:
            batches.append([])
            size = 0
        batches[-1].append(document)
        size += len(document.units)
    return batches


def _list_passages(documents: Sequence[AnnotatedDocument]) -> list[str]:
    return [unit.passage for document in documents for unit in document.units]
