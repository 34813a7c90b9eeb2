"""An HTML tree -> its lines of text in reading order, and the elements that span them."""

import re
from collections.abc import Callable, Iterator

from selectolax.lexbor import LexborHTMLParser, LexborNode

from smallprint.errors import ReadError
from smallprint.i18n import _
from smallprint.readers.html import inline
from smallprint.readers.html.frames import FRAME_TAGS, get_frame_url, has_legal_name, is_widget
from smallprint.readers.html.lists import ListCounter
from smallprint.readers.html.page import HtmlLine, HtmlPage, Region
from smallprint.readers.html.panels import find_empty_toggles, iterate_siblings
from smallprint.readers.html.styles import SHADOW_ROOT, Style, compute_styles
from smallprint.readers.html.tables import Table
from smallprint.readers.text_wrapping import has_label, unwrap_lines
from smallprint.segmentation.blocks import Block, Content
from smallprint.text.normalization import normalize_line

MAX_NESTING = 5_000
MAX_TAGS = 1_000_000

_NESTING_TAG = re.compile(
    r"<(/?)(?!(?:area|base|br|col|d[dt]|embed|hr|img|input|li|link|meta|option|p|path|source|t[dhr]|use|wbr)\b)"
    r"[a-z]",
    re.I,
)
# XHTML allows these; as HTML they would swallow the rest of the page.
_SELF_CLOSED = re.compile(r"<(script|title|style|iframe|textarea|select|video)\b[^<>]*/>", re.I)
_HEADING_LEVELS = {f"h{rank}": rank for rank in range(1, 7)}
_BLOCK_TAGS = frozenset(
    "address article aside blockquote body caption center dd details dialog div dl dt fieldset figcaption "  # noqa: SIM905
    "figure footer form header hgroup hr legend li main menu nav noscript ol p pre section summary table "
    "td textarea th tr ul".split()
).union(_HEADING_LEVELS)
_IGNORED_TAGS = frozenset(
    "audio canvas datalist noembed noframes rp rt script select style svg template title video".split()  # noqa: SIM905
)
_TEMPLATE_TAG = re.compile(r"<(/?)template(?=[\s>])([^<>]*)>", re.I)
_BLOCK_DISPLAYS = ("block", "flex", "grid", "list-item", "table", "table-row", "flow-root")
_BOILERPLATE_NAMES = (
    "nav",
    "footer",
    "aside",
    "noscript",
    "navigation",
    "contentinfo",
    "banner",
    "menu",
    "menubar",
)
_MAX_WARNINGS = 20

REPEATED_FRAME = Content([])
"""What a `FrameReader` returns for a file whose text is already in the page."""

type FrameReader = Callable[[LexborNode], Content | None]
"""Returns the content of a frame element, or None if its file is not available."""


def parse_tree(html: str) -> LexborHTMLParser:
    # Checked beforehand, since parsing is quadratic in the depth.
    if html.count("<") > MAX_TAGS:
        raise ReadError(f"The page has more than {MAX_TAGS:,} tags.")
    depth = 0
    for closing in _NESTING_TAG.findall(html):
        depth = max(0, depth - 1) if closing else depth + 1
        if depth > MAX_NESTING:
            raise ReadError(f"The page nests its elements more than {MAX_NESTING:,} deep.")
    html = _SELF_CLOSED.sub(r"<\1></\1>", html)
    html = _expose_shadow_roots(html)
    # In the head, the text of a <noscript> would spill out of it.
    return LexborHTMLParser(html.replace("<noscript", "<body><noscript", 1))


def _expose_shadow_roots(html: str) -> str:
    open_tags: list[str] = []

    def rename_tag(match: re.Match[str]) -> str:
        if match[1]:
            return f"</{open_tags.pop()}>" if open_tags else match[0]
        open_tags.append(SHADOW_ROOT if re.search(r"\sshadow(?:root|mode)", match[2], re.I) else "template")
        return f"<{open_tags[-1]}{match[2]}>"

    return _TEMPLATE_TAG.sub(rename_tag, html)


def build_page(
    tree: LexborHTMLParser,
    read_frame: FrameReader = lambda node: None,
    load_sheet: Callable[[str], str] = lambda url: "",
) -> HtmlPage:
    builder = _PageBuilder(tree, compute_styles(tree, load_sheet), read_frame)
    root = tree.body or tree.css_first("frameset")
    # Each visit yields its children: recursion without Python's limit on depth.
    visits = [builder.visit_node(root)] if root else []
    while visits:
        if (child := next(visits[-1], None)) is None:
            visits.pop()
        else:
            visits.append(builder.visit_node(child))
    builder.flush_line()
    return builder.page


class _PageBuilder:
    def __init__(self, tree: LexborHTMLParser, styles: dict[int, Style], read_frame: FrameReader) -> None:
        self.page = HtmlPage()
        self.styles = styles
        self.read_frame = read_frame
        self.empty_toggles = find_empty_toggles(tree)
        self.has_main = tree.css_matches("main, [role=main]")
        self.shadow_roots = {root.parent.mem_id: root for root in tree.css(SHADOW_ROOT) if root.parent}
        self.unslotted: list[dict[str, list[LexborNode]]] = []  # each open host's children, by slot name
        self.tables: list[Table] = []
        self.icon_labels: list[str] = []  # of the current cell
        self.has_text = False  # whether `parts` holds more than alt texts
        self.has_empty_panel = False
        self.in_cell = False
        self.in_main = False
        self.in_boilerplate = False
        self.parts: list[str] = []
        self.link_length = 0
        self.control_count = 0
        self.lists: list[ListCounter] = []
        self.labels: list[str] = []  # of the items that have had no text yet
        self.heading_level = 0
        self.in_link = False
        self.in_pre = False

    def visit_node(self, node: LexborNode) -> Iterator[LexborNode]:
        tag = node.tag or ""
        if node.is_text_node:
            self.write_text(node.text_content or "")
        elif tag == "br":
            self.parts.append(" " if self.heading_level else "\n")
        elif node.is_element_node:
            attributes, style = node.attributes, self.styles.get(node.mem_id, {})
            if not self.write_replacement(node, tag, attributes, style) and tag not in _IGNORED_TAGS:
                yield from self.visit_element(node, tag, attributes, style)

    def write_replacement(
        self, node: LexborNode, tag: str, attributes: inline.Attributes, style: Style
    ) -> bool:
        """Write an element whose wording is not that of its children. Returns False for any other."""
        decoration = style.get("text-decoration", "line-through" if tag in ("s", "strike") else "")
        if tag == "del" or "line-through" in decoration:
            if node.text(strip=True):
                self.add_warning(_("Struck-through text was left out."))
            if tag in ("td", "th") and self.tables:
                self.tables[-1].add_cell(node, [])
            elif tag == "li" and self.lists:
                self.lists[-1].assign_label(node)  # It keeps its number.
        elif tag in FRAME_TAGS:
            return self.write_frame(node, style)
        elif tag == "img":
            text = inline.get_alt_text(attributes, in_cell=self.in_cell)
            if text and not self.in_link and not self.heading_level:
                self.parts.append(f" {normalize_line(text)} ")
        elif (label := inline.get_icon_label(node, tag, attributes)) is not None:
            self.icon_labels.append(label)
        elif wording := inline.unmask_address(attributes) or inline.get_footnote_mark(
            node, tag, attributes, style
        ):
            self.write_text(wording)
        else:
            return False
        return True

    def write_frame(self, node: LexborNode, style: Style) -> bool:
        """Returns False if the element's fallback content is to be read instead."""
        is_named = has_legal_name(node)
        if is_widget(node, style) or (self.in_boilerplate and not is_named):
            return True
        self.flush_line()
        content = self.read_frame(node)
        if content and (content.blocks or content is REPEATED_FRAME):
            repeats_title = [line.block.text for line in self.page.lines[-1:]] == [
                b.text for b in content.blocks[:1]
            ]
            self.page.lines += [HtmlLine(block, 0) for block in content.blocks[repeats_title:]]
            for warning in content.warnings:
                self.add_warning(warning)
            self.page.is_incomplete |= content.is_incomplete
            return True
        follows_heading = any(line.block.kind == "heading" for line in self.page.lines[-1:])
        is_in_content = content is None and (self.in_main or not self.has_main)
        url = get_frame_url(node)
        if (url or "srcdoc" in node.attributes) and (is_named or follows_heading or is_in_content):
            name = normalize_line(node.attributes.get("title") or url or "srcdoc")[:100]
            self.add_warning(
                _("The embedded page or file “{name}” was not read. Save it and review it too.", name=name)
            )
            self.page.is_incomplete = True
        return node.tag != "object"

    def add_warning(self, warning: str) -> None:
        if warning not in self.page.warnings and len(self.page.warnings) < _MAX_WARNINGS:
            self.page.warnings += (warning,)

    def iterate_children(self, node: LexborNode, tag: str) -> Iterator[LexborNode]:
        """Yield children in rendering order: a host's shadow root, whose slots yield its children."""
        if root := self.shadow_roots.get(node.mem_id):
            slots: dict[str, list[LexborNode]] = {}
            for child in node.iter(include_text=True):
                if child.mem_id != root.mem_id:
                    name = child.attributes.get("slot") if child.is_element_node else None
                    slots.setdefault(name or "", []).append(child)
            self.unslotted.append(slots)
            yield root
            for children in self.unslotted.pop().values():
                yield from children
        elif tag == "slot" and self.unslotted:
            slots = self.unslotted.pop()  # Slotted children belong to the enclosing scope.
            children = slots.pop(node.attributes.get("name") or "", [])
            yield from children
            self.unslotted.append(slots)
            if not children:
                yield from node.iter(include_text=True)
        else:
            yield from node.iter(include_text=True)

    def visit_element(
        self, node: LexborNode, tag: str, attributes: inline.Attributes, style: Style
    ) -> Iterator[LexborNode]:
        role, display = attributes.get("role"), style.get("display", "")
        outer = self.heading_level, self.in_link, self.in_pre, self.in_cell, self.in_main, self.in_boilerplate
        is_control = tag in ("button", "input") or role == "button"
        is_block = tag in _BLOCK_TAGS or role in ("heading", "listitem") or display in _BLOCK_DISPLAYS
        is_block = is_block and (tag in _HEADING_LEVELS or not self.heading_level)
        is_separate = (
            tag in _BLOCK_TAGS or display in (*_BLOCK_DISPLAYS, "table-cell") or self.is_flex_item(node)
        )
        if is_block and tag not in _BLOCK_TAGS and not role and self.is_flex_item(node):
            is_block = False  # Flex items stand side by side.
        if is_block:
            self.flush_line()
        elif is_separate:
            self.write_text(" ")
        region = Region(tag, attributes, len(self.page.lines), control_count=-self.control_count)
        is_toggle = self.heading_level or "aria-expanded" in attributes or "aria-controls" in attributes
        self.control_count += not is_toggle and (
            is_control or (tag == "a" and attributes.get("href", "#") == "#")
        )
        self.in_link |= (is_control and not is_toggle) or (tag == "a" and "href" in attributes)
        self.in_pre |= tag in ("pre", "textarea") or "white-space:pre" in _normalize_inline_style(attributes)
        self.in_main |= "main" in (tag, role)
        self.in_boilerplate |= not self.in_main and (
            tag in (*_BOILERPLATE_NAMES, "header") or role in _BOILERPLATE_NAMES
        )
        self.in_boilerplate |= tag in ("nav", "noscript")
        if tag in _HEADING_LEVELS or role == "heading":
            self.heading_level = _HEADING_LEVELS.get(tag) or _HEADING_LEVELS.get(
                f"h{attributes.get('aria-level')}", 2
            )
        if tag in ("ol", "ul"):
            self.lists.append(ListCounter(node))
        elif tag == "li":
            self.labels.append(self.lists[-1].assign_label(node) if self.lists else "")
        elif tag == "table":
            self.tables.append(Table())
        elif tag in ("td", "th"):
            self.in_cell, self.icon_labels = True, []

        yield from self.iterate_children(node, tag)

        if node.mem_id in self.empty_toggles and not self.in_boilerplate:
            self.mark_empty_panel(region.start)
        if is_block:
            self.flush_line()
            if self.tables:
                self.end_table_part(node, tag, region.start)
            region.end, region.control_count = len(self.page.lines), region.control_count + self.control_count
            if region.end > region.start:
                self.page.regions.append(region)
        elif is_control or is_separate:
            self.write_text(" ")
        if tag in ("ol", "ul"):
            self.lists.pop()
        elif tag == "li":
            del self.labels[-1:]
        elif tag == "table":
            self.tables.pop()
            if self.tables:
                self.tables[-1].has_nested_table = True
        self.heading_level, self.in_link, self.in_pre, self.in_cell, self.in_main, self.in_boilerplate = outer

    def is_flex_item(self, node: LexborNode) -> bool:
        style = self.styles.get(node.parent.mem_id) if self.styles and node.parent else None
        return bool(style and style.get("display", "").endswith(("flex", "grid")))

    def mark_empty_panel(self, start: int) -> None:
        """Mark the line of the toggle that has just been written, which began at line `start`."""
        if self.has_text:
            self.has_empty_panel = True
        elif len(self.page.lines) > start:
            self.page.lines[-1] = HtmlLine(self.page.lines[-1].block, 0, has_empty_panel=True)

    def end_table_part(self, node: LexborNode, tag: str, start: int) -> None:
        table, lines, regions = self.tables[-1], self.page.lines, self.page.regions
        if tag in ("td", "th"):
            if len(lines) == start and (label := normalize_line(" ".join(dict.fromkeys(self.icon_labels)))):
                lines.append(HtmlLine(self.build_block(label), 0))
            table.add_cell(node, lines[start:])
        elif tag == "tr":
            if row := table.end_row(lines[start:]):
                lines[start:] = [row]
                while regions and regions[-1].start >= start:
                    regions.pop()
            if not any(sibling.tag == "tr" for sibling in iterate_siblings(node)):
                table.end_row_group()

    def write_text(self, text: str) -> None:
        if not self.parts and text.isspace():
            return
        self.parts.append(text if self.in_pre else re.sub(r"\s+", " ", text))
        self.has_text |= bool(text.strip())
        self.link_length += len(text.strip()) if self.in_link else 0

    def flush_line(self) -> None:
        text = "".join(self.parts) if self.has_text or self.in_cell else ""  # A lone image is a picture.
        has_empty_panel = self.has_empty_panel
        link_length = 0 if has_empty_panel else self.link_length
        self.parts, self.link_length, self.has_text, self.has_empty_panel = [], 0, False, False
        if not text:
            return
        lines = [
            line.rstrip() if self.in_pre and normalize_line(line) else normalize_line(line)
            for line in text.split("\n")
        ]
        paragraphs = [
            normalize_line(part) for part in (unwrap_lines(lines) if len(lines) > 1 else lines) if part
        ]
        link_ratio = min(1, link_length / max(1, sum(map(len, paragraphs))))
        for paragraph in paragraphs:
            self.page.lines.append(HtmlLine(self.build_block(paragraph), link_ratio, has_empty_panel))

    def build_block(self, text: str) -> Block:
        labels, self.labels = self.labels, []
        if not has_label(text):  # else the author typed the number, and the style sheet hides the list's
            text = " ".join(filter(None, [*labels, text]))
        if self.heading_level:
            return Block(text, "heading", self.heading_level)
        return Block(text, "item", max(1, len(self.lists))) if labels else Block(text, depth=len(self.lists))


def _normalize_inline_style(attributes: dict[str, str | None]) -> str:
    return (attributes.get("style") or "").replace(" ", "").replace("pre-wrap", "pre").lower()
