"""Detecting an input that is not the whole document: an error page, or a truncated or partly read copy."""

import re
from collections.abc import Sequence
from itertools import takewhile

from smallprint.comparing.relatedness import measure_overlap
from smallprint.comparing.results import ComparedLink, Defect, Mode, Side
from smallprint.comparing.texts import ComparedText, get_content_keys
from smallprint.lang.semantics import get_error_page_pattern
from smallprint.readers.text_wrapping import has_terminal_punctuation

_MAX_ERROR_PAGE_LENGTH = 5000  # Characters, including menus.
_MAX_ERROR_MESSAGE_WORDS = 20
_MAX_ERROR_PAGE_OVERLAP = 0.5
_HTTP_STATUS = re.compile(
    r"^\W*404\W*$|\b(?:err\w+|fehler|http|fout|błąd|status)\W+(?:40[0-4]|410|429|50[0-4])\b"
    r"|\b(?:40[0-4]|410|429|50[0-4])\W+(?:err\w+|not found|forbidden|gone|bad gateway|service unavailable)",
    re.IGNORECASE,
)
# Each pair is a minimum number of sentences and a minimum fraction of the longer text. Appending a section
# and omitting one from a translation are real differences, so they need the higher thresholds.
_REMOVED_END = ((10, 0.15), (4, 0.4))
_ADDED_OR_UNTRANSLATED_END = ((20, 0.5),)
_REMOVED_ANYWHERE = (10, 0.4)
_ADDED_OR_UNTRANSLATED_ANYWHERE = (20, 0.7)
_MAX_UNTRANSLATED_FRACTION = 0.1
_MIN_EXCERPT_OVERLAP = 0.9


def find_defects(
    a: ComparedText, b: ComparedText, links: Sequence[ComparedLink], mode: Mode
) -> tuple[Defect | None, Defect | None]:
    """Return the defect of `a` and that of `b`, each None if there is none."""

    def find_defect(side: Side, text: ComparedText, other: ComparedText) -> Defect | None:
        if _has_error_message(text) and (
            _has_error_message(other) or measure_overlap(a, b) < _MAX_ERROR_PAGE_OVERLAP
        ):
            return "error_page"
        if text.document.is_incomplete:
            return "incomplete"
        return "truncated" if _is_truncated(side, text, other, links, mode) else None

    defect_a, defect_b = find_defect("a", a, b), find_defect("b", b, a)
    return defect_a, defect_b


def may_be_truncated(old: ComparedText, new: ComparedText, links: Sequence[ComparedLink]) -> bool:
    """Whether `new` lacks the end of `old`, however short. A deletion there and a cut look the same."""
    last_link = next((link for link in links if len(old.words) - 1 in link.a), None)
    if last_link is None:
        return False
    old_ending, new_ending = old.get_body_text(last_link.a), new.get_body_text(last_link.b)
    return old_ending != new_ending and old_ending.startswith(new_ending)


def _has_error_message(text: ComparedText) -> bool:
    document = text.document
    if len(document.text) > _MAX_ERROR_PAGE_LENGTH:
        return False
    patterns = (_HTTP_STATUS, get_error_page_pattern(document.language), get_error_page_pattern("en"))
    return any(
        pattern.search(document.get_text(sentence))
        for sentence, words in zip(document.sentences, text.words, strict=True)
        if len(words) <= _MAX_ERROR_MESSAGE_WORDS
        for pattern in patterns
    )


def _is_truncated(
    side: Side, text: ComparedText, other: ComparedText, links: Sequence[ComparedLink], mode: Mode
) -> bool:
    """Whether `text`, which is on `side` of `links`, is a partial copy of `other`."""
    pairs = [(link.a, link.b) if side == "a" else (link.b, link.a) for link in links]
    linked = {index for own_indices, other_indices in pairs if own_indices for index in other_indices}
    present = {get_content_keys(words) for words in text.words}
    indices = range(len(other.words))
    missing = {
        index
        for index in indices
        if index not in linked and get_content_keys(other.words[index]) not in present
    }
    if not linked:
        return False
    missing_end = [
        index for index in takewhile(lambda index: index not in linked, reversed(indices)) if index in missing
    ]
    if mode == "dates" and _ends_mid_sentence(text, other, max(linked), has_missing_end=bool(missing_end)):
        return True
    total_size = other.get_length(indices)

    def exceeds_threshold(absent: Sequence[int], min_count: int, min_fraction: float) -> bool:
        return len(absent) >= min_count and other.get_length(absent) >= min_fraction * total_size

    # A text that ends with wording of its own was rewritten, not truncated.
    last_linked = max(index for own_indices, other_indices in pairs if other_indices for index in own_indices)
    if len(text.words) - last_linked > 2:
        return False
    # Language versions that differ throughout were drafted apart, even if one of them ends early.
    if mode == "languages" and other.get_length(
        missing.difference(missing_end)
    ) > _MAX_UNTRANSLATED_FRACTION * other.get_length(linked):
        return False
    # A translation may leave out whole annexes or sections, which are then listed as missing.
    if mode == "languages" and missing_end and _is_title(other, missing_end[-1]):
        return False
    is_newer = (mode, side) == ("dates", "b")
    thresholds = _REMOVED_END if is_newer else _ADDED_OR_UNTRANSLATED_END
    excerpt_threshold = _REMOVED_ANYWHERE if is_newer else _ADDED_OR_UNTRANSLATED_ANYWHERE
    return any(exceeds_threshold(missing_end, *threshold) for threshold in thresholds) or (
        exceeds_threshold(list(missing), *excerpt_threshold)
        and measure_overlap(text, other) >= _MIN_EXCERPT_OVERLAP
    )


def _is_title(text: ComparedText, index: int) -> bool:
    wording = text.get_body_text([index])
    return text.document.sentences[index].is_heading or (
        wording[:1].isupper() and not has_terminal_punctuation(wording)
    )


def _ends_mid_sentence(
    text: ComparedText, other: ComparedText, last_linked: int, *, has_missing_end: bool
) -> bool:
    """Whether the last sentence of `text` is an unterminated prefix of its counterpart, which is not last."""
    ending = text.get_body_text([len(text.words) - 1])
    if not has_missing_end or not ending or ending[-1] in ".!?":
        return False
    candidates = (
        other.get_body_text([index]) for index in range(last_linked, min(last_linked + 2, len(other.words)))
    )
    return any(candidate.startswith(ending) and len(candidate) > len(ending) + 1 for candidate in candidates)
