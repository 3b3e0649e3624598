"""Gives the index's files their ids and short names. Only through an id does a request reach a file."""

import hashlib
import operator
import os
import threading
from functools import cached_property
from pathlib import Path

from fastapi import HTTPException

from earmark.archive import Archive
from earmark.records import Entry, State, Status
from earmark.store.decisions import Decisions
from earmark.web.schema import Recording


def as_text(text: str | Path) -> str:
    """A file's name may have bytes that JSON cannot hold."""
    return str(text).encode(errors="replace").decode()


def id_of(file: Path) -> str:
    return hashlib.sha256(os.fsencode(file)).hexdigest()[:20]


class Holdings:
    """The index's files at one moment."""

    def __init__(self, status: Status) -> None:
        self.status = status
        self.searchable = {entry.file: entry for entry in status.entries if entry.seconds}

    def entry(self, recording: str) -> Entry:
        """Never a file that was skipped or failed: that may be any document."""
        if recording not in self._by_id:
            raise HTTPException(404, "no indexed recording has this id; it may have moved, so search again")
        return self._by_id[recording]

    def name(self, file: Path) -> str:
        return as_text(str(file).removeprefix(self._folder))

    def described(self, entry: Entry) -> Recording:
        name, problem = self.name(entry.file), entry.problem and as_text(entry.problem)
        return Recording(id=id_of(entry.file), name=name, state=entry.state, seconds=entry.seconds, problem=problem)

    @cached_property
    def _by_id(self) -> dict[str, Entry]:
        return {id_of(file): entry for file, entry in self.searchable.items()}

    @cached_property
    def _folder(self) -> str:
        names = [str(entry.file) for entry in self.status.entries if entry.state is not State.SKIPPED]
        try:  # what the first and the last have in common, all have
            folder = os.path.commonpath([os.path.dirname(name) for name in (min(names), max(names))])
        except ValueError:  # there are none, or they are on different drives
            return ""
        return "" if folder == os.path.dirname(folder) else folder + os.sep


class LatestHoldings:
    def __init__(self, archive: Archive, decisions: Decisions) -> None:
        self._archive, self._decisions = archive, decisions
        self._lock = threading.Lock()
        self._latest = Holdings(Status(()))

    def __call__(self) -> Holdings:
        """The same object until the index changes. Decisions then follow any file that has moved."""
        with self._lock:
            status, before = self._archive.status(), self._latest.status.entries
            # By identity: a file that is indexed again may get an equal entry, and yet say something else.
            if len(status.entries) != len(before) or not all(map(operator.is_, status.entries, before, strict=True)):
                latest = Holdings(status)
                self._decisions.follow(latest.searchable.values())
                self._latest = latest
            return self._latest
