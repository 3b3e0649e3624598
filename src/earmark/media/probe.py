"""Tells what a file holds, from its header."""

from collections import ChainMap
from dataclasses import dataclass
from fractions import Fraction
from pathlib import Path

import av
from av.container import InputContainer
from av.stream import Disposition

from earmark.errors import MediaError
from earmark.media.container import open_media

_STANDARD_RATES = [
    *(Fraction(base) for base in (24, 25, 30, 48, 50, 60, 100, 120)),
    *(Fraction(1000 * base, 1001) for base in (24, 30, 48, 60, 120)),
]
# A phone varies its rate, and its average is this near to the rate that it aims at.
_RATE_SLACK = 0.04


@dataclass(frozen=True)
class Picture:
    size: tuple[int, int]
    """As it is stored."""
    rate: Fraction
    delay: float
    """From the start of the file's timeline to its first frame."""
    seconds: float
    """0 if the header does not say."""


@dataclass(frozen=True)
class Probe:
    seconds: float
    """0 if the header does not say."""
    channels: tuple[int, ...]
    sample_rates: tuple[int, ...]
    """Like `channels`, of each audio track."""
    picture: Picture | None
    timecode: str | None
    time_of_day: float
    """The second at which a Broadcast Wave file says that it starts, or 0."""


def probe(path: Path) -> Probe:
    with open_media(path) as container:
        sounds = [stream.codec_context for stream in container.streams.audio]
        rates = tuple((sound and sound.sample_rate) or 48_000 for sound in sounds)
        reference = _tags(container).get("time_reference", "")
        return Probe(
            max(0, container.duration or 0) / av.time_base,
            tuple((sound and sound.channels) or 1 for sound in sounds),
            rates,
            picture_of(container),
            start_timecode(container),
            int(reference) / rates[0] if reference.isdecimal() else 0,
        )


def moving_picture(container: InputContainer) -> av.VideoStream | None:
    """Cover art is a video stream too."""
    videos = (video for video in container.streams.video if not video.disposition & Disposition.attached_pic)
    return next((video for video in videos if video.codec_context and (video.average_rate or video.guessed_rate)), None)


def start_timecode(container: InputContainer) -> str | None:
    """Matroska writes the names of its tags in capitals."""
    tags = _tags(container)
    return tags.get("timecode") or tags.get("TIMECODE")


def origin(container: InputContainer) -> float:
    """The timestamp, in seconds, at which the file's timeline starts."""
    return (container.start_time or 0) / av.time_base


def standard_rate(rate: Fraction) -> Fraction:
    """The nearest rate that timecode can count."""
    nearest = min(_STANDARD_RATES, key=lambda standard: abs(standard - rate))
    if abs(nearest / rate - 1) <= _RATE_SLACK:
        return nearest
    return rate if rate.denominator == 1001 and rate.numerator % 1000 == 0 else Fraction(max(1, round(rate)))


def upright_size(path: Path) -> tuple[int, int]:
    """As a player shows it, in square pixels. Only a decoded frame tells that a phone was held upright."""
    with open_media(path) as container:
        try:
            if (video := moving_picture(container)) and (frame := next(container.decode(video), None)):
                width = round(frame.width * (video.sample_aspect_ratio or 1))
                return (frame.height, width) if frame.rotation % 180 == 90 else (width, frame.height)
        except av.FFmpegError as error:
            raise MediaError(f"its picture cannot be decoded ({error.strerror})") from error
    raise MediaError("its picture cannot be decoded")


def _tags(container: InputContainer) -> ChainMap[str, str]:
    return ChainMap(container.metadata, *(stream.metadata for stream in container.streams))


def picture_of(container: InputContainer) -> Picture | None:
    if not (video := moving_picture(container)):
        return None
    unit, rate = float(video.time_base or 0), standard_rate(Fraction(str(video.average_rate or video.guessed_rate)))
    # A screen recording leaves out the frames in which nothing moves, so its average is far below its rate.
    if rate not in _STANDARD_RATES and video.guessed_rate and Fraction(str(video.guessed_rate)) in _STANDARD_RATES:
        rate = Fraction(str(video.guessed_rate))
    return Picture(
        (video.codec_context.width, video.codec_context.height),
        rate,
        0 if video.start_time is None else max(0, video.start_time * unit - origin(container)),
        (video.duration or 0) * unit,
    )
