"""The entry point of a comparison: mode detection, verdict, and assembly of the result."""

from collections.abc import Sequence

from smallprint.comparing.changes import compare_dates
from smallprint.comparing.defects import find_defects, may_be_truncated
from smallprint.comparing.discrepancies import compare_languages
from smallprint.comparing.models import ComparisonModels
from smallprint.comparing.relatedness import are_related
from smallprint.comparing.results import (
    ComparedLink,
    Comparison,
    Defect,
    Difference,
    DifferenceKind,
    Mode,
    Verdict,
    Version,
)
from smallprint.comparing.texts import ComparedText, find_leading_amounts
from smallprint.document import Document, get_field_values
from smallprint.errors import SmallprintError
from smallprint.i18n import N_, _, get_machine_translation_note
from smallprint.lang import UNDETERMINED, get_language_name
from smallprint.lang.semantics import load_negation_patterns
from smallprint.models.scope import ModelScope
from smallprint.pipeline.caveats import build_notice, build_warnings, get_coverage
from smallprint.pipeline.results import ReviewedSentence, get_severity_key

MAX_SENTENCES = 50_000
MAX_WORDS = 10_000
"""Per sentence."""

# From this fraction of shared vocabulary, differing detected languages are ignored.
_SAME_LANGUAGE_OVERLAP = 0.6
_CLOSE_TRANSLATION_THRESHOLD = 0.85
_KINDS_BY_RANK: tuple[tuple[DifferenceKind, ...], ...] = (
    ("appeared", "worsened", "one_sided"),
    ("safeguard_went",),
    ("reworded",),
    ("went", "eased"),
    ("negation",),
    ("number",),
    ("context",),
    ("missing", "extra"),
    ("dropped_part",),
    ("unlike",),
    ("split", "merged"),
)
_RANK_BY_KIND = {kind: rank for rank, kinds in enumerate(_KINDS_BY_RANK) for kind in kinds}
_NOTICES: dict[Mode, str] = {
    "dates": N_(
        "Only what changed was judged, so unfair clauses that both versions share are not shown. "
        "Changes to prices, periods or the use of your data are shown, but not judged."
    ),
    "languages": N_(
        "Figures, negation, length and unfair findings were compared. "
        "A wrong word can pass unnoticed, and unfair clauses that both versions share are not listed."
    ),
}


def compare_documents(
    first: Document,
    second: Document,
    models: ComparisonModels,
    *,
    mode: Mode | None = None,
    country: str | None = None,
    translation: Sequence[str] | None = None,
) -> Comparison:
    """Compare `first` with `second`. `translation` has one entry per sentence of `second`."""
    amounts_a, amounts_b = find_leading_amounts(first, second)
    a = _validate_size(ComparedText(first, leading_amounts=amounts_a))
    b = _validate_size(ComparedText(second, translation, amounts_b))
    mode = mode or _detect_mode(a, b)
    if mode not in _NOTICES:
        raise SmallprintError(f"Unknown mode {mode!r}: use dates or languages.")
    if translation and mode == "dates":
        raise SmallprintError("A translation is for comparing two languages, not two dates.")
    links, differences = (compare_dates if mode == "dates" else compare_languages)(a, b, models, country)
    correspondence = _compute_correspondence(a, b, links, differences)
    defects = list(find_defects(a, b, links, mode))
    verdict = _compute_verdict(mode, links, differences, correspondence, a)
    if "error_page" in defects:
        verdict, differences = "inconclusive", []
    elif not are_related(a, b, mode, correspondence, models):
        verdict, differences = "unrelated", []
        defects = [None if defect == "truncated" else defect for defect in defects]
    elif "truncated" in defects:
        # Text that the truncated copy lacks was neither removed nor added, and its last sentence may be cut.
        side, text = ("a", a) if defects[0] == "truncated" else ("b", b)
        intact = range(len(text.words) - 1)
        verdict = "inconclusive"
        differences = [
            difference
            for difference in differences
            if (indices := getattr(links[difference.links[0]], side)) and indices[-1] in intact
        ]
    elif any(defects) and verdict not in ("worse", "changed"):
        verdict = "inconclusive"
    elif verdict == "better" and may_be_truncated(a, b, links):
        verdict = "changed"
    notice = _(_NOTICES[mode])
    if models.loaded_model:
        notices = {text.language: build_notice(text.language, models.scope) for text in (first, second)}
        # Use the notice of the language that has more caveats.
        weaker_language = max(
            notices, key=lambda code: (get_coverage(code, models.scope) != "measured", len(notices[code]))
        )
        notice += " " + notices[weaker_language]
    else:
        notice = " ".join(
            [notice, _("This is a screening, not legal advice."), get_machine_translation_note()]
        ).rstrip()
    return Comparison(
        mode=mode,
        verdict=verdict,
        a=_build_version(a, country, models.scope, defects[0]),
        b=_build_version(b, country, models.scope, defects[1]),
        links=tuple(links),
        differences=tuple(sorted(differences, key=_get_sort_key)),
        correspondence=round(correspondence, 3),
        model=models.loaded_model.version if models.loaded_model else None,
        notice=notice,
    )


def _validate_size(text: ComparedText) -> ComparedText:
    source = text.document.source
    if len(text.document.sentences) > MAX_SENTENCES:
        raise SmallprintError(f"{source} has more than the limit of {MAX_SENTENCES:,} sentences.")
    if any(len(words) > MAX_WORDS for words in text.words):
        raise SmallprintError(f"{source} has a sentence of more than the limit of {MAX_WORDS:,} words.")
    return text


def _detect_mode(a: ComparedText, b: ComparedText) -> Mode:
    if b.translation:
        return "languages"
    if a.document.language == b.document.language != UNDETERMINED:
        return "dates"
    # The language of a short or bilingual text can be detected differently from one version to the next.
    vocabulary_a, vocabulary_b = (
        {word.key for words in text.words for word in words if word.key.isalpha()} for text in (a, b)
    )
    return (
        "dates"
        if len(vocabulary_a & vocabulary_b)
        >= _SAME_LANGUAGE_OVERLAP * min(len(vocabulary_a), len(vocabulary_b))
        else "languages"
    )


def _compute_correspondence(
    a: ComparedText, b: ComparedText, links: Sequence[ComparedLink], differences: Sequence[Difference]
) -> float:
    """Return the fraction of both texts, by length, that is in two-sided links other than `unlike` ones."""
    unlike = {
        link_index
        for difference in differences
        if difference.kind == "unlike"
        for link_index in difference.links
    }
    lengths = [a.get_length(link.a) + b.get_length(link.b) for link in links]
    linked_length = sum(
        lengths[link_index]
        for link_index, link in enumerate(links)
        if link.a and link.b and link_index not in unlike
    )
    return linked_length / sum(lengths) if any(lengths) else 1.0


def _compute_verdict(
    mode: Mode,
    links: Sequence[ComparedLink],
    differences: Sequence[Difference],
    correspondence: float,
    a: ComparedText,
) -> Verdict:
    if mode == "languages":
        return "close_translation" if correspondence >= _CLOSE_TRANSLATION_THRESHOLD else "drafted_apart"
    kinds = {difference.kind for difference in differences}
    if kinds & {"appeared", "worsened"}:
        return "worse"
    explained = {index for difference in differences for index in difference.links}
    unexplained = [
        link
        for index, link in enumerate(links)
        if link.status not in ("same", "moved") and index not in explained
    ]
    # Any other change may outweigh an improvement, except the removal of a removed clause's heading.
    is_only_headings = not any(link.b or any(map(a.is_prose, link.a)) for link in unexplained)
    if kinds and kinds <= {"went", "eased"} and is_only_headings:
        return "better"
    return "changed" if kinds or unexplained else "unchanged"


def _get_sort_key(difference: Difference) -> tuple[object, ...]:
    rank = _RANK_BY_KIND[difference.kind]
    if difference.kind in ("missing", "extra"):
        rank = 0 if difference.findings else rank if difference.alarm else len(_KINDS_BY_RANK) - 1
    return (
        rank,
        min(map(get_severity_key, difference.findings), default=(0, 0)),
        -len(difference.links),
        difference.links,
    )


def _build_version(
    text: ComparedText, country: str | None, scope: ModelScope, defect: Defect | None
) -> Version:
    document = text.document
    warnings = build_warnings(document, "terms", scope)
    if document.language != UNDETERMINED and load_negation_patterns(document.language) is None:
        warnings += (
            _("Negation is not checked in {language}.", language=get_language_name(document.language)),
        )
    return Version(
        source=document.source,
        language=document.language,
        coverage=get_coverage(document.language, scope),
        country=country,
        warnings=warnings,
        text=document.text,
        clauses=document.clauses,
        sentences=tuple(
            ReviewedSentence(
                **get_field_values(sentence),
                text=document.get_text(sentence),
                unfair=text.classifications[index].findings if index in text.classifications else (),
            )
            for index, sentence in enumerate(document.sentences)
        ),
        judged=frozenset(text.classifications),
        defect=defect,
    )
