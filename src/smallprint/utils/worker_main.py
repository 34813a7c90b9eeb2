"""The main module of a `Worker`'s process: executes its calls, and exits with its parent."""

import faulthandler
import os
import pickle
import signal
import sys
import threading
import traceback
from contextlib import suppress
from queue import Empty, SimpleQueue
from typing import Any, BinaryIO

from smallprint.errors import ReadError, SmallprintError
from smallprint.utils.files import get_file_name

_IDLE_TIMEOUT = 600  # Seconds, after which a cluster gets its memory back.
_PR_SET_PDEATHSIG = 1


def main() -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    if sys.platform == "linux":
        import ctypes

        ctypes.CDLL(None).prctl(_PR_SET_PDEATHSIG, signal.SIGKILL)
    # The pipes move out of the way of any library that prints.
    requests, responses = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb")
    devnull = os.open(os.devnull, os.O_RDWR)
    os.dup2(devnull, 0)
    os.dup2(devnull, 1)
    calls: SimpleQueue[Any] = SimpleQueue()
    threading.Thread(target=_read_requests, args=(requests, calls), daemon=True).start()
    idle_timeout = None if "--persistent" in sys.argv else _IDLE_TIMEOUT
    with suppress(Empty, OSError):
        while True:
            function, arguments, timeout = calls.get(timeout=idle_timeout)
            if timeout:  # Ends an orphan that is stuck in C code, where `_listen` cannot run.
                faulthandler.dump_traceback_later(2 * timeout + 5, exit=True, file=devnull)
            pickle.dump(_execute_call(function, arguments), responses)
            responses.flush()
            faulthandler.cancel_dump_traceback_later()
            del function, arguments  # An idle process must not hold a document.
    os._exit(0)


def _read_requests(requests: BinaryIO, calls: SimpleQueue[Any]) -> None:
    """Queue `requests` until the pipe closes, which happens however the parent exits."""
    try:
        while True:
            calls.put(pickle.load(requests))
    finally:
        os._exit(0)


def _execute_call(function: Any, arguments: tuple[object, ...]) -> object:
    try:
        return function(*arguments)
    except SmallprintError as error:
        return error
    except Exception as error:  # Its message is left out: it may name a folder.
        frame = traceback.extract_tb(error.__traceback__)[-1]
        location = f"{get_file_name(frame.filename)}, line {frame.lineno}"
        return ReadError(f"It caused an unexpected {type(error).__name__} in {location}.")


if __name__ == "__main__":
    main()
