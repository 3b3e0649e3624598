"""The indexes that search is fitted on: `train-english`, clean and spoiled. They are built once, in the work folder."""

from pathlib import Path

from earmark.indexing.indexer import update
from earmark.indexing.options import IndexOptions
from earmark.records import FRAME_SECONDS
from earmark.search.shelf import Shelf, open_shelves
from earmark.store.catalogue import Catalogue
from training import corpus, derived


class IndexedSet:
    def __init__(self, name: str, audio: Path) -> None:
        catalogue = Catalogue(corpus.WORK / f"index-{name}")
        update(catalogue, [audio.resolve()], IndexOptions())
        snapshot = catalogue.snapshot(lambda _: True)
        self.shelves = open_shelves(snapshot)
        self.seconds = sum(file.entry.seconds for file in snapshot.files)
        self._names = {file.recording: file.entry.file.name for file in snapshot.files}

    def locate(self, shelf: Shelf, place: list[int]) -> tuple[str, float]:
        """The name of the file that a place is in, and the time of its middle."""
        run, first, last = place
        extent = shelf.segment.extents[run]
        return self._names[extent.recording], (
            extent.start_frame - extent.first + (first + last + 1) / 2
        ) * FRAME_SECONDS


def plain(name: str) -> IndexedSet:
    return IndexedSet(name, corpus.DATA / "speech" / name / "audio")


def english() -> list[IndexedSet]:
    """The clean set, then its spoiled copies. All have the references of `train-english`."""
    spoiled = [derived.spoiled_english(seed) for seed in (1,)]
    return [plain("train-english"), *(IndexedSet(folder.name, folder) for folder in spoiled)]
