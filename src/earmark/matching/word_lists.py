"""Postings of the words in a lattice, and where some of them follow one another."""

from typing import NamedTuple

import numpy as np
from numba import njit
from numpy.typing import NDArray

from earmark.matching.frames import MAX_PAUSE_FRAMES, Frames, Integers, signed, uncounted
from earmark.matching.lattice_words import KEY_LETTERS, LETTER_BITS, lattice_words
from earmark.matching.pages import Pages, checked
from earmark.spelling import ALPHABET, APOSTROPHE

_LEAST_POSTERIOR = 0.002
COSTS_PER_NAT, _COST_BITS = 2, 4
_COST_MASK = (1 << _COST_BITS) - 1
_WORD_FRAMES = MAX_PAUSE_FRAMES + 20


class WordLists(NamedTuple):
    keys: Integers
    starts: NDArray[np.uint32]
    """Key `k` has the entries from `starts[k]` up to `starts[k + 1]`."""
    entries: NDArray[np.uint32]
    """A word's first frame, above its cost."""
    ordinals: NDArray[np.uint8]
    """For each entry, how many words the best path has had by then, modulo 256."""


def word_lists(frames: Frames, runs: Integers, best_starts: Integers) -> WordLists:
    keys, starts, posteriors = lattice_words(frames, runs, _LEAST_POSTERIOR)
    costs = np.rint(-COSTS_PER_NAT * np.log(posteriors.clip(max=1))).astype(np.int64)
    distinct, firsts = np.unique(keys, return_index=True)
    return WordLists(
        distinct,
        np.append(firsts, len(keys)).astype(np.uint32),
        (starts << _COST_BITS | costs).astype(np.uint32),
        best_starts.searchsorted(starts + 1, "right").astype(np.uint8),
    )


def key_range(word: str, *, is_prefix: bool) -> tuple[int, int]:
    """From the first key to the end. A word's range has its possessive too."""
    key = 0
    for letter in word[:KEY_LETTERS]:
        key = key << LETTER_BITS | ALPHABET.index(letter)
    rest = LETTER_BITS * max(0, KEY_LETTERS - len(word))
    return key << rest, (key << rest) + (1 << rest if is_prefix or not rest else APOSTROPHE + 1 << rest - LETTER_BITS)


@njit(cache=True, nogil=True)
def find_words(lists: WordLists, pages: Pages, ranges: Integers, phrase_ends: Integers) -> Integers:
    """Rows of (frame of the first word, frame of the last, cost), for each place that has one of the phrases.

    `ranges` has a row of keys for each word, and each phrase runs up to the next of `phrase_ends`. The rarest word
    leads, and each other must be within one word of its place.
    """
    spans = np.empty_like(ranges)
    leads, room, first = np.empty_like(phrase_ends), 0, 0
    for phrase, end in enumerate(phrase_ends):
        fewest = len(lists.entries) + 1
        for word in range(first, end):
            low, high = key_place(pages, lists.keys, ranges[word, 0]), key_place(pages, lists.keys, ranges[word, 1])
            starts = checked(pages, lists.starts[low : high + 1])
            spans[word, 0], spans[word, 1] = low, high
            if starts[-1] - starts[0] < fewest:
                fewest, leads[phrase] = signed(starts[-1] - starts[0]), word
        for word in range(first, end if fewest else first):
            checked(pages, lists.entries[lists.starts[spans[word, 0]] : lists.starts[spans[word, 1]]])
            checked(pages, lists.ordinals[lists.starts[spans[word, 0]] : lists.starts[spans[word, 1]]])
        room, first = room + fewest, end

    found, count, first = np.empty((room, 3), np.int64), 0, 0
    for phrase, end in enumerate(phrase_ends):
        lead = leads[phrase]
        for entry in range(lists.starts[spans[lead, 0]], lists.starts[spans[lead, 1]]):
            earliest = latest = signed(lists.entries[entry]) >> _COST_BITS
            cost = signed(lists.entries[entry]) & _COST_MASK
            for word in range(first, end):
                if word != lead and cost >= 0:
                    other = _beside(lists, spans[word, 0], spans[word, 1], entry, word - lead)
                    cost = cost + (other & _COST_MASK) if other >= 0 else -1
                    earliest, latest = min(earliest, other >> _COST_BITS), max(latest, other >> _COST_BITS)
            found[count, 0], found[count, 1], found[count, 2] = earliest, latest, cost
            count += cost >= 0
        first = end
    return found[:count]


@uncounted
def _beside(lists: WordLists, first_key: int, end_key: int, lead: int, words_later: int) -> int:
    """The cheapest entry of those keys that is so many words after entry number `lead`, or -1."""
    frame, best = signed(lists.entries[lead]) >> _COST_BITS, -1
    reach = frame + words_later * _WORD_FRAMES
    earliest, latest = (frame + 1, reach) if words_later > 0 else (reach, frame - 1)
    for key in range(first_key, end_key):
        low, high = signed(lists.starts[key]), signed(lists.starts[key + 1])
        end = high
        while low < high:
            middle = (low + high) >> 1
            low, high = (middle + 1, high) if signed(lists.entries[middle]) >> _COST_BITS < earliest else (low, middle)
        while low < end and signed(lists.entries[low]) >> _COST_BITS <= latest:
            in_place = (signed(lists.ordinals[low]) - signed(lists.ordinals[lead]) - words_later + 1) & 255 <= 2
            if in_place and (best < 0 or lists.entries[low] & _COST_MASK < best & _COST_MASK):
                best = signed(lists.entries[low])
            low += 1
    return best


@uncounted
def key_place(pages: Pages, keys: Integers, key: int) -> int:
    """How many of the sorted `keys` are less."""
    low, high = 0, len(keys)
    while low < high:
        middle = (low + high) >> 1
        low, high = (middle + 1, high) if checked(pages, keys[middle : middle + 1])[0] < key else (low, middle)
    return low
