"""Quantization loss: each fold's int8 model against its checkpoint's fp32 weights in torch.

python -m benchmarks.precision DATA RUNS [FOLD...]
"""

import sys
from collections.abc import Sequence
from pathlib import Path

import numpy as np
import torch

from smallprint.encoder.encoder import Encoder
from smallprint.encoder.types import HIDDEN_SIZE, LAYER_COUNT, NORM_EPSILON, SHARED_LAYER_COUNT, Floats
from smallprint.evaluation.scores import binarize_labels, compute_gain, compute_scores
from smallprint.models.model import Model
from smallprint.training import corpora
from smallprint.training.network import TrainableBranch, TransformerLayer


class FloatStack:
    def __init__(self, layers: Sequence[TransformerLayer], norm: Sequence[Floats] = ()) -> None:
        self._layers, self._norm = [layer.eval() for layer in layers], list(map(torch.tensor, norm))

    @torch.inference_mode()
    def __call__(self, inputs: Floats) -> Floats:
        states = torch.tensor(inputs)[None]
        if self._norm:
            states = torch.nn.functional.layer_norm(states, [HIDDEN_SIZE], *self._norm, NORM_EPSILON)
        for layer in self._layers:
            states = layer(states, torch.zeros(1))
        return states[0].numpy()


def load_float_model(directory: Path) -> Model:
    """Load the model in `directory` with fp32 layer stacks. The embedding table stays 16-bit."""
    model = Model(directory, Encoder())
    weights = [model.encoder.pretrained.read_layer(index) for index in range(LAYER_COUNT)]
    norm = [weights[0].pop(f"input_norm.{kind}") for kind in ("weight", "bias")]
    model.encoder._shared_stack = FloatStack(
        [TransformerLayer(layer, 0) for layer in weights[:SHARED_LAYER_COUNT]], norm
    )
    trained = torch.load(directory / "checkpoint.pt", "cpu", weights_only=True)["branch"]
    branch = TrainableBranch(weights[SHARED_LAYER_COUNT:], len(trained["head.bias"]))
    branch.load_state_dict(trained)
    model.network.branch._first_layer = FloatStack(branch.layers[:1])
    model.network.branch._remaining_layers = FloatStack(branch.layers[1:])
    return model


def score_unfairness(model: Model, texts: Sequence[str]) -> list[float]:
    columns = model.network.predict_probabilities(model.score_passages(texts))
    return np.max([columns[category] for category in model.network.levels], axis=0).tolist()


def main(data: Path, runs: Path, folds: Sequence[int]) -> None:
    torch.set_num_threads(1)  # One sentence per core, as in a review.
    examples, int8_scores, fp32_scores = [], [], []
    for fold in folds:
        documents = corpora.read_multilingual_corpus(data, corpora.read_fold_companies(data, fold)).values()
        texts = [example.text for document in documents for example in document]
        examples += [example for document in documents for example in document]
        model = Model(runs / f"fold{fold}", Encoder())
        int8_scores += score_unfairness(model, texts)
        fp32_scores += score_unfairness(load_float_model(runs / f"fold{fold}"), texts)
    expected = binarize_labels(example.is_unfair for example in examples)
    flags = np.array([int8_scores, fp32_scores]) >= model.threshold
    int8_labels, fp32_labels = map(binarize_labels, flags)
    f1_difference = compute_gain(
        expected, int8_labels, fp32_labels, groups=[example.company for example in examples]
    )
    score_differences = np.abs(np.subtract(int8_scores, fp32_scores))[flags.any(0)]
    print(f"{len(examples)} sentences, of which {np.sum(flags[0] != flags[1])} get another verdict")
    print(
        f"F1: int8 {compute_scores(expected, int8_labels).micro.f1:.4f}, "
        f"fp32 {compute_scores(expected, fp32_labels).micro.f1:.4f}"
    )
    print("Difference, 95% interval over companies: {:+.4f} to {:+.4f}".format(*f1_difference.interval))
    print(f"Scores of flagged sentences differ by {np.median(score_differences):.3f} in the median")


if __name__ == "__main__":
    main(Path(sys.argv[1]), Path(sys.argv[2]), list(map(int, sys.argv[3:])) or range(5))
