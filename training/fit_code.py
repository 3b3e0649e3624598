"""Fits `weights/code.npz`, the head whose signs are the code. Needs PyTorch.

Two frames should get the same code if they hold the same phone between the same neighbours, whoever speaks, in whatever
language and through whatever noise. The projection starts as the linear discriminant of such pairs. With a small
correction it is then trained to pick each frame's partner from a batch, by the agreement of soft signs.
"""

import numpy as np
import torch
from scipy import linalg
from torch import nn

from earmark.phones import BLANK, BOUNDARY
from earmark.records import WEIGHTS
from earmark.streams import CODE_BYTES
from training import activations, splits
from training.alignment import align

LAYERS = (8, 10)
PRIOR_FRAMES = 30
BITS = 8 * CODE_BYTES
HIDDEN = 384
STEPS = 500
BATCH = 1024
TEMPERATURE = 0.06
DROPOUT = 0.15
# A class is drawn in proportion to this power of its size, so that the commonest English words do not rule.
SIZE_POWER = 0.7


class Pairs:
    def __init__(self) -> None:
        heard = {
            (name, number, file): one
            for name in splits.SETS
            for number, audio in enumerate(splits.versions(name))
            for file, one in activations.hear(audio, LAYERS).items()
            if file in splits.folds(name)
        }
        self.centre, self.spread = activations.moments(heard.values())
        values, classes = [], []
        for (name, _, file), one in heard.items():
            one.adapt(self.centre, PRIOR_FRAMES)
            clips = [aligned for aligned in align(name) if aligned.clip.file == file]
            phones, frames = (np.concatenate([getattr(clip, part) for clip in clips]) for part in ("phones", "frames"))
            phones, frames = phones[phones != BOUNDARY].astype(np.int64), frames[phones != BOUNDARY].astype(np.int64)
            triples = (np.roll(phones, 1) * BLANK + phones) * BLANK + np.roll(phones, -1)
            rows = one.frames.searchsorted(frames).clip(max=len(one.frames) - 1)
            values.append(one.values[rows[one.frames[rows] == frames]])
            classes.append(triples[one.frames[rows] == frames])
        self._values = torch.from_numpy(np.concatenate(values))
        self._order = np.concatenate(classes).argsort(kind="stable")
        _, self._firsts, self._sizes = np.unique(
            np.sort(np.concatenate(classes)), return_index=True, return_counts=True
        )
        self._chances = (self._sizes - 1.0) ** SIZE_POWER / ((self._sizes - 1.0) ** SIZE_POWER).sum()
        self._random = np.random.default_rng(0)

    def draw(self, count: int) -> tuple[torch.Tensor, torch.Tensor]:
        """From `count` different classes."""
        chosen = np.argpartition(self._random.exponential(size=len(self._sizes)) / (self._chances + 1e-30), count)[
            :count
        ]
        firsts, sizes = self._firsts[chosen], self._sizes[chosen]
        one = self._random.integers(sizes)
        other = (one + self._random.integers(1, sizes)) % sizes
        spread = torch.from_numpy(self.spread)
        return tuple(self._values[self._order[firsts + members]] / spread for members in (one, other))


def discriminant(pairs: Pairs, batches: int = 60) -> torch.Tensor:
    """The directions in which partners agree most, rotated so that each bit gets a like share of them."""
    total = within = 0
    for _ in range(batches):
        a, b = (side.bfloat16() for side in pairs.draw(BATCH))
        total, within = total + ((a + b).T @ (a + b)).float(), within + ((a - b).T @ (a - b)).float()
    within += torch.eye(len(within)) * within.diagonal().mean() * 0.1
    strengths, directions = linalg.eigh(total, within, subset_by_index=(len(total) - BITS, len(total) - 1))
    rotation = linalg.qr(np.random.default_rng(0).standard_normal((BITS, BITS)))[0]
    projection = torch.tensor(directions * (1 - 1 / strengths).clip(0) ** 0.5 @ rotation, dtype=torch.float32)
    return projection / (pairs.draw(BATCH)[0] @ projection).std(dim=0)


class Head(nn.Module):
    """`earmark.acoustic.heads.CodeHead`, as PyTorch trains it."""

    def __init__(self, projection: torch.Tensor) -> None:
        super().__init__()
        self.projection = nn.Parameter(projection)
        self.correction = nn.Sequential(nn.Linear(len(projection), HIDDEN), nn.ReLU(), nn.Linear(HIDDEN, BITS, False))

    def forward(self, x: torch.Tensor) -> torch.Tensor:
        """Soft signs. Rows share a few masks for dropout, to save random numbers."""
        masks = ((torch.rand(32, x.shape[1]) > DROPOUT) / (1 - DROPOUT)).bfloat16()
        x = x.bfloat16() * masks.repeat(len(x) // len(masks), 1)
        x = x @ self.projection + self.correction(x)
        return (2 * x / x.square().mean(0).sqrt()).tanh()


def train(pairs: Pairs) -> Head:
    head = Head(discriminant(pairs))
    groups = [{"params": [head.projection]}, {"params": head.correction.parameters()}]
    optimiser = torch.optim.AdamW(groups, weight_decay=0.05, fused=True)
    rates = [head.projection.detach().std().item() / 20, 2e-3]
    schedule = torch.optim.lr_scheduler.OneCycleLR(optimiser, rates, STEPS, pct_start=0.1)
    for _ in range(STEPS):
        with torch.autocast("cpu", torch.bfloat16):
            a, b = map(head, pairs.draw(BATCH))
            agreement = a @ b.T / (BITS * TEMPERATURE)
        loss = sum(nn.functional.cross_entropy(x.float(), torch.arange(BATCH)) for x in (agreement, agreement.T))
        optimiser.zero_grad()
        loss.backward()
        optimiser.step()
        schedule.step()
    return head


def save(head: Head, pairs: Pairs) -> None:
    """The first layer in eight bits, since every index keeps a copy."""
    weights = {name: value.numpy() for name, value in head.state_dict().items()}
    first = np.hstack([weights["projection"], weights["correction.0.weight"].T]) / pairs.spread[:, None]
    scales = np.abs(first).max(axis=1) / 127
    np.savez_compressed(
        WEIGHTS / "code.npz",
        layers=LAYERS,
        prior_frames=PRIOR_FRAMES,
        centre=pairs.centre,
        input=np.rint(first / scales[:, None]).astype(np.int8),
        scales=scales,
        hidden_bias=weights["correction.0.bias"],
        output=weights["correction.2.weight"].T.astype(np.float16),
    )


def main() -> None:
    torch.manual_seed(0)
    pairs = Pairs()
    save(train(pairs), pairs)


if __name__ == "__main__":
    main()
