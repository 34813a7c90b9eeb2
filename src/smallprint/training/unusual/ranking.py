"""Fitting the ranking, on written sentences planted in documents that the head has not seen."""

from collections import defaultdict
from collections.abc import Sequence

import numpy as np
from sklearn.linear_model import LogisticRegression

from smallprint.encoder.types import Floats
from smallprint.models.unusual.evidence import SentenceFeatures, extract_features
from smallprint.models.unusual.head import KINDS, KernelHead, WhiteningProjection
from smallprint.models.unusual.model import Ranking
from smallprint.models.unusual.words import Vocabulary
from smallprint.training.unusual.corpus import WrittenSentence
from smallprint.training.unusual.insertion import HostDocument, choose_positions

_INSERTIONS_PER_PASS = 12
_WEIGHTS = {"ordinary": 3, "irrelevant": 0.8, "absurd": 0.5, "predatory": 0.5}  # A real sentence weighs 1.
_FLAGGED_SHARE = 0.0015  # Of the sentences of untouched documents.

type Planted = tuple[str, Floats]


def extract_planted_features(
    hosts: Sequence[HostDocument],
    sentences: Sequence[WrittenSentence],
    vectors: Floats,
    projection: WhiteningProjection,
    head: KernelHead,
    vocabulary: Vocabulary,
) -> list[Planted]:
    """The kind of each sentence that has a host, and its features there."""
    by_host = defaultdict(list)
    for index, host_index, gap in choose_positions(hosts, sentences):
        by_host[host_index].append((gap, index))
    results = []
    for host_index, plants in by_host.items():
        rounds = -(-len(plants) // _INSERTIONS_PER_PASS)
        for batch in (sorted(plants[first::rounds]) for first in range(rounds)):
            host = hosts[host_index]
            for earlier, (gap, index) in enumerate(batch):
                host = host.insert_sentence(gap + earlier, sentences[index].text, vectors[index])
            features = extract_features(
                host.document, projection.project_vectors(host.vectors), head, [vocabulary]
            ).features
            for earlier, (gap, index) in enumerate(batch):
                results.append((sentences[index].kind, features[gap + earlier]))
    return results


def fit_ranking(untouched: Sequence[SentenceFeatures], planted: Sequence[Planted], columns: slice) -> Ranking:
    """The ordinary written sentences weigh heavily, so that being planted is not what it learns."""
    real = np.concatenate([evidence.features[evidence.prose > 0.5] for evidence in untouched])
    features = np.vstack([real, *(row for _, row in planted)])[:, columns]
    classes = [0] * len(real) + [("ordinary", *KINDS).index(kind) for kind, _ in planted]
    weights = [1] * len(real) + [_WEIGHTS[kind] for kind, _ in planted]
    centre, spread = features.mean(0), features.std(0)
    fitted = LogisticRegression(alpha=20, max_iter=1000).fit((features - centre) / spread, classes, weights)
    slopes = ((fitted.coef_[1:] - fitted.coef_[0]) / spread).T
    bias = fitted.intercept_[1:] - fitted.intercept_[0] - centre @ slopes
    raw = Ranking(slopes.astype(np.float32), bias.astype(np.float32))
    logits = np.concatenate([raw(evidence) for evidence in untouched])
    return Ranking(raw.weights, raw.bias - np.quantile(logits, 1 - _FLAGGED_SHARE, method="lower"))
