"""The method of Hong and Zhao's poster, "Automatic Highlighter of Lengthy Legal Documents".

LDA finds the common topic words, which are dropped; a sentence is the sum of its other words' word2vec
vectors; agglomerative clustering and the local outlier factor then detect outlying sentences.
The poster gives no settings, so these are the libraries' defaults or customary values.
"""

import json
import re
import subprocess
import sys
from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
from sklearn.cluster import AgglomerativeClustering
from sklearn.neighbors import LocalOutlierFactor

from smallprint.document import Document
from smallprint.encoder.types import Floats

_NEIGHBOUR_COUNT = 20
_GENSIM_SCRIPT = Path(__file__).with_name("unusual_gensim.py")


def tokenize_text(text: str) -> list[str]:
    return re.findall(r"[^\W\d_]+", text.lower())


class PosterModel:
    def __init__(self, standard: Sequence[Document], test_texts: Sequence[str], epochs: int) -> None:
        """Word2vec is also trained on `test_texts`; otherwise their unusual words would have no vectors."""
        by_language = defaultdict(list)
        for document in standard:
            by_language[document.language].append(tokenize_text(document.text))
        sentences = [tokenize_text(d.get_text(sentence)) for d in standard for sentence in d.sentences]
        sentences += map(tokenize_text, test_texts)
        with TemporaryDirectory() as directory:
            output_path = Path(directory, "models.npz")
            command = [sys.executable, "-m", "uv", "run", "--python", "3.13", _GENSIM_SCRIPT, output_path]
            subprocess.run(command, input=json.dumps([by_language, sentences, epochs]), text=True, check=True)
            with np.load(output_path) as arrays:
                self._topic_words = set(arrays["topic_words"].tolist())
                self._vectors = dict(zip(arrays["words"].tolist(), arrays["vectors"], strict=True))
                self._vector_size = arrays["vectors"].shape[1]

    def embed_sentence(self, text: str) -> Floats:
        word_vectors = [self._vectors[word] for word in tokenize_text(text) if word not in self._topic_words]
        return np.sum(word_vectors, axis=0) if word_vectors else np.ones(self._vector_size, np.float32)


def compute_outlier_factors(vectors: Floats) -> Floats:
    factors = LocalOutlierFactor(min(_NEIGHBOUR_COUNT, len(vectors) - 1), metric="cosine")
    return -factors.fit(vectors).negative_outlier_factor_


def compute_merge_distances(vectors: Floats) -> Floats:
    """Return, for each of `vectors`, the linkage distance at which it first joins a cluster."""
    tree = AgglomerativeClustering(metric="cosine", linkage="average", compute_distances=True).fit(vectors)
    heights = np.zeros(2 * len(vectors), np.float32)
    heights[tree.children_] = tree.distances_[:, None]
    return heights[: len(vectors)]
