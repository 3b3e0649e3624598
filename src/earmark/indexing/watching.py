"""Indexes files as they arrive.

It lists the folders again and again. A system's notices of change would be cheaper, but a network mount gives none
for what other machines write, and a drive that comes back gives none at all.
"""

import os
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from threading import Event

from earmark.errors import EarmarkError, ReadOnlyError
from earmark.indexing.discovery import Found
from earmark.indexing.indexer import Work, carry_out, check_roots, compare
from earmark.indexing.options import IndexOptions
from earmark.records import State, Update
from earmark.store.catalogue import Catalogue

_USUAL_SETTLE_SECONDS, _LONGEST_SETTLE_SECONDS = 5, 86_400
_SHORTEST_REST_SECONDS, _USUAL_REST_SECONDS = 0.05, 1
# A large folder or a slow server is listed for at most a tenth of the time.
_RESTS_A_LISTING = 9
_FIRST_RETRY_SECONDS, _LONGEST_RETRY_SECONDS = 60, 86_400
# A backlog is taken in portions, so that its hits are told as it goes and other runs get their turn.
_BATCH_FILES, _BATCH_BYTES = 64, 64 << 20
# What browsers and transfer programs call a file until it is whole.
_UNFINISHED = (".part", ".partial", ".filepart", ".crdownload", ".download", ".tmp", ".!qb")


@dataclass
class _Candidate:
    """A file that needs reading."""

    sign: object
    due: float
    retry_seconds: float = 0
    """0 until it has been tried."""


class Watcher:
    def __init__(
        self, catalogue: Catalogue, roots: Sequence[Path], options: IndexOptions, settle: float | None
    ) -> None:
        """A file is read once it has not changed for `settle` seconds."""
        settle = _USUAL_SETTLE_SECONDS if settle is None else settle
        if not roots:
            raise EarmarkError("no folder was given; name those to watch")
        if not 0 <= settle <= _LONGEST_SETTLE_SECONDS:
            raise EarmarkError(f"a file settles in 0 seconds to a day, not in {settle} s")
        if catalogue.is_read_only:
            raise ReadOnlyError(f"{catalogue.folder}: read-only, so nothing can be added to it; use --index DIR")
        check_roots(catalogue, roots)
        self._catalogue, self._roots, self._options, self._settle = catalogue, roots, options, settle
        self._candidates: dict[Path, _Candidate] = {}
        self._listing_seconds = 0.0

    def run(self, stop: Event, tidy: Callable[[], object]) -> Iterator[Update]:
        """Until `stop` is set. Before each rest there is an empty update and, if work was done, a call of `tidy`."""
        usual = max(_SHORTEST_REST_SECONDS, min(_USUAL_REST_SECONDS, self._settle / 2))
        while not stop.is_set():
            update = None
            for update in self.look(time.monotonic()):
                yield update
                if stop.is_set():
                    return
            if update:
                tidy()
            yield Update(())
            stop.wait(max(usual, _RESTS_A_LISTING * self._listing_seconds))

    def look(self, now: float) -> Iterator[Update]:
        """Lists the folders once, and indexes what has settled by `now`."""
        began = time.monotonic()
        to_read, to_forget = compare(self._catalogue, self._roots)
        settled = self._settled(to_read, now)
        self._listing_seconds = time.monotonic() - began
        if not (settled or to_forget):
            return
        # All renames come first, or a batch could erase a recording whose old name a new file has taken.
        relinked = self._carry_out(settled, to_forget, hear=False)
        if relinked.entries:
            yield relinked
        for batch in _batches([found for found in settled if found.file not in relinked.recognised]):
            done = self._carry_out(batch, [], hear=True)
            repeated = {found.file for found in batch if self._candidates[found.file].retry_seconds}
            for candidate in (self._candidates[found.file] for found in batch):
                candidate.retry_seconds = min(
                    2 * candidate.retry_seconds or _FIRST_RETRY_SECONDS, _LONGEST_RETRY_SECONDS
                )
                candidate.due = now + time.monotonic() - began + candidate.retry_seconds
            news = [one for one in done.entries if one.state is not State.FAILED or one.file not in repeated]
            if news:
                yield Update(tuple(news), done.recognised, done.away)

    def _settled(self, files: Sequence[Found], now: float) -> list[Found]:
        before, self._candidates = self._candidates, {}
        settled = []
        for found in files:
            if found.file.suffix.lower() in _UNFINISHED:
                continue
            sign, candidate = _sign(found), before.get(found.file)
            if not candidate or candidate.sign != sign:
                candidate = _Candidate(sign, now + self._settle)
            self._candidates[found.file] = candidate
            if now >= candidate.due:
                settled.append(found)
        return settled

    def _carry_out(self, files: Sequence[Found], to_forget: list[Path], *, hear: bool) -> Update:
        def plan() -> Work:
            """Less what has changed again while it waited its turn, and what another run has indexed."""
            known = self._catalogue.listing().by_name
            done = {
                found
                for found in files
                if (its := known.get(os.fspath(found.file)))
                and (its.stamp, its.entry.state) == (found.stamp, State.INDEXED)
            }
            still = [one for one in files if one not in done and _sign(one) == self._candidates[one.file].sign]
            return Work(still, [file for file in to_forget if not os.path.isfile(file)])

        return carry_out(self._catalogue, plan, self._options, hear=hear)


def _sign(found: Found) -> object:
    """Differs whenever a file is written to, even by a copy that sets its size and time beforehand."""
    if not found.problem:
        # Opening it makes a network client ask the server, where it would otherwise trust its cache.
        with suppress(OSError), open(found.file, "rb", buffering=0) as file:
            status = os.fstat(file.fileno())
            return found.stamp, status.st_size, status.st_mtime_ns, status.st_ctime_ns
    return found, os.path.lexists(found.file)


def _batches(files: Sequence[Found]) -> Iterator[list[Found]]:
    batch: list[Found] = []
    for found in files:
        batch.append(found)
        if len(batch) == _BATCH_FILES or sum(one.stamp.size for one in batch) >= _BATCH_BYTES:
            yield batch
            batch = []
    if batch:
        yield batch
