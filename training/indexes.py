"""The indexes that search is fitted on: the training sets, clean and spoiled. They are built once, in the work folder.

Each recording's phones come from a head that was not trained on it.
"""

from dataclasses import replace
from functools import cache
from pathlib import Path

import earmark
from earmark.indexing.indexer import update
from earmark.indexing.options import IndexOptions
from earmark.records import FRAME_SECONDS
from earmark.search.shelf import Shelf, open_shelves
from earmark.store.catalogue import Catalogue
from earmark.store.segment import Segment
from training import corpus, splits


class IndexedSet:
    def __init__(self, name: str, audio: Path) -> None:
        catalogue = Catalogue(corpus.WORK / f"index-{corpus.name_of(audio)}")
        for fold in splits.FOLDS:
            files = [audio.resolve() / file for file, its in splits.folds(name).items() if its == fold]
            update(catalogue, files, IndexOptions(phone_head=splits.phone_head(fold)))
        snapshot = catalogue.snapshot()
        self.shelves = open_shelves(snapshot.segments, snapshot.pieces)
        self.seconds = sum(file.entry.seconds for file in snapshot.files)
        self._names = {file.recording: file.entry.file.name for file in snapshot.files}

    def segments_of(self, file: str) -> list[Segment]:
        """With the extents of that file only."""
        return [
            replace(shelf.segment, extents=extents)
            for shelf in self.shelves
            if (extents := [extent for extent in shelf.segment.extents if self._names[extent.recording] == file])
        ]

    def frames(self, shelf: Shelf, place: list[int]) -> tuple[str, int, int]:
        """The name of the file that a place is in, and its first and last frame there."""
        run, first, last = place
        extent = shelf.segment.extents[run]
        shift = extent.start_frame - extent.first
        return self._names[extent.recording], first + shift, last + shift

    def locate(self, shelf: Shelf, place: list[int]) -> tuple[str, float]:
        """The name of the file that a place is in, and the time of its middle."""
        file, first, last = self.frames(shelf, place)
        return file, (first + last + 1) / 2 * FRAME_SECONDS


@cache
def of(name: str) -> list[IndexedSet]:
    """The clean set, then its spoiled copy. Both have its references."""
    return [IndexedSet(name, audio) for audio in splits.versions(name)]


def half_spoiled() -> Path:
    """`train-english`, with every other chapter spoiled, and the heads that are shipped."""
    versions, archive = splits.versions("train-english"), earmark.Archive(corpus.WORK / "index-half-spoiled")
    archive.add(*(versions[1 - n % 2] / path.name for n, path in enumerate(corpus.recordings("train-english"))))
    return archive.index
