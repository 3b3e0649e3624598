"""Background speech: which words and pairs of words it has, how often, and how hard it is to hear."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache, cached_property
from itertools import pairwise

import numpy as np
from numpy.typing import NDArray

from earmark.matching.chain import draw_chain
from earmark.matching.frames import Floats
from earmark.phones import BLANK, BOUNDARY, Phones
from earmark.query.lexicon import is_ordinary, zipf
from earmark.query.pronunciation import pronounce_text
from earmark.records import WEIGHTS
from earmark.spelling import NOTHING, SPACE, bare, letter_codes

# Speech is clear, middling or hard, by the posterior of the model's second guesses for each piece that it hears.
LEVEL_DOUBTS = (0.025, 0.08)
_ROW_SYMBOLS = 16
CHAIN_PHONES = 250_000
# An archive's own counts are blended with as many hours of general speech.
_PRIOR_HOURS = 2
_MOST_NEW = 10_000


@dataclass(frozen=True)
class Background:
    phrases: list[str]
    """Words, and pairs of them."""
    sounds: list[bytes]
    """The phones of each, with no boundaries."""
    rates: Floats
    """Each one's occurrences an hour."""
    levels: Floats
    """The share of the time at each level."""

    @cached_property
    def letter_rows(self) -> NDArray[np.uint8]:
        codes = letter_codes(" ".join(map(bare, self.phrases))).tobytes()
        return _rows(codes.split(bytes([SPACE])), NOTHING)

    @cached_property
    def phone_rows(self) -> Phones:
        return _rows(self.sounds, BLANK)

    @cached_property
    def numbers(self) -> dict[str, int]:
        return {phrase: number for number, phrase in enumerate(self.phrases)}

    @cached_property
    def words_an_hour(self) -> float:
        return sum(rate for phrase, rate in zip(self.phrases, self.rates.tolist(), strict=True) if " " not in phrase)

    def rate(self, phrase: str) -> float:
        return float(self.rates[self.numbers[phrase]]) if phrase in self.numbers else 0.0

    @cached_property
    def chain(self) -> tuple[Phones, float]:
        """Phones drawn from a second-order Markov model of the words, and the hours that they would take."""
        words = np.array([" " not in phrase for phrase in self.phrases])
        rows, rates = self.phone_rows[words].astype(np.int64), self.rates[words]
        inside = (rows[:, 1:-1] != BOUNDARY) & (rows[:, 1:-1] != BLANK)
        keys = (rows[:, :-2] * BLANK + rows[:, 1:-1]) * BLANK + rows[:, 2:]
        counts = np.bincount(keys[inside], (rates[:, None] * inside)[inside], BLANK**3).reshape(BLANK, BLANK, BLANK)
        counts[:, BOUNDARY] = counts[BOUNDARY].sum(axis=1)  # any word may follow any other
        return draw_chain(counts, CHAIN_PHONES), CHAIN_PHONES / float(rates @ (inside.sum(axis=1) + 1))

    def familiarity(self, rows: Sequence[int]) -> tuple[Floats, Floats]:
        """How common in English each of these phrases' rarer word is, and whether it has only ordinary words."""
        ends = [self.phrases[row].split()[end] for row in rows for end in (0, -1)]
        return zipf(ends).reshape(-1, 2).min(axis=1), is_ordinary(ends).reshape(-1, 2).all(axis=1).astype(np.float64)


def _rows(strings: list[bytes], padding: int) -> NDArray[np.uint8]:
    """Each between two symbols 0, the edge of a word. One that is too long is like nothing short enough to matter."""
    rows = (b"\0%b\0" % string * (len(string) + 2 <= _ROW_SYMBOLS) for string in strings)
    joined = bytearray().join(row.ljust(_ROW_SYMBOLS, bytes([padding])) for row in rows)
    return np.frombuffer(joined, np.uint8).reshape(-1, _ROW_SYMBOLS)


def sound_of(text: str) -> bytes:
    return pronounce_text(text).tobytes().replace(bytes([BOUNDARY]), b"")


def level_shares(doubts: Floats, seconds: Floats) -> Floats:
    totals = np.bincount(np.searchsorted(LEVEL_DOUBTS, doubts), seconds, len(LEVEL_DOUBTS) + 1)
    return np.asarray(totals / totals.sum())


@cache
def general() -> Background:
    """`training/fit_advice.py` writes it."""
    with np.load(WEIGHTS / "background.npz") as file:
        phrases, sounds = (file[name].tobytes().split(b"\xff") for name in ("phrases", "sounds"))
        return Background(
            list(map(bytes.decode, phrases)), sounds, np.exp(file["log_rates"], dtype=np.float64), file["levels"]
        )


def learned(words: list[str], hours: float, levels: Floats) -> Background:
    """From the best path through so many hours."""
    prior, counts = general(), Counter(words)
    counts.update({pair: count for pair, count in Counter(map(" ".join, pairwise(words))).items() if count > 1})
    new = [phrase for phrase, _ in counts.most_common() if phrase not in prior.numbers][:_MOST_NEW]

    @cache
    def sound(word: str) -> bytes:
        return prior.sounds[prior.numbers[word]] if word in prior.numbers else sound_of(word)

    phrases = prior.phrases + new
    totals = np.append(prior.rates * _PRIOR_HOURS, np.zeros(len(new))) + [counts[phrase] for phrase in phrases]
    sounds = prior.sounds + [b"".join(map(sound, phrase.split())) for phrase in new]
    return Background(phrases, sounds, totals / (hours + _PRIOR_HOURS), levels)
