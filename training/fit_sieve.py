"""Fits the sieve's networks, which predict from cheap evidence the score that a full scan gives a place.

They learn from the full scan, not from references. No benchmark's speakers are used.
"""

import numpy as np

from earmark.query.graph import compile_term
from earmark.query.terms import parse_term
from earmark.records import FRAME_SECONDS
from earmark.search.proposals import PROMISING, covers, spelled
from earmark.search.scoring import score_typed
from earmark.search.searcher import Searcher
from earmark.search.sieve import Probe, sift
from earmark.store.catalogue import Catalogue
from training import corpus
from training.indexes import half_spoiled
from training.network import Trial, fit_network, save_network
from training.reference import Reference
from training.trials import draw_terms

SEATS_AN_HOUR = 40
# A place that scores this much or more must not be missed.
WANTED_SCORE = 0.3


def trial(searcher: Searcher, typed: str, *, by_sound: bool) -> Trial:
    query, stacks = compile_term(parse_term(typed)), searcher.stacks
    probe = Probe(query.sounds[0], "" if by_sound else query.forms[0])
    rate = SEATS_AN_HOUR * FRAME_SECONDS / 3600
    frames, evidence = sift(probe, [(*where, int(rate * length) + 1) for *where, length in stacks.searched])
    spans, scores = probe.spans(frames), np.zeros(len(frames))
    bases = {stacks.extents[number][:3]: first for first, _, number in stacks.runs.tolist()}
    for shelf in searcher.shelves:
        for seen in score_typed(shelf, *(([], [probe.sound]) if by_sound else ([query], []))):
            start = bases[seen.extent[:3]] - seen.extent.start_frame + round(seen.start / FRAME_SECONDS)
            near = (spans[:, 0] <= start) & (start < spans[:, 0] + 30)
            scores[near] = np.maximum(scores[near], seen.score)
    known, _ = spelled(stacks, query.term)
    new = ~covers(spans, np.sort(known.spans[known.promises >= PROMISING, 0])) | by_sound
    evidence = {name: values[new] for name, values in evidence.items()}
    return Trial(typed, "", int((scores[new] > 0.5).sum()), 0, evidence, (scores[new] / WANTED_SCORE).clip(max=1), new)


def main() -> None:
    searcher = Searcher(Catalogue(half_spoiled()).snapshot())
    terms = draw_terms(Reference(corpus.clips("train-english")), np.random.default_rng(0))
    save_network("spelling-sieve", fit_network([trial(searcher, one.typed, by_sound=False) for one in terms[::2]], 10))
    save_network("sound-sieve", fit_network([trial(searcher, one.typed, by_sound=True) for one in terms[::12]], 3))


if __name__ == "__main__":
    main()
