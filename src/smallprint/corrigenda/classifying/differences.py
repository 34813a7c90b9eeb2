"""Classify the error by diffing old and new text, first by unit (sentence, point or row) and then by word."""

import re
import unicodedata
from collections import Counter
from collections.abc import Callable
from itertools import pairwise
from operator import attrgetter

from rapidfuzz.distance import OSA, Indel

from smallprint.corrigenda.classifying.roles import (
    GRAMMAR,
    PROVISION_LABEL,
    PUNCTUATION,
    WORDING,
    TaggedWord,
    tag_words,
)
from smallprint.corrigenda.results import Correction
from smallprint.lang.signatures import load_base_forms, load_signature_patterns
from smallprint.text.diff import diff_words

type Edits = list[tuple[list[TaggedWord], list[TaggedWord]]]

_MODALITY_ROLES = {"obligation", "negation"}
_MAX_VARIANT_TOKENS = 50  # Changed words. More than this is not a spelling correction.
_UNIT_BOUNDARY = re.compile(
    rf"""(?: (?<=[^\d\s]{{2}}\.) | (?<=[;:]) | (?<=\d{{3}}\.) | (?<=\)\.)
      | (?<=[a-z]\s\d\.) | (?<=[a-z]\s\d\d\.) )
    \s (?![^\W\d]+\s\d{{4}})  # "am 3. Mai 2020"
    (?= [A-ZÀ-Þ][a-zß-ÿ'’\s] | (?-x:{PROVISION_LABEL})\s | [—–]\s )""",
    re.VERBOSE,
)
_ELLIPSIS = re.compile(r"[\[(]?(?:…|\. ?\. ?\.)[\])]?")
_COMPLETE_UNIT = re.compile(rf"(?:{PROVISION_LABEL}|[—–]) \S.*|[A-ZÀ-Þ]\S* .*[.;:]")
_TRAILING_FIGURE = re.compile(r"(?<![\d,.])\d+(?:[.,]\d+)? ?%?$")
_TRAILING_FIGURE_PAIR = re.compile(r"(?:^| )\d[\d.,]{0,12}(?: ?%)? (?!\d{3}\b)\d[\d.,]{0,12}(?<=\d)(?: ?%)?$")
_MAX_COMPARED_UNITS = 60  # Comparing the differing units takes quadratic time.


def classify_difference(correction: Correction, language: str) -> set[str]:
    old_units, new_units, has_unit_change = _diff_units(correction)
    old, new = (
        [token for unit in units for token in tag_words(unit, language)] for units in (old_units, new_units)
    )
    classes = _classify_tokens(_drop_repeated_words(old), _drop_repeated_words(new), language)
    if has_unit_change:
        return classes - {"numbering", GRAMMAR, PUNCTUATION} | {"provision"}
    return classes - {GRAMMAR, PUNCTUATION} or {
        GRAMMAR if _join_alphanumerics(old) != _join_alphanumerics(new) else PUNCTUATION
    }


def _classify_tokens(old: list[TaggedWord], new: list[TaggedWord], language: str) -> set[str]:
    edits = [
        (
            old[edit.old_index : edit.old_index + len(edit.old)],
            new[edit.new_index : edit.new_index + len(edit.new)],
        )
        for edit in diff_words(old, new)
    ]
    removed, added = ([token for edit in edits for token in edit[side]] for side in (0, 1))
    if _join_alphanumerics(old) == _join_alphanumerics(
        new
    ):  # Only a decimal point or a sign in a formula can matter.
        return _collect_roles(removed, added) & {"number", "formula"}
    moved = Counter(token.key for token in removed) & Counter(token.key for token in added)
    deleted, inserted = (_subtract_counts(side, moved, attrgetter("key")) for side in (removed, added))
    deleted, inserted = _drop_variants(deleted, inserted, language)
    roles = _collect_roles(deleted, inserted)
    if _swaps_and_with_or(deleted, inserted, language):
        roles.add(WORDING)
    if roles <= {GRAMMAR, PUNCTUATION}:
        roles |= _find_reordered_roles(edits, moved, GRAMMAR in roles)
    if roles & _MODALITY_ROLES:
        roles = roles - _MODALITY_ROLES | {"obligation" if _changes_modality(edits) else WORDING}
    if "introducer" in roles:  # "Pursuant to" is added or removed with its reference.
        has_reference = any(role.endswith("reference") for role in roles)
        roles = roles - {"introducer"} | (set() if has_reference else {WORDING})
    if any(token.role == "external-reference" and token.key.isdigit() for token in deleted):  # Another act.
        roles.discard("act-date")
    return {"effective-date" if role == "bound" else role for role in roles}


def _drop_repeated_words(side: list[TaggedWord]) -> list[TaggedWord]:
    return side[:1] + [b for a, b in pairwise(side) if a.key != b.key or b.role != WORDING]


def _collect_roles(*sides: list[TaggedWord]) -> set[str]:
    return {token.role for side in sides for token in side}


def _find_reordered_roles(edits: Edits, moved: Counter[str], is_rephrased: bool) -> set[str]:
    """Return the roles affected by reordering. A moved word keeps its meaning; swapped words and figures do
    not.
    """
    roles: set[str] = set()
    for edit in edits:
        before, after = (_collect_roles([token for token in side if token.key in moved]) for side in edit)
        roles |= before & after if is_rephrased else before - ({WORDING, *_MODALITY_ROLES} - after)
    return roles


def _changes_modality(edits: Edits) -> bool:
    """Whether a modal or negation changed, other than as part of a whole added or removed clause."""
    return any(
        ("obligation" in _collect_roles(old) & _collect_roles(new))
        or any(
            _collect_roles(side) & _MODALITY_ROLES and sum(token.role == WORDING for token in side) < 2
            for side in (old, new)
        )
        for old, new in edits
    )


def _drop_variants(
    deleted: list[TaggedWord], inserted: list[TaggedWord], language: str
) -> tuple[list[TaggedWord], list[TaggedWord]]:
    """Remove the pairs of tokens that are inflections or spellings of one word."""
    if len(deleted) + len(inserted) > _MAX_VARIANT_TOKENS:
        return deleted, inserted
    remaining, inserted = [], list(inserted)
    for token in deleted:
        variant = next((other for other in inserted if _is_variant_pair(token, other, language)), None)
        if variant:
            inserted.remove(variant)
        else:
            remaining.append(token)
    return remaining, inserted


def _is_variant_pair(a: TaggedWord, b: TaggedWord, language: str) -> bool:
    if not (a.key.isalpha() and b.key.isalpha()) or {a.role, b.role} & {"name", "place", "formula"}:
        return False
    if load_base_forms(language).get(a.key, a.key) == load_base_forms(language).get(b.key):
        return True
    x, y = _strip_accents(a.key), _strip_accents(b.key)
    if min(len(x), len(y)) < 4 and WORDING not in (a.role, b.role):
        return False
    # A difference in the last letter may be another word: "employer", "employee".
    is_misspelling = WORDING in (a.role, b.role) and len(x) > 3 and x[-1] == y[-1] and OSA.distance(x, y) <= 1
    return is_misspelling or bool(_generate_stems(a.key, language) & _generate_stems(b.key, language))


def _generate_stems(word: str, language: str) -> set[str]:
    stem_lengths = range(max(3, len(word) - 6), len(word))
    return {
        _strip_accents(word),
        *(
            _strip_accents(word[:length])
            for length in stem_lengths
            if re.fullmatch(load_signature_patterns(language).inflections, word[length:])
        ),
    }


def _swaps_and_with_or(deleted: list[TaggedWord], inserted: list[TaggedWord], language: str) -> bool:
    patterns = load_signature_patterns(language)
    has_and, has_or = (
        [any(re.fullmatch(word, token.key) for token in side) for side in (deleted, inserted)]
        for word in (patterns.conjunction, patterns.disjunction)
    )
    return (has_and[0] and has_or[1]) or (has_or[0] and has_and[1])


def _join_alphanumerics(side: list[TaggedWord]) -> str:
    return "".join(filter(str.isalnum, "".join(token.key for token in side)))


def _strip_accents(word: str) -> str:
    return "".join(
        character for character in unicodedata.normalize("NFD", word) if not unicodedata.combining(character)
    )


def _diff_units(correction: Correction) -> tuple[list[str], list[str], bool]:
    """Return the reworded old and new units, and whether any whole unit was added, removed or moved."""
    by_row = is_table(correction)
    old, new = (_split_units(text, by_row) for text in _drop_elided_text(correction))
    shared = Counter(old) & Counter(new)
    is_reordered = old != new and shared.total() == len(old) == len(new)
    old, new = _subtract_counts(old, shared), _subtract_counts(new, shared)
    if max(len(old), len(new)) > _MAX_COMPARED_UNITS:
        return old, new, len(old) != len(new)
    kept_old, kept_new = _drop_surplus_units(old, new, by_row), _drop_surplus_units(new, old, by_row)
    return kept_old, kept_new, is_reordered or (kept_old, kept_new) != (old, new)


def is_table(correction: Correction) -> bool:
    """Whether the quotation is a table: a line ends in two figures, or most of several lines end in one."""
    lines = max((correction.old or "").splitlines(), (correction.new or "").splitlines(), key=len)
    line_ends = [line[-40:] for line in lines if "=" not in line]
    return any(map(_TRAILING_FIGURE_PAIR.search, line_ends)) or sum(
        bool(_TRAILING_FIGURE.search(end)) for end in line_ends
    ) > max(len(lines) / 2, 1)


def _split_units(text: str, by_row: bool) -> list[str]:
    units = text.splitlines() if by_row else _UNIT_BOUNDARY.split(" ".join(text.split()))
    return [" ".join(unit.split()) for unit in units if unit.strip()]


def _drop_elided_text(correction: Correction) -> tuple[str, str]:
    """Return the old and new text without what one side quotes and the other replaces with an ellipsis."""
    old, new = correction.old or "", correction.new or ""
    for change in reversed(correction.changes[:_MAX_COMPARED_UNITS]):
        changed_text = f"{change.old} {change.new}"
        is_blank_filled_in = len(changed_text.split()) < 6 and any(map(str.isdigit, changed_text))
        if (_ELLIPSIS.fullmatch(change.old) or _ELLIPSIS.fullmatch(change.new)) and not is_blank_filled_in:
            old = old[: change.old_span[0]] + old[change.old_span[1] :]
            new = new[: change.new_span[0]] + new[change.new_span[1] :]
    return _ELLIPSIS.sub(" ", old), _ELLIPSIS.sub(" ", new)


def _subtract_counts[Item](
    items: list[Item], counts: Counter[str], key: Callable[[Item], str] = str
) -> list[Item]:
    """Return `items` without as many occurrences of each key as `counts` gives."""
    remaining_counts, kept = counts.copy(), []
    for item in items:
        remaining_counts[key(item)] -= 1
        if remaining_counts[key(item)] < 0:
            kept.append(item)
    return kept


def _drop_surplus_units(units: list[str], other_units: list[str], by_row: bool) -> list[str]:
    """Drop the surplus `units`: those whose removal cuts the distance to `other_units` by most of their
    length.
    """
    if len(units) <= len(other_units):
        return units
    target = _split_words(*other_units)
    kept = list(units)
    for unit in sorted(units if by_row else filter(_COMPLETE_UNIT.fullmatch, units), key=len, reverse=True):
        rest = _subtract_counts(kept, Counter([unit]))
        gain = Indel.distance(_split_words(*kept), target) - Indel.distance(_split_words(*rest), target)
        if len(kept) > len(other_units) and gain >= 0.7 * len(_split_words(unit)):
            kept = rest
    return kept


def _split_words(*units: str) -> list[str]:
    """Return the words of `units` without their labels, which shift when a unit is added or removed."""
    return [
        word.casefold()
        for unit in units
        for word in re.findall(r"\w+", re.sub(f"^{PROVISION_LABEL} ", "", unit))
    ]
