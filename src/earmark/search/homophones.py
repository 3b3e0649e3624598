"""Where the best path has what sounds just like the term, sound decides for a name and spelling for an ordinary word.

Whoever types Catherine wants Katherine too, and whoever types "knight" does not want "night".
"""

import numpy as np

from earmark.matching.frames import Floats
from earmark.query.graph import Query
from earmark.query.pronunciation import pronounce_text
from earmark.search.calibration import load_network
from earmark.search.shelf import Candidates, Shelf
from earmark.search.sounds import pace

# Nothing weaker is ever accepted, so its rival need not be pronounced.
_LEAST_SCORE = 0.01


def settle_homophones(shelf: Shelf, query: Query, spelled: Candidates, scores: Floats) -> Floats:
    evidence, places, scores = spelled.evidence, spelled.places, scores.copy()
    is_name = evidence["term is ordinary"] == 0
    other_word = (evidence["edits a letter"] > 0) & (evidence["rival is ordinary"] > 0)
    rows = np.flatnonzero((is_name != other_word) & (scores >= _LEAST_SCORE))
    rivals = shelf.spell(*shelf.words_between(places[rows, 1], places[rows, 2]))
    sounds = {phones.tobytes() for phones in query.sounds}
    alike = {rival for rival in set(rivals) if rival and pronounce_text(rival).tobytes() in sounds}
    rows = rows[np.array([rival in alike for rival in rivals], bool) | (evidence["edits a letter"][rows] == 0)]

    same = spelled.take(rows)
    by_sound = load_network("sound").probability(same.evidence | pace(same.places, query.sounds))
    scores[rows] = np.where(
        is_name[rows], np.maximum(scores[rows], by_sound), np.minimum(scores[rows], same.evidence["posterior"])
    )
    return scores
