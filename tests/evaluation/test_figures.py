import numpy as np
import pytest

from earmark import EarmarkError
from earmark.evaluation.alignment import Detection, Span, Trial
from earmark.evaluation.figures import figure_of_merit, measure
from earmark.evaluation.messages import Messages
from earmark.evaluation.retrieval import Retrieval, expected_precision
from earmark.evaluation.said import Said


def evaluate(said, reported, seconds=3600):
    """`said` has each word by its time, and `reported` each term's scores by theirs. Half or more is accepted."""
    trials = [
        Trial(
            term,
            [Span("a", "1", time, time + 1) for time, word in said.items() if word == term],
            [Detection(Span("a", "1", time, time + 1), score, score >= 0.5) for time, score in scores.items()],
        )
        for term, scores in reported.items()
    ]
    words = [Said("a", time, time + 1, word) for time, word in said.items()]
    return measure(trials, seconds, Retrieval(trials, words, "en-us"))


def test_figures_are_those_worked_out_by_hand():
    result = evaluate(
        {10: "cat", 20: "cat", 30: "dog"},
        {"cat": {10: 0.9, 50: 0.6, 20: 0.3}, "dog": {30: 0.8, 60: 0.1}, "emu": {70: 0.7}},
    )
    false_alarm = 999.9 / (3600 - 2)
    assert result.atwv == pytest.approx((0.5 - false_alarm + 1) / 2)
    assert (result.mtwv, result.mtwv_threshold) == (pytest.approx((1 - false_alarm + 1) / 2), 0.3)
    assert (result.terms, result.occurrences, result.correct, result.false_alarms, result.misses) == (2, 3, 2, 1, 1)
    assert (result.absent_terms, result.absent_false_alarms) == (1, 1)
    assert (result.actual.accuracy, result.actual.p_miss, result.actual.false_per_hour) == (0, 0.25, 0.5)
    assert (result.recommended.threshold, result.recommended.accuracy) == (0.75, pytest.approx(2 / 3))
    assert [round(3 * point.accuracy) for point in result.curve] == [1, 2, 1, 0, 1, 0]


def test_equal_scores_are_accepted_together():
    result = evaluate({10: "cat"}, {"cat": {10: 0.9, 50: 0.9}}, seconds=101)
    assert result.mtwv == pytest.approx(1 - 9.999)
    assert result.recommended is None


def test_a_system_that_reports_nothing_scores_nothing():
    result = evaluate({10: "cat"}, {"cat": {}})
    assert (result.atwv, result.mtwv, result.mtwv_threshold, result.fom, result.curve) == (0, 0, None, 0, ())


def test_terms_that_never_occur_cannot_be_scored():
    with pytest.raises(EarmarkError, match="none of the terms occurs"):
        evaluate({10: "cat"}, {"dog": {10: 0.9}})


def test_the_figure_of_merit_averages_over_one_to_ten_false_alarms_an_hour():
    right = np.array([True, False, False, False, True, *[False] * 20, True])
    scores = -np.arange(len(right), dtype=float)
    assert figure_of_merit(scores, right, 4, 3600) == pytest.approx((2 * 1 + 8 * 2) / 10 / 4)
    assert figure_of_merit(scores, right, 4, 3 * 3600) == pytest.approx((7 * 2 + 3 * 3) / 10 / 4)


def test_a_homophone_costs_its_standard_but_not_the_text():
    said = {0: "night", 40: "filler", 70: "knight", 110: "filler", 140: "other", 180: "filler"}
    result = evaluate(said, {"night": {0: 0.9, 140: 0.2}})
    assert (result.standards.messages, result.standards.text, result.standards.homophone) == (3, 1, 0.75)
    by_threshold = {point.threshold: point.average_precision for point in result.thresholds}
    assert (by_threshold[0.99], by_threshold[0.5], by_threshold[0.1]) == (0, 1, 0.75)


def test_ties_count_in_every_order():
    assert expected_precision(np.array([3.0, 2, 2, 1]), 2) == pytest.approx((1 / 2 + 1 / 3) / 2)


def test_messages_are_cut_between_segments_and_leave_no_stub():
    messages = Messages(Said("a", start, start + 9, "word") for start in range(0, 140, 10))
    assert [len(segments) for segments in messages.said] == [6, 8]
    assert [messages.at("a", 59.4), messages.at("a", 59.6), messages.at("b", 0)] == [0, 1, None]
