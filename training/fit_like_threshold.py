"""Fits the default threshold of `like`, for the best F measure on speech that is new to every other weight."""

from statistics import harmonic_mean

import numpy as np

from earmark.records import WEIGHTS
from training import corpus, cuts
from training.cut_search import precision_and_recall, search_cuts
from training.held_out import SET, held_out_index, held_out_speech

MOST_WORDS = 300
THRESHOLDS = np.arange(1, 13) / 20


def main() -> None:
    aligned = held_out_speech()
    chosen = cuts.draw_repeated(aligned, 1, MOST_WORDS, np.random.default_rng(1))
    searches = search_cuts(held_out_index(), chosen, aligned, corpus.DATA / "speech" / SET / "audio")
    measured = {threshold: precision_and_recall(searches, threshold) for threshold in THRESHOLDS.tolist()}
    for threshold, both in measured.items():
        print(f"{threshold:.2f}: precision {both[0]:.3f}, recall {both[1]:.3f}, F {harmonic_mean(both):.3f}")
    np.save(WEIGHTS / "like-threshold.npy", max(measured, key=lambda threshold: harmonic_mean(measured[threshold])))


if __name__ == "__main__":
    main()
