"""Classify corrections.

`signatures` assigns classes by rule, using `differences` and `roles`. A user's `model`, from `training` on a
`spreadsheet`, revises them. `embeddings` computes the paper's features, which clustering uses.
"""

import os
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING

from smallprint.corrigenda.classifying.classes import CLASSES
from smallprint.corrigenda.classifying.signatures import classify_by_rules
from smallprint.corrigenda.results import Correction, Corrigendum

if TYPE_CHECKING:
    from smallprint.corrigenda.classifying.model import CorrectionClassifier

type ModelSource = str | os.PathLike[str] | CorrectionClassifier | None


def classify_corrections(corrigendum: Corrigendum, model: ModelSource = None) -> Corrigendum:
    """Return `corrigendum` with all `classes` set. `model` is a directory that `train` wrote."""
    classifier = load_model(model)

    def classify_correction(correction: Correction) -> Correction:
        classes = classify_by_rules(correction, corrigendum.language)
        classes = classifier.predict_classes(correction, classes) if classifier else classes
        built_in = (name for name in CLASSES if name in classes)
        return replace(correction, classes=(*built_in, *sorted(classes.difference(CLASSES))))

    return replace(corrigendum, corrections=tuple(map(classify_correction, corrigendum.corrections)))


def load_model(model: ModelSource) -> CorrectionClassifier | None:
    if not isinstance(model, str | os.PathLike):
        return model
    from smallprint.corrigenda.classifying.model import CorrectionClassifier  # NumPy is slow to load.

    return CorrectionClassifier.load(Path(model))
