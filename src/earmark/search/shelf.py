"""One segment, opened for searching: its lattice as the kernels take it, and its best path as words."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from earmark.matching.best_path import BestPath, best_path
from earmark.matching.frames import Frames, Integers, frames_of
from earmark.spelling import letter_text, spell_pieces
from earmark.store.catalogue import Snapshot
from earmark.store.segment import Segment


@dataclass(frozen=True)
class Shelf:
    """A place on a shelf is a row of (run, first frame, last frame), in frames of the whole segment."""

    segment: Segment
    frames: Frames
    runs: Integers
    """A row of (first frame, end frame) for each extent."""
    path: BestPath

    @cached_property
    def text(self) -> str:
        """The best path, indexed by `path.starts`."""
        return letter_text(self.path.letters).decode()

    @cached_property
    def _word_frames(self) -> tuple[Integers, Integers]:
        return self.path.places[:, 1].copy(), self.path.places[:, 2].copy()

    def words_between(self, first_frames: Integers, last_frames: Integers) -> tuple[Integers, Integers]:
        """For each span of frames, the range of words that have a piece in it or around it."""
        firsts, lasts = self._word_frames
        return np.searchsorted(lasts, first_frames), np.searchsorted(firsts, last_frames, "right")

    def spell(self, first_words: Integers, end_words: Integers) -> list[str]:
        text, starts = self.text, self.path.starts
        return [text[a + 1 : b] for a, b in zip(starts[first_words].tolist(), starts[end_words].tolist(), strict=True)]


def open_shelves(snapshot: Snapshot) -> list[Shelf]:
    spellings = spell_pieces(snapshot.pieces)
    shelves = []
    for segment in snapshot.segments:
        frames = frames_of(segment.lattice, spellings)
        runs = np.array([(extent.first, extent.end) for extent in segment.extents], np.int64)
        shelves.append(Shelf(segment, frames, runs, best_path(frames, runs)))
    return shelves
