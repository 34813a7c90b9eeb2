"""Every file in a directory is reviewed, reported as a failure, or skipped by name."""

import csv
import json
import os
import shutil
import zipfile
from pathlib import Path

import pytest
from click.testing import CliRunner

from smallprint import ReadError, reports
from smallprint.cli import app
from smallprint.errors import Failure
from smallprint.i18n import list_report_languages
from smallprint.readers.directories import list_directory
from smallprint.readers.report_detection import is_report
from smallprint.reports.word import review_docx
from smallprint.web.settings import EXAMPLES

UNFAIR = "We may suspend your account at any time, for any reason."


def invoke(arguments):
    return CliRunner().invoke(app, arguments.split(), catch_exceptions=False)


def create_files(files):
    for name, text in files.items():
        Path("in", name).parent.mkdir(parents=True, exist_ok=True)
        Path("in", name).write_text(text)


def get_names(*, is_skipped):
    entries = (entry for entry in list_directory(Path("in")) if bool(entry.skip_reason) == is_skipped)
    return {entry.path.relative_to("in").as_posix() for entry in entries}


@pytest.fixture(autouse=True)
def working_directory(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("in").mkdir()


def test_every_file_has_a_row_and_an_unreviewed_one_fails_the_command():
    create_files({"LICENCE": UNFAIR, "shop.terms": UNFAIR, "old.rtf": r"{\rtf1 Terms}", "Thumbs.db": "x"})
    Path("in/scan.png").write_bytes(b"\x89PNG\r\n")
    result = invoke("review in --format jsonl")
    rows = {Path(row["source"]).name: row for row in map(json.loads, result.stdout.splitlines())}
    expected = {"LICENCE": False, "shop.terms": False, "old.rtf": True, "scan.png": True}
    assert {name: "error" in row for name, row in rows.items()} == expected
    assert rows["LICENCE"]["sentences"][0]["unfair"]
    assert result.exit_code == 2


def test_metadata_is_ignored_and_hidden_configuration_is_skipped():
    names = (
        ".DS_Store",
        "._a.pdf",
        "desktop.ini",
        "~$a.docx",
        ".git/HEAD",
        "__MACOSX/a.txt",
        ".a.csv.7.part",
    )
    create_files(dict.fromkeys((*names, ".env", ".draft.txt", "a.txt"), UNFAIR))
    assert get_names(is_skipped=False) == {".draft.txt", "a.txt"}
    assert get_names(is_skipped=True) == {".env"}


@pytest.mark.parametrize("directory", ["shop_files", "shop-Dateien"])
def test_resources_of_a_saved_page_are_skipped_but_documents_are_not(directory):
    names = ("site.css", "app.js.download", "logo.png", "my frame.html", "annex.pdf", "other.html")
    create_files({f"{directory}/{name}": "x" for name in names} | {"client_files/TERMS": UNFAIR})
    create_files({"shop.html": f'<iframe src="./{directory}/my%20frame.html"></iframe>'})
    expected = {"shop.html", f"{directory}/annex.pdf", f"{directory}/other.html", "client_files/TERMS"}
    assert get_names(is_skipped=False) == expected
    assert get_names(is_skipped=True) == {directory}


@pytest.mark.skipif(os.name == "nt", reason="Needs symbolic links.")
def test_a_link_to_an_outside_directory_is_an_error():
    Path("outside").mkdir()
    Path("in/link").symlink_to("../outside")
    Path("in/loop").symlink_to(".")
    link, loop = list_directory(Path("in"))
    assert "link to a directory" in link.error
    assert (loop.error, bool(loop.skip_reason)) == (None, True)


@pytest.mark.parametrize("format", ["json", "jsonl", "csv", "html", "text"])
@pytest.mark.parametrize("failure_index", [0, 1])
def test_a_batch_report_is_recognised_under_any_name(format, failure_index, sample_review):
    results = [sample_review]
    results.insert(failure_index, Failure(source="a.rtf", error="Unreadable."))
    with Path("in/notes").open("w", encoding="utf-8") as stream:
        reports.write(results, format, stream, several=True)
    with pytest.raises(ReadError, match=r"no file to read.*notes: It is a smallprint report"):
        list_directory(Path("in"))


@pytest.mark.parametrize("language", list_report_languages())
@pytest.mark.parametrize("command", ["review a.txt", "compare a.txt b.txt"])
def test_a_text_report_is_recognised_in_every_language(command, language):
    Path("a.txt").write_text(UNFAIR)
    Path("b.txt").write_text(f"{UNFAIR} We may change the price.")
    invoke(f"{command} --report-lang {language} -o report.txt")
    assert is_report(Path("report.txt"))
    assert not is_report(Path("a.txt"))


def test_a_marked_word_file_is_a_report_until_another_author_edits_it(sample_review):
    Path("marked.docx").write_bytes(review_docx(sample_review))
    with zipfile.ZipFile("marked.docx") as source, zipfile.ZipFile("edited.docx", "w") as target:
        for name in source.namelist():
            insertion = b'<w:ins w:author="Counsel"/></w:body>'
            target.writestr(name, source.read(name).replace(b"</w:body>", insertion))
    assert is_report(Path("marked.docx"))
    assert not is_report(Path("edited.docx"))


def test_a_second_run_skips_and_names_the_first_report():
    create_files({"a.txt": UNFAIR})
    invoke("review in/a.txt -o in/findings.json")
    result = invoke("review in -o in/findings.json")
    assert result.exit_code == 0
    assert "findings.json: It is a smallprint report" in result.stderr
    assert len(json.loads(Path("in/findings.json").read_text("utf-8"))) == 1


def test_analyse_accounts_for_every_file():
    shutil.copy(EXAMPLES / "corrigenda/kite-string.txt", "in/CORRIGENDUM")
    create_files({"old.rtf": r"{\rtf1 Corrigendum}"})
    invoke("corrigenda analyse in -o in/summary.txt --csv in/first.csv --report-lang de")
    result = invoke("corrigenda analyse in --format csv")
    rows = list(csv.DictReader(result.stdout.splitlines()))
    assert {(Path(row["source"]).name, bool(row["problem"])) for row in rows} == {
        ("CORRIGENDUM", False),
        ("old.rtf", True),
    }
    assert (result.exit_code, result.stderr.count("It is a smallprint report")) == (2, 2)


def test_tag_accounts_for_every_file():
    create_files({"a.txt": UNFAIR, "a.rtf": r"{\rtf1 Terms}", "TERMS": UNFAIR})
    result = invoke("tag in -o out")
    assert (result.exit_code, "a.rtf: This is an RTF" in result.stderr) == (2, True)
    assert {path.name for path in Path("out").iterdir()} == {"a.xml", "TERMS.xml"}


def test_a_standard_accounts_for_every_file():
    create_files({"LICENCE": UNFAIR, "old.rtf": r"{\rtf1 Terms}"})
    Path("offer.txt").write_text("We deliver by post to your home address.")
    invoke("review offer.txt -o in/report.html")
    result = invoke("review offer.txt --standard in --format json")
    standard = json.loads(result.stdout)["standard"]
    assert (result.exit_code, standard["documents"]) == (2, 1)
    assert [Path(failure["source"]).name for failure in standard["unread"]] == ["old.rtf"]
    assert "report.html: It is a smallprint report" in result.stderr


def test_project_accounts_for_every_file():
    create_files({"en/shop.terms.xml": f"<ter2>{UNFAIR}</ter2>", "de/shop.terms": UNFAIR, "de/old.rtf": "x"})
    invoke("review in/de/shop.terms -o in/de/report.html")
    result = invoke("project in/en in/de -o out")
    assert (result.exit_code, list(Path("out").iterdir())) == (2, [Path("out/shop.terms.xml")])
    assert "old.rtf: skipped" in result.stderr
    assert "report.html: It is a smallprint report" in result.stderr


def test_every_command_reads_nested_frames_with_their_page():
    page = "<h1>Terms</h1><p>These terms govern your use of our shop.</p>"
    create_files(
        {
            "shop.html": f'{page}<iframe src="shop_files/outer.html"></iframe>',
            "shop_files/outer.html": '<p>We deliver by post.</p><iframe src="inner.html"></iframe>',
            "shop_files/inner.html": f"<p>{UNFAIR}</p>",
        }
    )
    Path("old.html").write_text(page)
    assert get_names(is_skipped=False) == {"shop.html"}
    for command in ("review in/shop.html", "review in", "compare old.html in/shop.html"):
        assert UNFAIR in invoke(f"{command} --format json").stdout
    assert UNFAIR in invoke("tag in/shop.html").stdout


def test_compare_overwrites_a_word_file_only_with_force():
    create_files({"terms.txt": UNFAIR, "changes.docx": "Edited."})
    command = "compare in/terms.txt in/terms.txt -o in/changes.docx"
    assert (invoke(command).exit_code, Path("in/changes.docx").read_text()) == (2, "Edited.")
    assert invoke(f"{command} --force").exit_code == 0
    assert zipfile.is_zipfile("in/changes.docx")
