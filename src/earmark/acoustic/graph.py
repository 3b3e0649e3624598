"""Turns a Parakeet CTC checkpoint (a FastConformer) into an ONNX graph, without PyTorch.

The graph takes one window of features, and gives each frame's logits and each layer's output. Whatever is constant is
folded into the weights: batch norm, the halves of the feed-forward blocks, the attention scale and the input scale.

For a CPU it is in int8. For a GPU it is `batched` and in float16: each input and output has a first axis of windows,
padded to one length, and a second input is 1 for each real frame and 0 for the padding.
"""

import json
from collections.abc import Callable, Mapping
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from safetensors import safe_open

from earmark.acoustic.onnx_writer import GraphWriter

MAX_FRAMES = 256
# The first two convolutions run on this many channels at a time, so that what lies between them stays in cache.
_CHANNEL_GROUP = 16
# Tensor cores are at their best when each side of a matrix is a multiple of this.
_TILE = 16
# The first block's sums pass a million, and float16 ends at 65,504. Only layer norms read them, and those ignore scale.
_FIRST_BLOCK_SCALE = 2**-7

Weights = NDArray[np.floating]


def build_graph(
    checkpoint: Path,
    target: Path,
    tuning: Mapping[str, Weights],
    on_layer: Callable[[int, int], None],
    *,
    batched: bool = False,
) -> None:
    """Write the graph to `target`, and its weights beside it.

    `tuning` may have, for a layer norm, the centre and spread of each channel and, for a feed-forward block, the
    constant that replaces each neuron, or NaN where the neuron stays. `training/tune_encoder.py` fits both.
    """
    config = json.loads((checkpoint / "config.json").read_bytes())["encoder_config"]
    layers = config["num_hidden_layers"]
    with target.with_suffix(".weights").open("wb") as weights_file:
        writer = GraphWriter(weights_file, half=batched)
        conformer = _Conformer(writer, checkpoint / "model.safetensors", config, tuning, batched)
        x = conformer.subsample("features")
        conformer.measure(x)
        outputs = {}
        for layer in range(layers):
            x = outputs[f"layer{layer + 1}"] = conformer.block(x, f"encoder.layers.{layer}", is_first=not layer)
            on_layer(layer + 1, layers)
        outputs["logits"] = writer.linear(x, *conformer.affine("ctc_head"))
    shape = ["hops", config["num_mel_bins"]]
    inputs = {"features": ["windows", *shape], "real": ["windows", "frames"]} if batched else {"features": shape}
    writer.save(target, inputs, outputs)


class _Conformer:
    """Activations are `[frames, width]` throughout, after the axis of windows if there is one."""

    def __init__(
        self, writer: GraphWriter, weights: Path, config: dict[str, int], tuning: Mapping[str, Weights], batched: bool
    ) -> None:
        self._batched = batched
        self._windows = [0] if batched else []  # to `Reshape`, 0 keeps an axis as it is
        self._pictures = 0 if batched else 1
        self._writer = writer
        self._op = writer.op
        self._weights = weights
        self._tuning = tuning
        self._width = config["hidden_size"]
        self._heads = config["num_attention_heads"]
        self._channels = config["subsampling_conv_channels"]
        self._mels = config["num_mel_bins"]
        self._input_scale = self._width**0.5 if config["scale_input"] else 1.0
        if batched:
            self._input_scale *= _FIRST_BLOCK_SCALE

    def read(self, name: str) -> Weights:
        # Opened for each tensor: the pages of a file that stays mapped would add 2.4 GB to resident memory.
        with safe_open(self._weights, "numpy") as file:
            return np.asarray(file.get_tensor(name), np.float32)

    def affine(self, name: str) -> tuple[Weights, Weights]:
        weight = self.read(f"{name}.weight")
        return weight.reshape(len(weight), -1), self.read(f"{name}.bias")

    def subsample(self, features: str) -> str:
        """It needs no mask: each length that it halves is even, so no real output reaches past the last real input."""
        op, prefix = self._op, "encoder.subsampling"

        def convolve(x: str, layer: int, channels: slice = slice(None)) -> str:
            weight, bias = (self.read(f"{prefix}.layers.{layer}.{part}")[channels] for part in ("weight", "bias"))
            if weight.shape[-1] == 1:
                return op("Conv", x, weight, bias)
            return op("Conv", x, weight, bias, strides=[2, 2], pads=[1] * 4, group=len(bias) if layer else 1)

        x = op("Reshape", features, [self._pictures, 1, -1, self._mels])
        size = self._channels if self._batched else _CHANNEL_GROUP
        groups = [slice(first, first + size) for first in range(0, self._channels, size)]
        x = op("Concat", *(convolve(op("Relu", convolve(x, 0, group)), 2, group) for group in groups), axis=1)
        x = op("Relu", convolve(convolve(op("Relu", convolve(x, 3)), 5), 6))
        x = op("Transpose", x, perm=[0, 2, 3, 1])
        weight, bias = self.affine(f"{prefix}.linear")
        weight = weight.reshape(self._width, -1, self._mels // 8).transpose(0, 2, 1).reshape(self._width, -1)
        x = op("Reshape", x, [*self._windows, -1, weight.shape[1]])
        return self._writer.linear(x, weight * self._input_scale, bias * self._input_scale)

    def measure(self, x: str) -> None:
        """The bounds and masks that depend on the window's length, shared by every layer."""
        op = self._op
        self._frames = frames = op("Shape", x, start=int(self._batched), end=self._batched + 1)
        self._first_offset = op("Sub", [MAX_FRAMES], frames)
        self._last_offset = op("Add", [MAX_FRAMES], frames)
        self._skew_start = op("Sub", frames, [1])
        row = op("Sub", op("Mul", frames, [2]), [1])
        self._skew_end = op("Add", self._skew_start, op("Mul", frames, row))
        self._skew_shape = op("Concat", [*self._windows, self._heads], frames, row, axis=0)
        if self._batched:
            self._frame_mask = op("Unsqueeze", "real", [2])
            self._key_mask = op("Unsqueeze", op("Log", "real"), [1, 2])

    def block(self, x: str, name: str, *, is_first: bool) -> str:
        def add(x: str, branch: str) -> str:
            if is_first and self._batched:
                branch = self._op("Mul", branch, np.array(_FIRST_BLOCK_SCALE))
            return self._op("Add", x, branch)

        x = add(x, self._feed_forward(x, name, 1))
        x = add(x, self._attention(x, name))
        x = add(x, self._convolution(x, name))
        x = add(x, self._feed_forward(x, name, 2))
        return self._op(
            "LayerNormalization", x, self.read(f"{name}.norm_out.weight"), self.read(f"{name}.norm_out.bias")
        )

    def _normed_linear(self, x: str, norm: str, weight: Weights, bias: Weights) -> str:
        """Layer norm, then a product. Each channel passes between them centred and scaled, to suit eight bits."""
        centre, spread = self._tuning.get(norm, (0, 1))
        gain, shift = self.read(f"{norm}.weight") / spread, (self.read(f"{norm}.bias") - centre) / spread
        x = self._op("LayerNormalization", x, gain, shift)
        return self._writer.linear(x, weight * spread, bias + (weight * centre).sum(axis=1))

    def _feed_forward(self, x: str, block: str, half: int) -> str:
        name = f"{block}.feed_forward{half}"
        (inner, inner_bias), (outer, outer_bias) = self.affine(f"{name}.linear1"), self.affine(f"{name}.linear2")
        constants = self._tuning.get(name, np.full(len(inner), np.nan))
        kept = np.isnan(constants)
        if self._batched:  # a few of the dropped neurons come back, to fill the last tile
            kept[np.flatnonzero(~kept)[: -kept.sum() % _TILE]] = True
            constants = np.where(kept, np.nan, constants)
        x = self._normed_linear(x, f"{block}.norm_feed_forward{half}", inner[kept], inner_bias[kept])
        x = self._op("QuickGelu", x, alpha=1.0)
        return self._writer.linear(x, outer[:, kept] / 2, (outer_bias + outer @ np.nan_to_num(constants)) / 2)

    def _attention(self, x: str, block: str) -> str:
        name = f"{block}.self_attn"
        op, heads, size = self._op, self._heads, self._width // self._heads
        (wq, bq), (wk, bk), (wv, bv) = (self.affine(f"{name}.{part}_proj") for part in "qkv")
        u, v = self.read(f"{name}.bias_u"), self.read(f"{name}.bias_v")
        scale = size**-0.5
        weight, bias = np.vstack([wq * scale, wk, wv]), np.hstack([(bq + u.ravel()) * scale, bk, bv])
        x = self._normed_linear(x, f"{block}.norm_self_att", weight, bias)
        windows, first = self._windows, len(self._windows)
        heads_for_frames = [*windows, first + 1, first, first + 2]
        x = op("Transpose", op("Reshape", x, [*windows, -1, 3 * heads, size]), perm=heads_for_frames)
        query, key, value = self._writer.ops("Split", 3, x, axis=first)

        offsets = np.arange(MAX_FRAMES - 1, -MAX_FRAMES - 1, -1)
        angles = offsets[:, None] / 10000 ** (np.arange(0, self._width, 2) / self._width)
        sinusoids = np.stack([np.sin(angles), np.cos(angles)], axis=-1).reshape(len(offsets), -1).astype(np.float32)
        keys = (self.read(f"{name}.relative_k_proj.weight") @ sinusoids.T).reshape(heads, size, -1)
        keys_here = op("Slice", keys, self._first_offset, self._last_offset, [2])
        by_offset = op("MatMul", op("Add", query, (v - u)[:, None] * scale), keys_here)
        # Reading the scores in rows one shorter shifts each row by one, from offsets to positions.
        rows = op("Reshape", by_offset, [*windows, heads, -1])
        skewed = op("Slice", rows, self._skew_start, self._skew_end, [first + 1])
        by_position = op("Slice", op("Reshape", skewed, self._skew_shape), [0], self._frames, [first + 2])

        scores = op("Add", op("FusedMatMul", query, key, transB=1), by_position)
        if self._batched:
            scores = op("Add", scores, self._key_mask)
        x = op("Transpose", op("MatMul", op("Softmax", scores), value), perm=heads_for_frames)
        return self._writer.linear(op("Reshape", x, [*windows, -1, self._width]), *self.affine(f"{name}.o_proj"))

    def _convolution(self, x: str, block: str) -> str:
        op, width, name = self._op, self._width, f"{block}.conv"
        x = self._normed_linear(x, f"{block}.norm_conv", *self.affine(f"{name}.pointwise_conv1"))
        x, gate = self._writer.ops("Split", 2, x, axis=self._batched + 1)
        x = op("Mul", x, op("Sigmoid", gate))
        if self._batched:
            x = op("Mul", x, self._frame_mask)
        weight, bias = self.affine(f"{name}.depthwise_conv")
        gain = self.read(f"{name}.norm.weight") / np.sqrt(self.read(f"{name}.norm.running_var") + 1e-5)
        bias = (bias - self.read(f"{name}.norm.running_mean")) * gain + self.read(f"{name}.norm.bias")
        pad = weight.shape[1] // 2
        # As a picture one pixel high, for which ONNX Runtime has a vectorised kernel that absorbs both transposes.
        x = op("Transpose", op("Reshape", x, [self._pictures, 1, -1, width]), perm=[0, 3, 1, 2])
        x = op("Conv", x, (weight * gain[:, None])[:, None, None], bias, group=width, pads=[0, pad, 0, pad])
        x = op("Reshape", op("Transpose", x, perm=[0, 2, 3, 1]), [*self._windows, -1, width])
        return self._writer.linear(op("QuickGelu", x, alpha=1.0), *self.affine(f"{name}.pointwise_conv2"))
