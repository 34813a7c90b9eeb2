"""Applies corrigenda in sequence, and keeps one redline across all rounds of edits."""

import re
from bisect import bisect_left, insort
from collections import deque
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import cached_property
from itertools import filterfalse

from smallprint.corrigenda.acts import Act, locate_place
from smallprint.corrigenda.acts.edits import Edit, apply_edits
from smallprint.corrigenda.applying.act_validation import is_recorded, validate_act
from smallprint.corrigenda.applying.actions import add_footnote_edits, compute_edits
from smallprint.corrigenda.applying.provisions import affects_whole_act
from smallprint.corrigenda.applying.quotations import has_ellipsis
from smallprint.corrigenda.applying.results import (
    Application,
    AppliedCorrection,
    RedlineSegment,
    UnappliedCorrection,
    UnappliedError,
)
from smallprint.corrigenda.applying.substitution import QuotationSearch, make_already_applied_error
from smallprint.corrigenda.applying.word_index import WordIndex
from smallprint.corrigenda.results import Correction, Corrigendum
from smallprint.i18n import _

_CORRIGENDUM_WORD = re.compile(r"corrigend|rectificati|berichtigung|rettifica|sprostowani|corrección", re.I)
_MAX_ROUNDS = 10


class Applier:
    def __init__(self, act: Act) -> None:
        self._original = self._act = act
        self._corrigenda: list[Corrigendum] = []
        self._applied: list[AppliedCorrection] = []
        self._unapplied: list[UnappliedCorrection] = []
        self._redline = [RedlineSegment(act.text)]
        self._warnings = list(act.warnings)

    def apply_corrigendum(self, corrigendum: Corrigendum) -> None:
        self._warnings += (*validate_act(self._original, corrigendum), *corrigendum.warnings)
        pending: Sequence[Correction] = corrigendum.corrections
        if any(other.corrections == pending for other in self._corrigenda):
            self._record_unapplied(
                corrigendum,
                pending,
                UnappliedError("already_applied", _("This corrigendum was given twice.")),
            )
            pending = ()
        elif is_recorded(self._original, corrigendum):
            reason = _("The act lists this corrigendum as already applied.")
            self._record_unapplied(corrigendum, pending, UnappliedError("already_applied", reason))
            pending = ()
        elif self._is_already_applied(corrigendum):
            self._record_unapplied(
                corrigendum, list(filter(_is_unquoted_deletion, pending)), make_already_applied_error()
            )
            pending = list(filterfalse(_is_unquoted_deletion, pending))
        self._corrigenda.append(corrigendum)
        if len(self._corrigenda) > 1 and not any(
            all(getattr(item, key) for item in self._corrigenda) for key in ("date", "celex")
        ):
            self._warnings.append(_("A corrigendum has no date, so it was applied in the order given."))
        for _round in range(_MAX_ROUNDS):
            pending = self._apply_round(corrigendum, pending) if pending else ()
        self._record_unapplied(corrigendum, pending, _make_conflict_error())
        reason = _("This instruction was not understood.")
        self._unapplied += (
            UnappliedCorrection(
                corrigendum=corrigendum,
                correction=None,
                instruction=text,
                cause="not_understood",
                reason=reason,
            )
            for text in corrigendum.not_understood
        )

    def build_result(self) -> Application:
        return Application(
            original=self._original,
            act=self._act,
            corrigenda=tuple(self._corrigenda),
            applied=tuple(self._applied),
            unapplied=tuple(self._unapplied),
            redline=tuple(self._redline),
            warnings=tuple(dict.fromkeys(self._warnings)),
        )

    def _is_already_applied(self, corrigendum: Corrigendum) -> bool:
        """Return whether the verifiable corrections are already applied, which implies the unquoted deletions
        are.
        """
        verifiable = list(filterfalse(_is_unquoted_deletion, corrigendum.corrections))
        if len(verifiable) in (0, len(corrigendum.corrections)):
            return False
        index, causes = WordIndex(self._act), set()
        for correction in verifiable:
            try:
                compute_edits(index, correction, published=corrigendum.journal is not None)
            except UnappliedError as error:
                causes.add(error.cause)
            else:
                if correction.action != "renumbering":  # Numbers can often be shifted a second time.
                    return False
        return "already_applied" in causes

    def _apply_round(self, corrigendum: Corrigendum, corrections: Sequence[Correction]) -> list[Correction]:
        """Apply `corrections` against the same text. Return those deferred because of a conflict."""
        index = WordIndex(self._act)
        accepted: list[tuple[Edit, int]] = []
        pending = []
        for correction in corrections:
            try:
                _check_subject(corrigendum, correction)
                edits, remarks = self._compute_edits(
                    index, correction, published=corrigendum.journal is not None
                )
            except UnappliedError as error:
                self._record_unapplied(corrigendum, [correction], error)
                continue
            edits, footnote_remarks = add_footnote_edits(index, correction, edits)
            if any(_has_conflict(edit, accepted) for edit in edits):
                if _is_unquoted_deletion(correction):  # A retry could hit a different provision.
                    self._record_unapplied(corrigendum, [correction], _make_conflict_error())
                else:
                    pending.append(correction)
                continue
            for edit in edits:
                insort(accepted, (edit, len(self._applied)), key=_get_edit_span)
            remarks += (*footnote_remarks, *_collect_remarks(self._act, correction))
            deleted_text = None
            if _is_unquoted_deletion(correction):
                deleted_text = "\n".join(self._act.text[edit.start : edit.end].strip() for edit in edits)
                remarks.append(
                    _(
                        "Unverified: the deletion quotes no text, so check that the act was not already "
                        "corrected. Removed: “{text}”",
                        text=" ".join(deleted_text.split()),
                    )
                )
            self._applied.append(
                AppliedCorrection(
                    corrigendum=corrigendum,
                    correction=correction,
                    remarks=tuple(remarks),
                    unverified_deletion=deleted_text,
                )
            )
        self._redline = update_redline(self._redline, accepted)
        self._act = apply_edits(self._act, [edit for edit, _correction_index in accepted])
        return pending

    def _compute_edits(
        self, index: WordIndex, correction: Correction, *, published: bool
    ) -> tuple[list[Edit], list[str]]:
        """Compute the edits, falling back to the published text: a corrigendum may overrule an
        earlier one.
        """
        try:
            return compute_edits(index, correction, published=published)
        except UnappliedError as error:
            old = correction.old
            if error.cause != "text_missing" or not self._applied or not old or has_ellipsis(old):
                raise
            places = correction.target.places
            spans = locate_place(self._original, places[0]) if len(places) == 1 else []
            if not spans:
                raise
            span = QuotationSearch(self._original_index, spans).find_unique_span(old)
        if not (old := get_current_text(self._redline, *span).strip()):
            raise UnappliedError("text_missing", _("The quoted text is not in the place cited."))
        edits, remarks = compute_edits(index, replace(correction, old=old), published=published)
        return edits, [*remarks, _("It quotes the act as published, and overrules an earlier correction.")]

    @cached_property
    def _original_index(self) -> WordIndex:
        return WordIndex(self._original)

    def _record_unapplied(
        self, corrigendum: Corrigendum, corrections: Sequence[Correction], error: UnappliedError
    ) -> None:
        self._unapplied += (
            UnappliedCorrection(
                corrigendum=corrigendum, correction=item, cause=error.cause, reason=error.reason
            )
            for item in corrections
        )


def _is_unquoted_deletion(correction: Correction) -> bool:
    return correction.action == "repeal" and not correction.old


def _make_conflict_error() -> UnappliedError:
    return UnappliedError("ambiguous", _("Other corrections change the same words."))


def _check_subject(corrigendum: Corrigendum, correction: Correction) -> None:
    """Raise `UnappliedError` if `correction` annuls or replaces an earlier corrigendum and not the act."""
    find_mentions = _CORRIGENDUM_WORD.findall
    if affects_whole_act(correction) and (
        find_mentions(correction.instruction) or len(find_mentions(corrigendum.title)) > 1
    ):
        raise UnappliedError(
            "unclear", _("It concerns another corrigendum. Leave that one out, or correct it first.")
        )


def _collect_remarks(act: Act, correction: Correction) -> tuple[str, ...]:
    target = correction.target
    if correction.action == "annulment":
        return (_("The text is annulled, so it was removed."),)
    if (
        target.unread
        or not (target.places or target.everywhere)
        or any(span.unresolved for place in target.places for span in locate_place(act, place)[:1])
    ):
        return (_("Part of its place could not be checked, so the quoted text decided."),)
    return ()


def _get_edit_span(accepted: tuple[Edit, int]) -> tuple[int, int]:
    return accepted[0].start, accepted[0].end


def _has_conflict(edit: Edit, accepted: list[tuple[Edit, int]]) -> bool:
    position = bisect_left(accepted, (edit.start, edit.end), key=_get_edit_span)
    neighbours = (other for other, _correction_index in accepted[max(position - 1, 0) : position + 1])
    return any(other == edit or (other.start < edit.end and edit.start < other.end) for other in neighbours)


def update_redline(
    redline: Sequence[RedlineSegment], edits: Sequence[tuple[Edit, int]]
) -> list[RedlineSegment]:
    """Return `redline` with sorted `edits` applied. Each has offsets in the current text and a correction
    index.
    """
    pending = deque(redline)

    consumed_length = 0  # Characters of the first pending segment.

    def take_segments(length: int) -> Iterator[RedlineSegment]:
        nonlocal consumed_length
        while length and pending:
            segment = pending[0]
            text = (
                segment.text
                if segment.status == "removed"
                else segment.text[consumed_length : consumed_length + length]
            )
            length -= 0 if segment.status == "removed" else len(text)
            consumed_length += len(text)
            if consumed_length == len(segment.text):
                consumed_length = 0
                pending.popleft()
            yield replace(segment, text=text)

    segments: list[RedlineSegment] = []
    offset = 0
    for edit, correction_index in edits:
        segments += take_segments(edit.start - offset)
        for segment in take_segments(edit.end - edit.start):
            if (
                segment.status != "added"
            ):  # What one corrigendum adds and the next removes was never in the act.
                segments.append(
                    segment
                    if segment.status == "removed"
                    else RedlineSegment(segment.text, "removed", correction_index)
                )
        if edit.text:
            segments.append(RedlineSegment(edit.text, "added", correction_index))
        offset = edit.end
    return [*segments, *take_segments(sum(len(segment.text) for segment in pending))]


def get_current_text(redline: Sequence[RedlineSegment], start: int, end: int) -> str:
    """Return the current text of the range from `start` to `end` of the original."""
    texts = []
    offset = 0
    for segment in redline:
        if segment.status == "added":
            texts += [segment.text] * (start <= offset <= end)
            continue
        if segment.status == "same":
            texts.append(segment.text[max(start - offset, 0) : max(end - offset, 0)])
        offset += len(segment.text)
    return "".join(texts)
