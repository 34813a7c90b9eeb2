"""Builds an act's tree from a flat sequence of headings, texts and points, for formats without nesting."""

import re
from collections.abc import Callable, Sequence
from dataclasses import replace

from smallprint.corrigenda.acts.builder import ProvisionStack, append_children, attach_lists
from smallprint.corrigenda.acts.labels import (
    OPENING_QUOTES,
    get_label_style,
    is_closing_formula,
    parse_worded_label,
    split_marker,
)
from smallprint.corrigenda.acts.tree import DIVISIONS, Provision

type Parts = Sequence[Provision]

_CLOSING_QUOTES = dict(zip(OPENING_QUOTES, ("’", "”", "»", "“”", "'", '"'), strict=True))
_WHEREAS = re.compile(r"(?:whereas|considérant|in (?:der )?erwägung|considerando)\b", re.IGNORECASE)
_MAX_QUOTED_PARTS = 2_000  # Keeps the search for a closing quotation mark linear.


def build_hierarchy(parts: Parts) -> Provision:
    main, *annexes = _split_before(group_quotations(parts), lambda part: part.kind == "annex")
    main = _group_closing_formulas(main)
    title_end = next((n for n, part in enumerate(main) if part.kind != "heading"), len(main))
    body_end = next((n for n, part in enumerate(main) if part.kind == "signature"), len(main))
    while body_end > title_end and main[body_end - 1].kind == "footnote":
        body_end -= 1
    body_start = next(
        (n for n, part in enumerate(main[:body_end]) if part.kind in ("article", *DIVISIONS)), title_end
    )
    children = [
        *main[:title_end],
        Provision("preamble", children=classify_preamble(main[title_end:body_start])),
        Provision("body", children=nest_divisions(main[body_start:body_end])),
        *main[body_end:],
        *(append_children(annex, nest_divisions(rest)) for annex, *rest in annexes),
    ]
    return Provision(
        "act", children=tuple(part for part in children if part.text or part.label or part.children)
    )


def _group_closing_formulas(parts: list[Provision]) -> list[Provision]:
    """Move unmarked closing formulas from the last article into the signature, where Formex has them."""
    end = next((index for index, part in enumerate(parts) if part.kind == "signature"), len(parts))
    last_article = max((index for index in range(end) if parts[index].kind == "article"), default=end)
    content = [index for index in range(last_article + 1, end) if parts[index].kind != "heading"]
    # The first line is the article's own text, even if it is the binding formula.
    closing = (i for i in content[1:] if parts[i].kind == "text" and is_closing_formula(parts[i].text))
    if (start := next(closing, None)) is None:
        return parts
    stop = next((index for index in range(start, end) if parts[index].kind == "footnote"), end)
    children = tuple(parts[start:stop])
    if stop < len(parts) and parts[stop].kind == "signature":
        children, stop = children + parts[stop].children, stop + 1
    return [*parts[:start], Provision("signature", children=children), *parts[stop:]]


def nest_divisions(parts: Parts) -> tuple[Provision, ...]:
    """Nest under each division the `parts` that follow it, up to a division of the same or an outer style."""
    stack = ProvisionStack(_complete_division)
    for part in parts:
        if part.kind == "article" or part.kind in DIVISIONS:
            style = "article" if part.kind == "article" else get_label_style(part.label, stack.letter_label)
            stack.pop_styles(style, "article", "")
            stack.push_provision(style, part)
        else:
            stack.add_child(part)
    return attach_lists(stack.pop_all(), "paragraph")


def _complete_division(division: Provision, parts: Parts) -> Provision:
    children = _group_paragraphs(parts) if division.kind == "article" else attach_lists(parts, "paragraph")
    return append_children(division, children)


def _group_paragraphs(parts: Parts) -> tuple[Provision, ...]:
    before, *numbered = _split_before(parts, lambda part: part.kind == "text" and _is_numbered(part.text))
    paragraphs = list(attach_lists(before, "paragraph" if not numbered else "text"))
    for first, *rest in numbered:
        label, text = split_marker(first.text)
        contents = [replace(first, text=text), *rest]
        paragraphs.append(Provision("paragraph", label, children=attach_lists(contents, "subparagraph")))
    return tuple(paragraphs)


def _is_numbered(text: str) -> bool:
    label, rest = split_marker(text)
    return bool(rest) and any(map(str.isdigit, label))


def classify_preamble(parts: Parts) -> tuple[Provision, ...]:
    result: list[Provision] = []
    in_citations = True
    for index, part in enumerate(parts):
        if part.kind == "point":
            in_citations, part = False, replace(part, kind="recital")
        elif part.kind == "text" and (part.text.endswith(":") or _WHEREAS.match(part.text)):
            in_citations = False
            if not part.text.endswith(":"):
                part = replace(part, kind="recital")
        elif part.kind == "text" and in_citations and (index or not part.text.isupper()):
            part = replace(part, kind="citation")
        result.append(part)
    return tuple(result)


def group_quotations(parts: Parts) -> list[Provision]:
    """Return `parts` with each run in quotation marks after a colon wrapped in a quotation node."""
    result: list[Provision] = []
    index = 0
    next_article_number = None  # Excludes quoted articles.
    while index < len(parts):
        end = (
            _find_quotation_end(parts, index, next_article_number)
            if result and _get_last_line(result[-1]).endswith(":")
            else None
        )
        if end is None:
            result.append(part := parts[index])
            if part.kind == "article" and (number := part.number or "").isdecimal():
                next_article_number = str(int(number[:9]) + 1)
        else:
            contents = parts[index : end + 1]
            is_divided = any(part.kind == "article" or part.kind in DIVISIONS for part in contents)
            result.append(
                Provision(
                    "quotation",
                    children=nest_divisions(contents) if is_divided else _group_paragraphs(contents),
                )
            )
        index = (index if end is None else end) + 1
    return result


def _find_quotation_end(parts: Parts, start: int, next_article_number: str | None) -> int | None:
    """Return the index of the last part of the quotation that opens at `start`, or None.

    EUR-Lex may move the closing mark into a footnote. The quotation then ends with its article.
    """
    first = _get_first_line(parts[start])
    if not first or first[0] not in _CLOSING_QUOTES:
        return None
    opening, closing = first[0], _CLOSING_QUOTES[first[0]]
    if re.match(rf".[^{opening}{closing}]*[{closing}]\W+\w", first):  # A defined term.
        return None
    quotes_articles = parts[start].kind in ("article", *DIVISIONS)
    for index in range(start, min(start + _MAX_QUOTED_PARTS, len(parts))):
        part = parts[index]
        is_unquoted = part.kind == "article" and (not quotes_articles or part.number == next_article_number)
        is_unquoted = is_unquoted or (
            part.kind in DIVISIONS and not quotes_articles and bool(parse_worded_label(part.label))
        )
        reopens = part.kind == "text" and part.text[:1] == opening
        if index > start and (is_unquoted or reopens or part.kind == "signature"):
            return None if reopens else index - 1
        if _get_last_line(part).rstrip(".,; ").endswith(tuple(closing)) or index + 1 == len(parts):
            return index
    return None


def _get_first_line(part: Provision) -> str:
    return next((line for node in part.walk() if (line := node.label or node.text)), "")


def _get_last_line(part: Provision) -> str:
    return _get_last_line(part.children[-1]) if part.children else part.text


def _split_before(parts: Parts, is_start: Callable[[Provision], bool]) -> list[list[Provision]]:
    """Split `parts` before each one that satisfies `is_start`. The first group may be empty."""
    groups: list[list[Provision]] = [[]]
    for part in parts:
        if is_start(part):
            groups.append([])
        groups[-1].append(part)
    return groups
