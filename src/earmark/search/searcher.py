"""Answers queries from one snapshot of the index."""

import math
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property, partial
from itertools import chain, islice
from pathlib import Path

import numpy as np

from earmark.cores import on_all_cores, usable_cores
from earmark.matching.frames import Integers
from earmark.query.graph import compile_term
from earmark.query.options import Narrowing
from earmark.query.reading import Request
from earmark.records import FRAME_SECONDS, Hit, Likeness, Notation, Repeat, Status, Word
from earmark.search import transcripts
from earmark.search.calibration import SECTION_THRESHOLD, Accepted, like_threshold, load_acceptance
from earmark.search.echoes import Sighting, drop_echoes
from earmark.search.examples import Example, candidates_an_hour
from earmark.search.habits import STRETCH_FRAMES
from earmark.search.language import foreign_share
from earmark.search.narrowing import Company, surest_first, up_to
from earmark.search.scoring import LikeOptions, score_takes, score_typed
from earmark.search.shelf import Shelf, open_shelves
from earmark.search.stacks import Stacks
from earmark.search.volume import Volumes
from earmark.spelling import spell_pieces
from earmark.store.catalogue import Snapshot
from earmark.store.postings_file import SMALL_INDEX_BYTES
from earmark.store.segment import Extent, Segment

# A slow reader of a long list of terms holds no more than this many answers in memory.
_ANSWERS_AHEAD = 64
# Up to so much speech is scanned, which takes a few hundredths of a second and misses nothing.
_SCANNED_SECONDS = 12 * 3600
_WELL_USED_BYTES_A_SECOND = 3000
_SAMPLES, _SAMPLE_FRAMES = 350, 125
_NEAR_SECONDS = 10


class Searcher:
    def __init__(self, snapshot: Snapshot, volumes: Volumes | None = None, *, scan: bool | None = None) -> None:
        """`scan` forces a scan of everything, or the use of the postings. Otherwise that depends on the hours."""
        self._snapshot, self._volumes = snapshot, volumes or Volumes()
        self._seconds = sum({known.recording: known.entry.seconds for known in snapshot.files}.values())
        self._scans = (self._seconds <= _SCANNED_SECONDS if scan is None else scan) or not snapshot.parts
        self._files: dict[str | None, list[tuple[int, Path]]] = defaultdict(list)
        for rank, known in enumerate(snapshot.files):
            self._files[known.recording].append((rank, known.entry.file))

    @cached_property
    def shelves(self) -> list[Shelf]:
        """All that is searched. A small part of large segments is copied out of them."""
        size = sum(len(file.data) for file in self._snapshot.parts)
        if size <= max(SMALL_INDEX_BYTES, _WELL_USED_BYTES_A_SECOND * self._seconds):
            return open_shelves(self._snapshot.segments, self._snapshot.pieces)
        return list(filter(None, [self.stacks.excerpts(self.stacks.runs[:, :2], with_codes=True)]))

    @cached_property
    def stacks(self) -> Stacks:
        parts, pieces = self._snapshot.parts, self._snapshot.pieces
        volumes = self._volumes.open(list(parts), pieces)
        return Stacks.of(list(zip(volumes, parts.values(), strict=True)), spell_pieces(pieces))

    @cached_property
    def status(self) -> Status:
        """The files that are searched, and those that would be if they were indexed."""
        return Status(tuple(known.entry for known in self._snapshot.files))

    @cached_property
    def foreign_share(self) -> float:
        """The share of the speech that does not sound like English."""
        return foreign_share(self.shelves if self._scans else self._sample)

    @property
    def typical(self) -> tuple[list[Shelf], float]:
        """All that is searched or, if that is much, a sample of about as much as is scanned; and its hours."""
        if self._scans:
            return self.shelves, self._seconds / 3600
        shelf = self.stacks.sample(round(_SCANNED_SECONDS / FRAME_SECONDS / STRETCH_FRAMES), STRETCH_FRAMES)
        return ([shelf], len(shelf.segment.streams) * FRAME_SECONDS / 3600) if shelf else ([], 0)

    def find_each(self, requests: Sequence[Request], narrowing: Narrowing) -> Iterator[Iterable[list[Hit]]]:
        """For each request, batches of its candidates, accepted or not. A lone request's are streamed."""
        _ = self.shelves if self._scans else self.stacks  # before threads could open them twice
        within = narrowing.within
        near, far = (
            [Company(self._find(other, narrowing.min_score), usual if within is None else within) for other in others]
            for others, usual in ((narrowing.near, _NEAR_SECONDS), (narrowing.without, math.inf))
        )

        def is_wanted(hit: Hit) -> bool:
            return all(one.is_near(hit) for one in near) and not any(one.is_near(hit) for one in far)

        def find(request: Request) -> Iterable[list[Hit]]:
            alone, whole = len(requests) == 1, not narrowing.limit or narrowing.by_score
            batches: Iterable[list[Hit]] = self._find(request, narrowing.min_score, alone=alone, whole=whole)
            if near or far:
                batches = (list(filter(is_wanted, hits)) for hits in batches)
            if narrowing.by_score:
                batches = surest_first(batches)
            return up_to(narrowing.limit, batches) if narrowing.limit else batches

        if len(requests) == 1:
            return map(find, requests)
        return on_all_cores(lambda request: list(find(request)), requests, _ANSWERS_AHEAD)

    def like_each(self, queries: Sequence[list[Example]], options: LikeOptions) -> Iterator[list[Likeness]]:
        """Each spoken query has one or more takes. With `options.top`, the best come first."""
        from earmark.search.neighbours import Neighbours  # noqa: PLC0415 - a typed search does without it

        usual, hours = SECTION_THRESHOLD if options.partial else like_threshold(), self._seconds / 3600
        shelves = self.shelves if self._scans else self._sample
        threads = usable_cores() if len(queries) == 1 else 1

        def search(takes: list[Example]) -> list[Sighting]:
            if self._scans:
                return score_takes(shelves, hours, takes, options)
            rates = [] if options.partial else [candidates_an_hour(shelves, take) for take in takes]
            score = partial(score_takes, hours=hours, takes=takes, options=options, rates=rates)
            return Neighbours(self.stacks, takes, options.partial, threads).search(score, usual)

        def like(takes: list[Example]) -> list[Likeness]:
            least = usual if options.min_score is None else options.min_score
            hits = self._hits(Likeness, takes[0].name, drop_echoes(search(takes)), least)
            return sorted(hits, key=lambda hit: -hit.score)[: options.top] if options.top else hits

        return on_all_cores(like, queries, _ANSWERS_AHEAD)

    def repeats(self, least_seconds: float, *, digest: bool) -> list[list[Repeat]]:
        from earmark.search import repeats  # noqa: PLC0415 - a typed search does without it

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

    @cached_property
    def _sample(self) -> list[Shelf]:
        return list(filter(None, [self.stacks.sample(_SAMPLES, _SAMPLE_FRAMES)]))

    @cached_property
    def _turns(self) -> Integers:
        """For each run of the stacks, its recording's place in the order of the files."""
        return np.array([self._files_of(extent)[0][0] for extent in self.stacks.extents], np.int64)

    def _find(
        self, request: Request, min_score: float | None, *, alone: bool = True, whole: bool = True
    ) -> Iterator[list[Hit]]:
        """A batch is held back until it is known that the rest of the archive cannot change what is accepted in it."""
        acceptance = load_acceptance("spelling" if request.terms else "sound")
        held: list[Sighting] = []
        earlier, total = Accepted(0, 0), 0.0
        for sightings in chain(self._sight(request, alone=alone, ahead=alone and whole), [None]):
            held += sightings or []
            total += sum(seen.score for seen in sightings or [])
            if held and (sightings is None or min_score is not None or acceptance.is_settled(total)):
                scores = np.array([seen.score for seen in held])
                least = acceptance.threshold(scores, self._seconds, earlier) if min_score is None else min_score
                yield self._hits(Hit, request.text, held, least)
                held, earlier = [], earlier.plus(scores[scores >= least])

    def _sight(self, request: Request, *, alone: bool, ahead: bool) -> Iterator[list[Sighting]]:
        """A request that is `alone` may use all cores, and work `ahead` of its reader if that is to read it all."""
        queries, sounds = list(map(compile_term, request.terms)), request.sounds
        if self._scans:
            yield drop_echoes([seen for shelf in self.shelves for seen in score_typed(shelf, queries, sounds)])
            return
        from earmark.search.portions import Portion, portions  # noqa: PLC0415 - a scan does without them

        parts = portions(self.stacks, self._turns, queries, by_sound=bool(sounds))
        search = partial(Portion.search, queries=queries, sounds=sounds)
        # The first portion, often the only one, is shared among the cores. Each later one has a core to itself.
        yield from map(partial(search, threads=usable_cores() if alone else 1), islice(parts, 1))
        yield from on_all_cores(search, parts, usable_cores() + 1) if ahead else map(search, parts)

    def _shelves_of(self, recording: str | None) -> list[Shelf]:
        runs = [
            shelf.segment.run(extent)
            for shelf in self.shelves
            for extent in shelf.segment.extents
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
