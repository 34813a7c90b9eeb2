"""Group lines into passages: the corrigendum's own words, and the quotation that they introduce."""

import re
from collections import defaultdict, deque
from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import count
from typing import Literal

from smallprint.corrigenda.parsing.lines import ITEM_MARKER, SourceLine
from smallprint.corrigenda.parsing.prose import names_whole_act, parse_heading
from smallprint.corrigenda.parsing.quotations import (
    ELLIPSIS,
    MaskedSentence,
    Quotation,
    count_quotation_lines,
    find_verbs,
    parse_quotation,
    strip_annex_marks,
    strip_stray_closer,
)
from smallprint.corrigenda.quotation_marks import CLOSING, OPENING
from smallprint.lang.corrigenda import CorrigendumGrammar, compile_word_pattern

_ITEM_PREFIX = re.compile(rf"({ITEM_MARKER})(?: |$)")
_OPENING_MARK = re.compile(OPENING)
_CLOSING_MARK = re.compile(rf"{CLOSING}[ ,.;]*$")
_PAGE_THEN_PROVISION = re.compile(r"[A-ZÀ]\D{3,20}\d+[,:] ")
_COMPLETE_QUOTATION_ROLES = ("old", "new", "verbatim")
_MAX_INSTRUCTION_LENGTH = 3000
_FOOTNOTE_LABEL = r"\( ?(\*{1,4}\d{0,3}|\d{1,3}) ?\)"
_FOOTNOTE_BODY = re.compile(_FOOTNOTE_LABEL + " ?(?=.)")
_POINT_LABEL = re.compile(r"\W?\((\d{1,3})\)")
_FOOTNOTE_CALL = re.compile(rf"(?<=[^\s‘«„])\s{_FOOTNOTE_LABEL}|(?<=[^\W\d]{{2}}){_FOOTNOTE_LABEL}")


@dataclass(frozen=True, slots=True)
class Passage:
    words: str
    quotation: Quotation | None = None
    label: Literal["for", "read"] | None = None
    item: str = ""
    """Its number or dash."""

    @property
    def source_text(self) -> str:
        return " ".join(
            filter(None, (self.item, self.words, self.quotation.source_text if self.quotation else ""))
        )


class PassageReader:
    def __init__(self, lines: list[SourceLine], grammar: CorrigendumGrammar) -> None:
        self._stack = lines[::-1]
        self._grammar = grammar
        self._footnotes = _FootnoteQueue(lines, grammar)
        self._cites_pages = False

    def __iter__(self) -> Iterator[Passage]:
        while self._stack:
            line = self._peek_line(0)
            if line.role == "note":
                self._stack.pop()
            elif self._is_quotation(0):
                yield Passage("", self._read_quotation())
            elif line.role == "for" or line.role == "read":
                self._stack.pop()
                is_empty = not self._stack or self._peek_line(0).role in ("for", "read", "instruction")
                yield Passage(line.text, None if is_empty else self._read_quotation(line.role), line.role)
            else:
                yield self._read_instruction()

    def _peek_line(self, offset: int) -> SourceLine:
        return self._stack[-1 - offset] if offset < len(self._stack) else SourceLine("", "instruction")

    def _read_instruction(self) -> Passage:
        item, words = _split_item_marker(self._stack.pop().text)
        if colon := MaskedSentence.find_lead_in_end(words):
            self._stack.append(SourceLine(words[colon:].strip()))
            words = words[:colon]
        self._cites_pages |= bool(self._grammar.compile_phrase("opening").match(words))
        if self._is_quotation(0) and (not words.endswith(".") or self._peek_line(0).role):
            return Passage(words, self._read_quotation(is_whole_act=self._replaces_act(words)), item=item)
        if (
            self._announces_text(words)
            and not self._peek_line(0).role
            and not self._is_instruction(0, strict=False)
        ):
            return Passage(words, self._read_quotation(is_whole_act=self._replaces_act(words)), item=item)
        return Passage(words, item=item)

    def _find_actions(self, text: str) -> list[str]:
        masked = MaskedSentence.from_text(text).masked if len(text) <= _MAX_INSTRUCTION_LENGTH else ""
        return [verb.action for verb in find_verbs(masked, self._grammar)]

    def _announces_text(self, words: str) -> bool:
        return words.endswith(":") and self._find_actions(words)[-1:] in (
            ["substitution"],
            ["insertion"],
            ["repeal"],
        )

    def _replaces_act(self, words: str) -> bool:
        return self._find_actions(words) == ["substitution"] and names_whole_act(words, self._grammar)

    def _is_quotation(self, offset: int) -> bool:
        text, role = self._peek_line(offset)
        if role in _COMPLETE_QUOTATION_ROLES:
            return True
        # "‘May’ is replaced by ‘shall’" is an instruction.
        is_prose = (
            len(text) <= _MAX_INSTRUCTION_LENGTH
            and MaskedSentence.from_text(text).masked.startswith("«0» ")
            and self._find_actions(text)
        )
        return role in (None, "instruction") and bool(_OPENING_MARK.match(text)) and not is_prose

    def _is_instruction(self, offset: int, *, strict: bool = True) -> bool:
        """Whether an instruction starts at `offset`. `strict` demands enough evidence to end an open
        quotation.
        """
        text, role = self._peek_line(offset)
        if role or len(text) > _MAX_INSTRUCTION_LENGTH or _OPENING_MARK.match(text):
            return role not in (None, "note")
        item, words = _split_item_marker(text)
        has_opening = bool(self._grammar.compile_phrase("opening").match(words))
        if self._peek_line(offset + 1).role == "for":
            return has_opening or not _CLOSING_MARK.search(text[-8:])
        if has_opening and _PAGE_THEN_PROVISION.match(words):
            return True
        if (strict and not has_opening) or not ((verbs := self._find_actions(words)) or words.endswith(":")):
            return False
        target = parse_heading(words, self._grammar)[1]
        is_plain = bool(target.places or target.everywhere) and not target.unread
        is_command = bool(verbs and (item or target.places or MaskedSentence.from_text(words).quotations))
        return bool(target.pages) or is_plain or (is_command and not strict)

    def _read_quotation(self, label: str | None = None, *, is_whole_act: bool = False) -> Quotation:
        first = self._peek_line(0)
        line_count = (
            1 if first.role in _COMPLETE_QUOTATION_ROLES else self._count_quotation_lines(label, is_whole_act)
        )
        lines = [self._stack.pop() for _ in range(line_count)]
        if first.role == "verbatim":
            return Quotation(first.text, f"‘{first.text}’")
        # A footnote may be all that is quoted.
        texts = [line.text for index, line in enumerate(lines) if line.role != "note" or not index]
        quotation = parse_quotation("\n".join(texts))
        if is_whole_act:
            text = strip_annex_marks(quotation.text, self._grammar.kinds["annex"][1])
            quotation = replace(quotation, text=text)
        notes = tuple(map(strip_stray_closer, self._footnotes.pop_bodies(quotation.text)))
        return replace(quotation, notes=notes, is_open=quotation.is_open and not notes)

    def _count_quotation_lines(self, label: str | None, is_whole_act: bool) -> int:
        if is_whole_act:
            return next(index for index in count(1) if self._peek_line(index).role == "instruction")
        is_quoted = bool(_OPENING_MARK.match(self._peek_line(0).text))
        if label == "for":
            line_count = sum(1 for _ in self._iter_region(0, is_quoted))
            if self._peek_line(line_count).role == "read":
                return line_count
        if closed_count := self._count_closed_lines():
            return closed_count
        # Without a closing mark, the next instruction ends the quotation.
        line_count = 0
        for line in self._iter_region(0, is_quoted):
            line_count += 1
            is_likely = _CLOSING_MARK.search(line.text[-8:]) or not self._cites_pages
            if (
                is_likely
                and not self._peek_line(line_count).role
                and self._is_instruction(line_count, strict=False)
            ):
                break
        return line_count

    def _count_closed_lines(self) -> int:
        """Return the line count of the consecutive closed quotations at the current position."""
        start = end = 0
        while _OPENING_MARK.match(self._peek_line(start).text) and (
            line_count := count_quotation_lines(self._iter_region(start, True))
        ):
            end = start + line_count
            start = end + bool(ELLIPSIS.fullmatch(self._peek_line(end).text))
            if self._peek_line(start).role or not self._is_quotation(start):
                break
        return end

    def _iter_region(self, offset: int, is_quoted: bool) -> Iterator[SourceLine]:
        """Yield the lines from `offset` up to the next definite instruction or label."""
        yield self._peek_line(offset)
        while not self._is_instruction(offset := offset + 1) or (is_quoted and self._is_stray_label(offset)):
            yield self._peek_line(offset)

    def _is_stray_label(self, offset: int) -> bool:
        """A quoted sentence may have "for:" on a line of its own."""
        label_offset = offset if self._peek_line(offset).role else offset + 1
        after = self._peek_line(label_offset + 1)
        if self._peek_line(label_offset).role != "for" or after.role or _OPENING_MARK.match(after.text):
            return False
        has_opening = self._grammar.compile_phrase("opening").match(
            _split_item_marker(self._peek_line(offset).text)[1]
        )
        return not has_opening and not _CLOSING_MARK.search(self._peek_line(offset - 1).text[-8:])


def _split_item_marker(text: str) -> tuple[str, str]:
    item = _ITEM_PREFIX.match(text)
    return (item[1], text[item.end() :]) if item and item[1] not in ("p.", "S.", "s.") else ("", text)


def mark_footnotes(lines: list[SourceLine], grammar: CorrigendumGrammar) -> list[SourceLine]:
    """Mark the footnote bodies that the format does not identify.

    A body has been called, and is starred, cites the Official Journal, or is among the final lines.
    """
    journal_citation = compile_word_pattern(rf"{grammar.phrases['journal_short']} (?:[LC]|No|\d)")
    tail_start = len(lines)
    if not any(line.role == "note" for line in lines):
        while (
            tail_start and not lines[tail_start - 1].role and _FOOTNOTE_BODY.match(lines[tail_start - 1].text)
        ):
            tail_start -= 1
    called_labels: set[str] = set()
    marked = []
    next_point = None
    is_numbered = bool(lines and _FOOTNOTE_BODY.match(lines[0].text))  # Its instructions look like footnotes.
    for index, line in enumerate(lines):
        body = None if line.role else _FOOTNOTE_BODY.match(line.text)
        if body and body[1] in called_labels and lines[index - 1].role not in ("for", "read"):
            is_item = body[1] == next_point or grammar.compile_phrase("opening").match(line.text, body.end())
            is_item = is_item or (
                is_numbered and find_verbs(MaskedSentence.from_text(line.text[:500]).masked, grammar)
            )
            if (
                "*" in body[1]
                or journal_citation.match(line.text, body.end())
                or (index >= tail_start and not is_item)
            ):
                line = SourceLine(line.text, "note")
        if line.role != "note":
            point = _POINT_LABEL.match(line.text)
            next_point = str(int(point[1]) + 1) if point else None
        called_labels.update(_find_footnote_calls(line.text, grammar))
        marked.append(line)
    return marked


def _find_footnote_calls(text: str, grammar: CorrigendumGrammar) -> list[str]:
    """Return the labels of the footnotes that `text` calls. "Points (1) and (2)" calls none."""
    words = [*(grammar.kinds[kind][1] for kind in ("point", "paragraph", "recital")), grammar.links["and"]]
    citation_prefix = compile_word_pattern(rf"(?:{'|'.join(words)}|{grammar.links['to']}|\w\),?)$")
    matches = _FOOTNOTE_CALL.finditer(text)
    return [
        call[1] or call[2]
        for call in matches
        if not citation_prefix.search(text, max(call.start() - 20, 0), call.start())
    ]


class _FootnoteQueue:
    """Returns each body once, because the old and new text often call footnotes with the same label."""

    def __init__(self, lines: list[SourceLine], grammar: CorrigendumGrammar) -> None:
        self._grammar = grammar
        self._bodies: dict[str, deque[str]] = defaultdict(deque)
        for line in lines:
            if line.role == "note" and (body := _FOOTNOTE_BODY.match(line.text)):
                self._bodies[body[1]].append(line.text)

    def pop_bodies(self, text: str) -> list[str]:
        labels = dict.fromkeys(_find_footnote_calls(text, self._grammar)) if self._bodies else {}
        return [self._bodies[label].popleft() for label in labels if self._bodies[label]]
