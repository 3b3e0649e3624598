"""The public API: an index of recordings, and the searches on it."""

import os
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import chain, islice
from pathlib import Path
from threading import Event
from typing import TYPE_CHECKING, Unpack

from earmark.errors import EarmarkError, QueryError
from earmark.indexing.discovery import absolute
from earmark.indexing.indexer import current_files, update
from earmark.indexing.options import IndexOptions, Loaded
from earmark.query.clip import Clip, check_clips, parse_clip
from earmark.query.options import FindOptions, Terms, check_names, check_score, listed, read_batch, read_options
from earmark.query.prose import request_terms
from earmark.query.reading import Reading, ReadingOptions
from earmark.query.selection import Filter, FilterOptions, within
from earmark.records import (
    Arrival,
    Damage,
    Device,
    Hit,
    Likeness,
    Notation,
    PathLike,
    Progress,
    Pruning,
    Ranked,
    Repeat,
    Status,
    Update,
    Word,
)
from earmark.search.ranking import Ranker, RankOptions
from earmark.search.searchers import Searchers
from earmark.store.catalogue import Catalogue
from earmark.store.location import default_index
from earmark.store.union import Union

if TYPE_CHECKING:
    from earmark.evaluation.report import Evaluation
    from earmark.search.examples import Example
    from earmark.search.searcher import Searcher


_REPEAT_SECONDS, _PHRASE_SECONDS, _SHORTEST_REPEAT_SECONDS = 1.5, 0.8, 0.7


class Archive:
    """An index in a folder of its own, which is created when something is first added.

    Without `index` it is the one that the command line would use. `model` is a local copy of the model's repository,
    for machines that are never online. Where a method takes paths, they narrow it to those files and folders.

    Several indexes are searched as one, and only the first is added to.
    """

    def __init__(self, index: PathLike | Sequence[PathLike] | None = None, *, model: PathLike | None = None) -> None:
        folders = [index] if isinstance(index, str | os.PathLike) else index or [default_index()]
        self._catalogue, *self._others = map(Catalogue, dict.fromkeys(Path(folder).resolve() for folder in folders))
        self._whole = Union([self._catalogue, *self._others]) if self._others else self._catalogue
        self._searchers = Searchers(self._whole)
        self._loaded = Loaded()
        model = model or os.environ.get("EARMARK_MODEL")
        self._model = Path(model) if model else None

    @property
    def index(self) -> Path:
        return self._catalogue.folder

    def add(
        self,
        *paths: PathLike,
        workers: int | None = None,
        device: Device | str = Device.AUTO,
        cluster: str | None = None,
        progress: Callable[[Progress], None] | None = None,
    ) -> Update:
        """Index what is new or changed under `paths`, and return those files. A bad file is returned, not raised."""
        options = self._indexing(progress, workers, device, cluster)
        changed = update(self._catalogue, _absolute(paths), options, self._others)
        self._searchers.prepare(self._catalogue, options.report)
        return changed

    def watch(  # noqa: PLR0913 - those of `add`, and its own
        self,
        *paths: PathLike,
        terms: Terms = (),
        settle: float | None = None,
        stop: Event | None = None,
        workers: int | None = None,
        device: Device | str = Device.AUTO,
        cluster: str | None = None,
        progress: Callable[[Progress], None] | None = None,
        **options: Unpack[FindOptions],
    ) -> Iterator[Arrival]:
        """Index files as they arrive, until `stop` is set, and find `terms` in each new recording."""
        from earmark.indexing.alerts import Alerts, standing_search  # noqa: PLC0415 - a search does without them
        from earmark.indexing.watching import Watcher  # noqa: PLC0415

        watcher = Watcher(self._catalogue, _absolute(paths), self._indexing(progress, workers, device, cluster), settle)
        alerts = Alerts(self._catalogue, _absolute(paths), standing_search(self.search, terms, options))
        return alerts.follow(watcher.run(stop or Event(), tidy=lambda: self.add(progress=progress)))

    def prune(
        self, *paths: PathLike, force: bool = False, progress: Callable[[Progress], None] | None = None
    ) -> Pruning:
        """Remove the files under `paths` that were deleted. Those whose drive may be absent go only with `force`."""
        from earmark.indexing.pruning import prune  # noqa: PLC0415 - a search does without it

        pruning = prune(self._catalogue, _absolute(paths), self._options(progress).report, force=force)
        self.add(progress=progress)  # builds the postings of the segments that were rewritten
        return pruning

    def check(self, *, progress: Callable[[Progress], None] | None = None) -> list[Damage]:
        """Verify every file of the index. The recordings of a damaged segment become pending, for `add` to rebuild."""
        from earmark.indexing.checking import check  # noqa: PLC0415 - a search does without it

        report = self._options(progress).report
        return [damage for catalogue in (self._catalogue, *self._others) for damage in check(catalogue, report)]

    def find(
        self, term: str, *paths: PathLike, include_weak: bool = False, **options: Unpack[FindOptions]
    ) -> list[Hit]:
        """The accepted hits, by file and time. `min_score` moves that line; `include_weak` adds what is below it."""
        (hits,) = self.search([term], *paths, **options)
        return [hit for hit in hits if hit.accepted or include_weak][: options.get("limit")]

    def search(
        self, terms: Iterable[str] | Mapping[str, Iterable[str]], *paths: PathLike, **options: Unpack[FindOptions]
    ) -> Search[Hit]:
        """Find many terms at once, on all cores, and learn what was searched. A mapping gives each term's aliases."""
        reading, narrowing = read_options(options)
        requests = read_batch(reading, terms)
        searcher = self._searchers.of(_absolute(paths), Filter.of(options))
        return Search(searcher, [one.text for one in requests], lambda: searcher.find_each(requests, narrowing))

    def rank(self, request: str, *paths: PathLike, **options: Unpack[RankOptions]) -> list[Ranked]:
        """Recordings, or `passages` of them, for a request in prose, the best first."""
        (ranked,) = self.rank_each([request], *paths, **options)
        return ranked

    def rank_each(
        self, requests: Iterable[str], *paths: PathLike, **options: Unpack[RankOptions]
    ) -> Iterator[list[Ranked]]:
        """As `rank` for each request in turn, on all cores, and all on the archive as it stands now."""
        filters = FilterOptions(
            glob=options.pop("glob", None), since=options.pop("since", None), until=options.pop("until", None)
        )
        ranker = Ranker(**options)  # type: ignore[misc]
        asked = [(text, request_terms(text, Reading(lexicon=ranker.lexicon).read)) for text in listed(requests)]
        wanted = [term for _, terms in asked for term in terms]
        search = self.search(wanted, *paths, stem=True, lexicon=ranker.lexicon, **filters)
        answers = iter(search)
        return (ranker.rank(text, list(islice(answers, len(terms))), search.status) for text, terms in asked)

    def evaluate(
        self,
        reference: PathLike,
        *paths: PathLike,
        terms: Iterable[str] | None = None,
        ecf: PathLike | None = None,
        **reading: Unpack[ReadingOptions],
    ) -> Evaluation:
        """How well search does on the recordings that a reference covers. Without `terms`, some are drawn from it."""
        from earmark.evaluation.own import Experiment  # noqa: PLC0415 - `add` and `status` do without it

        experiment = Experiment(Path(reference), Path(ecf) if ecf else None, self.status(*paths), Reading(**reading))
        return experiment.run(terms, lambda wanted, files: self.search(wanted, *files, **reading))

    def like(
        self,
        clip: PathLike | Sequence[PathLike],
        *paths: PathLike,
        partial: bool = False,
        top: int | None = None,
        min_score: float | None = None,
        include_weak: bool = False,
        **filters: Unpack[FilterOptions],
    ) -> list[Likeness]:
        """The accepted hits for a spoken example, or takes of one word. `top` gives the best, however weak."""
        takes = [clip] if isinstance(clip, str | os.PathLike) else clip
        (hits,) = self.search_like(
            takes, *paths, together=True, partial=partial, top=top, min_score=min_score, **filters
        )
        return [hit for hit in hits if hit.accepted or include_weak or top]

    def search_like(
        self,
        clips: Iterable[PathLike] | Mapping[str, Iterable[PathLike]],
        *paths: PathLike,
        together: bool = False,
        partial: bool = False,
        top: int | None = None,
        min_score: float | None = None,
        progress: Callable[[Progress], None] | None = None,
        **filters: Unpack[FilterOptions],
    ) -> Search[Likeness]:
        """As `search`, for spoken examples. Each clip is its own query, unless they are takes to pool `together`.

        A mapping gives the takes of each label. Any that cannot be used are then `left_out`, and not an error.
        """
        from earmark.search.labelled import pool_by_label  # noqa: PLC0415 - `add` and `status` do without Numba
        from earmark.search.scoring import LikeOptions  # noqa: PLC0415

        check_names(filters, FilterOptions.__optional_keys__)
        check_score(min_score)
        labelled = {name: _parsed(takes) for name, takes in clips.items()} if isinstance(clips, Mapping) else {}
        parsed = list(chain.from_iterable(labelled.values())) if labelled else _parsed(clips)
        check_clips(len(parsed))
        if top is not None and top < 1:
            raise QueryError(f"the number of best hits is 1 or more, not {top}")
        if labelled and (partial or together):
            raise QueryError("labelled examples are pooled by label, and whole; leave out --partial and --together")
        if partial and together and len(parsed) > 1:
            raise QueryError("sections of several takes cannot be pooled; choose --partial or --together")
        searcher = self._searchers.of(_absolute(paths), Filter.of(filters))
        cut = self._examples(parsed, progress)
        queries, left_out = pool_by_label(labelled, cut)
        if not labelled:
            queries = [list(map(cut, parsed))] if together else [[cut(clip)] for clip in parsed]
        names, options = [takes[0].name for takes in queries], LikeOptions(partial, top, min_score)
        return Search(searcher, names, lambda: ([hits] for hits in searcher.like_each(queries, options)), left_out)

    def repeats(self, *paths: PathLike, min_seconds: float | None = None, digest: bool = False) -> list[list[Repeat]]:
        """Groups of stretches that say the same. A `digest` has the most repeated phrases within each recording."""
        if min_seconds is None:
            min_seconds = _PHRASE_SECONDS if digest else _REPEAT_SECONDS
        if not _SHORTEST_REPEAT_SECONDS <= min_seconds <= 86_400:
            raise QueryError(f"a repeat lasts from {_SHORTEST_REPEAT_SECONDS} s to a day, not {min_seconds} s")
        self._check_codes()
        return self._searchers.of(_absolute(paths)).repeats(min_seconds, digest=digest)

    def transcript(self, *paths: PathLike, phones: Notation | str | None = None) -> list[Word]:
        """The model's best guess, by file and time: words, or `phones` in a notation."""
        if phones is not None and phones not in list(Notation):
            raise QueryError(f"{phones!r}: phones are written as {', '.join(Notation)}")
        return self._searchers.of(_absolute(paths)).transcript(Notation(phones) if phones else None)

    def status(self, *paths: PathLike) -> Status:
        wanted = within(_absolute(paths))
        return Status(tuple(known.entry for known in self._whole.files() if wanted(known.name)))

    def _options(self, progress: Callable[[Progress], None] | None) -> IndexOptions:
        return IndexOptions(self._model, report=progress or (lambda _: None), loaded=self._loaded)

    def _indexing(
        self, progress: Callable[[Progress], None] | None, workers: int | None, device: str, cluster: str | None
    ) -> IndexOptions:
        if device not in Device:
            raise EarmarkError(f"{device!r}: the device is one of {', '.join(Device)}")
        return replace(self._options(progress), workers=workers, device=Device(device), cluster=cluster)

    def _check_codes(self) -> None:
        """Refuses indexes whose codes cannot be compared. A lone one is spared reading its weights."""
        if self._others:
            self._whole.code_weights()

    def _examples(self, clips: list[Clip], progress: Callable[[Progress], None] | None) -> Callable[[Clip], Example]:
        """A clip of an indexed recording is taken from the index, and needs neither the model nor the file."""
        from earmark.search.examples import cut_example  # noqa: PLC0415 - `add` and `status` do without Numba

        self._check_codes()
        indexed = current_files(self._whole, _absolute([clip.file for clip in clips]))
        hearings = {
            clip: [(clip, [shelf.segment for shelf in self._searchers.of(_absolute([clip.file])).shelves])]
            for clip in clips
            if absolute(clip.file) in indexed
        }
        if new := [clip for clip in clips if clip not in hearings]:
            from earmark.indexing.clips import hear_clips, read_windows  # noqa: PLC0415 - slow to import
            from earmark.indexing.ear import load_ear  # noqa: PLC0415

            sounds = [(clip, read_windows(clip)) for clip in new]
            ear = load_ear(self._options(progress), self._whole.code_weights())
            hearings |= dict(zip(new, hear_clips(ear, sounds), strict=True))
        return lambda clip: cut_example(hearings[clip])


class Search[Found: Hit]:
    """Iterate for each query's candidates in turn, accepted or not."""

    def __init__(
        self,
        searcher: Searcher,
        queries: list[str],
        run: Callable[[], Iterable[Iterable[list[Found]]]],
        left_out: Sequence[str] = (),
    ) -> None:
        self.queries = queries
        self.left_out = left_out
        self._searcher = searcher
        self._run = run

    def __iter__(self) -> Iterator[list[Found]]:
        return (list(chain.from_iterable(batches)) for batches in self._run())

    def stream(self) -> Iterator[list[Found]]:
        """The same candidates in batches, each as soon as it is known. A batch is of one query, and of whole files."""
        return chain.from_iterable(self._run())

    @property
    def status(self) -> Status:
        """The files that are searched, and those that would be had they been indexed."""
        return self._searcher.status

    @property
    def foreign_share(self) -> float:
        """The share of the speech that does not sound like English."""
        return self._searcher.foreign_share


def _parsed(clips: PathLike | Iterable[PathLike]) -> list[Clip]:
    return list(map(parse_clip, [clips] if isinstance(clips, str | os.PathLike) else clips))


def _absolute(paths: Sequence[PathLike]) -> list[Path]:
    return [absolute(Path(path)) for path in paths]
