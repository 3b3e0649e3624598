"""Real media for tests, cut from the sample recordings and written with PyAV."""

from dataclasses import dataclass
from fractions import Fraction
from functools import cache
from pathlib import Path

import av
import numpy as np

from training.corpus import ROOT, read_audio

EXAMPLES = ROOT / "examples" / "recordings"
HOMOPHONES = ROOT / "tests" / "data" / "homophones.opus"
RATE = 16_000
# The large index of the tests has so many files, each with the voicemail so many times.
COPIES, TURNS = 100, 30


@cache
def lecture():
    return read_audio(EXAMPLES / "lecture.opus")


@cache
def voicemail():
    return read_audio(EXAMPLES / "voicemail.opus")


def cut(samples, start, end):
    return samples[round(start * RATE) : round(end * RATE)]


def greeting():
    """Four seconds: "Hello Zoe, this is a message about the radio archive"."""
    return cut(voicemail(), 0, 4)


def welcome():
    """Four seconds in another voice: "Good morning, and welcome to the third lecture on searching"."""
    return cut(lecture(), 0, 4)


def silence(seconds):
    return np.zeros(round(seconds * RATE), np.float32)


def hiss(seconds, level, seed=0):
    return level * np.random.default_rng(seed).standard_normal(round(seconds * RATE)).astype(np.float32)


def join(*parts):
    return np.concatenate(parts)


@dataclass(frozen=True)
class Coding:
    codec: str = "pcm_s16le"
    rate: int = RATE
    video: str | None = None
    options: tuple = ()


def write(path: Path, *tracks, coding=Coding(), starts=(0,)):
    """Each track is `[sample]` or `[channel, sample]` at 16 kHz, and is written once at each of `starts`."""
    path.parent.mkdir(parents=True, exist_ok=True)
    tracks = [np.atleast_2d(track).astype(np.float32) for track in tracks]
    with av.open(f"file:{path}", "w", container_options=dict(coding.options)) as container:
        video = coding.video and container.add_stream(coding.video, 25, width=64, height=48, pix_fmt="yuv420p")
        layouts = [{1: "mono", 2: "stereo", 6: "5.1"}.get(len(track), f"{len(track)} channels") for track in tracks]
        streams = [
            container.add_stream(coding.codec, coding.rate, layout=layout, bit_rate=64_000) for layout in layouts
        ]
        packets = []
        for stream, track, layout in zip(streams, tracks, layouts, strict=True):
            for start in starts:
                for frame in _frames(track, layout, coding.rate, start):
                    packets += stream.encode(frame)
            packets += stream.encode(None)
        if video:
            for number in range(round(25 * (starts[-1] + (tracks[0].shape[1] / RATE if tracks else 1)))):
                picture = av.VideoFrame.from_ndarray(np.full((48, 64, 3), number % 255, np.uint8), "rgb24")
                picture.pts = number
                packets += video.encode(picture)
            packets += video.encode(None)
        container.mux(sorted(packets, key=lambda packet: packet.dts * packet.time_base))
    return path


def _frames(track, layout, rate, start):
    resampler = av.AudioResampler(rate=rate, frame_size=rate // 25)
    whole = av.AudioFrame.from_ndarray(track.T.reshape(1, -1).copy(), "flt", layout)
    whole.sample_rate = RATE
    for number, frame in enumerate(resampler.resample(whole) + resampler.resample(None)):
        frame.pts, frame.time_base = round(start * rate) + number * (rate // 25), Fraction(1, rate)
        yield frame
