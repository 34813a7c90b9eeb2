"""Tracked-changes layout for two versions: rejecting all changes gives A, and accepting all gives B."""

from bisect import bisect_left, bisect_right
from collections.abc import Iterator, Sequence
from itertools import accumulate

from smallprint.comparing.results import Comparison, Side
from smallprint.ooxml.elements import Element, TextFragment, W
from smallprint.reports.comparison.messages import SIDES, get_version
from smallprint.reports.word.anchors import find_span_runs
from smallprint.reports.word.markup import AUTHOR, build_run, w
from smallprint.reports.word.redline import DiffSegment, compute_redline, get_link_span
from smallprint.reports.word.template import append_content, build_paragraph, create_draft, list_line_styles
from smallprint.text.diff import Span


class TrackedChangesLayout:
    def __init__(self, result: Comparison) -> None:
        self._result = result
        self._segments = list(compute_redline(result))
        self._starts = list(accumulate((len(segment.text) for segment in self._segments), initial=0))
        self._starts_by_side = {
            side: list(accumulate((len(s.text) * s.is_in(side) for s in self._segments), initial=0))
            for side in SIDES
        }
        self.draft = create_draft(result.b.language)
        append_content(self.draft, self._build_paragraphs())

    def find_link_runs(self, link_sides: Sequence[tuple[int, Side]]) -> list[list[Element]]:
        """Return the runs for each (link index, side) in `link_sides`."""
        spans = [
            self._to_merged_span(get_link_span(self._result, self._result.links[link_index], side), side)
            for link_index, side in link_sides
        ]
        fragments = [
            TextFragment(text.text, element=text) for text in self.draft.document.iter(W + "t", W + "delText")
        ]
        return find_span_runs(
            spans, "".join(segment.text for segment in self._segments), fragments, self.draft.ids
        )

    def _to_merged_span(self, span: Span, side: Side) -> Span:
        """Convert `span` in the text of `side` to offsets in the merged text."""
        starts, (start, end) = self._starts_by_side[side], span
        first, last = bisect_right(starts, start) - 1, bisect_left(starts, end) - 1
        return self._starts[first] + start - starts[first], self._starts[last] + end - starts[last]

    def _build_paragraphs(self) -> Iterator[Element]:
        styles = {side: iter(list_line_styles(get_version(self._result, side))) for side in SIDES}
        content: list[Element] = []
        for segment in (*self._segments, DiffSegment(None, "\n")):
            *complete_lines, rest = segment.text.split("\n")
            for line in complete_lines:
                style = [next(styles[side]) for side in SIDES if segment.is_in(side)][-1]
                element = build_paragraph(style, *content, *self._build_runs(line, segment.change))
                if segment.change:  # A break is tracked on the mark that ends its paragraph.
                    element.find(W + "pPr").append(w("rPr", self._build_revision(segment.change)))
                yield element
                content = []
            content += self._build_runs(rest, segment.change)

    def _build_runs(self, text: str, change: str | None) -> Iterator[Element]:
        if text:
            text_run = build_run(text, tag="delText" if change == "del" else "t")
            yield self._build_revision(change, text_run) if change else text_run

    def _build_revision(self, change: str, *content: Element) -> Element:
        return w(change, *content, id=next(self.draft.ids), author=AUTHOR)
