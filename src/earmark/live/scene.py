"""The last seconds of a stream as the model has heard them, and what a watcher makes of them."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, NamedTuple, Protocol

import numpy as np

from earmark.matching.frames import Integers
from earmark.search.shelf import Shelf, open_shelves
from earmark.search.timing import word_spans
from earmark.spelling import Spellings
from earmark.store.segment import Segment
from earmark.streams import Run

# Words with a shorter gap than this between them are said in one breath.
PAUSE_FRAMES = 4


@dataclass(frozen=True)
class Scene:
    run: Run
    spellings: Spellings
    changed: int
    """Nothing before this frame is new since the last scene."""
    is_last: bool = False
    rehear: Callable[[int], Scene | None] = lambda _: None
    """The scene with all from a frame on heard in one window, or None if it has been. It serves the caller only."""

    @property
    def origin(self) -> int:
        """The frame of the stream that is frame 0 of `shelf`."""
        return self.run.start_frame

    @property
    def now(self) -> int:
        return self.run.end_frame

    def since(self, frame: int) -> Scene:
        first = min(max(frame, self.origin), self.now - 1)
        run = Run(self.run.source, first, self.run.streams.frames(first - self.origin, len(self.run.streams)))
        return replace(self, run=run)

    @cached_property
    def shelf(self) -> Shelf:
        (shelf,) = open_shelves([Segment.holding("", [self.run])])
        return replace(shelf, spellings=self.spellings)

    @cached_property
    def words(self) -> list[str]:
        """Of the best path."""
        return self.shelf.text.split()

    @cached_property
    def word_spans(self) -> Integers:
        """(first frame, end frame) of the stream, for each word."""
        return word_spans(self.shelf, self.shelf.path.places).astype(np.int64) + self.origin


class Verdict(NamedTuple):
    start_frame: int
    end_frame: int
    intent: str
    slots: dict[str, Any]
    score: float
    text: str
    accepted: bool
    reason: str


class Watcher(Protocol):
    due: int | None
    """The frame at which it wants another scene, though no window may be due."""

    def look(self, scene: Scene) -> list[Verdict]: ...
