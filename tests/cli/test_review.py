import json
import os
import subprocess
import sys

import pytest
from click.testing import CliRunner

from smallprint.cli import app

UNFAIR = "1. We may suspend your account if you break these rules.\n"
HARMLESS = "1. We deliver within three working days.\n"


def invoke_review(*arguments, **options):
    return CliRunner().invoke(app, ["review", *arguments], catch_exceptions=False, **options)


@pytest.fixture(autouse=True)
def working_directory(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "unfair.txt").write_text(UNFAIR)
    (tmp_path / "harmless.txt").write_text(HARMLESS)
    return tmp_path


def test_example_runs_as_a_process_without_torch_or_the_hub():
    command = [sys.executable, "-X", "importtime", "-m", "smallprint", "review", "--example"]
    assert invoke_review("--example").exit_code == 0  # Fills the cache.
    done = subprocess.run(command, capture_output=True, encoding="utf-8", check=True)
    assert "Unilateral termination" in done.stdout
    assert "not legal advice" in done.stdout
    assert not any(name in done.stderr for name in ("torch", "huggingface_hub", "sklearn"))


@pytest.mark.parametrize(
    ("arguments", "status"),
    [
        ("unfair.txt", 0),
        ("unfair.txt --fail-on 2", 1),
        ("unfair.txt --fail-on 3", 0),
        ("harmless.txt --fail-on 2", 0),
        ("harmless.txt --fail-on 2 --lang mt", 1),
        ("unfair.txt absent.txt --fail-on 2", 2),
    ],
)
def test_exit_status(arguments, status):
    assert invoke_review(*arguments.split()).exit_code == status


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("absent.txt", "absent.txt: There is no such file"),
        ("unfair.txt --lang klingon", "Unknown language"),
        ("unfair.txt --country XX", "XX"),
        ("unfair.txt -o unfair.txt", "also an input"),
        (". -o harmless.txt", "also an input"),
        ("unfair.txt -o report.xyz", "Cannot tell a format"),
        ("unfair.txt -o nowhere/report.html", "directory that exists"),
        ("unfair.txt --topic goats", "liability"),
        ("unfair.txt --top 0", "--top"),
        ("unfair.txt --map", "HTML"),
        ("unfair.txt --standard absent", "must be a directory"),
        ("unfair.txt --standard . -o harmless.txt", "also an input"),
        ("unfair.txt --model .", "no usable smallprint model"),
        ("unfair.txt --encoder .", "huggingface.co"),
    ],
)
def test_wrong_calls_get_a_message_and_no_result(arguments, message, working_directory):
    result = invoke_review(*arguments.split())
    assert (result.exit_code, result.stdout) == (2, "")
    assert message in result.stderr
    assert sorted(path.read_text() for path in working_directory.iterdir()) == [HARMLESS, UNFAIR]


def test_an_unreadable_file_leaves_an_earlier_report_whole(working_directory):
    (working_directory / "empty.txt").touch()
    (working_directory / "report.html").write_text("earlier")
    result = invoke_review("empty.txt", "-o", "report.html")
    assert "No legal text found" in result.stderr
    assert (working_directory / "report.html").read_text() == "earlier"


@pytest.mark.parametrize(("name", "start"), [("r.JSON", "{"), ("r.html", "<!"), ("r.csv", "\ufeffsource")])
def test_the_ending_of_the_output_implies_the_format(name, start, working_directory):
    assert invoke_review("unfair.txt", "-o", name).stdout == ""
    assert (working_directory / name).read_text("utf-8").startswith(start)


def test_standard_input():
    result = json.loads(invoke_review("-", "--format", "json", input=UNFAIR).stdout)
    assert result["clauses"][0]["number"] == "1"
    assert result["sentences"][0]["unfair"][0]["category"] == "ter"


def test_a_directory_gives_a_row_for_each_document(working_directory):
    (working_directory / "scan.PDF").write_bytes(b"%PDF-1.4\n")
    (working_directory / ".DS_Store").touch()
    result = invoke_review(".", "--format", "jsonl")
    rows = [json.loads(line) for line in result.stdout.splitlines()]
    assert [(row["source"], "error" in row) for row in rows] == [
        ("harmless.txt", False),
        ("scan.PDF", True),
        ("unfair.txt", False),
    ]
    assert result.exit_code == 2


@pytest.mark.parametrize("format", ["text", "json"])
def test_a_closed_pipe_ends_quietly(format):
    command = [sys.executable, "-m", "smallprint", "compare", "unfair.txt", "unfair.txt", "--format", format]
    reader, writer = os.pipe()
    os.close(reader)
    done = subprocess.run(command, stdout=writer, stderr=subprocess.PIPE, check=False)
    os.close(writer)
    assert (done.returncode, done.stderr) == (141, b"")


def test_an_interruption_ends_quietly(monkeypatch):
    def interrupt(*_, **__):
        raise KeyboardInterrupt

    monkeypatch.setattr("smallprint.review", interrupt)
    result = invoke_review("unfair.txt")
    assert (result.exit_code, result.output) == (130, "")


def test_topic_narrows_the_result_and_the_exit_status(working_directory):
    (working_directory / "both.txt").write_text(UNFAIR + HARMLESS.replace("1.", "2."))
    result = invoke_review("both.txt", "--topic", "Delivery", "--fail-on", "2", "--format", "json")
    assert result.exit_code == 0
    assert [clause["number"] for clause in json.loads(result.stdout)["clauses"]] == ["2"]
    assert (
        invoke_review("both.txt", "--topic", "delivery", "--topic", "termination", "--fail-on", "2").exit_code
        == 1
    )


def test_the_standard_is_read_once_and_its_unreadable_files_are_reported(working_directory):
    (working_directory / "ours").mkdir()
    (working_directory / "ours" / "terms.txt").write_text("You must pay within ten days.")
    (working_directory / "ours" / "empty.txt").touch()
    result = invoke_review("unfair.txt", "harmless.txt", "--standard", "ours", "--format", "json")
    assert result.exit_code == 2
    assert result.stderr.count("empty.txt: No legal text found") == 1
    assert [review["standard"]["documents"] for review in json.loads(result.stdout)] == [1, 1]


def test_top_and_map(working_directory):
    assert invoke_review("--example", "--top", "3", "--map", "-o", "report.html").exit_code == 0
    report = (working_directory / "report.html").read_text("utf-8")
    assert report.count("<rect") >= 3
    assert "the 3 scoring highest" in report
