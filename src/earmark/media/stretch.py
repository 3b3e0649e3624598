"""A short stretch anywhere in a recording, to be listened to: its sound as one channel, and its waveform."""

import math
from collections.abc import Hashable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path

import numpy as np
from av.container import InputContainer
from numpy.typing import NDArray

from earmark.errors import MediaError
from earmark.media.container import open_media
from earmark.media.excerpt import Recording
from earmark.media.pool import ContainerPool
from earmark.records import SAMPLE_RATE, Source

# A broadcast must be surveyed up to where it is read. One survey serves the stretches of so many seconds.
_SURVEY_SECONDS = 600


@dataclass(frozen=True)
class Stretch:
    file: Path
    source: Source
    start: float
    seconds: float

    @property
    def recording(self) -> Recording:
        until = _SURVEY_SECONDS * math.ceil((self.start + self.seconds) / _SURVEY_SECONDS)
        return _recording(self.file, until, self.file.stat().st_mtime_ns)

    def sound(self, rate: int = SAMPLE_RATE) -> NDArray[np.float32]:
        """With zeros where the track has nothing."""
        recording, (track, channel) = self.recording, self.source
        if track >= len(recording.facts.channels):
            raise MediaError(f"has no audio track {track}")
        channels = recording.sound(track, self.start, self.start + self.seconds, rate)
        channels = np.pad(channels, ((0, 0), (0, max(0, round(self.seconds * rate) - channels.shape[1]))))
        return _mixed(channels) if channel is None else np.asarray(channels[min(channel, len(channels) - 1)])

    def peaks(self, count: int) -> NDArray[np.float32]:
        """The greatest amplitude in each of so many equal parts."""
        sound = np.abs(self.sound())
        return np.maximum.reduceat(sound, np.linspace(0, len(sound), count, endpoint=False).astype(np.int64))


class _NoneIdle(ContainerPool):
    """A server that held files open would keep their drives from being ejected."""

    @contextmanager
    def lend(self, path: Path, stream: Hashable, *, fresh: bool) -> Iterator[InputContainer]:
        with open_media(path) as container:
            yield container


@lru_cache(32)
def _recording(file: Path, until: float, _modified_ns: int) -> Recording:
    return Recording(file, until, _NoneIdle())


def _mixed(channels: NDArray[np.float32]) -> NDArray[np.float32]:
    """An inverted channel is turned over, or it would cancel its twin."""
    loudest = channels[np.einsum("cs,cs->c", channels, channels).argmax()]
    signs = np.where(np.einsum("cs,s->c", channels, loudest) < 0, -1, 1).astype(np.float32)
    mix = np.einsum("c,cs->s", signs, channels)
    return np.asarray(mix * (np.abs(loudest).max() / max(float(np.abs(mix).max()), 1e-9)), np.float32)
