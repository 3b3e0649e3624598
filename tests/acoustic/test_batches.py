"""The graph for a GPU, run on the CPU with the real model's first layers."""

import json
import shutil
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

import earmark
from earmark.acoustic.encoder import open_session
from earmark.acoustic.features import log_mel
from earmark.acoustic.gpu import BatchedEncoder, gpu_problem, padded
from earmark.acoustic.graph import build_graph
from earmark.acoustic.model import download
from earmark.indexing.options import IndexOptions
from earmark.records import FRAME_SAMPLES
from tests.sounds import EXAMPLES
from training.corpus import read_audio

LAYERS, CPU = 2, "CPUExecutionProvider"


@pytest.fixture(scope="module")
def folder(tmp_path_factory, encoder):
    folder, checkpoint = tmp_path_factory.mktemp("batched"), download()
    config = json.loads((checkpoint / "config.json").read_text())
    config["encoder_config"]["num_hidden_layers"] = LAYERS
    (folder / "config.json").write_text(json.dumps(config))
    (folder / "pieces.json").write_text(json.dumps(encoder.pieces))
    (folder / "model.safetensors").symlink_to(checkpoint / "model.safetensors")
    tuning = {name: row.astype(np.float32) for name, row in np.load(IndexOptions().tuning).items()}
    build_graph(folder, folder / "encoder.onnx", tuning, lambda *_: None, batched=True)
    yield folder
    shutil.rmtree(folder)


@pytest.fixture(scope="module")
def windows():
    speech = read_audio(EXAMPLES / "lecture.opus")
    spans = [(10, 7), (20, 64), (100, 65), (40, 30), (150, 2)]
    return [speech[first * FRAME_SAMPLES :][: frames * FRAME_SAMPLES] for first, frames in spans]


def test_padding_and_neighbours_change_nothing(folder, windows):
    session, features = open_session(folder / "encoder.onnx", CPU), [log_mel(window) for window in windows]
    (together,) = session.run([f"layer{LAYERS}"], padded(features))
    for row, one in zip(together, features, strict=False):
        inputs = {"features": one[None].astype(np.float16), "real": np.ones((1, len(one) // 8), np.float16)}
        ((alone,),) = session.run([f"layer{LAYERS}"], inputs)
        np.testing.assert_allclose(row[: len(alone)], alone, atol=0.01 * np.abs(alone).max(), equal_nan=False)


def test_threads_get_what_the_unbatched_graph_gives_for_their_own_windows(folder, windows, encoder):
    batched = BatchedEncoder(folder, CPU)
    with ThreadPoolExecutor(len(windows)) as pool:
        answers = list(pool.map(lambda window: batched.encode(window, [LAYERS])[1][LAYERS], windows))
    for window, answer in zip(windows, answers, strict=True):
        expected = encoder.encode(window, [LAYERS])[1][LAYERS]
        assert (np.linalg.norm(answer - expected, axis=1) < 0.1 * np.linalg.norm(expected, axis=1)).all()


@pytest.mark.skipif(not gpu_problem(), reason="this machine has a GPU")
def test_asking_for_a_gpu_that_is_not_there_says_why(archive):
    with pytest.raises(earmark.EarmarkError, match=r"--device cuda: .*CUDA"):
        archive.add(EXAMPLES, device="cuda")
