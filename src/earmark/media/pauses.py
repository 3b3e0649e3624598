"""Finds where to cut so that no word is cut through."""

import numpy as np
from numpy.typing import NDArray

from earmark.records import SAMPLE_RATE

REACH_SECONDS = 5.0

_STEP_SAMPLES = 256
_STEP_SECONDS = _STEP_SAMPLES / SAMPLE_RATE
_BAND_EDGES = [2, 12, 32, 64, 120]  # in bins of 62.5 Hz
# The closure of a stop consonant is shorter than this.
_PAUSE_SECONDS = 0.2
# So much of a pause is kept, for soft beginnings and ends.
_KEPT_SECONDS = 0.2
# A pause is in the lowest part of the range between background and speech, or within the background's own swings.
_QUIET_SHARE, _NOISE_DECIBELS, _DEEPEST_DECIBELS = 0.35, 7, 55


def nearest_pauses(channels: NDArray[np.float32], start: float, end: float) -> tuple[float, float]:
    """A time in the nearest pause on each side of a stretch, or else at the quietest moment. All are from sample 0."""
    if not (steps := channels.shape[1] // _STEP_SAMPLES):
        return start, end
    slices = channels[:, : steps * _STEP_SAMPLES].reshape(len(channels), steps, -1)
    by_bin = np.square(np.abs(np.fft.rfft(slices * np.hanning(_STEP_SAMPLES)))).sum(axis=0)
    # Noise hides the hum of an m in one band and the hiss of an s in another, so each band is judged by itself.
    bands = np.add.reduceat(by_bin, _BAND_EDGES, axis=1)[:, :-1] + 1e-12
    padded = np.pad(bands, ((1, 1), (0, 0)), "edge")
    decibels = 10 * np.log10(padded[:-2] + bands + padded[2:])
    floor, loud = np.percentile(decibels, [5, 97], axis=0)
    floor = np.maximum(floor, loud.max() - _DEEPEST_DECIBELS)
    quiet = (decibels < floor + np.maximum(_NOISE_DECIBELS, _QUIET_SHARE * (loud - floor))).all(axis=1)
    power = bands.sum(axis=1)
    length = steps * _STEP_SECONDS
    before = length - _cut_after(length - start, power[::-1], quiet[::-1])
    return min(start, before), max(end, _cut_after(end, power, quiet))


def _cut_after(time: float, power: NDArray[np.float64], quiet: NDArray[np.bool_]) -> float:
    edges = np.flatnonzero(np.diff(quiet, prepend=False, append=False)).reshape(-1, 2) * _STEP_SECONDS
    length = len(power) * _STEP_SECONDS
    for begins, ends in edges.tolist():
        if ends > time and ends - begins >= _PAUSE_SECONDS:
            return float(max(time, min(begins + _KEPT_SECONDS, (begins + ends) / 2 if ends < length else ends)))
    # What was read stops short only where the recording does, which is as good as a pause.
    if length - time < REACH_SECONDS - 2 * _STEP_SECONDS:
        return length
    first = max(0, round(time / _STEP_SECONDS))
    around = np.convolve(power[first:], np.ones(6), "valid")
    # Of moments that are about as quiet, the nearest.
    return (first + 3 + int((around <= 1.5 * around.min()).argmax())) * _STEP_SECONDS
