"""The sound of a short stretch anywhere in a recording, on the index's timeline, and its waveform."""

from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

import av
import numpy as np
from av.container import InputContainer
from numpy.typing import NDArray

from earmark.errors import MediaError
from earmark.media.container import open_media
from earmark.media.track import Track
from earmark.records import SAMPLE_RATE, Source

# A decoder needs a run-up, and a seek may land a little late.
_RUN_UP_SECONDS = 2
_SKIP_SAMPLES = 30 * SAMPLE_RATE


@dataclass(frozen=True)
class Stretch:
    file: Path
    source: Source
    start: float
    seconds: float
    may_seek: bool = True

    def sound(self) -> NDArray[np.float32]:
        """Mono at 16 kHz, with zeros where the track has nothing."""
        first, end = (round(time * SAMPLE_RATE) for time in (self.start, self.start + self.seconds))
        with open_media(self.file) as container:
            if self.source.track >= len(container.streams.audio):
                raise MediaError(f"has no audio track {self.source.track}")
            if self.may_seek:
                seek_before(container, self.start - _RUN_UP_SECONDS)
            track = Track(container, self.source.track)
            position: int | None = 0
            while position is not None and position < first:  # in steps, so that what is passed is forgotten
                position = track.next_sound(min(first, position + _SKIP_SAMPLES))
            channels = track.read(first, end)
        if not len(channels):
            return np.zeros(end - first, np.float32)
        if self.source.channel is None:
            return _mixed(channels)
        return np.asarray(channels[min(self.source.channel, len(channels) - 1)])

    def peaks(self, count: int) -> NDArray[np.float32]:
        """The greatest amplitude in each of so many equal parts."""
        sound = np.abs(self.sound())
        return np.maximum.reduceat(sound, np.linspace(0, len(sound), count, endpoint=False).astype(np.int64))


def seek_before(container: InputContainer, seconds: float) -> None:
    """A file that cannot seek stays at its start, which is slower but as right."""
    if seconds > 0:
        with suppress(av.FFmpegError):
            container.seek(round(seconds * av.time_base) + (container.start_time or 0))


def _mixed(channels: NDArray[np.float32]) -> NDArray[np.float32]:
    """An inverted channel is turned over, or it would cancel its twin."""
    loudest = channels[np.einsum("cs,cs->c", channels, channels).argmax()]
    signs = np.where(np.einsum("cs,s->c", channels, loudest) < 0, -1, 1).astype(np.float32)
    mix = np.einsum("c,cs->s", signs, channels)
    return np.asarray(mix * (np.abs(loudest).max() / max(float(np.abs(mix).max()), 1e-9)), np.float32)
