"""Cluster corrections with k-means, name the clusters, and lay the corrections out on a t-SNE map."""

import cmath
from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import count
from textwrap import shorten

import numpy as np
from numpy.typing import NDArray
from threadpoolctl import threadpool_limits

from smallprint.corrigenda.analysing.results import Cluster
from smallprint.corrigenda.classifying.classes import LOCATION_CLASSES, get_class_title
from smallprint.corrigenda.results import Correction
from smallprint.encoder.types import Floats
from smallprint.i18n import _
from smallprint.utils.tsne import compute_tsne, scale_to_unit_square

_PCA_COMPONENT_COUNT = 50
_EXAMPLE_COUNT = 3
_PERPLEXITY = 30
_MARGIN = 0.04
type Cell = tuple[int, int]


def reduce_dimensions(vectors: Floats) -> Floats:
    """Return `vectors` reduced by PCA. Equal rows stay exactly equal."""
    from sklearn.decomposition import PCA

    distinct, inverse = np.unique(vectors, axis=0, return_inverse=True)
    if len(distinct) == 1:
        return vectors[:, :1]
    pca = PCA(min(_PCA_COMPONENT_COUNT, len(distinct)), svd_solver="full").fit(vectors)
    return np.asarray(pca.transform(distinct)[inverse.ravel()])


def assign_clusters(vectors: Floats, cluster_count: int, seed: int) -> NDArray[np.intp]:
    """Return each row's cluster number, 1 for the largest. Duplicate rows may give fewer than
    `cluster_count`.
    """
    from sklearn.cluster import KMeans

    count = min(cluster_count, len(np.unique(vectors, axis=0)))
    with threadpool_limits(1):  # Parallel summation order is not deterministic.
        labels = KMeans(count, n_init=10, random_state=seed).fit_predict(vectors).tolist()
    ranks = {label: rank for rank, (label, _size) in enumerate(Counter(labels).most_common(), 1)}
    return np.array([ranks[label] for label in labels])


def describe_clusters(
    corrections: Sequence[Correction], vectors: Floats, cluster_numbers: NDArray[np.intp]
) -> tuple[Cluster, ...]:
    clusters = []
    for number in range(1, cluster_numbers.max() + 1):
        members = np.flatnonzero(cluster_numbers == number)
        # Not by distance, which would favour the corrections that change least.
        ranked_indices = members[
            (-vectors[members] @ vectors[members].mean(0)).argsort(kind="stable")
        ].tolist()
        index_by_changes: dict[tuple[str, ...], int] = {}
        for index in ranked_indices:
            index_by_changes.setdefault(_format_changes(corrections[index]), index)
        name = _name_cluster([corrections[index] for index in ranked_indices])
        examples = tuple(index_by_changes.values())[:_EXAMPLE_COUNT]
        clusters.append(Cluster(number=number, name=name, size=len(ranked_indices), examples=examples))
    return tuple(clusters)


def _name_cluster(members: Sequence[Correction]) -> str:
    """Name a cluster by its commonest errors, its majority location, and any change in a quarter of
    `members`.
    """
    half = len(members) / 2
    classes = Counter(name for member in members for name in member.classes)
    errors = [name for name, _count in classes.most_common() if name not in LOCATION_CLASSES]
    error_classes = errors[: 1 if errors and classes[errors[0]] > half else 2]
    location_classes = [
        name for name, count in classes.most_common() if name in LOCATION_CLASSES and count > half
    ][:1]
    changes = Counter(change for member in members for change in _format_changes(member))
    common_changes = [
        change for change, count in changes.most_common(1) if count >= max(half / 2, min(len(members), 2))
    ]
    parts = [
        " / ".join(map(get_class_title, error_classes)),
        *map(get_class_title, location_classes),
        *common_changes,
    ]
    return " · ".join(filter(None, parts)) or _("Unclassified")


def _format_changes(correction: Correction) -> tuple[str, ...]:
    """Return the distinct word changes, ignoring punctuation. A whole insertion or deletion has none."""
    changes = correction.changes if correction.old and correction.new else ()
    return tuple(
        dict.fromkeys(
            f"{_abbreviate_text(change.old)} → {_abbreviate_text(change.new)}"
            for change in changes
            if sum(map(str.isalnum, change.old + change.new)) > (3 if len(changes) > 1 else 0)
        )
    )


def _abbreviate_text(text: str) -> str:
    return shorten(text[:100], 28, placeholder="…") or "∅"


def compute_map_points(vectors: Floats, seed: int) -> list[tuple[float, float]]:
    """Return a distinct point in the unit square for each row of `vectors`."""
    layout = scale_to_unit_square(compute_tsne(vectors, perplexity=_PERPLEXITY, seed=seed), margin=_MARGIN)
    grid_size = max(70, round(3.5 * len(vectors) ** 0.5))
    preferred_cells = (layout * grid_size).round().astype(int)
    occupied_cells: dict[Cell, None] = {}
    spirals: dict[Cell, Iterator[Cell]] = {}
    for x, y in preferred_cells.tolist():
        spiral = spirals.setdefault((x, y), _iter_spiral_cells(x, y))
        occupied_cells[next(cell for cell in spiral if cell not in occupied_cells)] = None
    positions = np.array(list(occupied_cells)) / grid_size
    if positions.min() < _MARGIN / 2 or positions.max() > 1 - _MARGIN / 2:
        positions = scale_to_unit_square(positions, margin=_MARGIN)
    return [(round(x, 4), round(y, 4)) for x, y in positions.tolist()]


def _iter_spiral_cells(x: int, y: int) -> Iterator[Cell]:
    """Yield the cells of a Fermat spiral, which fills a disc outwards from (x, y)."""
    for index in count():
        offset = cmath.rect(0.4 * index**0.5, 2.39996 * index)
        yield round(x + offset.real), round(y + offset.imag)
