"""Starting the server."""

import errno
import socket
import threading
import webbrowser

import uvicorn

import smallprint
from smallprint.errors import SmallprintError
from smallprint.web.app import create_app
from smallprint.web.settings import EXAMPLES, ServerSettings


def create_listener(port: int) -> socket.socket:
    """On loopback only. Connections wait here until `run` is called."""
    try:
        listener = socket.create_server(("127.0.0.1", port))
    except OSError as error:
        cause = "is in use, perhaps by smallprint" if error.errno == errno.EADDRINUSE else "is not allowed"
        raise SmallprintError(
            f"Port {port} {cause}. Choose another with --port, or any free one with --port 0."
        ) from error
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, True)
    return listener


def get_url(listener: socket.socket) -> str:
    return "http://{}:{}/".format(*listener.getsockname())


def warm_up(settings: ServerSettings) -> None:
    """Load all that a review needs, so that a missing model stops the start and not the first request."""
    smallprint.review(EXAMPLES / "terms.md", model=settings.model, encoder=settings.encoder)


def open_in_browser(address: str) -> None:
    # Some browsers do not return until they are closed.
    threading.Thread(target=webbrowser.open, args=[address], daemon=True).start()


def create_server(settings: ServerSettings) -> uvicorn.Server:
    config = uvicorn.Config(
        create_app(settings),
        ws="none",
        log_level="warning",
        access_log=False,
        proxy_headers=False,
        server_header=False,
        timeout_graceful_shutdown=1,
    )
    return uvicorn.Server(config)


def run_server(listener: socket.socket, settings: ServerSettings) -> None:
    create_server(settings).run([listener])
