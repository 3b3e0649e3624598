"""Proposes places for a spoken example: where its frames, in order, have neighbours in the cells of the codes.

The cells elect a few blocks an hour. The example is warped to each, and the best are verified.
"""

from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import chain
from typing import NamedTuple

import numpy as np

from earmark.cores import on_all_cores
from earmark.matching.cells import near_cells
from earmark.matching.frames import MAX_PAUSE_FRAMES, Floats, Integers
from earmark.matching.votes import Ballots, elect, windows
from earmark.matching.warp import Codes, Rules, warp
from earmark.records import FRAME_SECONDS
from earmark.search.echoes import Sighting
from earmark.search.examples import ANY_GAIN, SECTION_FRAMES, Example
from earmark.search.postings import CODE_BLOCK_FRAMES
from earmark.search.shelf import Shelf
from earmark.search.stacks import Stacks
from earmark.search.volume import Contents
from earmark.streams import CODE_BYTES

_NEAR_CELLS = 80
_ALL_VOTES = 400
# A long example drifts out of step with its matches, so a few sections of it vote apart.
_SECTION_ROWS, _MOST_SECTIONS = 20, 3
# So many blocks are elected in all, or for each hour if that is more; and so many of them are verified.
_SEATS, _SEATS_AN_HOUR, _PLACES = 10_000, 10, 400
_FEWEST_SEATS, _SEATS_A_PLACE, _PLACES_A_HIT = 20, 5, 5
_SLACK_FRAMES = 8
_WHOLE_FRAMES = 45_000


class _Section(NamedTuple):
    codes: Codes
    reach: Integers
    """How far a hit may extend before and after this section's match."""


@dataclass(frozen=True)
class Neighbours:
    stacks: Stacks
    takes: Sequence[Example]
    partial: bool
    threads: int = 1

    def search(self, score: Callable[[list[Shelf]], list[Sighting]], least: float) -> list[Sighting]:
        """What `score` finds in the most promising places. A hit is whatever scores `least`."""
        stacks, sections, count = self.stacks, len(self._sections), len(self.stacks.searched)
        groups = np.array_split(np.arange(count), self.threads)
        polls = list(chain(*on_all_cores(lambda group: list(map(self._poll, group.tolist())), groups, self.threads)))
        owners = np.arange(count).repeat([len(gains) for _, gains in polls])
        best_first = owners[np.argsort(-np.concatenate([gains for _, gains in polls]), kind="stable")]
        holders = {one.recording: n for n, (volume, *_) in enumerate(stacks.searched) for one in volume.extents}
        hits = places = np.zeros(count, np.int64)
        whole = None
        while True:
            # Each volume has as many places as it has among the best of all, or more if it has had many hits.
            best = best_first[: max(_PLACES, _PLACES_A_HIT * int(hits.sum())) * sections]
            places = np.maximum.reduce(
                [places, np.bincount(best, None, count) // sections + 1, 3 * _PLACES_A_HIT * hits]
            )
            for number, wanted in enumerate(places.tolist()):
                if len(polls[number][1]) < _SEATS_A_PLACE * wanted * sections:
                    polls[number] = self._poll(number, _SEATS_A_PLACE * wanted)
            spans = [spans[: wanted * sections] for (spans, _), wanted in zip(polls, places.tolist(), strict=True)]
            shelf = stacks.excerpts(np.vstack(spans if whole is None else [*spans, whole]), with_codes=True)
            sightings = score([shelf] if shelf else [])
            hits = np.bincount([holders[one.extent.recording] for one in sightings if one.score >= least], None, count)
            if whole is not None and (_PLACES_A_HIT * (hits - 2) <= places).all():
                return sightings
            whole = self._richest_runs(sightings)

    @cached_property
    def _sections(self) -> list[_Section]:
        return [section for take in self.takes for section in _sections(take, partial=self.partial)]

    def _poll(self, number: int, seats: int = _FEWEST_SEATS) -> tuple[Integers, Floats]:
        """One volume's places and their gains, the best first."""
        volume, base, own, frames = self.stacks.searched[number]
        seats = max(seats, int(frames * max(_SEATS / self.stacks.frames, _SEATS_AN_HOUR * FRAME_SECONDS / 3600)))
        found = [volume.read(_poll, section, volume.frames, own, seats) for section in self._sections]
        spans, gains = (np.concatenate(column) for column in zip(*found, strict=True))
        order = np.argsort(-gains, kind="stable")
        return base + spans[order], gains[order]

    def _richest_runs(self, sightings: list[Sighting]) -> Integers:
        """What is said once in a recording is often said again, so those richest for their length are scanned."""
        totals: dict[str, float] = defaultdict(float)
        for seen in sightings:
            totals[seen.extent.recording] += seen.score
        runs = self.stacks.runs
        lengths = runs[:, 1] - runs[:, 0]
        scores = np.array([totals.get(self.stacks.extents[number].recording, 0) for number in runs[:, 2].tolist()])
        order = np.argsort(-scores / lengths, kind="stable")[: np.count_nonzero(scores)]
        return runs[order[lengths[order].cumsum() <= _WHOLE_FRAMES], :2]


def _sections(take: Example, *, partial: bool) -> Iterator[_Section]:
    codes = take.speech.codes
    length = min(len(codes), SECTION_FRAMES + 3 if partial else _SECTION_ROWS)
    count = 1 + round((len(codes) - length) / length * (1 + partial))
    last = len(codes) - length
    for first in (
        np.linspace(0, last, count if partial else min(count, _MOST_SECTIONS)).astype(int) if count > 1 else [last // 2]
    ):
        rest = np.array([length, length] if partial else [first, last - first])
        yield _Section(
            codes[first : first + length],
            (2 * rest + rest.clip(max=1) * MAX_PAUSE_FRAMES // 2 + _SLACK_FRAMES) * [-1, 1],
        )


def _poll(contents: Contents, section: _Section, frames: int, spans: Integers, seats: int) -> tuple[Integers, Floats]:
    """The spans of a volume's elected places, and each one's gain a frame."""
    postings, rows = contents.postings, len(section.codes)
    voters, cells, weights = near_cells(section.codes, postings.centres, contents.pages, _NEAR_CELLS)
    ballots = Ballots(cells, (voters + CODE_BLOCK_FRAMES // 2) // CODE_BLOCK_FRAMES, weights * _ALL_VOTES / rows)
    blocks = elect(postings.cells, contents.pages, ballots, (frames, CODE_BLOCK_FRAMES), spans, seats)[:, 0]

    firsts, width = np.maximum(0, (blocks - 1) * CODE_BLOCK_FRAMES), rows * 3 // 2 + 3 * CODE_BLOCK_FRAMES
    codes = windows(contents.streams.codes, contents.stream_pages, firsts * CODE_BYTES, width * CODE_BYTES)
    boxes = np.arange(len(firsts))[:, None] * np.array([0, 0, width, width]) + [0, rows, 0, width]
    matches = warp(section.codes, codes.view(np.uint64).reshape(-1, 4), boxes, Rules(ANY_GAIN, best_only=True))
    return matches[:, 2:4] + (firsts - boxes[:, 2])[:, None] + section.reach, matches[:, 4] / rows
