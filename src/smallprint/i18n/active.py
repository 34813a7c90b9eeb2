"""The active report language."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from functools import cache
from pathlib import Path

CATALOGUE_DIRECTORY = Path(__file__).parent / "catalogues"
ENGLISH = "en"

_active_language = ContextVar("report_language", default=ENGLISH)
# One entry of Accept-Language (RFC 9110, 12.5.4): its first subtag, and its weight.
_LANGUAGE_RANGE = re.compile(r"([a-z]{1,8}|\*)(?:-[a-z0-9]{1,8})*(?:\s*;\s*q=([01](?:\.\d*)?))?")


@cache
def list_report_languages() -> tuple[str, ...]:
    """English, and every language that has a catalogue."""
    return (ENGLISH, *sorted(path.stem for path in CATALOGUE_DIRECTORY.glob("*.po")))


def get_active_language() -> str:
    return _active_language.get()


def resolve_report_language(language: str) -> str:
    """The catalogue's code for `de`, `DE`, `de-AT` or `de_AT`."""
    code = re.split("[-_]", language.strip().lower())[0]
    if code not in list_report_languages():
        from smallprint.errors import SmallprintError  # Too slow to load for `--help`.

        raise SmallprintError(
            f"There are no reports in {language!r}. Choose from: {', '.join(list_report_languages())}."
        )
    return code


@contextmanager
def report_language(language: str) -> Iterator[None]:
    """Translate the results and reports that this thread or task makes inside the block to `language`."""
    token = _active_language.set(resolve_report_language(language))
    try:
        yield
    finally:
        _active_language.reset(token)


def negotiate_language(accept_language: str | None) -> str:
    """Return the supported language with the highest weight in `accept_language`, or English."""
    entries = (
        _LANGUAGE_RANGE.fullmatch(entry.strip()) for entry in (accept_language or "").lower().split(",")
    )
    weights = [(ENGLISH if e[1] == "*" else e[1], float(e[2] or 1)) for e in entries if e]
    offered = [(code, weight) for code, weight in weights if weight and code in list_report_languages()]
    return max(offered, key=lambda pair: pair[1], default=(ENGLISH, 0))[0]
