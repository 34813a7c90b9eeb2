"""Fits a detector on examples, with folds that never split a company."""

from collections import Counter, defaultdict
from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass
from hashlib import sha256
from itertools import compress

import numpy as np
from numpy.typing import NDArray

from smallprint.errors import ReadError
from smallprint.models.calibration import sigmoid
from smallprint.models.detector import (
    Detector,
    EncodingCache,
    FineTunedBranch,
    compute_base_logits,
    stack_features,
)
from smallprint.models.lexical import LexicalModel
from smallprint.models.outputs import list_category_outputs, list_outputs
from smallprint.training.custom.stacking import Stacker, select_threshold
from smallprint.training.custom.svm import SvmTrainer
from smallprint.training.examples import Example

MIN_EXAMPLE_COUNT = 20
"""A label with fewer examples is reported as scarce, and cannot override the base model."""

type FineTuner = Callable[[Sequence[Example], LexicalModel, Sequence[str]], FineTunedBranch]
"""Fine-tunes a branch on examples, given their lexical model and the categories."""

_FOLD_COUNT = 4
_THRESHOLD_RANGE = (0.25, 0.4)


@dataclass(frozen=True)
class Hyperparameters:
    """The values that are selected on out-of-fold scores."""

    stacker: Stacker
    threshold: float
    finetuned: FineTunedBranch | None


def fit_detector(examples: Sequence[Example], cache: EncodingCache) -> Detector:
    """Fit a detector of the categories in `examples`, cross-validating by `Example.company`."""
    trainer = DetectorTrainer(examples, cache)
    return trainer.fit(trainer.select_hyperparameters())


class DetectorTrainer:
    def __init__(self, examples: Sequence[Example], cache: EncodingCache) -> None:
        self._examples, self._cache = examples, cache
        tags = Counter(tag for example in examples for tag in example.levels.items())
        if not tags:
            raise ReadError("There is no tag to learn.")
        self._levels = {
            name: sorted(level for category, level in tags if category == name) for name, _ in sorted(tags)
        }
        self._outputs = list_category_outputs(self._levels)
        base_categories = cache.base.levels if cache.base else ()
        self._overridden_categories = [
            name for name in base_categories if tags[name, 2] + tags[name, 3] >= MIN_EXAMPLE_COUNT
        ]
        self._encoded = cache.encode_passages([example.text for example in examples])
        self._targets = np.stack([example.build_targets(list_outputs(self._levels)) for example in examples])
        self._targets = self._targets[:, -len(self._outputs) :]
        self._positive_counts = np.nansum(self._targets, 0)
        self._svm_trainer = SvmTrainer(self._encoded, self._targets)

    def select_hyperparameters(self, finetuner: FineTuner | None = None) -> Hyperparameters:
        """Cross-validate. Fine-tuning is too slow to repeat, so with `finetuner` only one fold is
        held out.
        """
        folds = split_folds(self._examples, _FOLD_COUNT + bool(finetuner))[: 1 if finetuner else None]
        base_logits, finetuned = compute_base_logits(self._encoded, self._levels), None
        features, targets = (
            stack_features(base_logits * 0, base_logits * 0, 0, base_logits),
            np.full_like(self._targets, np.nan),
        )
        for fold_number, test_mask in enumerate(folds, 1):
            kernel_scores, lexical_scores = self._svm_trainer.compute_held_out_margins(~test_mask)
            features[test_mask] = stack_features(kernel_scores, lexical_scores, 0, base_logits[test_mask])
            if finetuner:
                training_examples = list(compress(self._examples, ~test_mask))
                finetuned = finetuner(
                    training_examples, self._svm_trainer.fit(~test_mask)[1], list(self._levels)
                )
                passages = self._encoded[np.flatnonzero(test_mask)].passages
                features[test_mask, :, 2] = finetuned.compute_logits(self._cache.encoder, passages)
            # Mask the outputs that have no positive example outside this fold.
            targets[test_mask] = np.where(
                np.nansum(self._targets[~test_mask], 0) > 0, self._targets[test_mask], np.nan
            )
            targets[self._svm_trainer.find_duplicates(test_mask)] = np.nan
            self._cache.progress("Choosing thresholds", fold_number, len(folds))
        overridden_outputs = list_category_outputs(self._overridden_categories)
        stacker = Stacker.fit(features, targets, self._outputs, overridden_outputs, self._positive_counts)
        if base_model := self._cache.base:  # Its categories must keep their threshold.
            return Hyperparameters(stacker, base_model.calibration.threshold, finetuned)
        scored = ~np.isnan(targets) & (np.arange(len(self._outputs)) < len(self._levels))
        probabilities = sigmoid(
            (
                features * stacker.build_weights(self._outputs, overridden_outputs, self._positive_counts)[1]
            ).sum(2)
        )
        threshold = select_threshold(probabilities[scored], targets[scored])
        return Hyperparameters(stacker, float(np.clip(threshold, *_THRESHOLD_RANGE)), finetuned)

    def fit(self, hyperparameters: Hyperparameters) -> Detector:
        kernel, lexical = self._svm_trainer.fit(np.ones(len(self._examples), bool))
        return Detector(
            levels=self._levels,
            languages=sorted({example.language for example in self._examples}),
            overridden_categories=self._overridden_categories,
            threshold=hyperparameters.threshold,
            projection=self._svm_trainer.projection,
            kernel=kernel,
            lexical=lexical,
            finetuned=hyperparameters.finetuned,
            stacking_weights=hyperparameters.stacker.build_weights(
                self._outputs, list_category_outputs(self._overridden_categories), self._positive_counts
            ),
        )


_HELD_OUT_SHARE = 0.2


def split_folds(examples: Sequence[Example], fold_count: int) -> list[NDArray[np.bool_]]:
    """Return a row mask per fold, with the tagged companies spread evenly. A single company gives no fold."""
    tags = _count_tags_by_company(examples)
    ranked = sorted(tags, key=lambda company: -tags[company].total())
    fold_by_company = {company: rank % fold_count for rank, company in enumerate(ranked)}
    by_row = np.array([fold_by_company[example.company] for example in examples])
    return [by_row == index for index in range(min(fold_count, len(tags)))] if len(tags) > 1 else []


def select_held_out_companies(examples: Sequence[Example], seen: Collection[str] = ()) -> set[str]:
    """Return a fifth of the companies, leaving at least half of each label's examples for training.

    The `seen` companies, which the base model was trained on, cannot be scored and are never selected.
    """
    tags = _count_tags_by_company(examples)
    total, held_out_tags = sum(tags.values(), Counter[str]()), Counter[str]()
    target_count = max(round(_HELD_OUT_SHARE * len(tags)), 1)
    # With few companies, one without tags would leave nothing to score.
    candidates = sorted(
        (company for company in tags if company not in seen),
        key=lambda company: target_count < 3 and not tags[company],
    )
    selected: set[str] = set()
    for company in candidates:
        if len(selected) < target_count and all(
            2 * (held_out_tags[label] + tag_count) <= total[label]
            for label, tag_count in tags[company].items()
        ):
            selected.add(company)
            held_out_tags += tags[company]
    return selected if held_out_tags else set()


def _count_tags_by_company(examples: Sequence[Example]) -> dict[str, Counter[str]]:
    """Return each company's tag counts, in a deterministic pseudo-random order."""
    tags: dict[str, Counter[str]] = defaultdict(Counter)
    for example in examples:
        tags[example.company].update(example.levels.keys())
    return dict(sorted(tags.items(), key=lambda item: sha256(item[0].encode(errors="replace")).digest()))
