"""Checks a mapped file a page at a time, when a kernel first reads that page: kernels trust every offset they read."""

from typing import Any, NamedTuple

import numpy as np
from numba import njit
from numpy.typing import NDArray

from earmark.matching.frames import uncounted

_PAGE_BYTES = 4096
_PAGE_WORDS = _PAGE_BYTES // 4
# Each word is multiplied by a different odd number, so no change to one word leaves its page's sum as it was.
_FACTORS = (np.arange(_PAGE_WORDS, dtype=np.uint32) * np.uint32(0x9E3779B1)) ** 2 * np.uint32(2) + np.uint32(1)


class DamageError(Exception):
    """A page does not have its sum."""


class Pages(NamedTuple):
    words: NDArray[np.uint32]
    sums: NDArray[np.uint64]
    sound: NDArray[np.bool_]
    """Which pages have been checked."""


def pages_of(data: memoryview, sums: NDArray[np.uint64]) -> Pages:
    return Pages(_words(data), sums, np.zeros(len(sums), np.bool_))


def page_sums(data: memoryview) -> NDArray[np.uint64]:
    return _sums(_words(data))


@njit(inline="always")
def checked(pages: Pages, part: NDArray[Any]) -> NDArray[Any]:
    """`part` is a contiguous view of the file."""
    at = np.int64(part.ctypes.data - pages.words.ctypes.data)
    for page in range(at // _PAGE_BYTES, (at + part.nbytes + _PAGE_BYTES - 1) // _PAGE_BYTES):
        if not pages.sound[page]:
            if _sum(pages.words, page) != pages.sums[page]:
                raise DamageError
            pages.sound[page] = True
    return part


@uncounted
def copy_checked(pages: Pages, part: NDArray[Any], copy: NDArray[Any]) -> None:
    for place in range(len(checked(pages, part))):
        copy[place] = part[place]


def _words(data: memoryview) -> NDArray[np.uint32]:
    return np.frombuffer(data, np.uint32, len(data) // 4)


@njit(cache=True, nogil=True)
def _sums(words: NDArray[np.uint32]) -> NDArray[np.uint64]:
    sums = np.empty((len(words) + _PAGE_WORDS - 1) // _PAGE_WORDS, np.uint64)
    for page in range(len(sums)):
        sums[page] = _sum(words, page)
    return sums


@njit()
def _sum(words: NDArray[np.uint32], page: int) -> np.uint64:
    part, total = words[page * _PAGE_WORDS : (page + 1) * _PAGE_WORDS], np.uint64(0)
    for place in range(len(part)):
        total += np.uint64(part[place]) * np.uint64(_FACTORS[place])
    return total
