"""A comparison for a terminal or a pipe. Changed words stand in brackets, so that they need no colour."""

from collections.abc import Iterator, Sequence
from itertools import groupby
from typing import TextIO

from smallprint.comparing.results import ComparedLink, Comparison, Difference
from smallprint.i18n import _, format_number
from smallprint.reports.comparison import messages
from smallprint.reports.highlights import bracket_highlights
from smallprint.reports.messages import add_label
from smallprint.reports.printer import Printer, StyledLine, format_warning_lines

_BRACKETS = {"a": "[-{}-]", "b": "{{+{}+}}"}
_COLOURS = {"a": "red", "b": "green"}


def write_text(result: Comparison, stream: TextIO) -> None:
    Printer(stream).print_lines(_render_comparison(result))


def _render_comparison(result: Comparison) -> Iterator[StyledLine]:
    for side in messages.SIDES:
        yield StyledLine(
            add_label(messages.format_role(result, side), messages.get_version(result, side).source), "bold"
        )
        yield StyledLine(messages.format_scope(result, side), indent=2)
    yield from format_warning_lines(messages.format_warnings(result))
    yield StyledLine()
    if result.mode == "dates":
        yield StyledLine(_("Did it get worse for me?"))
    yield StyledLine(messages.format_verdict(result), "bold")
    if messages.is_comparable(result):
        yield from _render_changes(result)
    yield StyledLine()
    yield StyledLine(result.notice)


def _render_changes(result: Comparison) -> Iterator[StyledLine]:
    yield StyledLine(messages.format_status_counts(result))
    differences_by_links: dict[tuple[int, ...], list[Difference]] = {}
    for difference in messages.get_listed_differences(result):
        differences_by_links.setdefault(difference.links, []).append(difference)
    for differences in differences_by_links.values():
        yield from _render_differences(result, differences)
    if result.mode == "dates":
        yield from _render_other_changes(result, {index for links in differences_by_links for index in links})
    else:
        yield from _render_remarks(result)


def _render_differences(result: Comparison, differences: Sequence[Difference]) -> Iterator[StyledLine]:
    first = differences[0]
    titles = "; ".join(dict.fromkeys(messages.TITLES[difference.kind].upper() for difference in differences))
    style = "bold green" if not first.alarm else "bold red" if first.findings else "bold yellow"
    yield StyledLine()
    yield StyledLine(
        f"{titles} ({messages.format_citation(result, result.links[first.links[0]], first.side)})", style
    )
    quoted = messages.select_quoted_links(result, first)
    for position, index in enumerate(quoted):
        yield from _render_link(result, result.links[index], lead_in=not position)
    if len(quoted) < len(first.links):
        yield StyledLine(_("[and {count:,} more]", count=len(first.links) - len(quoted)), "dim", 2)
    for difference in differences:
        yield StyledLine(difference.summary, indent=4)
        yield from (
            StyledLine(messages.format_finding(finding), "cyan", 4) for finding in difference.findings
        )


def _render_link(result: Comparison, link: ComparedLink, *, lead_in: bool = False) -> Iterator[StyledLine]:
    for side in messages.SIDES:
        if text := bracket_highlights(messages.split_link_text(result, link, side), _BRACKETS[side]):
            before = (
                messages.format_lead_in(messages.get_version(result, side), getattr(link, side))
                if lead_in
                else ""
            )
            style = _COLOURS[side] if result.mode == "dates" else "none"
            yield StyledLine(f"{side.upper()}: {before}{' [...] ' if before else ''}{text}", style, 2)


def _render_other_changes(result: Comparison, shown: set[int]) -> Iterator[StyledLine]:
    rest = [link for index, link in enumerate(result.links) if link.status != "same" and index not in shown]
    if rest and shown:
        yield StyledLine()
        yield StyledLine(_("Other changes, in the order of the text"), "bold underline")
    for (status, citation), links in groupby(
        rest, lambda k: (messages.format_status(result, k), messages.format_citation(result, k))
    ):
        yield StyledLine()
        yield StyledLine(f"{status} ({citation})", "bold")
        for link in links:
            yield from list(_render_link(result, link))[link.status == "moved" :]


def _render_remarks(result: Comparison) -> Iterator[StyledLine]:
    """What is listed, but is no alarm."""
    remarks = [(messages.TITLES[d.kind], result.links[d.links[0]]) for d in result.differences if not d.alarm]
    remarks += [(_("Moved"), link) for link in result.links if link.moved]
    if remarks:
        yield StyledLine()
        yield StyledLine(_("Differences of form"), "bold")
    for title, group in groupby(sorted(remarks, key=lambda remark: remark[0]), lambda remark: remark[0]):
        citations = [messages.format_citation(result, link) for _title, link in group]
        yield StyledLine(
            add_label(f"{title} ({format_number(len(citations))})", "; ".join(dict.fromkeys(citations))),
            indent=2,
        )
