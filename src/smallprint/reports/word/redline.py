"""A character-level diff of two texts: unchanged, deleted and inserted segments.

Links pair the sentences, and the word diff finds their unchanged words. The text between those is a change
unless it is identical, so punctuation that a comparison ignores is also tracked.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import groupby, takewhile
from typing import Literal

from smallprint.comparing.results import ComparedLink, Comparison, Side
from smallprint.reports.comparison.messages import get_version
from smallprint.text.diff import Span, find_common_subsequence, tokenize_words

_MIN_MATCH_RATIO = 0.25  # Of the shorter side. Coincidental matches would fragment a rewritten sentence.


@dataclass(frozen=True, slots=True)
class DiffSegment:
    change: Literal["del", "ins"] | None
    text: str

    def is_in(self, side: Side) -> bool:
        return self.change != ("ins" if side == "a" else "del")


def compute_redline(result: Comparison) -> Iterator[DiffSegment]:
    segments = (segment for segment in _iterate_segments(result) if segment.text)
    for change, group in groupby(segments, lambda segment: segment.change):
        yield DiffSegment(change, "".join(segment.text for segment in group))


def _iterate_segments(result: Comparison) -> Iterator[DiffSegment]:
    a, b = result.a.text, result.b.text
    i = j = 0
    for x, y, size in (*_find_matching_blocks(result), (len(a), len(b), 0)):
        old, new = a[i:x], b[j:y]
        yield from [DiffSegment(None, old)] if old == new else _diff_paragraphs(old, new)
        yield DiffSegment(None, a[x : x + size])
        i, j = x + size, y + size


def get_link_span(result: Comparison, link: ComparedLink, side: Side) -> Span:
    sentences, indices = get_version(result, side).sentences, getattr(link, side)
    return sentences[min(indices)].start, sentences[max(indices)].end


def _find_matching_blocks(result: Comparison) -> Iterator[tuple[int, int, int]]:
    """Yield (offset in A, offset in B, length) of unchanged text. Both offsets increase."""
    i = j = 0
    for link in result.links:
        if link.a and link.b and not link.moved:
            (x, x_end), (y, y_end) = get_link_span(result, link, "a"), get_link_span(result, link, "b")
            if x >= i and y >= j:
                for p, q, size in _find_matching_words(result.a.text[x:x_end], result.b.text[y:y_end]):
                    yield x + p, y + q, size
                i, j = x_end, y_end


def _find_matching_words(a: str, b: str) -> list[tuple[int, int, int]]:
    if a == b:
        return [(0, 0, len(a))]
    old, new = tokenize_words(a, exact=True), tokenize_words(b, exact=True)
    pairs = find_common_subsequence(
        [a[word.start : word.end] for word in old], [b[word.start : word.end] for word in new]
    )
    matches = [(old[p].start, new[q].start, old[p].end - old[p].start) for p, q in pairs]
    return matches if sum(size for _, _, size in matches) >= _MIN_MATCH_RATIO * min(len(a), len(b)) else []


def _diff_paragraphs(old: str, new: str) -> Iterator[DiffSegment]:
    """Yield deleted and inserted paragraphs separately from the changes in adjacent lines."""
    if "\n" in old and "\n" in new:
        (old_end, old), (new_end, new) = old.split("\n", 1), new.split("\n", 1)
        yield from _diff_inline(old_end, new_end)
        i, j = old.rfind("\n") + 1, new.rfind("\n") + 1
        yield from (DiffSegment(None, "\n"), DiffSegment("del", old[:i]), DiffSegment("ins", new[:j]))
        old, new = old[i:], new[j:]
    yield from _diff_inline(old, new)


def _diff_inline(old: str, new: str) -> Iterator[DiffSegment]:
    head = _count_common_spaces(old, new)
    tail = _count_common_spaces(old[head:][::-1], new[head:][::-1])
    yield DiffSegment(None, old[:head])
    yield DiffSegment("del", old[head : len(old) - tail])
    yield DiffSegment("ins", new[head : len(new) - tail])
    yield DiffSegment(None, old[len(old) - tail :])


def _count_common_spaces(old: str, new: str) -> int:
    """Return the length of the common whitespace prefix of `old` and `new`."""
    pairs = zip(old, new, strict=False)
    return len(list(takewhile(lambda pair: pair[0] == pair[1] and pair[0].isspace(), pairs)))
