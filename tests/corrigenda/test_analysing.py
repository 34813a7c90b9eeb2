"""Analysing corrigenda, and retraining the classes from the exported CSV."""

import csv
import io
import json

import numpy as np
import pytest
from click.testing import CliRunner

from smallprint import corrigenda
from smallprint.cli import app
from smallprint.corrigenda.analysing.clusters import compute_map_points
from smallprint.corrigenda.classifying import model
from smallprint.corrigenda.classifying.embeddings import compute_keyword_flags, extract_excerpts
from smallprint.corrigenda.classifying.spreadsheet import read_labelled_corrections
from smallprint.errors import ModelError, ReadError
from smallprint.reports.corrigenda.analysis import write_analysis

GOODS = ["wheat", "barley", "rice", "sugar", "wine", "beef", "milk", "eggs", "olives", "hops"]
FEES = [
    (f"Article {n}(1)", f"The fee for {g} is due.", f"The levy for {g} is due.")
    for n, g in enumerate(GOODS, 1)
]
LINKS = [
    ("Article 4", f"See Article {n} on {g}.", f"See Article {n + 1} on {g}.") for n, g in enumerate(GOODS, 1)
]
WEIGHTS = [("Annex II, Table 1", f"Dry {g} may be sold.", f"Wet {g} may be sold.") for g in GOODS]
ODD = [
    ("Article 9", "15 March 2021", "15 April 2021"),
    ("Article 9", "=1+1 is <script>x</script>; -2", "=1+2 is <script>x</script>; -2"),
    ("recital 3", "the café owner", "the crêperie owner"),
]


def text_of(pairs, act="Regulation (EU) 2020/5", year=2021):
    head = (
        f"3.5.{year} EN Official Journal of the European Union L 12/3\n\n"
        f"Corrigendum to {act} of 1 March 2020 on trade\n\n"
        "(Official Journal of the European Union L 10 of 2 March 2020)\n\n"
    )
    return head + "".join(f"On page 4, {at}:\n\nfor:\n\n‘{a}’,\n\nread:\n\n‘{b}’.\n\n" for at, a, b in pairs)


def parsed(pairs):
    return corrigenda.parse_text(text_of(pairs))


def run(*arguments):
    return CliRunner().invoke(app, ["corrigenda", *map(str, arguments)])


def written(analysis, format):
    write_analysis(analysis, format, stream := io.StringIO())
    return stream.getvalue()


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("corrigenda")
    (folder / "a.txt").write_text(text_of(FEES + LINKS), encoding="utf-8")
    (folder / "b.txt").write_text(text_of(WEIGHTS + ODD, "Directive (EU) 2020/7", 2022), encoding="utf-8")
    return folder


@pytest.fixture(scope="module")
def analysis(folder):
    return corrigenda.analyse(folder, clusters=4)


@pytest.fixture
def rows(analysis):
    return list(csv.DictReader(io.StringIO(written(analysis, "csv"))))


def save(rows, path, delimiter=",", encoding="utf-8-sig", top=""):
    with path.open("w", encoding=encoding, errors="replace", newline="") as file:
        file.write(top)
        writer = csv.DictWriter(file, rows[0], delimiter=delimiter)
        writer.writeheader()
        writer.writerows(rows)
    return path


def test_only_the_change_and_its_context_are_embedded():
    pair = ("Annex I, footnote 2", "a1 b c d old e f g h", "a1 b c d new e f g h")
    correction = parsed([pair]).corrections[0]
    assert extract_excerpts(correction) == ("c d old e f", "c d new e f")
    assert compute_keyword_flags(correction, "en") == [False, False, False, True, True, False]


def test_like_changes_share_a_named_cluster(analysis):
    fees, weights = ({entry.cluster for entry in analysis.entries[start : start + 10]} for start in (0, 20))
    assert len(fees) == len(weights) == 1 and fees != weights
    cluster = analysis.clusters[fees.pop() - 1]
    assert cluster.name == "Wording · fee → levy"
    assert {analysis.entries[index].cluster for index in cluster.examples} == {cluster.number}
    assert sum(cluster.size for cluster in analysis.clusters) == 33


def test_the_same_seed_gives_the_same_result(folder, analysis):
    assert corrigenda.analyse([folder, folder / "a.txt"], clusters=4) == analysis


def test_counts_by_year_act_and_provision(analysis):
    assert analysis.classes_by("year")["internal-reference", 2021] == 10
    assert analysis.classes_by("act_type")["wording", "directive"] >= 11
    assert analysis.classes_by("provision")["annex", "table"] == 10
    assert analysis.clusters_by("year").total() == 33
    assert [advice.error for advice in analysis.advice[:2]] == ["wording", "internal-reference"]


def test_quoting():
    pairs = [("Article 1", "one two three four", "one two three five"), ("recital 2", "abcd", "wxyz")]
    result = corrigenda.analyse(parsed(pairs))
    assert (result.quoting.excess, result.quoting.quoted_words, result.quoting.changed_words) == (0.5, 10, 4)
    assert result.quoting_by_provision["article"].similarity == pytest.approx(15 / 18)
    assert result.quoting_by_provision["preamble"].similarity == 0


def test_a_replacement_in_three_places_is_advised_on():
    pairs = [(f"Article {n}", f"the seller of {g}", f"the trader of {g}") for n, g in enumerate(GOODS[:3], 1)]
    assert {a.error: a.corrections for a in corrigenda.analyse(parsed(pairs)).advice}["repeated"] == 3


@pytest.mark.parametrize("pairs", [FEES[:1], FEES[:2], FEES[:1] * 5, ODD, [*ODD, FEES[0]]])
def test_few_corrections(pairs):
    result = corrigenda.analyse(parsed(pairs))
    assert len(result.clusters) == len(set(pairs))
    assert written(result, "html").count('class="entry ') == len(pairs)
    assert len(json.loads(written(result, "json"))["corrections"]) == len(pairs)


def test_no_point_hides_another():
    placed = compute_map_points(np.repeat(np.eye(3, dtype=np.float32), 300, axis=0), 0)
    assert len(set(placed)) == 900 and 0 < np.min(placed) < np.max(placed) < 1


def test_a_bad_file_costs_only_itself(folder, tmp_path):
    (bad := tmp_path / "bad.xml").write_text("<CORR><TITLE>")
    report, sheet = tmp_path / "report.html", tmp_path / "rows.csv"
    result = run("analyse", folder, bad, "-o", report, "--csv", sheet)
    assert result.exit_code == 2 and "bad.xml" in result.stderr
    page = report.read_text(encoding="utf-8")
    assert "33 corrections in 2 corrigenda" in page and "bad.xml" in page
    assert str(folder) not in page and str(tmp_path) not in page
    *corrections, last = csv.DictReader(io.StringIO(sheet.read_text(encoding="utf-8-sig")))
    assert len(corrections) == 33 and "damaged" in last["problem"]


def test_an_input_is_not_overwritten(folder):
    assert "also an input" in run("analyse", folder, "--csv", folder / "a.txt").stderr


def test_a_point_opens_its_diff(analysis, browser, tmp_path):
    (report := tmp_path / "report.html").write_text(written(analysis, "html"), encoding="utf-8")
    page, errors = browser.new_page(offline=True), []
    for event in ("console", "pageerror"):
        page.on(event, lambda error: errors.append(error))
    page.goto(report.as_uri())
    page.locator(".atlas circle").nth(31).click()
    assert "<script>x</script>" in page.inner_text("#opened")
    page.keyboard.press("ArrowRight")
    assert (page.inner_text("#opened del"), page.inner_text("#opened ins")) == ("café", "crêperie")
    page.select_option("#filter", label="Internal reference")
    assert page.locator(".atlas a:not(.dimmed)").count() == 10
    assert not errors


@pytest.mark.parametrize(
    "saved",
    [{}, {"delimiter": ";", "top": "My labels;;\r\n\r\n"}, {"delimiter": "\t", "encoding": "utf-16"}],
)
def test_the_csv_is_read_back_as_a_spreadsheet_saves_it(analysis, rows, tmp_path, saved):
    assert (rows[30]["old"], rows[31]["old"][:3]) == ("'15 March 2021", "'=1")
    read = read_labelled_corrections(save(rows, tmp_path / "rows.csv", **saved))
    assert [(c.old, c.new, c.classes, language) for c, language in read] == [
        (entry.correction.old, entry.correction.new, entry.correction.classes, "en")
        for entry in analysis.entries
    ]


@pytest.mark.parametrize(
    ("cell", "classes"),
    [
        ("Annex, WORDING", ("annex", "wording")),
        ("annex wording", ("annex", "wording")),
        ("internal reference; Tax  rate;", ("internal-reference", "tax rate")),
    ],
)
def test_classes_as_people_type_them(rows, tmp_path, cell, classes):
    assert (
        read_labelled_corrections(save([rows[0] | {"classes": cell}], tmp_path / "rows.csv"))[0][0].classes
        == classes
    )


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b"", "No row names the columns"),
        (b"PK\x03\x04", "workbook"),
        (b"location,old,new,classes\nArticle 1,a,b,\n", "No correction has anything"),
        (b"location,old,new,classes\nArticle 1,a,b,c,wording\n", "Line 2"),
    ],
)
def test_an_unusable_csv_is_refused_with_the_cause(tmp_path, content, cause):
    (path := tmp_path / "rows.csv").write_bytes(content)
    with pytest.raises(ReadError, match=cause):
        corrigenda.train(path, tmp_path / "model")
    assert not (tmp_path / "model").exists()


def test_a_drafter_corrects_a_label_and_adds_a_class(rows, tmp_path):
    for row in rows[:10]:
        row["classes"] = "wording; public charges"
    rows[32]["classes"] = "preamble; name"
    sheet = save(rows, tmp_path / "rows.csv", ";", "cp1252")
    result = run("train", sheet, "-o", tmp_path / "model")
    assert result.exit_code == 0 and "reproduces: 33" in result.stdout
    unseen = [
        ("Article 30(2)", "A fee on tea applies.", "A levy on tea applies."),
        ("footnote 1", "a, b", "a b"),
    ]
    (file := tmp_path / "new.txt").write_text(text_of([*unseen, ODD[2]]), encoding="utf-8")
    expected = [["wording", "public charges"], ["footnote", "punctuation"], ["preamble", "name"]]
    for command in ("parse", "analyse"):
        result = run(command, file, "--model", tmp_path / "model", "--format", "json")
        assert [correction["classes"] for correction in json.loads(result.stdout)["corrections"]] == expected


def test_unchanged_labels_change_nothing(rows, folder, tmp_path):
    assert corrigenda.train(save(rows, tmp_path / "rows.csv"), tmp_path).corrected == 0
    assert corrigenda.parse(folder / "b.txt", model=tmp_path) == corrigenda.parse(folder / "b.txt")


def test_a_missing_or_newer_model_is_refused(rows, folder, tmp_path, monkeypatch):
    with pytest.raises(ModelError, match="no usable model"):
        corrigenda.analyse(folder, model=tmp_path)
    with monkeypatch.context() as patch:
        patch.setattr(model, "FORMAT_VERSION", 2)
        corrigenda.train(save(rows, tmp_path / "rows.csv"), tmp_path)
    with pytest.raises(ModelError, match="another version"):
        corrigenda.parse(folder / "a.txt", model=tmp_path)
