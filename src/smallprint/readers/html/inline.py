"""Inline elements whose wording is not their text: icons, masked addresses and footnote marks."""

import re

from selectolax.lexbor import LexborNode

from smallprint.readers.html.styles import Style

type Attributes = dict[str, str | None]

_MAX_ICON_LENGTH = 60
_MAX_ALT_LENGTH = 40
_ICON_OR_HINT = re.compile(r"material-(?:icons|symbols)|sr-only|visually-?hidden|screen-?reader", re.I)
_DECORATION = re.compile(
    r"logo|\.(?:png|jpe?g|gif|svg|webp)$|^(?:image|icon|spacer|bullet|arrow)\W*\d*$", re.I
)
_ICON_CLASS = re.compile(
    r"\b(?:fa|bi|icon|glyphicon|lucide)-+(?:(check|tick|ok)|times|xmark|x|close|cross)\b"
)
_FOOTNOTE_MARK = re.compile(r"\s*[0-9][0-9,;)*\s–-]{0,20}")
_SUPERSCRIPT = str.maketrans("0123456789", "⁰¹²³⁴⁵⁶⁷⁸⁹")
_MASKED_ADDRESS = re.compile(r"(?:[0-9a-f]{2}){2,}", re.I)


def get_alt_text(attributes: Attributes, *, in_cell: bool) -> str:
    """Return the alt text of an `<img>`, or "" for a decoration or a picture outside a table."""
    text = (attributes.get("alt") or "").strip()
    is_picture = not in_cell and (len(text) > _MAX_ALT_LENGTH or re.search(r"\bi[ck][oô]n", text, re.I))
    return "" if is_picture or _DECORATION.search(text) else text


def get_icon_label(node: LexborNode, tag: str, attributes: Attributes) -> str | None:
    """Return the label of an icon or screen-reader hint, or None if `node` is neither."""
    if tag not in ("span", "i", "svg"):
        return None
    classes = attributes.get("class") or ""
    label = attributes.get("aria-label") or attributes.get("title")
    if _ICON_OR_HINT.search(classes) and len(text := node.text()) < _MAX_ICON_LENGTH:
        return label or text
    if tag == "svg":
        title = node.css_first("title")
        label = label or (title.text() if title else None)
    elif node.child:
        return None
    if not label and (icon := _ICON_CLASS.search(classes)):
        return "✓" if icon[1] else "✗"
    return label or None


def get_footnote_mark(node: LexborNode, tag: str, attributes: Attributes, style: Style) -> str | None:
    """Return raised digits as superscript characters, so that "30" with footnote 1 is not "301"."""
    is_raised = tag == "sup" or style.get("vertical-align") == "super"
    is_reference = tag in ("a", "span") and re.search(
        r"noteref|footnote|fn-?ref|\bsup(?:er(?:script)?)?\b",
        f"{attributes.get('role')} {attributes.get('class')}",
        re.I,
    )
    if (is_raised or is_reference) and _FOOTNOTE_MARK.fullmatch(text := node.text()):
        return re.sub(r"\s+", " ", text).translate(_SUPERSCRIPT)
    return None


def unmask_address(attributes: Attributes) -> str | None:
    """Cloudflare replaces an email address with hex bytes, each XORed with the first."""
    masked = attributes.get("data-cfemail")
    if not masked or not _MASKED_ADDRESS.fullmatch(masked):
        return None
    key, *address = bytes.fromhex(masked)
    return bytes(byte ^ key for byte in address).decode(errors="replace")
