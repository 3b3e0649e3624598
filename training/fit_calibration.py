"""Fits the calibrations of typed search: by spelling, and by sound alone. No benchmark's speakers are used."""

import numpy as np

from training import corpus, indexes, splits
from training.network import Trial, calibrate
from training.reference import Reference, as_pronounced
from training.trials import draw_sounds, draw_terms, sound_trials, spelling_trials


def by_spelling() -> list[Trial]:
    reference = Reference(corpus.clips("train-english"))
    terms = draw_terms(reference, np.random.default_rng(0))
    return [trial for indexed in indexes.of("train-english") for trial in spelling_trials(indexed, reference, terms)]


def by_sound() -> list[Trial]:
    trials = []
    for name in splits.SETS:
        reference = Reference([as_pronounced(clip) for clip in corpus.clips(name) if clip.file in splits.folds(name)])
        terms = draw_sounds(reference, np.random.default_rng(0))
        trials += [trial for indexed in indexes.of(name) for trial in sound_trials(indexed, reference, terms)]
    return trials


def main() -> None:
    calibrate("spelling", by_spelling(), hidden_units=48)
    calibrate("sound", by_sound(), hidden_units=16)


if __name__ == "__main__":
    main()
