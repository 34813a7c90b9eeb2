"""A detector of custom labels: kernel, lexical, fine-tuned and base scores, stacked by
logistic regression.
"""

import hashlib
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from smallprint.encoder.encoder import Encoder
from smallprint.encoder.types import Floats, Weights
from smallprint.models.calibration import sigmoid
from smallprint.models.kernel import KernelClassifier, normalize_rows
from smallprint.models.lexical import LexicalModel
from smallprint.models.network import Branch, Network, PassageScores, score_passages
from smallprint.models.outputs import AUXILIARY_OUTPUTS, list_categories, list_category_outputs
from smallprint.models.serialization import ModelFile, serialize_parts

_EXTREMES_WEIGHT = 0.7
_BASE_WEIGHT = 0.7
_PROBABILITY_EPSILON = 1e-4


@dataclass(frozen=True)
class EncodedPassages:
    """A detector's input: a row for each passage."""

    passages: Sequence[str]
    states: Floats
    """The mean, max and min pooling of the shared layers' token states."""
    base_probabilities: Floats
    """The base model's probabilities of `base_outputs`. Without a base model it has no columns."""
    base_categories: tuple[str, ...] = ()

    @property
    def base_outputs(self) -> tuple[str, ...]:
        return list_category_outputs(self.base_categories)

    @classmethod
    def from_scores(cls, scores: PassageScores, base: Mapping[str, Floats]) -> EncodedPassages:
        categories = list_categories(base)
        columns = [base[output] for output in list_category_outputs(categories)]
        probabilities = np.array(columns).T if columns else scores.vectors[:, :0]
        return cls(scores.passages, np.hstack([scores.vectors, scores.extremes]), probabilities, categories)

    def __getitem__(self, rows: NDArray[np.intp]) -> EncodedPassages:
        return EncodedPassages(
            [self.passages[row] for row in rows],
            self.states[rows],
            self.base_probabilities[rows],
            self.base_categories,
        )


@dataclass(frozen=True)
class PassageProjection:
    mean: Floats
    whitening: NDArray[np.float16]
    """Applied to the mean pooling, so that its few largest components do not dominate."""

    def project_passages(self, encoded: EncodedPassages) -> Floats:
        mean, *extremes = np.hsplit(encoded.states - self.mean, 3)
        base_features = encoded.base_probabilities[:, : 2 * len(encoded.base_categories)]
        whitened = normalize_rows(mean @ self.whitening.astype(np.float32))
        # Max and min pooling grow with the passage's length, which must not count as similarity.
        centered_extremes = (
            _EXTREMES_WEIGHT * normalize_rows(part - part.mean(1, keepdims=True)) for part in extremes
        )
        parts = [whitened, *centered_extremes, _BASE_WEIGHT * base_features]
        return normalize_rows(np.hstack(parts))


@dataclass(frozen=True)
class FineTunedBranch:
    """A branch that was fine-tuned on the same labels."""

    parts: dict[str, Weights]

    @cached_property
    def _branch(self) -> Branch:
        return Branch(hashlib.sha256(serialize_parts(self.parts)).hexdigest()[:12], self.parts.__getitem__)

    def compute_logits(self, encoder: Encoder, passages: Sequence[str]) -> Floats:
        """Return a row per passage and a column per category output."""
        return score_passages(encoder, self._branch, passages).logits[:, len(AUXILIARY_OUTPUTS) :]


@dataclass(frozen=True, kw_only=True)
class Detector:
    levels: dict[str, list[int]]
    """The categories, each with the levels that the corpus has of it."""
    languages: list[str]
    """The corpus's languages. In any other, the lexical model is ignored."""
    overridden_categories: list[str]
    """The base model's categories for which the corpus has enough examples to override it."""
    threshold: float
    projection: PassageProjection
    kernel: KernelClassifier
    lexical: LexicalModel
    finetuned: FineTunedBranch | None
    stacking_weights: Floats
    """The weights of `stack_features`, indexed by (uses the lexical model, output, feature)."""

    def predict_probabilities(
        self, encoder: Encoder, encoded: EncodedPassages, language: str
    ) -> dict[str, Floats]:
        """Return an array per output. The base model's outputs change only in the corpus's languages."""
        is_corpus_language = language in self.languages
        kernel_scores = self.kernel.compute_margins(self.projection.project_passages(encoded))
        lexical_scores = np.array([self.lexical.compute_margins(passage) for passage in encoded.passages])
        finetuned = self.finetuned.compute_logits(encoder, encoded.passages) if self.finetuned else 0
        features = stack_features(
            kernel_scores, lexical_scores, finetuned, compute_base_logits(encoded, self.levels)
        )
        custom_probabilities = sigmoid((features * self.stacking_weights[int(is_corpus_language)]).sum(2))
        probabilities = dict(zip(encoded.base_outputs, encoded.base_probabilities.T, strict=True))
        overridden_outputs = list_category_outputs(self.overridden_categories)
        for output, column in zip(list_category_outputs(self.levels), custom_probabilities.T, strict=True):
            if output not in probabilities or (is_corpus_language and output in overridden_outputs):
                probabilities[output] = column
            elif is_corpus_language and not output.endswith(".clearly"):
                probabilities[output] = np.maximum(probabilities[output], column)
        return probabilities

    def serialize(self) -> tuple[dict[str, Weights], dict[str, Any]]:
        """Return the tensors and the metadata that `deserialize` reads from a file."""
        parts: dict[str, Weights] = {
            "space": {"centre": self.projection.mean, "whitening": self.projection.whitening},
            "meaning": self.kernel.serialize(),
            "lexical": self.lexical.serialize(),
            "curves": {"weights": self.stacking_weights},
        }
        finetuned = self.finetuned.parts if self.finetuned else {}
        parts |= {f"tuned.{name}": part for name, part in finetuned.items()}
        metadata = {
            "levels": self.levels,
            "languages": self.languages,
            "refined": self.overridden_categories,
            "threshold": self.threshold,
            "tuned": list(finetuned),
        }
        return {f"own.{name}": part for name, part in parts.items()}, metadata

    @classmethod
    def deserialize(cls, file: ModelFile) -> Detector:
        metadata = file.metadata["detector"]
        finetuned = {name: file.read_part(f"own.tuned.{name}") for name in metadata["tuned"]}
        projection = file.read_part("own.space")
        return cls(
            levels=metadata["levels"],
            languages=metadata["languages"],
            overridden_categories=metadata["refined"],
            threshold=metadata["threshold"],
            finetuned=FineTunedBranch(finetuned) if finetuned else None,
            projection=PassageProjection(projection["centre"], projection["whitening"]),
            kernel=KernelClassifier.deserialize(file.read_part("own.meaning")),
            lexical=LexicalModel.deserialize(file.read_part("own.lexical")),
            stacking_weights=file.read_part("own.curves")["weights"],
        )


def stack_features(
    kernel_scores: Floats, lexical_scores: Floats, finetuned: Floats | int, base: Floats
) -> Floats:
    """Return the four scores and a constant 1, indexed by (passage, output, feature)."""
    return np.stack(
        np.broadcast_arrays(kernel_scores, lexical_scores, finetuned, base, 1), axis=2, dtype=np.float32
    )


def compute_base_logits(encoded: EncodedPassages, levels: dict[str, list[int]]) -> Floats:
    """Return the base model's logit for each output of the categories in `levels`, or 0 where it has none."""
    clipped = encoded.base_probabilities.clip(_PROBABILITY_EPSILON, 1 - _PROBABILITY_EPSILON)
    logits = dict(zip(encoded.base_outputs, np.log(clipped / (1 - clipped)).T, strict=True))
    zeros = np.zeros(len(clipped), np.float32)
    return np.array([logits.get(output, zeros) for output in list_category_outputs(levels)]).T


type Progress = Callable[[str, int, int], None]
"""Called with the stage's name, the completed step count and the total step count."""

_BATCH_SIZE = 500


def ignore_progress(stage: str, done: int, total: int) -> None:
    """The default `Progress`."""


class EncodingCache:
    """Encodes each passage once, however many detectors are fitted on it."""

    def __init__(
        self, encoder: Encoder, base: Network | None = None, progress: Progress = ignore_progress
    ) -> None:
        """`base` is the model to add to. Without it, only the pretrained encoder is run."""
        self.encoder, self.base, self.progress = encoder, base, progress
        self._rows: dict[str, tuple[NDArray[np.float16], Floats]] = {}

    def encode_passages(self, passages: Sequence[str]) -> EncodedPassages:
        missing = [passage for passage in dict.fromkeys(passages) if passage not in self._rows]
        for start in range(0, len(missing), _BATCH_SIZE):
            batch = missing[start : start + _BATCH_SIZE]
            scores = score_passages(
                self.encoder, self.base.branch if self.base else None, batch, extremes=True
            )
            encoded = EncodedPassages.from_scores(
                scores, self.base.predict_probabilities(scores) if self.base else {}
            )
            rows = zip(encoded.states.astype(np.float16), encoded.base_probabilities.copy(), strict=True)
            self._rows |= zip(batch, rows, strict=True)
            self.progress("Encoding", start + len(batch), len(missing))
        states, base = zip(*(self._rows[passage] for passage in passages), strict=True)
        base_categories = tuple(self.base.levels) if self.base else ()
        return EncodedPassages(passages, np.array(states, np.float32), np.array(base), base_categories)
