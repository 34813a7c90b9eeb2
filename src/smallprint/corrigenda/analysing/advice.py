"""The commonest errors that a check before publication would catch."""

from collections import defaultdict
from collections.abc import Sequence

from smallprint.corrigenda.analysing.results import Advice, AnalysisEntry
from smallprint.corrigenda.classifying.classes import LOCATION_CLASSES
from smallprint.i18n import N_, _, get_active_language

REPEATED = "repeated"
_MIN_REPEAT_COUNT = 3
_ADVICE_BY_ERROR = {
    REPEATED: N_(
        "The same words had to be replaced in three or more places. Settle each term before translation, "
        "and when one changes, search the whole act for it."
    ),
    "internal-reference": N_(
        "Follow every cross-reference after the last renumbering. Insert references as links, so that they "
        "move with their target."
    ),
    "external-reference": N_(
        "Check each cited act and article against its published text, above all for acts adopted together, "
        "whose numbers settle last."
    ),
    "wording": N_(
        "Compare the final text with the adopted one, and each language version with the original, for "
        "wrong, missing and surplus words."
    ),
    "obligation": N_("Check each “shall”, “may” and “not” against the adopted text, in every language."),
    "numbering": N_("Number provisions automatically, and look for gaps and doubles after each change."),
    "provision": N_("Count the sentences, points and rows of each provision in every language version."),
    "whole-act": N_("Before publishing, confirm that this is the adopted version, and not yet published."),
    "act-date": N_("Fill in the dates of adoption and signature from one record, wherever they appear."),
    "effective-date": N_(
        "Have a second person work out each date that replaces a placeholder, and check whether the day "
        "itself is included."
    ),
    "period": N_("List the time limits with their units, and compare the list across language versions."),
    "name": N_("Copy the names of people and bodies from an official list, and check who is to act."),
    "place": N_("Take countries, languages and their codes from the official lists."),
    "number": N_("Compare amounts, units and codes with their source, digit by digit. Do not retype them."),
    "formula": N_("Have each formula's author read the typeset proof, and work one example through it."),
    "grammar": N_("Run a spelling and grammar check after the last edit, and reread each edited sentence."),
    "punctuation": N_("Proofread commas, list endings and indentation, which decide what a phrase governs."),
    "image": N_("Compare each figure in the proof with its original, in every language version."),
    "publication": N_("Generate Official Journal references from the act's identifier. Do not type them."),
}


def build_advice(entries: Sequence[AnalysisEntry]) -> tuple[Advice, ...]:
    indices_by_error: dict[str, list[int]] = defaultdict(
        list, {REPEATED: _find_repeated_replacements(entries)}
    )
    for index, entry in enumerate(entries):
        for name in entry.correction.classes:
            indices_by_error[name].append(index)
    items = (
        Advice(
            error=error,
            text=_(text),
            corrections=len(indices_by_error[error]),
            corrigenda=len({entries[index].corrigendum.source for index in indices_by_error[error]}),
            example=min(indices_by_error[error], key=lambda index: _rank_example(entries[index])),
        )
        for error, text in _ADVICE_BY_ERROR.items()
        if indices_by_error[error]
    )
    return tuple(sorted(items, key=lambda item: -item.corrections))


def _find_repeated_replacements(entries: Sequence[AnalysisEntry]) -> list[int]:
    indices_by_replacement: dict[tuple[str, str, str], set[int]] = defaultdict(set)
    for index, entry in enumerate(entries):
        for change in entry.correction.changes if "wording" in entry.correction.classes else ():
            if min(sum(map(str.isalpha, change.old)), sum(map(str.isalpha, change.new))) > 4:
                indices_by_replacement[
                    entry.corrigendum.source, change.old.casefold(), change.new.casefold()
                ].add(index)
    return sorted(
        {
            index
            for indices in indices_by_replacement.values()
            if len(indices) >= _MIN_REPEAT_COUNT
            for index in indices
        }
    )


def _rank_example(entry: AnalysisEntry) -> tuple[int, ...]:
    """Return a sort key that prefers a pair with one error, about a line long, in the report language."""
    correction = entry.correction
    is_foreign = entry.corrigendum.language != get_active_language()
    error_counts = len(set(correction.classes) - LOCATION_CLASSES), len(correction.changes)
    return entry.similarity is None, *error_counts, is_foreign, abs(entry.quoted_words - 40)
