"""The serializer of a review and its inverse, for JSON reports, the batch journal and the web page."""

from collections.abc import Iterable, Mapping
from typing import Any, TextIO

from smallprint.errors import Failure
from smallprint.pipeline.results import (
    Finding,
    Narrowing,
    Review,
    ReviewedClause,
    ReviewedSentence,
    StandardUsed,
    Unusual,
)
from smallprint.taxonomy.periods import Period, Threshold
from smallprint.taxonomy.provisions import Citation, find_provision_ids
from smallprint.taxonomy.reasons import REASONS, Reason
from smallprint.taxonomy.topics import Topic
from smallprint.text.sanitization import dump_safe_json

SCHEMA = 1


def write_lines(results: Iterable[Review | Failure], stream: TextIO) -> None:
    for result in results:
        stream.write(dump_safe_json(to_dict(result)) + "\n")
        stream.flush()


def write_array(results: Iterable[Review | Failure], stream: TextIO) -> None:
    # The bracket is written with the first result, so that a run which cannot start writes nothing.
    started = False
    for result in results:
        stream.write((",\n" if started else "[\n") + dump_safe_json(to_dict(result)))
        stream.flush()
        started = True
    stream.write("\n]\n" if started else "[]\n")


def to_dict(result: Review | Failure) -> dict[str, Any]:
    """Return `result` as `--format json` writes it, with reasons in the active report language."""
    if isinstance(result, Failure):
        evidence = {"sha256": result.sha256, "language": None, "model": result.model} if result.model else {}
        return {"source": result.source, "error": result.error, **evidence}
    index_by_start = {sentence.start: index for index, sentence in enumerate(result.sentences)}
    narrowed, standard = result.narrowed, result.standard
    return {
        "schema": SCHEMA,
        "source": result.source,
        "sha256": result.sha256,
        "language": result.language,
        "coverage": result.coverage,
        "kind": result.kind,
        "country": result.country,
        "likely_country": result.likely_country,
        "model": result.model,
        "categories": list(result.categories),
        "excluded_categories": list(result.excluded_categories),
        "warnings": list(result.warnings),
        "notice": result.notice,
        "narrowed": narrowed and _serialize_narrowing(narrowed),
        "standard": standard
        and {"documents": standard.documents, "unread": [*map(to_dict, standard.unread)]},
        "top": result.top,
        "unusual": [index_by_start[sentence.start] for sentence in result.unusual],
        "text": result.text,
        "clauses": [_serialize_clause(clause) for clause in result.clauses],
        "sentences": [_serialize_sentence(sentence) for sentence in result.sentences],
    }


def from_dict(data: Mapping[str, Any]) -> Review | Failure:
    """Return the result that `to_dict` serialized as `data`, in this release or in 0.2.0.

    0.2.0 stored no ids: its reasons keep their stored wording, and `categories` are those of its findings.
    Raises `ValueError` if `data` has another schema or structure. The types of values are not checked.
    """
    try:
        return _deserialize_failure(data) if "error" in data else _deserialize_review(data)
    except (LookupError, TypeError, AttributeError) as error:
        raise ValueError(f"data is not the JSON of a review: {error!r}") from error


def _deserialize_failure(data: Mapping[str, Any]) -> Failure:
    return Failure(
        source=data["source"], error=data["error"], sha256=data.get("sha256"), model=data.get("model")
    )


def _deserialize_review(data: Mapping[str, Any]) -> Review:
    if data["schema"] != SCHEMA:
        raise ValueError(f"data has schema {data['schema']!r}; this release reads schema {SCHEMA}.")
    sentences = tuple(map(_deserialize_sentence, data["sentences"]))
    finding_categories = dict.fromkeys(f.category for sentence in sentences for f in sentence.unfair)
    narrowed, standard = data["narrowed"], data["standard"]
    return Review(
        source=data["source"],
        sha256=data["sha256"],
        language=data["language"],
        coverage=data["coverage"],
        kind=data["kind"],
        country=data["country"],
        likely_country=data.get("likely_country"),
        model=data["model"],
        categories=tuple(data.get("categories", finding_categories)),
        excluded_categories=tuple(data.get("excluded_categories", ())),
        warnings=tuple(data["warnings"]),
        notice=data["notice"],
        narrowed=narrowed and _deserialize_narrowing(narrowed),
        standard=standard and _deserialize_standard(standard),
        top=data["top"],
        text=data["text"],
        clauses=tuple(map(_deserialize_clause, data["clauses"])),
        sentences=sentences,
    )


def _deserialize_standard(data: Mapping[str, Any]) -> StandardUsed:
    return StandardUsed(documents=data["documents"], unread=tuple(map(_deserialize_failure, data["unread"])))


def _serialize_narrowing(narrowing: Narrowing) -> dict[str, Any]:
    return {
        "topics": list(narrowing.topics),
        "unfair_elsewhere": narrowing.unfair_elsewhere,
        "unusual_elsewhere": narrowing.unusual_elsewhere,
        "business_only_elsewhere": narrowing.business_only_elsewhere,
    }


def _deserialize_narrowing(data: Mapping[str, Any]) -> Narrowing:
    return Narrowing(
        topics=tuple(data["topics"]),
        unfair_elsewhere=data["unfair_elsewhere"],
        unusual_elsewhere=data["unusual_elsewhere"],
        business_only_elsewhere=data.get("business_only_elsewhere", 0),
    )


def _serialize_clause(clause: ReviewedClause) -> dict[str, Any]:
    return {
        "start": clause.start,
        "end": clause.end,
        "number": clause.number,
        "heading": clause.heading,
        "position": clause.position,
        "topics": [{"label": topic.label, "score": topic.score} for topic in clause.topics],
        "is_context": clause.is_context,
    }


def _deserialize_clause(data: Mapping[str, Any]) -> ReviewedClause:
    return ReviewedClause(
        start=data["start"],
        end=data["end"],
        number=data["number"],
        heading=data["heading"],
        position=data["position"],
        topics=tuple(Topic(label=topic["label"], score=topic["score"]) for topic in data["topics"]),
        is_context=data["is_context"],
    )


def _serialize_sentence(sentence: ReviewedSentence) -> dict[str, Any]:
    unusual = sentence.unusual
    return {
        "start": sentence.start,
        "end": sentence.end,
        "clause": sentence.clause,
        "page": sentence.page,
        "is_heading": sentence.is_heading,
        "lead_in": sentence.lead_in,
        "text": sentence.text,
        "unfair": [serialize_finding(finding) for finding in sentence.unfair],
        "business_only": [serialize_finding(finding) for finding in sentence.business_only],
        "unusual": {
            "score": unusual.score,
            "flagged": unusual.flagged,
            "reason": unusual.reason,
            "words": [list(span) for span in unusual.words],
            "reasons": _serialize_reasons(unusual.reasons),
        },
        "point": sentence.point and list(sentence.point),
    }


def _deserialize_sentence(data: Mapping[str, Any]) -> ReviewedSentence:
    unusual = data["unusual"]
    return ReviewedSentence(
        start=data["start"],
        end=data["end"],
        clause=data["clause"],
        page=data["page"],
        is_heading=data["is_heading"],
        lead_in=data["lead_in"],
        text=data["text"],
        unfair=tuple(map(_deserialize_finding, data["unfair"])),
        business_only=tuple(map(_deserialize_finding, data.get("business_only", ()))),
        unusual=Unusual(
            score=unusual["score"],
            flagged=unusual["flagged"],
            words=tuple((start, end) for start, end in unusual["words"]),
            reasons=_deserialize_reasons(unusual),
        ),
        point=data["point"] and tuple(data["point"]),
    )


def serialize_finding(finding: Finding) -> dict[str, Any]:
    return {
        "category": finding.category,
        "level": finding.level,
        "score": finding.score,
        "reason": finding.reason,
        "basis": finding.basis,
        "softened_by": list(finding.softened_by),
        "reasons": _serialize_reasons(finding.reasons),
        "provision_ids": list(finding.provision_ids),
        "effect": finding.effect,
        "citations": [_serialize_citation(citation) for citation in finding.citations],
    }


def _deserialize_finding(data: Mapping[str, Any]) -> Finding:
    provision_ids = data["provision_ids"] if "provision_ids" in data else find_provision_ids(data["category"])
    return Finding(
        category=data["category"],
        level=data["level"],
        score=data["score"],
        softened_by=tuple(data["softened_by"]),
        reasons=_deserialize_reasons(data),
        provision_ids=tuple(provision_ids),
        citations=tuple(map(_deserialize_citation, data.get("citations", ()))),
    )


def _serialize_citation(citation: Citation) -> dict[str, Any]:
    threshold, value = citation.threshold, citation.value
    return {
        "provision_id": citation.provision_id,
        "effect": citation.effect,
        "text_date": citation.text_date,
        "threshold": threshold
        and {
            "measure": threshold.measure,
            "bound": threshold.bound,
            "amount": threshold.amount,
            "unit": threshold.unit,
        },
        "value": value and {"amount": value.amount, "unit": value.unit, "text": value.text},
    }


def _deserialize_citation(data: Mapping[str, Any]) -> Citation:
    threshold, value = data["threshold"], data["value"]
    return Citation(
        provision_id=data["provision_id"],
        effect=data["effect"],
        text_date=data["text_date"],
        threshold=threshold
        and Threshold(
            measure=threshold["measure"],
            bound=threshold["bound"],
            amount=threshold["amount"],
            unit=threshold["unit"],
        ),
        value=value and Period(amount=value["amount"], unit=value["unit"], text=value["text"]),
    )


def _serialize_reasons(reasons: Iterable[Reason]) -> list[dict[str, Any]]:
    return [{"id": reason.id, "values": dict(reason.values)} for reason in reasons]


def _deserialize_reasons(data: Mapping[str, Any]) -> tuple[Reason, ...]:
    """Return `data["reasons"]`, or the prose of `data["reason"]` if the ids are missing or unknown."""
    reasons = tuple(Reason(item["id"], item["values"]) for item in data.get("reasons", ()))
    if reasons and all(reason.id in REASONS or "text" in reason.values for reason in reasons):
        return reasons
    return (Reason.from_text(data["reason"]),) if data["reason"] else ()
