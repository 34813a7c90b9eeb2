"""The parser for acts without markup, which infers provisions from their labels."""

import re
from collections.abc import Sequence
from dataclasses import replace

from smallprint.corrigenda.acts.builder import ProvisionStack, append_children, build_list_item
from smallprint.corrigenda.acts.hierarchy import (
    build_hierarchy,
    classify_preamble,
    group_quotations,
    nest_divisions,
)
from smallprint.corrigenda.acts.labels import (
    BINDING_FORMULA,
    get_label_style,
    parse_worded_label,
    split_marker,
)
from smallprint.corrigenda.acts.tree import Provision

_SIGNATURE_START = re.compile(r"(?:Done at|Fait à|Geschehen zu|Fatto a|Hecho en|Sporządzono w|Gedaan te) ")
_PREAMBLE_START = re.compile(r"[^a-z]*,$|(?i:having regard|whereas|vu |gestützt|vist[oa] |uwzględniając)")
_MAX_HEADING_LENGTH = 250
_MAX_TITLE_LINES = 6


def parse_lines(lines: Sequence[str]) -> Provision:
    return build_hierarchy(_nest_points(_classify_lines(lines, has_title=True)))


def _classify_lines(lines: Sequence[str], *, has_title: bool) -> list[Provision]:
    parts: list[Provision] = []
    signature: list[Provision] | None = None
    in_article = False
    for index, line in enumerate(filter(None, lines)):
        part = _parse_line(line, in_article=in_article)
        last = parts[-1] if parts else None
        is_title = has_title and index < _MAX_TITLE_LINES and all(node.kind == "heading" for node in parts)
        if part.kind == "annex":
            signature = None
        elif _SIGNATURE_START.match(line) and signature is None and in_article:
            signature = []
            parts.append(Provision("signature"))
        if signature is not None:
            in_article = False
            if part.label.startswith("("):
                parts.append(replace(part, kind="footnote"))
            elif parts[-1].kind == "signature":
                parts[-1] = append_children(parts[-1], [Provision("text", text=line)])
            else:
                parts.append(Provision("text", text=line))
            continue
        if part.kind == "text" and (
            (is_title and not _PREAMBLE_START.match(line) and not line.endswith((".", ":")))
            or (last and parse_worded_label(last.label) and not last.children and _is_heading(line))
        ):
            part = replace(part, kind="heading")
        elif parse_worded_label(part.label):
            in_article = part.kind == "article"
        parts.append(part)
    return parts


def split_joined_line(line: str) -> str:
    """Split `line` where the Journal does: the general readers put `Article 5` and its heading on
    one line.
    """
    line = re.sub(rf"(?<=\.) (?={BINDING_FORMULA.pattern})", "\n", line)  # Unwrapping may have joined it.
    _rank, label, rest = parse_worded_label(line) or ("", "", "")
    return f"{label}\n{rest}" if " " in label and rest[:1].isupper() else line


def parse_children(parent: Provision, lines: Sequence[str]) -> tuple[Provision, ...]:
    """Parse `lines` as the children of `parent`: a preamble, the body or a division."""
    parts = _nest_points(_classify_lines(lines, has_title=False))
    return classify_preamble(parts) if parent.kind == "preamble" else nest_divisions(group_quotations(parts))


def _parse_line(line: str, *, in_article: bool = False) -> Provision:
    """Classify `line` without context. With `in_article`, a numbered paragraph stays text, with
    its number.
    """
    if (worded_label := parse_worded_label(line)) and (
        not worded_label[2] or (worded_label[2][0].isupper() and _is_heading(worded_label[2]))
    ):
        kind, label, rest = worded_label
        if not rest:
            return Provision(kind, label)
        if " " in label and "|" not in rest:
            return Provision(kind, label, rest)
    label, rest = split_marker(line)
    if not label or (in_article and get_label_style(label) == "1"):
        return Provision("text", text=line)
    return build_list_item(label, [Provision("text", text=rest)])


def _is_heading(line: str) -> bool:
    return len(line) <= _MAX_HEADING_LENGTH and not line.endswith(tuple(".:;,")) and not split_marker(line)[0]


def _nest_points(parts: Sequence[Provision]) -> list[Provision]:
    """Nest each point in the previous one, unless a list of its style is open."""
    stack = ProvisionStack(append_children)
    for index, part in enumerate(parts):
        if part.kind not in ("point", "indent"):
            stack.pop_all()
            stack.add_child(part)
            continue
        opens_numerals = index + 1 < len(parts) and parts[index + 1].number == "ii"
        style = get_label_style(part.label, "" if opens_numerals else stack.letter_label)
        stack.pop_styles(style)
        stack.push_provision(style, part)
    return stack.pop_all()
