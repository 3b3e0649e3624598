"""Filler phrases: what people say in a speaking style, whatever the task. After Kawahara and others (1997)."""

import unicodedata
from collections import Counter
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass

from earmark.errors import QueryError
from earmark.query.pronunciation import words_of
from earmark.records import WEIGHTS

STYLES = ("dialogue", "lecture")
COVERAGE = 0.001
LONGEST = 8
# Transcripts mostly leave these out, and the model writes them.
HESITATIONS = frozenset({"uh", "um", "er", "erm", "ah", "eh", "oh", "hm", "hmm", "mm", "m"})
# Text is written without spaces if its words are this long on average, or if most of its letters are wide.
_UNSPACED_LETTERS = 10

Phrase = tuple[str, ...]
_Tree = dict[str, "_Tree"]


class Fillers:
    """Phrases as a tree of words, so that any beginning of a phrase is a filler too."""

    def __init__(self, phrases: Iterable[str]) -> None:
        self._tree: _Tree = {}
        for phrase in phrases:
            branch = self._tree
            for word in _tokens(phrase):
                branch = branch.setdefault(word, {})

    def depths(self, words: Sequence[str]) -> list[int]:
        """For each word, its furthest place in a phrase that is said there, from 1; or 0 if it is in none."""
        depths = [0] * len(words)
        for start in range(len(words)):
            branch, place = self._tree, start
            while place < len(words) and words[place] in branch:
                branch, depths[place] = branch[words[place]], max(depths[place], place - start + 1)
                place += 1
        return depths


def style_phrases(style: str) -> list[str]:
    if style not in STYLES:
        raise QueryError(f"{style!r}: the speaking styles are {' and '.join(STYLES)}; or give a list of phrases")
    return (WEIGHTS / f"fillers-{style}.txt").read_text("utf-8").splitlines()


@dataclass(frozen=True)
class Learning:
    task_words: Collection[str] = ()
    """No filler includes one of these, or a digit."""
    other: Sequence[str] | None = None
    """Sentences of another task. A phrase that is never in them belongs to the first task, and is dropped."""
    coverage: float = COVERAGE
    """The least share of the text that a phrase must make up."""
    characters: bool | None = None
    """Whether the units are characters and not words. By default they are for text without spaces."""


def learn_fillers(sentences: Sequence[str], learning: Learning) -> list[str]:
    """The phrases, most frequent first, without those that only begin another."""
    if not 0 < learning.coverage <= 1:
        raise QueryError(f"the coverage is a share of the text, above 0 and at most 1, not {learning.coverage}")
    words = [word for sentence in sentences for word in _tokens(sentence)]
    if not words:
        raise QueryError("there are no words to learn from; give transcripts as plain text")
    by_letter = _is_unspaced(words) if learning.characters is None else learning.characters

    def units(text: str) -> list[Phrase]:
        return [tuple(word) for word in _tokens(text)] if by_letter else [tuple(_tokens(text))]

    text = [run for sentence in sentences for run in units(sentence)]
    masked = _without(text, {run for word in learning.task_words for run in units(word) if run})
    counts = _grow(masked, learning.coverage * sum(map(len, text)))
    if learning.other is not None:
        others = [run for sentence in learning.other for run in units(sentence)]
        found = {
            run[n : n + size]
            for run in others
            for size in range(1, LONGEST + 1)
            for n in range(len(run))
            if run[n : n + size] in counts
        }
        counts = {phrase: count for phrase, count in counts.items() if phrase in found}
    beginnings = {phrase[:size] for phrase in counts for size in range(len(phrase))}
    kept = sorted(counts.keys() - beginnings, key=lambda phrase: (-counts[phrase], phrase))
    return [("" if by_letter else " ").join(phrase) for phrase in kept]


def _is_unspaced(words: list[str]) -> bool:
    letters = "".join(words)
    wide = sum(count for letter, count in Counter(letters).items() if unicodedata.east_asian_width(letter) == "W")
    return len(letters) >= _UNSPACED_LETTERS * len(words) or 2 * wide > len(letters)


def _tokens(text: str) -> list[str]:
    words = words_of(unicodedata.normalize("NFC", text))
    return [bare for word in words if (bare := word.replace("\u2019", "'").strip("'"))]


def _without(text: list[Phrase], task: set[Phrase]) -> list[Phrase]:
    """The stretches between task words and numbers."""
    stretches, sizes = [], sorted({len(phrase) for phrase in task}, reverse=True)
    for run in text:
        start = 0
        for place, unit in enumerate(run):
            size = next((size for size in sizes if run[place : place + size] in task), any(map(str.isdigit, unit)))
            if size:
                stretches.append(run[start:place])
                start = max(start, place + size)
        stretches.append(run[start:])
    return stretches


def _grow(text: list[Phrase], least_units: float) -> dict[Phrase, int]:
    """From frequent cores, a neighbour at a time on either side, while a phrase covers enough and has been repeated."""
    grown: dict[Phrase, int] = {}
    for size in range(1, LONGEST + 1):
        phrases = (run[start : start + size] for run in text for start in range(len(run) - size + 1))
        counts = Counter(phrase for phrase in phrases if size == 1 or phrase[1:] in grown or phrase[:-1] in grown)
        grown |= {phrase: count for phrase, count in counts.items() if count > 1 and count * size >= least_units}
    return grown
