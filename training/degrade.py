"""Seeded ways to spoil clean speech, so that nothing is fitted on clean audio alone. All audio is 16 kHz mono."""

from collections.abc import Sequence

import numpy as np
from numpy.random import Generator
from numpy.typing import NDArray
from scipy import signal

from earmark.records import SAMPLE_RATE

Audio = NDArray[np.floating]


def mix(speech: Audio, other: Audio, decibels_below: float) -> Audio:
    return speech + other * (speech.std() / other.std() * 10 ** (-decibels_below / 20))


def babble(length: int, talkers: Sequence[Audio], random: Generator) -> Audio:
    """The talkers at equal loudness, each looped from a random point."""
    return sum(np.resize(np.roll(talker, random.integers(len(talker))), length) / talker.std() for talker in talkers)


def telephone(speech: Audio) -> Audio:
    """300 to 3,400 Hz. The result is at 8 kHz."""
    band = signal.butter(6, [300, 3400], "bandpass", fs=SAMPLE_RATE, output="sos")
    return signal.resample_poly(signal.sosfilt(band, speech), 1, 2)


def reverberate(speech: Audio, seconds: float, random: Generator) -> Audio:
    """A room whose echo falls by 60 dB in `seconds`, heard from where the echo is louder than the voice."""
    length = int(seconds * SAMPLE_RATE)
    response = random.standard_normal(length) * 10 ** (-3 * np.arange(length) / length)
    response *= random.uniform(1, 3) / np.linalg.norm(response)
    response[0] = 1
    return signal.oaconvolve(speech, response)[: len(speech)]


def noise(length: int, random: Generator) -> Audio:
    """Anything from hiss to rumble."""
    return signal.lfilter([1], [1, -random.uniform(0, 0.98)], random.standard_normal(length))


def music(length: int, random: Generator) -> Audio:
    """Plucked chords over a drum."""
    beat = int(random.uniform(0.2, 0.6) * SAMPLE_RATE)
    time = np.arange(beat) / SAMPLE_RATE
    bars = []
    for _ in range(32):
        pitches = 110 * 2 ** (random.choice([0, 2, 4, 5, 7, 9, 11], 3) / 12 + random.integers(0, 3, 3))
        chord = sum(np.sin(2 * np.pi * pitch * n * time) / n for pitch in pitches for n in range(1, 8))
        bars.append(chord * np.exp(-3 * time) + 2 * random.standard_normal(beat) * np.exp(-40 * time))
    return np.resize(np.concatenate(bars), length)


def shift_voice(speech: Audio, factor: float) -> Audio:
    """Raise pitch and formants by `factor`, towards a child's, by overlap-add of resampled grains. Times are kept."""
    factor = round(100 * factor) / 100
    raised = signal.resample_poly(speech, 100, round(100 * factor))
    grain, slack = 400, 80
    raised = np.pad(raised, (slack, 2 * grain + 2 * slack))
    result, taper, follows = np.zeros(len(speech) + grain), signal.get_window("hann", grain), slack
    for start in range(0, len(speech), grain // 2):
        near = int(start / factor)
        near += np.correlate(raised[near : near + grain + 2 * slack], raised[follows : follows + grain]).argmax()
        result[start : start + grain] += raised[near : near + grain] * taper
        follows = near + grain // 2
    return result[: len(speech)]


def spoil(speech: Audio, talkers: Sequence[Audio], random: Generator) -> NDArray[np.float32]:
    """A random blend of the above, from mild to hard."""
    length = len(speech)
    if random.random() < 0.3:
        speech = shift_voice(speech, random.uniform(1.15, 1.6))
    if random.random() < 0.35:
        speech = reverberate(speech, random.uniform(0.3, 0.9), random)
    kind = random.random()
    if kind < 0.5:
        chosen = [talkers[n] for n in random.choice(len(talkers), random.integers(3, 9), replace=False)]
        speech = mix(speech, babble(length, chosen, random), random.uniform(5, 14))
    elif kind < 0.75:
        speech = mix(speech, noise(length, random), random.uniform(0, 12))
    else:
        speech = mix(speech, music(length, random), random.uniform(-2, 10))
    if random.random() < 0.5:
        speech = signal.resample_poly(telephone(speech), 2, 1)[:length]
    return (speech / np.abs(speech).max() * 0.9).astype(np.float32)
