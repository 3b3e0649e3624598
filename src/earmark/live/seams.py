"""Joins what the model made of two windows that overlap.

In a window that starts inside a word, the model marks the first pieces up to half a second late. So the two are joined
at a word that both have, and not at one moment, which could double a word or lose it.
"""

from difflib import SequenceMatcher

import numpy as np

from earmark.lattice import Lattice
from earmark.matching.frames import Integers
from earmark.phones import BLANK, SLOTS_PER_FRAME
from earmark.spelling import SPACE, Spellings
from earmark.streams import CODE_BYTES, Run, Streams

_MOST_EARLY_FRAMES, _MOST_LATE_FRAMES = 3, 10


def silence(frames: int, spellings: Spellings, level: int = 0) -> Streams:
    def blank(steps: int, symbol: int) -> Lattice:
        return Lattice(
            np.ones(steps, np.uint8), np.full(steps, symbol, np.min_scalar_type(symbol)), np.zeros(steps, np.uint8)
        )

    pieces, phones = blank(frames, len(spellings.lengths) - 1), blank(frames * SLOTS_PER_FRAME, BLANK)
    return Streams(pieces, phones, np.zeros((frames, CODE_BYTES), np.uint8), np.full(frames, level, np.uint8))


def join_at_word(old: Run, new: Run, spellings: Spellings) -> Run | None:
    """None if they share no word."""
    overlap = old.end_frame - new.start_frame
    old_pieces, old_frames = _pieces(old, spellings, new.start_frame - _MOST_EARLY_FRAMES, old.end_frame)
    new_pieces, new_frames = _pieces(new, spellings, new.start_frame, old.end_frame + _MOST_LATE_FRAMES)
    shared = [
        (size, min(before, after) - new.start_frame, after - new.start_frame)
        for a, b, size in SequenceMatcher(None, old_pieces, new_pieces, autojunk=False).get_matching_blocks()
        for piece, before, after in zip(old_pieces[a : a + size], old_frames[a:], new_frames[b:], strict=False)
        if spellings.letters[piece, 0] == SPACE and -_MOST_EARLY_FRAMES <= after - before <= _MOST_LATE_FRAMES
    ]
    if not shared:
        return None
    # In the longest stretch that agrees, the word that is least delayed and nearest to the middle.
    _, leave, enter = min(shared, key=lambda row: (-row[0], 2 * (row[2] - row[1]) + abs(row[1] - overlap / 2)))
    kept = old.streams.frames(0, len(old.streams) - overlap + leave)
    parts = [
        kept,
        silence(enter - leave, spellings, new.streams.levels[enter]),
        new.streams.frames(enter, len(new.streams)),
    ]
    return Run(old.source, old.start_frame, Streams.concatenate(parts))


def _pieces(run: Run, spellings: Spellings, first: int, end: int) -> tuple[list[int], Integers]:
    """Of the best path between two frames of the stream, with the frame of each."""
    best = run.streams.pieces.best.astype(np.int64)
    places = np.flatnonzero((spellings.lengths[best] > 0) & (np.diff(best, prepend=-1) != 0))
    places = places[(places >= first - run.start_frame) & (places < end - run.start_frame)]
    return best[places].tolist(), places + run.start_frame
