import shutil
import time
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from safetensors.numpy import save_file
from tokenizers import Tokenizer

from smallprint import ModelError
from smallprint.encoder import pretrained
from smallprint.encoder.encoder import Encoder, load_encoder
from smallprint.encoder.tokens import split_dense_windows, split_windows
from smallprint.encoder.types import MAX_SEQUENCE_LENGTH
from smallprint.utils.cache import load_cached


@pytest.fixture
def empty_cache(tmp_path, monkeypatch):
    monkeypatch.setenv("SMALLPRINT_CACHE", str(tmp_path / "cache"))
    monkeypatch.delenv("SMALLPRINT_ENCODER", raising=False)
    return tmp_path / "cache"


@settings(derandomize=True)
@given(st.integers(0, 1000), st.sampled_from([split_windows, split_dense_windows]))
def test_windows_fit_and_cover_every_token(length, cut):
    found = cut(list(range(length)))
    assert all(len(window) + 2 <= MAX_SEQUENCE_LENGTH for window in found)
    assert {token for window in found for token in window} == set(range(length))


@pytest.fixture(scope="module")
def reference_tokenizer():
    return Tokenizer.from_file(load_encoder().pretrained.tokenizer_file).compile()


_PIECES = ["Haftung", "żądać", "l’été", "iii", "====", "合同", "𒐫", "ﬁ", "e\u0301", " ", "\u00a0", "\n", "▁"]


@settings(derandomize=True, deadline=None)
@given(st.lists(st.sampled_from(_PIECES) | st.text(max_size=6), max_size=8).map("".join))
def test_tokens_are_those_of_the_reference_tokenizer(reference_tokenizer, text):
    [[ours]] = load_encoder().tokenize([text], lambda tokens: [tokens])
    assert ours == reference_tokenizer.encode(text, truncation=None).ids


def test_markers_in_a_text_are_text():
    [[tokens]] = load_encoder().tokenize(["a <s> b </s>"])
    assert not {0, 2} & set(tokens[1:-1])


def test_vectors_match_translations_and_ignore_batch_mates():
    texts = ["We may end the contract.", "Wir können den Vertrag beenden.", "The cat is asleep."]
    vectors = load_encoder().embed(texts)
    assert vectors[0] @ vectors[1] > 0.85 > 0.3 > vectors[0] @ vectors[2]
    assert np.array_equal(load_encoder().embed(texts[:1])[0], vectors[0])


def test_two_runs_at_once_make_a_file_once(empty_cache):
    made = []

    def make(path):
        made.append(path)
        time.sleep(0.2)
        np.save(path, [7])

    with ThreadPoolExecutor() as pool:
        loaded = list(pool.map(lambda _: load_cached("a.npy", make, np.load)[0], range(2)))
    assert (loaded, len(made)) == ([7, 7], 1)


def test_an_interrupted_or_damaged_file_is_made_again(empty_cache):
    def interrupted(path):
        np.save(path, [0])
        raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        load_cached("a.npy", interrupted, np.load)
    assert load_cached("a.npy", lambda path: np.save(path, [1]), np.load) == [1]
    next(empty_cache.rglob("a.npy")).write_bytes(b"\x93NUM")
    assert load_cached("a.npy", lambda path: np.save(path, [2]), np.load) == [2]


@pytest.fixture
def encoder_directory(tmp_path):
    """The two downloaded files, as a user would copy them to an offline machine."""
    (directory := tmp_path / "encoder").mkdir()
    for name in pretrained.MINILM.checksums:
        shutil.copyfile(load_encoder().pretrained.get_file(name), directory / name)
    yield directory
    shutil.rmtree(directory)


def test_a_directory_named_once_replaces_the_hub_for_reviews_and_fine_tuning(
    encoder_directory, tmp_path, monkeypatch
):
    expected_vectors = load_encoder().embed(["Fees are final."])
    expected_layers = [load_encoder().pretrained.read_layer(index) for index in range(6, 12)]
    monkeypatch.setenv("SMALLPRINT_CACHE", str(tmp_path / "cache"))
    monkeypatch.setattr(pretrained, "fetch_file", lambda *_: pytest.fail("requested a download"))
    Encoder(str(encoder_directory))
    encoder = Encoder(pretrained.MINILM.name)
    assert np.array_equal(encoder.embed(["Fees are final."]), expected_vectors)
    np.testing.assert_equal(encoder.load_upper_layers(), expected_layers)

    # A cache from release 0.2 has no float layers.
    next(tmp_path.rglob("*-upper.safetensors")).unlink()
    assert np.array_equal(Encoder(pretrained.MINILM.name).embed(["Fees are final."]), expected_vectors)


def test_damaged_weights_in_a_directory_are_refused(encoder_directory, empty_cache):
    with (encoder_directory / "model.safetensors").open("r+b") as file:
        file.seek(1_000_000)
        file.write(b"damage")
    with pytest.raises(ModelError, match=r"model\.safetensors is damaged"):
        Encoder(str(encoder_directory))


def test_another_encoder_is_refused(tmp_path):
    save_file({"encoder.layer.5.output.LayerNorm.weight": np.ones(384)}, tmp_path / "model.safetensors")
    (tmp_path / "tokenizer.json").touch()
    with pytest.raises(ModelError, match="not an encoder that smallprint knows"):
        Encoder(str(tmp_path))
