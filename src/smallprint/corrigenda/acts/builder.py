"""Constructors for provisions, shared by the readers, and the rendering of a tree as one text."""

import re
import unicodedata
from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace

from smallprint.corrigenda.acts.labels import parse_label_number, parse_worded_label
from smallprint.corrigenda.acts.tree import CELL_BORDER, Provision, ProvisionKind
from smallprint.corrigenda.formex import Element
from smallprint.errors import ReadError
from smallprint.text.normalization import normalize_whitespace

MAX_DEPTH = 80

_CALL_START, _CALL_END = "\x01", "\x02"  # Illegal in XML, so never in the input.
_CALL = re.compile(f"{_CALL_START}([^{_CALL_START}{_CALL_END}]*){_CALL_END}")
_STRIP_CALL_MARKERS = {ord(_CALL_START): None, ord(_CALL_END): None}
_DEPENDENT_KINDS = ("point", "indent", "quotation", "table")


def check_element_depth(root: Element) -> None:
    if root.xpath("boolean(*" + "/*" * MAX_DEPTH + ")"):
        raise ReadError(f"The act is nested more than {MAX_DEPTH} levels deep.")


def check_provision_depth(root: Provision, max_depth: int = MAX_DEPTH) -> None:
    level = [root]
    for _ in range(max_depth):
        level = [child for node in level for child in node.children]
    if level:
        raise ReadError(f"The provisions are nested more than {max_depth} levels deep.")


def mark_footnote_call(label: str) -> str:
    """Return the footnote call `label` between markers, which `render_tree` turns into offsets."""
    return f" {_CALL_START}{label}{_CALL_END}"


def normalize_text(text: str) -> str:
    return unicodedata.normalize("NFC", normalize_whitespace(text))


def append_children(parent: Provision, children: Iterable[Provision]) -> Provision:
    return replace(parent, children=(*parent.children, *children))


def join_parts(kind: ProvisionKind, parts: Sequence[Provision], label: str = "") -> Provision:
    """Return a provision with the labels and texts of `parts` joined on one line."""
    fragments = (fragment for part in parts for node in part.walk() for fragment in (node.label, node.text))
    return Provision(kind, label, " ".join(filter(None, fragments)), page=parts[0].page if parts else None)


def merge_title_lines(act: Provision) -> Provision:
    """Join the title lines of `act`: the Journal prints a title on several lines but quotes it on one."""
    lines = [child for child in act.children if child.kind == "heading"]
    return (
        replace(act, children=(join_parts("heading", lines), *act.children[len(lines) :])) if lines else act
    )


def build_provision(kind: ProvisionKind, label: str, parts: Sequence[Provision]) -> Provision:
    """Return a provision that takes its own text from the first of `parts`, if that is a text node."""
    if parts and parts[0].kind == "text":
        return replace(parts[0], kind=kind, label=label, children=attach_lists(parts[1:], "subparagraph"))
    return Provision(kind, label, children=tuple(parts), page=parts[0].page if parts else None)


def build_list_item(label: str, parts: Sequence[Provision]) -> Provision:
    return build_provision("point" if parse_label_number(label) else "indent", label, parts)


def attach_lists(parts: Iterable[Provision], kind: ProvisionKind) -> tuple[Provision, ...]:
    """Convert each text node to `kind`, and attach the list that it introduces and its closing text."""
    groups: list[list[Provision]] = []
    for part in parts:
        is_continuation = part.kind == "text" and part.text[:1].islower() and groups and len(groups[-1]) > 1
        if groups and groups[-1][0].kind == "text" and (part.kind in _DEPENDENT_KINDS or is_continuation):
            groups[-1].append(part)
        else:
            groups.append([part])
    return tuple(
        replace(first, kind=kind, children=(*first.children, *rest)) if first.kind == "text" else first
        for first, *rest in groups
    )


class ProvisionStack:
    """The open provisions, by label style, while a flat sequence is nested.

    `complete` builds a provision from its children when it is popped.
    """

    def __init__(self, complete: Callable[[Provision, list[Provision]], Provision]) -> None:
        self._complete = complete
        self._frames: list[tuple[str, Provision, list[Provision]]] = [("act", Provision("act"), [])]

    @property
    def letter_label(self) -> str:
        """The label of the innermost open provision that is numbered with a letter."""
        return next((node.label for style, node, _ in reversed(self._frames) if style[:1] in ("a", "A")), "")

    def push_provision(self, style: str, provision: Provision) -> None:
        self._frames.append((style, provision, []))

    def add_child(self, provision: Provision) -> None:
        self._frames[-1][2].append(provision)

    def pop_styles(self, *styles: str) -> None:
        """Pop the outermost provision that has one of `styles`, and all provisions inside it."""
        depths = (depth for depth, (style, _, _) in enumerate(self._frames) if style in styles)
        self._pop_to_depth(next(depths, len(self._frames)))

    def pop_all(self) -> list[Provision]:
        """Pop every open provision, and return the top-level list."""
        self._pop_to_depth(1)
        return self._frames[0][2]

    def _pop_to_depth(self, depth: int) -> None:
        while len(self._frames) > depth:
            _, provision, children = self._frames.pop()
            self.add_child(self._complete(provision, children))


def render_tree(root: Provision) -> tuple[str, Provision]:
    """Return the text of `root`, and a copy of the tree with offsets into that text."""
    renderer = _TextRenderer()
    root = renderer.render_provision(root)
    return "".join(renderer.chunks), root


class _TextRenderer:
    def __init__(self) -> None:
        self.chunks: list[str] = []
        self.length = 0
        self.separator = ""  # Written before the next text.

    def render_provision(self, provision: Provision) -> Provision:
        label = provision.label.translate(_STRIP_CALL_MARKERS)
        text, calls = provision.text.translate(_STRIP_CALL_MARKERS), provision.calls
        if text != provision.text:
            matches = enumerate(_CALL.finditer(provision.text))
            calls = tuple((match.start() - 2 * n, match.end() - 2 * n - 2) for n, match in matches)
        start = self.length + len(self.separator)
        if label:
            self._append_text(label, " " if text or _has_inline_child(provision) else "\n")
        text_start = self.length + len(self.separator) if text or not label else self.length
        if text:
            self._append_text(text, "\n")
        children = (
            self._render_row(provision)
            if _is_simple_row(provision)
            else map(self.render_provision, provision.children)
        )
        rendered_children = tuple(children)
        if self.length < start:  # The provision is empty.
            start = text_start = self.length
        return Provision(
            provision.kind, label, text, rendered_children, calls, provision.page, provision.spans,
            start, text_start, self.length,
        )  # fmt: skip

    def _render_row(self, row: Provision) -> Iterable[Provision]:
        for index, cell in enumerate(row.children):
            if index:
                self._append_text(CELL_BORDER.strip(), " ")
            yield self.render_provision(cell)
            if cell.text:
                self.separator = " "
        self.separator = "\n"

    def _append_text(self, text: str, separator: str) -> None:
        self.chunks += (self.separator, text)
        self.length += len(self.separator) + len(text)
        self.separator = separator


def _has_inline_child(provision: Provision) -> bool:
    """Return whether the first child of `provision` is on the same line as its label."""
    first = provision.children[0] if provision.children else None
    is_plain = first is not None and bool(first.text) and not first.label
    return is_plain and provision.kind != "article" and not parse_worded_label(provision.label)


def _is_simple_row(row: Provision) -> bool:
    cells = row.children
    return row.kind == "row" and any(c.text for c in cells) and not any(c.children for c in cells)
