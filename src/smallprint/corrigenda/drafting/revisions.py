"""The differences between two texts as edits, and quotations of increasing length around an edit."""

import re
from collections.abc import Iterator, Sequence
from itertools import accumulate

from rapidfuzz import fuzz

from smallprint.corrigenda.acts.edits import Edit, apply_text_edits
from smallprint.corrigenda.acts.labels import split_marker
from smallprint.corrigenda.applying.quotations import compute_text_edits
from smallprint.text.diff import Span, Word, find_common_subsequence

_MAX_WORD_GAP = 3  # Words. Changes no further apart are one correction.
_LINE_SIMILARITY_THRESHOLD = 50
_MAX_PAIRS = 250_000
_MAX_EXHAUSTIVE_CONTEXT = 6  # Words of context, up to which each split between left and right is tried.
_CONTEXT_LINE_COUNTS = (0, 1, 2, 4, 8, 16)


def diff_lines(old: str, new: str) -> list[Edit]:
    """Return the edits from `old` to `new`. A changed line is replaced whole; added or removed lines include
    one line break.
    """
    old_lines, new_lines = old.split("\n"), new.split("\n")
    starts = [0, *accumulate(len(line) + 1 for line in old_lines)]
    edits = []
    i = j = 0
    for x, y in (*_align_lines(old_lines, new_lines), (len(old_lines), len(new_lines))):
        text = "\n".join(new_lines[j:y])
        if x > i and text:
            edits.append(Edit(starts[i], starts[x] - 1, text))
        elif x > i:
            edits.append(Edit(starts[i] - 1, starts[x] - 1, "") if i else Edit(0, starts[x], ""))
        elif text:
            edits.append(Edit(starts[i] - 1, starts[i] - 1, f"\n{text}") if i else Edit(0, 0, f"{text}\n"))
        if x < len(old_lines) and old_lines[x] != new_lines[y]:
            edits.append(Edit(starts[x], starts[x + 1] - 1, new_lines[y]))
        i, j = x + 1, y + 1
    return edits


def group_nearby_edits(text: str, revised: Sequence[Edit]) -> list[list[Edit]]:
    """Group the edits in `revised` that are at most one line apart, since their corrections may conflict."""
    groups: list[list[Edit]] = []
    for revision in revised:
        if groups and text.count("\n", groups[-1][-1].end, revision.start) <= 2:
            groups[-1].append(revision)
        else:
            groups.append([revision])
    return groups


def iter_partitions(text: str, run: Sequence[Edit], *, whole: bool) -> Iterator[Sequence[Edit]]:
    """Yield the ways to divide `run` among corrections: by changed words, by lines, or as one edit."""
    if not whole:
        yield [
            edit
            for line in run
            for edit in (_split_line_edit(text, line) if line.start < line.end and line.text else [line])
        ]
    yield run
    start, end = run[0].start, run[-1].end
    new = apply_text_edits(text, run, start, end)
    yield [Edit(start, end, new)]
    # Only inserted text may have any ellipsis of its own.
    if end > start == 0:
        yield [Edit(0, 0, f"{new}\n"), Edit(0, end + 1, "")]
    elif end > start and text[start - 1] == "\n":
        yield [Edit(start - 1, end, ""), Edit(end, end, f"\n{new}")]


def _split_line_edit(text: str, revision: Edit) -> list[Edit]:
    """Return the word-level edits in the changed line `revision`."""
    old = text[revision.start : revision.end]
    groups: list[list[Edit]] = []
    for edit in compute_text_edits(
        old, revision.text, split_on_whitespace(old), split_on_whitespace(revision.text)
    ):
        if groups and len(old[groups[-1][-1].end : edit.start].split()) <= _MAX_WORD_GAP:
            groups[-1].append(edit)
        else:
            groups.append([edit])
    spans = ((group[0].start, group[-1].end, group) for group in groups)
    return [
        Edit(revision.start + a, revision.start + b, apply_text_edits(old, group, a, b))
        for a, b, group in spans
    ]


def _align_lines(old_lines: Sequence[str], new_lines: Sequence[str]) -> Iterator[tuple[int, int]]:
    """Yield the index pairs of equal lines, and of similar lines between them."""
    i = j = 0
    for x, y in (*find_common_subsequence(old_lines, new_lines), (len(old_lines), len(new_lines))):
        yield from ((i + a, j + b) for a, b in _align_similar_lines(old_lines[i:x], new_lines[j:y]))
        if x < len(old_lines):
            yield x, y
        i, j = x + 1, y + 1


def _align_similar_lines(old_lines: Sequence[str], new_lines: Sequence[str]) -> list[tuple[int, int]]:
    """Return the ordered index pairs with maximal total similarity, ignoring labels, which
    insertions shift.
    """
    if len(old_lines) * len(new_lines) > _MAX_PAIRS:
        return list(zip(range(len(old_lines)), range(len(new_lines)), strict=False))
    old_texts, new_texts = ([split_marker(line)[1] for line in side] for side in (old_lines, new_lines))
    scores = [[0.0] * (len(new_texts) + 1) for _ in range(len(old_texts) + 1)]
    for i, old in enumerate(old_texts):
        for j, new in enumerate(new_texts):
            paired = scores[i][j] + fuzz.ratio(old, new, score_cutoff=_LINE_SIMILARITY_THRESHOLD)
            scores[i + 1][j + 1] = max(paired, scores[i][j + 1], scores[i + 1][j])
    pairs = []
    i, j = len(old_texts), len(new_texts)
    while i and j:
        if scores[i][j] == scores[i - 1][j]:
            i -= 1
        elif scores[i][j] == scores[i][j - 1]:
            j -= 1
        else:
            i, j = i - 1, j - 1
            pairs.append((i, j))
    return pairs[::-1]


def iter_quotations(text: str, edit: Edit, *, whole: bool) -> Iterator[tuple[str, str]]:
    """Yield old and new quotations for `edit`, shortest first. An ellipsis marks a truncated line."""
    for start, end in (
        _iter_line_contexts(text, edit)
        if whole
        else (*_iter_word_contexts(text, edit), *_iter_line_contexts(text, edit))
    ):
        old, new = text[start:end], apply_text_edits(text, [edit], start, end)
        if all(side == side.strip() and any(map(str.isalnum, side)) for side in (old, new)):
            lead = "… " if text[start - 1 : start].strip("\n") else ""
            tail = " …" if text[end : end + 1].strip("\n") else ""
            yield lead + old + tail, lead + new + tail


def _iter_word_contexts(text: str, edit: Edit) -> Iterator[Span]:
    first, last = next(_iter_line_contexts(text, edit))
    starts = [edit.start, *reversed([first + w.start for w in split_on_whitespace(text[first : edit.start])])]
    ends = [edit.end, *(edit.end + w.end for w in split_on_whitespace(text[edit.end : last]))]
    context_sizes = [
        (size - right, right) for size in range(_MAX_EXHAUSTIVE_CONTEXT + 1) for right in range(size + 1)
    ]
    for left, right in (*context_sizes, (4, 4), (6, 6), (9, 9), (14, 14), (20, 20), (40, 40)):
        if (left < len(starts) and right < len(ends)) or left + right > _MAX_EXHAUSTIVE_CONTEXT:
            yield starts[min(left, len(starts) - 1)], ends[min(right, len(ends) - 1)]


def _iter_line_contexts(text: str, edit: Edit) -> Iterator[Span]:
    def expand_span(before: int, after: int) -> Span:
        start, end = edit.start, edit.end - 1
        for _ in range(before + 1):
            start = max(text.rfind("\n", 0, start), 0)
        for _ in range(after + 1):
            end = newline if (newline := text.find("\n", end + 1)) >= 0 else len(text)
        return start + (start > 0), end

    for count in _CONTEXT_LINE_COUNTS:
        yield from dict.fromkeys((expand_span(count, 0), expand_span(0, count), expand_span(count, count)))


def split_on_whitespace(text: str) -> list[Word]:
    """Return the words of `text` with their punctuation attached, as a quotation keeps it."""
    return [Word(match[0], *match.span()) for match in re.finditer(r"\S+", text)]


def get_changed_lines(text: str, edit: Edit) -> tuple[str, str]:
    """Return the lines that `edit` changes, before and after. One side is empty for added or
    removed lines.
    """
    removed = text[edit.start : edit.end]
    if not (removed and edit.text) and (removed + edit.text).strip("\n") != removed + edit.text:
        return removed, edit.text
    start, end = next(_iter_line_contexts(text, edit))
    return text[start:end], apply_text_edits(text, [edit], start, end)
