"""Training on a tiny corpus, and using the result."""

import json
import shutil
import subprocess
import sys
from dataclasses import replace

import pytest
from click.testing import CliRunner

import smallprint
from smallprint import ModelError, SmallprintError
from smallprint.cli import app
from smallprint.models import model as models
from smallprint.models.serialization import SHIPPED_MODEL_DIRECTORY, ModelFile, save_parts
from smallprint.reports.messages import count_by_category
from smallprint.training.custom import detector
from smallprint.training.custom.detector import select_held_out_companies, split_folds
from smallprint.training.examples import Example

FEES = {
    "alpha": "We charge a handling fee of 15 euros for every refund.",
    "bravo": "An administration fee applies whenever you change your booking.",
    "charlie": "You must pay a service charge for each paper invoice.",
    "delta": "A fee of 20 euros is due if you close your account.",
}
UNTAGGED = [
    "You must be at least 18 years old to use the service.",
    "Our support team answers on working days.",
    "These terms are written in English.",
    "We deliver within five days.",
    "You can contact us by e-mail.",
    "Keep your password secret.",
    "We protect your personal data.",
    "Prices include VAT.",
    "You may return goods within 14 days.",
    "The app is available for phones and tablets.",
    "You can pay by card or bank transfer.",
    "We own the trademarks on this site.",
]
NEW_FEE = "We will bill you a processing fee of 9 euros for late returns."
LIABILITY = "We are not liable for any damage whatsoever, however it is caused."
NEW_DOCUMENT = smallprint.read_text(f"You can reach us by phone.\n\n{NEW_FEE}\n\n{LIABILITY}")
GERMAN = smallprint.read_text("Wir haften nicht für Schäden jeder Art.\n\nWir liefern an Werktagen.")


def list_predicted_tags(document, model):
    review = smallprint.review(document, model=model)
    return [[f"{finding.category}{finding.level}" for finding in s.unfair] for s in review.sentences]


@pytest.fixture(scope="module")
def corpus(tmp_path_factory):
    directory = tmp_path_factory.mktemp("corpus")
    for index, (name, fee) in enumerate(FEES.items()):
        (directory / f"{name}.xml").write_text("\n\n".join([f"<fee2>{fee}</fee2>", *UNTAGGED[index::4]]))
    return directory


@pytest.fixture(scope="module")
def standalone(corpus, tmp_path_factory):
    return smallprint.train(corpus, tmp_path_factory.mktemp("models") / "fees")


def test_a_new_tag_is_found_in_a_new_document(standalone):
    assert list_predicted_tags(NEW_DOCUMENT, standalone.folder) == [[], ["fee2"], []]
    assert standalone.scarce == {"fee": 4} and len(standalone.held_out.documents) == 1


def test_a_standalone_model_warns_of_a_language_that_its_corpus_lacks(standalone):
    review = smallprint.review(GERMAN, model=standalone.folder)
    assert review.coverage == "none" and "does not cover German" in review.warnings[0]
    assert not any(
        "cover" in warning for warning in smallprint.review(NEW_DOCUMENT, model=standalone.folder).warnings
    )


def test_copies_of_one_template_still_teach_its_paraphrase(tmp_path):
    for name in FEES:
        fee = f"<fee2>{name.title()} charges a handling fee of 15 euros for every refund.</fee2>"
        (tmp_path / f"{name}.xml").write_text("\n\n".join([fee, *UNTAGGED]))
    assert list_predicted_tags(NEW_DOCUMENT, smallprint.train(tmp_path, tmp_path / "model").folder) == [
        [],
        ["fee2"],
        [],
    ]


def test_a_standalone_model_claims_only_what_it_checks(standalone):
    review = smallprint.review(NEW_DOCUMENT, model=standalone.folder)
    assert (list(count_by_category(review)), review.coverage, review.model) == (
        ["fee"],
        "trained",
        standalone.model,
    )
    old = smallprint.read_text("You can reach us by phone.")
    comparison = smallprint.compare(old, NEW_DOCUMENT, mode="dates", model=standalone.folder)
    assert [finding.category for d in comparison.differences for finding in d.findings] == ["fee"]
    for notice in (review.notice, comparison.notice):
        assert "checked: fee." in notice and "kinds of" not in notice and "misses about" not in notice
    assert ModelFile(standalone.folder / "model.safetensors").read_parts().keys() == {"own", "corpus"}


def test_the_directory_records_its_data_and_scores_but_no_text(standalone):
    assert sorted(file.name for file in standalone.folder.iterdir()) == ["model.json", "model.safetensors"]
    metadata = json.loads((standalone.folder / "model.json").read_text())
    assert (metadata["version"], metadata["companies"]) == (standalone.model, list(FEES))
    assert metadata["held_out"]["overall"]["flagged"]["f1"] == standalone.held_out.overall.flagged.f1
    assert b"handling" not in (standalone.folder / "model.safetensors").read_bytes()


def test_adding_keeps_the_shipped_categories_and_other_languages(corpus, tmp_path):
    shutil.copytree(corpus, tmp_path / "corpus")
    (tmp_path / "corpus/echo.xml").write_text("<ltd3>We deliver on working days.</ltd3>")
    smallprint.train(tmp_path / "corpus", tmp_path / "model", add=True)
    plain, fee, liability = list_predicted_tags(NEW_DOCUMENT, tmp_path / "model")
    assert (plain, liability) == ([], ["ltd2"])
    assert set(fee) == {"fee2", *list_predicted_tags(NEW_DOCUMENT, None)[1]}
    assert (
        smallprint.review(GERMAN, model=tmp_path / "model").sentences == smallprint.review(GERMAN).sentences
    )


def test_custom_topics_replace_or_extend_the_shipped_ones(tmp_path):
    rows = [f"{text};extra charges" for text in FEES.values()] + [f"{text};general" for text in UNTAGGED]
    (tmp_path / "topics.csv").write_text("\n".join(["text;topic", *rows]))
    for add, expected in ((False, set()), (True, {"liability"})):
        smallprint.train(tmp_path / "topics.csv", tmp_path / "model", add=add)
        review = smallprint.review(NEW_DOCUMENT, model=tmp_path / "model")
        assert {"liability"} & {topic.label for topic in review.clauses[2].topics} == expected
        assert review.sentences[2].unfair[0].category == "ltd"
        narrowed = smallprint.review(NEW_DOCUMENT, model=tmp_path / "model", topics="Extra charges")
        assert [sentence.text for sentence in narrowed.sentences] == [NEW_FEE]


def test_evaluate_never_reports_training_documents_as_held_out(standalone, corpus, tmp_path):
    assert "NOT held-out" in smallprint.evaluate(corpus, model=standalone.folder).warnings[0]
    shutil.copy(corpus / "alpha.xml", tmp_path / "renamed.xml")
    (tmp_path / "bravo_de.xml").write_text("<fee2>Jede Umbuchung kostet eine Gebühr.</fee2>", "utf-8")
    (tmp_path / "new.xml").write_text(f"<fee2>{NEW_FEE}</fee2> You can reach us by phone.")
    result = smallprint.evaluate(tmp_path, model=standalone.folder)
    assert (result.documents, result.seen) == (("new",), ("bravo_de", "renamed"))
    assert result.overall.flagged.f1 == 1 and "left out" in result.warnings[0]


def test_the_shipped_model_is_scored_only_on_what_it_checks(corpus, tmp_path):
    with pytest.raises(SmallprintError, match="none of the corpus's labels"):
        smallprint.evaluate(corpus)
    for name in ("Spotify", "new"):
        (tmp_path / f"{name}.xml").write_text(f"<ltd2>{LIABILITY}</ltd2> <fee2>{NEW_FEE}</fee2>")
    result = CliRunner().invoke(app, ["evaluate", str(tmp_path), "--format", "json"])
    scores = json.loads(result.stdout)
    assert (scores["seen"], list(scores["overall"]["categories"]["by_label"])) == (["Spotify"], ["ltd"])
    assert "trained on 1 of the 2" in result.stderr


def test_cross_validation_scores_each_document_without_training_on_it(corpus, monkeypatch):
    unseen_companies = []

    def record_fit(examples, cache):
        unseen_companies.extend(FEES.keys() - {example.company for example in examples})
        return detector.fit_detector(examples, cache)

    monkeypatch.setattr("smallprint.training.custom.trainer.fit_detector", record_fit)
    result = smallprint.cross_validate(corpus)
    assert list(result.documents) == unseen_companies and sorted(unseen_companies) == list(FEES)
    assert result.overall.flagged.support == 4 and result.overall.flagged.f1 > 0.5


def test_cross_validation_needs_two_folds_and_two_companies(corpus):
    with pytest.raises(SmallprintError, match="folds must be 2 or more, not 1"):
        smallprint.cross_validate(corpus, folds=1)
    with pytest.raises(SmallprintError, match="at least two companies"):
        smallprint.cross_validate(corpus / "alpha.xml")


def test_a_model_declares_its_categories_levels_and_encoder(tmp_path):
    shipped = models.open_shipped_model()
    outputs = [output.replace("ltd", "renamed") for output in shipped.metadata["outputs"]]
    metadata = shipped.metadata | {"outputs": outputs, "levels": {"renamed": [3]}}
    models.save_model(tmp_path, shipped.read_parts(), metadata)
    assert list_predicted_tags(NEW_DOCUMENT, tmp_path)[2] == ["renamed3"]
    models.save_model(tmp_path, shipped.read_parts(), metadata | {"encoder": "other/encoder"})
    with pytest.raises(ModelError, match="needs the encoder other/encoder"):
        smallprint.review(NEW_DOCUMENT, model=tmp_path)


def test_thresholds_are_not_chosen_on_the_documents_scored(corpus, tmp_path, monkeypatch):
    tuning_companies = set()

    def record_split(examples, fold_count):
        tuning_companies.update(example.company for example in examples)
        return split_folds(examples, fold_count)

    monkeypatch.setattr(detector, "split_folds", record_split)
    scored = smallprint.train(corpus, tmp_path).held_out.documents
    assert tuning_companies == FEES.keys() - scored != FEES.keys()


def test_a_labels_only_examples_are_not_held_out():
    examples = [
        Example(
            text="",
            language="en",
            company=company,
            levels={"fee": 2},
            annotated_categories=frozenset({"fee", "rare"}),
        )
        for company in "abcdefghij"
    ]
    for index in range(len(examples)):
        rare = replace(examples[index], levels={"rare": 2})
        selected = select_held_out_companies([*examples, rare], seen={"a"})
        assert len(selected) == 2 and not selected & {"a", rare.company}


def test_a_failed_run_leaves_the_directory_unchanged(standalone, corpus, tmp_path, monkeypatch):
    directory = shutil.copytree(standalone.folder, tmp_path / "model")
    before = {file: file.read_bytes() for file in directory.iterdir()}

    def full_disk(*_):
        raise OSError("No space left on device")

    monkeypatch.setattr(models, "save_parts", full_disk)
    result = CliRunner().invoke(app, ["train", str(corpus / "alpha.xml"), "-o", str(directory)])
    assert (result.exit_code, "No space" in result.stderr) == (2, True)
    assert {file: file.read_bytes() for file in directory.iterdir()} == before


def test_format_1_still_opens_and_a_newer_one_is_refused(tmp_path):
    shipped = ModelFile(SHIPPED_MODEL_DIRECTORY / "model.safetensors")
    metadata = {key: shipped.metadata[key] for key in ("version", "calibration", "outputs", "companies")}
    for format in (1, 3):
        (tmp_path / str(format)).mkdir()
        save_parts(
            tmp_path / f"{format}/model.safetensors", shipped.read_parts(), metadata | {"format": format}
        )
    assert smallprint.review(NEW_DOCUMENT, model=tmp_path / "1") == smallprint.review(NEW_DOCUMENT)
    with pytest.raises(ModelError, match="newer smallprint"):
        smallprint.review(NEW_DOCUMENT, model=tmp_path / "3")


def test_training_needs_no_torch_and_reviewing_no_scikit_learn():
    script = (
        "import sys, smallprint.pipeline.reviewer; assert 'sklearn' not in sys.modules;"
        "import smallprint.training.custom.trainer; assert 'torch' not in sys.modules"
    )
    subprocess.run([sys.executable, "-c", script], check=True)


def test_fine_tuning_learns_any_label(corpus, tmp_path, monkeypatch):
    pytest.importorskip("torch", reason="needs the finetune extra")
    monkeypatch.setattr("smallprint.training.finetune._MAX_EPOCHS", 4)
    smallprint.train(corpus, tmp_path, finetune=True)
    assert models.load_model(tmp_path).detector.stacking_weights[:, 0, 2].all()
    assert list_predicted_tags(NEW_DOCUMENT, tmp_path) == [[], ["fee2"], []]
    assert {file.suffix for file in tmp_path.iterdir()} == {".json", ".safetensors"}
