"""The reader for acts in EUR-Lex XHTML. Old and new markup differ by the class prefix `oj-`."""

import re
from collections.abc import Iterator
from dataclasses import replace
from itertools import groupby

from smallprint.corrigenda.acts.builder import (
    build_list_item,
    build_provision,
    check_element_depth,
    join_parts,
    mark_footnote_call,
    merge_title_lines,
    normalize_text,
)
from smallprint.corrigenda.acts.hierarchy import build_hierarchy, group_quotations
from smallprint.corrigenda.acts.labels import parse_worded_label, split_marker
from smallprint.corrigenda.acts.tree import Provision, ProvisionKind
from smallprint.corrigenda.formex import Element
from smallprint.corrigenda.results import IMAGE
from smallprint.corrigenda.xhtml import parse_html

type Parts = list[Provision]

_JOURNAL_CLASS = re.compile(r"""class=["']?(?:oj-)?(?:doc-ti|ti-art)\b""")
_BLOCK_TAGS = frozenset("p div table tbody thead tr td th ul ol li dl dt dd h1 h2 h3 h4 h5 h6 hr".split())  # noqa: SIM905
_INVISIBLE_TAGS = frozenset({"script", "style", "head"})
_HEADING_CLASSES = ("doc-ti", "sti-art", "ti-section-2", "ti-tbl")
_MAX_LABEL_LENGTH = 16


def is_journal(html: str) -> bool:
    return bool(_JOURNAL_CLASS.search(html))


def parse_page(html: str) -> tuple[Provision, dict[str, str]]:
    """Return the act's tree, and the page header's fields by class, such as `hd-date`, `hd-lg`
    and `hd-oj`.
    """
    page = parse_html(html)
    lines = [(_get_class(p), p) for p in page.iter("p")]
    page_header = {
        name: normalize_text("".join(p.itertext())) for name, p in reversed(lines) if name.startswith("hd-")
    }
    act_elements = [p for name, p in lines if name in ("doc-ti", "ti-art", "normal", "note")] or [page]
    ancestors = set(act_elements[-1].iterancestors())  # A page saved from a browser has menus around the act.
    root = next((element for element in act_elements[0].iterancestors() if element in ancestors), page)
    check_element_depth(root)
    return merge_title_lines(build_hierarchy(_read_contents(root))), page_header


def _read_contents(element: Element) -> Parts:
    parts: Parts = []
    for is_text, fragments in groupby(
        _iter_fragments(element), key=lambda fragment: isinstance(fragment, str)
    ):
        if not is_text:
            parts += (fragment for fragment in fragments if isinstance(fragment, Provision))
        elif text := normalize_text("".join(map(str, fragments))):
            parts.append(Provision("text", text=text))
    return parts


def _iter_fragments(element: Element) -> Iterator[str | Provision]:
    yield element.text or ""
    for child in element:
        if child.tag in _BLOCK_TAGS:
            yield " "
            yield from _read_block(child)
        elif child.tag == "img":
            yield f" {IMAGE} "
        elif child.tag == "br":
            yield " "
        elif child.tag == "a" and "#ntr" in child.get("href", ""):
            yield mark_footnote_call(normalize_text("".join(child.itertext())))
        elif child.tag not in _INVISIBLE_TAGS:
            yield from _iter_fragments(child)
        yield child.tail or ""


def _read_block(element: Element) -> Parts:
    name = _get_class(element)
    if element.tag == "table":
        return _read_table(element)
    parts = [] if name.startswith("hd-") else _read_contents(element)
    if not parts:
        return []
    if name == "final":
        return [Provision("signature", children=tuple(parts))]
    if name == "enumeration-spacing" and parts[0].kind == "text" and len(parts[0].text) <= _MAX_LABEL_LENGTH:
        return [build_list_item(parts[0].text, group_quotations(parts[1:]))]
    if element.tag != "p" or len(parts) > 1 or parts[0].kind != "text":
        return parts
    return [_read_line(name, parts[0].text, element)]


def _read_line(name: str, text: str, element: Element) -> Provision:
    if name == "ti-art":
        return Provision("article", text)
    if name == "note":
        if "quotation" in " ".join(a.get("class", "") for a in element.iter("a")):
            text = text.removesuffix('"').rstrip()  # EUR-Lex adds a mark that the Journal does not print.
        label, _, rest = text.partition(" ")
        return Provision("footnote", label, rest) if label.endswith(")") else Provision("footnote", text=text)
    worded_label = parse_worded_label(text)
    starts_annex = name == "doc-ti" and (worded_label or _follows_separator(element))
    if starts_annex or name == "ti-section-1" or name.startswith("ti-grseq"):
        kind: ProvisionKind = "annex" if starts_annex else "section"
        if worded_label and worded_label[0] != "article":
            kind, label, rest = worded_label
        else:
            label, rest = (text, "") if name == "ti-section-1" else split_marker(text)
        return Provision(kind, label, children=(Provision("heading", text=rest),) if rest else ())
    return Provision("heading" if name in _HEADING_CLASSES else "text", text=text)


def _follows_separator(title: Element) -> bool:
    for element in (title, *title.iterancestors()):
        if (previous := element.getprevious()) is not None:
            return _get_class(previous) == "doc-sep"
    return False


def _read_table(table: Element) -> Parts:
    rows = [row.xpath("td|th") for row in table.xpath("tr|*/tr")]
    if any(_get_class(p).startswith("hd-") for cells in rows for cell in cells for p in cell):
        return []
    row_contents = [[group_quotations(_read_contents(cell)) for cell in cells] for cells in rows]
    caption = [part for caption in table.findall("caption") for part in _read_contents(caption)]
    if _get_class(table) != "table":  # A layout table for a list.
        return caption + [
            part for cells in row_contents for part in _read_list_row([cell for cell in cells if cell])
        ]
    children = [
        Provision("row", children=tuple(map(_build_cell, cells, parts, strict=False)))
        for cells, parts in zip(rows, row_contents, strict=True)
    ]
    return [Provision("table", children=(*caption, *children))]


def _build_cell(cell: Element, parts: Parts) -> Provision:
    rows, columns = (cell.get(name, "")[:4] for name in ("rowspan", "colspan"))
    spans = (int(rows) if rows.isdecimal() else 1, int(columns) if columns.isdecimal() else 1)
    return replace(build_provision("cell", "", parts), spans=spans)


def _read_list_row(cells: list[Parts]) -> Parts:
    if len(cells) < 2 or len(cells[0]) > 1 or cells[0][0].kind != "text":
        return [part for cell in cells for part in cell]
    label, rest = cells[0][0].text, [part for cell in cells[1:] for part in cell]
    if (
        len(label) <= _MAX_LABEL_LENGTH
        and not parse_worded_label(label)
        and (len(cells) == 2 or split_marker(label)[0])
    ):
        return [build_list_item(label, rest)]
    if all(part.kind == "text" for part in rest):
        return [join_parts("text", [*cells[0], *rest])]
    return [*cells[0], *rest]


def _get_class(element: Element) -> str:
    return str(element.get("class", "")).partition(" ")[0].removeprefix("oj-")
