"""Properties that paragraphs and runs inherit from their styles."""

from collections.abc import Iterator
from typing import NamedTuple

from smallprint.ooxml.elements import Element, W, find_child, get_value, is_on, parse_integer

_MAX_ANCESTORS = 20  # Also ends a cycle.
_TOGGLE_PROPERTIES = ("b", "strike", "vanish")
_RUN_PROPERTIES = {
    W + name: name for name in (*_TOGGLE_PROPERTIES, "dstrike", "vertAlign", "position", "rStyle")
}
_MIN_SUPERSCRIPT_POSITION = 5  # In half-points above the baseline.


class RunFormat(NamedTuple):
    is_bold: bool = False
    is_hidden: bool = False
    is_struck: bool = False
    is_superscript: bool = False
    font: str | None = None


class Styles:
    def __init__(self, root: Element) -> None:
        self._styles = {style.get(W + "styleId"): style for style in root.iterchildren(W + "style")}
        self._property_cache: dict[tuple[str | None, ...], str | None] = {}
        self._run_defaults = _read_run_properties(find_child(root, "docDefaults", "rPrDefault"))
        self._inherited: dict[tuple[str | None, ...], dict[str, str]] = {}
        defaults = (
            name
            for name, style in self._styles.items()
            if style.get(W + "type") == "paragraph" and is_on(style.get(W + "default"))
        )
        self.default: str | None = next(defaults, None)

    def iterate_ancestors(self, style: str | None) -> Iterator[str]:
        """Yield `style` and its `basedOn` chain."""
        for _ in range(_MAX_ANCESTORS):
            if style is None:
                return
            yield style
            style = get_value(self._styles.get(style), "basedOn")

    def get_property(self, style: str | None, *path: str) -> str | None:
        key = (style, *path)
        if key not in self._property_cache:
            values = (get_value(self._styles.get(name), *path) for name in self.iterate_ancestors(style))
            self._property_cache[key] = next(filter(None, values), None)
        return self._property_cache[key]

    def get_name(self, style: str | None) -> str:
        """Return the lower-case name, which is English for built-in styles, unlike the localized id."""
        return (self.get_property(style, "name") or style or "").lower()

    def get_paragraph_property(self, paragraph: Element, style: str | None, *path: str) -> str | None:
        return get_value(paragraph, "pPr", *path) or self.get_property(style, "pPr", *path)

    def resolve_run_format(
        self, run: Element, paragraph_style: str | None, table_style: str | None
    ) -> RunFormat:
        """Return the effective format of `run`, or of the paragraph mark if `run` is a `w:pPr`."""
        direct = _read_run_properties(run)
        properties = self._resolve_inherited(table_style, paragraph_style, direct.get("rStyle")) | direct
        is_raised = parse_integer(direct.get("position"), 0) >= _MIN_SUPERSCRIPT_POSITION
        return RunFormat(
            is_bold=is_on(properties.get("b")),
            is_hidden=is_on(properties.get("vanish")),
            is_struck=is_on(properties.get("strike")) or is_on(properties.get("dstrike")),
            is_superscript=is_raised or properties.get("vertAlign") == "superscript",
            font=properties.get("font"),
        )

    def _resolve_inherited(self, *styles: str | None) -> dict[str, str]:
        """Merge the run properties of `styles`, lowest priority first.

        A toggle property is on if an odd number of `styles` set it, or if the document defaults do
        (ECMA-376 part 1, 17.7.3). Within one `basedOn` chain, the nearest value applies.
        """
        if styles not in self._inherited:
            merged = dict(self._run_defaults)
            toggles = dict.fromkeys(_TOGGLE_PROPERTIES, False)
            for style in styles:
                properties: dict[str, str] = {}
                for name in self.iterate_ancestors(style):
                    properties = _read_run_properties(self._styles.get(name)) | properties
                merged |= properties
                for name in toggles:
                    toggles[name] ^= is_on(properties.get(name))
            for name, is_set in toggles.items():
                merged[name] = "1" if is_set or is_on(self._run_defaults.get(name)) else "0"
            self._inherited[styles] = merged
        return self._inherited[styles]


def _read_run_properties(parent: Element | None) -> dict[str, str]:
    properties = {}
    for element in () if (container := find_child(parent, "rPr")) is None else container:
        if name := _RUN_PROPERTIES.get(element.tag):
            properties[name] = element.get(W + "val", "1")
        elif element.tag == W + "rFonts" and (
            font := element.get(W + "asciiTheme") or element.get(W + "ascii")
        ):
            properties["font"] = font
    return properties
