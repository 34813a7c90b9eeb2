"""Inserts a sentence into a paragraph, without reading or encoding the document again."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import pairwise
from random import Random

import numpy as np

from smallprint.document import Document, Sentence
from smallprint.encoder.types import Floats
from smallprint.segmentation.builder import build_passages
from smallprint.training.unusual.corpus import WrittenSentence


@dataclass(frozen=True)
class HostDocument:
    document: Document
    passages: list[str]
    vectors: Floats

    @classmethod
    def from_document(cls, document: Document, encode: Callable[[Sequence[str]], Floats]) -> HostDocument:
        texts = build_passages(document)
        return cls(document, texts, encode(texts))

    def find_gaps(self) -> list[int]:
        """The sentences that follow a full stop within a paragraph."""
        text = self.document.text
        return [
            index
            for index, (before, after) in enumerate(pairwise(self.document.sentences), 1)
            if text[before.end - 1 : after.start] == ". " and not before.is_heading and after.lead_in is None
        ]

    def insert_sentence(self, index: int, text: str, vector: Floats) -> HostDocument:
        """With `text` as sentence number `index`."""
        document, shift = self.document, len(text) + 1
        start, clause = document.sentences[index].start, document.sentences[index].clause

        def shift_sentence(sentence: Sentence) -> Sentence:
            lead_in = None if sentence.lead_in is None else sentence.lead_in + (sentence.lead_in >= index)
            return replace(sentence, start=sentence.start + shift, end=sentence.end + shift, lead_in=lead_in)

        longer = replace(
            document,
            text=f"{document.text[:start]}{text} {document.text[start:]}",
            clauses=tuple(
                replace(c, start=c.start + shift * (i > clause), end=c.end + shift) if i >= clause else c
                for i, c in enumerate(document.clauses)
            ),
            sentences=(
                *document.sentences[:index],
                Sentence(start=start, end=start + len(text), clause=clause),
                *map(shift_sentence, document.sentences[index:]),
            ),
        )
        texts = [*self.passages[:index], text, *self.passages[index:]]
        return HostDocument(longer, texts, np.insert(self.vectors, index, vector, axis=0))


def choose_positions(
    hosts: Sequence[HostDocument], sentences: Sequence[WrittenSentence]
) -> Iterator[tuple[int, int, int]]:
    """For each sentence whose language has a host: its own index, a host's, and a gap in that host."""
    random, gaps = Random(0), [host.find_gaps() for host in hosts]
    for index, sentence in enumerate(sentences):
        candidates = [
            i for i, host in enumerate(hosts) if host.document.language == sentence.language and gaps[i]
        ]
        if candidates:
            chosen = random.choice(candidates)
            yield index, chosen, random.choice(gaps[chosen])
