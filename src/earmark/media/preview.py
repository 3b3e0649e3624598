"""Converts a stretch of a recording to what every browser plays: WAV, or a small H.264 video."""

import wave
from collections.abc import Iterator
from contextlib import suppress
from fractions import Fraction
from itertools import chain
from pathlib import Path

import av
import numpy as np
from numpy.typing import NDArray

from earmark.errors import MediaError
from earmark.media.container import open_media
from earmark.media.playable import moving_picture
from earmark.media.stretch import Stretch, seek_before
from earmark.records import SAMPLE_RATE

_LONGEST_SIDE = 640
_MILLISECOND = Fraction(1, 1000)
_SHORTEST_FRAME_MILLISECONDS = 30
# Some formats seek to any packet, and the next key frame may then come after the stretch has begun.
_RUN_UPS_SECONDS = (0, 3, 15)
_LATE_SECONDS = 0.1


def write_sound(stretch: Stretch, path: Path) -> None:
    samples = _as_pcm(stretch.sound())
    with wave.open(str(path), "wb") as file:
        file.setparams((1, 2, SAMPLE_RATE, len(samples), "NONE", ""))
        file.writeframes(samples.tobytes())


def write_video(stretch: Stretch, path: Path) -> None:
    sound, pictures = stretch.sound(), _pictures(stretch)
    if (first := next(pictures, None)) is None:
        raise MediaError("no picture can be decoded there")
    with av.open(f"file:{path}", "w", format="mp4", container_options={"movflags": "faststart"}) as output:
        video = output.add_stream("libx264", options={"preset": "ultrafast", "crf": "26", "g": "30"})
        encoder = video.codec_context
        encoder.width, encoder.height, encoder.pix_fmt = first.width, first.height, "yuv420p"
        encoder.time_base = _MILLISECOND
        # Lossless, and with no delay to make up for. FFmpeg's AAC encoder can hang at this sample rate.
        audio = output.add_stream("flac", SAMPLE_RATE, layout="mono")
        output.mux(audio.encode(_as_frame(sound)) + audio.encode(None))
        for picture in chain([first], pictures):
            output.mux(video.encode(picture))
        output.mux(video.encode(None))


def _as_pcm(sound: NDArray[np.float32]) -> NDArray[np.int16]:
    return np.rint(sound.clip(-1, 1) * 32767).astype(np.int16)


def _as_frame(sound: NDArray[np.float32]) -> av.AudioFrame:
    frame = av.AudioFrame.from_ndarray(_as_pcm(sound)[None], "s16", "mono")
    frame.sample_rate, frame.pts, frame.time_base = SAMPLE_RATE, 0, Fraction(1, SAMPLE_RATE)
    return frame


def _pictures(stretch: Stretch) -> Iterator[av.VideoFrame]:
    """Small and upright, and timed from the start of the stretch."""
    for run_up in _RUN_UPS_SECONDS:
        frames = _decoded(stretch, run_up)
        opening = next(frames, None)
        if (opening and opening[0] <= _LATE_SECONDS) or run_up >= stretch.start:
            break
    if opening is None:
        return
    _, held, aspect = opening
    scale = min(1, _LONGEST_SIDE / max(held.width * aspect, held.height))
    size = max(2, round(held.width * aspect * scale / 2) * 2), max(2, round(held.height * scale / 2) * 2)
    shown = 0
    # A frame is held until the next is known to be later, so the one on screen at the start comes first.
    for seconds, frame, _ in frames:
        if seconds >= stretch.seconds:
            break
        if seconds <= 0:
            held = frame
        elif (due := round(seconds * 1000)) >= shown + _SHORTEST_FRAME_MILLISECONDS:
            yield _fitted(held, size, shown)
            held, shown = frame, due
    yield _fitted(held, size, shown)


def _decoded(stretch: Stretch, run_up: float) -> Iterator[tuple[float, av.VideoFrame, float]]:
    """Each frame with its time in the stretch, and the shape of its pixels."""
    with open_media(stretch.file) as container, suppress(av.FFmpegError):
        if (video := moving_picture(container)) is None:
            return
        video.codec_context.thread_type = "AUTO"
        origin = (container.start_time or 0) / av.time_base + stretch.start
        seek_before(container, stretch.start - run_up)
        for packet in container.demux(video):
            with suppress(av.FFmpegError):  # one damaged packet need not end the picture
                for frame in video.decode(packet):
                    if frame.time is not None:
                        yield frame.time - origin, frame, float(video.sample_aspect_ratio or 1)


def _fitted(frame: av.VideoFrame, size: tuple[int, int], milliseconds: int) -> av.VideoFrame:
    if turns := round(frame.rotation / 90) % 4:
        upright = np.ascontiguousarray(np.rot90(frame.reformat(*size, "rgb24").to_ndarray(), turns), np.uint8)
        small = av.VideoFrame.from_ndarray(upright, "rgb24").reformat(format="yuv420p")
    else:
        small = frame.reformat(*size, "yuv420p")
    small.pts, small.time_base = milliseconds, _MILLISECOND
    small.pict_type = av.video.frame.PictureType.NONE
    return small
