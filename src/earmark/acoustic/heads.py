"""The two small heads on the model's inner layers. `training/fit_phones.py` and `training/fit_code.py` fit them."""

from collections.abc import Mapping
from typing import Any

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import NDArray

from earmark.phones import SLOTS_PER_FRAME

Matrix = NDArray[np.float32]
Layers = Mapping[int, Matrix]


def softmax(logits: Matrix) -> Matrix:
    odds = np.exp(logits - logits.max(axis=1, keepdims=True))
    return np.asarray(odds / odds.sum(axis=1, keepdims=True))


def adapted(x: Matrix, prior_frames: float) -> Matrix:
    """Less the window's mean, which is mostly its environment. A short one's is speech, and counts for less."""
    return np.asarray(x - x.sum(axis=0) / np.float32(len(x) + prior_frames))


class PhoneHead:
    """A linear layer, residual convolutions in time, and three outputs for each frame."""

    def __init__(self, arrays: Mapping[str, NDArray[Any]]) -> None:
        self._weights = {name: array.astype(np.float32) for name, array in arrays.items()}
        self.layers: list[int] = arrays["layers"].tolist()

    def posteriors(self, layers: Layers) -> Matrix:
        """`[slot, phone]`, with the blank last."""
        weights = self._weights
        x = (_first_layer(layers, self.layers, weights) + weights["input_bias"]).clip(0)
        for kernel, bias in zip(weights["kernels"], weights["kernel_biases"], strict=True):
            taps = len(kernel) // x.shape[1]
            around = sliding_window_view(np.pad(x, ((taps // 2,) * 2, (0, 0))), taps, axis=0)
            x = x + (around.reshape(len(x), -1) @ kernel + bias).clip(0)
        return softmax((x @ weights["output"] + weights["output_bias"]).reshape(len(x) * SLOTS_PER_FRAME, -1))


class CodeHead:
    """A projection, corrected by one hidden layer. Its signs are the code."""

    def __init__(self, arrays: Mapping[str, NDArray[Any]]) -> None:
        self._weights = {name: array.astype(np.float32) for name, array in arrays.items()}
        self._weights["input"] *= self._weights["scales"][:, None]
        self.layers: list[int] = arrays["layers"].tolist()

    def codes(self, layers: Layers, *, with_sureness: bool = False) -> NDArray[np.uint8]:
        """`[frame, byte]`. The sureness is as many bytes again, set for the half of the bits furthest from changing."""
        weights = self._weights
        direct, hidden = np.hsplit(_first_layer(layers, self.layers, weights), [weights["output"].shape[1]])
        x = direct + (hidden + weights["hidden_bias"]).clip(0) @ weights["output"]
        sure = [np.abs(x) > np.median(np.abs(x), axis=1, keepdims=True)] if with_sureness else []
        return np.packbits(np.hstack([x > 0, *sure]), axis=1)


def _first_layer(layers: Layers, wanted: list[int], weights: Mapping[str, Matrix]) -> Matrix:
    x = np.hstack([layers[layer] for layer in wanted]) - weights["centre"]
    return adapted(x @ weights["input"], float(weights["prior_frames"]))
