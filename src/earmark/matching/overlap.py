"""Keeps one candidate for each occurrence."""

import numpy as np
from numba import njit

from earmark.matching.frames import Floats, Integers


def unrivalled(places: Integers, merits: Floats | Integers) -> Integers:
    """The numbers of the places that overlap no better one, in order of time."""
    kept = np.flatnonzero(best_overlapping(places, merits) == np.arange(len(places)))
    return np.asarray(kept[places[kept, 1].argsort(kind="stable")])


def best_overlapping(places: Integers, merits: Floats | Integers) -> Integers:
    """For each place, the number of the better one that it overlaps and yields to, or its own."""
    order = places[:, 1].argsort(kind="stable")
    winner = np.empty_like(order)
    winner[order] = order[winners(places[order, 1], places[order, 2], (-merits[order]).argsort(kind="stable"))]
    return winner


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
