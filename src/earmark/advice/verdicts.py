"""Sums up a prediction at one threshold."""

from earmark.advice.prediction import Prediction
from earmark.records import Advice, Verdict

# The most false alarms an hour, and the highest miss rate, that earn each verdict.
_LIMITS = {Verdict.GOOD: (0.1, 0.2), Verdict.FAIR: (0.5, 0.35)}
# A rival is named if it brings this share of all rivals' false alarms, and this many an hour.
_LEAST_SHARE, _LEAST_RATE, _MOST_CONFUSIONS = 0.03, 0.0005, 8


def judge(word: str, prediction: Prediction, threshold: float) -> Advice:
    (false,), (missed,) = prediction.false_per_hour(threshold), prediction.miss_rate(threshold)
    verdict = next(
        (name for name, limits in _LIMITS.items() if false <= limits[0] and missed <= limits[1]), Verdict.POOR
    )
    rates = prediction.confusions(threshold)
    least = max(_LEAST_RATE, _LEAST_SHARE * sum(rates.values()))
    rivals = [rival for rival, rate in rates.items() if rate >= least]
    return Advice(
        word,
        float(f"{false:.3g}"),
        round(float(missed), 3),
        verdict,
        tuple(rivals[:_MOST_CONFUSIONS]),
        threshold,
    )
