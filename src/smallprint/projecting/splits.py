"""Scoring which parts of a split sentence inherit its tag.

Tags have no built-in meaning: the features come from the document's other sentences with the same tag.
"""

import re
from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from itertools import pairwise
from math import log

import numpy as np

from smallprint.aligning.links import Link
from smallprint.encoder.types import Floats
from smallprint.segmentation.labels import parse_label_at
from smallprint.segmentation.sentences import split_sentences
from smallprint.utils.arrays import compute_centroid, normalize_l2

WEIGHTS = {
    "source_similarity": 1.67,
    "untagged_margin": -2.37,
    "example_similarity": 2.12,
    "keyword_score": 0.47,
}
"""Logistic regression coefficients, from `python -m benchmarks.projection_fit`."""
BIAS = 1.09

type SentenceGroup = list[int]
"""Indices of target sentences that form one logical sentence."""

_MIN_LETTER_BYTES = 15
_WORD = re.compile(r"[^\W\d_]{3,}")
_TRAILING_OPENER = re.compile(r"(?<=[.!?])\s+[(„“«]$")
_SPLIT_NUMBER = re.compile(r"\d\. \d+[^\d.)]")
_CONTEXT_LENGTH = 80


def group_target_sentences(link: Link, texts: Sequence[str], language: str) -> list[SentenceGroup]:
    """Group the target sentences of `link` that were split at an abbreviation or in a list.

    Bare numbers are dropped.
    """
    groups = [[link.b[0]]]
    for before, after in pairwise(link.b):
        if texts[groups[-1][0]].endswith(":") or _is_continuation(texts[before], texts[after], language):
            groups[-1].append(after)
        else:
            groups.append([after])
    # UTF-8 length, because an ideograph is equivalent to a few letters.
    letter_bytes = {j: len("".join(filter(str.isalpha, texts[j])).encode()) for j in link.b}
    min_bytes = min(_MIN_LETTER_BYTES, max(letter_bytes.values()))
    return [kept for group in groups if (kept := [j for j in group if letter_bytes[j] >= min_bytes])]


def _is_continuation(before: str, after: str, language: str) -> bool:
    if opener := _TRAILING_OPENER.search(
        before[-_CONTEXT_LENGTH:]
    ):  # The next sentence's bracket or quotation mark.
        before, after = before[: -len(opener[0])], before[-1] + after
    before, after = before[-_CONTEXT_LENGTH:], after[:_CONTEXT_LENGTH]
    if before.endswith((",", ";", ":")) or _SPLIT_NUMBER.match(f"{before[-2:]} {after}"):
        return True
    if not before.endswith("."):
        return after[:1].islower() and not parse_label_at(after)
    return all(start != len(before) + 1 for start, _ in split_sentences(f"{before} {after}", language))


class TagStatistics:
    """Per-category statistics of an aligned pair. Levels of a category (`ter2`, `ter3`) are pooled."""

    def __init__(
        self, tags: Sequence[Sequence[str]], a: Floats, b: Floats, texts: Sequence[str], links: Sequence[Link]
    ) -> None:
        self._tags, self._a, self._b = tags, a, b
        self._lengths = np.array([len(text) for text in texts], np.float32)
        self._source_indices: dict[str, list[int]] = defaultdict(list)
        for i, names in enumerate(tags):
            for category in set(map(_strip_level, names)):
                self._source_indices[category].append(i)
        self._stems = [{word[:5] for word in _WORD.findall(text.lower())} for text in texts]
        self._stem_counts = Counter(stem for stems in self._stems for stem in stems)
        self._target_counts: Counter[str] = Counter()
        self._stem_counts_by_category: dict[str, Counter[str]] = defaultdict(Counter)
        for link in links:
            for category in {_strip_level(name) for i in link.a for name in tags[i]}:
                self._target_counts[category] += len(link.b)
                self._stem_counts_by_category[category].update(
                    stem for j in link.b for stem in self._stems[j]
                )

    def embed_groups(self, groups: Sequence[SentenceGroup]) -> Floats:
        return normalize_l2(np.array([self._lengths[group] @ self._b[group] for group in groups]))

    def compute_features(self, link: Link, groups: Sequence[SentenceGroup], tag: str) -> Mapping[str, Floats]:
        """Return the features that predict whether each of `groups` has `tag`."""
        vectors, category = self.embed_groups(groups), _strip_level(tag)
        tagged_vectors = self._a[[i for i in link.a if tag in self._tags[i]]]
        example_vectors = self._a[self._source_indices[category]]
        example_vectors = example_vectors[
            (example_vectors @ tagged_vectors.T).max(1) < 0.95
        ]  # Excludes itself and duplicates.
        similarity = (tagged_vectors @ vectors.T).max(0)
        example_similarity = vectors @ normalize_l2(example_vectors.sum(0))
        keyword_scores = np.array([self._score_keywords(group, link, category) for group in groups])
        untagged_vectors = self._a[[i for i in link.a if tag not in self._tags[i]]]
        return {
            "source_similarity": similarity - similarity.max(),
            "untagged_margin": np.maximum((untagged_vectors @ vectors.T).max(0, initial=-1) - similarity, 0),
            "example_similarity": example_similarity - example_similarity.max(),
            "keyword_score": keyword_scores - keyword_scores.max(),
        }

    def _score_keywords(self, group: SentenceGroup, link: Link, category: str) -> float:
        """Sum the five highest log frequency ratios of the stems of `group`: `category` against the text."""
        link_stem_counts = Counter(stem for j in link.b for stem in self._stems[j])
        tagged_fraction = (self._target_counts[category] - len(link.b) + 1) / len(self._stems)
        log_ratios = [0.0]
        for stem in set().union(*(self._stems[j] for j in group)):
            if count := self._stem_counts_by_category[category][stem] - link_stem_counts[stem]:
                log_ratios.append(
                    max(log(count / tagged_fraction / (self._stem_counts[stem] + 1)), 0) * count / (count + 1)
                )
        return sum(sorted(log_ratios)[-5:])


def compute_log_odds(features: Mapping[str, Floats]) -> Floats:
    return np.asarray(BIAS + sum(weight * features[name] for name, weight in WEIGHTS.items()))


def centre_vectors(vectors: Floats) -> Floats:
    return normalize_l2(vectors - compute_centroid(vectors))


def _strip_level(tag: str) -> str:
    return tag.rstrip("0123456789") or tag
