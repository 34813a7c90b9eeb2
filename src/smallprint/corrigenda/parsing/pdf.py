"""Read a PDF into lines, in drawing order.

The Official Journal sets "for:" and item numbers beside their text, which column detection would separate.
"""

import re
from collections.abc import Iterator
from itertools import groupby, pairwise

from smallprint.corrigenda.parsing.lines import SourceLine, SourceText
from smallprint.readers import pdf
from smallprint.readers.pdf import layout
from smallprint.readers.pdf.layout import LABEL, PageLayout, TextRun, get_dominant_font_size
from smallprint.readers.pdf.margins import strip_margins
from smallprint.text.normalization import normalize_line

# Labels and quotations repeat from page to page, but are not running headers.
_BODY_TEXT = re.compile(r"^[‘«„]|(?::|[’»”][,.]?)$")
_FOOTNOTE_START = re.compile(r"\( ?[\d*]{1,4} ?\) ?\S")
# A number may fill its cell, and touch the text beside it.
_UNSPACED_NUMBER = re.compile(
    r"(?:^|[‘«„])(?:\(\w{1,4}\)|\w{1,3}\)|(?:\d{1,3}\.)+)(?=[^\W\d][\w’']|[“A-ZÀÉ…[])"
)
_FOOTNOTE_PREFIX_LENGTH = 30


def read_pdf(data: bytes) -> SourceText:
    masthead: list[str] = []
    footnote_prefixes: set[str] = set()

    def build_lines(pages: list[PageLayout]) -> list[layout.PdfLine]:
        lines: list[layout.PdfLine] = []
        for page, body in zip(pages, strip_margins(pages), strict=True):
            body_orders = {run.order for run in body.runs}
            runs = [run for run in page.runs if run.order in body_orders or _BODY_TEXT.search(run.text)]
            if page is pages[0]:
                masthead.extend(
                    run.text for run in page.runs if run.order not in body_orders and run.y < page.height / 5
                )
            for part in (runs, *body.rotated_runs):
                lines += _group_runs(part, page.number)
        footnote_size_threshold = 0.93 * get_dominant_font_size(lines)
        footnote_prefixes.update(
            normalize_line(line.text)[:_FOOTNOTE_PREFIX_LENGTH]
            for line in lines
            if line.size < footnote_size_threshold and _FOOTNOTE_START.match(line.text)
        )
        return lines

    content = pdf.parse_pdf(data, build_lines)
    texts = filter(None, map(normalize_line, [*masthead, *(block.text for block in content.blocks)]))
    return SourceText(
        [
            SourceLine(text, "note" if text[:_FOOTNOTE_PREFIX_LENGTH] in footnote_prefixes else None)
            for text in texts
        ],
        warnings=content.warnings,
    )


def _group_runs(runs: list[TextRun], page: int) -> Iterator[layout.PdfLine]:
    rows: list[tuple[int, list[TextRun]]] = []
    column = 0
    for run in sorted(runs, key=lambda run: run.order):
        last = rows[-1][1][-1] if rows else None
        if (
            last
            and run.left > last.right - last.size
            and abs(run.y - last.y) < 1.3 * max(run.size, last.size)
        ):
            rows[-1][1].append(run)
        else:
            column += bool(last and run.y < last.y - 3 * last.size)
            rows.append((column, [run]))
    for column, group in groupby(rows, lambda row: row[0]):
        column_rows = [row for _, row in group]
        right_edge = max(row[-1].right for row in column_rows)
        longest_runs = [max(row, key=lambda run: len(run.text)) for row in column_rows]
        line_gaps = [b.y - a.y for a, b in pairwise(longest_runs)]
        pitch = min(
            (
                gap
                for gap, longest_run in zip(line_gaps, longest_runs, strict=False)
                if gap > longest_run.size
            ),
            default=0,
        )
        for row, longest_run, gap in zip(column_rows, longest_runs, [*line_gaps, 0], strict=True):
            yield layout.PdfLine(
                text=_UNSPACED_NUMBER.sub(r"\g<0> ", " ".join(run.text for run in row)),
                left=row[0].left,
                right=row[-1].right,
                y=longest_run.y,
                size=longest_run.size,
                is_bold=longest_run.is_bold,
                starts_bold=row[0].starts_bold,
                page=page,
                column=column,
                trailing_space=right_edge - row[-1].right,
                has_hanging_label=len(row) > 1 and bool(LABEL.fullmatch(row[0].text.lstrip("‘«„"))),
                is_tabular=gap > 1.5 * pitch,  # Ends its paragraph, though the next begins in lower case.
                is_rotated=False,
            )
