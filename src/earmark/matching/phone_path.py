"""The likeliest phones of a lattice as one string, and the places where it is near a pronunciation."""

from typing import Any, NamedTuple

import numpy as np
from numba import njit
from numpy.typing import NDArray

from earmark.lattice import Lattice
from earmark.matching.frames import MAX_PAUSE_FRAMES, Floats, Integers, signed
from earmark.phones import BLANK, SLOTS_PER_FRAME, Phones

# A cell of the table holds its cost, in sixteenths, above the number of symbols that it has read.
_SCALE, _SHIFT = 16, 12
_FAR = 1 << 30
_BLOCK = 2048
_PACKED = 4

_Tables = tuple[NDArray[np.int32], NDArray[np.int32], NDArray[np.int32]]


class PhonePath(NamedTuple):
    phones: Phones
    slots: Integers
    runs: Integers
    stretches: Integers
    """Each phone's number changes at a new run or a long pause, which no match may cross."""


def phone_path(lattice: Lattice, runs: Integers) -> PhonePath:
    """Of `runs` only: rows of (first frame, end frame), in order."""
    return PhonePath(*_decode(lattice.offsets, lattice.symbols, runs))


@njit(cache=True, nogil=True)
def _decode(offsets: Integers, symbols: Phones, runs: Integers) -> tuple[Phones, Integers, Integers, Integers]:
    phones, places = np.empty(len(offsets), np.uint8), np.empty((3, len(offsets)), np.int64)
    count = stretch = 0
    for run in range(len(runs)):
        previous, latest = BLANK, -_FAR
        for slot in range(runs[run, 0] * SLOTS_PER_FRAME, runs[run, 1] * SLOTS_PER_FRAME):
            phone = symbols[offsets[slot]]
            if phone not in (BLANK, previous):
                stretch += slot - latest > MAX_PAUSE_FRAMES * SLOTS_PER_FRAME
                phones[count], places[0, count], places[1, count], places[2, count] = phone, slot, run, stretch
                count, latest = count + 1, slot
            previous = phone
    return phones[:count], places[0, :count], places[1, :count], places[2, :count]


def find_similar(text: NDArray[np.integer], replace: Floats, drop: Floats, insert: Floats, most: float) -> Integers:
    """Rows of (first, last, cost in sixteenths) for each stretch of `text` that is nearer than its neighbours.

    `replace[place, symbol]` is the cost of hearing a symbol for a place of the pattern, `drop[place]` of hearing
    nothing, and `insert[symbol]` of hearing one more. Two symbols in a row are never both inserted.
    """
    return _scan(text, _cells(replace, drop, insert), int(most * _SCALE))


def nearest_in_rows(
    rows: NDArray[np.uint8], replace: Floats, drop: Floats, insert: Floats
) -> tuple[Floats, Integers, Integers]:
    """For each row, the least cost of a stretch that ends in it, and that stretch's first and last place."""
    cells, ends = _least_in_rows(rows, _cells(replace, drop, insert))
    return (cells >> _SHIFT) / _SCALE, np.maximum(0, ends + 1 - np.maximum(1, cells & (1 << _SHIFT) - 1)), ends


def _cells(replace: Floats, drop: Floats, insert: Floats) -> _Tables:
    """Looking up is the slow part, so a symbol's costs for four places share a word. None is over 16 nats."""
    packed = np.zeros((replace.shape[1], -(-len(replace) // _PACKED) * _PACKED), np.uint8)
    packed[:, : len(replace)] = np.minimum(np.rint(replace.T * _SCALE), 0xFF)
    drop_cells, insert_cells = (np.rint(costs * _SCALE).astype(np.int32) << _SHIFT for costs in (drop, insert))
    return packed.view("<i4").T.copy(), drop_cells, insert_cells + 1


@njit(cache=True, nogil=True)
def _scan(text: NDArray[np.integer], tables: _Tables, most: int) -> Integers:
    lead = 2 * len(tables[1]) + 2
    work = np.empty((4, _BLOCK + lead + 4), np.int32)
    found, count = np.empty((len(text) // 2 + 1, 3), np.int64), 0
    for block in range(0, len(text), _BLOCK):
        first = max(0, block - lead)
        part = text[first : block + _BLOCK + 1]
        cells = _last_row(part, tables, work)
        cells[len(part) + 2] = _FAR
        for n in range(block - first, min(len(part), block + _BLOCK - first)):
            cost, length = cells[n + 2] >> _SHIFT, cells[n + 2] & ((1 << _SHIFT) - 1)
            if length and cost <= most and cells[n + 1] >> _SHIFT > cost <= cells[n + 3] >> _SHIFT:
                found[count, 0], found[count, 1], found[count, 2] = first + n + 1 - length, first + n, cost
                count += 1
    return found[:count].copy()


@njit(cache=True, nogil=True)
def _least_in_rows(rows: NDArray[np.uint8], tables: _Tables) -> tuple[Integers, Integers]:
    width, text = rows.shape[1], rows.ravel()
    step, work = _BLOCK // width, np.empty((4, _BLOCK + 3), np.int32)
    least = np.empty(len(rows), np.int64)
    for first in range(0, len(rows), step):
        cells = _last_row(text[first * width : (first + step) * width], tables, work)
        for row in range(first, min(len(rows), first + step)):
            own, best = cells[(row - first) * width + 2 :], 1 << 62
            for n in range(width):
                best = min(best, signed(own[n]) << 16 | n)
            least[row] = best
    return least >> 16, least & 0xFFFF


@njit()
def _last_row(part: NDArray[np.integer], tables: _Tables, work: NDArray[np.int32]) -> Any:
    """Cell `n + 2` is for the matches that end with `part[n]`.

    The table is filled a row at a time, for a part that stays in cache: no cell then waits for its neighbour.
    """
    (replace, drop, insert), before, now, extra, costs = tables, work[0], work[1], work[2], work[3]
    before[: len(part) + 2], extra[0] = 0, _FAR
    _look_up(insert, part, extra[1:])
    for place in range(len(drop)):
        if place % _PACKED == 0:
            _look_up(replace[place // _PACKED], part, costs)
        now[0], now[1] = 0, before[1] + drop[place]
        _next_row(before, extra, costs[: len(part)], 8 * (place % _PACKED), drop[place], now[2:])
        before, now = now, before
    return before


@njit()
def _look_up(table: NDArray[np.int32], symbols: NDArray[np.integer], values: NDArray[np.int32]) -> None:
    for n in range(len(symbols)):
        values[n] = table[symbols[n]]


# A loop of its own, with every sum narrowed again, is one that the compiler does sixteen cells at a time.
@njit()
def _next_row(
    before: NDArray[np.int32],
    extra: NDArray[np.int32],
    costs: NDArray[np.int32],
    shift: int,
    drop: int,
    now: NDArray[np.int32],
) -> None:
    for n in range(len(costs)):
        cost = np.int32(np.uint32(costs[n]) >> np.uint32(shift) & 0xFF) << _SHIFT | 1
        read = min(before[n + 1], np.int32(before[n] + extra[n]))
        now[n] = min(np.int32(read + cost), np.int32(before[n + 2] + drop))
