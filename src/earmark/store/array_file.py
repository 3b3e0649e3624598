"""The layout of the index's files: flat arrays, then a JSON header that says where they are, then its length."""

import json
import mmap
import os
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

_ALIGNMENT = 64

Arrays = dict[str, NDArray[Any]]


def pack(arrays: Mapping[str, Sequence[NDArray[Any]]], **header: Any) -> Iterator[bytes]:
    """Each array is given in parts and written a part at a time, so that a merge copies nothing large."""
    places, offset = {}, 0
    for name, parts in arrays.items():
        kind, count = parts[0].dtype, sum(map(len, parts))
        places[name] = [kind.str, offset, count]
        yield from (part.astype(kind, casting="safe", copy=False).tobytes() for part in parts)
        yield (padding := bytes(-count * kind.itemsize % _ALIGNMENT))
        offset += count * kind.itemsize + len(padding)
    text = json.dumps({"arrays": places} | header).encode()
    yield text + len(text).to_bytes(8, "little")


def unpack(data: memoryview) -> tuple[Arrays, dict[str, Any]]:
    """The arrays are views of `data`."""
    header = json.loads(bytes(header_of(data)[:-8]))
    return {name: np.frombuffer(data, kind, count, at) for name, (kind, at, count) in header["arrays"].items()}, header


def header_of(data: memoryview) -> memoryview:
    return data[-8 - int.from_bytes(data[-8:], "little") :]


class Maps:
    """Maps files, and notices if one is then changed in place: to read past a new end would kill the process."""

    def __init__(self) -> None:
        self._mapped: dict[Path, os.stat_result] = {}

    def map(self, path: Path) -> memoryview:
        # An index may have more files than a process may keep open.
        untracked = {"trackfd": False} if os.name == "posix" else {}
        with path.open("rb") as file:
            self._mapped[path] = status = os.fstat(file.fileno())
            if not status.st_size:
                return memoryview(b"")
            return memoryview(mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ, **untracked))

    def are_intact(self) -> bool:
        """A file that was deleted or replaced is: its map keeps the old one."""
        for path, then in self._mapped.copy().items():
            with suppress(OSError):
                now = os.stat(path)
                if os.path.samestat(now, then) and (now.st_size, now.st_mtime_ns) != (then.st_size, then.st_mtime_ns):
                    return False
        return True
