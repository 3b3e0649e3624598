"""Changes the index. A segment is synced before one transaction names it, so a crash loses only unpublished work."""

import json
import os
import sqlite3
import time
import uuid
from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Literal

from filelock import FileLock, Timeout

from earmark.errors import StoreError
from earmark.records import FRAME_SECONDS, Entry, Progress, State, Step
from earmark.store import postings_file, spare
from earmark.store.catalogue import Catalogue, Stamp
from earmark.store.drives import Drives, Place
from earmark.store.schema import FORMAT_VERSION, begin_upgrade, format_version
from earmark.store.seals import log_changes, seal, seal_changes
from earmark.store.segment import SEGMENT_NAMES, DamagedSegmentError, SegmentFile, write_segment
from earmark.streams import STEPS_PER_FRAME, Run

# Segments are deleted right after a commit, so that must outlast a power cut: EXTRA syncs the journal's removal too.
_SETTINGS = """
PRAGMA foreign_keys = ON; PRAGMA secure_delete = ON; PRAGMA temp_store = MEMORY;
PRAGMA synchronous = EXTRA; PRAGMA fullfsync = ON;
"""
_SOUND = "name NOT IN (SELECT segment FROM damaged)"
_FULL_SEGMENT_BYTES = 32 << 20
_SPARE_EVERY_SECONDS = 600

Weights = dict[str, str]
"""For each stream, the fingerprint of the weights that made it."""
Link = tuple[Path, Stamp, str]
"""A file, and the recording that it holds."""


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
def locked(catalogue: Catalogue, report: Callable[[Progress], None]) -> Iterator[None]:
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
        # Never opened if it exists: closing it would release the locks that this process's readers hold on it.
        with suppress(FileExistsError):
            os.close(os.open(catalogue.path, os.O_CREAT | os.O_EXCL | os.O_RDWR, 0o600))
    except OSError as error:
        lock.release()
        raise StoreError(f"{catalogue.folder}: cannot write the index: {error.strerror}; use --index DIR") from error
    try:
        yield
    finally:
        lock.release()


@contextmanager
def open_writer(catalogue: Catalogue, report: Callable[[Progress], None]) -> Iterator[Writer]:
    with locked(catalogue, report):
        catalogue.verify()  # a writer deletes whatever the catalogue does not name
        with catalogue.connect() as database:
            database.executescript(_SETTINGS)
            if format_version(database) < FORMAT_VERSION:
                with database:
                    begin_upgrade(database)
                    seal(database)
            log_changes(database)
            writer = Writer(catalogue, database)
            try:
                yield writer
            finally:
                writer.sweep()
                if not spare.is_current(catalogue.path):
                    spare.keep(catalogue.path)


class Writer:
    def __init__(self, catalogue: Catalogue, database: sqlite3.Connection) -> None:
        self._catalogue = catalogue
        self._database = database
        self._spared = time.monotonic()

    @cached_property
    def drives(self) -> Drives:
        file_of, rows = self._catalogue.file_of, self._database.execute("SELECT * FROM places")
        stamps = {known.entry.file: known.stamp for known in self._catalogue.files()}
        return Drives(self._catalogue.folder, stamps, {file_of(path): Place(*place) for path, *place in rows})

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
        """Record files that are not indexed.

        An unchanged one that is pending keeps its part. A changed one is no longer searched, but what it held is kept
        until it is read as something else: it may be half copied, or unreadable for a moment.
        """
        key = self._catalogue.key
        rows = [(key(entry.file), *stamp, entry.state, entry.problem) for entry, stamp in entries]
        with self._transaction() as database:
            database.executemany(
                f"""INSERT INTO files VALUES (?1, ?2, ?3, NULL, ?4, ?5) ON CONFLICT DO UPDATE
                SET size = ?2, modified_ns = ?3, state = ?4, problem = ?5,
                    recording = CASE WHEN ?4 != '{State.SKIPPED}' THEN recording END
                WHERE (size, modified_ns, coalesce(state, '{State.PENDING}'), problem) IS NOT (?2, ?3, ?4, ?5)""",
                rows,
            )

    def forget(self, files: Iterable[Path]) -> None:
        self.relink([], files)

    def relink(self, files: Sequence[Link], old_names: Iterable[Path]) -> None:
        """In one step, so that a recording that has moved is at no moment lost or doubled."""
        places = [self.drives.place_of(file) for file, _, _ in files]
        with self._transaction() as database:
            database.executemany("DELETE FROM files WHERE path = ?", [[self._catalogue.key(old)] for old in old_names])
            self._link(files, places)

    def mark(self, damaged: Collection[str] = (), sound: Collection[str] = ()) -> None:
        """A damaged segment is kept, and may be restored, until each of its recordings is rebuilt or removed."""
        with self._transaction() as database:
            database.executemany("DELETE FROM damaged WHERE segment = ?", [[name] for name in sound])
            database.executemany(
                "INSERT OR IGNORE INTO damaged SELECT name FROM segments WHERE name = ?", [[name] for name in damaged]
            )

    def restart(self, recordings: Iterable[str]) -> None:
        """They will be indexed again from their beginnings."""
        rows = [[recording] for recording in recordings]
        with self._transaction() as database:
            database.executemany("DELETE FROM parts WHERE recording = ?", rows)
            database.executemany(
                "UPDATE recordings SET seconds = 0, resume_frame = 0, problem = NULL WHERE fingerprint = ?", rows
            )

    def publish(self, parts: Sequence[Part], files: Sequence[Link], weights: Weights) -> None:
        """Add `parts`, and say which recording each of `files` holds."""
        places = [self.drives.place_of(file) for file, _, _ in files]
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
            self._link(files, places)
        if time.monotonic() - self._spared > _SPARE_EVERY_SECONDS:
            spare.keep(self._catalogue.path)
            self._spared = time.monotonic()

    def drop_orphans(self) -> None:
        """Erase the recordings that no file holds any more, from the segments too."""
        with self._transaction() as database:
            database.execute(
                "DELETE FROM recordings WHERE NOT EXISTS (SELECT 1 FROM files WHERE recording = fingerprint)"
            )
        query = f"SELECT name FROM segments WHERE stale AND ({_SOUND} OR name NOT IN (SELECT segment FROM parts))"
        for (name,) in self._database.execute(query).fetchall():
            self._rewrite([name], self._weights_of(name))

    def merge(self, weights: Weights) -> None:
        """Merge the smallest segments once they rival the next in size, so rewriting grows only logarithmically."""
        query = f"SELECT name, size FROM segments WHERE size < ? AND {_SOUND} ORDER BY size"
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
        for pattern in (SEGMENT_NAMES, SEGMENT_NAMES.replace("segment", "postings-*")):
            for path in self._catalogue.folder.glob(pattern):
                if path.name not in named:
                    with suppress(OSError):  # Windows refuses while a reader has it mapped; a later sweep gets it
                        path.unlink()

    def _link(self, files: Sequence[Link], places: Sequence[Place | None]) -> None:
        for (file, stamp, recording), place in zip(files, places, strict=True):
            key = self._catalogue.key(file)
            self._database.execute("REPLACE INTO files VALUES (?, ?, ?, ?, NULL, NULL)", (key, *stamp, recording))
            if place:
                self._database.execute("REPLACE INTO places VALUES (?, ?, ?, ?, ?)", (key, *place))

    def _weights_of(self, segment: str) -> Weights:
        return dict(self._database.execute("SELECT name, weights FROM streams WHERE segment = ?", [segment]))

    def _rewrite(self, names: list[str], weights: Weights) -> None:
        try:
            runs = [run for name in names for run in self._load("segment", name)]
        except DamagedSegmentError:  # now marked, and left where it is
            return
        with self._transaction() as database:
            database.executemany("DELETE FROM segments WHERE name = ?", [[name] for name in names])
            self._add_segment(runs, weights)
        self.sweep()

    def _load(self, column: Literal["recording", "segment"], value: str) -> list[tuple[str, Run]]:
        held = defaultdict(set)
        query = f"SELECT recording, name, checksum FROM parts JOIN segments ON name = segment WHERE {column} = ?"
        for recording, name, checksum in self._database.execute(query, [value]):
            held[self._catalogue.folder / name, checksum].add(recording)
        segments = []
        for (path, checksum), recordings in held.items():
            try:
                segments.append(SegmentFile.open(path, checksum).read().only(recordings))
            except DamagedSegmentError:
                self.mark(damaged=[path.name])
                raise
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
        with self._database:
            self._database.execute("BEGIN IMMEDIATE")
            yield self._database
            seal_changes(self._database)
