"""Lets a spoken query's best matches vouch for the rest: each is one more take, made where the others were made."""

from collections.abc import Sequence

import numpy as np

from earmark.matching.frames import Floats
from earmark.search.examples import Matches, gains_near, least_gain

_WITNESSES = 5
# A match that gains more than this a frame is the example itself, and has nothing to add.
_SAME_TAKE_GAIN = 75
# A witness counts e times as much for each so many bits that it gains, up to the gain of a sure match.
_WEIGHT_BITS, _SURE_GAIN = 6, 40
# Where there are no witnesses, it is as if there were one this poor.
_POOR_GAIN = 10
_HOURS_RANGE = (0.02, 5)


def with_feedback(matched: Sequence[Matches], hours: float, least_rate: float = 0) -> list[dict[str, Floats]]:
    """The evidence on each shelf, with what all of them say together. `hours` were searched."""
    gains = np.concatenate([some.found.evidence["gain, stretched too"] for some in matched])
    starts = np.cumsum([0, *(len(some.boxes) for some in matched)])
    boxes = np.concatenate([some.boxes for some in matched])
    rows = boxes[:, 1] - boxes[:, 0]
    # Matches that are only there to fill `--top` must not change the scores of the rest.
    candidates = np.flatnonzero(boxes[:, 4] >= least_gain(rows) * rows)
    order = candidates[(-gains[candidates]).argsort(kind="stable")]
    total = np.full(len(gains), np.exp(_POOR_GAIN / _WEIGHT_BITS))
    to_best, of_best = total * _POOR_GAIN, total * _POOR_GAIN
    for witness in order[gains[order] < _SAME_TAKE_GAIN][:_WITNESSES].tolist():
        owner = starts.searchsorted(witness, "right") - 1
        first, end = boxes[witness, 2:4]
        codes = matched[owner].shelf.speech.codes[first:end]
        weights = np.exp(min(gains[witness], _SURE_GAIN) / _WEIGHT_BITS) * (np.arange(len(gains)) != witness)
        likeness = np.concatenate([gains_near(some.shelf, codes, some.boxes) for some in matched])
        total += weights
        to_best += weights * likeness.clip(-_SURE_GAIN, _SAME_TAKE_GAIN)
        of_best += weights * gains[witness]
    rate = max(least_rate, (len(candidates) + 1) / max(hours, _HOURS_RANGE[0]))
    shared = {
        "gain to the best": to_best / total,
        "gain of the best": of_best / total,
        "log weight of the best": np.log(total),
        "log candidates an hour": np.full(len(gains), np.log(rate)),
        "log hours": np.full(len(gains), np.log(np.clip(hours, *_HOURS_RANGE))),
    }
    return [
        some.found.evidence | {name: values[first:end] for name, values in shared.items()}
        for some, first, end in zip(matched, starts, starts[1:], strict=False)
    ]
