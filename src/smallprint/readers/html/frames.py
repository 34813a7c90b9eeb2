"""Distinguishes frames that may contain terms from videos, maps, trackers and advertisements."""

import re

from selectolax.lexbor import LexborNode

from smallprint.readers.html.styles import Style

FRAME_TAGS = frozenset({"iframe", "frame", "embed", "object"})
LEGAL_NAME = re.compile(
    r"(?<![a-z])(?:terms|tos|eula|agb|cg[uv]|legal|conditions|privacy|policy|agreement|contract)(?![a-z])"
    r"|bedingungen|datenschutz|condi[cz]ion|termin[io]|voorwaarden|regulamin|villkor|vilk[aå]r|podm[ií]nky",
    re.I,
)
_WIDGET_NAME = re.compile(
    r"youtu|vimeo|dailymotion|wistia|spotify|soundcloud|video|player|captcha|turnstile|doubleclick|syndication"
    r"|tagmanager|analytics|matomo|track(?:er|ing)|pixel|advert|adserv|safeframe|facebook|twitter|instagram"
    r"|trustpilot|trustedshops|intercom|zendesk|stripe|openstreetmap|newsletter|opt-?out|cookie|consent"
    r"|(?<![a-z])(?:ads?|maps?|chat|gtm|cmp|banner|widgets?)(?![a-z])|image/|audio/|\.(?:svg|png|jpe?g|gif|swf)\b",
    re.I,
)
_SMALL_SIZE = re.compile(
    r"(?<![\w-])(?:width|height)\s*:\s*[0-9](?:px)?\s*(?:[;!]|$)|visibility\s*:\s*hidden"
)


def get_frame_url(node: LexborNode) -> str:
    """Return the URL of the frame `node`, or "" if it references no file."""
    urls = (node.attributes.get(name) or "" for name in ("src", "data", "data-src"))
    return next((url for url in urls if url.strip() and not url.startswith(("about:", "javascript:"))), "")


def has_legal_name(node: LexborNode) -> bool:
    return bool(LEGAL_NAME.search(_join_names(node)))


def is_widget(node: LexborNode, style: Style) -> bool:
    attributes = node.attributes
    names = _join_names(node)
    if re.search(r"youtube|vimeo|consent message", names, re.I) or "autoplay" in (
        attributes.get("allow") or ""
    ):
        return True  # These are often titled "Our privacy policy".
    if LEGAL_NAME.search(names):
        return False
    sizes = f"width:{attributes.get('width')};height:{attributes.get('height')};{attributes.get('style')}"
    is_hidden = style.get("display") == "none" or "hidden" in attributes or _SMALL_SIZE.search(sizes.lower())
    is_player = "allowfullscreen" in attributes and not re.search(r"pdf|doc", names, re.I)
    return bool(is_hidden or is_player or _WIDGET_NAME.search(names))


def _join_names(node: LexborNode) -> str:
    """Join the URL and naming attributes. The query and `_files` directory often repeat the page's name."""
    url = re.sub(r"^[^:]*_files/|[?#].*", "", get_frame_url(node)[:500])
    return " ".join(
        [url, *(node.attributes.get(name) or "" for name in ("title", "id", "name", "class", "type"))]
    )
