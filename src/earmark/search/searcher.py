"""Answers queries from one snapshot of the index."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import cached_property
from pathlib import Path

import numpy as np

from earmark.cores import usable_cores
from earmark.query.graph import compile_term
from earmark.query.reading import Request
from earmark.records import Hit, Likeness, Notation, Repeat, Status, Word
from earmark.search import repeats, transcripts
from earmark.search.calibration import SECTION_THRESHOLD, like_threshold, load_acceptance
from earmark.search.echoes import Sighting, drop_echoes
from earmark.search.examples import Example
from earmark.search.language import foreign_share
from earmark.search.scoring import LikeOptions, score_takes, score_typed
from earmark.search.shelf import Shelf, open_shelves
from earmark.store.catalogue import Snapshot
from earmark.store.segment import Extent, Segment

# A slow reader of a long list of terms holds no more than this many answers in memory.
_ANSWERS_AHEAD = 64


class Searcher:
    def __init__(self, snapshot: Snapshot) -> None:
        self.shelves = open_shelves(snapshot.segments, snapshot.pieces)
        self._snapshot = snapshot
        self._seconds = sum({known.recording: known.entry.seconds for known in snapshot.files}.values())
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
        return foreign_share(self.shelves)

    def find_each(self, requests: Sequence[Request], min_score: float | None) -> Iterator[list[Hit]]:
        """The candidates of each request in turn, accepted or not, by file and time."""

        def find(request: Request) -> list[Hit]:
            queries = list(map(compile_term, request.terms))
            sightings = drop_echoes(
                [seen for shelf in self.shelves for seen in score_typed(shelf, queries, request.sounds)]
            )
            scores = np.array([seen.score for seen in sightings])
            usual = load_acceptance("spelling" if queries else "sound").threshold(scores, self._seconds)
            return self._hits(Hit, request.text, sightings, usual if min_score is None else min_score)

        return _on_all_cores(find, requests)

    def like_each(self, queries: Sequence[list[Example]], options: LikeOptions) -> Iterator[list[Likeness]]:
        """Likewise for spoken queries, each of one or more takes. With `options.top`, the best come first."""
        if (least := options.min_score) is None:
            least = SECTION_THRESHOLD if options.partial else like_threshold()

        def like(takes: list[Example]) -> list[Likeness]:
            sightings = drop_echoes(score_takes(self.shelves, self._seconds / 3600, takes, options))
            hits = self._hits(Likeness, takes[0].name, sightings, least)
            return sorted(hits, key=lambda hit: -hit.score)[: options.top] if options.top else hits

        return _on_all_cores(like, queries)

    def repeats(self, least_seconds: float, *, digest: bool) -> list[list[Repeat]]:
        if digest:
            groups = [
                group
                for recording in self._files
                for group in repeats.digest(repeats.find_repeats(self._shelves_of(recording), least_seconds))
            ]
        else:
            groups = repeats.find_repeats(self.shelves, least_seconds)
        return [
            self._in_order(
                (
                    rank,
                    Repeat(
                        number, len(group), file, *seen.extent.source, seen.start, seen.end, seen.score, seen.details[0]
                    ),
                )
                for seen in group
                for rank, file in self._files_of(seen.extent)
            )
            for number, group in enumerate(groups, 1)
        ]

    def transcript(self, notation: Notation | None) -> list[Word]:
        """The best path by file and time: its words, or its phones in a notation."""
        return self._in_order(
            (rank, Word(text, file, *extent.source, start, end, confidence))
            for shelf in self.shelves
            for (extent, start, end), text, confidence in (
                transcripts.phones(shelf, notation) if notation else transcripts.words(shelf)
            )
            for rank, file in self._files_of(extent)
        )

    def _shelves_of(self, recording: str | None) -> list[Shelf]:
        runs = [
            segment.run(extent)
            for segment in self._snapshot.segments
            for extent in segment.extents
            if extent.recording == recording
        ]
        return open_shelves([Segment.holding(recording, runs)] if recording and runs else [], self._snapshot.pieces)

    def _files_of(self, extent: Extent) -> list[tuple[int, Path]]:
        return self._files[extent.recording]

    def _hits[Found: Hit](
        self, record: type[Found], query: str, sightings: list[Sighting], least: float
    ) -> list[Found]:
        return self._in_order(
            (rank, record(query, file, *extent.source, start, end, score, score >= least, *details))
            for extent, start, end, score, _, details in sightings
            for rank, file in self._files_of(extent)
        )

    @staticmethod
    def _in_order[Timed: Hit | Word | Repeat](rows: Iterable[tuple[int, Timed]]) -> list[Timed]:
        return [record for _, record in sorted(rows, key=lambda row: (row[0], row[1].start))]


def _on_all_cores[Asked, Answer](answer: Callable[[Asked], Answer], queries: Sequence[Asked]) -> Iterator[Answer]:
    pool = ThreadPoolExecutor(usable_cores())
    try:
        yield from pool.map(answer, queries, buffersize=_ANSWERS_AHEAD)
    finally:
        pool.shutdown(cancel_futures=True)
