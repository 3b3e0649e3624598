"""Reads the catalogue: which files are known, and which segments hold them."""

import json
import os
import sqlite3
from collections import defaultdict
from collections.abc import Callable, Container, Iterator
from contextlib import closing, contextmanager
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import NamedTuple, Self

from earmark.errors import StoreError
from earmark.records import WEIGHTS, Entry, State
from earmark.store.changes import ChangeWatch
from earmark.store.schema import FORMAT_VERSION, begin_upgrade, format_version
from earmark.store.seals import BrokenSealError, seal, sealed_rows, verify
from earmark.store.segment import SEGMENT_NAMES, DamagedSegmentError, Segment, SegmentFile

# The last is for a table or a column that the schema has lost.
_SIGNS_OF_DAMAGE = (sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB, sqlite3.SQLITE_ERROR)
_TO_REBUILD = "its part of the index is damaged; index it again"


class DamagedCatalogueError(StoreError):
    def __init__(self, folder: Path, cause: str, advice: str = "run `earmark status --check`") -> None:
        super().__init__(f"{folder}: the catalogue is damaged ({cause}); {advice}")
        self.cause = cause


class Stamp(NamedTuple):
    """What tells, without reading a file, that it has not changed."""

    size: int
    modified_ns: int

    @classmethod
    def of(cls, status: os.stat_result) -> Self:
        return cls(status.st_size, status.st_mtime_ns)


class KnownFile(NamedTuple):
    name: str
    """Its path, which takes long to get from a `Path`."""
    entry: Entry
    stamp: Stamp
    recording: str | None
    """The fingerprint of its content, once some of it is indexed."""
    former: str | None = None
    """What it held before it changed. That is not searched, and is kept until the new content can be read."""


@dataclass(frozen=True, eq=False)
class Listing:
    """The catalogue at one moment."""

    files: list[KnownFile]
    parts: dict[str, set[str]]
    """For each segment, the recordings that are alive in it."""
    checksums: dict[str, int]
    pieces: list[str]
    damaged: dict[str, set[str]] = field(default_factory=dict)
    """For each segment that is known to be damaged, its recordings. They are pending, and in none of `parts`."""

    @cached_property
    def by_name(self) -> dict[str, KnownFile]:
        return {known.name: known for known in self.files}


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

    @property
    def is_read_only(self) -> bool:
        return any(os.path.exists(path) and not os.access(path, os.W_OK) for path in (self.folder, self.path))

    @contextmanager
    def connect(self) -> Iterator[sqlite3.Connection]:
        """A connection in autocommit mode. Whatever goes wrong with the index inside it becomes a `StoreError`."""
        try:
            with closing(sqlite3.connect(self.path, timeout=60, isolation_level=None)) as database:
                if (version := format_version(database)) > FORMAT_VERSION:
                    raise StoreError(
                        f"{self.folder}: written by a newer Earmark, in format {version}; "
                        f"this one reads up to format {FORMAT_VERSION}, so upgrade it"
                    )
                yield database
        except sqlite3.Error as error:
            # One with no code is a broken seal, or text that is not UTF-8.
            code = getattr(error, "sqlite_errorcode", sqlite3.SQLITE_CORRUPT)
            if code & 0xFF in _SIGNS_OF_DAMAGE or code == sqlite3.SQLITE_IOERR_SHORT_READ:
                raise DamagedCatalogueError(self.folder, ascii(str(error))[1:-1][:80]) from error
            raise StoreError(f"{self.folder}: cannot use the index: {error}") from error
        except OSError as error:
            raise self.unusable(error) from error

    def listing(self) -> Listing:
        """It is the same object for as long as neither the catalogue nor any file that is mapped has changed."""
        version, listed, mapped = self._changes.version(), self._listed, self._mapped.copy()
        intact = {name: file for name, file in mapped.items() if file.maps.are_intact()}
        if listed and listed[0] == version and len(intact) == len(mapped):
            return listed[1]
        with self._reading() as database:
            listing = self._list(database)
        self._mapped = {name: file for name, file in intact.items() if name in listing.checksums}
        self._listed = version, listing
        return listing

    def verify(self) -> None:
        """All of the catalogue, where a search verifies only what it reads."""
        with self._reading() as database:
            verify(database)

    def files(self) -> list[KnownFile]:
        return self.listing().files

    def code_weights(self) -> bytes:
        """Codes compare only with codes from the same weights, so an index keeps those that it began with."""
        with self._reading() as database:
            kept = dict(sealed_rows(database, "heads")).get("codes")
        return bytes(kept) if kept else (WEIGHTS / "code.npz").read_bytes()

    def snapshot(self, wanted: Callable[[KnownFile], bool] = lambda _: True) -> Snapshot:
        while True:
            listing = self.listing()
            files = list(filter(wanted, listing.files))
            recordings = {file.recording for file in files}
            held = {name: its.intersection(recordings) for name, its in listing.parts.items()}
            try:
                parts = {self._segment(name, listing.checksums[name]): its for name, its in held.items() if its}
            except DamagedSegmentError:
                if self.listing() is listing:  # and so it has not just been merged away
                    raise
            except OSError as error:
                if self.listing() is listing:
                    raise self.unusable(error) from error
            else:
                return Snapshot(files, parts, listing.pieces)

    def _segment(self, name: str, checksum: int) -> SegmentFile:
        if not (file := self._mapped.get(name)):
            file = self._mapped[name] = SegmentFile.open(self.folder / name, checksum)
        return file

    def key(self, file: Path) -> bytes:
        """Files under the index's parent are kept relative to it, so that the two can move together."""
        parent = self.folder.parent
        return os.fsencode((file.relative_to(parent) if file.is_relative_to(parent) else file).as_posix())

    def file_of(self, key: bytes) -> Path:
        return self.folder.parent / os.fsdecode(key)

    def unusable(self, error: OSError) -> StoreError:
        return StoreError(f"{error.filename or self.folder}: cannot use the index: {error.strerror}")

    @contextmanager
    def _reading(self) -> Iterator[sqlite3.Connection]:
        """One read transaction. An index that does not exist yet reads as an empty one, and is not created."""
        # Looked for first, since a writer may begin at any moment: it writes the schema before any segment.
        has_segments = any(self.folder.glob(SEGMENT_NAMES))
        if self.path.exists():
            try:
                with self.connect() as database:
                    database.execute("BEGIN")
                    if format_version(database) > 0:
                        yield database
                        return
            except (ValueError, TypeError) as error:  # from the schema's text, or from format 1, which has no seals
                raise DamagedCatalogueError(self.folder, "it holds a value that cannot be") from error
        if has_segments:
            raise DamagedCatalogueError(self.folder, "it is empty or missing")
        with closing(sqlite3.connect(":memory:", isolation_level=None)) as database:
            begin_upgrade(database)
            seal(database)
            yield database

    def _list(self, database: sqlite3.Connection) -> Listing:
        """Tables are read whole and joined here, so that all that is used has passed its seal."""
        sealed_rows(database, "schema")
        parts = defaultdict(set)
        for recording, name in sealed_rows(database, "parts"):
            parts[name].add(recording)
        damaged = {name: parts[name] for (name,) in sealed_rows(database, "damaged")}
        lost = set[str]().union(*damaged.values())
        checksums = {name: checksum for name, _, checksum, _ in sealed_rows(database, "segments")}
        if not parts.keys() <= checksums.keys():
            raise BrokenSealError("a segment is not listed")
        pieces = json.loads(dict(sealed_rows(database, "inventories")).get("pieces", "[]"))
        sound = {name: its - lost for name, its in parts.items()}
        return Listing(self._files(database, lost), sound, checksums, pieces, damaged)

    def _files(self, database: sqlite3.Connection, lost: Container[str]) -> list[KnownFile]:
        recordings = {
            name: (State.PENDING, 0.0, _TO_REBUILD, *video)
            if name in lost
            else (State.INDEXED if resume_frame is None else State.PENDING, seconds, problem, *video)
            for name, seconds, resume_frame, problem, *video in sealed_rows(database, "recordings")
        }
        parent, files = os.fspath(self.folder.parent), []
        for path, size, modified, recording, state, problem in sorted(sealed_rows(database, "files")):
            name = os.path.normpath(os.path.join(parent, os.fsdecode(path)))
            file, stamp = Path(name), Stamp(size, modified)
            if state:
                files.append(KnownFile(name, Entry(file, State(state), 0.0, problem), stamp, None, recording))
            else:
                files.append(
                    KnownFile(name, Entry(file, *recordings.get(recording, [State.PENDING])), stamp, recording)
                )
        return files
