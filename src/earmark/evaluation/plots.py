"""Draws an evaluation: the ROC and DET curves, and accuracy and retrieval against the threshold."""

import os
from pathlib import Path
from statistics import NormalDist
from typing import TYPE_CHECKING

from earmark.evaluation.report import Evaluation
from earmark.figures import new_figure

if TYPE_CHECKING:
    from matplotlib.axes import Axes

# In per cent.
_FALSE_ALARM_TICKS = (0.0001, 0.001, 0.01, 0.1, 1, 5)
_MISS_TICKS = (0.1, 0.5, 1, 2, 5, 10, 20, 40, 60, 80, 95)


def draw_curves(evaluation: Evaluation, path: str | os.PathLike[str]) -> None:
    """As PNG, SVG or PDF, by the file's ending."""
    figure = new_figure(Path(path))
    figure.suptitle(f"{evaluation.terms} terms in {evaluation.seconds / 3600:.2f} hours")
    for place, draw in enumerate((_roc, _det, _accuracy, _retrieval), 1):
        axes = figure.add_subplot(2, 2, place)
        draw(axes, evaluation)
        axes.grid(alpha=0.3)
        axes.legend()
    figure.savefig(path)


def _roc(axes: Axes, evaluation: Evaluation) -> None:
    for points, style, label in ((evaluation.curve, "-", "by threshold"), ([evaluation.actual], "o", "as accepted")):
        axes.plot([p.false_per_hour for p in points], [100 * (1 - p.p_miss) for p in points], style, label=label)
    axes.set(xlabel="false alarms a term an hour", ylabel="found, %", ylim=(0, 102))
    axes.set(title=f"ROC: figure of merit {evaluation.fom:.1%}", xlim=(0, min(10, axes.get_xlim()[1])))


def _det(axes: Axes, evaluation: Evaluation) -> None:
    for points, style, label in ((evaluation.curve, "-", "by threshold"), ([evaluation.actual], "o", "as accepted")):
        false = [_deviate(100 * point.p_false_alarm, _FALSE_ALARM_TICKS) for point in points]
        axes.plot(false, [_deviate(100 * point.p_miss, _MISS_TICKS) for point in points], style, label=label)
    for axis, ticks in ((axes.xaxis, _FALSE_ALARM_TICKS), (axes.yaxis, _MISS_TICKS)):
        axis.set_ticks([_deviate(tick, ticks) for tick in ticks], [f"{tick:g}" for tick in ticks])
    axes.set(xlabel="false alarms, %", ylabel="misses, %")
    axes.set(title=f"DET: ATWV {evaluation.atwv:.3f}, MTWV {evaluation.mtwv:.3f}")


def _accuracy(axes: Axes, evaluation: Evaluation) -> None:
    scores = [point.threshold or 0 for point in evaluation.curve]
    axes.plot(scores, [point.accuracy for point in evaluation.curve], drawstyle="steps-post", label="accuracy")
    axes.plot(scores, [point.twv for point in evaluation.curve], drawstyle="steps-post", label="TWV")
    if best := evaluation.recommended:
        axes.axvline(best.threshold or 0, color="grey", linestyle=":", label=f"recommended: {best.threshold:g}")
    axes.set(title="Accuracy", xlabel="threshold", ylim=(0, 1.02))


def _retrieval(axes: Axes, evaluation: Evaluation) -> None:
    points, standards = evaluation.thresholds, evaluation.standards
    axes.plot([p.threshold or 0 for p in points], [p.average_precision or 0 for p in points], ".-", label="speech")
    axes.axhline(standards.text, color="black", linestyle="--", label="text standard")
    if standards.homophone is not None:
        axes.axhline(standards.homophone, color="grey", linestyle=":", label="homophone standard")
    axes.set(title="Retrieval", xlabel="threshold", ylabel="average precision", ylim=(0, 1.02))


def _deviate(per_cent: float, ticks: tuple[float, ...]) -> float:
    """The normal deviate. A rate beyond the ticks, such as 0, is drawn at the edge."""
    return NormalDist().inv_cdf(min(max(per_cent, ticks[0]), ticks[-1]) / 100)
