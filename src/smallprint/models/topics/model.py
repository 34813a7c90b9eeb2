"""The shipped topic model: inference and serialization."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path
from typing import Any

import numpy as np

from smallprint.encoder.types import Floats
from smallprint.errors import ModelError
from smallprint.models.kernel import ClauseProjection, KernelClassifier
from smallprint.models.serialization import SHIPPED_MODEL_DIRECTORY, open_model_file, save_parts
from smallprint.models.topics.clauses import ClauseInput, iter_sections
from smallprint.models.topics.ngrams import NgramModel
from smallprint.models.topics.selection import NO_TOPIC, select_topics
from smallprint.taxonomy.topics import TOPIC_NAMES, TOPICS, Topic

FORMAT = 1
OUTPUTS = (NO_TOPIC, *TOPIC_NAMES)
"""A subtopic's output supposes that the clause has its parent."""
LEVEL_1 = slice(1 + len(TOPICS))

_KNOWN_SHARE_RANGE = (
    0.2,
    0.4,
)  # Over these shares of known n-grams, the n-gram weight rises from 0 to its maximum.
_NGRAM_WEIGHT = 0.45
_CONTEXT_WEIGHT = 0.35
_WINDOW_SIZE = 4  # Clauses on each side.


@dataclass(frozen=True)
class TopicModel:
    projection: ClauseProjection
    kernel: KernelClassifier
    ngram_model: NgramModel
    outputs: tuple[str, ...] = OUTPUTS
    """Those of `OUTPUTS` that it was trained on, in the same order."""

    def predict_topics(self, inputs: Sequence[ClauseInput]) -> list[tuple[Topic, ...]]:
        return [
            select_topics(dict(zip(self.outputs, row.tolist(), strict=True)))
            for row in self.score_clauses(inputs)
        ]

    def score_clauses(self, inputs: Sequence[ClauseInput]) -> Floats:
        """A row for each clause, and a column for each of `outputs`: near 1 for yes, near 0 for no."""
        ngram_scores, known_shares = zip(*map(self.ngram_model.score_clause, inputs), strict=True)
        kernel_scores = self.kernel.compute_margins(self.projection.project_clauses(inputs))
        return blend_scores(
            inputs, kernel_scores, np.array(ngram_scores), np.array(known_shares), self.outputs
        )

    def save(self, path: Path, **metadata: Any) -> None:
        parts = {
            "space": self.projection.serialize(),
            "meaning": self.kernel.serialize(),
            "wording": self.ngram_model.serialize(),
        }
        save_parts(path, parts, {"format": FORMAT, "outputs": self.outputs, **metadata})


def blend_scores(
    inputs: Sequence[ClauseInput],
    kernel_scores: Floats,
    ngram_scores: Floats,
    known_shares: Floats,
    outputs: Sequence[str] = OUTPUTS,
) -> Floats:
    """Mix the kernel and n-gram scores, then smooth them over neighbouring clauses under the same heading."""
    level_1 = slice(1 + len(TOPICS.keys() & outputs))
    ngram_weights = np.interp(known_shares, _KNOWN_SHARE_RANGE, (0, _NGRAM_WEIGHT))[:, None]
    clause_scores = (1 - ngram_weights) * kernel_scores + ngram_weights * ngram_scores
    scores: Floats = clause_scores.astype(np.float32)
    for section in iter_sections(inputs):
        for index, row in enumerate(section):
            window = clause_scores[section[max(index - _WINDOW_SIZE, 0) : index + _WINDOW_SIZE + 1], level_1]
            scores[row, level_1] = (1 - _CONTEXT_WEIGHT) * clause_scores[
                row, level_1
            ] + _CONTEXT_WEIGHT * window.mean(0)
    return scores


@lru_cache(maxsize=1)
def load_topic_model(path: Path = SHIPPED_MODEL_DIRECTORY / "topics.safetensors") -> TopicModel:
    with open_model_file(path, f"{path} is not a usable topic model") as file:
        outputs = tuple(file.metadata.get("outputs", ()))
        if file.metadata["format"] != FORMAT or outputs != tuple(o for o in OUTPUTS if o in outputs):
            raise ModelError(f"The topic model {path} was made for another version of smallprint.")
        return TopicModel(
            ClauseProjection.deserialize(file.read_part("space")),
            KernelClassifier.deserialize(file.read_part("meaning")),
            NgramModel.deserialize(file.read_part("wording")),
            outputs,
        )
