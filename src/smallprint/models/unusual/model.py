"""The shipped model of unusual sentences: features to log-odds, and serialization."""

from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path

import numpy as np

from smallprint.encoder.types import Floats, Weights
from smallprint.errors import ModelError
from smallprint.models.serialization import SHIPPED_MODEL_DIRECTORY, open_model_file, save_parts
from smallprint.models.unusual.evidence import SentenceFeatures
from smallprint.models.unusual.head import KernelHead, WhiteningProjection
from smallprint.models.unusual.words import Vocabulary

FORMAT = 1


@dataclass(frozen=True)
class Ranking:
    """A logistic regression of `KINDS` against the usual, shifted so that a sentence is flagged from 0."""

    weights: Floats
    bias: Floats

    def compute_kind_logits(self, evidence: SentenceFeatures) -> Floats:
        logits: Floats = evidence.features[:, : len(self.weights)] @ self.weights + self.bias
        return logits

    def __call__(self, evidence: SentenceFeatures) -> Floats:
        return evidence.penalize_non_prose(
            np.asarray(np.logaddexp.reduce(self.compute_kind_logits(evidence), axis=1))
        )

    def serialize(self) -> Weights:
        return {"weights": self.weights, "bias": self.bias}

    @classmethod
    def deserialize(cls, tensors: Weights) -> Ranking:
        return cls(tensors["weights"], tensors["bias"])


@dataclass(frozen=True)
class UnusualModel:
    projection: WhiteningProjection
    head: KernelHead
    vocabulary: Vocabulary
    with_words: Ranking
    without_words: Ranking

    def select_ranking(self, evidence: SentenceFeatures) -> Ranking:
        return self.with_words if evidence.rarity.is_reliable else self.without_words

    def save(self, path: Path) -> None:
        parts: dict[str, Weights] = {
            "space": {"centre": self.projection.centre, "axes": self.projection.axes},
            "head": {"anchors": self.head.anchors.astype(np.float16), "weights": self.head.weights},
            "vocabulary": {"stems": self.vocabulary.stems, "counts": self.vocabulary.counts},
            "with_words": self.with_words.serialize(),
            "without_words": self.without_words.serialize(),
        }
        save_parts(path, parts, {"format": FORMAT})


@lru_cache(maxsize=1)
def load_unusual_model(path: Path = SHIPPED_MODEL_DIRECTORY / "unusual.safetensors") -> UnusualModel:
    with open_model_file(path, f"{path} holds no usable model of unusual sentences") as file:
        if file.metadata["format"] > FORMAT:
            raise ModelError(f"The model in {path} needs a newer smallprint.")
        projection, head, vocabulary = map(file.read_part, ("space", "head", "vocabulary"))
        return UnusualModel(
            WhiteningProjection(projection["centre"], projection["axes"]),
            KernelHead(head["anchors"].astype(np.float32), head["weights"]),
            Vocabulary(vocabulary["stems"], vocabulary["counts"]),
            Ranking.deserialize(file.read_part("with_words")),
            Ranking.deserialize(file.read_part("without_words")),
        )
