"""Projecting the tags of a source text onto a target text through their sentence alignment."""

from collections.abc import Iterator, Sequence
from functools import cached_property

from smallprint.aligning.align import align
from smallprint.aligning.links import Link
from smallprint.aligning.translation import map_translation
from smallprint.encoder.encoder import CachedEmbedder, Encoder
from smallprint.encoder.pretrained import MINILM
from smallprint.encoder.types import Floats
from smallprint.i18n import _
from smallprint.lang import ENCODER_LANGUAGES, UNDETERMINED, get_language_name
from smallprint.projecting.results import DoubtfulLink, ProjectedSentence, Projection, Unplaced
from smallprint.projecting.splits import (
    SentenceGroup,
    TagStatistics,
    centre_vectors,
    compute_log_odds,
    group_target_sentences,
)
from smallprint.tags import TaggedText
from smallprint.tags.formats import find_tags
from smallprint.tags.positions import LineIndex
from smallprint.tags.texts import LocatedText
from smallprint.text.normalization import normalize_for_encoder

DOUBTFUL_THRESHOLD = 0.8
"""Links with a lower confidence are listed for manual review."""

_MIN_NEAR_MATCH_SIMILARITY = 0.7
_NEAR_MATCH_CONFIDENCE = 0.4  # Below DOUBTFUL_THRESHOLD: an out-of-order match is always listed.
_MIN_NEAR_MATCH_LENGTH = 30
_SIMILARITY_TOLERANCE = 0.1
_BATCH_SIZE = 256


class _NormalizingEmbedder(CachedEmbedder):
    """Normalizes texts as the aligner does, so that projection reuses its cached embeddings."""

    def embed(self, texts: Sequence[str]) -> Floats:
        return super().embed(list(map(normalize_for_encoder, texts)))


class TagProjector:
    """Aligns `source` with `b`, and selects the target sentences that receive each link's tags."""

    def __init__(self, source: TaggedText, b: Sequence[str], language: str, encoder: Encoder) -> None:
        self._source, self._a, self._b, self._language = source, source.get_sentence_texts(), b, language
        self._embedder = _NormalizingEmbedder(encoder)
        self.links = align(self._a, b, self._embedder)

    @cached_property
    def _embeddings(self) -> tuple[Floats, Floats]:
        return centre_vectors(self._embedder.embed(self._a)), centre_vectors(self._embedder.embed(self._b))

    @cached_property
    def statistics(self) -> TagStatistics:
        return TagStatistics(self._source.tags, *self._embeddings, self._b, self.links)

    def get_link_tags(self, link: Link) -> tuple[str, ...]:
        return tuple(dict.fromkeys(tag for i in link.a for tag in self._source.tags[i]))

    def find_targets(self, link: Link, tag: str) -> list[int]:
        groups = group_target_sentences(link, self._b, self._language) if len(link.b) > 1 else [list(link.b)]
        return [
            j
            for group in (self._select_groups(link, groups, tag) if len(groups) > 1 else groups)
            for j in group
        ]

    def _select_groups(self, link: Link, groups: list[SentenceGroup], tag: str) -> list[SentenceGroup]:
        tags = self._source.tags
        first, last = link.a[0] - 1, link.a[-1] + 1
        tagged_indices = [i for i in link.a if tag in tags[i]]
        if first >= 0 and last < len(tags) and all(tag in names for names in tags[first : last + 1]):
            return groups  # Inside a tagged passage, the tag applies to every sentence.
        if all((i, tag) in self._source.parts for i in tagged_indices):  # The tag covers an explicit span.
            span_vectors = self._embedder.embed([self._source.parts[i, tag] for i in tagged_indices])
            similarity = span_vectors @ self.statistics.embed_groups(groups).T
            mask = (similarity >= similarity.max(1, keepdims=True) - _SIMILARITY_TOLERANCE).any(0)
        else:
            log_odds = compute_log_odds(self.statistics.compute_features(link, groups, tag))
            mask = log_odds >= min(0.0, float(log_odds.max()))
        return [group for group, is_selected in zip(groups, mask, strict=True) if is_selected]

    def find_near_matches(self) -> Iterator[Link]:
        """Yield a link from each unaligned target sentence to a similar tagged source sentence, if any."""
        unaligned = [j for link in self.links if not link.a for j in link.b]
        unaligned = [j for j in unaligned if len(self._b[j]) >= _MIN_NEAR_MATCH_LENGTH]
        for start in range(0, len(unaligned), _BATCH_SIZE):
            a, b = self._embeddings
            batch = unaligned[start : start + _BATCH_SIZE]
            for j, similarity in zip(batch, b[batch] @ a.T, strict=True):
                i = int(similarity.argmax())
                if similarity[i] >= _MIN_NEAR_MATCH_SIMILARITY and self._source.tags[i]:
                    yield Link((i,), (j,), _NEAR_MATCH_CONFIDENCE, moved=True)


def project_tags(
    source: TaggedText,
    target: LocatedText,
    translation: LocatedText | None,
    encoder: Encoder,
    *,
    lines: bool,
    refine: bool,
) -> Projection:
    target_texts = (
        map_translation(target, translation, lines=lines) if translation else target.get_sentence_texts()
    )
    projector = TagProjector(source, target_texts, (translation or target).document.language, encoder)
    # A near match overrides the sentence's one-sided link.
    link_by_target = {j: link for link in (*projector.links, *projector.find_near_matches()) for j in link.b}
    links = list(dict.fromkeys(link_by_target[j] for j in sorted(link_by_target)))
    tags: list[list[str]] = [[] for _ in target_texts]
    for link in links:
        for tag in projector.get_link_tags(link):
            for j in projector.find_targets(link, tag) if refine else link.b:
                tags[j].append(tag)
    source_texts, line_numbers = source.get_sentence_texts(), source.get_line_numbers()
    linked_sources = {i for link in links for i in link.a}
    return Projection(
        source=source.document.source,
        target=target.document.source,
        language=target.document.language,
        text=target.text,
        sentences=tuple(
            ProjectedSentence(
                start=start,
                end=end,
                line=line,
                text=text,
                tags=tuple(tags[j]),
                sources=link_by_target[j].a,
                confidence=link_by_target[j].confidence,
            )
            for j, ((start, end), line, text) in enumerate(
                zip(target.spans, target.get_line_numbers(), target.get_sentence_texts(), strict=True)
            )
        ),
        unplaced=tuple(
            Unplaced(sentence=i, line=line_numbers[i], text=source_texts[i], tags=names)
            for i, names in enumerate(source.tags)
            if names and i not in linked_sources
        ),
        doubtful=tuple(
            DoubtfulLink(
                sources=link.a,
                targets=link.b,
                confidence=link.confidence,
                tags=projector.get_link_tags(link),
                source_line=line_numbers[link.a[0]],
                source_text=" ".join(source_texts[i] for i in link.a),
            )
            for link in links
            if link.a and link.confidence < DOUBTFUL_THRESHOLD
        ),
        warnings=tuple(_generate_warnings(source, target, translation, encoder)),
        by_line=lines,
    )


def _generate_warnings(
    source: TaggedText, target: LocatedText, translation: LocatedText | None, encoder: Encoder
) -> Iterator[str]:
    for text in filter(None, (source, target, translation)):
        yield from (f"{text.document.source}: {warning}" for warning in text.document.warnings)
    if not any(source.tags):
        yield _(
            "{file}: It has no tags. If they are in a line file, name it with --tags.",
            file=source.document.source,
        )
    # In an `.xml` file, a Markdown target's HTML counts as tags too.
    if match := next(find_tags(target.text), None):
        yield _(
            "{file}: Line {line}: {tag} was kept as text, but would be taken for a tag in inline output.",
            file=target.document.source,
            line=LineIndex(target.text).get_line_number(match.start()),
            tag=match[0],
        )
    documents = source.document, (translation or target).document
    if encoder.identity == MINILM and documents[0].language != documents[1].language:
        for document in documents:
            if document.language not in {*ENCODER_LANGUAGES, UNDETERMINED}:
                yield _(
                    "{file}: The encoder was not trained on {language}, so links may be wrong. "
                    "Use --translation, or --encoder sentence-transformers/LaBSE.",
                    file=document.source,
                    language=get_language_name(document.language),
                )
