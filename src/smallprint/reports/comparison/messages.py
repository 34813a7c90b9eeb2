"""The messages that all formats of a comparison share."""

from collections import Counter
from collections.abc import Iterator, Sequence

from smallprint.comparing.results import (
    ComparedLink,
    Comparison,
    Defect,
    Difference,
    DifferenceKind,
    Side,
    Version,
)
from smallprint.i18n import N_, TranslatedMapping, _, ngettext
from smallprint.pipeline.results import Finding
from smallprint.reports import messages as review_messages
from smallprint.reports.highlights import TextRun, split_highlights
from smallprint.reports.messages import add_label
from smallprint.taxonomy.categories import LEVELS

SIDES: tuple[Side, Side] = ("a", "b")
TITLES: TranslatedMapping[DifferenceKind] = TranslatedMapping(
    {
        "appeared": N_("Unfair clause appeared"),
        "worsened": N_("Clause got worse"),
        "safeguard_went": N_("Fair clause went"),
        "reworded": N_("Unfair clause reworded"),
        "eased": N_("Clause got better"),
        "went": N_("Unfair clause went"),
        "context": N_("Moved to another context"),
        "one_sided": N_("Unfair on one side only"),
        "missing": N_("Missing from B"),
        "extra": N_("Only in B"),
        "dropped_part": N_("Part left out"),
        "unlike": N_("Meaning differs"),
        "number": N_("Figure differs"),
        "negation": N_("Negation differs"),
        "split": N_("Split in B"),
        "merged": N_("Merged in B"),
    }
)
_STATUSES = {
    "dates": {
        "changed": N_("Reworded"),
        "added": N_("Added"),
        "removed": N_("Removed"),
        "moved": N_("Moved"),
        "same": N_("Unchanged"),
    },
    "languages": {
        "changed": N_("Differing"),
        "added": N_("Only in B"),
        "removed": N_("Only in A"),
        "moved": N_("Moved"),
        "same": N_("Matched"),
    },
}
_STATUS_COUNT_MESSAGES = {
    "dates": N_(
        "Sentences: {changed:,} reworded, {added:,} added, {removed:,} removed, {moved:,} moved, "
        "{same:,} unchanged."
    ),
    "languages": N_(
        "Sentences: {changed:,} differing, {added:,} only in B, {removed:,} only in A, {moved:,} moved, "
        "{same:,} matched."
    ),
}
_DEFECTS: dict[Defect, str] = {
    "error_page": N_("{side} looks like a website's error page, not the document. Save it again."),
    "truncated": N_(
        "{side} looks like a truncated copy: it lacks a large part of the other text, or its end."
    ),
    "incomplete": N_("Part of {side} could not be read, and may hold other changes."),
}


def format_verdict(result: Comparison) -> str:
    """The result in a sentence or two, which never read as an all-clear."""
    if result.verdict == "unrelated":
        summary = _("These texts are unrelated: they do not look like versions of one document.")
    elif result.verdict == "inconclusive":
        summary = _("No verdict can be given.")
    else:
        summary = (
            _format_dates_verdict(result) if result.mode == "dates" else _format_languages_verdict(result)
        )
    defects = {side: get_version(result, side).defect for side in SIDES}
    causes = (_(_DEFECTS[defect], side=side.upper()) for side, defect in defects.items() if defect)
    return " ".join([summary, *causes])


def is_comparable(result: Comparison) -> bool:
    """False if the texts are not versions of one document, so that a list of changes would mislead."""
    return result.verdict != "unrelated" and "error_page" not in (result.a.defect, result.b.defect)


def _format_dates_verdict(result: Comparison) -> str:
    if result.verdict == "unchanged":
        if format_warnings(result):
            return _(
                "No change of wording in what could be read. "
                "That says nothing about whether the terms are fair."
            )
        return _("No change of wording. That says nothing about whether the terms are fair.")
    count = Counter(difference.kind for difference in result.differences)
    events = ", ".join(filter(None, (_format_event(kind, index) for kind, index in count.items())))
    if result.verdict == "worse":
        if count["went"] or count["eased"]:
            return _("In part, it got worse: {events}.", events=events)
        return _("Yes, it got worse: {events}.", events=events)
    if {result.a.coverage, result.b.coverage} & {"none"}:
        return _(
            "No conclusion can be drawn: the wording changed, but the model does not cover this language."
        )
    summary = (
        _("No clause was found to have become unfair; {events}.", events=events)
        if events
        else _("No clause was found to have become unfair.")
    )
    return summary + " " + _("That does not show that the changes are harmless: read them.")


def _format_event(kind: DifferenceKind, count: int) -> str | None:
    return {
        "appeared": ngettext("{count:,} unfair clause appeared", "{count:,} unfair clauses appeared", count),
        "worsened": ngettext("{count:,} clause got worse", "{count:,} clauses got worse", count),
        "safeguard_went": ngettext("{count:,} fair clause went", "{count:,} fair clauses went", count),
        "went": ngettext("{count:,} unfair clause went", "{count:,} unfair clauses went", count),
        "eased": ngettext("{count:,} clause got better", "{count:,} clauses got better", count),
        "reworded": ngettext(
            "{count:,} unfair clause changed in wording", "{count:,} unfair clauses changed in wording", count
        ),
        "context": ngettext(
            "{count:,} passage moved to another context", "{count:,} passages moved to another context", count
        ),
        "negation": ngettext("{count:,} negation came or went", "{count:,} negations came or went", count),
        "number": ngettext(
            "{count:,} sentence changed in a figure", "{count:,} sentences changed in a figure", count
        ),
    }.get(kind)


def _format_languages_verdict(result: Comparison) -> str:
    kind = (
        N_("B is a close translation of A: {share:.0%} of the text has a counterpart.")
        if result.verdict == "close_translation"
        else N_("B was drafted apart from A: {share:.0%} of the text has a counterpart.")
    )
    sentences = [_(kind, share=result.correspondence)]
    if alarms := len(result.alarms):
        sentences.append(
            ngettext("{count:,} difference to check.", "{count:,} differences to check.", alarms)
        )
    else:
        sentences.append(_("No discrepancy was found, which does not show that there is none."))
    if result.b.coverage == "none" or result.a.coverage == "none":
        sentences.append(_("Only one of the texts, at most, was judged for unfair clauses."))
    return " ".join(sentences)


def format_warnings(result: Comparison) -> list[str]:
    """Return the warnings, labelled by side. One that both sides have is listed once."""
    a, b = result.a.warnings, result.b.warnings
    return [
        add_label(_("A and B") if w in a and w in b else "A" if w in a else "B", w)
        for w in dict.fromkeys(a + b)
    ]


def get_listed_differences(result: Comparison) -> list[Difference]:
    """Return the differences to show in full. The others are differences of form."""
    return [difference for difference in result.differences if difference.alarm or difference.findings]


def format_status_counts(result: Comparison) -> str:
    """Return the number of sentences with each status, as a message."""
    count = dict.fromkeys(_STATUSES[result.mode], 0)
    for link in result.links:
        count[link.status] += len(link.b or link.a)
    return _(_STATUS_COUNT_MESSAGES[result.mode], **count)


def format_status(result: Comparison, link: ComparedLink) -> str:
    if link.moved and link.status == "changed":
        return _("Reworded and moved") if result.mode == "dates" else _("Differing and moved")
    return _(_STATUSES[result.mode][link.status])


def get_version(result: Comparison, side: Side) -> Version:
    return result.a if side == "a" else result.b


def format_role(result: Comparison, side: Side) -> str:
    return {"a": _("A (older)"), "b": _("B (newer)")}[side] if result.mode == "dates" else side.upper()


def format_scope(result: Comparison, side: Side) -> str:
    return review_messages.format_scope(get_version(result, side))


def format_citation(result: Comparison, link: ComparedLink, side: Side | None = None) -> str:
    """Return the location of `link` in `side`, which defaults to B if the link has text there."""
    side = side or ("b" if link.b else "a")
    version = get_version(result, side)
    return add_label(
        side.upper(), review_messages.format_citation(version, version.sentences[getattr(link, side)[0]])
    )


def format_lead_in(version: Version, indices: Sequence[int]) -> str:
    """Return the text that introduces the sentences at `indices`, if they are list items."""
    chain = review_messages.get_lead_ins(version, version.sentences[indices[0]]) if indices else []
    return " ".join(sentence.text for sentence in chain)


def format_finding(finding: Finding) -> str:
    return add_label(
        f"{review_messages.get_category_name(finding.category)} ({LEVELS[finding.level]})", finding.reason
    )


def select_quoted_links(result: Comparison, difference: Difference) -> list[int]:
    """The links to quote for a difference: of a long passage, its start and its unfair sentences."""
    version = get_version(result, side := difference.side or "a")
    first, rest = difference.links[:2], difference.links[2:]
    unfair = (
        index
        for index in rest
        if any(version.sentences[i].level >= 2 for i in getattr(result.links[index], side))
    )
    return [*first, *(unfair if len(rest) > 1 else rest)]


def split_link_text(result: Comparison, link: ComparedLink, side: Side) -> Iterator[TextRun]:
    """Yield the text runs of one `side` of `link`, with its changes highlighted."""
    version = get_version(result, side)
    for position, index in enumerate(getattr(link, side)):
        if position:
            yield TextRun(" ")
        sentence, spans = version.sentences[index], link.a_marks if side == "a" else link.b_marks
        yield from split_highlights(version.text, spans, sentence.start, sentence.end)
