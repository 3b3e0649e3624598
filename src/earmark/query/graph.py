"""A term as a graph of letters, with the weight of each way that the model might misspell it."""

from collections import defaultdict
from dataclasses import dataclass
from functools import cache

import numpy as np
from numpy.typing import NDArray

from earmark.phones import Phones
from earmark.query.pronunciation import pronounce_forms
from earmark.query.terms import Term
from earmark.records import WEIGHTS
from earmark.spelling import ALPHABET, APOSTROPHE, NOTHING, SPACE, LetterGraph

_ENDINGS = ("", "'s", "'")
_FORMS_LISTED = 12
_BARRED_NATS = 15


@dataclass(frozen=True)
class Query:
    term: Term
    forms: list[str]
    """The likeliest few spoken forms. The graphs hold all of them."""
    sounds: list[Phones]
    """The pronunciations of the first few."""
    exact: LetterGraph
    loose: LetterGraph


def compile_term(term: Term) -> Query:
    endings = [] if len(term.slots) - 1 in term.open_slots else [_ENDINGS]
    arcs, slot_ends, finals = _arcs(((" ",), *term.slots, *endings))
    sources, targets, letters = np.array(sorted(arcs), np.int64).T.copy()
    final = np.zeros(targets.max() + 1)
    final[finals] = 1

    same = np.eye(len(ALPHABET) + 1)[letters]
    exact = LetterGraph(sources, targets, final, same, np.zeros((len(final), len(ALPHABET))))
    for slot in term.open_slots:
        exact.insert[slot_ends[slot + 1]] = np.arange(len(ALPHABET)) != SPACE

    # A node's context is the letter on one arc into it and on one arc out of it; at either end it is a space.
    before, after = np.zeros((2, len(final)), np.int64)
    before[targets[::-1]], after[sources[::-1]] = letters[::-1], letters[::-1]
    after[finals] = 0
    replace, insert = (
        _replace_weights(before[sources], letters, after[targets]),
        _edit_weights()["between"][before, after],
    )
    replace[0], insert[0] = same[0], 0  # a match opens at the start of a word, with its space
    forms = term.forms(_FORMS_LISTED)
    return Query(term, forms, pronounce_forms(forms), exact, LetterGraph(sources, targets, final, replace, insert))


def edit_costs(letters: NDArray[np.uint8]) -> tuple[NDArray[np.float64], ...]:
    """For one spelling, in nats: of hearing each letter at each place, of hearing none there, and of one more."""
    padded = np.concatenate([[SPACE], letters, [SPACE]])
    costs = -np.log(_replace_weights(padded[:-2], letters, padded[2:]))
    # As in the loose graph, a match is of whole words, or of their possessive.
    costs[0] = _BARRED_NATS * (np.arange(NOTHING + 1) != SPACE)
    if letters[-1] == SPACE:
        costs[-1] = costs[0] * (np.arange(NOTHING + 1) != APOSTROPHE)
    return costs, costs[:, NOTHING], -np.log(_edit_weights()["between"][letters[:-1], letters[1:]].mean(axis=0))


def _replace_weights(
    before: NDArray[np.integer], letters: NDArray[np.integer], after: NDArray[np.integer]
) -> NDArray[np.float64]:
    edits = _edit_weights()
    return np.asarray(np.sqrt(edits["after_letter"][before, letters] * edits["before_letter"][after, letters]))


def _arcs(slots: tuple[tuple[str, ...], ...]) -> tuple[list[tuple[int, int, int]], list[int], list[int]]:
    """Arcs as (source, target, letter), each leading to a higher node; each slot's last node; and the final nodes."""
    arcs, lasts, ends, last = set(), [], [0], 0
    for slot in slots:
        nodes = {prefix: [last + node] for prefix, node in _inner_nodes(slot).items()}
        (last,) = max(nodes.values(), default=[last])
        last += 1
        for text, (node,) in [*nodes.items(), *((text, [last]) for text in slot if text)]:
            arcs |= {(source, node, ALPHABET.index(text[-1])) for source in nodes.get(text[:-1], ends)}
        ends = [last, *ends] if "" in slot else [last]
        lasts.append(last)
    return list(arcs), lasts, ends


def _inner_nodes(slot: tuple[str, ...]) -> dict[str, int]:
    """A node, from 1, for each proper prefix of the slot's strings, so that no spelling has two paths.

    Prefixes share a node when the same words can follow: the readings of a number mostly end alike.
    """
    rests = defaultdict(set)
    for text in slot:
        for length in range(len(text)):
            rests[text[:length]].add(text[length:])
    keys = {}
    for prefix in filter(None, rests):
        words = prefix[: prefix.rfind(" ") + 1]
        keys[prefix] = (-max(map(len, rests[prefix])), tuple(sorted(rests[words])), prefix[len(words) :], not words)
    numbers = {key: number for number, key in enumerate(sorted(set(keys.values())), 1)}
    return {prefix: numbers[key] for prefix, key in keys.items()}


@cache
def _edit_weights() -> dict[str, NDArray[np.float64]]:
    """Fitted by `training/fit_edits.py`, which describes the tables."""
    with np.load(WEIGHTS / "edits.npz") as file:
        return {name: np.exp(table.astype(np.float64)) for name, table in file.items()}
