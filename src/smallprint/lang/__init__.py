"""Language detection, codes and names. The subpackages hold what differs by language, as data."""

import re
from collections import Counter

from smallprint.errors import SmallprintError
from smallprint.i18n import format_language_name, pgettext

UNDETERMINED = "und"
"""The code for a text with too few words to tell its language."""

ENCODER_LANGUAGES = frozenset(
    "ar bg ca cs da de el en es et fa fi fr gl gu he hi hr hu hy id it ja ka ko ku lt lv mk mn mr ms my "  # noqa: SIM905
    "nb nl no pl pt ro ru sk sl sq sr sv th tr uk ur vi zh".split()
)
"""The languages that paraphrase-multilingual-MiniLM-L12-v2 was trained on."""

_CHUNK = re.compile(r".{150,600}?(?:\n|[.!?;] )|.{1,600}", re.S)
"""Text classified at once: long enough to tell related languages apart, short enough to be in only one."""
_MAX_CHUNKS = 200
"""A longer text is sampled at regular intervals."""


def detect_language(text: str) -> str:
    """The ISO 639-1 code of the language that most of the text is in."""
    return next(iter(detect_language_shares(text)), UNDETERMINED)


def detect_language_shares(text: str) -> dict[str, float]:
    """The share of the text in each language, largest first."""
    from smallprint.lang.identifier import classify_text

    sizes: Counter[str] = Counter()
    chunks = _CHUNK.findall(text)
    for chunk in chunks[:: len(chunks) // _MAX_CHUNKS + 1]:
        if code := classify_text(chunk):
            sizes[code] += len(chunk)
    return {code: size / sizes.total() for code, size in sizes.most_common()}


def normalize_language(code: str) -> str:
    """`DE`, `de-AT` or `de_DE` -> `de`."""
    language = code.strip().lower().replace("_", "-").partition("-")[0]
    if language not in ENCODER_LANGUAGES and language != UNDETERMINED and not _is_iso_code(language):
        raise SmallprintError(
            f"Unknown language {code!r}: give a two-letter ISO 639-1 code, such as en or de."
        )
    return language


def get_language_name(code: str) -> str:
    """The language's name, in the language of the report."""
    code = normalize_language(code)
    return pgettext("language", "Unknown") if code == UNDETERMINED else format_language_name(code)


def _is_iso_code(code: str) -> bool:
    from babel import Locale

    return len(code) == 2 and code in Locale("en").languages
