"""The lazily loaded models of a comparison, and summaries of their findings. Unchanged text needs none."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from smallprint.comparing.texts import ComparedText
from smallprint.document import Document
from smallprint.encoder.encoder import Encoder, load_encoder
from smallprint.encoder.pretrained import ENCODERS_BY_NAME, MINILM
from smallprint.models.model import Model, load_model, read_model_metadata
from smallprint.models.scope import ModelScope
from smallprint.pipeline.findings import SentenceClassification, classify_sentences
from smallprint.pipeline.results import Finding, get_severity_key

_DEFAULT_MARGIN = 0.35
"""The minimum score difference. Trivial rewording can move a score across the decision threshold."""


class ComparisonModels:
    def __init__(self, encoder: str | None = None, model: Path | None = None) -> None:
        self._encoder_source, self._model_directory = encoder, model
        self.loaded_model: Model | None = None
        """The unfairness model, once it has classified a sentence."""

    @cached_property
    def encoder(self) -> Encoder:
        return load_encoder(self._encoder_source)

    @cached_property
    def scope(self) -> ModelScope:
        return ModelScope.from_metadata(read_model_metadata(self._model_directory))

    def classify_sentences(
        self, document: Document, indices: Sequence[int], country: str | None
    ) -> dict[int, SentenceClassification]:
        if not indices:
            return {}
        # Classification needs the default encoder, and a local directory may be its only copy.
        is_copy = (
            self._encoder_source
            and self._encoder_source not in ENCODERS_BY_NAME
            and self.encoder.identity is MINILM
        )
        self.loaded_model = load_model(self._model_directory, self._encoder_source if is_copy else None)
        return classify_sentences(document, indices, self.loaded_model, country)


@dataclass(frozen=True, slots=True)
class FindingSummary:
    """The combined findings and maximum scores of a set of sentences."""

    findings: dict[str, Finding]
    """The most severe finding of each category, most severe first."""
    scores: dict[tuple[str, int], float]

    @classmethod
    def from_sentences(cls, text: ComparedText, indices: Iterable[int]) -> FindingSummary:
        classifications = [text.classifications[index] for index in indices if index in text.classifications]
        findings: dict[str, Finding] = {}
        for finding in sorted(
            (finding for classification in classifications for finding in classification.findings),
            key=get_severity_key,
        ):
            findings.setdefault(finding.category, finding)
        scores: dict[tuple[str, int], float] = {}
        for classification in classifications:
            for key, score in classification.scores.items():
                scores[key] = max(score, scores.get(key, 0))
        return cls(findings, scores)

    @property
    def unfair(self) -> tuple[Finding, ...]:
        return tuple(finding for finding in self.findings.values() if finding.level >= 2)

    def get_level(self, category: str) -> int:
        return self.findings[category].level if category in self.findings else 0

    def find_worse_than(self, other: FindingSummary, margin: float = _DEFAULT_MARGIN) -> tuple[Finding, ...]:
        """Return the unfair findings that `other` lacks or has at a lower level, by at least `margin`."""

        def exceeds_margin(category: str, level: int) -> bool:
            score, other_score = self.scores[category, level], other.scores.get((category, level))
            return other_score is None or score - other_score >= margin

        return tuple(
            finding
            for finding in self.unfair
            if (other_level := other.get_level(finding.category)) < finding.level
            and exceeds_margin(finding.category, 3 if other_level == 2 else 2)
        )
