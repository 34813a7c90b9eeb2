"""Quantities in a link: detecting swapped ones, and formatting them for a summary."""

import re
from collections.abc import Callable, Iterator, Sequence
from itertools import pairwise
from operator import attrgetter

from smallprint.comparing.texts import ComparedText
from smallprint.encoder.types import Floats
from smallprint.i18n import _
from smallprint.lang.structure import load_structure_lexicon
from smallprint.text.normalization import normalize_for_encoder
from smallprint.text.quantities import Quantity, find_unmatched

_MAX_QUANTITIES = 50  # In one link. Above it, `find_unmatched` alone compares them.
_TOKEN = re.compile(r"\w+|[,;.|]")


def find_swapped_quantities(
    a: ComparedText,
    a_indices: Sequence[int],
    b: ComparedText,
    b_indices: Sequence[int],
    embed: Callable[[Sequence[str]], Floats],
) -> tuple[list[Quantity], list[Quantity]]:
    """Return the quantities of A and of B that exchanged positions. Reordered phrases are not a swap."""
    all_a, all_b = (
        [quantity for quantity in text.find_quantities(indices) if not quantity.is_ambiguous]
        for text, indices in ((a, a_indices), (b, b_indices))
    )
    if not 2 <= len(all_a) <= _MAX_QUANTITIES:
        return [], []
    pairs = list(dict.fromkeys(_find_mismatches(all_a, all_b)))
    if not pairs:
        return [], []
    old, new = [quantity_a for quantity_a, _ in pairs], [quantity_b for _, quantity_b in pairs]
    same_value = [
        next((j for j, quantity_b in enumerate(new) if not find_unmatched([quantity_a], [quantity_b])), None)
        for quantity_a in old
    ]
    if None not in same_value:
        phrases_a, phrases_b = _split_phrases(a, a_indices, all_a), _split_phrases(b, b_indices, all_b)
        vectors = embed(
            [phrases_a[quantity_a] for quantity_a in old] + [phrases_b[quantity_b] for quantity_b in new]
        )
        similarity = vectors[: len(old)] @ vectors[len(old) :].T
        if sum(similarity[i, j] for i, j in enumerate(same_value)) > similarity.trace():
            return [], []
    return old, new


def _find_mismatches(all_a: list[Quantity], all_b: list[Quantity]) -> Iterator[tuple[Quantity, Quantity]]:
    """Yield same-position pairs whose values differ, among all shared quantities and within each unit."""
    shared_a = [quantity_a for quantity_a in all_a if not find_unmatched([quantity_a], all_b)]
    shared_b = [quantity_b for quantity_b in all_b if not find_unmatched([quantity_b], all_a)]

    def has_lost_unit(quantity: Quantity, others: list[Quantity]) -> bool:
        return not any(quantity.normalized_values & other.normalized_values for other in others)

    for dimension in dict.fromkeys(quantity_a.dimension for quantity_a in shared_a):
        group_a, group_b = (
            [quantity for quantity in side if quantity.dimension == dimension]
            for side in (shared_a, shared_b)
        )
        if len(group_a) == len(group_b):
            yield from (
                (quantity_a, quantity_b)
                for quantity_a, quantity_b in zip(group_a, group_b, strict=True)
                if find_unmatched([quantity_a], [quantity_b])
            )
    if len(shared_a) == len(shared_b):
        # A unit may be unreadable on one side, as in the compound "75 Gesprächsminuten".
        pairs = [
            (quantity_a, quantity_b)
            for quantity_a, quantity_b in zip(shared_a, shared_b, strict=True)
            if find_unmatched([quantity_a], [quantity_b])
        ]
        if all(
            quantity_a.dimension == quantity_b.dimension
            or (not quantity_b.unit and has_lost_unit(quantity_a, shared_b))
            or (not quantity_a.unit and has_lost_unit(quantity_b, shared_a))
            for quantity_a, quantity_b in pairs
        ):
            yield from pairs


def _split_phrases(
    text: ComparedText, indices: Sequence[int], quantities: list[Quantity]
) -> dict[Quantity, str]:
    """Return the phrase around each quantity, without digits. It ends at punctuation or a conjunction."""
    separators = load_structure_lexicon(text.document.language).conjunctions | set(",;.|")
    boundaries = [text.get_body_span(indices[0])[0]]
    for left, right in pairwise(quantities):
        tokens = _TOKEN.finditer(text.document.text, left.end, right.start)
        boundaries.append(next((token.end() for token in tokens if token[0] in separators), left.end))
    boundaries.append(text.get_body_span(indices[-1])[1])
    return {
        quantity: normalize_for_encoder(re.sub(r"\d+", "", text.slice_text(span)))
        for quantity, span in zip(quantities, pairwise(boundaries), strict=True)
    }


def format_quantities(text: ComparedText, quantities: Sequence[Quantity]) -> str:
    """Return `quantities` as a list of quotations from `text`, for a summary."""
    quotes = (
        _("“{text}”", text=text.slice_text((quantity.start, quantity.end)))
        for quantity in sorted(quantities, key=attrgetter("start"))
    )
    return ", ".join(dict.fromkeys(quotes)) or _("no such figure")
