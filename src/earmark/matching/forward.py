"""The CTC forward sum: the total probability of the paths through a lattice that spell a term as whole words.

Pieces are read letter by letter against the term's graph, so every split of the term into pieces is counted. With
a graph that allows no edits the sum is the term's posterior. With edit weights it also credits near spellings.
"""

import numpy as np
from numba import njit
from numpy.typing import NDArray

from earmark.matching.frames import MAX_PAUSE_FRAMES, Floats, Frames, Integers, uncounted
from earmark.matching.openings import find_openings, node_bits
from earmark.spelling import NOTHING, SPACE, LetterGraph

LEAST_MASS = 1e-7
# The first pass may miss a term whose best path is less likely than this.
_LEAST_PATH = 3e-6
# A sum stops when the paths still open could add less than this share to it.
_PRECISION = 1e-3
# A misspelling may begin this many frames before the candidate that it is checked for.
_SLACK_FRAMES = 4
_MORE_THAN_ONE = 1.2


def find_exact(frames: Frames, runs: Integers, graph: LetterGraph) -> tuple[Integers, Floats]:
    """Everywhere in `runs`, rows of (first frame, end frame), that the graph's term has a posterior.

    Returns rows of (run, frame of the first piece, frame of the last piece), and the posterior of each.
    """
    openings = find_openings(frames, graph, node_bits(graph), _LEAST_PATH)
    run = runs[:, 0].searchsorted(openings, "right") - 1
    inside = (run >= 0) & (openings < runs[run, 1])
    run, openings = run[inside], openings[inside]
    masses, lasts = _sums(frames, graph, np.column_stack([runs[run], openings, openings, openings]), False)
    found = masses >= LEAST_MASS
    places, masses = np.column_stack([run, openings, lasts])[found], masses[found]
    # Openings in neighbouring frames are one occurrence whose timing is unsure.
    opens_group = np.diff(places[:, 1], prepend=-2) + np.diff(places[:, 0], prepend=0) > 1
    groups = opens_group.cumsum() - 1
    # Where they hold more than one occurrence, as in "no no no", each peak is its own.
    rises = np.diff(masses, prepend=0) > 0
    opens_group[1:] |= rises[1:] & ~rises[:-1] & (np.bincount(groups, masses)[groups[1:]] > _MORE_THAN_ONE)
    groups = opens_group.cumsum() - 1
    return places[np.lexsort((-masses, groups))[opens_group]], np.bincount(groups, masses).astype(np.float64)


def verify(frames: Frames, runs: Integers, graph: LetterGraph, places: Integers, best_only: bool) -> Floats:
    """For each place, the sum over the matches that cover its middle: in the lattice, or on the best path only."""
    # Most occurrences are proposed several times.
    _, distinct, rows = np.unique(places[:, 1] << 32 | places[:, 2], return_index=True, return_inverse=True)
    run, first, last = places[distinct].T
    middle = (first + last) // 2
    bounds = np.column_stack([runs[run], np.maximum(runs[run, 0], first - _SLACK_FRAMES), middle, middle])
    return _sums(frames, graph, bounds, best_only)[0][rows]


def span_sums(frames: Frames, graph: LetterGraph, spans: Integers) -> Floats:
    """For each row of (first frame, end frame): the sum over the paths that spell the term there, and nothing else."""
    first, end = spans.T
    return _sums(frames, graph, np.column_stack([np.zeros_like(first), end, first, first, end]), False)[0]


@njit(cache=True, nogil=True)
def _sums(frames: Frames, graph: LetterGraph, bounds: Integers, best_only: bool) -> tuple[Floats, Integers]:
    # Scratch rows, then the states of two frames: `[entry, node]`, with one more column for the end's frame.
    work = np.empty((3, 256, len(graph.final) + 1))
    # Most pieces cannot be part of a term that is spelled exactly, and need no state.
    usable, scratch = np.ones(len(frames.lengths), np.bool_), work[0]
    for piece in range(0 if graph.insert.any() else len(usable)):
        scratch[0] = 1
        usable[piece] = _read(frames, graph, piece, scratch)
    masses, lasts = np.empty(len(bounds)), np.empty(len(bounds), np.int64)
    for row in range(len(bounds)):
        masses[row], lasts[row] = _sum(frames, graph, usable, bounds[row], best_only, work)
    return masses, lasts


@njit(inline="always")
def _read(frames: Frames, graph: LetterGraph, piece: int, scratch: Floats) -> bool:
    """Advance the weights on the nodes, `scratch[0]`, over a piece's letters. Returns whether any is left."""
    nodes = len(graph.final)
    for place in range(frames.lengths[piece]):
        letter = frames.letters[piece, place]
        for node in range(nodes):
            scratch[1, node] = scratch[0, node] * graph.insert[node, letter]
        for arc in range(len(graph.sources)):
            source, target = np.uint64(graph.sources[arc]), np.uint64(graph.targets[arc])  # so never negative
            crossed = scratch[0, source] * graph.replace[arc, letter] + scratch[1, source] * graph.replace[arc, NOTHING]
            scratch[1, target] += crossed
        left = 0.0
        for node in range(nodes):
            scratch[0, node] = scratch[1, node]
            left += scratch[1, node]
        if left == 0:
            return False
    return True


@njit(inline="always")
def _on_final(graph: LetterGraph, rows: Floats, row: int) -> float:
    total = 0.0
    for node in range(len(graph.final)):
        total += rows[row, node] * graph.final[node]
    return total


@uncounted
def _sum(
    frames: Frames,
    graph: LetterGraph,
    usable: NDArray[np.bool_],
    bounds: Integers,
    best_only: bool,
    work: Floats,
) -> tuple[float, int]:
    """The mass of the matches that open in a range of frames, and the expected frame of their last piece.

    A match closes where the next word starts, at a long pause, or at the end of the run. The state is a weight for
    each entry of the previous frame and each node, because CTC reads a piece that repeats in the next frame once.
    """
    run_first, run_end, open_first, open_last, close_after = bounds
    nodes = len(graph.final)
    scratch, before, now = work[0], work[1], work[2]
    total = 2  # the row of `scratch` with the sum of the previous frame's entries
    scratch[total] = 0
    mass = ends = 0.0
    pause = 0
    for frame in range(open_first, run_end):
        start = frames.offsets[frame]
        count = 1 if best_only else frames.offsets[frame + 1] - start
        earlier = frames.offsets[frame - 1] if frame > run_first else start
        earlier_end = min(start, earlier + 1) if best_only else start
        least = max(LEAST_MASS, mass) * _PRECISION
        closing = _on_final(graph, scratch, total) if frame > close_after else 0.0
        for entry in range(count):
            piece = frames.pieces[start + entry]
            posterior = 1.0 if best_only else frames.posteriors[frames.costs[start + entry]]
            if not usable[piece]:
                if closing and frames.letters[piece, 0] == SPACE:
                    mass += closing * posterior
                    ends += scratch[total, nodes] * posterior
                continue
            if frames.lengths[piece] == 0:
                for node in range(nodes + 1):
                    now[entry, node] = scratch[total, node] * posterior
                continue
            repeat, fresh = -1, 1.0
            for other in range(earlier, earlier_end):
                if frames.pieces[other] == piece:
                    repeat = other - earlier if frame > open_first else -1
                    fresh = 0.0 if best_only else 1 - frames.posteriors[frames.costs[other]]
            for node in range(nodes + 1):
                now[entry, node] = before[repeat, node] * posterior if repeat >= 0 else 0.0
                scratch[0, node] = max(0.0, scratch[total, node] * posterior - now[entry, node])
            if frames.letters[piece, 0] == SPACE:
                if frame > close_after:
                    mass += _on_final(graph, scratch, 0)
                    ends += scratch[0, nodes]
                if frame <= open_last:
                    scratch[0, 0] += fresh * posterior
            entering = 0.0
            for node in range(nodes):
                entering += scratch[0, node]
            if entering > least and _read(frames, graph, piece, scratch):
                for node in range(nodes):
                    now[entry, node] += scratch[0, node]
            now[entry, nodes] = _on_final(graph, now, entry) * frame
        scratch[total] = 0
        for entry in range(count):
            for node in range(nodes + 1 if usable[frames.pieces[start + entry]] else 0):
                scratch[total, node] += now[entry, node]
        alive = 0.0
        for node in range(nodes):
            alive += scratch[total, node]
        before, now = now, before
        pause = pause + 1 if frames.lengths[frames.pieces[start]] == 0 else 0
        if frame >= open_last and (pause > MAX_PAUSE_FRAMES or alive < max(LEAST_MASS, mass * _PRECISION)):
            break
    mass += _on_final(graph, scratch, total)
    ends += scratch[total, nodes]
    return mass, round(ends / mass) if mass > 0 else open_first
