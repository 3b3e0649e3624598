"""Postings that vote: each lists the blocks of frames that have some feature, and a query's features add up."""

from typing import NamedTuple

import numpy as np
from numba import njit
from numpy.typing import NDArray

from earmark.matching.frames import Integers, signed
from earmark.matching.pages import Pages, checked
from earmark.matching.word_lists import key_place

_LONG_GAP = 0xFFFF
_GROUP = 16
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
    for ballot in range(len(ballots.keys)):
        key = key_place(pages, lists.keys, ballots.keys[ballot])
        if key < len(lists.keys) and lists.keys[key] == ballots.keys[ballot]:
            low, high = checked(pages, lists.starts[key : key + 2])
            gaps, at = checked(pages, lists.gaps[low:high]), np.uint64(MOST_SHIFT - ballots.shifts[ballot])
            weight = np.uint16(ballots.weights[ballot])
            for place in range(len(gaps)):
                at += gaps[place]
                votes[at] += weight * (gaps[place] != _LONG_GAP)

    # Block `b` is at `b + 1`, so that each has two neighbours.
    totals = np.zeros(blocks + 2 * _GROUP, np.uint16)
    for span in range(len(spans)):
        first, end = spans[span, 0] // size[1], (spans[span, 1] - 1) // size[1] + 1
        own, following, total = votes[MOST_SHIFT + first :], votes[MOST_SHIFT + first + 1 :], totals[first + 1 :]
        for block in range(end - first):
            total[block] = own[block] + following[block]

    # The best of each group says how many votes win a seat, and which groups to look into.
    groups, least = blocks // _GROUP + 1, _LEVELS - 1
    tops, counts = np.empty(groups, np.uint16), np.zeros(_LEVELS, np.int32)
    for group in range(groups):
        top = np.uint16(0)
        for place in range(_GROUP):
            top = max(top, totals[np.uint64(group * _GROUP + place + 1)])
        tops[group] = top
        counts[min(signed(top), _LEVELS - 1)] += 1
    filled = counts[least]
    while filled < seats and least > 1:
        least -= 1
        filled += counts[least]

    elected, count = np.empty((filled * _GROUP // 2, 2), np.int64), 0
    for group in range(groups):
        if tops[group] >= least:
            for block in range(group * _GROUP, (group + 1) * _GROUP):
                if totals[block + 1] >= least and totals[block] < totals[block + 1] >= totals[block + 2]:
                    elected[count, 0], elected[count, 1] = block, totals[block + 1]
                    count += 1
    return elected[:count]


@njit(cache=True, nogil=True)
def windows(text: NDArray[np.uint8], pages: Pages, firsts: Integers, width: int) -> NDArray[np.uint8]:
    """A row of `text` from each of `firsts`. Past its end there are zeros."""
    rows = np.zeros((len(firsts), width), np.uint8)
    for row in range(len(firsts)):
        part, copy = checked(pages, text[firsts[row] : firsts[row] + width]), rows[row]
        for place in range(len(part)):
            copy[place] = part[place]
    return rows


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
    for row in range(len(elected)):
        block = elected[row, 0]
        firsts[0, row] = checked(pages, first_text.starts[block : block + 1])[0]
        firsts[1, row] = checked(pages, second_text.starts[block : block + 1])[0]
    return (
        elected,
        windows(first_text.symbols, pages, firsts[0], widths[0]),
        windows(second_text.symbols, pages, firsts[1], widths[1]),
    )
