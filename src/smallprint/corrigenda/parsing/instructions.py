"""Parse passages into corrections, tracking the enclosing locations and the unparsed text."""

import re
from collections import deque
from collections.abc import Iterable
from dataclasses import dataclass, field, replace

from smallprint.corrigenda.locations.hierarchy import (
    get_rank,
    is_restatement,
    resolve_continuation,
    resolve_nested,
)
from smallprint.corrigenda.parsing.lines import ITEM_MARKER
from smallprint.corrigenda.parsing.passages import Passage
from smallprint.corrigenda.parsing.prose import mark_partial_target, parse_heading, parse_prose
from smallprint.corrigenda.parsing.quotations import MaskedSentence, Quotation, find_verbs
from smallprint.corrigenda.results import IMAGE, Correction, Location
from smallprint.i18n import _
from smallprint.lang.corrigenda import CorrigendumGrammar

_MAX_SENTENCE_PARTS = 4
_MAX_HEADING_DEPTH = 8
_DEPENDENT_KINDS = ("paragraph", "subparagraph", "point", "indent", "sentence", "row", "column")


@dataclass(slots=True)
class _Heading:
    style: str
    source: str
    location_text: str
    target: Location
    """Resolved against the enclosing headings."""
    is_used: bool = False
    is_leaf: bool = False
    """A correction occurred directly under it."""


class _HeadingStack:
    """The enclosing locations. A correction may be nested under several, or continue the previous one."""

    def __init__(self) -> None:
        self._headings: list[_Heading] = []
        self._previous_target = Location()
        self._last_letter = ""

    def push_heading(self, item: str, source: str, location_text: str, target: Location) -> list[str]:
        """Enter a location. Return the source text of the headings that it closes without a correction."""
        if not item and self._is_restated(target):
            self._headings[-1].source += f"\n{source}" if source else ""
            return []
        style = self._classify_item_style(item)
        closed = self._pop_to_depth(self._compute_depth(style, location_text, target))
        if self._headings:
            target = resolve_nested(target, self._headings[-1].target)
        elif _continues_previous(location_text, target):
            target = resolve_continuation(target, self._previous_target)
        self._headings.append(_Heading(style, source, location_text, target))
        return closed

    def consume_location(self) -> tuple[str, Location]:
        """Mark all open headings as used, and return their combined location text and target."""
        if not self._headings:
            return "", Location()
        for heading in self._headings:
            heading.is_used = True
        *enclosing, last = self._headings
        last.is_leaf = True
        self._previous_target = last.target
        location_parts = [heading.location_text for heading in enclosing if heading.target != Location()] + [
            last.location_text
        ]
        return ", ".join(filter(None, location_parts)), last.target

    def drain_unused(self) -> list[str]:
        """Mark the unused headings as used, and return their source text."""
        unused = [heading for heading in self._headings if not heading.is_used]
        for heading in unused:
            heading.is_used = True
        if unused:
            unused[-1].is_leaf = True
        return [heading.source for heading in unused]

    def _is_restated(self, target: Location) -> bool:
        if not self._headings or self._headings[-1].is_used or target.unread or target.everywhere:
            return False
        return is_restatement(target, self._headings[-1].target)

    def _pop_to_depth(self, depth: int) -> list[str]:
        closed, self._headings = self._headings[depth:], self._headings[:depth]
        return [heading.source for heading in closed if not heading.is_used and heading.source]

    def _compute_depth(self, style: str, location_text: str, target: Location) -> int:
        """Return the number of headings that enclose `target`."""
        headings = self._headings[:_MAX_HEADING_DEPTH]
        styles = [heading.style for heading in headings]
        if style and style in styles:
            return styles.index(style)
        if headings and not headings[-1].is_used:
            # A location with its own page ends a preceding instruction that has no text.
            while (
                not style
                and headings
                and not headings[-1].is_used
                and _supersedes_heading(target, headings[-1].target)
            ):
                headings.pop()
            return len(headings)
        if headings and headings[-1].is_leaf and (location_text or not style):
            headings.pop()
        if style or location_text[:1].islower():
            return len(headings)
        while headings and not _is_nested_in(target, headings[-1].target):
            headings.pop()
        return len(headings)

    def _classify_item_style(self, item: str) -> str:
        label = item.strip("().")
        is_roman = re.fullmatch("[ivx]+", label) and not (
            len(label) == 1 and self._last_letter == chr(ord(label) - 1)
        )
        if label.islower() and not is_roman:
            self._last_letter = label
        return "i" if is_roman else re.sub(r"[A-Z]+", "A", re.sub(r"[a-z]+", "a", re.sub(r"\d+", "1", item)))


def _get_first_rank(target: Location) -> int | None:
    return get_rank(target.places[0].steps[0].kind) if target.places and target.places[0].steps else None


def _is_nested_in(target: Location, outer: Location) -> bool:
    target_rank, outer_rank = _get_first_rank(target), _get_first_rank(outer)
    if target.everywhere or (target.pages and outer.pages):
        return outer_rank is not None and target_rank == get_rank(
            "point"
        )  # Only a dependent unit nests here.
    return target_rank is None or outer_rank is None or outer_rank < target_rank != get_rank("article")


def _supersedes_heading(target: Location, outer: Location) -> bool:
    return bool(
        target.pages and outer.pages and (outer.unread or (outer.places and not _is_nested_in(target, outer)))
    )


def _continues_previous(location_text: str, target: Location) -> bool:
    if target.pages or target.everywhere or not target.places:
        return False
    first = target.places[0].steps[:1]
    return location_text[:1].islower() or any(step.kind in _DEPENDENT_KINDS for step in first)


@dataclass(slots=True)
class InstructionParser:
    grammar: CorrigendumGrammar
    corrections: list[Correction] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)
    _failures: list[list[str]] = field(default_factory=list)
    _outline: _HeadingStack = field(default_factory=_HeadingStack)
    _has_open_failure: bool = False

    @property
    def not_understood(self) -> list[str]:
        return ["\n".join(lines) for lines in self._failures]

    def parse_passages(self, passages: Iterable[Passage]) -> None:
        queue = deque(passages)
        while queue:
            passage = queue.popleft()
            if passage.label:
                self._parse_pair(passage, queue)
            else:
                self._parse_prose(self._collect_sentence(passage, queue), bool(queue and queue[0].label))
        self._record_failure(self._outline.drain_unused())

    def _parse_pair(self, first: Passage, queue: deque[Passage]) -> None:
        pair = [first]
        if first.label == "for" and queue and self._is_read_label(queue[0]):
            pair.append(queue.popleft())
        quotations = [passage.quotation for passage in pair if passage.quotation]
        if pair[-1].label == "for" or len(quotations) < len(pair):
            self._record_failure([*self._outline.drain_unused(), *(passage.source_text for passage in pair)])
            return
        old, new = quotations[0].text if len(pair) == 2 else None, quotations[-1].text
        if (
            quotations[0].source_text == f"{old},"
        ):  # Without quotation marks, the full stop belongs to the instruction.
            new = new.removesuffix(".")
        correction = Correction(location="", target=Location(), action="substitution", old=old, new=new)
        self._add_correction(replace(correction, notes=quotations[-1].notes), quotations)

    def _is_read_label(self, passage: Passage) -> bool:
        if passage.label or passage.item or not passage.words[:1].islower():
            return passage.label == "read"
        actions = [
            verb.action for verb in find_verbs(MaskedSentence.from_text(passage.words).masked, self.grammar)
        ]
        return actions == ["substitution"] and parse_heading(passage.words, self.grammar)[1] == Location()

    def _collect_sentence(self, first: Passage, queue: deque[Passage]) -> list[Passage]:
        """Return `first` and its continuations: "after the entry: ‘…’, the following is inserted: ‘…’"."""
        parts = [first]
        while parts[-1].quotation and queue and len(parts) < _MAX_SENTENCE_PARTS:
            words = queue[0].words
            if queue[0].label or queue[0].item or not (words[:1].islower() or not words):
                break
            has_verb = any(
                find_verbs(MaskedSentence.from_text(part.words).masked, self.grammar) for part in parts
            )
            if has_verb and words and not self.grammar.compile_phrase("by").match(words):
                break
            parts.append(queue.popleft())
        return parts

    def _parse_prose(self, parts: list[Passage], precedes_label: bool) -> None:
        first, source = parts[0], "\n".join(part.source_text for part in parts)
        quotations = [part.quotation for part in parts if part.quotation]
        sentence = MaskedSentence()
        for part in parts:
            sentence = sentence.append_text(part.words, part.quotation)
        is_continued = first.words.endswith(":") or (precedes_label and not first.words.endswith("."))
        is_lead_in = not quotations and (is_continued or not first.words)
        if corrections := None if is_lead_in else parse_prose(sentence, self.grammar):
            for index, correction in enumerate(corrections):
                self._add_prose("" if index else first.item, source, correction, quotations)
            return
        if (
            not quotations
            and not is_lead_in
            and self.grammar.compile_phrase("remark").search(first.words[:500])
        ):
            self.warnings.append(first.words)
            return
        location_text, target = parse_heading(first.words, self.grammar)
        is_location_only = (
            target != Location() and not target.unread and not find_verbs(sentence.masked, self.grammar)
        )
        if not quotations and (is_lead_in or precedes_label or (is_location_only and IMAGE not in source)):
            self._enter_location(first.item, source, location_text, target)
        elif is_location_only and len(quotations) == 1 and is_continued and _is_one_provision(target):
            correction = Correction(
                location=location_text, target=target, action="substitution", new=quotations[0].text
            )
            self._add_prose(first.item, source, replace(correction, notes=quotations[0].notes), quotations)
        else:
            if first.item or target.pages:
                self._enter_location(first.item, "", location_text, target)
            starts_instruction = bool(target.pages) or bool(first.item and target.places)
            self._record_failure(
                [*self._outline.drain_unused(), source], starts_instruction=starts_instruction
            )

    def _add_prose(self, item: str, source: str, correction: Correction, quotations: list[Quotation]) -> None:
        if item or correction.location or correction.target != Location():
            self._enter_location(item, source, correction.location, correction.target)
        elif self._completes_last_repeal(correction):
            last = self.corrections.pop()
            instruction = " ".join(dict.fromkeys((last.instruction, correction.instruction)))
            correction = replace(correction, action="substitution", old=last.old, instruction=instruction)
        self._add_correction(correction, quotations)

    def _completes_last_repeal(self, correction: Correction) -> bool:
        """ "Delete ‘a’ and insert ‘b’" is one substitution, unless the new text has its own location."""
        last = self.corrections[-1] if self.corrections and not self._has_open_failure else None
        if not (last and last.action == "repeal" and last.old and correction.action == "insertion"):
            return False
        has_own_location = re.match(rf"{ITEM_MARKER} ", correction.new or "") or self.grammar.compile_phrase(
            "added"
        ).search(MaskedSentence.from_text(correction.instruction).masked)
        return (
            bool(correction.new)
            and not has_own_location
            and self._outline.consume_location() == (last.location, last.target)
        )

    def _enter_location(self, item: str, source: str, location_text: str, target: Location) -> None:
        self._record_failure(
            self._outline.push_heading(item, source, location_text, target), starts_instruction=True
        )
        self._has_open_failure &= not source

    def _add_correction(self, correction: Correction, quotations: list[Quotation]) -> None:
        location, target = self._outline.consume_location()
        if not (correction.old or correction.instruction):
            target = mark_partial_target(target, location, self.grammar)
        self.corrections.append(
            replace(correction, location=location, target=target, new=correction.new or None)
        )
        self._has_open_failure = False
        number = len(self.corrections)
        if any(quotation.is_open for quotation in quotations):
            self.warnings.append(
                _("Correction {number} has no closing quotation mark: check where it ends.", number=number)
            )
        if IMAGE in f"{correction.old} {correction.new}":
            self.warnings.append(_("Correction {number} holds an image, which was not read.", number=number))
        elif correction.old and correction.old == correction.new:
            self.warnings.append(
                _(
                    "Correction {number} has the same old and new text: a footnote or the layout may differ.",
                    number=number,
                )
            )

    def _record_failure(self, texts: list[str], *, starts_instruction: bool = False) -> None:
        """Record `texts` as not understood. Adjacent lines form one entry unless `starts_instruction`
        is set.
        """
        if texts := [text for text in texts if re.search(r"\w", text)]:
            if starts_instruction or not self._has_open_failure:
                self._failures.append([])
            self._failures[-1] += texts
            self._has_open_failure = True


def _is_one_provision(target: Location) -> bool:
    """Whether `target` is one provision, so that a quotation under it without a verb is its new text."""
    return (
        len(target.places) == 1
        and not target.places[0].relation
        and not any(step.name for step in target.places[0].steps)
    )
