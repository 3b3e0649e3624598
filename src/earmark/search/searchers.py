"""Keeps the latest searchers of an index for as long as it does not change, so that a second search starts warm.

Nothing here loads Numba until there is a search to make or postings to build: `add` and `status` mostly do without it.
"""

import os
from collections.abc import Callable, Sequence
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING

from earmark.errors import EarmarkError
from earmark.query.selection import Filter, within
from earmark.records import Progress, Step
from earmark.store.catalogue import Catalogue, Listing
from earmark.store.postings_file import overdue
from earmark.store.union import Union

if TYPE_CHECKING:
    from earmark.search.searcher import Searcher
    from earmark.search.volume import Volumes

_KEPT = 4
_NO_FILTER = Filter()


class Searchers:
    def __init__(self, catalogue: Catalogue | Union) -> None:
        self._catalogue = catalogue
        self._kept: dict[tuple[Listing, tuple[Path, ...], Filter], Searcher] = {}

    def of(self, roots: Sequence[Path], chosen: Filter = _NO_FILTER) -> Searcher:
        """For the files under `roots`, or for all if there are none, that pass the filter."""
        listing = self._catalogue.listing()
        key = listing, tuple(roots), chosen
        searcher = self._kept.get(key) or self._open(roots, chosen)
        others = [(old, kept) for old, kept in self._kept.items() if old[0] is listing and old != key]
        self._kept = dict([*others[1 - _KEPT :], (key, searcher)])
        return searcher

    def prepare(self, catalogue: Catalogue, report: Callable[[Progress], None]) -> None:
        """Builds now the postings of one index that the next search would have to wait for."""
        snapshot = catalogue.snapshot()
        if (files := overdue(snapshot.parts)) and os.access(catalogue.folder, os.W_OK):
            report(Progress(Step.POSTING))
            self._volumes.open(files, snapshot.pieces)

    @cached_property
    def _volumes(self) -> Volumes:
        from earmark.search.volume import Volumes  # noqa: PLC0415

        return Volumes()

    def _open(self, roots: Sequence[Path], chosen: Filter) -> Searcher:
        from earmark.search.searcher import Searcher  # noqa: PLC0415

        is_under, passes = within(roots), chosen.test()
        snapshot = self._catalogue.snapshot(
            lambda known: is_under(known.entry.file) and passes(known.entry.file, known.stamp.modified_ns)
        )
        listing = self._catalogue.listing()
        if not snapshot.files:
            subject = ", ".join(map(str, roots)) or self._catalogue.folder
            if any(is_under(known.entry.file) for known in listing.files):
                raise EarmarkError(f"{subject}: no recording there matches --glob, --since and --until; widen them")
            raise EarmarkError(f"{subject}: no recordings are indexed there; add some with `earmark index PATH`")
        self._volumes.keep_only(listing.checksums)
        return Searcher(snapshot, self._volumes)
