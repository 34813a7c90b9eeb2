"""The messages that the formats of an analysis share."""

from collections.abc import Iterator

from smallprint.corrigenda.analysing.advice import REPEATED
from smallprint.corrigenda.analysing.results import Advice, Analysis, QuotingStatistics
from smallprint.corrigenda.classifying.classes import get_class_title
from smallprint.i18n import _, format_list, ngettext
from smallprint.reports.failures import translate_read_error


def format_size(analysis: Analysis) -> str:
    return _format_counts(len(analysis.entries), len(analysis.corrigenda))


def format_correction_count(count: int) -> str:
    return ngettext("{count:,} correction", "{count:,} corrections", count)


def format_error_class(advice: Advice) -> str:
    return _("Repeated replacement") if advice.error == REPEATED else get_class_title(advice.error)


def format_frequency(advice: Advice) -> str:
    return _format_counts(advice.corrections, advice.corrigenda)


def format_excess_quoting(quoting: QuotingStatistics) -> str:
    share = ngettext(
        "{share:.0%} of {count:,} pair of old and new text quotes far more than it changes.",
        "{share:.0%} of {count:,} pairs of old and new text quote far more than they change.",
        quoting.pairs,
        share=quoting.excess,
    )
    if quoting.ratio is None:
        return share
    return " ".join((share, _("For each word changed, {ratio:.1f} are quoted.", ratio=quoting.ratio)))


def format_omissions(analysis: Analysis) -> str:
    """Return what was not counted, or an empty string."""
    files, instructions = len(analysis.failures), sum(len(c.not_understood) for c in analysis.corrigenda)
    counts = {
        ngettext(
            "{count:,} file that could not be read", "{count:,} files that could not be read", files
        ): files,
        ngettext(
            "{count:,} instruction that was not understood",
            "{count:,} instructions that were not understood",
            instructions,
        ): instructions,
    }
    parts = [words for words, count in counts.items() if count]
    return _("Not counted: {what}.", what=format_list(parts)) if parts else ""


def iter_problems(analysis: Analysis) -> Iterator[tuple[str, str]]:
    """Each file's name, and what was not read in it."""
    for failure in analysis.failures:
        yield failure.source, translate_read_error(failure.error)
    for corrigendum in analysis.corrigenda:
        yield from (
            (corrigendum.source, _("Not understood: {text}", text=text))
            for text in corrigendum.not_understood
        )
        yield from ((corrigendum.source, warning) for warning in corrigendum.warnings)


def _format_counts(count: int, sources: int) -> str:
    corrigenda = ngettext("{count:,} corrigendum", "{count:,} corrigenda", sources)
    return _(
        "{corrections} in {corrigenda}", corrections=format_correction_count(count), corrigenda=corrigenda
    )
