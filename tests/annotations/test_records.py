"""Reading the exports of annotation tools."""

import csv
import io
import json

import pytest

import smallprint
from smallprint import ReadError
from smallprint.training.annotations import read_corpus

PLAIN, FEE = "We deliver 🙂 on weekdays.", "Each return costs five euros."
TEXT = f"{PLAIN} {FEE}"
START, END = len(PLAIN) + 1, len(TEXT)
LABELS = ["Gebühr2", "ch3"]


def to_jsonl(*records):
    return "".join(json.dumps(record) + "\n" for record in records)


def to_csv(*rows):
    csv.writer(output := io.StringIO()).writerows(rows)
    return output.getvalue()


def make_annotation(*values, **fields):
    return {"result": [{"from_name": "kind", "value": value} for value in values], **fields}


def make_task(text, *annotations):
    return {"id": 1, "data": {"text": text}, "annotations": annotations}


def make_label_csv(cell):
    return to_csv(["text", "label"], [PLAIN, ""], [FEE, cell])


STUDIO_SPAN = {"start": START, "end": END, "text": FEE, "labels": LABELS}
TRIPLES = [[START, END, label] for label in LABELS]
EXPORTS = {
    "studio-choices.json": json.dumps(
        [
            make_task(PLAIN, make_annotation({"choices": ["Fair"]})),
            make_task("Never annotated."),
            make_task("Skipped.", make_annotation(was_cancelled=True)),
            make_task(
                FEE,
                make_annotation({"choices": LABELS}, {"text": ["A comment."]}, ground_truth=True),
                make_annotation({"choices": ["ter2"]}),
            ),
        ],
        indent=2,
    ),
    "studio-spans.json": json.dumps([make_task(TEXT, make_annotation(STUDIO_SPAN))]),
    "studio-min.json": json.dumps([{"text": PLAIN}, {"text": FEE, "label": {"choices": LABELS}}]),
    "studio-spans.csv": to_csv(["text", "label"], [TEXT, json.dumps([STUDIO_SPAN])]),
    "studio-choices.csv": to_csv(
        ["annotation_id", "annotator", "id", "label", "text", "updated_at"],
        [1, 1, 1, "", PLAIN, "2033-01-01"],
        [2, 1, 2, json.dumps({"choices": LABELS}), FEE, "2033-01-03"],
        [3, 2, 2, "ter2", FEE, "2033-01-02"],
        ["", "", 3, "", "Never annotated.", ""],
    ),
    "doccano-spans.jsonl": to_jsonl({"id": 1, "data": TEXT, "label": TRIPLES}),
    "doccano-entities.jsonl": to_jsonl(
        {"text": TEXT, "entities": [{"label": x, "start_offset": START, "end_offset": END} for x in LABELS]}
    ),
    "doccano.csv": make_label_csv("#".join(LABELS)),
    "spacy-cats.jsonl": to_jsonl(
        {"text": PLAIN, "cats": dict.fromkeys(LABELS, 0.0)},
        {"text": FEE, "cats": dict.fromkeys(LABELS, True)},
    ),
    "spacy-tuples.json": json.dumps([[TEXT, {"entities": TRIPLES}]]),
    "spacy-spans.json": json.dumps(
        {"text": TEXT, "spans": {"sc": [{"start": START, "end": END, "label": x} for x in LABELS]}}
    ),
    "prodigy.jsonl": to_jsonl(
        {"text": PLAIN, "label": "ch3", "answer": "reject", "_input_hash": 1},
        {"text": "Ignored.", "answer": "ignore", "_input_hash": 2},
        {"text": FEE, "accept": LABELS, "answer": "accept", "_input_hash": 3},
    ),
    "escaped.csv": make_label_csv(json.dumps(LABELS)),
    "pandas.csv": make_label_csv(ascii(LABELS)),
    "numpy.csv": make_label_csv("['Gebühr2' 'ch3']"),
}


@pytest.mark.parametrize("name", EXPORTS)
def test_every_export_gives_the_same_units(tmp_path, name):
    (tmp_path / name).write_text(EXPORTS[name], encoding="utf-8")
    for path in (tmp_path / name, tmp_path):
        units = [unit for document in read_corpus(path).documents for unit in document.units]
        assert [(unit.text, unit.tags) for unit in units] == [(PLAIN, ()), (FEE, tuple(LABELS))]


def test_each_record_with_spans_is_a_document(tmp_path):
    (path := tmp_path / "a.jsonl").write_text(
        to_jsonl({"text": TEXT, "label": TRIPLES}, {"text": TEXT, "label": []})
    )
    documents = read_corpus(path).documents
    assert [len(document.units) for document in documents] == [2, 2]
    assert documents[0].group != documents[1].group
    assert smallprint.evaluate(path, against=path).overall.categories.micro.f1 == 1


def test_a_manifest_does_not_hide_the_tagged_texts_beside_it(tmp_path):
    (tmp_path / "manifest.json").write_text('{"version": 1}')
    (tmp_path / "acme.txt").write_text(f"<fee2>{FEE}</fee2>")
    assert read_corpus(tmp_path).count_categories() == {"fee": 1}


@pytest.mark.parametrize(
    ("name", "text", "message"),
    [
        ("a.json", '{"version": 1}', 'has no "labels"'),
        ("a.json", '{"data": {"rows": []}}', "has been annotated"),
        ("a.json", "[1, 2]", "not an object"),
        ("a.json", '[{"text": "A.",\n"label": }]', "Line 2 is not JSON"),
        ("a.json", "[" * 100_000, "not JSON"),
        ("a.json", '[{"data": {"text": "A."}, "annotations": [1]}]', "not a list of objects"),
        ("a.jsonl", '{"text": "A fee.", "label": [[2, 90, "fee"]]}', "offsets 2 to 90"),
        ("a.jsonl", '{"text": "A fee.", "label": [[2, 5, 7]]}', "not a label"),
        ("a.txt", '[{"text": "A fee.", "label": "fee"}]', "This is JSON"),
    ],
    ids=lambda value: value[:20],
)
def test_json_of_an_unknown_shape_is_refused(tmp_path, name, text, message):
    (tmp_path / name).write_text(text)
    with pytest.raises(ReadError, match=message):
        read_corpus(tmp_path / name)
