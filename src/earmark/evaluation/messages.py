"""Cuts a reference into messages of about a minute, the documents of a retrieval test."""

import math
from bisect import bisect
from collections.abc import Iterable
from itertools import groupby

from earmark.evaluation.said import Said

MESSAGE_SECONDS = 60


class Messages:
    """Each cut comes just before a word or a segment."""

    def __init__(self, reference: Iterable[Said]) -> None:
        self.said: list[list[Said]] = []
        self._cuts: dict[str, tuple[int, list[float]]] = {}
        for file, group in groupby(sorted(reference, key=lambda said: said[:2]), key=lambda said: said.file):
            in_file = list(group)
            cuts: list[float] = []
            began, previous, reached = in_file[0].start, math.inf, 0.0
            self._cuts[file] = len(self.said), cuts
            self.said.append([])
            for said in in_file:
                # The cut nearest to a minute, unless it would leave a stub at the end.
                long_enough = (said.start + said.end) / 2 - began >= MESSAGE_SECONDS
                if long_enough and said.start > previous and in_file[-1].end - said.start >= MESSAGE_SECONDS / 2:
                    cuts.append((min(reached, said.start) + said.start) / 2)
                    self.said.append([])
                    began = said.start
                self.said[-1].append(said)
                previous, reached = said.start, max(reached, said.end)

    def __len__(self) -> int:
        return len(self.said)

    def at(self, file: str, seconds: float) -> int | None:
        """The number of the message at that time, if anything is said in the file."""
        if file not in self._cuts:
            return None
        first, cuts = self._cuts[file]
        return first + bisect(cuts, seconds)
