"""Estimates when a word starts and ends. The model marks each piece with one frame, near the piece's beginning."""

import numpy as np

from earmark.matching.frames import Floats, Integers
from earmark.search.shelf import Shelf

_LONGEST_TAIL_FRAMES = 7
_FADE_DECIBELS = 22


def word_spans(shelf: Shelf, places: Integers) -> Floats:
    """Start and end, in frames of the segment. A word lasts until the next begins or its sound fades."""
    runs, firsts, lasts = places.T
    run_ends = shelf.runs[runs, 1]
    _, following = shelf.words_between(firsts, lasts)
    word_starts = np.append(shelf.path.places[:, 1], len(shelf.segment.streams))
    limits = np.minimum(word_starts[following], run_ends)

    around = (lasts[:, None] + np.arange(-2, _LONGEST_TAIL_FRAMES + 1)).clip(
        shelf.runs[runs, :1], run_ends[:, None] - 1
    )
    levels = shelf.segment.streams.levels[around].astype(np.int64)
    sounding = levels[:, 3:] > levels[:, :5].max(axis=1, keepdims=True) - _FADE_DECIBELS
    ends = np.minimum(lasts + 1 + sounding.cumprod(axis=1).sum(axis=1), limits)
    return np.column_stack([firsts, ends]).astype(np.float64)
