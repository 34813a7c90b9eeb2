"""Detection of the sentences that apply only to business customers.

A false match removes a finding from a consumer's list, so every ambiguous case counts as no match.
"""

import re
from collections.abc import Iterator
from dataclasses import replace

from smallprint.document import Document
from smallprint.lang.business import compile_business_patterns, get_business_keywords
from smallprint.pipeline.results import ReviewedSentence

_MAX_DOCUMENT_SHARE = 0.5  # Of the sentences that are not headings.
_MAX_TITLE_LENGTH = 100  # Characters.
_MAX_CUE_OFFSET = 200  # Characters.
_LABEL = re.compile(r"^(?:(?:§|art\w*\.?|section) ?(?=\d)|[\d\W]+|(?:[ivx]+|[a-z])[.)] ?)+")
_FINAL_PUNCTUATION = (".", ",", ";", ":", "!")


def is_business_only(document: Document) -> list[bool]:
    """Return, for each sentence of `document`, whether it is expressly for business customers only.

    At most `_MAX_DOCUMENT_SHARE` of the sentences match. Above it the sections are discarded, since a
    heading was probably misread, and then all matches.
    """
    keywords = get_business_keywords(document.language)
    texts = [document.get_text(sentence).lower() for sentence in document.sentences]
    candidates = [index for index, text in enumerate(texts) if any(map(text.__contains__, keywords))]
    if candidates:
        sentences, sections = _RestrictionFinder(document, texts).find_restricted(candidates)
        body = {index for index, sentence in enumerate(document.sentences) if not sentence.is_heading}
        for matches in (sentences | sections, sentences):
            if len(matches & body) <= _MAX_DOCUMENT_SHARE * len(body):
                return [index in matches for index in range(len(texts))]
    return [False] * len(texts)


def move_unfair_findings(sentence: ReviewedSentence) -> ReviewedSentence:
    """Return `sentence` with its level 2 and 3 findings in `business_only` instead of `unfair`."""
    fair = [finding for finding in sentence.unfair if finding.level < 2]
    moved = [finding for finding in sentence.unfair if finding.level >= 2]
    return replace(sentence, unfair=tuple(fair), business_only=(*sentence.business_only, *moved))


def _parse_number(number: str | None) -> list[str]:
    """Return the levels of a clause number: `["3", "2"]` for `§ 3 (2)`."""
    return re.findall(r"\d+[a-z]?|\b(?:[IVX]+|[A-Za-z])\b", number or "")


class _RestrictionFinder:
    def __init__(self, document: Document, texts: list[str]) -> None:
        """`texts` holds the lower-case text of each sentence."""
        self._document = document
        self._sentences = document.sentences
        self._texts = texts
        self._patterns = compile_business_patterns(document.language)

    def find_restricted(self, candidates: list[int]) -> tuple[set[int], set[int]]:
        """Return the indices restricted by a sentence or its lead-in, and those in restricted sections."""
        sentences: set[int] = set()
        sections: set[int] = set()
        for index in candidates:
            text = self._get_body(index)
            if self._mentions_consumers(text) or self._patterns.exclusion.search(text):
                continue
            is_negated = bool(self._patterns.negation.search(text))
            if not is_negated and (scope := self._patterns.scope.match(text)):
                if not self._starts_with_conjunction(text[scope.end() :]):
                    sections.update(self._iterate_scope(index))
            elif not is_negated and self._is_title(index, text):
                sections.update(self._iterate_section(index, index))
                sentences.update(self._iterate_list_items(index))
            elif self._has_restriction(text):
                sentences.update([index, *self._iterate_continuations(index)])
                if not is_negated:
                    sentences.update(self._iterate_list_items(index))
        return sentences, sections

    def _get_body(self, index: int) -> str:
        """Return the text of sentence `index` without its number or bullet."""
        return _LABEL.sub("", " ".join(self._texts[index].replace("’", "'").split()))

    def _get_number(self, index: int) -> list[str]:
        return _parse_number(self._document.clauses[self._sentences[index].clause].number)

    def _starts_clause(self, index: int) -> bool:
        return index == 0 or self._sentences[index - 1].clause != self._sentences[index].clause

    def _mentions_consumers(self, text: str) -> bool:
        consumer = self._patterns.consumer
        return bool(consumer.search(text) and consumer.search(self._patterns.non_consumer.sub("", text)))

    def _starts_with_conjunction(self, text: str) -> bool:
        return bool(self._patterns.conjunction.match(text.lstrip(" ,/")))

    def _is_title(self, index: int, text: str) -> bool:
        """Return whether sentence `index` is a heading, detected or not, that names business customers."""
        if len(text) > _MAX_TITLE_LENGTH or not self._starts_clause(index):
            return False
        sentence = self._sentences[index]
        if sentence.lead_in is not None or (not sentence.is_heading and text.endswith((".", ";", ","))):
            return False
        if self._patterns.qualifier.search(text.rstrip(":) ").removesuffix("only")):
            return False
        return bool(self._patterns.title.match(text) or self._patterns.restriction.fullmatch(text))

    def _has_restriction(self, text: str) -> bool:
        """Return whether `text` has a cue that governs all of it."""
        match = self._patterns.restriction.search(text)
        if not match or match.start() > _MAX_CUE_OFFSET:
            return False
        prefix, suffix = text[: match.start()].rstrip(", "), text[match.end() :]
        if re.search(r"[,;(]", prefix) or self._patterns.qualifier.search(prefix):
            return False
        # A conjunction as the second of several words joins two nouns: "Erfüllungsort und Gerichtsstand".
        words = prefix.split()
        if self._patterns.conjunction.search(" ".join(words[2:]) if len(words) > 3 else prefix):
            return False
        has_second_statement = "; " in suffix.partition(":")[0]
        is_possessive = suffix.startswith("'")
        return not (has_second_statement or is_possessive or self._starts_with_conjunction(suffix))

    def _iterate_continuations(self, index: int) -> Iterator[int]:
        for following in range(index + 1, len(self._texts)):
            text = self._get_body(following)
            is_continuation = not self._starts_clause(following) and self._patterns.continuation.match(text)
            if not is_continuation or self._mentions_consumers(text):
                return
            yield following

    def _iterate_list_items(self, lead_in: int) -> Iterator[int]:
        """Yield the items under `lead_in`, nested ones included, except those that mention consumers."""
        parents = {lead_in}
        for index in range(lead_in + 1, len(self._texts)):
            sentence = self._sentences[index]
            if sentence.is_heading:
                return
            if sentence.lead_in in parents and not self._mentions_consumers(self._get_body(index)):
                parents.add(index)
                yield index

    def _iterate_scope(self, index: int) -> Iterator[int]:
        """Yield what "This section applies only to..." covers: the section that it opens, or its clause."""
        is_opening = index > 0 and self._sentences[index - 1].is_heading
        return self._iterate_section(index - 1 if is_opening else index, index)

    def _iterate_section(self, start: int, cue: int) -> Iterator[int]:
        """Yield the section that sentence `start` opens, up to the first mention of consumers after `cue`.

        Unless `start` is a heading, the section is the rest of its clause and its numbered subclauses.
        """
        yield from range(start, cue + 1)
        opening, number = self._sentences[start], self._get_number(start)
        # An unnumbered heading may have its parent's number, which does not delimit its section.
        has_own_number = bool(number) and bool(_LABEL.match(self._texts[start]))
        first_number: list[str] = []
        for index in range(cue + 1, len(self._texts)):
            sentence, current = self._sentences[index], self._get_number(index)
            is_within = has_own_number and current[: len(number)] == number
            if sentence.clause != opening.clause and not (is_within and current != number):
                first_number = first_number or current
                is_outside = not is_within if has_own_number else current[:-1] != first_number[:-1]
                if is_outside or not opening.is_heading or self._resembles_heading(index):
                    return
            if self._mentions_consumers(self._get_body(index)):
                return
            yield index

    def _resembles_heading(self, index: int) -> bool:
        """Include undetected headings: short sentences that start a clause and lack final punctuation."""
        sentence, text = self._sentences[index], self._texts[index]
        return sentence.is_heading or (
            self._starts_clause(index)
            and sentence.lead_in is None
            and len(text) <= _MAX_TITLE_LENGTH
            and not text.endswith(_FINAL_PUNCTUATION)
        )
