"""`smallprint serve`."""

import sys
from pathlib import Path

from click import command, option

from smallprint.cli import options
from smallprint.cli.output import detect_closed_pipe, handle_errors, print_message
from smallprint.web import MAX_UPLOAD, QUEUE


@command
@options.create_integer_option("--port", 0, 65535, default=8000, help="0 takes any free port.")
@option("--browser/--no-browser", default=None, help="Open the page. By default, if run in a terminal.")
@options.create_integer_option(
    "--max-upload",
    1,
    default=MAX_UPLOAD,
    metavar="MB",
    help="The largest request, with all its files.",
)
@options.create_integer_option(
    "--queue", 1, default=QUEUE, help="The most requests that may run or wait at once."
)
@options.timeout(help="Give up reading a file after this long. By default 60, or more if it is large.")
@options.model()
@options.encoder()
def serve(
    port: int,
    browser: bool | None,
    max_upload: int,
    queue: int,
    timeout: float | None,
    model: Path | None,
    encoder: Path | None,
) -> None:
    """Open a web page, and a JSON API, that only this computer can reach."""
    from smallprint.web import server
    from smallprint.web.settings import ServerSettings

    settings = ServerSettings(
        max_upload=max_upload, queue=queue, timeout=timeout, model=model, encoder=encoder
    )
    with handle_errors(None), server.create_listener(port) as listener:
        print_message("Loading the model. The first start also downloads it.")
        server.warm_up(settings)
        address = server.get_url(listener)
        with detect_closed_pipe():
            print(f"smallprint is ready at {address} (Ctrl+C stops it)", flush=True)
        if sys.stdout.isatty() if browser is None else browser:
            server.open_in_browser(address)
        server.run_server(listener, settings)
