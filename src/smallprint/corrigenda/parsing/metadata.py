"""Extract a corrigendum's metadata: the corrected act from its title, and its reference from the masthead."""

import datetime
import re
from contextlib import suppress
from dataclasses import dataclass, replace
from itertools import groupby

from smallprint.corrigenda.parsing.lines import ITEM_MARKER, SourceLine
from smallprint.corrigenda.results import IMAGE, CorrectedAct, Journal
from smallprint.lang.corrigenda import CorrigendumGrammar, compile_word_pattern
from smallprint.text.normalization import normalize_line

_ACT_NUMBER = re.compile(r"(\b[Nn][or°º. ]{1,4})?\b(\d{1,4})/(\d{1,4})\b(/[A-Z])?")
_ACT_TYPE_CODES = {
    "regulation": ("R", "reg"),
    "directive": ("L", "dir"),
    "decision": ("D", "dec"),
    "framework": ("F", "dec_framw"),
    "recommendation": ("H", "reco"),
    "guideline": ("O", "guideline"),
}
_MIN_YEAR, _MAX_YEAR = 1952, 2099
_MAX_TITLE_LINES = 8
_MASTHEAD_DATE = r"(\d{1,2})\. ?(\d{1,2})\. ?(\d{4}|\d\d)\b"
_MASTHEAD_PAGE = r"\b([LC]) ?(\d{1,3} ?[AIM]?) ?/ ?(\d{1,4})\b"
_DOCUMENT_NUMBER = r"\b(20\d\d/\d{1,5})\b"
_ELI = r"ELI: ?https?://\S+/corrigendum/\S+"
_ISSN = r"ISSN \d{4}-\d{3}[\dX](?: \([^()]{1,30}\))?"
_MAX_MASTHEAD_LENGTH = 200


@dataclass(frozen=True, slots=True)
class TitleSplit:
    title: str
    act: CorrectedAct
    preceding_lines: list[SourceLine]
    """The lines above the title."""
    body: list[SourceLine]
    following_lines: list[SourceLine]
    """The lines from the title of a second corrigendum onwards."""


def split_title(lines: list[SourceLine], grammar: CorrigendumGrammar) -> TitleSplit:
    title_pattern, reference = grammar.compile_phrase("title"), _compile_journal_reference(grammar)
    title_indices = [
        index
        for index, line in enumerate(lines)
        if not line.role and line.text[0].isupper() and title_pattern.match(line.text)
    ]
    if not title_indices:
        return TitleSplit("", CorrectedAct(), [], lines, [])
    start, stop = title_indices[0], len(lines)
    for index in title_indices[1:]:
        is_same = lines[index].text[:100].casefold() == lines[start].text[:100].casefold()
        if is_same and not any(_is_instruction(line, grammar) for line in lines[start:index]):
            start = index  # A web page repeats the title above the document.
        elif any(reference.search(line.text) for line in lines[index : index + _MAX_TITLE_LINES]) or is_same:
            stop = index
            break
    title, reference_text, body = lines[start].text, "", lines[start + 1 : stop]
    for count, line in enumerate(lines[start : min(stop, start + _MAX_TITLE_LINES)]):
        is_body = _is_instruction(line, grammar) or line.text.endswith((":", "."))
        if count and is_body and not reference.match(line.text):
            break
        if match := reference.search(line.text):
            title_lines = (other.text for other in lines[start : start + count])
            title, reference_text = " ".join([*title_lines, line.text[: match.start()]]).strip(), match[0]
            rest = line.text[match.end() :].strip()
            body = [*([SourceLine(rest)] if rest else []), *lines[start + count + 1 : stop]]
            break
    if not reference_text and (offset := _find_instruction(title, grammar)):
        title, body = title[:offset].strip(), [SourceLine(title[offset:]), *body]
    name = title_pattern.sub("", title, count=1).strip(" :")
    act = replace(parse_act_title(name, grammar), journal=parse_journal(reference_text, grammar))
    return TitleSplit(title, act, lines[:start], body, lines[stop:])


def _find_instruction(title: str, grammar: CorrigendumGrammar) -> int | None:
    """Return the offset of an instruction joined to `title`, which no Journal reference terminates."""
    pages = (match for match in grammar.compile_phrase("opening").finditer(title) if match[0][-1].isdigit())
    if page := next(pages, None):
        item = re.search(rf"(?<= ){ITEM_MARKER} $", title[: page.start()])
        return (item or page).start()
    if not title.endswith(":") and not compile_word_pattern(rf"(?:{grammar.phrases['old']}) ?:").search(
        title
    ):
        return None
    references = grammar.provision_reference.finditer(title)
    return next((match.start() for match in references if re.match(r" [\dIVX(]", title[match.end() :])), None)


def _is_instruction(line: SourceLine, grammar: CorrigendumGrammar) -> bool:
    phrases = grammar.phrases
    instruction_start = compile_word_pattern(
        rf"(?:{ITEM_MARKER} )?(?:{phrases['opening']})|(?:{phrases['old']}|{phrases['new']}) ?:"
    )
    return line.role is not None or bool(instruction_start.match(line.text))


def parse_act_title(title: str, grammar: CorrigendumGrammar) -> CorrectedAct:
    """Return the type, number, date, CELEX number and ELI that `title` gives."""
    date, date_start = _find_date(title, grammar)
    # What follows may name other acts.
    amending = compile_word_pattern(grammar.links["amending"]).search(title)
    title_prefix = title[: min(date_start, amending.start() if amending else 150)]
    types = [
        (m.start(), -m.end(), act_type)
        for act_type, words in grammar.acts.items()
        if (m := compile_word_pattern(words).search(title_prefix))
    ]
    if not types:
        return CorrectedAct(title=title, date=date)
    act_type = min(types)[2]
    act = CorrectedAct(title=title, type="decision" if act_type == "framework" else act_type, date=date)
    match = _ACT_NUMBER.search(title_prefix)
    if not match or not (year_and_number := _parse_act_number(match, date)):
        return act
    year, number = year_and_number
    act = replace(act, year=year, number=number)
    letter, path = _ACT_TYPE_CODES[act_type]
    if grammar.compile_phrase("eea").search(title_prefix):
        return replace(act, celex=f"2{year}D{number:04}")
    if (
        act_type not in ("regulation", "directive")
        and not match[4]
        and "(" not in title_prefix[: match.start()]
    ):
        return act  # A joint body's series has a different number in the Official Journal.
    path += "_impl" if grammar.compile_phrase("implementing").search(title_prefix) else ""
    path += "_del" if grammar.compile_phrase("delegated").search(title_prefix) else ""
    return replace(
        act, celex=f"3{year}{letter}{number:04}", eli=f"http://data.europa.eu/eli/{path}/{year}/{number}/oj"
    )


def _parse_act_number(match: re.Match[str], adoption_date: datetime.date | None) -> tuple[int, int] | None:
    """Return (year, number). "No 1215/2012" has the year last and "2016/679" first, but drafters mix
    them up.
    """
    candidates = [(match[2], match[3]), (match[3], match[2])][:: -1 if match[1] else 1]
    years = [(int(year) + 1900 * (len(year) == 2), int(number)) for year, number in candidates]
    valid = [pair for pair in years if _MIN_YEAR <= pair[0] <= _MAX_YEAR]
    likely = [pair for pair in valid if adoption_date and abs(pair[0] - adoption_date.year) <= 1]
    return next(iter(likely or valid), None)


def _compile_journal_reference(grammar: CorrigendumGrammar) -> re.Pattern[str]:
    journal, short = grammar.phrases["journal"], grammar.phrases["journal_short"]
    inside = r"(?:[^()]|\([^()]{0,60}\)){0,400}"
    return compile_word_pattern(
        rf"\( ?\W? ?(?:{journal}|{short}){inside}\)\.?|^\W?(?:{journal})\W? [LC]\b.{{0,60}}$"
    )


def parse_journal(reference_text: str, grammar: CorrigendumGrammar) -> Journal | None:
    match = re.search(r"\b(?:([LC]),? ?|No )(\d{4}/\d{1,5}|\d{1,3}(?: ?[AIM]\b)?)", reference_text)
    if not match:
        return None
    page = re.search(r"\b(?:p|S|s|pag)\. ?(\d{1,5})", reference_text)
    date = _find_date(reference_text, grammar)[0]
    return Journal(series=match[1] or "L", number=match[2], date=date, page=int(page[1]) if page else None)


def _find_date(text: str, grammar: CorrigendumGrammar) -> tuple[datetime.date | None, int]:
    """Return the first date in `text` and its offset, or (None, len(text))."""
    months = grammar.months.lower().split()
    month_name = rf"(?:er|st|nd|rd|th|[.º°o])? (?:de )?({'|'.join(months)}) (?:de )?"
    if match := re.search(rf"\b(\d{{1,2}})(?:{month_name}|\. ?(\d{{1,2}})\. ?)(\d{{4}})\b", text.lower()):
        with suppress(ValueError):
            month = months.index(match[2]) + 1 if match[2] else int(match[3])
            return datetime.date(int(match[4]), month, int(match[1])), match.start()
    return None, len(text)


def strip_mastheads(
    lines: list[SourceLine], grammar: CorrigendumGrammar
) -> tuple[list[SourceLine], Journal | None]:
    """Return `lines` without the Official Journal's headers and footers, and the reference that they give."""
    phrases, language = grammar.phrases, grammar.language
    name = (
        rf"{phrases['journal']}|{phrases['masthead']}"
        rf"|{phrases['journal_short']} [LC](?:,| \w{{1,3}}(?= \d+\.))"
    )
    masthead_field = compile_word_pattern(
        rf"{name}|(?:No )?{_MASTHEAD_PAGE}|{_MASTHEAD_DATE}|{_DOCUMENT_NUMBER}|\d+/\d+"
        rf"|{_ELI}|{_ISSN}|{language}|{re.escape(IMAGE)}"
    )
    identifier = re.compile(rf"{_MASTHEAD_PAGE}|{_ELI}|{_ISSN}|\b{language.upper()}\b")
    journal_name = compile_word_pattern(rf"{name}|ELI|ISSN")

    def has_only_masthead_fields(line: SourceLine) -> bool:
        is_short = len(text := normalize_line(line.text)) <= _MAX_MASTHEAD_LENGTH
        return not line.role and is_short and not masthead_field.sub("", text).strip(" |_")

    body: list[SourceLine] = []
    mastheads = []
    for is_candidate, group in groupby(lines, has_only_masthead_fields):
        run = list(group)
        text = normalize_line(" ".join(line.text for line in run)) if is_candidate else ""
        if identifier.search(text) and journal_name.search(text):
            mastheads.append(text)
        else:
            body += run
    return body, _parse_masthead(" ".join(mastheads))


def _parse_masthead(masthead: str) -> Journal | None:
    masthead = re.sub(_ELI, "", masthead)
    date = None
    if match := re.search(_MASTHEAD_DATE, masthead):
        day, month, year = map(int, match.groups())
        with suppress(ValueError):
            date = datetime.date(year + 1900 * (year < 100), month, day)
    if match := re.search(_MASTHEAD_PAGE, masthead):
        return Journal(series=match[1], number=match[2].strip(), date=date, page=int(match[3]))
    number = re.search(_DOCUMENT_NUMBER, masthead)
    series = "C" if re.search(r"\bC\b", masthead) else "L"
    return Journal(series=series, number=number[1] if number else None, date=date) if date or number else None
