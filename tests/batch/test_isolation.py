"""A PDF that blocks its reader is stopped, in the server and in the commands."""

import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import httpx
import psutil
import pytest
from click.testing import CliRunner

from smallprint.cli import app

SLOW_PDF = b"%PDF-1.7\n%%EOF\n"
UNFAIR = "We may suspend your account at any time, for any reason."
# Loaded by worker processes: the PDF parser records its process id and then blocks, as PDFium can.
SITECUSTOMIZE = """
import os, pathlib, sys, time
if "smallprint.utils.worker_main" in sys.orig_argv:
    from smallprint.readers import pdf

    def block(*arguments, **options):
        pathlib.Path(__file__).with_name(f"{os.getpid()}.pid").touch()
        time.sleep(600)

    pdf.parse_pdf = block
"""


@pytest.fixture(autouse=True)
def blocking_parser(tmp_path, monkeypatch):
    (tmp_path / "sitecustomize.py").write_text(SITECUSTOMIZE)
    monkeypatch.syspath_prepend(tmp_path)
    monkeypatch.chdir(tmp_path)


def get_blocked_pids():
    return [int(path.stem) for path in Path().glob("*.pid") if psutil.pid_exists(int(path.stem))]


def wait_until(condition):
    deadline = time.monotonic() + 60
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.02)


def test_other_requests_go_on_and_a_disconnect_kills_the_reader(start_server):
    slow_upload = {"document": ("slow.pdf", SLOW_PDF)}
    with httpx.Client(base_url=start_server(), timeout=60, trust_env=False) as client:
        with (
            client.stream("POST", "/page/review", files=slow_upload),
            client.stream("POST", "/page/review", files=slow_upload),
        ):
            wait_until(lambda: len(get_blocked_pids()) == 2)
            assert client.post("/api/review", json={"document": UNFAIR}).is_success
            assert len(get_blocked_pids()) == 2
        wait_until(lambda: not get_blocked_pids())


def test_every_operation_times_out(start_server):
    fields = {"review": ["document"], "compare": ["a", "b"], "corrigenda/analyse": ["corrigenda"]}

    def post_slow_pdf(path):
        uploads = dict.fromkeys(fields.get(path, ["source", "target"]), ("slow.pdf", SLOW_PDF))
        return client.post(f"/api/{path}", files=uploads)

    with httpx.Client(base_url=start_server(timeout=2), timeout=60, trust_env=False) as client:
        with ThreadPoolExecutor() as pool:
            responses = list(pool.map(post_slow_pdf, [*fields, "project"]))
        assert [(r.status_code, "after 2 seconds" in r.text) for r in responses] == [(422, True)] * 4
        assert not get_blocked_pids()


@pytest.mark.parametrize(
    "command",
    [
        "review",
        "tag",
        "project tagged.xml",
        "compare tagged.xml",
        "corrigenda parse",
        "corrigenda analyse",
        "corrigenda apply tagged.xml",
        "corrigenda draft tagged.xml",
        "corrigenda convert",
        "corrigenda convert tagged.xml --act",
    ],
)
def test_a_command_times_out_by_default(command, monkeypatch):
    monkeypatch.setattr("smallprint.readers.isolation.BASE_TIMEOUT", 0.5)
    Path("slow.pdf").write_bytes(SLOW_PDF)
    Path("tagged.xml").write_text(f"<ter2>{UNFAIR}</ter2>")
    result = CliRunner().invoke(app, [*command.split(), "slow.pdf"])
    assert (result.exit_code, "after 0.5 seconds" in result.stderr) == (2, True)
    assert not get_blocked_pids()
