"""The application, put together."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, closing

from fastapi import FastAPI
from starlette.exceptions import HTTPException

from smallprint import __version__
from smallprint.web import api, pages
from smallprint.web.jobs import JobScheduler
from smallprint.web.middleware import SecurityMiddleware, handle_exception
from smallprint.web.settings import ServerSettings


@asynccontextmanager
async def _manage_readers(app: FastAPI) -> AsyncIterator[None]:
    workers: JobScheduler = app.state.scheduler
    with closing(workers.readers):
        workers.job_threads.submit(workers.warm_up_readers)
        yield


def create_app(settings: ServerSettings) -> FastAPI:
    app = FastAPI(
        lifespan=_manage_readers,
        title="smallprint",
        version=__version__,
        summary="Reads the small print of legal texts, on your own machine.",
        # FastAPI's own pages load their scripts from a CDN; `pages` has ours.
        docs_url=None,
        redoc_url=None,
        # An environment variable could otherwise send requests and errors to a collector.
        telemetry={"tracing": False, "metrics": False, "logs": False, "auto_configure": False},
        # The middleware handles all other errors.
        exception_handlers={HTTPException: handle_exception},
    )
    app.state.scheduler = JobScheduler(settings)
    api.add_routes(app)
    pages.add_routes(app, settings)
    app.add_middleware(SecurityMiddleware, settings=settings)
    return app
