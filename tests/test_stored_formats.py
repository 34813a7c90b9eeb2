"""Files that release 0.2.0 wrote must open in every later release. Never regenerate the fixtures."""

import json
import zipfile
from pathlib import Path

import pytest
from click.testing import CliRunner

import smallprint
from smallprint.cli import app
from smallprint.reports.json import from_dict, to_dict

FIXTURES = Path(__file__).parent / "fixtures/release-0.2.0"
FEE_SENTENCE = "1.2 A fee of 15 euros is charged for each refund."


@pytest.fixture(scope="module")
def model_directory(tmp_path_factory):
    directory = tmp_path_factory.mktemp("models")
    with zipfile.ZipFile(FIXTURES / "models.zip") as archive:
        archive.extractall(directory)
    return directory


def list_key_paths(value, prefix=""):
    if isinstance(value, list):
        return {path for item in value for path in list_key_paths(item, prefix)}
    if isinstance(value, dict):
        return {prefix}.union(*(list_key_paths(item, f"{prefix}.{key}") for key, item in value.items()))
    return {prefix}


@pytest.mark.parametrize("name", ["review.json", "review-narrowed-de.json"])
def test_review_json_without_ids_opens(name):
    stored = json.loads((FIXTURES / name).read_text("utf-8"))
    review = from_dict(stored)
    expected = [finding["reason"] for sentence in stored["sentences"] for finding in sentence["unfair"]]
    assert [f.reason for sentence in review.sentences for f in sentence.unfair] == expected != []
    assert all(sentence.unfair[0].basis for sentence in review.flagged)
    assert from_dict(to_dict(review)) == review


def test_model_format_1_opens(model_directory):
    """The fixture's head is constant: it gives every sentence `ltd` at level 3, with the reason `cap`."""
    review = smallprint.review(FIXTURES / "terms.md", model=model_directory / "model-format-1")
    assert review.model == "b7d7ef1096e4"
    assert len(review.categories) == 9
    assert {(f.category, f.level, f.reason) for s in review.sentences for f in s.unfair} == {
        ("ltd", 3, "What you can recover is capped, however large your loss.")
    }


def test_model_format_2_opens_with_its_topics(model_directory):
    review = smallprint.review(FIXTURES / "terms.md", model=model_directory / "model-format-2")
    assert review.model == "eddaf91ac56b+2595d77d0264"
    assert [(s.text, s.unfair[0].category) for s in review.flagged] == [(FEE_SENTENCE, "fee")]
    assert review.clauses[review.flagged[0].clause].topics[0].label == "charges"
    assert review.clauses[-1].topics[0].label == "parking"


def test_model_format_2_opens_with_its_base_model(model_directory):
    review = smallprint.review(FIXTURES / "terms.md", model=model_directory / "model-format-2-added")
    [sentence] = (s for s in review.sentences if s.text == FEE_SENTENCE)
    assert {(f.category, f.level) for f in sentence.unfair} == {("ltd", 3), ("fee", 2)}


def test_corrigenda_model_format_1_opens(model_directory):
    corrigendum = smallprint.corrigenda.parse(
        FIXTURES / "corrigendum.txt", model=model_directory / "corrigenda-model-1"
    )
    assert corrigendum.corrections[0].classes == ("material",)


@pytest.mark.parametrize(
    ("stored_name", "command"),
    [
        ("review.json", "review terms.md --country FR --top 2"),
        ("review-narrowed-de.json", "review terms.md --topic liability"),
        ("comparison.json", "compare terms.md terms-new.md"),
        ("corrigendum.json", "corrigenda parse corrigendum.txt"),
    ],
)
def test_json_schema_1_keeps_every_key(stored_name, command, monkeypatch):
    monkeypatch.chdir(FIXTURES)
    current = json.loads(CliRunner().invoke(app, [*command.split(), "--format", "json"]).stdout)
    stored = json.loads((FIXTURES / stored_name).read_text("utf-8"))
    assert current["schema"] == stored["schema"] == 1
    assert list_key_paths(stored) <= list_key_paths(current)
