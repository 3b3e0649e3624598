"""The batched graph against the int8 one: agreement and speed of the encoder, features and softmax included.

`--random` uses random weights of full size, and noise, for a machine that cannot fetch the model. `--cpu` runs the
batched graph on the CPU, which checks it where there is no GPU, though most of its arithmetic is then in float32.
"""

import argparse
import json
import os
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
from safetensors.numpy import save_file
from threadpoolctl import threadpool_limits

from earmark.acoustic.encoder import Encoder
from earmark.acoustic.gpu import BatchedEncoder, gpu_problem
from earmark.acoustic.graph import build_graph
from earmark.acoustic.model import download
from earmark.records import FRAME_SAMPLES, SAMPLE_RATE, WEIGHTS

LAYERS = (8, 10, 16, 20)
CONFIG = {
    "num_hidden_layers": 24,
    "hidden_size": 1024,
    "num_attention_heads": 8,
    "subsampling_conv_channels": 256,
    "num_mel_bins": 80,
    "scale_input": True,
}


def random_checkpoint(folder: Path, random: np.random.Generator) -> Path:
    shapes = {"ctc_head": (1025, 1024), "encoder.subsampling.linear": (1024, 2560)}
    shapes |= {f"encoder.subsampling.layers.{n}": (256, 1, 3, 3) for n in (0, 2, 5)}
    shapes |= {f"encoder.subsampling.layers.{n}": (256, 256, 1, 1) for n in (3, 6)}
    block = {f"self_attn.{part}_proj": (1024, 1024) for part in ("q", "k", "v", "o", "relative_k")}
    block |= {f"feed_forward{n}.linear1": (4096, 1024) for n in (1, 2)}
    block |= {f"feed_forward{n}.linear2": (1024, 4096) for n in (1, 2)}
    block |= {"conv.pointwise_conv1": (2048, 1024), "conv.pointwise_conv2": (1024, 1024), "conv.norm": (1024,)}
    block |= {"conv.depthwise_conv": (1024, 1, 9)}
    block |= {f"norm_{part}": (1024,) for part in ("feed_forward1", "feed_forward2", "self_att", "conv", "out")}
    tensors = {}
    for layer in range(CONFIG["num_hidden_layers"]):
        prefix = f"encoder.layers.{layer}"
        shapes |= {f"{prefix}.{name}": shape for name, shape in block.items()}
        tensors |= {f"{prefix}.self_attn.bias_{part}": random.normal(0, 0.1, (8, 128)) for part in "uv"}
        tensors |= {f"{prefix}.conv.norm.running_{part}": np.full(1024, n) for n, part in enumerate(("mean", "var"))}
    for name, shape in shapes.items():
        weight = random.standard_normal(shape, np.float32) * 0.5 / np.prod(shape[1:]) ** 0.5
        tensors |= {f"{name}.weight": weight if shape[1:] else np.ones(shape), f"{name}.bias": np.zeros(shape[0])}
    save_file({name: tensor.astype(np.float32) for name, tensor in tensors.items()}, folder / "model.safetensors")
    (folder / "config.json").write_text(json.dumps({"encoder_config": CONFIG}))
    return folder


def built(checkpoint: Path, folder: Path, batched: bool) -> Path:
    folder.mkdir()
    tuning = {name: row.astype(np.float32) for name, row in np.load(WEIGHTS / "tuning.npz").items()}
    build_graph(checkpoint, folder / "encoder.onnx", tuning, lambda *_: None, batched=batched)
    (folder / "pieces.json").write_text("[]")
    return folder


def speech(count: int) -> list[np.ndarray]:
    from earmark.media.windows import MediaReader  # noqa: PLC0415 - `--random` does without FFmpeg
    from training import corpus  # noqa: PLC0415

    windows = []
    for file in sorted((corpus.DATA / "speech" / "books" / "audio").iterdir())[::3][:count]:
        with MediaReader(file) as reader:
            windows.append(next(reader.windows()).tracks[0][0])
    return windows


def encode_all(encoder: Encoder, windows: list[np.ndarray], threads: int, rounds: int = 1) -> tuple[list, float]:
    """The outputs, and how many times as fast as real time."""
    with threadpool_limits(1), ThreadPoolExecutor(threads) as pool:
        began = time.perf_counter()
        answers = enumerate(pool.map(lambda window: encoder.encode(window, LAYERS), windows * rounds))
        outputs = [answer for number, answer in answers if number < len(windows)]
        return outputs, rounds * sum(map(len, windows)) / SAMPLE_RATE / (time.perf_counter() - began)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--random", action="store_true")
    parser.add_argument("--cpu", action="store_true")
    parser.add_argument("--windows", type=int, default=48)
    options, random, cores = parser.parse_args(), np.random.default_rng(0), len(os.sched_getaffinity(0))
    if not options.cpu and (problem := gpu_problem()):
        parser.error(problem)
    lengths = random.integers(110, 221, options.windows) * FRAME_SAMPLES
    windows = [random.standard_normal(n, np.float32) for n in lengths] if options.random else speech(options.windows)
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        checkpoint = random_checkpoint(folder, random) if options.random else download()
        expected, speed = encode_all(Encoder(built(checkpoint, folder / "int8", False)), windows, cores)
        print(f"int8 on {cores} cores: {speed:.0f} times real time", flush=True)
        batched = BatchedEncoder(built(checkpoint, folder / "half", True), *["CPUExecutionProvider"] * options.cpu)
        outputs, _ = encode_all(batched, windows, batched.least_threads)
        for threads in () if options.cpu else (1, batched.least_threads, batched.least_threads):
            speed = encode_all(batched, windows, threads, rounds=min(threads, 40))[1]
            print(f"float16 on the GPU, from {threads} threads: {speed:.0f} times real time", flush=True)
    ours, theirs = (np.vstack([posteriors for posteriors, _ in some]) for some in (outputs, expected))
    print(f"the same best piece in {np.mean(ours.argmax(1) == theirs.argmax(1)):.2%} of {len(ours)} frames")
    for layer in LAYERS:
        ours, theirs = (np.vstack([layers[layer] for _, layers in some]) for some in (outputs, expected))
        cosines = (ours * theirs).sum(axis=1) / np.linalg.norm(ours, axis=1) / np.linalg.norm(theirs, axis=1)
        print(f"layer {layer}: mean cosine {cosines.mean():.5f}, least {cosines.min():.5f}")


if __name__ == "__main__":
    main()
