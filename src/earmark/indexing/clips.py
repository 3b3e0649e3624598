"""Hears spoken examples as indexing would, without adding them to the index."""

import math
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

import numpy as np
from threadpoolctl import threadpool_limits

from earmark.cores import usable_cores
from earmark.errors import MediaError
from earmark.indexing.ear import Ear
from earmark.indexing.runs import join_runs
from earmark.media.windows import MAX_WINDOW_FRAMES, MediaReader, Window
from earmark.query.clip import LONGEST_SECONDS, Clip
from earmark.records import FRAME_SAMPLES, FRAME_SECONDS
from earmark.store.segment import Segment

# An example is also heard as if by a larger, slower speaker, and by a smaller, quicker one.
_STRETCHES = (1.1, 0.9)

Hearing = tuple[Clip, list[Segment]]
"""No segment if all is silent."""


def read_windows(clip: Clip) -> list[Window]:
    """Whole windows, so that a span is heard with the speech around it, and adapted to its recording."""
    windows, sounding = [], 0.0
    try:
        with MediaReader(clip.file) as reader:
            for window in reader.windows():
                if window.start_frame * FRAME_SECONDS >= clip.end:
                    break
                if window.end_frame * FRAME_SECONDS > clip.start:
                    windows.append(window)
                    sounding += (window.end_frame - window.start_frame) * FRAME_SECONDS
                # Silence would be trimmed, but this much need not be heard to be refused.
                if sounding > 4 * LONGEST_SECONDS:
                    raise clip.too_long()
    except MediaError as error:
        raise MediaError(f"{clip.file}: {error}") from error
    return windows


def hear_clips(ear: Ear, clips: Sequence[tuple[Clip, list[Window]]]) -> list[list[Hearing]]:
    """Each clip as it is and then, if one window holds it, stretched."""
    ear = replace(ear, with_sureness=True)

    def hear(clip: Clip, windows: list[Window]) -> Hearing:
        runs = join_runs(run for window in windows for run in ear.hear(window))
        return clip, [Segment.holding(clip.name, runs)] if runs else []

    with threadpool_limits(1), ThreadPoolExecutor(usable_cores()) as pool:
        jobs = [[pool.submit(hear, *version) for version in (clip, *_stretched(*clip))] for clip in clips]
        return [[job.result() for job in some] for some in jobs]


def _stretched(clip: Clip, windows: list[Window]) -> list[tuple[Clip, list[Window]]]:
    frames = windows[0].end_frame - windows[0].start_frame if len(windows) == 1 else math.inf
    if frames * max(_STRETCHES) > MAX_WINDOW_FRAMES:
        return []
    origin, versions = windows[0].start_frame * FRAME_SECONDS, []
    for stretch in _STRETCHES:
        length = round(frames * stretch * FRAME_SAMPLES)
        tracks = (np.fft.irfft(np.fft.rfft(track), length).astype(np.float32) for track in windows[0].tracks)
        window = Window(0, tuple(np.pad(track, ((0, 0), (0, -length % FRAME_SAMPLES))) for track in tracks))
        versions.append(
            (replace(clip, start=(clip.start - origin) * stretch, end=(clip.end - origin) * stretch), [window])
        )
    return versions
