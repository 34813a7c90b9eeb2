"""Orders columns with the same text in different languages, so that each continues across pages."""

from dataclasses import replace
from itertools import groupby

from smallprint.lang import detect_language
from smallprint.readers.pdf.layout import PdfLine

_MIN_CHARACTERS = 80
"""The language of less text cannot be detected."""
_SAMPLE_CHARACTERS = 600


def separate_languages(lines: list[PdfLine]) -> list[PdfLine]:
    """Reorders each range of pages with parallel columns: all of the first column, then all of the next."""
    ordered: list[PdfLine] = []
    flows: list[list[PdfLine]] = []
    edges: list[float] = []
    languages: list[str] = []

    def flush_flows() -> None:
        for index, flow in enumerate(flows):
            ordered.extend(replace(line, flow=index, table_row=None) for line in flow)
        flows.clear()

    for _page, group in groupby(lines, lambda line: line.page):
        page_lines = list(group)
        columns = _split_columns(page_lines, edges) if flows else None
        if columns and all(
            len(text) < _MIN_CHARACTERS or detect_language(text[:_SAMPLE_CHARACTERS]) == language
            for text, language in zip(map(_join_text, columns), languages, strict=True)
        ):
            for flow, column in zip(flows, columns, strict=True):
                flow += column
            continue
        flush_flows()
        if parallel_columns := _find_parallel_columns(page_lines):
            columns, edges, languages = parallel_columns
            flows += columns
        else:
            ordered += page_lines
    flush_flows()
    return ordered


def _find_parallel_columns(lines: list[PdfLine]) -> tuple[list[list[PdfLine]], list[float], list[str]] | None:
    """The lines of each column, the x coordinates between the columns, and their languages."""
    left, right = min(line.left for line in lines), max(line.right for line in lines)
    for column_count in (2, 3):
        width = (right - left) / column_count
        starts = [
            [line.left for line in lines if abs(line.left - left - index * width) < 0.35 * width]
            for index in range(1, column_count)
        ]
        if not all(starts):
            continue
        edges = [sorted(positions)[len(positions) // 10] - 1 for positions in starts]
        if not (columns := _split_columns(lines, edges)):
            continue
        texts = [_join_text(column) for column in columns]
        lengths = sorted(map(len, texts))
        # A table's column of names or addresses has no language, and few sentences.
        if lengths[0] < max(_MIN_CHARACTERS, lengths[-1] / 2) or not all(". " in f"{t} " for t in texts):
            continue
        languages = [detect_language(text[:_SAMPLE_CHARACTERS]) for text in texts]
        if len(set(languages)) == column_count and "und" not in languages:
            return columns, edges, languages
    return None


def _split_columns(lines: list[PdfLine], edges: list[float]) -> list[list[PdfLine]] | None:
    """None if many lines cross `edges`. A title that does goes to the column in which it starts."""
    crossing_count = sum(line.left < x - 2 * line.size and line.right > x for line in lines for x in edges)
    if crossing_count > len(lines) / 4:
        return None
    columns: list[list[PdfLine]] = [[] for _ in range(len(edges) + 1)]
    for line in lines:
        columns[sum(line.left >= x - 2 * line.size and line.right > x for x in edges)].append(line)
    return columns


def _join_text(lines: list[PdfLine]) -> str:
    return " ".join(line.text for line in lines)
