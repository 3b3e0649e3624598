"""The spans of a scene that a word might fill, and what it costs to hear a given word in each: in pieces and phones."""

from collections.abc import Sequence
from functools import cached_property
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from rapidfuzz.distance import Indel
from rapidfuzz.process import cdist

from earmark.lattice import POSTERIORS, Lattice
from earmark.live.scene import Scene
from earmark.matching.forward import span_sums
from earmark.matching.frames import Floats, Integers
from earmark.matching.phone_forward import phone_sums
from earmark.phones import BOUNDARY, SLOTS_PER_FRAME, Phones, as_words
from earmark.query.graph import Query
from earmark.search.sounds import confusions
from earmark.spelling import SPACE

# A word may start where pieces that start one have this posterior, or where the phones alone have a boundary.
_LEAST_OPENING = 0.05
_MOST_SEGMENTS = 6
_TAIL_FRAMES = 8
# How far from a word's first piece its boundary may lie among the phones.
_EARLY_SLOTS, _LATE_SLOTS = 6, 5
# Where the pieces are lost altogether, a word costs this much and more for each letter, and the phones decide.
_LOST_COST, _LOST_LETTER_COST = 5, 2
_LEAST_MASS = 1e-9
_MOST_PHONES_A_PHONE, _SPARE_PHONES = 1.4, 4


class Costs(NamedTuple):
    """Negative log sums, for each span."""

    pieces: Floats
    phones: Floats


class Spans:
    """Span `n` runs from edge `firsts[n]` to edge `ends[n]`. Edges are frames of the scene's shelf."""

    def __init__(self, scene: Scene, first_frame: int) -> None:
        self._shelf = shelf = scene.shelf
        frames, length = shelf.frames, scene.now - scene.origin
        opens = (frames.letters[:, 0] == SPACE)[frames.pieces] * frames.posteriors[frames.costs]
        by_pieces = np.flatnonzero(np.add.reduceat(opens, frames.offsets[:-1]) >= _LEAST_OPENING)
        by_phones = shelf.phones.slots[shelf.phones.phones == BOUNDARY] // SLOTS_PER_FRAME
        by_phones = by_phones[(np.abs(by_phones[:, None] - by_pieces) > 1).all(axis=1)]
        edges = np.unique(np.concatenate([by_pieces, by_phones, shelf.path.places[:, 1], [length]]))
        self.edges: Integers = edges[edges >= first_frame - scene.origin]
        apart = np.arange(len(self.edges)) - np.arange(len(self.edges))[:, None]
        self.firsts, self.ends = np.nonzero((apart > 0) & (apart <= _MOST_SEGMENTS))
        # A pause after a word is no part of it.
        starts, stops = self.edges[self.firsts], self.edges[self.ends]
        spoken = np.where(frames.lengths[shelf.segment.streams.pieces.best] > 0, np.arange(length), 0)
        latest = np.maximum(np.maximum.accumulate(spoken)[stops - 1], self.edges[self.ends - 1])
        self.frames = np.column_stack([starts, np.minimum(stops, latest + _TAIL_FRAMES)])

    def costs(self, query: Query, most_for_phones: Floats) -> Costs:
        """Infinite for a span that holds far more than the word, or whose phones cost more than is allowed it."""
        pieces, phones = np.full((2, len(self.frames)), np.inf)
        spans = np.flatnonzero(
            np.diff(self._phone_ranges) <= _MOST_PHONES_A_PHONE * max(map(len, query.sounds)) + _SPARE_PHONES
        )
        phones[spans] = np.min([-self.phone_sums(as_words(one), confusions(), spans) for one in query.sounds], axis=0)
        spans = np.flatnonzero(phones <= most_for_phones)
        lost = _LOST_COST + _LOST_LETTER_COST * len(query.forms[0])
        masses = span_sums(self._shelf.frames, query.loose, self.frames[spans])
        pieces[spans] = -np.log(np.minimum(1, np.maximum(masses, max(_LEAST_MASS, np.exp(-lost)))))
        return Costs(pieces, np.maximum(phones, 0))

    @cached_property
    def doubts(self) -> Costs:
        """What the best paths themselves cost. In noise every word costs more, and so does its rival."""
        streams = self._shelf.segment.streams

        def cost(lattice: Lattice, steps: int) -> Floats:
            sums = np.append(0, -np.log(POSTERIORS[lattice.costs[lattice.offsets[:-1]]]).cumsum())
            return np.asarray(np.diff(sums[self.frames * steps])[:, 0])

        return Costs(cost(streams.pieces, 1), cost(streams.phones, SLOTS_PER_FRAME))

    @cached_property
    def _phone_ranges(self) -> Integers:
        """For each span, (first, end) among the phones of the best path."""
        path = self._shelf.phones
        return np.asarray(path.slots[path.phones != BOUNDARY].searchsorted(self.frames * SLOTS_PER_FRAME))

    def phone_sums(self, phones: Phones, weights: Floats, spans: Integers) -> Floats:
        bounds = self._phone_bounds[spans]
        bounds[:, 1] = len(phones)
        return phone_sums(self._shelf.segment.streams.phones, weights, phones, bounds)[:, 0]

    @cached_property
    def _phone_bounds(self) -> Integers:
        starts, stops = self.frames.T * SLOTS_PER_FRAME
        total = len(self._shelf.segment.streams.phones)
        ends = (stops + _LATE_SLOTS).clip(max=total)
        closes = np.maximum(stops - _EARLY_SLOTS, starts + 1)
        return np.column_stack(
            [0 * starts, 0 * starts, (starts - _EARLY_SLOTS).clip(0), starts + _LATE_SLOTS, closes, ends]
        )

    def distances(self, spellings: Sequence[str], sounds: Sequence[bytes]) -> NDArray[np.float32]:
        """`[edge, word]`: how far each word is, from 0 to 1, from a best path in any span that starts at the edge."""
        path, (starts, stops) = self._shelf.phones, self.frames.T
        heard = [text.replace(" ", "") for text in self._shelf.spell(*self._shelf.words_between(starts, stops - 1))]
        spoken = path.phones[path.phones != BOUNDARY].tobytes()
        phones = [spoken[first:end] for first, end in self._phone_ranges.tolist()]
        by_span = np.minimum(
            *(cdist(*pair, scorer=Indel.normalized_distance) for pair in ((heard, spellings), (phones, sounds)))
        )
        return np.minimum.reduceat(by_span, np.flatnonzero(np.diff(self.firsts, prepend=-1)))
