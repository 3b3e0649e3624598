"""The cheap first pass over a lattice: the frames from which its pieces could spell a term.

Sets of nodes are bits of one word. Of a graph with more nodes than bits only the beginning is checked, which lets a
few more frames through.
"""

import numpy as np
from numba import njit
from numpy.typing import NDArray

from earmark.matching.frames import Frames, Integers
from earmark.spelling import NOTHING, LetterGraph

# The bit of every node that is too far into the graph to have its own. Whatever reaches it passes.
_BEYOND = 62
_STEPS = 8


@njit(cache=True, nogil=True)
def find_openings(frames: Frames, graph: LetterGraph, bits: Integers, least: float) -> Integers:
    """The frames in order. A path may be missed if its posterior is below `least`. `graph` allows no edits."""
    moves = np.zeros((_BEYOND + 1, NOTHING), np.int64)
    for arc in range(len(graph.sources)):
        moves[bits[graph.sources[arc]], graph.replace[arc].argmax()] |= 1 << bits[graph.targets[arc]]
    moves[_BEYOND] = final = 1 << _BEYOND
    for node in range(len(bits)):
        final |= (graph.final[node] > 0) << bits[node]

    # For each piece, the nodes that it leads to from the first node and from any, and those that it is read from.
    sets = np.zeros((3, len(frames.lengths)), np.int64)
    opens, to, read_from = sets[0], sets[1], sets[2]
    for piece in range(len(frames.lengths)):
        for bit in range(min(_BEYOND, len(bits)) if frames.lengths[piece] else 0):
            if not moves[bit, frames.letters[piece, 0]]:
                continue
            reached = _follow(moves, bit, frames.letters[piece, : frames.lengths[piece]])
            if reached:
                opens[piece] |= reached * (bit == 0)
                to[piece] |= reached
                read_from[piece] |= 1 << bit
    carries = to - (frames.lengths == 0)  # a blank carries every node on, and a repeat those that it led to

    # A posterior is rounded up to a whole number of steps below 1. `can_finish[n]` has the nodes that can reach the end
    # within `n` steps, from the next frame on.
    prices = (np.log(frames.posteriors) / np.log(least) * _STEPS).astype(np.int64)
    can_finish, earlier = np.full(_STEPS, final), np.empty(_STEPS, np.int64)
    offsets, pieces, costs = frames.offsets, frames.pieces, frames.costs
    openings, count = np.empty(len(offsets), np.int64), 0
    for frame in range(len(offsets) - 2, -1, -1):
        if can_finish[-1] == final:  # no path is under way, as in most frames, and only a last piece can start one
            reached = 0
            for entry in range(offsets[frame], offsets[frame + 1]):
                reached |= to[pieces[np.uint64(entry)]]
            if not reached & final:
                continue
        for spent in range(_STEPS):
            earlier[spent] = final
        opened = 0
        for entry in range(offsets[frame], offsets[frame + 1]):
            piece = pieces[entry]
            carried, reached, sources = carries[piece], to[piece], read_from[piece]
            if carried & can_finish[-1]:
                price = prices[costs[entry]]
                opened |= opens[piece] & can_finish[_STEPS - 1 - price]
                for spent in range(_STEPS - price):
                    nodes = can_finish[spent]
                    earlier[np.uint64(spent + price)] |= (nodes & carried) | sources * (nodes & reached != 0)
        openings[count] = frame
        count += opened != 0
        for spent in range(_STEPS):
            can_finish[spent] = earlier[spent]
    return openings[:count][::-1].copy()


def node_bits(graph: LetterGraph) -> Integers:
    """The nodes that are fewest letters from the start get the bits. What follows a prefix is not checked."""
    depths = [0] + [len(graph.final)] * (len(graph.final) - 1)
    for source, target in zip(graph.sources.tolist(), graph.targets.tolist(), strict=True):
        depths[target] = min(depths[target], depths[source] + 1)
    bits = np.argsort(depths, kind="stable").argsort().clip(max=_BEYOND)
    return np.where(graph.insert.any(axis=1), _BEYOND, bits)


@njit()
def _follow(moves: Integers, bit: int, letters: NDArray[np.uint8]) -> int:
    nodes = moves[bit, letters[0]]
    for letter in letters[1:]:
        if not nodes:
            break
        reached = 0
        for source in range(len(moves)):
            reached |= moves[source, letter] * (nodes >> source & 1)
        nodes = reached
    return int(nodes)
