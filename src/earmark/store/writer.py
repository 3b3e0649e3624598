"""Changes the index. A segment is synced before one transaction names it, so a crash loses only unpublished work."""

import json
import os
import sqlite3
import uuid
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from filelock import FileLock, Timeout

from earmark.errors import StoreError
from earmark.records import FRAME_SECONDS, Entry, Progress, Step
from earmark.store import postings_file
from earmark.store.array_file import map_file
from earmark.store.catalogue import SCHEMA, Catalogue, Stamp, format_version
from earmark.store.segment import SegmentFile, write_segment
from earmark.streams import STEPS_PER_FRAME, Run

_FULL_SEGMENT_BYTES = 32 << 20

Weights = dict[str, str]
"""For each stream, the fingerprint of the weights that made it."""


@dataclass(frozen=True)
class Part:
    """What there is to publish of one recording."""

    recording: str
    frame_rate: str | None = None
    timecode: str | None = None
    seconds: float = 0.0
    resume_frame: int | None = 0
    """None once the recording is finished. Its `runs` then replace those that were published before."""
    problem: str | None = None
    runs: Sequence[Run] = ()


@contextmanager
def open_writer(catalogue: Catalogue, report: Callable[[Progress], None]) -> Iterator[Writer]:
    """There is one writer at a time; a second waits here."""
    lock = FileLock(catalogue.folder / "writer.lock")
    try:
        if not catalogue.folder.is_dir():
            catalogue.folder.mkdir(mode=0o700, parents=True, exist_ok=True)
            (catalogue.folder / ".gitignore").write_text("*\n")
        try:
            lock.acquire(blocking=False)
        except Timeout:
            report(Progress(Step.WAITING))
            lock.acquire()
        os.close(os.open(catalogue.path, os.O_CREAT | os.O_RDWR, 0o600))
    except OSError as error:
        lock.release()
        raise StoreError(f"{catalogue.folder}: cannot write the index: {error.strerror}; use --index DIR") from error
    try:
        with catalogue.connect() as database:
            database.executescript("PRAGMA foreign_keys = ON; PRAGMA secure_delete = ON")
            if not format_version(database):
                database.executescript(SCHEMA)
            writer = Writer(catalogue, database)
            try:
                yield writer
            finally:
                writer.sweep()
    finally:
        lock.release()


class Writer:
    def __init__(self, catalogue: Catalogue, database: sqlite3.Connection) -> None:
        self._catalogue = catalogue
        self._database = database

    def resume_frames(self) -> dict[str, int | None]:
        """For each recording, where indexing goes on, or None if it is finished."""
        return dict(self._database.execute("SELECT fingerprint, resume_frame FROM recordings"))

    def runs_of(self, recording: str) -> list[Run]:
        return [run for _, run in self._load("recording", recording)]

    def code_weights(self) -> bytes:
        return self._catalogue.code_weights()

    def keep_inventories(self, inventories: dict[str, list[str]], code_weights: bytes) -> None:
        rows = [(stream, json.dumps(symbols)) for stream, symbols in inventories.items()]
        with self._transaction() as database:
            database.executemany("INSERT OR IGNORE INTO inventories VALUES (?, ?)", rows)
            database.execute("INSERT OR IGNORE INTO heads VALUES ('codes', ?)", [code_weights])

    def note(self, entries: Iterable[tuple[Entry, Stamp]]) -> None:
        """Record files that have nothing indexed. What they held stays until `drop_orphans`."""
        key = self._catalogue.key
        rows = [(key(entry.file), *stamp, entry.state, entry.problem) for entry, stamp in entries]
        with self._transaction() as database:
            database.executemany("REPLACE INTO files VALUES (?, ?, ?, NULL, ?, ?)", rows)

    def forget(self, files: Iterable[Path]) -> None:
        with self._transaction() as database:
            database.executemany("DELETE FROM files WHERE path = ?", [[self._catalogue.key(file)] for file in files])

    def publish(self, parts: Sequence[Part], files: Sequence[tuple[Path, Stamp, str]], weights: Weights) -> None:
        """Add `parts`, and say which recording each of `files` holds. A file that has moved loses its old name."""
        key = self._catalogue.key
        with self._transaction() as database:
            for part in parts:
                database.execute(
                    "INSERT INTO recordings VALUES (?, ?, ?, ?, ?, ?) ON CONFLICT DO UPDATE "
                    "SET seconds = excluded.seconds, resume_frame = excluded.resume_frame, problem = excluded.problem",
                    (part.recording, part.seconds, part.resume_frame, part.problem, part.frame_rate, part.timecode),
                )
                if part.resume_frame is None:
                    database.execute("DELETE FROM parts WHERE recording = ?", [part.recording])
            self._add_segment([(part.recording, run) for part in parts for run in part.runs], weights)
            for file, stamp, recording in files:
                for (old,) in database.execute("SELECT path FROM files WHERE recording = ?", [recording]).fetchall():
                    if not os.path.lexists(self._catalogue.folder.parent / os.fsdecode(old)):
                        database.execute("DELETE FROM files WHERE path = ?", [old])
                database.execute("REPLACE INTO files VALUES (?, ?, ?, ?, NULL, NULL)", (key(file), *stamp, recording))

    def drop_orphans(self) -> None:
        """Erase the recordings that no file holds any more, from the segments too."""
        self._database.execute(
            "DELETE FROM recordings WHERE NOT EXISTS (SELECT 1 FROM files WHERE recording = fingerprint)"
        )
        for (name,) in self._database.execute("SELECT name FROM segments WHERE stale").fetchall():
            self._rewrite([name], self._weights_of(name))

    def merge(self, weights: Weights) -> None:
        """Merge the smallest segments once they rival the next in size, so rewriting grows only logarithmically."""
        query = "SELECT name, size FROM segments WHERE size < ? ORDER BY size"
        small = self._database.execute(query, [_FULL_SEGMENT_BYTES]).fetchall()
        rows = [(name, size) for name, size in small if self._weights_of(name) == weights]
        total = count = 0
        for number, (_, size) in enumerate(rows, 1):
            if 2 * total >= size:
                count = number
            total += size
        if count:
            self._rewrite([name for name, _ in rows[:count]], weights)

    def sweep(self) -> None:
        """Delete the segments that the catalogue does not name, merged away or left by a crash, and their postings."""
        named = {name for (name,) in self._database.execute("SELECT name FROM segments")}
        named |= {postings_file.path_of(Path(name)).name for name in named}
        # Segments go first: a reader that saves postings then sees for itself that theirs has gone.
        for suffix in ("segment", "postings-*"):
            for path in self._catalogue.folder.glob(f"{'[0-9a-f]' * 32}.{suffix}"):
                if path.name not in named:
                    with suppress(OSError):  # Windows refuses while a reader has it mapped; a later sweep gets it
                        path.unlink()

    def _weights_of(self, segment: str) -> Weights:
        return dict(self._database.execute("SELECT name, weights FROM streams WHERE segment = ?", [segment]))

    def _rewrite(self, names: list[str], weights: Weights) -> None:
        runs = [run for name in names for run in self._load("segment", name)]
        with self._transaction() as database:
            database.executemany("DELETE FROM segments WHERE name = ?", [[name] for name in names])
            self._add_segment(runs, weights)
        self.sweep()

    def _load(self, column: Literal["recording", "segment"], value: str) -> list[tuple[str, Run]]:
        held = defaultdict(set)
        query = f"SELECT recording, name, checksum FROM parts JOIN segments ON name = segment WHERE {column} = ?"
        for recording, name, checksum in self._database.execute(query, [value]):
            held[self._catalogue.folder / name, checksum].add(recording)
        segments = [SegmentFile(path, its, map_file(path)).read().only(held[path, its]) for path, its in held]
        return [(extent.recording, segment.run(extent)) for segment in segments for extent in segment.extents]

    def _add_segment(self, runs: Sequence[tuple[str, Run]], weights: Weights) -> None:
        if not runs:
            return
        path = self._catalogue.folder / f"{uuid.uuid4().hex}.segment"
        checksum = write_segment(path, runs)
        database = self._database
        database.execute("INSERT INTO segments VALUES (?, ?, ?, 0)", (path.name, path.stat().st_size, checksum))
        streams = [(path.name, name, steps / FRAME_SECONDS, weights[name]) for name, steps in STEPS_PER_FRAME.items()]
        database.executemany("INSERT INTO streams VALUES (?, ?, ?, ?)", streams)
        database.executemany("INSERT INTO parts VALUES (?, ?)", {(recording, path.name) for recording, _ in runs})

    @contextmanager
    def _transaction(self) -> Iterator[sqlite3.Connection]:
        self._database.execute("BEGIN IMMEDIATE")
        with self._database:
            yield self._database
