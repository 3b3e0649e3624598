"""Short runs of letters or phones, with those that are often confused taken as one, as keys for postings."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from earmark.matching.frames import Integers
from earmark.phones import PHONES
from earmark.spelling import ALPHABET

BLOCK_FRAMES = 8
_SYMBOL_BITS = 6


@dataclass(frozen=True)
class Grams:
    """A key is even. The next one is for the same gram where the best path is in doubt."""

    inventory: str
    alike: tuple[str, ...]
    length: int
    tag: int

    @cached_property
    def _classes(self) -> Integers:
        classes = np.arange(len(self.inventory))
        for group in self.alike:
            classes[[self.inventory.index(symbol) for symbol in group]] = self.inventory.index(group[0])
        return classes

    def keys(self, symbols: NDArray[np.uint8]) -> tuple[Integers, Integers]:
        """Each gram's key, and the place of its second symbol. Like symbols in a row count once."""
        classes = self._classes[symbols]
        places = np.flatnonzero(np.concatenate([classes[:1] >= 0, classes[1:] != classes[:-1]]))
        count = max(0, len(places) - self.length + 1)
        keys = np.full(count, self.tag)
        for step in range(self.length):
            keys = keys << _SYMBOL_BITS | classes[places[step : step + count]]
        return keys << 1, places[1 : count + 1]


LETTER_GRAMS = Grams(ALPHABET, ("aeiouy", "ckq", "sz", "dt", "bp", "fv", "mn", "gj"), length=4, tag=1)
PHONE_GRAMS = Grams(
    PHONES,
    ("iɪeyɨ", "ɛæaəʌɑ", "ɔoʊuøœɯ", "ɜɚɹrʁ", "tdɾʈɖ", "pb", "kɡqcɟ", "sz", "fvθð", "mnŋ", "ʃʒɕ"),
    length=3,
    tag=0,
)
