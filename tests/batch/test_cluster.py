"""A real Dask scheduler and two worker processes, on loopback."""

import shutil
import socket
import subprocess
import sys
from contextlib import ExitStack
from pathlib import Path

import pytest

import smallprint
from smallprint import SmallprintError, review_batch
from smallprint.models.serialization import SHIPPED_MODEL_DIRECTORY

distributed = pytest.importorskip("distributed")

LOOPBACK = ("--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0")


@pytest.fixture(scope="module")
def cluster(tmp_path_factory):
    """Its processes have another working folder, so no relative path leads them to a test's files."""
    home = tmp_path_factory.mktemp("cluster")
    found = ("--scheduler-file", str(home / "scheduler.json"))
    with ExitStack() as stack:

        def start(role, *options):
            command = [sys.executable, "-m", f"distributed.cli.dask_{role}", *LOOPBACK, *found, *options]
            process = stack.enter_context(subprocess.Popen(command, cwd=home, stderr=subprocess.DEVNULL))
            stack.callback(process.kill)
            return process

        start("scheduler", "--port", "0")
        workers = [start("worker", "--no-nanny", "--nthreads", "1", "--name", name) for name in "01"]
        client = stack.enter_context(distributed.Client(scheduler_file=found[1], set_as_default=False))
        client.wait_for_workers(2, timeout=60)
        yield client, workers


@pytest.fixture(autouse=True)
def working_directory(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("in").mkdir()
    for number in range(40):
        Path(f"in/{number:02}.txt").write_text(
            f"We may close your account after {number} days. You owe a goat."
        )


def test_other_versions_are_refused(cluster, monkeypatch):
    address = cluster[0].scheduler.address
    monkeypatch.setattr("smallprint.batch.cluster.get_release", lambda: "0.0.1")
    with pytest.raises(SmallprintError, match="must match"), review_batch("in", cluster=address) as batch:
        list(batch)


def test_a_killed_worker_changes_no_result(cluster):
    client, workers = cluster
    Path("in/20.txt").write_text("")
    Path("ours").mkdir()
    Path("ours/terms.txt").write_text("You must pay within ten days.")
    shutil.copytree(SHIPPED_MODEL_DIRECTORY, "model")
    options = {"standard": "ours", "model": "model", "country": "FR", "top": 1}
    with review_batch("in", cluster=client.scheduler.address, **options) as batch:
        results = iter(batch)
        found = [next(results)]
        busy = max(client.processing().items(), key=lambda pair: len(pair[1]))
        assert busy[1]
        workers[int(client.scheduler_info()["workers"][busy[0]]["name"])].kill()
        found += results
    assert len(client.nthreads()) == 1
    expected = list(smallprint.review_all(sorted(Path("in").iterdir()), **options))
    assert found.pop(20).error == expected.pop(20).error
    assert found == expected


def test_an_unreachable_scheduler_is_named(monkeypatch):
    monkeypatch.setattr("smallprint.batch.cluster.CONNECT_TIMEOUT", 0.3)
    with socket.socket() as silent:
        silent.bind(("127.0.0.1", 0))
        address = f"tcp://127.0.0.1:{silent.getsockname()[1]}"
        with (
            pytest.raises(SmallprintError, match=f"reached at {address}"),
            review_batch("in", cluster=address),
        ):
            pass
