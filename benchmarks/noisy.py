"""Copies of the command sets with kitchen noise, made once into the work folder."""

from pathlib import Path

import numpy as np

from earmark.records import SAMPLE_RATE
from training import corpus

_BLOCK = 2048


def peak_level(samples: np.ndarray) -> float:
    """Of the loudest 128 ms. Picovoice's benchmark compares speech with noise by this."""
    return float(np.sqrt(np.square(samples[: len(samples) // _BLOCK * _BLOCK]).reshape(-1, _BLOCK).mean(axis=1).max()))


def in_kitchen(name: str, decibels: int | None, files: slice = slice(None)) -> list[Path]:
    """Recordings of a set, with each clip that far above the noise under it. With None, as they are."""
    sources = corpus.recordings(name)[files]
    if decibels is None:
        return sources
    paths = [corpus.WORK / f"{name}-kitchen-{decibels}" / path.name for path in sources]
    for source, path in zip(sources, paths, strict=True):
        if not path.exists():
            speech, kitchen = map(corpus.read_audio, (source, corpus.DATA / "speech" / "orders" / "kitchen.opus"))
            random = np.random.default_rng([decibels, *path.name.encode()])
            mixed = np.resize(np.roll(kitchen, random.integers(len(kitchen))), len(speech))
            for clip in (clip for clip in corpus.clips(name) if clip.file == path.name):
                span = slice(round(clip.start * SAMPLE_RATE), round(clip.end * SAMPLE_RATE))
                mixed[span] += speech[span] * (
                    peak_level(mixed[span]) / peak_level(speech[span]) * 10 ** (decibels / 20)
                )
            corpus.write_audio(path, mixed)
    return paths
