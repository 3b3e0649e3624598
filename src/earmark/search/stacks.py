"""The volumes that a search covers, end to end on one axis of frames, and shelves of excerpts from them."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise

import numpy as np

from earmark.matching.cutting import Cutter
from earmark.matching.frames import Integers
from earmark.search.shelf import Shelf
from earmark.search.sightings import CONTEXT_FRAMES
from earmark.search.volume import Contents, Volume
from earmark.spelling import Spellings
from earmark.store.segment import Extent, Segment

# An excerpt has this much more on each side, so that a hit in it has the score and the text that it has in the whole.
MARGIN_FRAMES = CONTEXT_FRAMES + 6


@dataclass(frozen=True)
class Stacks:
    volumes: Sequence[Volume]
    bases: Integers
    """Where each volume begins on the axis, and where the last ends."""
    extents: Sequence[Extent]
    runs: Integers
    """Rows of (first frame, end frame, number in `extents`), in order, for the extents that are searched."""
    spellings: Spellings

    @classmethod
    def of(cls, parts: Sequence[tuple[Volume, set[str]]], spellings: Spellings) -> Stacks:
        """From volumes, each with the recordings to search in it."""
        bases = np.cumsum([0, *(volume.frames for volume, _ in parts)])
        placed = [
            (base, extent)
            for base, (volume, recordings) in zip(bases.tolist(), parts, strict=False)
            for extent in volume.extents
            if extent.recording in recordings
        ]
        runs = np.array([(base + one.first, base + one.end, n) for n, (base, one) in enumerate(placed)], np.int64)
        return cls([volume for volume, _ in parts], bases, [one for _, one in placed], runs.reshape(-1, 3), spellings)

    def only(self, rows: Integers) -> Stacks:
        """With some of its runs."""
        return Stacks(self.volumes, self.bases, self.extents, self.runs[rows], self.spellings)

    def divided(self, shares: int) -> list[Stacks]:
        """Between its volumes, about equally."""
        bases = [base for _, base, *_ in self.searched]
        edges = self.runs[:, 0].searchsorted([bases[len(bases) * share // shares] for share in range(1, shares)])
        return list(map(self.only, np.split(np.arange(len(self.runs)), edges))) if shares > 1 else [self]

    @cached_property
    def frames(self) -> int:
        return int((self.runs[:, 1] - self.runs[:, 0]).sum())

    @cached_property
    def searched(self) -> list[tuple[Volume, int, Integers, int]]:
        """Each volume that has runs: its base, their (first, end) in its own frames, and their total length."""
        return [
            (volume, base, spans, int((spans[:, 1] - spans[:, 0]).sum()))
            for volume, base, spans in self._by_volume(self.runs[:, :2])
        ]

    def run_at(self, frames: Integers) -> Integers:
        """A row of `runs` for each frame, or -1."""
        rows = self.runs[:, 0].searchsorted(frames, "right") - 1
        return np.where(frames < self.runs[rows, 1], rows, -1)

    def excerpts(self, spans: Integers, *, with_codes: bool = False, margin: int = MARGIN_FRAMES) -> Shelf | None:
        """A shelf that holds whatever lies within `spans`, rows of (first frame, end frame)."""
        spans = joined(spans, 2 * margin)
        firsts, ends = self.runs[:, 1].searchsorted(spans[:, 0], "right"), self.runs[:, 0].searchsorted(spans[:, 1])
        counts = ends - firsts
        if not counts.any():
            return None
        runs = self.runs[(firsts - counts.cumsum() + counts).repeat(counts) + np.arange(counts.sum())]
        cuts = np.minimum(
            np.maximum(spans.repeat(counts, axis=0) + np.array([-margin, margin]), runs[:, :1]), runs[:, 1:2]
        )
        edges = np.append(0, np.cumsum(cuts[:, 1] - cuts[:, 0]))
        cutter = Cutter(int(edges[-1]), with_codes=with_codes)
        for volume, _, own in self._by_volume(cuts):
            volume.read(_cut, cutter, own)
        extents = [
            Extent((whole := self.extents[number]).recording, whole.source, whole.start_frame + skipped, first, end)
            for number, skipped, (first, end) in zip(
                runs[:, 2].tolist(), (cuts[:, 0] - runs[:, 0]).tolist(), pairwise(edges.tolist()), strict=True
            )
        ]
        bounds = np.column_stack([edges[:-1], edges[1:]])
        inner = bounds + (cuts != runs[:, :2]) * [CONTEXT_FRAMES, -CONTEXT_FRAMES]
        return Shelf(Segment(cutter.streams(), extents), self.spellings, bounds, inner)

    def sample(self, stretches: int, frames: int) -> Shelf | None:
        """So many stretches of so many frames, spread evenly."""
        ends = np.cumsum(self.runs[:, 1] - self.runs[:, 0])
        places = np.arange(0, self.frames, max(frames, self.frames // stretches))
        rows = ends.searchsorted(places, "right")
        firsts = self.runs[rows, 1] - ends[rows] + places
        return self.excerpts(np.column_stack([firsts, firsts + frames]), with_codes=True, margin=0)

    def _by_volume(self, spans: Integers) -> Iterator[tuple[Volume, int, Integers]]:
        """`spans` are in order. They come back in each volume's own frames."""
        edges = spans[:, 0].searchsorted(self.bases).tolist()
        own = spans - self.bases[:-1].repeat(np.diff(edges))[:, None]
        for volume, base, (first, end) in zip(self.volumes, self.bases.tolist(), pairwise(edges), strict=False):
            if first < end:
                yield volume, base, own[first:end]


def joined(spans: Integers, gap: int) -> Integers:
    """In order, with those that are within `gap` of each other made one."""
    firsts, ends = spans[spans[:, 0].argsort()].T
    ends = np.maximum.accumulate(ends)
    apart = np.flatnonzero(firsts[1:] > ends[:-1] + gap)
    return np.column_stack([np.append(firsts[:1], firsts[apart + 1]), np.append(ends[apart], ends[-1:])])


def _cut(contents: Contents, cutter: Cutter, spans: Integers) -> None:
    cutter.add(contents.streams, contents.stream_pages, contents.postings.marks, contents.pages, spans)
