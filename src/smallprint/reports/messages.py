"""The messages that all formats of a review share: citations, quotations, counts and the verdict."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from functools import reduce
from typing import Protocol

from smallprint import lang as languages
from smallprint.document import Clause
from smallprint.i18n import N_, _, format_country_name, get_active_language, ngettext
from smallprint.pipeline.results import Coverage, Finding, Review, ReviewedClause, ReviewedSentence
from smallprint.reports import business
from smallprint.taxonomy.categories import CATEGORIES
from smallprint.taxonomy.categories import get_category_name as get_category_name
from smallprint.taxonomy.topics import TOPIC_NAMES

_COVERAGE: dict[Coverage, str] = {
    "measured": N_("Language: {language} (accuracy measured in this language)."),
    "trained": N_("Language: {language} (trained on this language, accuracy not measured)."),
    "transfer": N_("Language: {language} (covered only by transfer from other languages)."),
    "none": N_("Language: {language} (not covered by the model)."),
}


class Citable(Protocol):
    """A review, or one side of a comparison."""

    @property
    def language(self) -> str: ...
    @property
    def coverage(self) -> Coverage: ...
    @property
    def country(self) -> str | None: ...
    @property
    def clauses(self) -> Sequence[Clause]: ...
    @property
    def sentences(self) -> Sequence[ReviewedSentence]: ...


@dataclass(frozen=True, slots=True)
class CategorySummary:
    """A category's findings in one document."""

    name: str
    basis: str
    levels: Counter[int] = field(default_factory=Counter)

    @property
    def unfair_count(self) -> int:
        return self.levels[2] + self.levels[3]


def count_by_category(review: Review) -> dict[str, CategorySummary]:
    """The categories that were checked, then any others among the findings."""
    by_code = {
        code: CategorySummary(get_category_name(code), CATEGORIES[code].basis if code in CATEGORIES else "")
        for code in review.categories
    }
    for sentence in review.sentences:
        for finding in sentence.unfair:
            if finding.category not in by_code:
                by_code[finding.category] = CategorySummary(finding.category, finding.basis)
            by_code[finding.category].levels[finding.level] += 1
    return by_code


def count_levels(review: Review) -> Counter[int]:
    """Return the number of sentences by their worst level."""
    return Counter(sentence.level for sentence in review.sentences)


def format_verdict(review: Review) -> str:
    """Return the result in one line, which never reads as an all-clear."""
    return f"{_format_flagged_count(review)} {business.format_count(review)}".rstrip()


def _format_flagged_count(review: Review) -> str:
    if review.narrowed and not review.sentences:
        return _("No clause on this topic was found. That does not show that there is none.")
    count = count_levels(review)
    total = sum(not review.clauses[s.clause].is_context for s in review.sentences)
    if flagged := count[2] + count[3]:
        parts = {
            3: ngettext("{count:,} clearly unfair", "{count:,} clearly unfair", count[3]),
            2: ngettext("{count:,} potentially unfair", "{count:,} potentially unfair", count[2]),
        }
        return ngettext(
            "{flagged:,} of {count:,} sentence flagged: {levels}.",
            "{flagged:,} of {count:,} sentences flagged: {levels}.",
            total,
            flagged=flagged,
            levels=", ".join(part for level, part in parts.items() if count[level]),
        )
    if is_unreliable(review):
        return _("No conclusion can be drawn: nothing was flagged, but this text was not screened reliably.")
    return ngettext(
        "Nothing was flagged as unfair in {count:,} sentence. That does not show that the "
        "terms are fair: the model misses some clauses, and checks only certain kinds.",
        "Nothing was flagged as unfair in {count:,} sentences. That does not show that the "
        "terms are fair: the model misses some clauses, and checks only certain kinds.",
        total,
    )


def format_category_filter(review: Review) -> str:
    """Return the line that marks a review as restricted by the `categories` option."""
    return _(
        "Only the selected categories were checked ({selected} of {total}): {categories}.",
        selected=len(review.categories),
        total=len(review.categories) + len(review.excluded_categories),
        categories=", ".join(map(get_category_name, review.categories)),
    )


def format_country_hint(review: Review) -> str:
    """Return how to apply the law of `review.likely_country`, or "" if there is none."""
    if not review.likely_country:
        return ""
    return _(
        "Likely country: {name}. Its law was not applied: if the consumer lives there, use --country {code}.",
        name=format_country_name(review.likely_country),
        code=review.likely_country,
    )


def format_topic_filter(review: Review) -> str:
    """Return a note on the topic filter, so that a part is not mistaken for the whole review."""
    if not (narrowed := review.narrowed):
        return ""
    topics = reduce(lambda a, b: _("{a} or {b}", a=a, b=b), map(format_topic_label, narrowed.topics))
    filter_note = _("Only clauses on {topics} are shown, and the model may have missed some.", topics=topics)
    omitted_note = ngettext(
        "Left out with the rest: {count:,} sentence flagged as unfair and {unusual:,} as unusual.",
        "Left out with the rest: {count:,} sentences flagged as unfair and {unusual:,} as unusual.",
        narrowed.unfair_elsewhere,
        unusual=narrowed.unusual_elsewhere,
    )
    business_note = business.format_omitted_count(narrowed.business_only_elsewhere)
    return f"{filter_note} {omitted_note} {business_note}".rstrip()


def format_topic_label(label: str) -> str:
    """Return `label` as `--topic` takes it. Labels are English, so other languages add the name."""
    return (
        label
        if get_active_language() == "en" or label not in TOPIC_NAMES
        else f"{_(TOPIC_NAMES[label])} [{label}]"
    )


def is_unreliable(review: Review) -> bool:
    return bool(review.warnings) or review.kind != "terms" or review.coverage == "none"


def format_scope(review: Citable) -> str:
    """Return the language, its coverage and the consumer's country."""
    language = _(_COVERAGE[review.coverage], language=languages.get_language_name(review.language))
    country = _("Consumer's country: {country}.", country=review.country)
    return f"{language} {country}" if review.country else language


def format_citation(review: Citable, sentence: ReviewedSentence) -> str:
    """Return the location of `sentence`, such as `Clause 9.1, Liability, page 3`."""
    clause = review.clauses[sentence.clause]
    parts = []
    if clause.number:
        # "§ 3" and "Article 3" name themselves.
        has_own_label = re.match(r"§|[^\W\d]{2,}\.? [\dIVX]", clause.number)
        parts.append(clause.number if has_own_label else _("Clause {number}", number=clause.number))
    if clause.heading:
        parts.append(truncate_text(clause.heading, 80))
    if not parts:
        position = clause.position if isinstance(clause, ReviewedClause) else sentence.clause
        parts.append(_("Paragraph {number}", number=position + 1))
    if sentence.page:
        parts.append(_("page {number}", number=sentence.page))
    return ", ".join(parts)


def get_lead_ins(review: Citable, sentence: ReviewedSentence) -> list[ReviewedSentence]:
    """The sentences that introduce a list item, outermost first."""
    chain = []
    while sentence.lead_in is not None:
        sentence = review.sentences[sentence.lead_in]
        chain.append(sentence)
    return chain[::-1]


def format_quotation(review: Review, sentence: ReviewedSentence, *, width: int | None = None) -> str:
    """The sentence after its lead-ins, with `[...]` wherever other items lie between.

    `width` shortens each of them separately, so that a long lead-in cannot crowd out its item.
    """
    parts = []
    end = None
    for part in (*get_lead_ins(review, sentence), sentence):
        if end is not None and any(review.text[i].isalnum() for i in range(end, part.start)):
            parts.append("[...]")
        parts.append(truncate_text(part.text, width) if width else part.text)
        end = part.end
    return " ".join(parts)


def get_softener_indices(findings: Iterable[Finding]) -> list[int]:
    """The sentences that soften any of these findings, each once."""
    return sorted({index for finding in findings for index in finding.softened_by})


def format_file_count(count: int) -> str:
    return ngettext("{count:,} file", "{count:,} files", count)


def format_clause_count(count: int) -> str:
    return ngettext("{count:,} clause", "{count:,} clauses", count)


def add_quotes(text: str) -> str:
    return _('"{text}"', text=text)


def add_label(label: str, text: str) -> str:
    """Return `label: text`, localized: French puts a space before the colon."""
    return _("{label}: {text}", label=label, text=text)


def truncate_text(text: str, width: int) -> str:
    return text if len(text) <= width else text[:width].rsplit(" ", 1)[0] + "..."
