"""Derives from a segment the lists that propose candidates, so that a search need read little else of it."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from earmark.matching.best_path import uncertainty
from earmark.matching.cells import centres_of, nearest
from earmark.matching.cutting import marks_of
from earmark.matching.frames import Integers
from earmark.matching.votes import BlockLists, Text, block_lists
from earmark.matching.word_lists import WordLists, word_lists
from earmark.phones import SLOTS_PER_FRAME
from earmark.query.lexicon import zipf
from earmark.search.grams import BLOCK_FRAMES, LETTER_GRAMS, PHONE_GRAMS
from earmark.search.shelf import Shelf
from earmark.store.array_file import Arrays

CODE_BLOCK_FRAMES = 4
LETTER_MASK, RARITY_SHIFT, UNSURE_SHIFT = 31, 5, 7
PHONE_MASK, DOUBT_SHIFT = 63, 6
_DOUBT_RIVALS, _DOUBT_FRAMES = (0.15, 0.6, 1.4), 4
_RARITY_ZIPFS = (2.5, 4, 5)
_RARE = 2
_UNSURE_RIVALS = 0.1


class Postings(NamedTuple):
    words: WordLists
    grams: BlockLists
    letters: Text
    """The best path. Above each letter is how rare its word is, from 0 to 3, and whether the model was unsure of it."""
    phones: Text
    """The likeliest ones. Above each is how much doubt the pieces have around it, from 0 to 3."""
    cells: BlockLists
    centres: NDArray[np.uint64]
    marks: NDArray[np.uint32]

    @classmethod
    def from_arrays(cls, arrays: Arrays) -> Postings:
        def named[Lists: (WordLists, BlockLists, Text)](name: str, kind: type[Lists]) -> Lists:
            return kind(*(arrays[f"{name}.{field}"] for field in kind._fields))

        lists = named("words", WordLists), named("grams", BlockLists), named("letters", Text), named("phones", Text)
        return cls(*lists, named("cells", BlockLists), arrays["centres"].reshape(-1, 4), arrays["marks"])

    def arrays(self) -> Arrays:
        arrays: Arrays = {"centres": self.centres.ravel(), "marks": self.marks}
        for name in ("words", "grams", "letters", "phones", "cells"):
            arrays |= {f"{name}.{field}": array for field, array in getattr(self, name)._asdict().items()}
        return arrays


def build_postings(shelf: Shelf) -> Postings:
    """The shelf has all the extents of its segment."""
    path, streams, speech = shelf.path, shelf.segment.streams, shelf.speech
    rarity = len(_RARITY_ZIPFS) - np.searchsorted(_RARITY_ZIPFS, zipf(shelf.text.split()), "right")
    unsure = uncertainty(shelf.frames, shelf.runs, path.places, 1)[:, 1] > _UNSURE_RIVALS
    in_doubt = unsure | (rarity >= _RARE)

    lengths = np.diff(path.starts)
    word_of = np.arange(len(lengths)).repeat(lengths)
    _, firsts, lasts = path.places[word_of].T
    letter_frames = firsts + (lasts - firsts) * (np.arange(len(word_of)) - path.starts[word_of]) // lengths[word_of]
    letters = path.letters | (rarity << RARITY_SHIFT | unsure << UNSURE_SHIFT).astype(np.uint8)[word_of]

    # A phone is in doubt with its word, or where the best path has none.
    phone_frames = shelf.phones.slots // SLOTS_PER_FRAME
    words = path.places[:, 1].searchsorted(phone_frames, "right")
    wordless = phone_frames > np.append(-BLOCK_FRAMES, path.places[:, 2])[words] + BLOCK_FRAMES // 2
    phones_in_doubt = np.append(True, in_doubt)[words] | wordless
    around = np.column_stack([shelf.phones.runs, phone_frames, phone_frames])
    doubt = np.searchsorted(_DOUBT_RIVALS, uncertainty(shelf.frames, shelf.runs, around, _DOUBT_FRAMES)[:, 1])

    letter_keys, at_letters = LETTER_GRAMS.keys(path.letters)
    phone_keys, at_phones = PHONE_GRAMS.keys(shelf.phones.phones)
    grams = block_lists(
        np.concatenate([letter_keys + in_doubt[word_of[at_letters]], phone_keys + phones_in_doubt[at_phones]]),
        np.concatenate([letter_frames[at_letters], phone_frames[at_phones]]) // BLOCK_FRAMES,
    )
    centres = centres_of(speech.codes)
    return Postings(
        word_lists(shelf.frames, shelf.runs, path.places[:, 1]),
        grams,
        _text(letters, letter_frames, len(streams)),
        _text(shelf.phones.phones | (doubt << DOUBT_SHIFT).astype(np.uint8), phone_frames, len(streams)),
        block_lists(nearest(speech.codes, centres), speech.frames // CODE_BLOCK_FRAMES),
        centres,
        marks_of(streams),
    )


def _text(symbols: NDArray[np.uint8], frames: Integers, length: int) -> Text:
    """Each block begins half a block early, since a term may start before the block that it is elected to."""
    edges = np.arange(0, length + BLOCK_FRAMES, BLOCK_FRAMES) - BLOCK_FRAMES // 2
    return Text(symbols, frames.searchsorted(edges).astype(np.uint32))
