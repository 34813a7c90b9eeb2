"""Evaluates a model on a corpus, or one set of annotations against another."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from pathlib import Path

from smallprint.annotations.corpus import AnnotatedDocument, Corpus
from smallprint.errors import ReadError, SmallprintError
from smallprint.evaluation.leakage import find_seen_documents
from smallprint.evaluation.metrics import Predictions, score_predictions
from smallprint.evaluation.predictions import predict_corpus_topics, predict_with_model
from smallprint.evaluation.results import Evaluation
from smallprint.i18n import N_, _
from smallprint.models.detector import EncodingCache, Progress
from smallprint.models.model import Model

AGB_DE_NOTE = N_("The shipped topics were trained on AGB-DE: scores on any part of that corpus are too high.")
_MAX_LISTED_NAMES = 5


def evaluate_model(
    corpus: Corpus, model: Model, directory: Path | None, progress: Progress, *, include_seen: bool = False
) -> Evaluation:
    """Score `model` on `corpus`. Its training documents are excluded, unless `include_seen` or
    none remain.
    """
    is_topics, tagged = corpus.task == "topics", corpus.count_categories().keys()
    detector = (model.topics and model.topics.detector) if is_topics else model.detector
    checked = model.topic_labels if is_topics else list(model.levels)
    # A corpus that never uses a shipped label was probably not annotated for it.
    categories = {*(detector.levels if detector else ()), *(tagged & {*checked})}
    if not categories & tagged:
        raise SmallprintError(
            f"The model checks none of the corpus's labels ({format_names(tagged) or 'it has none'}), but "
            f"{format_names(checked)}. Name another with --model, or see --task."
        )
    seen = find_seen_documents(directory, corpus.task, corpus.documents)
    excluded_groups = (
        {document.group for document in seen}
        if len(seen) < len(corpus.documents) and not include_seen
        else set()
    )
    documents = [document for document in corpus.documents if document.group not in excluded_groups]
    cache = EncodingCache(model.encoder, progress=progress)
    predictions = (
        predict_corpus_topics(model.topics, documents, cache)
        if is_topics
        else predict_with_model(model, documents, cache)
    )
    notes = list(corpus.notes)
    if unchecked := tagged - categories:
        notes.append(
            _("Not scored, since the model does not check them: {labels}.", labels=format_names(unchecked))
        )
    if unused := {*checked} - categories:
        notes.append(
            _("Not scored, since the corpus never uses them: {labels}.", labels=format_names(unused))
        )
    if is_topics and (not model.topics or model.topics.extends_shipped):
        notes.append(_(AGB_DE_NOTE))
    return replace(
        score_predictions(corpus, predictions, categories),
        model=model.version,
        seen=tuple(document.name for document in seen),
        warnings=tuple(_build_leakage_warnings(seen, len(corpus.documents), bool(excluded_groups))),
        notes=tuple(notes),
    )


def evaluate_annotations(corpus: Corpus, other: Corpus) -> Evaluation:
    """Score `other` against the reference `corpus`. Documents are paired by name."""
    if not corpus.count_categories():
        raise ReadError("The reference corpus has no labels, so there is nothing to score.")
    others = {document.name: document for document in other.documents}
    if len(corpus.documents) == len(other.documents) == 1:
        others = {corpus.documents[0].name: other.documents[0]}
    pairs = [(document, others[document.name]) for document in corpus.documents if document.name in others]
    if not pairs:
        names = format_names(document.name for document in corpus.documents)
        raise ReadError(
            f"The two sets have no document of the same name: {names} against {format_names(others)}."
        )
    for reference, candidate in pairs:
        _check_same_text(reference, candidate)
    predictions: Predictions = [
        (reference, [other.get_levels(unit) for unit in candidate.units]) for reference, candidate in pairs
    ]
    unpaired = others.keys() ^ {document.name for document in corpus.documents}
    warning = _(
        "{count:,} document(s) are in only one of the two sets, and were left out: {names}.",
        count=len(unpaired),
        names=format_names(unpaired),
    )
    return replace(
        score_predictions(corpus, predictions, {*corpus.count_categories(), *other.count_categories()}),
        warnings=(warning,) if unpaired else (),
        notes=tuple(dict.fromkeys([*corpus.notes, *other.notes])),
    )


def format_names(names: Iterable[str]) -> str:
    """Join the first few `names`. The result has no words, as it appears in errors and in
    translated notes.
    """
    sorted_names = sorted(names)
    return ", ".join(sorted_names[:_MAX_LISTED_NAMES]) + (
        f", … (+{len(sorted_names) - _MAX_LISTED_NAMES})" if sorted_names[_MAX_LISTED_NAMES:] else ""
    )


def _build_leakage_warnings(
    seen: Sequence[AnnotatedDocument], total: int, are_excluded: bool
) -> Iterator[str]:
    if seen:
        effect = (
            _("They were left out; --include-seen scores them too.")
            if are_excluded
            else _("These are NOT held-out scores: on new documents it will do worse.")
        )
        cause = _(
            "The model was trained on {count:,} of the {total:,} documents, or on their companies ({names}).",
            count=len(seen),
            total=total,
            names=format_names(document.name for document in seen),
        )
        yield f"{cause} {effect}"


def _check_same_text(reference: AnnotatedDocument, candidate: AnnotatedDocument) -> None:
    for expected, actual in zip(reference.units, candidate.units, strict=False):
        if [*filter(str.isalpha, expected.text)] != [*filter(str.isalpha, actual.text)]:
            raise ReadError(
                f"{candidate.file}: Line {actual.line} is not the sentence of {reference.file}, "
                f'line {expected.line} ("{actual.text[:40]}" against "{expected.text[:40]}"). '
                "Both sets must tag the same sentences."
            )
    if len(reference.units) != len(candidate.units):
        raise ReadError(
            f"{candidate.file} has {len(candidate.units)} sentences, "
            f"but {reference.file} has {len(reference.units)}."
        )
