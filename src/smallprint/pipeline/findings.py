"""A model's probabilities -> findings."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass

from smallprint.document import Document
from smallprint.lang.countries import find_chosen_country, names_only_country
from smallprint.lang.countries_forum import follows_domicile, imposes_court, mentions_residence
from smallprint.models.model import Model
from smallprint.models.outputs import Probabilities
from smallprint.models.scope import ModelScope
from smallprint.pipeline.results import Finding, get_severity_key
from smallprint.pipeline.thresholds import apply_provisions
from smallprint.segmentation.builder import build_passages
from smallprint.taxonomy.categories import CATEGORIES, get_rule
from smallprint.taxonomy.provisions import find_citations
from smallprint.taxonomy.reasons import Reason

_DEFAULT_THRESHOLD = 0.5
_HEADING_THRESHOLD = 0.8
_FAIR_SOFTENING_THRESHOLD = 0.8
_REASON_THRESHOLD = 0.6
_MAX_REASON_COUNT = 2
_MAX_SOFTENER_DISTANCE = 6  # Sentences.
_MAX_SOFTENER_COUNT = 2
_TITLE_LENGTH = 300  # Characters at the start of a document that are searched for its subject.


@dataclass(frozen=True, slots=True)
class SentenceClassification:
    findings: tuple[Finding, ...]
    """As in a review, but without `softened_by`, which needs the neighbouring sentences."""
    scores: Mapping[tuple[str, int], float]
    """By category and level, flagged or not: the probability of unfair (2) and, if so, clearly unfair (3)."""


def classify_sentences(
    document: Document, indices: Sequence[int], model: Model, country: str | None
) -> dict[int, SentenceClassification]:
    """Classify the sentences at `indices`, without encoding the rest of `document`."""
    passages = build_passages(document)
    rows = model.predict_probabilities(
        model.score_passages([passages[index] for index in indices]), document.language
    )
    classifications = {}
    for index, row in zip(indices, rows, strict=True):
        findings = decide_sentence_findings(document, index, passages[index], row, model, country)
        unfair_scores = {finding.category: finding.score for finding in findings if finding.level >= 2}
        scores = {}
        for category in model.levels:
            is_domestic = _is_domestic(category, passages[index], country)
            scores[category, 2] = unfair_scores.get(category, 0.0 if is_domestic else row[category])
            scores[category, 3] = 0.0 if is_domestic else row[f"{category}.clearly"]
        for finding in findings:
            if finding.effect == "void" or any(c.violates_threshold for c in finding.citations):
                scores[finding.category, 3] = 1.0
        classifications[index] = SentenceClassification(findings, scores)
    return classifications


def decide_sentence_findings(
    document: Document, index: int, passage: str, row: Probabilities, model: Model, country: str | None
) -> tuple[Finding, ...]:
    return decide_findings(
        row,
        passage,
        model.scope,
        model.threshold,
        language=document.language,
        is_heading=document.sentences[index].is_heading,
        country=country,
        title=document.text[:_TITLE_LENGTH],
    )


def decide_findings(
    row: Probabilities,
    passage: str,
    scope: ModelScope,
    threshold: float,
    *,
    language: str,
    is_heading: bool,
    country: str | None = None,
    title: str = "",
) -> tuple[Finding, ...]:
    """Return the findings of `passage`, worst first.

    Level 1 is checked by `_verify_fair_level`, unless it was trained on the user's corpus. Between
    levels 2 and 3, `apply_provisions` overrides the model.
    """
    findings = []
    for category, (predicted_level, score) in _predict_levels(row, scope, threshold, is_heading).items():
        level, reasons = predicted_level, _select_reasons(category, predicted_level, row)
        is_custom_level = not scope.has_base_model or (
            language in scope.languages and 1 in scope.custom_levels.get(category, ())
        )
        if level <= 1 and not is_custom_level:
            level = _verify_fair_level(category, passage, row, is_probable=level == 1)
            if level == 2:
                score, reasons = row[f"{category}.any"], _select_reasons(category, level, row)
        is_law = get_rule(category) == "law_choice"
        if country and (is_law or level >= 2) and _is_domestic(category, passage, country):
            level, reasons = 1 if is_law else 2, (Reason(f"{category}:domestic", {"country": country}),)
        elif is_law and predicted_level == 1 and (named_country := find_chosen_country(passage)):
            level = 2 if country else level
            reasons = (Reason(f"{category}:named_country", {"country": named_country}),)
        if level >= 2:
            reason_keys = _list_probable_reason_keys(category, row)
            level, citations = apply_provisions(
                category, level, reason_keys, passage, language=language, country=country, title=title
            )
        else:
            citations = find_citations(category, level=1)
        if level:
            findings.append(
                Finding(
                    category=category,
                    level=level,
                    score=round(score, 3),
                    reasons=reasons,
                    provision_ids=tuple(citation.provision_id for citation in citations),
                    citations=citations,
                )
            )
    return tuple(sorted(findings, key=get_severity_key))


def _predict_levels(
    row: Probabilities, scope: ModelScope, threshold: float, is_heading: bool
) -> dict[str, tuple[int, float]]:
    """Return the level and score by category. Level 0 is a choice of courts with no probable level.

    A heading is classified with a higher threshold, because a clause can be mistaken for one.
    """
    predictions = {}
    undecided = []
    for category, levels in scope.levels.items():
        unfair, tagged = row[category], row[f"{category}.any"]
        if unfair >= (_HEADING_THRESHOLD if is_heading else threshold) and max(levels) >= 2:
            predictions[category] = _predict_unfair_level(category, levels, row), unfair
        elif is_heading or tagged < _DEFAULT_THRESHOLD:
            continue
        elif 1 in levels and tagged - unfair >= _DEFAULT_THRESHOLD:
            predictions[category] = 1, tagged - unfair
        elif scope.has_base_model and get_rule(category) == "court_choice":
            undecided.append(category)
    return predictions | dict.fromkeys(undecided, (0, 0.0))


def _predict_unfair_level(category: str, levels: Collection[int], row: Probabilities) -> int:
    return 3 if 2 not in levels or (3 in levels and row[f"{category}.clearly"] >= _DEFAULT_THRESHOLD) else 2


def _select_reasons(category_id: str, level: int, row: Probabilities) -> tuple[Reason, ...]:
    """Return the most probable specific reasons, or the general one if none reaches the threshold."""
    category = CATEGORIES.get(category_id)
    if category is None or (level <= 1 and "fair" not in category.reasons):
        return (Reason("corpus.tag", {"tag": category_id}),)
    if level <= 1:
        return (Reason(f"{category_id}:fair"),)
    keys = _list_probable_reason_keys(category_id, row)[:_MAX_REASON_COUNT] or ["general"]
    return tuple(Reason(f"{category_id}:{key}") for key in keys)


def _list_probable_reason_keys(category: str, row: Probabilities) -> list[str]:
    """Return the keys of the specific reasons that reach the threshold, most probable first."""
    keys = CATEGORIES[category].specific_reasons if category in CATEGORIES else ()
    probable = [key for key in keys if row.get(f"{category}:{key}", 0) >= _REASON_THRESHOLD]
    return sorted(probable, key=lambda key: -row[f"{category}:{key}"])


def _verify_fair_level(category: str, passage: str, row: Probabilities, *, is_probable: bool) -> int:
    """Return the level of a `passage` that the model does not find unfair, or 0 for no finding.

    On real contracts the model's level 1 also includes exclusions of liability, indemnities and binding
    arbitration, so it needs independent evidence. The experts assumed a consumer in the country that a text
    names; the user may live elsewhere, and a court can be unfair within one country (case C-240/98).
    """
    match get_rule(category):
        case "softening":
            return int(row.get("softens", 0) >= _FAIR_SOFTENING_THRESHOLD)
        case "court_choice" | "law_choice" if follows_domicile(passage):
            return int(is_probable)
        case "law_choice" if find_chosen_country(passage) and not mentions_residence(passage):
            return 2
        case "court_choice" if imposes_court(passage):
            return 2
    return 0


def _is_domestic(category: str, passage: str, country: str | None) -> bool:
    """Return whether `passage` chooses the law or the courts of `country` alone."""
    is_choice = get_rule(category) in ("court_choice", "law_choice")
    return is_choice and country is not None and names_only_country(passage, country)


def find_softeners(
    finding: Finding, index: int, document: Document, rows: Sequence[Probabilities]
) -> tuple[int, ...]:
    """Return the sentences nearest to `index`, under its heading, that preserve rights on its subject."""

    def get_heading(sentence_index: int) -> str | None:
        return document.clauses[document.sentences[sentence_index].clause].heading

    def is_softener(candidate: int) -> bool:
        row = rows[candidate]
        if row.get("softens", 0) < _DEFAULT_THRESHOLD or document.sentences[candidate].is_heading:
            return False
        subjects = {
            category.softening_subject
            for category in CATEGORIES.values()
            if category.softening_subject and row.get(f"{category.id}.any", 0) >= _DEFAULT_THRESHOLD
        }
        is_on_subject = not subjects or CATEGORIES[finding.category].softening_subject in subjects
        return is_on_subject and get_heading(candidate) == get_heading(index)

    if finding.level == 1 or finding.category not in CATEGORIES:
        return ()
    window = range(max(index - _MAX_SOFTENER_DISTANCE, 0), min(index + _MAX_SOFTENER_DISTANCE + 1, len(rows)))
    softeners = [candidate for candidate in window if candidate != index and is_softener(candidate)]
    softeners.sort(key=lambda softener: abs(softener - index))
    return tuple(sorted(softeners[:_MAX_SOFTENER_COUNT]))
