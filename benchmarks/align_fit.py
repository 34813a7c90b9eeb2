"""Fit the aligner's weights on Text+Berg's dev document, and print them.

    python -m benchmarks.align_fit DATA [--encoder NAME]

The aligner is a conditional random field, so this maximises the likelihood of the gold alignment. The
document has few sentences without a counterpart, so synthetic ones are added.
"""

import argparse
import json
import random
from collections.abc import Iterator
from pathlib import Path

import numpy as np
from scipy.optimize import minimize

from benchmarks import textberg
from benchmarks.memo import DiskCachedEncoder
from smallprint.aligning.anchors import find_anchors, find_max_weight_chain
from smallprint.aligning.features import extract_features
from smallprint.aligning.lattice import SHAPES, Float64Array, compute_posteriors, run_forward_pass
from smallprint.aligning.linker import build_band, rescale_lengths
from smallprint.aligning.scoring import iter_link_features
from smallprint.encoder.encoder import Encoder

type GoldLink = tuple[list[str], list[str]]
"""The sentences of one link."""

INITIAL_WEIGHTS = {"embedding_cosine": 9.0, "extra_sentences": -1.0, "length_difference": -1.2, "gap": -4.0}
FIXED_WEIGHTS = {"both_labels": 6.0, "merge_label": 2.0, "ends_with_label": -4.0}
"""Legal texts have bare numbers as sentences; the dev document has almost none."""
SHAPE_INDICES = {(p, q): n for n, (p, q) in enumerate(SHAPES.tolist())}


class Example:
    def __init__(self, links: list[GoldLink], encoder: Encoder) -> None:
        texts = (dict(enumerate(text for link in links for text in link[side])) for side in (0, 1))
        a, b = extract_features(*texts, encoder.embed)
        anchors = find_anchors(a, b)
        self.band = band = build_band(a, b, find_max_weight_chain(anchors))
        chunks = list(iter_link_features(a, rescale_lengths(a, b, anchors), band))
        self.names = [*chunks[0][1], "gap"]
        self.features = np.concatenate(
            [
                np.stack(np.broadcast_arrays(*features.values()), -1, dtype=np.float32)
                for _, features, _ in chunks
            ]
        )
        self.gold = np.zeros(len(self.names))
        i = j = 0
        for n, (first, second) in enumerate(links):
            i, j = i + len(first), j + len(second)
            if not (first and second):
                self.gold[-1] += n == 0 or all(links[n - 1])
            elif band.low[i] <= j < band.high[i]:
                cell = band.starts[i] + j - band.low[i]
                self.gold[:-1] += self.features[cell, SHAPE_INDICES[len(first), len(second)]]

    def compute_loss(self, weights: Float64Array) -> tuple[float, Float64Array]:
        """Return the negative log-likelihood at `weights`, and its gradient."""
        scores, gap = self.features @ weights[:-1].astype(np.float32), weights[-1]
        posteriors, log_partition = compute_posteriors(self.band, scores, gap)
        expected_gaps = (
            run_forward_pass(self.band, scores, gap + 1e-4, np.logaddexp).total[-1] - log_partition
        ) / 1e-4
        expected = np.append(np.tensordot(posteriors, self.features, 2), expected_gaps)
        return log_partition - self.gold @ weights, expected - self.gold


def fit_weights(examples: list[Example]) -> dict[str, float]:
    names, ridge = examples[0].names, 0.15
    start = np.array([(INITIAL_WEIGHTS | FIXED_WEIGHTS).get(name, 0.0) for name in names])
    # The features are strongly correlated; whitening them saves most of the steps.
    curvature = np.eye(len(names))
    for example in examples:
        posteriors, _ = compute_posteriors(
            example.band, example.features @ start[:-1].astype(np.float32) / 2, start[-1] / 2
        )
        features = example.features.reshape(posteriors.size, -1)
        curvature[:-1, :-1] += (features * (posteriors * (1 - posteriors)).reshape(-1, 1)).T @ features / 4
        curvature[-1, -1] += example.gold[-1] / 4
    basis = np.linalg.inv(np.linalg.cholesky(curvature)).T
    basis[[name in FIXED_WEIGHTS for name in names]] = 0

    def compute_objective(step: Float64Array) -> tuple[float, Float64Array]:
        weights = start + basis @ step
        losses, gradients = zip(*(example.compute_loss(weights) for example in examples), strict=True)
        return sum(losses) + ridge * weights @ weights, (sum(gradients) + 2 * ridge * weights) @ basis

    result = minimize(
        compute_objective, np.zeros(len(names)), jac=True, method="L-BFGS-B", options={"ftol": 1e-5}
    )
    return dict(zip(names, (start + basis @ result.x).round(2).tolist(), strict=True))


def load_dev_links(data_directory: Path) -> Iterator[GoldLink]:
    """Yield the gold links, except the few whose shape is not in `SHAPES`."""
    german, french, gold = textberg.load_document(data_directory, "dev")
    for a, b in sorted((link for link in gold if link[1]), key=lambda link: link[1]):
        if not a or (len(a), len(b)) in SHAPE_INDICES:
            yield [german[i] for i in a], [french[j] for j in b]


def insert_gaps(links: list[GoldLink], fraction: float, seed: int) -> list[GoldLink]:
    """Drop one side of `fraction` of `links`; some neighbours lose opposite sides, as in a replacement."""
    rng, augmented = random.Random(seed), list(links)
    for n in rng.sample(range(len(links) - 1), round(fraction * len(links))):
        first = rng.random() < 0.5
        for k in range(rng.choice((1, 1, 2))):
            a, b = links[n + k]
            if a and b:
                augmented[n + k] = (a, []) if first == bool(k) else ([], b)
    return augmented


def insert_captions(links: list[GoldLink], captions: list[str], seed: int) -> list[GoldLink]:
    """Simulate a closer translation: drop half the merges, and insert `captions` on either side."""
    rng = random.Random(seed)
    kept = [(a, b) for a, b in links if a and (len(a + b) == 2 or rng.random() < 0.5)]
    for caption in rng.sample(captions, len(kept) // 20):
        kept.insert(rng.randrange(len(kept)), rng.choice([([caption], []), ([], [caption])]))
    return kept


def build_dev_examples(data_directory: Path, encoder: Encoder) -> list[Example]:
    """Split the dev document into three parts of typical length, each with two augmented copies."""
    links = list(load_dev_links(data_directory))
    captions, size = [b[0] for a, b in links if not a], len(links) // 3 + 1
    documents = []
    for start in range(0, len(links), size):
        part = links[start : start + size]
        documents.append(part)
        for seed, fraction in enumerate((0.04, 0.1), start):
            documents.append(insert_gaps(insert_captions(part, captions, seed), fraction, seed))
    return [Example(document, encoder) for document in documents]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--encoder")
    options = parser.parse_args()
    print(
        json.dumps(
            fit_weights(build_dev_examples(options.data, DiskCachedEncoder(options.encoder))), indent=4
        )
    )


if __name__ == "__main__":
    main()
