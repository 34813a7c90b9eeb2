"""The encoder's download, against a mock hub on loopback."""

import hashlib
import socket
import threading
from concurrent.futures import ThreadPoolExecutor
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import huggingface_hub
import pytest
from huggingface_hub import constants

from smallprint import ModelError
from smallprint.encoder import download
from smallprint.encoder.download import DownloadError, fetch_file
from smallprint.encoder.encoder import Encoder

CONTENT = bytes(range(256)) * 40
REVISION = "1" * 40


class HubHandler(BaseHTTPRequestHandler):
    """Applies the next of `server.faults` to each request."""

    def do_GET(self):
        self.server.requests.append((self.path, self.headers))
        fault = self.server.faults.pop(0) if self.server.faults else None
        range_header = None if fault == "ignore_range" else self.headers["Range"]
        offset = int(range_header.removeprefix("bytes=").rstrip("-")) if range_header else 0
        status = fault if isinstance(fault, int) else 206 if offset else 200
        if offset >= len(CONTENT):
            status = 416
        body = (CONTENT[::-1] if fault == "corrupt" else CONTENT)[offset:] if status < 300 else b""
        self.send_response(status)
        self.send_header("Content-Length", str(len(body)))
        if status == 302:
            self.send_header("Location", "/storage")
        self.end_headers()
        self.wfile.write(body[:1000] if fault == "disconnect" else body)

    def log_message(self, *_):
        pass


def set_endpoint(monkeypatch, port):
    template = f"http://127.0.0.1:{port}/{{repo_id}}/resolve/{{revision}}/{{filename}}"
    monkeypatch.setattr(constants, "HUGGINGFACE_CO_URL_TEMPLATE", template)


@pytest.fixture
def hub(tmp_path, monkeypatch):
    monkeypatch.setattr(constants, "HF_HUB_CACHE", str(tmp_path))
    monkeypatch.setattr(constants, "HF_HUB_OFFLINE", False)
    monkeypatch.setattr(download, "_RETRY_DELAY_SECONDS", 0)
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    huggingface_hub.close_session()
    with ThreadingHTTPServer(("127.0.0.1", 0), HubHandler) as server:
        server.requests, server.faults = [], []
        set_endpoint(monkeypatch, server.server_port)
        threading.Thread(target=server.serve_forever, args=[0.01]).start()
        yield server
        server.shutdown()
    huggingface_hub.close_session()


def fetch_weights(revision=REVISION):
    return fetch_file("owner/model", revision, "weights.bin", hashlib.sha256(CONTENT).hexdigest())


def get_ranges(hub):
    return [headers["Range"] for _, headers in hub.requests]


def test_the_pinned_revision_is_downloaded_once(hub):
    with ThreadPoolExecutor() as pool:
        [path] = set(pool.map(fetch_weights, [REVISION] * 3))
    assert path.read_bytes() == CONTENT
    assert [url for url, _ in hub.requests] == [f"/owner/model/resolve/{REVISION}/weights.bin"]
    assert huggingface_hub.try_to_load_from_cache("owner/model", path.name, revision=REVISION) == str(path)


def test_an_identical_file_of_another_revision_is_reused(hub):
    assert fetch_weights("2" * 40) == fetch_weights()
    assert len(hub.requests) == 1


def test_no_credentials_or_environment_details_are_sent(hub, tmp_path, monkeypatch):
    (tmp_path / ".netrc").write_text("default login user password example")
    monkeypatch.setenv("HOME", str(tmp_path))
    monkeypatch.setenv("HF_TOKEN", "hf_example")
    monkeypatch.setattr(constants, "HF_HUB_DISABLE_TELEMETRY", False)
    hub.faults = [302]
    assert fetch_weights().read_bytes() == CONTENT
    assert len(hub.requests) == 2
    for _, headers in hub.requests:
        assert "Authorization" not in headers
        assert headers["User-Agent"].startswith("python-httpx")


def test_a_damaged_cached_file_is_downloaded_again(hub):
    fetch_weights().write_bytes(CONTENT[::-1])
    assert fetch_weights().read_bytes() == CONTENT


@pytest.mark.parametrize(
    ("faults", "expected_ranges"),
    [
        ([503, 503, 429], [None] * 4),
        (["corrupt"], [None, None]),
        (["disconnect"] * 7, [None, *(f"bytes={count}000-" for count in range(1, 8))]),
        (["disconnect", "ignore_range"], [None, "bytes=1000-"]),
        (["disconnect", "corrupt"], [None, "bytes=1000-", None]),
    ],
)
def test_transient_faults_are_retried(hub, faults, expected_ranges):
    hub.faults = list(faults)
    assert fetch_weights().read_bytes() == CONTENT
    assert get_ranges(hub) == expected_ranges


def test_the_next_run_resumes_an_interrupted_download(hub):
    hub.faults = ["disconnect", 403]
    with pytest.raises(DownloadError):
        fetch_weights()
    hub.requests.clear()
    assert fetch_weights().read_bytes() == CONTENT
    assert get_ranges(hub) == ["bytes=1000-"]


def test_a_download_interrupted_after_its_last_byte_is_kept(hub, tmp_path):
    fetch_weights().rename(
        next(tmp_path.glob("*/blobs")) / f"{hashlib.sha256(CONTENT).hexdigest()}.incomplete"
    )
    assert fetch_weights().read_bytes() == CONTENT
    assert get_ranges(hub) == [None, f"bytes={len(CONTENT)}-"]


@pytest.mark.parametrize(
    ("fault", "message", "request_count"), [("corrupt", "SHA-256", 2), (503, "503", 5), (404, "404", 1)]
)
def test_a_persistent_fault_is_reported_and_caches_no_file(hub, tmp_path, fault, message, request_count):
    hub.faults = [fault] * 10
    with pytest.raises(DownloadError, match=message):
        fetch_weights()
    assert len(hub.requests) == request_count
    assert not list(tmp_path.rglob("weights.bin"))


def test_offline_mode_sends_no_request(hub, monkeypatch):
    monkeypatch.setattr(constants, "HF_HUB_OFFLINE", True)
    with pytest.raises(DownloadError, match="offline"):
        fetch_weights()
    assert not hub.requests


def test_without_a_connection_the_error_explains_offline_use(hub, tmp_path, monkeypatch):
    monkeypatch.setenv("SMALLPRINT_CACHE", str(tmp_path / "cache"))
    monkeypatch.delenv("SMALLPRINT_ENCODER", raising=False)
    with socket.socket() as unconnected_socket:
        unconnected_socket.bind(("127.0.0.1", 0))
        set_endpoint(monkeypatch, unconnected_socket.getsockname()[1])
        with pytest.raises(ModelError, match=r"not be downloaded.*model\.safetensors.*--encoder DIR"):
            Encoder()
