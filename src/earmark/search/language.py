"""Estimates how much of the speech does not sound like English, from how the English model fared on it."""

import numpy as np

from earmark.matching.best_path import uncertainty
from earmark.matching.frames import Floats
from earmark.query.lexicon import zipf
from earmark.records import WEIGHTS
from earmark.search.shelf import Shelf

_STRETCH_FRAMES = 125
_MOST_STRETCHES = 400
_RARE_ZIPF = 2.5


def foreign_share(shelves: list[Shelf]) -> float:
    """From a sample of each shelf. The weights are fitted by `training/fit_language.py`."""
    weights = np.load(WEIGHTS / "language.npy")
    foreign = total = 0.0
    for shelf in shelves:
        evidence, stands_for = language_evidence(shelf)
        foreign += stands_for * np.count_nonzero(evidence @ weights[1:] + weights[0] > 0)
        total += stands_for * len(evidence)
    return foreign / total if total else 0.0


def language_evidence(shelf: Shelf, most: int = _MOST_STRETCHES) -> tuple[Floats, int]:
    """A row for each sampled stretch in which the model heard something, and how many stretches a row stands for."""
    stretches = shelf.stretches(_STRETCH_FRAMES)
    step = len(stretches) // most + 1
    places = stretches[::step].copy()
    cost, rivals, pieces = uncertainty(shelf.frames, shelf.runs, places, 0).T
    rows = []
    for number, text in enumerate(shelf.spell(*shelf.words_between(places[:, 1], places[:, 2]))):
        if pieces[number] >= 1:
            frequencies = zipf([word.removesuffix("'s") for word in text.split()])
            rare = (np.count_nonzero(frequencies < _RARE_ZIPF) + 0.1) / (len(frequencies) + 1)
            commonest = (np.count_nonzero(frequencies > 6) + 0.4) / (len(frequencies) + 1)
            doubts = np.log(np.array([cost[number], rivals[number]]) / pieces[number] + 0.01)
            rows.append([*doubts, rare, commonest, np.log(pieces[number] / (len(frequencies) + 1))])
    return np.array(rows).reshape(-1, 5), step
