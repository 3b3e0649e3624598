"""Finds the stretches of speech that are spoken more than once, and gathers them into groups."""

from collections import defaultdict
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from earmark.matching.frames import Floats, Integers
from earmark.matching.seeds import propose
from earmark.matching.warp import Rules, warp
from earmark.records import FRAME_SECONDS
from earmark.search.calibration import SECTION_THRESHOLD, load_network
from earmark.search.echoes import Sighting, drop_echoes
from earmark.search.examples import LEAST_SECTION_GAIN, SECTION_FRAMES, weigh_matches
from earmark.search.shelf import Shelf
from earmark.search.sightings import plain_spans, sight
from earmark.search.speech import Speech

_MARGIN_ROWS = 8
_LONGEST_SEED_ROWS = 16
# Two matches are one if the second goes on where the first leaves off, to within this many frames.
_SLACK_ROWS = 10
# Two stretches are one occurrence if they share this much of the longer.
_SAME_STRETCH = 0.6
_DIGEST_PHRASES = 10


class _Pair(NamedTuple):
    first_row: int
    end_row: int
    first: int
    end: int
    score: float


class _Joined:
    """The speech of several shelves, end to end."""

    def __init__(self, shelves: list[Shelf]) -> None:
        self.shelves = shelves
        parts = [shelf.speech for shelf in shelves]
        self.starts = np.cumsum([0, *(len(part.codes) for part in parts)])
        self.speech = Speech(
            np.concatenate([part.codes for part in parts]),
            np.concatenate([part.frames for part in parts]),
            np.concatenate([part.stretches + start for part, start in zip(parts, self.starts, strict=False)]),
            np.concatenate([part.phones for part in parts]),
            np.concatenate([part.phone_rows + start for part, start in zip(parts, self.starts, strict=False)]),
        )

    def by_shelf(self, rows: Integers) -> Iterator[tuple[Shelf, int, Integers]]:
        """Each shelf, its first row, and the numbers of the `rows` that are on it."""
        owners = self.starts.searchsorted(rows, "right") - 1
        for number, shelf in enumerate(self.shelves):
            yield shelf, int(self.starts[number]), np.flatnonzero(owners == number)

    def stretch_of(self, rows: Integers) -> Integers:
        return self.speech.stretches[self.speech.stretches[:, 0].searchsorted(rows, "right") - 1]


def find_repeats(shelves: list[Shelf], least_seconds: float) -> list[list[Sighting]]:
    """The groups that take up most time come first."""
    if not any(len(shelf.speech.codes) for shelf in shelves):
        return []
    joined, least_rows = _Joined(shelves), round(least_seconds / FRAME_SECONDS)
    pairs = [pair for pair in _join(_match(joined, least_rows), joined) if pair.end_row - pair.first_row >= least_rows]
    spans, scores, labels = _gather(pairs)
    groups = defaultdict(list)
    for shelf, start, mine in joined.by_shelf(spans[:, 0]):
        places = shelf.places_of(spans[mine] - start)
        for label, seen in zip(
            labels[mine], sight(shelf, places, scores[mine], plain_spans(places), context=0), strict=True
        ):
            groups[label].append(seen)
    repeated = [group for group in map(drop_echoes, groups.values()) if len(group) > 1]
    return sorted(repeated, key=lambda group: -(len(group) - 1) * min(seen.end - seen.start for seen in group))


def digest(groups: list[list[Sighting]]) -> list[list[Sighting]]:
    """The first few groups, leaving out those that are mostly parts of earlier ones."""
    chosen: list[list[Sighting]] = []
    for group in groups:
        taken = [seen for earlier in chosen for seen in earlier]
        covered = sum(any(old.start < seen.end and seen.start < old.end for old in taken) for seen in group)
        if 2 * covered < len(group) and len(chosen) < _DIGEST_PHRASES:
            chosen.append(group)
    return chosen


def _match(joined: _Joined, least_rows: int) -> list[_Pair]:
    """Accepted matches of a few seconds at most. A longer repeat gives many that overlap."""
    speech, seed_rows = joined.speech, min(least_rows, _LONGEST_SEED_ROWS)
    boxes = propose(speech.codes, speech.stretches, seed_rows * 3 // 4)
    for side in (boxes[:, :2], boxes[:, 2:]):
        limits = joined.stretch_of(side[:, 0])
        side[:] = (side + np.array([-_MARGIN_ROWS, _MARGIN_ROWS])).clip(limits[:, :1], limits[:, 1:])
    rules = Rules(float(LEAST_SECTION_GAIN), max(SECTION_FRAMES, seed_rows), seed_rows, best_only=True)
    matches = np.unique(warp(speech.codes, speech.codes, boxes, rules), axis=0)
    network = load_network("section")
    scores = np.zeros(len(matches))
    for shelf, start, mine in joined.by_shelf(matches[:, 2]):
        local = matches[mine] - np.array([0, 0, start, start, 0])
        scores[mine] = network.probability(weigh_matches(shelf, speech, local).evidence)
    kept = scores >= SECTION_THRESHOLD
    return list(map(_Pair, *matches[kept, :4].T.tolist(), scores[kept].tolist(), strict=True))


def _join(matches: list[_Pair], joined: _Joined) -> list[_Pair]:
    """`matches` are in order of their first rows."""
    done: list[_Pair] = []
    growing: dict[int, list[_Pair]] = defaultdict(list)  # by lag, coarsely
    for match in matches:
        lag = match.first - match.first_row
        nearby = (growing[lag // _SLACK_ROWS + step] for step in (-1, 0, 1))
        whole = match
        for pairs in nearby:
            for pair in list(pairs):
                if pair.end_row + _SLACK_ROWS < match.first_row:
                    done.append(pair)
                elif abs(pair.end - pair.end_row - lag) <= _SLACK_ROWS and _same_stretches(pair, match, joined):
                    low, high = np.minimum(pair, whole), np.maximum(pair, whole)
                    whole = _Pair(int(low[0]), int(high[1]), int(low[2]), int(high[3]), float(high[4]))
                else:
                    continue
                pairs.remove(pair)
        growing[(whole.end - whole.end_row) // _SLACK_ROWS].append(whole)
    pairs = done + [pair for pairs in growing.values() for pair in pairs]
    # A loop matches itself with an overlap; its first turn is what repeats.
    return [
        pair._replace(end_row=pair.end_row - over, end=pair.end - over)
        for pair in pairs
        for over in [max(0, pair.end_row - pair.first)]
    ]


def _same_stretches(a: _Pair, b: _Pair, joined: _Joined) -> bool:
    return bool((joined.stretch_of(np.array(a[:4:2])) == joined.stretch_of(np.array(b[:4:2]))).all())


def _gather(pairs: list[_Pair]) -> tuple[Integers, Floats, Integers]:
    """The distinct occurrences, each with its best score and the number of its group."""
    spans = np.array([pair[:4] for pair in pairs], np.int64).reshape(-1, 2)
    parents = [number & ~1 for number in range(len(spans))]

    def root(number: int) -> int:
        while parents[number] != number:
            parents[number] = number = parents[parents[number]]
        return number

    leaders: list[int] = []
    recent: list[int] = []
    scores = np.array([pair.score for pair in pairs]).repeat(2)
    for number in np.lexsort((-spans[:, 1], spans[:, 0])).tolist():
        first, end = spans[number]
        recent = [leader for leader in recent if spans[leader, 1] > first]
        for leader in recent:
            if min(end, spans[leader, 1]) - first >= _SAME_STRETCH * max(end - first, np.ptp(spans[leader])):
                parents[root(number)], scores[leader] = root(leader), max(scores[leader], scores[number])
                break
        else:
            leaders.append(number)
            recent.append(number)
    return spans[leaders], scores[leaders].round(4), np.array([root(leader) for leader in leaders], np.int64)
