"""Lines -> paragraphs: distinguishes hard-wrap line breaks from intentional ones."""

import re
from collections.abc import Sequence
from itertools import pairwise
from statistics import median

from smallprint.segmentation.labels import Label, parse_label_at
from smallprint.text.numerals import format_roman

_TERMINAL_PUNCTUATION = re.compile(r"""[.!?:;…。][)\]"'”“’»«\s]{0,3}$""")
_NEXT_ROMAN = {format_roman(number): format_roman(number + 1) for number in range(1, 15)}
# After these, a line-end hyphen stands for an omitted word: "Waren- und Dienstleistungen".
_CONJUNCTIONS = frozenset(
    {"and", "or", "und", "oder", "bzw", "sowie", "en", "of", "och", "og", "eller", "ja"}
)
_LIST_CONNECTOR = re.compile(r"(?:,|[,;] (?:\w{1,5}|and/or|und/oder|et/ou))$")
_MIN_WRAP_WIDTH = 20
_MAX_WRAP_WIDTH = 130


def unwrap_lines(lines: Sequence[str]) -> list[str]:
    """Return the paragraphs in `lines`, which must keep their indentation and have no trailing space."""
    lines = _remove_double_spacing(lines)
    width = _estimate_wrap_width(lines)
    paragraphs: list[list[str]] = []
    labels = _LabelSequence()
    for above, line, below in zip(["", *lines], lines, [*lines[1:], ""], strict=False):
        if not line:
            continue
        if above and _is_continuation(paragraphs[-1], line, below, width, labels):
            paragraphs[-1].append(line)
        else:
            paragraphs.append([line])
            labels.add_label(line.lstrip())
    words = set(re.findall(r"\w+", " ".join(lines).lower()))
    return [_join_lines(paragraph, words) for paragraph in paragraphs]


def is_wrapped(lines: Sequence[str]) -> bool:
    """Return whether many `lines` end mid-sentence at a common width, which indicates a hard wrap."""
    break_lengths = [
        _compute_extended_length(a, b)
        for a, b in pairwise(lines)
        if a and b and not has_terminal_punctuation(a) and starts_lower(b)
    ]
    width = _estimate_wrap_width(lines) if len(break_lengths) >= 2 else None
    return width is not None and sum(length > width for length in break_lengths) >= max(2, len(lines) / 5)


def has_label(line: str) -> bool:
    """Return whether `line` starts with a number or bullet."""
    return _find_label(line) is not None


def _find_label(line: str) -> Label | None:
    label = parse_label_at(line)
    return label if label and label.form != "bare" else None


def has_terminal_punctuation(line: str) -> bool:
    """Return whether `line` ends like a sentence or a lead-in."""
    return bool(_TERMINAL_PUNCTUATION.search(line[-4:]))


class _LabelSequence:
    """The possible next labels, which distinguish "3.2 We may…" from a wrapped "…clause / 3.2"."""

    def __init__(self) -> None:
        self._successors: set[tuple[str, ...]] = set()

    def add_label(self, line: str) -> None:
        if not (parts := self._parse_components(line)):
            return
        self._successors -= {parts}
        self._successors.add((*parts, "1"))
        for rank, part in enumerate(parts):
            following = [str(int(part) + 1)] if part.isdigit() else [chr(ord(part[0]) + 1)]
            if part in _NEXT_ROMAN:
                following.append(_NEXT_ROMAN[part])
            self._successors.update(
                (*parts[:rank], step, *tail) for step in following for tail in ((), ("1",))
            )

    def is_successor(self, line: str) -> bool:
        return self._parse_components(line) in self._successors

    def is_initial(self, line: str) -> bool:
        return self._parse_components(line) in (("1",), ("a",), ("i",), ("1", "1"))

    @staticmethod
    def _parse_components(line: str) -> tuple[str, ...]:
        label = _find_label(line)
        return tuple(label.token.lower().split(".")) if label else ()


def _get_indent(line: str) -> int:
    return len(line) - len(line.lstrip())


def _compute_extended_length(above: str, line: str) -> int:
    """Return the length of `above` with the first word of `line` appended."""
    return len(above) + 1 + len(line.lstrip().partition(" ")[0])


def starts_lower(line: str) -> bool:
    """Whether `line` starts with a lower-case word that is no label or address."""
    word = "".join(line.split(maxsplit=1)[:1]).strip("(\"'“„«»”),.;:")
    return (
        word.islower() and word[0].isalpha() and not re.search(r"[@.]", word) and not has_label(line.lstrip())
    )


def _estimate_wrap_width(lines: Sequence[str]) -> int | None:
    """Return the column at which `lines` are wrapped, or None if they are not."""
    lengths = sorted(len(line) for line in lines if " " in line.strip())
    if not lengths or (typical_length := lengths[len(lengths) * 9 // 10]) < _MIN_WRAP_WIDTH:
        return None
    if typical_length > _MAX_WRAP_WIDTH and lengths[len(lengths) * 49 // 50] > 1.1 * typical_length:
        return None  # long lines with no common margin are whole paragraphs
    full_pairs = [
        (a, b)
        for a, b in pairwise(lines)
        if a and b and _compute_extended_length(a, b) > 0.8 * typical_length
    ]
    mid_sentence_pairs = [
        (a, b) for a, b in full_pairs if not has_terminal_punctuation(a) and not has_label(b.lstrip())
    ]
    # Most full lines of a wrapped text end in mid-sentence; those of other texts hardly ever do.
    if not mid_sentence_pairs or len(mid_sentence_pairs) < 0.1 * len(full_pairs):
        # If none does, every break within a paragraph must be forced by the width.
        inner_lengths = [_compute_extended_length(a, b) for a, b in pairwise(lines) if a and b]
        is_forced = len(inner_lengths) >= 2 and min(inner_lengths) > lengths[-1] and not all(lines[1:-1])
        return lengths[-1] if is_forced and lengths[-1] <= _MAX_WRAP_WIDTH else None
    if not any(map(has_terminal_punctuation, lines)):
        return None
    if (
        typical_length < 40
        and len(mid_sentence_pairs) < 3
        and not any(starts_lower(b) for _, b in mid_sentence_pairs)
    ):
        return None
    extended_lengths = sorted(_compute_extended_length(a, b) for a, b in mid_sentence_pairs)
    longest = max(
        (length for length in lengths if length <= 1.15 * median(extended_lengths)), default=typical_length
    )
    # An editor fills each line. Text copied from a page, or wrapped by hand, is ragged.
    is_greedy_wrap = extended_lengths[len(extended_lengths) // 5] > longest
    return longest if is_greedy_wrap else extended_lengths[len(extended_lengths) // 20] - 1


def _remove_double_spacing(lines: Sequence[str]) -> Sequence[str]:
    """Undo the blank line that some exports put after every line of a wrapped text."""
    if any(a and b for a, b in pairwise(lines)):
        return lines
    single = [line for above, line in pairwise(["", *lines]) if line or not above]
    return single if is_wrapped(single) else lines


def _is_continuation(
    paragraph: list[str], line: str, below: str, width: int | None, labels: _LabelSequence
) -> bool:
    first, above, text = paragraph[0].lstrip(), paragraph[-1], line.lstrip()
    if above.endswith("\xad"):
        return True
    is_terminated = has_terminal_punctuation(above)
    if width is None or _compute_extended_length(above, line) <= width or len(above) > 1.5 * width:
        # A line in lower case continues a sentence, but may be the next item of a plain list.
        could_wrap = " " in above.strip() and max(len(above), len(line)) <= _MAX_WRAP_WIDTH
        return could_wrap and not is_terminated and starts_lower(line) and not first[0].islower()
    shift = _get_indent(line) - _get_indent(above)
    if not has_label(text):
        if shift and len(paragraph) > 1:
            return not is_terminated and starts_lower(line)
        is_title = (
            below
            and _compute_extended_length(line, below) <= width
            and not has_terminal_punctuation(line)
            and text[0].isupper()
        )
        return not is_terminated or not (is_title or (shift > 0 and not has_label(first)))
    if has_label(first) and _get_indent(line) > _get_indent(paragraph[0]) and not above.endswith(":"):
        hanging = _get_indent(above) if len(paragraph) > 1 else None
        if _get_indent(line) == hanging or (hanging is None and not is_terminated):
            return not (is_terminated and _starts_item(first, above, text, labels))
    elif shift and (shift > 0 or len(paragraph) > 1):
        return False
    return not _starts_item(first, above, text, labels)


def _starts_item(first: str, above: str, text: str, labels: _LabelSequence) -> bool:
    """Return whether the label of `text` starts an item, and is not a wrapped reference."""
    is_terminated = has_terminal_punctuation(above)
    if (label := _find_label(text)) and label.form == "bullet":
        return text[0] not in "-–—" or is_terminated or text[0] == first[0]
    if labels.is_initial(text):
        return is_terminated and not re.search(
            r"\b(?:Abs|Art|art|Nr|No|no|Ziff|ust|pkt|lit|para)\.$", above[-6:]
        )
    if not labels.is_successor(text):
        return False
    same_kind = has_label(first) and first[0].isalpha() == text[0].isalpha()
    capital = next((character for character in text.partition(" ")[2] if character.isalpha()), "A").isupper()
    if is_terminated:
        return capital or not text[0].isdigit() or not above.endswith(".") or ")" in text[:6]
    return same_kind and (bool(_LIST_CONNECTOR.search(above[-12:])) or first.partition(" ")[2][:1].islower())


def _join_lines(lines: list[str], words: set[str]) -> str:
    parts = [line.strip() for line in lines]
    for index, (above, line) in enumerate(pairwise(parts.copy())):
        head = re.split(r"\W", line, maxsplit=1)[0].lower()
        stem = re.search(r"(\w+)-$", above[-40:])
        if above.endswith("\xad"):
            parts[index] = above[:-1]
        elif not stem or not head or head in _CONJUNCTIONS:
            parts[index] += " "
        elif stem[1].lower() + head in words:  # written without the hyphen elsewhere
            parts[index] = above[:-1]
    return "".join(parts)
