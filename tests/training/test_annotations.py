"""Reading a user's corpus, and scoring one set of annotations against another."""

import json

import pytest

import smallprint
from smallprint import ReadError
from smallprint.annotations.companies import infer_company, matches_company
from smallprint.annotations.corpus import split_tag
from smallprint.training.annotations import read_corpus

FEE, PLAIN = "Wir erheben eine Gebühr für jede Rückgabe.", "Die Lieferung erfolgt, wie vereinbart."
TABLE = f'text,labels,document\n{FEE},fee2,acme\n"{PLAIN}",,acme\n'


def write_files(directory, files):
    for name, content in files.items():
        (directory / name).parent.mkdir(parents=True, exist_ok=True)
        (directory / name).write_bytes(content if isinstance(content, bytes) else content.encode())
    return directory


@pytest.mark.parametrize(
    "files",
    [
        {"Acme.xml": f"<fee2>{FEE}</fee2> {PLAIN}", "README.md": "Tag with <fee2>."},
        {"de/acme.txt": f"<fee2>{FEE}</fee2> {PLAIN}"},
        {"acme.sentences.txt": f"{FEE}\n{PLAIN}\n", "acme.tags": "fee2\n\n"},
        {
            "sentences/de/original/Acme.txt": f"{FEE}\n{PLAIN}\n",
            "sentences/en/translated/Acme.txt": "A fee.\nDelivery.\n",
            "tags/de/original/Acme.txt": "fee2\nplace\n",
            "list_tags.txt": "fee2\nfee3\n",
        },
        {"t.csv": TABLE},
        {"t.csv": TABLE.encode("utf-16")},
        {
            "t.csv": f"Title\r\n\r\nDocument; TEXT;Label\r\nacme;{FEE};fee2\r\nacme;{PLAIN}\r\n;;\r\n".encode(
                "cp1252"
            )
        },
        {"t.tsv": f"company\tsentence\tcategory\tlevel\nAcme\t{FEE}\tfee\t2\nAcme\t{PLAIN}\tnone\t0\n"},
        {"t.csv": f"text,labels,file\n{FEE},['fee2'],acme.xml\n\"{PLAIN}\",[],acme.xml\n"},
        {
            "t.jsonl": "".join(
                json.dumps({"Text": text, "labels": labels, "doc": "acme"}) + "\n\n"
                for text, labels in ((FEE, ["fee2"]), (PLAIN, None))
            )
        },
    ],
)
def test_every_format_gives_the_same_corpus(tmp_path, files):
    corpus = read_corpus(write_files(tmp_path, files))
    [document] = corpus.documents
    assert (corpus.task, document.company, document.language) == ("unfair", "acme", "de")
    assert [(unit.text, unit.tags) for unit in document.units] == [(FEE, ("fee2",)), (PLAIN, ())]


@pytest.mark.parametrize(
    ("files", "message"),
    [
        (
            {"a.xml": "Fine.\n<fee2>Open.", "b.xml": "Shut.</x2>"},
            r"a.xml: Line 2: <fee2> is never.*b.xml: Line 1",
        ),
        ({"a.txt": "One.\nTwo.\n", "a.tags": "x2\n\n\n\n"}, "a.tags has 4 lines"),
        ({"a.txt": "One.\n", "a.tags": "x2\n", "b.txt": "Two.\n"}, "b.txt: there is no file of tags"),
        ({"a.tags": "x2\n"}, "--tags"),
        ({"t.csv": "words,kind\nA fee.,fee2\n"}, "t.csv: Line 1: no header"),
        ({"t.csv": "text,label\nFine.,\nA fee, a big one.,fee2\n"}, "t.csv: Line 3 has 3 cells"),
        ({"t.csv": 'text,label\n"A fee.,fee2\nFine.,\n'}, "t.csv: Line 2: check this row's quotation"),
        ({"t.csv": "text,label,lang\nA fee.,fee2,klingon\n"}, "t.csv: Line 2: Unknown language"),
        ({"t.jsonl": '{"text": "A.", "labels": []}\n{"text": \n'}, "t.jsonl: Line 2 is not JSON"),
        ({"t.jsonl": '{"text": "A.", "labels": []}\n{"labels": []}\n'}, 'Line 2 has no "text"'),
        (
            {"t.jsonl": '{"text": "A.", "labels": ["x"]}\n{"text": "B.", "labels": [{"x": 2}]}'},
            "Line 2: .* not a label",
        ),
    ],
)
def test_a_malformed_corpus_gets_file_line_and_cause(tmp_path, files, message):
    with pytest.raises(ReadError, match=message):
        read_corpus(write_files(tmp_path, files))


@pytest.mark.parametrize(
    ("cells", "task", "expected"),
    [
        (["ch2 LTD3", "fee", ""], "unfair", [("ch2", "ltd3"), ("fee",), ()]),
        (["1", "0", "TRUE"], "unfair", [("unfair",), (), ("unfair",)]),
        (["data protection", "a:b", "Term|term"], "topics", [("data protection",), ("a", "a:b"), ("Term",)]),
    ],
)
def test_labels_in_cells(tmp_path, cells, task, expected):
    corpus = read_corpus(
        write_files(tmp_path, {"t.csv": "text,label\n" + "".join(f"Words.,{c}\n" for c in cells)})
    )
    assert (corpus.task, [document.units[0].tags for document in corpus.documents]) == (task, expected)


def test_a_column_of_levels_never_changes_a_name(tmp_path):
    def read_tags(row):
        return (
            read_corpus(write_files(tmp_path, {"t.csv": f"text,label,level\n{row}\n"}))
            .documents[0]
            .units[0]
            .tags
        )

    assert read_tags("Words.,art13,2") == ("art13",)
    assert read_tags("Words.,,NaN") == ()
    for row, cause in (("Words.,art13,3", "must end in a letter"), ("Words.,fee,20", "not 1, 2 or 3")):
        with pytest.raises(ReadError, match=f"Line 2: .*{cause}"):
            read_tags(row)


def test_a_trailing_digit_is_the_level():
    tags = ["fee2", "fee_3", "fee", "fee4", "art13", "2"]
    assert [*map(split_tag, tags)] == [("fee", 2), ("fee", 3), *((tag, None) for tag in tags[2:])]


def test_versions_and_translations_are_one_company():
    names = ["Acme", "de/Acme", "acme/fr", "acme/2024-05-01", "ACME_terms-of-use.de", "old/en_acme_v2"]
    assert {*map(infer_company, names)} == {"acme"}
    assert (
        infer_company("Acme_terms.de-review") == infer_company("acme-fr-projection") == "acme"
    )  # Downloads.
    assert infer_company("terms_de") == infer_company("terms_en")
    assert len({*map(infer_company, ["doc1", "doc2", "en/1", "en/2", "Банк", "Магазин"])}) == 6
    assert matches_company("de/Acme-cloud", {"acme"}) and not matches_company("doc1", {"doc1"})


def test_one_set_of_annotations_against_another(tmp_path):
    sentences = f"{FEE}\n{PLAIN}\n"
    tags = {"gold/a": "fee2\nlaw1\n", "gold/b": "fee3\n\n", "other/a": "fee2\n\n", "other/b": "fee2\nch2\n"}
    write_files(tmp_path, {"gold/a.txt": sentences, "gold/b.txt": sentences})
    write_files(tmp_path, {f"{name}.tags": lines for name, lines in tags.items()})
    result = smallprint.evaluate(tmp_path / "gold", against=tmp_path / "other")
    assert result.counts["de"].tags == {"fee2": 1, "fee3": 1, "law1": 1}
    assert (result.overall.categories.micro.f1, result.overall.tags.micro.f1) == pytest.approx((0.8, 1 / 3))
    assert [(miss.line, miss.missed, miss.extra) for miss in result.misses] == [
        (2, ("law1",), ()),
        (1, ("fee3",), ("fee2",)),
        (2, (), ("ch2",)),
    ]


def test_annotations_of_other_sentences_are_refused(tmp_path):
    write_files(tmp_path, {"a.xml": f"<fee2>{FEE}</fee2>", "b.xml": f"<fee2>{PLAIN}</fee2>"})
    with pytest.raises(ReadError, match=r"b\.xml: Line 1 is not the sentence"):
        smallprint.evaluate(tmp_path / "a.xml", against=tmp_path / "b.xml")
