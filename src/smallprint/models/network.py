"""A fine-tuned branch on the encoder's shared layers, and the single pass that encodes each passage."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np

from smallprint.encoder.encoder import Encoder
from smallprint.encoder.runtime import LayerStack, map_parallel
from smallprint.encoder.tokens import split_dense_windows
from smallprint.encoder.types import HIDDEN_SIZE, LAYER_COUNT, SHARED_LAYER_COUNT, Floats, Tokens, Weights
from smallprint.models.calibration import Calibration, sigmoid
from smallprint.models.lexical import LexicalModel
from smallprint.models.scope import read_base_levels
from smallprint.models.serialization import ModelFile

BRANCH_LAYER_NAMES = tuple(f"layers.{index}" for index in range(LAYER_COUNT - SHARED_LAYER_COUNT))
"""The parts of a model file that hold the branch's layers."""

_GATED_LOGIT = -20.0
_EMPTY = np.zeros(0, np.float32)


@dataclass(frozen=True)
class PassageScores:
    """A row for each passage."""

    passages: Sequence[str]
    logits: Floats
    """A column for each output of the branch, if there is one."""
    vectors: Floats
    """The mean of the shared layers' token states."""
    extremes: Floats
    """If requested, the max and min pooling of those states, which preserve the effect of a single word."""


class Branch:
    def __init__(
        self, cache_key: str, read_part: Callable[[str], Weights], gate_threshold: float = -np.inf
    ) -> None:
        """`cache_key` must change with the weights: the prepared layers are cached under it."""
        first, *remaining = BRANCH_LAYER_NAMES
        self._first_layer = LayerStack.from_cache(f"{cache_key}-first", lambda: [read_part(first)])
        self._remaining_layers = LayerStack.from_cache(
            f"{cache_key}-rest", lambda: [read_part(layer) for layer in remaining]
        )
        self._gate, self._head, self._gate_threshold = read_part("gate"), read_part("head"), gate_threshold

    def __call__(self, states: Floats) -> Floats:
        states = self._first_layer(states)
        if apply_linear(self._gate, states.mean(0))[0] < self._gate_threshold:
            return np.full_like(self._head["bias"], _GATED_LOGIT)
        return apply_linear(self._head, self._remaining_layers(states).mean(0))

    def compute_gate_logit(self, states: Floats) -> float:
        return float(apply_linear(self._gate, self._first_layer(states).mean(0))[0])


class Network:
    """The base model: a branch, a lexical model and a reason head, as `python -m smallprint.training` builds
    it.
    """

    def __init__(self, file: ModelFile) -> None:
        metadata = file.metadata.get("base", file.metadata)
        self.outputs: list[str] = metadata["outputs"]
        """The branch's outputs, then the reasons."""
        self.levels = read_base_levels(metadata)
        """The model's categories, in the order of the lexical model's columns, each with its levels."""
        self.calibration = Calibration.deserialize(metadata["calibration"])
        self.branch = Branch(metadata["version"], file.read_part, self.calibration.gate_threshold)
        self._reasons = file.read_part("reasons")
        self._lexical = LexicalModel.deserialize(file.read_part("lexical"))

    def compute_lexical_scores(self, passages: Sequence[str]) -> Floats:
        """Return the lexical model's margins: a row per passage and a column per category."""
        scores = np.array([self._lexical.score_passage(passage) for passage in passages], np.float32)
        # An extended model has lexical weights for its first categories only.
        return np.pad(scores, ((0, 0), (0, len(self.levels) - scores.shape[1])), constant_values=np.nan)

    def predict_probabilities(self, scores: PassageScores) -> dict[str, Floats]:
        """Return an array per output. Only the categories' first outputs are calibrated."""
        reasons = np.array([apply_linear(self._reasons, vector) for vector in scores.vectors])
        probabilities = sigmoid(np.hstack([scores.logits, reasons]))
        columns = [self.outputs.index(category) for category in self.levels]
        lexical_scores = self.compute_lexical_scores(scores.passages)
        logits = self.calibration.adjust_logits(
            scores.logits[:, columns], scores.logits[:, self.outputs.index("unfair")]
        )
        probabilities[:, columns] = self.calibration.compute_probabilities(logits, lexical_scores)
        return dict(zip(self.outputs, probabilities.T, strict=True))


def score_passages(
    encoder: Encoder, branch: Branch | None, passages: Sequence[str], *, extremes: bool = False
) -> PassageScores:
    """Run the shared layers and `branch` on `passages`. Each result is independent of the other passages."""

    def score_windows(windows: list[Tokens]) -> tuple[Floats, Floats, Floats]:
        logits, total = _EMPTY, np.zeros(HIDDEN_SIZE, np.float32)
        maxima, minima = total - np.inf, total + np.inf
        for window in windows:
            states = encoder.compute_shared_states(window)
            total = total + states.sum(0)
            if branch:
                logits = np.maximum(logits if logits.size else _GATED_LOGIT, branch(states))
            if extremes:
                maxima, minima = np.maximum(maxima, states.max(0)), np.minimum(minima, states.min(0))
        vector = (total / sum(map(len, windows))).astype(np.float32)
        return logits, vector, np.concatenate([maxima, minima]) if extremes else _EMPTY

    distinct = list(dict.fromkeys(passages))
    results = dict(
        zip(distinct, map_parallel(score_windows, tokenize_passages(encoder, distinct)), strict=True)
    )
    return PassageScores(
        passages, *map(np.array, zip(*(results[passage] for passage in passages), strict=True))
    )


def tokenize_passages(encoder: Encoder, passages: Sequence[str]) -> list[list[Tokens]]:
    """Return the token windows of each passage, lowercased so that capitals do not affect the scores."""
    return encoder.tokenize([passage.lower() for passage in passages], split_dense_windows)


def apply_linear(head: Weights, vector: Floats) -> Floats:
    logits: Floats = head["weight"] @ vector + head["bias"]
    return logits


def compute_shared_vectors(encoder: Encoder, passages: Sequence[str]) -> Floats:
    return score_passages(encoder, None, passages).vectors
