import random

import numpy as np
from scipy.optimize import linear_sum_assignment

from earmark.evaluation.alignment import Detection, Span, align


def span(start, end, file="a", channel="1"):
    return Span(file, channel, start, end)


def test_the_middle_of_a_hit_may_be_half_a_second_outside_and_no_more():
    def is_right(hit):
        return align([span(10.1, 10.7)], [Detection(hit, 1, True)]) == [True]

    assert is_right(span(9.5, 9.7))
    assert is_right(span(11.1, 11.3))
    assert not is_right(span(9.48, 9.7))
    assert not is_right(span(11.1, 11.32))
    assert not is_right(span(10.1, 10.7, file="b"))
    assert not is_right(span(10.1, 10.7, channel="2"))


def test_of_equal_scores_the_closer_hit_is_right():
    hits = [Detection(span(0.6, 1.6), 0.5, False), Detection(span(0, 1), 0.5, True)]
    assert align([span(0, 1)], hits) == [False, True]


def test_the_pairing_is_the_best_assignment():
    chance = random.Random(1)
    for _ in range(300):
        starts = [chance.uniform(0, 8) for _ in range(chance.randint(1, 8))]
        said = [span(start, start + chance.choice([0.2, 0.6, 3])) for start in starts]
        middles = [chance.uniform(0, 9) for _ in range(chance.randint(1, 10))]
        hits = [Detection(span(middle - 0.1, middle + 0.1), chance.random(), True) for middle in middles]
        worth = np.array(
            [
                [(one.start - 0.5 <= middle <= one.end + 0.5) * (1 + hit.score / 100) for one in said]
                for hit, middle in zip(hits, middles, strict=True)
            ]
        )
        paired = {row for row, column in zip(*linear_sum_assignment(worth, True), strict=True) if worth[row, column]}
        assert align(said, hits) == [number in paired for number in range(len(hits))]
