"""Proposes places for a spoken example: where its frames, in order, have neighbours in the cells of the codes.

The cells elect a few blocks an hour. The example is warped to each, and the best are verified.
"""

from collections.abc import Callable, Iterator, Sequence
from functools import cache
from typing import NamedTuple

import numpy as np

from earmark.matching.cells import distances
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
_SEATS, _SEATS_AN_HOUR, _PLACES = 10_000, 15, 400
_FEWEST_SEATS, _SEATS_A_PLACE, _PLACES_A_HIT = 20, 5, 5
_SLACK_FRAMES = 8


class _Section(NamedTuple):
    codes: Codes
    reach: Integers
    """How far a hit may extend before and after this section's match."""


def search_near(
    stacks: Stacks,
    takes: Sequence[Example],
    score: Callable[[list[Shelf]], list[Sighting]],
    *,
    partial: bool,
    least: float,
) -> list[Sighting]:
    """What `score` finds in the most promising places. A hit is whatever scores `least`."""
    sections = [section for take in takes for section in _sections(take, partial=partial)]
    rate = max(_SEATS / stacks.frames, _SEATS_AN_HOUR * FRAME_SECONDS / 3600)
    holders = {one.recording: n for n, (volume, *_) in enumerate(stacks.searched) for one in volume.extents}

    @cache
    def poll(number: int, places: int) -> tuple[Integers, Floats]:
        """In one volume, the best first, with enough seats to choose so many places from."""
        volume, base, own, frames = stacks.searched[number]
        seats = max(int(rate * frames), _SEATS_A_PLACE * places, _FEWEST_SEATS)
        found = [volume.read(_poll, section, volume.frames, own, seats) for section in sections]
        spans, gains = (np.concatenate(column) for column in zip(*found, strict=True))
        order = np.argsort(-gains, kind="stable")
        return base + spans[order], gains[order]

    polls = [poll(number, 0) for number in range(len(stacks.searched))]
    owners = np.arange(len(polls)).repeat([len(gains) for _, gains in polls])
    best_first = owners[np.argsort(-np.concatenate([gains for _, gains in polls]), kind="stable")]
    hits = places = np.zeros(len(polls), np.int64)
    while True:
        # Each volume has as many places as it has among the best of all, or more if it has had many hits.
        among_best = np.bincount(
            best_first[: max(_PLACES, _PLACES_A_HIT * int(hits.sum())) * len(sections)], None, len(polls)
        )
        places = np.maximum.reduce([places, among_best // len(sections) + 1, 3 * _PLACES_A_HIT * hits])
        spans = []
        for number, count in enumerate(places.tolist()):
            is_short = len(polls[number][1]) < _SEATS_A_PLACE * count * len(sections)
            spans.append(poll(number, count * is_short)[0][: count * len(sections)])
        shelf = stacks.excerpts(np.vstack(spans), with_codes=True)
        sightings = score([shelf] if shelf else [])
        hits = np.bincount([holders[one.extent.recording] for one in sightings if one.score >= least], None, len(polls))
        if (_PLACES_A_HIT * (hits - 2) <= places).all():
            return sightings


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
    bits = distances(section.codes, postings.centres, contents.pages)
    near = (
        np.sort(np.pad(bits, [(0, 0), (0, 1)], constant_values=256), axis=1)[:, min(_NEAR_CELLS, bits.shape[1]), None]
        - bits
    )
    voters, cells = np.nonzero(near > 0)
    weights = near[voters, cells] / near.max(axis=1, initial=1)[voters] * _ALL_VOTES / rows
    ballots = Ballots(cells.copy(), (voters + CODE_BLOCK_FRAMES // 2) // CODE_BLOCK_FRAMES, weights)
    blocks = elect(postings.cells, contents.pages, ballots, (frames, CODE_BLOCK_FRAMES), spans, seats)[:, 0]

    firsts, width = np.maximum(0, (blocks - 1) * CODE_BLOCK_FRAMES), rows * 3 // 2 + 3 * CODE_BLOCK_FRAMES
    codes = windows(contents.streams.codes, contents.stream_pages, firsts * CODE_BYTES, width * CODE_BYTES)
    boxes = np.arange(len(firsts))[:, None] * np.array([0, 0, width, width]) + [0, rows, 0, width]
    matches = warp(section.codes, codes.view(np.uint64).reshape(-1, 4), boxes, Rules(ANY_GAIN, best_only=True))
    return matches[:, 2:4] + (firsts - boxes[:, 2])[:, None] + section.reach, matches[:, 4] / rows
