"""Each kernel behind the postings against a slow, obvious version."""

from collections import Counter

import numpy as np
import pytest

from earmark.matching.cells import centres_of, near_cells, nearest
from earmark.matching.cutting import Cutter, Flat, marks_of
from earmark.matching.lattice_words import lattice_words
from earmark.matching.pages import DamageError, page_sums, pages_of
from earmark.matching.phone_path import find_similar, nearest_in_rows
from earmark.matching.votes import Ballots, BlockLists, block_lists, elect, windows
from earmark.matching.word_lists import WordLists, find_words, key_range, word_lists
from earmark.store import postings_file
from earmark.streams import Streams
from tests.matching.test_kernels import certain, paths, random_lattice
from tests.store.test_store import random_streams


def in_a_file(arrays, flipped=None):
    """The arrays as views of a file, and its pages. A bit is flipped in the middle of one of them if asked."""
    data = postings_file.to_bytes({str(number): array for number, array in enumerate(arrays)})
    sums, spoiled = page_sums(data), bytearray(data)
    if flipped is not None:
        _, start, count = postings_file.from_bytes(data)[1]["arrays"][str(flipped)]
        spoiled[start + count // 2] ^= 1
    data = memoryview(bytes(spoiled))
    return list(postings_file.from_bytes(data)[0].values()), pages_of(data, sums)


def key(word):
    return key_range(word, is_prefix=False)[0]


def test_the_words_of_a_lattice_have_their_expected_counts():
    random = np.random.default_rng(0)
    for _ in range(15):
        lattice, frames, runs = random_lattice(random)
        expected, found = Counter(), Counter()
        for probability, text, _ in paths(lattice):
            for word in text.split(" ")[1:]:
                expected[key(word)] += probability
        for its, _, posterior in zip(*lattice_words(frames, runs, 0), strict=True):
            found[its] += posterior
        assert max(expected.values()) > 0.1
        for its in expected | found:
            assert found[its] == pytest.approx(expected[its], rel=0.03, abs=0.01)


@pytest.mark.parametrize(
    ("phrases", "frames"),
    [
        (["ab"], [0, 6, 70]),
        (["ab*"], [0, 6, 70, 66]),
        (["ab b"], [0]),
        (["b ab"], [2]),
        (["a", "abba"], [4, 66]),
        (["abba b"], []),
        (["bb"], []),
    ],
)
def test_words_are_found_alone_or_in_their_order(phrases, frames):
    pieces = [" ab", "", " b", "", " a", "", " ab", *[""] * 59, " ab", "ba", "", "", " ab", "'s"]
    _, lattice, runs = certain(*pieces)
    arrays, pages = in_a_file(word_lists(lattice, runs, np.flatnonzero([piece[:1] == " " for piece in pieces])))
    ranges = [key_range(word.strip("*"), is_prefix="*" in word) for phrase in phrases for word in phrase.split()]
    ends = np.cumsum([len(phrase.split()) for phrase in phrases])
    assert find_words(WordLists(*arrays), pages, np.array(ranges), ends)[:, 0].tolist() == frames


@pytest.mark.parametrize("seats", [5, 10**6])
def test_the_elected_blocks_are_the_peaks_with_most_votes(seats):
    random, blocks = np.random.default_rng(0), 200_000  # so that some gaps need more than 16 bits
    keys = np.append(random.integers(4, size=60_000), [4, 4, 4])
    places = np.append(random.integers(blocks, size=60_000), [0xFFFF, 2 * 0xFFFF, 2 * 0xFFFF + 1])
    ballots = Ballots(np.array([0, 1, 3, 4, 9]), np.array([0, 1, 2, 0, 0]), np.array([7.0, 11, 17, 90, 50]))
    votes = np.zeros(blocks + 4)
    for its, shift, weight in zip(*ballots, strict=True):
        votes[np.unique(places[keys == its]) - shift] += weight
    totals = np.pad(votes[:-1] + votes[1:], 1)
    totals[:101] = totals[150_001:] = 0
    peaks = np.flatnonzero((totals[:-2] < totals[1:-1]) & (totals[1:-1] >= totals[2:]))

    arrays, pages = in_a_file(block_lists(keys, places))
    elected = elect(BlockLists(*arrays), pages, ballots, (8 * blocks, 8), np.array([[800, 1_200_000]]), seats)
    assert min(seats, len(peaks)) <= len(elected) < 100 * seats
    assert elected.tolist() == [[peak, totals[peak + 1]] for peak in peaks if totals[peak + 1] >= elected[:, 1].min()]


def test_windows_of_text_end_in_zeros():
    (text,), pages = in_a_file([np.arange(1, 7, dtype=np.uint8)])
    assert windows(text, pages, np.array([2, 4]), 3).tolist() == [[3, 4, 5], [5, 6, 0]]


def test_the_nearest_stretch_of_a_row_is_the_best_that_a_scan_finds():
    random = np.random.default_rng(0)
    rows = random.integers(1, 5, size=(300, 30), dtype=np.uint8)
    rows[:, :3] = rows[:, -3:] = 0  # which costs too much to match, and so keeps the rows apart
    replace, drop, insert = (random.integers(1, 60, shape) / 16 for shape in ((4, 5), 4, 5))
    replace[:, 0] = insert[0] = 99
    expected = [find_similar(row, replace, drop, insert, 99)[:, 2].min() / 16 for row in rows]
    assert nearest_in_rows(rows, replace, drop, insert)[0].tolist() == expected


def test_codes_fall_into_the_cell_of_the_nearest_centre():
    codes = np.random.default_rng(0).integers(2**64, size=(500, 4), dtype=np.uint64)
    centres = centres_of(codes)
    bits = np.bitwise_count(codes[:, None] ^ centres).sum(axis=2)
    assert nearest(codes, centres).tolist() == bits.argmin(axis=1).tolist()
    assert bits.min(axis=1).mean() < np.bitwise_count(codes[:250, None] ^ codes[-len(centres) :]).sum(2).min(1).mean()


def test_the_near_cells_are_the_nearest_short_of_a_tie():
    codes, centres = np.split(np.random.default_rng(0).integers(2**64, size=(505, 4), dtype=np.uint64), [5])
    (stored,), pages = in_a_file([centres.ravel()])
    rows, cells, weights = near_cells(codes, stored.reshape(-1, 4), pages, 30)
    for row, bits in enumerate(np.bitwise_count(codes[:, None] ^ centres).sum(axis=2)):
        assert cells[rows == row].tolist() == np.flatnonzero(bits < np.sort(bits)[30]).tolist()
        assert weights[rows == row][bits[cells[rows == row]].argmin()] == 1


def cut(streams, spans, flipped=None):
    arrays = streams.arrays()
    arrays["pieces.symbols"] = arrays["pieces.symbols"].astype(np.uint16)
    (*flat, marks), pages = in_a_file([*arrays.values(), marks_of(streams)], flipped)
    cutter = Cutter(int(np.diff(spans).sum()), with_codes=True)
    cutter.add(Flat(*flat), pages, marks, pages, spans)
    return cutter.streams()


def test_cutting_gives_the_same_frames_as_slicing():
    random = np.random.default_rng(0)
    streams = random_streams(random, 640)
    spans = np.vstack([np.sort(random.choice(640, (20, 2), replace=False)), [[0, 640]]])
    expected = Streams.concatenate([streams.frames(*span) for span in spans]).arrays()
    for name, array in cut(streams, spans).arrays().items():
        assert array.tolist() == expected[name].tolist()


@pytest.mark.parametrize("array", range(len(Flat._fields)))
def test_damage_is_noticed_in_any_array_that_is_read(array):
    with pytest.raises(DamageError):
        cut(random_streams(np.random.default_rng(0), 5000), np.array([[0, 5000]]), flipped=array)
