"""Scores one query on one shelf, and fuses what several ways of searching find."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from earmark.matching.frames import Floats, Integers
from earmark.matching.overlap import best_overlapping, unrivalled
from earmark.phones import Phones
from earmark.query.graph import Query
from earmark.search.calibration import load_network
from earmark.search.candidates import find_candidates, find_prefixed
from earmark.search.echoes import Sighting
from earmark.search.examples import Example, find_example, weigh_parts
from earmark.search.feedback import with_feedback
from earmark.search.homophones import settle_homophones
from earmark.search.shelf import Shelf
from earmark.search.sightings import plain_spans, sight
from earmark.search.sounds import find_sounds
from earmark.search.timing import word_spans

# Candidates below this are not reported, even as weak ones.
LEAST_SCORE = 0.001
# What a take counts for where it has no candidate.
_ABSENT_LOG_ODDS = -9.0

_Scored = tuple[Integers, Floats, Floats, Integers]
"""For each of a take's candidates: its place, log odds and span in the take, and the take's number."""


@dataclass(frozen=True)
class LikeOptions:
    partial: bool = False
    top: int | None = None
    min_score: float | None = None


def score_typed(shelf: Shelf, queries: list[Query], sounds: list[Phones]) -> list[Sighting]:
    """Where several spellings or sounds are found, the best score stands."""
    found = []
    for query in queries:
        if query.term.open_slots:
            spelled = find_prefixed(shelf, query)
            scores = spelled.evidence["posterior"]
        else:
            spelled = find_candidates(shelf, query)
            scores = settle_homophones(shelf, query, spelled, load_network("spelling").probability(spelled.evidence))
        found.append((spelled.places, scores, word_spans(shelf, spelled.places)))
    if sounds:
        heard = find_sounds(shelf, sounds)
        spans = plain_spans(heard.places)
        found.append((heard.places, load_network("sound").probability(heard.evidence), spans))
    places, scores, spans = (np.concatenate(column) for column in zip(*found, strict=True))
    kept = unrivalled(places, scores)
    kept = kept[(scores[kept] >= LEAST_SCORE) & shelf.holds(places[kept])]
    return sight(shelf, places[kept], scores[kept].round(4), spans[kept])


def score_takes(
    shelves: list[Shelf], hours: float, takes: list[Example], options: LikeOptions, rates: Sequence[float] = ()
) -> list[Sighting]:
    """If the shelves are only excerpts of the `hours`, `rates` has each take's candidates an hour in all of them."""
    network = load_network("section" if options.partial else "example")
    by_shelf: list[list[_Scored]] = [[] for _ in shelves]
    for number, take in enumerate(takes if shelves else []):
        matched = [find_example(shelf, take, partial=options.partial, at_least=options.top or 0) for shelf in shelves]
        rate = rates[number] if rates else 0
        evidence = [some.found.evidence for some in matched] if options.partial else with_feedback(matched, hours, rate)
        for scored, some, its in zip(by_shelf, matched, evidence, strict=True):
            odds = network.log_odds(its)
            if options.partial:
                # The network asks whether all of a section is right, but one that runs on past a match is still a hit.
                parts, owners = weigh_parts(some, take)
                np.maximum.at(odds, owners, network.log_odds(parts.evidence))
            scored.append((some.found.places, odds, take.seconds(some.boxes[:, :2]), np.full(len(odds), number)))
    least = 0 if options.top else LEAST_SCORE
    return [seen for shelf, scored in zip(shelves, by_shelf, strict=True) for seen in _pool(shelf, scored, least)]


def pool_takes(places: Integers, odds: Floats, owners: Integers, takes: int) -> tuple[NDArray[np.bool_], Floats]:
    """Whether each place is the best of those that overlap it and, if so, its score: by the takes' mean log odds."""
    winner = best_overlapping(places, odds)
    by_take = np.full((len(places), takes), np.minimum(odds, _ABSENT_LOG_ODDS)[:, None])
    np.maximum.at(by_take, (winner, owners), odds)
    return winner == np.arange(len(winner)), 1 / (1 + np.exp(-by_take.mean(axis=1)))


def _pool(shelf: Shelf, takes: list[_Scored], least_score: float) -> list[Sighting]:
    places, odds, sections, owners = (np.concatenate(column) for column in zip(*takes, strict=True))
    best, scores = pool_takes(places, odds, owners, len(takes))
    kept = np.flatnonzero(best & (scores >= least_score) & shelf.holds(places))
    sightings = sight(shelf, places[kept], _rounded(scores[kept]), plain_spans(places[kept]))
    return [
        seen._replace(details=(*seen.details, *section))
        for seen, section in zip(sightings, sections[kept].round(2).tolist(), strict=True)
    ]


def _rounded(scores: Floats) -> Floats:
    """To five figures, so that the best of very weak candidates can still be told apart."""
    return np.array([float(f"{score:.5g}") for score in scores.tolist()])
