"""A grammar as a graph whose paths are its sentences. It is read a word at a time, and only as far as it is heard."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, NamedTuple

from earmark.phones import BOUNDARY
from earmark.query.graph import Query, compile_term
from earmark.query.terms import parse_term

GAP = " "
"""The label that ends a word. Fragments with no gap between them are one word, as in `light[s]`."""
WILDCARD = "\0"
"""The word that stands for any word."""
END = ""
"""The word on the steps that end a sentence."""


@dataclass(frozen=True, eq=False)
class Opening:
    """A slot's words begin."""

    slot: str


@dataclass(frozen=True, eq=False)
class Value:
    """A slot's words end. Without `value` they are the value; with `text` they are written so in the sentence."""

    slot: str | None
    value: Any = None
    text: str | None = None


@dataclass(frozen=True, eq=False)
class Retraction:
    """The speaker takes back the last slot or, if `everything`, what came before was no part of the sentence."""

    everything: bool = False


@dataclass(frozen=True, eq=False)
class Intent:
    """A sentence ends."""

    name: str
    slots: dict[str, Any]


Label = str | Opening | Value | Retraction | Intent
Trail = tuple[Label, ...]


class Step(NamedTuple):
    target: int
    trail: Trail
    """The labels on the way."""


class Meaning(NamedTuple):
    intent: str
    slots: dict[str, Any]
    sentence: str


@dataclass
class Grammar:
    labels: list[Label] = field(default_factory=list)
    successors: list[list[int]] = field(default_factory=list)
    root: int = 0
    skip_words: list[str] = field(default_factory=list)
    corrections: set[int] = field(default_factory=set)
    """The nodes of the words, such as "sorry", that take back a slot."""
    _queries: dict[str, Query] = field(default_factory=dict)
    _steps: dict[int, dict[str, list[Step]]] = field(default_factory=dict)
    _open: dict[int, bool] = field(default_factory=dict)

    def add(self, label: Label, *successors: int) -> int:
        self.labels.append(label)
        self.successors.append(list(successors))
        return len(self.labels) - 1

    @property
    def word_count(self) -> int:
        return len(self._queries)

    def query(self, word: str) -> Query:
        """The word as `find` would search for it."""
        if word not in self._queries:
            self._queries[word] = compile_term(parse_term(word))
        return self._queries[word]

    def steps(self, node: int) -> dict[str, list[Step]]:
        """For each word that may come next, where it leads."""
        if node not in self._steps:
            steps: dict[str, list[Step]] = defaultdict(list)
            waiting: list[tuple[int, str, Trail]] = [(node, "", ())]
            seen = set()
            while waiting:
                here, word, trail = waiting.pop()
                if (here, word) in seen:
                    continue
                seen.add((here, word))
                label = self.labels[here]
                if isinstance(label, Intent):
                    steps[END].append(Step(here, (*trail, label)))
                elif label == GAP and is_spoken(word):
                    steps[word.lower()].append(Step(here, trail))
                else:
                    word = "" if label == GAP else word + label if isinstance(label, str) else word
                    trail = (*trail, label) if label else trail
                    waiting += [(following, word, trail) for following in reversed(self.successors[here])]
            self._steps[node] = dict(steps)
        return self._steps[node]

    @cached_property
    def vocabulary(self) -> tuple[list[str], list[str], list[bytes]]:
        """Once the grammar is built: its words, and the letters and the phones of each one's likeliest form."""
        queries = self._queries.values()
        sounds = [query.sounds[0][query.sounds[0] != BOUNDARY].tobytes() for query in queries]
        return list(self._queries), [query.forms[0].replace(" ", "") for query in queries], sounds

    def read(self, text: str) -> Meaning | None:
        """What a sentence means, if the grammar has it word for word."""
        paths: list[tuple[int, Trail]] = [(self.root, ())]
        for word in [*text.lower().split(), END]:
            paths = [(to, (*trail, *more, GAP)) for node, trail in paths for to, more in self.steps(node).get(word, [])]
        return meaning_of(paths[0][1]) if paths else None

    def is_open(self, node: int) -> bool:
        """Whether more words could change the meaning of a sentence that may end here."""
        if node not in self._open:
            ahead, waiting = {node}, [node]
            while waiting:
                new = set(self.successors[waiting.pop()]) - ahead - self.corrections
                ahead |= new
                waiting += new
            labels = [self.labels[one] for one in ahead]
            # A slot that has just been said closes on the way to the end, and is nothing new.
            own = set(self.steps(node)[END][0].trail)
            self._open[node] = WILDCARD in labels or any(
                not isinstance(label, str) and label not in own for label in labels
            )
        return self._open[node]


def is_spoken(word: str) -> bool:
    """Punctuation alone is not."""
    return any(letter.isalnum() or letter in f"{WILDCARD}&%+@=#°$£€¥" for letter in word)


def meaning_of(trail: Iterable[Label]) -> Meaning:
    """Of a whole sentence, in which each wildcard has been replaced by what was heard."""
    text, opened, slots = "", 0, {}
    for label in trail:
        match label:
            case str():
                text += label
            case Opening():
                opened = len(text)
            case Retraction(everything):
                text = text[: 0 if everything else opened]
            case Value(slot, value, written):
                if slot:
                    slots[slot] = " ".join(text[opened:].split()) if value is None else value
                text = text if written is None else f"{text[:opened]} {written}"
            case Intent(name, fixed):
                return Meaning(name, fixed | slots, " ".join(text.split()))
    raise ValueError("the trail does not reach the end of a sentence")
