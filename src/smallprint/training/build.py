"""Builds the shipped model from the corpora."""

import json
from pathlib import Path

from smallprint.encoder.encoder import Encoder
from smallprint.encoder.types import Weights
from smallprint.models.calibration import Calibration
from smallprint.models.model import save_model
from smallprint.models.outputs import list_outputs
from smallprint.training.corpora import (
    CORPUS_CATEGORIES,
    CORPUS_REASONS,
    read_rationales,
    read_training_examples,
)
from smallprint.training.finetune import StepCallback, finetune_branch, quantize_branch
from smallprint.training.kinds import fit_kinds, read_kind_texts
from smallprint.training.lexical import fit_lexical
from smallprint.training.reasons import fit_reasons
from smallprint.training.recipe import Recipe


def build_model(
    data_directory: Path,
    labels: Path,
    output_directory: Path,
    held_out: set[str],
    recipe: Recipe,
    progress: StepCallback,
) -> None:
    """Train on every company but `held_out`, resuming from the checkpoint in `output_directory` if there is
    one.
    """
    calibration = Calibration.deserialize(json.loads((labels / "calibration.json").read_text("utf-8")))
    examples = [
        example
        for example in read_training_examples(data_directory, labels)
        if example.company not in held_out
    ]
    output_directory.mkdir(parents=True, exist_ok=True)
    encoder = Encoder()
    kinds = fit_kinds(encoder, list(read_kind_texts(data_directory, labels, held_out)))
    rationale_examples = [
        example for example in read_rationales(data_directory) if example.company not in held_out
    ]
    reasons = fit_reasons(encoder, [*examples, *rationale_examples], CORPUS_REASONS)
    lexical = fit_lexical(examples, CORPUS_CATEGORIES, recipe.lexical_penalty)
    branch = finetune_branch(
        encoder,
        examples,
        lexical,
        recipe,
        output_directory / "checkpoint.pt",
        progress,
        list_outputs(CORPUS_CATEGORIES),
    )
    parts: dict[str, Weights] = {
        "kinds": kinds,
        "reasons": reasons,
        "lexical": lexical.serialize(),
        **quantize_branch(branch),
    }
    companies = sorted({example.company for example in (*examples, *rationale_examples)} - {""})
    outputs = [*list_outputs(CORPUS_CATEGORIES), *CORPUS_REASONS]
    metadata = {
        "format": 1,
        "calibration": calibration.serialize(),
        "outputs": outputs,
        "companies": companies,
    }
    save_model(
        output_directory, parts, metadata | {"encoder": encoder.identity.name, "recipe": recipe.serialize()}
    )
