"""Outputs keep their edits and permissions, and Windows's errors are handled (with mocks)."""

import errno
import os
import shutil
import stat
import subprocess
import sys
from pathlib import Path

import pytest
from click.testing import CliRunner

from smallprint.cli import app
from smallprint.cli.batch import BatchOutput
from smallprint.reports import Format
from smallprint.utils.files import write_atomically
from smallprint.web.settings import EXAMPLES

requires_posix = pytest.mark.skipif(os.name == "nt", reason="Needs POSIX modes.")


def invoke_command(arguments):
    return CliRunner().invoke(app, arguments.split(), catch_exceptions=False)


def get_mode(path):
    return stat.S_IMODE(path.stat().st_mode)


@pytest.fixture(autouse=True)
def working_directory(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for directory in ("in", "tagged", "out"):
        Path(directory).mkdir()
    Path("in/a.txt").write_text("We may close your account.")
    Path("tagged/a.xml").write_text("<ter2>We may close your account.</ter2>")
    shutil.copy(EXAMPLES / "corrigenda/kite-string.txt", "corrigendum.txt")
    for name, days in (("old.txt", 10), ("new.txt", 20)):
        Path(name).write_text(f"Article 1\n\nScope\n\nThe operator shall reply within {days} days.\n")


@pytest.mark.parametrize(
    ("command", "output"),
    [
        ("tag in -o out", "out/a.xml"),
        ("tag in/a.txt -o a.xml", "a.xml"),
        ("project tagged in -o out", "out/a.xml"),
        ("project tagged/a.xml in/a.txt -o a.tags", "a.sentences.txt"),
        ("review in/a.txt -o a.docx", "a.docx"),
        ("corrigenda analyse corrigendum.txt --csv a.csv", "a.csv"),
        ("corrigenda analyse corrigendum.txt -o a.csv", "a.csv"),
        ("corrigenda draft old.txt new.txt --lang en -o draft.txt", "draft.txt"),
    ],
)
def test_an_editable_output_is_overwritten_only_with_force(command, output):
    Path(output).write_bytes(b"edited")
    result = invoke_command(command)
    assert (result.exit_code, "--force" in result.stderr) == (2, True)
    assert Path(output).read_bytes() == b"edited"
    assert invoke_command(f"{command} --force").exit_code == 0
    assert Path(output).read_bytes() != b"edited"


@pytest.mark.parametrize(
    ("command", "output"),
    [
        ("review absent.txt --force -o", "a.docx"),
        ("review in -o", "a.csv"),
        ("compare absent.txt absent.txt --force -o", "a.docx"),
        ("tag absent.txt --force -o", "a.xml"),
        ("project absent.xml absent.txt --force -o", "a.xml"),
        ("evaluate absent -o", "a.txt"),
        ("corrigenda analyse absent.txt --force --csv", "a.csv"),
        ("corrigenda parse absent.txt -o", "a.txt"),
        ("corrigenda convert absent.txt -o", "a.xml"),
        ("corrigenda apply absent.txt absent.txt -o", "a.html"),
        ("corrigenda draft absent.txt absent.txt --force -o", "a.txt"),
    ],
)
def test_an_output_that_is_open_in_office_is_detected_before_any_input_is_read(command, output, monkeypatch):
    def open_with_sharing_violation(path, mode="r", *arguments, **options):
        if path.name == output and "+" in mode:
            raise PermissionError(errno.EACCES, "Permission denied", str(path))
        return open_path(path, mode, *arguments, **options)

    open_path = Path.open
    Path(output).write_text("earlier")
    monkeypatch.setattr(Path, "open", open_with_sharing_violation)
    result = invoke_command(f"{command} {output}")
    assert (result.exit_code, "Word or Excel" in result.stderr) == (2, True)


@requires_posix
@pytest.mark.parametrize("mode", [0o600, 0o640])
def test_a_part_file_is_never_wider_than_its_output(mode):
    (output := Path("private.csv")).touch()
    output.chmod(mode)
    with write_atomically(output) as draft:
        assert get_mode(draft) & ~mode == 0
        draft.write_text("findings")
    assert get_mode(output) == mode


@requires_posix
def test_a_new_output_has_the_default_mode():
    with write_atomically(Path("new.csv")) as draft:
        draft.write_text("findings")
    assert get_mode(Path("new.csv")) == get_mode(Path("old.txt"))


@requires_posix
def test_a_report_directory_is_not_created_inside_a_private_directory():
    """On Windows it would inherit the owner-only ACL of mode 0o700, and keep it when renamed."""
    with BatchOutput(Path("marked"), Format.docx)._stage_directory() as draft:
        assert draft.parent == Path.cwd()
    assert get_mode(Path("marked")) == get_mode(Path("in"))
    Path("marked").chmod(0o700)
    with BatchOutput(Path("marked"), Format.docx)._stage_directory() as draft:
        assert get_mode(draft) == 0o700


@pytest.mark.parametrize("format", ["text", "json"])
def test_einval_on_a_closed_pipe_ends_quietly(format):
    script = """
import errno, io, sys
from smallprint.cli import main

class ClosedWindowsPipe(io.FileIO):
    def write(self, data):
        raise OSError(errno.EINVAL, "Invalid argument")

sys.stdout = io.TextIOWrapper(io.BufferedWriter(ClosedWindowsPipe(1, "w", closefd=False)))
main()
"""
    command = [sys.executable, "-c", script, "corrigenda", "parse", "corrigendum.txt", "--format", format]
    process = subprocess.run(command, capture_output=True, check=False)
    assert (process.returncode, process.stderr) == (141, b"")
