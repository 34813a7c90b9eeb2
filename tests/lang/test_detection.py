from dataclasses import astuple
from pathlib import Path

import pytest

from smallprint.errors import SmallprintError
from smallprint.lang import (
    ENCODER_LANGUAGES,
    detect_language,
    detect_language_shares,
    get_language_name,
    identifier,
    normalize_language,
    structure,
)

SENTENCES = {
    "en": "We are not liable for any loss.",
    "de": "Wir können ohne Grund kündigen.",
    "fr": "Nous pouvons modifier les prix à tout moment.",
    "it": "Non siamo responsabili per alcun danno.",
    "pl": "Nie ponosimy odpowiedzialności za straty.",
    "el": "Δεν φέρουμε ευθύνη για καμία ζημία.",
    "mt": "Aħna m'aħniex responsabbli għal kwalunkwe telf.",
    "ga": "Nílimid faoi dhliteanas as aon chaillteanas.",
}


@pytest.mark.parametrize(("code", "text"), SENTENCES.items())
def test_detection(code: str, text: str) -> None:
    assert (
        detect_language(text)
        == detect_language(text.upper())
        == detect_language(f"\0{text}\x85\ufffe\ud800")
        == code
    )


@pytest.mark.parametrize("text", ["", "12 345"])
def test_no_words_no_language(text: str) -> None:
    assert (
        detect_language(text),
        detect_language_shares(text),
        get_language_name(detect_language(text)),
    ) == ("und", {}, "Unknown")


def test_a_bilingual_text() -> None:
    english = "We may change these terms at any time, and we will tell you before the changes apply. "
    german = "Wir können diese Bedingungen jederzeit ändern und teilen Ihnen das vorher mit. "
    shares = detect_language_shares(english * 6 + german * 3)
    assert list(shares) == ["en", "de"]
    assert shares["de"] == pytest.approx(0.3, abs=0.1)


@pytest.mark.parametrize("code", ["de", "DE", "de-AT", "de_DE", "de_DE.UTF-8"])
def test_codes_are_normalised(code: str) -> None:
    assert (normalize_language(code), get_language_name(code)) == ("de", "German")


@pytest.mark.parametrize("code", ["", "xx", "un", "german", "../en"])
def test_unknown_codes(code: str) -> None:
    with pytest.raises(SmallprintError, match="two-letter"):
        normalize_language(code)


def test_the_encoders_languages() -> None:
    assert all(normalize_language(code) == code for code in ENCODER_LANGUAGES)
    assert not ENCODER_LANGUAGES & {"ga", "mt"}


@pytest.mark.parametrize("code", [path.stem for path in Path(structure.__file__).parent.glob("*.toml")])
def test_wording_is_in_lower_case(code: str) -> None:
    assert all(
        word == word.lower() for words in astuple(structure.load_structure_lexicon(code)) for word in words
    )


@pytest.mark.parametrize("text", ["Pay", "a b", "https://example.com/terms 12.3", "xq zzk"])
def test_too_little_text_is_undetermined(text):
    assert detect_language(text) == "und"


def test_tables_and_addresses_add_no_language():
    table = "".join(f"{row}.1 | {row * 7},99 | https://example.com/plan/{row}\n" for row in range(40))
    assert list(detect_language_shares(f"{SENTENCES['de']}\n" * 10 + table)) == ["de"]


def test_a_long_text_is_sampled_to_its_end():
    shares = detect_language_shares(f"{SENTENCES['en']}\n" * 30_000 + f"{SENTENCES['mt']}\n" * 10_000)
    assert shares == pytest.approx({"en": 2 / 3, "mt": 1 / 3}, abs=0.03)


def test_detection_needs_no_writable_cache(tmp_path, monkeypatch):
    (tmp_path / "file").touch()
    monkeypatch.setenv("SMALLPRINT_CACHE", str(tmp_path / "file"))
    assert identifier._load_identifier.__wrapped__().classify(SENTENCES["pl"])[0] == "pl"
