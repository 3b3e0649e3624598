"""The two passes over one shelf. Each candidate comes with the evidence that the calibration turns into a score."""

from dataclasses import dataclass

import numpy as np
from rapidfuzz.distance import Levenshtein, Postfix, Prefix
from rapidfuzz.process import cdist

from earmark.matching.best_path import uncertainty
from earmark.matching.forward import LEAST_MASS, find_exact, verify
from earmark.matching.frames import Floats, Integers
from earmark.matching.near import find_near
from earmark.matching.overlap import winners
from earmark.query.graph import Query
from earmark.query.lexicon import zipf
from earmark.search.shelf import Shelf

_LEAST_LOOSE_MASS = 1e-8
_NEIGHBOURHOOD_FRAMES = 25
# Longer terms are rare in training, and no less certain than terms of this length.
_LONG_TERM_LETTERS = 20


@dataclass(frozen=True)
class Candidates:
    places: Integers
    evidence: dict[str, Floats]
    """It depends on the query and the audio near each place, and on nothing else."""


def find_candidates(shelf: Shelf, query: Query) -> Candidates:
    places, exact = find_exact(shelf.frames, shelf.runs, query.exact)
    spellings = {form.replace(" ", "").replace("'", "") for form in query.forms}
    places = np.vstack([places, *(find_near(shelf.path, form) for form in sorted(spellings))])
    exact = np.pad(exact, (0, len(places) - len(exact)))
    loose = np.maximum(exact, verify(shelf.frames, shelf.runs, query.loose, places, False))

    order = np.flatnonzero(loose >= _LEAST_LOOSE_MASS)
    order = order[places[order, 1].argsort(kind="stable")]
    places, exact, loose = places[order], exact[order], loose[order]
    winner = winners(places[:, 1].copy(), places[:, 2].copy(), (-loose - 10 * exact).argsort(kind="stable"))
    kept = winner == np.arange(len(winner))
    places, exact, loose = places[kept], np.bincount(winner, exact, len(winner))[kept].clip(max=1), loose[kept]

    on_best_path = verify(shelf.frames, shelf.runs, query.loose, places, True)
    evidence = {
        "posterior": exact,
        "log posterior": np.log(exact + LEAST_MASS),
        "log loose": np.log(loose),
        "log loose on best path": np.log(on_best_path + LEAST_MASS),
    }
    return Candidates(
        places, evidence | _about_term(query, places) | _about_audio(shelf, places) | _about_rival(shelf, query, places)
    )


def _about_term(query: Query, places: Integers) -> dict[str, Floats]:
    words = query.forms[0].split()
    letters = sum(map(len, words))
    return {
        "log letters": np.full(len(places), np.log(min(letters, _LONG_TERM_LETTERS))),
        "phrase": np.full(len(places), float(len(words) > 1)),
        "term zipf": np.full(len(places), zipf([word.removesuffix("'s") for word in words]).min()),
        "log frames a letter": np.log((places[:, 2] - places[:, 1] + 2) / letters),
    }


def _about_audio(shelf: Shelf, places: Integers) -> dict[str, Floats]:
    cost, rivals, _ = uncertainty(shelf.frames, shelf.runs, places, 1).T
    _, rivals_around, pieces_around = uncertainty(shelf.frames, shelf.runs, places, _NEIGHBOURHOOD_FRAMES).T
    return {
        "log cost": np.log(cost + 0.01),
        "log rivals": np.log(rivals + 0.001),
        "log rivals around": np.log((rivals_around + 0.01) / (pieces_around + 1)),
    }


def _about_rival(shelf: Shelf, query: Query, places: Integers) -> dict[str, Floats]:
    """What the best path has instead. A common word that the model is sure of is seldom a misspelling."""
    first, end = shelf.words_between(places[:, 1], places[:, 2])
    counts = end - first
    owners = np.repeat(np.arange(len(places)), counts)
    rarest = np.full(len(places), 8.0)
    np.minimum.at(rarest, owners, shelf.word_zipf(np.arange(len(owners)) + (end - counts.cumsum())[owners]))

    heard = [text.removesuffix("'s").replace(" ", "") for text in shelf.spell(first, end)]
    forms = [form.removesuffix("'s").replace(" ", "") for form in query.forms]
    distances = cdist(heard, forms, scorer=Levenshtein.distance)
    nearest = distances.argmin(axis=1)
    rows = np.arange(len(places))
    heard_letters, form_letters = (
        np.array([len(text) for text in heard]),
        np.array([len(form) for form in forms])[nearest],
    )
    prefix, suffix = (cdist(heard, forms, scorer=kind.similarity)[rows, nearest] for kind in (Prefix, Postfix))
    return {
        "rival zipf": rarest,
        "extra words": (counts - len(query.forms[0].split())).clip(-2, 2).astype(np.float64),
        "edits a letter": distances.min(axis=1) / form_letters,
        "extra letters": (heard_letters - form_letters).clip(-5, 5).astype(np.float64),
        "shared prefix": prefix / np.minimum(heard_letters, form_letters).clip(1),
        "shared suffix": suffix / np.minimum(heard_letters, form_letters).clip(1),
    }
