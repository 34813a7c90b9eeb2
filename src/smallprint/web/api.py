"""`POST /api/...`: a route for each operation, and its description."""

import json
from contextlib import aclosing
from typing import Any

from fastapi import FastAPI, Request, Response
from starlette.requests import ClientDisconnect

from smallprint.i18n import report_language
from smallprint.web.forms import read_form
from smallprint.web.jobs import Job
from smallprint.web.operations import OPERATIONS, Operation
from smallprint.web.schemas import Error

_ERROR_DESCRIPTIONS = {
    400: "The body is not what its Content-Type says.",
    403: "The Host or Origin header is not this server's.",
    413: "The request is larger than the limit.",
    415: "The body is neither a form nor JSON.",
    422: "A field is wrong, or a document cannot be read.",
    503: "The queue is full. Try again after the seconds in Retry-After.",
}
_ERROR_RESPONSES: dict[int | str, Any] = {
    code: {"description": why, "model": Error} for code, why in _ERROR_DESCRIPTIONS.items()
}


def add_routes(app: FastAPI) -> None:
    for operation in OPERATIONS:
        _add_route(app, operation)


def _add_route(app: FastAPI, operation: Operation[Any, Any]) -> None:
    media_types = {file_type.media_type for file_type in operation.file_types.values()} - {"application/json"}
    success_response = {
        "description": "The result, as the command writes it.",
        "content": {kind: {"schema": {"type": "string", "format": "binary"}} for kind in sorted(media_types)},
    }

    @app.post(
        f"/api/{operation.path}",
        operation_id=operation.path.replace("/", "_"),
        summary=operation.run.__doc__,
        response_model=operation.schema,
        responses={200: success_response, **_ERROR_RESPONSES},
        openapi_extra={"requestBody": _describe_request_body(operation)},
    )
    async def handle_request(request: Request) -> Response:
        form, language = await read_form(request, operation.form)
        format = operation.resolve_format(form.format)

        def run_operation(job: Job[Response]) -> Response:
            with report_language(language):
                return operation.create_download(operation.run(form, job), format, form)

        job = Job(run_operation, app.state.scheduler)
        async with aclosing(job.iter_states()) as states:
            async for _ in states:
                if await request.is_disconnected():
                    raise ClientDisconnect
        return job.result


def _describe_request_body(operation: Operation[Any, Any]) -> dict[str, Any]:
    """FastAPI cannot describe it, because `read_form` does the parsing."""
    form = operation.form.model_json_schema()
    form["properties"]["format"]["enum"] = list(operation.file_types)
    # In JSON, a document is text.
    text = json.loads(
        json.dumps(form), object_hook=lambda part: {k: v for k, v in part.items() if v != "binary"}
    )
    content = {"multipart/form-data": {"schema": form}, "application/json": {"schema": text}}
    return {"required": True, "content": content}
