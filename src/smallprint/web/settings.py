"""What a server is started with."""

from dataclasses import dataclass
from pathlib import Path

from smallprint.web import MAX_UPLOAD, QUEUE

EXAMPLES = Path(__file__).parent.parent / "examples"


@dataclass(frozen=True, kw_only=True)
class ServerSettings:
    max_upload: int = MAX_UPLOAD
    """In megabytes, for a request with all its files."""
    queue: int = QUEUE
    """The most requests that may run or wait at once. With `max_upload`, it bounds their memory."""
    timeout: float | None = None
    """Seconds to read one file. By default it depends on the size of the file."""
    model: Path | None = None
    encoder: Path | None = None
