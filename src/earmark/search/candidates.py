"""Search by spelling, over one shelf. Each candidate comes with the evidence that the calibration makes a score of."""

from collections import defaultdict

import numpy as np

from earmark.matching.best_path import uncertainty
from earmark.matching.forward import LEAST_MASS, find_exact, verify
from earmark.matching.frames import Floats, Integers
from earmark.matching.near import find_near
from earmark.matching.overlap import best_overlapping
from earmark.query.graph import Query
from earmark.query.pronunciation import pronounce_text
from earmark.search import sounds
from earmark.search.rivals import compare_spellings
from earmark.search.shelf import Candidates, Shelf
from earmark.spelling import bare

# A place this near to those that a shelf holds may overlap one of them, and win.
_RIVAL_FRAMES = 12
# A name's posterior is spread over many spellings. What grep would find in the transcript must still be found.
_LEAST_IF_WRITTEN = 0.5


def find_candidates(shelf: Shelf, query: Query) -> Candidates:
    places, posteriors = find_exact(shelf.frames, shelf.runs, query.exact)
    spellings = set(map(bare, query.forms))
    by_sound = shelf.as_words(sounds.detect(shelf, query.sounds[0], sounds.BESIDE_SPELLING))
    places = np.vstack([places, *(find_near(shelf.path, form) for form in sorted(spellings)), by_sound])
    exact, is_by_sound = np.zeros(len(places)), np.arange(len(places)) >= len(places) - len(by_sound)
    exact[: len(posteriors)] = posteriors
    kept = shelf.holds(places, _RIVAL_FRAMES)
    places, exact, is_by_sound = places[kept], exact[kept], is_by_sound[kept]
    loose = np.maximum(exact, verify(shelf.frames, shelf.runs, query.loose, places, False))
    loose = np.maximum(loose, LEAST_MASS * is_by_sound)

    kept = loose >= LEAST_MASS
    places, exact, loose = places[kept], exact[kept], loose[kept]
    winner = best_overlapping(places, loose + 10 * exact)
    kept = winner == np.arange(len(winner))
    places, exact, loose = places[kept], np.bincount(winner, exact, len(winner))[kept].clip(max=1), loose[kept]

    cost, rivals, _ = uncertainty(shelf.frames, shelf.runs, places, 1).T
    evidence = {
        "posterior": exact,
        "log posterior": np.log(exact + LEAST_MASS),
        "log loose": np.log(loose),
        "log loose on best path": np.log(verify(shelf.frames, shelf.runs, query.loose, places, True) + LEAST_MASS),
        "log frames a letter": np.log((places[:, 2] - places[:, 1] + 2) / len(query.forms[0].replace(" ", ""))),
        "log cost": np.log(cost + 0.01),
        "log rivals": np.log(rivals + 0.001),
    }
    heard = shelf.spell(*shelf.words_between(places[:, 1], places[:, 2]))
    evidence |= compare_spellings(query.forms, heard, query.term.has_form)
    evidence |= _weigh_phones(
        shelf, query, places, [text * bool(sure) for text, sure in zip(heard, exact > 0.5, strict=True)]
    )
    return Candidates(places, evidence).in_speech(shelf)


def find_prefixed(shelf: Shelf, query: Query) -> Candidates:
    """A term with a prefix has no whole spelling or sound to compare, so its posterior is all the evidence."""
    places, exact = find_exact(shelf.frames, shelf.runs, query.exact)
    winner = best_overlapping(places, exact)
    kept = winner == np.arange(len(winner))
    places, posteriors = places[kept], np.bincount(winner, exact, len(winner))[kept].clip(max=1)
    weak = np.flatnonzero(posteriors < _LEAST_IF_WRITTEN)
    heard = shelf.spell(*shelf.words_between(places[weak, 1], places[weak, 2]))
    posteriors[weak[np.array(list(map(query.term.has_form, heard)), bool)]] = _LEAST_IF_WRITTEN
    return Candidates(places, {"posterior": posteriors}).in_speech(shelf)


def _weigh_phones(shelf: Shelf, query: Query, places: Integers, spoken_forms: list[str]) -> dict[str, Floats]:
    """Where the model is sure of a form of the term, such as a possessive, that form's own pronunciation counts."""
    evidence = sounds.weigh(shelf, places, query.sounds)
    rows_by_form = defaultdict(list)
    for row, form in enumerate(spoken_forms):
        rows_by_form[form].append(row)
    for form in rows_by_form.keys() - {"", query.forms[0]}:
        rows = rows_by_form[form]
        for name, values in sounds.weigh(shelf, places[rows], [*query.sounds, pronounce_text(form)]).items():
            evidence[name][rows] = values
    return evidence
