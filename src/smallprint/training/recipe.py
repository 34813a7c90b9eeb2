"""The fine-tuning recipe: hyperparameters, sampling and augmentation."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from smallprint.models.lexical import LexicalModel
from smallprint.training.examples import Example


@dataclass(frozen=True, kw_only=True)
class Recipe:
    """The defaults build the shipped weights. All were selected on the authors' fold 0."""

    seed: int = 0
    epochs: int = 5
    batch_size: int = 32
    learning_rate: float = 2e-4
    dropout: float = 0.1
    token_dropout: float = 0.2
    """The share of token states hidden from the branch. It also makes each step cheaper."""
    hard_share: float = 0.6
    """Of the untagged sentences in the lexical model's top quarter, the share in each epoch."""
    easy_share: float = 0.08
    """Of the other untagged sentences, the share in each epoch."""
    unranked_share: float = 0.25
    """The same, for those whose vocabulary the lexical model does not know."""
    translated_share: float = 0.3
    """The probability that a sentence is replaced by one of its machine translations."""
    prefixed_share: float = 0.12
    """The probability that a short sentence is prefixed with untagged text, as in a long sentence."""
    lexical_penalty: float = 0.3

    def serialize(self) -> dict[str, float]:
        return {
            "seed": self.seed,
            "epochs": self.epochs,
            "batch": self.batch_size,
            "learning_rate": self.learning_rate,
            "dropout": self.dropout,
            "token_dropout": self.token_dropout,
            "hard_share": self.hard_share,
            "easy_share": self.easy_share,
            "unranked_share": self.unranked_share,
            "translated_share": self.translated_share,
            "buried_share": self.prefixed_share,
            "lexical_penalty": self.lexical_penalty,
        }


type Batch = list[tuple[str, Example]]

_MAX_PREFIXED_LENGTH = 250
_CHARACTERS_PER_WINDOW = 450


def plan_batches(examples: Sequence[Example], lexical: LexicalModel, recipe: Recipe) -> list[Batch]:
    """Return every batch of the run. Most untagged sentences are easy negatives, so they are undersampled."""
    generator = np.random.default_rng(recipe.seed)
    scores = np.array([lexical.score_passage(example.text).max() for example in examples])
    is_required = np.array(
        [bool(example.levels or example.softens or example.is_synthetic) for example in examples]
    )
    hard = scores >= np.quantile(np.nan_to_num(scores, nan=-np.inf), 0.75, method="higher")
    unranked = np.isnan(scores)
    rates = [1, recipe.hard_share, recipe.unranked_share]
    sampling_rate = np.select([is_required, hard, unranked], rates, recipe.easy_share)
    prefixes = defaultdict(list)
    for example, is_hard in zip(examples, hard, strict=True):
        if not (example.levels or example.softens or is_hard):
            prefixes[example.language].append(example.text.rstrip(".:"))

    def augment_text(example: Example) -> str:
        if example.translations and generator.random() < recipe.translated_share:
            return example.translations[generator.integers(len(example.translations))]
        pool = prefixes[example.language]
        if pool and len(example.text) < _MAX_PREFIXED_LENGTH and generator.random() < recipe.prefixed_share:
            before = [pool[index] for index in generator.integers(len(pool), size=generator.integers(1, 5))]
            return ", ".join([*before, example.text])[-_CHARACTERS_PER_WINDOW:]
        return example.text

    # Systematic sampling: each sentence's epochs are evenly spaced, which maximizes coverage.
    phase = generator.random(len(examples))
    samples = [
        (augment_text(examples[index]), examples[index])
        for epoch in range(recipe.epochs)
        for index in generator.permutation(
            np.flatnonzero((phase + epoch * sampling_rate) % 1 < sampling_rate)
        ).tolist()
    ]
    return [samples[start : start + recipe.batch_size] for start in range(0, len(samples), recipe.batch_size)]
