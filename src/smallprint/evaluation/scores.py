"""Multi-label precision, recall and F1, with bootstrap confidence intervals."""

from collections.abc import Collection, Hashable, Iterable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

type Rows = Sequence[Collection[str]]
type Interval = tuple[float, float]
type _Table = NDArray[np.float64]

_RESAMPLE_COUNT = 1000
_INTERVAL_QUANTILES = (0.025, 0.975)


@dataclass(frozen=True, slots=True, kw_only=True)
class Score:
    """A ratio with a zero denominator is 0. The intervals are 95% intervals, and need at least two groups."""

    precision: float
    recall: float
    f1: float
    support: int
    """The number of true labels."""
    precision_interval: Interval | None = None
    recall_interval: Interval | None = None
    f1_interval: Interval | None = None

    def serialize(self) -> dict[str, Any]:
        return {
            "precision": self.precision,
            "recall": self.recall,
            "f1": self.f1,
            "support": self.support,
            "precision_interval": self.precision_interval,
            "recall_interval": self.recall_interval,
            "f1_interval": self.f1_interval,
        }


@dataclass(frozen=True, slots=True, kw_only=True)
class Scores:
    micro: Score
    """Over all decisions, whatever their label."""
    macro: Score
    """The mean over the labels that are true or predicted at least once."""
    weighted: Score
    """The mean over the labels, weighted by their support."""
    by_label: dict[str, Score]

    def serialize(self) -> dict[str, Any]:
        return {
            "micro": self.micro.serialize(),
            "macro": self.macro.serialize(),
            "weighted": self.weighted.serialize(),
            "by_label": {label: score.serialize() for label, score in self.by_label.items()},
        }


@dataclass(frozen=True, slots=True)
class Gain:
    f1: float
    interval: Interval | None


def compute_scores(
    true: Rows,
    predicted: Rows,
    labels: Sequence[str] | None = None,
    *,
    groups: Sequence[Hashable] | None = None,
) -> Scores:
    """Score `predicted` against `true`, a row per sentence. Only `labels` count; by default, all that occur.

    `groups` names each sentence's document or company. The bootstrap resamples whole groups.
    """
    names = sorted(set().union(*true, *predicted)) if labels is None else list(labels)
    counts = _count_outcomes(true, predicted, names, groups)
    estimates, resampled = _compute_metrics(counts.sum(0)), _bootstrap_metrics(counts)
    support = counts.sum(0)[2]

    def build_score(index: int, support: float) -> Score:
        precision, recall, f1 = estimates[:, index].tolist()
        intervals = [
            None if resampled is None else _compute_interval(resampled[:, row, index]) for row in range(3)
        ]
        return Score(
            precision=precision,
            recall=recall,
            f1=f1,
            support=int(support),
            precision_interval=intervals[0],
            recall_interval=intervals[1],
            f1_interval=intervals[2],
        )

    micro, macro, weighted = (build_score(index, support.sum()) for index in range(3))
    by_label = {name: build_score(3 + index, support[index]) for index, name in enumerate(names)}
    return Scores(micro=micro, macro=macro, weighted=weighted, by_label=by_label)


def compute_gain(
    true: Rows,
    predicted: Rows,
    baseline: Rows,
    labels: Sequence[str] | None = None,
    *,
    groups: Sequence[Hashable],
) -> Gain:
    """Return the micro-F1 of `predicted` minus that of `baseline`, with a paired bootstrap interval."""
    names = sorted(set().union(*true, *predicted, *baseline)) if labels is None else list(labels)
    predicted_counts, baseline_counts = (
        _count_outcomes(true, rows, names, groups) for rows in (predicted, baseline)
    )
    difference = float(
        (_compute_metrics(predicted_counts.sum(0)) - _compute_metrics(baseline_counts.sum(0)))[2, 0]
    )
    predicted_samples, baseline_samples = (
        _bootstrap_metrics(predicted_counts),
        _bootstrap_metrics(baseline_counts),
    )
    return Gain(
        difference,
        None
        if predicted_samples is None or baseline_samples is None
        else _compute_interval((predicted_samples - baseline_samples)[:, 2, 0]),
    )


def binarize_labels(rows: Iterable[object]) -> list[list[str]]:
    """Reduce each row, a collection or a boolean, to whether it has a label at all."""
    return [["any"] if row else [] for row in rows]


def _count_outcomes(
    true: Rows, predicted: Rows, names: Sequence[str], groups: Sequence[Hashable] | None
) -> _Table:
    """Return counts indexed by (group, true positives | predicted | support, label)."""
    if len(true) != len(predicted):
        raise ValueError(f"{len(true)} sentences have true labels, but {len(predicted)} have predicted ones.")
    groups = [None] * len(true) if groups is None else groups
    rows = {group: row for row, group in enumerate(dict.fromkeys(groups))}
    columns = {name: column for column, name in enumerate(names)}
    counts = np.zeros((len(rows), 3, len(names)))
    for expected, actual, group in zip(true, predicted, groups, strict=True):
        for kind, present in enumerate(({*expected} & {*actual}, actual, expected)):
            for name in columns.keys() & present:
                counts[rows[group], kind, columns[name]] += 1
    return counts


def _compute_metrics(counts: _Table) -> _Table:
    """Return rows of precision, recall and F1, with columns micro, macro, weighted, then one per label."""
    true_positive_count, predicted_count, support = np.column_stack([counts.sum(1), counts])
    totals = np.array([predicted_count, support, (predicted_count + support) / 2])
    ratios = true_positive_count / np.where(totals, totals, 1)
    means = [
        ratios[:, 1:] @ weights / max(weights.sum(), 1)
        for weights in (np.sign(predicted_count + support)[1:], support[1:])
    ]
    return np.column_stack([ratios[:, 0], *means, ratios[:, 1:]])


def _bootstrap_metrics(counts: _Table) -> _Table | None:
    """Return the metrics of each seeded resample, with NaN for a label that the resample lacks."""
    if len(counts) < 2:
        return None
    generator, samples = np.random.default_rng(0), []
    for _ in range(_RESAMPLE_COUNT):
        multiplicities = np.bincount(generator.integers(len(counts), size=len(counts)), minlength=len(counts))
        resampled = np.tensordot(multiplicities, counts, 1)
        samples.append(
            np.where(np.append([resampled.any()] * 3, resampled.any(0)), _compute_metrics(resampled), np.nan)
        )
    return np.array(samples)


def _compute_interval(values: _Table) -> Interval | None:
    if np.isnan(values).all():
        return None
    low, high = np.nanquantile(values, _INTERVAL_QUANTILES).tolist()
    return low, high
