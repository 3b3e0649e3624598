"""Continuous dynamic programming on codes: where an example, or any section of it, is spoken again."""

from typing import Any, NamedTuple

import numpy as np
from numba import njit, types
from numba.extending import intrinsic
from numpy.typing import NDArray

from earmark.matching.frames import Floats, Integers

Codes = NDArray[np.uint64]
"""`[frame, 4]`. An example may have four more words, which mark the half of its bits that are surest."""

# A pair of frames gains by each bit that it is nearer than this. Unrelated frames are about 128 bits apart.
EVEN_BITS = 104
# The price of a step on which the two do not advance alike.
_WARP_BITS = 16
# A cell holds its gain, above the number of rows and of columns that its path spans.
_GAIN, _ROW = 1 << 32, 1 << 16
_BARRED = -(1 << 60)
_WORST_FRAMES = 4


class Rules(NamedTuple):
    least_gain: float
    """For each frame of the example."""
    least_frames: int = 0
    """The shortest section that may match. With 0, only the whole example may."""
    least_lag: int = _BARRED
    """How far a column must be ahead of its row, when speech is compared with itself."""
    best_only: bool = False
    """One match for each box, at most."""


@intrinsic
def _popcount(_: Any, word: Any) -> Any:
    return types.int64(types.uint64), lambda _, builder, __, arguments: builder.ctpop(arguments[0])


@njit(inline="always")
def distance(a: Codes, row: int, b: Codes, column: int) -> int:
    """The number of bits in which two frames differ. Where sure bits are marked they count 3/2, and others 1/2."""
    halves = 0
    for word in range(4):
        differ = a[row, word] ^ b[column, word]
        if a.shape[1] == 4:
            halves += 2 * _popcount(differ)  # type: ignore[call-arg]
        else:
            halves += _popcount(differ) + 2 * _popcount(differ & a[row, word + 4])  # type: ignore[call-arg]
    return halves >> 1


@njit(cache=True, nogil=True)
def warp(example: Codes, speech: Codes, boxes: Integers, rules: Rules) -> Integers:
    """The matches that are better than those which end beside them.

    A box is (first row, end row, first column, end column), with rows in `example` and columns in `speech`. Each row
    advances by no column, one or two. A match is a box too, followed by its gain.
    """
    widths = boxes[:, 3] - boxes[:, 2]
    widest = widths.max() if len(boxes) else 0
    before, now, best, end_rows = np.empty((4, widest + 2), np.int64)
    found, count = np.empty(((widths // 2 + 1).sum(), 5), np.int64), 0
    for first_row, end_row, first, end in boxes:
        part, width = speech[first:end], end - first
        before[: width + 2] = now[:2] = best[: width + 2] = _BARRED
        for row in range(first_row, end_row):
            fresh = 1 if rules.least_frames or row == first_row else _BARRED
            for n in range(width):
                warped = max(before[n + 2], before[n] + 2) - _WARP_BITS * _GAIN
                gain = EVEN_BITS - distance(example, row, part, n)
                now[n + 2] = max(before[n + 1] + 1, warped, fresh) + gain * _GAIN + _ROW
            now[: 2 + max(0, min(width, row + rules.least_lag - first))] = _BARRED
            if rules.least_frames or row == end_row - 1:
                for n in range(width):
                    cell = now[n + 2]
                    better = (cell > best[n + 1]) & (cell >> 16 & 0xFFFF >= rules.least_frames)
                    best[n + 1], end_rows[n] = (cell if better else best[n + 1]), (row + 1 if better else end_rows[n])
            before, now = now, before
        top = best[: width + 2].max() if rules.best_only else _BARRED
        for n in range(width):
            gain, rows, columns = best[n + 1] >> 32, best[n + 1] >> 16 & 0xFFFF, best[n + 1] & 0xFFFF
            if best[n] < best[n + 1] >= max(best[n + 2], top) and gain >= rules.least_gain * max(1, rows):
                found[count] = (end_rows[n] - rows, end_rows[n], first + n + 1 - columns, first + n + 1, gain)
                count += 1
                if rules.best_only:
                    break
    return found[:count].copy()


@njit(cache=True, nogil=True)
def weak_spots(example: Codes, speech: Codes, matches: Integers) -> Floats:
    """For each match, the mean distance over its worst third of a second, each row taking its nearest column nearby."""
    result, recent = np.zeros(len(matches)), np.empty(_WORST_FRAMES)
    for number in range(len(matches)):
        first_row, end_row, first, end = matches[number, :4]
        rows = end_row - first_row
        for row in range(rows):
            middle, reach = first + row * (end - first) // rows, 2 + rows // 8
            nearest = 256
            for column in range(max(first, middle - reach), min(end, middle + reach + 1)):
                nearest = min(nearest, distance(example, first_row + row, speech, column))
            recent[row % _WORST_FRAMES] = nearest
            if row + 1 >= min(rows, _WORST_FRAMES):
                result[number] = max(result[number], recent[: row + 1].mean())
    return result
