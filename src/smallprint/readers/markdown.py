"""Parses Markdown by rendering it to HTML."""

import re
from itertools import pairwise

from markdown_it import MarkdownIt
from markdown_it.token import Token

from smallprint.errors import ReadError
from smallprint.readers.html.layout import build_page, parse_tree
from smallprint.readers.text import normalize_markup
from smallprint.readers.text_wrapping import has_label, has_terminal_punctuation
from smallprint.segmentation.blocks import Content

MAX_NESTING = 102
"""A level of a list counts twice, and so does its text."""

_ATTRIBUTES = re.compile(r"\{:[^{}\n]{0,200}\}|\{ ?#[\w-][^{}\n]{0,200}\}")
_FOOTNOTE = re.compile(r"^(?=\[\^)", re.M)  # Would parse as a link reference definition.
_TABLE_HEAD = re.compile(r"^([^|\n]*+\|.*+)\n([ \t]*+\|?[ :]*+-[-:| ]*+)$", re.M)
_INLINE_HTML = re.compile(
    r"<!|</?(?:a|abbr|b|big|br|center|cite|code|del|details|div|em|font|h[1-6]|i|img|ins|kbd|li|mark|ol|p|q|s"
    r"|small|span|strike|strong|sub|summary|sup|table|tbody|t[dhr]|thead|time|u|ul|wbr)[\s/>]",
    re.I,
)
# CommonMark sees no bold in "**Fees.**You" or "**Fees: **You".
_UNPARSED_BOLD = re.compile(r"(?<![\w*])\*\*([^\s*][^*]*+)\*\*(?!\*)")
_TASK_MARKER = re.compile(r"\[([ xX])\] ")
_PADDING_COLUMN_COUNT = 4


def parse_markdown(text: str) -> Content:
    text = _ATTRIBUTES.sub("", normalize_markup(text)).replace(
        "\xa0", " "
    )  # CommonMark needs a space after "#".
    text = _TABLE_HEAD.sub(_pad_table_header, _FOOTNOTE.sub(r"\\", text))
    # In terms, what is indented is a sub-clause and not code.
    parser = MarkdownIt("commonmark", {"maxNesting": MAX_NESTING})
    parser.enable(["table", "strikethrough"]).disable(["code", "text_join"])
    tokens = parser.parse(text)
    if any(token.level >= MAX_NESTING - 1 for token in tokens):  # the parser drops what lies deeper
        raise ReadError(f"Lists or quotations are nested more than {MAX_NESTING // 2 - 2} deep.")
    _preserve_item_numbers(tokens)
    _replace_task_markers(tokens)
    for token in tokens:
        for child in token.children or []:
            if child.type == "text":
                child.content = _UNPARSED_BOLD.sub(_strip_bold_markers, child.content)
            elif child.type == "text_special":  # Escaped characters, kept apart so that "\*\*" stays.
                child.type = "text"
            elif child.type == "html_inline" and not _INLINE_HTML.match(child.content):
                child.type = "text"  # "<your name>"
        _preserve_line_breaks(token.children or [])
    page = build_page(parse_tree(parser.renderer.render(tokens, parser.options, {})))
    return Content([line.block for line in page.lines], page.warnings, page.is_incomplete)


def _strip_bold_markers(bold: re.Match[str]) -> str:
    return bold[1] + " " * bold[1].endswith((".", ":", "!", "?"))


def _pad_table_header(table: re.Match[str]) -> str:
    """Add empty columns, since the parser drops the cells of a row that is longer than the header."""
    header, rule = (row.rstrip().removesuffix("|") for row in table.groups())
    if "|" not in table[2]:
        return table[0]
    return f"{header}{'| ' * _PADDING_COLUMN_COUNT}|\n{rule}{'|-' * _PADDING_COLUMN_COUNT}|"


def _preserve_item_numbers(tokens: list[Token]) -> None:
    """Keep the source's item numbers, including gaps. Only repeated numbers are auto-incremented."""
    previous: list[str] = []
    for token in tokens:
        if token.type == "ordered_list_open":
            previous.append("")
        elif token.type == "ordered_list_close":
            previous.pop()
        elif token.type == "list_item_open" and token.info:
            token.attrSet("data-delimiter", token.markup)
            if token.info != previous[-1]:
                token.attrSet("value", token.info)
            previous[-1] = token.info


def _replace_task_markers(tokens: list[Token]) -> None:
    """Write the `[x]` or `[ ]` of a task list item as a checkbox, so that it does not pass for a label."""
    for item, inline in zip(tokens, tokens[2:], strict=False):
        if (
            item.type == "list_item_open"
            and inline.children
            and (marker := _TASK_MARKER.match(inline.content))
        ):
            first = inline.children[0]
            first.content = first.content.replace(marker[0], "☐ " if marker[1] == " " else "☒ ", 1)


def _preserve_line_breaks(inline: list[Token]) -> None:
    """Make hard breaks before "1.1" or "(a)" items and after bold headings, which Markdown joins."""
    lines: list[list[Token]] = [[]]
    for token in inline:
        if token.type != "text" or token.content:
            lines[-1].append(token)
        if token.type in ("softbreak", "hardbreak"):
            lines.append([])
    texts = ["".join(token.content for token in line if token.type != "html_inline") for line in lines]
    item = bool(texts) and has_label(texts[0])
    for line, (text, below) in zip(lines, pairwise(texts), strict=False):
        bold = line[0].type == "strong_open" and line[-2].type == "strong_close" and not below[:1].islower()
        lettered = item and ")" in below[:5] and not below[:1].isdigit()
        if bold or (has_label(below) and (has_terminal_punctuation(text) or lettered)):
            line[-1].type = "hardbreak"
            item = has_label(below)
