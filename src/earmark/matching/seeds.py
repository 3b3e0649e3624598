"""Proposes pairs of stretches that sound alike, without comparing every frame with every other.

Frames are sorted by a few bytes of their codes, chosen at random, and only neighbours in that order are compared.
"""

from concurrent.futures import ThreadPoolExecutor

import numpy as np
from numba import njit

from earmark.cores import usable_cores
from earmark.matching.frames import Integers
from earmark.matching.warp import Codes, distance

_SORTS = 96
_NEIGHBOURS = 2
_KEY_FRAMES = 3
# A pair grows while its frames are nearer than this, until it has lost this much since its best.
_NEAR_BITS, _GIVE_UP_BITS = 92, 50
_MOST_GROWTH = 24
_TILE_ROWS, _TILE_LAGS = 16, 8


def propose(codes: Codes, stretches: Integers, least_frames: int) -> Integers:
    """Boxes of (first row, end row, first column, end column), each within two stretches, with the columns later."""
    limits = stretches.repeat(stretches[:, 1] - stretches[:, 0], axis=0)
    count, as_bytes = max(0, len(codes) - _KEY_FRAMES + 1), codes.view(np.uint8).T.copy()

    def sort(seed: int) -> Integers:
        keys = np.arange(count, dtype=np.uint64)
        for place, byte in enumerate(np.random.default_rng(seed).permutation(len(as_bytes))[:4]):
            keys |= as_bytes[byte, place % _KEY_FRAMES :][:count].astype(np.uint64) << np.uint64(56 - 8 * place)
        keys.sort()
        return _grow(codes, limits, (keys & np.uint64(0xFFFFFFFF)).astype(np.int64), least_frames)

    boxes = np.empty((0, 4), np.int64)
    with ThreadPoolExecutor(usable_cores()) as pool:
        for more in pool.map(sort, range(_SORTS)):
            boxes = _one_a_tile(np.vstack([boxes, more]))
    return boxes


def _one_a_tile(boxes: Integers) -> Integers:
    middles, lags = (boxes[:, 0] + boxes[:, 1]) // 2, boxes[:, 2] - boxes[:, 0]
    return np.asarray(boxes[np.unique((middles // _TILE_ROWS << 32) + lags // _TILE_LAGS, return_index=True)[1]])


@njit(cache=True, nogil=True)
def _grow(codes: Codes, limits: Integers, order: Integers, least_frames: int) -> Integers:
    found, count = np.empty((len(order) * _NEIGHBOURS, 4), np.int64), 0
    for place in range(len(order)):
        for other in range(place + 1, min(len(order), place + 1 + _NEIGHBOURS)):
            a, b = min(order[place], order[other]), max(order[place], order[other])
            if (
                b - a < least_frames
                or distance(codes, a, codes, b) + distance(codes, a + 1, codes, b + 1) > 2 * _NEAR_BITS
            ):
                continue
            first_a, first_b = _extend(codes, a, b, limits[a, 0] - 1, limits[b, 0] - 1, -1)
            last_a, last_b = _extend(codes, a, b, limits[a, 1], limits[b, 1], 1)
            if min(last_a - first_a, last_b - first_b) + 1 >= least_frames:
                found[count] = (first_a, last_a + 1, first_b, last_b + 1)
                count += 1
    return found[:count].copy()


@njit()
def _extend(codes: Codes, a: int, b: int, stop_a: int, stop_b: int, way: int) -> tuple[int, int]:
    """Greedily, one `way`: the pair of frames at which the gain was highest."""
    lost, best = 0, (a, b)
    for _ in range(_MOST_GROWTH):
        nearest, step = 999, (a, b)
        for ahead_a, ahead_b in ((1, 1), (1, 2), (2, 1)):
            next_a, next_b = a + way * ahead_a, b + way * ahead_b
            if way * next_a < way * stop_a and way * next_b < way * stop_b:
                bits = distance(codes, next_a, codes, next_b) + 8 * (ahead_a != ahead_b)
                if bits < nearest:
                    nearest, step = bits, (next_a, next_b)
        a, b = step
        lost += nearest - _NEAR_BITS
        if lost <= 0:
            lost, best = 0, step
        elif lost > _GIVE_UP_BITS:
            break
    return best
