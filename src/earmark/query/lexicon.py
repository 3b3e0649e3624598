"""How common each English word is, and whether it is an ordinary word or a name."""

from functools import cache
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from earmark.records import WEIGHTS

WORD_TYPE = np.dtype("S18")


def zipf(words: ArrayLike) -> NDArray[np.float64]:
    """The base-10 log of each word's count in a billion words: 7 for "and", 3 for "turnip", 0 if it is not listed."""
    return _look_up(words, "zipf_tenths") / 10


def is_ordinary(words: ArrayLike) -> NDArray[np.bool_]:
    """Whether a dictionary lists each word in lower case."""
    return _look_up(words, "ordinary") > 0


def starting_with(prefix: str) -> list[str]:
    known = _table()["words"]
    first, end = known.searchsorted(np.array([prefix, f"{prefix}~"], WORD_TYPE))
    return [word.decode() for word in known[first:end].tolist()]


def _look_up(words: ArrayLike, column: str) -> NDArray[np.float64]:
    known, wanted = _table()["words"], np.asarray(words, WORD_TYPE)
    places = np.searchsorted(known, wanted).clip(max=len(known) - 1)
    return np.where(known[places] == wanted, _table()[column][places], 0.0)


@cache
def _table() -> dict[str, NDArray[Any]]:
    with np.load(WEIGHTS / "lexicon.npz") as file:
        return dict(file)
