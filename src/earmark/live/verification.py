"""Checks a candidate against what else could have been said. Margins are in nats, and a negative one rejects it.

The constants were chosen on the tuning parts of the sets in `benchmarks/listening.py`.
"""

from collections.abc import Callable, Iterator
from functools import cache
from typing import NamedTuple

import numpy as np

from earmark.live.candidate import Candidate, Said
from earmark.live.key_phrases import DROP_COST
from earmark.matching.frames import Floats
from earmark.phones import BLANK, BOUNDARY, as_words
from earmark.query import numbers
from earmark.search.sounds import confusions

# A sentence must beat talk by this much, and by more for each choice that the grammar gave it.
_LEAST_ADVANTAGE, _CHOICE_WEIGHT = 2.0, 0.5
# Each word in the same breath before or after it costs this much, up to a limit for each side.
_BESIDE_COST, _FILLER_COST, MOST_BESIDE_COST = 2.5, 0.5, 10.0
# A word inside it costs its surprise, up to a limit, times a weight that is greater in a short sentence.
_MOST_INSIDE_SURPRISE, _INSIDE_WEIGHT, _SHORT_WORDS = 9.0, 1.3, 5
# One word may cost this much, and more for each phone and for each nat by which its rival is rarer than usual.
_WORD_COST, _PHONE_COST, _MOST_PHONES = 1.5, 0.5, 10
_RIVAL_WEIGHT, _USUAL_SURPRISE, _MOST_RIVAL_SURPRISE, _SURE_RIVAL_COST = 0.5, 8.0, 14.0, 2.5
# The model often misspells a rare word, such as a name.
_RARITY_WEIGHT, _EVERYDAY_SURPRISE, _MOST_RARITY = 0.4, 10.5, 4.0
# The rest of the sentence adds this share of its advantage to one word's case, up to a limit.
_SUPPORT_SHARE, _MOST_SUPPORT = 0.1, 4.5
# A word's phones may lose this much to their anti-phones on average, and none counts for more than the limit.
_PHONE_LOSS, _MOST_PHONE_LOSS, _PHONE_SUPPORT_WEIGHT = 2.0, 6.0, 0.3
# Until its pieces cost this much, they vouch for a word in part.
_UNSPELLED_COST = 4.0
_TYPICAL_PHONES = 4
_ANTI = BLANK + 1

_NEGATIONS = frozenset({"no", "not", "never", "don't", "doesn't", "didn't", "won't", "can't", "shouldn't", "without"})
_NEGATION_REACH, _NUMBER_REACH = 4, 2


class Finding(NamedTuple):
    margin: float
    reason: str
    culprit: Said | None = None
    """The word that it is about, if the sentence might stand without it."""


Check = Callable[[Candidate], Iterator[Finding]]


def against_fillers(candidate: Candidate) -> Iterator[Finding]:
    """The sentence, then each word of it, against the filler phrases and other talk that the model heard there."""
    search, talk, advantages = candidate.search, candidate.search.talk, candidate.advantages
    is_free = talk.is_idle | np.isin(talk.words, [said.word for said in candidate.said])
    weight = _INSIDE_WEIGHT * max(1, _SHORT_WORDS / len(candidate.said))
    inside = np.where(is_free, _FILLER_COST, weight * talk.surprise.clip(max=_MOST_INSIDE_SURPRISE))
    beside = np.where(is_free | talk.is_filler, _FILLER_COST, _BESIDE_COST)
    before, after = candidate.before(), candidate.after()
    others = inside[candidate.passed_over].sum() + sum(
        min(beside[side].sum(), MOST_BESIDE_COST) for side in (before, after)
    )
    choices = _CHOICE_WEIGHT * sum(np.log(said.choices) for said in candidate.said)
    margin = sum(advantages.values()) - choices - DROP_COST * candidate.dropped - _LEAST_ADVANTAGE
    heard = " ".join(talk.words[word] for word in (*before[3::-1], *candidate.within, *after[:4]))
    cause = "is more like talk" if margin < 0 else "has too many other words in or around it"
    # A stray word that the grammar happens to have may be all that draws the talk between into the sentence.
    weakest = min(advantages, key=advantages.__getitem__, default=None) if candidate.passed_over else None
    yield Finding(float(margin - others), f"{heard!r} {cause}", weakest)

    for said in candidate.key_words:
        phones = min(len(search.grammar.query(said.word).sounds[0]), _MOST_PHONES)
        rival = min(search.shares[said.span] @ talk.surprise, _MOST_RIVAL_SURPRISE) - _USUAL_SURPRISE
        rarity = _RARITY_WEIGHT * np.clip(search.own_surprise(said.word) - _EVERYDAY_SURPRISE, 0, _MOST_RARITY)
        allowed = _WORD_COST + _PHONE_COST * phones + _RIVAL_WEIGHT * rival + rarity + _support(candidate, said)
        cost = (search.cost(said.word) + _SURE_RIVAL_COST * search.overruled(said.word))[said.span]
        yield Finding(
            float(allowed - cost), f"{candidate.heard_at(said.span)!r} was heard, and not {said.word!r}", said
        )


def against_competitors(candidate: Candidate) -> Iterator[Finding]:
    """Each phone against its anti-phone, which is any other phone or none."""
    for said in candidate.key_words:
        doubt = min(1, candidate.search.costs(said.word).pieces[said.span] / _UNSPELLED_COST)
        margin = _PHONE_LOSS + _PHONE_SUPPORT_WEIGHT * _support(candidate, said) - doubt * _phone_loss(candidate, said)
        reason = f"the phones of {candidate.heard_at(said.span)!r} are not those of {said.word!r}"
        yield Finding(float(_TYPICAL_PHONES * margin), reason, said)


def against_negations(candidate: Candidate) -> Iterator[Finding]:
    """They cannot be passed over as other words can. Before a sentence, "no" is only an answer."""
    talk, frames = candidate.search.talk, candidate.search.spans.frames
    before = (word for word in candidate.before()[:_NEGATION_REACH] if talk.words[word] != "no")
    for word in (*candidate.passed_over, *before):
        if talk.words[word] in _NEGATIONS - candidate.spoken_words:
            negated = (said for said in candidate.key_words if frames[said.span, 0] > talk.middles[word])
            yield Finding(-np.inf, f"{talk.words[word]!r} may reverse it", next(negated, None))


def against_numbers(candidate: Candidate) -> Iterator[Finding]:
    """A number that the grammar lacks is not taken for a part of itself, or for one that sounds like it."""
    search, talk = candidate.search, candidate.search.talk
    firsts = {said.span: search.grammar.query(said.word).forms[0].split()[0] for said in candidate.key_words}
    counted = np.flatnonzero(search.shares[[span for span in firsts if firsts[span] in _number_words()]].sum(axis=0))
    for word in (*candidate.within, *candidate.before(), *candidate.after()):
        heard = talk.words[word]
        if heard in _number_words() - candidate.spoken_words and (np.abs(counted - word) <= _NUMBER_REACH).any():
            false_start = any(own.startswith(heard) for own in candidate.spoken_words)
            if talk.sureness[word] > 0.5 if word in counted else not false_start:
                yield Finding(-np.inf, f"{heard!r} is part of a number that the grammar lacks")


CHECKS: tuple[Check, ...] = (against_negations, against_numbers, against_fillers, against_competitors)


def _support(candidate: Candidate, said: Said) -> float:
    """None after an article, as in "the operator", nor for a last word that may belong to the talk that follows."""
    talk = candidate.search.talk
    mentioned = any(talk.words[word] in ("the", "an") for word in candidate.before()[:1])
    detached = said == candidate.said[-1] and candidate.within.stop - 2 in candidate.passed_over
    if mentioned or detached:
        return 0
    others = sum(advantage for other, advantage in candidate.advantages.items() if other != said)
    return float(np.clip(_SUPPORT_SHARE * others, 0, _MOST_SUPPORT))


def _phone_loss(candidate: Candidate, said: Said) -> float:
    """For the best pronunciation. A phone that beats its anti-phone does not make up for one that loses."""
    search, losses = candidate.search, []
    for phones in map(as_words, search.grammar.query(said.word).sounds):
        places = np.flatnonzero(phones != BOUNDARY)
        variants = np.tile(phones, (len(places), 1))
        variants[np.arange(len(places)), places] += _ANTI
        sums = [
            search.spans.phone_sums(one, _with_anti_phones(), np.array([said.span]))[0] for one in (phones, *variants)
        ]
        losses.append(float((np.array(sums[1:]) - sums[0]).clip(0, _MOST_PHONE_LOSS).mean()))
    return min(losses)


@cache
def _with_anti_phones() -> Floats:
    """Row `_ANTI + p` is for any phone but `p`, or for nothing."""
    return np.vstack([confusions(), 1 - np.eye(BLANK, BLANK + 1)])


@cache
def _number_words() -> frozenset[str]:
    values = [*range(20), *range(20, 100, 10)]
    return frozenset({"hundred", "thousand", "million", *(numbers.cardinal(value)[0] for value in values)})
