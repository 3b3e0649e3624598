"""The catalogue's schema, and reading it: which files are known, and which segments hold them."""

import json
import os
import sqlite3
from collections import defaultdict
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

from earmark.errors import StoreError
from earmark.records import WEIGHTS, Entry, State
from earmark.store.array_file import map_file
from earmark.store.changes import ChangeWatch
from earmark.store.segment import Segment, SegmentFile

FORMAT_VERSION = 1
SCHEMA = f"""
BEGIN;
CREATE TABLE recordings (
    fingerprint TEXT PRIMARY KEY, seconds REAL NOT NULL, resume_frame INTEGER, problem TEXT,
    frame_rate TEXT, timecode TEXT);
CREATE TABLE files (
    path BLOB PRIMARY KEY, size INTEGER NOT NULL, modified_ns INTEGER NOT NULL,
    recording TEXT, state TEXT, problem TEXT);
CREATE INDEX files_by_recording ON files (recording);
CREATE TABLE segments (name TEXT PRIMARY KEY, size INTEGER NOT NULL, checksum INTEGER NOT NULL, stale INTEGER NOT NULL);
CREATE TABLE streams (
    segment TEXT NOT NULL REFERENCES segments ON DELETE CASCADE, name TEXT NOT NULL,
    frames_per_second REAL NOT NULL, weights TEXT NOT NULL, PRIMARY KEY (segment, name));
CREATE TABLE parts (
    recording TEXT NOT NULL REFERENCES recordings ON DELETE CASCADE,
    segment TEXT NOT NULL REFERENCES segments ON DELETE CASCADE, PRIMARY KEY (recording, segment));
CREATE INDEX parts_by_segment ON parts (segment);
CREATE TRIGGER mark_stale AFTER DELETE ON parts BEGIN UPDATE segments SET stale = 1 WHERE name = old.segment; END;
CREATE TABLE inventories (stream TEXT PRIMARY KEY, symbols TEXT NOT NULL);
CREATE TABLE heads (stream TEXT PRIMARY KEY, weights BLOB NOT NULL);
PRAGMA user_version = {FORMAT_VERSION};
COMMIT;
"""
_FILES = """
SELECT path, size, modified_ns, recording,
    coalesce(state, CASE WHEN fingerprint IS NOT NULL AND resume_frame IS NULL THEN 'indexed' ELSE 'pending' END),
    coalesce(seconds, 0), coalesce(files.problem, recordings.problem), frame_rate, timecode
FROM files LEFT JOIN recordings ON recording = fingerprint ORDER BY path
"""


class Stamp(NamedTuple):
    """What tells, without reading a file, that it has not changed."""

    size: int
    modified_ns: int


@dataclass(frozen=True)
class KnownFile:
    entry: Entry
    stamp: Stamp
    recording: str | None
    """The fingerprint of its content, once some of it is indexed."""


@dataclass(frozen=True, eq=False)
class Listing:
    """The catalogue at one moment."""

    files: list[KnownFile]
    parts: dict[str, set[str]]
    """For each segment, the recordings that are alive in it."""
    checksums: dict[str, int]
    pieces: list[str]


@dataclass(frozen=True)
class Snapshot:
    """Part of the index at one moment. Writers cannot change it."""

    files: list[KnownFile]
    parts: dict[SegmentFile, set[str]]
    """For each segment, the recordings of `files` that it holds."""
    pieces: list[str]

    @cached_property
    def segments(self) -> list[Segment]:
        """Read whole. Each lists the extents of `files` only."""
        return [file.read().only(recordings) for file, recordings in self.parts.items()]


class Catalogue:
    def __init__(self, folder: Path) -> None:
        self.folder = folder.resolve()
        self.path = self.folder / "catalogue.sqlite"
        self._changes = ChangeWatch(self.path)
        self._listed: tuple[object, Listing] | None = None
        self._mapped: dict[str, SegmentFile] = {}

    @contextmanager
    def connect(self) -> Iterator[sqlite3.Connection]:
        """A connection in autocommit mode. Whatever goes wrong with the index inside it becomes a `StoreError`."""
        try:
            with closing(sqlite3.connect(self.path, timeout=60, isolation_level=None)) as database:
                if (version := format_version(database)) > FORMAT_VERSION:
                    raise StoreError(
                        f"{self.folder}: written by a newer Earmark (format {version}); upgrade to read it"
                    )
                yield database
        except sqlite3.Error as error:
            raise StoreError(f"{self.folder}: cannot use the index: {error}") from error
        except OSError as error:
            raise self._unusable(error) from error

    def listing(self) -> Listing:
        """It is the same object for as long as the catalogue has not changed."""
        version, listed = self._changes.version(), self._listed
        if listed and listed[0] == version:
            return listed[1]
        with self._reading() as database:
            parts = defaultdict(set)
            for recording, name in database.execute("SELECT * FROM parts"):
                parts[name].add(recording)
            inventory = database.execute("SELECT symbols FROM inventories WHERE stream = 'pieces'").fetchone()
            checksums = dict(database.execute("SELECT name, checksum FROM segments"))
            listing = Listing(self._files(database), parts, checksums, json.loads(inventory[0]) if inventory else [])
        self._mapped = {name: file for name, file in self._mapped.copy().items() if name in checksums}
        self._listed = version, listing
        return listing

    def files(self) -> list[KnownFile]:
        return self.listing().files

    def code_weights(self) -> bytes:
        """Codes compare only with codes from the same weights, so an index keeps those that it began with."""
        with self._reading() as database:
            kept = database.execute("SELECT weights FROM heads WHERE stream = 'codes'").fetchone()
        return bytes(kept[0]) if kept else (WEIGHTS / "code.npz").read_bytes()

    def snapshot(self, wanted: Callable[[KnownFile], bool] = lambda _: True) -> Snapshot:
        while True:
            listing = self.listing()
            files = list(filter(wanted, listing.files))
            recordings = {file.recording for file in files}
            held = {name: its.intersection(recordings) for name, its in listing.parts.items()}
            try:
                parts = {self._segment(name, listing.checksums[name]): its for name, its in held.items() if its}
            except OSError as error:
                if self.listing() is listing:  # and so it has not just been merged away
                    raise self._unusable(error) from error
            else:
                return Snapshot(files, parts, listing.pieces)

    def _segment(self, name: str, checksum: int) -> SegmentFile:
        if not (file := self._mapped.get(name)):
            file = self._mapped[name] = SegmentFile(self.folder / name, checksum, map_file(self.folder / name))
        return file

    def key(self, file: Path) -> bytes:
        """Files under the index's parent are kept relative to it, so that the two can move together."""
        parent = self.folder.parent
        return os.fsencode((file.relative_to(parent) if file.is_relative_to(parent) else file).as_posix())

    def _unusable(self, error: OSError) -> StoreError:
        return StoreError(f"{error.filename or self.folder}: cannot use the index: {error.strerror}")

    @contextmanager
    def _reading(self) -> Iterator[sqlite3.Connection]:
        """One read transaction. An index that does not exist yet reads as an empty one, and is not created."""
        if self.path.exists():
            with self.connect() as database:
                if format_version(database):
                    database.execute("BEGIN")
                    yield database
                    return
        with closing(sqlite3.connect(":memory:", isolation_level=None)) as database:
            database.executescript(f"{SCHEMA} BEGIN;")
            yield database

    def _files(self, database: sqlite3.Connection) -> list[KnownFile]:
        parent = self.folder.parent
        return [
            KnownFile(Entry(parent / os.fsdecode(path), State(state), *facts), Stamp(size, modified), recording)
            for path, size, modified, recording, state, *facts in database.execute(_FILES).fetchall()
        ]


def format_version(database: sqlite3.Connection) -> int:
    """0 until the schema has been written."""
    return int(database.execute("PRAGMA user_version").fetchone()[0])
