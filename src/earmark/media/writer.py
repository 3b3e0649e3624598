"""Encodes sound and picture into a file."""

from collections.abc import Iterable
from fractions import Fraction
from pathlib import Path
from typing import NamedTuple, Self

import av
import numpy as np
from numpy.typing import NDArray

from earmark.media.excerpt import Canvas


class Kind(NamedTuple):
    muxer: str
    sound: str
    picture: bool = False
    sample_rates: tuple[int, ...] = ()
    """Those that are used as they are, if not all. The first serves for any other."""


_AAC_RATES = (48_000, 44_100)
KINDS = {
    "wav": Kind("wav", "pcm_s24le"),
    "flac": Kind("flac", "flac"),
    "mp3": Kind("mp3", "libmp3lame", sample_rates=_AAC_RATES),
    "m4a": Kind("ipod", "aac", sample_rates=_AAC_RATES),
    "opus": Kind("opus", "libopus", sample_rates=(48_000,)),
    "mp4": Kind("mp4", "aac", picture=True, sample_rates=_AAC_RATES),
    "mov": Kind("mov", "pcm_s24le", picture=True, sample_rates=_AAC_RATES),
    "mkv": Kind("matroska", "flac", picture=True),
}
_MUXING = {"wav": {"rf64": "auto"}, "mp4": {"movflags": "+faststart"}, "ipod": {"movflags": "+faststart"}}
# At a constant bit rate LAME holds back more frames than FFmpeg can take from it at the end.
_CODING = {"libmp3lame": {"abr": "1"}}
_BITS_A_CHANNEL = 96_000
_BT709 = _LIMITED_RANGE = 1


class Writer:
    """Sound and picture each run on from where they are, so the caller keeps them in step by what it counts."""

    def __init__(self, path: Path, kind: Kind, sound: tuple[int, int], canvas: Canvas | None, threads: int) -> None:
        """`sound` is the sample rate and the number of channels, one or two."""
        self.samples = self.frames = 0
        self._rate, self._layout = sound[0], "mono" if sound[1] == 1 else "stereo"
        self._file = av.open(f"file:{path.absolute()}", "w", kind.muxer, container_options=_MUXING.get(kind.muxer))
        if canvas:
            options = {"preset": "veryfast", "crf": "20"}
            self._video = self._file.add_stream("libx264", canvas.rate, options)
            coder = self._video.codec_context
            coder.width, coder.height, coder.pix_fmt = canvas.width, canvas.height, "yuv420p"
            coder.colorspace = coder.color_primaries = coder.color_trc = _BT709
            coder.color_range, coder.thread_type, coder.thread_count = _LIMITED_RANGE, "FRAME", threads
        self._tick = 1 / canvas.rate if canvas else 0
        bits = sound[1] * _BITS_A_CHANNEL
        audio = self._file.add_stream(
            kind.sound, self._rate, _CODING.get(kind.sound), layout=self._layout, bit_rate=bits
        )
        assert isinstance(audio, av.AudioStream)
        self._audio = audio

    def __enter__(self) -> Self:
        return self

    def __exit__(self, failure: type[BaseException] | None, *_: object) -> None:
        with self._file:
            if not failure:
                self._file.mux([*self._audio.encode(None), *(self._video.encode(None) if self._tick else [])])

    def add_sound(self, channels: NDArray[np.float32]) -> None:
        if channels.size:
            frame = av.AudioFrame.from_ndarray(np.ascontiguousarray(channels), "fltp", self._layout)
            frame.sample_rate, frame.time_base, frame.pts = self._rate, Fraction(1, self._rate), self.samples
            self.samples += frame.samples
            self._file.mux(self._audio.encode(frame))

    def add_pictures(self, frames: Iterable[av.VideoFrame]) -> None:
        for frame in frames:
            # A frame that kept its type from the source would force that type on the encoder.
            frame.pts, frame.time_base, frame.duration, frame.pict_type = self.frames, self._tick, 1, 0
            self.frames += 1
            self._file.mux(self._video.encode(frame))
