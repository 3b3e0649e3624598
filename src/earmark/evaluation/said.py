"""What a reference says was said, and where a sequence of words occurs in it."""

import operator
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import NamedTuple

# NIST's longest pause between the words of one phrase.
GAP_SECONDS = 0.5


class Said(NamedTuple):
    """A word, or a segment of several. The words of a segment all have its times."""

    file: str
    start: float
    end: float
    text: str
    channel: str = "1"
    speaker: str = ""
    hesitation: bool = False
    """A filled pause or a fragment: it is never a term's word, and a phrase runs on past it."""


class Concordance:
    """Finds phrases among words. `fold` is applied to a phrase's first word, and the others match in any case."""

    def __init__(self, words: Iterable[Said], fold: Callable[[str], str] = str) -> None:
        self.words = sorted(words, key=lambda word: (_voice(word), word.start))
        self._fold = fold
        self.places: dict[str, list[int]] = defaultdict(list)
        for place, word in enumerate(self.words):
            if not word.hesitation:
                self.places[fold(word.text)].append(place)

    def find(self, phrase: Sequence[str], fits: Callable[[str, str], bool] = operator.eq) -> Iterator[tuple[int, int]]:
        """The places of the first and the last word of each occurrence."""
        for first in self.places.get(self._fold(phrase[0]), ()) if phrase else ():
            last: int | None = first
            for wanted in phrase[1:]:
                last = None if last is None else self.after(last)
                if last is None or not fits(self.words[last].text.lower(), wanted.lower()):
                    break
            else:
                assert last is not None
                yield first, last

    def after(self, place: int) -> int | None:
        """The next word of the same voice, unless a pause comes first."""
        for following in range(place + 1, len(self.words)):
            before, word = self.words[following - 1], self.words[following]
            if _voice(word) != _voice(before) or round(word.start - before.end, 4) > GAP_SECONDS:
                return None
            if not word.hesitation:
                return following
        return None


def _voice(word: Said) -> tuple[str, str, str]:
    return word.file, word.channel, word.speaker
