"""Cuts a recording into windows that the model can take whole, at pauses where there are any."""

from collections.abc import Iterator
from contextlib import ExitStack
from dataclasses import dataclass
from pathlib import Path
from typing import Self

import av
import numpy as np
from numpy.typing import NDArray

from earmark.errors import MediaError
from earmark.media.container import open_media
from earmark.media.probe import picture_of, start_timecode
from earmark.media.track import Track
from earmark.records import FRAME_SAMPLES, SAMPLE_RATE

SHORTEST_CUT = 110
LONGEST_CUT = 220
# A cut that may fall inside a word gets this many frames of context on each side.
CONTEXT_FRAMES = 10
# The last window takes in a tail this short, which would have too little context by itself.
_TAIL_FRAMES = 30
MAX_WINDOW_FRAMES = LONGEST_CUT + _TAIL_FRAMES
# A pause has at most this share of the window's mean power.
_PAUSE_POWER = 10 ** (-24 / 10)


@dataclass(frozen=True)
class Window:
    start_frame: int
    tracks: tuple[NDArray[np.float32], ...]
    """`[channel, sample]` for each audio track, all of one length: a whole number of frames."""

    @property
    def end_frame(self) -> int:
        return self.start_frame + int(self.tracks[0].shape[1]) // FRAME_SAMPLES


class MediaReader:
    """All audio tracks of a file, in step. The same file always gives the same windows."""

    def __init__(self, path: Path) -> None:
        with ExitStack() as stack:
            first = stack.enter_context(open_media(path))
            others = [stack.enter_context(open_media(path)) for _ in first.streams.audio[1:]]
            self._close = stack.pop_all().close
        self._container = first
        self._tracks = [Track(container, number) for number, container in enumerate([first, *others])]

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._close()

    @property
    def stated_seconds(self) -> float:
        """The length that the file claims, or 0."""
        return (self._container.duration or 0) / av.time_base

    @property
    def seconds(self) -> float:
        """The length decoded so far."""
        return max(track.end for track in self._tracks) / SAMPLE_RATE

    @property
    def damage(self) -> str | None:
        """What was wrong with the file, once it has been read to its end."""
        return next((track.damage for track in self._tracks if track.damage), None)

    @property
    def frame_rate(self) -> str | None:
        """Of the video, as a fraction."""
        picture = picture_of(self._container)
        return str(picture.rate) if picture else None

    @property
    def timecode(self) -> str | None:
        """Of the first frame."""
        return start_timecode(self._container)

    def windows(self) -> Iterator[Window]:
        frame = 0
        while starts := [at for track in self._tracks if (at := track.next_sound(frame * FRAME_SAMPLES)) is not None]:
            frame = min(starts) // FRAME_SAMPLES
            start = frame * FRAME_SAMPLES
            tracks = [track.read(start, start + MAX_WINDOW_FRAMES * FRAME_SAMPLES) for track in self._tracks]
            left = -((start - max(track.end for track in self._tracks)) // FRAME_SAMPLES)
            cut, context = (left, 0) if left <= MAX_WINDOW_FRAMES else _choose_cut(np.vstack(tracks))
            yield Window(frame, tuple(track[:, : (cut + context) * FRAME_SAMPLES] for track in tracks))
            frame += cut - context
        if not self.seconds:
            raise MediaError(self.damage or "its audio track is empty")


def _choose_cut(channels: NDArray[np.float32]) -> tuple[int, int]:
    """The frame in the middle of the quietest third of a second, and the context that a cut there needs."""
    frames = np.diff(channels, append=channels[:, -1:]).reshape(len(channels), -1, FRAME_SAMPLES)
    power = np.einsum("cfs,cfs->cf", frames, frames, dtype=np.float64)
    relative = (power / (power.mean(axis=1, keepdims=True) + 1e-20)).max(axis=0)
    around = np.convolve(relative, np.full(4, 1 / 4), "same")[SHORTEST_CUT:LONGEST_CUT]
    # Of equally quiet places, as in digital silence, the last makes the fewest windows.
    place = len(around) - 1 - int(around[::-1].argmin())
    return SHORTEST_CUT + place, 0 if around[place] <= _PAUSE_POWER else CONTEXT_FRAMES
