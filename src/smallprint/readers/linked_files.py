"""The frames and style sheets that a browser saves beside a page. They are loaded before parsing, so
that the parser, which may run in a server or on a cluster, never opens a file."""

import posixpath
import re
from collections.abc import Mapping
from contextlib import suppress
from html import unescape
from pathlib import Path
from urllib.parse import unquote

from smallprint.errors import ReadError
from smallprint.readers.text import decode_text

type LinkedFiles = Mapping[str, bytes]
"""Contents by POSIX path, relative to the page's directory."""

MAX_LINKED_FILES = 200
MAX_LINKED_BYTES = 20_000_000

_SUFFIXES = (".html", ".htm", ".xhtml", ".css")
_LINKING_TAG = re.compile(rb"<(?:i?frame|link|object|embed)\s", re.I)
_URL = re.compile(
    r"""<(?:i?frame|link|object|embed)(?=\s)(?:[^<>"']|"[^"<]*+"|'[^'<]*+')*?"""
    r"""\s(?:src|href|data)\s*=\s*(?:"([^"<]*+)"|'([^'<]*+)'|([^\s<>]++))""",
    re.I,
)


def resolve_url(url: str, base: str) -> str | None:
    """Return the `LinkedFiles` key for `url` in the file `base`.

    Return None unless it is a page or a style sheet below the page's directory.
    """
    path = unquote(re.split(r"[?#]", url.strip())[0]).replace("\\", "/")
    if path.startswith("/") or ":" in path or not path.lower().endswith(_SUFFIXES):
        return None
    path = posixpath.normpath(posixpath.join(posixpath.dirname(base), path))
    return None if any(part.startswith(".") for part in path.split("/")) else path


def load_linked_files(path: Path, data: bytes) -> dict[str, bytes]:
    """Load the files that the page `data` at `path` links to, directly or through frames."""
    files: dict[str, bytes] = {}
    remaining_bytes = MAX_LINKED_BYTES
    pending, visited = [("", data)], {path.name}
    while pending:
        base, page = pending.pop()
        for url in _find_urls(page):
            name = resolve_url(url, base)
            if not name or name in visited or len(visited) > MAX_LINKED_FILES:
                continue
            visited.add(name)
            with suppress(OSError, ValueError):  # The parser reports a frame that is missing.
                file = (path.parent / name).resolve()
                is_allowed = file.is_relative_to(path.parent.resolve()) and file.is_file()
                if is_allowed and file.stat().st_size <= remaining_bytes:
                    files[name] = file.read_bytes()
                    remaining_bytes -= len(files[name])
                    pending.append((name, files[name]))
    return files


def _find_urls(page: bytes) -> list[str]:
    if _LINKING_TAG.search(page) and not page.startswith((b"%PDF-", b"PK\x03\x04")):
        with suppress(ReadError):
            return [unescape("".join(groups)) for groups in _URL.findall(decode_text(page))]
    return []
