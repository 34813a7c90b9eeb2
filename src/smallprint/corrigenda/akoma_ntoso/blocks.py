"""Provisions as running text: lines with their footnotes, lists, tables and quotations."""

from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import replace
from itertools import count, groupby

from smallprint.corrigenda.acts.tree import Act, Provision
from smallprint.corrigenda.akoma_ntoso.identifiers import EidPath, EidRegistry, extend_path, format_eid
from smallprint.corrigenda.akoma_ntoso.markup import add_element, add_text
from smallprint.corrigenda.formex import Element
from smallprint.corrigenda.results import Step
from smallprint.text.diff import Span

ITEM_KINDS = ("point", "indent")

_COUNTER_PREFIXES = {"table": "table", "row": "row", "quotation": "qstr", "footnote": "note"}


class BlockWriter:
    """Writes the block content of one act, and records the eId of each provision."""

    def __init__(
        self, act: Act, write_hierarchy: Callable[[Element, Sequence[Provision], EidPath], None]
    ) -> None:
        self.registry = EidRegistry()
        self.eids: dict[int, str] = {}
        """By the `id` of the provision."""
        self._write_hierarchy = write_hierarchy
        self._notes = _map_calls_to_notes(act)
        self._called = set(map(id, self._notes.values()))

    def exclude_called_notes(self, provisions: Sequence[Provision]) -> list[Provision]:
        """Return `provisions` without the footnotes that are written inline at their call."""
        return [node for node in provisions if id(node) not in self._called]

    def assign_eid(self, provision: Provision, outer: EidPath, position: int | None = None) -> EidPath:
        """Assign `provision` an eId path from its label, else from `position`, else from a counter."""
        kind, path = provision.kind, None
        if kind not in ("body", "text", "table", "row", "cell", "quotation", "footnote"):
            path = extend_path(outer, Step(kind, provision.number, position))
        path = (
            self.registry.reserve_unique(path)
            if path
            else self.registry.reserve_next(outer, _COUNTER_PREFIXES.get(kind, "block"))
        )
        self.eids[id(provision)] = format_eid(path)
        return path

    def write_line(self, parent: Element, provision: Provision, tag: str = "p", **attributes: str) -> None:
        """Write the text of `provision`, without its children."""
        if not provision.text:
            return
        line, offset = add_element(parent, tag, **attributes), 0
        for call in provision.calls:
            if note := self._notes.get((provision.text_start, call)):
                add_text(line, provision.text[offset : call[0]].rstrip())
                self._write_note(line, note)
                offset = call[1]
        add_text(line, provision.text[offset:])

    def write_contents(self, element: Element, provision: Provision, path: EidPath) -> None:
        """Write the text and children of `provision`. The schema requires at least one block."""
        child_count = len(element)
        if provision.kind == "recital":
            self._write_recital(element, provision, path)
        else:
            self.write_line(element, provision)
            self.write_blocks(element, provision.children, path)
        if len(element) == child_count:
            add_element(element, "p")

    def write_blocks(self, parent: Element, provisions: Sequence[Provision], outer: EidPath) -> None:
        for is_list, group in groupby(
            self.exclude_called_notes(provisions), lambda node: node.kind in ITEM_KINDS
        ):
            container = add_element(parent, "blockList") if is_list else parent
            for position, node in enumerate(group, 1):
                if _is_bare(node, "table"):
                    self._write_table(parent, node, outer)
                elif _is_bare(node, "quotation"):
                    path = self.assign_eid(node, outer)
                    quotation = add_element(
                        add_element(add_element(parent, "p"), "mod"), "quotedStructure", eId=format_eid(path)
                    )
                    self._write_hierarchy(quotation, node.children, path)
                elif is_list or node.label:
                    self.write_item(
                        container, "item" if is_list else "tblock", node, outer, position if is_list else None
                    )
                else:
                    self.write_line(parent, node)
                    self.write_blocks(parent, node.children, outer)

    def write_item(
        self, parent: Element, tag: str, provision: Provision, outer: EidPath, position: int | None
    ) -> None:
        path = self.assign_eid(provision, outer, position)
        element = add_element(parent, tag, eId=format_eid(path))
        if provision.label:
            add_element(element, "num", provision.label)
        self.write_contents(element, provision, path)

    def _write_recital(self, element: Element, recital: Provision, path: EidPath) -> None:
        """Write `recital` with an eId on each `p`: the schema allows a recital only blocks."""
        positions = count(1)
        self.write_line(
            element,
            recital,
            eId=format_eid(self.registry.reserve_unique((*path, f"subpara_{next(positions)}"))),
        )
        for are_counted, group in groupby(recital.children, _is_counted):
            if not are_counted:
                self.write_blocks(element, list(group), path)
                continue
            for node in group:
                inner = self.assign_eid(node, path, next(positions))
                self.write_line(element, node, eId=format_eid(inner))
                self.write_blocks(element, node.children, inner)

    def _write_table(self, parent: Element, table: Provision, outer: EidPath) -> None:
        path = self.assign_eid(table, outer)
        container = add_element(
            parent, "tblock", eId=format_eid(path)
        )  # A table's own caption cannot hold its notes.
        for are_rows, group in groupby(
            self.exclude_called_notes(table.children), lambda node: _is_bare(node, "row")
        ):
            if not are_rows:
                self.write_blocks(container, list(group), path)
                continue
            element = add_element(container, "table")
            for row in group:
                self._write_row(element, row, path)
        if not len(container):
            add_element(container, "p")

    def _write_row(self, table: Element, row: Provision, outer: EidPath) -> None:
        path = self.assign_eid(row, outer)
        element = add_element(table, "tr", eId=format_eid(path))
        for cell in row.children or [Provision("cell")]:
            rows, columns = (str(span) if span > 1 else None for span in cell.spans)
            self.write_blocks(add_element(element, "td", rowspan=rows, colspan=columns), [cell], path)

    def _write_note(self, line: Element, note: Provision) -> None:
        marker = note.label.strip("()")
        if id(note) in self.eids:
            add_element(line, "noteRef", href=f"~{self.eids[id(note)]}", marker=marker)
        else:
            path = self.assign_eid(note, ())
            self.write_contents(
                add_element(line, "authorialNote", eId=format_eid(path), marker=marker, placement="bottom"),
                note,
                path,
            )


def _is_counted(provision: Provision) -> bool:
    return provision.kind == "subparagraph" and not provision.label


def _is_bare(provision: Provision, kind: str) -> bool:
    """Return whether `provision` is a `kind` without label or text, which a table, row or quotation cannot
    hold.
    """
    return provision.kind == kind and not (provision.label or provision.text)


def _map_calls_to_notes(act: Act) -> dict[tuple[int, Span], Provision]:
    """Map each caller's `text_start` and call to its footnote. Calls in footnotes are skipped to avoid
    cycles.
    """
    notes, callers = defaultdict(list), []
    for node in act.root.walk():
        if node.kind == "footnote" and not node.children:
            notes[node.label].append(node)
        elif node.calls:
            callers.append(node)
    # Searching the whole act for each call would take quadratic time.
    acts_by_label = {
        label: replace(act, root=Provision("act", children=tuple(same_label)))
        for label, same_label in notes.items()
    }
    return {
        (caller.text_start, call): note
        for caller in callers
        for call in caller.calls
        if (label_act := acts_by_label.get(caller.text[slice(*call)]))
        and (note := label_act.find_footnote(caller, call))
    }
