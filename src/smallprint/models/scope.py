"""A model's categories, languages and measured recall, read from its metadata without the weights."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

from smallprint.models.outputs import list_categories

# A format 1 file without "levels" was trained on corpora that have level 1 in these categories only.
_FORMAT_1_FAIR_CATEGORIES = frozenset({"a", "j", "law", "ltd"})


@dataclass(frozen=True, kw_only=True)
class ModelScope:
    recall: float | None = None
    """The recall of the base model (the fine-tuned network), or None if there is none."""
    base_levels: Mapping[str, Sequence[int]] = field(default_factory=dict)
    """The base model's categories, each with its levels."""
    measured_languages: Sequence[str] | None = None
    """The languages in which the base model's accuracy was measured, or None if it declares none."""
    custom_levels: Mapping[str, Sequence[int]] = field(default_factory=dict)
    """The categories learnt from the user's corpus, each with its levels."""
    languages: Sequence[str] = ()
    """The languages of the user's corpus."""
    kinds: Sequence[str] = ()
    """The document kinds that are common in the user's corpus."""
    held_out_counts: Mapping[str, Sequence[int]] = field(default_factory=dict)
    """By language: the true positive count and the support on the held-out documents."""

    @classmethod
    def from_metadata(cls, metadata: Mapping[str, Any]) -> ModelScope:
        base = metadata.get("base", metadata)
        detector = metadata.get("detector", {})
        return cls(
            recall=base.get("calibration", {}).get("recall"),
            base_levels=read_base_levels(base),
            measured_languages=base.get("measured_languages"),
            custom_levels=detector.get("levels", {}),
            languages=detector.get("languages", ()),
            kinds=metadata.get("kinds", ()),
            held_out_counts=metadata.get("found", {}),
        )

    @property
    def has_base_model(self) -> bool:
        return self.recall is not None

    @cached_property
    def levels(self) -> dict[str, set[int]]:
        """Every category that the model checks, with the levels that it can assign."""
        base = self.base_levels
        return {
            name: {*base.get(name, ()), *self.custom_levels.get(name, ())}
            for name in (*base, *self.custom_levels)
        }


def read_base_levels(metadata: Mapping[str, Any]) -> dict[str, Sequence[int]]:
    """Return the categories that a network's `metadata` declares, in column order, each with its levels."""
    levels = metadata.get("levels", {})
    return {
        category: levels.get(category, (1, 2, 3) if category in _FORMAT_1_FAIR_CATEGORIES else (2, 3))
        for category in list_categories(metadata.get("outputs", ()))
    }
