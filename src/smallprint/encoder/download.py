"""Downloads one file of a pinned revision from the Hugging Face hub into the hub client's cache.

`hf_hub_download` verifies no checksum, discards an interrupted download, and by default sends the user's
token and a description of the environment. Only the client's settings and HTTP session are used here.
"""

import time
from hashlib import file_digest
from http import HTTPStatus
from pathlib import Path

_MAX_ATTEMPTS = 5
"""Consecutive failed requests. The count restarts whenever a request extends the file."""
_RETRY_DELAY_SECONDS = 1.0
_RETRY_STATUS_CODES = (408, 429, 500, 502, 503, 504)
_MIN_TIMEOUT_SECONDS = 60


class DownloadError(Exception):
    """The message is the cause alone."""


def has_checksum(path: Path, sha256: str) -> bool:
    try:
        with path.open("rb") as file:
            return file_digest(file, "sha256").hexdigest() == sha256
    except OSError:
        return False


def fetch_file(repository: str, revision: str, filename: str, sha256: str) -> Path:
    """Return the path of a copy with the checksum `sha256`, and download one if the cache has none."""
    import httpx2
    from filelock import FileLock
    from huggingface_hub import constants, hf_hub_url

    repository_directory = Path(constants.HF_HUB_CACHE, f"models--{repository.replace('/', '--')}")
    # Another revision may contain the same file.
    for cached_path in repository_directory.glob(f"snapshots/*/{filename}"):
        if has_checksum(cached_path, sha256):
            return cached_path
    path = repository_directory / "snapshots" / revision / filename
    partial_path = repository_directory / "blobs" / f"{sha256}.incomplete"
    lock_path = Path(constants.HF_HUB_CACHE, ".locks", repository_directory.name, f"{sha256}.lock")
    try:
        for directory in (path.parent, partial_path.parent, lock_path.parent):
            directory.mkdir(parents=True, exist_ok=True)
        with FileLock(lock_path):
            if not has_checksum(path, sha256):  # Another process may have downloaded it.
                _download_verified(hf_hub_url(repository, filename, revision=revision), partial_path, sha256)
                partial_path.replace(path)
    except httpx2.HTTPStatusError as error:
        raise DownloadError(f"HTTP status {error.response.status_code} for {filename}") from error
    except (httpx2.HTTPError, httpx2.InvalidURL, OSError) as error:
        cause = str(error).partition("\n")[0].partition(". ")[0]
        raise DownloadError(cause or type(error).__name__) from error
    return path


def _download_verified(url: str, path: Path, sha256: str) -> None:
    """The second attempt starts at offset 0, because the damage may be in the part that was resumed."""
    for _ in range(2):
        _download_with_retries(url, path)
        if has_checksum(path, sha256):
            return
        path.unlink()
    raise DownloadError(f"the SHA-256 of {url} is not {sha256}")


def _download_with_retries(url: str, path: Path) -> None:
    import httpx2

    path.touch()
    failure_count = 0
    largest_size = path.stat().st_size
    while True:
        try:
            return _append_remaining_bytes(url, path)
        except (httpx2.TransportError, httpx2.HTTPStatusError) as error:
            size = path.stat().st_size
            failure_count = 1 if size > largest_size else failure_count + 1
            largest_size = max(size, largest_size)
            if isinstance(error, httpx2.HTTPStatusError):
                is_transient = error.response.status_code in _RETRY_STATUS_CODES
            else:  # A machine without a network fails at once.
                is_offline = isinstance(
                    error, httpx2.ConnectError | httpx2.ConnectTimeout | httpx2.ProxyError
                )
                is_transient = size > 0 or not is_offline
            if not is_transient or failure_count == _MAX_ATTEMPTS:
                raise
        time.sleep(_RETRY_DELAY_SECONDS * 2 ** (failure_count - 1))


def _append_remaining_bytes(url: str, path: Path) -> None:
    from huggingface_hub import constants, get_session
    from huggingface_hub.utils.tqdm import tqdm

    offset = path.stat().st_size
    headers = {"Accept-Encoding": "identity"} | ({"Range": f"bytes={offset}-"} if offset else {})
    timeout = max(constants.HF_HUB_DOWNLOAD_TIMEOUT, _MIN_TIMEOUT_SECONDS)
    with get_session().stream(
        "GET", url, headers=headers, timeout=timeout, follow_redirects=True
    ) as response:
        if response.status_code == HTTPStatus.REQUESTED_RANGE_NOT_SATISFIABLE:
            return  # The file is complete or too long, which its checksum will show.
        response.raise_for_status()
        if response.status_code != HTTPStatus.PARTIAL_CONTENT:
            offset = 0
        length = response.headers.get("Content-Length")
        progress = tqdm(
            desc=url.rpartition("/")[2],
            initial=offset,
            total=offset + int(length) if length else None,
            unit="B",
            unit_scale=True,
            disable=None,  # Shown on a terminal only.
        )
        with progress, path.open("ab" if offset else "wb") as file:
            for chunk in response.iter_bytes():
                progress.update(file.write(chunk))
