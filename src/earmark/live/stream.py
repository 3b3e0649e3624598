"""One stream being listened to: samples in, events out. All is decided frame by frame, so chunking changes nothing."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
from numpy.typing import NDArray

from earmark.indexing.ear import Ear
from earmark.live.hearing import Hearing
from earmark.live.scene import Scene, Watcher
from earmark.records import FRAME_SAMPLES, FRAME_SECONDS, Event


class Stream:
    def __init__(self, ear: Ear, watchers: Sequence[Watcher]) -> None:
        self._ear, self._watchers = ear, watchers
        self._hearing = Hearing(ear, 0)
        self._partial = np.zeros(0, np.float32)

    def feed(self, samples: NDArray[np.float32]) -> list[Event]:
        samples = np.concatenate([self._partial, samples])
        whole = len(samples) // FRAME_SAMPLES * FRAME_SAMPLES
        self._partial, events = samples[whole:].copy(), []
        for frame in samples[:whole].reshape(-1, FRAME_SAMPLES):
            if scene := self._hearing.push(frame.copy()):
                events += events_in(scene, self._watchers)
            elif any(watcher.due is not None and watcher.due <= self._hearing.now for watcher in self._watchers):
                events += events_in(self._hearing.catch_up(), self._watchers)
        return events

    def skip(self, samples: int) -> list[Event]:
        """Settles what is pending, as at the end of the stream, and goes on after so many samples."""
        position = self._hearing.now * FRAME_SAMPLES + len(self._partial) + samples
        events = []
        if self._hearing.has_frames:
            events = events_in(replace(self._hearing.catch_up(), is_last=True), self._watchers)
        self._hearing = Hearing(self._ear, position // FRAME_SAMPLES)
        self._partial = np.zeros(position % FRAME_SAMPLES, np.float32)
        return events


def events_in(scene: Scene, watchers: Sequence[Watcher]) -> list[Event]:
    verdicts = sorted((verdict for watcher in watchers for verdict in watcher.look(scene)), key=lambda one: one[:2])
    return [Event(None, _seconds(one[0]), _seconds(one[1]), _seconds(scene.now), *one[2:]) for one in verdicts]


def _seconds(frame: int) -> float:
    return round(frame * FRAME_SECONDS, 2)
