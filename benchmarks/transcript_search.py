"""Searches a peer's output as well as we know how: exactly, or fuzzily with a calibration of its own.

The calibration is fitted on half of the speakers and applied to the other half, both ways round. Hits are accepted by
Earmark's rule, with whichever of its settings suits the peer best on the audio that is scored, which flatters the peer.
"""

import json
import re
from collections import defaultdict
from itertools import product
from pathlib import Path

import numpy as np
from rapidfuzz.distance import Levenshtein
from rapidfuzz.process import cdist
from sklearn.linear_model import LogisticRegression

from benchmarks.peers import Heard
from earmark.query.lexicon import zipf
from earmark.query.terms import parse_term
from earmark.search.calibration import Acceptance
from training import corpus
from training.reference import Reference

MOST_DISTANCE = 0.45
Candidate = tuple[str, float, float, list[float]]
"""File, start, end and evidence, strongest when its first value is largest."""


def normalise(heard: Heard) -> Heard:
    """Whisper writes case, punctuation and digits; the references have none."""
    words = []
    for text, *rest in heard:
        if re.search("[A-Za-z0-9]", text):
            spoken = parse_term(re.sub(r"[^A-Za-z0-9',.$%]", " ", text)).forms(1)[0]
            words += [(word.removesuffix("'s"), *rest) for word in spoken.split()]
    return words


def fuzzy_candidates(transcripts: dict[str, Heard], terms: list[str]) -> dict[str, list[Candidate]]:
    """Runs of one to three words that are spelled like the term, the nearest in each place."""
    found = defaultdict(list)
    for file, heard in transcripts.items():
        words = normalise(heard)
        spans = [(first, first + size) for size in (1, 2, 3) for first in range(len(words) - size + 1)]
        texts = [" ".join(word[0] for word in words[first:end]) for first, end in spans]
        distances = cdist(terms, texts, scorer=Levenshtein.normalized_distance, score_cutoff=MOST_DISTANCE)
        for term, row in zip(terms, distances, strict=True):
            taken = set()
            for number in sorted(np.flatnonzero(row <= MOST_DISTANCE), key=row.__getitem__):
                first, end = spans[number]
                if taken.isdisjoint(range(first, end)):
                    taken.update(range(first, end))
                    frequencies = [zipf(text.split()).min() for text in (term, texts[number])]
                    confidence = min(word[3] for word in words[first:end])
                    near = [value * (row[number] > 0) for value in (1, *frequencies, confidence, np.log(len(term)))]
                    found[term].append((file, words[first][1], words[end - 1][2], [-5 * row[number], *near]))
    return found


def spotted_candidates(detections: dict[str, Heard]) -> dict[str, list[Candidate]]:
    found = defaultdict(list)
    for file, heard in detections.items():
        for term, start, end, probability in heard:
            ratio, letters = 10 * np.log(probability), len(term)
            found[term].append(
                (
                    file,
                    start,
                    end,
                    [ratio, 5 * ratio / letters, np.log(letters), np.log((end - start + 0.01) / letters)],
                )
            )
    return found


def exact_hits(found: dict[str, list[Candidate]]) -> str:
    return "".join(_line(term, one, 1.0, True) for term, some in found.items() for one in some if one[3][0] == 0)


def calibrated_hits(found: dict[str, list[Candidate]], reference: Reference, seconds: float) -> list[str]:
    """The hits for each setting of the rule that accepts them."""
    rows = [(term, one) for term, some in found.items() for one in some]
    evidence = np.array([one[3] for _, one in rows])
    right = np.concatenate(
        [
            reference.judge(
                term, [(one[0], (one[1] + one[2]) / 2) for one in some], np.array([one[3][0] for one in some])
            )
            for term, some in found.items()
        ]
    )
    speakers = np.unique([corpus.speaker(Path(one[0])) for _, one in rows], return_inverse=True)[1]
    scores = np.empty(len(rows))
    for half in (speakers % 2 == 0, speakers % 2 == 1):
        model = LogisticRegression(alpha=0.1, max_iter=2000).fit(evidence[~half], right[~half] != 0)
        scores[half] = model.predict_proba(evidence[half])[:, 1]
    by_term = dict(zip(found, np.split(scores, np.cumsum([len(some) for some in found.values()])[:-1]), strict=True))
    settings = []
    for rule in (Acceptance(*values) for values in product([0.5, 0.8], [0.03, 0.1, 0.3, 1.7], [0.15, 0.4])):
        lines = [
            _line(term, one, value, True)
            for term, some in found.items()
            for least in [rule.threshold(by_term[term], seconds)]
            for one, value in zip(some, by_term[term], strict=True)
            if value >= least
        ]
        settings.append("".join(lines))
    return settings


def _line(term: str, one: Candidate, score: float, accepted: bool) -> str:
    return (
        json.dumps(
            {"query": term, "file": one[0], "start": one[1], "end": one[2], "score": score, "accepted": accepted}
        )
        + "\n"
    )
