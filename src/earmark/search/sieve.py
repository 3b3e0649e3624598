"""Proposes places where a term may be although the lattice does not spell it: misspelled names, and sounds.

Grams of letters and phones elect a few blocks an hour. Each is then aligned with the best path, and a small network,
fitted by `training/fit_sieve.py`, predicts the score that verifying it would give.
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from earmark.matching.frames import Floats, Integers
from earmark.matching.phone_path import nearest_in_rows
from earmark.matching.votes import Ballots, elect_with_texts
from earmark.phones import BLANK, Phones, as_words, distances
from earmark.query.graph import edit_costs
from earmark.query.lexicon import is_ordinary, zipf
from earmark.search.grams import BLOCK_FRAMES, LETTER_GRAMS, PHONE_GRAMS
from earmark.search.postings import DOUBT_SHIFT, LETTER_MASK, PHONE_MASK, RARITY_SHIFT, UNSURE_SHIFT
from earmark.search.volume import Contents, Volume
from earmark.spelling import letter_codes

# Of a longer term only the beginning is compared.
_MOST_SYMBOLS = 32
_SYMBOLS_A_BLOCK = 10
_SPARE_SYMBOLS = 22
_ALL_VOTES = 500
_RARITY = 3 << RARITY_SHIFT
# A gram counts for less in a common word that the model is sure of.
_SURE_LETTERS, _SURE_PHONES = 0.5, 0.75


@dataclass(frozen=True)
class Probe:
    """A pronunciation and, unless the search is by sound alone, a spelling."""

    sound: Phones
    form: str = ""

    @cached_property
    def letters(self) -> NDArray[np.uint8]:
        return letter_codes(f" {self.form} " * bool(self.form))[:_MOST_SYMBOLS]

    @cached_property
    def phones(self) -> Phones:
        return as_words(self.sound)[:_MOST_SYMBOLS]

    @cached_property
    def ballots(self) -> Ballots:
        (letter_keys, at_letters), (phone_keys, at_phones) = (
            LETTER_GRAMS.keys(self.letters),
            PHONE_GRAMS.keys(self.phones),
        )
        keys, places = np.concatenate([letter_keys, phone_keys]), np.concatenate([at_letters, at_phones])
        sure = np.repeat([_SURE_LETTERS, _SURE_PHONES if self.form else 1], [len(letter_keys), len(phone_keys)])
        shifts = np.rint(places / _SYMBOLS_A_BLOCK).astype(np.int64)
        weights = np.append(sure, np.ones(len(keys))) * _ALL_VOTES / max(1, len(keys))
        return Ballots(np.append(keys, keys + 1), np.append(shifts, shifts), weights)

    @cached_property
    def widths(self) -> tuple[int, int]:
        """How many letters and phones of the best path to compare with, from each elected block."""
        return (len(self.letters) + _SPARE_SYMBOLS) * bool(self.form), len(self.phones) + _SPARE_SYMBOLS

    def spans(self, frames: Integers) -> Integers:
        """Where the term may lie, if the block that begins at each of these frames is elected."""
        longest = 2 * max(len(self.form), len(self.sound))
        return np.add.outer(frames, [-BLOCK_FRAMES - 2, 2 * BLOCK_FRAMES + longest + 4])


Poll = tuple[Volume, int, Integers, int]
"""A volume, its base, the spans of its frames to search, and how many blocks to elect there."""


def sift(probe: Probe, polls: list[Poll]) -> tuple[Integers, dict[str, Floats]]:
    """The first frame of each block that is elected, and the evidence for it."""
    results = [volume.read(_poll, probe, volume.frames, spans, seats) for volume, _, spans, seats in polls]
    elected, letters, phones = (np.concatenate(column) for column in zip(*results, strict=True))
    bases = np.repeat([base for _, base, _, _ in polls], [len(result[0]) for result in results])

    costs, rows = distances()[probe.phones], np.arange(len(elected))
    phone_cost, first_phone, last_phone = nearest_in_rows(
        phones & PHONE_MASK, costs, costs[:, BLANK], distances()[BLANK]
    )
    evidence = {
        "votes": elected[:, 1] / _ALL_VOTES,
        "phone cost": phone_cost,
        "phone cost a phone": phone_cost / len(probe.phones),
        "phones heard": (last_phone - first_phone + 1) / len(probe.phones),
        "doubt": phones[rows, (first_phone + last_phone) // 2] >> DOUBT_SHIFT,
        "log phone count": np.full(len(rows), np.log(len(probe.phones))),
    }
    if probe.form:
        letter_cost, first, last = nearest_in_rows(letters & LETTER_MASK, *edit_costs(probe.letters))
        opening, closing = letters[rows, np.minimum(first + 1, last)], letters[rows, np.maximum(first, last - 1)]
        words = probe.form.split()
        evidence |= {
            "letter cost": letter_cost,
            "letter cost a letter": letter_cost / len(probe.letters),
            "letters heard": (last - first + 1) / len(probe.letters),
            "same first letter": opening & LETTER_MASK == probe.letters[1],
            "drift": np.minimum(np.abs(first + last - first_phone - last_phone), _SPARE_SYMBOLS),
            "rival rarity": np.maximum(opening & _RARITY, closing & _RARITY) >> RARITY_SHIFT,
            "rival unsure": (opening | closing) >> UNSURE_SHIFT,
            "term zipf": np.full(len(rows), zipf(words).min()),
            "term is ordinary": np.full(len(rows), is_ordinary(words).all()),
            "phrase": np.full(len(rows), len(words) > 1),
        }
    return bases + elected[:, 0] * BLOCK_FRAMES, evidence


def _poll(
    contents: Contents, probe: Probe, frames: int, spans: Integers, seats: int
) -> tuple[Integers, NDArray[np.uint8], NDArray[np.uint8]]:
    postings, widths = contents.postings, probe.widths
    lists = postings.grams, postings.letters, postings.phones, contents.pages
    return elect_with_texts(lists, probe.ballots, (frames, BLOCK_FRAMES), spans, seats, widths)
