"""The catalogue's schema, and reading it: which files are known, and which segments hold them."""

import json
import os
import sqlite3
from collections import defaultdict
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from earmark.errors import StoreError
from earmark.records import WEIGHTS, Entry, State
from earmark.store.segment import Segment, read_segment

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
    coalesce(seconds, 0), coalesce(files.problem, recordings.problem)
FROM files LEFT JOIN recordings ON recording = fingerprint ORDER BY path
"""
_READ_ATTEMPTS = 5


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


@dataclass(frozen=True)
class Snapshot:
    """Part of the index at one moment. Writers cannot change it."""

    files: list[KnownFile]
    segments: list[Segment]
    """Each lists the extents of `files` only."""
    pieces: list[str]


class Catalogue:
    def __init__(self, folder: Path) -> None:
        self.folder = folder.resolve()
        self.path = self.folder / "catalogue.sqlite"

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
            raise StoreError(f"{error.filename or self.folder}: cannot use the index: {error.strerror}") from error

    def files(self) -> list[KnownFile]:
        with self._reading() as database:
            return self._files(database)

    def code_weights(self) -> bytes:
        """Codes compare only with codes from the same weights, so an index keeps those that it began with."""
        with self._reading() as database:
            kept = database.execute("SELECT weights FROM heads WHERE stream = 'codes'").fetchone()
        return bytes(kept[0]) if kept else (WEIGHTS / "code.npz").read_bytes()

    def snapshot(self, wanted: Callable[[Path], bool]) -> Snapshot:
        attempts = _READ_ATTEMPTS
        while True:
            with self._reading() as database:
                files = [file for file in self._files(database) if wanted(file.entry.file)]
                inventory = database.execute("SELECT symbols FROM inventories WHERE stream = 'pieces'").fetchone()
                recordings = {file.recording for file in files}
                parts = [part for part in database.execute("SELECT * FROM parts") if part[0] in recordings]
                checksums = dict(database.execute("SELECT name, checksum FROM segments"))
                database.execute("COMMIT")
                try:
                    return Snapshot(files, self.load(parts, checksums), json.loads(inventory[0]) if inventory else [])
                except FileNotFoundError:  # merged away since the catalogue was read
                    if not (attempts := attempts - 1):
                        raise

    def load(self, parts: list[tuple[str, str]], checksums: dict[str, int]) -> list[Segment]:
        """The segments that hold `parts`, pairs of a recording and a segment's name, with those extents only."""
        held = defaultdict(set)
        for recording, name in parts:
            held[name].add(recording)
        segments = {name: read_segment(self.folder / name, checksums[name]) for name in held}
        return [
            Segment(segment.streams, [extent for extent in segment.extents if extent.recording in held[name]])
            for name, segment in segments.items()
        ]

    def key(self, file: Path) -> bytes:
        """Files under the index's parent are kept relative to it, so that the two can move together."""
        parent = self.folder.parent
        return os.fsencode((file.relative_to(parent) if file.is_relative_to(parent) else file).as_posix())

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
            KnownFile(
                Entry(parent / os.fsdecode(path), State(state), seconds, problem), Stamp(size, modified), recording
            )
            for path, size, modified, recording, state, seconds, problem in database.execute(_FILES).fetchall()
        ]


def format_version(database: sqlite3.Connection) -> int:
    """0 until the schema has been written."""
    return int(database.execute("PRAGMA user_version").fetchone()[0])
