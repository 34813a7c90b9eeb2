"""Build a `Corrigendum` from lines. No stage from here on depends on the input format."""

import re
import unicodedata
from dataclasses import replace
from pathlib import PurePath

from smallprint.corrigenda.parsing.instructions import InstructionParser
from smallprint.corrigenda.parsing.lines import SourceLine, SourceText
from smallprint.corrigenda.parsing.metadata import TitleSplit, split_title, strip_mastheads
from smallprint.corrigenda.parsing.passages import PassageReader, mark_footnotes
from smallprint.corrigenda.parsing.segmentation import segment_lines, unwrap_paragraphs
from smallprint.corrigenda.results import Corrigendum
from smallprint.errors import NoTextError, ReadError
from smallprint.i18n import _
from smallprint.lang import detect_language, normalize_language
from smallprint.lang.corrigenda import (
    GRAMMAR_LANGUAGES,
    CorrigendumGrammar,
    compile_word_pattern,
    load_grammar,
)
from smallprint.readers import MAX_CHARACTERS
from smallprint.text.normalization import normalize_line

_CELEX = re.compile(r"(?<![0-9])(\d{5}[A-Z]{1,2}\d{4}(?:\(\d\d\))?)R\(\d\d\)")
_LANGUAGE_SAMPLE_LINES = 300


def build_corrigendum(source_text: SourceText, source: str, lang: str | None) -> Corrigendum:
    if sum(len(line.text) for line in source_text.lines) > MAX_CHARACTERS:
        raise ReadError(f"The text is longer than the limit of {MAX_CHARACTERS:,} characters.")
    if not any(character.isalpha() for line in source_text.lines for character in line.text):
        raise NoTextError("the input holds no words.")
    lines = [
        line if line.role == "verbatim" else line._replace(text=unicodedata.normalize("NFC", line.text))
        for line in source_text.lines
    ]
    grammar = load_grammar(
        normalize_language(lang) if lang else source_text.language or _detect_grammar_language(lines)
    )
    lines, journal = strip_mastheads(lines, grammar)
    title_split = split_title(unwrap_paragraphs(lines, grammar) if source_text.is_wrapped else lines, grammar)
    body = mark_footnotes(segment_lines(title_split.body, grammar), grammar)
    parser = InstructionParser(grammar)
    parser.parse_passages(PassageReader(body, grammar))
    # Other texts too have a table of contents, page numbers, footnotes and things that "are cancelled".
    is_labelled = {"for", "read"} <= (roles := {line.role for line in body}) or "instruction" in roles
    is_corrigendum = (
        title_split.title or is_labelled or any(correction.target.pages for correction in parser.corrections)
    )
    if not is_corrigendum and (parser.not_understood or not parser.corrections):
        raise ReadError("This is not a corrigendum: it has neither the title nor the instructions of one.")
    if not (parser.corrections or parser.not_understood):
        raise NoTextError("the corrigendum has a title, but no instructions.")
    other_corrigenda = _find_other_corrigenda(title_split, grammar)
    warnings = [*source_text.warnings, *parser.warnings]
    if not title_split.title:
        warnings.append(_("There is no title, so the corrected act is not known."))
    if other_corrigenda:
        warnings.append(_("The file holds more than one corrigendum. Only the first with a title was read."))
    if any("\ufffd" in line.text for line in lines):
        warnings.append(_("Some characters are damaged, and are shown as \ufffd."))
    corrigendum = Corrigendum(
        source=source,
        language=grammar.language,
        title=title_split.title,
        journal=source_text.journal or journal,
        act=title_split.act,
        corrections=tuple(parser.corrections),
        not_understood=(*parser.not_understood, *other_corrigenda),
        warnings=tuple(warnings),
    )
    return _add_identifiers(corrigendum)


def _detect_grammar_language(lines: list[SourceLine]) -> str:
    """Detect the language from the title or the labels first, since quotations may be in any language."""
    texts = [normalize_line(line.text[:200]) for line in lines if line.text and line.role != "verbatim"][
        :_LANGUAGE_SAMPLE_LINES
    ]
    for template in ("^(?:{title})", "(?:{old}|{new}) ?:"):
        for text in texts:
            for language in GRAMMAR_LANGUAGES:
                if compile_word_pattern(template.format_map(load_grammar(language).phrases)).search(text):
                    return language
    sample = "\n".join(texts)
    detected = detect_language(sample)
    return detected if detected in GRAMMAR_LANGUAGES or len(sample) > 100 else GRAMMAR_LANGUAGES[0]


def _find_other_corrigenda(title_split: TitleSplit, grammar: CorrigendumGrammar) -> list[str]:
    """Return the instructions of other corrigenda on the same pages."""
    instruction_pattern = compile_word_pattern(
        "(?:{old}|{new}) ?:|^(?:{opening}).*[:.]$".format_map(grammar.phrases)
    )
    preceding_lines = (
        title_split.preceding_lines
        if any(instruction_pattern.search(line.text) for line in title_split.preceding_lines)
        else []
    )
    return [
        "\n".join(line.text for line in lines)
        for lines in (preceding_lines, title_split.following_lines)
        if lines
    ]


def _add_identifiers(corrigendum: Corrigendum) -> Corrigendum:
    """Add the corrigendum's ELI, and its CELEX number if the file name has one that agrees with the title."""
    act, match = corrigendum.act, _CELEX.search(PurePath(corrigendum.source).name.upper())
    if match and act.celex in (None, match[1]):
        corrigendum = replace(corrigendum, celex=match[0], act=replace(act, celex=match[1]))
    if act.eli and corrigendum.date:
        corrigendum = replace(
            corrigendum, eli=f"{act.eli.removesuffix('/oj')}/corrigendum/{corrigendum.date}/oj"
        )
    return corrigendum
