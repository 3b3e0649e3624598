"""Ranks recordings, or passages of them, by the hits of a request's terms."""

import math
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

import numpy as np

from earmark.errors import QueryError
from earmark.query.reading import Lexicon
from earmark.query.selection import FilterOptions
from earmark.records import Hit, Ranked, Status, Weighting
from earmark.weighting import count_hits, weigh

PASSAGE_SECONDS = 60
# A passage begins every half minute, so terms within that of each other always share one.
_STEP_SECONDS = PASSAGE_SECONDS // 2
# A weaker candidate adds to the score, but is not worth showing.
_WORTH_SHOWING = 0.1


class RankOptions(FilterOptions, total=False):
    weighting: Weighting | str
    passages: bool
    limit: int | None
    include_weak: bool
    lexicon: Lexicon | None


class _Document(NamedTuple):
    file: Path
    start: float
    end: float


@dataclass(frozen=True)
class Ranker:
    weighting: Weighting | str = Weighting.BM25
    passages: bool = False
    limit: int | None = None
    include_weak: bool = False
    """Whether to list what has only the weakest candidates, and to answer a request that has no accepted hit."""
    lexicon: Lexicon | None = None

    def __post_init__(self) -> None:
        if self.weighting not in list(Weighting):
            raise QueryError(f"{self.weighting!r}: the weightings are {', '.join(Weighting)}")
        if self.limit is not None and self.limit < 1:
            raise QueryError(f"a limit is 1 or more, not {self.limit}")

    def rank(self, request: str, hits_by_term: Sequence[Sequence[Hit]], searched: Status) -> list[Ranked]:
        """The best first, weighted by what was `searched`. A passage that overlaps a better one is left out."""
        seconds = {entry.file: entry.seconds for entry in searched.entries if entry.seconds}
        within: dict[_Document, list[tuple[int, Hit]]] = defaultdict(list)
        for term, hits in enumerate(hits_by_term):
            for hit in hits:
                for document in self._documents(hit, seconds[hit.file]):
                    within[document].append((term, hit))
        if not (documents := sorted(within)):
            return []
        counts = count_hits([within[document] for document in documents], len(hits_by_term))
        total = sum(map(self._count, seconds.values()))
        usual = (sum(seconds.values()) + (total - len(seconds)) * _STEP_SECONDS) / total  # passages overlap by a step
        lengths = np.array([end - start for _, start, end in documents]) / usual
        scores = weigh(Weighting(self.weighting), counts, total, lengths).round(6)
        likely = [any(hit.score >= _WORTH_SHOWING for _, hit in within[document]) for document in documents]
        listed = counts.found.any(axis=0) | (np.array(likely) & (scores > 0) & counts.found.any()) | self.include_weak

        ranked: list[Ranked] = []
        overlapped: set[tuple[Path, float]] = set()
        for number in np.argsort(-scores, kind="stable"):
            file, start, end = document = documents[number]
            if listed[number] and (file, start) not in overlapped:
                overlapped |= {(file, start - _STEP_SECONDS), (file, start + _STEP_SECONDS)}
                terms, matches = _shown(within[document])
                ranked.append(Ranked(request, len(ranked) + 1, file, start, end, float(scores[number]), terms, matches))
            if len(ranked) == self.limit:
                break
        return ranked

    def _count(self, seconds: float) -> int:
        """Of the documents in a recording."""
        return max(1, math.ceil(seconds / _STEP_SECONDS) - 1) if self.passages else 1

    def _documents(self, hit: Hit, seconds: float) -> Iterator[_Document]:
        step, last = math.floor((hit.start + hit.end) / 2 / _STEP_SECONDS), self._count(seconds) - 1
        for number in {min(max(near, 0), last) for near in (step - 1, step)}:
            start = float(number * _STEP_SECONDS)
            yield _Document(hit.file, start, seconds if number == last else start + PASSAGE_SECONDS)


def _shown(found: list[tuple[int, Hit]]) -> tuple[tuple[str, ...], tuple[Hit, ...]]:
    """The terms and their hits: the accepted and the likelier ones, or failing those, the best candidate."""
    hits = [hit for _, hit in found]
    hits = [hit for hit in hits if hit.accepted or hit.score >= _WORTH_SHOWING] or [max(hits, key=lambda h: h.score)]
    return tuple(dict.fromkeys(hit.query for hit in hits)), tuple(sorted(hits, key=lambda hit: hit.start))
