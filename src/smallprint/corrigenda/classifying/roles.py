"""Tag each word with its role, mostly the class that a change to it would have.

Regular expressions built from a language's vocabulary find dates, references, amounts and names.
"""

import re
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cache

from smallprint.lang.semantics import PERIODS, NumberLexicon, load_negation_patterns, load_number_lexicon
from smallprint.lang.signatures import SignaturePatterns, load_place_names, load_signature_patterns
from smallprint.text.diff import Word, tokenize_words

PROVISION_LABEL = (
    r"(?:\(?(?:\d{1,3}[a-z]{0,2}|[a-z]{1,2}|[ivx]{1,5})(?: bis| ter)?\)"
    r"|\d{1,3}[a-z]?(?:\.\d{1,2}){0,4}(?: bis| ter)?\.|[IVX]{1,5}\.|[A-Z]\.)"
)
"""The label at the start of a provision."""
_CITED_LABEL = (
    r"(?:\d{1,4}(?:\.\d+){0,4}[a-z]{0,2}\b(?![,/]\d| ?%)(?: bis| ter| quater| quinquies)?\)?"
    r"|\(\w{1,5}\)|[a-z]{1,4}\)"
    r"|(?-i:[IVXL]{1,6}[a-z]?|[A-Z])\b)"
)
"""The label after "Article" or "point"."""
_FOOTNOTE_CALL = r"\((?:\*+\d*|\d{1,3})\)"
GRAMMAR, PUNCTUATION, WORDING = "grammar", "punctuation", "wording"
_MAX_PLACE_NAME_WORDS = 4
_MATH_SYMBOL = re.compile(r"[=+×∙·⋅√∑∏∫^α-ω]")


@cache
def _compile_role_patterns(language: str) -> list[re.Pattern[str]]:
    """Return the patterns in order of precedence. Each group is named after the role that it assigns."""
    vocabulary, lexicon = load_signature_patterns(language), load_number_lexicon(language)
    month = _build_alternation(name.lower() for name in lexicon.months)
    date = (
        rf"(?<!\d)(?:\d\d?(?:er|st|nd|rd|th|[.º°])? (?:de )?{month}(?: (?:de )?\d{{4}})?"
        rf"|\b{month} \d{{4}}|\d\d?[./]\d\d?[./]\d{{4}})\b"
    )
    capitalised = rf"(?!{vocabulary.common_nouns}\b)[A-ZÀ-ÞĄĆĘŁŚŹŻČŠŽ][a-zß-ÿā-ž]+"
    sources = (
        rf"^(?P<numbering>(?-i:{PROVISION_LABEL}))(?= |$)",
        rf"(?:^|\b(?=(?-i:[A-Z]{{4}}))){build_heading_pattern(vocabulary)}",
        rf"(?P<publication>\b(?-i:{vocabulary.journal} ?[LC]?)[ ,]*\d"
        r"(?:[\d/., ]|\b[a-z]{1,3}\b\.? ?(?=\d)){0,50}"
        rf"|https?://\S+|www\.\S+|\bELI\b|{vocabulary.notices})",
        *_build_date_patterns(vocabulary, date),
        rf"^(?P<effective_date>(?-i:"
        rf"{_build_alternation(lexicon.months)}))$",  # Quoted alone, "May" is not a verb.
        *_build_reference_patterns(vocabulary, date),
        r"\b(?P<formula>\w{1,8}) ?=",
        rf"(?<= )(?P<call>{_FOOTNOTE_CALL})",
        rf"\b(?P<wording>{vocabulary.grade_nouns} \d)\b",
        *_build_quantity_patterns(vocabulary, lexicon),
        rf"\b(?:(?P<obligation>{vocabulary.modals})|(?P<negation>{vocabulary.negations}))\b",
        rf"\b(?P<name>(?-i:{vocabulary.bodies}|{capitalised}(?:[ -]{capitalised}){{1,6}}))\b",
    )
    return [re.compile(source, re.IGNORECASE) for source in sources]


def build_heading_pattern(vocabulary: SignaturePatterns) -> str:
    """Return the pattern of a division's label before its title: "Section 2 Fees", but not "Article
    5 TFEU".
    """
    citation_word = rf"(?:{vocabulary.unit_nouns}|{vocabulary.acts}|{vocabulary.connectors})\b"
    return (
        rf"(?i:{vocabulary.unit_nouns} (?P<numbering>{_CITED_LABEL})(?= (?-i:[A-ZÀ-Þ]))(?! {citation_word}))"
    )


def _build_date_patterns(vocabulary: SignaturePatterns, date: str) -> list[str]:
    document = rf"(?:\d/\d+|/[a-z]+|\b{vocabulary.authors}|\b{vocabulary.acts}|\b(?-i:{vocabulary.bodies}))"
    return [
        rf"\b{vocabulary.signature_phrases} (?P<place>[^\W\d]+)(?:\D{{0,12}}(?P<act_date>{date}))?",
        rf"{document},? {vocabulary.act_date_links} (?P<act_date>{date})",
        rf"(?:\b(?P<bound>{vocabulary.date_prepositions}) (?:"
        rf"{vocabulary.function_words} ){{0,2}})?(?P<effective_date>{date})",
    ]


def _build_reference_patterns(vocabulary: SignaturePatterns, date: str) -> list[str]:
    link = rf"(?:,? (?:{vocabulary.connectors} ){{0,3}}| ?[-–] ?)"
    ordinals = rf"{vocabulary.ordinals}(?:{link}{vocabulary.ordinals}){{0,5}}"
    step = (
        rf"(?:(?:{ordinals}|{vocabulary.demonstratives}) {vocabulary.unit_nouns}\b|"
        rf"{vocabulary.unit_nouns} {ordinals}\b"
        rf"|{vocabulary.unit_nouns} ?{_CITED_LABEL}(?:{link}?(?!{date}|{vocabulary.ordinals}\b)"
        rf"{_CITED_LABEL}){{0,40}}+)"
    )
    provision = rf"{step}(?:{link}(?:{step}|\(\w{{1,4}}\)|[a-z]{{1,4}}\))){{0,20}}+"
    number = r"(?:\([a-z, ]{2,16}\) ?)?(?:n[or°º]s?\.? ?)?\d{1,4}/\d{1,4}(?:/[a-z]+)?"
    act = (
        rf"(?:{vocabulary.acts} {number}(?:(?: {_FOOTNOTE_CALL})?{link}{number}){{0,20}}(?:,? "
        rf"{vocabulary.authors})?"
        rf"|{number}(?<=[a-z])|{vocabulary.demonstratives} "
        rf"{vocabulary.acts}|(?:\d{{4}} |(?=(?-i:[A-Z]))|(?<=\bl )){vocabulary.acts}"
        rf"|{vocabulary.thereof})\b"
    )
    introducer = rf"(?:(?P<introducer>{vocabulary.introducers}){link})?"
    return [
        rf"\b{introducer}(?P<internal_reference>{provision}{link}"
        rf"{vocabulary.self_demonstratives} {vocabulary.acts})\b",
        rf"\b(?P<wording>{vocabulary.self_demonstratives} {vocabulary.acts})\b",
        rf"\b{introducer}(?P<external_reference>(?:{provision}{link})?"
        rf"{act}|(?-i:EN|ISO|IEC|IAS|IFRS) \d[\d:-]*)",
        rf"\b{introducer}(?P<internal_reference>{provision})",
    ]


def _build_quantity_patterns(vocabulary: SignaturePatterns, lexicon: NumberLexicon) -> list[str]:
    spelled = _build_alternation(
        words[0] for words, value in lexicon.numbers.items() if len(words) == 1 and value > 1
    )
    one = _build_alternation(words[0] for words, value in lexicon.numbers.items() if value == 1)
    time_unit = _build_alternation(word for word, unit in lexicon.units.items() if unit in PERIODS)
    unit = _build_alternation(word for word, unit in lexicon.units.items() if unit not in PERIODS)
    working = _build_alternation(("calendar", *lexicon.working))
    count = rf"(?:\d{{1,9}}(?:[.,]\d{{1,9}})?|{spelled}|{one}|{vocabulary.ordinals})"
    return [
        rf"\b(?P<period>{count}[ -](?:{working} )?{time_unit}(?: {working})?|{vocabulary.frequencies})\b",
        r"(?<![\d,./] )(?<![\d,./])\b(?P<effective_date>(?:19|20)\d\d)\b(?![,/ ]\d)",
        rf"(?P<number>\d+(?:[.,]\d+)*(?: ?(?:{unit}|[kmgt]?(?:wh?|j|g|m|l))\b)?|[%€$£<>≤≥]"
        r"|\b(?-i:[A-Z]{1,3})\d\w*"
        rf"|\b(?:{spelled}|{vocabulary.measures}|{_build_alternation(lexicon.scales)}|(?-i:EUR|USD))\b)",
    ]


def _build_alternation(names: Iterable[str]) -> str:
    longest_first = sorted(set(names), key=lambda name: (-len(name), name))
    return f"(?:{'|'.join(map(re.escape, longest_first)) or '(?!)'})"


@dataclass(frozen=True, slots=True)
class TaggedWord(Word):
    role: str


def tag_words(unit: str, language: str) -> list[TaggedWord]:
    """Return the tagged words of `unit`, a sentence, point or row. Footnote calls are omitted."""
    text = re.sub(r"(?<=\w)['’](?=\w)", " ", unit)
    character_roles, words = _match_character_roles(text, unit, language), tokenize_words(text, exact=True)
    place_indices, function_word = (
        _find_place_indices(words, language),
        re.compile(load_signature_patterns(language).function_words),
    )
    is_formula = "=" in text and sum(len(w.key) > 5 and w.key.islower() for w in words) < len(words) / 8
    result = []
    for index, word in enumerate(words):
        key, role = word.key.casefold(), character_roles[word.start]
        if role != "numbering" and (is_formula or _MATH_SYMBOL.fullmatch(key)):
            role = "formula"
        elif not any(map(str.isalnum, key)) and key not in "%€$£<>≤≥":
            role = PUNCTUATION
        elif index in place_indices and role in ("", "name"):
            role = "place"
        elif function_word.fullmatch(key) and not _is_significant(word, role, text):
            role = GRAMMAR
        if character_roles[word.start] != "call" or is_formula:
            key = "not" if role == "negation" else key.strip("()") or key
            result.append(TaggedWord(key, word.start, word.end, role or WORDING))
    return result


def _match_character_roles(text: str, unit: str, language: str) -> list[str]:
    """Return each character's role, from the first pattern that covers it. `text` is `unit` without
    apostrophes.
    """
    roles = [""] * len(text)
    for pattern in _compile_role_patterns(language):
        for match in pattern.finditer(text):
            for group in pattern.groupindex:
                span = slice(*match.span(group))
                roles[span] = [role or group.replace("_", "-") for role in roles[span]]
    negation = load_negation_patterns(language)
    for idiom in negation.idioms.finditer(unit) if negation else ():  # "Not later than" is not a negation.
        span = slice(*idiom.span())
        roles[span] = [WORDING if role == "negation" else role for role in roles[span]]
    return roles


def _is_significant(word: Word, role: str, text: str) -> bool:
    """Whether a function word is a label ("point a)", "Part A") or joins two labels ("Articles 3 to 5")."""
    if not role.endswith("reference"):
        return role in ("numbering", "bound")
    before, after = text[max(word.start - 2, 0) : word.start], text[word.end : word.end + 3]
    joins_labels = re.fullmatch(r"[\d)]  (?:[\d(].?|[a-z]\))", before + after)
    return bool(joins_labels) or after.startswith(")") or (word.key.isupper() and word.start > 0)


def _find_place_indices(words: list[Word], language: str) -> set[int]:
    keys, indices = [word.key for word in words], set[int]()
    for start, key in enumerate(keys):
        if key.isupper() if len(key) == 2 else key[0].isupper():
            for end in range(start + 1, start + _MAX_PLACE_NAME_WORDS + 1):
                if " ".join(keys[start:end]).casefold() in load_place_names(language):
                    indices.update(range(start, end))
    return indices
