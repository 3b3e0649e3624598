"""Decodes one audio track to 16 kHz, placing each sample where a player would."""

import re
from collections import deque
from collections.abc import Iterator
from dataclasses import dataclass

import av
import numpy as np
from av.container import InputContainer
from av.stream import Discard
from numpy.typing import NDArray

from earmark.media.probe import origin
from earmark.records import SAMPLE_RATE

_BLOCK_SECONDS = 4
# Timestamps jitter by less than this; a larger step is a gap, or a drift to catch up with.
_JITTER_SECONDS = 0.1
# A step back by more than this is a clock that was reset, as in joined broadcasts: time runs on.
RESET_SECONDS = 1.0
# A track that ends this much sooner than its header says has lost its tail.
_LENGTH_SLACK_SECONDS = 1.0
_HEADERLESS = {"aac", "ac3", "amr", "dts", "eac3", "mp3"}


@dataclass(frozen=True)
class _Block:
    start: int
    samples: NDArray[np.float32]
    """`[channel, sample]`"""

    @property
    def end(self) -> int:
        return self.start + int(self.samples.shape[1])


class Track:
    """Reads forward only. Positions are samples at 16 kHz from the start of the file's timeline.

    A track takes a container for itself, so that memory stays bounded however the file is interleaved.
    """

    def __init__(self, container: InputContainer, number: int) -> None:
        self.number = number
        self.damage: str | None = None
        self.end = 0
        """The end of what has been decoded so far."""
        self._container = container
        self._held: deque[_Block] = deque()
        self._blocks = self._decode()

    def next_sound(self, position: int) -> int | None:
        """The first position with samples at or after `position`. All that is before it is forgotten."""
        while True:
            while self._held and self._held[0].end <= position:
                self._held.popleft()
            if self._held:
                return max(position, self._held[0].start)
            if not self._pull():
                return None

    def read(self, start: int, end: int) -> NDArray[np.float32]:
        """`[channel, sample]`, with zeros where the track has nothing."""
        while self.end <= end and self._pull():
            pass
        blocks = [block for block in self._held if block.start < end and block.end > start]
        samples = np.zeros((max((len(block.samples) for block in blocks), default=0), end - start), np.float32)
        for block in blocks:
            first, last = max(start, block.start), min(end, block.end)
            part = block.samples[:, first - block.start : last - block.start]
            samples[: len(part), first - start : last - start] = part
        return samples

    def _pull(self) -> bool:
        if block := next(self._blocks, None):
            self._held.append(block)
            self.end = max(self.end, block.end)
        return block is not None

    def _decode(self) -> Iterator[_Block]:
        ahead = origin(self._container)
        stretch: _Stretch | None = None
        expected = 0.0
        for frame in self._frames():
            step = 0.0 if frame.time is None else frame.time - ahead - expected
            if stretch is not None and step < -RESET_SECONDS:
                ahead, step = ahead + step, 0.0
            if stretch is None or abs(step) > _JITTER_SECONDS or not stretch.continues_with(frame):
                if stretch is not None:
                    yield from stretch.drain(last=True)
                expected += step
                stretch = _Stretch(frame, round(expected * SAMPLE_RATE))
            expected += frame.samples / frame.sample_rate
            if stretch.add(frame):
                yield from stretch.drain(last=False)
        if stretch is not None:
            yield from stretch.drain(last=True)
        if expected < (promised := self._promised_seconds()) - _LENGTH_SLACK_SECONDS:
            self.damage = self.damage or f"cut short: its header promises {promised:.0f} s"

    def _promised_seconds(self) -> float:
        """The track's length by its header, or 0 if that is not known."""
        container, stream = self._container, self._container.streams.audio[self.number]
        if clock := re.fullmatch(r"(\d+):(\d\d):(\d\d)\.\d+", stream.metadata.get("DURATION", "")):  # Matroska
            return 3600 * int(clock[1]) + 60 * int(clock[2]) + int(clock[3]) - origin(container)
        if not (stream.duration and stream.time_base and stream.codec_context):
            return 0
        seconds = float(stream.duration * stream.time_base)
        # Without a header FFmpeg divides the size by the first frames' bit rate, which promises nothing.
        fits = 0 < seconds * (stream.codec_context.bit_rate or 0) / 8 <= 1.01 * (container.size or 0)
        return 0 if fits and container.format.name in _HEADERLESS else seconds

    def _frames(self) -> Iterator[av.AudioFrame]:
        stream = self._container.streams.audio[self.number]
        keep_only(self._container, stream)
        decoder = stream.codec_context
        if decoder is None:
            self.damage = "FFmpeg has no decoder for its audio"
            return
        try:
            for packet in self._container.demux(stream):
                if packet.is_corrupt:
                    self.damage = "some audio is damaged"
                try:
                    yield from decoder.decode(packet)
                except av.FFmpegError:
                    self.damage = "some audio is damaged"
        except av.FFmpegError as error:
            self.damage = f"reading stopped early ({error.strerror})"


def keep_only(container: InputContainer, stream: av.AudioStream | av.VideoStream) -> None:
    for other in container.streams:
        if other is not stream:
            other.discard = Discard.all


def format_of(frame: av.AudioFrame) -> tuple[int, str, str]:
    """What must stay the same for one resampler to go on."""
    return frame.sample_rate, frame.format.name, frame.layout.name


def channels_of(frame: av.AudioFrame) -> NDArray[np.float32]:
    """`[channel, sample]`, from interleaved floats."""
    return np.asarray(frame.to_ndarray(), np.float32).reshape(frame.samples, -1).T


class _Stretch:
    """Frames of one format with no gap between them, resampled in large blocks because each call has a cost."""

    def __init__(self, first: av.AudioFrame, position: int) -> None:
        self._format = format_of(first)
        self._position = position
        self._fifo = av.AudioFifo()
        self._resampler = av.AudioResampler("flt", rate=SAMPLE_RATE)

    def continues_with(self, frame: av.AudioFrame) -> bool:
        return format_of(frame) == self._format

    def add(self, frame: av.AudioFrame) -> bool:
        """Whether a block's worth is now waiting."""
        frame.pts = None
        self._fifo.write(frame)
        return self._fifo.samples >= _BLOCK_SECONDS * frame.sample_rate

    def drain(self, *, last: bool) -> Iterator[_Block]:
        waiting = self._fifo.read()
        frames = self._resampler.resample(waiting) if waiting else []
        for frame in frames + (self._resampler.resample(None) if last else []):
            samples = channels_of(frame)
            if not np.isfinite(samples).all():
                samples = np.nan_to_num(samples, posinf=0, neginf=0)
            yield _Block(self._position, samples)
            self._position += frame.samples
