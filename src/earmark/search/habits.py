"""Measures how hard each stretch of an archive is to hear, for advice that is learned from it."""

from collections.abc import Sequence

import numpy as np

from earmark.matching.best_path import uncertainty
from earmark.matching.frames import Floats
from earmark.records import FRAME_SECONDS
from earmark.search.shelf import Shelf

STRETCH_FRAMES = 750


def doubts(shelves: Sequence[Shelf]) -> tuple[Floats, Floats]:
    """For each minute or so with speech: the posterior of second guesses for each piece, and its length in seconds."""
    rows = [np.empty((0, 2))]
    for shelf in shelves:
        places = shelf.stretches(STRETCH_FRAMES)
        _, rivals, pieces = uncertainty(shelf.frames, shelf.runs, places, 0).T
        seconds = (places[:, 2] + 1 - places[:, 1]) * FRAME_SECONDS
        rows.append(np.column_stack([rivals / pieces.clip(1), seconds])[pieces >= 1])
    doubt, seconds = np.vstack(rows).T
    return doubt, seconds
