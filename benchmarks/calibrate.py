"""Fit a model's calibration on companies that it was not trained on, and print it as JSON.

    python -m benchmarks.calibrate DATA MODEL

A model of the experts' nine categories is fitted on the authors' fold 0, and an extended model on the
development contracts.
"""

import json
import sys
from dataclasses import replace
from itertools import compress
from pathlib import Path

import numpy as np
from sklearn.linear_model import LogisticRegression

from benchmarks.unfair import check_held_out
from smallprint.models.calibration import Calibration
from smallprint.models.model import Model, load_model, read_model_metadata
from smallprint.models.network import tokenize_passages
from smallprint.training.contracts import list_contract_examples, read_contracts
from smallprint.training.corpora import read_fold_companies, read_multilingual_corpus
from smallprint.training.custom.stacking import select_threshold
from smallprint.training.examples import Example

DEV_LABELS_PATH = Path(__file__).parent.parent / "data/contracts/dev.jsonl"
MIN_FITTED_LOGIT = -6  # Lower logits are never reported, so the curves need not fit them.
MAX_GATED_SHARE = 0.02


def fit_coefficients(features: np.ndarray, labels: np.ndarray) -> tuple[float, ...]:
    fitted = LogisticRegression(alpha=0.01).fit(features, labels)
    return tuple(round(float(value), 3) for value in (*fitted.coef_[0], fitted.intercept_[0]))


def read_held_out_examples(data: Path, *, is_extended: bool) -> list[Example]:
    if is_extended:
        return [
            e for contract in read_contracts(data, DEV_LABELS_PATH) for e in list_contract_examples(contract)
        ]
    documents = read_multilingual_corpus(data, read_fold_companies(data, 0))
    return [example for document in documents.values() for example in document]


def fit_calibration(data: Path, directory: Path) -> Calibration:
    is_extended = "extends" in read_model_metadata(directory)
    model, examples = load_model(directory), read_held_out_examples(data, is_extended=is_extended)
    check_held_out(directory, (example.company for example in examples))
    network = model.network
    labels = np.array([[e.levels.get(category, 0) >= 2 for category in network.levels] for e in examples])
    scores = model.score_passages([example.text for example in examples])
    logits = scores.logits[:, [network.outputs.index(category) for category in network.levels]]
    unfair_logits = scores.logits[:, network.outputs.index("unfair")]
    is_fitted = logits > MIN_FITTED_LOGIT
    calibration = network.calibration
    if is_extended:
        gaps = np.broadcast_to((unfair_logits - logits.max(1))[:, None], logits.shape)
        slope, gap_slope, _ = fit_coefficients(np.c_[logits[is_fitted], gaps[is_fitted]], labels[is_fitted])
        calibration = replace(calibration, unfair_weight=round(gap_slope / slope, 2))
    logits = calibration.adjust_logits(logits, unfair_logits)
    lexical_scores = network.compute_lexical_scores(scores.passages)
    is_lexical = is_fitted & ~np.isnan(lexical_scores)
    calibration = replace(
        calibration,
        logit_coefficients=fit_coefficients(logits[is_fitted][:, None], labels[is_fitted]),
        combined_coefficients=fit_coefficients(
            np.c_[logits[is_lexical], lexical_scores[is_lexical]], labels[is_lexical]
        ),
    )
    probabilities, is_unfair = calibration.compute_probabilities(logits, lexical_scores).max(1), labels.any(1)
    threshold = select_threshold(probabilities, is_unfair)
    is_found = is_unfair & (probabilities >= threshold)
    if is_extended:
        is_softening = scores.logits[:, network.outputs.index("softens")] > 0
        is_required = is_found | (is_softening & [example.softens for example in examples])
        gate_threshold = select_gate_threshold(model, list(compress(scores.passages, is_required)))
        calibration = replace(calibration, gate_threshold=gate_threshold)
    return replace(calibration, threshold=threshold, recall=round(is_found.sum() / is_unfair.sum(), 2))


def select_gate_threshold(model: Model, passages: list[str]) -> float:
    """Return the gate logit that stops `MAX_GATED_SHARE` of `passages`."""
    gate_logits = [
        max(model.network.branch.compute_gate_logit(model.encoder.compute_shared_states(w)) for w in windows)
        for windows in tokenize_passages(model.encoder, passages)
    ]
    return round(float(np.quantile(gate_logits, MAX_GATED_SHARE)), 1)


if __name__ == "__main__":
    print(json.dumps(fit_calibration(*map(Path, sys.argv[1:])).serialize(), indent=2))
