"""The layout of the index's files: flat arrays, then a JSON header that says where they are, then its length."""

import json
import mmap
import os
from collections.abc import Iterator, Mapping, Sequence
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


def map_file(path: Path) -> memoryview:
    # An index may have more files than a process may keep open.
    untracked = {"trackfd": False} if os.name == "posix" else {}
    with path.open("rb") as file:
        empty = not os.fstat(file.fileno()).st_size
        return memoryview(b"" if empty else mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ, **untracked))
