"""What was said in each clip of a set, and whether a hit is right."""

from bisect import bisect
from collections import Counter, defaultdict
from dataclasses import replace

import numpy as np

from earmark.phones import to_ipa
from earmark.query.pronunciation import pronounce_text, words_of
from training import splits
from training.corpus import Clip

LONGEST_PHRASE = 4


def as_pronounced(clip: Clip) -> Clip:
    """With its text in IPA, so that words which sound the same are the same."""
    return replace(clip, text=to_ipa(pronounce_text(clip.text, splits.language(clip))))


class Reference:
    def __init__(self, clips: list[Clip]) -> None:
        self.places: dict[str, Counter[tuple[str, int]]] = defaultdict(Counter)
        self.twins: dict[str, Counter[tuple[str, int]]] = defaultdict(Counter)
        self._starts = defaultdict(list)
        for clip in clips:
            place = (clip.file, len(self._starts[clip.file]))
            self._starts[clip.file].append(clip.start - 0.15)
            words = [word.strip("'") for word in words_of(clip.text)]
            sizes = range(1, LONGEST_PHRASE + 1)
            for term in (" ".join(words[n : n + size]) for size in sizes for n in range(len(words) - size + 1)):
                self.places[term][place] += 1
                for twin in {term.replace("'", ""), term.removesuffix("'s")} - {term}:
                    self.twins[twin][place] += 1

    def judge(self, term: str, hits: list[tuple[str, float]], strengths: np.ndarray) -> np.ndarray:
        """1 for a hit that claims an occurrence in its clip, 0 for a false one, -1 for a hit on a possessive."""
        left, twins = Counter(self.places.get(term)), Counter(self.twins.get(term))
        verdicts = np.zeros(len(hits), int)
        for number in np.argsort(-strengths):
            file, seconds = hits[number]
            place = (file, bisect(self._starts[file], seconds) - 1)
            for verdict, counter in ((1, left), (-1, twins)):
                if counter[place]:
                    counter[place] -= 1
                    verdicts[number] = verdict
                    break
        return verdicts
