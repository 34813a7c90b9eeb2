"""What the server can do. The API, its description and the page are all made from this table."""

import re
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from pathlib import PurePosixPath
from typing import Any
from urllib.parse import quote

from pydantic import BaseModel
from starlette.responses import Response

import smallprint
from smallprint import Comparison, Document, Projection, Review, SmallprintError
from smallprint.corrigenda.analysing import analyse, parse_file
from smallprint.corrigenda.analysing.results import Analysis
from smallprint.encoder.encoder import load_encoder
from smallprint.projecting.projector import project_tags
from smallprint.readers import read_bytes
from smallprint.reports.failures import translate_read_error
from smallprint.reports.registry import render_report
from smallprint.tags.reader import read_tagged
from smallprint.tags.texts import LocatedText, read_untagged
from smallprint.text.sanitization import sanitize_text
from smallprint.utils.files import MemoryFile, prefix_errors_with_path
from smallprint.utils.progress import iter_with_progress
from smallprint.web import schemas
from smallprint.web.corrections import apply_corrections
from smallprint.web.exports import FileType, get_file_types
from smallprint.web.forms import CompareForm, CorrigendaForm, Form, ProjectForm, ReviewForm
from smallprint.web.jobs import Job


@dataclass(frozen=True, kw_only=True)
class Operation[SomeForm: Form, Result]:
    path: str
    """The words of its command."""
    noun: str
    form: type[SomeForm]
    run: Callable[[SomeForm, Job[Any]], Result]
    result_type: type[Result]
    schema: type[BaseModel]
    subject: Callable[[Result], str]
    """The file that downloads are named after."""

    @property
    def file_types(self) -> dict[str, FileType]:
        return get_file_types(self.result_type)

    def resolve_format(self, format: str) -> str:
        if format.lower() not in self.file_types:
            raise SmallprintError(f"Unknown format {format[:40]!r}: use {', '.join(self.file_types)}.")
        return format.lower()

    def create_download(self, result: Result, format: str, form: Form, **options: object) -> Response:
        """Return `result` as an attachment in `format`. Its writer gets `options`."""
        file_type = self.file_types[format]
        if format == "docx" and isinstance(result, Review) and (document := getattr(form, "document", None)):
            options["original"] = document.data
        report: str | bytes = render_report(result, format, **options)
        # The noun keeps a download from replacing its input.
        stem = re.sub(r'[<>:"|?*]', "", sanitize_text(PurePosixPath(self.subject(result)).stem))[:100]
        name = "-".join(filter(None, (stem.strip(". "), self.noun))) + file_type.suffix
        return Response(
            report.encode(file_type.encoding, "backslashreplace") if isinstance(report, str) else report,
            media_type=file_type.media_type,
            headers={"Content-Disposition": f"attachment; filename*=UTF-8''{quote(name, safe='')}"},
        )


def _read_document(job: Job[Any], file: MemoryFile, lang: str | None, lines: bool) -> Document:
    with prefix_errors_with_path(file):
        return job.run_reader(
            partial(read_bytes, file.data, source=file.name, lang=lang, lines=lines), file.data
        )


def _read_untagged(job: Job[Any], file: MemoryFile, lines: bool) -> LocatedText:
    return job.run_reader(partial(read_untagged, file, lines=lines), file.data)


def _run_review(form: ReviewForm, job: Job[Any]) -> Review:
    """Show what terms of service cover, which clauses are unfair and why, and what is unusual."""
    review = partial(
        smallprint.review,
        _read_document(job, form.document, form.lang, form.lines),
        **form.get_review_options(),
        model=job.settings.model,
        encoder=job.settings.encoder,
    )
    return apply_corrections(job.run_on_model_thread(review), form.corrections)


def _run_comparison(form: CompareForm, job: Job[Any]) -> Comparison:
    """Show what changed between two dates, or where two language versions disagree."""
    compare = partial(
        smallprint.compare,
        _read_document(job, form.a, form.lang_a, form.lines),
        _read_document(job, form.b, form.lang_b, form.lines),
        mode=form.mode,
        lines=form.lines,
        country=form.country,
        translation=_read_document(job, form.translation, None, form.lines) if form.translation else None,
        model=job.settings.model,
        encoder=job.settings.encoder,
    )
    return job.run_on_model_thread(compare)


def _run_projection(form: ProjectForm, job: Job[Any]) -> Projection:
    """Carry the tags of an annotated text to another language version of it."""
    source = job.run_reader(
        partial(read_tagged, form.source, tags=form.tags, lines=form.lines), form.source.data
    )
    target = _read_untagged(job, form.target, form.lines)
    translation = _read_untagged(job, form.translation, form.lines) if form.translation else None
    encoder_name = str(job.settings.encoder) if job.settings.encoder else None
    return job.run_on_model_thread(
        lambda: project_tags(
            source, target, translation, load_encoder(encoder_name), lines=form.lines, refine=True
        )
    )


def _run_analysis(form: CorrigendaForm, job: Job[Any]) -> Analysis:
    """Find the patterns in many corrigenda: classes, clusters, a map, and advice to drafters."""
    parsed = [
        parse_file(file, form.lang, None, job.run_reader)
        for file in iter_with_progress(form.corrigenda, len(form.corrigenda))
    ]
    analysis = job.run_on_model_thread(
        partial(analyse, parsed, clusters=form.clusters, seed=form.seed, encoder=job.settings.encoder)
    )
    if not analysis.corrigenda:
        raise SmallprintError(
            " ".join(f"{f.source}: {translate_read_error(f.error)}" for f in analysis.failures[:3])
        )
    return analysis


OPERATIONS: tuple[Operation[Any, Any], ...] = (
    Operation(
        path="review",
        noun="review",
        form=ReviewForm,
        run=_run_review,
        result_type=Review,
        schema=schemas.REVIEW,
        subject=lambda review: review.source,
    ),
    Operation(
        path="compare",
        noun="comparison",
        form=CompareForm,
        run=_run_comparison,
        result_type=Comparison,
        schema=schemas.COMPARISON,
        subject=lambda comparison: comparison.b.source,
    ),
    Operation(
        path="project",
        noun="projection",
        form=ProjectForm,
        run=_run_projection,
        result_type=Projection,
        schema=schemas.PROJECTION,
        subject=lambda projection: projection.target,
    ),
    Operation(
        path="corrigenda/analyse",
        noun="analysis",
        form=CorrigendaForm,
        run=_run_analysis,
        result_type=Analysis,
        schema=schemas.ANALYSIS,
        subject=lambda analysis: "corrigenda",
    ),
)
