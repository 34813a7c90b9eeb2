"""The CSS cascade, for the few properties that change a page's wording."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass

from selectolax.lexbor import LexborHTMLParser, LexborNode, SelectolaxError

from smallprint.errors import ReadError

SHADOW_ROOT = "shadow-root"
"""The tag that `parse_tree` gives a declarative shadow root, whose content a `<template>` would hide."""
MAX_SELECTOR_TESTS = 200_000_000
"""The limit on applicable selectors times elements."""

type Style = dict[str, str]
type _Priority = tuple[bool, bool, tuple[int, int, int]]
"""Whether it is `!important`, whether it is inline, and the selector's specificity."""

_COMMENT = re.compile(r"/\*.*?(?:\*/|\Z)|<!--|-->", re.S)
_TOKEN = re.compile(r"""((?:[^{}"']++|"[^"\n]*+"|'[^'\n]*+'|["'])*+)([{}]|\Z)""")
_DECLARATION = re.compile(
    r"(?<![\w-])(display|vertical-align|text-decoration)(?:-line)?\s*:([^;!]*)(!\s*important)?", re.I
)
_SELECTOR = re.compile(r"(?:[^,(\[]++|\([^()]*+\)|\[[^\[\]]*+\]|[(\[])++")
_ARGUMENTS = re.compile(r"\([^()]*\)|\[[^\[\]]*\]")
_NAME = re.compile(r"[.#](?:[\w-]|\\[^\da-f])+(?![\w\\-])", re.I)
_OTHER_MEDIA = re.compile(r"max-|<|\bnot\b|prefers-|forced-|^(?!.*(?:screen|all)).*(?:print|speech)", re.I)


@dataclass(frozen=True, slots=True)
class _Rule:
    selector: str
    declarations: str
    shadow_root: LexborNode | None


def compute_styles(tree: LexborHTMLParser, load_sheet: Callable[[str], str]) -> dict[int, Style]:
    """Return `display`, `vertical-align` and `text-decoration` on a wide screen, keyed by `mem_id`."""
    winners: dict[int, dict[str, tuple[_Priority, str]]] = defaultdict(dict)

    def apply_declarations(nodes: list[LexborNode], declarations: str, selector: str | None) -> None:
        for name, value, important in _DECLARATION.findall(declarations.lower()):
            priority = bool(important), selector is None, _compute_specificity(selector or "")
            for node in nodes:
                style = winners[node.mem_id]
                if name not in style or style[name][0] <= priority:
                    style[name] = priority, value.strip()

    has_shadow_roots = tree.css_matches(SHADOW_ROOT)
    for rule in _find_applicable_rules(tree, load_sheet):
        with suppress(SelectolaxError):  # Pseudo-elements and vendor extensions select no text.
            nodes = (rule.shadow_root or tree).css(rule.selector)
            if has_shadow_roots:
                nodes = [node for node in nodes if _get_scope(node) == _get_id(rule.shadow_root)]
            apply_declarations(nodes, rule.declarations, rule.selector)
    for node in tree.css("[style]"):
        apply_declarations([node], _COMMENT.sub("", node.attributes["style"] or ""), None)
    return {key: {name: value for name, (_, value) in style.items()} for key, style in winners.items()}


def _find_applicable_rules(tree: LexborHTMLParser, load_sheet: Callable[[str], str]) -> list[_Rule]:
    """Skip the rules for classes and ids absent from `tree`, which are most of a site's rules."""
    rules = []
    for node in tree.css("style, link[rel~=stylesheet i]:not([rel~=alternate i])"):
        if not _OTHER_MEDIA.search(node.attributes.get("media") or ""):
            sheet = node.text() if node.tag == "style" else load_sheet(node.attributes.get("href") or "")
            shadow_root = _find_shadow_root(node)
            rules += [_Rule(*rule, shadow_root) for rule in _parse_sheet(sheet)]
    if not rules:
        return []
    elements = tree.css("*")
    names = {f"#{node.id}".lower() for node in elements}
    names |= {f".{name}" for node in elements for name in (node.attrs.get("class") or "").lower().split()}
    rules = [
        rule
        for rule in rules
        if names.issuperset(
            name.replace("\\", "") for name in _NAME.findall(_ARGUMENTS.sub("", rule.selector.lower()))
        )
    ]
    if len(rules) * len(elements) > MAX_SELECTOR_TESTS:
        raise ReadError(f"The page's style rules times its elements exceed {MAX_SELECTOR_TESTS:,}.")
    return rules


def _parse_sheet(sheet: str) -> Iterator[tuple[str, str]]:
    """Each selector with its declarations, if any of them is relevant. Nested selectors are skipped."""
    open_blocks: list[tuple[str, bool]] = []  # The prelude, and whether rules inside the block apply.
    for text, brace in _TOKEN.findall(_COMMENT.sub("", sheet)):
        if brace == "{":
            prelude = text.rpartition(";")[2].strip()
            is_active = not open_blocks or open_blocks[-1][1]
            is_group = prelude.startswith(("@media", "@layer", "@supports"))
            open_blocks.append((prelude, is_active and is_group and not _OTHER_MEDIA.search(prelude)))
        elif open_blocks:
            prelude = open_blocks.pop()[0]
            if (not open_blocks or open_blocks[-1][1]) and _DECLARATION.search(text):
                yield from ((selector.strip(), text) for selector in _SELECTOR.findall(prelude))


def _compute_specificity(selector: str) -> tuple[int, int, int]:
    classes = len(re.findall(r"[.\[]|:(?!not|is|where)", selector))
    return selector.count("#"), classes, len(re.findall(r"(?:^|[\s>+~(])[a-zA-Z]", selector))


def _find_shadow_root(node: LexborNode) -> LexborNode | None:
    ancestor = node.parent
    while ancestor and ancestor.tag != SHADOW_ROOT:
        ancestor = ancestor.parent
    return ancestor


def _get_scope(node: LexborNode) -> int | None:
    return _get_id(_find_shadow_root(node))


def _get_id(node: LexborNode | None) -> int | None:
    return node.mem_id if node else None
