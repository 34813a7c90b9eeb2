"""Damaged, oversized and oddly saved input, and a machine that fails."""

import errno
import zlib

import numpy as np
import pytest
from click.testing import CliRunner

import smallprint
from smallprint import ModelError, ReadError
from smallprint.cli import app
from smallprint.corrigenda.acts import read_act_text
from smallprint.encoder.table import TokenTable
from smallprint.models.serialization import open_model_file, save_parts
from smallprint.readers import read_bytes, read_text
from smallprint.readers.pdf import pages, streams
from smallprint.training.annotations import read_corpus
from smallprint.utils.cache import load_cached
from smallprint.utils.files import write_atomically

SENTENCE = "We may change these terms at any time."
DRAWN = f"BT /F 10 Tf 50 700 Td ({SENTENCE}) Tj ET".encode()


@pytest.fixture
def cache(tmp_path, monkeypatch):
    monkeypatch.setenv("SMALLPRINT_CACHE", str(tmp_path))
    return tmp_path


def overwrite_end(path):
    path.write_bytes(path.read_bytes()[:-2] + b"UU")


def load_ones():
    return load_cached("a.npy", lambda path: np.save(path, [1, 1]), np.load).tolist()


def test_a_cached_file_that_still_loads_but_is_damaged_is_made_again(cache):
    load_ones()
    overwrite_end(next(cache.rglob("a.npy")))
    assert load_ones() == [1, 1]


def test_a_cached_file_without_a_checksum_is_kept_and_checked_from_then_on(cache):
    load_ones()
    next(cache.rglob("*.xxh3")).unlink()
    assert load_cached("a.npy", pytest.fail, np.load).tolist() == [1, 1]
    overwrite_end(next(cache.rglob("a.npy")))
    assert load_ones() == [1, 1]


def test_a_damaged_row_of_the_token_table_is_made_again_when_it_is_used(cache):
    rows = np.arange(12, dtype=np.float32).reshape(3, 4)

    class Source:
        def read_token_table(self):
            return rows.shape, [rows]

    TokenTable("test", Source)
    overwrite_end(next(cache.rglob("test-tokens.npy")))
    table = TokenTable("test", Source)
    table.verify_rows({0, 2})
    assert np.array_equal(table.rows, rows)


def fill_disk(path):
    path.write_bytes(b"half")
    raise OSError(errno.ENOSPC, "No space left on device")


def test_a_full_cache_keeps_no_draft(cache):
    with pytest.raises(ModelError, match=r"No space left.*SMALLPRINT_CACHE"):
        load_cached("a.npy", fill_disk, np.load)
    assert not list(cache.rglob("draft-*"))


def test_a_full_disk_names_the_output_and_leaves_it_whole(tmp_path):
    (output := tmp_path / "report.html").write_text("earlier")
    with pytest.raises(OSError, match=r"No space.*report\.html'"), write_atomically(output) as draft:
        fill_disk(draft)
    assert [file.read_text() for file in tmp_path.iterdir()] == ["earlier"]


@pytest.mark.parametrize(("whole", "damaged"), [(b"\x00\x00\x80\x3f", b"UUUU"), (b"0.25", b"0.95")])
def test_a_model_with_a_weight_or_a_setting_overwritten_is_refused(tmp_path, whole, damaged):
    save_parts(path := tmp_path / "model", {"head": {"bias": np.ones(1, np.float32)}}, {"threshold": 0.25})
    with open_model_file(path, "Unusable") as file:
        assert file.metadata == {"threshold": 0.25}
    path.write_bytes(path.read_bytes().replace(whole, damaged))
    with pytest.raises(ModelError, match="damaged"), open_model_file(path, "Unusable"):
        pass


@pytest.mark.parametrize(
    ("error", "message"),
    [
        (MemoryError(), "not enough memory"),
        (OSError(errno.ENOSPC, "No space", "a.json"), "a.json: No space."),
    ],
)
def test_a_failing_machine_gets_a_message(monkeypatch, error, message):
    def fail(*_, **__):
        raise error

    monkeypatch.setattr(smallprint, "compare", fail)
    result = CliRunner().invoke(app, ["compare", "a.txt", "b.txt"])
    assert result.exit_code == 2
    assert message in result.output


def pdf(stream, *, packings=1, entries=b""):
    for _ in range(packings):
        stream = zlib.compress(stream)
    objects = (
        b"<</Type/Catalog/Pages 2 0 R>>",
        b"<</Type/Pages/Count 1/Kids[3 0 R]>>",
        b"<</Type/Page/MediaBox[0 0 600 800]/Contents 4 0 R"
        b"/Resources<</Font<</F<</Subtype/Type1/BaseFont/Helvetica>>>>>>>>",
        b"<</Length %d/Filter[%s]%s>>\nstream\n%s\nendstream"
        % (len(stream), b"/FlateDecode" * packings, entries, stream),
    )
    body = b"".join(b"%d 0 obj\n%s\nendobj\n" % numbered for numbered in enumerate(objects, 1))
    return b"%PDF-1.4\n" + body + b"trailer<</Root 1 0 R>>\n%%EOF\n"


@pytest.mark.parametrize("limit", ["MAX_STREAM_BYTES", "MAX_UNPACKED_BYTES"])
@pytest.mark.parametrize("packings", [1, 2])
def test_a_pdf_that_unpacks_to_too_much_is_refused(monkeypatch, limit, packings):
    monkeypatch.setattr(streams, limit, 10_000)
    assert read_bytes(pdf(DRAWN, packings=packings), source="a.pdf").text == SENTENCE
    with pytest.raises(ReadError, match="unpacks to more than"):
        read_bytes(pdf(DRAWN + b" " * 20_000, packings=packings), source="a.pdf")
    streams.check_streams(pdf(b" " * 20_000, entries=b"/Subtype /Image"))


def test_a_pdf_whose_pages_take_too_long_is_given_up(monkeypatch):
    monkeypatch.setattr(pages, "BASE_CPU_SECONDS", -1)
    with pytest.raises(ReadError, match="take too long"):
        read_bytes(pdf(DRAWN), source="a.pdf")


@pytest.mark.parametrize(
    ("page", "warnings"),
    [
        ("<html><head></head><body><p>{} We are not lia", 1),
        ("<html><body><div><p>{}</p>", 1),
        ("<html><head></head><body><div><p>{}</body>", 0),
        ("<!doctype html><title>Terms</title><body class=a><div><p>{}</div>", 0),
        ("<div><p>{}</p>", 0),
    ],
)
def test_a_page_that_is_cut_short_says_so(page, warnings):
    found = read_text(page.format(SENTENCE), source="a.html").warnings
    assert ["end is missing" in warning for warning in found] == [True] * warnings


def test_a_line_of_no_break_spaces_is_not_joined_to_its_heading():
    text = "1. Scope\n{}\n\n2. Liability\nWe are not liable for any of these:\n(a) floods and storms.\n"
    plain, odd = (read_text(text.format((f"{SENTENCE} " * 3).replace(" ", space))) for space in " \xa0")
    assert odd.text == plain.text


def test_markdown_may_be_nested_as_deep_as_the_message_says():
    items = [f"{'  ' * depth}- {SENTENCE}\n" for depth in range(50)]
    assert read_text("".join(items[:49]), source="a.md").text.count(SENTENCE) == 49
    with pytest.raises(ReadError, match="more than 49 deep"):
        read_text("".join(items), source="a.md")


def test_an_act_of_plain_text_has_the_limit_of_nesting():
    with pytest.raises(ReadError, match="nested more than 80"):
        read_act_text("\n".join(f"{'1.' * depth} It holds:" for depth in range(1, 400)), lang="en")


def test_an_act_of_plain_text_loses_its_control_characters():
    assert read_act_text("Article 1\n\x1b[32mIt applies.\x1b[0m\0", lang="en").text.endswith("\nIt applies.")


def test_a_corpus_may_have_a_very_long_cell(tmp_path):
    (file := tmp_path / "corpus.csv").write_text(f'text,labels\n"{SENTENCE * 4000}",ch2\n')
    assert read_corpus(file).documents[0].units[0].text == SENTENCE * 4000
