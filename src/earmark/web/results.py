"""Runs each search in the background and keeps its candidates, so that paging and the threshold need no new one."""

import secrets
import threading
import time
from collections.abc import Iterable, Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
from fastapi import HTTPException
from numpy.typing import NDArray

from earmark.records import Hit, Ranked
from earmark.web import limits

_KEPT_RESULTS, _KEPT_HITS = 256, 500_000
# A search that nobody has asked about for so long has lost its reader.
_PATIENCE_SECONDS = 30
_COLUMNS = np.dtype([("score", "f8"), ("start", "f8"), ("accepted", "?"), ("query", "i4"), ("file", "i4")], align=True)


class Result:
    """The candidates of one search, accepted or not. They only ever grow."""

    def __init__(self, queries: Sequence[str], notes: Sequence[str] = (), ranking: Sequence[Ranked] = ()) -> None:
        self.id = secrets.token_urlsafe(12)
        self.queries = {query: number for number, query in enumerate(dict.fromkeys(queries))}
        self.notes = list(notes)
        self.passages = [ranked for ranked in ranking for _ in ranked.matches]
        """For a ranking, each hit's."""
        self.hits: list[Hit] = []
        self.finished = threading.Event()
        self.is_dropped = False
        self._rows = np.empty(0, _COLUMNS)
        self._files: dict[Path, int] = {}
        self._error: Exception | None = None
        self._lock = threading.Lock()
        self._readers, self._last_read = 0, time.monotonic()

    def rows(self) -> NDArray[np.void]:
        """One for each hit so far."""
        with self._lock:
            return self._rows[: len(self.hits)]

    def wait(self, seconds: float | None) -> bool:
        """Whether the search is complete."""
        with self._lock:
            self._readers += 1
        complete = self.finished.wait(seconds)
        with self._lock:
            self._readers, self._last_read = self._readers - 1, time.monotonic()
        if self._error:
            raise self._error
        return complete

    def fill(self, batches: Iterable[Sequence[Hit]]) -> None:
        try:
            for batch in batches:
                if self.is_dropped or (not self._readers and time.monotonic() - self._last_read > _PATIENCE_SECONDS):
                    self._error = _gone()
                    break
                self._add(batch)
        except Exception as error:  # it is raised in whoever waits
            self._error = error
        finally:
            self.finished.set()

    def _add(self, batch: Sequence[Hit]) -> None:
        files, queries = self._files, self.queries
        rows = [
            (hit.score, hit.start, hit.accepted, queries.get(hit.query, -1), files.setdefault(hit.file, len(files)))
            for hit in batch
        ]
        with self._lock:
            first, end = len(self.hits), len(self.hits) + len(batch)
            if end > len(self._rows):
                self._rows = np.concatenate([self._rows[:first], np.empty(end, _COLUMNS)], dtype=_COLUMNS)
            self._rows[first:end] = rows
            self.hits += batch


class Results:
    def __init__(self) -> None:
        self._pool = ThreadPoolExecutor(limits.RUNNING_SEARCHES)
        self._lock = threading.Lock()
        self._kept: dict[str, Result] = {}
        """The one that was used last comes last."""

    def start(self, result: Result, batches: Iterable[Sequence[Hit]]) -> Result:
        with self._lock:
            finished = [old for old in self._kept.values() if old.finished.is_set()]
            if len(self._kept) - len(finished) >= limits.RUNNING_SEARCHES:
                raise HTTPException(429, f"{limits.RUNNING_SEARCHES} searches are running; try again when one ends")
            hits = sum(len(old.hits) for old in finished)
            for old in finished[:-1]:
                if hits > _KEPT_HITS or len(self._kept) >= _KEPT_RESULTS:
                    hits -= len(self._kept.pop(old.id).hits)
            self._kept[result.id] = result
        self._pool.submit(result.fill, batches)
        return result

    def get(self, name: str) -> Result:
        with self._lock:
            if name not in self._kept:
                raise _gone()
            self._kept[name] = self._kept.pop(name)
            return self._kept[name]

    def drop(self, name: str) -> None:
        with self._lock:
            if result := self._kept.pop(name, None):
                result.is_dropped = True

    def close(self) -> None:
        for name in list(self._kept):
            self.drop(name)
        self._pool.shutdown(wait=False)


def _gone() -> HTTPException:
    return HTTPException(410, "these results are no longer kept; search again")
