"""Turns evidence into a probability, and decides which of a query's candidates to accept.

The networks and the rules are fitted by `fit_calibration`, `fit_examples` and `fit_like_threshold` in `training/`.
"""

from dataclasses import dataclass, fields
from functools import cache
from typing import Literal, NamedTuple

import numpy as np
from numpy.typing import NDArray

from earmark.matching.frames import Floats
from earmark.records import WEIGHTS

# One example has many sections, and so many chances to match falsely.
SECTION_THRESHOLD = 0.5
_USUAL_SECONDS = 5 * 3600
_WEAK_RANGE = (0.3, 1.3)
_FALSE_HITS, _FALSE_SHARE = 1, 0.05


class Accepted(NamedTuple):
    """The hits that have been accepted so far, and how many of them are expected to be false."""

    hits: int
    false: float

    def plus(self, scores: Floats) -> Accepted:
        return Accepted(self.hits + len(scores), self.false + float((1 - scores).sum()))


_NONE = Accepted(0, 0)


@dataclass(frozen=True)
class Network:
    """One hidden layer, beside a direct path from the evidence to the log odds."""

    names: NDArray[np.str_]
    hidden: Floats
    hidden_bias: Floats
    output: Floats
    direct: Floats
    bias: Floats

    def probability(self, evidence: dict[str, Floats]) -> Floats:
        return np.asarray(1 / (1 + np.exp(-self.log_odds(evidence))))

    def log_odds(self, evidence: dict[str, Floats]) -> Floats:
        inputs = np.array([evidence[name] for name in self.names], np.float64)
        # Not `@`: these products are too small to be worth waking the BLAS threads for.
        hidden = np.tanh(np.einsum("ic,ih->hc", inputs, self.hidden) + self.hidden_bias[:, None])
        odds = np.einsum("hc,h->c", hidden, self.output) + np.einsum("ic,i->c", inputs, self.direct) + self.bias
        return np.asarray(odds.clip(-30, 30))


@dataclass(frozen=True)
class Acceptance:
    """Accepts the strong hits, and a weak one that holds a large share of the query's whole score.

    They are taken best first, for as long as the false ones to be expected are one at most, or a twentieth of them.
    """

    strong: float
    weak: float
    share: float

    def threshold(self, scores: Floats, seconds: float, earlier: Accepted = _NONE) -> float:
        """The fewer `seconds` were searched, the fewer chances a weak hit has had to arise falsely."""
        weak = self.weak * min(max(seconds / _USUAL_SECONDS, _WEAK_RANGE[0]), _WEAK_RANGE[1])
        line = self.strong if earlier.hits else min(self.strong, max(weak, self.share * float(scores.sum())))
        best = -np.sort(-scores[scores >= line])
        allowed = np.maximum(_FALSE_HITS, _FALSE_SHARE * (earlier.hits + np.arange(1, len(best) + 1)))
        too_many = best[earlier.false + np.cumsum(1 - best) > allowed + 1e-9]
        return float(np.nextafter(too_many[0], 2)) if len(too_many) else line

    def is_settled(self, total_score: float) -> bool:
        """Whether no weak hit can be accepted, whatever else is found."""
        return self.share * total_score >= self.strong


@cache
def load_network(
    search: Literal["spelling", "sound", "example", "section", "alone", "spelling-sieve", "sound-sieve"],
) -> Network:
    with np.load(WEIGHTS / f"calibration-{search}.npz") as file:
        return Network(**{field.name: file[field.name] for field in fields(Network)})


@cache
def load_acceptance(search: Literal["spelling", "sound"]) -> Acceptance:
    with np.load(WEIGHTS / f"calibration-{search}.npz") as file:
        return Acceptance(*file["acceptance"].tolist())


@cache
def like_threshold() -> float:
    """The one line for whole examples, whose scores already allow for their length and the hours searched."""
    return float(np.load(WEIGHTS / "like-threshold.npy"))
