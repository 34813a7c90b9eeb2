"""Omissions in a translation: parts of a sentence, and whole passages."""

import re
from collections.abc import Iterator, Sequence
from math import sqrt

import numpy as np

from smallprint.comparing.models import FindingSummary
from smallprint.comparing.results import ComparedLink, Difference, DifferenceKind, Side
from smallprint.comparing.texts import ComparedText
from smallprint.encoder.types import Embedder
from smallprint.i18n import ngettext
from smallprint.text.diff import Span
from smallprint.text.normalization import normalize_for_encoder

_PHRASE = re.compile(r"[^\s,;:()–—](?:[^,;:()–—]|[,:](?=\S))*")
_MIN_OMISSION_LENGTH = 20  # Characters.
_MAX_CANDIDATES = 4
_MAX_OMITTED_PHRASES = 12
# An omission's score is the length surplus divided by the square root of the length, plus the gain in
# similarity without the candidate, minus the candidate's highest similarity to a phrase of the other side.
_GAIN_WEIGHT, _MAX_GAIN, _OVERLAP_WEIGHT, _OMISSION_THRESHOLD = 10, 0.1, 2, 2.9
_MIN_NORMALIZED_SURPLUS = 2.3


_MIN_ALARM_WORDS = 3
_MAX_INTERRUPTION = 2  # Linked sentences inside a missing section: a heading, or its replacement.
_MIN_SECTION_SENTENCES = 3


def find_omission(
    longer: ComparedText,
    indices: Sequence[int],
    other_wording: str,
    expected_length: float,
    encoder: Embedder,
) -> list[Span] | None:
    """Return the phrases of `longer` that `other_wording` omits, or None if there is no omission.

    `expected_length` is the length of a faithful translation of `other_wording`. The list is empty if
    `longer` was read through the user's translation, which has no offsets.
    """
    surplus = longer.get_length(indices) - expected_length
    if surplus < max(_MIN_OMISSION_LENGTH, _MIN_NORMALIZED_SURPLUS * sqrt(longer.get_length(indices))):
        return None
    if longer.translation:
        text = " ".join(longer.sentences[index] for index in indices)
        bodies = [(0, len(text))]
    else:
        text, bodies = longer.document.text, [longer.get_body_span(index) for index in indices]
    phrases = [match.span() for body in bodies for match in _PHRASE.finditer(text, *body)]
    start, end = bodies[0][0], bodies[-1][1]
    candidates = _select_candidates(phrases, surplus)
    if not candidates:
        return None
    groups = (
        [other_wording, *_PHRASE.findall(other_wording)],
        [text[start:end]],
        [text[first:last] for first, last in candidates],
        [text[start:first] + text[last:end].lstrip(",;:) ") for first, last in candidates],
    )
    # A single batch uses all cores.
    vectors = encoder.embed([normalize_for_encoder(fragment) for group in groups for fragment in group])
    other_vectors, own_vectors, candidate_vectors, remainder_vectors = np.split(
        vectors, np.cumsum([len(group) for group in groups[:-1]])
    )
    gain = ((remainder_vectors - own_vectors) @ other_vectors[0]).clip(max=_MAX_GAIN)
    scores = (
        surplus / sqrt(longer.get_length(indices))
        + _GAIN_WEIGHT * gain
        - _OVERLAP_WEIGHT * (candidate_vectors @ other_vectors.T).max(1)
    )
    if scores.max() < _OMISSION_THRESHOLD:
        return None
    first, last = candidates[scores.argmax()]
    return [] if longer.translation else [(first, first + len(text[first:last].rstrip()))]


def _select_candidates(phrases: Sequence[Span], surplus: float) -> list[Span]:
    """Return the spans of consecutive `phrases` whose length is nearest to `surplus`, never all of them."""
    candidates = [
        (first, last)
        for index, (first, _) in enumerate(phrases)
        for _, last in phrases[index : index + _MAX_OMITTED_PHRASES]
        if max(_MIN_OMISSION_LENGTH, surplus / 2) <= last - first <= 2 * surplus
        and (first, last) != (phrases[0][0], phrases[-1][1])
    ]
    return sorted(candidates, key=lambda span: abs(span[1] - span[0] - surplus))[:_MAX_CANDIDATES]


def find_missing_passages(
    links: Sequence[ComparedLink], a: ComparedText, b: ComparedText
) -> Iterator[Difference]:
    """Yield one difference per passage of unlinked sentences, so a missing section is reported once."""
    yield from _report_passages(
        "missing", "a", a, {i: index for index, link in enumerate(links) if not link.b for i in link.a}
    )
    yield from _report_passages(
        "extra", "b", b, {j: index for index, link in enumerate(links) if not link.a for j in link.b}
    )


def _report_passages(
    kind: DifferenceKind, side: Side, text: ComparedText, link_index_by_sentence: dict[int, int]
) -> Iterator[Difference]:
    """Yield the differences for one `side`. `link_index_by_sentence` covers its unlinked sentences."""
    for run in _group_passages(sorted(link_index_by_sentence)):
        count = sum(bool(text.words[index]) for index in run)
        if not count:
            continue
        findings = FindingSummary.from_sentences(text, run).unfair
        yield Difference(
            kind=kind,
            summary=ngettext(
                "This sentence has no counterpart in {side}.",
                "This passage of {count:,} sentences has no counterpart in {side}.",
                count,
                side="B" if side == "a" else "A",
            ),
            links=tuple(sorted({link_index_by_sentence[index] for index in run})),
            findings=findings,
            side=side,
            alarm=bool(findings) or len(text.get_words(filter(text.is_prose, run))) >= _MIN_ALARM_WORDS,
        )


def _group_passages(indices: Sequence[int]) -> list[list[int]]:
    contiguous_runs: list[list[int]] = []
    for index in indices:
        if contiguous_runs and contiguous_runs[-1][-1] == index - 1:
            contiguous_runs[-1].append(index)
        else:
            contiguous_runs.append([index])
    runs: list[list[int]] = []
    for run in contiguous_runs:
        if (
            runs
            and run[0] - runs[-1][-1] - 1 <= _MAX_INTERRUPTION
            and max(len(run), len(runs[-1])) >= _MIN_SECTION_SENTENCES
        ):
            runs[-1] += run
        else:
            runs.append(run)
    return runs
