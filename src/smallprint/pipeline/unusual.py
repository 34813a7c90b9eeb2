"""A document -> how unusual each sentence is, why, and in which words."""

from collections.abc import Sequence
from functools import lru_cache

import numpy as np

from smallprint.document import Document
from smallprint.encoder.types import Floats
from smallprint.errors import ReadError
from smallprint.models.calibration import sigmoid
from smallprint.models.model import Model
from smallprint.models.network import compute_shared_vectors
from smallprint.models.unusual.evidence import extract_features
from smallprint.models.unusual.head import KINDS
from smallprint.models.unusual.model import UnusualModel, load_unusual_model
from smallprint.models.unusual.standard import Standard
from smallprint.pipeline.results import StandardUsed, Unusual
from smallprint.pipeline.standard import OwnStandard
from smallprint.segmentation.builder import build_passages
from smallprint.taxonomy.reasons import Reason

_TEMPERATURE = 2  # Flattens the scores, so that rounding preserves the order of the highest and the lowest.
_EXPLANATION_THRESHOLD = 0.1  # Lower scores get no reason and no words.
# A surprise in a real contract is rare for its kind and costs the consumer something.
_SURPRISE_OFFSET = 3.0
_ODDITY_WEIGHT = 0.3  # How much an oddity adds to a surprise.
_MAX_ODDITY = 6
_ODDITY_PENALTY = 1.5  # In real contracts, an oddity that costs nothing is mostly a harmless detail.


def rank_unusual_sentences(
    document: Document,
    passages: Sequence[str],
    vectors: Floats,
    standard: Standard | None = None,
    model: UnusualModel | None = None,
    surprise_logits: Floats | None = None,
) -> list[Unusual]:
    """Return an `Unusual` for each sentence. A score of 0.5 or more is flagged.

    `surprise_logits` is the branch's output "surprise". Without it, sentences rank by their oddity alone.
    """
    if not passages:
        return []
    model = model or load_unusual_model()
    points = model.projection.project_vectors(vectors)
    vocabularies = [model.vocabulary, standard.vocabulary] if standard else [model.vocabulary]
    evidence = extract_features(document, points, model.head, vocabularies)
    ranking = model.select_ranking(evidence)
    logits, kinds = ranking(evidence), np.array(KINDS)[ranking.compute_kind_logits(evidence).argmax(1)]
    if surprise_logits is not None:
        surprise = (
            surprise_logits + _SURPRISE_OFFSET + _ODDITY_WEIGHT * logits.clip(-_MAX_ODDITY, _MAX_ODDITY)
        )
        surprise, oddity = evidence.penalize_non_prose(surprise), logits - _ODDITY_PENALTY
        logits, kinds = np.maximum(oddity, surprise), np.where(surprise > oddity, "predatory", kinds)
    if standard:
        allowance, unmatched = standard.compute_logit_adjustments(points, evidence)
        kinds = np.where(unmatched > logits, "unmatched", kinds)
        logits = np.maximum(logits, unmatched) - allowance
    results = []
    for index, score in enumerate(sigmoid(logits / _TEMPERATURE).tolist()):
        score, start = round(score, 4), document.sentences[index].start
        if score < _EXPLANATION_THRESHOLD:
            results.append(Unusual(score=score))
            continue
        words = tuple((start + a, start + b) for a, b in evidence.rarity.find_rare_spans(index))
        reasons = (Reason(f"unusual.{kinds[index]}"),)
        results.append(Unusual(score=score, flagged=score >= 0.5, reasons=reasons, words=words))
    return results


def encode_standard(standard: OwnStandard, document: Document, model: Model) -> tuple[Standard, StandardUsed]:
    """Encode `standard` without copies of `document`, against which none of its sentences is unusual."""
    indices = tuple(index for index, other in enumerate(standard.documents) if other.text != document.text)
    if not indices:
        raise ReadError("The standard holds no other document to compare this one with.")
    summary = StandardUsed(documents=len(indices), unread=standard.unread)
    return _build_standard(standard, indices, model), summary


@lru_cache(maxsize=1)
def _build_standard(standard: OwnStandard, indices: tuple[int, ...], model: Model) -> Standard:
    passages, vectors = zip(*(_encode_documents(standard, model)[index] for index in indices), strict=True)
    return Standard.from_passages(
        [passage for group in passages for passage in group], np.concatenate(vectors)
    )


@lru_cache(maxsize=1)
def _encode_documents(standard: OwnStandard, model: Model) -> list[tuple[list[str], Floats]]:
    return [
        (passages, compute_shared_vectors(model.encoder, passages))
        for passages in map(build_passages, standard.documents)
    ]
