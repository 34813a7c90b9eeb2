"""Corrections to a review, and the tagged file that they are saved as."""

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

import smallprint
from smallprint import SmallprintError
from smallprint.pipeline.topic_filter import filter_by_topics
from smallprint.reports.tagged import as_tagged
from smallprint.tags import read_tagged
from smallprint.training.annotations import read_corpus
from smallprint.utils.files import MemoryFile
from smallprint.web.corrections import Correction, apply_corrections

MARKUP_LIKE_SENTENCES = [
    "Fees < 5 EUR & taxes > 0 apply to R&D.",
    "Write to <support> or <me@example.com> with <your name>.",
    "We strip <b>bold</b> and </p> <p> from posts.",
    "Type <ch2>this</ch2> or </ltd3> to test it.",
    "We show &amp; and &lt; as they are.",
    "Prices with **stars** and [links](https://example.com) vary.",
    "# 1 is the best plan.",
    "<html> is not allowed in names.",
    "<p class=x> is not allowed either.",
]


def correct_review(review, *changes):
    return apply_corrections(review, [Correction(sentence=s, category=c, level=n) for s, c, n in changes])


def save_tagged(review):
    return MemoryFile("saved.xml", as_tagged(review).encode())


def test_findings_are_rejected_changed_and_added(sample_review):
    review = correct_review(sample_review, (1, "ch", 0), (1, "ter", 3), (3, "ltd", 2), (6, "j", 2))
    assert read_tagged(save_tagged(review)).tags == ((), ("ter3",), (), ("ltd2",), ("ltd3",), (), ("j2",))
    assert review.notice.startswith("A person made 4 corrections.")
    assert review.sentences[1].unfair[0].reason.startswith("Reason for ter2.")
    assert "Reason for j1." not in review.sentences[6].unfair[0].reason  # That reason was for level 1.
    assert correct_review(sample_review) == sample_review


@pytest.mark.parametrize(
    ("change", "message"), [((7, "ch", 2), "no sentence 7"), ((0, "x", 2), "Unknown category")]
)
def test_invalid_corrections_raise(sample_review, change, message):
    with pytest.raises(SmallprintError, match=message):
        correct_review(sample_review, change)


def test_a_filtered_review_cannot_be_saved_as_tags(shop_review):
    with pytest.raises(SmallprintError, match="whole review"):
        as_tagged(filter_by_topics(shop_review, ("changes",)))


@settings(
    max_examples=40,
    derandomize=True,
    deadline=None,
    suppress_health_check=[HealthCheck.function_scoped_fixture],
)
@given(data=st.data())
def test_text_that_looks_like_markup_round_trips(make_review, data):
    lines = data.draw(st.lists(st.sampled_from(MARKUP_LIKE_SENTENCES), min_size=1, max_size=4))
    tags = [data.draw(st.sampled_from(["", "a2", "ch3 ter2"])) for _ in lines]
    review = make_review(*({"lines": [{"text": x, "tags": t}]} for x, t in zip(lines, tags, strict=True)))
    tagged = read_tagged(save_tagged(review))
    assert tagged.get_sentence_texts() == lines
    assert [" ".join(names) for names in tagged.tags] == tags
    assert not tagged.document.warnings


def test_project_reads_the_saved_file(make_review):
    review = make_review({"lines": [{"text": "We may close <accounts> & shops."}, {"text": "Post is free."}]})
    target = MemoryFile(
        "de.txt", "Wir dürfen Konten & Läden schließen.\n\nDer Versand ist kostenlos.".encode()
    )
    projection = smallprint.project(save_tagged(correct_review(review, (0, "ter", 3))), target)
    assert [sentence.tags for sentence in projection.sentences] == [("ter3",), ()]


@pytest.mark.parametrize(
    ("category", "level", "tags"),
    [
        ("hidden fee", 3, ("hidden_fee3",)),
        ("fee (late)", 2, ("fee_late2",)),
        ("art13", 2, ("art13",)),
        ("art13", 1, ()),
    ],
)
def test_the_labels_of_a_custom_model_are_saved_as_tags(make_review, category, level, tags):
    review = make_review({"lines": [{"text": "A refund costs 15 euros."}]}, categories=(category,))
    assert read_tagged(save_tagged(correct_review(review, (0, category, level)))).tags == (tags,)


def test_train_reads_the_saved_file(make_review, tmp_path):
    review = make_review(*({"lines": [{"text": line, "tags": "ch2"}]} for line in MARKUP_LIKE_SENTENCES))
    (tmp_path / "shop-review.xml").write_bytes(
        save_tagged(correct_review(review, (0, "ch", 0), (1, "a", 3))).data
    )
    (document,) = read_corpus(tmp_path).documents
    assert [unit.tags for unit in document.units] == [
        (),
        ("a3", "ch2"),
        *[("ch2",)] * (len(MARKUP_LIKE_SENTENCES) - 2),
    ]
