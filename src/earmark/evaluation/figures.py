"""Works out the figures of keyword search from each term's occurrences and detections."""

import math
from collections.abc import Sequence
from dataclasses import replace

import numpy as np
from numpy.typing import NDArray

from earmark.errors import EarmarkError
from earmark.evaluation.alignment import Trial, align
from earmark.evaluation.report import Evaluation, Point, TermResult
from earmark.evaluation.retrieval import Retrieval

# NIST's cost of a false alarm against a miss: a cost of 0.1 to a value of 1, for a term with a prior of 0.0001.
BETA = 999.9
_ROUND_SCORES = (0.99, 0.9, 0.8, 0.7, 0.6, 0.5, 0.4, 0.3, 0.2, 0.1, 0.03, 0.01, 0.001)
_CURVE_POINTS = 500
_FOM_FALSE_PER_HOUR = range(1, 11)


def measure(trials: Sequence[Trial], seconds: float, retrieval: Retrieval) -> Evaluation:
    verdicts = [np.array(align(trial.occurrences, trial.detections), bool) for trial in trials]
    sweep = _Sweep(trials, verdicts, seconds)
    by_term = tuple(_term_result(trial, right, seconds) for trial, right in zip(trials, verdicts, strict=True))
    spoken = [result for result in by_term if result.occurrences]

    def at(threshold: float | None) -> Point:
        return replace(sweep.point(threshold), average_precision=retrieval.spoken(threshold))

    actual, best, recommended = at(None), sweep.best_twv(), sweep.most_accurate()
    occurrences, correct = sum(each.occurrences for each in spoken), sum(each.correct for each in spoken)
    return Evaluation(
        atwv=actual.twv,
        mtwv=0.0 if best is None else sweep.point(best).twv,
        mtwv_threshold=best,
        fom=float(np.mean([result.fom or 0 for result in spoken])),
        seconds=seconds,
        terms=len(spoken),
        occurrences=occurrences,
        correct=correct,
        false_alarms=sum(result.false_alarms for result in spoken),
        misses=occurrences - correct,
        absent_terms=len(by_term) - len(spoken),
        absent_false_alarms=sum(result.false_alarms for result in by_term if not result.occurrences),
        actual=actual,
        recommended=None if recommended is None else at(recommended),
        standards=retrieval.standards,
        thresholds=tuple(map(at, sweep.round_scores())),
        curve=tuple(map(sweep.point, sweep.spread(_CURVE_POINTS))),
        by_term=by_term,
    )


def figure_of_merit(scores: NDArray[np.float64], right: NDArray[np.bool_], occurrences: int, seconds: float) -> float:
    """The share of a term's occurrences that are found, averaged over 1 to 10 false alarms an hour."""
    false = np.append(np.sort(scores[~right])[::-1], -np.inf)
    first_too_many = [false[min(math.floor(rate * seconds / 3600), len(false) - 1)] for rate in _FOM_FALSE_PER_HOUR]
    return float(np.mean([(scores[right] > score).sum() for score in first_too_many]) / occurrences)


def _term_result(trial: Trial, right: NDArray[np.bool_], seconds: float) -> TermResult:
    accepted = np.array([detection.accepted for detection in trial.detections], bool)
    count, correct, false = len(trial.occurrences), int((accepted & right).sum()), int((accepted & ~right).sum())
    if not count:
        return TermResult(trial.term, trial.kwid, 0, 0, false, None, None)
    scores = np.array([detection.score for detection in trial.detections])
    twv = correct / count - BETA * false / (round(seconds) - count)
    return TermResult(
        trial.term, trial.kwid, count, correct, false, twv, figure_of_merit(scores, right, count, seconds)
    )


class _Sweep:
    """What each detection adds to the figures, summed from the highest score down."""

    def __init__(self, trials: Sequence[Trial], verdicts: list[NDArray[np.bool_]], seconds: float) -> None:
        counts = np.array([len(trial.occurrences) for trial in trials], int)
        if not (terms := np.count_nonzero(counts)):
            raise EarmarkError("none of the terms occurs in the reference; check that they are for the same recordings")
        if counts.max() >= round(seconds):
            raise EarmarkError(
                f"{trials[int(counts.argmax())].term!r} occurs once a second or more; check the durations"
            )
        right = np.concatenate(verdicts)
        count = np.repeat(counts, [len(trial.detections) for trial in trials])
        false = ~right & (count > 0)
        # There is one trial a second, and any that is not an occurrence is a chance of a false alarm.
        gains = np.column_stack(
            [
                right / count.clip(1) / terms,
                false / (round(seconds) - count) / terms,
                false / terms / (seconds / 3600),
                np.where(right, 1, -1),
            ]
        )
        detections = [detection for trial in trials for detection in trial.detections]
        scores = np.array([detection.score for detection in detections])
        order = np.argsort(-scores, kind="stable")
        self._occurrences = int(counts.sum())
        self._actual = gains[np.array([detection.accepted for detection in detections], bool)].sum(axis=0)
        last_of_ties = np.flatnonzero(np.diff(scores[order], append=-np.inf))
        self._scores = scores[order][last_of_ties]
        self._sums = np.vstack([np.zeros(4), gains[order].cumsum(axis=0)[last_of_ties]])
        self._are_probabilities = bool(((scores >= 0) & (scores <= 1)).all())

    def point(self, threshold: float | None) -> Point:
        sums = self._actual if threshold is None else self._sums[np.count_nonzero(self._scores >= threshold)]
        found, false, per_hour, net = sums.tolist()
        return Point(threshold, found - BETA * false, max(0, 1 - found), false, per_hour, net / self._occurrences)

    def best_twv(self) -> float | None:
        """As in KWSEval: the lowest of the best scores of terms that occur, even if its value is below 0."""
        counted = np.diff(self._sums[:, :2], axis=0).any(axis=1)
        values = (self._sums[1:, 0] - BETA * self._sums[1:, 1])[counted]
        return float(self._scores[counted][values == values.max()][-1]) if len(values) else None

    def most_accurate(self) -> float | None:
        """A short number midway between the last score worth accepting and the next."""
        if not (taken := int(self._sums[:, 3].argmax())):
            return None
        last = float(self._scores[taken - 1])
        following = float(self._scores[taken]) if taken < len(self._scores) else 0 if self._are_probabilities else last
        middles = (round((last + following) / 2, digits) for digits in range(2, 10))
        return next((middle for middle in middles if following < middle <= last), last)

    def round_scores(self) -> Sequence[float]:
        return _ROUND_SCORES if self._are_probabilities else self.spread(len(_ROUND_SCORES))

    def spread(self, most: int) -> list[float]:
        """Scores of detections, evenly by rank."""
        ranks = np.linspace(0, len(self._scores) - 1, min(most, len(self._scores))).round().astype(int)
        return [float(score) for score in self._scores[ranks]]
