"""From places on a shelf to times in recordings, with the words around them."""

import numpy as np

from earmark.matching.frames import Floats, Integers
from earmark.records import FRAME_SECONDS
from earmark.search.echoes import Sighting
from earmark.search.shelf import Shelf
from earmark.store.segment import Extent

_CONTEXT_WORDS = 6
CONTEXT_FRAMES = 50


def plain_spans(places: Integers) -> Floats:
    """For places that cover their whole sound, unlike those of pieces."""
    return np.asarray(places[:, 1:] + [0, 1], np.float64)


def locate(shelf: Shelf, runs: Integers, spans: Floats) -> list[tuple[Extent, float, float]]:
    """From spans in frames of the segment to extents, with the start and end in seconds of the recording."""
    extents = [shelf.segment.extents[run] for run in runs.tolist()]
    shifts = np.array([extent.start_frame - extent.first for extent in extents])
    starts, ends = ((spans.T + shifts).clip(0) * FRAME_SECONDS).round(2).tolist()
    return list(zip(extents, starts, ends, strict=True))


def sight(
    shelf: Shelf, places: Integers, scores: Floats, spans: Floats, context: int = _CONTEXT_WORDS
) -> list[Sighting]:
    runs, firsts, lasts = places.T
    levels = shelf.segment.streams.levels[np.stack([firsts, (firsts + lasts) // 2, lasts])].max(axis=0)
    texts = _contexts(shelf, places, context)
    columns = zip(locate(shelf, runs, spans), scores.tolist(), levels.tolist(), texts, strict=True)
    return [Sighting(*place, score, level, text) for place, score, level, text in columns]


def _contexts(shelf: Shelf, places: Integers, words: int) -> list[tuple[str, tuple[int, int]]]:
    """The words around each place, and the slice of them that it covers."""
    runs, firsts, lasts = places.T
    first, end = shelf.words_between(firsts, lasts)
    bounds = shelf.runs[runs]
    earliest, latest = shelf.words_between(
        np.maximum(bounds[:, 0], firsts - CONTEXT_FRAMES), np.minimum(bounds[:, 1] - 1, lasts + CONTEXT_FRAMES)
    )
    earliest, latest = np.maximum(earliest, first - words), np.minimum(latest, end + words)
    starts = shelf.path.starts
    low = starts[first] - starts[earliest]
    high = np.maximum(low, starts[end] - starts[earliest] - 1)
    return list(zip(shelf.spell(earliest, latest), zip(low.tolist(), high.tolist(), strict=True), strict=True))
