import io

import numpy as np
import onnxruntime
import pytest
from scipy import signal

from earmark.acoustic.features import log_mel
from earmark.acoustic.onnx_writer import GraphWriter
from earmark.lattice import POSTERIORS, Lattice
from tests.sounds import RATE, greeting, hiss


def slow_log_mel(samples):
    def hertz(mel):
        return mel * 200 / 3 if mel < 15 else 1000 * 6.4 ** ((mel - 15) / 27)

    edges = [hertz(mel) for mel in np.linspace(0, 15 + 27 * np.log(8) / np.log(6.4), 82)]
    bins = np.linspace(0, RATE / 2, 257)
    filters = [np.interp(bins, edges[n : n + 3], [0, 2 / (edges[n + 2] - edges[n]), 0]) for n in range(80)]
    emphasised = np.pad(signal.lfilter([1, -0.97], 1, samples), 200)
    frames = [emphasised[start : start + 400] * np.hanning(400) for start in range(0, len(samples), 160)]
    mels = np.log(np.abs(np.fft.rfft(frames, 512)) ** 2 @ np.transpose(filters) + 2**-24)
    return (mels - mels.mean(axis=0)) / mels.std(axis=0, ddof=1)


def test_features_agree_with_their_definition():
    samples = greeting() + hiss(4, 0.001)
    np.testing.assert_allclose(log_mel(samples), slow_log_mel(samples), atol=0.01)


def test_int8_products_do_not_saturate_on_the_largest_inputs(tmp_path):
    random = np.random.default_rng(0)
    weight, bias = random.uniform(0.5, 1, (32, 64)) * random.choice([-1, 1], (32, 1)), random.standard_normal(32)
    writer = GraphWriter(io.BytesIO(), half=False)
    writer.save(tmp_path / "a.onnx", {"x": [8, 64]}, {"y": writer.linear("x", weight, bias)})
    x = random.uniform(0.9, 1, (8, 64)).astype(np.float32)
    (y,) = onnxruntime.InferenceSession(tmp_path / "a.onnx").run(None, {"x": x})
    np.testing.assert_allclose(y, x @ weight.T + bias, rtol=0.005)


def test_the_model_spells_what_was_said(encoder):
    posteriors, _ = encoder.encode(greeting())
    best = posteriors.argmax(axis=1)
    assert posteriors.sum(axis=1) == pytest.approx(np.ones(50), abs=1e-4)
    text = "".join(encoder.pieces[piece] for piece in best[np.diff(best, prepend=-1) != 0])
    assert text.endswith(" this is a message about the radio archive")


def test_the_lattice_keeps_each_likely_piece_best_first():
    posteriors = np.random.default_rng(0).dirichlet(np.full(100, 0.01), 40).astype(np.float32)
    lattice = Lattice.prune(posteriors)
    for frame, row in enumerate(posteriors):
        kept = lattice.steps(frame, frame + 1)
        assert kept.symbols.tolist() == [piece for piece in np.argsort(-row) if row[piece] >= 1e-4]
        assert POSTERIORS[kept.costs] == pytest.approx(row[kept.symbols], rel=0.04)
