"""A paragraph's content -> the text fragments that Word displays."""

import re
from dataclasses import dataclass, field

from smallprint.ooxml.elements import (
    NOTE_KINDS,
    Element,
    TextFragment,
    W,
    get_local_name,
    is_on,
    iter_children,
    iter_elements,
)
from smallprint.ooxml.package import Package
from smallprint.readers.word.fields import Field, read_form_value
from smallprint.readers.word.formulas import format_formula
from smallprint.readers.word.graphics import GRAPHIC_TAGS, read_graphic
from smallprint.readers.word.margins import PAGE_NUMBER
from smallprint.readers.word.omissions import Omissions
from smallprint.readers.word.styles import RunFormat, Styles
from smallprint.readers.word.symbols import decode_symbols, format_superscript

_WHITESPACE = {W + "tab": "\t", W + "ptab": "\t", W + "br": "\n", W + "cr": "\n"}
_TEXT_TAGS = frozenset({W + "t", W + "sym", W + "noBreakHyphen"})
_WORD = re.compile(r"[^\W\d_]{3}")


@dataclass(slots=True)
class Paragraph:
    """The content of one `w:p` element, or of several that Word displays as one."""

    style: str | None = None
    table_style: str | None = None
    fragments: list[TextFragment] = field(default_factory=list)
    asides: list[Element | str] = field(default_factory=list)
    """The text boxes, notes and diagram labels anchored in it."""
    expects_note_mark: bool = False
    """True if the next text is the custom mark of a note."""


class RunReader:
    def __init__(self, package: Package, styles: Styles, omissions: Omissions) -> None:
        self._package = package
        self._styles = styles
        self._omissions = omissions
        self._notes = {
            (kind, note.get(W + "id")): note
            for kind in NOTE_KINDS.values()
            for note in package.get_part(kind + "s")
        }
        self._has_text = False
        self.fields: list[Field] = []
        """The open fields of the current story, innermost last."""
        self.is_in_margin = False

    def read_content(self, parent: Element, paragraph: Paragraph) -> None:
        """Append the visible content of `parent` to `paragraph`."""
        for element in iter_children(parent):
            if element.tag == W + "r":
                self._read_run(element, paragraph)
            elif element.tag == W + "subDoc":
                self._omissions.unread_counts["document"] += 1
            elif element.tag == W + "fldSimple":
                self.fields.append(Field(self._is_visible(), True, element.get(W + "instr", "")))
                self.read_content(element, paragraph)
                del self.fields[-1:]
            elif get_local_name(element) in ("oMath", "oMathPara"):
                text = format_formula(element, lambda run: self._read_math_run(run, paragraph))
                self._append_text(text, None, RunFormat(), paragraph)
            else:
                self.read_content(element, paragraph)

    def _read_run(self, run: Element, paragraph: Paragraph) -> None:
        run_format = self._styles.resolve_run_format(run, paragraph.style, paragraph.table_style)
        for element in iter_children(run):
            tag = element.tag
            if tag in _TEXT_TAGS:
                self._append_text(_decode_text(element, run_format), element, run_format, paragraph)
            elif tag == W + "fldChar":
                self._append_text(self._update_fields(element), element, run_format, paragraph)
            elif tag == W + "instrText" and self.fields:
                self.fields[-1].append_instruction(element.text or "")
            elif run_format.is_hidden or not self._is_visible():
                continue
            elif tag in _WHITESPACE:
                paragraph.fragments.append(TextFragment(_WHITESPACE[tag], element=element))
            elif tag in NOTE_KINDS:
                self._read_note_reference(element, run_format, paragraph)
                paragraph.expects_note_mark = is_on(element.get(W + "customMarkFollows"))
            elif tag in GRAPHIC_TAGS:
                self._read_graphic(element, paragraph)
            elif tag == W + "r":
                self._read_run(element, paragraph)
            elif tag == W + "txbxContent":
                paragraph.asides.append(element)
            else:
                self.read_content(element, paragraph)

    def _append_text(self, text: str, element: Element, run_format: RunFormat, paragraph: Paragraph) -> None:
        if not text or not self._is_visible():
            return
        is_superscript = run_format.is_superscript or paragraph.expects_note_mark
        paragraph.expects_note_mark = False
        if run_format.is_hidden:
            self._omissions.has_hidden_text |= not text.isspace()
        elif run_format.is_struck:
            self._omissions.has_struck_text |= not text.isspace()
            if text[0].isspace() and text[-1].isspace():  # It still separates the adjacent words.
                paragraph.fragments.append(TextFragment(" "))
        else:
            if self.is_in_margin and self.fields and self.fields[-1].is_page_number:
                text = PAGE_NUMBER * len(text)
            elif is_superscript and not _WORD.search(text):
                # Parentheses already separate a mark from a figure, and legislation cites its notes as "(1)".
                previous_text = paragraph.fragments[-1].text if paragraph.fragments else ""
                if "(" not in previous_text[-1:] + text:
                    text = format_superscript(text)
            self._has_text = self._has_text or not text.isspace()
            paragraph.fragments.append(TextFragment(text, run_format.is_bold, element))

    def _is_visible(self) -> bool:
        """Return False inside a field instruction."""
        return not self.fields or self.fields[-1].is_visible

    def _update_fields(self, field_character: Element) -> str:
        """Apply `field_character` to the field stack, and return any text that Word generates for it."""
        kind = field_character.get(W + "fldCharType")
        if kind == "begin":
            form_value = read_form_value(field_character)
            self.fields.append(Field(self._is_visible() and form_value is None, form_value=form_value))
        elif self.fields and kind == "separate":
            self.fields[-1].has_result = True
        elif self.fields:
            return self.fields.pop().compute_result()
        return ""

    def _read_math_run(self, run: Element, paragraph: Paragraph) -> str:
        run_format = self._styles.resolve_run_format(run, paragraph.style, paragraph.table_style)
        content = Paragraph()
        for element in run.iter("{*}t", W + "sym"):
            self._append_text(_decode_text(element, run_format), None, run_format, content)
        return "".join(piece.text for piece in content.fragments)

    def _read_note_reference(self, reference: Element, run_format: RunFormat, paragraph: Paragraph) -> None:
        # A note cannot have notes; that also bounds the recursion.
        if reference.getroottree().getroot() is not self._package.document:
            return
        if run_format.is_struck:
            self._omissions.has_struck_text = True
        elif (
            note := self._notes.pop((NOTE_KINDS[reference.tag], reference.get(W + "id")), None)
        ) is not None:
            paragraph.asides.append(note)

    def _read_graphic(self, element: Element, paragraph: Paragraph) -> None:
        graphic = read_graphic(element, self._package, is_letterhead=self.is_in_margin or not self._has_text)
        # A large picture in a header is stationery or a watermark.
        if graphic.unread_kind and not self.is_in_margin:
            self._omissions.unread_counts[graphic.unread_kind] += 1
        if graphic.inline_text:
            paragraph.fragments.append(TextFragment(f" {graphic.inline_text} "))
        paragraph.asides += graphic.paragraphs
        paragraph.asides += iter_elements(element, W + "txbxContent")


def _decode_text(element: Element, run_format: RunFormat) -> str:
    """Return the text of `element`. That of a `w:t` keeps its length, so offsets into it stay valid."""
    if element.tag == W + "noBreakHyphen":
        return "-"
    if element.tag == W + "sym":
        code = element.get(W + "char", "")
        is_valid = re.fullmatch("[0-9A-CEFa-cef]?[0-9A-Fa-f]{2,3}", code)
        return decode_symbols(chr(int(code, 16)), element.get(W + "font")) if is_valid else "\ufffd"
    return decode_symbols((element.text or "").replace("\n", " "), run_format.font)
