"""The numbers, letters and bullets that begin clauses and list items."""

import re
from dataclasses import dataclass
from typing import Literal

from smallprint.text.normalization import BULLETS
from smallprint.text.numerals import parse_roman

type LabelFamily = Literal["bullet", "section", "number", "letter", "roman"]


_SECTION_WORDS = (
    "article|artikel|articolo|artículo|artigo|artykuł|článek|článok|člen|članak|articolul|άρθρο|член|art\\.?|"
    "section|sezione|sección|secção|sekcja|abschnitt|clause|clausola|cláusula|klausel|ziffer|punkt|"
    "chapter|kapitel|chapitre|capitolo|capítulo|rozdział|hoofdstuk|part|teil|partie|parte|część|deel"
)
_NUMBER = r"\d{1,3}(?:\.\d{1,2}){0,5}"
_ROMAN = r"(?a:(?=[ivx])x{0,3}(?:ix|iv|v?i{0,3}))"
_TOKEN = rf"{_NUMBER}(?a:[a-z])?|{_ROMAN}|(?-i:[A-Za-zα-ωа-я])|aa|bb|cc|dd|ee|ff"
_LABEL = re.compile(
    rf"""\s*(?:
        (?P<bullet>[{BULLETS}\uf0a7\uf0b7]|[*+–—-](?=\s|$))
      | (?P<word>§|(?:{_SECTION_WORDS})(?=\s|(?<=\.)))\s*(?P<section>{_NUMBER}(?a:[a-z])?|{_ROMAN})
        (?:\s?[.:](?=\s|$)|\s[–—-](?=\s)|(?=\s|$))
      | [(\[](?P<enclosed>{_TOKEN})[)\]]\.?(?=\s|$|[^\W\d_]{{3}})
      | (?P<closed>{_TOKEN})\.?\)(?=\s|$|[^\W\d_]{{3}})
      | (?P<dotted>{_TOKEN}|[a-z](?:\.\d{{1,2}})+)\.(?=\s|$|(?<=\d\.)[^\W\d_]{{3}})
      | (?P<decimal>(?:\d{{1,3}}|[a-z])(?:\.\d{{1,2}}){{1,5}})(?:\s[–—-](?=\s)|(?=\s|$))
      | (?P<bare>\d{{1,2}})(?:\s[–—-](?=\s)|(?=\s|$))
    )\s*""",
    re.VERBOSE | re.IGNORECASE,
)
_MONTH = re.compile(
    r"(?:januar|jänner|februar|märz|april|mai|juni|juli|august|september|oktober|november|dezember)\b", re.I
)
_UNIT = re.compile(r"[%€$£]|(?:eur|euros?|usd|gbp|chf|pln|zł|mio|million|percent|[gm]b|kg|uhr)\b", re.I)
_REFERENCE = re.compile(r"(?:Abs|Nr|Absatz|Satz)\b|[A-Z][A-Za-z]{0,8}[A-Z]\b.{0,3}[a-z]")
# After the day of a date: "1. 3. 2025", "1. ledna 2025".
_MONTH_AND_YEAR = re.compile(r"(?:\d{1,2}\. ?|[IVX]{1,4}\. ?|[^\W\dA-Z]{3,12} )(?:19|20)\d\d\b")
_TWO_PART_NUMBER = re.compile(r"\d+\.\d+")
_PRICE = re.compile(r"0\.\d+|\d+\.(?:00|[4-9]\d)")
_PARAGRAPH = re.compile(r"\(\w{1,3}\)\s*")
_INITIAL = re.compile(r"[A-HJ-Za-hj-z]\.\s")
_FIRST_LETTERS = "aαа"  # Latin, Greek, Cyrillic.
_MAX_LABEL_COUNT = 3


@dataclass(frozen=True, slots=True)
class Label:
    token: str
    """The label without its punctuation: `9.1`, `a`, `•`."""
    form: str
    """The name of its group in `_LABEL`, or "figure" for a decimal that may be an amount."""
    end: int
    """The offset of the text after the label."""
    word: str = ""
    """For a section, `§` or `Article`."""

    @property
    def ordinals(self) -> dict[LabelFamily, int]:
        """The ordinal in each possible family: `i` is the ninth letter or the first Roman numeral."""
        if self.form == "bullet":
            return {"bullet": 0}
        token = self.token.lower().rpartition(".")[2]
        if token[0].isdigit():
            return {"section" if self.word else "number": int(token if token.isdigit() else token[:-1])}
        ordinals: dict[LabelFamily, int] = {}
        if set(token) <= set("ivx"):
            ordinals["section" if self.word else "roman"] = parse_roman(token)
        if not self.word and (len(token) == 1 or not ordinals):
            ordinals["letter"] = min(abs(ord(token[0]) - ord(first)) for first in _FIRST_LETTERS) + 1
        return ordinals

    @property
    def prefix(self) -> str:
        """`9.1` of `9.1.3`."""
        return self.token.rpartition(".")[0]

    @property
    def is_ambiguous(self) -> bool:
        """Whether it is a label only if the numbering confirms it: `14 Days`, `9.99 per month`."""
        return self.form in ("bare", "figure")

    @property
    def is_first(self) -> bool:
        return 1 in self.ordinals.values()

    def has_style_of(self, other: Label) -> bool:
        """Return whether both labels have the same format, as those of one list do."""
        return self._style == other._style and bool(self.ordinals.keys() & other.ordinals.keys())

    def is_successor_of(self, other: Label) -> bool:
        if not self.has_style_of(other) or self.prefix != other.prefix:
            return False
        previous_ordinals = other.ordinals
        return self.form == "bullet" or any(
            previous_ordinals.get(f) == n - 1 for f, n in self.ordinals.items()
        )

    @property
    def _style(self) -> tuple[object, ...]:
        if self.form == "bullet":
            return (self.token,)
        form = "dotted" if self.form in ("decimal", "bare", "figure") else self.form
        return form, self.word.lower()[:3], self.token.count("."), not self.word and self.token.isupper()


def parse_label_at(text: str, start: int = 0) -> Label | None:
    """Return the label at offset `start`, if any. The caller must confirm one that `is_ambiguous`."""
    match = _LABEL.match(text, start)
    if not match or not (form := match.lastgroup):
        return None
    token, end = match[form], match.end()
    if _is_prose(text, match, form):
        return None
    if form == "decimal" and _may_be_amount(token, text[end : end + 1]):
        form = "figure"
    return Label(token, form, end, match["word"] or "")


def _may_be_amount(token: str, next_character: str) -> bool:
    continues_phrase = next_character.islower() or next_character in ("|", "/", "×", "=")
    return bool((_TWO_PART_NUMBER if continues_phrase else _PRICE).fullmatch(token))


def _is_prose(text: str, match: re.Match[str], form: str) -> bool:
    """Return whether `match` is a reference, an amount, a date or an initial, and so no label."""
    token, end = match[form], match.end()
    if form == "section":
        paragraph = _PARAGRAPH.match(text, end)
        offset = paragraph.end() if paragraph else end
        # "Article 6. FEES and taxes" names no statute, as "Article 6 GDPR applies" does.
        is_title = match["word"].isupper() or bool(text[match.end(form) : end].strip())
        return text[offset : offset + 1].islower() or (not is_title and bool(_REFERENCE.match(text, offset)))
    if form == "bare" and text[end : end + 1] and not text[end].isupper():
        return True
    if form in ("decimal", "bare"):
        return bool(_UNIT.match(text, end))
    patterns = (_MONTH, _MONTH_AND_YEAR) if token.isdigit() else (_INITIAL,)
    return form == "dotted" and any(pattern.match(text, end) for pattern in patterns)


def parse_labels(text: str, *, bare: bool = False) -> list[Label]:
    """Return the leading labels of `text`, outermost first: `9.1 (a) …` has two.

    With `bare`, the first may be ambiguous.
    """
    labels: list[Label] = []
    while len(labels) < _MAX_LABEL_COUNT and (label := parse_label_at(text, labels[-1].end if labels else 0)):
        if label.is_ambiguous and (labels or not bare):
            break
        labels.append(label)
    return labels


def strip_labels(text: str, *, bare: bool = False) -> str:
    labels = parse_labels(text, bare=bare)
    return text[labels[-1].end :] if labels else text
