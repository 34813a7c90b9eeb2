"""Middleware that checks the origin, size and number of requests, and adds security headers to responses."""

import asyncio
import logging
import re
import traceback
from contextlib import suppress

from starlette.datastructures import Headers, MutableHeaders
from starlette.exceptions import HTTPException
from starlette.requests import ClientDisconnect, Request
from starlette.responses import Response
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from smallprint.errors import ReadError, SmallprintError
from smallprint.i18n import _, negotiate_language, report_language
from smallprint.reports.failures import translate_read_error
from smallprint.text.sanitization import dump_safe_json
from smallprint.web.settings import ServerSettings

# Any other name could be a web site's own, pointed at this machine. A tunnel may change the port.
_LOOPBACK_HOST = re.compile(r"(?:localhost|127\.0\.0\.1|\[::1\])(?::\d+)?")
_EXPORT_EXTRA_MEGABYTES = 50  # Megabytes. A result that the page sends back can be larger than its document.
_DRAIN_TIMEOUT = 10  # Seconds.
_HEADERS = {
    "Cache-Control": "no-store",
    # A framed report inherits this. Its own policy then allows only its own inline style and script.
    "Content-Security-Policy": "default-src 'none'; script-src 'self' 'unsafe-inline'; "
    "style-src 'self' 'unsafe-inline'; img-src 'self' data:; connect-src 'self'; frame-src blob:; "
    "base-uri 'none'; form-action 'none'; frame-ancestors 'self'",
    "Cross-Origin-Opener-Policy": "same-origin",
    "Cross-Origin-Resource-Policy": "same-origin",
    "Referrer-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
}


class SecurityMiddleware:
    def __init__(self, app: ASGIApp, settings: ServerSettings) -> None:
        self._app, self._settings = app, settings
        self._active_count = 0

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            return await self._app(scope, receive, send)
        headers = Headers(scope=scope)
        limit = self._settings.max_upload + _EXPORT_EXTRA_MEGABYTES * scope["path"].endswith("/export")
        exchange = _Exchange(headers, receive, send, limit)
        with report_language(negotiate_language(headers.get("accept-language"))):
            try:
                _check_origin(headers)
                exchange.check_size(int(headers.get("content-length", 0)))
                serve = self._serve_queued if scope["method"] == "POST" else self._app
                await serve(scope, exchange.receive, exchange.send)
            except ClientDisconnect:
                pass
            except asyncio.CancelledError:  # By Ctrl+C.
                await exchange.send_error(scope, HTTPException(503, _("smallprint was stopped.")))
            except Exception as error:
                await exchange.send_error(scope, error)
        return None

    async def _serve_queued(self, scope: Scope, receive: Receive, send: Send) -> None:
        """Reserve a queue slot before the body is read, since waiting bodies are what uses memory."""
        if self._active_count >= self._settings.queue:
            message = _(
                "smallprint is busy: its queue of {limit} is full. Try again in a moment.",
                limit=self._settings.queue,
            )
            raise HTTPException(503, message, {"Retry-After": "5"})
        self._active_count += 1
        try:
            await self._app(scope, receive, send)
        finally:
            self._active_count -= 1


def _check_origin(headers: Headers) -> None:
    host = headers.get("host", "").lower()
    if not _LOOPBACK_HOST.fullmatch(host):
        raise HTTPException(403, "Foreign Host header: smallprint answers only as 127.0.0.1 or localhost.")
    if any(origin.lower() != f"http://{host}" for origin in headers.getlist("origin")):
        raise HTTPException(403, "Foreign Origin header: smallprint answers no other web site.")


class _Exchange:
    """One request's body, counted as it arrives, and its answer."""

    def __init__(self, headers: Headers, receive: Receive, send: Send, megabytes: int) -> None:
        self._receive, self._send, self._megabytes = receive, send, megabytes
        self._size, self._has_responded = 0, False
        self._is_unread = "content-length" in headers or "transfer-encoding" in headers

    def check_size(self, size: int) -> None:
        if size > self._megabytes * 10**6:
            message = _("The upload is larger than the limit of {limit} MB.", limit=self._megabytes)
            raise HTTPException(413, message)

    async def receive(self) -> Message:
        message = await self._receive_message()
        self._size += len(message.get("body", b""))
        self.check_size(self._size)
        return message

    async def send(self, message: Message) -> None:
        if message["type"] == "http.response.start":
            self._has_responded = True
            MutableHeaders(scope=message).update(_HEADERS)
        elif self._is_unread and not message.get("more_body"):
            # A client that is still sending would see a broken connection, and not the refusal.
            await self._send({**message, "more_body": True})
            with suppress(TimeoutError):
                async with asyncio.timeout(_DRAIN_TIMEOUT):
                    while self._is_unread:
                        await self._receive_message()
            message = {"type": "http.response.body"}
        await self._send(message)

    async def send_error(self, scope: Scope, error: Exception) -> None:
        response = create_error_response(error)
        if self._has_responded:  # Only the page's stream of progress, which ends in its error.
            await self.send({"type": "http.response.body", "body": response.body})
        else:
            await response(scope, self.receive, self.send)

    async def _receive_message(self) -> Message:
        message = await self._receive()
        self._is_unread = message.get("more_body", False)
        return message


def _to_http_exception(error: Exception) -> HTTPException:
    if isinstance(error, HTTPException):
        return error
    if isinstance(error, SmallprintError):
        return HTTPException(
            422, translate_read_error(str(error)) if isinstance(error, ReadError) else str(error)
        )
    # Its message may quote the document, so the log gets only its type and its traceback.
    stack = "".join(traceback.format_tb(error.__traceback__))
    logging.getLogger("uvicorn.error").error("%s\n%s", type(error).__name__, stack)
    return HTTPException(500, _("smallprint failed on this request. Its terminal shows where."))


def create_error_response(error: Exception) -> Response:
    failure = _to_http_exception(error)
    body = dump_safe_json({"error": failure.detail}) + "\n"
    return Response(body, failure.status_code, failure.headers, "application/json")


async def handle_exception(request: Request, error: Exception) -> Response:
    return create_error_response(error)
