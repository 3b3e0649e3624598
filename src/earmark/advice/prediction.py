"""The distributions of a keyword's score: where it is said, and at the peaks of background speech.

Each part of the background has a logistic distribution of log odds at each level of speech, from the network that
`training/fit_advice.py` fits. Their mixture, by rate, is the background's.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cache
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from earmark.advice.background import Background
from earmark.advice.parts import Parts, parts_of
from earmark.matching.frames import Floats
from earmark.query.graph import Query
from earmark.records import WEIGHTS

# Nothing weaker is ever a candidate, and the fit says nothing of what is stronger.
LEAST_SCORE, MOST_SCORE = 0.001, 0.999
THRESHOLDS = 1 / (1 + np.exp(-np.linspace(-6.9, 6.9, 277)))
_WITNESS_SCORE, _SURE_SCORE, _PRIOR_ALARMS = 0.03, 0.9, 1.5


@dataclass(frozen=True)
class Distribution:
    parts: Parts
    means: Floats
    """`[part, level]`."""
    scales: Floats
    levels: Floats

    def passing(self, thresholds: ArrayLike) -> Floats:
        """`[threshold, part]`: the chance that it scores so much."""
        scores = np.clip(np.atleast_1d(thresholds), LEAST_SCORE, MOST_SCORE)
        margins = (self.means - np.log(scores / (1 - scores))[:, None, None]) / self.scales
        return np.asarray((0.5 + np.tanh(margins / 2) / 2) @ self.levels)


@dataclass(frozen=True)
class Prediction:
    """For a term: one distribution for each of its alternatives."""

    alternatives: Sequence[Distribution]
    factor: float = 1

    def given(self, scores: Sequence[float], hours: float) -> Prediction:
        """Scaled by the candidates that a search of so many hours has had. Each is false unless it is right."""
        seen = sum(1 - score for score in scores if _WITNESS_SCORE <= score < _SURE_SCORE)
        expected = float(-np.diff(self.false_per_hour([_WITNESS_SCORE, _SURE_SCORE]))[0]) * hours
        return replace(self, factor=self.factor * (_PRIOR_ALARMS + seen) / (_PRIOR_ALARMS + expected))

    def false_per_hour(self, thresholds: ArrayLike) -> Floats:
        rates = [one.passing(thresholds) @ one.parts.rates for one in self.alternatives]
        return np.asarray(self.factor * np.sum(rates, axis=0))

    def miss_rate(self, thresholds: ArrayLike) -> Floats:
        return np.asarray(1 - np.mean([one.passing(thresholds)[:, -1] for one in self.alternatives], axis=0))

    def confusions(self, threshold: float) -> dict[str, float]:
        """The false alarms an hour that each rival brings, the most first."""
        rates = [
            (rival, rate)
            for one in self.alternatives
            for rival, rate in zip(
                one.parts.rivals, (one.passing(threshold)[0] * one.parts.rates).tolist(), strict=False
            )
        ]
        return dict(sorted(rates, key=lambda pair: -pair[1]))

    def threshold_for(self, false_per_hour: float) -> float:
        """The lowest with no more false alarms than that, or failing that the highest."""
        enough = np.flatnonzero(self.false_per_hour(THRESHOLDS) <= false_per_hour)
        return float(f"{THRESHOLDS[enough[0] if len(enough) else -1]:.3g}")


def predict(queries: Sequence[Query], background: Background) -> Prediction:
    alternatives = []
    for query in queries:
        parts = parts_of(query, background)
        rates = parts.rates * _factors().get(query.forms[0].encode(), 1)
        alternatives.append(distribution(replace(parts, rates=rates), background.levels))
    return Prediction(alternatives)


def distribution(parts: Parts, levels: Floats) -> Distribution:
    weights = _weights()
    outputs = np.tanh(parts.evidence @ weights["hidden"] + weights["hidden_bias"]) @ weights["output"]
    outputs += parts.evidence @ weights["direct"] + weights["bias"]
    return Distribution(parts, outputs[:, :-1], 0.5 + np.logaddexp(0, outputs[:, -1:]), levels)


@cache
def _factors() -> dict[bytes, float]:
    """For each common word, how many times more false alarms it had in training than its parts explain."""
    return dict(zip(_weights()["words"].tolist(), _weights()["factors"].tolist(), strict=True))


@cache
def _weights() -> dict[str, NDArray[Any]]:
    with np.load(WEIGHTS / "advice.npz") as file:
        return dict(file)
