"""The main figures of an analysis, for a terminal."""

from collections.abc import Iterator
from typing import TextIO

from smallprint.corrigenda.analysing.metrics import PROVISIONS
from smallprint.corrigenda.analysing.results import Analysis
from smallprint.corrigenda.classifying.classes import get_class_title
from smallprint.i18n import _, format_number, get_machine_translation_note
from smallprint.reports.corrigenda.analysis import messages
from smallprint.reports.printer import Printer, StyledLine

_MAX_ADVICE_COUNT = 5


def write_text(analysis: Analysis, stream: TextIO) -> None:
    Printer(stream).print_lines(_render_analysis(analysis))


def _render_analysis(analysis: Analysis) -> Iterator[StyledLine]:
    yield StyledLine(messages.format_size(analysis), "bold")
    if omissions := messages.format_omissions(analysis):
        yield StyledLine(omissions, "red")
    sections = {
        _("Advice to drafters"): [
            f"{messages.format_error_class(advice)} ({messages.format_frequency(advice)}). {advice.text}"
            for advice in analysis.advice[:_MAX_ADVICE_COUNT]
        ],
        _("Classes"): [
            f"{format_number(n):>6}  {get_class_title(name)}" for name, n in analysis.classes.most_common()
        ],
        _("Clusters"): [f"{format_number(c.size):>6}  C{c.number} {c.name}" for c in analysis.clusters],
        _("Mean similarity of old and new text"): [
            f"{format_number(quoting.similarity, '.2f'):>6}  "
            f"{_(PROVISIONS[name])} ({format_number(quoting.pairs)})"
            for name, quoting in analysis.quoting_by_provision.items()
        ],
        _("Quoted and changed"): [messages.format_excess_quoting(analysis.quoting)]
        if analysis.quoting
        else [],
        _("Not read"): [f"{source}: {problem}" for source, problem in messages.iter_problems(analysis)],
    }
    for heading, lines in sections.items():
        if lines:
            yield from (
                StyledLine(),
                StyledLine(heading, "bold"),
                *(StyledLine(line, indent=2) for line in lines),
            )
    if note := get_machine_translation_note():
        yield from (StyledLine(), StyledLine(note, "dim"))
