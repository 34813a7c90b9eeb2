"""Unicode and whitespace normalization."""

import re

LINE_END = re.compile(r"\r\n|\r|\n")
# Terminal colours, control characters, soft hyphens and zero-width spaces.
_CONTROL_CHARACTERS = re.compile(r"\x1b\[[\d;]*m|[\0-\x08\x0e-\x1b\x7f-\x84\x86-\x9f\xad\u200b\u2060\ufeff]")


def strip_control_characters(text: str) -> str:
    return _CONTROL_CHARACTERS.sub("", text)


def normalize_line(text: str) -> str:
    """Return `text` on one line, with single spaces and no control characters."""
    return " ".join(strip_control_characters(text).split())


_FORMAT_CHARACTERS = re.compile("[\u00ad\u200b-\u200f\u202a-\u202e\u2060-\u2069\ufeff]")


def normalize_whitespace(text: str) -> str:
    """Return `text` with single spaces and no zero-width or bidirectional characters."""
    return " ".join(_FORMAT_CHARACTERS.sub("", text).split())


BULLETS = "•·▪▫◦●○■□‣⁃∙►▸➢➤→✓✔"


def normalize_for_encoder(text: str) -> str:
    """Return `text` with single spaces, lower-cased if mostly upper-case, which embeds poorly."""
    text = " ".join(text.split())
    return text.lower() if 2 * sum(map(str.isupper, text)) > sum(map(str.isalpha, text)) else text
