"""The classifiers of Geibel's thesis (2020), on scikit-learn and torch. Run by `benchmarks.topics`.

Each reads a clause's title and text; with context, also the whole paragraph under that title. Unlike the
thesis, words are not lemmatized, and each level gives one label: only 31 clauses have several topics.
Level 2 is trained on the clauses that have a subtopic. Nothing is tuned.
"""

from collections.abc import Callable, Iterator, Sequence
from functools import cache, partial
from itertools import groupby
from typing import Any

import numpy as np
import torch
from scipy.sparse import hstack
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.linear_model import LogisticRegression
from sklearn.neighbors import KNeighborsClassifier
from sklearn.neural_network import MLPClassifier
from sklearn.svm import LinearSVC
from sklearn.utils.extmath import randomized_svd
from torch import nn

from smallprint.training.topics.examples import TopicExample

_HIDDEN_SIZE = 64
_MAX_STEPS = 300


class FoldFeatures:
    """Features of all clauses, in one fold's training vocabulary. The most frequent words are stop words."""

    def __init__(self, texts: Sequence[Sequence[str]], train: Sequence[int]) -> None:
        self._texts = texts
        self._vectorizer = TfidfVectorizer(sublinear_tf=True, min_df=3, max_df=0.2, dtype=np.float32)
        self._training_matrix = self._vectorizer.fit_transform([texts[0][row] for row in train])
        self.tfidf = [self._vectorizer.transform(part) for part in texts]

    def build_sequences(self, part_count: int, length: int) -> torch.Tensor:
        """Return LSA vectors of the first `length` words of each of the first `part_count` parts."""
        vocabulary, tokenize = self._vectorizer.vocabulary_, self._vectorizer.build_analyzer()
        axes = randomized_svd(self._training_matrix, _HIDDEN_SIZE, n_iter=2, random_state=0)[2].T
        table = np.vstack([axes / np.linalg.norm(axes, axis=1, keepdims=True), np.zeros_like(axes[:1])])

        @cache
        def encode_padded(text: str) -> list[int]:
            return ([vocabulary[word] for word in tokenize(text) if word in vocabulary] + [-1] * length)[
                :length
            ]

        return torch.from_numpy(
            table[np.hstack([list(map(encode_padded, part)) for part in self._texts[:part_count]])]
        )


class SequenceClassifier(nn.Module):
    """A CNN or an LSTM over word vectors, pooled by maximum for the clause and for its paragraph."""

    def __init__(self, kind: str, part_count: int) -> None:
        super().__init__()
        self._part_count = part_count
        self._convolution = nn.Conv1d(_HIDDEN_SIZE, 2 * _HIDDEN_SIZE, 3, padding=1) if kind == "CNN" else None
        self._recurrence = nn.LSTM(_HIDDEN_SIZE, _HIDDEN_SIZE, batch_first=True)

    def forward(self, words: torch.Tensor) -> torch.Tensor:
        states = self._convolution(words.mT).relu() if self._convolution else self._recurrence(words)[0].mT
        return self._head(nn.functional.adaptive_max_pool1d(states, self._part_count).flatten(1))

    def fit(self, words: torch.Tensor, labels: Sequence[str]) -> SequenceClassifier:
        self._classes, targets = np.unique(labels, return_inverse=True)
        self._head = nn.Linear(
            self._part_count * _HIDDEN_SIZE * (2 if self._convolution else 1), len(self._classes)
        )
        optimizer = torch.optim.Adam(self.parameters(), 0.01)
        for batch in torch.randint(len(words), (min(_MAX_STEPS, len(words) // 5), 48)):
            optimizer.zero_grad()
            nn.functional.cross_entropy(self(words[batch]), torch.from_numpy(targets)[batch]).backward()
            optimizer.step()
        return self

    @torch.no_grad()
    def predict(self, words: torch.Tensor) -> Any:
        return self._classes[self(words).argmax(1).numpy()]


_TFIDF_CLASSIFIERS: dict[str, Callable[[], Any]] = {
    "SVM": partial(LinearSVC, tol=0.01, random_state=0),
    "logistic regression": partial(LogisticRegression, C=30, tol=0.001),
    "kNN": partial(KNeighborsClassifier, metric="cosine", weights="distance"),
    "MLP": partial(MLPClassifier, 64, learning_rate_init=0.01, tol=0.03, n_iter_no_change=2, random_state=0),
}


def iter_baselines(examples: Sequence[TopicExample], *, full: bool) -> Iterator[tuple[str, Any, bool]]:
    """Yield each baseline's name, its `Predict` function, and whether it is a neural network."""
    clauses = [f"{example.reading.heading} {example.reading.text}" for example in examples]
    sections = [list(group) for _, group in groupby(examples, lambda e: (e.owner, e.reading.heading))]
    paragraphs = [" ".join(e.reading.text for e in section) for section in sections for _ in section]
    topics = np.array([example.labels[0] for example in examples])
    subtopics = np.array([next((name for name in e.labels if ":" in name), "") for e in examples])
    lengths = np.log([[len(clause)] for clause in clauses]) / 10
    get_fold_features = cache(partial(FoldFeatures, (clauses, paragraphs)))

    def predict(kind: str, part_count: int, is_multi_input: bool, train: Any, test: Any) -> list[set[str]]:
        torch.manual_seed(0)
        fold, create_classifier = (
            get_fold_features(tuple(train)),
            _TFIDF_CLASSIFIERS.get(kind, partial(SequenceClassifier, kind, part_count)),
        )
        if kind in _TFIDF_CLASSIFIERS:
            features = hstack(fold.tfidf[:part_count], format="csr")
        else:
            features = fold.sequences(part_count, 128 if full else 32)
        predicted_topics = create_classifier().fit(features[train], topics[train]).predict(features)
        if is_multi_input:
            features = hstack(
                [features, predicted_topics[:, None] == np.unique(topics), lengths], format="csr"
            )
        train = train[subtopics[train] != ""]
        predicted_subtopics = (
            create_classifier().fit(features[train], subtopics[train]).predict(features[test])
        )
        return [set(pair) for pair in zip(predicted_topics[test], predicted_subtopics, strict=True)]

    kinds = [(kind, False) for kind in (*_TFIDF_CLASSIFIERS, "CNN", "LSTM")] + [("SVM", True), ("MLP", True)]
    for kind, is_multi_input in kinds:
        for part_count, context in ((1, ""), (2, " + context")):
            name = f"{'multi-input ' * is_multi_input}{kind}{context}"
            yield name, partial(predict, kind, part_count, is_multi_input), kind in ("MLP", "CNN", "LSTM")
