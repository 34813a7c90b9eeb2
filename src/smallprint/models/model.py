"""Loads, runs and saves a model directory."""

import hashlib
import json
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from functools import lru_cache
from pathlib import Path
from typing import Any

from smallprint.annotations.corpus import Task
from smallprint.encoder.encoder import Encoder, load_encoder
from smallprint.encoder.pretrained import MINILM
from smallprint.encoder.types import Floats, Weights
from smallprint.errors import ModelError
from smallprint.models.detector import Detector, EncodedPassages
from smallprint.models.network import Network, PassageScores, score_passages
from smallprint.models.outputs import Probabilities, convert_to_rows
from smallprint.models.scope import ModelScope
from smallprint.models.serialization import (
    SHIPPED_MODEL_DIRECTORY,
    ModelFile,
    open_model_file,
    save_parts,
    serialize_parts,
)
from smallprint.models.topics.custom import CustomTopicModel
from smallprint.taxonomy.topics import TOPIC_NAMES

FORMAT_VERSION = 2
"""1 is a `Network`. 2 is a `Detector`, with a copy of the `Network` that it adds to, if any."""
DEFAULT_ENCODER_NAME = MINILM.name
"""The encoder of a model whose metadata has no "encoder" key."""
MODEL_FILE_NAMES: dict[Task, str] = {"unfair": "model.safetensors", "topics": "own-topics.safetensors"}


class Model:
    def __init__(self, directory: Path, encoder: Encoder) -> None:
        self.encoder = encoder
        with open_model(_resolve_unfair_directory(directory)) as file:
            _check_encoder(encoder, file.metadata.get("encoder", DEFAULT_ENCODER_NAME))
            self.version: str = file.metadata["version"]
            self.companies: list[str] = file.metadata["companies"]
            self.scope = ModelScope.from_metadata(file.metadata)
            self.levels = self.scope.levels
            self.network = Network(file) if self.scope.has_base_model else None
            self.detector = Detector.deserialize(file) if self.scope.custom_levels else None
            classifier = file.metadata.get("detector") or file.metadata["calibration"]
            self.threshold: float = classifier["threshold"]
            self.kinds = file.read_part("kinds") or open_shipped_model().read_part("kinds")
        self.topics: CustomTopicModel | None = None
        if "topics" in list_tasks(directory):
            with open_model(directory, "topics") as file:
                _check_encoder(encoder, file.metadata.get("encoder", DEFAULT_ENCODER_NAME))
                self.topics = CustomTopicModel(
                    encoder, Detector.deserialize(file), extends_shipped=file.metadata["adds"]
                )
                self.version += f"+{file.metadata['version']}"

    @property
    def topic_labels(self) -> list[str]:
        if not self.topics:
            return list(TOPIC_NAMES)
        return list(
            dict.fromkeys(
                [*(TOPIC_NAMES if self.topics.extends_shipped else ()), *self.topics.detector.levels]
            )
        )

    def score_passages(self, passages: Sequence[str]) -> PassageScores:
        branch = self.network.branch if self.network else None
        return score_passages(self.encoder, branch, passages, extremes=bool(self.detector))

    def get_logits(self, scores: PassageScores, output: str) -> Floats | None:
        """Return the branch's logit of `output` for each passage, or None if the model lacks `output`."""
        if not self.network or output not in self.network.outputs:
            return None
        return scores.logits[:, self.network.outputs.index(output)]

    def predict_probabilities(self, scores: PassageScores, language: str) -> list[Probabilities]:
        columns = self.network.predict_probabilities(scores) if self.network else {}
        if self.detector:
            columns |= self.detector.predict_probabilities(
                self.encoder, EncodedPassages.from_scores(scores, columns), language
            )
        return convert_to_rows(columns)


@lru_cache(maxsize=2)
def load_model(directory: Path | None = None, encoder: str | None = None) -> Model:
    return Model(directory or SHIPPED_MODEL_DIRECTORY, load_encoder(encoder))


def load_review_encoder(source: str | None) -> Encoder:
    """Load the encoder that new models are trained on from `source`, and reject any other."""
    encoder = load_encoder(source)
    _check_encoder(encoder, DEFAULT_ENCODER_NAME)
    return encoder


def _check_encoder(encoder: Encoder, expected_name: str) -> None:
    if encoder.identity.name != expected_name:
        raise ModelError(f"A review needs the encoder {expected_name}, not {encoder.identity.name}.")


def open_shipped_model(task: Task = "unfair") -> ModelFile:
    name = "topics.safetensors" if task == "topics" else MODEL_FILE_NAMES[task]
    return ModelFile(SHIPPED_MODEL_DIRECTORY / name)


def list_tasks(directory: Path) -> list[Task]:
    return [task for task, name in MODEL_FILE_NAMES.items() if (directory / name).exists()]


def read_model_metadata(directory: Path | None, task: Task = "unfair") -> dict[str, Any]:
    """Return the metadata of the model that `load_model(directory)` would use for `task`."""
    directory = directory or SHIPPED_MODEL_DIRECTORY
    with open_model(_resolve_unfair_directory(directory) if task == "unfair" else directory, task) as file:
        return file.metadata


@contextmanager
def open_model(directory: Path, task: Task = "unfair") -> Iterator[ModelFile]:
    with open_model_file(
        directory / MODEL_FILE_NAMES[task], f"{directory} holds no usable smallprint model"
    ) as file:
        if file.metadata["format"] > FORMAT_VERSION:
            raise ModelError(f"The model in {directory} needs a newer smallprint.")
        yield file


def save_model(
    directory: Path, parts: Mapping[str, Weights], metadata: Mapping[str, Any], task: Task = "unfair"
) -> None:
    """Write the model as one file, so that it is replaced atomically."""
    save_parts(
        directory / MODEL_FILE_NAMES[task],
        parts,
        {"version": compute_model_version(parts, metadata), **metadata},
    )
    load_model.cache_clear()


def compute_model_version(parts: Mapping[str, Weights], metadata: Mapping[str, Any]) -> str:
    return hashlib.sha256(serialize_parts(parts) + json.dumps(metadata).encode()).hexdigest()[:12]


def _resolve_unfair_directory(directory: Path) -> Path:
    """Return `directory`, or the shipped model's directory if `directory` holds only a topic model."""
    return SHIPPED_MODEL_DIRECTORY if list_tasks(directory) == ["topics"] else directory
