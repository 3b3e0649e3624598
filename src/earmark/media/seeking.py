"""Decodes a stream from any time of the file's timeline, without decoding what comes before."""

from bisect import bisect_right
from collections.abc import Iterator
from itertools import chain, count
from pathlib import Path
from typing import Any, NamedTuple

import av
from av.container import InputContainer

from earmark.media.probe import origin
from earmark.media.track import RESET_SECONDS, keep_only

# Sound decoders need some frames before the first that comes out right.
_WARM_UP_SECONDS = 0.3
# These have no table of places, and their clock may be reset, as `Track` allows for.
_BROADCASTS = {"mpegts", "mpeg"}
_LONGEST_OGG_PAGE = 65_307
# In place of the first byte: each part of a chained Ogg file has headers that a seek would pass over.
_UNSEEKABLE = -1
# A reordered frame is shown no longer than this after another that it was decoded with.
_UNSEEN_SECONDS = 0.25


class Landmark(NamedTuple):
    """At this byte the timeline is at `time`, and timestamps are `origin` ahead of it."""

    time: float
    byte: int
    origin: float


def survey(path: Path, container: InputContainer, until: float) -> list[Landmark]:
    """One for each second of a file whose clock may be reset, from the packets of its first sound. Others need none."""
    if container.format.name not in _BROADCASTS and not (container.format.name == "ogg" and _is_chained(path)):
        return []
    stream = container.streams.audio[0]
    keep_only(container, stream)
    ahead, expected = origin(container), 0.0
    marks = [Landmark(0, 0 if container.format.name in _BROADCASTS else _UNSEEKABLE, ahead)]
    for packet in _packets(container, stream):
        if packet.pts is None:
            continue
        time = float(packet.pts * packet.time_base) - ahead
        if time < expected - RESET_SECONDS:
            ahead, time = ahead + time - expected, expected
        if packet.pos and (time >= marks[-1].time + 1 or ahead != marks[-1].origin):
            marks.append(Landmark(time, packet.pos, ahead))
        expected = time + float((packet.duration or 0) * packet.time_base)
        if time > until:
            break
    return marks


def _is_chained(ogg: Path) -> bool:
    """A recording of web radio begins a new stream, with a new serial number, for each title."""
    with ogg.open("rb") as file:
        first = file.read(18)
        file.seek(max(0, ogg.stat().st_size - _LONGEST_OGG_PAGE))
        return file.read().rpartition(b"OggS\0")[2][9:13] != first[14:]


def needs_fresh(start: float, marks: list[Landmark]) -> bool:
    """Whether `frames_from` will read from the beginning. A seek there may lose the first packets."""
    return start <= _WARM_UP_SECONDS or (bool(marks) and marks[0].byte == _UNSEEKABLE)


def frames_from(
    container: InputContainer, stream: av.AudioStream | av.VideoStream, start: float, marks: list[Landmark]
) -> Iterator[Any]:
    """From one at or before `start`, if there is one. Their times are those of the timeline.

    A seek may land late, so it is tried from ever further back.
    """
    keep_only(container, stream)
    wanted = start - _WARM_UP_SECONDS * (stream.type == "audio")
    if needs_fresh(start, marks):
        return _decode(container, stream, start, marks)
    for attempt in count():
        target = wanted - (2**attempt - 1)
        if marks:
            mark = marks[max(0, bisect_right(marks, target - 1, key=lambda mark: mark.time) - 1)]
            container.seek(mark.byte, unsupported_byte_offset=True)
        else:
            container.seek(int((max(target, -1) + origin(container)) / (stream.time_base or 1)), stream=stream)
        frames = _decode(container, stream, start, marks)
        first = next(frames, None)
        if target <= 0 or (first is not None and first.time <= wanted):
            break
    return chain([first] if first else [], frames)


def _decode(
    container: InputContainer, stream: av.AudioStream | av.VideoStream, start: float, marks: list[Landmark]
) -> Iterator[Any]:
    """A damaged packet is left out, as in indexing."""
    decoder, unit = stream.codec_context, float(stream.time_base or 1)
    is_video, ahead, following = stream.type == "video", origin(container), None
    for packet in _packets(container, stream):
        if marks and packet.pos and packet.pts is not None:
            ahead = _origin_at(marks, packet.pos, packet.pts * unit)
        shift = round(ahead / unit)
        packet.pts, packet.dts = (None if stamp is None else stamp - shift for stamp in (packet.pts, packet.dts))
        if is_video:
            # On the way from a key frame, only the frames that others depend on are needed.
            unseen = packet.pts is not None and (packet.pts + (packet.duration or 0)) * unit < start - _UNSEEN_SECONDS
            decoder.skip_frame = "NONREF" if unseen else "DEFAULT"
        try:
            frames = decoder.decode(packet)
        except av.FFmpegError:
            continue
        for frame in frames:
            frame.time_base = stream.time_base
            frame.pts = next((pts for pts in (frame.best_effort_timestamp, frame.pts) if pts is not None), following)
            if frame.pts is not None:
                following = frame.pts + frame.duration
                yield frame


def _origin_at(marks: list[Landmark], byte: int, timestamp: float) -> float:
    """Picture and sound cross a reset some packets apart, so the clocks on both sides of a place are tried."""
    place = max(0, bisect_right(marks, byte, key=lambda mark: mark.byte) - 1)
    near = marks[max(0, place - 1) : place + 2]
    return min((mark.origin for mark in near), key=lambda ahead: abs(timestamp - ahead - marks[place].time))


def _packets(container: InputContainer, stream: av.AudioStream | av.VideoStream) -> Iterator[av.Packet[Any]]:
    try:
        yield from container.demux(stream)
    except av.FFmpegError:
        return
