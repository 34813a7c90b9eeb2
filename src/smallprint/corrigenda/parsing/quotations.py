"""Find the extent and text of quotations, and mask them in an instruction."""

import re
from collections.abc import Iterable
from dataclasses import dataclass
from typing import NamedTuple, cast

from smallprint.corrigenda.parsing.lines import SourceLine
from smallprint.corrigenda.quotation_marks import (
    CLOSERS,
    CLOSING,
    OPENING,
    find_quotation_end,
    iter_quotation_marks,
    iter_quotation_spans,
)
from smallprint.corrigenda.results import Action
from smallprint.lang.corrigenda import CorrigendumGrammar, compile_word_pattern

ELLIPSIS = re.compile(r"[\[(]?(?:…|\.\.\.)[\])]?")
"""The ellipsis between two quotations."""

_QUOTATION_SUFFIX = r"[ ,.;:]{0,4}(?:\b(?:and|et|und|oraz|e|y))?$"
_CLOSER_WINDOW_SIZE = 12
# These two keep the time linear where marks are missing.
_MAX_DEPTH = 20
_MAX_LOOKAHEAD_LINES = 100
_MASK = re.compile(r"«(\d+)»")


@dataclass(frozen=True, slots=True)
class Quotation:
    text: str
    source_text: str
    notes: tuple[str, ...] = ()
    is_open: bool = False
    """Its closing mark was not found."""


def count_quotation_lines(lines: Iterable[SourceLine]) -> int | None:
    """Return the line count of the quotation that opens `lines`, or None if it is unclosed."""
    opener, candidate_count = "", None
    # The mark in "States’ laws" may close a quotation or not, so the depth is a range.
    min_depth = max_depth = 0
    for count, (text, role) in enumerate(lines, 1):
        if min_depth > _MAX_DEPTH or (
            candidate_count and (role == "note" or count > candidate_count + _MAX_LOOKAHEAD_LINES)
        ):
            break
        marks = [] if opener else [(0, 1)]
        opener = opener or text[0]
        marks += [
            (offset, delta) for offset, delta in iter_quotation_marks(text, opener) if offset or count > 1
        ]
        for offset, delta in marks:
            min_depth = max(min_depth + delta, 0)
            is_ambiguous = (
                delta < 0
                and text[offset] in "’'"
                and text[offset - 1] in "sS"
                and not _ends_line(text, offset, strict=True)
            )
            max_depth = max(max_depth + (0 if is_ambiguous else delta), 0 if _ends_line(text, offset) else 1)
        if marks and marks[-1][1] < 0 and _ends_line(text, marks[-1][0]):
            if not max_depth:
                return count
            if not min_depth and not candidate_count:
                candidate_count = count
    return candidate_count


def _ends_line(text: str, offset: int, *, strict: bool = False) -> bool:
    return bool(re.compile(_QUOTATION_SUFFIX).match(text, offset + 1)) and not (
        strict and offset + 1 == len(text)
    )


def parse_quotation(source_text: str) -> Quotation:
    """Strip the outer quotation marks of `source_text`, and the punctuation that follows them."""
    if len(parts := _split_quotations(source_text.split("\n"))) > 1:
        return Quotation("\n".join(_parse_single_quotation(part).text for part in parts), source_text)
    return _parse_single_quotation(source_text)


def _split_quotations(lines: list[str]) -> list[str]:
    """Split `lines` into consecutive quotations. Return [] if they contain anything else."""
    parts, start = [], 0
    while start < len(lines):
        rest = (SourceLine(lines[index]) for index in range(start, len(lines)))
        if not (
            count := count_quotation_lines(rest)
            if re.match(OPENING, lines[start])
            else bool(ELLIPSIS.fullmatch(lines[start]))
        ):
            return []
        parts.append("\n".join(lines[start : start + count]))
        start += count
    return parts


def _parse_single_quotation(source_text: str) -> Quotation:
    opener = source_text[0] if re.match(OPENING, source_text) else ""
    end = _find_closer(source_text, opener)
    if not opener:
        # Its opening mark may have been lost.
        is_stray = end is not None and not re.search("[‘«„“]", source_text) and source_text[end] in "’»"
        return Quotation(
            source_text[:end].strip() if is_stray else source_text.removesuffix(","), source_text
        )
    first = find_quotation_end(source_text, 0)
    if (
        end is None
        and first
        and opener != "'"
        and source_text[first - 2] != "s"
        and not re.search(r"\(\S+\)", source_text)
    ):
        return Quotation(source_text, source_text)  # ‘Waste’ means…: the marks are part of the text.
    return Quotation(source_text[1:end].strip(), source_text, is_open=end is None)


def strip_annex_marks(act: str, annex_pattern: str) -> str:
    """Strip the quotation marks around the annexes of a republished, otherwise unquoted `act`.

    Each annex has an opening mark, and only the last a closing one. An amending act quotes annexes too, but
    after a colon or under the heading of an annex of its own.
    """
    heading = rf"(?:{annex_pattern})(?: \S{{1,8}})?$"
    first = re.search(rf"(?im)(.)\n({OPENING})? ?{heading}", act)
    if not first or first[1] == ":" or not first[2] or (end := _find_closer(act, first[2])) is None:
        return act
    return re.sub(rf"(?im)(?<!:)\n{first[2]} ?(?={heading})", "\n", act[:end]).strip()


def strip_stray_closer(note: str) -> str:
    """Return the footnote body `note` without an unmatched closing mark."""
    end = _find_closer(note, "")
    opener = next((mark for mark in "‘«“\"'" if end is not None and note[end] in CLOSERS[mark]), None)
    return (
        note[:end].strip()
        if opener and sum(delta for _, delta in iter_quotation_marks(note, opener)) < 0
        else note
    )


def _find_closer(text: str, opener: str) -> int | None:
    closing = f"[{CLOSERS[opener]}]" if opener else CLOSING
    match = re.compile(closing + _QUOTATION_SUFFIX).search(
        text, max(len(text) - _CLOSER_WINDOW_SIZE, len(opener))
    )
    return match.start() if match else None


class Verb(NamedTuple):
    start: int
    end: int
    action: Action


@dataclass(frozen=True, slots=True)
class MaskedSentence:
    """An instruction with its quotations masked, so that only its own words are searched."""

    masked: str = ""
    """The text with «0», «1»… in place of the quotations."""
    quotations: tuple[Quotation, ...] = ()

    @classmethod
    def from_text(cls, words: str) -> MaskedSentence:
        return cls().append_text(words)

    @staticmethod
    def find_lead_in_end(words: str) -> int | None:
        """Return the end offset of the words that introduce a quotation on the same line, if any."""
        colon = re.search(rf":(?= ?{OPENING})", words)
        if colon and not any(
            start < colon.start() < end for start, end in iter_quotation_spans(words[: colon.end() + 2000])
        ):
            span = next(iter_quotation_spans(words[colon.end() :]), None)
            # If the sentence continues after the quotation, the quotation is inline.
            is_continued = (
                span
                and not words[colon.end() :][: span[0]].strip()
                and words[colon.end() + span[1] :].strip(" ,.;")
            )
            return None if is_continued else colon.end()
        return None

    def append_text(self, words: str, final_quotation: Quotation | None = None) -> MaskedSentence:
        all_quotations, parts, offset = list(self.quotations), [self.masked, " "], 0
        for start, end in iter_quotation_spans(words):
            parts += [words[offset:start].replace("«", "‹"), f"«{len(all_quotations)}»"]
            all_quotations.append(Quotation(words[start + 1 : end - 1].strip(), words[start:end]))
            offset = end
        parts.append(words[offset:].replace("«", "‹"))
        if final_quotation:
            parts.append(f" «{len(all_quotations)}»")
            all_quotations.append(
                Quotation(
                    final_quotation.text,
                    f"‘{final_quotation.text}’"
                    if len(final_quotation.source_text) == len(final_quotation.text)
                    else final_quotation.source_text.rstrip(" ,.;"),
                    final_quotation.notes,
                )
            )
        return MaskedSentence("".join(parts).strip(), tuple(all_quotations))

    def unmask_text(self, part: str) -> str:
        """Return `part` of `masked` with its quotations restored."""
        return " ".join(
            _MASK.sub(lambda mask: self.quotations[int(mask[1])].source_text, part).replace("‹", "«").split()
        )


def find_verbs(masked: str, grammar: CorrigendumGrammar) -> list[Verb]:
    """Return the verbs in `masked` from left to right. Of two that overlap, the first or longer one wins."""
    candidates = [
        Verb(match.start(), match.end(), cast(Action, action))
        for action, pattern in grammar.verbs.items()
        for match in compile_word_pattern(pattern).finditer(masked)
    ]
    verbs: list[Verb] = []
    for verb in sorted(candidates, key=lambda verb: (verb.start, -verb.end)):
        if not verbs or verb.start >= verbs[-1].end:
            verbs.append(verb)
    return verbs
