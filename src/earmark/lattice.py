"""A thin lattice: for each step in time, the few symbols that the model considered, and their posteriors."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

MOST_ENTRIES = 24
_LEAST_POSTERIOR = 1e-4
# A posterior is stored as the square root of its negative log, in a byte: finest near 1, where it matters most.
_STEPS = 255 / np.sqrt(-np.log(_LEAST_POSTERIOR))
POSTERIORS = np.exp(-((np.arange(256) / _STEPS) ** 2))


@dataclass(frozen=True)
class Lattice:
    counts: NDArray[np.uint8]
    """How many entries each step has: at least one."""
    symbols: NDArray[np.unsignedinteger[Any]]
    """Each entry's place in the inventory. Within a step the likeliest comes first."""
    costs: NDArray[np.uint8]
    """Each entry's posterior, as an index into `POSTERIORS`."""

    @classmethod
    def prune(cls, posteriors: NDArray[np.float32], least: float = _LEAST_POSTERIOR, most: int = MOST_ENTRIES) -> Self:
        steps, symbols = np.nonzero(posteriors >= least)
        order = np.lexsort((-posteriors[steps, symbols], steps))
        order = order[np.arange(len(steps)) - np.searchsorted(steps, steps) < most]
        steps, symbols = steps[order], symbols[order]
        costs = np.rint(_STEPS * np.sqrt(np.abs(np.log(posteriors[steps, symbols]))))
        narrowest = np.min_scalar_type(posteriors.shape[1] - 1)
        return cls(np.bincount(steps).astype(np.uint8), symbols.astype(narrowest), costs.astype(np.uint8))

    @classmethod
    def concatenate(cls, parts: Sequence[Self]) -> Self:
        return cls(
            np.concatenate([part.counts for part in parts]),
            np.concatenate([part.symbols for part in parts]),
            np.concatenate([part.costs for part in parts]),
        )

    def __len__(self) -> int:
        return len(self.counts)

    @cached_property
    def offsets(self) -> NDArray[np.int64]:
        """Step `t` has the entries from `offsets[t]` up to `offsets[t + 1]`."""
        offsets = np.zeros(len(self) + 1, np.int64)
        offsets[1:] = self.counts  # NumPy sums several times more slowly while it converts
        return offsets.cumsum(out=offsets)

    @property
    def best(self) -> NDArray[np.unsignedinteger[Any]]:
        """Each step's likeliest symbol."""
        return self.symbols[self.offsets[:-1]]

    def steps(self, first: int, end: int) -> Lattice:
        entries = slice(self.offsets[first], self.offsets[end])
        return Lattice(self.counts[first:end], self.symbols[entries], self.costs[entries])
