"""Converts a stretch of a recording to what every browser plays: WAV, or a small H.264 video."""

import math
from contextlib import closing
from pathlib import Path

from earmark.cores import usable_cores
from earmark.errors import MediaError
from earmark.media.excerpt import Canvas
from earmark.media.stretch import Stretch
from earmark.media.writer import KINDS, Kind, Writer

_WAV, _WAV_RATE = Kind("wav", "pcm_s16le"), 32_000
_LONGEST_SIDE, _MOST_FRAMES_A_SECOND = 640, 30


def write_sound(stretch: Stretch, path: Path) -> None:
    sound = stretch.sound(_WAV_RATE)
    with Writer(path, _WAV, (_WAV_RATE, 1), None, 1) as writer:
        writer.add_sound(sound[None])


def write_video(stretch: Stretch, path: Path) -> None:
    recording, kind, threads = stretch.recording, KINDS["mp4"], usable_cores()
    if not (picture := recording.facts.picture):
        raise MediaError("has no picture")
    scale = min(1, _LONGEST_SIDE / max(recording.upright_size))
    width, height = (max(2, round(side * scale / 2) * 2) for side in recording.upright_size)
    canvas = Canvas(width, height, picture.rate / math.ceil(picture.rate / _MOST_FRAMES_A_SECOND))
    sound = stretch.sound(rate := kind.sample_rates[0])
    pictures = recording.pictures(stretch.start, math.ceil(stretch.seconds * canvas.rate), canvas, threads)
    with Writer(path, kind, (rate, 1), canvas, threads) as writer, closing(pictures):
        writer.add_sound(sound[None])
        writer.add_pictures(pictures)
