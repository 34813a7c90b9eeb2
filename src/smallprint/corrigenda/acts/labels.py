"""The labels of provisions (`Article 5`, `1.`, `(a)`), and the closing formulas after the last article."""

import re
from typing import Literal

from smallprint.text.numerals import parse_roman

type Rank = Literal[
    "annex", "appendix", "form", "part", "title", "chapter", "section", "subsection", "article"
]

_RANK_WORDS: dict[Rank, str] = {
    "annex": "annex annexe anhang allegato anexo załącznik bijlage",
    "appendix": "appendix appendice anlage apéndice dodatek aanhangsel",
    "form": "form formulaire formblatt modulo formulario formularz formulier",
    "part": "part partie teil parte część deel",
    "title": "title titre titel titolo título tytuł",
    "chapter": "chapter chapitre kapitel capo capítulo rozdział hoofdstuk",
    "section": "section abschnitt sezione sección sekcja afdeling",
    "subsection": "subsection sub-section sous-section unterabschnitt sottosezione subsección podsekcja",
    "article": "article artikel articolo artículo artykuł",
}
_RANKS_BY_WORD = {word: rank for rank, words in _RANK_WORDS.items() for word in words.split()}
_NUMBER_WORDS = {
    word: str(value)
    for words in (
        "one two three four five six seven eight nine ten",
        "premier",
        "première deuxième troisième quatrième cinquième sixième septième huitième neuvième dixième",
    )
    for value, word in enumerate(words.split(), 1)
}
_LATIN_SUFFIXES = "bis|ter|quater|quinquies|sexies|septies|octies|nonies|decies|[a-z]{2,8}[dv]i?e?cies"
_SUFFIX = rf"(?: ?(?:{_LATIN_SUFFIXES})\b)?"
OPENING_QUOTES = "‘“«„'\""
_QUOTE = f"(?:[{OPENING_QUOTES}] ?)?"
_ORDINAL = rf"(?-i:\d+(?:\.\d+)*[a-z]{{0,2}}|[IVXL]+[a-z]?|[A-Z]){_SUFFIX}|1er|{'|'.join(_NUMBER_WORDS)}"
_WORDED_LABEL = re.compile(
    rf"{_QUOTE}(?:(?P<word>{'|'.join(_RANKS_BY_WORD)})(?: (?:{_ORDINAL}))?"
    rf"|(?:{'|'.join(_NUMBER_WORDS)}) (?P<last>partie))"
    r"(?:[.:]| [—–-])?(?= |$)",
    re.IGNORECASE,
)
_TOKEN = rf"(?:-?\d{{1,4}}[a-z]{{0,2}}|[a-zA-Z]|[a-z]{{2}}(?=\))|[ivxl]{{2,7}}|[IVX]{{2,5}}){_SUFFIX}"
_LIST_MARKER = re.compile(
    rf"{_QUOTE}(?:\(?{_TOKEN}\)|\(\*+\d*\)|{_TOKEN}(?:\.\d{{1,3}})*\.|\d{{1,2}}(?:\.\d{{1,2}})+(?= [^\da-z%])"
    r"|[—–•-])(?= |$)"
)
BINDING_FORMULA = re.compile(
    r"This \w+ (?:shall be|is) binding in its entirety"
    r"|L[ea] présente? \w+ est obligatoire (?:dans|en) tous ses éléments"
    r"|Diese[rs]? \w+ ist in allen (?:ihren |seinen )?Teilen verbindlich"
    r"|(?:Il|La) presente \w+ è obbligatori[oa] in tutti i suoi elementi"
    r"|(?:El|La) presente \w+ (?:será|es) obligatori[oa] en todos sus elementos"
    r"|Niniejsz[ea] \w+ wiąże w całości"
    r"|Deze \w+ is verbindend in al haar onderdelen"
)
PLACE_AND_DATE = re.compile(
    r"(?:Done (?:at|in)|Fait à|Geschehen zu|Fatto a|Hecho en|Sporządzono we?|Gedaan te) "
    r"|[A-Z]\w+(?: am Main)?, (?:den |le |il |dnia )?\d{1,2}(?:\.|er)? (?:de )?\w+ (?:de )?\d{4}(?: r)?\.?$"
)
_SIGNATORY = re.compile(
    r"(?:For the|Par l[ea]|Pour l[ea]|Für d(?:ie|en|as)|Im Namen de[rs]"
    r"|Per (?:il|la)|Por (?:el|la)|W imieniu) "
    r"(?:Co|Kom|Rat|Rad|Europ|Parl)[\w ]{0,40},?$"
)


def parse_worded_label(line: str) -> tuple[Rank, str, str] | None:
    """Return the rank, label and remainder of a `line` that starts like `Article 5` or `ANNEX`."""
    if not (match := _WORDED_LABEL.match(line)):
        return None
    rank = _RANKS_BY_WORD.get((match["word"] or match["last"]).lower())
    return (rank, match[0], line[match.end() + 1 :]) if rank else None


def split_marker(line: str) -> tuple[str, str]:
    """Return the list marker of `line`, such as `1.`, `(a)` or a dash, and the remainder."""
    match = _LIST_MARKER.match(line)
    return (match[0], line[match.end() + 1 :]) if match else ("", line)


def extract_label(text: str) -> str:
    """Return the worded label or list marker that starts `text`. `Article 5 shall apply` has none."""
    line = text.partition("\n")[0]
    worded_label = parse_worded_label(line)
    return worded_label[1] if worded_label and not worded_label[2][:1].islower() else split_marker(line)[0]


def parse_label_number(label: str) -> str | None:
    parts = re.findall(r"(?:-(?=\d))?[\w*]+(?:[.-]\w+)*", label)
    parts = [_NUMBER_WORDS.get(part.lower(), part) for part in parts if part.lower() not in _RANKS_BY_WORD]
    if len(parts) > 1 and not re.fullmatch(
        _LATIN_SUFFIXES, parts[-1], re.IGNORECASE
    ):  # An unknown rank word.
        parts = [part for part in parts if re.match(r"\d|[IVXL]+$|.$", part)] or parts
    return " ".join(parts).replace("1er", "1") or None


def normalize_number(number: str, *, roman: bool = False) -> str:
    """Return a key that is equal for `5 bis` and `5bis`; with `roman`, also for `IV` and `4`."""
    key = number.lower().replace(" ", "")
    if not (roman and re.fullmatch("[ivx][ivxl]*|l[ivx]+", key)):
        return _NUMBER_WORDS.get(key, key)
    return str(parse_roman(key))


def get_label_style(label: str, previous: str = "") -> str:
    """Return a key shared by the labels of one list. `(i)` is a letter if `previous` is `(h)`."""
    label = label.lstrip(OPENING_QUOTES + " ")
    if worded_label := parse_worded_label(label):
        return worded_label[0]
    number = (parse_label_number(label) or "").partition(" ")[0]
    if not number:
        return label
    previous_letter = (parse_label_number(previous) or " ")[0]
    is_roman = set(number.lower()) <= set("ivx") and (
        len(number) > 1 or ord(number) != ord(previous_letter) + 1
    )
    letters = "i" if is_roman else "a"
    series = "1" + "." * number.count(".") if any(map(str.isdigit, number)) else letters
    return (series.upper() if number.isupper() else series) + (")" if ")" in label else "")


def is_closing_formula(line: str) -> bool:
    return any(pattern.match(line) for pattern in (BINDING_FORMULA, PLACE_AND_DATE, _SIGNATORY))
