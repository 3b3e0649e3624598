"""A sentence that was found, with the talk inside it and around it."""

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from earmark.live.key_phrases import PLAIN_COST, SLIGHT, KeyPhrases, Parse
from earmark.live.scene import PAUSE_FRAMES
from earmark.query.grammar import END, GAP, WILDCARD, Label, Meaning, meaning_of

# Another parse that is this near in gain is as likely to be what the speaker has begun.
_NEAR_GAIN = 1.5


class Said(NamedTuple):
    """A word of the sentence, where it was heard."""

    word: str
    span: int
    choices: int


@dataclass(frozen=True)
class Candidate:
    """Words of the talk are given by their numbers in it, and frames are those of the stream."""

    search: KeyPhrases
    parse: Parse

    @cached_property
    def said(self) -> list[Said]:
        return [Said(link.word, link.span, link.choices) for link in self.parse.links() if link.span is not None]

    @cached_property
    def key_words(self) -> list[Said]:
        """Those that must each stand up to verification."""
        return [said for said in self.said if said.word not in (*SLIGHT, "of", WILDCARD)]

    @cached_property
    def spoken_words(self) -> set[str]:
        """Of the key words, in any way that they may be read."""
        forms = (form for said in self.key_words for form in self.search.grammar.query(said.word).forms)
        return {word for form in forms for word in form.split()}

    @cached_property
    def advantages(self) -> dict[Said, float]:
        """For each word, how much better it explains its span than talk does."""
        search = self.search
        return {
            said: min(search.shares[said.span] @ search.talk.surprise, search.own_surprise(said.word))
            - search.cost(said.word)[said.span]
            for said in self.said
            if said.word != WILDCARD
        }

    @property
    def dropped(self) -> int:
        return sum(link.span is None for link in self.parse.links())

    def heard_at(self, span: int) -> str:
        return " ".join(self.search.talk.words[word] for word in np.flatnonzero(self.search.shares[span]).tolist())

    @cached_property
    def meaning(self) -> Meaning:
        trail: list[Label] = []
        for link in self.parse.links():
            heard = self.heard_at(link.span) if link.word == WILDCARD and link.span is not None else ""
            trail += [*(heard if label == WILDCARD else label for label in link.trail), GAP]
        return meaning_of([*trail, *self.search.grammar.steps(self.parse.node)[END][0].trail])

    @cached_property
    def covered(self) -> list[int]:
        """The words of the talk that are mostly under the sentence's own."""
        return np.flatnonzero(self.search.shares[[one.span for one in self.said]].sum(axis=0) >= 0.5).tolist()

    @cached_property
    def within(self) -> range:
        """The words of the talk from the sentence's first to its last."""
        first, end = self.search.spans.edges[[self.parse.first, self.parse.end]]
        return range(*self.search.talk.middles.searchsorted([first, end]).tolist())

    @property
    def passed_over(self) -> list[int]:
        return [word for word in self.within if word not in self.covered]

    @cached_property
    def frames(self) -> tuple[int, int]:
        spans, talk = self.search.spans, self.search.talk
        start, last = (int(spans.frames[self.said[place].span, 0]) + talk.origin for place in (0, -1))
        return start, max([last + 2, *(int(talk.spans[word, 1]) for word in self.within)])

    def before(self, pause_frames: float = PAUSE_FRAMES) -> list[int]:
        """The words that lead up to it without a pause, nearest first."""
        words, frame, spans = [], self.frames[0], self.search.talk.spans
        for word in reversed(range(self.within.start)):
            if frame - spans[word, 1] >= pause_frames:
                break
            words.append(word)
            frame = spans[word, 0]
        return words

    def after(self, pause_frames: float = PAUSE_FRAMES) -> list[int]:
        words, frame, spans = [], self.frames[1], self.search.talk.spans
        for word in range(self.within.stop, len(spans)):
            if spans[word, 0] - frame >= pause_frames:
                break
            words.append(word)
            frame = spans[word, 1]
        return words

    @property
    def is_plain(self) -> bool:
        """Whether the model heard just its words, with none between them that a slot could be hidden in."""
        costs = [self.search.costs(said.word).pieces[said.span] for said in self.said if said.word != WILDCARD]
        return max(costs, default=0) <= PLAIN_COST and not self.passed_over and not (self.is_open and self.after())

    @property
    def is_open(self) -> bool:
        """Whether more words could change its meaning, in this sentence or in one that begins alike."""
        rivals = [one for one in self.search.reached[self.parse.end] if one.gain >= self.parse.gain - _NEAR_GAIN]
        grammar = self.search.grammar
        return any(END not in grammar.steps(one.node) or grammar.is_open(one.node) for one in rivals)
