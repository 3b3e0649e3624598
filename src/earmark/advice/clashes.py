"""Finds the commands and slot values of a grammar that will be taken for each other, or heard in ordinary talk."""

from collections.abc import Iterator, Mapping
from itertools import pairwise

from rapidfuzz import process
from rapidfuzz.distance import Levenshtein, Prefix

from earmark.advice.background import Background, sound_of
from earmark.advice.parts import parts_of
from earmark.advice.prediction import distribution, predict
from earmark.query.grammar import Grammar
from earmark.query.grammar_samples import short_sentences, slot_values
from earmark.query.graph import Query, compile_term
from earmark.query.terms import parse_term
from earmark.records import Clash

# A rival need only be in the running to win when the word itself is heard poorly.
_CONTENDING, _ACCEPTED = 0.05, 0.5
_LEAST_CHANCE, _LEAST_RATE = 0.025, {"command": 0.02, "value": 0.2}
_NEAREST = 4
# The network has seen only near rivals, and overrates the others.
_FAR_APART = 0.4


def clashes(grammar: Grammar, background: Background) -> list[Clash]:
    """Those with each other come first, and the worst first among each kind."""
    sentences = short_sentences(grammar)
    groups = [("command", "", sentences), *(("value", slot, values) for slot, values in slot_values(grammar).items())]
    mutual = [Clash(kind, slot, *pair, 0) for kind, slot, texts in groups for pair in _mutual(texts, background)]
    in_talk = [
        Clash(kind, slot, text, None, 0, float(f"{rate:.3g}"))
        for kind, slot, texts in groups
        for text in texts
        if (rate := _heard_in_talk(text, background, as_said=kind == "command")) >= _LEAST_RATE[kind]
    ]
    return sorted(mutual, key=lambda one: -one.chance) + sorted(in_talk, key=lambda one: -one.per_hour)


def _mutual(meanings: Mapping[str, str], background: Background) -> Iterator[tuple[str, str, float]]:
    """One pair of texts for each difference in words that changes the meaning."""
    forms = {text: parse_term(text).forms(1)[0] for text in meanings}
    sounds, seen = {text: sound_of(form) for text, form in forms.items()}, set()
    for text, sound in sounds.items():
        nearest = process.extract(sound, sounds, scorer=Levenshtein.distance, limit=4 * _NEAREST)
        for other in [other for *_, other in nearest if meanings[other] != meanings[text]][:_NEAREST]:
            if (pair := _differences(forms[text].split(), forms[other].split())) not in seen:
                seen.add(pair)
                if (chance := _chance(*pair, background)) >= _LEAST_CHANCE:
                    yield text, other, round(chance, 2)


def _differences(first: list[str], second: list[str]) -> tuple[str, str]:
    """Without the words that both begin or end with. The shorter comes first."""
    for _ in range(2):
        shared = Prefix.similarity(first, second)
        first, second = first[shared:][::-1], second[shared:][::-1]
    shorter, longer = sorted((" ".join(first), " ".join(second)), key=lambda text: (len(text), text))
    return shorter, longer


def _chance(shorter: str, longer: str, background: Background) -> float:
    """That one contends when the other is said. If one only has more words, it is that those are not heard."""
    if shorter == longer or sound_of(shorter) == sound_of(longer):
        return 1
    if not shorter:
        return float(predict([_query(longer)], background).miss_rate(_CONTENDING)[0])
    if Levenshtein.normalized_distance(sound_of(shorter), sound_of(longer)) > _FAR_APART:
        return 0
    chances = []
    for wanted, said in ((shorter, longer), (longer, shorter)):
        parts = parts_of(_query(wanted), background, said)
        chances.append(distribution(parts, background.levels).passing(_CONTENDING)[0, 0])
    return float(max(chances))


def _heard_in_talk(text: str, background: Background, *, as_said: bool) -> float:
    """An hour. A command also fires where people simply say it, which a value cannot."""
    query = _query(text)
    false = float(predict([query], background).false_per_hour(_ACCEPTED)[0])
    if not as_said:
        return false
    words, total = query.forms[0].split(), background.words_an_hour
    rate = background.rate(words[0])
    for before, word in pairwise(words):
        rate *= max(
            background.rate(f"{before} {word}") / max(background.rate(before), 1e-9), background.rate(word) / total
        )
    return false + rate


def _query(text: str) -> Query:
    return compile_term(parse_term(text))
