"""A segment: one immutable file with the runs of one or more recordings, as flat arrays."""

import json
import mmap
import os
import zlib
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple, Self

import numpy as np

from earmark.errors import StoreError
from earmark.records import Source
from earmark.streams import Run, Streams

_ALIGNMENT = 64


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

    def run(self, extent: Extent) -> Run:
        return Run(extent.source, extent.start_frame, self.streams.frames(extent.first, extent.end))


def write_segment(path: Path, runs: Sequence[tuple[str, Run]]) -> int:
    """Write and sync the runs, each with its recording's fingerprint. Returns the file's checksum."""
    checksum = 0
    with open(path, "xb", opener=partial(os.open, mode=0o600)) as file:
        for chunk in _chunks(runs):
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


def _chunks(runs: Sequence[tuple[str, Run]]) -> Iterator[bytes]:
    """A run at a time, so that a merge holds no copy of the segments that it reads."""
    parts, arrays, offset = [run.streams.arrays() for _, run in runs], {}, 0
    for name, first in parts[0].items():
        count = sum(len(part[name]) for part in parts)
        arrays[name] = [first.dtype.str, offset, count]
        yield from (part[name].astype(first.dtype, casting="safe", copy=False).tobytes() for part in parts)
        yield (padding := bytes(-count * first.itemsize % _ALIGNMENT))
        offset += count * first.itemsize + len(padding)
    rows = [[recording, *run.source, run.start_frame, len(run.streams)] for recording, run in runs]
    header = json.dumps({"arrays": arrays, "runs": rows}).encode()
    yield header + len(header).to_bytes(8, "little")


def read_segment(path: Path, checksum: int) -> Segment:
    """The checksum is verified first, because the kernels trust every offset in the file."""
    with path.open("rb") as file:
        data = mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ) if path.stat().st_size else b""
    if zlib.crc32(data) != checksum:
        raise StoreError(f"{path}: this part of the index is damaged; restore it, or delete the index and index again")
    header = json.loads(data[-8 - int.from_bytes(data[-8:], "little") : -8])
    arrays = {name: np.frombuffer(data, kind, count, at) for name, (kind, at, count) in header["arrays"].items()}
    return Segment(Streams.from_arrays(arrays), _extents(header["runs"]))


def _extents(rows: Sequence[Sequence[Any]]) -> list[Extent]:
    extents, first = [], 0
    for recording, track, channel, start_frame, frames in rows:
        extents.append(Extent(recording, Source(track, channel), start_frame, first, first + frames))
        first += frames
    return extents
