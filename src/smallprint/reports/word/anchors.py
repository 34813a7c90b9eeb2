"""Maps text offsets to the runs that contain those characters.

A text differs from its source fragments only in whitespace, symbols and Unicode form. Both therefore have
the same count of significant characters before any offset. No search is needed, so a repeated sentence
cannot be confused with its duplicate.
"""

import unicodedata
from bisect import bisect_left, bisect_right
from collections.abc import Iterator, Sequence
from copy import deepcopy
from functools import cache
from itertools import accumulate, pairwise

from smallprint.errors import SmallprintError
from smallprint.ooxml.elements import BULLET, Element, TextFragment, W, find_child
from smallprint.reports.word.markup import build_text_element
from smallprint.text.diff import Span

_TEXT_TAGS = (W + "t", W + "delText")


def find_span_runs(
    spans: Sequence[Span], text: str, source_fragments: Sequence[TextFragment], ids: Iterator[int]
) -> list[list[Element]]:
    """Return the runs that contain exactly each of `spans`, splitting runs where necessary."""
    if _normalize_text(text) != _normalize_text(
        "".join(source_fragment.text for source_fragment in source_fragments)
    ):
        raise SmallprintError("The Word file is not the one that was reviewed.")
    counts = _compute_prefix_counts(text)
    fragments = _split_fragments(
        source_fragments,
        sorted({(counts[offset], offset == start) for start, end in spans for offset in (start, end)}),
    )
    ends = list(accumulate(len(_normalize_text(fragment.text)) for fragment in fragments))
    span_runs = []
    for start, end in spans:
        first, last = bisect_right(ends, counts[start]), bisect_left(ends, counts[end])
        elements = (fragment.element for fragment in fragments[first : last + 1])
        span_runs.append([_isolate_run(element, ids) for element in elements if _is_in_run(element)])
    return span_runs


@cache
def _normalize_character(character: str) -> str:
    """Return `character` in NFD, or "" if a reader may drop or replace it."""
    category = unicodedata.category(character)
    if category[0] in "CZ" or character in (BULLET, "\ufffd"):
        return ""
    return unicodedata.normalize("NFD", character)


def _normalize_text(text: str) -> str:
    return unicodedata.normalize("NFD", "".join(map(_normalize_character, text)))


def _compute_prefix_counts(text: str) -> list[int]:
    return list(accumulate(map(len, map(_normalize_character, text)), initial=0))


def _split_fragments(
    source_fragments: Sequence[TextFragment], cuts: Sequence[tuple[int, bool]]
) -> list[TextFragment]:
    """Split at `cuts`: (significant character count, is span start). Spaces stay outside spans."""
    fragments, start_count = [], 0
    for source_fragment in source_fragments:
        end_count = start_count + len(_normalize_text(source_fragment.text))
        fragment_cuts = cuts[bisect_left(cuts, (start_count, True)) : bisect_left(cuts, (end_count, True))]
        if fragment_cuts and _is_in_run(element := source_fragment.element) and element.tag in _TEXT_TAGS:
            text, counts = element.text or "", _compute_prefix_counts(source_fragment.text)
            offsets = {
                bisect_right(counts, count - start_count) - 1
                if is_start
                else bisect_left(counts, count - start_count)
                for count, is_start in fragment_cuts
            }
            for start, end in pairwise(sorted({0, *offsets, len(text)})):
                element.addprevious(part := build_text_element(text[start:end], element.tag.removeprefix(W)))
                fragments.append(TextFragment(source_fragment.text[start:end], element=part))
            element.getparent().remove(element)
        else:
            fragments.append(source_fragment)
        start_count = end_count
    return fragments


def _is_in_run(element: Element) -> bool:
    """Return False for automatic numbers and formulas."""
    return element is not None and element.getparent().tag == W + "r"


def _isolate_run(element: Element, ids: Iterator[int]) -> Element:
    """Split the parent run of `element` into one run per child, and return that of `element`."""
    run = element.getparent()
    properties = find_child(run, "rPr")
    for other in [other for other in run if other is not properties][:0:-1]:
        run.addnext(new_run := run.makeelement(run.tag, run.attrib))
        if properties is not None:
            new_run.append(deepcopy(properties))
            for change in new_run.iter(W + "rPrChange"):
                change.set(W + "id", str(next(ids)))
        new_run.append(other)
    return element.getparent()
