"""The two passes over one shelf. Each candidate comes with the evidence that the calibration turns into a score."""

from dataclasses import dataclass

import numpy as np

from earmark.matching.best_path import uncertainty
from earmark.matching.forward import LEAST_MASS, find_exact, verify
from earmark.matching.frames import Floats, Integers
from earmark.matching.near import find_near
from earmark.matching.overlap import winners
from earmark.query.graph import Query
from earmark.search.rivals import compare_spellings
from earmark.search.shelf import Shelf

_NEIGHBOURHOOD_FRAMES = 25
# Where the model expects fewer pieces than this in the neighbourhood, it takes the sound for music or noise.
_LEAST_PIECES_AROUND = 0.5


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

    order = np.flatnonzero(loose >= LEAST_MASS)
    order = order[places[order, 1].argsort(kind="stable")]
    places, exact, loose = places[order], exact[order], loose[order]
    winner = winners(places[:, 1].copy(), places[:, 2].copy(), (-loose - 10 * exact).argsort(kind="stable"))
    kept = winner == np.arange(len(winner))
    places, exact, loose = places[kept], np.bincount(winner, exact, len(winner))[kept].clip(max=1), loose[kept]

    evidence = {
        "posterior": exact,
        "log posterior": np.log(exact + LEAST_MASS),
        "log loose": np.log(loose),
        "log loose on best path": np.log(verify(shelf.frames, shelf.runs, query.loose, places, True) + LEAST_MASS),
        "log frames a letter": np.log((places[:, 2] - places[:, 1] + 2) / len(query.forms[0].replace(" ", ""))),
    }
    cost, rivals, _ = uncertainty(shelf.frames, shelf.runs, places, 1).T
    _, rivals_around, pieces_around = uncertainty(shelf.frames, shelf.runs, places, _NEIGHBOURHOOD_FRAMES).T
    evidence |= {
        "log cost": np.log(cost + 0.01),
        "log rivals": np.log(rivals + 0.001),
        "log rivals around": np.log((rivals_around + 0.01) / (pieces_around + 1)),
    }
    evidence |= compare_spellings(query.forms, shelf.spell(*shelf.words_between(places[:, 1], places[:, 2])))
    in_speech = pieces_around >= _LEAST_PIECES_AROUND
    return Candidates(places[in_speech], {name: values[in_speech] for name, values in evidence.items()})
