"""For/read substitutions: finds the single occurrence that a correction denotes."""

from bisect import bisect_right
from collections.abc import Sequence
from dataclasses import dataclass, field
from enum import Enum, auto
from functools import partial
from itertools import islice

from smallprint.corrigenda.acts import ProvisionSpan
from smallprint.corrigenda.acts.edits import Edit, apply_text_edits
from smallprint.corrigenda.acts.labels import split_marker
from smallprint.corrigenda.applying.quotations import (
    Interpretation,
    compute_match_edits,
    has_ellipsis,
    list_interpretations,
    strip_ellipses,
)
from smallprint.corrigenda.applying.results import UnappliedError
from smallprint.corrigenda.applying.word_index import WordIndex, WordMatch, find_fuzzy_matches, tokenize_text
from smallprint.i18n import _
from smallprint.lang.corrigenda import CorrigendumGrammar, get_grammar_or_english
from smallprint.text.diff import Span

_WINDOW_KINDS = ("article", "annex", "appendix", "recital", "preamble")
_WINDOW_MARGIN = 200  # Characters, for calls and empty cells that a quotation leaves out.
_MAX_MATCHES = 500


class _Tolerance(Enum):
    EXACT = auto()
    PUNCTUATION = auto()
    TYPOS = auto()


@dataclass(frozen=True, slots=True)
class _Occurrence:
    start: int
    end: int
    edits: tuple[Edit, ...]


@dataclass(frozen=True, slots=True)
class QuotationSearch:
    """A search in `spans`. A quotation may extend beyond them, but only words inside them may change."""

    index: WordIndex
    spans: Sequence[ProvisionSpan]
    pages: Sequence[int] = ()
    everywhere: bool = False
    published: bool = False
    required_span: Span | None = None
    """Offsets that the quotation must cover."""
    remarks: list[str] = field(default_factory=list)

    @property
    def grammar(self) -> CorrigendumGrammar:
        return get_grammar_or_english(self.index.act.language)

    def compute_substitution(self, old: str, new: str) -> list[Edit]:
        old_to_new, applied_interpretations = (
            list_interpretations(old, new),
            [*list_interpretations(new, old), *list_interpretations(new, new)],
        )
        for tolerance in _Tolerance:
            is_applied = partial(self._has_occurrence, applied_interpretations, tolerance)
            if tolerance is _Tolerance.TYPOS and is_applied():  # A correction of one word looks like a typo.
                break
            for interpretation in old_to_new:
                if by_fragment := self._find_occurrences(interpretation, tolerance):
                    edits = self._select_edits(
                        by_fragment, self._find_occurrences(_swap_sides(interpretation), tolerance)
                    )
                    if tolerance is _Tolerance.TYPOS:
                        self.remarks.append(
                            _("It quotes the act with a slip, which does not affect the change.")
                        )
                    return edits
            if is_applied():
                raise make_already_applied_error()
        if has_ellipsis(strip_ellipses(old)) != has_ellipsis(strip_ellipses(new)):
            raise UnappliedError("unclear", _("It is not clear which words the ellipsis stands for."))
        raise UnappliedError("text_missing", _("The quoted text is not in the place cited."))

    def find_unique_span(self, quote: str) -> Span:
        """Return the span of the single occurrence of `quote`. Raises `UnappliedError` otherwise."""
        for tolerance in _Tolerance:
            for interpretation in list_interpretations(quote, quote):
                if by_fragment := self._find_occurrences(interpretation, tolerance):
                    return self._select_unique(by_fragment[0]).start, self._select_unique(by_fragment[-1]).end
        raise UnappliedError("text_missing", _("The quoted text is not in the place cited."))

    def _select_edits(
        self, by_fragment: list[list[_Occurrence]], corrected: list[list[_Occurrence]]
    ) -> list[Edit]:
        edits: list[Edit] = []
        for occurrences, applied in zip(by_fragment, corrected or [[]] * len(by_fragment), strict=True):
            if not any(occurrence.edits for occurrence in occurrences):
                continue
            # Where the new text contains the old, the old is still found after the correction.
            unapplied = [
                candidate
                for candidate in occurrences
                if not _is_contained(candidate, applied) and self._changes_text(candidate)
            ]
            is_unresolved = not self.everywhere and all(span.unresolved for span in self.spans)
            if (
                is_unresolved
                and any(map(self._is_whole_provision, applied))
                and not any(map(self._is_whole_provision, unapplied))
            ):
                continue  # An entry has the new text, and the old is only a part of another.
            if unapplied and not self.everywhere:
                unapplied = [selected] if (selected := self._select_unique(occurrences)) in unapplied else []
            for occurrence in unapplied:
                if not edits or edits[-1].end <= occurrence.start:
                    edits += occurrence.edits
        if not edits:
            raise make_already_applied_error()
        return edits

    def _select_unique(self, occurrences: list[_Occurrence]) -> _Occurrence:
        whole_matches = list(filter(self._is_whole_provision, occurrences))
        on_page = [occurrence for occurrence in occurrences if self._is_on_page(occurrence)]
        for choice in (occurrences, on_page, whole_matches):
            if len(choice) == 1:
                return choice[0]
        raise UnappliedError(
            "ambiguous", _("The quoted text occurs {count} times in the place cited.", count=len(occurrences))
        )

    def _find_occurrences(
        self, interpretation: Interpretation, tolerance: _Tolerance
    ) -> list[list[_Occurrence]]:
        """Return the occurrences of each fragment, or an empty list unless all fragments occur in order."""
        if not all(old for old, _new in interpretation):
            return []
        by_fragment: list[dict[Span, _Occurrence]] = [{} for _pair in interpretation]
        has_change = any(old != new for old, new in interpretation)
        for window in self._compute_windows():
            matches = [
                self._find_matches(old, window, tolerance, is_changed=old != new)
                for old, new in interpretation
            ]
            for occurrences, (old, new), candidates in zip(
                by_fragment, interpretation, _filter_ordered_matches(matches), strict=True
            ):
                for match in candidates:
                    edits = compute_match_edits(self.index, old, new, match, published=self.published)
                    start, end = _get_match_span(match)
                    checked_edits = edits if has_change else [Edit(start, end, "")]
                    occurrence = _Occurrence(start, end, tuple(edits or ()))
                    if (
                        edits is not None
                        and all(map(self._is_cited, checked_edits or ()))
                        and self._satisfies_page(occurrence)
                    ):
                        occurrences[start, end] = occurrence
        if not all(by_fragment):
            return []
        if self.required_span and (
            min(by_fragment[0])[0] > self.required_span[0] or max(by_fragment[-1])[1] < self.required_span[1]
        ):
            return []
        return [[occurrences[span] for span in sorted(occurrences)] for occurrences in by_fragment]

    def _has_occurrence(self, candidates: Sequence[Interpretation], tolerance: _Tolerance) -> bool:
        return any(self._find_occurrences(interpretation, tolerance) for interpretation in candidates)

    def _find_matches(
        self, quote: str, window: Span, tolerance: _Tolerance, *, is_changed: bool
    ) -> list[WordMatch]:
        if tolerance is _Tolerance.TYPOS:
            return list(find_fuzzy_matches(self.index, tokenize_text(quote), quote.count("\n") + 1, window))
        if is_changed:  # A changed fragment overlaps the cited spans, which bounds the window.
            start, end = min(span.start for span in self.spans), max(span.end for span in self.spans)
            margin = 3 * len(quote) + _WINDOW_MARGIN
            window = max(window[0], start - margin), min(window[1], end + margin)
        match_iterator = self.index.find_matches(
            tokenize_text(quote), window, lenient=tolerance is _Tolerance.PUNCTUATION
        )
        matches = list(
            islice(match_iterator, None if self.everywhere or not is_changed else _MAX_MATCHES + 1)
        )
        if is_changed and not self.everywhere and len(matches) > _MAX_MATCHES:
            raise UnappliedError("ambiguous", _("The quoted text occurs too often in the place cited."))
        return matches

    def _is_whole_provision(self, occurrence: _Occurrence) -> bool:
        return occurrence.start in self.index.boundaries and occurrence.end in self.index.boundaries

    def _compute_windows(self) -> set[Span]:
        root = self.index.act.root
        start, end = min(span.start for span in self.spans), max(span.end for span in self.spans)
        if len(self.spans) > 1 and all(span.provision.kind == "cell" for span in self.spans):
            ranges = [(start, end)]
        else:
            ranges = [(span.start, span.end) for span in self.spans]
        windows = set()
        for start, end in ranges:
            enclosing = [
                node for node in root.find_path(start) if node.kind in _WINDOW_KINDS and node.end >= end
            ]
            line = self.index.act.text.rfind("\n", 0, start) + 1
            windows.add((enclosing[-1].start, enclosing[-1].end) if enclosing else (line, end))
        return windows

    def _is_cited(self, edit: Edit) -> bool:
        text = self.index.act.text
        removed = text[edit.start : edit.end]
        start, end = edit.end - len(removed.lstrip()), edit.start + len(removed.rstrip())
        return any(end <= span.end and _find_line_start(text, span) <= start for span in self.spans)

    def _satisfies_page(self, occurrence: _Occurrence) -> bool:
        """Return False if only a page is cited and `occurrence` is known to be on another."""
        has_only_a_page = (
            self.pages and self.spans[0].provision is self.index.act.root and not self.required_span
        )
        is_known = has_only_a_page and not self.everywhere and self.index.get_pages_at(occurrence.start)
        return not is_known or self._is_on_page(occurrence)

    def _is_on_page(self, occurrence: _Occurrence) -> bool:
        pages = self.index.get_pages_at(occurrence.start)
        return bool(pages and self.pages and pages[0] <= max(self.pages) and min(self.pages) <= pages[-1])

    def _changes_text(self, occurrence: _Occurrence) -> bool:
        text = self.index.act.text
        return (
            apply_text_edits(text, occurrence.edits, occurrence.start, occurrence.end)
            != text[occurrence.start : occurrence.end]
        )


def make_already_applied_error() -> UnappliedError:
    return UnappliedError("already_applied", _("It is already applied: the place cited has the new text."))


def _find_line_start(text: str, span: ProvisionSpan) -> int:
    """Return the start of `span`, including a paragraph number that precedes its first subparagraph."""
    line = text.rfind("\n", 0, span.start) + 1
    return line if not split_marker(text[line : span.start])[1] else span.start


def _filter_ordered_matches(matches: list[list[WordMatch]]) -> list[list[WordMatch]]:
    """Keep, in place, each fragment's `matches` that have the other fragments in order around them."""
    bound: float = 0
    for candidates in matches:
        candidates[:] = [match for match in candidates if _get_match_span(match)[0] >= bound]
        bound = _get_match_span(candidates[0])[1] if candidates else float("inf")
    bound = float("inf")
    for candidates in reversed(matches):
        candidates[:] = [match for match in candidates if _get_match_span(match)[1] <= bound]
        bound = _get_match_span(candidates[-1])[0] if candidates else -1
    return matches


def _get_match_span(match: WordMatch) -> Span:
    return next(filter(None, match)).start, next(filter(None, reversed(match))).end


def _swap_sides(interpretation: Interpretation) -> Interpretation:
    return tuple((new, old) for old, new in interpretation)


def _is_contained(occurrence: _Occurrence, others: list[_Occurrence]) -> bool:
    """Return whether `occurrence` is a proper part of one of the sorted `others`."""
    after = bisect_right(others, occurrence.start, key=lambda other: other.start)
    return any(
        occurrence.end <= other.end and other.end - other.start > occurrence.end - occurrence.start
        for other in others[max(after - 1, 0) : after]
    )
