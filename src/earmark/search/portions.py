"""Divides a typed search of a large archive into portions, in the order of the files, so that its hits can stream.

The division depends on the query and the archive alone. A search that stops early therefore has the same first hits.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import chain

import numpy as np

from earmark.cores import on_all_cores
from earmark.matching.frames import Integers
from earmark.phones import Phones
from earmark.query.graph import Query
from earmark.query.lexicon import zipf
from earmark.records import FRAME_SECONDS
from earmark.search.echoes import Sighting, drop_echoes
from earmark.search.proposals import PROMISING, Proposals, sifted, spelled, worth_verifying
from earmark.search.scoring import score_typed
from earmark.search.sieve import Probe
from earmark.search.stacks import MARGIN_FRAMES, Stacks, joined

# The number of places in the first portion, and in the largest.
_FIRST_PLACES, _MOST_PLACES = 150, 2400
_GROWTH = 4
# Postings are read for about this many places at first, judging by how common the term is in English.
_FIRST_POSTINGS = 2000
_WORDS_A_FRAME = 2.7 * FRAME_SECONDS
# How often a sound occurs is not known beforehand, so it counts as one place in so many frames.
_FRAMES_A_SOUND = 5000
# With less work than this, another thread gains nothing.
_VOLUMES_A_THREAD, _PLACES_A_THREAD = 16, 120


@dataclass(frozen=True)
class Portion:
    stacks: Stacks
    known: Proposals
    """Where the lattice spells a term."""
    all_frames: int

    def search(self, queries: list[Query], sounds: list[Phones], threads: int = 1) -> list[Sighting]:
        """The result is the same for any number of threads."""
        probes = [Probe(query.sounds[0], query.forms[0]) for query in queries if not query.term.open_slots]
        probes += map(Probe, sounds)

        def propose(stacks: Stacks) -> Proposals:
            return Proposals.join([sifted(stacks, probe, self.known, self.all_frames) for probe in probes])

        def verify(spans: Integers) -> list[Sighting]:
            shelf = self.stacks.excerpts(spans)
            return score_typed(shelf, queries, sounds) if shelf else []

        shares = self.stacks.divided(min(threads, len(self.stacks.searched) // _VOLUMES_A_THREAD + 1))
        proposals = Proposals.join([self.known, *on_all_cores(propose, shares, threads)])
        spans = joined(worth_verifying(proposals, self.stacks.frames / self.all_frames), 2 * MARGIN_FRAMES)
        groups = np.array_split(spans, min(threads, len(spans) // _PLACES_A_THREAD + 1))
        return drop_echoes(list(chain.from_iterable(on_all_cores(verify, groups, threads))))


def portions(stacks: Stacks, turns: Integers, queries: list[Query], *, by_sound: bool) -> Iterator[Portion]:
    """`turns` has for each run the number of its recording, from 0. A recording is never divided."""
    frames = np.bincount(turns, stacks.runs[:, 1] - stacks.runs[:, 0])
    rate, places = sum(map(_occurrences_a_frame, queries)), _FIRST_PLACES
    first, postings = 0, _FIRST_POSTINGS
    while first < len(frames):
        end = first + _how_many(frames[first:] * rate, postings)
        rows = np.flatnonzero((first <= turns) & (turns < end))
        read = stacks if len(rows) == len(turns) else stacks.only(rows)
        found = [spelled(read, query.term) for query in queries]
        known = Proposals.join([proposals for proposals, _ in found])
        known_turns = turns[rows[np.concatenate([turns[:0], *(runs for _, runs in found)])]]
        loads = np.bincount(known_turns, known.promises >= PROMISING, end) + frames[:end] * by_sound / _FRAMES_A_SOUND
        while first < end:
            stop = first + _how_many(loads[first:], places)
            own = np.flatnonzero((first <= turns) & (turns < stop))
            if len(own):
                its = known.take(np.flatnonzero((first <= known_turns) & (known_turns < stop)))
                yield Portion(read if len(own) == len(rows) else stacks.only(own), its, stacks.frames)
            first, places = stop, min(places * _GROWTH, _MOST_PLACES)
        postings *= _GROWTH


def _how_many(loads: np.ndarray, quota: int) -> int:
    """Of the first `loads`, to reach the quota; or all of them, if the rest is little more."""
    totals = loads.cumsum()
    return len(loads) if totals[-1] <= 2 * quota else int(totals.searchsorted(quota)) + 1


def _occurrences_a_frame(query: Query) -> float:
    words = query.forms[0].split()
    return float(_WORDS_A_FRAME * 10 ** (zipf(words).min() - 9 - (len(words) - 1)))
