import random
import zlib
from collections.abc import Sequence

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from smallprint.aligning.align import MAX_SENTENCES, align
from smallprint.aligning.lattice import SHAPES, Band, compute_posteriors, decode_viterbi
from smallprint.aligning.links import Link
from smallprint.encoder.encoder import load_encoder
from smallprint.errors import SmallprintError

LETTERS = "abcdefghijklmnop"
GREEK_LETTERS = "αβγδεζηθικλμνξοπ"


class WordEncoder:
    """A bag-of-words encoder for two languages that differ only in their alphabet."""

    def __init__(self, dimension: int = 384) -> None:
        self.dimension = dimension
        self.embedded_texts: list[str] = []

    def embed(self, texts: Sequence[str]) -> np.ndarray:
        self.embedded_texts += texts
        vectors = np.full((len(texts), self.dimension), 1e-3, np.float32)
        for vector, text in zip(vectors, texts, strict=True):
            for word in text.translate(str.maketrans(GREEK_LETTERS, LETTERS, ".")).split():
                vector += np.random.default_rng(zlib.crc32(word.encode())).normal(size=self.dimension)
        return vectors / np.linalg.norm(vectors, axis=1, keepdims=True)


def make_sentence(number: int) -> str:
    rng = random.Random(number)
    return " ".join("".join(rng.choices(LETTERS, k=5)) for _ in range(rng.randint(8, 16))) + "."


def make_text(*parts: int | tuple[int, ...]) -> list[str]:
    """Return one sentence per part. A tuple gives the concatenation of several sentences."""
    groups = (part if isinstance(part, tuple) else (part,) for part in parts)
    return [" ".join(make_sentence(n)[:-1] for n in group) + "." for group in groups]


def translate_text(lines: list[str]) -> list[str]:
    return [line.translate(str.maketrans(LETTERS, GREEK_LETTERS)) for line in lines]


def reword_sentence(line: str) -> str:
    return f"onlookers {line.partition(' ')[2]}"


def get_index_pairs(links: list[Link]) -> list[tuple[tuple[int, ...], tuple[int, ...]]]:
    return [(link.a, link.b) for link in links]


def assert_invariants(links: list[Link], a: list[str], b: list[str]) -> None:
    assert [i for link in links for i in link.a] == list(range(len(a)))
    assert sorted(j for link in links for j in link.b) == list(range(len(b)))
    monotonic = [j for link in links if not link.moved for j in link.b]
    assert monotonic == sorted(monotonic)
    for link in links:
        assert 0 <= link.confidence <= 1
        assert (link.a and link.b) or (len(link.a + link.b) == 1 and not link.moved)
        assert all(side[-1] - side[0] == len(side) - 1 for side in (link.a, link.b) if side)


SENTENCES = make_text(*range(20), (0, 1), (2, 3, 4))
RUNS = st.builds(
    lambda start, size, change: change(SENTENCES[start : start + size]),
    st.integers(0, len(SENTENCES)),
    st.integers(1, 8),
    st.sampled_from([list, translate_text, lambda lines: list(map(reword_sentence, lines))]),
)
EDGE_CASES = st.lists(st.sampled_from(["", "1.", "2.", "Acme Ltd", "•"]) | st.text(max_size=8), max_size=3)
TEXTS = st.lists(RUNS | EDGE_CASES, max_size=8).map(lambda runs: [line for run in runs for line in run])


@settings(max_examples=120, derandomize=True, deadline=None)
@given(TEXTS, TEXTS, st.sampled_from([384, 768]))
def test_alignment_is_complete_ordered_and_deterministic(a, b, dimension):
    links = align(a, b, WordEncoder(dimension))
    assert_invariants(links, a, b)
    assert links == align(a, b, WordEncoder(dimension))


@settings(max_examples=30, derandomize=True, deadline=None)
@given(TEXTS)
def test_a_text_matches_itself_without_the_encoder(a):
    encoder = WordEncoder()
    assert align(a, a, encoder) == [Link((n,), (n,), 1.0) for n in range(len(a))]
    assert not encoder.embedded_texts


@pytest.mark.parametrize("dimension", [384, 768])
@pytest.mark.parametrize(
    ("a", "b", "expected"),
    [
        ([1, 2], [(1, 2)], [((1, 2), (1,))]),
        ([(1, 2, 3, 4)], [1, 2, 3, 4], [((1,), (1, 2, 3, 4))]),
        ([(1, 2, 3), 4], [1, (2, 3, 4)], [((1, 2), (1, 2))]),
        ([1, 2], [2, 1], [((1,), (2,)), ((2,), (1,))]),
        ([1], [], [((1,), ())]),
        ([], [1], [((), (1,))]),
        ([1], [2], [((1,), ()), ((), (1,))]),
    ],
)
def test_link_shapes(a, b, expected, dimension):
    suffix = range(100, 110)
    links = align(
        make_text(0, *a, *suffix), translate_text(make_text(0, *b, *suffix)), WordEncoder(dimension)
    )
    assert get_index_pairs(links[1:-10]) == expected


def test_a_long_missing_section():
    links = align(
        make_text(*range(400)), translate_text(make_text(*range(10), *range(390, 400))), WordEncoder()
    )
    assert [link.a for link in links if link.b] == [(n,) for n in (*range(10), *range(390, 400))]


def test_unrelated_texts_have_no_links():
    links = align(make_text(*range(150)), translate_text(make_text(*range(200, 350))), WordEncoder())
    assert len(links) == 300


@pytest.mark.parametrize("change", [list, translate_text])
def test_swapped_sections_and_a_single_sentence_are_moved(change):
    order = [*range(10), *range(30, 35), *range(15, 30), *range(10, 15), *range(36, 50), 35]
    links = align(make_text(*range(50)), change(make_text(*order)), WordEncoder())
    assert get_index_pairs(links) == [((n,), (order.index(n),)) for n in range(50)]
    assert [link.a[0] for link in links if link.moved] == [*range(10, 15), *range(30, 36)]


def test_versions_embed_only_what_changed():
    old, encoder = make_text(*range(30)), WordEncoder()
    new = [*old[:5], reword_sentence(old[5]), *old[6:20], make_sentence(99), *old[21:]]
    links = align(old, new, encoder)
    assert sorted(encoder.embedded_texts) == sorted([old[5], new[5], old[20], new[20]])
    assert [pair for pair in get_index_pairs(links) if pair[0] != pair[1]] == [((20,), ()), ((), (20,))]


def test_a_sentence_reworded_at_the_edge_of_a_moved_section_moves_with_it():
    old = make_text(*range(20))
    links = align(old, [*old[4:], reword_sentence(old[0]), *old[1:4]], WordEncoder())
    assert get_index_pairs([link for link in links if link.moved]) == [((n,), (16 + n,)) for n in range(4)]


@pytest.mark.parametrize("change", [list, translate_text])
def test_renumbering_does_not_affect_links(change):
    def add_numbers(lines):
        return [part for n, line in enumerate(lines, 1) for part in (f"{n}.", line)]

    links = align(
        add_numbers(make_text(*range(12))), add_numbers(change(make_text(*range(3, 12)))), WordEncoder()
    )
    assert all(any(i in link.a and i - 6 in link.b for link in links) for i in range(7, 24, 2))
    assert not any(link.moved for link in links)


def test_repeated_text_aligns_monotonically():
    a = make_text(1, 2, 3) * 100
    assert get_index_pairs(align(a, translate_text(a), WordEncoder())) == [((n,), (n,)) for n in range(300)]


def test_ambiguous_link_has_low_confidence():
    links = align(make_text(0, 1, 1, 2), translate_text(make_text(0, 1, 2)), WordEncoder())
    assert max(link.confidence for link in links[1:-1]) < 0.7 < links[0].confidence


@pytest.mark.parametrize(("height", "width"), [(5000, 5000), (10, 5000), (5000, 10)])
def test_the_band_is_linear_even_without_anchors(height, width):
    assert Band.from_anchors(np.arange(0), np.arange(0), height, width).size < 40 * (height + width)


def test_viterbi_path_and_posteriors_agree():
    band = Band.from_anchors(np.arange(0), np.arange(0), 1, 1)
    scores = np.full((band.size, len(SHAPES)), -9, np.float32)
    assert list(decode_viterbi(band, scores, -10)) == [(3, 0)]
    assert list(decode_viterbi(band, scores, -8)) == []
    assert compute_posteriors(band, scores, -9)[0][3, 0] == pytest.approx(0.5, abs=0.001)


def test_text_over_the_sentence_limit_raises():
    with pytest.raises(SmallprintError, match="limit is 100,000"):
        align(["a"] * (MAX_SENTENCES + 1), ["b"], WordEncoder())


LINKED, UNLINKED = [((0,), (0,))], [((0,), ()), ((), (0,))]


@pytest.mark.parametrize(
    ("a", "b", "expected"),
    [
        (["We may end it.", "We need no reason."], ["Wir können ohne Grund kündigen."], [((0, 1), (0,))]),
        (["We give 30 days' notice."], ["Wir kündigen ohne Frist."], LINKED),
        (["Cancel within 14 days."], ["Cancel within 30 days."], LINKED),
        (["WE ARE NOT LIABLE FOR ANY DAMAGE."], ["WIR HAFTEN NICHT FÜR SCHÄDEN."], LINKED),
        (["a. Fees are final."], ["a.", "Gebühren sind endgültig."], [((0,), (0, 1))]),
        (["We may end it."], ["Der Hund schläft im Garten."], UNLINKED),
        (["We store your data in Ireland."], ["Delivery takes five days."], UNLINKED),
    ],
)
def test_tiny_texts_with_the_real_encoder(a, b, expected):
    assert get_index_pairs(align(a, b, load_encoder())) == expected
