"""One input of a comparison, with its tokenized sentence bodies."""

from collections.abc import Iterable, Iterator, Sequence, Set
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import dropwhile
from typing import NamedTuple

from smallprint.document import Document
from smallprint.pipeline.findings import SentenceClassification
from smallprint.segmentation.builder import build_passages
from smallprint.segmentation.labels import parse_labels
from smallprint.text.diff import Span, Word, tokenize_words
from smallprint.text.negation import find_negations
from smallprint.text.normalization import normalize_for_encoder
from smallprint.text.quantities import Quantity, find_quantities

type WordKeys = tuple[str, ...]
_SIBLING_WINDOW = 30  # Numbered sentences searched in each direction, which may all be subclauses.
_PREFIX_LENGTH = 30  # Characters that identify a sentence in both documents.


@dataclass
class ComparedText:
    document: Document
    translation: Sequence[str] | None = None
    """The user's translation of each sentence, for a language that the encoder lacks."""
    leading_amounts: Set[int] = frozenset()
    """Indices of the sentences whose leading number is wording, although it looks like a clause number."""
    classifications: dict[int, SentenceClassification] = field(default_factory=dict)

    @cached_property
    def sentences(self) -> Sequence[str]:
        """The encoder input for each sentence."""
        originals = (self.document.get_text(sentence) for sentence in self.document.sentences)
        return [normalize_for_encoder(text) for text in self.translation or originals]

    @cached_property
    def words(self) -> list[list[Word]]:
        """Each sentence's words, without its number or bullet."""
        document = self.document
        without_lead_ins = replace(
            document, sentences=tuple(replace(s, lead_in=None) for s in document.sentences)
        )
        words_by_sentence = []
        for index, (sentence, body) in enumerate(
            zip(document.sentences, build_passages(without_lead_ins), strict=True)
        ):
            tokens = tokenize_words(document.get_text(sentence), sentence.start)
            if index in self.leading_amounts:
                words_by_sentence.append(list(dropwhile(lambda word: not word.key[0].isdigit(), tokens)))
                continue
            # A lone "9.99" may be a price in a table.
            is_label = any(label.end == len(body) and label.form != "decimal" for label in parse_labels(body))
            words_by_sentence.append(
                [] if is_label else tokens[max(len(tokens) - len(tokenize_words(body)), 0) :]
            )
        return words_by_sentence

    def get_words(self, indices: Iterable[int]) -> list[Word]:
        return [word for index in indices for word in self.words[index]]

    def get_body_span(self, index: int) -> Span:
        """Return the offsets of sentence `index` without its number or bullet."""
        end = self.document.sentences[index].end
        return self.words[index][0].start if self.words[index] else end, end

    def get_body_text(self, indices: Iterable[int]) -> str:
        return " ".join(self.slice_text(self.get_body_span(index)) for index in indices)

    def slice_text(self, span: Span) -> str:
        return self.document.text[span[0] : span[1]]

    def get_length(self, indices: Iterable[int]) -> int:
        return sum(end - start for start, end in map(self.get_body_span, indices))

    def find_quantities(self, indices: Iterable[int]) -> list[Quantity]:
        language = self.document.language
        return [
            quantity
            for span in map(self.get_body_span, indices)
            for quantity in find_quantities(self.slice_text(span), language, span[0])
        ]

    def find_negations(self, indices: Iterable[int]) -> list[Span]:
        language = self.document.language
        return [
            negation
            for span in map(self.get_body_span, indices)
            for negation in find_negations(self.slice_text(span), language, span[0])
        ]

    def find_lead_ins(self, indices: Iterable[int]) -> set[int]:
        """Return the direct and indirect lead-ins of the sentences at `indices`."""
        ancestors = set()
        for index in indices:
            lead_in = self.document.sentences[index].lead_in
            while lead_in is not None and lead_in not in ancestors:
                ancestors.add(lead_in)
                lead_in = self.document.sentences[lead_in].lead_in
        return ancestors

    def is_prose(self, index: int) -> bool:
        return bool(self.words[index]) and not self.document.sentences[index].is_heading


def get_content_keys(words: Iterable[Word]) -> WordKeys:
    """Return the keys of `words` without commas and `(a)`, `(b)`, which vary when a sentence is split."""
    return tuple(word.key for word in words if word.key != "," and word.key[0] != "(")


class _LeadingNumber(NamedTuple):
    sentence_index: int
    prefix: tuple[str, str]
    parts: tuple[int, ...]
    is_plausible_alone: bool


def find_leading_amounts(a: Document, b: Document) -> tuple[set[int], set[int]]:
    """Return, per document, the sentences whose leading number is an amount ("9.99 per month").

    Such a number looks like a clause number, but fits no numbering sequence.
    """
    numbers_a, numbers_b = list(_find_leading_numbers(a)), list(_find_leading_numbers(b))
    # A clause number remains one in the version that deleted its siblings.
    clause_prefixes = {
        number.prefix
        for numbers in (numbers_a, numbers_b)
        for position, number in enumerate(numbers)
        if number.is_plausible_alone or _has_sibling(numbers, position)
    }
    return (
        {number.sentence_index for number in numbers_a if number.prefix not in clause_prefixes},
        {number.sentence_index for number in numbers_b if number.prefix not in clause_prefixes},
    )


def _find_leading_numbers(document: Document) -> Iterator[_LeadingNumber]:
    for index, sentence in enumerate(document.sentences):
        text = document.get_text(sentence)
        labels = [label for label in parse_labels(text, bare=True) if label.form != "bullet"]
        if not labels or not (label := labels[-1]).token.replace(".", "").isdecimal():
            continue
        parts, body = tuple(map(int, label.token.split("."))), text[label.end :]
        if label.form in ("decimal", "bare"):
            is_plausible = body[:1].isupper() and (len(parts) > 2 or (len(parts) == 2 and parts[1] == 1))
        else:
            is_plausible = label.form != "dotted" or not body[:1].islower()
        yield _LeadingNumber(index, (label.token, body[:_PREFIX_LENGTH]), parts, is_plausible)


def _has_sibling(numbers: list[_LeadingNumber], position: int) -> bool:
    """Whether the nearest number before or after it, at its depth or above, continues its sequence."""
    parts = numbers[position].parts
    before = reversed(numbers[max(position - _SIBLING_WINDOW, 0) : position])
    after = numbers[position + 1 : position + 1 + _SIBLING_WINDOW]
    if after and after[0].parts == (*parts, 1):
        return True
    for neighbours, step in ((before, -1), (after, 1)):
        for neighbour in neighbours:
            if neighbour.parts == (*parts[:-1], parts[-1] + step) or (*neighbour.parts, 1) == parts:
                return True
            if len(neighbour.parts) == len(parts):
                break
    return False
