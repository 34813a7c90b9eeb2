"""Unusual sentences: the shipped weights on the bundled example, and the model-free features."""

import json

import numpy as np
import pytest
import safetensors.numpy

import smallprint
from smallprint.cli.review import EXAMPLE
from smallprint.encoder.encoder import load_encoder
from smallprint.errors import ModelError
from smallprint.models.network import compute_shared_vectors
from smallprint.models.unusual import neighbours
from smallprint.models.unusual.model import FORMAT, load_unusual_model
from smallprint.models.unusual.prose import compute_prose_weight
from smallprint.models.unusual.standard import Standard
from smallprint.models.unusual.words import Vocabulary, WordRarity, find_words, hash_stems
from smallprint.pipeline.unusual import rank_unusual_sentences
from smallprint.segmentation.builder import build_passages
from smallprint.taxonomy.reasons import REASONS
from smallprint.training.unusual.insertion import HostDocument

ABSURD_SENTENCE = "The Customer shall serenade a walrus on each anniversary of this Agreement."


def encode_texts(texts):
    return compute_shared_vectors(load_encoder(), texts)


def score_host(host, standard=None):
    return rank_unusual_sentences(host.document, host.passages, host.vectors, standard)


@pytest.fixture(scope="module")
def terms():
    return HostDocument.from_document(smallprint.read(EXAMPLE), encode_texts)


def insert_sentence(host, text):
    gaps = host.find_gaps()
    gap = gaps[len(gaps) // 2]
    return host.insert_sentence(gap, text, encode_texts([text])[0]), gap


def test_ordinary_terms_get_few_flags_and_headings_score_0(terms):
    results = score_host(terms)
    assert sum(unusual.flagged for unusual in results) <= 1
    pairs = zip(terms.document.sentences, results, strict=True)
    assert {unusual.score for sentence, unusual in pairs if sentence.is_heading} == {0}


@pytest.mark.parametrize(
    ("text", "kind", "word"),
    [
        ("The volcano erupted twice last winter and covered the village in ash.", "irrelevant", "volcano"),
        (ABSURD_SENTENCE, "absurd", "walrus"),
        (ABSURD_SENTENCE.upper(), "absurd", "WALRUS"),
        ("If you cancel, we may seize your wages and bill your relatives tenfold.", "predatory", "tenfold"),
    ],
)
def test_an_inserted_sentence_ranks_first_with_its_reason_and_words(terms, text, kind, word):
    host, index = insert_sentence(terms, text)
    results = score_host(host)
    assert max(results, key=lambda unusual: unusual.score) is results[index]
    assert results[index].flagged
    assert results[index].reason == REASONS[f"unusual.{kind}"]
    assert word in [host.document.text[start:end] for start, end in results[index].words]


def test_a_duplicated_unusual_sentence_is_still_flagged(terms):
    host, index = insert_sentence(insert_sentence(terms, ABSURD_SENTENCE)[0], ABSURD_SENTENCE)
    assert score_host(host)[index].flagged


def test_insertion_equals_reading_the_modified_text():
    text = "1. Fees are due monthly. {}They include tax.\n\n2. You must not:\n(a) spam;\n(b) lie."
    host, _ = insert_sentence(
        HostDocument.from_document(smallprint.read_text(text.format(""), lang="en"), encode_texts),
        ABSURD_SENTENCE,
    )
    assert host.document == smallprint.read_text(text.format(f"{ABSURD_SENTENCE} "), lang="en")
    assert host.passages == build_passages(host.document)


def test_a_sentence_in_the_standard_is_not_flagged(terms):
    host, index = insert_sentence(terms, ABSURD_SENTENCE)
    assert not score_host(host, Standard.from_passages(host.passages, host.vectors))[index].flagged


def test_an_ordinary_clause_absent_from_the_standard_is_flagged(terms):
    host, index = insert_sentence(
        terms, "You must comply with all applicable export control laws and sanctions."
    )
    assert not score_host(host)[index].flagged
    results = score_host(host, Standard.from_passages(terms.passages, terms.vectors))
    assert [i for i, unusual in enumerate(results) if unusual.flagged] == [index]
    assert results[index].reason == REASONS["unusual.unmatched"]


@pytest.mark.parametrize(
    "text", ["Terms", "12 34 a.", "We may end this contract.", "本規約は日本法に準拠します。"]
)
def test_a_fragment_gets_a_score_and_no_flag(text):
    host = HostDocument.from_document(smallprint.read_text(text), encode_texts)
    for standard in (
        None,
        Standard.from_passages(["Fees are due monthly."], encode_texts(["Fees are due monthly."])),
    ):
        (unusual,) = score_host(host, standard)
        assert 0 <= unusual.score < 0.5


@pytest.mark.parametrize(
    ("text", "is_prose"),
    [
        ("We may close your account at any time.", True),
        ("WE ARE NOT LIABLE FOR ANY LOSS.", True),
        ("Der Kunde trägt die Kosten der Rücksendung, wenn er widerruft.", True),
        ("当社はいつでも本規約を変更することができます。", True),
        ("Zebra Quartz Holdings Ltd., 12 Walrus Road, Leeds LS1 4AB, United Kingdom.", False),
        ("Musterweg 3, 12345 Musterstadt", False),
        ("Home | About us | Careers | Press | Help centre", False),
        ("See https://example.com/a, example.org/b and help@example.com.", False),
        ("...", False),
    ],
)
def test_prose_weight_separates_prose_from_other_text(text, is_prose):
    assert compute_prose_weight(text) == 1 if is_prose else compute_prose_weight(text) < 0.2


def find_rare_words(texts, standard, language="en"):
    vocabulary = Vocabulary.from_stems([hash_stems(find_words(standard, capitals=True))] * 40)
    rarity = WordRarity(texts, language, [vocabulary])
    return [texts[0][start:end] for start, end in rarity.find_rare_spans(0)], rarity.is_reliable


def test_names_links_and_words_frequent_in_the_document_are_not_rare():
    common_text = "you may not sell the account and you may not share the account"
    texts = [
        f"{common_text} kayak walrus Zorblat www.quux.example",
        *(f"{common_text} kayak {n}" for n in range(5)),
    ]
    assert find_rare_words(texts, common_text) == (["walrus"], True)


def test_rarity_uses_document_frequency_without_a_vocabulary_for_the_language():
    texts = ["kunden ska betala valrossen", *(f"kunden ska betala {n}" for n in range(5))]
    assert find_rare_words(texts, "you may not sell the account", "sv") == (["valrossen"], False)


def test_blockwise_similarity_equals_the_full_matrix(monkeypatch):
    vectors = np.random.default_rng(0).normal(size=(50, 32)).astype(np.float32)
    vectors /= np.linalg.norm(vectors, axis=1, keepdims=True)
    expected_features = neighbours.compute_isolation_features(vectors)
    monkeypatch.setattr(neighbours, "_BLOCK_SIZE", 8)
    assert neighbours.compute_isolation_features(vectors) == pytest.approx(expected_features, abs=1e-5)
    expected_similarity = (vectors[:20] @ vectors[20:].T).max(1)
    assert neighbours.compute_max_similarity(vectors[:20], vectors[20:]) == pytest.approx(
        expected_similarity, abs=1e-5
    )


@pytest.mark.parametrize(("version", "message"), [(FORMAT, "no usable model"), (FORMAT + 1, "newer")])
def test_corrupt_or_newer_weights_are_rejected(tmp_path, version, message):
    path = tmp_path / "unusual.safetensors"
    safetensors.numpy.save_file({}, path, {"smallprint": json.dumps({"format": version})})
    with pytest.raises(ModelError, match=message):
        load_unusual_model(path)
