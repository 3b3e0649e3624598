"""Finds typed terms in a user's reference, which may have capitals, punctuation and figures."""

import fnmatch
import random
import re
import unicodedata
from collections.abc import Iterable, Iterator
from contextlib import suppress
from functools import cache

from earmark.errors import QueryError
from earmark.evaluation.alignment import Span
from earmark.evaluation.said import Concordance, Said
from earmark.query.pronunciation import words_of
from earmark.query.reading import Reading
from earmark.query.stop_words import is_stop_word
from earmark.query.terms import parse_term, without_accents

DRAWN_TERMS = 500
_FEWEST_LETTERS = 4
_MOST_FORMS = 256
_MARKUP = re.compile(r"\[[^\[\]]*\]|<[^<>]*>")
_FIGURE = re.compile(r"\S*[\d&%]\S*")


class Wording:
    def __init__(self, reference: Iterable[Said], reading: Reading) -> None:
        self._reading = reading
        split = cache(self._words)
        self._concordance = Concordance(said._replace(text=word) for said in reference for word in split(said.text))
        self.words = self._concordance.words

    def occurrences(self, term: str) -> list[Span]:
        return self._spans(
            place for way in term.split("|") for place in (self._prefixed(way) if "*" in way else self._whole(way))
        )

    def possessives(self, term: str) -> list[Span]:
        """Search finds these on purpose, and a user may or may not want them."""
        return self._spans(place for way in term.split("|") if "*" not in way for place in self._whole(way, "'s"))

    def draw_terms(self) -> list[str]:
        """Each distinct word is as likely as any other, so most are rare ones, as in a user's searches."""
        words = sorted(
            word
            for word in self._concordance.places
            if len(word) >= _FEWEST_LETTERS and not is_stop_word(word) and not re.search(r"[\d']", word)
        )
        random.Random(0).shuffle(words)
        drawn: list[str] = []
        while words and len(drawn) < DRAWN_TERMS:
            with suppress(QueryError):
                drawn.append(self._reading.read(words.pop()).text)
        return sorted(drawn)

    def _spans(self, places: Iterable[tuple[int, int]]) -> list[Span]:
        ends = dict(sorted(places))  # forms that begin at the same word are one occurrence
        return [Span(self.words[a].file, "", self.words[a].start, self.words[b].end) for a, b in ends.items()]

    def _whole(self, way: str, ending: str = "") -> Iterator[tuple[int, int]]:
        spoken = [] if self._reading.is_foreign else parse_term(way).forms(_MOST_FORMS)
        for form in {" ".join(self._words(way)), *spoken}:
            yield from self._concordance.find((form + ending).split())

    def _prefixed(self, way: str) -> Iterator[tuple[int, int]]:
        patterns: list[str] = []
        for part in way.split("*"):
            patterns[-1:] = [f"{pattern}*" for pattern in patterns[-1:]]
            patterns += self._words(part)
        for word in fnmatch.filter(self._concordance.places, patterns[0]):
            yield from self._concordance.find([word, *patterns[1:]], fnmatch.fnmatchcase)

    def _words(self, text: str) -> list[str]:
        text = unicodedata.normalize("NFC", _MARKUP.sub(" ", text))
        if not self._reading.is_foreign:
            text = _FIGURE.sub(_spoken, without_accents(text))
        return list(filter(None, (word.strip("'") for word in words_of(text))))


def _spoken(figure: re.Match[str]) -> str:
    try:
        return parse_term(figure[0]).forms(1)[0]
    except QueryError:
        return figure[0]
