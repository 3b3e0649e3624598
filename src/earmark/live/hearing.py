"""Keeps the last seconds of a stream, as samples and as what the model made of them."""

from collections import deque
from itertools import islice

import numpy as np
from numpy.typing import NDArray

from earmark.indexing.ear import Ear
from earmark.indexing.runs import join_runs
from earmark.live.cutter import LULL_FRAMES, Cut, Cutter
from earmark.live.scene import Scene
from earmark.live.seams import join_at_word, silence
from earmark.media.windows import Window
from earmark.records import FRAME_SAMPLES, Source
from earmark.spelling import Spellings, spell_pieces
from earmark.streams import Run, Streams

KEPT_FRAMES = 250
_REHEARING_LEAD_FRAMES = 12
_SOURCE = Source(0, None)


class Hearing:
    def __init__(self, ear: Ear, frame: int) -> None:
        self._ear = ear
        self._spellings = spell_pieces(ear.encoder.pieces)
        self._cutter = Cutter(frame)
        self._frames: deque[NDArray[np.float32]] = deque(maxlen=KEPT_FRAMES)
        self._run: Run | None = None
        self._heard_start = self._heard_end = frame

    @property
    def now(self) -> int:
        return self._cutter.now

    @property
    def has_frames(self) -> bool:
        return bool(self._frames)

    def push(self, samples: NDArray[np.float32]) -> Scene | None:
        """Takes one frame, and returns a scene if a window was due."""
        self._frames.append(samples)
        cut = self._cutter.push(samples)
        return self._hear(cut) if cut else None

    def catch_up(self) -> Scene:
        """A scene up to the present. The model runs only if there has been sound since it last did."""
        if (cut := self._cutter.pending()) and self._cutter.sound_end + LULL_FRAMES > self._heard_end:
            return self._hear(cut)
        return self._scene(self._until(self.now)[0], self.now)

    def _hear(self, cut: Cut) -> Scene:
        self._heard_start, self._heard_end = cut.start + cut.context, self.now
        return self._scene(self._with_window(cut), cut.start)

    def _rehear(self, frame: int) -> Scene | None:
        if frame >= self._heard_start:
            return None
        cut = Cut(frame - _REHEARING_LEAD_FRAMES, _REHEARING_LEAD_FRAMES // 2)
        return Scene(self._with_window(cut), self._spellings, cut.start)

    def _with_window(self, cut: Cut) -> Run:
        start = max(cut.start, self.now - len(self._frames))
        samples = np.concatenate(list(islice(self._frames, len(self._frames) - (self.now - start), None)))
        new = _run(self._ear, start, samples, self._spellings)
        old = self._until(min(start + cut.context, self.now - 1))
        joined = join_at_word(old[0], new, self._spellings) if old and cut.context else None
        return joined or join_runs([*old, new])[0]

    def _until(self, end: int) -> list[Run]:
        """What is kept of the frames before `end`, with silence for those that the model was spared."""
        first, run = self.now - len(self._frames), self._run
        if end <= first:
            return []
        if run is None or run.end_frame <= first or run.start_frame >= end:
            return [Run(_SOURCE, first, silence(end - first, self._spellings))]
        first = max(first, run.start_frame)
        parts = [run.streams.frames(first - run.start_frame, min(end, run.end_frame) - run.start_frame)]
        if end > run.end_frame:
            parts.append(silence(end - run.end_frame, self._spellings, int(run.streams.levels[-LULL_FRAMES:].min())))
        return [Run(_SOURCE, first, Streams.concatenate(parts))]

    def _scene(self, run: Run, changed: int) -> Scene:
        self._run = run
        return Scene(run, self._spellings, changed, rehear=self._rehear)


def hear_whole(ear: Ear, samples: NDArray[np.float32]) -> Scene:
    """The only scene of a short sound."""
    spellings = spell_pieces(ear.encoder.pieces)
    whole = np.pad(samples, (0, -len(samples) % FRAME_SAMPLES + FRAME_SAMPLES))
    return Scene(_run(ear, 0, whole, spellings), spellings, 0, is_last=True)


def rehearsal(ear: Ear) -> Scene:
    """A made-up scene with a word in it, which takes a watcher through its kernels."""
    scene = hear_whole(ear, np.sin(np.arange(20 * FRAME_SAMPLES, dtype=np.float32)))
    streams = scene.run.streams
    streams.pieces.symbols[streams.pieces.offsets[5]] = ear.encoder.pieces.index(" the")
    streams.phones.symbols[streams.phones.offsets[15:21]] = range(6)
    return scene


def _run(ear: Ear, start: int, samples: NDArray[np.float32], spellings: Spellings) -> Run:
    heard = ear.hear(Window(start, (samples[None],)))
    return Run(_SOURCE, start, heard[0].streams if heard else silence(len(samples) // FRAME_SAMPLES, spellings))
