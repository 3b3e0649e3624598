"""Divides codes into cells of similar ones, so that an example need be compared only with their centres."""

import numpy as np
from numba import njit
from numpy.typing import NDArray

from earmark.matching.frames import Floats, Integers, signed
from earmark.matching.pages import Pages, checked
from earmark.matching.warp import Codes, distance

_MOST_CELLS = 4096
_SAMPLES_A_CELL = 16
_ROUNDS = 4
_FAR_BITS = 128


def centres_of(codes: Codes) -> Codes:
    """Each centre has the commoner value of each bit in its cell, after a few rounds on a sample."""
    cells = min(_MOST_CELLS, -(-len(codes) // _SAMPLES_A_CELL))
    sample = codes[np.random.default_rng(0).permutation(len(codes))[: cells * _SAMPLES_A_CELL]]
    centres, bits = sample[:cells], np.unpackbits(sample.view(np.uint8), axis=1)
    for _ in range(_ROUNDS if cells else 0):
        centres = np.packbits(_totals(bits, nearest(sample, centres), cells) > 0, axis=1).view(np.uint64)
    return centres


def nearest(codes: Codes, centres: Codes) -> Integers:
    """The number of each code's cell."""
    return _nearest(codes, np.asfortranarray(centres))  # so that one instruction compares several centres


@njit(cache=True, nogil=True)
def _totals(bits: NDArray[np.uint8], owners: Integers, cells: int) -> NDArray[np.int32]:
    """`[cell, bit]`: how many more of its codes have a one than a zero."""
    totals = np.zeros((cells, bits.shape[1]), np.int32)
    for row in range(len(bits)):
        for bit in range(bits.shape[1]):
            totals[owners[row], bit] += 2 * signed(bits[row, bit]) - 1
    return totals


@njit(cache=True, nogil=True)
def _nearest(codes: Codes, centres: Codes) -> Integers:
    cells = np.empty(len(codes), np.int64)
    for row in range(len(codes)):
        best = 1 << 62
        for cell in range(len(centres)):
            best = min(best, distance(codes, row, centres, cell) << 32 | cell)
        cells[row] = best & 0xFFFFFFFF
    return cells


@njit(cache=True, nogil=True)
def near_cells(codes: Codes, centres: Codes, pages: Pages, most: int) -> tuple[Integers, Integers, Floats]:
    """For each code and up to `most` cells nearest to it: the code, the cell, and a weight, 1 for the nearest."""
    centres = np.asfortranarray(checked(pages, centres))
    rows, cells = np.empty((2, len(codes) * most + 1), np.int64)
    weights, bits, count = np.empty(len(rows)), np.empty(len(centres), np.uint16), 0
    for row in range(len(codes)):
        for cell in range(len(centres)):
            bits[cell] = distance(codes, row, centres, cell)
        counts, nearest, limit, taken = np.bincount(bits, None, _FAR_BITS), _FAR_BITS, 0, 0
        while limit < _FAR_BITS and taken + counts[limit] <= most:
            nearest = min(nearest, limit) if counts[limit] else nearest
            taken, limit = taken + counts[limit], limit + 1
        for cell in range(len(centres)):
            if bits[cell] < limit:
                rows[count], cells[count], weights[count] = row, cell, (limit - signed(bits[cell])) / (limit - nearest)
                count += 1
    return rows[:count], cells[:count], weights[:count]
