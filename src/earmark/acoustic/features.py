"""The log-mel features that the model was trained on."""

from functools import cache

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import NDArray

from earmark.records import SAMPLE_RATE

HOP = 160
_WINDOW = 400
_FFT = 512
_MELS = 80


def log_mel(samples: NDArray[np.float32]) -> NDArray[np.float32]:
    """One row of 80 mels for each 10 ms, with each mel normalised over the whole of `samples`."""
    padded = np.zeros(len(samples) + _FFT, np.float32)
    padded[_WINDOW // 2 :][: len(samples)] = samples
    padded[_WINDOW // 2 + 1 :][: len(samples) - 1] -= np.float32(0.97) * samples[:-1]
    taper, filters = _analysis()
    spectrum = np.fft.rfft(sliding_window_view(padded, _FFT)[::HOP][: len(samples) // HOP] * taper)
    mels = np.log((spectrum.real**2 + spectrum.imag**2) @ filters + np.float32(2**-24))
    return np.asarray((mels - mels.mean(axis=0)) / (mels.std(axis=0, ddof=1) + 1e-5), np.float32)


@cache
def _analysis() -> tuple[NDArray[np.float32], NDArray[np.float32]]:
    """The Hann window, and Slaney's triangular filters: linear to 1 kHz, logarithmic above, of equal area."""
    step = np.log(6.4) / 27
    mels = np.linspace(0, 15 + np.log(SAMPLE_RATE / 2000) / step, _MELS + 2)
    edges = np.where(mels < 15, mels * 200 / 3, 1000 * np.exp((mels - 15) * step))
    low, centre, high = edges[:-2], edges[1:-1], edges[2:]
    hertz = np.fft.rfftfreq(_FFT, 1 / SAMPLE_RATE)[:, None]
    triangles = np.minimum((hertz - low) / (centre - low), (high - hertz) / (high - centre)).clip(0)
    taper = np.pad(np.hanning(_WINDOW), (0, _FFT - _WINDOW))
    return taper.astype(np.float32), (triangles * 2 / (high - low)).astype(np.float32)
