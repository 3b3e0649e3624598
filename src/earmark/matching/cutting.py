"""Copies stretches of frames out of a large lattice, and reads no other part of it."""

from typing import NamedTuple

import numpy as np
from numba import njit
from numpy.typing import NDArray

from earmark.lattice import MOST_ENTRIES, Lattice
from earmark.matching.frames import Integers, signed, uncounted
from earmark.matching.pages import Pages, checked, copy_checked
from earmark.phones import SLOTS_PER_FRAME
from earmark.streams import CODE_BYTES, Streams

_MARK_FRAMES = 32


class Flat(NamedTuple):
    """`Streams.arrays`, in order."""

    codes: NDArray[np.uint8]
    levels: NDArray[np.uint8]
    piece_counts: NDArray[np.uint8]
    pieces: NDArray[np.uint16]
    piece_costs: NDArray[np.uint8]
    phone_counts: NDArray[np.uint8]
    phones: NDArray[np.uint8]
    phone_costs: NDArray[np.uint8]


def marks_of(streams: Streams) -> NDArray[np.uint32]:
    """For every so many frames, where the entries of its pieces begin, and then those of its phones."""
    pieces, phones = streams.pieces.offsets, streams.phones.offsets[::SLOTS_PER_FRAME]
    return np.column_stack([pieces[::_MARK_FRAMES], phones[::_MARK_FRAMES]]).astype(np.uint32).ravel()


class Cutter:
    """Lays stretches end to end, up to a total of `frames`."""

    def __init__(self, frames: int, *, with_codes: bool) -> None:
        entries, slots = frames * MOST_ENTRIES, frames * SLOTS_PER_FRAME
        sizes = (frames * CODE_BYTES * with_codes, frames, frames, entries, entries, slots, *[slots * MOST_ENTRIES] * 2)
        self._copy = Flat(*(np.empty(size, np.uint16 if n == 3 else np.uint8) for n, size in enumerate(sizes)))  # type: ignore[arg-type]
        self._ends = (0, 0, 0)

    def add(self, source: Flat, pages: Pages, marks: NDArray[np.uint32], mark_pages: Pages, spans: Integers) -> None:
        """`spans` are rows of (first frame, end frame)."""
        self._ends = _cut((source, pages), (marks, mark_pages), spans, self._copy, self._ends)

    def streams(self) -> Streams:
        copy, (_, pieces, phones) = self._copy, self._ends
        for array in copy:  # Numba compiles anew for a writable array
            array.flags.writeable = False
        return Streams(
            Lattice(copy.piece_counts, copy.pieces[:pieces], copy.piece_costs[:pieces]),
            Lattice(copy.phone_counts, copy.phones[:phones], copy.phone_costs[:phones]),
            copy.codes.reshape(-1, CODE_BYTES),
            copy.levels,
        )


@njit(cache=True, nogil=True, _nrt=False)  # type: ignore[call-overload, untyped-decorator]
def _cut(
    segment: tuple[Flat, Pages],
    postings: tuple[NDArray[np.uint32], Pages],
    spans: Integers,
    copy: Flat,
    ends: tuple[int, int, int],
) -> tuple[int, int, int]:
    (source, pages), (marks, mark_pages), (frame, piece, phone) = segment, postings, ends
    for first, end in spans:
        mark = first // _MARK_FRAMES
        starts, known = checked(mark_pages, marks[2 * mark : 2 * mark + 2]), mark * _MARK_FRAMES

        low = signed(starts[0]) + _total(pages, source.piece_counts[known:first])
        high = low + _total(pages, source.piece_counts[first:end])
        copy_checked(pages, source.piece_counts[first:end], copy.piece_counts[frame:])
        copy_checked(pages, source.pieces[low:high], copy.pieces[piece:])
        copy_checked(pages, source.piece_costs[low:high], copy.piece_costs[piece:])
        piece += high - low

        counts = source.phone_counts[first * SLOTS_PER_FRAME : end * SLOTS_PER_FRAME]
        low = signed(starts[1]) + _total(pages, source.phone_counts[known * SLOTS_PER_FRAME : first * SLOTS_PER_FRAME])
        high = low + _total(pages, counts)
        copy_checked(pages, counts, copy.phone_counts[frame * SLOTS_PER_FRAME :])
        copy_checked(pages, source.phones[low:high], copy.phones[phone:])
        copy_checked(pages, source.phone_costs[low:high], copy.phone_costs[phone:])
        phone += high - low

        copy_checked(pages, source.levels[first:end], copy.levels[frame:])
        if len(copy.codes):
            copy_checked(pages, source.codes[first * CODE_BYTES : end * CODE_BYTES], copy.codes[frame * CODE_BYTES :])
        frame += end - first
    return frame, piece, phone


@uncounted
def _total(pages: Pages, counts: NDArray[np.uint8]) -> int:
    total = 0
    for place in range(len(checked(pages, counts))):
        total += signed(counts[place])
    return total
