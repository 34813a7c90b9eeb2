"""A document -> its review. To add an analysis, write a component and list it in `COMPONENTS`."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

from smallprint.document import Document, get_field_values
from smallprint.lang.country_inference import infer_country
from smallprint.models.document_kind import predict_document_kind
from smallprint.models.model import Model
from smallprint.models.network import PassageScores
from smallprint.models.topics import predict_topics
from smallprint.models.unusual.standard import Standard
from smallprint.pipeline.business import is_business_only, move_unfair_findings
from smallprint.pipeline.category_filter import filter_by_categories
from smallprint.pipeline.caveats import build_notice, build_warnings, get_coverage
from smallprint.pipeline.findings import decide_sentence_findings, find_softeners
from smallprint.pipeline.results import Review, ReviewedClause, ReviewedSentence, StandardUsed
from smallprint.pipeline.sentence_map import compute_map_points
from smallprint.pipeline.standard import OwnStandard
from smallprint.pipeline.unusual import encode_standard, rank_unusual_sentences
from smallprint.segmentation.builder import build_passages


@dataclass(frozen=True, slots=True, kw_only=True)
class ReviewContext:
    """The input that all components share."""

    document: Document
    model: Model
    passages: Sequence[str]
    """The model's input for each sentence."""
    scores: PassageScores
    """The output of the one encoder pass over `passages`."""
    standard: Standard | None
    has_map: bool
    categories: Sequence[str] = ()
    """The ids of the categories to report. Empty selects all of the model's."""


type Component = Callable[[Review, ReviewContext], Review]


def annotate_findings(review: Review, context: ReviewContext) -> Review:
    document, model = context.document, context.model
    rows = model.predict_probabilities(context.scores, document.language)
    findings = (
        tuple(
            replace(finding, softened_by=find_softeners(finding, index, document, rows))
            for finding in decide_sentence_findings(document, index, passage, row, model, review.country)
        )
        for index, (passage, row) in enumerate(zip(context.passages, rows, strict=True))
    )
    sentences = (replace(s, unfair=unfair) for s, unfair in zip(review.sentences, findings, strict=True))
    return replace(review, sentences=tuple(sentences), categories=tuple(model.levels))


def annotate_kind(review: Review, context: ReviewContext) -> Review:
    """Requires the findings, which distinguish terms about personal data from a privacy policy."""
    categories = {finding.category for sentence in review.sentences for finding in sentence.unfair}
    kind = predict_document_kind(context.passages, context.scores.vectors, context.model.kinds, categories)
    return replace(review, kind=kind)


def annotate_business_only(review: Review, context: ReviewContext) -> Review:
    """Must follow `annotate_kind`, which reads the findings that this moves out of `unfair`."""
    pairs = zip(review.sentences, is_business_only(context.document), strict=True)
    sentences = (move_unfair_findings(s) if is_restricted else s for s, is_restricted in pairs)
    return replace(review, sentences=tuple(sentences))


def annotate_topics(review: Review, context: ReviewContext) -> Review:
    predict = context.model.topics.predict_topics if context.model.topics else predict_topics
    predictions = predict(context.document, context.passages, context.scores.vectors)
    clauses = (replace(c, topics=topics) for c, topics in zip(review.clauses, predictions, strict=True))
    return replace(review, clauses=tuple(clauses))


def annotate_unusual(review: Review, context: ReviewContext) -> Review:
    ranks = rank_unusual_sentences(
        context.document,
        context.passages,
        context.scores.vectors,
        context.standard,
        surprise_logits=context.model.get_logits(context.scores, "surprise"),
    )
    sentences = (replace(s, unusual=unusual) for s, unusual in zip(review.sentences, ranks, strict=True))
    return replace(review, sentences=tuple(sentences))


def annotate_points(review: Review, context: ReviewContext) -> Review:
    """Headings are not on the map."""
    if not context.has_map:
        return review
    indices = [index for index, sentence in enumerate(review.sentences) if not sentence.is_heading]
    points = dict(zip(indices, compute_map_points(context.scores.vectors[indices]), strict=True))
    sentences = (replace(s, point=points.get(index)) for index, s in enumerate(review.sentences))
    return replace(review, sentences=tuple(sentences))


def annotate_likely_country(review: Review, context: ReviewContext) -> Review:
    if review.country:
        return review
    return replace(review, likely_country=infer_country(review.text, review.language))


def select_categories(review: Review, context: ReviewContext) -> Review:
    """Runs after the components that read findings, so that the selection does not change their output."""
    return filter_by_categories(review, context.categories) if context.categories else review


def annotate_caveats(review: Review, context: ReviewContext) -> Review:
    """Requires the kind and the selected categories."""
    scope = context.model.scope
    return replace(
        review,
        coverage=get_coverage(review.language, scope),
        warnings=build_warnings(context.document, review.kind, scope),
        notice=build_notice(review.language, scope, review.excluded_categories),
    )


COMPONENTS: tuple[Component, ...] = (
    annotate_findings,
    annotate_kind,
    annotate_business_only,
    annotate_topics,
    annotate_unusual,
    annotate_points,
    annotate_likely_country,
    select_categories,
    annotate_caveats,
)


def review_document(
    document: Document,
    model: Model,
    country: str | None,
    *,
    categories: Sequence[str] = (),
    top: int | None = None,
    standard: OwnStandard | None = None,
    map: bool = False,
) -> Review:
    """Encode `document` once, and pass its review through `COMPONENTS` in order."""
    encoded_standard, standard_used = encode_standard(standard, document, model) if standard else (None, None)
    passages = build_passages(document)
    context = ReviewContext(
        document=document,
        model=model,
        passages=passages,
        scores=model.score_passages(passages),
        standard=encoded_standard,
        has_map=map,
        categories=categories,
    )
    review = _create_review(document, model.version, country, top, standard_used)
    for annotate in COMPONENTS:
        review = annotate(review, context)
    return review


def _create_review(
    document: Document,
    model_version: str,
    country: str | None,
    top: int | None,
    standard: StandardUsed | None,
) -> Review:
    """Return a review without annotations. Its `coverage` and `kind` mark it as unreliable."""
    return Review(
        source=document.source,
        language=document.language,
        coverage="none",
        kind="other",
        country=country,
        model=model_version,
        warnings=document.warnings,
        notice="",
        text=document.text,
        clauses=tuple(
            ReviewedClause(**get_field_values(clause), position=index)
            for index, clause in enumerate(document.clauses)
        ),
        sentences=tuple(
            ReviewedSentence(**get_field_values(sentence), text=document.get_text(sentence))
            for sentence in document.sentences
        ),
        standard=standard,
        top=top,
        sha256=document.sha256,
    )
