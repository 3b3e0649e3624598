"""Answers typed queries from one snapshot of the index."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import cached_property
from pathlib import Path

import numpy as np

from earmark.cores import usable_cores
from earmark.matching.best_path import uncertainty
from earmark.matching.frames import Integers
from earmark.query.graph import compile_term
from earmark.query.terms import Term
from earmark.records import FRAME_SECONDS, Hit, Status, Word
from earmark.search.calibration import load_calibration
from earmark.search.candidates import find_candidates
from earmark.search.echoes import Sighting, drop_echoes
from earmark.search.language import foreign_share
from earmark.search.shelf import Shelf, open_shelves
from earmark.search.timing import span_frames
from earmark.store.catalogue import Snapshot

# Candidates below this are not reported, even as weak ones.
LEAST_SCORE = 0.001
_CONTEXT_WORDS = 6
_CONTEXT_FRAMES = 50


class Searcher:
    def __init__(self, snapshot: Snapshot) -> None:
        self._shelves = open_shelves(snapshot)
        self._snapshot = snapshot
        self._files: dict[str | None, list[tuple[int, Path]]] = defaultdict(list)
        for rank, known in enumerate(snapshot.files):
            self._files[known.recording].append((rank, known.entry.file))

    @cached_property
    def status(self) -> Status:
        """The files that are searched, and those that would be if they were indexed."""
        return Status(tuple(known.entry for known in self._snapshot.files))

    @cached_property
    def foreign_share(self) -> float:
        """The share of the speech that does not sound like English."""
        return foreign_share(self._shelves)

    def find_each(self, terms: Sequence[Term], min_score: float | None) -> Iterator[list[Hit]]:
        """The candidates of each term in turn, accepted or not, by file and time."""
        pool = ThreadPoolExecutor(usable_cores())
        try:
            yield from pool.map(lambda term: self._find(term, min_score), terms)
        finally:
            pool.shutdown(cancel_futures=True)

    def words(self) -> list[Word]:
        """The best path by file, source and time."""
        rows = []
        for shelf in self._shelves:
            places = shelf.path.places
            confidences = np.exp(-uncertainty(shelf.frames, shelf.runs, places, 0)[:, 1])
            for seen, text in zip(_sightings(shelf, places, confidences), shelf.text.split(), strict=True):
                for rank, file in self._files[seen.recording]:
                    rows.append((rank, Word(text, file, *seen.source, seen.start, seen.end, round(seen.score, 3))))
        return [word for _, word in sorted(rows, key=lambda row: (row[0], row[1].start))]

    def _find(self, term: Term, min_score: float | None) -> list[Hit]:
        network, acceptance = load_calibration()
        query = compile_term(term)
        sightings = []
        for shelf in self._shelves:
            candidates = find_candidates(shelf, query)
            scores = network.probability(candidates.evidence).round(4)
            kept = scores >= LEAST_SCORE
            sightings += _sightings(shelf, candidates.places[kept], scores[kept])
        sightings = drop_echoes(sightings)
        threshold = (
            acceptance.threshold(np.array([seen.score for seen in sightings])) if min_score is None else min_score
        )
        rows = [
            (
                rank,
                Hit(
                    term.text,
                    file,
                    *seen.source,
                    seen.start,
                    seen.end,
                    seen.score,
                    seen.score >= threshold,
                    *seen.context,
                ),
            )
            for seen in sightings
            for rank, file in self._files[seen.recording]
        ]
        return [hit for _, hit in sorted(rows, key=lambda row: (row[0], row[1].start))]


def _sightings(shelf: Shelf, places: Integers, scores: np.ndarray) -> list[Sighting]:
    runs, firsts, lasts = places.T
    starts, ends = span_frames(shelf, places)
    levels = shelf.segment.lattice.levels
    loudness = np.maximum.reduce([levels[firsts], levels[(firsts + lasts) // 2], levels[lasts]])
    columns = (runs, starts, ends, scores, loudness)
    sightings = []
    for run, start, end, score, level, context in zip(
        *(c.tolist() for c in columns), _contexts(shelf, places), strict=True
    ):
        extent = shelf.segment.extents[run]
        times = [round(max(0, frame + extent.start_frame - extent.first) * FRAME_SECONDS, 2) for frame in (start, end)]
        sightings.append(Sighting(extent.recording, extent.source, times[0], times[1], score, level, context))
    return sightings


def _contexts(shelf: Shelf, places: Integers) -> list[tuple[str, tuple[int, int]]]:
    """The words around each place, and the slice of them that it covers."""
    runs, firsts, lasts = places.T
    first, end = shelf.words_between(firsts, lasts)
    bounds = shelf.runs[runs]
    earliest, latest = shelf.words_between(
        np.maximum(bounds[:, 0], firsts - _CONTEXT_FRAMES), np.minimum(bounds[:, 1] - 1, lasts + _CONTEXT_FRAMES)
    )
    earliest, latest = np.maximum(earliest, first - _CONTEXT_WORDS), np.minimum(latest, end + _CONTEXT_WORDS)
    starts = shelf.path.starts
    low = starts[first] - starts[earliest]
    high = np.maximum(low, starts[end] - starts[earliest] - 1)
    return list(zip(shelf.spell(earliest, latest), zip(low.tolist(), high.tolist(), strict=True), strict=True))
