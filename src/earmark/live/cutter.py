"""Decides, a frame at a time, when the model should hear the stream and from where. Silence never reaches it."""

from collections import deque
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from earmark.media.activity import FLOOR_FRAMES, measure, stands_out

LULL_FRAMES = 3
# Without a lull, sound waits this long to be heard. Neighbouring windows then overlap.
_LONGEST_WAIT_FRAMES = 28
_OVERLAP_FRAMES = 16
# A lull this long parts two utterances. A short utterance is heard whole, and with a little of the quiet before it.
_BREAK_FRAMES = 6
_SHORT_UTTERANCE_FRAMES = 40
_LEAD_FRAMES = 3
# Sound this far (20 dB) below the last second and a half is a lull, even if it stands out from the background.
_LULL_POWER = 0.01
_PEAK_FRAMES = 19


class Cut(NamedTuple):
    """A window that runs up to the present."""

    start: int
    context: int
    """How many of its first frames may be better heard in the window before."""


class Cutter:
    def __init__(self, frame: int = 0) -> None:
        self.now = frame
        """The end of the frames so far."""
        self.sound_end = frame
        """The end of the last frame that stood out from the background."""
        self._powers: deque[NDArray[np.float64]] = deque(maxlen=FLOOR_FRAMES)
        self._cut = self._onset = self._loud_end = frame
        self._unheard: int | None = None
        self._forced = False

    def push(self, samples: NDArray[np.float32]) -> Cut | None:
        """Takes one frame, and returns the window that ends with it if one is due."""
        self._powers.append(measure(samples).power[0])
        powers = np.array(self._powers)
        totals = powers[-_PEAK_FRAMES:].sum(axis=1)
        # At first the background is not known, and the speaker may have begun.
        sounding = stands_out(powers[-1], powers) or (len(powers) < FLOOR_FRAMES and samples.any())
        if sounding:
            self.sound_end = self.now + 1
            self._unheard = self.now if self._unheard is None else self._unheard
            if totals[-1] >= _LULL_POWER * totals.max():
                self._onset = self.now if self.now - self._loud_end >= _BREAK_FRAMES else self._onset
                self._loud_end = self.now + 1
        self.now += 1
        if (cut := self.pending()) is None:
            return None
        lull = self.now - self._loud_end
        overdue = self.now - self._first >= _LONGEST_WAIT_FRAMES and not 0 < lull < LULL_FRAMES
        if lull != LULL_FRAMES and not overdue:
            return None
        self._cut, self._unheard, self._forced = self.now, None, lull < LULL_FRAMES
        return cut

    def pending(self) -> Cut | None:
        """The window for the sound that is waiting, if any is."""
        if self._unheard is None and not self._forced:
            return None
        if self._onset <= self._first and self.now - self._onset <= _SHORT_UTTERANCE_FRAMES:
            return Cut(self._onset - _LEAD_FRAMES, 0)
        return Cut(self._cut - _OVERLAP_FRAMES, _OVERLAP_FRAMES) if self._forced else Cut(self._first - _LEAD_FRAMES, 0)

    @property
    def _first(self) -> int:
        return self._cut if self._unheard is None else self._unheard
