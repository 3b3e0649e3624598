"""Finds a grammar's sentences in a scene, among hesitations, repeats and words that the grammar lacks.

A beam search over the edges between words. A word of the grammar gains what its span would cost as ordinary talk,
less what it costs to hear the word there. Talk before and after a sentence is free, and talk inside it is not.
"""

from collections.abc import Iterator
from functools import cached_property, lru_cache
from heapq import nlargest
from itertools import islice
from typing import NamedTuple

import numpy as np

from earmark.live.spans import Costs, Spans
from earmark.live.talk import Talk, surprise
from earmark.matching.frames import Floats
from earmark.query.grammar import END, WILDCARD, Grammar, Trail

# Speakers drop and swap these without a change of meaning. Every other word of a sentence must be heard.
SLIGHT = frozenset({"a", "an", "the", "and", "with"})
# A sentence is given up after this long without one of its words.
LONGEST_GAP_FRAMES = 40
# A word whose pieces cost no more than this was plainly heard.
PLAIN_COST = 2.0
# Gains and costs are in nats. They were chosen on the tuning parts of the sets in `benchmarks/listening.py`.
_TALK_WEIGHT, _DOUBT_WEIGHT, _SPARE_SURPRISE = 0.8, 0.3, 4.0
DROP_COST, _SKIP_COST, _FILLER_SKIP_COST, _SURE_RIVAL_COST = 3.0, 3.0, 1.0, 3.0
# Enough for a wildcard to take every word, and too little to take one from the grammar.
_WILDCARD_GAIN = 0.3
# These only save time. A word's whole cost is seldom less than a share of its phones'.
_WIDTH, _MOST_LOSS, _MOST_WORD_LOSS, _LEAST_PHONE_SHARE = 24, 5.0, 6.0, 0.8
_SHORT_LIST, _MOST_NEAR = 40, 12
_UNDER_WAY_GAIN = 7
_NEAR, _FAIRLY_NEAR = 0.45, 0.6


class Link(NamedTuple):
    """A word of a sentence, with the one before it."""

    before: Link | None
    word: str
    span: int | None
    """None if it was dropped."""
    trail: Trail
    choices: int
    """How many words the grammar allowed in its place."""


class Parse(NamedTuple):
    gain: float
    node: int
    first: int
    end: int
    """The edges before its first word and after its last."""
    last: Link | None

    def links(self) -> list[Link]:
        links, link = [], self.last
        while link:
            links.append(link)
            link = link.before
        return links[::-1]


class KeyPhrases:
    def __init__(self, grammar: Grammar, spans: Spans, talk: Talk) -> None:
        self.grammar, self.spans, self.talk = grammar, spans, talk
        self.shares = talk.shares(spans.frames)
        self._worth = self.shares @ talk.plain_surprise
        self._doubt = _DOUBT_WEIGHT * sum(spans.doubts)
        self._sure = (self.shares @ talk.sureness).clip(max=1)
        self._costs: dict[str, Costs] = {}
        self._options: dict[str, list[list[tuple[int, int, float]]]] = {}
        self.reached: list[list[Parse]] = []
        """For each edge, the parses whose last word ends there."""
        self.unfinished: list[Parse] = []
        """Those that further words could still add to."""
        self._search()

    @property
    def complete(self) -> list[Parse]:
        return [parse for parses in self.reached for parse in parses if END in self.grammar.steps(parse.node)]

    def bar(self, word: str, span: int) -> None:
        """Search again, without the word in or around that span."""
        firsts, ends = self.spans.firsts, self.spans.ends
        for edge, options in enumerate(self._options_of(word)):
            options[:] = [option for option in options if edge >= ends[span] or option[1] <= firsts[span]]
        self._search()

    def own_surprise(self, word: str) -> float:
        return _surprise_of(self.grammar.query(word).forms[0])

    def _worth_to(self, word: str) -> Floats:
        """Without a limit, a word would gain by swallowing its neighbours."""
        return _TALK_WEIGHT * np.minimum(self._worth, self.own_surprise(word) + _SPARE_SURPRISE)

    def costs(self, word: str) -> Costs:
        if word not in self._costs:
            most = self._worth_to(word) + self._doubt + _MOST_WORD_LOSS
            self._costs[word] = self.spans.costs(self.grammar.query(word), most / _LEAST_PHONE_SHARE)
        return self._costs[word]

    def cost(self, word: str) -> Floats:
        """For each span: of pieces and phones together, less a share of what even the best paths cost."""
        pieces, phones = self.costs(word)
        return np.maximum(0, (pieces + phones) / 2 - self._doubt)

    def overruled(self, word: str) -> Floats:
        """For each span, from 0 to 1: how surely the model heard another everyday word there."""
        return np.asarray(self._sure * (self.costs(word).pieces > PLAIN_COST))

    def _search(self) -> None:
        edges = self.spans.edges.tolist()
        steps = self.spans.ends == self.spans.firsts + 1
        skips = (self.shares[steps] @ np.where(self.talk.is_filler, _FILLER_SKIP_COST, _SKIP_COST)).tolist()
        stops = self.spans.frames[steps, 1].tolist()
        beams: list[dict[int, Parse]] = [{} for _ in edges]
        self.reached = []
        for edge, beam in enumerate(beams):
            parses = self._with_drops(
                [*nlargest(_WIDTH, beam.values(), _gain), Parse(0, self.grammar.root, edge, edge, None)]
            )
            said = [parse for parse in parses if parse.end > parse.first]
            self.reached.append([parse for parse in said if parse.end == edge])
            said = [
                parse for parse in said if edges[min(edge + 1, len(skips))] - stops[parse.end - 1] <= LONGEST_GAP_FRAMES
            ]
            if edge == len(skips):
                self.unfinished = said
                break
            for parse in parses:
                for following in self._extend(parse, edge):
                    _keep(beams[following.end], following)
            for parse in said:
                if parse.last and parse.last.span is not None:
                    _keep(beams[edge + 1], parse._replace(gain=parse.gain - skips[edge]))

    def _with_drops(self, parses: list[Parse]) -> list[Parse]:
        """With those that go on by dropping one slight word."""
        best = {parse.node: parse for parse in parses}
        for gain, node, first, end, last in parses:
            steps = self.grammar.steps(node)
            for word in filter(SLIGHT.__contains__, steps):
                for target, trail in (step for step in steps[word] if step.target not in self.grammar.corrections):
                    _keep(best, Parse(gain - DROP_COST, target, first, end, Link(last, word, None, trail, len(steps))))
        return list(best.values())

    def _extend(self, parse: Parse, edge: int) -> Iterator[Parse]:
        steps = self.grammar.steps(parse.node)
        for word in self._worth_trying(parse, edge):
            for span, end, gain in self._options_of(word)[edge]:
                if parse.gain + gain >= -_MOST_LOSS:
                    for target, trail in steps[word]:
                        if target in self.grammar.corrections and self.costs(word).pieces[span] > PLAIN_COST:
                            continue
                        yield Parse(
                            parse.gain + gain, target, parse.first, end, Link(parse.last, word, span, trail, len(steps))
                        )

    def _worth_trying(self, parse: Parse, edge: int) -> list[str]:
        """A sentence that is well under way may go on with any word. Otherwise it must resemble what was heard."""
        steps, under_way = self.grammar.steps(parse.node), parse.gain >= _UNDER_WAY_GAIN
        if under_way and len(steps) <= _SHORT_LIST:
            return list(filter(None, steps))
        near = (word for distance, word in self._near[edge] if word in steps and (under_way or distance <= _NEAR))
        return [*islice(near, _MOST_NEAR), *[WILDCARD] * (WILDCARD in steps)]

    @cached_property
    def _near(self) -> list[list[tuple[float, str]]]:
        """For each edge, the words that resemble what follows it, nearest first."""
        words, spellings, sounds = self.grammar.vocabulary
        return [
            sorted((row[number], words[number]) for number in np.flatnonzero(row <= _FAIRLY_NEAR).tolist())
            for row in self.spans.distances(spellings, sounds)
        ]

    def _options_of(self, word: str) -> list[list[tuple[int, int, float]]]:
        """For each edge, the word's likely spans from it: (span, end edge, gain)."""
        if word not in self._options:
            if word == WILDCARD:
                whole = ((self.shares == 1).sum(axis=1) == 1) & ((self.shares > 0).sum(axis=1) == 1)
                gains = np.where(whole, _WILDCARD_GAIN, -np.inf)
            else:
                gains = self._worth_to(word) - self.cost(word) - _SURE_RIVAL_COST * self.overruled(word)
            options: list[list[tuple[int, int, float]]] = [[] for _ in self.spans.edges]
            for span in np.flatnonzero(gains >= -_MOST_WORD_LOSS).tolist():
                options[self.spans.firsts[span]].append((span, int(self.spans.ends[span]), float(gains[span])))
            self._options[word] = options
        return self._options[word]


@lru_cache(maxsize=1 << 14)
def _surprise_of(text: str) -> float:
    return float(surprise(text.split()).sum())


def _gain(parse: Parse) -> float:
    return parse.gain


def _keep(beam: dict[int, Parse], parse: Parse) -> None:
    if parse.gain >= -_MOST_LOSS and (parse.node not in beam or parse.gain > beam[parse.node].gain):
        beam[parse.node] = parse
