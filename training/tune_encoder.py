"""Fits `weights/tuning.npz`, which makes the int8 encoder faster and closer to the original. Needs PyTorch.

Thinning: a feed-forward neuron's worth is the Fisher information of holding it at its mean, that is, the expected
divergence of the posteriors to second order. The least worthy are replaced by their means.
Smoothing: a few channels after each layer norm are fifty times larger than the rest, and would use up the eight
bits. Each channel gets a centre and a spread, which the graph moves into the weights.
"""

import argparse
from collections import defaultdict
from pathlib import Path

import numpy as np
import torch
from transformers import AutoModelForCTC

from earmark.acoustic.features import log_mel
from earmark.acoustic.model import download
from earmark.records import SAMPLE_RATE, WEIGHTS
from training import corpus, degrade

WINDOW_SECONDS = 8
BATCH = 4
NEURON_GROUP = 64  # the widest step of the int8 kernels
SPREAD_POWER = 0.8  # the rest of a channel's range stays in the activations, to spare the weights' eight bits


def draw_batches() -> list[torch.Tensor]:
    """Features of one clean and two spoiled windows from each English chapter, and one of each from each language."""
    random, length = np.random.default_rng(0), WINDOW_SECONDS * SAMPLE_RATE
    english, foreign = (
        [
            np.resize(corpus.read_audio(path, count * WINDOW_SECONDS), (count, length))
            for path in corpus.recordings(name)
        ]
        for name, count in (("train-english", 3), ("train-languages", 2))
    )
    talkers = [windows[0] for windows in english]
    features = [
        log_mel(degrade.spoil(window, talkers, random) if number else window)
        for windows in english + foreign
        for number, window in enumerate(windows)
    ]
    return list(torch.tensor(np.stack(features)).bfloat16().split(BATCH))


def measure_neurons(model: torch.nn.Module, batches: list[torch.Tensor]) -> dict[str, np.ndarray]:
    """The worth and mean of every neuron, as `[block, neuron]`."""
    torch.manual_seed(0)
    activations = {}
    for name, module in model.named_modules():
        if name.endswith("linear2"):
            module.register_forward_pre_hook(lambda _, inputs, name=name: activations.update({name: inputs[0]}))
    worth, means = [], []
    for batch in batches:
        log_posteriors = model(input_features=batch.clone().requires_grad_()).logits.float().log_softmax(-1)
        # With random signs, the square of this probe's gradient has the Fisher information as its expectation.
        probe = log_posteriors * (log_posteriors.detach() / 2).exp() * torch.randn(log_posteriors.shape).sign()
        gradients = torch.stack(torch.autograd.grad(probe.sum(), list(activations.values()))).float()
        values = torch.stack(list(activations.values())).detach().float()
        means.append(values.mean((1, 2)))
        worth.append((gradients * (values - means[-1][:, None, None])).sum(2).square().sum(1))
    return {"worth": torch.stack(worth).mean(0).numpy(), "mean": torch.stack(means).mean(0).numpy()}


def thin(model: torch.nn.Module, worth: np.ndarray, mean: np.ndarray, share: float) -> dict[str, np.ndarray]:
    names = [name.removesuffix(".linear2") for name, _ in model.named_modules() if name.endswith("linear2")]
    counts = np.rint((worth > np.quantile(worth, share)).sum(axis=1) / NEURON_GROUP).clip(1) * NEURON_GROUP
    ranks = (-worth).argsort(axis=1).argsort(axis=1)
    return dict(zip(names, np.where(ranks < counts[:, None], np.nan, mean), strict=True))


def smooth(model: torch.nn.Module, batches: list[torch.Tensor]) -> dict[str, np.ndarray]:
    ranges = defaultdict(list)
    for name, module in model.named_modules():
        if ".norm_" in name and not name.endswith("norm_out"):
            module.register_forward_hook(lambda _, __, x, name=name: ranges[name].append(torch.stack(x.aminmax(dim=1))))
    for batch in batches:
        model(input_features=batch)
    result = {}
    for name, seen in ranges.items():
        low, high = torch.cat(seen, 1).float().mean(1).numpy()
        result[name] = np.stack([(low + high) / 2, np.maximum(high - low, np.median(high - low) / 2) ** SPREAD_POWER])
    return result


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--share", type=float, default=0.1, help="of the feed-forward neurons to drop")
    parser.add_argument("--output", type=Path, default=WEIGHTS / "tuning.npz")
    arguments = parser.parse_args()
    model = AutoModelForCTC.from_pretrained(download(), dtype=torch.bfloat16).eval().requires_grad_(False)
    batches = draw_batches()
    measured = corpus.WORK / "neurons.npz"
    if not measured.exists():
        corpus.WORK.mkdir(parents=True, exist_ok=True)
        np.savez(measured, **measure_neurons(model, batches))
    tuning = thin(model, **np.load(measured), share=arguments.share) | smooth(model, batches[::6])
    np.savez_compressed(arguments.output, **{name: values.astype(np.float16) for name, values in tuning.items()})


if __name__ == "__main__":
    main()
