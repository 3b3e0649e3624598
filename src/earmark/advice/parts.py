"""The parts of background speech that partly match a keyword, each with its rate and the evidence for its score."""

from dataclasses import dataclass

import numpy as np
from rapidfuzz.distance import Levenshtein, Postfix, Prefix
from rapidfuzz.process import cdist

from earmark.advice.background import Background, sound_of
from earmark.matching.frames import Floats
from earmark.matching.phone_path import find_similar, nearest_in_rows
from earmark.phones import BLANK, BOUNDARY, Phones, as_words, distances
from earmark.query.graph import Query, edit_costs
from earmark.query.lexicon import is_ordinary, zipf
from earmark.spelling import bare, letter_codes

RIVALS, CHAIN_PARTS = 40, 8
_NATS_A_CHAIN_PART = 1.5
_BARRED_NATS = 15
_LONG_SYMBOLS = 20
# A rival this many times as frequent is as worth weighing as one that is a nat nearer in both letters and phones.
_RATE_A_NAT = 2.0


@dataclass(frozen=True)
class Parts:
    """Rivals come first, then the sequences of the Markov chain by their cost, and last the keyword itself."""

    rivals: list[str]
    rates: Floats
    evidence: Floats
    """`[part, feature]`."""


def parts_of(query: Query, background: Background, only: str | None = None) -> Parts:
    """The rivals are the nearest and commonest phrases, or `only` one."""
    form, sound = query.forms[0], query.sounds[0][query.sounds[0] != BOUNDARY]
    letters, chain_rates = bare(form), _chain_rates(sound, background)
    if only is not None:
        background = Background([only], [sound_of(only)], np.array([background.rate(only) + 0.01]), background.levels)
    by_phones, by_letters = _phone_costs(sound, background), _letter_costs(letters, background)
    rows = [0]
    if only is None:
        merits = np.log(background.rates) / np.log(_RATE_A_NAT) - (by_phones + by_letters) / 2
        nearest = np.argpartition(-merits, 2 * RIVALS)[: 2 * RIVALS]
        nearest = nearest[np.argsort(-merits[nearest])]
        rows = [row for row in nearest.tolist() if not _has_term(background.phrases[row], query)][:RIVALS]
    rivals = [background.phrases[row] for row in rows]
    joined = list(map(bare, rivals))
    edits, prefix, suffix = (
        cdist([letters], joined, scorer=scorer)[0]
        for scorer in (Levenshtein.distance, Prefix.similarity, Postfix.similarity)
    )
    of_rivals = np.column_stack(
        [
            np.ones(len(rows)),
            np.log1p(by_phones[rows]),
            np.log1p(by_letters[rows]),
            by_phones[rows] / (len(sound) + 2),
            by_letters[rows] / (len(letters) + 2),
            np.minimum(edits, 5),
            prefix / len(letters),
            suffix / len(letters),
            np.clip([len(text) - len(letters) for text in joined], -4, 4),
            [" " in rival for rival in rivals],
            *background.familiarity(rows),
        ]
    )
    chain_costs = (np.arange(CHAIN_PARTS) + 0.5) * _NATS_A_CHAIN_PART
    own = np.zeros((len(rows) + CHAIN_PARTS + 1, of_rivals.shape[1] + 1))
    own[: len(rows), :-1] = of_rivals
    own[len(rows) : -1, 1], own[len(rows) : -1, 3] = np.log1p(chain_costs), chain_costs / (len(sound) + 2)
    own[-1, -1] = 1

    words, frailty = form.split(), np.exp(-distances()[sound]).sum(axis=1) - 1
    of_term = [
        np.log(min(len(letters), _LONG_SYMBOLS)),
        np.log(min(len(sound), _LONG_SYMBOLS)),
        zipf(words).min(),
        is_ordinary(words).all(),
        len(words) > 1,
        np.log(frailty.mean()),
        np.log(background.rates[rows] @ np.exp(-(by_phones + by_letters)[rows] / 3) + 0.001),
    ]
    rates = np.concatenate([background.rates[rows], chain_rates, [0]])
    return Parts(rivals, rates, np.hstack([own, np.tile(np.array(of_term, np.float64), (len(own), 1))]))


def _has_term(phrase: str, query: Query) -> bool:
    """Whether a hit on the phrase would be right."""
    plain = phrase.replace("'", "")
    texts = {phrase, plain, *phrase.split(), *plain.split(), phrase.removesuffix("'s")}
    return any(query.term.has_form(text) for text in texts)


def _phone_costs(sound: Phones, background: Background) -> Floats:
    costs = distances()[as_words(sound)]
    return _whole_rows(background.phone_rows, costs, costs[:, BLANK], distances()[BLANK])


def _letter_costs(letters: str, background: Background) -> Floats:
    return _whole_rows(background.letter_rows, *edit_costs(letter_codes(f" {letters} ")))


def _whole_rows(rows: Phones, replace: Floats, drop: Floats, insert: Floats) -> Floats:
    """The cheapest path of the trellis through all of each row. Symbol 0 is a word's edge, and the last is padding."""
    symbols = np.arange(replace.shape[1])
    replace, drop, insert = replace.copy(), drop.copy(), np.resize(insert, len(symbols))
    replace[:, [0, -1]] = insert[[0, -1]] = drop[[0, -1]] = _BARRED_NATS
    replace[[0, -1]] = _BARRED_NATS * (symbols != 0)
    return nearest_in_rows(rows, replace, drop, insert)[0]


def _chain_rates(sound: Phones, background: Background) -> Floats:
    """The occurrences an hour of sequences at each cost, whether or not they are words."""
    (chain, hours), costs = background.chain, distances()[as_words(sound)]
    found = find_similar(chain, costs, costs[:, BLANK], distances()[BLANK], CHAIN_PARTS * _NATS_A_CHAIN_PART)
    parts = (found[:, 2] / 16 / _NATS_A_CHAIN_PART).astype(np.int64)
    return np.bincount(parts, minlength=CHAIN_PARTS + 1)[:CHAIN_PARTS] / hours
