"""Reads a stretch of a recording at full quality: its sound to the sample, and its picture to the frame."""

from collections.abc import Generator, Iterator
from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property
from itertools import chain, groupby, takewhile
from pathlib import Path

import av
import numpy as np
from av.filter import Graph
from numpy.typing import NDArray

from earmark.errors import MediaError
from earmark.media.container import open_media
from earmark.media.pool import ContainerPool
from earmark.media.probe import moving_picture, probe, upright_size
from earmark.media.seeking import frames_from, needs_fresh, survey
from earmark.media.track import channels_of, format_of

# Some containers round timestamps to the millisecond or worse. A larger step is a gap.
_JITTER_SECONDS = 0.02
_TURNS = {90: ["transpose=cclock"], 180: ["hflip", "vflip"], 270: ["transpose=clock"]}
_HIGH_DYNAMIC_RANGE = {16, 18}  # FFmpeg's numbers for the PQ and HLG curves


@dataclass(frozen=True)
class Canvas:
    """What pictures are fitted to: square pixels in the colours of BT.709, at a steady rate."""

    width: int
    height: int
    rate: Fraction

    def black(self) -> av.VideoFrame:
        planes = np.full((self.height * 3 // 2, self.width), 128, np.uint8)
        planes[: self.height] = 16
        return av.VideoFrame.from_ndarray(planes, "yuv420p")


class Recording:
    """Threads may share one. Nothing later than `until` will be asked for."""

    def __init__(self, path: Path, until: float, pool: ContainerPool) -> None:
        self.path, self._pool = path, pool
        self.facts = probe(path)
        with open_media(path) as container:
            self._marks = survey(path, container, until)

    @cached_property
    def upright_size(self) -> tuple[int, int]:
        return upright_size(self.path)

    def sound(self, track: int, start: float, end: float, rate: int) -> NDArray[np.float32]:
        """`[channel, sample]`, with zeros in gaps. It is shorter than was asked for if the track ends sooner."""
        samples = np.zeros((self.facts.channels[track], round((end - start) * rate)), np.float32)
        reached = 0
        with self._pool.lend(self.path, track, fresh=needs_fresh(start, self._marks)) as container:
            stream = container.streams.audio[track]
            if stream.codec_context is None:
                raise MediaError("FFmpeg has no decoder for its audio")
            for time, block in _resampled(frames_from(container, stream, start, self._marks), rate):
                at = round((time - start) * rate)
                part = block[: len(samples), max(0, -at) : max(0, samples.shape[1] - at)]
                samples[: len(part), max(0, at) : max(0, at) + part.shape[1]] = part
                if (reached := max(reached, at + block.shape[1])) >= samples.shape[1]:
                    break
        return np.nan_to_num(samples[:, :reached], posinf=0, neginf=0)

    def pictures(self, start: float, count: int, canvas: Canvas, threads: int) -> Generator[av.VideoFrame]:
        """For each tick of the canvas from `start`, the nearest frame. Black where the file has no picture yet."""
        shown, number = canvas.black(), 0
        with self._pool.lend(self.path, "picture", fresh=needs_fresh(start, self._marks)) as container:
            if (stream := moving_picture(container)) and self.facts.picture:
                if not (decoder := stream.codec_context).is_open:
                    decoder.thread_type, decoder.thread_count = "AUTO", threads
                own_rate = self.facts.picture.rate
                frames = frames_from(container, stream, start, self._marks)
                end, half = start + float((count + 1) / canvas.rate), float(1 / (2 * own_rate))
                needed = _from_last_before(start, takewhile(lambda frame: _time(frame) < end, frames))
                for frame in _fitted(needed, stream, canvas):
                    while number < count and start + float(number / canvas.rate) + half < _time(frame):
                        yield shown
                        number += 1
                    shown = frame
        for _ in range(number, count):
            yield shown


def _resampled(frames: Iterator[av.AudioFrame], rate: int) -> Iterator[tuple[float, NDArray[np.float32]]]:
    """Blocks, each with its time. Within a run of frames time is counted in samples, which is more exact."""
    resampler, shape, time, expected = None, None, 0.0, 0.0
    for frame in chain(frames, [None]):
        own = frame and format_of(frame)
        goes_on = frame and own == shape and abs(_time(frame) - expected) <= _JITTER_SECONDS
        if resampler and not goes_on:
            for rest in resampler.resample(None):
                yield time, channels_of(rest)
        if not frame:
            return
        if not (resampler and goes_on):
            resampler, shape = av.AudioResampler("flt", rate=rate), own
            time = expected = _time(frame)
        expected += frame.samples / frame.sample_rate
        frame.pts = None
        for block in resampler.resample(frame):
            yield time, channels_of(block)
            time += block.samples / rate


def _time(frame: av.AudioFrame | av.VideoFrame) -> float:
    return frame.time or 0


def _from_last_before(time: float, frames: Iterator[av.VideoFrame]) -> Iterator[av.VideoFrame]:
    earlier: list[av.VideoFrame] = []
    for frame in frames:
        if _time(frame) > time:
            return chain(earlier, [frame], frames)
        earlier = [frame]
    return iter(earlier)


def _fitted(frames: Iterator[av.VideoFrame], stream: av.VideoStream, canvas: Canvas) -> Iterator[av.VideoFrame]:
    """A broadcast may change its size between programmes."""
    for _, alike in groupby(frames, lambda frame: (frame.width, frame.height, frame.format.name)):
        graph = None
        for frame in chain(alike, [None]):
            graph = graph or (frame and _graph(frame, stream, canvas))
            if not graph:
                break
            graph.vpush(frame)
            while True:
                try:
                    yield graph.vpull()
                except av.BlockingIOError, av.EOFError:
                    break


def _graph(first: av.VideoFrame, stream: av.VideoStream, canvas: Canvas) -> Graph:
    """Deinterlaces, turns upright, and scales to fit between black bars."""
    turn = round(first.rotation) % 360
    width, height = first.width * (stream.sample_aspect_ratio or 1), first.height
    if turn % 180 == 90:
        width, height = height, width
    scale = min(canvas.width / width, canvas.height / height)
    size = (
        min(most, max(2, 2 * round(side * scale / 2)))
        for side, most in ((width, canvas.width), (height, canvas.height))
    )
    # Players take an HD picture that does not state its colours for BT.709, but FFmpeg's scaler would not.
    colours = ":in_color_matrix=bt709" * (first.colorspace == 2 and min(first.width, first.height) > 576)
    colours += ":out_transfer=bt709:out_primaries=bt709:intent=perceptual" * (first.color_trc in _HIGH_DYNAMIC_RANGE)
    steps = [
        *["bwdif=mode=send_frame:deint=interlaced"] * bool(first.interlaced_frame),
        *_TURNS.get(turn, []),
        f"scale={':'.join(map(str, size))}:out_color_matrix=bt709:out_range=tv{colours}",
        "format=yuv420p",
        f"pad={canvas.width}:{canvas.height}:-1:-1",
        "setsar=1",
    ]
    graph = Graph()
    source = graph.add(
        "buffer",
        f"video_size={first.width}x{first.height}:pix_fmt={first.format.name}:time_base={stream.time_base}"
        f":colorspace={first.colorspace}:range={first.color_range}",
    )
    filters = (graph.add(name, options or None) for name, _, options in (step.partition("=") for step in steps))
    graph.link_nodes(source, *filters, graph.add("buffersink")).configure()
    return graph
