"""Batches on this machine. Most tests put a stand-in for the model, which takes a second to load."""

import csv
import json
import os
import pickle
import sqlite3
import sys
import time
import zipfile
import zlib
from contextlib import suppress
from hashlib import sha256
from itertools import count
from pathlib import Path
from types import SimpleNamespace

import psutil
import pytest
from click.testing import CliRunner

import smallprint
from smallprint import ReadError, SmallprintError, review_batch
from smallprint.batch import serialization
from smallprint.batch.journal import Journal
from smallprint.cli import app
from smallprint.readers import find_documents
from smallprint.reports.json import to_dict
from smallprint.utils import worker

requires_posix = pytest.mark.skipif(os.name == "nt", reason="Needs named pipes.")
UNFAIR = "We may suspend your account if you break these rules."


def invoke_review(arguments, **options):
    return CliRunner().invoke(app, ["review", *arguments.split()], catch_exceptions=False, **options)


def parse_rows(text):
    return [json.loads(line) for line in text.splitlines()]


def wait_until(condition):
    deadline = time.monotonic() + 60
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.02)


def has_ended(process):
    with suppress(psutil.NoSuchProcess):
        return process.status() == psutil.STATUS_ZOMBIE
    return True


@pytest.fixture(autouse=True)
def working_directory(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("in").mkdir()
    for name in "abc":
        Path("in", f"{name}.txt").write_text(f"{UNFAIR} This is text {name}.")


@pytest.fixture
def executor(monkeypatch, make_review):
    class FakeExecutor:
        concurrency = 1

        def __init__(self):
            self.model, self.reviewed, self.stop_at = "one", [], None

        def prepare(self, settings):
            return self.model

        def review(self, settings, file):
            if (name := Path(file.name).name) == self.stop_at:
                raise SmallprintError("Stopped.")
            self.reviewed.append(name)
            line = {"text": file.data.decode(), "tags": "ter2" if name == "a.txt" else ""}
            digest = sha256(file.data).hexdigest()
            return make_review({"lines": [line]}, source=file.name, model=self.model, sha256=digest)

        def close(self):
            pass

    monkeypatch.setattr("smallprint.batch._create_executor", lambda *_: fake_executor)
    return (fake_executor := FakeExecutor())


@pytest.fixture
def interrupted_run(executor):
    """A run to out.jsonl has finished a.txt and b.txt."""
    executor.stop_at = "c.txt"
    assert invoke_review("in -o out.jsonl").exit_code == 2
    assert not Path("out.jsonl").exists()
    executor.stop_at, executor.reviewed = None, []


def test_the_order_is_that_of_the_arguments_and_then_of_the_paths(executor):
    for name in ("a/z.txt", "a b/y.md", "a-b.txt", "Z.TXT", "é.txt", ".DS_Store", "~$terms.docx"):
        Path("in", name).parent.mkdir(exist_ok=True)
        Path("in", name).write_text("Words.")
    with review_batch(["in/c.txt", "in"]) as batch:
        assert len(batch) == 9
        assert [Path(result.source) for result in batch] == [Path("in/c.txt"), *find_documents(Path("in"))]


def test_only_so_many_files_are_ahead_of_the_caller(executor):
    with review_batch(["in"] * 100) as batch:
        next(iter(batch))
        time.sleep(0.2)
        assert len(executor.reviewed) <= 32


@pytest.mark.parametrize(
    ("change", "options", "again"),
    [
        (lambda executor: None, "", "c"),
        (lambda executor: Path("in/b.txt").write_text("New words."), "", "bc"),
        (lambda executor: Path("in/aa.txt").write_text("New words."), "", ["aa", "c"]),
        (lambda executor: Path("in/b.txt").unlink(), "", "c"),
        (lambda executor: setattr(executor, "model", "two"), "", "abc"),
        (lambda executor: Path("out.jsonl.unfinished/reviews.sqlite").write_bytes(b"torn" * 999), "", "abc"),
        (lambda executor: os.truncate("out.jsonl.unfinished/reviews.sqlite", 9000), "", "abc"),
        (lambda executor: None, "--country FR", "abc"),
        (lambda executor: None, "--report-lang de", "abc"),
        (lambda executor: None, "--standard in", "abc"),
        (lambda executor: None, "--timeout 99", "c"),
    ],
)
def test_a_second_run_does_only_what_is_missing_or_stale(change, options, again, executor, interrupted_run):
    change(executor)
    assert invoke_review(f"in -o out.jsonl --fail-on 2 {options}").exit_code == 1
    assert executor.reviewed == [f"{name}.txt" for name in again]
    assert Path("out.jsonl").read_text("utf-8") == invoke_review(f"in --format jsonl {options}").stdout
    assert sorted(os.listdir()) == ["in", "out.jsonl"]  # noqa: PTH208


def test_a_second_run_at_the_same_time_is_refused(executor):
    with review_batch("in", journal="out.csv.unfinished") as batch:
        assert "Another run" in invoke_review("in -o out.csv").stderr
        assert len(list(batch)) == 3


def test_a_full_disk_keeps_the_progress_and_the_earlier_output(executor, interrupted_run, monkeypatch):
    def open_full(journal):
        opened(journal)
        journal._database.execute("PRAGMA max_page_count = 1")

    opened = Journal._open_database
    Path("out.jsonl").write_text("earlier")
    Path("in/c.txt").write_text(os.urandom(20_000).hex())
    with monkeypatch.context() as patch:
        patch.setattr(Journal, "_open_database", open_full)
        result = invoke_review("in -o out.jsonl")
    assert (result.exit_code, Path("out.jsonl").read_text()) == (2, "earlier")
    assert "disk is full" in result.stderr
    assert "2 of 3" in invoke_review("in -o out.jsonl").stderr


def test_a_journal_cannot_run_code(executor, interrupted_run):
    class Trap:
        def __reduce__(self):
            return os.mkdir, ("sprung",)

    trap = zlib.compress(pickle.dumps(Trap()))
    with pytest.raises(ValueError):
        serialization.deserialize_result(trap)
    database = sqlite3.connect("out.jsonl.unfinished/reviews.sqlite", isolation_level=None)
    database.execute("UPDATE reviews SET review = ?", (trap,))
    database.close()
    assert invoke_review("in -o out.jsonl").exit_code == 0
    assert (len(executor.reviewed), Path("sprung").exists()) == (3, False)


def test_every_row_has_its_evidence(executor):
    invoke_review("in absent.txt -o out.csv")
    with Path("out.csv").open(encoding="utf-8-sig") as table:
        found = [(row["sha256"], row["language"], row["model"]) for row in csv.DictReader(table)]
    digests = [sha256(path.read_bytes()).hexdigest() for path in find_documents(Path("in"))]
    assert found == [*((digest, "en", "one") for digest in digests), ("", "", "one")]


def test_a_large_sweep_links_to_reports_beside_it(executor, monkeypatch):
    monkeypatch.setattr("smallprint.cli.batch.MAX_REPORTS_PER_PAGE", 1)
    assert invoke_review("in --format html").stdout.count("<article") == 3
    for files in (3, 2):  # The second run must not take the first one's reports for inputs.
        assert invoke_review("in -o in/sweep.html").exit_code == 0
        reports = list(Path("in/sweep-reports").iterdir())
        page = Path("in/sweep.html").read_text("utf-8")
        assert len(reports) == files
        assert all(f'href="sweep-reports/{report.name}"' in page for report in reports)
        assert "<article" not in page
        Path("in/c.txt").unlink(missing_ok=True)
    Path("in/sweep-reports/notes.html").write_text("Mine.")
    assert "holds other files" in invoke_review("in -o in/sweep.html").stderr
    monkeypatch.setattr("smallprint.cli.batch.MAX_REPORTS_PER_PAGE", 100)
    invoke_review("in -o in/sweep.html")
    assert "notes.html" in Path("in/sweep.html").read_text("utf-8")


def test_word_files_go_into_a_new_directory(executor):
    assert "new or empty directory" in invoke_review("in -o out.docx").stderr
    assert invoke_review("in absent.txt --format docx -o out").exit_code == 2
    *marked, table = sorted(Path("out").iterdir())
    assert [path.name[:3] for path in marked] == ["1-a", "2-b", "3-c"]
    assert b"Reason for ter2" in zipfile.ZipFile(marked[0]).read("word/comments.xml")
    assert "absent.txt,not reviewed" in table.read_text("utf-8")
    assert "new or empty directory" in invoke_review("in --format docx -o out").stderr


@pytest.mark.parametrize("option", ["--timeout 0", "--timeout nan", "--jobs 2 --cluster here"])
def test_wrong_options_are_refused(option):
    result = invoke_review(f"in {option}")
    assert (result.exit_code, result.stdout) == (2, "")


def test_a_wrong_model_writes_nothing():
    result = invoke_review("absent.txt in --model in -o out.csv")
    assert "no usable smallprint model" in result.stderr
    assert os.listdir() == ["in"]  # noqa: PTH208


FAULTS = """
import ctypes, re, sys
if "smallprint.utils.worker_main" in sys.orig_argv:
    from smallprint import readers

    def read_bytes(data, read=readers.read_bytes, **options):
        exec(data) if data.startswith(b"#fault") else None
        return read(data, **options)

    readers.read_bytes = read_bytes
"""


@requires_posix
def test_a_bad_file_costs_only_its_row(monkeypatch):
    Path("faults").mkdir()
    Path("faults/sitecustomize.py").write_text(FAULTS)
    monkeypatch.syspath_prepend(Path("faults").resolve())
    Path("in/a-crash.txt").write_text("#fault\nimport os; os.kill(os.getpid(), 9)")
    Path("in/b-hang.txt").write_text("#fault\nimport time; time.sleep(99)")
    Path("in/c-bug.txt").write_text("#fault\nprint('noise'); 1 / 0")
    Path("in/d-link.txt").symlink_to("nowhere")
    for pipe in ("in/e-pipe.txt", "pipe"):
        os.mkfifo(pipe)
    result = invoke_review("pipe in - --format jsonl --timeout 5 --country FR --report-lang de", input=UNFAIR)
    rows = parse_rows(result.stdout)
    expected = [
        "after 5 s",
        "crashed",
        None,
        "after 5 s",
        None,
        "ZeroDivision",
        None,
        "no such",
        "a pipe",
        None,
    ]
    for row, cause in zip(rows, expected, strict=True):
        assert cause in row["error"] if cause else row["sentences"][0]["unfair"]
    assert result.exit_code == 2
    assert [rows[2]] == parse_rows(
        invoke_review("in/a.txt --format jsonl --country FR --report-lang de").stdout
    )
    assert not [
        child for child in psutil.Process().children() if "smallprint.utils.worker_main" in child.cmdline()
    ]


def test_a_pause_of_the_command_does_not_count_as_a_files_time(monkeypatch):
    workers = worker.WorkerPool(1)
    with workers.acquire() as one:
        monkeypatch.setattr(worker, "time", SimpleNamespace(monotonic=count(step=3600).__next__))
        assert one.call(time.sleep, 0.3, timeout=60) is None
    workers.close()


def test_an_unknown_option_is_refused_at_once():
    with pytest.raises(TypeError, match="contry"), review_batch("in", contry="FR"):
        pass


def test_a_worker_that_takes_too_much_memory_is_replaced(monkeypatch):
    monkeypatch.setattr(worker, "MAX_MEMORY", 100_000_000)
    workers = worker.WorkerPool(1)
    with workers.acquire() as one, pytest.raises(ReadError, match="memory"):
        one.call(exec, "import time; x = b'x' * 150_000_000; time.sleep(99)", timeout=60)
    with workers.acquire() as one:
        assert one.call(len, "four", timeout=60) == 4
    workers.close()


@requires_posix
def test_a_killed_run_leaves_no_process_and_goes_on():
    def saved():
        log = Path("out.jsonl.unfinished/reviews.sqlite-wal")
        return log.exists() and all(f"in/{name}.txt".encode() in log.read_bytes() for name in "abc")

    os.mkfifo("last.txt")
    command = [sys.executable, "-m", "smallprint", "review", "in", "last.txt", "-o", "out.jsonl"]
    with psutil.Popen(command) as process:
        try:
            wait_until(saved)
            children = process.children()
        finally:
            process.kill()
    assert children
    wait_until(lambda: all(map(has_ended, children)))
    assert not Path("out.jsonl").exists()
    log = Path("out.jsonl.unfinished/reviews.sqlite-wal")
    os.truncate(log, log.stat().st_size - 100)  # The last record is torn.
    Path("last.txt").unlink()
    Path("last.txt").write_text(UNFAIR)
    result = invoke_review("in last.txt -o out.jsonl --fail-on 2")
    assert (result.exit_code, "2 of 4" in result.stderr) == (1, True)
    paths = [*find_documents(Path("in")), "last.txt"]
    assert parse_rows(Path("out.jsonl").read_text("utf-8")) == [to_dict(smallprint.review(p)) for p in paths]
    assert sorted(os.listdir()) == ["in", "last.txt", "out.jsonl"]  # noqa: PTH208
