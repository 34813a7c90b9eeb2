"""Read a corrigendum into lines: dispatch on the format, and read EUR-Lex XHTML and plain text."""

import re

from smallprint.corrigenda.formex import Element, is_formex, words_in
from smallprint.corrigenda.parsing.formex import read_formex
from smallprint.corrigenda.parsing.lines import LineBuilder, SourceLine, SourceText
from smallprint.corrigenda.parsing.tables import read_table_pairs
from smallprint.corrigenda.results import IMAGE
from smallprint.corrigenda.xhtml import parse_html
from smallprint.errors import ReadError
from smallprint.readers import MAX_BYTES, get_declared_format
from smallprint.readers.text import decode_text
from smallprint.text.normalization import normalize_line, strip_control_characters

_XML_DECLARATION = re.compile(r"\A\s*<\?xml[^>]*\?>")
_HIDDEN_TAGS = frozenset({"head", "script", "style", "noscript", "template", "nav", "button", "select"})
_INLINE_TAGS = frozenset(
    "a abbr b bdi big cite code del em font i ins mark q s small span strong sub sup time tt u wbr".split()  # noqa: SIM905
)
_DOCUMENT_XPATH = "//*[@id='document1' or @id='TexteOnly' or @id='docHtml']"
# The output of `writer.py`: below a colon, with a tab before every line.
_VERBATIM_BLOCK = re.compile(r"(?<=:\n)(\t[‘«„].*(?:\n\t.*)*+)")
_VERBATIM_CONTENT = re.compile(r"\t.(.*)[’»“”][,.]", re.S)
_TAB_SEPARATED_TABLE = re.compile(r"(?m)^((?:[^\t\n]*\t[ \t]*+\S.*\n(?:[ \t]*\n)*+)++)")
_MAX_COLUMNS = 20


def read_source_bytes(data: bytes, source: str) -> SourceText:
    _check_size(len(data))
    if is_formex(data):
        return read_formex(data)
    format = get_declared_format(data, "")
    if format == "pdf":
        from smallprint.corrigenda.parsing.pdf import read_pdf

        return read_pdf(data)
    if format == "word":
        from smallprint.readers import word

        content = word.parse_docx(data, include_margins=False)
        lines = (SourceLine(normalize_line(block.text)) for block in content.blocks)
        return SourceText([line for line in lines if line.text], warnings=content.warnings)
    if format is None and get_declared_format(data, source) in ("pdf", "word"):
        raise ReadError("This is not a valid PDF or Word file: it is damaged or misnamed.")
    return read_source_text(decode_text(data))


def read_source_text(text: str) -> SourceText:
    _check_size(len(text))
    text = text.removeprefix("\ufeff").encode(errors="replace").decode()  # No lone surrogates.
    if not text.lstrip().startswith("<"):
        return _read_plain_text(text)
    markup = _XML_DECLARATION.sub("", text).encode()  # Its encoding no longer applies to decoded text.
    return read_formex(markup) if is_formex(markup) else _read_xhtml(text)


def _check_size(size: int) -> None:
    if size > MAX_BYTES:
        raise ReadError(f"The file is larger than the limit of {MAX_BYTES // 10**6} MB.")


def _read_xhtml(text: str) -> SourceText:
    root, builder = parse_html(text), LineBuilder()
    _write_element(next(iter(root.xpath(_DOCUMENT_XPATH)), root), builder)
    return SourceText(builder.build_lines())


def _get_element_text(element: Element) -> str:
    builder = LineBuilder()
    _write_element(element, builder)
    return "\n".join(line.text for line in builder.build_lines())


def _write_element(element: Element, builder: LineBuilder) -> None:
    if element.tag in _HIDDEN_TAGS:
        return
    if element.tag == "img":
        builder.write(IMAGE)
        return
    if element.tag == "table":
        rows = [row.xpath("td|th") for row in element.xpath("tr|*/tr")]
        if pairs := read_table_pairs(rows, words_in, _get_element_text):
            builder.add_lines(
                [*(SourceLine(_get_element_text(caption)) for caption in element.findall("caption")), *pairs]
            )
            return
    is_block = element.tag not in _INLINE_TAGS
    if is_block:
        builder.end_line(
            "note"
            if {"oj-note", "note"} & set(element.get("class", "").split()) and element.tag == "p"
            else None
        )
    builder.write(element.text)
    start = builder.fragment_count
    for child in element:
        if child.tag in ("td", "th") and builder.fragment_count > start:
            builder.continue_line()
        _write_element(child, builder)
        builder.write(child.tail)
    if element.tag == "tr" and builder.fragment_count > start:
        builder.continue_line(False)
    if is_block:
        builder.end_line()


def _read_plain_text(text: str) -> SourceText:
    lines = []
    for index, part in enumerate(_VERBATIM_BLOCK.split(re.sub(r"\r+\n?", "\n", text))):
        if index % 2 and (verbatim := _VERBATIM_CONTENT.fullmatch(part)):
            lines.append(SourceLine(verbatim[1].replace("\n\t", "\n"), "verbatim"))
        else:
            for block in _TAB_SEPARATED_TABLE.split(
                "\n".join(strip_control_characters(part).splitlines()) + "\n"
            ):
                lines += _read_tab_separated_pairs(block) or [
                    SourceLine(line.expandtabs().rstrip()) for line in block.splitlines()
                ]
    return SourceText(lines, is_wrapped=True)


def _read_tab_separated_pairs(text: str) -> list[SourceLine]:
    """Read a tab-separated for/read table. Short rows are padded, because editors strip trailing tabs."""
    rows = [line.rstrip().split("\t") for line in text.splitlines() if line.strip()]
    return read_table_pairs(
        [row + [""] * (len(rows[0][:_MAX_COLUMNS]) - len(row)) for row in rows],
        normalize_line,
        normalize_line,
    )
