"""An analysis as one page."""

from collections.abc import Iterator
from typing import TextIO

from smallprint.corrigenda.analysing.metrics import PROVISIONS
from smallprint.corrigenda.analysing.results import Analysis, Facet
from smallprint.corrigenda.classifying.classes import AREAS, CLASSES, get_class_area, get_class_title
from smallprint.corrigenda.results import Correction
from smallprint.i18n import _
from smallprint.reports.corrigenda.analysis import messages
from smallprint.reports.corrigenda.analysis.tables import build_cross_table
from smallprint.reports.page import write_page
from smallprint.utils.files import get_file_name

_FACETS: tuple[Facet, ...] = ("year", "act_type", "provision")
_MAX_CONTEXT_LENGTH, _MAX_CHANGE_LENGTH = 200, 2000
"""The most characters shown at each end of an unchanged stretch, and of a changed one."""


def write_html(analysis: Analysis, stream: TextIO) -> None:
    counts = analysis.classes
    custom_classes = sorted(set(counts) - set(CLASSES))
    classes = {name: get_class_title(name) for name in (*CLASSES, *custom_classes) if name in counts}
    clusters = {cluster.number: f"C{cluster.number} {cluster.name}" for cluster in analysis.clusters}
    write_page(
        stream,
        "analysis.html",
        styles=["changes.css", "analysis.css"],
        scripts=["analysis.js"],
        analysis=analysis,
        messages=messages,
        counts=counts,
        classes=classes,
        areas={
            area: [name for name in classes if get_class_area(name) == area]
            for area in (*(_(name) for name in AREAS), *map(get_class_area, custom_classes[:1]))
        },
        clusters=clusters,
        provisions={name: _(title) for name, title in PROVISIONS.items()},
        class_tables=[
            build_cross_table(analysis, facet, analysis.classes_by(facet), classes) for facet in _FACETS
        ],
        cluster_tables=[
            build_cross_table(analysis, facet, analysis.clusters_by(facet), clusters) for facet in _FACETS
        ],
        redline=_build_redline,
        file_name=get_file_name,
    )


def _build_redline(correction: Correction) -> Iterator[tuple[str, str]]:
    """Stretches of text, each with its element: `del`, `ins` or none."""
    new = correction.new or ""
    if not (correction.old or new):
        yield "", _elide_middle(correction.instruction, _MAX_CHANGE_LENGTH)
    offset = 0
    for change in correction.changes:
        start, end = change.new_span
        yield (
            "",
            _elide_middle(new[offset:start], _MAX_CONTEXT_LENGTH) + (" " if start and not change.new else ""),
        )
        yield "del", _elide_middle(change.old, _MAX_CHANGE_LENGTH)
        yield "ins", _elide_middle(change.new, _MAX_CHANGE_LENGTH)
        offset = end
    yield "", _elide_middle(new[offset:], _MAX_CONTEXT_LENGTH)


def _elide_middle(text: str, end: int) -> str:
    if len(text) <= 3 * end:
        return text
    return f"{text[:end].rsplit(' ', 1)[0]} […] {text[-end:].split(' ', 1)[-1]}"
