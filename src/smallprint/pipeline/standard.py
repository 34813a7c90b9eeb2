"""A user's reference corpus (the "standard"), against which sentences are scored as unusual."""

from dataclasses import dataclass, field
from pathlib import Path

from smallprint.document import Document
from smallprint.errors import Failure, ReadError, SmallprintError
from smallprint.readers import read
from smallprint.readers.directories import list_directory
from smallprint.utils.files import AnyPath

MAX_SENTENCES = 100_000


@dataclass(frozen=True, eq=False)
class OwnStandard:
    """The documents of a standard, and its unreadable files. Read and encoded once for all reviews."""

    documents: tuple[Document, ...] = field(repr=False)
    unread: tuple[Failure, ...] = ()


def read_standard(directory: AnyPath) -> OwnStandard:
    """Read the documents in `directory`, for the `standard` argument of any number of reviews."""
    if not Path(directory).is_dir():
        raise SmallprintError(f"The standard must be a directory of documents, and {directory} is not one.")
    entries = list_directory(Path(directory))
    documents, sentence_count = [], 0
    failures = [Failure(source=str(entry.path), error=entry.error) for entry in entries if entry.error]
    for path in (entry.path for entry in entries if entry.is_input):
        try:
            documents.append(read(path))
        except ReadError as error:
            failures.append(Failure(source=str(path), error=str(error)))
            continue
        sentence_count += len(documents[-1].sentences)
        if sentence_count > MAX_SENTENCES:
            raise SmallprintError(
                f"{directory} holds over {MAX_SENTENCES:,} sentences: too many for a standard."
            )
    if not documents:
        raise ReadError(f"No file of the standard could be read. {failures[0].source}: {failures[0].error}")
    return OwnStandard(tuple(documents), tuple(failures))


def resolve_standard(standard: AnyPath | OwnStandard | None) -> OwnStandard | None:
    """Read `standard` if it is a path; otherwise return it unchanged."""
    return standard if standard is None or isinstance(standard, OwnStandard) else read_standard(standard)
