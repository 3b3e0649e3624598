"""Answers typed queries from one snapshot of the index."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import cached_property
from pathlib import Path

import numpy as np

from earmark.cores import usable_cores
from earmark.matching.best_path import uncertainty
from earmark.matching.frames import Floats, Integers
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
from earmark.store.segment import Extent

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
        """The best path by file and time."""
        rows = []
        for shelf in self._shelves:
            places = shelf.path.places
            confidences = np.exp(-uncertainty(shelf.frames, shelf.runs, places, 0)[:, 1]).round(3).tolist()
            for (extent, *span), text, confidence in zip(
                _locate(shelf, places), shelf.text.split(), confidences, strict=True
            ):
                for rank, file in self._files[extent.recording]:
                    rows.append((rank, Word(text, file, *extent.source, span[0], span[1], confidence)))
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
        if min_score is None:
            min_score = acceptance.threshold(np.array([seen.score for seen in sightings]))
        rows = [
            (rank, Hit(term.text, file, *extent.source, start, end, score, score >= min_score, *context))
            for extent, start, end, score, _, context in sightings
            for rank, file in self._files[extent.recording]
        ]
        return [hit for _, hit in sorted(rows, key=lambda row: (row[0], row[1].start))]


def _locate(shelf: Shelf, places: Integers) -> list[tuple[Extent, float, float]]:
    """Each place's extent, and its start and end in seconds of the recording."""
    extents = [shelf.segment.extents[run] for run in places[:, 0].tolist()]
    shifts = np.array([extent.start_frame - extent.first for extent in extents])
    starts, ends = (
        ((frames + shifts).clip(0) * FRAME_SECONDS).round(2).tolist() for frames in span_frames(shelf, places)
    )
    return list(zip(extents, starts, ends, strict=True))


def _sightings(shelf: Shelf, places: Integers, scores: Floats) -> list[Sighting]:
    _, firsts, lasts = places.T
    levels = shelf.segment.lattice.levels[np.stack([firsts, (firsts + lasts) // 2, lasts])].max(axis=0)
    columns = zip(_locate(shelf, places), scores.tolist(), levels.tolist(), _contexts(shelf, places), strict=True)
    return [Sighting(*place, score, level, context) for place, score, level, context in columns]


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
