"""Compares a typed phrase with each short utterance as a whole.

The model misspells a name that is called out alone far more than one in a sentence, and such an utterance is far more
likely to be a call. So it gets a score of its own, from the network that `training/fit_alone.py` fits.
"""

import numpy as np
from rapidfuzz.distance import Indel
from rapidfuzz.process import cdist

from earmark.live.scene import PAUSE_FRAMES, Scene
from earmark.live.talk import surprise
from earmark.matching.best_path import uncertainty
from earmark.matching.forward import span_sums
from earmark.matching.frames import Floats, Integers
from earmark.query.graph import Query
from earmark.search import sounds

_LONGEST_FRAMES = 25
_LEAST_MASS = 1e-9
_MOST_SURPRISE = 25


def short_utterances(scene: Scene) -> Integers:
    """Rows of (first word, end word) of the best path, with a pause on each side."""
    starts, ends = scene.word_spans.T
    firsts = np.flatnonzero(
        starts - np.append(scene.origin - PAUSE_FRAMES * (not scene.origin), ends)[:-1] >= PAUSE_FRAMES
    )
    rows = np.column_stack([firsts, np.append(firsts[1:], len(starts))[: len(firsts)]])
    return np.asarray(rows[ends[rows[:, 1] - 1] - starts[rows[:, 0]] <= _LONGEST_FRAMES])


def frames_of(scene: Scene, utterances: Integers) -> Integers:
    """(start frame, end frame) of the stream."""
    return np.column_stack([scene.word_spans[utterances[:, 0], 0], scene.word_spans[utterances[:, 1] - 1, 1]])


def weigh_alone(scene: Scene, utterances: Integers, query: Query) -> dict[str, Floats]:
    shelf, length = scene.shelf, scene.now - scene.origin
    starts, ends = (frames_of(scene, utterances) - scene.origin).T
    spans = [
        np.column_stack([(starts + shift).clip(0, length - 1), (ends + 2).clip(max=length)]) for shift in (-1, 0, 1)
    ]
    mass = np.sum([span_sums(shelf.frames, query.loose, some) for some in spans], axis=0)
    places = np.column_stack([0 * starts, starts, shelf.path.places[utterances[:, 1] - 1, 2]])
    heard, typed = shelf.spell(*utterances.T), query.forms[0].replace(" ", "")
    joined = [text.replace(" ", "") for text in heard]
    return sounds.weigh(shelf, places, query.sounds) | {
        "log loose": np.log(mass.clip(_LEAST_MASS, 1)),
        "log cost": np.log(uncertainty(shelf.frames, shelf.runs, places, 1)[:, 0] + 0.01),
        "log frames a phone": np.log((ends - starts + 1) / len(query.sounds[0])),
        "log share of letters": np.log([len(text) / len(typed) for text in joined]),
        "distance": cdist(joined, [typed], scorer=Indel.normalized_distance)[:, 0].astype(np.float64),
        "rival's surprise": np.array([min(surprise(text.split()).sum(), _MOST_SURPRISE) for text in heard]),
    }
