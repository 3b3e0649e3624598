"""Watches for wake phrases, with the searches of `find` and `like`."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from earmark.live.alone import frames_of, short_utterances, weigh_alone
from earmark.live.scene import Scene, Verdict
from earmark.query.graph import Query
from earmark.records import FRAME_SECONDS
from earmark.search.calibration import load_network
from earmark.search.examples import Example, find_example
from earmark.search.scoring import LEAST_SCORE, pool_takes, score_typed

TYPED_THRESHOLD, SPOKEN_THRESHOLD = 0.02, 0.5
# A phrase is over when this much has been heard after it. Sooner, it might be the start of a longer word.
_AFTER_FRAMES = 3
# A later window may place a phrase this much sooner.
_SLACK_FRAMES = 2
_CONTEXT_FRAMES = 30
_FRAMES_A_LETTER = 1.5

_Found = tuple[int, int, float]
"""(start frame, end frame, score)"""


@dataclass(frozen=True)
class TypedPhrase:
    name: str
    queries: list[Query]
    threshold: float = TYPED_THRESHOLD

    @property
    def longest_frames(self) -> int:
        return round(_FRAMES_A_LETTER * max(len(query.forms[0]) for query in self.queries))

    def find(self, scene: Scene) -> list[_Found]:
        sightings = score_typed(scene.shelf, self.queries, [])
        found = [(round(seen.start / FRAME_SECONDS), round(seen.end / FRAME_SECONDS), seen.score) for seen in sightings]
        if len(utterances := short_utterances(scene)):
            each = [load_network("alone").probability(weigh_alone(scene, utterances, query)) for query in self.queries]
            scores = np.max(each, axis=0).round(4).tolist()
            for (start, end), score in zip(frames_of(scene, utterances).tolist(), scores, strict=True):
                inside = [other for other in found if other[0] < end and start < other[1]]
                # The search tells "no no no" from one long word.
                if score >= LEAST_SCORE and all(other[2] < min(score, self.threshold) for other in inside):
                    found = [other for other in found if other not in inside] + [(start, end, score)]
        return found


@dataclass(frozen=True)
class SpokenPhrase:
    name: str
    takes: list[Example]
    threshold: float = SPOKEN_THRESHOLD

    @property
    def longest_frames(self) -> int:
        return 2 * max(len(take.speech.codes) for take in self.takes)

    def find(self, scene: Scene) -> list[_Found]:
        """The takes are pooled as for `like`, but on evidence that needs no archive around it."""
        found = [find_example(scene.shelf, take, partial=False).found for take in self.takes]
        places = np.vstack([some.places for some in found])
        odds = np.concatenate([load_network("section").log_odds(some.evidence) for some in found])
        owners = np.arange(len(found)).repeat([len(some.places) for some in found])
        best, scores = pool_takes(places, odds, owners, len(found))
        rows = zip((places[best, 1:] + scene.origin).tolist(), scores[best].round(4).tolist(), strict=True)
        return [(first, last + 1, score) for (first, last), score in rows if score >= LEAST_SCORE]


Phrase = TypedPhrase | SpokenPhrase


class WakeWatcher:
    def __init__(self, phrases: Sequence[Phrase]) -> None:
        self.due: int | None = None
        self._phrases = phrases
        self._reach = max(phrase.longest_frames for phrase in phrases)
        self._accepted_end = 0
        self._reported_ends = dict.fromkeys((phrase.name for phrase in phrases), 0)

    def look(self, scene: Scene) -> list[Verdict]:
        """Of phrases that overlap, only the best is accepted, so one utterance fires once."""
        earliest = scene.changed - 4 * _AFTER_FRAMES
        scene = scene.since(earliest - self._reach - _CONTEXT_FRAMES)
        self.due, verdicts = None, []
        if not len(scene.shelf.phones.phones) and not scene.words:
            return []
        found = sorted(
            (start, end, score, number)
            for number, phrase in enumerate(self._phrases)
            for start, end, score in phrase.find(scene)
            if end > earliest and start >= self._accepted_end - _SLACK_FRAMES
        )
        strong = [row for row in found if row[2] >= self._phrases[row[3]].threshold]
        for row in found:
            start, end, score, number = row
            phrase = self._phrases[number]
            rivals = [other for other in strong if other[0] < end - 1 and start < other[1] - 1]
            if not scene.is_last and (due := max(other[1] for other in [row, *rivals]) + _AFTER_FRAMES) > scene.now:
                self.due = due if rivals else self.due
                continue
            # Between equals the longer wins, as "hey computer" does over "computer".
            best = max(rivals, key=lambda other: (round(other[2], 1), other[1] - other[0], other[2]), default=row)
            if accepted := row in strong and best == row:
                self._accepted_end = end
            elif start < self._reported_ends[phrase.name]:
                continue
            self._reported_ends[phrase.name] = end
            reason = f"its score is {'at least' if row in strong else 'below'} {phrase.threshold:g}"
            if row in strong and not accepted:
                reason = f"{self._phrases[best[3]].name!r} fits better"
            verdicts.append(Verdict(start, end, phrase.name, {}, score, phrase.name, accepted, reason))
        return verdicts
