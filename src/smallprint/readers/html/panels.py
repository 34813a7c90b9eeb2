"""Collapsible sections whose text a script inserts when they are opened."""

import json
import re
from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import cached_property
from html import escape

from selectolax.lexbor import LexborHTMLParser, LexborNode

from smallprint.readers.text_wrapping import has_label
from smallprint.segmentation.blocks import Block
from smallprint.text.normalization import normalize_line

_TOGGLES = "summary, [aria-expanded], [data-toggle=collapse], [data-bs-toggle=collapse], [role=tab]"
_TARGET_ATTRIBUTES = ("aria-controls", "data-bs-target", "data-target", "href")
_SECTION_NAME = re.compile(r"accordion|collaps|faq|disclosure|expansion", re.I)
_WRAPPER_DEPTH = 3
_MARKUP = re.compile(r"</(?:p|div|li|h[1-6])>|<br\b", re.I)


def find_empty_toggles(tree: LexborHTMLParser) -> set[int]:
    """Return the `mem_id` of each element that toggles a section without text."""
    toggles = [node for node in tree.css(_TOGGLES) if "aria-haspopup" not in node.attributes]
    by_id = {node.id: node for node in tree.css("[id]")} if toggles else {}
    return {node.mem_id for node in toggles if _is_section_title(node) and _is_panel_empty(node, by_id)}


def _list_wrappers(node: LexborNode) -> list[LexborNode]:
    """Return `node` and up to `_WRAPPER_DEPTH` ancestors."""
    nodes = [node]
    while len(nodes) <= _WRAPPER_DEPTH and (parent := nodes[-1].parent) and parent.tag != "body":
        nodes.append(parent)
    return nodes


def _is_section_title(toggle: LexborNode) -> bool:
    """Return False if `toggle` opens a menu, a search field or a chat."""
    if (
        toggle.tag == "summary"
        or toggle.attributes.get("role") == "tab"
        or toggle.css_first("h2, h3, h4, h5")
    ):
        return True
    return has_label(normalize_line(toggle.text())) or any(
        re.fullmatch(r"dt|h[1-6]", node.tag or "")
        or node.attributes.get("role") == "heading"
        or _SECTION_NAME.search(f"{node.tag} {node.attributes.get('class')}")
        for node in _list_wrappers(toggle)[:3]
    )


def _is_panel_empty(toggle: LexborNode, by_id: dict[str | None, LexborNode]) -> bool:
    if toggle.tag == "summary":
        return not any(map(_has_content, iterate_siblings(toggle)))
    for name in _TARGET_ATTRIBUTES:
        targets = (toggle.attributes.get(name) or "").split()
        if panels := [by_id[key] for target in targets if (key := target.removeprefix("#")) in by_id]:
            return not any(map(_has_content, panels))
    if toggle.attributes.get("role") == "tab":
        return "aria-controls" in toggle.attributes
    if toggle.attributes.get("aria-expanded") == "true" or toggle.css_first("p, li"):
        return False
    for node in _list_wrappers(toggle):
        if following := next(filter(_has_content, iterate_siblings(node)), None):
            is_next_section = following.tag == node.tag and following.css_matches(_TOGGLES)
            is_next_section &= following.attributes.get("class") == node.attributes.get("class")
            is_next_title = following.tag == node.tag and following.tag in ("dt", "h3", "h4", "h5", "h6")
            return is_next_section or is_next_title or following.tag in ("h1", "h2", "footer")
        if any(sibling.tag in ("dd", "div", "section") for sibling in iterate_siblings(node)):
            break
    return True


def iterate_siblings(node: LexborNode) -> Iterator[LexborNode]:
    sibling = node.next
    while sibling:
        yield sibling
        sibling = sibling.next


def _has_content(node: LexborNode) -> bool:
    if not node.is_element_node:
        return bool((node.text_content or "").strip())
    if node.tag in ("script", "style", "svg"):
        return False
    text = node.text(strip=True)
    is_placeholder = len(text) < 25 and text.endswith(("...", "…"))  # "Loading…"
    return bool(text and not is_placeholder) or node.css_matches("iframe")


class EmbeddedData:
    """The JSON from which a page's scripts render it, such as Next.js's `__NEXT_DATA__`."""

    def __init__(self, tree: LexborHTMLParser, parse_markup: Callable[[str], list[Block]]) -> None:
        self._tree, self._parse_markup = tree, parse_markup

    def find_section(self, title: str) -> list[Block]:
        """Return the blocks under `title`, or [] if there is no unique match."""
        candidates = self._sections.get(title.casefold(), set())
        return list(*candidates) if len(candidates) == 1 else []

    @cached_property
    def _sections(self) -> dict[str, set[tuple[Block, ...]]]:
        sections: dict[str, set[tuple[Block, ...]]] = {}
        for script in self._tree.css("script[type*=json i]"):
            with suppress(ValueError, RecursionError):
                for title, blocks in self._iterate_sections(json.loads(script.text())):
                    if blocks:
                        sections.setdefault(normalize_line(title).casefold(), set()).add(tuple(blocks))
        return sections

    def _iterate_sections(self, value: object) -> Iterator[tuple[str, list[Block]]]:
        """Yield (title, blocks) for markup under a heading, and objects with a title and body."""
        if isinstance(value, str) and re.search(r"<h[1-6]", value, re.I):
            open_sections: list[tuple[Block, list[Block]]] = []
            for block in [*self._parse_string(value), Block("", "heading")]:
                while block.kind == "heading" and open_sections and open_sections[-1][0].depth >= block.depth:
                    heading, body = open_sections.pop()
                    yield heading.text, body
                for _, body in open_sections:
                    body.append(block)
                if block.kind == "heading":
                    open_sections.append((block, []))
        elif isinstance(value, dict):
            titles = [value.get(key) for key in ("title", "heading", "header", "question", "label", "name")]
            bodies = [
                value.get(key) for key in ("html", "body", "content", "answer", "acceptedAnswer", "text")
            ]
            title = next((title for title in titles if isinstance(title, str)), None)
            content = next(filter(None, bodies), None)
            content = content.get("text") or content.get("html") if isinstance(content, dict) else content
            parts = content if isinstance(content, list) else [content]
            if title and all(isinstance(part, str) for part in parts):
                blocks = [block for part in parts for block in self._parse_string(str(part))]
                yield title, [block for block in blocks if block.text != title]
        for child in value.values() if isinstance(value, dict) else value if isinstance(value, list) else ():
            yield from self._iterate_sections(child)

    def _parse_string(self, text: str) -> list[Block]:
        text = text.encode(errors="replace").decode()  # JSON can hold lone surrogates.
        return self._parse_markup(text if _MARKUP.search(text) else f"<pre>{escape(text)}</pre>")
