"""Train a correction classifier on a labelled spreadsheet."""

import os
from collections import Counter
from dataclasses import dataclass
from pathlib import Path

from smallprint.corrigenda.classifying.classes import CLASSES
from smallprint.corrigenda.classifying.signatures import classify_by_rules
from smallprint.corrigenda.classifying.spreadsheet import read_labelled_corrections
from smallprint.errors import SmallprintError

MAX_ROWS = 100_000
MAX_CUSTOM_CLASSES = 100


@dataclass(frozen=True, slots=True, kw_only=True)
class Training:
    rows: int
    corrected: int
    """Rows whose classes are not those of the built-in signatures."""
    reproduced: int
    """Training rows that the model classifies exactly. This does not measure generalization."""
    own_classes: dict[str, int]
    """The row count of each custom class."""


def train(csv: str | os.PathLike[str], output: str | os.PathLike[str]) -> Training:
    """Learn the `classes` column of a CSV from `analyse`, and save the model in the directory `output`."""
    if Path(output).is_file():
        raise SmallprintError(f"{output} is a file. Name a directory for the model.")
    rows = read_labelled_corrections(Path(csv))
    labelled = [correction for correction, _ in rows]
    custom_counts = Counter(
        name for correction in labelled for name in correction.classes if name not in CLASSES
    )
    if len(rows) > MAX_ROWS or len(custom_counts) > MAX_CUSTOM_CLASSES:
        raise SmallprintError(
            f"The limits are {MAX_ROWS:,} rows and {MAX_CUSTOM_CLASSES} classes of your own."
        )

    from smallprint.corrigenda.classifying.model import fit_classifier

    rule_classes = [classify_by_rules(*row) for row in rows]
    model = fit_classifier(labelled, rule_classes)
    model.save(Path(output))
    pairs = list(zip(labelled, rule_classes, strict=True))
    return Training(
        rows=len(labelled),
        corrected=sum(set(correction.classes) != predicted for correction, predicted in pairs),
        reproduced=sum(
            set(correction.classes) == model.predict_classes(correction, predicted)
            for correction, predicted in pairs
        ),
        own_classes=dict(custom_counts.most_common()),
    )
