"""The public API for advice on keywords. It needs no recording of them, and does not load the acoustic model."""

import os
from collections.abc import Iterable
from pathlib import Path

from earmark.advice.background import Background, general, learned, level_shares
from earmark.advice.clashes import clashes
from earmark.advice.prediction import Prediction, predict
from earmark.advice.verdicts import judge
from earmark.cores import on_all_cores
from earmark.errors import EarmarkError, QueryError
from earmark.extras import needing
from earmark.live.wake import TYPED_THRESHOLD
from earmark.query.graph import compile_term
from earmark.query.options import check_score, listed
from earmark.query.reading import Reading
from earmark.query.terms import Term
from earmark.records import Advice, Clash, Verdict
from earmark.search.calibration import load_acceptance
from earmark.search.habits import doubts
from earmark.search.scoring import score_typed
from earmark.search.searchers import Searchers
from earmark.search.shelf import Shelf
from earmark.store.catalogue import Catalogue


class Advisor:
    """For general speech or, with an `index`, for speech like that in it. `live` advises for `listen`, not `find`."""

    def __init__(
        self, *, min_score: float | None = None, live: bool = False, index: str | os.PathLike[str] | None = None
    ) -> None:
        check_score(min_score)
        usual = TYPED_THRESHOLD if live else load_acceptance("spelling").strong
        self.threshold = usual if min_score is None else min_score
        self._shelves: list[Shelf] = []
        self._hours = 0.0
        if index is not None:
            self._shelves, self._hours = Searchers(Catalogue(Path(index))).of([]).typical
        self._background = general() if index is None else self._learn(index)

    def predict(self, word: str) -> Prediction:
        queries = list(map(compile_term, read_keyword(word)))
        scores = [seen.score for shelf in self._shelves for seen in score_typed(shelf, queries, [])]
        return predict(queries, self._background).given(scores, self._hours)

    def advise(self, words: str | Iterable[str]) -> list[Advice]:
        """The best first: by false alarms an hour plus miss rate."""
        words = list(dict.fromkeys(listed(words)))
        _ = self._background.chain, self._background.letter_rows  # before threads could each prepare them
        advice = on_all_cores(lambda word: judge(word, self.predict(word), self.threshold), words, len(words))
        return sorted(advice, key=lambda one: (list(Verdict).index(one.verdict), one.false_per_hour + one.miss_rate))

    def clashes(self, grammar: str | os.PathLike[str]) -> list[Clash]:
        """A grammar's commands and slot values that will be taken for each other, or heard in ordinary talk."""
        with needing("listen", "a grammar"):
            from earmark.query.grammar_file import read_grammar  # noqa: PLC0415 - an extra

        return clashes(read_grammar(Path(grammar), None), self._background)

    def _learn(self, index: object) -> Background:
        doubt, seconds = doubts(self._shelves)
        if not len(doubt):
            raise EarmarkError(f"{index}: there is no speech in it to learn from; index some, or leave out --index")
        words = [word for shelf in self._shelves for word in shelf.text.split()]
        return learned(words, self._hours, level_shares(doubt, seconds))


def advise(
    *words: str | Iterable[str],
    min_score: float | None = None,
    live: bool = False,
    index: str | os.PathLike[str] | None = None,
) -> list[Advice]:
    """How each word will fare, the best first."""
    return Advisor(min_score=min_score, live=live, index=index).advise(word for some in words for word in listed(some))


def read_keyword(word: str) -> list[Term]:
    terms = Reading().read(word).terms
    if any(term.open_slots for term in terms):
        raise QueryError(f"{word!r}: there is no advice for a prefix; give whole words")
    return terms
