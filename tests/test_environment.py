"""The Python version check, and telemetry as a mock proxy on loopback sees it."""

import os
import socketserver
import subprocess
import sys
import threading
import tomllib
from concurrent.futures import ThreadPoolExecutor
from importlib.util import find_spec
from pathlib import Path

import pytest
from platformdirs import user_cache_path

import smallprint
from smallprint.environment import REQUIRED_PYTHON

ROOT = Path(__file__).parents[1]
IDLE_SECONDS = 15
"""ONNX Runtime first connects about 10 seconds after its import."""

REVIEW = "smallprint.review('terms.txt')"
SCRIPTS = {
    "control": "import onnxruntime\nidle()",
    "library": f"import smallprint, onnxruntime\n{REVIEW}\nidle()",
    "batch": """
import smallprint
with smallprint.review_batch(['terms.txt']) as batch:
    assert next(iter(batch)).sentences
    idle()
""",
    # The worker starts before this process imports smallprint, so it inherits no telemetry variable.
    "cluster": """
from distributed import LocalCluster
with LocalCluster(n_workers=1, threads_per_worker=1, host='127.0.0.1', dashboard_address='127.0.0.1:0') as c:
    import smallprint
    with smallprint.review_batch(['terms.txt'], cluster=c.scheduler_address) as batch:
        assert next(iter(batch)).sentences
        idle()
""",
    "torch": """
from smallprint.training.finetune import torch
layer = torch.nn.Linear(2, 2)
layer(torch.ones(2)).sum().backward()
torch.optim.AdamW(layer.parameters(), fused=True).step()
from huggingface_hub.utils import build_hf_headers
assert 'torch' not in build_hf_headers()['user-agent']
idle()
""",
}
OPTIONAL_PACKAGES = {"cluster": "distributed", "torch": "torch"}


class ProxyHandler(socketserver.StreamRequestHandler):
    def handle(self):
        self.server.request_lines.append(self.rfile.readline())


def run_behind_proxy(script, directory):
    """Return the proxy's request lines and the files created in an empty home directory."""
    (home := directory / "home").mkdir()
    (directory / "terms.txt").write_text("We may close your account at any time and for any reason.")
    with socketserver.ThreadingTCPServer(("127.0.0.1", 0), ProxyHandler) as proxy:
        proxy.request_lines = []
        threading.Thread(target=proxy.serve_forever, args=[0.05]).start()
        proxy_url = f"http://127.0.0.1:{proxy.server_address[1]}"
        # Nothing else is inherited: CI and ORT_DISABLE_TELEMETRY would each disable the telemetry.
        environment = {
            "HOME": str(home),
            "PYTHONPATH": str(Path(smallprint.__file__).parents[1]),
            "SMALLPRINT_CACHE": os.environ.get("SMALLPRINT_CACHE") or str(user_cache_path("smallprint")),
            **dict.fromkeys(("http_proxy", "https_proxy", "HTTP_PROXY", "HTTPS_PROXY"), proxy_url),
        }
        prelude = f"import time\ndef idle(): time.sleep({IDLE_SECONDS})\n"
        try:
            process = subprocess.run(
                [sys.executable, "-c", prelude + script],
                cwd=directory,
                env=environment,
                capture_output=True,
                text=True,
                timeout=300,
            )
        finally:
            proxy.shutdown()
    assert process.returncode == 0, process.stderr
    return proxy.request_lines, [path for path in home.rglob("*") if path.is_file()]


@pytest.fixture(scope="module")
def proxy_runs(tmp_path_factory):
    """The scripts run concurrently, because they are mostly idle."""
    if sys.platform != "linux":
        pytest.skip("ONNX Runtime is known to use the proxy variables only on Linux")
    (terms_path := tmp_path_factory.mktemp("terms") / "terms.txt").write_text("We may change the fees.")
    smallprint.review(terms_path)  # Fills the cache.
    with ThreadPoolExecutor(len(SCRIPTS)) as pool:
        return {
            name: pool.submit(run_behind_proxy, script, tmp_path_factory.mktemp(name))
            for name, script in SCRIPTS.items()
            if find_spec(OPTIONAL_PACKAGES.get(name, "smallprint"))
        }


def test_the_proxy_detects_the_telemetry_of_onnxruntime_alone(proxy_runs):
    request_lines, home_files = proxy_runs["control"].result()
    assert request_lines
    assert home_files


@pytest.mark.parametrize("name", ["library", "batch", "cluster", "torch"])
def test_a_long_running_process_sends_nothing_and_writes_nothing_to_home(proxy_runs, name):
    if name not in proxy_runs:
        pytest.skip(f"needs {OPTIONAL_PACKAGES[name]}")
    request_lines, home_files = proxy_runs[name].result()
    assert (request_lines, home_files) == ([], [])


def test_an_earlier_import_of_onnxruntime_has_its_events_disabled_and_is_reported(monkeypatch):
    import onnxruntime

    calls = []
    monkeypatch.setattr(onnxruntime, "disable_telemetry_events", lambda: calls.append("disabled"))
    monkeypatch.delenv("ORT_DISABLE_TELEMETRY")
    with pytest.warns(RuntimeWarning, match="import smallprint first"):
        smallprint.environment.disable_telemetry()
    assert calls == ["disabled"]
    assert os.environ["ORT_DISABLE_TELEMETRY"] == "1"


@pytest.mark.parametrize("version", [(3, 11, 0), (3, 15, 1)])
@pytest.mark.parametrize(("program", "has_traceback"), [("bin/smallprint", False), ("host.py", True)])
def test_an_unsupported_python_gets_instructions(version, program, has_traceback):
    script = f"import sys; sys.version_info, sys.argv = {version}, [{program!r}]; import smallprint"
    process = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True)
    assert process.returncode == 1
    assert "uv tool install --python 3.14" in process.stderr
    assert ("Traceback" in process.stderr) == has_traceback


def test_all_files_require_the_same_python():
    major, minor = REQUIRED_PYTHON
    project = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]
    assert project["requires-python"] == f">={major}.{minor},<{major}.{minor + 1}"
    assert (ROOT / ".python-version").read_text() == f"{major}.{minor}\n"
