"""A segment: one immutable file with the runs of one or more recordings, as flat arrays."""

import errno
import os
import zlib
from collections.abc import Container, Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple, Self

from earmark.errors import StoreError
from earmark.records import Source
from earmark.store.array_file import Maps, header_of, pack, unpack
from earmark.streams import Run, Streams

SEGMENT_NAMES = f"{'[0-9a-f]' * 32}.segment"


class DamagedSegmentError(StoreError):
    def __init__(self, path: Path, cause: str = "this part of the index is damaged") -> None:
        super().__init__(f"{path}: {cause}; run `earmark status --check`, then index the recordings that it names")


class Extent(NamedTuple):
    """Where a run lies in its segment's streams, and in its recording."""

    recording: str
    source: Source
    start_frame: int
    first: int
    end: int


@dataclass(frozen=True)
class Segment:
    streams: Streams
    extents: list[Extent]

    @classmethod
    def holding(cls, recording: str, runs: Sequence[Run]) -> Self:
        """In memory only."""
        rows = [(recording, *run.source, run.start_frame, len(run.streams)) for run in runs]
        return cls(Streams.concatenate([run.streams for run in runs]), _extents(rows))

    def only(self, recordings: Container[str]) -> Segment:
        return Segment(self.streams, [extent for extent in self.extents if extent.recording in recordings])

    def run(self, extent: Extent) -> Run:
        return Run(extent.source, extent.start_frame, self.streams.frames(extent.first, extent.end))


def write_segment(path: Path, runs: Sequence[tuple[str, Run]]) -> int:
    """Write and sync the runs, each with its recording's fingerprint. Returns the file's checksum."""
    parts, checksum = [run.streams.arrays() for _, run in runs], 0
    rows = [[recording, *run.source, run.start_frame, len(run.streams)] for recording, run in runs]
    with open(path, "xb", opener=partial(os.open, mode=0o600)) as file:
        for chunk in pack({name: [part[name] for part in parts] for name in parts[0]}, runs=rows):
            file.write(chunk)
            checksum = zlib.crc32(chunk, checksum)
        file.flush()
        os.fsync(file.fileno())
    if os.name == "posix":  # elsewhere a folder cannot be opened, and needs no sync
        folder = os.open(path.parent, os.O_RDONLY)
        try:
            os.fsync(folder)
        finally:
            os.close(folder)
    return checksum


@dataclass(frozen=True, eq=False)
class SegmentFile:
    """Once mapped, it stays readable though a merge deletes it."""

    path: Path
    checksum: int
    data: memoryview
    maps: Maps
    """Of this file, and of its postings."""

    @classmethod
    def open(cls, path: Path, checksum: int) -> Self:
        maps = Maps()
        try:
            return cls(path, checksum, maps.map(path), maps)
        except FileNotFoundError as error:
            raise DamagedSegmentError(path, error.strerror or "it is missing") from error

    @property
    def identity(self) -> list[int]:
        """What its postings know it by."""
        return [self.checksum, len(self.data), zlib.crc32(header_of(self.data))]

    def read(self) -> Segment:
        """The checksum is verified first, because the kernels trust every offset in the file."""
        if zlib.crc32(self.data) != self.checksum:
            raise DamagedSegmentError(self.path)
        return self.unchecked()

    def unchecked(self) -> Segment:
        arrays, header = unpack(self.data)
        return Segment(Streams.from_arrays(arrays), _extents(header["runs"]))


def damage_in(path: Path, checksum: int) -> str | None:
    """What is wrong with a segment's file. It is read and not mapped, so that a bad sector is an error, not a crash."""
    found = 0
    try:
        with path.open("rb") as file:
            while chunk := file.read(1 << 20):
                found = zlib.crc32(chunk, found)
    except FileNotFoundError:
        return "it is missing"
    except OSError as error:
        if error.errno != errno.EIO:
            raise
        return f"it cannot be read: {error.strerror}"
    return None if found == checksum else "its checksum is wrong"


def _extents(rows: Sequence[Sequence[Any]]) -> list[Extent]:
    extents, first = [], 0
    for recording, track, channel, start_frame, frames in rows:
        extents.append(Extent(recording, Source(track, channel), start_frame, first, first + frames))
        first += frames
    return extents
