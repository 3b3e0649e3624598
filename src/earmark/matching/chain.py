"""Draws a string of symbols from a second-order Markov model."""

import numpy as np
from numba import njit
from numpy.typing import NDArray

from earmark.matching.frames import Floats


def draw_chain(counts: Floats, length: int) -> NDArray[np.uint8]:
    """`counts[a, b, c]` is for `c` after `a` and `b`. A pair that nothing follows goes to symbol 0. It is seeded."""
    return _walk(counts.cumsum(axis=2), np.random.default_rng(0).random(length))


@njit(cache=True, nogil=True)
def _walk(totals: Floats, draws: Floats) -> NDArray[np.uint8]:
    symbols, before, last = np.empty(len(draws), np.uint8), 0, 0
    for place in range(len(draws)):
        point, symbol = draws[place] * totals[before, last, -1], 0
        for other in range(totals.shape[2]):
            symbol += totals[before, last, other] <= point
        before, last = last, symbol % totals.shape[2]
        symbols[place] = last
    return symbols
