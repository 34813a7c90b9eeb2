import json
import re
import zlib

import numpy as np
import pytest
from click.testing import CliRunner
from hypothesis import given, settings
from hypothesis import strategies as st

import smallprint
from smallprint.aligning.links import Link
from smallprint.cli import app
from smallprint.projecting.splits import group_target_sentences
from smallprint.reports.registry import render_report

HELLO = "Welcome aboard our friendly little service."
CHANGE = "Prices might change whenever management wishes."
LAW = "Irish courts settle every dispute between parties."
HOST = "Uploaded photographs remain stored inside European centres"
DELETE = "Moderators delete comments without warning anybody"
SOURCE = f"{HELLO} <ch2>{CHANGE}</ch2>\n\n<j3><law2>{LAW}</law2></j3>\n"


class WordEncoder:
    """A bag-of-words encoder for two languages: English, and English with each word reversed."""

    identity = None

    def embed(self, texts):
        vectors = np.full((len(texts), 512), 1e-6, np.float32)
        for vector, text in zip(vectors, texts, strict=True):
            for word in re.findall(r"\w+", text.lower()):
                vector[zlib.crc32(min(word, word[::-1]).encode()) % 512] += 1
        return vectors / np.linalg.norm(vectors, axis=1, keepdims=True)


def reverse_words(text):
    def reverse_word(word):
        return word[0][::-1].capitalize() if word[0].istitle() else word[0][::-1]

    return re.sub(r"<[^>]*>|(\w+)", lambda match: reverse_word(match) if match[1] else match[0], text)


def remove_tags(text):
    return re.sub(r"</?[a-z]+\d>", "", text)


@pytest.fixture(autouse=True)
def write_file(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr("smallprint.encoder.encoder.load_encoder", lambda source=None: WordEncoder())

    def write_file(name, text):
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).write_bytes(text.encode())
        return name

    write_file("en.xml", SOURCE)
    write_file("de.txt", reverse_words(remove_tags(SOURCE)))
    return write_file


def run_project(arguments):
    return CliRunner().invoke(app, ["project", *arguments.split()], catch_exceptions=False)


def join_tags(result):
    return [" ".join(sentence.tags) for sentence in result.sentences]


def test_inline_tags_and_json():
    assert run_project("en.xml de.txt").stdout == reverse_words(SOURCE)
    result = json.loads(run_project("en.xml de.txt --format json").stdout)
    second = result["sentences"][1]
    assert (result["schema"], second["tags"], second["from"]) == (1, ["ch2"], [1])
    assert result["text"][second["start"] : second["end"]] == reverse_words(CHANGE)
    assert 0.5 < second["confidence"] <= 1


def test_line_files_keep_the_targets_blank_lines(write_file):
    write_file("en.txt", f"{HELLO}\n{CHANGE}\n{LAW}\n")
    write_file("en.tags", "\nch2\nj3 law2\n")
    write_file("de.txt", reverse_words(f"{HELLO}\n\n{CHANGE}\n{LAW}\n\n"))
    assert run_project("en.txt de.txt --lines --tags en.tags").stdout == "\n\nch2\nj3 law2\n\n"


def test_a_line_file_for_prose_comes_with_its_sentences(tmp_path):
    assert run_project("en.xml de.txt -o out.tags").exit_code == 0
    assert (tmp_path / "out.tags").read_text() == "\nch2\nj3 law2\n"
    assert (tmp_path / "out.sentences.txt").read_text() == reverse_words(f"{HELLO}\n{CHANGE}\n{LAW}\n")


@settings(max_examples=30, derandomize=True, deadline=None, database=None)
@given(st.randoms(), st.sampled_from(["wrapped.txt", "wrapped.md"]), st.sampled_from(["\n", "\r\n", "\r"]))
def test_removing_tags_restores_the_target(tmp_path_factory, random, name, line_break):
    words = reverse_words(f"{HELLO} <https://example.com> & **{CHANGE}** 1 < 2. {LAW}").split()
    text = "".join(
        word + random.choice([" ", " ", " ", "  ", "\xa0", line_break, line_break * 2]) for word in words
    )
    target = tmp_path_factory.getbasetemp() / name
    target.write_bytes(text.encode())
    result = smallprint.project("en.xml", target)
    assert remove_tags(result.inline()) == result.text == text
    assert {tag for sentence in (*result.sentences, *result.unplaced) for tag in sentence.tags} == {
        "ch2",
        "j3",
        "law2",
    }


def test_html_target_gives_extracted_text(write_file):
    page = write_file(
        "de.html", reverse_words(f"<html><p>{HELLO}</p><p><b>{CHANGE}</b></p><p>{LAW}</p></html>")
    )
    result = smallprint.project("en.xml", page)
    assert remove_tags(result.inline()) == smallprint.read(page).text
    assert join_tags(result) == ["", "ch2", "j3 law2"]


def test_an_xml_target_loses_its_own_tags(write_file):
    result = smallprint.project("en.xml", write_file("de.xml", "<a2>" + reverse_words(SOURCE)))
    assert result.inline() == reverse_words(SOURCE)
    assert "de.xml: Its own tags were left out." in result.warnings


@pytest.mark.parametrize(
    ("source", "expected"),
    [
        (f"{HELLO} {HOST}, <x1>{DELETE}.</x1> {LAW}", ["", "", "x1", ""]),
        (f"{HELLO} <y1>{HOST},</y1> <x1>{DELETE}.</x1> {LAW}", ["", "y1", "x1", ""]),
        (f"<x1>{HELLO} {HOST}, {DELETE}. {LAW}</x1>", ["x1"] * 4),
    ],
)
def test_a_split_sentence_follows_the_marked_words(write_file, source, expected):
    target = write_file("de.txt", reverse_words(f"{HELLO} {HOST}. {DELETE}. {LAW}"))
    assert join_tags(smallprint.project(write_file("en.xml", source), target)) == expected


def test_a_split_sentence_follows_the_tags_other_sentences(write_file):
    other = "Moderators also delete rude pictures without warning."
    write_file("en.xml", f"{HELLO} <x1>{HOST}, {DELETE}.</x1> {LAW} {CHANGE} <x1>{other}</x1>")
    write_file("de.txt", reverse_words(f"{HELLO} {HOST}. {DELETE}. {LAW} {CHANGE} {other}"))
    assert join_tags(smallprint.project("en.xml", "de.txt")) == ["", "", "x1", "", "", "x1"]
    assert join_tags(smallprint.project("en.xml", "de.txt", refine=False))[1:3] == ["x1", "x1"]


@pytest.mark.parametrize(
    ("texts", "expected"),
    [
        (["7.", "2.", "Wir haften nicht für Schäden."], [[2]]),
        (["Wir dürfen alle Preise ändern.", "Sie können jederzeit kündigen."], [[0], [1]]),
        (["Wir haften nur nach Ziff.", "8 für Schäden an Ihren Sachen."], [[0, 1]]),
        (["Wir haften nicht für Folgendes:", "Verluste Ihrer Daten.", "Ausfälle des Dienstes."], [[0, 1, 2]]),
        (["Wir dürfen Beiträge löschen. (", "3) Wir haften nicht für Ihre Beiträge."], [[0], [1]]),
    ],
)
def test_group_target_sentences(texts, expected):
    assert group_target_sentences(Link((0,), tuple(range(len(texts))), 1), texts, "de") == expected


def test_unplaced_tag_is_listed(write_file):
    write_file("de.txt", reverse_words(f"{HELLO} {CHANGE}"))
    process = run_project("en.xml de.txt --format json")
    assert process.exit_code == 0
    assert json.loads(process.stdout)["unplaced"] == [
        {"from": 2, "line": 3, "text": LAW, "tags": ["j3", "law2"]}
    ]
    assert "en.xml:3: no home for j3 law2" in process.stderr


def test_a_repeated_clause_is_tagged_and_listed_as_doubtful(write_file):
    write_file("de.txt", reverse_words(f"{HELLO} {CHANGE} {LAW} {HOST}. {CHANGE}"))
    process = run_project("en.xml de.txt --format json")
    result = json.loads(process.stdout)
    assert [s["tags"] for s in result["sentences"]] == [[], ["ch2"], ["j3", "law2"], [], ["ch2"]]
    assert [link["to"] for link in result["doubtful"]] == [[4]]
    assert "de.txt:1: check ch2" in process.stderr


def test_aligning_through_a_translation(write_file):
    write_file("xx.txt", "Qqq www eee rrr. Ttt yyy uuu iii.\n\nOoo ppp aaa sss.")
    write_file("xx-en.txt", f"{LAW} {HELLO}\n\n{CHANGE}")
    assert join_tags(smallprint.project("en.xml", "xx.txt", translation="xx-en.txt")) == [
        "j3 law2",
        "",
        "ch2",
    ]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("open.xml de.txt", "open.xml: Line 2: <ch2> is never closed"),
        ("en.xml none.txt", "none.txt: There is no such file"),
        ("en.xml de.txt -o de.txt", "also an input"),
        ("en.xml de.txt -o out.pdf", "Cannot tell a format"),
        ("en.xml de.txt --format lines", "name it with -o"),
        ("en.xml de.txt --translation one.txt", "one.txt has 1 paragraphs, but de.txt has 2"),
        ("en.xml . --format json", "en.xml is not a directory"),
        (". . -o results", "among the inputs"),
        (". .", "Name a directory for the results"),
    ],
)
def test_invalid_arguments(write_file, arguments, message):
    write_file("open.xml", f"{HELLO}\n<ch2>{CHANGE}")
    write_file("one.txt", HELLO)
    process = run_project(arguments)
    assert (process.exit_code, process.stdout) == (2, "")
    assert message in process.stderr


def test_bad_file_does_not_abort_a_corpus(write_file, tmp_path):
    for name, text in {"a": "<x>" + SOURCE, "b.v1": SOURCE, "c": SOURCE, "twice": SOURCE}.items():
        write_file(f"en/{name}.xml", text)
    for name in ("a.txt", "b.v1.md", "d.txt", "twice.txt", "twice.md"):
        write_file(f"de/{name}", reverse_words(remove_tags(SOURCE)))
    process = run_project("en de -o out")
    assert process.exit_code == 2
    assert {file.name: file.read_text() for file in (tmp_path / "out").iterdir()} == {
        "b.v1.xml": reverse_words(SOURCE)
    }
    for message in ("a.xml: Line 1", "c.xml: skipped", "d.txt: skipped", "several files", "1 of 5 documents"):
        assert message in process.stderr


def test_html_warnings_contain_no_directory_names(write_file):
    source, target = (
        write_file("client/en.xml", remove_tags(SOURCE)),
        write_file("client/de.xml", reverse_words(SOURCE)),
    )
    result = smallprint.project(source, target, translation=write_file("agency/mt.xml", SOURCE))
    page = render_report(result, "html")
    assert all(f"{name}.xml: It" in page for name in ("en", "de", "mt"))
    assert "client" not in page and "agency" not in page
