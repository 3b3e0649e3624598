"""Joins stretches of recordings into one file, with sound and picture in step."""

import errno
import math
from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager
from dataclasses import dataclass, replace
from itertools import islice
from pathlib import Path

import av
import numpy as np
from numpy.typing import NDArray

from earmark.errors import EarmarkError, MediaError
from earmark.export.spans import Span
from earmark.media.excerpt import Canvas, Recording
from earmark.media.writer import Kind, Writer

# A cut through sound would click.
_FADE_SECONDS = 0.005
# Sound and picture are written in turns, for the sake of players that read a file from start to end.
_FRAMES_AT_A_TIME = 16


@dataclass(frozen=True)
class Piece:
    recording: Recording
    span: Span


@contextmanager
def naming(file: Path) -> Iterator[None]:
    try:
        yield
    except MediaError as error:
        raise MediaError(f"{file}: {error}") from error
    except av.FFmpegError as error:
        if error.errno in (errno.ENOSPC, errno.EDQUOT, errno.EFBIG):  # no fault of the source
            raise
        raise MediaError(f"{file}: cannot be cut: {error.strerror}") from error


@contextmanager
def _writing(path: Path) -> Iterator[None]:
    try:
        yield
    except av.FFmpegError as error:
        raise EarmarkError(f"{path}: cannot be written: {error.strerror}") from error


def write_reel(pieces: Sequence[Piece], path: Path, kind: Kind, threads: int) -> list[Piece]:
    """Returns the pieces as they were cut, which is to whole frames if there is a picture."""
    canvas = _canvas(pieces) if kind.picture else None
    rate = max(piece.recording.facts.sample_rates[piece.span.track] for piece in pieces)
    if kind.sample_rates and rate not in kind.sample_rates:
        rate = kind.sample_rates[0]
    channels = 2 if any(piece.recording.facts.channels[piece.span.track] == 2 for piece in pieces) else 1
    written = []
    with _writing(path), Writer(path, kind, (rate, channels), canvas, threads) as writer:
        for piece in pieces:
            with naming(piece.span.file):
                start, end = _add(writer, piece, canvas, (rate, channels), threads)
            written.append(replace(piece, span=replace(piece.span, start=round(start, 4), end=round(end, 4))))
    return written


def _canvas(pieces: Sequence[Piece]) -> Canvas | None:
    """The size and rate that most of the footage has."""
    seconds: dict[Recording, float] = defaultdict(float)
    for piece in pieces:
        seconds[piece.recording] += piece.span.end - piece.span.start
    canvases: dict[Canvas, float] = defaultdict(float)
    for recording, length in seconds.items():
        if picture := recording.facts.picture:
            with naming(recording.path):
                width, height = recording.upright_size
            canvases[Canvas(width + width % 2, height + height % 2, picture.rate)] += length
    return max(canvases, key=canvases.__getitem__, default=None)


def _add(
    writer: Writer, piece: Piece, canvas: Canvas | None, sound: tuple[int, int], threads: int
) -> tuple[float, float]:
    (rate, channels), start, end = sound, piece.span.start, piece.span.end
    if not canvas:
        writer.add_sound(_sound(piece, start, max(1, round((end - start) * rate)), rate, channels))
        return start, end
    if picture := piece.recording.facts.picture:
        start = picture.delay + math.floor((start - picture.delay) * picture.rate + 1e-6) / float(picture.rate)
    frames = max(1, math.ceil((end - start) * canvas.rate - 1e-6))

    def samples_at(frame: int) -> int:
        """Counted from the start of the whole file, so that rounding never adds up."""
        return round(frame * rate / canvas.rate)

    first = writer.samples
    samples = _sound(piece, start, samples_at(writer.frames + frames) - first, rate, channels)
    with closing(piece.recording.pictures(start, frames, canvas, threads)) as pictures:
        for _ in range(0, frames + 1, _FRAMES_AT_A_TIME):  # to one past the last, which lets the reader finish
            writer.add_pictures(islice(pictures, _FRAMES_AT_A_TIME))
            writer.add_sound(samples[:, writer.samples - first : samples_at(writer.frames) - first])
    return start, start + float(frames / canvas.rate)


def _sound(piece: Piece, start: float, length: int, rate: int, channels: int) -> NDArray[np.float32]:
    """Mono and stereo stay as they are. Of more channels it is the hit's own, or else their sum."""
    sound = piece.recording.sound(piece.span.track, start, start + length / rate, rate)
    if len(sound) > 2 and piece.span.channel is not None:
        sound = sound[[piece.span.channel]]
    elif len(sound) > 2:
        mix = sound.sum(axis=0, keepdims=True)
        sound = mix * min(1, np.abs(sound).max(initial=0) / (np.abs(mix).max(initial=0) + 1e-9))
    samples = np.zeros((channels, length), np.float32)
    samples[:, : sound.shape[1]] = sound[:, :length]
    ramp = np.linspace(0, 1, min(length // 2, round(_FADE_SECONDS * rate)), dtype=np.float32)
    samples[:, : len(ramp)] *= ramp
    samples[:, length - len(ramp) :] *= ramp[::-1]
    return samples
