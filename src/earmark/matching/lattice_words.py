"""Lists the words that a lattice considers: every spelling that runs from one word start to the next."""

import numpy as np
from numba import njit

from earmark.matching.frames import MAX_PAUSE_FRAMES, Floats, Frames, Integers, signed, uncounted
from earmark.spelling import SPACE

KEY_LETTERS, LETTER_BITS = 12, 5
"""A word's key is its first letters, the first one highest, so keys sort as words do."""

_LEAST_OPEN = 5e-4
_MOST_OPEN = 32
# Starts this close are one occurrence whose timing is unsure.
_SAME_FRAMES = 2
_KEY, _LETTERS, _START, _PIECE = range(4)
_CLOSED = 2


def lattice_words(frames: Frames, runs: Integers, least: float) -> tuple[Integers, Integers, Floats]:
    """The key, first frame and posterior of each word with a posterior of about `least` or more, by key and frame."""
    keys, starts, masses = _closings(frames, runs)
    order = np.lexsort((starts, keys))
    keys, starts, masses = keys[order], starts[order], masses[order]
    firsts = np.flatnonzero((np.diff(keys, prepend=-1) != 0) | (np.diff(starts, prepend=0) > _SAME_FRAMES))
    totals = np.add.reduceat(masses, firsts)
    kept = firsts[totals >= least]
    return keys[kept], starts[kept], totals[totals >= least]


@njit(cache=True, nogil=True)
def _closings(frames: Frames, runs: Integers) -> tuple[Integers, Integers, Floats]:
    """A beam of open words, each with its mass. One word may close in several frames."""
    # The beams of two frames, and the words that closed between them.
    words, masses = np.zeros((3, _MOST_OPEN + 1, 4), np.int64), np.zeros((3, _MOST_OPEN + 1))
    keys, starts, found = [0] * 0, [0] * 0, [0.0] * 0
    for first, end in runs:
        opened = pause = 0
        for frame in range(first, end + 1):
            ending = frame == end or pause == MAX_PAUSE_FRAMES + 1
            opened, closed = _advance(frames, (first, frame, end), words, masses, opened, ending)
            for word in range(closed):
                keys.append(words[_CLOSED, word, _KEY])
                starts.append(words[_CLOSED, word, _START])
                found.append(masses[_CLOSED, word])
            pause = pause + 1 if frame < end and not frames.lengths[frames.pieces[frames.offsets[frame]]] else 0
    return np.array(keys), np.array(starts), np.array(found)


@uncounted
def _advance(
    frames: Frames, place: tuple[int, int, int], words: Integers, masses: Floats, opened: int, ending: bool
) -> tuple[int, int]:
    """Reads a frame of a run, given as (first, frame, end). Returns how many words are open, and how many closed."""
    first, frame, end = place
    low, high = frames.offsets[frame], frames.offsets[min(end, frame + 1)]
    before, now, held, closed = frame & 1, ~frame & 1, 0, 0
    for word in range(opened):
        key, letters, start, last = words[before, word]
        closing = masses[before, word] * ending
        for entry in range(low, low if ending else high):
            piece, mass = signed(frames.pieces[entry]), masses[before, word] * frames.posteriors[frames.costs[entry]]
            if piece == last or not frames.lengths[piece]:
                held = _hold(words[now], masses[now], held, (key, letters, start, piece), mass)
            elif frames.letters[piece, 0] == SPACE:
                closing += mass
            elif mass >= _LEAST_OPEN:
                held = _hold(words[now], masses[now], held, _spelled(frames, piece, key, letters, start), mass)
        words[_CLOSED, closed, _KEY], words[_CLOSED, closed, _START], masses[_CLOSED, closed] = key, start, closing
        closed += key != 0 and closing >= _LEAST_OPEN
    for entry in range(low, high):
        piece, mass = signed(frames.pieces[entry]), frames.posteriors[frames.costs[entry]]
        if frames.lengths[piece] and frames.letters[piece, 0] == SPACE:
            for earlier in range(frames.offsets[max(first, frame - 1)], low):
                if frames.pieces[earlier] == piece:
                    mass *= 1 - frames.posteriors[frames.costs[earlier]]
            held = _hold(words[now], masses[now], held, _spelled(frames, piece, 0, 0, frame), mass)
    return held, closed


@njit(inline="always")
def _spelled(frames: Frames, piece: int, key: int, letters: int, start: int) -> tuple[int, int, int, int]:
    for place in range(frames.lengths[piece]):
        if frames.letters[piece, place] != SPACE and letters < KEY_LETTERS:
            letters += 1
            key |= signed(frames.letters[piece, place]) << LETTER_BITS * (KEY_LETTERS - letters)
    return key, letters, start, piece


@njit(inline="always")
def _hold(words: Integers, masses: Floats, held: int, word: tuple[int, int, int, int], mass: float) -> int:
    """Adds to the beam, or takes the place of its lightest word if it is full. Returns how many it then holds."""
    if mass < _LEAST_OPEN:
        return held
    lightest = 0
    for other in range(held):
        if words[other, _KEY] == word[_KEY] and words[other, _PIECE] == word[_PIECE]:
            if mass > masses[other]:
                words[other, _START] = word[_START]
            masses[other] += mass
            return held
        if masses[other] < masses[lightest]:
            lightest = other
    place = held if held < _MOST_OPEN or mass < masses[lightest] else lightest
    words[place, _KEY], words[place, _LETTERS], words[place, _START], words[place, _PIECE] = word
    masses[place] = mass
    return min(held + 1, _MOST_OPEN)
