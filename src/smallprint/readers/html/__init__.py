"""Web pages and fragments of HTML."""

import re
from dataclasses import dataclass, field, replace
from itertools import groupby

from selectolax.lexbor import LexborHTMLParser, LexborNode

from smallprint.errors import NoTextError, ReadError
from smallprint.i18n import N_, _
from smallprint.readers.html.content import select_content
from smallprint.readers.html.frames import get_frame_url
from smallprint.readers.html.layout import REPEATED_FRAME, build_page, parse_tree
from smallprint.readers.html.page import HtmlLine
from smallprint.readers.html.panels import EmbeddedData
from smallprint.readers.linked_files import LinkedFiles, resolve_url
from smallprint.readers.text import decode_text, normalize_markup
from smallprint.readers.text_wrapping import is_wrapped, unwrap_lines
from smallprint.segmentation.blocks import Block, Content

MAX_FRAME_DEPTH = 5

_MIN_UNCHECKED_LENGTH = 900
"""A page with more characters than this is always read."""
_SENTENCE_BOUNDARY = re.compile(r"(?<=[.!?。])\s+")
_CHALLENGE_SELECTOR = ", ".join(
    f"[{attribute}*={word} i]"
    for attribute in ("id", "class", "src")
    for word in ("captcha", "challenge-", "turnstile", "_incapsula_")
)
_EMPTY_APP_SELECTOR = "#root:empty, #app:empty, #__next:empty, #__nuxt:empty, app-root:empty"
# Names and codes that are the same in every language, and stems that many languages share.
_SCRIPT_OR_CAPTCHA = re.compile(r"javascript|captcha|\bJS\b", re.I)
_BROWSER_CHECK = re.compile(
    r"browser|navigateur|navegador|przeglądar|prohlížeč|robot|\bhuma[in]|\bmensch\b", re.I
)
_ENABLE_REQUEST = re.compile(r"enable|disabled|turn on|a[ck]tiv(?!it)|attiva|abilit[ae]|włącz|schakel", re.I)
_HTTP_ERROR = re.compile(r"^(?:\w+\W+){0,2}(?:40[0-4]|410|429|50[0-4])\b|^access denied", re.I)


def parse_html(text: str, linked_files: LinkedFiles | None = None) -> Content:
    return _PageParser(linked_files or {}).parse_page(text)


@dataclass(frozen=True, slots=True)
class _PageParser:
    """Reads a page, or a frame at `path` that is nested `depth` levels deep."""

    linked_files: LinkedFiles
    path: str = ""
    depth: int = 0
    visited_paths: set[str] = field(default_factory=set)
    """Shared by the readers of a page's frames, so that each file is read once."""

    def parse_page(self, text: str) -> Content:
        tree = parse_tree(normalize_markup(text))
        page = build_page(tree, self.read_frame, self.load_sheet)
        main, clauses = select_content(page)
        data = EmbeddedData(tree, _parse_markup)
        blocks, empty_titles = _fill_panels([page.lines[index] for index in sorted(main)], data)
        # A footer's sentences must not make a bot check or an empty shell pass for a document.
        if sum(len(block.text) for block in blocks) < _MIN_UNCHECKED_LENGTH and (
            cause := _diagnose_missing_content(tree, blocks)
        ):
            raise NoTextError(cause)
        if clauses:
            blocks, empty_titles = _fill_panels([page.lines[index] for index in sorted(main | clauses)], data)
        if not blocks:
            raise NoTextError(N_("the page has no text besides its navigation."))
        causes = []
        if empty_titles:
            causes.append(
                _(
                    "The text of these collapsed sections is not in the file: {titles}. "
                    "Open them in a browser, and save the page as PDF or copy its text.",
                    titles="; ".join(title[:80] for title in empty_titles[:10])
                    + "; …" * (len(empty_titles) > 10),
                )
            )
        if _is_truncated(text):
            causes.append(_("The page's end is missing, so part of its text may be too. Save it again."))
        return Content(_reflow_blocks(blocks), (*page.warnings, *causes), page.is_incomplete or bool(causes))

    def read_frame(self, node: LexborNode) -> Content | None:
        """Return the content of the frame `node`, or None if its file is unavailable."""
        if self.depth >= MAX_FRAME_DEPTH:
            return None
        path, text = resolve_url(get_frame_url(node), self.path) or "", node.attributes.get("srcdoc")
        try:
            if text:
                return replace(self, depth=self.depth + 1).parse_page(text)
            if path not in self.linked_files or path.lower().endswith(".css"):
                return None
            if path in self.visited_paths:
                return REPEATED_FRAME
            self.visited_paths.add(path)
            return replace(self, path=path, depth=self.depth + 1).parse_page(
                decode_text(self.linked_files[path])
            )
        except NoTextError:
            return Content([])
        except ReadError:
            return None

    def load_sheet(self, url: str) -> str:
        """Return the style sheet at `url`, or "" if unavailable. Only its ASCII syntax is parsed."""
        path = resolve_url(url, self.path) or ""
        return self.linked_files.get(path, b"").decode("utf-8-sig", "replace")


def _parse_markup(markup: str) -> list[Block]:
    return [line.block for line in build_page(parse_tree(markup)).lines]


def _fill_panels(lines: list[HtmlLine], data: EmbeddedData) -> tuple[list[Block], list[str]]:
    """Return the blocks, with empty panels filled from `data`, and the titles of unfilled panels."""
    blocks, empty_titles = [], []
    for line in lines:
        section = data.find_section(line.block.text) if line.has_empty_panel else []
        blocks += [line.block, *section]
        if line.has_empty_panel and not section:
            empty_titles.append(line.block.text)
    return blocks, list(dict.fromkeys(empty_titles))


def _is_truncated(html: str) -> bool:
    """Return whether `html` leaves its body open although it closes its head, or leaves a div open.

    The body's end tag is optional, but a complete page that omits it also omits the head's.
    """
    html = html.lower()
    if "<body" not in html or "</body" in html or "</html" in html:
        return False
    return "</head>" in html or html.count("<div") > html.count("</div")


def _reflow_blocks(blocks: list[Block]) -> list[Block]:
    """Unwrap `blocks` if each is one printed line, as in a page converted from PDF."""
    if not is_wrapped([block.text if block == Block(block.text) else "" for block in blocks]):
        return blocks
    reflowed: list[Block] = []
    for is_plain, run in groupby(blocks, key=lambda block: block == Block(block.text)):
        lines = list(run)
        reflowed += map(Block, unwrap_lines([block.text for block in lines])) if is_plain else lines
    return reflowed


def _diagnose_missing_content(tree: LexborHTMLParser, blocks: list[Block]) -> str | None:
    """Return an error message if a short page is a bot check, error, login or placeholder, else None."""
    titles = [node.text() for node in tree.css("title")[:1]] + [b.text for b in blocks if b.kind == "heading"]
    segments = [
        segment
        for block in blocks
        if block.kind != "heading"
        for segment in _SENTENCE_BOUNDARY.split(block.text)
    ]
    sentences = [p for p in segments if re.search(r"[^.][.!?:;。]\W?$", p) or len(p) > 60]
    notices = [segment for segment in titles + segments if _SCRIPT_OR_CAPTCHA.search(segment)]
    content_sentences = [sentence for sentence in sentences if sentence not in notices]
    has_scripts = tree.css_matches("script, noscript")

    has_browser_check = any(_BROWSER_CHECK.search(segment) for segment in titles + sentences[:1])
    shows_ray_id = any("Ray ID" in segment for segment in segments)
    if shows_ray_id or (
        len(content_sentences) <= 4
        and (tree.css_matches(_CHALLENGE_SELECTOR) or (has_browser_check and has_scripts))
    ):
        return N_(
            "the page is a check against bots. Open it in a browser, and save it as PDF or copy its text."
        )
    if any(_HTTP_ERROR.search(title.strip()) for title in titles[:2]):
        return N_(
            "the page is an error message of the website. "
            "Open it in a browser, and save it as PDF or copy its text."
        )
    is_request = any(_ENABLE_REQUEST.search(notice) for notice in notices) and len(content_sentences) <= (
        3 if has_scripts else 1
    )
    if is_request or (titles and not content_sentences and (notices or has_browser_check)):
        return N_(
            "the page only asks for JavaScript or checks the browser. "
            "Open it in a browser, and save it as PDF or copy its text."
        )
    if len(sentences) <= 2 and tree.css_matches("meta[http-equiv=refresh i]"):
        return N_(
            "the page only redirects to another. Open it in a browser, and save it as PDF or copy its text."
        )
    if len(sentences) <= 2 and tree.css_matches("input[type=password i]"):
        return N_("the page asks for a login. Open it in a browser, and save it as PDF or copy its text.")
    if (
        not sentences
        and tree.css_matches("iframe, frame, embed, object")
        and not tree.css_matches("noscript iframe")
    ):
        return N_("the page only embeds another page or file. Save that one instead.")
    if has_scripts and (
        not content_sentences or (len(content_sentences) <= 2 and tree.css_matches(_EMPTY_APP_SELECTOR))
    ):
        return N_(
            "the page loads its text with JavaScript. "
            "Open it in a browser, and save it as PDF or copy its text."
        )
    return None
