"""The guide's commands, as written, and `smallprint tag`."""

import re
from pathlib import Path

import pytest
from click.testing import CliRunner

from smallprint.cli import app
from smallprint.tags import read_tagged

GUIDE = Path(__file__).parents[2] / "docs" / "training.md"
UNFAIR = {
    "Acme": (
        "We may terminate your account at any time, for any reason and without notice.",
        "Nous pouvons résilier votre compte à tout moment, pour tout motif et sans préavis.",
    ),
    "Bravo": (
        "We can suspend or close your account at our sole discretion.",
        "Nous pouvons suspendre ou fermer votre compte à notre seule discrétion.",
    ),
    "Corvo": (
        "We reserve the right to end your access to the service at any time.",
        "Nous nous réservons le droit de mettre fin à votre accès au service à tout moment.",
    ),
}
HARMLESS = [
    ("We deliver within five working days.", "Nous livrons sous cinq jours ouvrés."),
    ("You can pay by card or by bank transfer.", "Vous pouvez payer par carte ou par virement bancaire."),
    ("Our support team answers your messages.", "Notre service client répond à vos messages."),
    ("All our prices include taxes.", "Tous nos prix comprennent les taxes."),
    ("You must keep your password secret.", "Vous devez garder votre mot de passe secret."),
    ("You have fourteen days to return goods.", "Vous avez quatorze jours pour retourner les articles."),
]
NEW_UNFAIR = "Nous pouvons fermer ou résilier votre compte à tout moment et sans motif."
NEW_HARMLESS = "Les colis partent de notre entrepôt le lundi."


def write_paragraphs(name, *paragraphs):
    Path(name).parent.mkdir(parents=True, exist_ok=True)
    Path(name).write_text("\n\n".join(paragraphs), "utf-8")


def run_command(command):
    return CliRunner().invoke(app, command.split(), catch_exceptions=False)


def read_categories_by_sentence(path):
    text = read_tagged(Path(path))
    return {
        s: {tag[:-1] for tag in tags}
        for s, tags in zip(text.get_sentence_texts(), text.tags, strict=True)
        if tags
    }


@pytest.fixture(autouse=True)
def parallel_texts(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for index, (company, unfair) in enumerate(UNFAIR.items()):
        english, french = zip(HARMLESS[index], unfair, HARMLESS[index + 3], strict=True)
        write_paragraphs(f"texts/en/{company}.md", *english)
        write_paragraphs(f"texts/fr/{company}.txt", *french)


def test_the_guide_runs_as_written():
    write_paragraphs("test/Dorado.xml", NEW_HARMLESS, f"<ter3>{NEW_UNFAIR}</ter3>")
    write_paragraphs("conditions.md", NEW_HARMLESS, NEW_UNFAIR)
    guide = GUIDE.read_text("utf-8").partition("\n## Adding a language\n")[2]
    commands = re.findall(r"^smallprint (.+)", guide, re.M)
    results = [run_command(command) for command in commands]
    assert [result.stderr for result in results if result.exit_code] == []
    assert {command.split()[0] for command in commands} == {"tag", "project", "train", "evaluate", "review"}
    for company, (_, french) in UNFAIR.items():
        assert read_categories_by_sentence(f"corpus/fr/{company}.xml") == {french: {"ter"}}
        assert Path(f"to-check/{company}.html").exists()
    assert "Unilateral termination" in results[-1].stdout
    assert "Only the tags of the model's own corpus" in " ".join(results[-1].stdout.split())


def test_projecting_warns_of_html_that_training_would_take_for_a_tag():
    write_paragraphs("en.xml", f"<ter3>{UNFAIR['Acme'][0]}</ter3>")
    write_paragraphs("fr.md", UNFAIR["Acme"][1].replace("compte", "<u>compte</u>"))
    assert "<u> was kept as text, but would be taken for a tag" in run_command("project en.xml fr.md").stderr


def test_one_file_is_tagged_to_standard_output_with_its_warnings_beside_it():
    result = run_command("tag texts/en/Acme.md")
    assert re.search(rf"<ter\d>{UNFAIR['Acme'][0]}</ter\d>", result.stdout)
    assert "fragment" in result.stderr


def test_a_bad_file_does_not_stop_the_others():
    Path("texts/en/Bad.pdf").write_bytes(b"%PDF-1.7 cut short")
    result = run_command("tag texts -o tagged")
    assert result.exit_code == 2
    assert result.stderr.count("Bad.pdf") == 1
    assert read_categories_by_sentence("tagged/en/Corvo.xml") == {UNFAIR["Corvo"][0]: {"ter"}}


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ("texts/en", "Name a directory"),
        ("texts -o texts/tagged", "among the inputs"),
        ("texts/en/Acme.md -o texts/en/Acme.md", "end it in .xml"),
        ("texts/fr -o tagged", "Several files"),
        ("absent.md", "absent.md"),
    ],
)
def test_wrong_calls_name_their_cause(arguments, cause):
    write_paragraphs("texts/fr/Acme.md", NEW_HARMLESS)
    result = run_command(f"tag {arguments}")
    assert result.exit_code == 2
    assert cause in result.stderr
