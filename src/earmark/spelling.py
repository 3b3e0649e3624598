"""The model's alphabet, and the flat forms in which kernels take pieces and terms."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

ALPHABET = " 'abcdefghijklmnopqrstuvwxyz"
SPACE = ALPHABET.index(" ")
APOSTROPHE = ALPHABET.index("'")
NOTHING = len(ALPHABET)

_TO_CODES = bytes.maketrans(ALPHABET.encode(), bytes(range(len(ALPHABET))))
_FROM_CODES = bytes.maketrans(bytes(range(len(ALPHABET))), ALPHABET.encode())


class Spellings(NamedTuple):
    """Piece `k` spells `letters[k, :lengths[k]]`. A piece that starts a word starts with a space."""

    letters: NDArray[np.uint8]
    lengths: NDArray[np.int64]


class LetterGraph(NamedTuple):
    """Arcs are sorted by source and lead to higher nodes. Paths run from node 0 to a node whose `final` is 1."""

    sources: NDArray[np.int64]
    targets: NDArray[np.int64]
    final: NDArray[np.float64]
    replace: NDArray[np.float64]
    """`[arc, letter]`: the weight of crossing the arc on that letter or, in the last column, on `NOTHING`."""
    insert: NDArray[np.float64]
    """`[node, letter]`: the weight of hearing that letter and staying at the node."""


def bare(text: str) -> str:
    """Its letters alone."""
    return text.replace(" ", "").replace("'", "")


def letter_codes(text: str) -> NDArray[np.uint8]:
    return np.frombuffer(text.encode().translate(_TO_CODES), np.uint8)


def letter_text(codes: NDArray[np.uint8]) -> bytes:
    return codes.tobytes().translate(_FROM_CODES)


def spell_pieces(pieces: Sequence[str]) -> Spellings:
    """The blank and the tokenizer's markers, such as `<unk>`, spell nothing."""
    texts = ["" if piece.strip(ALPHABET) else piece for piece in pieces]
    width = max(map(len, texts), default=0)
    letters = letter_codes("".join(text.ljust(width, "'") for text in texts)).reshape(len(texts), width)
    return Spellings(letters.copy(), np.array([len(text) for text in texts], np.int64))
