"""Pairs a term's detections with its occurrences, one to one, by NIST's rule."""

from bisect import bisect_left, bisect_right
from collections import defaultdict, deque
from collections.abc import Sequence
from typing import NamedTuple

# How far outside an occurrence the middle of a detection may be.
TOLERANCE_SECONDS = 0.5


class Span(NamedTuple):
    file: str
    channel: str
    start: float
    end: float

    @property
    def middle(self) -> float:
        return round((self.start + self.end) / 2, 4)


class Detection(NamedTuple):
    span: Span
    score: float
    accepted: bool


class Trial(NamedTuple):
    """One term: where it was said, and where it was reported."""

    term: str
    occurrences: list[Span]
    detections: list[Detection]
    kwid: str | None = None


def align(occurrences: Sequence[Span], detections: Sequence[Detection]) -> list[bool]:
    """Which detections are right: as many as can be, then those that score highest, then those that overlap most.

    The sets of detections that can be paired form a matroid, so taking the best first gives that optimum.
    """
    reach = _within_reach(occurrences, detections)

    def merit(number: int) -> tuple[float, float]:
        span, score, _ = detections[number]
        near = (occurrences[place] for place in reach[number])
        return score, max(min(span.end, other.end) - max(span.start, other.start) for other in near)

    holders: dict[int, int] = {}
    settled: set[int] = set()
    for number in sorted((number for number, near in enumerate(reach) if near), key=merit, reverse=True):
        _claim(number, reach, holders, settled)
    right = set(holders.values())
    return [number in right for number in range(len(detections))]


def _within_reach(occurrences: Sequence[Span], detections: Sequence[Detection]) -> list[list[int]]:
    by_source = defaultdict(list)
    for place, span in sorted(enumerate(occurrences), key=lambda row: row[1].start):
        by_source[span[:2]].append((round(span.start - TOLERANCE_SECONDS, 4), place))
    longest = max((span.end - span.start for span in occurrences), default=0) + 3 * TOLERANCE_SECONDS
    reach = []
    for span, _, _ in detections:
        opening, middle = by_source.get(span[:2], []), span.middle
        near = opening[bisect_left(opening, (middle - longest,)) : bisect_right(opening, (middle, len(occurrences)))]
        reach.append([place for _, place in near if middle <= round(occurrences[place].end + TOLERANCE_SECONDS, 4)])
    return reach


def _claim(number: int, reach: list[list[int]], holders: dict[int, int], settled: set[int]) -> None:
    """Gives the detection an occurrence, if need be by moving those that have one along an alternating path."""
    came_from: dict[int, int | None] = {}
    queue: deque[int | None] = deque([None])
    while queue:
        held = queue.popleft()
        for place in reach[number if held is None else holders[held]]:
            if place in came_from or place in settled:
                continue
            came_from[place] = held
            if place not in holders:
                while (before := came_from[place]) is not None:
                    holders[place], place = holders[before], before  # noqa: PLW2901 - back along the path
                holders[place] = number
                return
            queue.append(place)
    settled.update(came_from)  # no path through these will ever end at a free occurrence
