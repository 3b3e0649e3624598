"""The thin lattice: for each frame, the few word pieces that the model considered, and their posteriors."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np
from numpy.typing import NDArray

from earmark.records import Source

_LEAST_POSTERIOR = 1e-4
_MOST_PIECES = 24
# A posterior is stored as the square root of its negative log, in a byte: finest near 1, where it matters most.
_STEPS = 255 / np.sqrt(-np.log(_LEAST_POSTERIOR))
POSTERIORS = np.exp(-((np.arange(256) / _STEPS) ** 2))


@dataclass(frozen=True)
class Lattice:
    counts: NDArray[np.uint8]
    """How many entries each frame has: at least one."""
    pieces: NDArray[np.uint16]
    """Each entry's place in the inventory. Within a frame the likeliest comes first."""
    costs: NDArray[np.uint8]
    """Each entry's posterior, as an index into `POSTERIORS`."""
    levels: NDArray[np.uint8]
    """Each frame's power, in decibels above -160 dB of full scale."""

    @classmethod
    def prune(cls, posteriors: NDArray[np.float32], decibels: NDArray[np.float64]) -> Self:
        frames, pieces = np.nonzero(posteriors >= _LEAST_POSTERIOR)
        order = np.lexsort((-posteriors[frames, pieces], frames))
        order = order[np.arange(len(frames)) - np.searchsorted(frames, frames) < _MOST_PIECES]
        frames, pieces = frames[order], pieces[order]
        costs = np.rint(_STEPS * np.sqrt(np.abs(np.log(posteriors[frames, pieces]))))
        counts, levels = np.bincount(frames), np.rint(decibels + 160).clip(0, 255)
        return cls(counts.astype(np.uint8), pieces.astype(np.uint16), costs.astype(np.uint8), levels.astype(np.uint8))

    @classmethod
    def concatenate(cls, parts: Sequence[Self]) -> Self:
        return cls(
            np.concatenate([part.counts for part in parts]),
            np.concatenate([part.pieces for part in parts]),
            np.concatenate([part.costs for part in parts]),
            np.concatenate([part.levels for part in parts]),
        )

    def __len__(self) -> int:
        return len(self.counts)

    @cached_property
    def offsets(self) -> NDArray[np.int64]:
        """Frame `t` has the entries from `offsets[t]` up to `offsets[t + 1]`."""
        offsets = np.zeros(len(self) + 1, np.int64)
        np.cumsum(self.counts, dtype=np.int64, out=offsets[1:])
        return offsets

    @property
    def best(self) -> NDArray[np.uint16]:
        """Each frame's likeliest piece."""
        return self.pieces[self.offsets[:-1]]

    def frames(self, first: int, end: int) -> "Lattice":
        entries = slice(self.offsets[first], self.offsets[end])
        return Lattice(self.counts[first:end], self.pieces[entries], self.costs[entries], self.levels[first:end])


@dataclass(frozen=True)
class Run:
    """An unbroken stretch of one source of a recording."""

    source: Source
    start_frame: int
    lattice: Lattice

    @property
    def end_frame(self) -> int:
        return self.start_frame + len(self.lattice)
