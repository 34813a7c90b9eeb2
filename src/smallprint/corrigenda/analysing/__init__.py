"""Analyse a collection of corrigenda."""

import os
from collections.abc import Callable, Iterable, Sequence
from functools import partial
from pathlib import Path

from smallprint.corrigenda.analysing import clusters as clustering
from smallprint.corrigenda.analysing.advice import build_advice
from smallprint.corrigenda.analysing.clusters import compute_map_points
from smallprint.corrigenda.analysing.metrics import (
    PROVISIONS,
    compute_quoting_statistics,
    compute_similarity,
    count_words,
    get_provision_type,
)
from smallprint.corrigenda.analysing.results import Analysis, AnalysisEntry, Cluster
from smallprint.corrigenda.classifying import ModelSource, classify_corrections, load_model
from smallprint.corrigenda.classifying.embeddings import vectorize_corrections
from smallprint.corrigenda.parsing import parse_bytes
from smallprint.corrigenda.results import Corrigendum
from smallprint.errors import Failure, ReadError, SmallprintError
from smallprint.readers import load_bytes
from smallprint.readers.directories import DirectoryEntry, list_directory
from smallprint.readers.isolation import PdfIsolation
from smallprint.utils.files import AnyFile, File, MemoryFile
from smallprint.utils.progress import iter_with_progress

__all__ = ["Analysis", "analyse", "list_inputs", "parse_file"]

MAX_CORRECTIONS = 100_000

type Source = AnyFile | DirectoryEntry | Corrigendum | Failure


def analyse(
    sources: AnyFile | Corrigendum | Iterable[Source],
    *,
    clusters: int = 25,
    seed: int = 0,
    lang: str | None = None,
    model: ModelSource = None,
    encoder: str | os.PathLike[str] | None = None,
    timeout: float | None = None,
) -> Analysis:
    """Cluster, map and measure the corrections of files, directories or parsed corrigenda.

    A file that cannot be read is listed in `failures`. `model` is a directory that `train` wrote.
    `timeout` is the seconds that a PDF may take to be read.
    """
    if clusters < 1:
        raise SmallprintError("The number of clusters must be at least 1.")
    inputs = [sources] if isinstance(sources, str | os.PathLike | MemoryFile | Corrigendum) else list(sources)
    paths = (Path(source) for source in inputs if isinstance(source, str | os.PathLike))
    directory_entries = [
        *(source for source in inputs if isinstance(source, DirectoryEntry)),
        *list_inputs(paths),
    ]
    files: list[File] = [source for source in inputs if isinstance(source, MemoryFile)]
    files += [entry.path for entry in directory_entries if not (entry.error or entry.skip_reason)]
    model = load_model(model)
    with PdfIsolation(timeout) as isolation:
        parsed = [
            parse_file(file, lang, model, isolation.run_reader)
            for file in iter_with_progress(files, len(files))
        ]
    results = [
        *(
            classify_corrections(source, model) if model else source
            for source in inputs
            if isinstance(source, Corrigendum)
        ),
        *parsed,
        *(source for source in inputs if isinstance(source, Failure)),
        *(Failure(source=str(entry.path), error=entry.error) for entry in directory_entries if entry.error),
    ]
    corrigenda = tuple(result for result in results if isinstance(result, Corrigendum))
    entries, named_clusters = _measure_corrections(
        corrigenda, clusters, seed, os.fspath(encoder) if encoder else None
    )
    by_provision = {
        name: compute_quoting_statistics(entry for entry in entries if entry.provision == name)
        for name in PROVISIONS
    }
    return Analysis(
        corrigenda=corrigenda,
        failures=tuple(result for result in results if isinstance(result, Failure)),
        entries=entries,
        clusters=named_clusters,
        quoting=compute_quoting_statistics(entries),
        quoting_by_provision={name: statistics for name, statistics in by_provision.items() if statistics},
        advice=build_advice(entries),
    )


def list_inputs(paths: Iterable[Path]) -> list[DirectoryEntry]:
    """Expand the directories in `paths`. Each file is listed once, however often it is named."""
    entries = (
        entry
        for path in paths
        for entry in (list_directory(path) if path.is_dir() else [DirectoryEntry(path)])
    )
    return list({os.path.realpath(entry.path): entry for entry in entries}.values())


def parse_file(
    file: File,
    lang: str | None,
    model: ModelSource,
    call_reader: Callable[[Callable[[], Corrigendum], bytes], Corrigendum],
) -> Corrigendum | Failure:
    """Parse `file` through `call_reader`, which may run the parser of its bytes in another process."""
    try:
        data = load_bytes(file)
        return call_reader(partial(parse_bytes, data, source=str(file), lang=lang, model=model), data)
    except ReadError as error:
        return Failure(source=str(file), error=str(error))
    except Exception as error:  # One malformed file must not abort the batch.
        return Failure(source=str(file), error=f"The file could not be parsed ({error!r}).")


def _measure_corrections(
    corrigenda: Sequence[Corrigendum], cluster_count: int, seed: int, encoder: str | None
) -> tuple[tuple[AnalysisEntry, ...], tuple[Cluster, ...]]:
    rows = [
        (corrigendum, *numbered)
        for corrigendum in corrigenda
        for numbered in enumerate(corrigendum.corrections)
    ]
    if len(rows) > MAX_CORRECTIONS:
        raise SmallprintError(f"There are more corrections than the limit of {MAX_CORRECTIONS:,}.")
    if not rows:
        return (), ()
    vectors = clustering.reduce_dimensions(
        vectorize_corrections(
            [(correction, corrigendum.language) for corrigendum, _, correction in rows], encoder
        )
    )
    cluster_numbers = clustering.assign_clusters(vectors, cluster_count, seed)
    entries = tuple(
        AnalysisEntry(
            corrigendum=corrigendum,
            index=index,
            provision=get_provision_type(correction),
            similarity=compute_similarity(correction),
            quoted_words=count_words(correction.old, correction.new),
            changed_words=sum(count_words(change.old, change.new) for change in correction.changes),
            cluster=int(number),
            point=point,
        )
        for (corrigendum, index, correction), number, point in zip(
            rows, cluster_numbers, compute_map_points(vectors, seed), strict=True
        )
    )
    return entries, clustering.describe_clusters(
        [entry.correction for entry in entries], vectors, cluster_numbers
    )
