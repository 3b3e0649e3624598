"""Turns a window into runs of lattice, and joins the runs of neighbouring windows."""

from collections import defaultdict
from collections.abc import Iterable
from itertools import pairwise

import numpy as np

from earmark.acoustic.encoder import Encoder
from earmark.lattice import Lattice, Run
from earmark.media.activity import raise_quiet_stretches
from earmark.media.channels import distinct_voices
from earmark.media.windows import Window
from earmark.records import FRAME_SAMPLES, Source


def encode_window(encoder: Encoder, window: Window) -> list[Run]:
    """One run for each distinct voice. The model is spared the middle of each pause, which is stored as blank."""
    runs = []
    for voice in distinct_voices(window):
        heard = voice.activity.worth_hearing
        if not heard.any():
            continue
        posteriors = np.zeros((len(heard), len(encoder.pieces)), np.float32)
        posteriors[:, encoder.pieces.index("")] = 1
        samples = voice.samples.reshape(-1, FRAME_SAMPLES)[heard].ravel()
        posteriors[heard] = encoder.posteriors(raise_quiet_stretches(samples))
        runs.append(Run(voice.source, window.start_frame, Lattice.prune(posteriors, voice.activity.decibels)))
    return runs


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
        run.lattice.frames(first - run.start_frame, end - run.start_frame)
        for run, (first, end) in zip(chain, pairwise(seams), strict=True)
    ]
    return Run(chain[0].source, chain[0].start_frame, Lattice.concatenate(parts))


def _seam(before: Run, after: Run) -> int:
    """Where to change over: near the middle of the overlap, where the two agree, so no piece is lost or doubled."""
    overlap = before.end_frame - after.start_frame
    if not overlap:
        return after.start_frame
    differ = before.lattice.best[-overlap:] != after.lattice.best[:overlap]
    frames = np.arange(overlap)
    nearby = np.abs(frames[:, None] - 0.5 - frames) < 3
    return after.start_frame + int(((nearby & differ).sum(axis=1) + 0.3 * np.abs(frames - overlap / 2)).argmin())
