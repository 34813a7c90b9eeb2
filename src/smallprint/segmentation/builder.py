"""Blocks -> a Document: clauses with numbers and headings, sentences, and the lead-ins of lists."""

from bisect import bisect_right
from collections.abc import Sequence
from dataclasses import replace

from smallprint.document import Clause, Document, Sentence
from smallprint.errors import NoTextError
from smallprint.i18n import N_
from smallprint.lang import UNDETERMINED, detect_language_shares, normalize_language
from smallprint.segmentation.blocks import Block, Content
from smallprint.segmentation.headings import find_headings
from smallprint.segmentation.labels import parse_labels, strip_labels
from smallprint.segmentation.lists import MAX_LIST_DEPTH, link_lists
from smallprint.segmentation.numbering import Outline
from smallprint.segmentation.phrases import is_title_text
from smallprint.segmentation.units import Unit, normalize_blocks, split_units
from smallprint.text.normalization import normalize_whitespace

_MIN_LANGUAGE_SHARE = 0.05
_MAX_LEAD_IN_LENGTH = 1000  # Characters repeated before each item; a longer lead-in is cut to its end.


def build_document(content: Content, *, source: str, language: str | None, lines: bool) -> Document:
    """Segment `content`. With `lines`, each block is exactly one sentence."""
    blocks = normalize_blocks(content.blocks, lines=lines)
    if not blocks:
        raise NoTextError(N_("the text is empty."))
    languages = [normalize_language(language)] if language else _detect_languages(blocks)
    text, units = split_units(blocks, languages, lines=lines)
    link_lists(units, lines=lines)
    find_headings(units)
    clauses, sentences = _build_spans(units)
    return Document(
        source=source,
        language=languages[0],
        text=text,
        clauses=tuple(clauses),
        sentences=tuple(sentences),
        warnings=content.warnings,
        is_incomplete=content.is_incomplete,
    )


def _detect_languages(blocks: Sequence[Block]) -> list[str]:
    """Return the main language, then those with at least `_MIN_LANGUAGE_SHARE` of the text."""
    shares = detect_language_shares("\n".join(block.text for block in blocks))
    main, *others = shares or [UNDETERMINED]
    return [main, *(code for code in others if shares[code] >= _MIN_LANGUAGE_SHARE)]


def build_passages(document: Document) -> list[str]:
    """Return the model's input for each sentence: its lead-ins, then its text without labels."""
    bodies = [_get_body(document, sentence) for sentence in document.sentences]
    passages = []
    for sentence, body in zip(document.sentences, bodies, strict=True):
        parts = [body]
        while sentence.lead_in is not None and len(parts) <= MAX_LIST_DEPTH:
            parts.append(bodies[sentence.lead_in][-_MAX_LEAD_IN_LENGTH:])
            sentence = document.sentences[sentence.lead_in]
        passages.append(" ".join(reversed(parts)))
    return passages


def _get_body(document: Document, sentence: Sentence) -> str:
    text = normalize_whitespace(document.get_text(sentence))
    clause = document.clauses[sentence.clause]
    labels = parse_labels(text, bare=True)
    if not labels:
        return text
    if sentence.start == clause.start:
        is_cited = (clause.number or "").rstrip(")").endswith(labels[0].token)
    else:  # Item `7.2` of clause `7`.
        is_cited = labels[0].prefix == clause.number and labels[0].ordinals.get("number", 0) < 10
    return strip_labels(text, bare=is_cited) or text


def _build_spans(units: Sequence[Unit]) -> tuple[list[Clause], list[Sentence]]:
    clauses: list[Clause] = []
    sentences: list[Sentence] = []
    last_sentence: dict[Unit, int] = {}
    outline, first_unit = Outline(units), units[0]
    last_section = max((i for i, unit in enumerate(units) if unit.title and unit.number), default=0)
    for index, unit in enumerate(units):
        start, end = unit.spans[0][0], unit.spans[-1][1]
        if clauses and (unit.is_attached or _is_loose_bullet(unit, first_unit, sentences[-1])):
            clauses[-1] = replace(clauses[-1], end=end)
        else:
            if unit.block.is_detached:
                outline.close_sections()
            first_unit = unit
            number, heading = outline.enter_unit(unit, numbering_resumes=index < last_section)
            clauses.append(Clause(start=start, end=end, number=number, heading=heading))
        first_index = next((i for i, body in enumerate(unit.bodies) if body), 0)
        # An item that begins with a name ("(a) Delay. Losses from…") goes on in its second sentence.
        last_index = first_index + bool(unit.lead_in and is_title_text(unit.first_body, unit.lexicon))
        for sentence_index, (start, end) in enumerate(unit.spans):
            is_item = unit.lead_in is not None and first_index <= sentence_index <= last_index
            sentences.append(
                Sentence(
                    start=start,
                    end=end,
                    clause=len(clauses) - 1,
                    is_heading=unit.is_heading and sentence_index <= first_index,
                    lead_in=last_sentence[unit.lead_in] if unit.lead_in and is_item else None,
                    page=_get_page(unit, start),
                )
            )
        last_sentence[unit] = len(sentences) - 1
    return clauses, sentences


def _is_loose_bullet(unit: Unit, first_unit: Unit, previous_sentence: Sentence) -> bool:
    """Return whether `unit`, a bullet without a lead-in, belongs to the clause of `first_unit`."""
    if not _is_bullet(unit) or unit.title or previous_sentence.is_heading:
        return False
    return unit.depth > first_unit.depth or not (first_unit.depth or _is_bullet(first_unit))


def _is_bullet(unit: Unit) -> bool:
    return not unit.number and bool(unit.label or unit.depth)


def _get_page(unit: Unit, start: int) -> int | None:
    pages = unit.block.pages
    if not pages:
        return None
    return pages[max(bisect_right(pages, start - unit.offset, key=lambda page: page[0]) - 1, 0)][1]
