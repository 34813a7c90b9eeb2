import pytest

from smallprint.evaluation.scores import Gain, Score, compute_gain, compute_scores

TRUE = [{"a"}, {"a", "b"}, {"a"}, set()]
PREDICTED = [{"a"}, {"b"}, set(), {"b", "c"}]


def test_averages():
    scores = compute_scores(TRUE, PREDICTED)
    assert scores.micro == Score(precision=0.5, recall=0.5, f1=0.5, support=4)
    assert [s.f1 for s in scores.by_label.values()] == pytest.approx([1 / 2, 2 / 3, 0])
    assert scores.macro.f1 == pytest.approx((1 / 2 + 2 / 3) / 3)
    assert scores.weighted.f1 == pytest.approx((3 / 2 + 2 / 3) / 4)


def test_only_the_named_labels_count_and_absent_ones_do_not_lower_the_mean():
    scores = compute_scores(TRUE, PREDICTED, ["a", "never"])
    assert scores.micro.f1 == scores.macro.f1 == 0.5


def test_nothing_to_score():
    assert compute_scores([], []).macro.f1 == compute_scores([set()], [set()], ["a"]).micro.f1 == 0


def test_lengths_must_agree():
    with pytest.raises(ValueError, match="4 sentences"):
        compute_scores(TRUE, [])


def test_the_bootstrap_draws_whole_groups():
    true, predicted = [{"a"}] * 40, [{"a"}] * 20 + [set()] * 20
    by_document = compute_scores(true, predicted, groups=[0] * 20 + [1] * 20).micro
    by_sentence = compute_scores(true, predicted, groups=range(40)).micro
    assert by_document.recall_interval == (0, 1)
    assert 0.3 < by_sentence.recall_interval[0] < 0.5 < by_sentence.recall_interval[1] < 0.7
    assert compute_scores(true, predicted, groups=[0] * 40).micro.f1_interval is None


def test_a_draw_without_a_label_does_not_count_against_it():
    rows = [{"rare"}, {"a"}, {"a"}]
    assert compute_scores(rows, rows, groups=range(3)).by_label["rare"].f1_interval == (1, 1)


def test_a_gain_is_paired():
    assert compute_gain(TRUE, PREDICTED, PREDICTED, groups=range(4)) == Gain(0, (0, 0))
    assert compute_gain(TRUE, TRUE, PREDICTED, groups=range(4)).f1 == 0.5
