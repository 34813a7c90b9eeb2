"""Manual corrections to the findings of a review."""

from collections import defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import replace

from pydantic import BaseModel, ConfigDict, Field

from smallprint.errors import SmallprintError
from smallprint.i18n import ngettext
from smallprint.pipeline.results import Finding, Review, ReviewedSentence, get_severity_key
from smallprint.taxonomy.provisions import find_provision_ids
from smallprint.taxonomy.reasons import Reason


class Correction(BaseModel):
    """Sets a sentence's level in a category, whatever the model found. Level 0 rejects the finding."""

    model_config = ConfigDict(extra="forbid")

    sentence: int = Field(ge=0)
    category: str
    level: int = Field(ge=0, le=3)


def apply_corrections(review: Review, corrections: Iterable[Correction]) -> Review:
    """Return `review` with `corrections` applied, and their count at the start of its notice."""
    categories = dict.fromkeys(
        [*review.categories, *(f.category for s in review.sentences for f in s.all_findings)]
    )
    levels: dict[int, dict[str, int]] = defaultdict(dict)
    for correction in corrections:
        if correction.sentence >= len(review.sentences):
            raise SmallprintError(f"There is no sentence {correction.sentence} to correct.")
        if correction.category not in categories:
            raise SmallprintError(f"Unknown category {correction.category!r}: use {', '.join(categories)}.")
        levels[correction.sentence][correction.category] = correction.level
    if not levels:
        return review
    sentences = list(review.sentences)
    for index, sentence_levels in levels.items():
        sentences[index] = _set_levels(sentences[index], sentence_levels, review.country)
    count = sum(map(len, levels.values()))
    note = ngettext("A person made {count} correction.", "A person made {count} corrections.", count)
    return replace(review, sentences=tuple(sentences), notice=f"{note} {review.notice}")


def _set_levels(
    sentence: ReviewedSentence, levels: Mapping[str, int], country: str | None
) -> ReviewedSentence:
    findings = {finding.category: finding for finding in sentence.all_findings}
    for category, level in levels.items():
        finding = findings.get(category)
        if finding and finding.level == level:
            continue
        reason = Reason("correction.level" if finding else "correction.added")
        # The model's reasons and score only concern whether the sentence is unfair at all.
        if finding and min(level, finding.level) >= 2:
            findings[category] = replace(finding, level=level, reasons=(*finding.reasons, reason))
        else:
            provision_ids = find_provision_ids(category, country=country)
            findings[category] = Finding(
                category=category, level=level, score=1.0, reasons=(reason,), provision_ids=provision_ids
            )
    retained = sorted((f for f in findings.values() if f.level), key=get_severity_key)
    business_categories = {finding.category for finding in sentence.business_only}
    business_only = tuple(f for f in retained if f.level >= 2 and f.category in business_categories)
    unfair = tuple(f for f in retained if f not in business_only)
    return replace(sentence, unfair=unfair, business_only=business_only)
