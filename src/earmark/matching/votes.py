"""Postings that vote: each lists the blocks of frames that have some feature, and a query's features add up."""

from typing import NamedTuple

import numpy as np
from numba import njit
from numpy.typing import NDArray

from earmark.matching.frames import Integers, uncounted
from earmark.matching.pages import Pages, checked, copy_checked
from earmark.matching.word_lists import key_place

_LONG_GAP = 0xFFFF
_GROUP = 32
_LEVELS = 1024
MOST_SHIFT = 16


class BlockLists(NamedTuple):
    keys: Integers
    starts: NDArray[np.uint32]
    """Key `k` has the gaps from `starts[k]` up to `starts[k + 1]`."""
    gaps: NDArray[np.uint16]
    """From each block to the next, and from 0 to the first. The greatest value only moves on, and is no block."""


class Text(NamedTuple):
    symbols: NDArray[np.uint8]
    starts: NDArray[np.uint32]
    """For each block, where it begins in `symbols`."""


class Ballots(NamedTuple):
    """Each key's blocks vote for the block that is `shifts` before them, with a weight."""

    keys: Integers
    shifts: Integers
    weights: NDArray[np.float64]


def block_lists(keys: Integers, blocks: Integers) -> BlockLists:
    pairs = np.sort(keys << 32 | blocks)
    pairs = pairs[np.diff(pairs, prepend=-1) != 0]
    keys, blocks = pairs >> 32, pairs & 0xFFFFFFFF
    opens = np.diff(keys, prepend=-1) != 0
    skips, rests = np.divmod(np.where(opens, blocks, np.diff(blocks, prepend=0)), _LONG_GAP)
    ends = (skips + 1).cumsum()
    gaps = np.full(int(skips.sum()) + len(rests), _LONG_GAP, np.uint16)
    gaps[ends - 1] = rests
    return BlockLists(keys[opens], np.append((ends - skips - 1)[opens], len(gaps)).astype(np.uint32), gaps)


@njit(cache=True, nogil=True)
def elect(
    lists: BlockLists, pages: Pages, ballots: Ballots, size: tuple[int, int], spans: Integers, seats: int
) -> Integers:
    """Rows of (block, votes) for about `seats` blocks: those with most votes within `spans` of (first, end) frames.

    `size` is the number of frames in all, and in a block. A block has the next one's votes too, since pace varies.
    Of neighbours only the best is elected.
    """
    blocks = size[0] // size[1] + 1
    votes = np.zeros(MOST_SHIFT + blocks + 2 * _GROUP, np.uint16)
    _vote(lists, pages, ballots, votes)

    # Block `b` is at `b + 1`, so that each has two neighbours.
    groups, least = blocks // _GROUP + 1, _LEVELS - 1
    totals = np.zeros(groups * _GROUP + 2, np.uint16)
    for span in range(len(spans)):
        first, end = spans[span, 0] // size[1], (spans[span, 1] - 1) // size[1] + 1
        _add_pairs(votes[MOST_SHIFT + first :], totals[first + 1 : end + 1])
    peaks = votes[: groups * _GROUP]
    _keep_peaks(totals, peaks)

    # The best of each group, of blocks that are evenly spread, says how many votes win a seat and where to look.
    tops, counts = np.zeros(groups, np.uint16), np.zeros(_LEVELS, np.int32)
    for member in range(_GROUP):
        _raise(tops, peaks[member * groups :])
    for group in range(groups):
        counts[min(np.uint64(tops[group]), np.uint64(_LEVELS - 1))] += 1
    filled = counts[least]
    while filled < seats and least > 1:
        least -= 1
        filled += counts[least]

    elected = np.empty((filled * _GROUP, 2), np.int64)
    return elected[: _winners(peaks, tops, least, np.empty(filled + 1, np.int64), elected)]


@uncounted
def _vote(lists: BlockLists, pages: Pages, ballots: Ballots, votes: NDArray[np.uint16]) -> None:
    for ballot in range(len(ballots.keys)):
        key = key_place(pages, lists.keys, ballots.keys[ballot])
        if key < len(lists.keys) and lists.keys[key] == ballots.keys[ballot]:
            low, high = checked(pages, lists.starts[key : key + 2])
            gaps, at = checked(pages, lists.gaps[low:high]), np.uint64(MOST_SHIFT - ballots.shifts[ballot])
            weight = np.uint16(ballots.weights[ballot])
            for place in range(len(gaps)):
                at += gaps[place]
                votes[at] += weight * (gaps[place] != _LONG_GAP)


@uncounted
def _winners(peaks: NDArray[np.uint16], tops: NDArray[np.uint16], least: int, worthy: Integers, won: Integers) -> int:
    """Fills `won` in order, and returns how many rows that took. `worthy` is room for the groups that have any."""
    groups = count = 0
    for group in range(len(tops)):
        worthy[np.uint64(groups)] = group
        groups += tops[group] >= least
    for member in range(_GROUP):
        for number in range(groups):
            block = np.uint64(member * len(tops) + worthy[number])
            if peaks[block] >= least:
                won[count, 0], won[count, 1] = block, peaks[block]
                count += 1
    return count


# Loops of their own are ones that the compiler does many blocks at a time.
@njit()
def _add_pairs(votes: NDArray[np.uint16], totals: NDArray[np.uint16]) -> None:
    for block in range(len(totals)):
        totals[block] = votes[block] + votes[block + 1]


@njit()
def _keep_peaks(totals: NDArray[np.uint16], peaks: NDArray[np.uint16]) -> None:
    for block in range(len(peaks)):
        own = totals[block + 1]
        peaks[block] = own * ((totals[block] < own) & (own >= totals[block + 2]))


@njit()
def _raise(tops: NDArray[np.uint16], totals: NDArray[np.uint16]) -> None:
    for group in range(len(tops)):
        tops[group] = max(tops[group], totals[group])


@njit(cache=True, nogil=True)
def windows(text: NDArray[np.uint8], pages: Pages, firsts: Integers, width: int) -> NDArray[np.uint8]:
    """A row of `text` from each of `firsts`. Past its end there are zeros."""
    rows = np.zeros((len(firsts), width), np.uint8)
    _fill(text, pages, firsts, rows)
    return rows


@uncounted
def _fill(text: NDArray[np.uint8], pages: Pages, firsts: Integers, rows: NDArray[np.uint8]) -> None:
    for row in range(len(firsts)):
        copy_checked(pages, text[firsts[row] : firsts[row] + rows.shape[1]], rows[row])


@uncounted
def _starts(text: Text, pages: Pages, elected: Integers, firsts: Integers) -> None:
    for row in range(len(elected)):
        firsts[row] = checked(pages, text.starts[elected[row, 0] : elected[row, 0] + 1])[0]


@njit(cache=True, nogil=True)
def elect_with_texts(
    postings: tuple[BlockLists, Text, Text, Pages],
    ballots: Ballots,
    size: tuple[int, int],
    spans: Integers,
    seats: int,
    widths: tuple[int, int],
) -> tuple[Integers, NDArray[np.uint8], NDArray[np.uint8]]:
    """As `elect`, with a window of two texts for each block."""
    lists, first_text, second_text, pages = postings
    elected = elect(lists, pages, ballots, size, spans, seats)
    firsts = np.empty((2, len(elected)), np.int64)
    _starts(first_text, pages, elected, firsts[0])
    _starts(second_text, pages, elected, firsts[1])
    return (
        elected,
        windows(first_text.symbols, pages, firsts[0], widths[0]),
        windows(second_text.symbols, pages, firsts[1], widths[1]),
    )
