"""The functions that run in a worker process."""

from collections.abc import Callable
from contextlib import ExitStack
from pathlib import Path

from smallprint import api
from smallprint.batch.settings import BatchSettings
from smallprint.document import Document
from smallprint.errors import ModelError, SmallprintError
from smallprint.i18n import report_language
from smallprint.pipeline.results import Review
from smallprint.readers import read_bytes, read_text
from smallprint.utils.cpu import set_cpu_limit
from smallprint.utils.files import MemoryFile

_reviewer: Callable[[Document], Review]


def read_document(file: MemoryFile, lang: str | None, lines: bool, language: str) -> Document:
    with report_language(language):
        return read_bytes(file.data, source=file.name, lang=lang, lines=lines, linked_files=file.linked_files)


def prepare_reviewer(settings: BatchSettings, thread_count: int) -> str:
    """Check the options, load the models and encode the standard, all by one short review.

    Gives the model's version.
    """
    global _reviewer

    def review_with_options(document: Document) -> Review:
        with report_language(settings.report_language):
            return api.review(document, **options)

    _reviewer = review_with_options
    set_cpu_limit(thread_count)
    try:
        with ExitStack() as stack:  # Once loaded, a model no longer needs its folder.
            model = (
                _write_model_files(settings.model, stack)
                if isinstance(settings.model, tuple)
                else settings.model
            )
            options = settings.options.copy()
            options.update({"standard": settings.standard, "model": model, "encoder": settings.encoder})
            return review_with_options(read_text("This is a trial run.", lang=options.get("lang"))).model
    except SmallprintError:
        raise
    except Exception as error:  # It is no file's fault, so it must not pass as one's.
        raise ModelError(f"The model could not be loaded ({error!r}).") from error


def review_document(document: Document, thread_count: int) -> Review:
    set_cpu_limit(thread_count)
    return _reviewer(document)


def _write_model_files(files: tuple[MemoryFile, ...], stack: ExitStack) -> str:
    from tempfile import TemporaryDirectory

    directory = stack.enter_context(TemporaryDirectory(ignore_cleanup_errors=True))
    for file in files:
        Path(directory, file.name).write_bytes(file.data)
    return directory
