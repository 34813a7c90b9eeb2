"""Separates a page's main content from boilerplate. Ambiguous lines are kept."""

import re
from collections import Counter
from collections.abc import Iterable
from itertools import accumulate

from smallprint.readers.html.frames import LEGAL_NAME
from smallprint.readers.html.page import HtmlLine, HtmlPage, Region
from smallprint.readers.text_wrapping import has_label, has_terminal_punctuation

_BOILERPLATE_ROLES = {"navigation", "contentinfo", "search", "menu", "menubar"}
_BOILERPLATE_NAME = re.compile(
    r"(?<![a-z])(?:nav|navbar|navigation|menu|breadcrumbs?|footer|sidebar|toc|skip|newsletter)(?![a-z])"
)
_FOOTER_NAME = re.compile(r"(?<!\S)(?:(?:site|page|global|main)[-_])?footer(?!\S)")
_CONSENT_NAME = re.compile(r"cookie|consent|gdpr|(?<![a-z])cmp(?![a-z])")
_OVERLAY_NAME = re.compile(r"(?:cookies?|consent|gdpr)[-_]{0,2}(?:banner|bar|popup|modal|overlay)")
_SENTENCE_END = re.compile(r"\w\W{0,2}[.!?;:。](?:\W|$)")
_COOKIE = re.compile(r"cookie|eväste|süti|slapuk|sīkdat|küpsis|piškot|kolačić|бисквит|\bkakor", re.I)
_COPYRIGHT = re.compile(r"©|^\W*(?:copyright|\(c\) ?\d{4})|rights reserved|rechte vorbehalten", re.I)
_SIGN_UP = re.compile(r"newsletter|nieuwsbrief|nyhetsbrev|subscribe to|sign up (?:for|to)", re.I)
_MIN_CLAUSE_WORDS = 3
_MAX_BOILERPLATE_LENGTH = 1_500
"""Characters of prose that are too many for a banner or a footer."""
_MAIN_CONTENT_RATIO = 0.85
_LINK_RATIO_THRESHOLD = 0.7
"""The share of linked text from which a line counts as a link."""


def _compute_prose_length(line: HtmlLine) -> int:
    """Return the number of characters of running text in `line`."""
    text = line.block.text
    if (
        line.block.kind == "heading"
        or line.link_ratio > _LINK_RATIO_THRESHOLD
        or (len(text) < 100 and text.startswith("©"))
    ):
        return 0
    is_sentence = len(text) > 100 or (" " in text and _SENTENCE_END.search(text))
    return round(len(text) * (1 - line.link_ratio)) if is_sentence else 0


def select_content(page: HtmlPage) -> tuple[set[int], set[int]]:
    """Return the line indices of the main text, and of the clauses in dialogs and footers.

    The main text is the element with most of the prose, and any other prose outside boilerplate.
    """
    lines = page.lines
    is_link = [line.link_ratio > _LINK_RATIO_THRESHOLD and line.block.kind != "heading" for line in lines]
    weights = [_compute_prose_length(line) for line in lines]
    boilerplate = list(_find_boilerplate(page, weights, is_link))
    dropped = _build_region_mask((region for region, _ in boilerplate), len(lines))
    excluded = _build_region_mask(
        (region for region, may_hold_terms in boilerplate if not may_hold_terms), len(lines)
    )
    clauses = _find_clauses(
        lines, [i for i, is_dropped in enumerate(dropped) if is_dropped and not excluded[i]]
    )
    repeats = Counter(line.block for line, link in zip(lines, is_link, strict=True) if link)
    for index, line in enumerate(lines):
        if repeats[line.block] >= 3 and line.block.kind == "paragraph" and len(line.block.text) < 30:
            dropped[index] = True  # "Back to top"
    weights = [0 if is_dropped else weight for weight, is_dropped in zip(weights, dropped, strict=True)]
    main_range = _find_main_range(page, weights)
    selected = [index in main_range or weight > 0 for index, weight in enumerate(weights)]
    # Short lines belong to the text beside them (a title, a date, an address), up to a row of links.
    remaining = [index for index, is_dropped in enumerate(dropped) if not is_dropped]
    for order in (remaining, remaining[::-1]):
        is_adjacent = False
        for index, following in zip(order, order[1:] + order[-1:], strict=True):
            is_adjacent = selected[index] = selected[index] or (
                is_adjacent and not (is_link[index] and is_link[following])
            )
    return {index for index in remaining if selected[index]}, clauses


def _find_clauses(lines: list[HtmlLine], candidates: list[int]) -> set[int]:
    """Return the `candidates` that are sentences or their headings and items, except copyright."""
    clauses: set[int] = set()
    for index in candidates:
        line, text = lines[index], lines[index].block.text
        is_sentence = _compute_prose_length(line) and len(text.split()) >= _MIN_CLAUSE_WORDS
        is_sentence = (
            is_sentence
            and (has_terminal_punctuation(text) or len(text) > 100)
            and not text.endswith(("!", "?"))
        )
        is_item = (
            index - 1 in clauses and line.block.kind == "item" and line.link_ratio <= _LINK_RATIO_THRESHOLD
        )
        if is_item or (is_sentence and not (len(text) < 200 and _COPYRIGHT.search(text))):
            clauses.add(index)
    return clauses | {i for i in candidates if i + 1 in clauses and lines[i].block.kind == "heading"}


def _find_main_range(page: HtmlPage, weights: list[int]) -> range:
    """Return the line range of the smallest element with `_MAIN_CONTENT_RATIO` of the prose."""
    prefix_weights = [0, *accumulate(weights)]
    for region in page.regions if prefix_weights[-1] else ():
        if (
            prefix_weights[region.end] - prefix_weights[region.start]
            >= _MAIN_CONTENT_RATIO * prefix_weights[-1]
        ):
            return range(region.start, region.end)
    return range(len(weights))


def _find_boilerplate(
    page: HtmlPage, weights: list[int], is_link: list[bool]
) -> Iterable[tuple[Region, bool]]:
    """Yield navigation, banner, dialog and footer regions, and whether each may contain clauses.

    An id or class alone is insufficient: `id="cookies"` may be a clause.
    """
    prefix_weights, links = [0, *accumulate(weights)], [0, *accumulate(is_link)]
    titles = [0, *accumulate(line.block.kind == "heading" and line.block.depth == 1 for line in page.lines)]
    mains = [r for r in page.regions if r.tag in ("main", "article") or r.attributes.get("role") == "main"]
    in_main = _build_region_mask(mains, len(page.lines))
    total = prefix_weights[-1]
    prompts = [_COOKIE.search(line.block.text) or _SIGN_UP.search(line.block.text) for line in page.lines]
    prompt_weights = [0, *accumulate(w if match else 0 for w, match in zip(weights, prompts, strict=True))]
    for region in page.regions:
        start, end, tag, role = region.start, region.end, region.tag, region.attributes.get("role")
        prose_length = prefix_weights[end] - prefix_weights[start]
        is_titled = titles[end] > titles[start] and tag != "noscript"
        if tag in ("body", "main") or (
            prose_length > total / 2 and (prose_length > _MAX_BOILERPLATE_LENGTH or is_titled)
        ):
            continue  # a wrapper, an unclosed tag, or terms shown in a dialog
        name = f"{region.attributes.get('id')} {region.attributes.get('class')}"
        name = re.sub(r"(?<=[a-z])(?=[A-Z])", "-", name).lower()
        is_dialog = tag == "dialog" or role in ("dialog", "alertdialog")
        is_consent = bool(_CONSENT_NAME.search(name) and region.control_count)
        is_consent = is_consent and ("cookie" in name or not LEGAL_NAME.search(name.replace("privacy", "")))
        is_prompt = (
            region.control_count > 0 and prompt_weights[end] - prompt_weights[start] > prose_length / 2
        )
        is_footer = tag == "footer" or role == "contentinfo" or bool(_FOOTER_NAME.search(name))
        is_amid_text = prefix_weights[start] > 0.1 * total and prefix_weights[end] < 0.9 * total
        is_small, is_menu = (
            prose_length < _MAX_BOILERPLATE_LENGTH,
            links[end] - links[start] >= (end - start) / 2,
        )
        if (tag == "noscript" and is_small) or (is_dialog and is_consent):
            should_drop = True
        elif _OVERLAY_NAME.search(name):
            should_drop = is_consent or not is_amid_text
        elif prose_length and (in_main[start] or is_amid_text):
            should_drop = False
        elif tag in ("nav", "footer") or role in _BOILERPLATE_ROLES:
            should_drop = is_small or is_menu
        elif is_dialog or _FOOTER_NAME.search(name):
            should_drop = is_small
        elif is_consent:
            is_clause = tag in ("section", "details") or has_label(page.lines[start].block.text)
            should_drop = region.control_count > 1 or not (is_clause or "cookies" in name.split())
        else:
            is_named = tag in ("header", "aside") or role == "banner" or bool(_BOILERPLATE_NAME.search(name))
            should_drop = is_named and is_menu and prose_length < 300 and not is_titled
        if should_drop:
            is_banner = is_consent or is_prompt or _OVERLAY_NAME.search(name)
            is_footer_part = "footer" in name and tag != "nav"
            yield region, (is_dialog or is_footer or is_footer_part) and not is_banner


def _build_region_mask(regions: Iterable[Region], count: int) -> list[bool]:
    """Return for each of `count` lines whether it is in one of `regions`."""
    deltas = [0] * (count + 1)
    for region in regions:
        deltas[region.start] += 1
        deltas[region.end] -= 1
    return [depth > 0 for depth in accumulate(deltas[:count])]
