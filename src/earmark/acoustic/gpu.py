"""Runs the model on an NVIDIA GPU, gathering the windows of many threads into batches."""

import io
import threading
from collections import deque
from concurrent.futures import Future
from contextlib import redirect_stdout
from functools import cache
from pathlib import Path
from typing import NamedTuple

import numpy as np
import onnxruntime
from numpy.typing import NDArray

from earmark.acoustic.encoder import Encoder, Provider, open_session
from earmark.acoustic.features import HOP
from earmark.errors import ModelError
from earmark.records import FRAME_SAMPLES

BATCH_WINDOWS = 16
_CUDA = "CUDAExecutionProvider"
# By default each new shape would have every convolution algorithm timed.
_PROVIDER = (_CUDA, {"cudnn_conv_algo_search": "HEURISTIC"})
# cuDNN plans each shape once, so batches are padded to few shapes.
_FRAME_STEP, _WINDOW_STEP = 64, 4
_HOPS_PER_FRAME = FRAME_SAMPLES // HOP


@cache
def gpu_problem() -> str | None:
    """Why the GPU cannot be used, or None. A tiny graph is tried, since a build for CUDA may lack a card or cuDNN."""
    if _CUDA not in onnxruntime.get_available_providers():
        return "ONNX Runtime lacks CUDA; run: pip uninstall onnxruntime; pip install 'onnxruntime-gpu[cuda,cudnn]'"
    from onnx import parser  # noqa: PLC0415 - slow to import

    graph = """<ir_version: 8, opset_import: ["" : 17]>
        trial (float16[1, 1, 2, 2] x) => (y) { z = MatMul(x, x) y = Conv(z, x) }"""
    onnxruntime.set_default_logger_severity(4)
    try:
        with redirect_stdout(io.StringIO()):  # it prints what it does not find
            onnxruntime.preload_dlls()
        session = open_session(parser.parse_model(graph).SerializeToString(), _PROVIDER)
        session.run(None, {"x": np.ones((1, 1, 2, 2), np.float16)})
    except Exception as error:  # ONNX Runtime's errors have no common base
        return f"CUDA does not start: {_cause(error)}"
    return None if _CUDA in session.get_providers() else "CUDA does not start; check the driver, CUDA and cuDNN"


class _Waiting(NamedTuple):
    names: list[str]
    features: NDArray[np.float32]
    answer: Future[list[NDArray[np.float16]]]


class BatchedEncoder(Encoder):
    """Whichever thread finds the GPU free runs a batch of all that wait, so a lone window never waits for company."""

    least_threads = 3 * BATCH_WINDOWS  # a batch is being prepared, one run, and one finished

    def __init__(self, folder: Path, provider: Provider = _PROVIDER) -> None:
        super().__init__(folder, provider)
        self._waiting: deque[_Waiting] = deque()
        self._turn = threading.Condition()
        self._busy = False

    def _run(self, names: list[str], features: NDArray[np.float32]) -> list[NDArray[np.float32]]:
        self._waiting.append(mine := _Waiting(names, features, Future()))
        while batch := self._take(mine):
            try:
                self._answer(batch)
            finally:
                with self._turn:
                    self._busy = False
                    self._turn.notify_all()
        outputs = [output.astype(np.float32) for output in mine.answer.result()]
        if not np.isfinite(outputs[0]).all():
            raise ModelError("the model overflowed half precision on the GPU; go on with --device cpu")
        return outputs

    def _take(self, mine: _Waiting) -> list[_Waiting]:
        """The next batch to run, or none once `mine` has its answer."""
        with self._turn:
            self._turn.wait_for(lambda: mine.answer.done() or not self._busy)
            if mine.answer.done():
                return []
            self._busy = True
            return [self._waiting.popleft() for _ in range(min(BATCH_WINDOWS, len(self._waiting)))]

    def _answer(self, batch: list[_Waiting]) -> None:
        names = sorted({name for one in batch for name in one.names})
        try:
            outputs = dict(zip(names, self._session.run(names, padded([one.features for one in batch])), strict=True))
        except Exception as error:  # ONNX Runtime's errors have no common base
            for one in batch:
                one.answer.set_exception(ModelError(f"the GPU failed: {_cause(error)}; go on with --device cpu"))
        else:
            for row, one in enumerate(batch):
                frames = len(one.features) // _HOPS_PER_FRAME
                one.answer.set_result([outputs[name][row, :frames] for name in one.names])


def padded(windows: list[NDArray[np.float32]]) -> dict[str, NDArray[np.float16]]:
    """The batched graph's inputs, for the features of some windows."""
    lengths = np.array([len(features) // _HOPS_PER_FRAME for features in windows])
    # A spare row has one real frame, since attention must have something to attend to.
    lengths = np.pad(lengths, (0, -len(windows) % _WINDOW_STEP), constant_values=1)
    frames = lengths.max() + -lengths.max() % _FRAME_STEP
    batch = np.zeros((len(lengths), frames * _HOPS_PER_FRAME, windows[0].shape[1]), np.float16)
    for row, features in zip(batch, windows, strict=False):
        row[: len(features)] = features
    return {"features": batch, "real": (np.arange(frames) < lengths[:, None]).astype(np.float16)}


def _cause(error: Exception) -> str:
    return " ".join(str(error).split())[:300]
