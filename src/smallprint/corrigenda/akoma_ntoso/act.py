"""Writes an act as an Akoma Ntoso `act`, with its provisions nested as in AKN4EU."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import count, groupby, takewhile

from smallprint.corrigenda.acts.builder import check_provision_depth
from smallprint.corrigenda.acts.tree import DIVISIONS, Act, Provision
from smallprint.corrigenda.akoma_ntoso.blocks import ITEM_KINDS, BlockWriter
from smallprint.corrigenda.akoma_ntoso.identifiers import EidPath, append_part, format_eid
from smallprint.corrigenda.akoma_ntoso.markup import add_element, create_document
from smallprint.corrigenda.akoma_ntoso.metadata import Work, add_events, add_meta, add_references
from smallprint.corrigenda.formex import Element

MAX_DEPTH = 50  # Each provision takes up to four levels of XML, and parsers stop at 256.

_SECTION_INDICES = {"preamble": 1, "body": 2, "signature": 3, "annex": 4, "appendix": 4}
_PREAMBLE_GROUPS = {"citation": ("citations", "cits"), "recital": ("recitals", "recs")}
_PARAGRAPH_KINDS = ("paragraph", "subparagraph")
_ELEMENT_KINDS = (
    "part",
    "title",
    "chapter",
    "section",
    "subsection",
    "article",
    *_PARAGRAPH_KINDS,
    *ITEM_KINDS,
)
_HIERARCHICAL_KINDS = (*_ELEMENT_KINDS, *DIVISIONS, "recital", "citation")


def build_act_element(act: Act, work: Work) -> tuple[Element, dict[int, str]]:
    """Return the `act` element, and the eId of each provision that has one, by the provision's `id`."""
    check_provision_depth(act.root, MAX_DEPTH)
    element, hierarchy = create_document("act", work.type or "ACT"), _HierarchyWriter(act)
    element.set("contains", "singleVersion" if act.consolidated else "originalVersion")
    meta = add_meta(element, work, act.language, version=act.consolidated)
    add_events(meta, {"adoption": (work.date, "original"), "entryIntoForce": (work.in_force, "original")})
    add_references(meta, work, act.language)

    blocks = hierarchy.blocks
    title, preamble, body, conclusions, annexes = _split_sections(
        blocks.exclude_called_notes(act.root.children)
    )
    if title:
        _write_parts(
            add_element(add_element(element, "preface"), "longTitle", eId="longTitle"), title, blocks
        )
    if parts := blocks.exclude_called_notes(preamble):
        _write_preamble(add_element(element, "preamble", eId="preamble"), parts, blocks)
    hierarchy.write_provisions(add_element(element, "body"), body, ())
    if conclusions:
        _write_parts(add_element(element, "conclusions", eId="conclusions"), conclusions, blocks)
    attachments = add_element(element, "attachments") if annexes else None
    outer: EidPath = ()
    for annex in annexes:
        is_appendix = annex.kind == "appendix"  # In a file of its own, it belongs to the annex before it.
        path = blocks.assign_eid(annex, outer if is_appendix else ())
        outer = outer if is_appendix else path
        attachment = add_element(attachments, "attachment", eId=format_eid(path))
        parts = hierarchy.write_header(attachment, annex, path)
        doc = add_element(attachment, "doc", name="ANNEX")
        add_meta(doc, work, act.language, format_eid(path), act.consolidated)
        main = add_element(doc, "mainBody")
        blocks.write_line(main, annex)
        hierarchy.write_provisions(main, parts, path)
    return element, blocks.eids


def _split_sections(parts: Sequence[Provision]) -> list[list[Provision]]:
    """Split `parts` into title, preamble, body, conclusions and annexes. Other kinds stay in the current
    section.
    """
    sections: list[list[Provision]] = [[], [], [], [], []]
    section_index = 0
    for part in parts:
        section_index = max(section_index, _SECTION_INDICES.get(part.kind, 0))
        is_wrapper = section_index < 4 and part.kind in _SECTION_INDICES and not (part.label or part.text)
        sections[section_index] += part.children if is_wrapper else [part]
    return sections


def _write_parts(element: Element, parts: Sequence[Provision], blocks: BlockWriter) -> None:
    blocks.write_contents(element, Provision("text", children=tuple(parts)), ())


def _write_preamble(preamble: Element, parts: Sequence[Provision], blocks: BlockWriter) -> None:
    positions = {kind: count(1) for kind in _PREAMBLE_GROUPS}
    groups = [list(group) for _, group in groupby(parts, lambda part: part.kind)]
    kinds = [group[0].kind for group in groups]
    intro = None
    for index, (kind, group) in enumerate(zip(kinds, groups, strict=True)):
        if kind in _PREAMBLE_GROUPS:
            tag, prefix = _PREAMBLE_GROUPS[kind]
            container = add_element(preamble, tag, eId=format_eid(blocks.registry.reserve_next((), prefix)))
            if intro:
                blocks.write_blocks(add_element(container, "intro"), [intro], ("preamble",))
            for part in group:
                blocks.write_item(container, kind, part, (), next(positions[kind]))
            intro = None
            continue
        following = kinds[index + 1 : index + 2]
        intro = group.pop() if following == ["recital"] and group[-1].text.endswith(":") else None
        is_first, is_last = not index and following == ["citation"], index > 0 and not following
        formula = kind == "text" and ("actingEntity" if is_first else "enactingFormula" if is_last else None)
        blocks.write_blocks(
            add_element(preamble, "formula", name=formula) if formula else preamble, group, ("preamble",)
        )
    if not len(preamble):
        add_element(preamble, "p")


class _HierarchyWriter:
    def __init__(self, act: Act) -> None:
        self.blocks = BlockWriter(act, self.write_provisions)

    def write_provisions(
        self, parent: Element, provisions: Sequence[Provision], outer: EidPath, lead: Provision | None = None
    ) -> None:
        """Write `provisions` under `parent`. `lead` is their parent provision, if its text
        introduces them.
        """
        positions = count(1)
        groups = [list(group) for _, group in groupby(self.blocks.exclude_called_notes(provisions), _is_item)]
        if lead and not _is_item(groups[0][0]):
            self._write_subparagraph(parent, lead, append_part(outer, "intro"), "~INP")
        list_element: Element = None
        for index, group in enumerate(groups):
            if _is_item(group[0]):
                list_element = add_element(parent, "list")
                if lead and not index:
                    self._write_subparagraph(list_element, lead, append_part(outer, "intro"), "~INP")
                for position, node in enumerate(group, 1):
                    self._write_provision(list_element, node, outer, position)
                continue
            if list_element is not None and group[0].kind == "text" and not group[0].children:
                self._write_subparagraph(list_element, group.pop(0), append_part(outer, "wrapup"), "~WRP")
            for node in group:
                if node.kind in _HIERARCHICAL_KINDS:
                    is_counted = node.kind in _PARAGRAPH_KINDS and not node.label
                    self._write_provision(parent, node, outer, next(positions) if is_counted else None)
                else:
                    self.blocks.write_blocks(
                        add_element(add_element(parent, "hcontainer", name=node.kind), "content"),
                        [node],
                        outer,
                    )
        if not len(parent):
            add_element(parent, "hcontainer", name="empty")

    def write_header(self, element: Element, provision: Provision, path: EidPath) -> list[Provision]:
        """Write the label and headings of `provision`, and return its other children."""
        if provision.label:
            add_element(element, "num", provision.label)
        children = self.blocks.exclude_called_notes(provision.children)
        headings = [] if provision.text else list(takewhile(_is_heading, children))
        for heading in headings[:1]:
            self.blocks.eids[id(heading)] = name = format_eid(
                self.blocks.registry.reserve_unique((*path, "heading"))
            )
            self.blocks.write_line(element, heading, "heading", eId=name)
        for heading in headings[1:]:
            self.blocks.write_line(element, heading, "subheading")
        return children[len(headings) :]

    def _write_provision(
        self, parent: Element, provision: Provision, outer: EidPath, position: int | None
    ) -> None:
        path, kind = self.blocks.assign_eid(provision, outer, position), provision.kind
        tag, name = (kind, None) if kind in _ELEMENT_KINDS else ("hcontainer", kind)
        element = add_element(parent, tag, eId=format_eid(path), name=name)
        content = _normalize_subparagraphs(
            replace(provision, children=tuple(self.write_header(element, provision, path)))
        )
        # No citation names a division that has no label.
        path = outer if kind in DIVISIONS and not provision.number else path
        if any(child.kind in _HIERARCHICAL_KINDS for child in content.children):
            self.write_provisions(element, content.children, path, content if content.text else None)
        else:
            self.blocks.write_contents(add_element(element, "content"), content, path)
        if (
            kind == "paragraph"
            and provision.label
            and (first := (*path, "subpara_1")) not in self.blocks.registry
        ):
            element[-1].set(
                "eId", format_eid(self.blocks.registry.reserve_unique(first))
            )  # Drafters also cite a sole subparagraph.

    def _write_subparagraph(self, parent: Element, provision: Provision, path: EidPath, role: str) -> None:
        element = add_element(
            parent, "subparagraph", eId=format_eid(self.blocks.registry.reserve_unique(path)), refersTo=role
        )
        self.blocks.write_line(add_element(element, "content"), provision)


def _normalize_subparagraphs(provision: Provision) -> Provision:
    """Return `provision` with either no subparagraph or several, of which its own text is the first."""
    children = provision.children
    first = next((index for index, child in enumerate(children) if child.kind in _PARAGRAPH_KINDS), None)
    if provision.text and first is not None:
        content = replace(provision, kind="subparagraph", label="", children=children[:first])
        return replace(provision, text="", calls=(), children=(content, *children[first:]))
    if provision.kind == "paragraph" and [(child.kind, child.label) for child in children] == [
        ("subparagraph", "")
    ]:
        return children[0]
    return provision


def _is_item(provision: Provision) -> bool:
    return provision.kind in ITEM_KINDS


def _is_heading(provision: Provision) -> bool:
    return provision.kind == "heading" and not (provision.label or provision.children)
