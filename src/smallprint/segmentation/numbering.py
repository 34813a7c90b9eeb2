"""Tracks the open sections of a document, to give each clause its citation and heading."""

from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass

from smallprint.segmentation.labels import Label
from smallprint.segmentation.phrases import starts_lowercase
from smallprint.segmentation.units import Unit

_MAX_LEVEL_COUNT = 10


@dataclass(frozen=True, slots=True)
class _Level:
    label: Label | None
    """None for a heading without a number."""
    unit: Unit
    is_standalone: bool = False
    """Its series is numbered independently of the outer levels, which its citation omits."""


class Outline:
    """The sections that are open at one point of a document, outermost first."""

    def __init__(self, units: Sequence[Unit]) -> None:
        self._levels: list[_Level] = []
        self._parents: set[Unit] = set()  # The units under which a series has started.
        self._token_counts = Counter(unit.number.token for unit in units if unit.number)

    def enter_unit(self, unit: Unit, *, numbering_resumes: bool) -> tuple[str | None, str | None]:
        """Advance to `unit`, and return its number and heading.

        `numbering_resumes` means that a numbered heading follows later, so an unnumbered one is a subheading.
        """
        levels = self._levels
        labels = [label for label in unit.labels if label.form != "bullet"]
        if labels and self._is_wrapped_text(labels[0], unit):
            labels = []
        if unit.rank:
            self._close_until(lambda outer: 0 < outer.rank < unit.rank)
        elif unit.title and not labels:
            self._close_until(
                lambda outer: bool(outer.rank or (numbering_resumes and outer.number and outer.title))
            )
        if labels:
            index = self._find_level_index(labels[0], unit)
            is_standalone = self._is_standalone(labels[0], index)
            if index and labels[0].is_first:
                self._parents.add(levels[index - 1].unit)
            levels[index:] = [_Level(label, unit, is_standalone and label is labels[0]) for label in labels]
        elif unit.title:
            levels.append(_Level(None, unit))
        del levels[:-_MAX_LEVEL_COUNT]

        cited_levels = list(levels)
        while not labels and cited_levels and _is_closed_before(cited_levels[-1], unit):
            cited_levels.pop()
        heading = next((level.unit.title for level in reversed(cited_levels) if level.unit.title), None)
        start = max((index for index, level in enumerate(cited_levels) if level.is_standalone), default=0)
        return _format_citation(
            [level.label for level in cited_levels[start:] if level.label], self._token_counts
        ), heading

    def close_sections(self) -> None:
        self._levels.clear()

    def _is_standalone(self, label: Label, index: int) -> bool:
        """Whether `label`, on level `index`, is in a series that did not start there: `38.` under `6.4`."""
        if label.form not in ("dotted", "bare") or not label.token.isdecimal():
            return False
        for level in self._levels[index:][:1]:
            if level.label and label.has_style_of(level.label):
                return level.is_standalone and not label.is_first
        if not index or self._levels[index - 1].unit in self._parents:
            return False
        return int(label.token) > 2 and any(
            level.label and "number" in level.label.ordinals for level in self._levels[:index]
        )

    def _is_wrapped_text(self, label: Label, unit: Unit) -> bool:
        """Whether `label` is out of sequence and in mid-sentence: "thirty" / "(30) days"."""
        return (
            label.form in ("enclosed", "closed")
            and label.token.isdigit()
            and not label.is_first
            and starts_lowercase(unit.first_body)
            and not any(level.label and label.is_successor_of(level.label) for level in self._levels)
        )

    def _close_until(self, should_keep: Callable[[Unit], bool]) -> None:
        while self._levels and not should_keep(self._levels[-1].unit):
            self._levels.pop()

    def _find_level_index(self, label: Label, unit: Unit) -> int:
        """Return how many of the open levels enclose `label`."""
        levels = self._levels
        siblings = [
            (evidence, i)
            for i, level in enumerate(levels)
            if (evidence := _score_sibling(level, label, unit))
        ]
        if not any(follows for (_, follows, *_), _ in siblings):
            # `7.` after `6.6` starts the next section, even if the document has no `6.`.
            for index, level in enumerate(levels):
                if (
                    level.label
                    and not 0 < level.unit.depth < unit.depth
                    and _is_next_section(label, level.label)
                ):
                    while index and _is_superseded(levels[index - 1].label, level.label):
                        index -= 1
                    return index
        if siblings:
            return max(siblings)[1]
        for index, level in reversed(list(enumerate(levels))):
            if level.label and f"{label.prefix}.".startswith(f"{level.label.token}."):
                return index + 1
        enclosing_count = len(levels)
        while enclosing_count and not _may_enclose(levels[enclosing_count - 1], label, unit):
            enclosing_count -= 1
        return enclosing_count


def _get_depth(label: Label, unit: Unit) -> int:
    """The list depth of one of `unit.labels`: in `3. 1.`, only the last has `unit.depth`."""
    inner_count = sum(other.end > label.end for other in unit.labels)
    return unit.depth - inner_count if unit.depth > inner_count else unit.depth


def _is_next_section(label: Label, decimal: Label) -> bool:
    section = decimal.prefix.partition(".")[0]
    return label.form in ("dotted", "bare") and section.isdecimal() and label.token == str(int(section) + 1)


def _is_superseded(outer: Label | None, decimal: Label) -> bool:
    """Whether `outer` ends with the section that `decimal` is in."""
    return outer is not None and (outer.token == decimal.prefix or "number" in outer.ordinals)


def _score_sibling(level: _Level, label: Label, unit: Unit) -> tuple[bool, ...]:
    """Return the evidence that `label` is the next on `level`, strongest first; empty if it is not."""
    previous = level.unit
    if not level.label or not label.has_style_of(level.label):
        return ()
    follows = label.is_successor_of(level.label)
    depth, previous_depth = _get_depth(label, unit), _get_depth(level.label, previous)
    same_markup = (unit.rank, depth) == (previous.rank, previous_depth)
    same_role = bool(unit.title) == bool(previous.title)
    if not (label.prefix or label.word):
        if depth > previous_depth > 0 or (previous.rank and (unit.rank or not follows)):
            return ()
        # A series that starts again lies within this level, unless it is just like it.
        same_series = label.token.lower() != "i" or "roman" in level.label.ordinals
        if label.is_first and not follows and not (same_markup and same_role and same_series):
            return ()
    return same_markup and unit.depth > 0, follows, same_markup, same_role


def _may_enclose(level: _Level, label: Label, unit: Unit) -> bool:
    outer = level.unit
    if not level.label:
        return outer.is_one_sentence
    if outer.rank:
        return True
    if label.word:
        return bool(level.label.word) and label.is_first
    if label.prefix:
        return bool(outer.title) and "number" not in level.label.ordinals
    if outer.depth >= unit.depth > 0 and not unit.is_inline:
        return bool(outer.title) and label.is_first
    return bool(outer.title) or not unit.title or label.is_first


def _is_closed_before(level: _Level, unit: Unit) -> bool:
    """Return whether `unit`, an unnumbered paragraph, follows the text of `level` instead of
    continuing it.
    """
    outer = level.unit
    if outer is unit:
        return False
    if not level.label:  # A run-in heading names only its own paragraph.
        return not outer.is_one_sentence
    if outer.title or outer.rank or unit.block.depth >= outer.depth > 0:
        return False
    return outer.depth > 0 or outer.is_inline or not {"number", "section"} & level.label.ordinals.keys()


def _format_citation(labels: Sequence[Label], token_counts: Counter[str]) -> str | None:
    """Format `labels` as `9.1(a)`, `§ 3 (2)` or `II.4`."""
    cited: list[Label] = []
    for label in labels:
        # `9.1` holds its section's number, and articles are counted through the chapters.
        is_unique = token_counts[label.token] < 2
        while cited and (label.word or (label.prefix and (is_unique or not _is_part(cited[-1], label)))):
            cited.pop()
        if cited and label.form != "enclosed" and _extends_with_letter(label, cited[-1]):
            cited.pop()
        if len(cited) == 1 and cited[0].token == "A" and label.token.isdigit() and not token_counts["B"]:
            cited.pop()  # The only lettered heading is no part.
        cited.append(label)
    citation = ""
    for label in cited:
        token = label.token
        if label.word:
            citation = f"{label.word.capitalize()} {token}"
        elif cited[0].word:
            citation += f" ({token})"
        elif label.form == "enclosed" or (token.isalpha() and token.islower()) or citation.endswith(")"):
            citation += f"({token})"
        else:
            citation += f".{token}" if citation else token
    return citation or None


def _extends_with_letter(label: Label, outer: Label) -> bool:
    """`15c` includes the number of section `15`."""
    return label.token[-1].isalpha() and label.token[:-1] == outer.token and outer.token.isdigit()


def _is_part(outer: Label, label: Label) -> bool:
    """Whether `outer` is a part, such as `B` or `II`, that a decimal number does not already name."""
    return outer.token.isalpha() and not outer.word and not label.token.startswith(outer.token)
