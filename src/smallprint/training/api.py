"""`smallprint.train`, `evaluate` and `cross_validate`. Their libraries load on first use."""

import os
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from smallprint.errors import SmallprintError
from smallprint.utils.files import AnyPath

if TYPE_CHECKING:
    from smallprint.annotations.corpus import Corpus, Task
    from smallprint.evaluation.results import Evaluation, Training
    from smallprint.models.detector import Progress


def train(
    corpus: AnyPath | Corpus,
    output: AnyPath,
    *,
    task: Task | None = None,
    tags: AnyPath | None = None,
    labels: str | Sequence[str] = (),
    ignore: str | Sequence[str] = (),
    add: bool | AnyPath = False,
    finetune: bool = False,
    encoder: AnyPath | None = None,
    progress: Progress | None = None,
) -> Training:
    """Learn the labels of an annotated corpus, and save a model in the directory `output`.

    `task` is "unfair" or "topics". `tags` is where the line files are, `labels` names a table's columns of
    labels, and `ignore` tags to leave out. With `add`, the shipped model, or that directory's, is kept
    and added to. `finetune` needs torch. `progress` is called with a stage, its steps done, and its total.
    """
    from smallprint.models.detector import ignore_progress
    from smallprint.models.model import load_review_encoder
    from smallprint.training.custom.trainer import check_output_directory, train_model

    base = _resolve_base_directory(add)
    check_output_directory(Path(output), base)
    loaded_corpus = _load_corpus(corpus, task, tags, labels, ignore)
    loaded_encoder = load_review_encoder(os.fspath(encoder) if encoder else None)
    return train_model(
        loaded_corpus, Path(output), loaded_encoder, base, progress or ignore_progress, finetune=finetune
    )


def evaluate(
    corpus: AnyPath | Corpus,
    *,
    model: AnyPath | None = None,
    against: AnyPath | Corpus | None = None,
    task: Task | None = None,
    tags: AnyPath | None = None,
    labels: str | Sequence[str] = (),
    ignore: str | Sequence[str] = (),
    include_seen: bool = False,
    encoder: AnyPath | None = None,
    progress: Progress | None = None,
) -> Evaluation:
    """Score a model on an annotated corpus or, with `against`, other annotations of the same sentences.

    Documents that the model was trained on are left out, unless `include_seen` is given or there are no
    others; `Evaluation.warnings` says which. The other options are as for `train`.
    """
    from smallprint.annotations.corpus import Corpus
    from smallprint.annotations.directories import contains_only_tags
    from smallprint.evaluation.evaluator import evaluate_annotations, evaluate_model
    from smallprint.models.detector import ignore_progress
    from smallprint.models.model import list_tasks, load_model

    if model and against:
        raise SmallprintError("Score either a model or other annotations, not both.")
    directory = Path(model) if model else None
    if directory and len(tasks := list_tasks(directory)) == 1:
        task = task or tasks[0]
    loaded_corpus = _load_corpus(corpus, task, tags, labels, ignore)
    if against is None:
        loaded_model = load_model(directory, os.fspath(encoder) if encoder else None)
        return evaluate_model(
            loaded_corpus, loaded_model, directory, progress or ignore_progress, include_seen=include_seen
        )
    if (
        not isinstance(against, Corpus)
        and loaded_corpus.documents[0].tag_file
        and contains_only_tags(Path(against))
    ):
        return evaluate_annotations(
            loaded_corpus, _load_corpus(corpus, loaded_corpus.task, against, labels, ignore)
        )
    return evaluate_annotations(
        loaded_corpus, _load_corpus(against, loaded_corpus.task, None, labels, ignore)
    )


def cross_validate(
    corpus: AnyPath | Corpus,
    *,
    folds: int = 5,
    task: Task | None = None,
    tags: AnyPath | None = None,
    labels: str | Sequence[str] = (),
    ignore: str | Sequence[str] = (),
    add: bool | AnyPath = False,
    encoder: AnyPath | None = None,
    progress: Progress | None = None,
) -> Evaluation:
    """Score what `train` would learn from a corpus, by cross-validation. No model is saved.

    The companies are divided into at most `folds` folds, and each fold is predicted by a model trained on the
    others. Each sentence is encoded once. The other options are as for `train`.
    """
    from smallprint.models.detector import ignore_progress
    from smallprint.models.model import load_review_encoder
    from smallprint.training.custom.trainer import cross_validate_corpus

    if folds < 2:
        raise SmallprintError(f"folds must be 2 or more, not {folds}.")
    loaded_corpus = _load_corpus(corpus, task, tags, labels, ignore)
    loaded_encoder = load_review_encoder(os.fspath(encoder) if encoder else None)
    return cross_validate_corpus(
        loaded_corpus, folds, loaded_encoder, _resolve_base_directory(add), progress or ignore_progress
    )


def _resolve_base_directory(add: bool | AnyPath) -> Path | None:
    from smallprint.models.serialization import SHIPPED_MODEL_DIRECTORY

    return SHIPPED_MODEL_DIRECTORY if add is True else Path(add) if add else None


def _load_corpus(
    corpus: AnyPath | Corpus,
    task: Task | None,
    tags: AnyPath | None,
    labels: str | Sequence[str],
    ignore: str | Sequence[str],
) -> Corpus:
    from smallprint.annotations.corpus import Corpus
    from smallprint.training.annotations import read_corpus

    if isinstance(corpus, Corpus):
        return corpus
    if task not in (None, "unfair", "topics"):
        raise SmallprintError(f"Unknown task {task!r}: use unfair or topics.")
    columns, ignored = ([names] if isinstance(names, str) else names for names in (labels, ignore))
    return read_corpus(
        Path(corpus), task=task, tags=Path(tags) if tags else None, labels=columns, ignore=ignored
    )
