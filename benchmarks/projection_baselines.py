"""The table of Galassi et al. 2020: nearest match and dynamic time warping, under eight distances.

    python -m benchmarks.projection_baselines DATA [--documents N] [--languages de it pl]

English sentences are matched with the corpus's translations of the targets into English. The default
encoder's vectors stand in for ELMo's. Distances between strings are divided by the longer one's length.
"""

import argparse
import zlib
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from rapidfuzz import process
from rapidfuzz.distance import OSA, Hamming, Levenshtein
from scipy.spatial.distance import cdist
from sklearn.feature_extraction.text import CountVectorizer
from tslearn.metrics import dtw_path_from_metric

from benchmarks.memo import DiskCachedEncoder
from benchmarks.projection_corpus import LANGUAGES, ProjectionCorpus, Rows

type Matrix = NDArray[np.floating]
type Texts = Sequence[str]


def compute_needleman_wunsch(a: Texts, b: Texts) -> Matrix:
    """A match scores 1, a mismatch 0 and a gap -1.

    The best score is then (len a + len b - cost) / 2, where a substitution costs 2 and a gap 3.
    """
    cost = process.cdist(a, b, scorer=Levenshtein.distance, scorer_kwargs={"weights": (3, 3, 2)})
    left, right = np.array(list(map(len, a))), np.array(list(map(len, b)))
    best = (np.add.outer(left, right) - cost.astype(float)) / 2
    return (1 - best / np.maximum.outer(left, right).clip(1)) / 2


def compute_jaccard(a: Texts, b: Texts) -> Matrix:
    words = CountVectorizer(binary=True, token_pattern=r"\w+").fit_transform([*a, *b])
    sizes = np.asarray(words.sum(1)).ravel()
    shared = (words[: len(a)] @ words[len(a) :].T).toarray()
    return 1 - shared / (np.add.outer(sizes[: len(a)], sizes[len(a) :]) - shared).clip(1)


def compute_ncd(a: Texts, b: Texts) -> Matrix:
    def get_compressed_size(text: str) -> int:
        return len(zlib.compress(text.encode(), wbits=-12))  # No header, and a window that suits sentences.

    left, right = list(map(get_compressed_size, a)), list(map(get_compressed_size, b))
    joint = np.array([[get_compressed_size(x + y) for y in b] for x in a])
    return (joint - np.minimum.outer(left, right)) / np.maximum.outer(left, right)


STRING_DISTANCES: dict[str, Callable[[Texts, Texts], Matrix]] = {
    "Hamming": partial(process.cdist, scorer=Hamming.normalized_distance),
    "Levenshtein": partial(process.cdist, scorer=Levenshtein.normalized_distance),
    "Damerau-L.": partial(process.cdist, scorer=OSA.normalized_distance),  # The usual, restricted form.
    "Needleman-W.": compute_needleman_wunsch,
    "Jaccard": compute_jaccard,
    "NCD": compute_ncd,
}
VECTOR_DISTANCES = {"Cosine": "cosine", "Bray-Curtis": "braycurtis"}
MATCHERS: dict[str, Callable[[Matrix], Iterable[tuple[int, int]]]] = {
    "Nearest match": lambda matrix: ((i, j) for j, i in enumerate(matrix.argmin(0))),
    "DTW": lambda matrix: dtw_path_from_metric(matrix.astype(float), metric="precomputed")[0],
}


def compute_distances(a: Texts, b: Texts, vectors: tuple[Matrix, Matrix]) -> Iterator[tuple[str, Matrix]]:
    for name, distance in STRING_DISTANCES.items():
        yield name, distance(a, b)
    for name, metric in VECTOR_DISTANCES.items():
        yield name, cdist(*vectors, metric)


def project_with_baselines(
    a: Texts, b: Texts, vectors: tuple[Matrix, Matrix], tags: Rows
) -> dict[tuple[str, str], Rows]:
    """Return one document's projected tags, by matcher and distance."""
    predictions: dict[tuple[str, str], Rows] = {}
    for name, matrix in compute_distances(a, b, vectors):
        for matcher, match in MATCHERS.items():
            predictions[matcher, name] = rows = [set[str]() for _ in b]
            for i, j in match(matrix):
                rows[j].update(tags[i])
    return predictions


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("data", type=Path)
    parser.add_argument("--documents", type=int, help="only this many, the shortest")
    parser.add_argument("--languages", nargs="+", choices=LANGUAGES, default=LANGUAGES)
    parser.add_argument("--part", choices=("paper", "tuning"), default="paper")
    parser.add_argument("--translator", choices=("google", "opus"), default="google")
    parser.add_argument("--jobs", type=int, help="processes; by default one for each core")
    options = parser.parse_args()
    corpus, encoder = ProjectionCorpus.from_data_directory(options.data), DiskCachedEncoder()
    sources = {
        company: corpus.load_sentences("en", company) for company in corpus.list_companies(options.part)
    }
    companies = sorted(sources, key=lambda company: len(sources[company]))[: options.documents]
    with ProcessPoolExecutor(options.jobs) as pool:
        for language in options.languages:
            version = f"translated_from_{language}_{options.translator}"
            a = [sources[company] for company in companies]
            b = [corpus.load_sentences("en", company, version) for company in companies]
            vectors = [(encoder.embed(x), encoder.embed(y)) for x, y in zip(a, b, strict=True)]
            predicted = defaultdict(list)
            for predictions in pool.map(
                project_with_baselines, a, b, vectors, [corpus.load_tags("en", c) for c in companies]
            ):
                for method, rows in predictions.items():
                    predicted[method].append(rows)
            gold = [corpus.load_tags(language, company) for company in companies]
            for matcher in MATCHERS:
                names = [*STRING_DISTANCES, *VECTOR_DISTANCES]
                columns = [corpus.compute_metrics(gold, predicted[matcher, name]) for name in names]
                print(f"\nen -> {language}, {len(companies)} documents: {matcher}")
                print(" " * 12 + "".join(f"{name:>13}" for name in names))
                for measure in columns[0]:
                    print(f"{measure:12}" + "".join(f"{c[measure]:13.3f}" for c in columns), flush=True)


if __name__ == "__main__":
    main()
