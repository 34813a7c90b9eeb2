"""Splitting text at highlighted spans."""

from collections.abc import Iterable, Iterator
from typing import NamedTuple


class TextRun(NamedTuple):
    text: str
    is_highlighted: bool = False


def split_highlights(
    text: str, spans: Iterable[tuple[int, int]], start: int = 0, end: int | None = None
) -> Iterator[TextRun]:
    """Yield the non-empty runs of `text[start:end]`. The sorted `spans` are clipped to that range."""
    end = len(text) if end is None else end
    for span_start, span_end in spans:
        span_start, span_end = max(span_start, start), min(span_end, end)
        if span_start < span_end:
            if start < span_start:
                yield TextRun(text[start:span_start])
            yield TextRun(text[span_start:span_end], is_highlighted=True)
            start = span_end
    if start < end:
        yield TextRun(text[start:end])


def bracket_highlights(runs: Iterable[TextRun], template: str) -> str:
    """Join `runs`, formatting the highlighted ones with `template`, such as `[-{}-]`."""
    return "".join(template.format(text) if is_highlighted else text for text, is_highlighted in runs)
