"""Fits `weights/phones.npz`, the phone head, and `weights/distances.npy`, from its confusions. Needs PyTorch.

The labels are eSpeak's pronunciations of the references. A head is also trained without each fold, into the work
folder. Their errors on the fold that they have not heard give the distances.
"""

from concurrent.futures import ProcessPoolExecutor
from dataclasses import dataclass
from multiprocessing import get_context
from pathlib import Path

import numpy as np
import torch
from rapidfuzz.distance import Levenshtein
from torch import nn

from earmark.phones import BLANK, BOUNDARY, SLOTS_PER_FRAME
from earmark.query.pronunciation import pronounce_text
from earmark.records import WEIGHTS
from training import activations, corpus, ctc, splits

LAYERS = (16, 20)
PRIOR_FRAMES = 30
WIDTH, TAPS, BLOCKS = 256, 3, 3
EPOCHS = 12
BATCH_FRAMES = 1500
DROPOUT = 0.15


@dataclass(frozen=True)
class Utterance:
    values: np.ndarray
    phones: np.ndarray
    fold: int | None
    kind: str


class Head(nn.Module):
    """`earmark.acoustic.heads.PhoneHead`, as PyTorch trains it."""

    def __init__(self, channels: int) -> None:
        super().__init__()
        self.input = nn.Linear(channels, WIDTH)
        self.blocks = nn.ModuleList(nn.Linear(WIDTH * TAPS, WIDTH) for _ in range(BLOCKS))
        self.output = nn.Linear(WIDTH, SLOTS_PER_FRAME * (BLANK + 1))

    def forward(self, x: torch.Tensor) -> torch.Tensor:
        x = self._drop(self.input(self._drop(x)).relu())
        for block in self.blocks:
            around = nn.functional.pad(x, (0, 0, TAPS // 2, TAPS // 2)).unfold(1, TAPS, 1).flatten(2)
            x = x + self._drop(block(around).relu())
        return self.output(x).reshape(len(x), -1, BLANK + 1)

    def _drop(self, x: torch.Tensor) -> torch.Tensor:
        """Whole channels of each utterance, which takes far fewer random numbers than single values would."""
        return x * ((torch.rand(len(x), 1, x.shape[2]) > DROPOUT) / (1 - DROPOUT)).to(x.dtype) if self.training else x


class Examples:
    """Every clip of the training sets, clean and spoiled, adapted to its window."""

    def __init__(self) -> None:
        heard = {
            (name, condition): activations.hear(audio, LAYERS)
            for name in splits.SETS
            for condition, audio in zip(("clean", "spoiled"), splits.versions(name), strict=True)
        }
        fitted_on = [files[file] for (name, _), files in heard.items() for file in splits.folds(name)]
        self.centre, self.spread = activations.moments(fitted_on)
        self.utterances = []
        for (name, condition), files in heard.items():
            for one in files.values():
                one.adapt(self.centre, PRIOR_FRAMES)
            for clip in corpus.clips(name):
                values, phones = files[clip.file].values[files[clip.file].during(clip)], labels(clip)
                if len(values) * SLOTS_PER_FRAME > len(phones):
                    fold = splits.folds(name).get(clip.file)
                    self.utterances.append(Utterance(values, phones, fold, f"{name}, {condition}"))

    def inputs(self, utterances: list[Utterance]) -> torch.Tensor:
        padded = nn.utils.rnn.pad_sequence([torch.from_numpy(one.values) for one in utterances], batch_first=True)
        return padded / torch.from_numpy(self.spread)


def labels(clip: corpus.Clip) -> np.ndarray:
    return np.append(BOUNDARY, pronounce_text(clip.text, splits.language(clip)))


def batches_of(utterances: list[Utterance]) -> list[list[Utterance]]:
    ordered = sorted(utterances, key=lambda one: len(one.values))
    groups = np.cumsum([len(one.values) for one in ordered]) // BATCH_FRAMES
    return [[ordered[n] for n in np.flatnonzero(groups == group)] for group in np.unique(groups)]


def train(examples: Examples, utterances: list[Utterance]) -> Head:
    torch.manual_seed(0)
    random, batches, head = np.random.default_rng(0), batches_of(utterances), Head(len(examples.centre))
    inputs = [examples.inputs(batch).bfloat16() for batch in batches]
    optimiser = torch.optim.AdamW(head.parameters(), weight_decay=0.1, fused=True)
    schedule = torch.optim.lr_scheduler.OneCycleLR(optimiser, 2e-3, EPOCHS * len(batches), pct_start=0.1)
    for number in np.concatenate([random.permutation(len(batches)) for _ in range(EPOCHS)]):
        with torch.autocast("cpu", torch.bfloat16):
            logits = head(inputs[number])
        posteriors = logits.detach().float().softmax(-1).numpy()
        gradient = np.zeros_like(posteriors)
        for row, one in enumerate(batches[number]):
            heard = posteriors[row, : len(one.values) * SLOTS_PER_FRAME]
            gradient[row, : len(heard)] = heard - ctc.targets(heard, one.phones)
        optimiser.zero_grad()
        logits.backward(torch.from_numpy(gradient / BATCH_FRAMES).bfloat16())
        nn.utils.clip_grad_norm_(head.parameters(), 2)
        optimiser.step()
        schedule.step()
    return head.eval()


def save(head: Head, examples: Examples, path: Path) -> None:
    weights = {name: value.numpy().T for name, value in head.state_dict().items()}
    arrays = {
        "centre": examples.centre,
        "prior_frames": PRIOR_FRAMES,
        "input": weights["input.weight"] / examples.spread[:, None],
        "input_bias": weights["input.bias"],
        "kernels": [weights[f"blocks.{n}.weight"] for n in range(BLOCKS)],
        "kernel_biases": [weights[f"blocks.{n}.bias"] for n in range(BLOCKS)],
        "output": weights["output.weight"],
        "output_bias": weights["output.bias"],
    }
    np.savez(path, layers=LAYERS, **{name: np.asarray(array, np.float16) for name, array in arrays.items()})


@torch.no_grad()
def confusions(head: Head, examples: Examples, utterances: list[Utterance]) -> dict[str, np.ndarray]:
    """`[said, heard]` counts for each kind of speech. The blank stands for a phone that is missing on either side."""
    counts = {example.kind: np.zeros((BLANK + 1, BLANK + 1)) for example in utterances}
    for example in utterances:
        best = head(examples.inputs([example]))[0].argmax(1).numpy()
        said, heard = example.phones.tolist(), best[(np.diff(best, prepend=BLANK) != 0) & (best != BLANK)].tolist()
        for change in Levenshtein.opcodes(said, heard):
            pair = said[change.src_start : change.src_end], heard[change.dest_start : change.dest_end]
            np.add.at(counts[example.kind], (pair[0] or BLANK, pair[1] or BLANK), 1)
    return counts


def error_rate(counts: np.ndarray) -> float:
    return float((counts.sum() - counts.trace()) / counts[:BLANK].sum())


def distances(counts: np.ndarray) -> np.ndarray:
    """The negative log of how often two phones are taken for each other, relative to how often each is right."""
    both = (counts + counts.T) / 2 + 0.1
    right = both.diagonal() + 5
    result = -np.log(both / np.sqrt(np.outer(right, right)))
    result[BLANK] = result[:, BLANK] = -np.log(both[BLANK] / right)
    return np.where(np.eye(len(result)), 0, result.clip(1)).astype(np.float32)


def fit(without_folds: tuple[int | None, ...]) -> list[dict[str, np.ndarray]]:
    """Train each head on one core, and count its confusions on what it has not heard."""
    torch.set_num_threads(1)
    examples, counts = Examples(), []
    for fold in without_folds:
        head = train(examples, [one for one in examples.utterances if one.fold not in (fold, None)])
        save(head, examples, splits.phone_head(fold))
        counts.append(confusions(head, examples, [one for one in examples.utterances if one.fold == fold]))
    return counts


def main() -> None:
    for name in splits.SETS:
        for audio in splits.versions(name):
            activations.hear(audio, LAYERS[:1])
    with ProcessPoolExecutor(2, get_context("spawn")) as pool:
        (held_out,), by_fold = pool.map(fit, [(None,), splits.FOLDS])
    unheard = {kind: sum(counts[kind] for counts in by_fold) for kind in by_fold[0]}
    for title, table in (("trained on the other fold", unheard), ("languages kept out", held_out)):
        for kind, counts in table.items():
            print(f"{title}: {kind}: {error_rate(counts):.1%} phone errors")
    np.save(WEIGHTS / "distances.npy", distances(sum(unheard.values())))


if __name__ == "__main__":
    main()
