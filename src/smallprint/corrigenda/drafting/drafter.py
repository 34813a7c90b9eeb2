"""Generates candidate corrections, and verifies each by formatting, parsing and applying it."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import pairwise
from pathlib import PurePath
from typing import cast

from smallprint.corrigenda.acts import Act, Provision, locate_place
from smallprint.corrigenda.acts.edits import Edit, apply_text_edits
from smallprint.corrigenda.acts.labels import extract_label, get_label_style
from smallprint.corrigenda.acts.tree import DIVISIONS
from smallprint.corrigenda.applying import apply
from smallprint.corrigenda.applying.actions import compute_edits
from smallprint.corrigenda.applying.results import UnappliedError
from smallprint.corrigenda.applying.word_index import WordIndex
from smallprint.corrigenda.classifying import classify_corrections
from smallprint.corrigenda.drafting.concerns import find_concerns
from smallprint.corrigenda.drafting.results import Draft, DraftedCorrection
from smallprint.corrigenda.drafting.revisions import (
    diff_lines,
    get_changed_lines,
    group_nearby_edits,
    iter_partitions,
    iter_quotations,
)
from smallprint.corrigenda.locations import format_location
from smallprint.corrigenda.parsing.parser import build_corrigendum
from smallprint.corrigenda.parsing.readers import read_source_text
from smallprint.corrigenda.parsing.writer import write_corrigendum
from smallprint.corrigenda.results import Correction, Corrigendum, Location, Place, Step, UnitKind
from smallprint.errors import SmallprintError
from smallprint.i18n import _
from smallprint.lang.corrigenda import get_grammar_or_english, load_grammar

MAX_REVISIONS = 2_000


class Drafter:
    def __init__(self, old: Act, new: Act, *, whole: bool) -> None:
        self._old, self._new, self._whole = old, new, whole
        self._language = get_grammar_or_english(old.language).language
        self._index = WordIndex(old)

    def build_draft(self) -> Draft:
        old = self._old
        revised = diff_lines(old.text, self._new.text)
        if len(revised) > MAX_REVISIONS:
            raise SmallprintError(
                f"More than the limit of {MAX_REVISIONS:,} provisions differ. Is it the same act?"
            )
        items: list[DraftedCorrection] = []
        warnings = [*old.warnings, *self._new.warnings]
        for run in group_nearby_edits(old.text, revised):
            items += (run_items := self._draft_run(run))
            if not run_items:
                changed_text = (run[0].text or old.text[run[0].start : run[0].end]).strip()
                warnings.append(_("This change could not be drafted: {text}", text=changed_text))
        text = self._format_corrigendum([item.correction for item in items]) if items else ""
        parsed = self._parse_draft(text) or Corrigendum(source="<draft>", language=self._language)
        complete = (apply(old, parsed).text if parsed.corrections else old.text) == self._new.text
        if not complete:
            warnings.append(_("Applying this draft does not give the new version. Finish it by hand."))
        return Draft(
            old=old,
            new=self._new,
            text=text,
            corrigendum=classify_corrections(parsed),
            items=tuple(items),
            complete=complete,
            warnings=tuple(dict.fromkeys(warnings)),
        )

    def _draft_run(self, run: list[Edit]) -> list[DraftedCorrection]:
        for expected in iter_partitions(self._old.text, run, whole=self._whole):
            items = [item for edit in expected if (item := self._draft_edit(edit))]
            if len(items) == len(expected) and self._produces_edits(
                [item.correction for item in items], expected
            ):
                return items
        return []

    def _draft_edit(self, edit: Edit) -> DraftedCorrection | None:
        for correction in self._iter_candidates(edit):
            if not self._produces_edits([correction], [edit]):
                continue
            parsed = self._parse_draft(self._format_corrigendum([correction]))
            if parsed and len(parsed.corrections) == 1 and self._produces_edits(parsed.corrections, [edit]):
                edit_concerns = find_concerns(*get_changed_lines(self._old.text, edit), self._old.language)
                return DraftedCorrection(
                    correction=replace(correction, location=parsed.corrections[0].location),
                    concerns=edit_concerns,
                )
        return None

    def _iter_candidates(self, edit: Edit) -> Iterator[Correction]:
        """Yield candidate corrections for `edit`, best first."""
        act = self._old
        removed = act.text[edit.start : edit.end]
        start = edit.start + removed.startswith("\n")
        if not removed and edit.text.startswith("\n"):
            yield from self._iter_insertions(edit)
        elif edit.end == 0 and edit.text.endswith("\n"):
            for location in iter_locations(act, 0, 1):
                first = Location((Place(location.places[0].steps, relation="before"),), location.pages)
                yield Correction(location="", target=first, action="insertion", new=edit.text[:-1])
        places = list(iter_locations(act, start, edit.end))
        if not edit.text and removed != removed.strip("\n"):
            for target in places:
                yield Correction(location="", target=target, action="repeal", old=removed.strip())
        for target in places:
            for old, new in iter_quotations(act.text, edit, whole=self._whole):
                yield Correction(location="", target=target, action="substitution", old=old, new=new)
        if removed.strip() and edit.text:
            yield Correction(location="", target=places[0], action="substitution", new=edit.text)

    def _iter_insertions(self, edit: Edit) -> Iterator[Correction]:
        """Yield insertions after each provision that ends at `edit`, those of the new label's style first."""
        candidates = []
        for location in iter_locations(self._old, edit.start - 1, edit.start):
            (place,) = location.places
            spans = locate_place(self._old, place)
            if len(spans) == 1 and spans[0].end == edit.start and place.steps != (Step("act"),):
                is_same_style = get_label_style(spans[0].provision.label) == get_label_style(
                    extract_label(edit.text[1:])
                )
                candidates.append(
                    (not is_same_style, Location((Place(place.steps, relation="after"),), location.pages))
                )
        for _rank, target in sorted(candidates, key=lambda item: item[0]):
            yield Correction(location="", target=target, action="insertion", new=edit.text[1:])

    def _produces_edits(self, corrections: Sequence[Correction], expected: Sequence[Edit]) -> bool:
        """Return whether `corrections` together make exactly the `expected` edits."""
        try:
            actual = [
                edit for correction in corrections for edit in compute_edits(self._index, correction)[0]
            ]
        except UnappliedError:
            return False
        actual.sort(key=lambda edit: (edit.start, edit.end))
        if any(a.end > b.start or a == b for a, b in pairwise(actual)):
            return False
        start, end = min(actual[0].start, expected[0].start), max(actual[-1].end, expected[-1].end)
        return apply_text_edits(self._old.text, actual, start, end) == apply_text_edits(
            self._old.text, expected, start, end
        )

    def _format_corrigendum(self, corrections: Sequence[Correction]) -> str:
        identity = self._old.identity
        journal_abbreviation = load_grammar(self._language).writing["journal"]
        title = (
            f"{identity.title} ({str(identity.journal).replace('OJ', journal_abbreviation)})"
            if identity.journal
            else identity.title
        )
        title = title or PurePath(self._old.source).name
        return write_corrigendum(title, [self._set_location(item) for item in corrections], self._language)

    def _set_location(self, correction: Correction) -> Correction:
        """Cite the act's own heading as its title. An empty `location` is formatted from the target."""
        is_title = correction.target.places == (Place((Step("heading"),)),)
        title = Location((Place((Step("title"),)),), correction.target.pages)
        return replace(correction, location=format_location(title, self._language) if is_title else "")

    def _parse_draft(self, text: str) -> Corrigendum | None:
        try:
            parsed = build_corrigendum(read_source_text(text), "<draft>", self._language)
        except SmallprintError:
            return None
        return None if parsed.not_understood else parsed


def iter_locations(act: Act, start: int, end: int) -> Iterator[Location]:
    """Yield the locations that cite the range from `start` to `end`, from the most precise to the
    whole act.
    """
    last = max(end - 1, start)
    path = act.root.find_path(start) or act.root.find_path(start - 1)
    if path and path[-1].children and start < path[-1].children[0].start:  # In a label: go to its text.
        first = path[-1].children[0]
        path += (first,) if first.kind == "subparagraph" else ()
    page = next((node.page for node in reversed(path) if node.page), None)
    pages = (page,) if page else ()
    enclosing = tuple(node for node in path if last <= node.end)
    steps = list(_iter_steps(act.root, enclosing))
    if (
        enclosing
        and enclosing[-1].children
        and enclosing[-1].text.endswith(":")
        and end < enclosing[-1].children[0].start
    ):
        steps.append(Step("introduction"))
    for length in range(len(steps), 0, -1):
        place = Place(tuple(steps[:length]))
        if any(span.start <= end and start <= span.end for span in locate_place(act, place)):
            yield Location((place,), pages)
    yield Location((Place((Step("act"),)),), pages)


def _iter_steps(root: Provision, path: tuple[Provision, ...]) -> Iterator[Step]:
    kinds = [node.kind for node in path]
    # Articles and recitals are numbered through the whole act, and so are its own footnotes.
    is_direct = "annex" not in kinds and ("article" in kinds or "recital" in kinds or "citation" in kinds)
    for parent, provision in zip((root, *path), path, strict=False):
        kind = provision.kind
        if kind in ("quotation", "text", "cell"):
            return
        if kind == "body" or (is_direct and kind in (*DIVISIONS, "preamble")):
            continue
        if provision.number:
            yield Step(cast(UnitKind, kind), provision.number)
        elif kind in ("annex", "appendix", "preamble", "signature", "heading"):
            yield Step(cast(UnitKind, kind))
        elif kind not in (*DIVISIONS, "footnote") and parent.kind != "body":
            siblings = [node for node in parent.children if node.kind == kind]
            has_own_text = kind == "subparagraph" and bool(parent.text)  # The first is the parent's own text.
            if len(siblings) + has_own_text > 1:
                position = next(n for n, node in enumerate(siblings, 1 + has_own_text) if node is provision)
                yield Step(cast(UnitKind, kind), position=position)
            elif kind in ("table", "indent", "citation", "recital"):
                yield Step(cast(UnitKind, kind))
