"""Heading detection. A line can be a section's title and still be classified as a sentence."""

from collections.abc import Sequence

from smallprint.lang.structure import StructureLexicon
from smallprint.segmentation.phrases import is_short, is_statement, is_title_text, is_unfinished
from smallprint.segmentation.units import Unit

_MAX_TITLE_LENGTH = 200  # Characters. Longer text in heading markup is a styled paragraph.


def find_headings(units: Sequence[Unit]) -> None:
    """Set `title` and `is_heading` on `units`. `link_lists` must have run."""
    for index, unit in enumerate(units):
        if unit.is_attached:
            continue
        lexicon = unit.lexicon
        next_unit = units[index + 1] if index + 1 < len(units) else None
        if unit.is_marked_heading:
            _classify_marked_heading(unit, lexicon)
        elif unit.labels and not unit.number:
            continue
        elif not unit.is_one_sentence or (unit.number and ": " in unit.first_body):
            _classify_run_in_heading(unit, lexicon)
        elif next_unit and not (index and is_unfinished(units[index - 1].last_body, lexicon)):
            _classify_unmarked_heading(unit, next_unit, lexicon)
        if next_unit and next_unit.lead_in is unit and unit.is_one_sentence:
            unit.is_heading = False

    # A table of contents repeats the headings.
    heading_texts = {unit.first_body.lower() for unit in units if unit.is_heading and unit.is_one_sentence}
    lead_ins = {unit.lead_in for unit in units}
    for unit in units:
        if (
            unit.is_one_sentence
            and not unit.lead_in
            and unit not in lead_ins
            and unit.first_body.lower() in heading_texts
        ):
            unit.is_heading = True


def _set_title(unit: Unit, name: str, *, is_heading: bool) -> None:
    unit.title, unit.is_heading = name.rstrip(".: ") or None, is_heading


def _classify_marked_heading(unit: Unit, lexicon: StructureLexicon) -> None:
    name = unit.first_body
    if not name or is_title_text(name, lexicon, marked=True):
        _set_title(unit, name, is_heading=True)
    elif (unit.labels and not unit.number) or is_unfinished(unit.last_body, lexicon):
        return  # A list item in bold.
    elif len(title := " ".join(filter(None, unit.bodies))) <= _MAX_TITLE_LENGTH:
        _set_title(unit, title, is_heading=False)


def _is_clause(text: str, lexicon: StructureLexicon) -> bool:
    """Return True for "We are not liable", and False for a title with a verb: "Rights we reserve"."""
    return is_statement(text, lexicon) and text.partition(" ")[0].lower() in lexicon.subjects


def _classify_run_in_heading(unit: Unit, lexicon: StructureLexicon) -> None:
    """Handle `9.1 Liability. We are…`, and `9.1 Liability: We are…`, which stays one sentence."""
    name, colon, _ = unit.first_body.partition(": ")
    if is_title_text(name, lexicon) and (unit.number or not (colon or name.endswith("?"))):
        _set_title(unit, name, is_heading=not colon)
    elif unit.number and is_title_text(name.removesuffix("."), lexicon):
        _set_title(unit, name, is_heading=False)


def _classify_unmarked_heading(unit: Unit, next_unit: Unit, lexicon: StructureLexicon) -> None:
    name, number = unit.first_body, unit.number
    if not is_short(name) or (not number and (unit.depth or name.endswith("."))):
        return
    is_sibling = (
        number
        and next_unit.number
        and next_unit.number.has_style_of(number)
        and not next_unit.number.is_first
    )
    if is_sibling and next_unit.depth <= unit.depth:
        return  # A heading has text under it.
    if is_title_text(name, lexicon):
        _set_title(unit, name, is_heading=True)
    elif (
        name.lstrip('(„“"')[:1].isupper()
        and not name.endswith((".", ":"))
        and _may_be_title(unit, next_unit, lexicon)
    ):
        _set_title(unit, name, is_heading=False)


def _may_be_title(unit: Unit, next_unit: Unit, lexicon: StructureLexicon) -> bool:
    name = unit.first_body
    if unit.number:
        return not is_statement(name, lexicon) or (name.istitle() and not _is_clause(name, lexicon))
    has_text_below = not next_unit.labels and not is_short(next_unit.first_body)
    return has_text_below and not is_statement(name, lexicon) and not any(map(str.isdigit, name))
