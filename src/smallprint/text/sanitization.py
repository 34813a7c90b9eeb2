"""Removes the characters of users' text that a terminal or a page would interpret."""

import json
import re

_BREAKS = "\t-\r\x85\u2028\u2029"
_BIDI = "\u061c\u200e\u200f\u202a-\u202e\u2066-\u2069"
# Lone surrogates stand for the undecodable bytes of a file name, and cannot be written as UTF-8.
_CONTROLS = "\x00-\x1f\x7f-\x9f\ud800-\udfff"

_UNSAFE_CHARACTERS = re.compile(f"[{_BREAKS}{_BIDI}{_CONTROLS}]")


def sanitize_text(text: str) -> str:
    """Return `text` on one line, without direction marks, and with U+FFFD for each control character."""
    if not _UNSAFE_CHARACTERS.search(text):
        return text
    text = re.sub(f"[{_BREAKS}]", " ", text)
    text = re.sub(f"[{_BIDI}]", "", text)
    return _UNSAFE_CHARACTERS.sub("\ufffd", text)


def dump_safe_json(value: object) -> str:
    """Serialize `value` on one line, with letters unescaped and terminal controls escaped."""
    return _UNSAFE_CHARACTERS.sub(
        lambda match: f"\\u{ord(match[0]):04x}", json.dumps(value, ensure_ascii=False)
    )
