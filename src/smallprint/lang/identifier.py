"""py3langid's classifier. Its model takes 0.5 s to decompress, so it is cached and memory-mapped."""

import re
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np
import py3langid
from numpy.typing import NDArray
from py3langid.langid import MODEL_DIR, MODEL_FILE, LanguageIdentifier
from py3langid.modelio import load_model

from smallprint.errors import ModelError
from smallprint.lang import ENCODER_LANGUAGES
from smallprint.utils.cache import load_cached

_NO_LANGUAGE = "zxx"
_MIN_PROBABILITY = 0.1
_MIN_PROBABILITY_UNCOVERED = 0.9
"""For a language outside `ENCODER_LANGUAGES`: short texts often resemble a rare relative of their own."""
_NON_WORDS = re.compile(r"(?<!\S)\S*?(?:://|www\.|@)\S*|[\d|_\0-\x1f\x7f-\x9f\ud800-\udfff\ufffd-\uffff]+")


def classify_text(text: str) -> str | None:
    """The ISO 639-1 code of the language of `text`, or None if it has too few words to tell."""
    ranking = _load_identifier().rank(" ".join(_NON_WORDS.sub(" ", text.lower()).split()))
    code, probability = ranking[0]
    if code == _NO_LANGUAGE:
        return None
    if code not in ENCODER_LANGUAGES and probability < _MIN_PROBABILITY_UNCOVERED:
        covered = next(entry for entry in ranking if entry[0] in ENCODER_LANGUAGES)
        if covered[1] >= _MIN_PROBABILITY or probability < 0.5:
            code, probability = covered
    return str(code) if probability >= _MIN_PROBABILITY else None


@cache
def _load_identifier() -> LanguageIdentifier:
    try:
        model = load_cached(
            f"py3langid-{py3langid.__version__}.npy",
            lambda path: np.save(path, _decompress_model()),
            lambda path: np.load(path, mmap_mode="r"),
        )
    except ModelError:  # Reading a document must not require a writable cache directory.
        model = _decompress_model()
    arrays = {name: np.asarray(model[name]) for name in model.dtype.names or ()}
    return LanguageIdentifier(
        arrays["weights"],
        arrays["priors"],
        arrays["labels"].tolist(),
        arrays["transitions"].data,
        arrays["outputs"].tolist(),
        norm_probs=True,
        tk_row=arrays["rows"].tolist(),
    )


def _decompress_model() -> NDArray[Any]:
    """The model as one structured scalar, without the languages that have no two-letter code."""
    weights, priors, labels, transitions, rows, outputs = load_model(Path(MODEL_DIR, MODEL_FILE))
    columns = [index for index, label in enumerate(labels) if len(label) == 2 or label == _NO_LANGUAGE]
    arrays = {
        "weights": weights[:, columns],
        "priors": priors[columns],
        "labels": np.array(labels)[columns],
        "transitions": np.asarray(transitions),
        "rows": np.asarray(rows),
        "outputs": np.array(outputs, np.int32),
    }
    dtype = np.dtype([(name, array.dtype, array.shape) for name, array in arrays.items()], align=True)
    return np.array(tuple(arrays.values()), dtype)
