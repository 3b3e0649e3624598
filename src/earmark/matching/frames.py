"""A lattice as the kernels take it."""

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np
from numba import njit
from numpy.typing import NDArray

from earmark.lattice import POSTERIORS, Lattice
from earmark.spelling import Spellings

# A longer silence ends a word or a phrase.
MAX_PAUSE_FRAMES = 40

Floats = NDArray[np.float64]
Integers = NDArray[np.int64]
# In a kernel `int` leaves an unsigned number unsigned, and the sum of that and a signed one is a float.
signed: Callable[[Any], int] = np.int64  # type: ignore[assignment]


def uncounted[Kernel: Callable[..., Any]](kernel: Kernel) -> Kernel:
    """For an inner kernel that allocates nothing: counting references to its arrays would multiply its time."""
    return njit(_nrt=False)(kernel)  # type: ignore[call-overload, no-any-return]


class Frames(NamedTuple):
    offsets: Integers
    pieces: NDArray[np.uint16]
    costs: NDArray[np.uint8]
    posteriors: Floats
    letters: NDArray[np.uint8]
    lengths: Integers


def frames_of(lattice: Lattice, spellings: Spellings) -> Frames:
    # Numba compiles anew for a writable array, so all are passed read-only, as they come from a mapped file.
    pieces, costs = lattice.symbols.astype(np.uint16, copy=False).view(), lattice.costs.view()
    pieces.flags.writeable = costs.flags.writeable = False
    return Frames(lattice.offsets, pieces, costs, POSTERIORS, *spellings)
