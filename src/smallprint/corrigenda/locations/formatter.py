"""Format a location as text that `parse_location` reads back."""

from smallprint.corrigenda.results import Location, Place, Step
from smallprint.lang.corrigenda import CorrigendumGrammar, load_grammar


def format_location(location: Location | Place, language: str) -> str:
    """Format `location` as the Official Journal does: "On page 7, Article 5(2), second subparagraph"."""
    grammar = load_grammar(language)
    if isinstance(location, Place):
        location = Location((location,))
    conjunction = f" {grammar.writing['and']} "
    parts = (
        conjunction.join(grammar.writing["page"].format(page) for page in location.pages),
        f",{conjunction}".join(_format_place(place, grammar) for place in location.places),
        grammar.writing["everywhere"] if location.everywhere else "",
    )
    text = ", ".join(filter(None, parts))
    return text[:1].upper() + text[1:]


def _format_place(place: Place, grammar: CorrigendumGrammar) -> str:
    parts = _format_steps(place.steps, grammar)
    if quoted := _format_steps(place.quoted, grammar):
        parts += [f"{grammar.writing['amending']} {quoted[0]}", *quoted[1:]]
    if place.relation:
        parts[-1:] = [grammar.writing[place.relation].format("".join(parts[-1:])).strip(", ")]
    return ", ".join(parts)


def _format_steps(steps: tuple[Step, ...], grammar: CorrigendumGrammar) -> list[str]:
    parts: list[str] = []
    attached_template = grammar.writing.get("attached")
    for outer, step in zip((None, *steps), steps, strict=False):
        if attached_template and outer and _is_attached_label(step, outer):
            parts[-1] += attached_template.format(step.number)
        else:
            parts.append(_format_step(step, grammar))
    return parts


def _is_attached_label(step: Step, outer: Step) -> bool:
    if not (step.number and outer.number) or step.until or step.name or outer.until or outer.name:
        return False
    if (outer.kind, step.kind) == ("article", "paragraph"):
        return step.number[0].isdigit()
    return outer.kind == step.kind == "point"


def _format_step(step: Step, grammar: CorrigendumGrammar) -> str:
    template = grammar.kinds[step.kind][0]
    noun, _, label = template.rpartition(" ") if "{}" in template else (template, "", "{}")
    range_separator = f" {grammar.writing['to']} "
    if step.number:
        if step.kind == "point" and step.number.islower() and not step.number[0].isdigit():
            noun, _, label = grammar.writing.get("letter", template).rpartition(" ")
        label = "{}" if "." in step.number else "({})" if "*" in step.number else label
        text = f"{noun} {range_separator.join(label.format(end) for end in (step.number, step.until) if end)}"
    elif step.position:
        ends = [step.position, *([int(step.until)] if step.until else [])]
        counts_from_end = min(ends) < -2
        ordinals = range_separator.join(
            _format_ordinal(abs(end) if counts_from_end else end, step, grammar) for end in ends
        )
        text = f"{noun} {ordinals}" if grammar.ordinal_follows else f"{ordinals} {noun}"
        text = grammar.writing["backwards"].format(text) if counts_from_end else text
    else:
        text = noun
    opener, closer = tuple(grammar.writing["marks"])
    return f"{text} {opener}{step.name}{closer}" if step.name else text


def _format_ordinal(position: int, step: Step, grammar: CorrigendumGrammar) -> str:
    if not (forms := grammar.ordinal_forms.get(position)):
        suffix = {1: "st", 2: "nd", 3: "rd"}.get(position % 10) if grammar.language == "en" else None
        return f"{position}{suffix}" if suffix else grammar.writing["nth"].format(position)
    gender = 1 if step.kind in grammar.feminine.split() else 2 if step.kind in grammar.neuter.split() else 0
    return forms[min(gender, len(forms) - 1)]
