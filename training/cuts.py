"""Spoken examples cut from running speech, and whether a hit says the same as one, judged by the aligned references."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from rapidfuzz.distance import Levenshtein

from earmark.phones import BOUNDARY, to_ipa
from earmark.records import FRAME_SAMPLES
from training import corpus
from training.alignment import Aligned

# A careful cut begins and ends this many frames from the word's first and last phones.
LEAD_FRAMES, TAIL_FRAMES = 1.0, 2.0
FEWEST_PHONES = 4
PHONES_AN_ERROR = 7


@dataclass(frozen=True)
class Cut:
    text: str
    file: str
    first: float
    last: float
    """The frames of its first and last phones."""

    @property
    def start_frame(self) -> float:
        return max(0, self.first - LEAD_FRAMES)


class Timeline:
    """The phones of each file, without boundaries."""

    def __init__(self, aligned: list[Aligned]) -> None:
        by_file = defaultdict(list)
        for one in aligned:
            by_file[one.clip.file].append((one.phones[one.phones != BOUNDARY], one.frames[one.phones != BOUNDARY]))
        self._ipa = {file: to_ipa(np.concatenate([row[0] for row in rows])) for file, rows in by_file.items()}
        self._frames = {file: np.concatenate([row[1] for row in rows]) for file, rows in by_file.items()}

    def said(self, file: str, first: float, last: float) -> str:
        low, high = self._frames[file].searchsorted([first - 0.01, last + 0.01])
        return self._ipa[file][low:high]

    def count(self, ipa: str) -> int:
        return sum(text.count(ipa) for text in self._ipa.values())

    def says(self, ipa: str, file: str, first: float, last: float) -> bool:
        """Whether those frames hold the phones, whatever the words. A long string may have a few errors."""
        around, allowed = self.said(file, first - 2, last + 2), len(ipa) // PHONES_AN_ERROR
        if Levenshtein.distance(ipa, around, weights=(0, 1, 1)) > allowed:  # quickly, with insertions free
            return False
        starts = range(max(0, len(around) - len(ipa)) + allowed + 1)
        sizes = range(len(ipa) - allowed, len(ipa) + allowed + 1)
        return any(Levenshtein.distance(ipa, around[n : n + size]) <= allowed for n in starts for size in sizes)


def phrases(aligned: list[Aligned], size: int) -> Iterator[Cut]:
    for one in aligned:
        words = one.words()
        for first in range(len(words) - size + 1):
            chosen = words[first : first + size]
            yield Cut(" ".join(word[0] for word in chosen), one.clip.file, chosen[0][1], chosen[-1][2])


def draw_repeated(aligned: list[Aligned], size: int, most: int, random: np.random.Generator) -> list[Cut]:
    """One occurrence each of phrases of `size` words that are spoken from twice to thirty times."""
    timeline, everything = Timeline(aligned), list(phrases(aligned, size))
    counts = Counter(cut.text for cut in everything)
    shuffled = (everything[number] for number in random.permutation(len(everything)))
    chosen = {
        cut.text: cut
        for cut in shuffled
        if 2 <= counts[cut.text] <= 30 and len(timeline.said(cut.file, cut.first, cut.last)) > FEWEST_PHONES
    }
    return [chosen[text] for text in random.permutation(sorted(chosen))[:most]]


def audio_of(cuts: list[Cut], folder: Path) -> list[np.ndarray]:
    """Each is a whole number of frames."""
    samples = {}
    for file in sorted({cut.file for cut in cuts}):
        whole = corpus.read_audio(folder / file)
        for cut in (cut for cut in cuts if cut.file == file):
            piece = whole[round(cut.start_frame * FRAME_SAMPLES) : round((cut.last + TAIL_FRAMES) * FRAME_SAMPLES)]
            samples[cut] = np.pad(piece, (0, -len(piece) % FRAME_SAMPLES))
    return [samples[cut] for cut in cuts]
