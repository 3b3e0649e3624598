"""Measures how sound varies in time, to tell what could be speech from silence and steady noise."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import NDArray

from earmark.records import FRAME_SAMPLES

_SLICE = 256
_BAND_EDGES = np.array([2, 7, 12, 18, 26, 37, 54, 80, 120])  # in bins of 62.5 Hz
_SILENCE = 1e-14
# Steady noise seldom rises this far (7 dB) above its floor in any band; speech that the model can hear does.
_RISE = 5.0
FLOOR_FRAMES = 31
_MARGIN_FRAMES = 3
# The model hears speech 30 dB below its neighbours, but not 40. Quieter stretches are raised to 25 dB below.
_QUIETEST = 10 ** (-25 / 20)
_MOST_GAIN = 300
_STRETCH_FRAMES = 12


@dataclass(frozen=True)
class Activity:
    power: NDArray[np.float64]
    """`[frame, band]`"""
    active: NDArray[np.bool_]
    """The frames that stand out from the background."""

    @property
    def decibels(self) -> NDArray[np.float64]:
        """Each frame's power, relative to full scale."""
        return np.asarray(10 * np.log10(self.power.sum(axis=1)))

    @property
    def worth_hearing(self) -> NDArray[np.bool_]:
        """The active frames with a margin on each side, for soft beginnings and ends."""
        return widen(self.active, _MARGIN_FRAMES)


def measure(samples: NDArray[np.float32]) -> Activity:
    """Levels are judged against the nearby background only, so that quiet speech beside loud speech is kept."""
    frames = len(samples) // FRAME_SAMPLES
    if not samples.any():
        return Activity(np.full((frames, len(_BAND_EDGES) - 1), _SILENCE), np.zeros(frames, np.bool_))
    spectrum = np.fft.rfft(samples.reshape(frames, -1, _SLICE) * np.hanning(_SLICE).astype(np.float32), norm="forward")
    by_bin = np.square(np.abs(spectrum), dtype=np.float64).mean(axis=1)
    power = np.add.reduceat(by_bin, _BAND_EDGES, axis=1)[:, :-1] + _SILENCE
    if frames < FLOOR_FRAMES:  # too short to show its background
        return Activity(power, np.ones(frames, np.bool_))
    floor = np.partition(sliding_window_view(power, FLOOR_FRAMES, axis=0), 4)[..., 4]
    floor = np.pad(floor, ((FLOOR_FRAMES // 2,) * 2, (0, 0)), "edge")
    return Activity(power, np.asarray((power > _RISE * floor).any(axis=1)))


def stands_out(power: NDArray[np.float64], recent: NDArray[np.float64]) -> bool:
    """As `measure` judges one frame's band powers, but against the frames before it only."""
    return bool((power > _RISE * np.sort(recent, axis=0)[len(recent) * 4 // FLOOR_FRAMES]).any())


def raise_quiet_stretches(samples: NDArray[np.float32]) -> NDArray[np.float32]:
    """Amplify whatever stays far below the loudest sound for two seconds, such as a distant speaker."""
    peaks = np.abs(samples).reshape(-1, FRAME_SAMPLES).max(axis=1)
    # Widening and narrowing again fills the dips between words, and keeps the step from one speaker to the next.
    envelope = -widen(-widen(peaks, _STRETCH_FRAMES), _STRETCH_FRAMES - 2)
    gains = (_QUIETEST * peaks.max() / (envelope + 1e-20)).clip(1, _MOST_GAIN)
    if gains.max() == 1:
        return samples
    frames = np.arange(len(samples)) / FRAME_SAMPLES - 0.5
    return np.asarray(samples * np.interp(frames, np.arange(len(gains)), gains), np.float32)


def widen(values: NDArray[Any], frames: int) -> NDArray[Any]:
    """The greatest value within `frames` of each frame."""
    padded = np.pad(values, [(frames, frames)] + [(0, 0)] * (values.ndim - 1), "edge")
    return np.asarray(sliding_window_view(padded, 2 * frames + 1, axis=0).max(axis=-1))
