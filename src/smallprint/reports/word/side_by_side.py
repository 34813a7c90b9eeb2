"""Side-by-side layout for two languages, where tracked changes would mark every word as deleted."""

from collections.abc import Sequence
from pathlib import PurePath

from smallprint.comparing.results import Comparison, Side
from smallprint.ooxml.elements import Element
from smallprint.reports.comparison import messages
from smallprint.reports.word.markup import build_run, highlight_run, w
from smallprint.reports.word.template import LANDSCAPE_WIDTH, append_content, create_draft

_COLUMN_WIDTH = LANDSCAPE_WIDTH // 2


class SideBySideLayout:
    def __init__(self, result: Comparison) -> None:
        self._result = result
        self._rows = [
            {side: self._build_runs(link_index, side) for side in messages.SIDES}
            for link_index in range(len(result.links))
        ]
        names = (
            f"{side.upper()}: {PurePath(messages.get_version(result, side).source).name}"
            for side in messages.SIDES
        )
        rules = (w(edge, val="single", sz=4, color="CCCCCC") for edge in ("insideH", "insideV"))
        margins = (w(edge, w=100, type="dxa") for edge in ("left", "right"))
        table = w(
            "tbl",
            w(
                "tblPr",
                w("tblW", w=2 * _COLUMN_WIDTH, type="dxa"),
                w("tblBorders", *rules),
                w("tblLayout", type="fixed"),
                w("tblCellMar", *margins),
            ),
            w("tblGrid", w("gridCol", w=_COLUMN_WIDTH), w("gridCol", w=_COLUMN_WIDTH)),
            w("tr", w("trPr", w("tblHeader")), *(_build_cell([build_run(name, w("b"))]) for name in names)),
            *(w("tr", *map(_build_cell, row.values())) for row in self._rows),
        )
        self.draft = create_draft(result.a.language, landscape=True)
        append_content(
            self.draft, [w("p", build_run(messages.format_verdict(result), w("b"))), table, w("p")]
        )

    def find_link_runs(self, link_sides: Sequence[tuple[int, Side]]) -> list[list[Element]]:
        """Return the runs for each (link index, side) in `link_sides`."""
        return [self._rows[link_index][side] for link_index, side in link_sides]

    def _build_runs(self, link_index: int, side: Side) -> list[Element]:
        link, version = self._result.links[link_index], messages.get_version(self._result, side)
        is_heading = all(version.sentences[index].is_heading for index in getattr(link, side))
        runs = []
        for segment in messages.split_link_text(self._result, link, side):
            if segment.text:
                runs.append(build_run(segment.text, *[w("b")] * is_heading, w("lang", val=version.language)))
                if segment.is_highlighted or link.status in ("removed", "added"):
                    highlight_run(runs[-1], "yellow")
        return runs


def _build_cell(runs: Sequence[Element]) -> Element:
    return w("tc", w("tcPr", w("tcW", w=_COLUMN_WIDTH, type="dxa")), w("p", *runs))
