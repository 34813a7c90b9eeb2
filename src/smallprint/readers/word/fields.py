"""Complex fields (ECMA-376 part 1, 17.16), including legacy form fields."""

import re
from dataclasses import dataclass

from smallprint.ooxml.elements import Element, W, find_child, get_value, is_on, parse_integer
from smallprint.readers.word.symbols import decode_symbols

_PAGE_FIELD = re.compile(r"\s*(?:PAGE|NUMPAGES|SECTIONPAGES)\b", re.I)
_SYMBOL_FIELD = re.compile(r"\s*SYMBOL\s+(0x[0-9a-f]{1,3}|[1-9][0-9]{0,3})\b", re.I)
_FONT_SWITCH = re.compile(r'\\f\s*(?:"([^"]*)"|(\S+))')
_MAX_INSTRUCTION_LENGTH = 200


@dataclass(slots=True)
class Field:
    is_result_visible: bool = True
    """False inside another field's instruction, or if the form data replaces the stored result."""
    has_result: bool = False
    """True after the `separate` field character."""
    instruction: str = ""
    form_value: str | None = None

    @property
    def is_visible(self) -> bool:
        return self.has_result and self.is_result_visible

    @property
    def is_page_number(self) -> bool:
        return bool(_PAGE_FIELD.match(self.instruction))

    def append_instruction(self, text: str) -> None:
        self.instruction = (self.instruction + text)[:_MAX_INSTRUCTION_LENGTH]

    def compute_result(self) -> str:
        """Return the text of a form, `SYMBOL` or `EQ` field, for which Word stores no result."""
        if self.form_value is not None:
            return self.form_value
        if self.has_result or not self.is_result_visible:
            return ""
        if symbol := _SYMBOL_FIELD.match(self.instruction):
            font = _FONT_SWITCH.search(self.instruction)
            return decode_symbols(chr(int(symbol[1], 0)), font and (font[1] or font[2]))
        name, _, arguments = self.instruction.strip().partition(" ")
        return arguments if name.upper() == "EQ" else ""


def read_form_value(field_character: Element) -> str | None:
    """Return the state of a legacy checkbox or the selected entry of a dropdown; None for other fields."""
    if (checkbox := find_child(field_character, "ffData", "checkBox")) is not None:
        return "☒" if is_on(get_value(checkbox, "checked") or get_value(checkbox, "default")) else "☐"
    if (dropdown := find_child(field_character, "ffData", "ddList")) is not None:
        entries = [entry.get(W + "val", "") for entry in dropdown.iterchildren(W + "listEntry")]
        index = parse_integer(get_value(dropdown, "result") or get_value(dropdown, "default"), 0)
        return entries[index] if index < len(entries) else ""
    return None
