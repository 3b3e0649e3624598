"""Speech as examples are matched: the codes of the frames that are near a phone, with the pauses closed up."""

from dataclasses import dataclass

import numpy as np

from earmark.matching.frames import Integers
from earmark.matching.phone_path import PhonePath
from earmark.matching.warp import Codes
from earmark.phones import SLOTS_PER_FRAME, Phones
from earmark.streams import Streams

_MARGIN_FRAMES = np.arange(-2, 4)


@dataclass(frozen=True)
class Speech:
    codes: Codes
    frames: Integers
    """Of the segment, for each row of `codes`."""
    stretches: Integers
    """(first row, end row) for each stretch that no long pause breaks."""
    phones: Phones
    phone_rows: Integers

    def rows(self, first: int, end: int) -> Speech:
        low, high = self.phone_rows.searchsorted([first, end])
        rows, stretches = slice(first, end), np.array([[0, end - first]])
        return Speech(
            self.codes[rows], self.frames[rows], stretches, self.phones[low:high], self.phone_rows[low:high] - first
        )


def speech_of(streams: Streams, runs: Integers, path: PhonePath) -> Speech:
    codes = streams.codes.view(np.uint64)
    stretch_of = np.zeros(len(streams), np.int64)
    centres = path.slots // SLOTS_PER_FRAME
    for margin in _MARGIN_FRAMES:
        stretch_of[(centres + margin).clip(runs[path.runs, 0], runs[path.runs, 1] - 1)] = path.stretches
    frames = np.flatnonzero((stretch_of != 0) & (codes[:, 0] != 0))
    bounds = np.flatnonzero(np.diff(stretch_of[frames], prepend=0, append=0))
    stretches = np.column_stack([bounds[:-1], bounds[1:]])
    return Speech(codes.take(frames, axis=0), frames, stretches, path.phones, frames.searchsorted(centres))
