"""Degraded copies of the speech sets, made once into the work folder."""

from collections.abc import Callable
from pathlib import Path

import numpy as np

from earmark.records import SAMPLE_RATE
from training import corpus, degrade

TALKER_SECONDS = 60

Recipe = Callable[[np.ndarray, list[np.ndarray], np.random.Generator], tuple[np.ndarray, int]]


def calls() -> Path:
    """`books` with six other talkers 10 dB below the speech, then 300 to 3,400 Hz at 8 kHz."""

    def recipe(speech: np.ndarray, talkers: list[np.ndarray], random: np.random.Generator) -> tuple[np.ndarray, int]:
        chosen = [talkers[number] for number in random.choice(len(talkers), 6, replace=False)]
        return degrade.telephone(degrade.mix(speech, degrade.babble(len(speech), chosen, random), 10)), 8000

    return _derive("books", "calls", recipe, seed=0)


def spoiled_english(seed: int) -> Path:
    """`train-english`, each chapter spoiled in its own way."""
    return _derive(
        "train-english", f"spoiled-english-{seed}", lambda *parts: (degrade.spoil(*parts), SAMPLE_RATE), seed
    )


def spoiled_languages() -> Path:
    """`train-languages`, each minute spoiled in its own way."""

    def recipe(speech: np.ndarray, talkers: list[np.ndarray], random: np.random.Generator) -> tuple[np.ndarray, int]:
        minutes = np.array_split(speech, len(speech) // (60 * SAMPLE_RATE))
        return np.concatenate([degrade.spoil(minute, talkers, random) for minute in minutes]), SAMPLE_RATE

    return _derive("train-languages", "spoiled-languages", recipe, seed=2)


def _derive(source: str, name: str, recipe: Recipe, seed: int) -> Path:
    folder = corpus.WORK / name
    if folder.exists():
        return folder
    paths = corpus.recordings(source)
    talkers = {corpus.speaker(path): path for path in paths}
    voices = {speaker: corpus.read_audio(path, TALKER_SECONDS) for speaker, path in talkers.items()}
    draft = folder.with_suffix(".draft")
    for number, path in enumerate(paths):
        others = [voice for speaker, voice in voices.items() if speaker != corpus.speaker(path)]
        random = np.random.default_rng([seed, number])
        corpus.write_audio(draft / path.name, *recipe(corpus.read_audio(path), others, random))
    return draft.rename(folder)
