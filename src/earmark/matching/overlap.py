"""Keeps one candidate for each occurrence."""

import numpy as np
from numba import njit

from earmark.matching.frames import Integers


@njit(cache=True, nogil=True)
def winners(firsts: Integers, lasts: Integers, best_first: Integers) -> Integers:
    """For each span, the better span that it overlaps and yields to, or itself. Spans are sorted by `firsts`."""
    winner = np.full(len(firsts), -1)
    longest = (lasts - firsts).max() if len(firsts) else 0
    for span in best_first:
        if winner[span] >= 0:
            continue
        other = span
        while other > 0 and firsts[other - 1] >= firsts[span] - longest:
            other -= 1
        while other < len(firsts) and firsts[other] <= lasts[span]:
            if winner[other] < 0 and lasts[other] >= firsts[span]:
                winner[other] = span
            other += 1
    return winner
