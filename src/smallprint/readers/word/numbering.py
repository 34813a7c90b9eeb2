"""Computes and formats automatic list numbers as Word does."""

import re
from collections import defaultdict
from string import ascii_lowercase

from smallprint.ooxml.elements import BULLET, Element, W, find_child, get_value, is_on, parse_integer
from smallprint.readers.word.styles import Styles
from smallprint.text.numerals import format_roman

_LEVELS = range(9)
_ALPHABETS = {"Letter": ascii_lowercase, "russian": "абвгдежзиклмнопрстуфхцчшщыэюя"}


class _ListInstance:
    """An abstract numbering definition of nine levels, with the overrides of one `w:num`."""

    def __init__(self, definition: Element, instance: Element) -> None:
        self.definition = definition.get(W + "abstractNumId")
        self.levels = {_parse_level(level): level for level in definition.iterchildren(W + "lvl")}
        self.starts: dict[int, int] = {}
        for override in instance.iterchildren(W + "lvlOverride"):
            if (level := find_child(override, "lvl")) is not None:
                self.levels[_parse_level(override)] = level
            if start := get_value(override, "startOverride"):
                self.starts[_parse_level(override)] = parse_integer(start, 1)
        self.pending_restarts = set(self.starts)

    def get_property(self, level: int, name: str) -> str | None:
        return get_value(self.levels.get(level), name)

    def get_start(self, level: int) -> int:
        return self.starts.get(level, parse_integer(self.get_property(level, "start"), 0))

    def get_format(self, level: int) -> str:
        # A custom format is wrapped, together with a fallback that comes last.
        forms = list(self.levels[level].iter(W + "numFmt")) if level in self.levels else []
        return str(forms[-1].get(W + "val", "")) if forms else "decimal"


class Numbering:
    def __init__(self, root: Element, styles: Styles) -> None:
        self._styles = styles
        self._definitions = {d.get(W + "abstractNumId"): d for d in root.iterchildren(W + "abstractNum")}
        self._instances = {num.get(W + "numId"): num for num in root.iterchildren(W + "num")}
        self._lists: dict[str | None, _ListInstance | None] = {None: None, "0": None}
        # Lists that share a definition share their counters, unless they override the start.
        self._counters: dict[str, dict[int, int]] = defaultdict(dict)

    def assign_label(self, paragraph: Element, style: str | None) -> tuple[str, int]:
        """Advance the counters, and return the label and 1-based level of `paragraph`, or ("", 0)."""
        list_instance = self._get_list(
            self._styles.get_paragraph_property(paragraph, style, "numPr", "numId")
        )
        if (
            list_instance is None
            or (level := self._resolve_level(paragraph, style, list_instance)) not in list_instance.levels
        ):
            return "", 0
        counters = self._counters[list_instance.definition]
        for outer_level in range(level + 1):
            if outer_level not in counters or (
                outer_level == level and outer_level in list_instance.pending_restarts
            ):
                counters[outer_level] = list_instance.get_start(outer_level)
                list_instance.pending_restarts.discard(outer_level)
            elif outer_level == level:
                counters[outer_level] += 1
        for deeper in _LEVELS[level + 1 :]:
            if level < parse_integer(list_instance.get_property(deeper, "lvlRestart"), deeper):
                counters.pop(deeper, None)
        if list_instance.get_format(level) == "bullet":
            return BULLET, level + 1

        def format_placeholder(match: re.Match[str]) -> str:
            referenced_level = int(match[1]) - 1
            form = list_instance.get_format(referenced_level)
            if is_on(list_instance.get_property(level, "isLgl")) and form != "decimalZero":
                form = "decimal"
            return _format_number(
                counters.get(referenced_level, list_instance.get_start(referenced_level)), form
            )

        label = re.sub(
            r"%([1-9])", format_placeholder, (list_instance.get_property(level, "lvlText") or "")[:200]
        ).strip()
        return label, level + 1 if label else 0

    def _get_list(self, name: str | None) -> _ListInstance | None:
        if name not in self._lists:
            instance = self._instances.get(name)
            definition = self._definitions.get(get_value(instance, "abstractNumId"))
            if link := get_value(definition, "numStyleLink"):
                linked = self._instances.get(self._styles.get_property(link, "pPr", "numPr", "numId"))
                definition = self._definitions.get(get_value(linked, "abstractNumId"), definition)
            self._lists[name] = None if definition is None else _ListInstance(definition, instance)
        return self._lists[name]

    def _resolve_level(self, paragraph: Element, style: str | None, list_instance: _ListInstance) -> int:
        if direct_level := get_value(paragraph, "pPr", "numPr", "ilvl"):
            return parse_integer(direct_level, 0)
        linked = {list_instance.get_property(level, "pStyle"): level for level in _LEVELS}
        if style in linked and style is not None:
            return linked[style]
        inherited = next(
            (linked[name] for name in self._styles.iterate_ancestors(style) if name in linked), 0
        )
        return parse_integer(self._styles.get_property(style, "pPr", "numPr", "ilvl"), inherited)


def _parse_level(element: Element) -> int:
    return min(parse_integer(element.get(W + "ilvl"), 0), _LEVELS[-1])


def _format_number(number: int, form: str) -> str:
    if form in ("none", "bullet"):
        return ""
    text = f"{number:02}" if form == "decimalZero" else str(number)
    alphabet = next((letters for name, letters in _ALPHABETS.items() if name in form), None)
    if alphabet and 0 < number < 800:
        repeats, index = divmod(number - 1, len(alphabet))
        text = alphabet[index] * (repeats + 1)  # After z come aa and bb.
    elif "Roman" in form and 0 < number < 4000:
        text = format_roman(number)
    return text.upper() if "upper" in form.lower() else text
