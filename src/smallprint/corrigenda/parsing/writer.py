"""Serialize corrections as plain text that `parse_text` reads back exactly, whatever they quote."""

from collections.abc import Iterable

from smallprint.corrigenda.locations import format_location
from smallprint.corrigenda.parsing.metadata import parse_act_title
from smallprint.corrigenda.results import Correction
from smallprint.lang.corrigenda import load_grammar


def write_corrigendum(act_title: str, corrections: Iterable[Correction], language: str) -> str:
    """Serialize substitutions, insertions and repeals, each at its `location` or, if that is empty, its
    `target`.
    """
    grammar = load_grammar(language)
    title = grammar.writing["title"]
    if act_type := parse_act_title(act_title, grammar).type:
        title = grammar.writing.get(f"title_{act_type}") or grammar.writing.get("title_other", title)
    parts = [title.format(" ".join(act_title.split())).strip()]
    parts += [write_instruction(correction, language) for correction in corrections]
    return "\n\n".join(parts) + "\n"


def write_instruction(correction: Correction, language: str) -> str:
    templates = load_grammar(language).writing
    location_text = correction.location or format_location(correction.target, language)
    opener, closer = tuple(templates["marks"])

    def quote_verbatim(text: str, end: str) -> str:
        """A tab before every line marks the text as verbatim for the parser."""
        return "\n\t{}{}{}{}".format(opener, text.replace("\n", "\n\t"), closer, end)

    match correction.action, correction.old, correction.new:
        case "substitution", str(old), str(new):
            return (
                f"{location_text}:\n{templates['old']}{quote_verbatim(old, ',')}"
                f"\n{templates['new']}{quote_verbatim(new, '.')}"
            )
        case (("substitution" | "insertion") as action, None, str(new)):
            return templates[action].format(location_text) + quote_verbatim(new, ".")
        case "repeal", str(old), None:
            return templates["repeal_text"].format(location_text) + quote_verbatim(old, ".")
        case "repeal", None, None:
            return templates["repeal"].format(location_text)
    raise ValueError(f"This {correction.action} cannot be written as an instruction.")
