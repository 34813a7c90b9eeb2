"""The topic corpora, and training of the topic model."""

import json
from functools import partial
from pathlib import Path

import numpy as np
import pytest

from smallprint import ReadError, read_text
from smallprint.encoder.encoder import load_encoder
from smallprint.models.network import compute_shared_vectors
from smallprint.models.topics.clauses import ClauseInput
from smallprint.models.topics.model import OUTPUTS, load_topic_model
from smallprint.taxonomy.topics import SUBTOPICS, TOPIC_NAMES, TOPICS
from smallprint.training.contracts import LabelledContract
from smallprint.training.topics.corpora import (
    SECTOR_TOPICS,
    convert_contract,
    hash_clause,
    read_agb_de,
    read_model_labelled,
    read_model_written,
)
from smallprint.training.topics.examples import TopicExample, build_topic_examples

DATA_DIRECTORY = Path(__file__).parents[2] / "data/topics"


def build_example(labels, *, owner="a", shop_only=False, is_sector_contract=False):
    vector = np.zeros(384, np.float32)
    clause = ClauseInput("text", "", vector, vector, is_heading=False)
    return TopicExample(clause, tuple(labels.split()), owner, shop_only, is_sector_contract)


def test_the_corpus_is_cleaned(tmp_path):
    (tmp_path / "topics-agb-de").mkdir()
    (tmp_path / "topics-agb-de/agb-de-anonym.csv").write_text(
        "contract,title,text,topics,subtopics\n"
        "1,2. Zahlung,Sie zahlen bar.,payment,payment:mtehods\n"
        "1,prices,Alles ist teuer.,prices,\n"
    )
    [contract] = read_agb_de(tmp_path)
    assert contract.labels == {1: ("payment", "payment:methods"), 2: ("prices",)}
    assert [clause.heading for clause in contract.document.clauses] == ["Zahlung", "Zahlung", None]


def test_labels_are_matched_by_clause_hash_or_raise(tmp_path):
    clauses = {hash_clause("Post is  extra"): "delivery:costs"}
    references = tmp_path / "labels.jsonl"
    references.write_text(json.dumps({"file": "a.md", "language": "en", "company": "a", "clauses": clauses}))
    (tmp_path / "a.md").write_text("We sell tea.\n\nPost is extra.")
    assert next(read_model_labelled(tmp_path, references)).labels == {1: ("delivery", "delivery:costs")}
    (tmp_path / "a.md").write_text("We sell tea.")
    with pytest.raises(ReadError, match="is not the text"):
        next(read_model_labelled(tmp_path, references))


def test_the_stored_labels_are_known_and_split_by_company():
    training, test = (
        [json.loads(line) for line in (DATA_DIRECTORY / name).read_text("utf-8").splitlines()]
        for name in ("training.jsonl", "test.jsonl")
    )
    assert not {record["company"] for record in training} & {record["company"] for record in test}
    used_labels = {name for r in training + test for names in r["clauses"].values() for name in names.split()}
    assert used_labels <= {"-", *TOPIC_NAMES}


def test_a_contract_clause_gets_the_union_of_its_sentence_topics():
    document = read_text(
        "## Bags\n\nOne bag is free. A second costs extra.\n\nWrite to us.\n\nWe fly. We land.", lang="en"
    )
    topics = {0: ["carriage"], 1: ["carriage"], 2: ["carriage", "prices"], 3: [], 4: ["description"]}
    contract = LabelledContract(
        company="a", document=document, tags={}, topics=topics, facts={}, is_for_businesses=False
    )
    # Clause 0 is a heading, and clause 3 has an unlabelled sentence.
    assert convert_contract(contract).labels == {1: ("carriage", "prices"), 2: ()}


def test_topic_training_companies_are_not_in_a_held_out_split():
    def read_companies(*names):
        lines = (line for name in names for line in (DATA_DIRECTORY / name).read_text("utf-8").splitlines())
        return {json.loads(line)["company"] for line in lines}

    training = read_companies("training.jsonl", "../contracts/train.jsonl")
    assert not training & read_companies("test.jsonl", "../contracts/dev.jsonl", "../contracts/test.jsonl")


def test_unannotated_targets_are_masked():
    pytest.importorskip("sklearn", reason="needs the finetune extra")
    from smallprint.training.topics.fit import iter_annotated_blocks

    examples = [
        build_example("payment", shop_only=True),
        build_example("payment payment:late", shop_only=True),
        build_example("payment"),
        build_example("payment", is_sector_contract=True),
    ]
    rows_by_label = {
        OUTPUTS[column]: rows for rows, columns in iter_annotated_blocks(examples) for column in columns
    }
    assert all(rows_by_label[label] == [0, 1, 2, 3] for label in {"-", *TOPICS} - SECTOR_TOPICS)
    assert all(rows_by_label[label] == [3] for label in SECTOR_TOPICS)
    assert all(rows_by_label[label] == [1, 2] for label in SUBTOPICS)


def test_the_support_sample_keeps_rare_topics_and_the_other_corpora():
    pytest.importorskip("sklearn", reason="needs the finetune extra")
    from smallprint.training.topics.fit import select_support_examples

    examples = [
        *[build_example("delivery")] * 5,
        *[build_example("payment", is_sector_contract=True)] * 50,
        build_example("age", is_sector_contract=True),
    ]
    labels = [example.labels[0] for example in select_support_examples(examples, 3)]
    assert labels == [*["delivery"] * 5, "payment", "payment", "age"]


def test_a_model_is_trained_saved_and_loaded(tmp_path):
    pytest.importorskip("sklearn", reason="needs the finetune extra")
    from smallprint.training.topics.fit import fit_topics

    examples = build_topic_examples(
        read_model_written(DATA_DIRECTORY / "written.tsv"), partial(compute_shared_vectors, load_encoder())
    )
    fit_topics(examples).save(tmp_path / "topics")
    predicted = load_topic_model(tmp_path / "topics").predict_topics(
        [example.reading for example in examples]
    )
    is_correct = [
        {t.label for t in topics} == {*e.labels} for topics, e in zip(predicted, examples, strict=True)
    ]
    assert np.mean(is_correct) > 0.7
