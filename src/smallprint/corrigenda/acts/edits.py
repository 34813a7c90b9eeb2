"""Edits to an act's text, which also update its tree."""

from bisect import bisect_left, bisect_right
from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import accumulate

from smallprint.corrigenda.acts import plain
from smallprint.corrigenda.acts.builder import render_tree
from smallprint.corrigenda.acts.tree import DIVISIONS, Act, Provision
from smallprint.text.diff import Span


@dataclass(frozen=True, slots=True, order=True)
class Edit:
    start: int
    end: int
    text: str
    """The replacement for the characters from `start` to `end`."""


def apply_text_edits(text: str, edits: Sequence[Edit], start: int = 0, end: int | None = None) -> str:
    """Return `text[start:end]` with `edits` applied. They must be sorted and within that range."""
    pieces: list[str] = []
    for edit in edits:
        pieces += (text[start : edit.start], edit.text)
        start = edit.end
    return "".join(pieces) + text[start:end]


def apply_edits(act: Act, edits: Sequence[Edit]) -> Act:
    """Return `act` with `edits` applied. Provisions whose lines or labels change are parsed again."""
    if not edits:
        return act
    expected_text = apply_text_edits(act.text, edits)
    root = _edit_provision(act.text, act.root, edits)
    text, root = render_tree(root) if root else ("", None)
    if root is None or text != expected_text:
        text, root = render_tree(plain.parse_lines(expected_text.split("\n")))
    return replace(
        act, text=text, root=_assign_calls(root, _shift_calls(act, edits) if text == expected_text else [])
    )


def _edit_provision(text: str, provision: Provision, edits: Sequence[Edit]) -> Provision | None:
    """Return the edited `provision`, or None if its structure changes and its parent must parse it again."""
    text_end = provision.text_start + len(provision.text)
    has_text = bool(provision.label or provision.text)
    own_edits = [edit for edit in edits if has_text and edit.start <= text_end]
    if own_edits:
        new_text = apply_text_edits(text, own_edits, provision.text_start, text_end)
        if own_edits[0].start < provision.text_start or own_edits[-1].end > text_end or "\n" in new_text:
            return None
        if not (new_text and provision.text):
            return None
        provision = replace(provision, text=new_text)
    children: list[Provision] = []
    next_child = 0
    for first, last, run_edits in _group_edits_by_children(provision.children, edits[len(own_edits) :]):
        run = provision.children[first : last + 1]
        if not run or run_edits[0].start < run[0].start or run_edits[-1].end > run[-1].end:
            return None
        children += provision.children[next_child:first]
        next_child = last + 1
        if len(run) == 1 and (child := _edit_provision(text, run[0], run_edits)):
            children.append(child)
        elif provision.kind in ("preamble", "body", *DIVISIONS):
            lines = apply_text_edits(text, run_edits, run[0].start, run[-1].end).split("\n")
            children += plain.parse_children(provision, lines)
        else:
            return None
    return replace(provision, children=(*children, *provision.children[next_child:]))


def _group_edits_by_children(
    children: Sequence[Provision], edits: Sequence[Edit]
) -> list[tuple[int, int, list[Edit]]]:
    """Return the first index, last index and edits of each run of `children` that `edits` overlap."""
    ends = [child.end for child in children]
    runs: list[tuple[int, int, list[Edit]]] = []
    for edit in edits:
        first, last = bisect_left(ends, edit.start), bisect_left(ends, edit.end)
        run_edits: list[Edit] = []
        if runs and first <= runs[-1][1]:
            first, _, run_edits = runs.pop()
        run_edits.append(edit)
        runs.append((first, last, run_edits))
    return runs


def _shift_calls(act: Act, edits: Sequence[Edit]) -> list[Span]:
    """Return the spans, after `edits`, of the footnote calls that no edit overlaps."""
    ends = [edit.end for edit in edits]
    shifts = [0, *accumulate(len(edit.text) - (edit.end - edit.start) for edit in edits)]
    calls = []
    for provision in act.root.walk():
        for start, end in ((provision.text_start + a, provision.text_start + b) for a, b in provision.calls):
            preceding_count = bisect_right(ends, start)
            if preceding_count == len(edits) or end <= edits[preceding_count].start:
                calls.append((start + shifts[preceding_count], end + shifts[preceding_count]))
    return calls


def _assign_calls(provision: Provision, calls: list[Span]) -> Provision:
    offset = provision.text_start
    contained_calls = calls[
        bisect_left(calls, (offset, 0)) : bisect_left(calls, (offset + len(provision.text), 0))
    ]
    relative_calls = tuple((start - offset, end - offset) for start, end in contained_calls)
    return replace(
        provision,
        calls=relative_calls,
        children=tuple(_assign_calls(child, calls) for child in provision.children),
    )
