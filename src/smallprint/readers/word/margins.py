"""Selects the contract wording in headers and footers."""

import re
from collections.abc import Iterable, Iterator

from smallprint.lang import detect_language
from smallprint.lang.structure import load_structure_lexicon
from smallprint.ooxml.elements import TextFragment
from smallprint.segmentation.phrases import get_final_punctuation, is_statement

PAGE_NUMBER = "\0"
"""Placeholder for the result of a page number field. XML cannot contain it."""

_PAGE_LABEL = re.compile(
    r"(?:(?:^|(?<=[.!?|·•–—\t\n-])) {0,9}[^\W\d]{1,12}\.? {0,3})?\0+(?: {0,3}(?:/|[^\W\d]{1,3}) {0,3}\0+)?"
)
_COPYRIGHT = re.compile(
    r"(?:copyright ?)?©|copyright(?= \d)"
    r"|\b(?:all rights reserved|alle rechte vorbehalten|tous droits réservés"
    r"|todos los derechos reservados|tutti i diritti riservati|alle rechten voorbehouden"
    r"|wszelkie prawa zastrzeżone)\.?",
    re.I,
)
_CONTACT_DETAIL = re.compile(r"\d{5}|\d{3} \d{3}|@|www\.|://")
_SEGMENT = re.compile(r"[^\t|·•]+")
_SENTENCE_BOUNDARY = re.compile(r"(?<=[.!?。])\s+")
_MIN_LOWERCASE_WORDS = 5
_MIN_UPPERCASE_WORDS = 8
_LANGUAGE_SAMPLE_LENGTH = 5_000


class MarginFilter:
    """Removes page numbers, titles, addresses, and text that the body or another margin already has."""

    def __init__(self, body_lines: Iterable[str]) -> None:
        text = "\n".join(body_lines)
        self._wording = load_structure_lexicon(detect_language(text[:_LANGUAGE_SAMPLE_LENGTH]))
        self._seen_sentences = {key for line in text.split("\n") for key in _get_sentence_keys(line)}

    def filter_fragments(self, fragments: list[TextFragment]) -> list[TextFragment]:
        """Return a paragraph's `fragments` with removed text masked by spaces, which preserves offsets."""
        text = "".join(fragment.text for fragment in fragments)
        text = _PAGE_LABEL.sub(_mask_match, text)
        characters = [" "] * len(text)
        for segment in _SEGMENT.finditer(text):
            keys = set(_get_sentence_keys(segment[0]))
            if not keys <= self._seen_sentences and self._has_wording(segment[0]):
                self._seen_sentences |= keys
                characters[segment.start() : segment.end()] = segment[0]
        filtered, offset = [], 0
        for fragment in fragments:
            filtered.append(fragment._replace(text="".join(characters[offset : offset + len(fragment.text)])))
            offset += len(fragment.text)
        return filtered

    def _has_wording(self, text: str) -> bool:
        return any(map(self._is_wording, _SENTENCE_BOUNDARY.split(_COPYRIGHT.sub("", text).strip())))

    def _is_wording(self, sentence: str) -> bool:
        words = re.findall(r"[^\W\d_]+", sentence)
        lowercase_count = sum(not word[0].isupper() for word in words)
        if lowercase_count >= _MIN_LOWERCASE_WORDS or "。" in sentence:
            return True
        if len(words) < 2:
            return False
        if is_statement(sentence, self._wording) or words[0].lower() in self._wording.negations:
            return True
        if _CONTACT_DETAIL.search(sentence):
            return False
        if sentence.isupper():
            return len(words) >= (
                3 if get_final_punctuation(sentence) in (".", "!") else _MIN_UPPERCASE_WORDS
            )
        is_abbreviated = words[-1].lower() in self._wording.references | self._wording.closers
        return (
            lowercase_count > 0
            and get_final_punctuation(sentence) in (".", "!", ";", ":")
            and not is_abbreviated
        )


def _mask_match(match: re.Match[str]) -> str:
    return " " * len(match[0])


def _get_sentence_keys(text: str) -> Iterator[str]:
    for sentence in _SENTENCE_BOUNDARY.split(text):
        if key := " ".join(sentence.casefold().split()).rstrip("."):
            yield key
