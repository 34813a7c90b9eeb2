"""The report for a terminal or a pipe."""

from collections.abc import Iterable, Iterator
from typing import TextIO

from smallprint.errors import Failure
from smallprint.i18n import N_, _, ngettext
from smallprint.pipeline.results import Review, ReviewedSentence
from smallprint.reports import business, messages, outline, unusual
from smallprint.reports.failures import translate_read_error
from smallprint.reports.messages import add_label, add_quotes
from smallprint.reports.printer import Printer, StyledLine, format_warning_lines
from smallprint.taxonomy.categories import LEVELS

_LEVEL_STYLES = {2: "bold yellow", 3: "bold red"}
_MAX_CLAUSE_NUMBERS = 6


def write_text(results: Iterable[Review | Failure], stream: TextIO, *, several: bool) -> None:
    printer = Printer(stream)
    file_count = flagged_count = unusual_count = warned_count = failed_count = 0
    for result in results:
        if file_count:
            printer.print_lines([StyledLine(), StyledLine("=" * min(printer.width, 60), "dim")])
        file_count += 1
        if isinstance(result, Failure):
            failed_count += 1
            printer.print_lines(
                [
                    StyledLine(result.source, "bold"),
                    StyledLine(
                        _("NOT REVIEWED: {error}", error=translate_read_error(result.error)), "bold red"
                    ),
                ]
            )
        else:
            flagged_count += bool(result.flagged)
            unusual_count += any(sentence.unusual.flagged for sentence in result.sentences)
            warned_count += bool(result.warnings)
            printer.print_lines(_render_review(result))
    if several:
        counts = _(
            "{files}: {flagged:,} with sentences flagged as unfair, {unusual:,} with unusual ones, "
            "{warned:,} with warnings, {failed:,} not reviewed.",
            files=messages.format_file_count(file_count),
            flagged=flagged_count,
            unusual=unusual_count,
            warned=warned_count,
            failed=failed_count,
        )
        printer.print_lines([StyledLine(), StyledLine(counts, "bold")])


def _render_review(review: Review) -> Iterator[StyledLine]:
    yield StyledLine(review.source, "bold")
    yield from format_warning_lines(review.warnings)
    yield StyledLine(messages.format_scope(review))
    if review.likely_country:
        yield StyledLine(messages.format_country_hint(review))
    if review.excluded_categories:
        yield StyledLine(messages.format_category_filter(review), "bold")
    if review.narrowed:
        yield StyledLine(messages.format_topic_filter(review), "bold")
    yield StyledLine()
    yield StyledLine(messages.format_verdict(review), "bold")
    if review.sentences:
        yield from _render_unfair(review)
        yield from _render_business_only(review)
        yield from _render_unusual(review)
        yield from _render_topic_clauses(review) if review.narrowed else _render_outline(review)
    yield StyledLine()
    yield StyledLine(review.notice)


def _render_unfair(review: Review) -> Iterator[StyledLine]:
    summaries = messages.count_by_category(review).values()
    flagged = review.flagged
    if flagged:
        yield StyledLine()
        yield from _render_summary([summary for summary in summaries if summary.levels])
    for sentence in flagged:
        yield StyledLine()
        yield from _render_sentence(review, sentence)
    if flagged and review.country:  # Each finding has shown its own provisions.
        yield StyledLine()
        yield StyledLine(_("The legal basis is model-compiled, and not reviewed by a lawyer."), "bold")
    elif with_basis := [summary for summary in summaries if summary.unfair_count and summary.basis]:
        yield StyledLine()
        yield StyledLine(_("Basis in EU law (model-compiled, not reviewed by a lawyer)"), "bold")
        yield from (StyledLine(add_label(summary.name, summary.basis), indent=2) for summary in with_basis)
    elif not flagged and (fair := messages.count_levels(review)[1]) and not messages.is_unreliable(review):
        yield StyledLine(
            ngettext(
                "Not listed: {count:,} sentence at level 1 (clearly fair).",
                "Not listed: {count:,} sentences at level 1 (clearly fair).",
                fair,
            )
        )


def _render_business_only(review: Review) -> Iterator[StyledLine]:
    if not review.business_only:
        return
    yield StyledLine()
    yield StyledLine(business.format_title(), "bold")
    yield StyledLine(business.format_caveat())
    for sentence in review.business_only:
        yield StyledLine()
        yield StyledLine(messages.format_citation(review, sentence), "bold", 2)
        yield StyledLine(add_quotes(messages.format_quotation(review, sentence)), indent=2)
        for finding in sentence.business_only:
            description = _(
                "{category} ({level}, score {score:.2f}): {reason}",
                category=messages.get_category_name(finding.category),
                level=LEVELS[finding.level],
                score=finding.score,
                reason=finding.reason,
            )
            yield StyledLine(description, "cyan", 4)


def _render_unusual(review: Review) -> Iterator[StyledLine]:
    yield StyledLine()
    yield StyledLine(unusual.format_verdict(review), "bold")
    yield StyledLine(unusual.format_caveat(review))
    for sentence in review.unusual:
        yield StyledLine()
        yield StyledLine(
            add_label(unusual.format_status(sentence).upper(), messages.format_citation(review, sentence)),
            "bold magenta",
        )
        yield StyledLine(add_quotes(messages.format_quotation(review, sentence)), indent=2)
        score = _("Score {score:.2f}.", score=sentence.unusual.score)
        yield StyledLine(f"{score} {unusual.format_reason(sentence)}", "cyan", 4)
        if words := unusual.get_unusual_words(review, sentence):
            yield StyledLine(_("Stands out: {words}", words=", ".join(map(add_quotes, words))), "cyan", 4)


def _render_outline(review: Review) -> Iterator[StyledLine]:
    """A line for each topic, under the label that `--topic` takes."""
    sections = outline.build_sections(review)
    yield StyledLine()
    yield StyledLine(
        _("Topics (--topic shows the clauses on one)") if sections else _("No topic was recognised."), "bold"
    )
    width = max((len(messages.format_topic_label(section.label)) for section in sections), default=0)
    for section in sections:
        numbers = list(dict.fromkeys(e.clause.number for e in section.entries if e.clause.number))
        shown = ", ".join(numbers[:_MAX_CLAUSE_NUMBERS] + ["..."] * (len(numbers) > _MAX_CLAUSE_NUMBERS))
        clauses = messages.format_clause_count(len(section.entries)) + (f" ({shown})" if shown else "")
        yield StyledLine(f"{messages.format_topic_label(section.label).ljust(width)}  {clauses}", indent=2)


def _render_topic_clauses(review: Review) -> Iterator[StyledLine]:
    for section in outline.build_sections(review):
        yield StyledLine()
        yield StyledLine(add_label(section.name, messages.format_clause_count(len(section.entries))), "bold")
        for entry in section.entries:
            subtopics = "".join(f" [{name}]" for name in section.get_subtopic_names(entry))
            yield StyledLine()
            yield StyledLine(messages.format_citation(review, entry.sentences[0]) + subtopics, "cyan", 2)
            yield StyledLine(add_quotes(entry.text), indent=4)


def _render_summary(summaries: list[messages.CategorySummary]) -> Iterator[StyledLine]:
    width = max(len(summary.name) for summary in summaries)
    # Each level's words are stacked in two rows, to fit a narrow terminal.
    headers = {level: LEVELS[level].rpartition(" ")[::2] for level in (3, 2, 1)}
    widths = {level: max(13, *(len(words) + 2 for words in header)) for level, header in headers.items()}
    for row, title in enumerate(("", _("Category"))):
        words = "".join(header[row].rjust(widths[level]) for level, header in headers.items())
        yield StyledLine(title.ljust(width) + words, "dim", 2)
    for summary in sorted(summaries, key=lambda summary: (-summary.levels[3], -summary.levels[2])):
        counts = "".join(str(summary.levels[level] or "-").rjust(widths[level]) for level in headers)
        yield StyledLine(summary.name.ljust(width) + counts, indent=2)


def _render_sentence(review: Review, sentence: ReviewedSentence) -> Iterator[StyledLine]:
    title = add_label(LEVELS[sentence.level].upper(), messages.format_citation(review, sentence))
    yield StyledLine(title, _LEVEL_STYLES[sentence.level])
    yield StyledLine(add_quotes(messages.format_quotation(review, sentence)), indent=2)
    findings = [finding for finding in sentence.unfair if finding.level >= 2]
    for finding in findings:
        message = (
            N_("{category} (score {score:.2f}): {reason}")
            if finding.level == sentence.level
            else N_("{category} ({level}, score {score:.2f}): {reason}")
        )
        name, level = messages.get_category_name(finding.category), LEVELS[finding.level]
        yield StyledLine(
            _(message, category=name, level=level, score=finding.score, reason=finding.reason), "cyan", 4
        )
        if review.country and finding.basis:
            yield StyledLine(finding.basis, "dim", 6)
    for index in messages.get_softener_indices(findings):
        softener = review.sentences[index]
        if softener is sentence:
            yield StyledLine(_("Softened by its own wording."), "green", 4)
            continue
        citation, text = (
            messages.format_citation(review, softener),
            add_quotes(messages.format_quotation(review, softener)),
        )
        if citation == messages.format_citation(review, sentence):
            yield StyledLine(_("Softened by: {text}", text=text), "green", 4)
        else:
            yield StyledLine(_("Softened by ({place}): {text}", place=citation, text=text), "green", 4)
