"""The best path through a shelf, as words or as phones."""

from collections.abc import Iterator
from itertools import pairwise

import numpy as np

from earmark.lattice import POSTERIORS
from earmark.matching.best_path import uncertainty
from earmark.phones import BOUNDARY, SLOTS_PER_FRAME, sub_phonetic, to_ipa, to_xsampa
from earmark.records import Notation
from earmark.search.shelf import Shelf
from earmark.search.sightings import locate
from earmark.search.timing import word_spans
from earmark.store.segment import Extent

# A phone lasts until the next begins, unless that is further off than this: then there is a pause.
_PAUSE_SLOTS = 12
_LAST_PHONE_SLOTS = 4

Unit = tuple[tuple[Extent, float, float], str, float]
"""Where it is, its text and its confidence."""


def words(shelf: Shelf) -> Iterator[Unit]:
    places = shelf.path.places
    confidences = np.exp(-uncertainty(shelf.frames, shelf.runs, places, 0)[:, 1]).round(3).tolist()
    return zip(locate(shelf, places[:, 0], word_spans(shelf, places)), shelf.text.split(), confidences, strict=True)


def phones(shelf: Shelf, notation: Notation) -> Iterator[Unit]:
    symbols, slots, runs, _ = (column[shelf.phones.phones != BOUNDARY] for column in shelf.phones)
    lattice = shelf.segment.streams.phones
    confidences = POSTERIORS[lattice.costs[lattice.offsets[slots]]].round(3)
    breaks = np.flatnonzero((np.diff(slots) > _PAUSE_SLOTS) | (np.diff(runs) != 0)) + 1
    for first, end in pairwise([0, *breaks.tolist(), len(slots)] if len(slots) else []):
        ipa = to_ipa(symbols[first:end])
        edges = np.append(slots[first:end], slots[end - 1] + _LAST_PHONE_SLOTS) / SLOTS_PER_FRAME
        texts, places = (
            [to_xsampa(phone) if notation is Notation.XSAMPA else phone for phone in ipa],
            np.arange(len(ipa)),
        )
        if notation is Notation.SEGMENTS:
            segments = sub_phonetic(ipa)
            texts = [
                to_xsampa(leaves) + (enters if enters == "cl" else to_xsampa(enters)) for leaves, enters, _ in segments
            ]
            places = np.array([place for *_, place in segments]).clip(max=len(ipa) - 1)
            # The segments of a phone share its time equally.
            shares = np.append(0, np.cumsum(1 / np.bincount(places)[places]))
            edges = np.interp(shares, np.arange(len(edges)), edges)
        located = locate(shelf, runs[first + places], np.column_stack([edges[:-1], edges[1:]]))
        yield from zip(located, texts, confidences[first + places].tolist(), strict=True)
