"""Inference with the shipped topic model."""

import subprocess
import sys
from collections import defaultdict

import numpy as np
import pytest
import safetensors.numpy
from hypothesis import given, settings
from hypothesis import strategies as st

from smallprint import ModelError, read_text
from smallprint.encoder.encoder import load_encoder
from smallprint.models.network import compute_shared_vectors
from smallprint.models.topics import predict_topics
from smallprint.models.topics.clauses import build_clause_inputs, iter_sections
from smallprint.models.topics.model import OUTPUTS, load_topic_model
from smallprint.models.topics.selection import select_topics
from smallprint.segmentation.builder import build_passages
from smallprint.taxonomy.topics import get_parent_topic


def predict_labels(text):
    document = read_text(text)
    texts = build_passages(document)
    predicted = predict_topics(document, texts, compute_shared_vectors(load_encoder(), texts))
    assert len(predicted) == len(document.clauses)
    return [[topic.label for topic in topics] for topics in predicted]


def build_inputs_with_stub_vectors(text):
    document = read_text(text, lang="en")
    rows = np.arange(len(document.sentences), dtype=np.float32)
    return build_clause_inputs(document, build_passages(document), np.outer(rows, np.ones(384, np.float32)))


@pytest.mark.parametrize(
    ("text", "label"),
    [
        ("Die Versandkosten betragen 4,90 Euro pro Paket.", "delivery:costs"),
        (
            "You grant us a worldwide, royalty-free licence to use any content you post.",
            "userContent:licence",
        ),
        ("Your subscription renews automatically each month.", "subscription:renewal"),
        ("THE SERVICE IS PROVIDED AS IS, WITHOUT WARRANTY OF ANY KIND.", "warranty:exclusion"),
        ("You will indemnify us and hold us harmless against all claims.", "indemnity"),
        ("Les présentes conditions sont régies par le droit belge.", "applicableLaw"),
        ("Vi får säga upp ditt konto när som helst.", "termination"),
        ("Kaikki hinnat sisältävät arvonlisäveron.", "prices"),
        ("Each passenger may check in one piece of baggage of up to 23 kg.", "carriage"),
        ("If you cancel your booking less than 14 days before arrival, the full price is due.", "booking"),
        ("The rented vehicle must be returned with a full tank and all its keys.", "equipment"),
        ("Smoking is prohibited in the gym, and members must wear clean sports shoes.", "houseRules"),
        ("The insurance does not cover damage that the insured person caused intentionally.", "insurance"),
    ],
)
def test_a_clause_gets_its_topic(text, label):
    [predicted] = predict_labels(text)
    assert predicted[0] == get_parent_topic(label)
    assert label in predicted


@pytest.mark.parametrize(
    "text", ["Preheat the oven and whisk the eggs with sugar.", "Acme Ltd, 1 High Street, London", "OK"]
)
def test_non_legal_text_gets_no_topic(text):
    assert predict_labels(text) == [[]]


def test_the_shipped_model_has_an_output_for_every_label():
    assert load_topic_model().outputs == OUTPUTS


def test_the_heading_determines_the_topic_of_an_ambiguous_clause():
    for heading, label in [("Delivery", "delivery"), ("Payment", "payment")]:
        assert predict_labels(f"## {heading}\n\nThis usually takes three days.")[1][0] == label


def test_lexical_features_are_ignored_in_an_unknown_language():
    model = load_topic_model()
    clauses = build_inputs_with_stub_vectors(
        "Не носим отговорност за вреди.\n\nМи не відповідаємо за непрямі збитки."
    )
    assert np.allclose(
        model.score_clauses(clauses), model.kernel.compute_margins(model.projection.project_clauses(clauses))
    )


def test_context_is_limited_to_one_section():
    clauses = build_inputs_with_stub_vectors(
        "We sell tea.\n\n## Post\n\nIt is slow.\n\nIt is dear.\n\n## Law\n\nIt is ours."
    )
    assert list(iter_sections(clauses)) == [[2, 3], [5]]
    assert [clause.heading_vector[0] for clause in clauses] == [0, 1, 1, 1, 4, 4]


@pytest.mark.parametrize(
    ("scores", "expected"),
    [
        ({"age": 0.1}, []),
        ({"age": 0.3, "-": 0.4}, []),
        ({"age": 0.6, "account": 0.3}, ["age"]),
        ({"age": 0.4, "account": 0.9}, ["account", "age"]),
        ({"age": 0.25, "account": 0.22}, ["age", "account"]),
        ({"age": 0.6, "delivery:costs": 1.0}, ["age"]),
        ({"delivery": 0.6, "delivery:costs": 0.1}, ["delivery"]),
        ({"delivery": 0.6, "delivery:costs": 1.2, "delivery:time": 0.3}, ["delivery", "delivery:costs"]),
    ],
)
def test_topics_are_selected_from_scores(scores, expected):
    assert [topic.label for topic in select_topics(defaultdict(float, scores))] == expected


@settings(derandomize=True, max_examples=50)
@given(st.dictionaries(st.sampled_from(OUTPUTS), st.floats(-1, 2), min_size=10))
def test_a_subtopic_follows_its_parent(scores):
    topics = select_topics(defaultdict(float, scores))
    labels = [topic.label for topic in topics]
    assert all(get_parent_topic(label) in labels[: index + 1] for index, label in enumerate(labels))
    assert all(0 < topic.score <= 1 for topic in topics)


def test_the_taxonomy_does_not_import_numpy():
    code = "import sys, smallprint.taxonomy.topics; sys.exit('numpy' in sys.modules)"
    subprocess.run([sys.executable, "-c", code], check=True)


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (b"not a model", "not a usable"),
        (safetensors.numpy.save({}, {"smallprint": '{"format": 2}'}), "another version"),
    ],
    ids=["corrupt", "newer"],
)
def test_an_invalid_model_file_raises_model_error(tmp_path, content, message):
    (tmp_path / "topics").write_bytes(content)
    with pytest.raises(ModelError, match=message):
        load_topic_model(tmp_path / "topics")
