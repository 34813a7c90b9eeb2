"""Extends a model of the experts' nine categories to every category of the labelling guide."""

import json
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from random import Random

import numpy as np

from smallprint.encoder.encoder import Encoder
from smallprint.encoder.graph import dequantize_layer
from smallprint.encoder.types import Weights
from smallprint.models.model import open_model, save_model
from smallprint.models.network import BRANCH_LAYER_NAMES
from smallprint.models.outputs import MARK_OUTPUTS, list_outputs
from smallprint.models.serialization import ModelFile
from smallprint.training.contracts import list_contract_examples, read_contracts, read_court_clauses
from smallprint.training.corpora import (
    CORPUS_CATEGORIES,
    parse_example,
    read_rationales,
    read_training_examples,
    read_tsv_rows,
)
from smallprint.training.examples import Example
from smallprint.training.finetune import StepCallback, finetune_branch, quantize_branch
from smallprint.training.gate import fit_gate
from smallprint.training.lexical import fit_lexical
from smallprint.training.reasons import fit_reasons
from smallprint.training.recipe import Recipe

EXTENSION_RECIPE = Recipe(
    epochs=3, learning_rate=2.5e-4, token_dropout=0.15, hard_share=0.45, easy_share=0.08, unranked_share=0.2
)

_REPLAY_SHARE = 0.14
"""The share of the first stage's sentences that is trained on again, so that the branch retains them."""
_MEASURED_LANGUAGES = ("de", "en", "es", "fr", "it", "nl", "pl")
"""Those with at least two test contracts."""


def extend_model(
    data_directory: Path, labels: Path, base_directory: Path, output_directory: Path, progress: StepCallback
) -> None:
    """Continue training the model in `base_directory`, resuming from a checkpoint in `output_directory`."""
    with open_model(base_directory) as base:
        companies = set(base.metadata["companies"])
        parts = {name: base.read_part(name) for name in ("kinds", "lexical")}
    guide_examples = list(read_guide_examples(data_directory, labels))
    tagged = {category for example in guide_examples for category in example.levels}
    categories = (*CORPUS_CATEGORIES, *sorted(tagged.difference(CORPUS_CATEGORIES)))
    guide_examples = [replace(e, annotated_categories=frozenset(categories)) for e in guide_examples]
    earlier = [e for e in read_training_examples(data_directory, labels) if e.company in {*companies, ""}]
    replayed = Random(0).sample(earlier, round(_REPLAY_SHARE * len(earlier)))

    output_directory.mkdir(parents=True, exist_ok=True)
    encoder, outputs = Encoder(), (*list_outputs(categories), *MARK_OUTPUTS)
    # This lexical model only ranks the negatives for sampling.
    ranker = fit_lexical(guide_examples, categories, EXTENSION_RECIPE.lexical_penalty)
    branch = finetune_branch(
        encoder,
        [*guide_examples, *replayed],
        ranker,
        EXTENSION_RECIPE,
        output_directory / "checkpoint.pt",
        progress,
        outputs,
        _read_initial_weights(base, outputs),
    )
    rationales = (example for example in read_rationales(data_directory) if example.company in companies)
    reason_examples = [*guide_examples, *earlier, *rationales]
    reasons = _list_reasons(guide_examples, categories)
    parts |= {"reasons": fit_reasons(encoder, reason_examples, reasons), **quantize_branch(branch)}
    parts["gate"] = fit_gate(encoder, parts[BRANCH_LAYER_NAMES[0]], guide_examples)
    metadata = {
        "format": 1,
        "calibration": json.loads((labels / "contracts/calibration.json").read_text("utf-8")),
        "outputs": [*outputs, *reasons],
        "companies": sorted(companies.union(example.company for example in guide_examples) - {""}),
        "encoder": encoder.identity.name,
        "recipe": EXTENSION_RECIPE.serialize(),
        "measured_languages": _MEASURED_LANGUAGES,
        "extends": base.metadata["version"],
    }
    save_model(output_directory, parts, metadata)


def read_guide_examples(data_directory: Path, labels: Path) -> Iterator[Example]:
    """Yield the training examples that follow the labelling guide: contracts, court and written clauses."""
    for contract in read_contracts(data_directory, labels / "contracts/train.jsonl"):
        yield from list_contract_examples(contract)
    court_tags = dict(read_tsv_rows(labels / "contracts/court-clauses.tsv"))
    for number, clause in read_court_clauses(data_directory, is_test=False):
        if number in court_tags:
            yield parse_example(clause, court_tags[number], "pl", "")
    for path in sorted((labels / "clauses").glob("*.tsv")):
        for tags, *text in read_tsv_rows(path):
            # A heading (`#`) and a continuation (`+`) need their context, which the branch does not get.
            if not tags.startswith(("#", "+")):
                example = parse_example(text[0], tags, path.stem, "")
                yield replace(example, annotated_marks=frozenset(MARK_OUTPUTS), is_synthetic=True)


def _list_reasons(examples: Sequence[Example], categories: Sequence[str]) -> list[str]:
    reasons = sorted({reason for example in examples for reason in example.reasons})
    return sorted(reasons, key=lambda reason: categories.index(reason.partition(":")[0]))


def _read_initial_weights(base: ModelFile, outputs: Sequence[str]) -> dict[str, Weights]:
    """Return the branch of `base`. An output that it lacks starts as improbable."""
    layers = {name: dequantize_layer(base.read_part(name)) for name in BRANCH_LAYER_NAMES}
    head = base.read_part("head")
    weight = np.zeros((len(outputs), head["weight"].shape[1]), np.float32)
    bias = np.array([0 if name.endswith(".clearly") else -4 for name in outputs], np.float32)
    for index, name in enumerate(base.metadata["outputs"][: len(head["bias"])]):
        weight[outputs.index(name)], bias[outputs.index(name)] = head["weight"][index], head["bias"][index]
    return {**layers, "gate": base.read_part("gate"), "head": {"weight": weight, "bias": bias}}
