"""Walks a Word document in reading order."""

import re
from collections.abc import Iterator
from dataclasses import replace
from itertools import zip_longest

from smallprint.ooxml.elements import (
    BULLET,
    REMOVED_TAGS,
    Element,
    TextFragment,
    W,
    find_child,
    get_value,
    iter_elements,
    parse_integer,
)
from smallprint.ooxml.package import Package, find_margin_parts
from smallprint.readers.word.lines import WordLine, split_at_breaks
from smallprint.readers.word.margins import MarginFilter
from smallprint.readers.word.numbering import Numbering
from smallprint.readers.word.omissions import Omissions
from smallprint.readers.word.runs import Paragraph, RunReader
from smallprint.readers.word.styles import Styles
from smallprint.readers.word.tables import TableReader
from smallprint.segmentation.blocks import Block

_HEADING_STYLE = re.compile(r"heading ?([1-9])|title")
_CONTENTS_STYLE = re.compile(r"toc ?[1-9]")
_MAX_HEADING_WORDS = 20


class Body:
    """The text of the body, followed by the contract wording in headers and footers."""

    def __init__(self, package: Package, *, include_margins: bool = True) -> None:
        self.omissions = Omissions()
        self._styles = Styles(package.get_part("styles"))
        self._numbering = Numbering(package.get_part("numbering"), self._styles)
        self._runs = RunReader(package, self._styles, self.omissions)
        self._tables = TableReader(self._read_blocks)
        self._margin_filter: MarginFilter | None = None
        self._lines = self._read_story(package.document)
        if include_margins and (margin_parts := find_margin_parts(package)):
            self._margin_filter = MarginFilter(line.block.text for line in self._lines)
            self._runs.is_in_margin = True
            for root in margin_parts:
                self._lines += (
                    line._replace(block=replace(line.block, is_detached=True))
                    for line in self._read_story(root)
                )

    def get_blocks(self) -> list[Block]:
        return [line.block for line in self._lines]

    def get_fragments(self) -> list[TextFragment]:
        """Return the source fragments of the blocks, in the same order."""
        return [fragment for line in self._lines for fragment in line.fragments]

    def _read_story(self, root: Element) -> list[WordLine]:
        """Read the body, a text box, a note, a header or a footer."""
        lines: list[WordLine] = []
        asides: list[WordLine] = []
        self._runs.fields, outer_fields = [], self._runs.fields
        for line in self._read_blocks(root):
            if line.block.text:
                # Defer notes to the end of a list or sentence, so that an item stays with its lead-in.
                if asides and _may_follow_aside(lines, line.block):
                    lines += asides
                    asides = []
                lines.append(line._replace(asides=()) if line.asides else line)
            asides += line.asides
        self._runs.fields = outer_fields
        return lines + asides

    def _read_blocks(self, parent: Element, table_style: str | None = None) -> list[WordLine]:
        """Read the paragraphs and tables of a story or a table cell."""
        is_cell = parent.tag == W + "tc"
        lines: list[WordLine] = []
        paragraph = Paragraph(table_style=table_style)
        first_visible = None  # Of paragraphs joined by hidden marks; it supplies the number and the style.
        elements = list(iter_elements(parent, W + "p", W + "tbl", W + "altChunk"))
        for element, following in zip_longest(elements, elements[1:]):
            if element.tag == W + "tbl":
                lines += self._tables.read_table(element)
                continue
            if element.tag == W + "altChunk":
                self.omissions.unread_counts["document"] += 1
                continue
            paragraph.style = self._get_style(element)
            fragment_count = len(paragraph.fragments)
            self._runs.read_content(element, paragraph)
            text = "".join(fragment.text for fragment in paragraph.fragments[fragment_count:])
            is_deleted = any(
                find_child(element, "pPr", "rPr", tag.removeprefix(W)) is not None for tag in REMOVED_TAGS
            )
            is_hidden = self._styles.resolve_run_format(
                find_child(element, "pPr"), paragraph.style, table_style
            ).is_hidden
            if is_hidden and first_visible is None and text.strip():
                first_visible = element
            # Without its mark, a paragraph joins the next one, but never a table.
            if (is_deleted or is_hidden) and following is not None and following.tag == W + "p":
                if is_hidden and text.endswith((".", ":", ";", "!", "?")):
                    paragraph.fragments.append(TextFragment(" "))
                continue
            if not (is_deleted or is_hidden) or any(
                fragment.text.strip() for fragment in paragraph.fragments
            ):
                source = element if first_visible is None else first_visible
                # An empty numbered cell is the label of the next cell.
                keep_label = is_cell and not "".join(element.itertext(W + "t"))
                lines += self._format_lines(source, paragraph.fragments, keep_label=keep_label)
            if paragraph.asides:
                asides = tuple(line for aside in paragraph.asides for line in self._read_aside(aside))
                lines.append(WordLine(Block(""), [], asides))
            paragraph, first_visible = Paragraph(table_style=table_style), None
        return lines

    def _read_aside(self, aside: Element | str) -> list[WordLine]:
        if isinstance(aside, str):
            return [
                WordLine(Block(text), fragments)
                for text, _, fragments in self._split_lines([TextFragment(aside)])
            ]
        return self._read_story(aside)

    def _get_style(self, paragraph: Element) -> str | None:
        return get_value(paragraph, "pPr", "pStyle") or self._styles.default

    def _split_lines(self, fragments: list[TextFragment]) -> list[tuple[str, bool, list[TextFragment]]]:
        return list(
            split_at_breaks(
                self._margin_filter.filter_fragments(fragments) if self._margin_filter else fragments
            )
        )

    def _format_lines(
        self, element: Element, content: list[TextFragment], *, keep_label: bool
    ) -> Iterator[WordLine]:
        style = self._get_style(element)
        label, level = self._numbering.assign_label(element, style)
        name = self._styles.get_name(style)
        if _CONTENTS_STYLE.fullmatch(name):  # It only repeats the headings.
            return
        outline = parse_integer(self._styles.get_paragraph_property(element, style, "outlineLvl"), -1) + 1
        if not outline and (heading := _HEADING_STYLE.fullmatch(name)):
            outline = int(heading[1] or 1)
        rank = outline if outline <= 9 else 0
        lines = self._split_lines(content)
        if keep_label and not lines and label not in ("", BULLET):
            yield WordLine(Block(label, "item", level), [TextFragment(label)])
        for index, (text, bold, fragments) in enumerate(lines):
            # Contract templates set whole clauses in heading styles, for the sake of their numbers.
            is_short = text.count(" ") < _MAX_HEADING_WORDS and not text.endswith((",", ";"))
            is_title = is_short and ((rank and text.count(" ") < 4) or not text.endswith((".", ":", "!")))
            if label and not index:
                text, fragments = f"{label} {text}", [TextFragment(label), *fragments]
            if is_title and (rank or bold) and label != BULLET and not self._margin_filter:
                yield WordLine(Block(text, "heading", rank), fragments)
            elif level and not index:
                yield WordLine(Block(text, "item", level), fragments)
            else:
                yield WordLine(Block(text), fragments)


def _may_follow_aside(lines: list[WordLine], block: Block) -> bool:
    if not lines or block.kind == "heading":
        return True
    is_sentence_end = lines[-1].block.text.endswith((".", "!", "?"))
    return is_sentence_end and block.depth <= 1 and not block.text.startswith(BULLET)
