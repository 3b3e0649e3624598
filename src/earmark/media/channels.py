"""Reduces a window's tracks and channels to the different things that are said on them.

The choice is made for each window, from band powers and not from waveforms, so it holds for inverted, delayed and
separately compressed copies, and follows a recording whose layout changes.
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from earmark.media.activity import Activity, measure, raise_quiet_stretches, widen
from earmark.media.windows import Window
from earmark.records import FRAME_SAMPLES, Source

# Copies of one sound rise and fall together, band by band, at least this closely.
_SAME_CORRELATION = 0.7
# A channel holds something of its own if, for a few frames, it is 10 dB above what the other explains.
_NOVEL_RATIO = 10
_NOVEL_FRAMES = 3
# Copies that are worse than the best by more than this are left out of the mix.
_MIX_DECIBELS = 4


@dataclass(frozen=True)
class Voice:
    """One mono signal that needs the model."""

    source: Source
    samples: NDArray[np.float32]
    activity: Activity

    @property
    def without_pauses(self) -> NDArray[np.float32]:
        """What the model is given: the frames that are worth hearing."""
        return raise_quiet_stretches(self.samples.reshape(-1, FRAME_SAMPLES)[self.activity.worth_hearing].ravel())

    @cached_property
    def quality(self) -> float:
        """In decibels: mostly the height above the noise, then loudness."""
        floor, loud = np.percentile(self.activity.decibels, [10, 97])
        return float(min(loud - floor, 30) + loud / 2)


def distinct_voices(window: Window) -> list[Voice]:
    groups: list[list[Voice]] = []
    channels = [
        Voice(Source(track, channel), samples, measure(samples))
        for track, channels in enumerate(window.tracks)
        for channel, samples in enumerate(channels)
    ]
    for voice in channels:
        if not voice.activity.active.any():
            continue
        if group := next((group for group in groups if _same(group[0].activity, voice.activity)), None):
            group.append(voice)
        else:
            groups.append([voice])
    return [_blend(group, window) for group in groups]


def _same(a: Activity, b: Activity) -> bool:
    # Each band is floored 25 dB under its peak, so that differences in the background do not count.
    x, y = (np.log(power + power.max(axis=0) / 300) for power in (a.power, b.power))
    x, y = x - x.mean(axis=0), y - y.mean(axis=0)
    together = (x * y).sum() >= _SAME_CORRELATION * np.sqrt((x * x).sum() * (y * y).sum())
    return bool(together) and not _adds_to(a, b) and not _adds_to(b, a)


def _adds_to(new: Activity, known: Activity) -> bool:
    loudest = np.argsort(known.decibels)[-max(1, int(known.active.sum()) // 3) :]
    gain = np.median(new.power[loudest] / known.power[loudest], axis=0)
    unexplained = (new.power - _NOVEL_RATIO * gain * widen(known.power, 1)).clip(0).sum(axis=1)
    total = new.power.sum(axis=1)
    novel = new.active & (unexplained > total / 2) & (total > np.percentile(total, 97) / 50)
    return bool(novel.sum() >= _NOVEL_FRAMES)


def _blend(copies: list[Voice], window: Window) -> Voice:
    """The sum of the good copies on the first track that has one, each turned the same way up."""
    least = max(copy.quality for copy in copies) - _MIX_DECIBELS
    good = [copy for copy in copies if copy.quality >= least]
    track = good[0].source.track
    first, *others = (copy for copy in good if copy.source.track == track)
    source = Source(track, None) if 1 + len(others) == len(window.tracks[track]) else first.source
    samples = first.samples
    for other in others:
        samples = samples + other.samples * np.float32(np.copysign(1, (first.samples * other.samples).sum()))
    return Voice(source, samples, measure(samples) if others else first.activity)
