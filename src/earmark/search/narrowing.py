"""Narrows a query's hits by the company that they keep, and puts them in order up to a limit."""

import math
from bisect import bisect_left, bisect_right
from collections import defaultdict
from collections.abc import Iterable, Iterator

from earmark.records import Hit


class Company:
    """Another term's accepted hits."""

    def __init__(self, batches: Iterable[list[Hit]], seconds: float = math.inf) -> None:
        self._seconds, self._longest, self._spans = seconds, 0.0, defaultdict(list)
        for hit in (hit for hits in batches for hit in hits if hit.accepted):
            self._spans[hit.file].append((hit.start, hit.end))
            self._longest = max(self._longest, hit.end - hit.start)

    def is_near(self, hit: Hit) -> bool:
        """On any track. An occurrence is no company for itself."""
        spans, earliest = self._spans.get(hit.file, []), hit.start - self._seconds
        first, end = (
            bisect_left(spans, (earliest - self._longest,)),
            bisect_right(spans, (hit.end + self._seconds, math.inf)),
        )
        return any(spans[n][1] >= earliest and spans[n] != (hit.start, hit.end) for n in range(first, end))


def surest_first(batches: Iterable[list[Hit]]) -> Iterator[list[Hit]]:
    yield sorted((hit for hits in batches for hit in hits), key=lambda hit: (not hit.accepted, -hit.score))


def up_to(limit: int, batches: Iterable[list[Hit]]) -> Iterator[list[Hit]]:
    """Stops at the last of so many accepted hits."""
    for hits in batches:
        places = [place for place, hit in enumerate(hits) if hit.accepted]
        if len(places) >= limit:
            yield hits[: places[limit - 1] + 1]
            return
        limit -= len(places)
        yield hits
