"""The page, the API's documentation, and the two requests that the page makes."""

import json
import mimetypes
from collections.abc import AsyncIterator
from contextlib import aclosing
from pathlib import Path
from typing import Any

from fastapi import APIRouter, FastAPI, Request, Response
from fastapi.responses import HTMLResponse, StreamingResponse
from fastapi.staticfiles import StaticFiles
from jinja2 import Environment, PackageLoader, StrictUndefined
from starlette.concurrency import run_in_threadpool

from smallprint import Review, SmallprintError
from smallprint.i18n import _, get_active_language, report_language, scripts, templates
from smallprint.web import choices, reference, serialization
from smallprint.web.corrections import apply_corrections
from smallprint.web.forms import ExportForm, read_form
from smallprint.web.jobs import Job
from smallprint.web.operations import OPERATIONS, Operation
from smallprint.web.settings import EXAMPLES, ServerSettings

_STATIC = Path(__file__).parent / "static"
# Windows may list scripts as plain text, which browsers then refuse to run.
mimetypes.add_type("text/javascript", ".js")

_templates = Environment(
    loader=PackageLoader("smallprint.web"),
    autoescape=True,
    undefined=StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
)
templates.install_translations(_templates)


def add_routes(app: FastAPI, settings: ServerSettings) -> None:
    router = APIRouter(include_in_schema=False)

    @router.get("/")
    def get_page(lang: str | None = None) -> Response:
        with report_language(lang or get_active_language()):
            return _render_template("page.html", settings=settings, operations=OPERATIONS, choices=choices)

    @router.get("/catalogue.js")
    def get_catalogue(lang: str) -> Response:
        with report_language(lang):
            return Response(scripts.build_prelude() + "export { _, ngettext };", media_type="text/javascript")

    @router.get("/docs")
    def get_docs(request: Request) -> Response:
        with report_language("en"):
            context = {"api": app.openapi(), "address": request.base_url, "reference": reference}
            return _render_template("docs.html", settings=settings, **context)

    for operation in OPERATIONS:
        _add_operation(router, operation)
    app.include_router(router)
    app.mount("/static", StaticFiles(directory=_STATIC))
    app.mount("/examples", StaticFiles(directory=EXAMPLES))


def _render_template(template: str, **context: object) -> Response:
    return HTMLResponse(_templates.get_template(template).render(context))


def _add_operation(router: APIRouter, operation: Operation[Any, Any]) -> None:
    @router.post(f"/page/{operation.path}")
    async def handle_run(request: Request) -> Response:
        """A line of JSON for each state of the work, and a last one with its result or error."""
        form, language = await read_form(request, operation.form)

        def run_operation(job: Job[bytes]) -> bytes:
            with report_language(language):
                return serialization.serialize_result(operation.run(form, job))

        job = Job(run_operation, request.app.state.scheduler)
        return StreamingResponse(_stream_states(job), media_type="application/x-ndjson")

    @router.post(f"/page/{operation.path}/export")
    async def handle_export(request: Request) -> Response:
        """It needs no model, so it does not wait for the workers."""
        form, language = await read_form(request, ExportForm)
        is_view = form.format == "view"
        format = "html" if is_view else operation.resolve_format(form.format)
        # In the page, any sentence of a review can be selected and corrected.
        options = {"link_all": True} if is_view and operation.result_type is Review else {}

        def create_export() -> Response:
            try:
                result = serialization.deserialize_result(operation.result_type, form.result.data)
            except ValueError, LookupError, TypeError:
                raise SmallprintError(_("This result is from another version. Make it again.")) from None
            with report_language(language):
                if isinstance(result, Review):
                    result = apply_corrections(result, form.corrections)
                return operation.create_download(result, format, form, **options)

        return await run_in_threadpool(create_export)


async def _stream_states(job: Job[bytes]) -> AsyncIterator[str | bytes]:
    async with aclosing(job.iter_states()) as states:
        async for state in states:
            yield json.dumps(state) + "\n"
    yield b'{"result": ' + job.result + b"}\n"
