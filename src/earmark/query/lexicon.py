"""How common each English word is."""

from functools import cache

import numpy as np
from numpy.typing import ArrayLike, NDArray

from earmark.records import WEIGHTS

WORD_TYPE = np.dtype("S18")


def zipf(words: ArrayLike) -> NDArray[np.float64]:
    """The base-10 log of each word's count in a billion words: 7 for "and", 3 for "turnip", 0 if it is not listed."""
    known, tenths = _table()
    wanted = np.asarray(words, WORD_TYPE)
    places = np.searchsorted(known, wanted).clip(max=len(known) - 1)
    return np.where(known[places] == wanted, tenths[places] / 10, 0)


@cache
def _table() -> tuple[NDArray[np.bytes_], NDArray[np.uint8]]:
    with np.load(WEIGHTS / "lexicon.npz") as file:
        return file["words"], file["zipf_tenths"]
