"""Read a Formex 4 corrigendum (`CORR`) into lines."""

import datetime
import re
from collections.abc import Iterator
from contextlib import suppress

from smallprint.corrigenda import notation
from smallprint.corrigenda.formex import Element, read_named_trees, words_in
from smallprint.corrigenda.parsing.lines import LineBuilder, SourceLine, SourceText
from smallprint.corrigenda.parsing.tables import read_table_pairs
from smallprint.corrigenda.quotation_marks import OPENING
from smallprint.corrigenda.results import IMAGE, Journal
from smallprint.errors import ReadError
from smallprint.i18n import _

_INLINE_TAG = re.compile(
    r"HT|FT|DATE|LINK|IND|EXPR|OVER|DEGREE|BAR|VECTOR|FMT\.VALUE|FORMULA|ADDR|ANONYMOUS|IE|NOTE|"
    r"QUOT\.(?:START|END)|(?:REF|OP|NO\.DOC|NO\.CASE)\b.*"
)
_LEADING_TAGS = frozenset({"NO.P", "NO.PARAG", "NO.GR.SEQ", "NO.ITEM", "PREFIX", "TERM"})
_HIDDEN_TAG = re.compile(r"BIB\..*|INCLUSIONS|DOCUMENT\.REF")


def read_formex(data: bytes) -> SourceText:
    files = {name.rpartition("/")[2]: root for name, root in read_named_trees(data).items()}
    corrigenda = [root for root in files.values() if root.tag == "CORR"]
    if not corrigenda:
        roots = ", ".join(sorted({str(root.tag) for root in files.values()})[:5])
        raise ReadError(f"This is not a Formex corrigendum: its root is {roots}, not CORR.")
    reader = _FormexReader(files)
    try:
        lines = [line for root in corrigenda for line in reader.iter_lines(root)]
    except RecursionError:
        raise ReadError("The XML is nested too deeply.") from None
    language = (corrigenda[0].findtext("BIB.INSTANCE/LG.DOC") or "").strip().lower() or None
    return SourceText(
        lines, language=language, journal=_read_journal(corrigenda[0]), warnings=tuple(reader.warnings)
    )


def _read_journal(root: Element) -> Journal | None:
    if (metadata := root.find("BIB.INSTANCE")) is None:
        return None
    date = None
    with suppress(ValueError):
        date = datetime.date.fromisoformat(metadata.xpath("string(DATE/@ISO)"))
    number = (metadata.findtext("DOCUMENT.REF/NO.OJ") or "").lstrip("0")
    if date and not number and (current := metadata.findtext(".//NO.CURRENT")):
        number = f"{date.year}/{current}"
    page = metadata.findtext("PAGE.FIRST") or ""
    return Journal(
        series=metadata.findtext("DOCUMENT.REF/COLL") or "L",
        number=number or None,
        date=date,
        page=int(page) if page.isdecimal() and len(page) < 9 and "/" not in number else None,
    )


class _FormexReader:
    def __init__(self, files: dict[str, Element]) -> None:
        self.warnings: list[str] = []
        self._files = files
        self._pending_footnotes: list[SourceLine] = []
        self._footnote_labels: dict[str, str] = {}
        self._footnote_count = 0

    def iter_lines(self, element: Element) -> Iterator[SourceLine]:
        for child in element.iterchildren("*"):
            if child.tag in ("CONTENTS.CORR", "GR.CORRECTION", "CORRECTION"):
                yield from self.iter_lines(child)
                continue
            lines = self._render_lines(child)
            if child.tag in ("OLD.CORR", "NEW.CORR") and (lines or child.find(".//INCL.ELEMENT") is not None):
                text = "\n".join(line.text for line in lines)
                # A list's dash is not in the markup, and is printed after the opening mark.
                text = re.sub(rf"\A((?:.*:\n)?)([—–•]) ({OPENING})", r"\1\3\2 ", text)
                yield SourceLine(text, "old" if child.tag == "OLD.CORR" else "new")
            elif lines:
                yield SourceLine(
                    lines[0].text, lines[0].role or ("instruction" if child.tag == "DESCRIPTION" else None)
                )
                yield from lines[1:]
        yield from self._pending_footnotes
        self._pending_footnotes = []

    def _render_lines(self, element: Element) -> list[SourceLine]:
        builder = LineBuilder()
        self._write_content(element, builder)
        return builder.build_lines()

    def _write_content(self, element: Element, builder: LineBuilder) -> None:
        builder.write(element.text)
        start = builder.fragment_count
        for child in element:
            if child.tag == "CELL" and builder.fragment_count > start:
                builder.continue_line()
            if isinstance(child.tag, str) and not _HIDDEN_TAG.fullmatch(child.tag):
                self._write_element(child, builder)
            builder.write(child.tail)
        if element.tag in ("ROW", "NP", "PARAG", "ITEM", "DLIST.ITEM") and builder.fragment_count > start:
            builder.continue_line(False)

    def _write_element(self, element: Element, builder: LineBuilder) -> None:
        tag = element.tag
        if tag == "INCL.ELEMENT":
            self._write_inclusion(element, builder)
        elif tag == "NOTE":
            self._write_footnote(element, builder)
        elif tag == "CORPUS" and (pairs := self._read_pairs(element)):
            builder.add_lines(pairs)
        elif _INLINE_TAG.fullmatch(tag) or tag in notation.FORMULA_AFFIXES:
            self._write_inline(element, builder)
        else:
            builder.end_line()
            bullet = notation.BULLETS.get(element.getparent().get("TYPE", "")) if tag == "ITEM" else None
            if bullet and element.find("NP") is None:
                builder.write(bullet)
                builder.continue_line()
            self._write_content(element, builder)
            if tag == "TERM" and not "".join(element.itertext()).rstrip().endswith(":"):
                builder.continue_line()
                builder.write(element.xpath("string(ancestor::DLIST[1]/@SEPARATOR)"))
            if tag in _LEADING_TAGS and "".join(element.itertext()).strip():
                builder.continue_line()
            builder.end_line()

    def _read_pairs(self, table: Element) -> list[SourceLine]:
        if table.xpath("*[not(self::ROW)]"):
            return []
        rows = [row.findall("CELL") for row in table.iterfind("ROW")]
        return read_table_pairs(
            rows, words_in, lambda cell: "\n".join(line.text for line in self._render_lines(cell))
        )

    def _write_inline(self, element: Element, builder: LineBuilder) -> None:
        tag, type = element.tag, element.get("TYPE", "")
        prefix, suffix = notation.FORMULA_AFFIXES.get(tag) or notation.BRACKETS.get(type) or ("", "")
        if tag.startswith("QUOT."):
            prefix = notation.decode_character(element.get("CODE", ""), "‘" if tag == "QUOT.START" else "’")
        elif tag.startswith("OP."):
            prefix = f" {notation.OPERATORS.get(type, type)} "
        elif tag == "FT" and type in notation.GROUPED_NUMBER_TYPES and not len(element):
            builder.write(notation.group_digits(element.text or "", type))
            return
        elif tag == "HT" and type == "UC":
            builder.write(" ".join(line.text for line in self._render_lines(element)).upper())
            return
        elif tag == "EXPR" and not prefix and _is_compound_term(element):
            prefix, suffix = "(", ")"
        builder.write("/" if tag == "OVER" else prefix)
        self._write_content(element, builder)
        builder.write(suffix)

    def _write_footnote(self, note: Element, builder: LineBuilder) -> None:
        key = note.get("NOTE.REF") or note.get("NOTE.ID") or str(self._footnote_count)
        if key not in self._footnote_labels:
            is_starred = note.get("NUMBERING") == "STAR"
            self._footnote_count += not is_starred
            self._footnote_labels[key] = note.get("NUMBER.ORG") or (
                "*" if is_starred else str(self._footnote_count)
            )
        label = f"({self._footnote_labels[key]})"
        body = " ".join(line.text for line in self._render_lines(note))
        if re.match(OPENING, body) and not note.xpath("preceding-sibling::*|../text()[normalize-space()]"):
            builder.write(f"{body[0]}{label} {body[1:]}")  # The footnote is itself what is quoted.
        elif note.xpath("preceding-sibling::node()[1][self::QUOT.START]"):
            builder.write(f"{label} {body}")
        else:
            builder.write("" if note.getparent().tag == "GR.NOTES" else f" {label}")
            self._pending_footnotes += [SourceLine(f"{label} {body}", "note")] if body else []

    def _write_inclusion(self, element: Element, builder: LineBuilder) -> None:
        name = element.get("FILEREF", "")
        if not name.lower().endswith(".xml"):
            builder.write(IMAGE)
        elif (included := self._files.pop(name, None)) is not None:  # Removing it prevents cycles.
            self._write_element(included, builder)
        else:
            self.warnings.append(
                _("The new text is in {name}, which is missing. Give the whole zip.", name=name)
            )


def _is_compound_term(expression: Element) -> bool:
    """Whether `expression` is a numerator or denominator that needs brackets in an inline fraction."""
    neighbours = (expression.getprevious(), expression.getnext())
    is_term = any(other is not None and other.tag == "OVER" for other in neighbours)
    return is_term and " " in "".join([expression.text or "", *(child.tail or "" for child in expression)])
