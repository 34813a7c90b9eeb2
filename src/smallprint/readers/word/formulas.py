"""Office Math (OMML, ECMA-376 part 1, 22.1) -> linear text."""

import re
from collections.abc import Callable

from smallprint.ooxml.elements import Element, get_attribute, get_local_name, is_on, iter_children
from smallprint.readers.word.symbols import format_superscript

_OPERAND = re.compile(r"[\w.,%]*|\([^()]*\)")
_ROW_SEPARATORS = {"oMathPara": "; ", "eqArr": "; ", "m": "; ", "mr": ", "}


def format_formula(element: Element, read_run: Callable[[Element], str]) -> str:
    """Return `element` in linear notation, such as `(a+b)/12`. `read_run` returns a run's visible text."""
    name = get_local_name(element)
    if name == "r":
        return read_run(element)
    children = [child for child in iter_children(element) if not get_local_name(child).endswith("Pr")]
    texts = [format_formula(child, read_run) for child in children]
    arguments = dict(zip(map(get_local_name, children), texts, strict=True))
    base = arguments.get("e", "")
    scripts = _format_script("_", arguments.get("sub", "")) + _format_script("^", arguments.get("sup", ""))

    def get_property(key: str, default: str) -> str:
        property_element = element.find(f"{{*}}{name}Pr/{{*}}{key}")
        return default if property_element is None else get_attribute(property_element, "val", default)

    match name:
        case "f":
            # The spaces keep 1 followed by 1/2 from becoming 11/2.
            return (
                f" {_format_operand(arguments.get('num', ''))}/{_format_operand(arguments.get('den', ''))} "
            )
        case "sSup" | "sSub" | "sSubSup":
            return _format_operand(base) + scripts + " " * scripts[-1:].isdecimal()
        case "sPre":
            return f" {scripts} {base}"
        case "rad":
            return f"{_format_script('^', arguments.get('deg', ''))}√({base.strip()})"
        case "d":
            content = get_property("sepChr", "|").join(map(str.strip, texts))
            return get_property("begChr", "(") + content + get_property("endChr", ")")
        case "nary":
            return f"{get_property('chr', '∫')}{scripts} {base}"
        case "func":
            return f"{arguments.get('fName', '')} {base}"
        case "limLow" | "limUpp":
            return f"{base}{_format_script('_' if name == 'limLow' else '^', arguments.get('lim', ''))} "
        case "acc":
            return base + get_property("chr", "\u0302")
        case "phant":
            return base if is_on(get_property("show", "1")) else ""
        case _:
            return _ROW_SEPARATORS.get(name, "").join(texts)


def _format_operand(text: str) -> str:
    text = text.strip()
    return text if _OPERAND.fullmatch(text) else f"({text})"


def _format_script(operator: str, text: str) -> str:
    if operator == "^" and re.fullmatch(r"[-−+]?[0-9]+", text):
        return format_superscript(text)
    return text and operator + _format_operand(text)
