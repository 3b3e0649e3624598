"""Runs the model on one window of speech."""

import json
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np
import onnxruntime
from numpy.typing import NDArray

from earmark.acoustic.features import log_mel
from earmark.acoustic.heads import softmax
from earmark.errors import ModelError

# The features add a small constant before their logarithm, which would swamp a signal with a peak much below this.
_LEAST_PEAK = 0.25

Provider = str | tuple[str, dict[str, Any]]


class Encoder:
    """Each call uses one core. Threads share an encoder, and so one copy of the weights."""

    least_threads = 1
    """How many it takes to keep it busy, however few the cores."""

    def __init__(self, folder: Path, provider: Provider = "CPUExecutionProvider") -> None:
        try:
            self.pieces: list[str] = json.loads((folder / "pieces.json").read_bytes())
            self._session = open_session(folder / "encoder.onnx", provider)
        except Exception as error:  # ONNX Runtime's errors have no common base
            raise ModelError(f"{folder}: the built model cannot be loaded; delete that folder to rebuild it") from error

    def encode(
        self, samples: NDArray[np.float32], layers: Sequence[int] = ()
    ) -> tuple[NDArray[np.float32], dict[int, NDArray[np.float32]]]:
        """For a whole number of frames: the posteriors, `[frame, piece]`, and the outputs of `layers`, from 1."""
        gain = max(1, _LEAST_PEAK / (np.abs(samples).max() + 1e-12))
        names = ["logits", *(f"layer{layer}" for layer in layers)]
        logits, *outputs = self._run(names, log_mel(samples * np.float32(gain)))
        return softmax(logits), dict(zip(layers, outputs, strict=True))

    def _run(self, names: list[str], features: NDArray[np.float32]) -> list[NDArray[np.float32]]:
        return list(self._session.run(names, {"features": features}))


def open_session(graph: Path | bytes, provider: Provider) -> Any:
    onnxruntime.disable_telemetry_events()
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1
    options.log_severity_level = 4
    # A memory plan is kept for each input length, and nearly every window has a new one.
    options.enable_mem_pattern = False
    # Its fallback would move to the CPU unasked, and say so on standard output.
    return onnxruntime.InferenceSession(graph, options, [provider], enable_fallback=False)
