"""An analysis of corrigenda as text, JSON, CSV or HTML."""

from typing import TYPE_CHECKING, TextIO

from smallprint.reports import Format
from smallprint.reports.registry import write_report

if TYPE_CHECKING:
    from smallprint.corrigenda.analysing.results import Analysis


def write_analysis(analysis: Analysis, format: Format | str, stream: TextIO) -> None:
    """Write `analysis` to `stream`, which should encode UTF-8."""
    write_report(analysis, format, stream)
