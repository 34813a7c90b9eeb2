"""Sentence alignment of two texts: translations, or revisions in one language."""

from bisect import bisect_left
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from smallprint.aligning.anchors import Anchor, are_revisions, find_max_weight_chain, pair_identical
from smallprint.aligning.features import extract_features
from smallprint.aligning.lattice import Float64Array
from smallprint.aligning.linker import Linker
from smallprint.aligning.links import Link
from smallprint.encoder.types import Embedder
from smallprint.errors import SmallprintError

MAX_SENTENCES = 100_000


def align(a: Sequence[str], b: Sequence[str], encoder: Embedder) -> list[Link]:
    """Return links that cover each sentence of `a` and `b` exactly once.

    Links are in the order of `a`; those not moved are also in the order of `b`.
    """
    if max(len(a), len(b)) > MAX_SENTENCES:
        raise SmallprintError(
            f"A text of {max(len(a), len(b)):,} sentences is too long to align: "
            f"the limit is {MAX_SENTENCES:,}. Split both texts into parts."
        )
    is_revision = are_revisions(a, b)
    identical = pair_identical(a, b, is_revision=is_revision)
    links = [Link((i,), (j,), 1.0) for i, j in identical.items()]
    paired = set(identical.values())
    remaining_a = {i: text for i, text in enumerate(a) if i not in identical}
    remaining_b = {j: text for j, text in enumerate(b) if j not in paired}
    unaligned_probabilities = np.ones(len(a)), np.ones(len(b))
    if remaining_a and remaining_b:
        linker = Linker(
            *extract_features(remaining_a, remaining_b, encoder.embed),
            unaligned_probabilities,
            is_revision=is_revision,
        )
        links += linker.find_links([Anchor(i, j, 1.0) for i, j in identical.items()])
    return _complete_links(links, *unaligned_probabilities)


def _complete_links(links: list[Link], unaligned_a: Float64Array, unaligned_b: Float64Array) -> list[Link]:
    """Return `links` sorted, with `moved` set and a one-sided link for each unaligned sentence."""
    chain = find_max_weight_chain([Anchor(link.a[0], link.b[0], 1 + link.confidence) for link in links])
    monotonic = {anchor.a for anchor in chain}
    keyed_links = [((link.a[0], 0), replace(link, moved=link.a[0] not in monotonic)) for link in links]
    for i in set(range(len(unaligned_a))).difference(*(link.a for link in links)):
        keyed_links.append(((i, 0), Link((i,), (), round(float(unaligned_a[i]), 3))))
    chain_indices = [*(anchor.a for anchor in chain), len(unaligned_a)]
    for j in set(range(len(unaligned_b))).difference(*(link.b for link in links)):
        next_index = chain_indices[bisect_left(chain, j, key=lambda anchor: anchor.b)]
        keyed_links.append(((next_index - 1, 1 + j), Link((), (j,), round(float(unaligned_b[j]), 3))))
    return [link for _, link in sorted(keyed_links, key=lambda item: item[0])]
