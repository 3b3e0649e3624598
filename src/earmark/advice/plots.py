"""Draws each keyword's two distributions of scores, and its trade-off between false alarms and misses."""

from collections.abc import Mapping
from pathlib import Path

import numpy as np

from earmark.advice.prediction import THRESHOLDS, Prediction
from earmark.figures import new_figure

MOST_WORDS = 8


def draw_advice(predictions: Mapping[str, Prediction], threshold: float, path: Path) -> None:
    figure = new_figure(path)
    said, background, trade = map(figure.subplot_mosaic("ac;bc").__getitem__, "abc")
    steps = np.diff(np.log(THRESHOLDS / (1 - THRESHOLDS)))
    lines = []
    for prediction in predictions.values():
        false, missed = prediction.false_per_hour(THRESHOLDS), prediction.miss_rate(THRESHOLDS)
        said.plot(THRESHOLDS[1:], np.diff(missed) / steps)
        background.plot(THRESHOLDS[1:], -np.diff(false) / steps)
        lines += trade.plot(false, 100 * missed)
        trade.plot(
            prediction.false_per_hour(threshold), 100 * prediction.miss_rate(threshold), "o", c=lines[-1].get_color()
        )
    said.set(title="Where the keyword is said", ylabel="share of occurrences, for each nat")
    background.set(title="In background speech", ylabel="peaks an hour, for each nat", yscale="log")
    for axes in (said, background):
        axes.set(xscale="logit", xlabel="score", xlim=THRESHOLDS[[0, -1]])
        axes.set_xticks(ticks := [0.001, 0.01, 0.1, 0.5, 0.9, 0.99, 0.999], list(map(str, ticks)))
        axes.axvline(threshold, color="grey", linestyle=":")
    trade.set(title=f"Trade-off, with a dot at {threshold:g}", xlabel="false alarms an hour", xscale="log")
    trade.set(ylabel="misses, %", ylim=(0, 60))
    for text in trade.legend(lines, list(predictions)).get_texts():
        text.set_parse_math(False)
    for axes in (said, background, trade):
        axes.grid(alpha=0.3)
    figure.savefig(path)
