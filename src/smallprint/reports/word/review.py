"""Renders a review as highlights and comments."""

from collections.abc import Iterator
from pathlib import PurePath

from smallprint.i18n import _
from smallprint.pipeline.results import Finding, Review, ReviewedSentence
from smallprint.readers import get_declared_format
from smallprint.readers.word.body import Body
from smallprint.reports import business, messages, unusual
from smallprint.reports.word.anchors import find_span_runs
from smallprint.reports.word.cleanup import remove_previous_review
from smallprint.reports.word.comments import Comment, CommentWriter
from smallprint.reports.word.draft import Draft
from smallprint.reports.word.markup import build_run, highlight_run
from smallprint.reports.word.template import append_content, build_paragraph, create_draft, list_line_styles
from smallprint.taxonomy.categories import LEVELS

_LEVEL_COLORS = {3: "magenta", 2: "yellow"}
_UNUSUAL_COLOR = "cyan"


def render_review(review: Review, original: bytes | None) -> bytes:
    draft = (
        Draft(original)
        if original and get_declared_format(original, "") == "word"
        else _create_text_draft(review)
    )
    remove_previous_review(draft)
    unusual_starts = {sentence.start for sentence in review.unusual}
    sentences = [s for s in review.sentences if s.level >= 2 or s.business_only or s.start in unusual_starts]
    spans = [(sentence.start, sentence.end) for sentence in sentences]
    sentence_runs = find_span_runs(spans, review.text, Body(draft).get_fragments(), draft.ids)
    comments = CommentWriter(draft)
    for sentence, runs in zip(sentences, sentence_runs, strict=True):
        if sentence.level >= 2 or sentence.unusual.flagged:
            for sentence_run in runs:
                highlight_run(sentence_run, _LEVEL_COLORS.get(sentence.level, _UNUSUAL_COLOR))
        comments.add_comments(
            list(_build_comments(review, sentence, is_listed=sentence.start in unusual_starts)), runs
        )
    comments.insert_summary(_build_summary(review))
    return draft.to_bytes()


def _create_text_draft(review: Review) -> Draft:
    draft = create_draft(review.language)
    append_content(
        draft,
        map(build_paragraph, list_line_styles(review), map(build_run, review.text.split("\n")), strict=True),
    )
    return draft


def _build_summary(review: Review) -> Comment:
    legend = _("Pink: clearly unfair. Yellow: potentially unfair. Turquoise: unusual.")
    return Comment(
        messages.format_verdict(review),
        [
            *(_("WARNING: {warning}", warning=warning) for warning in review.warnings),
            messages.format_topic_filter(review),
            *_format_business_section(review),
            review.notice,
            messages.format_country_hint(review),
            f"{unusual.format_verdict(review)} {unusual.format_caveat(review)}",
            legend if review.flagged or review.unusual else "",
            _("The legal basis is model-compiled, and not reviewed by a lawyer.") if review.flagged else "",
            f"{PurePath(review.source).name}. {messages.format_scope(review)}",
        ],
    )


def _format_business_section(review: Review) -> Iterator[str]:
    if review.business_only:
        yield messages.add_label(business.format_title(), business.format_caveat())
        yield from (_format_cited_quotation(review, sentence) for sentence in review.business_only)


def _build_comments(review: Review, sentence: ReviewedSentence, *, is_listed: bool) -> Iterator[Comment]:
    quotation = _format_cited_quotation(review, sentence)
    for finding in sentence.unfair:
        if finding.level >= 2:
            title = messages.add_label(messages.get_category_name(finding.category), LEVELS[finding.level])
            yield Comment(title, list(_format_explanation(review, sentence, finding)), quotation)
    for finding in sentence.business_only:
        title = messages.add_label(business.format_title(), messages.get_category_name(finding.category))
        level = f"{LEVELS[finding.level].capitalize()}. {_('Score {score:.2f}.', score=finding.score)}"
        yield Comment(title, [business.format_caveat(), finding.reason, level], quotation)
    if is_listed:
        words = ", ".join(map(messages.add_quotes, unusual.get_unusual_words(review, sentence)))
        lines = [unusual.format_reason(sentence), words and _("Stands out: {words}", words=words)]
        yield Comment(unusual.format_status(sentence).capitalize(), lines, quotation)


def _format_explanation(review: Review, sentence: ReviewedSentence, finding: Finding) -> Iterator[str]:
    yield finding.reason
    for softener in (review.sentences[index] for index in finding.softened_by):
        if softener is sentence:
            yield _("Softened by its own wording.")
        else:
            yield _("Softened by: {text}", text=_format_cited_quotation(review, softener))
    if finding.basis:
        yield messages.add_label(_("Legal basis"), finding.basis)
    yield _("Score {score:.2f}.", score=finding.score)


def _format_cited_quotation(review: Review, sentence: ReviewedSentence) -> str:
    quotation = messages.add_quotes(messages.format_quotation(review, sentence))
    return f"{quotation} ({messages.format_citation(review, sentence)})"
