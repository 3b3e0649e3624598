"""Search by pronunciation: detect on the likeliest phones, then verify on their lattice."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache

import numpy as np

from earmark.matching.frames import Floats, Integers
from earmark.matching.overlap import unrivalled
from earmark.matching.phone_forward import phone_sums
from earmark.matching.phone_path import find_similar
from earmark.phones import BLANK, BOUNDARY, SLOTS_PER_FRAME, Phones, as_words, distances
from earmark.search.shelf import Candidates, Shelf

# A word's boundary and last phones may lie this many frames outside a place.
_FRAMES_BEFORE, _FRAMES_AFTER = 3, 6
_LONG_TERM_PHONES = 20
_WORST_LOG = -40.0


@dataclass(frozen=True)
class Reach:
    """How far a candidate may be from a pronunciation: a share of the cost of dropping all of it, less a constant."""

    share: float
    less: float


BESIDE_SPELLING, ALONE = Reach(0.55, 5), Reach(0.75, 1)


@cache
def confusions() -> Floats:
    return np.exp(-distances())


def detect(shelf: Shelf, phones: Phones, reach: Reach) -> Integers:
    """Places, from the first phone to the last."""
    path, pattern, table = shelf.phones, as_words(phones), distances()
    drop = table[pattern, BLANK]
    first, last, _ = find_similar(
        path.phones, table[pattern], drop, table[BLANK], reach.share * drop.sum() - reach.less
    ).T
    first, last = first + (path.phones[first] == BOUNDARY), last - (path.phones[last] == BOUNDARY)
    first, last = first[first <= last], last[first <= last]
    places = np.column_stack([path.runs[first], path.slots[np.column_stack([first, last])] // SLOTS_PER_FRAME])
    return np.asarray(places[path.stretches[first] == path.stretches[last]])


def sum_around(shelf: Shelf, places: Integers, phones: Phones, parts: Integers, *, exact: bool = False) -> Floats:
    """For each place and its part of `phones`, (first, end): the log forward sum, and the head's doubt for a slot."""
    run, first, last = places.T
    middle = (first + last) * SLOTS_PER_FRAME // 2
    low = np.maximum(shelf.runs[run, 0], first - _FRAMES_BEFORE) * SLOTS_PER_FRAME
    high = np.minimum(shelf.runs[run, 1], last + 1 + _FRAMES_AFTER) * SLOTS_PER_FRAME
    parts = np.broadcast_to(parts, (len(places), 2))
    bounds = np.column_stack([parts, low, np.minimum(middle + SLOTS_PER_FRAME, low + 30), middle, high])
    sums = phone_sums(shelf.segment.streams.phones, np.eye(BLANK + 1) if exact else confusions(), phones, bounds)
    sums[:, 1] /= high - low
    return sums


def weigh(shelf: Shelf, places: Integers, pronunciations: Sequence[Phones]) -> dict[str, Floats]:
    """The evidence of the phones at each place, for whichever pronunciation fits it best."""
    patterns = [as_words(phones) for phones in pronunciations]
    joined, ends = np.concatenate(patterns), np.cumsum([len(pattern) for pattern in patterns])
    parts = np.column_stack([ends - [len(pattern) for pattern in patterns], ends])
    sums = np.stack([sum_around(shelf, places, joined, part) for part in parts])
    chosen = parts[sums[..., 0].argmax(axis=0)]
    whole, length = sums[..., 0].max(axis=0), (chosen[:, 1] - chosen[:, 0] - 2).clip(1)
    # A long term is judged as one of the longest in training that fits as well, phone for phone.
    shrink = np.minimum(1, _LONG_TERM_PHONES / length)
    logs = {
        "log phones": whole,
        "log phones inside a word": sum_around(shelf, places, joined, chosen + np.array([1, -1]))[:, 0],
        "log exact phones": sum_around(shelf, places, joined, chosen, exact=True)[:, 0],
    }
    return {name: (values * shrink).clip(_WORST_LOG) for name, values in logs.items()} | {
        "log phones a phone": (whole / (length + 1)).clip(-4),
        "log phone count": np.log(length * shrink),
        "log phone doubt": np.log(sums[0, :, 1] + 0.003),
    }


def pace(places: Integers, pronunciations: Sequence[Phones]) -> dict[str, Floats]:
    return {"log frames a phone": np.log((places[:, 2] - places[:, 1] + 2) / min(map(len, pronunciations)))}


def find_sounds(shelf: Shelf, pronunciations: Sequence[Phones]) -> Candidates:
    """One candidate for each occurrence, judged by phones alone."""
    places = np.vstack([detect(shelf, phones, ALONE) for phones in pronunciations])
    evidence = weigh(shelf, places, pronunciations)
    found = Candidates(places, evidence | pace(places, pronunciations))
    return found.take(unrivalled(places, evidence["log phones"])).in_speech(shelf)
