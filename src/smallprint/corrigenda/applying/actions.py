"""Computes the edits for one correction, by its action, and for the footnotes that it adds."""

import re
from collections.abc import Iterator
from dataclasses import replace
from itertools import pairwise

from smallprint.corrigenda.acts import ProvisionSpan, locate_place
from smallprint.corrigenda.acts.edits import Edit
from smallprint.corrigenda.acts.labels import split_marker
from smallprint.corrigenda.applying import provisions
from smallprint.corrigenda.applying.provisions import affects_whole_act, compute_insertion
from smallprint.corrigenda.applying.results import UnappliedError
from smallprint.corrigenda.applying.substitution import QuotationSearch
from smallprint.corrigenda.applying.word_index import WordIndex, is_call, normalize_token, tokenize_text
from smallprint.corrigenda.results import IMAGE, Correction, Place
from smallprint.i18n import _
from smallprint.lang.corrigenda import CorrigendumGrammar, compile_word_pattern

_JOURNAL_ONLY_KINDS = ("cover", "contents")
# In an unparsed part of a location, it may cite a provision other than the one with the quoted text.
_PROVISION_NUMBER = re.compile(r"(?<![\w/.,-])(?:\d{1,3}[a-z]?|[IVX]{1,5})(?![\w/-]|[.,]\d)")


def compute_edits(
    index: WordIndex, correction: Correction, *, published: bool = False
) -> tuple[list[Edit], list[str]]:
    """Return the edits for all places of `correction`, and remarks to verify. Raises `UnappliedError`."""
    target = correction.target
    search = QuotationSearch(index, (), target.pages, target.everywhere, published)
    places = [place for place in target.places if not _is_outside_act(index, place)]
    if target.places and not places:
        raise UnappliedError(
            "place_missing", _("It corrects the Journal's cover or contents, which are not in the act.")
        )
    if IMAGE in (new := correction.new or "") and (new == correction.old or (published and new == IMAGE)):
        raise UnappliedError("unclear", _("The new text is an image, which cannot be read."))
    if (
        correction.old
        and correction.action != "renumbering"
        and not _is_qualified(target.unread, search.grammar)
        and not _PROVISION_NUMBER.search(target.unread)
    ):
        edits = _compute_quoted_edits(search, places or [Place()], correction)
    elif target.unread:
        raise UnappliedError(
            "unclear", _("Part of its place was not understood: {words}", words=target.unread)
        )
    elif not places and correction.action != "annulment":
        raise UnappliedError("unclear", _("It cites no provision, and quotes no text to look for."))
    else:
        numbers = correction.numbers or ("",) * len(places or [None])
        if correction.action == "substitution" and len(places) > 1:
            edits = provisions.compute_replacement(search, _join_adjacent_places(index, places), correction)
        else:
            numbered_places = zip(places or [Place()], numbers, strict=False)
            edits = [
                edit
                for place, number in numbered_places
                for edit in _compute_unquoted_edits(search, place, correction, number)
            ]
    edits = _merge_deletions(index.act.text, sorted(set(edits)))
    if correction.action in ("repeal", "annulment"):
        edits = [_extend_over_whitespace(index.act.text, edit) for edit in edits]
    return [part for edit in edits for part in _split_by_line(index.act.text, edit)], search.remarks


def _is_qualified(unread: str, grammar: CorrigendumGrammar) -> bool:
    """Return whether `unread` states an exception or asks for inflected forms, which a search
    cannot honour.
    """
    return bool(
        compile_word_pattern(grammar.links["except"]).search(unread)
        or grammar.compile_phrase("inflected").search(unread)
    )


def _compute_quoted_edits(search: QuotationSearch, places: list[Place], correction: Correction) -> list[Edit]:
    old, new = correction.old or "", correction.new or ""
    spans_by_place = [_find_search_spans(search, place) for place in places]
    if correction.action == "insertion" and old not in new:  # `old` is only an anchor.
        return compute_insertion(search, places[0], correction)
    try:
        return [edit for spans in spans_by_place for edit in _substitute_in_spans(search, spans, old, new)]
    except UnappliedError as error:
        if len(spans_by_place) == 1 or error.cause == "already_applied":
            raise
        # "Points 1 and 2" may share one quotation, which then extends from the first to the last.
        first, last = (
            min(spans[0].end for spans in spans_by_place),
            max(spans[-1].start for spans in spans_by_place),
        )
        start, end = (
            min(spans[0].start for spans in spans_by_place),
            max(spans[-1].end for spans in spans_by_place),
        )
        hull = ProvisionSpan(search.index.act.root, start, end)
        try:
            return replace(search, spans=[hull], required_span=(first, last)).compute_substitution(old, new)
        except UnappliedError as hull_error:
            raise (error if hull_error.cause == "text_missing" else hull_error) from None


def _substitute_in_spans(
    search: QuotationSearch, spans: list[ProvisionSpan], old: str, new: str
) -> list[Edit]:
    """Replace `old` in the best-resolved `spans`, falling back to all of them if a page is cited."""
    min_unresolved = min(len(span.unresolved) for span in spans)
    best_spans = [span for span in spans if len(span.unresolved) == min_unresolved]
    try:
        return replace(search, spans=best_spans).compute_substitution(old, new)
    except UnappliedError as error:
        if error.cause != "text_missing" or len(best_spans) == len(spans) or not search.pages:
            raise
        return replace(search, spans=spans).compute_substitution(old, new)


def _compute_unquoted_edits(
    search: QuotationSearch, place: Place, correction: Correction, number: str
) -> list[Edit]:
    match correction.action:
        case "insertion":
            return compute_insertion(search, place, correction)
        case "renumbering":
            return provisions.compute_renumbering(search, place, number or correction.new or "")
        case "substitution":
            return provisions.compute_replacement(
                search, provisions.require_unique_span(search, place), correction
            )
        case "repeal" if not place.steps:
            raise UnappliedError("unclear", _("It cites no provision, and quotes no text to look for."))
        case _:
            span = provisions.require_unique_span(search, place)
            return [Edit(span.start, span.end, "")]


def _find_search_spans(search: QuotationSearch, place: Place) -> list[ProvisionSpan]:
    """Return the spans to search. For "after point (c), for…", that is the rest of point (c)'s parent."""
    spans = provisions.require_spans(search, place)
    if place.relation not in ("before", "after"):
        return spans
    root = search.index.act.root
    adjacent_spans = []
    for span in spans:
        larger = (
            node for node in root.find_path(span.start) if node.end - node.start > span.end - span.start
        )
        parent = [root, *larger][-1]
        offsets = (span.end, parent.end) if place.relation == "after" else (parent.start, span.start)
        adjacent_spans.append(span if span.unresolved else ProvisionSpan(parent, *offsets))
    return adjacent_spans


def _join_adjacent_places(index: WordIndex, places: list[Place]) -> ProvisionSpan:
    spans = sorted(
        (provisions.require_unique_span(QuotationSearch(index, ()), place) for place in places),
        key=lambda span: span.start,
    )
    if any(index.act.text[a.end : b.start].strip() for a, b in pairwise(spans)):
        raise UnappliedError("unclear", _("It gives one new text for places that do not follow one another."))
    return replace(spans[0], end=spans[-1].end)


def _is_outside_act(index: WordIndex, place: Place) -> bool:
    return any(step.kind in _JOURNAL_ONLY_KINDS for step in place.steps) and not locate_place(
        index.act, place
    )


def _merge_deletions(text: str, edits: list[Edit]) -> list[Edit]:
    """Merge adjacent deletions. Raises `UnappliedError` if `edits` overlap."""
    merged: list[Edit] = []
    for edit in edits:
        start, end = edit.start, edit.end
        if merged and not (edit.text or merged[-1].text or text[merged[-1].end : start].strip()):
            start = merged.pop().start
        merged.append(Edit(start, end, edit.text))
    if any(a.end > b.start for a, b in pairwise(merged)):
        raise UnappliedError("ambiguous", _("Its places overlap."))
    return merged


def _extend_over_whitespace(text: str, edit: Edit) -> Edit:
    """Extend a deletion over one adjacent space or line break that would be left redundant."""
    before, after = text[edit.start - 1 : edit.start], text[edit.end : edit.end + 1]
    if before in ("", "\n") and (after == " " or (after, before) == ("\n", "")):
        return replace(edit, end=edit.end + 1)
    is_redundant = before.isspace() and (not after.strip() or (before == " " and after in ",.;:)"))
    return replace(edit, start=edit.start - 1) if is_redundant else edit


def _split_by_line(text: str, edit: Edit) -> Iterator[Edit]:
    """Split `edit` by line if it keeps the line count, so that each line remains the same provision."""
    old_lines, new_lines = text[edit.start : edit.end].split("\n"), edit.text.split("\n")
    if len(old_lines) != len(new_lines):
        yield edit
        return
    start = edit.start
    for old, new in zip(old_lines, new_lines, strict=True):
        if old != new or len(old_lines) == 1:
            yield Edit(start, start + len(old), new)
        start += len(old) + 1


def add_footnote_edits(
    index: WordIndex, correction: Correction, edits: list[Edit]
) -> tuple[list[Edit], tuple[str, ...]]:
    """Return `edits` plus an insertion of new footnotes after their call, and remarks. Existing ones are
    kept.
    """
    if not correction.notes or affects_whole_act(correction):
        return edits, ()
    act = index.act
    existing_notes = {_normalize_footnote(footnote.text) for footnote in act.footnotes}
    if not (
        new_notes := [
            note
            for note in correction.notes
            if _normalize_footnote(split_marker(note)[1]) not in existing_notes
        ]
    ):
        return edits, ()
    added_calls = {word.key for edit in edits for word in tokenize_text(edit.text) if is_call(word)}
    if any(split_marker(note)[0] not in added_calls for note in new_notes):
        return edits, (
            _("Its footnote differs from the act's, which was kept: {text}", text=" ".join(new_notes)),
        )
    end = (act.text + "\n").index("\n", edits[-1].end)
    return [*edits, Edit(end, end, "".join(f"\n{note}" for note in new_notes))], ()


def _normalize_footnote(text: str) -> tuple[str, ...]:
    return tuple(
        normalize_token(word.key).casefold() for word in tokenize_text(text) if word.key[0].isalnum()
    )
