"""The retrieval test of Jones et al.: how well the hits find a message again, beside what text and sound would allow.

A request is a few of the terms that a message has, and that message is its one right answer.
"""

import random
from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import cache

import numpy as np
from numpy.typing import NDArray

from earmark.evaluation.alignment import Span, Trial
from earmark.evaluation.messages import Messages
from earmark.evaluation.report import Standards
from earmark.evaluation.said import Said
from earmark.phones import BOUNDARY
from earmark.query.pronunciation import pronounce_text
from earmark.records import Weighting
from earmark.weighting import Counts, Floats, weigh

REQUESTS = 300
_FEWEST_TERMS, _MOST_TERMS = 3, 5


def draw_requests[Term](
    terms: Mapping[int, Sequence[Term]], seed: int, count: int = REQUESTS
) -> list[tuple[int, list[Term]]]:
    """Messages, each with three to five of its terms, or all if it has fewer. None repeats until all are used."""
    chance = random.Random(seed)
    order = chance.sample(sorted(terms), len(terms))
    messages = [order[number % len(order)] for number in range(count if order else 0)]
    return [
        (message, chance.sample(terms[message], min(len(terms[message]), chance.randint(_FEWEST_TERMS, _MOST_TERMS))))
        for message in messages
    ]


def expected_precision(scores: Floats, right: int) -> float:
    """The average precision of a ranking with one right answer, over every order of the ties."""
    above, level = np.count_nonzero(scores > scores[right]), np.count_nonzero(scores >= scores[right])
    return float(np.mean(1 / np.arange(above + 1, level + 1)))


class Retrieval:
    """Without a `language` that can be pronounced there is no homophone standard."""

    def __init__(self, trials: Sequence[Trial], words: Iterable[Said], language: str | None) -> None:
        self._messages = Messages(words)
        self._trials = trials
        in_message = defaultdict(list)
        for number, trial in enumerate(trials):
            for message in {self._message(span) for span in trial.occurrences} - {None}:
                in_message[message].append(number)
        self._requests = draw_requests({key: terms for key, terms in in_message.items() if key is not None}, seed=0)
        self._best, self._accepted, text = {}, {}, {}
        for term in {term for _, terms in self._requests for term in terms}:
            detections = trials[term].detections
            self._best[term] = self._highest((span, score) for span, score, _ in detections)
            self._accepted[term] = self._highest((span, 1) for span, _, accepted in detections if accepted) > 0
            text[term] = self._highest((span, 1) for span in trials[term].occurrences) > 0
        homophone = None
        if language:
            heard = self._by_sound(language)
            homophone = self._precision(lambda term: text[term] | heard(term))
        self.standards = Standards(len(self._messages), len(self._requests), self._precision(text.get), homophone)

    def spoken(self, threshold: float | None) -> float:
        """By the hits that reach the threshold, or without one, by those that were accepted."""
        return self._precision(
            lambda term: self._accepted[term] if threshold is None else self._best[term] >= threshold
        )

    def _precision(self, has: Callable[[int], object]) -> float:
        total = 0.0
        for message, terms in self._requests:
            present = np.array([has(term) for term in terms], float)
            if present[:, message].any():
                scores = weigh(Weighting.IDF, Counts.exact(present), len(self._messages))
                total += expected_precision(scores.round(9), message)
        return total / max(1, len(self._requests))

    def _by_sound(self, language: str) -> Callable[[int], NDArray[np.bool_]]:
        """Which messages have a term's phones anywhere, as "hello Kate" has those of "locate"."""

        @cache
        def sound(text: str) -> bytes:
            phones = pronounce_text(text, language)
            return bytes(phones[phones != BOUNDARY].tolist())

        # Stable, so that each voice's words stay in order.
        voices = [sorted(words, key=lambda word: (word.channel, word.speaker)) for words in self._messages.said]
        sounds = [b"".join(sound(word.text) for word in words) for words in voices]

        @cache
        def heard(term: int) -> NDArray[np.bool_]:
            ways = list(filter(None, map(sound, self._trials[term].term.split("|"))))
            return np.array([any(way in message for way in ways) for message in sounds])

        return heard

    def _highest(self, scores: Iterable[tuple[Span, float]]) -> Floats:
        highest = np.full(len(self._messages), -np.inf)
        for span, score in scores:
            if (message := self._message(span)) is not None:
                highest[message] = max(highest[message], score)
        return highest

    def _message(self, span: Span) -> int | None:
        return self._messages.at(span.file, span.middle)
