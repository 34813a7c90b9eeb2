"""Segment printed lines into one line per location, label and quoted paragraph."""

import re
from collections.abc import Iterator
from itertools import groupby

from smallprint.corrigenda.parsing.lines import ITEM_MARKER, SourceLine
from smallprint.corrigenda.quotation_marks import CLOSERS, CLOSING, OPENING, find_quotation_end
from smallprint.lang.corrigenda import CorrigendumGrammar, compile_word_pattern
from smallprint.readers.text_wrapping import unwrap_lines
from smallprint.text.normalization import normalize_line

_LEADING_FRAGMENT = re.compile(
    rf"{OPENING}|{OPENING}? ?(?:{ITEM_MARKER}|\d{{1,3}}(?:\.\d{{1,3}})+\.?|\(?\d{{1,3}}[a-z][.)]|\(\*+\d*\))"
)
_TRAILING_FRAGMENT = re.compile(rf"(?!.*\.\.)(?:{CLOSING}|[ ,.;:]){{1,5}}")
_PARENTHETICAL = re.compile(r"[,.]? \([^()]{5,200}\)[,.;]?")
_HORIZONTAL_RULE = re.compile(r"[_─—-]{3,}")
_LABEL_CONTEXT_LENGTH = 8
_QUOTATION_END = re.compile(rf"(?:{CLOSING} ?[,.;]|[.;:…\]] ?{CLOSING})$")


def segment_lines(lines: list[SourceLine], grammar: CorrigendumGrammar) -> list[SourceLine]:
    lines = _join_fragments(
        [part for index in range(len(lines)) for part in _split_formex_label(lines, index, grammar)]
    )
    splitter = _LineSplitter(grammar, _detect_outer_mark(lines, grammar))
    return _join_fragments(
        [part for line in lines for part in splitter.split_line(line) if part.text or part.role]
    )


def _split_formex_label(
    lines: list[SourceLine], index: int, grammar: CorrigendumGrammar
) -> Iterator[SourceLine]:
    """Split off the label or lead-in that Formex keeps with the quotation at `index`, or supply an omitted
    one.
    """
    text, mark = lines[index]
    if mark not in ("old", "new"):
        yield lines[index]
        return
    label = grammar.phrases[mark]
    if match := compile_word_pattern(rf"(?:{label})(?:\s?:|(?=\s?{OPENING})|\s(?<! ))").match(text):
        yield SourceLine(match[0].strip(), "for" if mark == "old" else "read")
    elif match := re.match(rf"(?!{OPENING}).*:\s(?={OPENING})", text[:500]):
        yield SourceLine(match[0].strip())
    else:
        neighbour_marks = (
            line.role
            for line in (
                lines[index + 1 : index + 20] if mark == "old" else lines[max(index - 20, 0) : index][::-1]
            )
        )
        if next((other for other in neighbour_marks if other != "note"), None) == (
            "new" if mark == "old" else "old"
        ):
            yield SourceLine("", "for" if mark == "old" else "read")
    yield SourceLine(text[match.end() if match else 0 :].strip(), mark)


def _join_fragments(lines: list[SourceLine]) -> list[SourceLine]:
    """Join each isolated number, quotation mark or comma to its text."""
    rows: list[tuple[list[str], SourceLine]] = []
    follows_leading_fragment = False
    for line in lines:
        is_plain = not line.role and bool(rows) and rows[-1][1].role in (None, "instruction", "note")
        if _HORIZONTAL_RULE.fullmatch(line.text) and not line.role:
            continue
        if (
            is_plain
            and _TRAILING_FRAGMENT.fullmatch(line.text)
            and not (line.text in "\"'" and rows[-1][0][-1].endswith(":"))
        ):
            rows[-1][0].append(line.text)
        elif is_plain and follows_leading_fragment:
            rows[-1][0].append(" " + line.text)
        else:
            rows.append(([line.text], line))
        follows_leading_fragment = len(rows[-1][0]) <= 2 and bool(
            _LEADING_FRAGMENT.fullmatch("".join(rows[-1][0]))
        )
    return [line._replace(text="".join(parts)) for parts, line in rows]


def _detect_outer_mark(lines: list[SourceLine], grammar: CorrigendumGrammar) -> str:
    """Return the pattern of the mark that opens top-level quotations. Nested quotations use another."""
    first_quotation = compile_word_pattern(rf"(?:{grammar.phrases['old']}) ?:?\s?({OPENING})")
    match = first_quotation.search("\n".join(line.text for line in lines if line.role != "verbatim"))
    return f"[{match[1]}{grammar.writing['marks'][0]}]" if match else OPENING


class _LineSplitter:
    def __init__(self, grammar: CorrigendumGrammar, outer_mark: str) -> None:
        phrases = grammar.phrases
        closers = "".join(CLOSERS.get(mark, "") for mark in outer_mark)
        self._outer_mark = re.compile(outer_mark)
        self._nested_mark = re.compile(rf"(?!{outer_mark}){OPENING}")
        self._closing_mark = re.compile(rf"[{closers}][ ,.;]*$")
        self._instruction_boundary = re.compile(
            rf"[{closers}][,.;]? ?(?=(?:{ITEM_MARKER} )?(?=[A-ZÀ])(?i:{phrases['opening']}))"
        )
        self._labels = compile_word_pattern(
            rf"(?:(?P<old>{phrases['old']})|{phrases['new']})(?P<colon> ?:)? ?"
        )
        self._read_label = compile_word_pattern(rf"[ ,;]*(?:{phrases['new']})")
        self._expects_read_label = False

    def split_line(self, line: SourceLine) -> Iterator[SourceLine]:
        if line.role not in (None, "instruction"):
            yield line
            return
        mark, start = line.role, 0
        for end in (
            *(match.end() for match in self._instruction_boundary.finditer(line.text)),
            len(line.text),
        ):
            for part in self._split_at_labels(line.text[start:end].strip()):
                yield part._replace(role=part.role or (mark if part.text else None))
                mark = None
            start = end

    def _split_at_labels(self, text: str) -> Iterator[SourceLine]:
        start = 0
        for label in self._labels.finditer(text):
            if self._is_label(label, text, start):
                before = text[start : label.start()].strip()
                # "‘…’; in paragraph 2: for:"
                end = (
                    find_quotation_end(before, 0) if label["old"] and self._outer_mark.match(before) else None
                )
                for part in (before[:end], before[end:].lstrip(" ,;.")) if end else (before,):
                    yield SourceLine(part if part.strip(",;.") else "")
                yield SourceLine(label[0].strip(), "for" if label["old"] else "read")
                self._expects_read_label = bool(label["old"])
                start = label.end()
        rest = text[start:].strip()
        end = find_quotation_end(rest, 0) if self._outer_mark.match(rest) else None
        if (
            end
            and rest[end - 2] != "s"
            and start
            and not self._expects_read_label
            and _PARENTHETICAL.fullmatch(rest, end)
        ):
            yield SourceLine(rest[:end])
            rest = rest[end:].lstrip(" ,.")
        yield SourceLine(rest)

    def _is_label(self, label: re.Match[str], text: str, start: int) -> bool:
        before = text[max(start, label.start() - _LABEL_CONTEXT_LENGTH) : label.start()]
        opens_quotation = bool(self._outer_mark.match(text, label.end()))
        ends_line = label.end() == len(text)
        if label.start() < _LABEL_CONTEXT_LENGTH and not before.strip(" ,;.") and not start:
            return (
                ends_line
                or opens_quotation
                or (bool(label["colon"]) and not self._nested_mark.match(text, label.end()))
            )
        is_quoted = bool(self._outer_mark.match(text, start))
        follows_quotation = bool(self._closing_mark.search(before))
        if not label["old"]:
            is_delimited = follows_quotation or (bool(label["colon"]) and (opens_quotation or not is_quoted))
            return (
                self._expects_read_label
                and is_delimited
                and (opens_quotation or ends_line or bool(label["colon"]))
            )
        if label["colon"]:
            return (opens_quotation and not self._expects_read_label) or (
                before.endswith(": ") and not is_quoted
            )
        end = find_quotation_end(text, label.end()) if opens_quotation else None
        return bool(end and self._read_label.match(text, end)) and (follows_quotation or not is_quoted)


def unwrap_paragraphs(lines: list[SourceLine], grammar: CorrigendumGrammar) -> list[SourceLine]:
    """Join hard-wrapped `lines` into paragraphs."""
    result: list[SourceLine] = []
    for mark, group in groupby(lines, lambda line: line.role):
        if mark:
            result += group
        else:
            result += [
                SourceLine(normalize_line(text))
                for text in unwrap_lines(_insert_paragraph_breaks([line.text for line in group], grammar))
            ]
    return result


def _insert_paragraph_breaks(lines: list[str], grammar: CorrigendumGrammar) -> list[str]:
    """Insert a blank line wherever the wording shows a paragraph break, even after a full line."""
    phrases = grammar.phrases
    label = rf"(?:{phrases['old']}|{phrases['new']})(?: ?:| (?={OPENING}))"
    label_start = compile_word_pattern(rf"{label}|\( ?\W?(?:{phrases['journal']})")
    instruction_start = compile_word_pattern(rf"(?:{ITEM_MARKER} )?(?:{phrases['opening']})")
    result = []
    previous_text = ""
    in_title = False
    for line in lines:
        text = normalize_line(line)
        # A title has no final punctuation, so only the next line shows where it ends.
        is_location = instruction_start.match(text) or (
            text.endswith((":", ".")) and grammar.provision_reference.match(text)
        )
        ends_title = in_title and is_location and not text[0].islower()
        is_start = (
            instruction_start.match(text)
            and not text[0].islower()
            and previous_text.endswith((".", ":", ";", ")"))
        )
        is_item = _QUOTATION_END.search(previous_text[-4:]) and (
            re.match(rf"{ITEM_MARKER}(?: |$)", text) or text.endswith(":") or text[:1].isupper()
        )
        is_label = label_start.match(text) and (
            text[0] == "(" or ":" in text[:25] or not previous_text[-1:].isalpha()
        )
        if previous_text and (is_start or is_item or is_label or ends_title):
            result.append("")
        if not text or ends_title or grammar.compile_phrase("journal").search(text):
            in_title = False
        elif grammar.compile_phrase("title").match(text):
            in_title = True
        result.append(line)
        previous_text = text
    return result
