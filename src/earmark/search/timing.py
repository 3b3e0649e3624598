"""Estimates when a word starts and ends. The model marks each piece with one frame, near the piece's beginning."""

import numpy as np

from earmark.matching.frames import Floats, Integers
from earmark.search.shelf import Shelf

_LONGEST_TAIL_FRAMES = 7
_FADE_DECIBELS = 22
_ABOVE_NOISE_DECIBELS = 3
_NOISE_FRAMES = np.arange(-24, 25, 2)


def word_spans(shelf: Shelf, places: Integers) -> Floats:
    """Start and end, in frames of the segment. A word lasts until the next begins or its sound fades away."""
    runs, firsts, lasts = places.T
    run_ends = shelf.runs[runs, 1]
    _, following = shelf.words_between(firsts, lasts)
    word_starts = np.append(shelf.path.places[:, 1], len(shelf.segment.streams))
    limits = np.minimum(word_starts[following], run_ends)

    def levels_at(offsets: Integers) -> Integers:
        frames = (lasts[:, None] + offsets).clip(shelf.runs[runs, :1], run_ends[:, None] - 1)
        return np.asarray(shelf.segment.streams.levels[frames], np.int64)

    levels = levels_at(np.arange(-2, _LONGEST_TAIL_FRAMES + 1))
    faded = levels[:, :5].max(axis=1) - _FADE_DECIBELS
    noise = np.partition(levels_at(_NOISE_FRAMES), 1)[:, 1] + _ABOVE_NOISE_DECIBELS
    sounding = levels[:, 3:] > np.maximum(faded, noise)[:, None]
    # A tail that noise hides is given one frame.
    tails = np.maximum(sounding.cumprod(axis=1).sum(axis=1), noise > faded)
    return np.column_stack([firsts, np.minimum(lasts + 1 + tails, limits)]).astype(np.float64)
