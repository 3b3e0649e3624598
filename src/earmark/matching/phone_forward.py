"""The CTC forward sum over a lattice of phones, in which one phone may be heard for another, dropped or added."""

import numpy as np
from numba import njit

from earmark.lattice import POSTERIORS, Lattice
from earmark.matching.frames import Floats, Integers
from earmark.phones import BLANK, BOUNDARY, Phones

_TINY = 1e-100


def phone_sums(lattice: Lattice, weights: Floats, phones: Phones, bounds: Integers) -> Floats:
    """For each row of `bounds`: the log of the sum, and the total posterior off the best path.

    A row is (first phone, end phone, first slot, last slot to open in, first slot to close in, end slot). The weight of
    hearing `b` for `a` is `weights[a, b]`, with the blank for nothing. A boundary at the end of the phones is not
    needed if the slots run out first, since a pause ends a word too.
    """
    return _sums((lattice.offsets, lattice.symbols, lattice.costs), POSTERIORS, weights, phones, bounds)


@njit(cache=True, nogil=True, fastmath=True)
def _sums(
    lattice: tuple[Integers, Phones, Phones], posteriors: Floats, weights: Floats, phones: Phones, bounds: Integers
) -> Floats:
    offsets, symbols, costs = lattice
    result = np.empty((len(bounds), 2))
    longest = 0
    for row in range(len(bounds)):
        longest = max(longest, bounds[row, 1] - bounds[row, 0])
    # For each phone: the paths that are in it, and those in the gap after it.
    inside, after = np.empty(longest), np.empty(longest)
    for row in range(len(bounds)):
        first, end, first_slot, open_last, close_first, end_slot = bounds[row]
        inside[: end - first] = 0
        after[: end - first] = 0
        closed = shift = doubt = 0.0
        for slot in range(first_slot, end_slot):
            low, high = offsets[slot], offsets[slot + 1]
            gap = 0.0
            for entry in range(low, high):
                gap += posteriors[costs[entry]] * weights[BLANK, symbols[entry]]
            doubt += 1 - posteriors[costs[low]]
            # The paths that have read the phones before this one: by the previous slot, and by this one.
            ready, done, earlier, largest = 1.0 if slot <= open_last else 0.0, 0.0, 0.0, closed
            for place in range(end - first):
                phone, heard = phones[first + place], 0.0
                for entry in range(low, high):
                    heard += posteriors[costs[entry]] * weights[phone, symbols[entry]] * (symbols[entry] != BLANK)
                past = inside[place] + after[place]
                inside[place], after[place] = (ready + inside[place]) * heard, past * gap
                ready, earlier = past + ready * weights[phone, BLANK], done
                done = inside[place] + after[place] + done * weights[phone, BLANK]
                largest = max(largest, done)
            if slot >= close_first:
                closed = max(closed, done, earlier * (slot == end_slot - 1 and phones[end - 1] == BOUNDARY))
            if 0 < largest < _TINY and slot > open_last:
                for place in range(end - first):
                    inside[place] /= _TINY
                    after[place] /= _TINY
                closed, shift = closed / _TINY, shift + np.log(_TINY)
        result[row, 0], result[row, 1] = np.log(max(closed, 1e-300)) + shift, doubt
    return result
