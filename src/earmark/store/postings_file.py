"""Keeps a segment's postings in a file beside it. They are derived from it, so losing them loses nothing."""

import os
import tempfile
import zlib
from collections.abc import Collection
from contextlib import suppress
from pathlib import Path
from typing import Any

from earmark.store.array_file import Arrays, header_of, pack, unpack
from earmark.store.segment import SegmentFile

# It changes whenever postings are built or read differently.
SUFFIX = ".postings-1"
# An index up to this size is scanned, and needs none. Those of a segment up to that size take no time to build.
SMALL_INDEX_BYTES, _SMALL_SEGMENT_BYTES = 28 << 20, 1 << 20


def path_of(segment: Path) -> Path:
    return segment.with_suffix(SUFFIX)


def overdue(segments: Collection[SegmentFile]) -> list[SegmentFile]:
    """Those that have no postings, and whose postings a search would have to wait for."""
    if sum(len(file.data) for file in segments) <= SMALL_INDEX_BYTES:
        return []
    return [file for file in segments if len(file.data) > _SMALL_SEGMENT_BYTES and not path_of(file.path).exists()]


def body(arrays: Arrays) -> memoryview:
    """How a file with these arrays begins."""
    return memoryview(b"".join(list(pack({name: [array] for name, array in arrays.items()}))[:-1]))


def to_bytes(arrays: Arrays, **header: Any) -> memoryview:
    data = b"".join(pack({name: [array] for name, array in arrays.items()}, **header))
    return memoryview(data + _seal(memoryview(data)))


def from_bytes(data: memoryview) -> tuple[Arrays, dict[str, Any]] | None:
    """None if the header is damaged. The arrays are checked later, as they are read."""
    return unpack(data[:-4]) if len(data) > 4 and _seal(data[:-4]) == data[-4:] else None


def load(segment: SegmentFile) -> memoryview:
    try:
        return segment.maps.map(path_of(segment.path))
    except OSError:
        return memoryview(b"")


def save(segment: Path, data: memoryview) -> bool:
    """Any reader may do this, and none has to: an index that cannot be written to is still searched."""
    with (
        suppress(OSError),
        tempfile.NamedTemporaryFile(
            dir=segment.parent, prefix=f"{path_of(segment).name}-", delete_on_close=False
        ) as draft,
    ):
        draft.write(data)
        draft.close()
        os.replace(draft.name, path_of(segment))
        if not segment.exists():  # merged away meanwhile, perhaps to erase a recording
            path_of(segment).unlink()
        return True
    return False


def _seal(data: memoryview) -> bytes:
    return zlib.crc32(header_of(data)).to_bytes(4, "little")
