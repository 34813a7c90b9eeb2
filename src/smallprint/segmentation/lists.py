"""List detection: links each item to its lead-in."""

from collections import deque
from collections.abc import Sequence
from dataclasses import dataclass

from smallprint.lang.structure import StructureLexicon
from smallprint.segmentation.labels import Label
from smallprint.segmentation.phrases import (
    get_final_punctuation,
    is_phrase,
    is_statement,
    is_title_text,
    is_unfinished,
    split_words,
    starts_lowercase,
)
from smallprint.segmentation.units import Unit

MAX_LIST_DEPTH = 8
_MAX_ITEM_GAP = 6  # Units between two items of one list.
_MAX_PHRASE_WORDS = 20
_STOPS = (".", "!", "?", "。")


@dataclass(slots=True)
class _OpenList:
    lead_in: Unit
    first_item: Unit
    last_index: int
    """The index of its last item so far."""


def link_lists(units: Sequence[Unit], *, lines: bool) -> None:
    """Set `lead_in` and `is_attached` on the items of every list."""
    linker = _ListLinker(units, lines)
    for index in range(len(units)):
        linker.visit_unit(index)


class _ListLinker:
    def __init__(self, units: Sequence[Unit], lines: bool) -> None:
        self.units, self.lines = units, lines
        self.lexicon = StructureLexicon()  # Of the unit being visited.
        self.open_lists: list[_OpenList] = []  # Outermost first.
        self.clause_number: Label | None = None  # The latest outside any list.
        # Whether each of the latest units outside any list starts with a capital.
        self.capitalised: deque[bool] = deque(maxlen=8)

    def visit_unit(self, index: int) -> None:
        unit = self.units[index]
        self.lexicon = unit.lexicon
        if unit.is_marked_heading or (
            self.open_lists and index - self.open_lists[-1].last_index > _MAX_ITEM_GAP
        ):
            self.open_lists.clear()
        open_list = None if unit.is_marked_heading or not index else self._find_list(index)
        if open_list:
            unit.lead_in, unit.is_attached = open_list.lead_in, True
            return
        if unit.first_body:
            self.capitalised.append(not (unit.first_body.islower() or starts_lowercase(unit.first_body)))
        if unit.number:
            self.open_lists.clear()
            self.clause_number = unit.number

    def _starts_fragment(self, text: str) -> bool:
        """Whether `text` starts in lower case where a sentence would not."""
        return any(self.capitalised) and starts_lowercase(text)

    def _find_list(self, index: int) -> _OpenList | None:
        unit, previous = self.units[index], self.units[index - 1]
        for level in reversed(range(len(self.open_lists))):
            if self._continues_list(open_list := self.open_lists[level], index):
                for gap_unit in self.units[open_list.last_index : index]:
                    gap_unit.is_attached = True
                open_list.last_index = index
                del self.open_lists[level + 1 :]
                return open_list
        if self._opens_list(index):
            lead_in = previous
            if not previous.lead_in:  # Only numbers or nesting can show that an earlier list goes on.
                self.open_lists = [
                    open_list
                    for open_list in self.open_lists
                    if open_list.first_item.number or open_list.first_item.depth
                ]
        elif self.open_lists and _is_below(
            unit, item := self.units[self.open_lists[-1].last_index], item is previous
        ):
            lead_in = item
        else:
            return None
        self.open_lists = [*self.open_lists[1 - MAX_LIST_DEPTH :], _OpenList(lead_in, unit, index)]
        return self.open_lists[-1]

    def _opens_list(self, index: int) -> bool:
        """Return whether the unit at `index` is the first item of a list that its predecessor introduces."""
        introduction, item = self.units[index - 1], self.units[index]
        if not (introduction.last_body and item.first_body) or (
            item.depth < introduction.depth and (item.label or introduction.lead_in)
        ):
            return False
        if number := item.number:
            if number.word or not number.is_first or self._begins_numbering(index):
                return False
            if number.prefix and introduction.number and number.prefix != introduction.number.token:
                return False
        elif (
            item.depth == introduction.depth
            and introduction.label
            and item.label
            and item.label.is_successor_of(introduction.label)
        ):
            return False

        is_marked = bool(item.label) or item.depth > introduction.depth or item.indent > introduction.indent
        is_title = (
            introduction.is_one_sentence
            and not introduction.lead_in
            and is_title_text(introduction.last_body, self.lexicon)
        )
        is_fragment = self._starts_fragment(item.first_body) or is_unfinished(item.last_body, self.lexicon)
        if get_final_punctuation(introduction.last_body) in (":", "："):
            return is_fragment or not is_title or (is_marked and not number)
        if is_title:
            return False
        if get_final_punctuation(introduction.last_body) in _STOPS:
            announces = not self.lexicon.announcers.isdisjoint(split_words(introduction.last_body.lower()))
            return is_marked and (self._starts_fragment(item.first_body) or announces)
        is_truncated = is_statement(introduction.last_body, self.lexicon) and not is_statement(
            item.first_body, self.lexicon
        )
        if is_marked:
            return is_fragment or is_truncated or item.is_inline
        # A `lead` that ends in ";" includes the first item: "We are not liable for delay;".
        may_lead = get_final_punctuation(introduction.last_body) != ";" or (
            is_truncated and starts_lowercase(item.first_body) and introduction.last_body[0].isupper()
        )
        return may_lead and not introduction.lead_in and get_final_punctuation(item.last_body) == ";"

    def _begins_numbering(self, index: int) -> bool:
        """Whether a `1.` after "It is agreed as follows:" is the contract's own first clause."""
        introduction, unit = self.units[index - 1], self.units[index]
        number = unit.number
        if not number or number.form in ("enclosed", "closed") or number.token.islower():
            return False
        if introduction.labels or unit.is_inline or self._starts_fragment(unit.first_body):
            return False
        next_unit = self.units[index + 1] if index + 1 < len(self.units) else None
        following = next_unit.number if next_unit else None
        if following and following.prefix == number.token:
            return True
        has_body = not unit.is_one_sentence or bool(
            next_unit and not (following and following.is_successor_of(number))
        )
        if has_body and is_title_text(unit.first_body, self.lexicon):
            return True
        last_words = split_words(introduction.last_body.lower())[-5:]
        return (
            self.clause_number is None
            and is_statement(unit.first_body, self.lexicon)
            and not self.lexicon.announcers.isdisjoint(last_words)
            and not self.lexicon.contracts.isdisjoint(last_words)
        )

    def _continues_list(self, open_list: _OpenList, index: int) -> bool:
        """Return whether the unit at `index` is the next item of `open_list`."""
        unit, previous, last = self.units[index], self.units[index - 1], self.units[open_list.last_index]
        is_adjacent = self.open_lists[-1].last_index == index - 1
        if unit.depth != last.depth or bool(unit.label) != bool(last.label):
            return False
        if unit.number:
            if (
                not last.number
                or not unit.number.has_style_of(last.number)
                or self._is_next_clause(open_list, unit)
            ):
                return False
            return unit.number.is_successor_of(last.number) or (
                is_adjacent and _is_misnumbered(last.number, unit.number)
            )
        if unit.label or unit.depth or (open_list.first_item.indent > open_list.lead_in.indent):
            is_same_style = (
                unit.label.is_successor_of(last.label)
                if unit.label and last.label
                else unit.indent == last.indent
            )
            # An item's later paragraphs stand between the items; so do its sentences, if each has a line.
            is_gap = self.lines or (
                previous.block.kind == "paragraph" and previous.block.depth >= last.depth > 0
            )
            return is_same_style and (
                is_adjacent or (is_gap and get_final_punctuation(previous.last_body) != ":")
            )
        return last is previous and self._is_unmarked_item(unit, last, open_list.first_item)

    def _is_next_clause(self, open_list: _OpenList, unit: Unit) -> bool:
        """`3.` may follow both item `2.` and clause `2.`. If the list is complete, it is a clause."""
        last = self.units[open_list.last_index]
        if not (self.clause_number and unit.number and unit.number.is_successor_of(self.clause_number)):
            return False
        if (
            unit.depth > open_list.lead_in.depth
            or self._starts_fragment(unit.first_body)
            or is_unfinished(last.last_body, self.lexicon)
        ):
            return False
        return self._starts_fragment(last.first_body) or any(
            predicate(unit.first_body, self.lexicon) and not predicate(last.first_body, self.lexicon)
            for predicate in (is_title_text, is_statement)
        )

    def _is_unmarked_item(self, unit: Unit, last: Unit, first: Unit) -> bool:
        """Return whether `unit` continues a list that has no labels or bullets."""
        lexicon = self.lexicon
        if get_final_punctuation(last.last_body) == ":":
            return False
        if is_unfinished(last.last_body, lexicon) or self._starts_fragment(unit.first_body):
            return True
        if (
            is_unfinished(first.last_body, lexicon)
            or self._starts_fragment(first.first_body)
            or get_final_punctuation(unit.last_body) == ":"
        ):
            return False
        if is_unfinished(unit.last_body, lexicon):
            return True
        if get_final_punctuation(first.first_body) not in _STOPS:
            is_closed = get_final_punctuation(unit.first_body) in _STOPS or is_statement(
                unit.first_body, lexicon
            )
            return not is_closed or (
                is_phrase(unit.first_body, lexicon) and len(unit.first_body) < 2 * len(last.first_body)
            )
        if get_final_punctuation(unit.first_body) not in _STOPS or not unit.is_one_sentence:
            return False
        return _is_parallel(first.first_body, unit.first_body, lexicon)


def _is_parallel(first_item: str, text: str, lexicon: StructureLexicon) -> bool:
    """Whether both lack a subject, lack a finite verb, or start with the same three words."""
    pair = (first_item, text)
    return (
        all(is_phrase(item, lexicon) for item in pair)
        or (bool(lexicon.verbs) and all(_is_noun_phrase(item, lexicon) for item in pair))
        or split_words(first_item[:80].lower())[:3] == split_words(text[:80].lower())[:3]
    )


def _is_noun_phrase(text: str, lexicon: StructureLexicon) -> bool:
    """A long text probably has a verb that `lexicon` does not list."""
    return len(text.split()) <= _MAX_PHRASE_WORDS and not is_statement(text, lexicon)


def _is_below(unit: Unit, item: Unit, is_adjacent: bool) -> bool:
    """Return whether `unit` begins a sub-list of `item`, which ends without a colon."""
    if item.depth:
        return unit.depth > item.depth
    if not (is_adjacent and item.number and unit.label):
        return False
    return not unit.number or (unit.number.is_first and unit.number.token.islower())


def _is_misnumbered(previous: Label, label: Label) -> bool:
    """Return whether `label` repeats `previous` or skips one ordinal."""
    previous_ordinals = previous.ordinals
    steps = (
        ordinal - previous_ordinals[family]
        for family, ordinal in label.ordinals.items()
        if family in previous_ordinals
    )
    return label.prefix == previous.prefix and any(step in (0, 2) for step in steps)
