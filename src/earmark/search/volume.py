"""A segment's file together with its postings, which are built when they are missing or damaged."""

from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass

from earmark.cores import on_all_cores, usable_cores
from earmark.matching.cutting import Flat
from earmark.matching.pages import DamageError, Pages, page_sums, pages_of
from earmark.search.postings import Postings, build_postings
from earmark.search.shelf import open_shelves
from earmark.store import postings_file
from earmark.store.segment import Extent, SegmentFile


@dataclass(frozen=True)
class Contents:
    """No array may be read before its pages are checked."""

    extents: list[Extent]
    streams: Flat
    stream_pages: Pages
    postings: Postings
    pages: Pages


class Volume:
    def __init__(self, file: SegmentFile, pieces: list[str]) -> None:
        self._file, self._pieces = file, pieces
        self._contents = self._open(postings_file.load(file)) or self._build()
        self.extents = self._contents.extents
        self.frames = self.extents[-1].end

    def read[Result](self, reader: Callable[..., Result], *arguments: object) -> Result:
        """Calls `reader` with the contents. If it meets damage, that is repaired or, in the segment, reported."""
        try:
            return reader(self._contents, *arguments)
        except DamageError:
            self._contents = self._build()
            return reader(self._contents, *arguments)

    def _build(self) -> Contents:
        (shelf,) = open_shelves([self._file.read()], self._pieces)
        arrays = build_postings(shelf).arrays() | {"segment sums": page_sums(self._file.data)}
        arrays["sums"] = page_sums(postings_file.body(arrays))
        data = postings_file.to_bytes(arrays, segment=self._file.identity)
        # The mapped copy takes none of the process's own memory. Unless it was saved, the file is the damaged one.
        saved = postings_file.load(self._file) if postings_file.save(self._file.path, data) else data
        contents = self._open(saved if saved[-4:] == data[-4:] else data)
        assert contents
        return contents

    def _open(self, data: memoryview) -> Contents | None:
        arrays, header = postings_file.from_bytes(data) or ({}, {})
        if header.get("segment") != self._file.identity:
            return None
        segment, covered = self._file.unchecked(), header["arrays"]["sums"][1]
        return Contents(
            segment.extents,
            Flat(*segment.streams.arrays().values()),
            pages_of(self._file.data, arrays["segment sums"]),
            Postings.from_arrays(arrays),
            pages_of(data[:covered], arrays["sums"]),
        )


class Volumes:
    """Keeps volumes open from one search to the next."""

    def __init__(self) -> None:
        self._open: dict[SegmentFile, Volume] = {}

    def open(self, files: Sequence[SegmentFile], pieces: list[str]) -> list[Volume]:
        known = self._open.copy()
        unbuilt = [file for file in files if file not in known and not postings_file.path_of(file.path).exists()]
        known |= zip(unbuilt, on_all_cores(lambda file: Volume(file, pieces), unbuilt, usable_cores()), strict=True)
        self._open = known = known | {file: Volume(file, pieces) for file in files if file not in known}
        return [known[file] for file in files]

    def keep_only(self, names: Collection[str]) -> None:
        self._open = {file: volume for file, volume in self._open.items() if file.path.name in names}
