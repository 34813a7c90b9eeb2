"""Detection of changes that alter an act's meaning. A corrigendum may only correct errors."""

import re
from collections.abc import Iterator

from rapidfuzz import fuzz

from smallprint.corrigenda.acts.labels import parse_worded_label, split_marker
from smallprint.corrigenda.drafting.results import Concern
from smallprint.i18n import _
from smallprint.lang.modality import load_modality_words
from smallprint.lang.semantics import load_citation_words
from smallprint.text.diff import diff_words, tokenize_words
from smallprint.text.negation import find_negations
from smallprint.text.quantities import Quantity, find_conflicts, find_quantities, find_unmatched

_RESPELLING_THRESHOLD = 75
_MIN_REWORDED_WORDS = 4
# The number of an act, or its place in the Journal.
_REFERENCE = re.compile(
    r"(?:\bN[or]\.? )?\b\d{1,4}/\d{1,4}\b(?!/\d)|\b(?:OJ|JO|ABl\.|GU|DO|Dz\.U\.) [^()]{1,40}\d"
)
_CITATION_PREFIX = re.compile(r"(\w+) (?:\(?\d+\w?\)?(?:\(\w+\))*(?:,| and| or| to| et| ou| à) )*\(?$")


def find_concerns(old: str, new: str, language: str) -> tuple[Concern, ...]:
    """Return the concerns about a change. `old` and `new` are whole lines, so units and negations are
    included.
    """
    if not old.strip():
        return (Concern("provision", _("A provision is added.")),)
    if not new.strip():
        return (Concern("provision", _("A provision is removed.")),)
    old, new = ("\n".join(map(_strip_references, text.split("\n"))) for text in (old, new))
    return tuple(_iter_meaning_concerns(old, new, language)) or tuple(_iter_rewording_concerns(old, new))


def _iter_meaning_concerns(old: str, new: str, language: str) -> Iterator[Concern]:
    before, after = _find_substantive_quantities(old, language), _find_substantive_quantities(new, language)
    removed, added = find_conflicts(find_unmatched(before, after), find_unmatched(after, before))
    if not (removed or added) and len(before) == len(after):  # The same quantities, reordered.
        moved = [(a, b) for a, b in zip(before, after, strict=True) if find_unmatched([a], [b])]
        removed, added = [a for a, _b in moved], [b for _a, b in moved]
    if removed or added:
        old_parts = [old[quantity.start : quantity.end] for quantity in removed]
        new_parts = [new[quantity.start : quantity.end] for quantity in added]
        yield Concern(
            "figure",
            _(
                "A figure or date changes from {old} to {new}.",
                old=_format_quotes(old_parts),
                new=_format_quotes(new_parts),
            ),
        )
    if negation_delta := len(find_negations(new, language)) - len(find_negations(old, language)):
        yield Concern(
            "negation", _("A negation was added.") if negation_delta > 0 else _("A negation was removed.")
        )
    edits = diff_words(tokenize_words(old), tokenize_words(new))
    for ground, modality_words in load_modality_words(language).items():
        old_words, new_words = (
            sorted(
                modality_words[word.key]
                for edit in edits
                for word in getattr(edit, side)
                if word.key in modality_words
            )
            for side in ("old", "new")
        )
        if old_words == new_words:
            continue
        modality_edits = [
            edit for edit in edits if any(word.key in modality_words for word in edit.old + edit.new)
        ]
        old_parts = [old[edit.old[0].start : edit.old[-1].end] for edit in modality_edits if edit.old]
        new_parts = [new[edit.new[0].start : edit.new[-1].end] for edit in modality_edits if edit.new]
        if ground == "obligation":
            summary = _(
                "A duty or power changes from {old} to {new}.",
                old=_format_quotes(old_parts),
                new=_format_quotes(new_parts),
            )
            yield Concern("obligation", summary)
        else:
            yield Concern(
                "scope",
                _(
                    "A condition or limit changes from {old} to {new}.",
                    old=_format_quotes(old_parts),
                    new=_format_quotes(new_parts),
                ),
            )


def _iter_rewording_concerns(old: str, new: str) -> Iterator[Concern]:
    changed_count = 0
    for edit in diff_words(tokenize_words(old), tokenize_words(new)):
        old_parts, new_parts = (
            [word.key for word in side if word.key.isalpha()] for side in (edit.old, edit.new)
        )
        if fuzz.ratio("".join(old_parts), "".join(new_parts)) < _RESPELLING_THRESHOLD:
            changed_count += max(len(old_parts), len(new_parts))
    if changed_count >= _MIN_REWORDED_WORDS:
        yield Concern("rewording", _("{count} words are added, removed or replaced.", count=changed_count))


def _find_substantive_quantities(text: str, language: str) -> list[Quantity]:
    """Return the quantities in `text`, except provision and footnote numbers, which a corrigendum may
    correct.
    """

    def is_reference(quantity: Quantity) -> bool:
        before = text[max(quantity.start - 60, 0) : quantity.start]
        cited = _CITATION_PREFIX.search(before)
        return before.endswith("(") or bool(cited and cited[1].casefold() in load_citation_words(language))

    return [
        quantity
        for quantity in find_quantities(text, language)
        if quantity.unit or not is_reference(quantity)
    ]


def _strip_references(line: str) -> str:
    worded_label = parse_worded_label(line)
    return "" if worded_label and not worded_label[2] else _REFERENCE.sub("…", split_marker(line)[1])


def _format_quotes(quotes: list[str]) -> str:
    return ", ".join(_("“{text}”", text=quote) for quote in dict.fromkeys(quotes)) or _("nothing")
