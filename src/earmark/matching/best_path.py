"""Reads the likeliest path through a lattice as words, and measures how unsure the model was of it."""

from typing import NamedTuple

import numpy as np
from numba import njit
from numpy.typing import NDArray

from earmark.matching.frames import MAX_PAUSE_FRAMES, Floats, Frames, Integers
from earmark.spelling import SPACE


class BestPath(NamedTuple):
    """Word `w` is `letters[starts[w] + 1 : starts[w + 1]]`: a space comes before each."""

    letters: NDArray[np.uint8]
    starts: Integers
    places: Integers
    """A row for each word: (run, frame of its first piece, frame of its last piece)."""


def best_path(frames: Frames, runs: Integers) -> BestPath:
    return BestPath(*_decode(frames, runs))


@njit(cache=True, nogil=True)
def _decode(frames: Frames, runs: Integers) -> tuple[NDArray[np.uint8], Integers, Integers]:
    most_letters = most_words = 0
    for run in range(len(runs)):
        for frame in range(runs[run, 0], runs[run, 1]):
            length = frames.lengths[frames.pieces[frames.offsets[frame]]]
            most_letters += length
            most_words += length > 0
    letters = np.empty(most_letters + most_words, np.uint8)
    starts, places = np.empty(most_words + 1, np.int64), np.empty((most_words, 3), np.int64)
    written = words = 0
    for run in range(len(runs)):
        previous, opened, latest = -1, -1, -1
        for frame in range(runs[run, 0], runs[run, 1]):
            piece = frames.pieces[frames.offsets[frame]]
            if frames.lengths[piece] and piece != previous:
                if frame - latest > MAX_PAUSE_FRAMES + 1 or latest < 0:
                    opened = frame
                for place in range(frames.lengths[piece]):
                    letter = frames.letters[piece, place]
                    if letter == SPACE:
                        opened = frame
                        continue
                    if opened >= 0:  # a word begins with its first letter, so that a lone space makes none
                        starts[words], places[words, 0], places[words, 1] = written, run, opened
                        letters[written] = SPACE
                        written, words, opened = written + 1, words + 1, -1
                    letters[written] = letter
                    written += 1
            if frames.lengths[piece]:
                latest = frame
                if opened < 0:
                    places[words - 1, 2] = frame
            previous = piece
    starts[words] = written
    return letters[:written], starts[: words + 1], places[:words]


@njit(cache=True, nogil=True)
def uncertainty(frames: Frames, runs: Integers, places: Integers, margin: int) -> Floats:
    """Three sums for each place, widened by `margin` frames.

    They are the best path's negative log posterior; the posterior of the pieces that rival each frame's likeliest
    piece, which ignores mere doubt about timing; and the posterior of all pieces, that is, their expected number.
    """
    sums = np.zeros((len(places), 3))
    for number in range(len(places)):
        run = places[number, 0]
        for frame in range(
            max(runs[run, 0], places[number, 1] - margin), min(runs[run, 1], places[number, 2] + margin + 1)
        ):
            sums[number, 0] -= np.log(frames.posteriors[frames.costs[frames.offsets[frame]]])
            rival = False
            for entry in range(frames.offsets[frame], frames.offsets[frame + 1]):
                if frames.lengths[frames.pieces[entry]]:
                    posterior = frames.posteriors[frames.costs[entry]]
                    sums[number, 1] += posterior * rival
                    sums[number, 2] += posterior
                    rival = True
    return sums
