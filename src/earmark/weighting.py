"""Scores documents for a request: by coordination level, inverse document frequency or BM25."""

from collections.abc import Sequence
from typing import NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from earmark.records import Hit, Weighting

Floats = NDArray[np.float64]

# BM25's k1 and b; and how often a word is said for each time that it leaves no candidate. Chosen on the requests of
# `benchmarks.retrieval --choosing`.
SATURATION, LENGTH_SHARE = 0.2, 0.75
SAID_PER_MISSED = 30


class Counts(NamedTuple):
    """What is known of each term (a row) in each document (a column)."""

    expected: Floats
    """The sum of its candidates' probabilities."""
    chance: Floats
    """That it is there at all."""
    found: Floats
    """1 where it has an accepted hit."""

    @classmethod
    def exact(cls, counts: Floats) -> Self:
        present = (counts > 0).astype(float)
        return cls(counts, present, present)


def count_hits(documents: Sequence[Sequence[tuple[int, Hit]]], terms: int) -> Counts:
    """From each document's candidates, with the number of the term that each is for."""
    expected, absent, found = (np.full((terms, len(documents)), start) for start in (0.0, 1.0, 0.0))
    for column, hits in enumerate(documents):
        for row, hit in hits:
            expected[row, column] += hit.score
            absent[row, column] *= 1 - hit.score
            found[row, column] = hit.accepted or found[row, column]
    return Counts(expected, 1 - absent, found)


def weigh(weighting: Weighting, counts: Counts, documents: int, lengths: Floats | float = 1.0) -> Floats:
    """`counts` may leave out those of the `documents` that have no candidate. `lengths` are relative to the mean."""
    if weighting is Weighting.COORDINATION:
        shares = counts.found
    elif weighting is Weighting.IDF:
        shares = counts.found * np.log(documents / counts.found.sum(axis=1, keepdims=True).clip(1))
    else:
        shares = _bm25(counts, documents, lengths)
    return np.asarray(shares.sum(axis=0))


def _bm25(counts: Counts, documents: int, lengths: Floats | float) -> Floats:
    """BM25 of the count to expect if the term is there, scaled by the belief that it is. On text it is plain BM25."""
    holding = counts.chance.sum(axis=1, keepdims=True)
    rarity = np.log1p((documents - holding + 0.5) / (holding + 0.5))
    # A weak candidate is far better evidence than none, and the more so for a rare term, so belief is a log of odds.
    odds = SAID_PER_MISSED * documents / (holding + 0.5)
    belief = np.log1p(counts.chance * odds) / np.log1p(odds)
    count = counts.expected / counts.chance.clip(1e-12)
    damping = SATURATION * (1 - LENGTH_SHARE + LENGTH_SHARE * lengths)
    return np.asarray(rarity * belief * count * (SATURATION + 1) / (count + damping))
