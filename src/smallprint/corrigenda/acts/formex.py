"""The reader for acts in Formex 4. An unknown element contributes its text, so none is lost."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import count

from smallprint.corrigenda import notation
from smallprint.corrigenda.acts.builder import (
    append_children,
    attach_lists,
    build_list_item,
    build_provision,
    join_parts,
    mark_footnote_call,
    normalize_text,
)
from smallprint.corrigenda.acts.labels import parse_worded_label, split_marker
from smallprint.corrigenda.acts.tree import Provision, ProvisionKind
from smallprint.corrigenda.formex import Element
from smallprint.corrigenda.results import IMAGE

type Parts = list[Provision]

_METADATA_TAGS = frozenset({"BIB.INSTANCE", "FAM.COMP", "INFO.CONSLEG", "INFO.PROD"})
_BLOCK_TAGS = frozenset(
    "P TXT TI STI CONTENTS CORPUS BLK TI.BLK STI.BLK LIST DLIST GR.VISA GR.CONSID GR.CONSID.INIT DIV.CONSID "  # noqa: SIM905
    "PREAMBLE.INIT PREAMBLE.FINAL SIGNATURE PL.DATE SIGNATORY GR.ANNOTATION ANNOTATION GR.TBL GR.NOTES TOC "
    "TOC.BLK TOC.HD FORMULA.S ADDR.S CAPTION DEFINITION SUBDIV".split()
)
_SPACED_TAGS = frozenset({"BR", "NO.ITEM", "ITEM.CONT", "ITEM.REF", "TERM", "PREFIX", "OP.CMP", "OP.MATH"})
_LABEL_TAGS = ("NO.P", "NO.PARAG", "NO.GR.SEQ", "TI.ART")


class FormexReader:
    """Reads one act or annex file. A consolidated text's page numbers are not the Journal's, and
    are ignored.
    """

    def __init__(self, included: Mapping[str, Element]) -> None:
        self._included = dict(included)
        self._page: int | None = None
        self._pending_notes: Parts = []  # Called, but not yet added to the tree.
        self._note_labels: dict[str, str] = {}
        self._note_numbers = count(1)

    def read_root(self, root: Element) -> Provision:
        self._page = (
            None if root.tag == "CONS.DOC" else _parse_integer(root.findtext("BIB.INSTANCE/PAGE.FIRST"))
        )
        if root.tag == "ANNEX":
            return self._read_annex(root)[0]
        self._number_notes(root)
        parts = self._read_contents(root)
        first_annex = next((n for n, part in enumerate(parts) if part.kind == "annex"), len(parts))
        parts[first_annex:first_annex] = self._pending_notes
        return Provision("act", children=tuple(parts))

    def _read_contents(self, element: Element) -> Parts:
        """Return the lines and provisions in `element`."""
        parts: Parts = []
        line: list[str] = []
        page = self._page
        for fragment in (*self._iter_fragments(element), []):
            if isinstance(fragment, str):
                line.append(fragment)
                continue
            if text := normalize_text("".join(line)):
                if parts and not text.strip(".,;’”» "):  # Punctuation after a quotation.
                    parts[-1] = _append_punctuation(parts[-1], text)
                else:
                    parts.append(Provision("text", text=text, page=page))
            parts += fragment
            line, page = [], self._page
        return parts

    def _iter_fragments(self, element: Element) -> Iterator[str | Parts]:
        yield element.text or ""
        for child in element:
            if not isinstance(child.tag, str):
                if child.target == "PAGE" and self._page:
                    self._page = (
                        _parse_integer((child.text or "").removeprefix("NO=").strip("\"' ")) or self._page
                    )
            elif child.tag in _BLOCK_TAGS:
                yield self._read_contents(child)
            elif child.tag in _READERS_BY_TAG:
                yield _READERS_BY_TAG[child.tag](self, child)
            elif child.tag not in _METADATA_TAGS and not _is_label(child):
                yield from self._read_inline(child)
            yield child.tail or ""

    def _read_inline(self, element: Element) -> Iterator[str | Parts]:
        tag, type = element.tag, element.get("TYPE", "")
        if tag in ("QUOT.START", "QUOT.END"):
            yield notation.decode_character(element.get("CODE", ""))
        elif tag == "NOTE":
            yield self._read_note(element)
        elif (
            tag == "INCL.ELEMENT"
            and (included := self._included.pop(element.get("FILEREF"), None)) is not None
        ):
            yield self._read_annex(included) if included.tag == "ANNEX" else self._read_contents(included)
        elif tag == "INCL.ELEMENT":
            yield f" {IMAGE} "
            yield from self._iter_fragments(element)
        elif tag == "FT" and type in notation.GROUPED_NUMBER_TYPES and not len(element):
            yield notation.group_digits(element.text or "", type)
        else:
            before, after = (
                notation.FORMULA_AFFIXES.get(tag)
                or notation.BRACKETS.get(type)
                or (" " * (tag in _SPACED_TAGS),) * 2
            )
            yield before + (notation.OPERATORS.get(type, type) if tag.startswith("OP.") else "")
            for fragment in self._iter_fragments(element):
                yield fragment.upper() if type == "UC" and isinstance(fragment, str) else fragment
            yield after

    def _number_notes(self, root: Element) -> None:
        """Label the footnotes in a first pass, because a call may precede its note."""
        for note in root.iter("NOTE"):
            if note.get("NOTE.ID") and not note.get("NOTE.REF"):
                star = "*" if note.get("NUMBERING") == "STAR" else ""
                number = note.get("NUMBER.ORG") or star or next(self._note_numbers)
                self._note_labels[note.get("NOTE.ID")] = f"({number})"

    def _read_note(self, note: Element) -> str:
        label = self._note_labels.get(note.get("NOTE.REF") or note.get("NOTE.ID"), "(*)")
        if body := self._read_contents(note):
            self._pending_notes.append(join_parts("footnote", body, label))
        return "" if note.getparent().tag == "GR.NOTES" else mark_footnote_call(label)

    def _read_with_notes(self, element: Element) -> Parts:
        """Return the contents of `element`, followed by the footnotes called in it."""
        outer_notes, self._pending_notes = self._pending_notes, []
        parts = self._read_contents(element) + self._pending_notes
        self._pending_notes = outer_notes
        return parts

    def _read_label(self, element: Element) -> str:
        return join_parts(
            "text", [p for child in element if _is_label(child) for p in self._read_contents(child)]
        ).text

    def _read_title(self, title: Element) -> Parts:
        if title.getparent().tag in ("ACT", "CONS.DOC"):
            return [join_parts("heading", self._read_contents(title))]
        return [join_parts("heading", [part]) for part in self._read_contents(title)]

    def _read_annex(self, annex: Element) -> Parts:
        self._note_numbers = count(1)
        self._number_notes(annex)
        return [_build_division("annex", "", self._read_with_notes(annex))]

    def _read_division(self, division: Element) -> Parts:
        label, parts = self._read_label(division), self._read_contents(division)
        if label and not (parts and parts[0].kind == "heading"):
            return [build_list_item(label, parts)]
        return [_build_division("section", label, parts)]

    def _read_article(self, article: Element) -> Parts:
        page, label = self._page, self._read_label(article)
        parts = [
            replace(p, kind="paragraph") if p.kind == "subparagraph" else p
            for p in self._read_contents(article)
        ]
        return [Provision("article", label, children=attach_lists(parts, "paragraph"), page=page)]

    def _read_paragraph(self, paragraph: Element) -> Parts:
        page, label = self._page, self._read_label(paragraph)
        return [
            Provision(
                "paragraph",
                label,
                children=attach_lists(self._read_contents(paragraph), "subparagraph"),
                page=page,
            )
        ]

    def _read_subparagraph(self, alinea: Element) -> Parts:
        parts = self._read_contents(alinea)
        if not parts or parts[0].kind != "text":
            return parts
        return [replace(parts[0], kind="subparagraph", children=tuple(parts[1:]))]

    def _read_item(self, element: Element) -> Parts:
        parts = self._read_contents(element)
        if parts and parts[0].kind == "point" and element.find("NP") is not None:
            return [append_children(parts[0], parts[1:])]
        return [build_list_item(notation.BULLETS.get(element.getparent().get("TYPE"), ""), parts)]

    def _read_definition(self, element: Element) -> Parts:
        parts = self._read_contents(element)
        separator = Provision("text", text=normalize_text(element.getparent().get("SEPARATOR", "")))
        label, text = split_marker(join_parts("text", [*parts[:1], separator, *parts[1:2]]).text)
        return [build_list_item(label, [Provision("text", text=text, page=self._page), *parts[2:]])]

    def _read_cell(self, cell: Element) -> Parts:
        spans = (_parse_integer(cell.get("ROWSPAN")) or 1, _parse_integer(cell.get("COLSPAN")) or 1)
        return [replace(build_provision("cell", "", self._read_contents(cell)), spans=spans)]

    def _wrap_parts(self, kind: ProvisionKind, parts: Sequence[Provision]) -> Parts:
        return [Provision(kind, children=tuple(parts), page=parts[0].page)] if parts else []


_READERS_BY_TAG: dict[str, Callable[[FormexReader, Element], Parts]] = {
    "TITLE": FormexReader._read_title,
    "PREAMBLE": lambda reader, element: reader._wrap_parts("preamble", reader._read_contents(element)),
    "VISA": lambda reader, element: [build_provision("citation", "", reader._read_contents(element))],
    "CONSID": lambda reader, element: [_build_recital(reader._read_contents(element))],
    "ENACTING.TERMS": lambda reader, element: reader._wrap_parts("body", reader._read_contents(element)),
    "FINAL": lambda reader, element: reader._wrap_parts("signature", reader._read_contents(element)),
    "CONS.ANNEX": FormexReader._read_annex,
    "DIVISION": FormexReader._read_division,
    "GR.SEQ": FormexReader._read_division,
    "ARTICLE": FormexReader._read_article,
    "STI.ART": lambda reader, element: [join_parts("heading", reader._read_contents(element))],
    "PARAG": FormexReader._read_paragraph,
    "ALINEA": FormexReader._read_subparagraph,
    "NP": lambda reader, element: [
        build_list_item(reader._read_label(element), reader._read_contents(element))
    ],
    "ITEM": FormexReader._read_item,
    "DLIST.ITEM": FormexReader._read_definition,
    "TOC.ITEM": lambda reader, element: [join_parts("text", reader._read_contents(element))],
    "QUOT.S": lambda reader, element: reader._wrap_parts(
        "quotation", attach_lists(reader._read_with_notes(element), "subparagraph")
    ),
    "TBL": lambda reader, element: reader._wrap_parts("table", reader._read_with_notes(element)),
    "ROW": lambda reader, element: reader._wrap_parts("row", reader._read_contents(element)),
    "CELL": FormexReader._read_cell,
}


def _build_division(kind: ProvisionKind, label: str, parts: Parts) -> Provision:
    """Return a division. An empty `label` is parsed from the start of its first heading."""
    page = parts[0].page if parts else None
    if not label and parts and parts[0].kind == "heading":
        rank, label, rest = parse_worded_label(parts[0].text) or (kind, *split_marker(parts[0].text))
        if rank != "article" and (kind != "annex" or rank == "appendix"):
            kind = rank
        parts = [replace(parts[0], text=rest), *parts[1:]] if rest else parts[1:]
    return Provision(kind, label, children=attach_lists(parts, "paragraph"), page=page)


def _build_recital(parts: Parts) -> Provision:
    if parts and parts[0].kind == "point":
        return append_children(replace(parts[0], kind="recital"), parts[1:])
    return build_provision("recital", "", parts)


def _append_punctuation(provision: Provision, punctuation: str) -> Provision:
    if not provision.children:
        return replace(provision, text=provision.text + punctuation)
    return replace(
        provision,
        children=(*provision.children[:-1], _append_punctuation(provision.children[-1], punctuation)),
    )


def _is_label(element: Element) -> bool:
    return element.tag in _LABEL_TAGS and element.getparent().tag in ("NP", "PARAG", "GR.SEQ", "ARTICLE")


def _parse_integer(text: str | None) -> int | None:
    return int(text) if text and len(text) < 9 and text.strip().isdecimal() else None
