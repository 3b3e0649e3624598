"""The cheap first pass over a lattice: the frames from which its pieces could spell a term at all.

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


@njit(cache=True, nogil=True)
def find_openings(frames: Frames, graph: LetterGraph, bits: Integers) -> tuple[Integers, NDArray[np.bool_]]:
    """The frames in order, and which pieces can be part of the term. `graph` allows no edits."""
    steps = np.zeros((_BEYOND + 1, NOTHING), np.int64)
    for arc in range(len(graph.sources)):
        steps[bits[graph.sources[arc]], graph.replace[arc].argmax()] |= 1 << bits[graph.targets[arc]]
    steps[_BEYOND] = final = 1 << _BEYOND
    for node in range(len(bits)):
        final |= (graph.final[node] > 0) << bits[node]

    # For each piece, the nodes that it leads to from the first node and from any, and those that it is read from.
    sets = np.zeros((3, len(frames.lengths)), np.int64)
    opens, to, read_from = sets[0], sets[1], sets[2]
    for piece in range(len(frames.lengths)):
        for bit in range(_BEYOND if frames.lengths[piece] else 0):
            reached = _follow(steps, bit, frames.letters[piece, : frames.lengths[piece]])
            if reached:
                opens[piece] |= reached * (bit == 0)
                to[piece] |= reached
                read_from[piece] |= 1 << bit
    carries = to - (frames.lengths == 0)  # a blank carries every node on, and a repeat those that it led to

    offsets, pieces = frames.offsets, frames.pieces
    openings = np.empty(len(offsets), np.int64)
    count, can_finish = 0, final
    for frame in range(len(offsets) - 2, -1, -1):
        fresh = carried = opened = 0
        for entry in range(offsets[frame], offsets[frame + 1]):
            piece = pieces[entry]
            fresh |= read_from[piece] * (to[piece] & can_finish != 0)
            carried |= carries[piece]
            opened |= opens[piece]
        openings[count] = frame
        count += opened & can_finish != 0
        can_finish = final | fresh | (can_finish & carried)
    return openings[:count][::-1].copy(), (to != 0) | (len(bits) > _BEYOND)


def node_bits(graph: LetterGraph) -> Integers:
    """The nodes that are fewest letters from the start get the bits."""
    depths = [0] + [len(graph.final)] * (len(graph.final) - 1)
    for source, target in zip(graph.sources.tolist(), graph.targets.tolist(), strict=True):
        depths[target] = min(depths[target], depths[source] + 1)
    return np.argsort(depths, kind="stable").argsort().clip(max=_BEYOND)


@njit()
def _follow(steps: Integers, bit: int, letters: NDArray[np.uint8]) -> int:
    nodes = steps[bit, letters[0]]
    for letter in letters[1:]:
        if not nodes:
            break
        reached = 0
        for source in range(len(steps)):
            reached |= steps[source, letter] * (nodes >> source & 1)
        nodes = reached
    return int(nodes)
