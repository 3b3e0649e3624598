"""Joins the runs of neighbouring windows."""

from collections import defaultdict
from collections.abc import Iterable
from itertools import pairwise

import numpy as np

from earmark.records import Source
from earmark.streams import Run, Streams


def join_runs(runs: Iterable[Run]) -> list[Run]:
    """Runs of one source that touch or overlap become one. Joining in stages gives the same as joining at once."""
    chains: dict[Source, list[list[Run]]] = defaultdict(list)
    for run in sorted(runs, key=lambda run: run.start_frame):
        of_source = chains[run.source]
        if of_source and run.start_frame <= of_source[-1][-1].end_frame:
            of_source[-1].append(run)
        else:
            of_source.append([run])
    return [_join(chain) for of_source in chains.values() for chain in of_source]


def _join(chain: list[Run]) -> Run:
    seams = [chain[0].start_frame, *(_seam(*pair) for pair in pairwise(chain)), chain[-1].end_frame]
    parts = [
        run.streams.frames(first - run.start_frame, end - run.start_frame)
        for run, (first, end) in zip(chain, pairwise(seams), strict=True)
    ]
    return Run(chain[0].source, chain[0].start_frame, Streams.concatenate(parts))


def _seam(before: Run, after: Run) -> int:
    """Where to change over: near the middle of the overlap, where the two agree, so no piece is lost or doubled."""
    overlap = before.end_frame - after.start_frame
    if not overlap:
        return after.start_frame
    differ = before.streams.pieces.best[-overlap:] != after.streams.pieces.best[:overlap]
    frames = np.arange(overlap)
    nearby = np.abs(frames[:, None] - 0.5 - frames) < 3
    return after.start_frame + int(((nearby & differ).sum(axis=1) + 0.3 * np.abs(frames - overlap / 2)).argmin())
