"""All that the index keeps of a stretch of speech, frame by frame."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, fields
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from earmark.lattice import Lattice
from earmark.phones import SLOTS_PER_FRAME
from earmark.records import Source

CODE_BYTES = 32
STEPS_PER_FRAME = {"pieces": 1, "phones": SLOTS_PER_FRAME, "codes": 1}
_LATTICES = ("pieces", "phones")


@dataclass(frozen=True)
class Streams:
    pieces: Lattice
    phones: Lattice
    codes: NDArray[np.uint8]
    """`[frame, byte]`. All zero where a pause was kept from the model."""
    levels: NDArray[np.uint8]
    """Each frame's power, in decibels above -160 dB of full scale."""

    @classmethod
    def concatenate(cls, parts: Sequence[Self]) -> Self:
        return cls(
            Lattice.concatenate([part.pieces for part in parts]),
            Lattice.concatenate([part.phones for part in parts]),
            np.concatenate([part.codes for part in parts]),
            np.concatenate([part.levels for part in parts]),
        )

    @classmethod
    def from_arrays(cls, arrays: Mapping[str, NDArray[Any]]) -> Self:
        pieces, phones = (Lattice(*(arrays[f"{name}.{part.name}"] for part in fields(Lattice))) for name in _LATTICES)
        return cls(pieces, phones, arrays["codes"].reshape(-1, CODE_BYTES), arrays["levels"])

    def arrays(self) -> dict[str, NDArray[Any]]:
        """Flat, under the names that a segment gives them."""
        return {"codes": self.codes.ravel(), "levels": self.levels} | {
            f"{name}.{part.name}": getattr(getattr(self, name), part.name)
            for name in _LATTICES
            for part in fields(Lattice)
        }

    def __len__(self) -> int:
        return len(self.levels)

    def frames(self, first: int, end: int) -> Streams:
        phones = self.phones.steps(first * SLOTS_PER_FRAME, end * SLOTS_PER_FRAME)
        return Streams(self.pieces.steps(first, end), phones, self.codes[first:end], self.levels[first:end])


@dataclass(frozen=True)
class Run:
    """An unbroken stretch of one source of a recording."""

    source: Source
    start_frame: int
    streams: Streams

    @property
    def end_frame(self) -> int:
        return self.start_frame + len(self.streams)
