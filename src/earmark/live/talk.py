"""What a scene would be if it were ordinary talk: the rival that a command must beat."""

from collections.abc import Collection

import numpy as np

from earmark.live.scene import Scene
from earmark.matching.best_path import uncertainty
from earmark.matching.frames import Floats, Integers
from earmark.query.fillers import HESITATIONS, Fillers
from earmark.query.lexicon import zipf

# A word that is in no dictionary is as surprising as one this rare.
_RAREST_ZIPF = 2.3
_KNOWN_ZIPF, _SURENESS_DECAY = 3.0, 3
# The most surprise in the first word of a filler phrase, and in each word after it.
_CORE_SURPRISE, _FOLLOWING_SURPRISE = 6.0, 3.0


def surprise(words: list[str]) -> Floats:
    """The negative log of each word's frequency in English."""
    return np.asarray(np.log(10) * (9 - zipf(words).clip(_RAREST_ZIPF)))


class Talk:
    """Its arrays have an entry for each word of the best path."""

    def __init__(self, scene: Scene, fillers: Fillers, skip_words: Collection[str]) -> None:
        self.words, self.spans, self.origin = scene.words, scene.word_spans, scene.origin
        depths = np.array(fillers.depths(self.words), np.int64)
        self.is_idle = np.array([word in HESITATIONS or word in skip_words for word in self.words], np.bool_)
        self.is_filler = self.is_idle | (depths > 0)
        self.plain_surprise = np.where(self.is_idle, _FOLLOWING_SURPRISE, surprise(self.words))
        most = np.select([depths > 1, depths == 1], [_FOLLOWING_SURPRISE, _CORE_SURPRISE], np.inf)
        self.surprise = np.minimum(self.plain_surprise, most)
        self._pieces = scene.shelf.path.places[:, 1:] + [0, 1]
        doubts = uncertainty(scene.shelf.frames, scene.shelf.runs, scene.shelf.path.places, 0)[:, 1]
        self.sureness = np.exp(-_SURENESS_DECAY * doubts) * (zipf(self.words) >= _KNOWN_ZIPF)
        """From 0 to 1. An everyday word that the model is sure of was seldom another."""
        self.middles = self._pieces.mean(axis=1)

    def shares(self, spans: Integers) -> Floats:
        """`[span, word]`: how much of each word's pieces lies in each span of the shelf's frames."""
        firsts, ends = self._pieces.T
        return np.asarray((np.minimum(spans[:, 1:], ends) - np.maximum(spans[:, :1], firsts)).clip(0) / (ends - firsts))
