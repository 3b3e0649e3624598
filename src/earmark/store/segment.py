"""A segment: one immutable file with the runs of one or more recordings, as flat arrays."""

import os
import zlib
from collections.abc import Container, Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple, Self

from earmark.errors import StoreError
from earmark.records import Source
from earmark.store.array_file import pack, unpack
from earmark.streams import Run, Streams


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

    def read(self) -> Segment:
        """The checksum is verified first, because the kernels trust every offset in the file."""
        if zlib.crc32(self.data) != self.checksum:
            raise StoreError(
                f"{self.path}: this part of the index is damaged; restore it, or delete the index and index again"
            )
        return self.unchecked()

    def unchecked(self) -> Segment:
        arrays, header = unpack(self.data)
        return Segment(Streams.from_arrays(arrays), _extents(header["runs"]))


def _extents(rows: Sequence[Sequence[Any]]) -> list[Extent]:
    extents, first = [], 0
    for recording, track, channel, start_frame, frames in rows:
        extents.append(Extent(recording, Source(track, channel), start_frame, first, first + frames))
        first += frames
    return extents
