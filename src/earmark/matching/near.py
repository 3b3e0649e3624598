"""Finds stretches of whole words on the best path whose spelling is near a term's, by bit-parallel edit distance."""

import numpy as np
from numba import njit
from numpy.typing import NDArray

from earmark.matching.best_path import BestPath
from earmark.matching.frames import Integers
from earmark.spelling import ALPHABET, APOSTROPHE, bare, letter_codes

_BITS = 64
# Letters within a group are taken as equal: this pass only has to propose, and `verify` weighs the difference.
_ALIKE = ("aeiouy", "ckq", "csz", "gj", "fv", "dt", "bp", "mn", "uw")
_EDITS_PER_LETTER = 0.25


def find_near(path: BestPath, form: str) -> Integers:
    """Rows of (run, first frame, last frame). Spaces and apostrophes count for nothing on either side."""
    letters = bare(form)
    masks = [0] * len(ALPHABET)
    for place, letter in enumerate(letters[:_BITS]):
        for alike in letter_codes(letter + "".join(group for group in _ALIKE if letter in group)):
            masks[alike] |= 1 << place
    length = min(len(letters), _BITS)
    return _scan(path, np.array(masks, np.uint64), length, int(length * _EDITS_PER_LETTER), len(letters) - length)


@njit(cache=True, nogil=True)
def _scan(path: BestPath, masks: NDArray[np.uint64], length: int, most_edits: int, beyond: int) -> Integers:
    """A term with `beyond` letters more than fit in `masks` may stop inside a word."""
    letters, starts, places = path
    words = len(places)

    # One pass with a free start rules out most words as the last of a match.
    may_end = np.zeros(words, np.bool_)
    rises, falls, distance = ~np.uint64(0), np.uint64(0), length
    for word in range(words):
        least = length
        for place in range(starts[word] + 1, starts[word + 1]):
            if letters[place] != APOSTROPHE:
                rises, falls, change = _step(rises, falls, masks[letters[place]], length, 0)
                distance += change
                least = min(least, distance)
        may_end[word] = (least if beyond else distance) <= most_edits

    found = np.empty((words, 3), np.int64)
    count, next_end = 0, -1
    for first in range(words):
        while next_end < first or (next_end < words and not may_end[next_end]):
            next_end += 1
        if next_end == words or starts[next_end] - starts[first] > 2 * (length + most_edits):
            continue
        rises, falls, distance = ~np.uint64(0), np.uint64(0), length
        least, last, read = most_edits + 1, -1, 0
        for word in range(first, words):
            if places[word, 0] != places[first, 0] or read >= length + most_edits:
                break
            for place in range(starts[word] + 1, starts[word + 1]):
                if letters[place] != APOSTROPHE:
                    rises, falls, change = _step(rises, falls, masks[letters[place]], length, 1)
                    distance, read = distance + change, read + 1
                    if beyond and distance < least:
                        least, last = distance, word
            if distance < least:
                least, last = distance, word
        if last >= 0:
            left = beyond
            while left > 2 and last + 1 < words and places[last + 1, 0] == places[first, 0]:
                last += 1
                left -= starts[last + 1] - starts[last] - 1
            found[count, 0], found[count, 1], found[count, 2] = places[first, 0], places[first, 1], places[last, 2]
            count += 1
    return found[:count].copy()


@njit()
def _step(
    rises: np.uint64, falls: np.uint64, equal: np.uint64, length: int, anchored: int
) -> tuple[np.uint64, np.uint64, int]:
    """Myers's recurrence for one letter: the new column's differences, and the change in its last row."""
    one, top = np.uint64(1), np.uint64(length - 1)
    diagonal = (((equal & rises) + rises) ^ rises) | equal | falls
    up, down = falls | ~(diagonal | rises), rises & diagonal
    change = int(np.int64(up >> top & one) - np.int64(down >> top & one))
    up, down = up << one | np.uint64(anchored), down << one
    return down | ~(diagonal | up), up & diagonal, change
