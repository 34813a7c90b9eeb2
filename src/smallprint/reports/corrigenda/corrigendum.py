"""A corrigendum as JSON, or for a terminal. Changed words stand in brackets, so that they need no colour."""

import datetime
from collections.abc import Iterator
from dataclasses import asdict
from typing import TYPE_CHECKING, TextIO

from smallprint.corrigenda.results import Correction, Corrigendum, Journal, Location, Place, UnitKind
from smallprint.i18n import N_, _, get_machine_translation_note, ngettext
from smallprint.reports.highlights import bracket_highlights, split_highlights
from smallprint.text.sanitization import dump_safe_json

if TYPE_CHECKING:
    from smallprint.reports.printer import StyledLine

ACTIONS = {
    "substitution": N_("Substitution"),
    "insertion": N_("Insertion"),
    "repeal": N_("Repeal"),
    "renumbering": N_("Renumbering"),
    "annulment": N_("Annulment"),
}
_SUMMARY: tuple[UnitKind, ...] = (
    "recital", "article", "paragraph", "subparagraph", "point", "annex", "table", "footnote",
)  # fmt: skip
_MAX_LINES = 40


def write_json(result: Corrigendum, stream: TextIO) -> None:
    act = result.act
    document = {
        "schema": 1,
        "source": result.source,
        "language": result.language,
        "title": result.title,
        "celex": result.celex,
        "eli": result.eli,
        "date": _serialize_date(result.date),
        "journal": _serialize_journal(result.journal),
        "act": {**asdict(act), "date": _serialize_date(act.date), "journal": _serialize_journal(act.journal)},
        "corrections": [_serialize_correction(correction) for correction in result.corrections],
        "not_understood": result.not_understood,
        "warnings": result.warnings,
    }
    stream.write(dump_safe_json(document) + "\n")


def _serialize_correction(correction: Correction) -> dict[str, object]:
    changes = [asdict(change) for change in correction.changes]
    return {**asdict(correction), "target": _serialize_target(correction.target), "changes": changes}


def _serialize_target(target: Location) -> dict[str, object]:
    """All of it, after a flat summary of its first place."""
    first = next((place for place in target.places if place.steps), Place())
    summary: dict[str, object] = {kind: _format_label(first, kind) for kind in _SUMMARY}
    return {"page": next(iter(target.pages), None), **summary, **asdict(target)}


def _format_label(place: Place, kind: UnitKind) -> str | None:
    """Nested labels as in "2(c)"; empty for "the Annex"."""
    labels = [step.number or str(step.position or "") for step in place.steps if step.kind == kind]
    return labels[0] + "".join(f"({label})" for label in labels[1:] if label) if labels else None


def _serialize_journal(journal: Journal | None) -> dict[str, object] | None:
    return (
        {"reference": str(journal), **asdict(journal), "date": _serialize_date(journal.date)}
        if journal
        else None
    )


def _serialize_date(date: datetime.date | None) -> str | None:
    return date.isoformat() if date else None


def write_text(result: Corrigendum, stream: TextIO) -> None:
    from smallprint.reports.printer import Printer  # Rich is slow to load.

    Printer(stream).print_lines(_render_corrigendum(result))


def _render_corrigendum(result: Corrigendum) -> Iterator[StyledLine]:
    from smallprint.reports.printer import StyledLine

    act, missed = result.act, len(result.not_understood)
    yield StyledLine(result.title or result.source, "bold")
    for message, facts in (
        (N_("Corrects: {reference}"), (act.celex, act.journal, act.eli)),
        (N_("Published: {reference}"), (result.celex, result.journal)),
    ):
        if any(facts):
            yield StyledLine(_(message, reference="; ".join(map(str, filter(None, facts)))), indent=2)
    yield from (StyledLine(_("WARNING: {warning}", warning=text), "bold yellow") for text in result.warnings)
    for number, correction in enumerate(result.corrections, 1):
        yield StyledLine()
        yield StyledLine(
            f"{number}. {_(ACTIONS[correction.action])}: {correction.location}".rstrip(": "), "bold"
        )
        yield from (StyledLine(text, style, 3) for text, style in _render_correction(correction))
    for text in result.not_understood:
        yield StyledLine()
        yield StyledLine(_("NOT UNDERSTOOD:"), "bold red")
        yield from (StyledLine(line, indent=3) for line in text.split("\n"))
    yield StyledLine()
    yield StyledLine(
        ngettext("{count:,} correction read.", "{count:,} corrections read.", len(result.corrections))
    )
    if missed:
        yield StyledLine(
            ngettext(
                "{count:,} instruction was NOT understood: read it above.",
                "{count:,} instructions were NOT understood: read them above.",
                missed,
            ),
            "bold red",
        )
    if note := get_machine_translation_note():
        yield StyledLine(note)


def _render_correction(correction: Correction) -> Iterator[tuple[str, str]]:
    changes = correction.changes if correction.old and correction.new else ()
    if correction.instruction and (correction.numbers or not (correction.old or correction.new)):
        yield correction.instruction, "none"
    for text, spans, brackets, sign, colour in (
        (correction.old, [change.old_span for change in changes], "[-{}-]", "-", "red"),
        (correction.new, [change.new_span for change in changes], "{{+{}+}}", "+", "green"),
    ):
        lines = bracket_highlights(split_highlights(text, spans), brackets).split("\n") if text else []
        shown = lines if changes else lines[:_MAX_LINES]
        yield from ((f"{sign} {line}", colour) for line in shown)
        if more := len(lines) - len(shown):
            yield (
                ngettext("[{count:,} more line, in the JSON]", "[{count:,} more lines, in the JSON]", more),
                "dim",
            )
    if correction.target.unread:
        yield (
            _("Words of the location that were not understood: {words}", words=correction.target.unread),
            "yellow",
        )
    if correction.classes:
        yield _("Classes: {classes}", classes=", ".join(correction.classes)), "cyan"
