"""Decides from the postings which places are worth verifying for a typed query."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from earmark.matching.frames import MAX_PAUSE_FRAMES, Floats, Integers
from earmark.matching.word_lists import COSTS_PER_NAT, find_words, key_range
from earmark.query.anchors import anchor_of
from earmark.query.terms import Term
from earmark.records import FRAME_SECONDS
from earmark.search.calibration import load_network
from earmark.search.sieve import Probe, sift
from earmark.search.stacks import Stacks
from earmark.search.volume import Contents

_FRAMES_A_LETTER, _SLACK_FRAMES = 2, 6
# A place whose promise, the score that it is expected to get, is this high is always verified.
PROMISING = 0.0045
# If there are fewer than so many, long shots make up the number, down to a promise that is hardly ever kept.
_PLACES, _HOPELESS = 200, 0.00003
# So many blocks are elected in all; but for each hour, no fewer and no more than this.
_SEATS, _SEATS_AN_HOUR = 6000, (10, 400)
# If this share of a volume's seats is promising, there may be more: it votes again, for this many times the seats.
_CROWDED, _MORE_SEATS = 0.125, 8


@dataclass(frozen=True)
class Proposals:
    spans: Integers
    promises: Floats

    @classmethod
    def join(cls, parts: Sequence[Proposals]) -> Proposals:
        spans, promises = [np.empty((0, 2), np.int64)], [np.empty(0)]
        return cls(
            np.vstack(spans + [one.spans for one in parts]), np.concatenate(promises + [one.promises for one in parts])
        )

    def take(self, rows: Integers) -> Proposals:
        return Proposals(self.spans[rows], self.promises[rows])


def spelled(stacks: Stacks, term: Term) -> tuple[Proposals, Integers]:
    """Wherever the lattice may spell the term, with its posterior as the promise; and the row of each one's run."""
    anchor = anchor_of(term)
    words = [word for reading in anchor.readings for word in reading]
    ranges = np.array([key_range(word.rstrip("*"), is_prefix=word.endswith("*")) for word in words])
    ends = np.cumsum([len(reading) for reading in anchor.readings])
    parts = [volume.read(_find_words, ranges, ends) for volume, *_ in stacks.searched]
    found = np.vstack([np.empty((0, 3), np.int64), *parts])
    found[:, :2] += np.repeat([base for _, base, *_ in stacks.searched], list(map(len, parts))).astype(np.int64)[
        :, None
    ]
    runs = stacks.run_at(found[:, 0])
    found, runs = found[runs >= 0], runs[runs >= 0]

    last = max(len(reading[-1]) + 8 * reading[-1].endswith("*") for reading in anchor.readings)
    before = _FRAMES_A_LETTER * anchor.letters_before + MAX_PAUSE_FRAMES * bool(anchor.letters_before)
    after = _FRAMES_A_LETTER * (last + anchor.letters_after) + MAX_PAUSE_FRAMES * bool(anchor.letters_after)
    spans = found[:, :2] + [-before - _SLACK_FRAMES, after + _SLACK_FRAMES]
    return Proposals(spans, np.exp(-found[:, 2] / COSTS_PER_NAT)), runs


def sifted(stacks: Stacks, probe: Probe, known: Proposals, all_frames: int) -> Proposals:
    """What the sieve finds beside the places that are `known`. These stacks are part of a search of `all_frames`."""
    hours = all_frames * FRAME_SECONDS / 3600
    rate = float(np.clip(_SEATS / hours, *_SEATS_AN_HOUR)) * hours / all_frames
    network, found = load_network("spelling-sieve" if probe.form else "sound-sieve"), []
    taken = np.sort(known.spans[known.promises >= PROMISING, 0])
    # The known places will win seats too.
    polls = [
        (volume, base, spans, int(rate * frames + 2 + np.diff(taken.searchsorted([base, base + volume.frames]))[0]))
        for volume, base, spans, frames in stacks.searched
    ]
    while polls:
        frames, evidence = sift(probe, polls)
        proposals = Proposals(probe.spans(frames), network.probability(evidence))
        is_new = ~covers(proposals.spans, taken)
        edges = frames.searchsorted([(base, base + volume.frames) for volume, base, *_ in polls])
        promising = np.diff(np.append(0, np.cumsum(is_new & (proposals.promises >= PROMISING)))[edges])[:, 0]
        found.append(proposals.take(np.flatnonzero(is_new)))
        polls = [
            (volume, base, spans, seats * _MORE_SEATS)
            for (volume, base, spans, seats), count, (first, end) in zip(polls, promising, edges, strict=True)
            if count > _CROWDED * seats and end - first >= seats
        ]
    return Proposals.join(found)


def covers(spans: Integers, starts: Integers) -> np.ndarray:
    """Whether one of the sorted `starts` is near the beginning of each span."""
    return np.asarray(starts.searchsorted(spans[:, 0] - 4) < starts.searchsorted(spans[:, 0] + 24))


def worth_verifying(proposals: Proposals, share: float) -> Integers:
    """The spans. These proposals come from a `share` of what is searched, and get that share of the places."""
    promises = proposals.promises
    weak = np.flatnonzero((promises < PROMISING) & (promises >= _HOPELESS))
    promising = np.flatnonzero(promises >= PROMISING)
    spare = max(0, round(share * _PLACES) - len(promising))
    return proposals.spans[np.append(promising, weak[np.argsort(-promises[weak], kind="stable")[:spare]])]


def _find_words(contents: Contents, ranges: Integers, ends: Integers) -> Integers:
    return find_words(contents.postings.words, contents.pages, ranges, ends)
