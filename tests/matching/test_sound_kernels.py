"""Each kernel for phones and codes against a slow, obvious version, and with planted answers."""

from functools import cache
from itertools import product

import numpy as np
import pytest

from earmark.lattice import POSTERIORS, Lattice
from earmark.matching.phone_forward import phone_sums
from earmark.matching.phone_path import find_similar, phone_path
from earmark.matching.seeds import propose
from earmark.matching.warp import EVEN_BITS, Rules, distance, warp, weak_spots
from earmark.phones import BLANK

EXACT = np.eye(BLANK + 1)


def certain(*symbols):
    return Lattice.prune(EXACT[list(symbols)].astype(np.float32))


def random_codes(random, frames, words=4):
    return random.integers(2**64, size=(frames, words), dtype=np.uint64)


def blurred(codes, random, share=0.15):
    return codes ^ np.packbits(random.random((len(codes), 256)) < share, axis=1).view(np.uint64)


def bits(words):
    return np.unpackbits(words.view(np.uint8)).astype(int)


def test_the_phone_path_reads_each_run_once_and_breaks_at_long_pauses():
    lattice = certain(1, 1, BLANK, 1, 2, 2, *[BLANK] * 150, 3, BLANK, BLANK, 3, 4, 4)
    path = phone_path(lattice, np.array([[0, 53], [53, 54]]))
    assert [column.tolist() for column in path] == [
        [1, 1, 2, 3, 3, 4],
        [0, 3, 4, 156, 159, 160],
        [0, 0, 0, 0, 1, 1],
        [1, 1, 1, 2, 3, 3],
    ]


def test_find_similar_gives_the_local_minima_of_edit_distance():
    random = np.random.default_rng(0)
    text = random.integers(5, size=4200).astype(np.uint8)  # longer than a block
    replace, drop, insert = (random.integers(1, 60, shape) / 16 for shape in ((4, 5), 4, 5))

    @cache
    def cost(places, end):
        if not places:
            return 0
        ways = [cost(places - 1, end) + drop[places - 1]]
        for skipped in range(min(end, 2)):
            extra = insert[text[end - 2]] * skipped
            ways.append(cost(places - 1, end - 1 - skipped) + extra + replace[places - 1, text[end - 1]])
        return min(ways)

    costs = [cost(4, end) for end in range(len(text) + 1)] + [np.inf]
    expected = [
        [n - 1, 16 * costs[n]] for n in range(1, len(costs) - 1) if costs[n - 1] > costs[n] <= min(4, costs[n + 1])
    ]
    assert len(expected) > 100
    assert find_similar(text, replace, drop, insert, 4)[:, 1:].tolist() == expected


def test_find_similar_marks_a_planted_pattern():
    pattern, text = np.array([1, 2, 3, 4]), np.array([0, 0, 1, 2, 0, 3, 4, 0, 0, 1, 3, 4, 0], np.uint8)
    found = find_similar(text, 3 * (1 - np.eye(5))[pattern], np.ones(4), np.full(5, 0.5), 1)
    assert found.tolist() == [[2, 6, 8], [9, 11, 16]]


def test_the_phone_sum_adds_up_every_path_and_every_alignment():
    random, used, phones = np.random.default_rng(1), [1, 2, 3, BLANK], np.array([1, 2, 3], np.uint8)
    for _ in range(4):
        posteriors = np.zeros((4, BLANK + 1), np.float32)
        posteriors[:, used] = random.dirichlet([2] * 4, 4)
        lattice, weights = Lattice.prune(posteriors), np.maximum(EXACT, random.random(EXACT.shape) / 5)

        def rest(symbols, read, inside, weights=weights):
            """The weight of hearing `symbols` when `read` phones are behind, and the last may still be sounding."""
            if not symbols:
                return weights[phones[read:], BLANK].prod()
            heard, later = symbols[0], symbols[1:]
            total = weights[BLANK, heard] * rest(later, read, False) if read else 0
            if heard != BLANK:
                total += weights[phones[read - 1], heard] * rest(later, read, True) if inside else 0
                for place in range(read, len(phones)):
                    dropped = weights[phones[read:place], BLANK].prod()
                    total += dropped * weights[phones[place], heard] * rest(later, place + 1, True)
            return total

        expected = sum(
            POSTERIORS[lattice.costs[list(path)]].prod() * rest(lattice.symbols[list(path)].tolist(), 0, False)
            for path in product(*map(range, lattice.offsets[:-1], lattice.offsets[1:], strict=True))
        )
        ((log_sum, _),) = phone_sums(lattice, weights, phones, np.array([[0, 3, 0, 0, 3, 4]]))
        assert np.exp(log_sum) == pytest.approx(expected)


def test_the_phone_sum_of_a_long_poor_match_does_not_underflow():
    weights, bounds = np.zeros_like(EXACT), np.array([[0, 600, 0, 0, 599, 600]])
    weights[[1, 2], [3, 4]] = 0.1
    sums = phone_sums(certain(*[3, 4] * 300), weights, np.array([1, 2] * 300, np.uint8), bounds)
    assert sums[0, 0] == pytest.approx(600 * np.log(0.1))


def test_distance_weighs_the_sure_bits():
    random = np.random.default_rng(2)
    a, b = random_codes(random, 1, 8), random_codes(random, 1)
    differ = bits(a[0, :4] ^ b[0])
    assert distance(a[:, :4].copy(), 0, b, 0) == differ.sum()
    assert distance(a, 0, b, 0) == int((differ * (0.5 + bits(a[0, 4:]))).sum())


@pytest.mark.parametrize("least_frames", [0, 1])
def test_warp_finds_the_best_of_all_paths(least_frames):
    random = np.random.default_rng(3)
    for _ in range(10):
        base = random_codes(random, 1)
        example, speech = (blurred(base.repeat(frames, axis=0), random, 0.28) for frames in (4, 9))
        gains = EVEN_BITS - np.array([[bits(a ^ b).sum() for b in speech] for a in example])
        spans = [(a, b) for a in range(4) for b in range(a + 1, 5)] if least_frames else [(0, 4)]
        best = max(
            gains[range(first, end), columns].sum() - 16 * sum(step != 1 for step in steps)
            for first, end in spans
            for steps in product(range(3), repeat=end - first - 1)
            for start in range(9 - sum(steps))
            for columns in [np.cumsum([start, *steps])]
        )
        found = warp(example, speech, np.array([[0, 4, 0, 9]]), Rules(-999.0, least_frames, best_only=True))
        assert found[:, 4].tolist() == [best]


def test_warp_marks_a_planted_example_or_a_section_of_it():
    random = np.random.default_rng(4)
    example, speech, box = random_codes(random, 20), random_codes(random, 200), np.array([[0, 20, 0, 200]])
    speech[50:70], speech[120:130] = blurred(example, random), blurred(example[5:15], random)
    assert warp(example, speech, box, Rules(60.0))[:, :4].tolist() == [[0, 20, 50, 70]]
    sections = warp(example, speech, box, Rules(60.0, 8))[:, :4]
    assert sections.tolist() == [[0, 20, 50, 70], [5, 15, 120, 130]]
    whole, half = weak_spots(example, speech, np.array([[0, 20, 50, 70], [0, 20, 115, 135]]))
    assert whole < 50 < 100 < half


def test_speech_does_not_match_itself_in_place():
    speech = random_codes(np.random.default_rng(5), 60)
    speech[40:50] = speech[10:20]
    found = warp(speech, speech, np.array([[0, 60, 0, 60]]), Rules(60.0, 8, 8, True))
    assert found[:, :4].tolist() == [[10, 20, 40, 50]]


def test_seeds_propose_a_planted_repeat_and_nothing_else():
    random = np.random.default_rng(6)
    speech = random_codes(random, 20_000)
    speech[15_000:15_020] = blurred(speech[300:320], random, 0.2)
    boxes = propose(speech, np.array([[0, 10_000], [10_000, 20_000]]), 12)
    assert boxes.tolist() == [[300, 320, 15_000, 15_020]]
