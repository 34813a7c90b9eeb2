"""Measure corrections: the type of provision, and how much of the quoted text changed."""

from collections.abc import Iterable
from statistics import fmean

from rapidfuzz.distance import Levenshtein

from smallprint.corrigenda.analysing.results import AnalysisEntry, QuotingStatistics
from smallprint.corrigenda.results import IMAGE, Correction
from smallprint.i18n import N_
from smallprint.text.diff import tokenize_words

PROVISIONS = {
    "act": N_("Whole act"),
    "heading": N_("Title or heading"),
    "preamble": N_("Preamble"),
    "article": N_("Article"),
    "paragraph": N_("Paragraph"),
    "point": N_("Point"),
    "signature": N_("Signature"),
    "annex": N_("Annex"),
    "table": N_("Table or form"),
    "footnote": N_("Footnote"),
    "other": N_("Not stated"),
}
# The first match wins: a table in an annex is a table, and a point in an annex is annex text.
_KINDS_BY_PROVISION = {
    "footnote": {"footnote", "note"},
    "table": {"table", "row", "column", "form"},
    "heading": {"heading", "subheading", "cover", "contents"},
    "preamble": {"preamble", "citation", "recital"},
    "annex": {"annex", "appendix", "protocol"},
    "point": {"point", "indent", "definition"},
    "paragraph": {"paragraph", "subparagraph"},
    "article": {"article"},
    "signature": {"signature"},
    "act": {"act"},
}
_EXCESS_SIMILARITY_THRESHOLD = 0.6


def get_provision_type(correction: Correction) -> str:
    kinds = correction.target.kinds
    return next(
        (name for name, provision_kinds in _KINDS_BY_PROVISION.items() if kinds & provision_kinds), "other"
    )


def compute_similarity(correction: Correction) -> float | None:
    old, new = correction.old, correction.new
    if not (old and new) or IMAGE in (old, new) or correction.action == "renumbering":
        return None
    # The hint keeps long, similar texts from taking quadratic time.
    return Levenshtein.normalized_similarity(old, new, score_hint=0.99)


def count_words(*texts: str | None) -> int:
    return sum(len(tokenize_words(text, exact=True)) for text in texts if text)


def compute_quoting_statistics(entries: Iterable[AnalysisEntry]) -> QuotingStatistics | None:
    pairs = [entry for entry in entries if entry.similarity is not None]
    if not pairs:
        return None
    similarities = [entry.similarity or 0 for entry in pairs]
    return QuotingStatistics(
        pairs=len(pairs),
        similarity=fmean(similarities),
        excess=fmean(value >= _EXCESS_SIMILARITY_THRESHOLD for value in similarities),
        quoted_words=sum(entry.quoted_words for entry in pairs),
        changed_words=sum(entry.changed_words for entry in pairs),
    )
