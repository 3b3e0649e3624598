"""Turns raw PCM, in chunks of any size, and the first track of a file into mono samples at 16 kHz."""

from collections.abc import Callable, Iterator
from pathlib import Path

import av
import numpy as np
from numpy.typing import NDArray

from earmark.errors import MediaError
from earmark.media.container import open_media
from earmark.media.track import Track
from earmark.records import SAMPLE_RATE

Samples = NDArray[np.float32]

_RATES = range(4000, 384_001)
_CHANNELS = range(1, 33)


class Pcm:
    """Signed, little-endian and interleaved."""

    def __init__(self, rate: int = SAMPLE_RATE, channels: int = 1, width: int = 2) -> None:
        if rate not in _RATES or channels not in _CHANNELS or width not in (2, 4):
            raise MediaError(
                f"{rate} Hz, {channels} channels of {width} bytes: give 4 to 384 kHz, 1 to 32 channels, 2 or 4 bytes"
            )
        self._rate, self._channels, self._width = rate, channels, width
        self._resampler = av.AudioResampler(rate=SAMPLE_RATE)
        self._partial = b""

    def convert(self, data: bytes) -> Samples:
        data = self._partial + data
        whole = len(data) - len(data) % (self._channels * self._width)
        self._partial = data[whole:]
        integers = np.frombuffer(data[:whole], f"<i{self._width}").reshape(-1, self._channels)
        samples: Samples = (integers.mean(axis=1) / 2 ** (8 * self._width - 1)).astype(np.float32)
        if self._rate == SAMPLE_RATE or not whole:
            return samples
        frame = av.AudioFrame.from_ndarray(samples[None], "flt", "mono")
        frame.sample_rate = self._rate
        return np.concatenate([samples[:0], *(part.to_ndarray()[0] for part in self._resampler.resample(frame))])


def read_blocks(path: Path, warn: Callable[[str], None]) -> Iterator[tuple[int, Samples]]:
    """A second at a time, with the channels mixed. Each block comes with the number of samples missing before it."""
    try:
        with open_media(path) as container:
            track, position = Track(container, 0), 0
            while (start := track.next_sound(position)) is not None:
                block = track.read(start, start + SAMPLE_RATE)[:, : track.end - start]
                yield start - position, block.mean(axis=0)
                position = start + block.shape[1]
            if not position:
                raise MediaError(track.damage or "its audio track is empty")
    except MediaError as error:
        raise MediaError(f"{path}: {error}") from error
    if track.damage:
        warn(f"{path}: {track.damage}")
