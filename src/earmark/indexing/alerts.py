"""Searches each recording once, when it is new to the index."""

import os
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from itertools import chain
from pathlib import Path

from earmark.errors import EarmarkError, QueryError
from earmark.query.options import FindOptions, Terms, listed, read_batch, read_options
from earmark.query.selection import FilterOptions, within
from earmark.records import Arrival, Hit, State, Update
from earmark.store.catalogue import Catalogue

# A fixed line. The usual one favours a term's best candidates, which every new recording has.
_MIN_SCORE = 0.5
_REMEMBERED_FILES = 1000

Find = Callable[[list[Path]], Iterable[list[Hit]]]


def standing_search(search: Callable[..., Iterable[list[Hit]]], terms: Terms, options: FindOptions) -> Find | None:
    """Any mistake in it is raised now, and not when the first recording comes."""
    if unfit := [name for name in (*FilterOptions.__optional_keys__, "limit", "sort") if options.get(name)]:
        raise QueryError(f"an alert is for every hit in every new recording; leave out {min(unfit)}")
    if options.get("min_score") is None:
        options = options | FindOptions(min_score=_MIN_SCORE)
    wanted = {term: listed(more) for term, more in terms.items()} if isinstance(terms, Mapping) else listed(terms)
    if not read_batch(read_options(options)[0], wanted):
        return None
    return lambda files: search(wanted, *files, **options)


class Alerts:
    """What is new is read from the catalogue, so a recording counts though another run indexed it."""

    def __init__(self, catalogue: Catalogue, roots: Sequence[Path], find: Find | None) -> None:
        self._catalogue, self._is_watched, self._find = catalogue, within(roots), find
        self._listing = catalogue.listing()
        self._seen = {known.recording for known in self._listing.files if known.entry.state is State.INDEXED}
        self._seen.update(*self._listing.damaged.values())
        self._told: dict[str, tuple[int, set[Hit]]] = {}

    def follow(self, updates: Iterable[Update]) -> Iterator[Arrival]:
        try:
            for update in updates:
                if (hits := self._new_hits()) or update.entries:
                    yield Arrival(update.entries, update.recognised, update.away, hits)
        except KeyboardInterrupt, EarmarkError:
            # What an unfinished batch has indexed will not be new to the next watcher.
            if hits := self._new_hits():
                yield Arrival((), hits=hits)
            raise

    def _new_hits(self) -> tuple[Hit, ...]:
        if not self._find or (listing := self._catalogue.listing()) is self._listing:
            return ()
        unseen = [one for one in listing.files if one.recording not in self._seen and one.entry.state is State.INDEXED]
        new = [known for known in unseen if self._is_watched(known.name)]
        found: dict[Path, set[Hit]] = {known.entry.file: set() for known in new}
        for hit in chain.from_iterable(self._find(list(found)) if new else []):
            if hit.accepted:
                found[hit.file].add(hit)
        self._listing = listing
        self._seen.update(known.recording for known in new)
        hits = [hit for one in new for hit in self._untold(one.entry.file, one.stamp.size, found[one.entry.file])]
        return tuple(sorted(hits, key=lambda hit: (hit.file, hit.start, hit.query)))

    def _untold(self, file: Path, size: int, hits: set[Hit]) -> set[Hit]:
        """A copy that stalls is indexed twice, and its first part has the same hits both times."""
        size_then, told = self._told.pop(os.fspath(file), (size, set()))
        if hits:
            self._told[os.fspath(file)] = size, hits
        if len(self._told) > _REMEMBERED_FILES:
            del self._told[next(iter(self._told))]
        return hits - told if size > size_then else hits
